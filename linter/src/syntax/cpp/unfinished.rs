//! Leaves out a function that is still being typed, whose open brackets would swallow the next.

use super::tokens::{Class, Token};
use crate::ir::Span;

/// Goes by layout, and only where brackets are left open. Gives the text that was dropped.
pub(super) fn drop_from(text: &str, tokens: &mut Vec<Token>) -> Vec<Span> {
    let left_open = |tokens: &[Token]| tokens.iter().map(|token| token.nesting()).sum::<isize>();
    let mut excess = left_open(tokens);
    if excess <= 0 {
        return Vec::new();
    }
    let is_at_margin = |token: Token| text[..token.span.start as usize].ends_with('\n');
    let is_one_item = |last: &Token, next: &Token| {
        let follows_blank_line =
            || text[last.span.end as usize..next.span.start as usize].matches('\n').count() > 1;
        let is_label = text[next.span.end as usize..].starts_with(':');
        next.class != Class::Word || !is_at_margin(*next) || is_label || !follows_blank_line()
    };
    let items: Vec<_> = tokens.chunk_by(is_one_item).collect();
    let (mut kept, mut dropped) = (Vec::new(), Vec::new());
    for (index, &item) in items.iter().enumerate() {
        let (first, last, open) = (item[0], item[item.len() - 1], left_open(item));
        let holds_items = item.iter().enumerate().any(|(at, token)| match token.word(text) {
            "namespace" => at == 0 || item[at - 1].word(text) != "using",
            "extern" => item.get(at + 2).is_some_and(|brace| brace.is(b'{')),
            _ => false,
        });
        if (1..=excess).contains(&open) && !holds_items && index + 1 < items.len() {
            excess -= open;
            dropped.push(first.span.to(last.span));
        } else {
            kept.extend(item);
        }
    }
    *tokens = kept;
    dropped
}
