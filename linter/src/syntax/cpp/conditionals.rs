//! `#if` groups, and which of their branches one parse can hold.
//!
//! Branches made of whole statements or declarations are all kept, one after the other. Of those
//! that split a bracket or an expression, each pass keeps one.

use std::ops::Range;

use super::tokens::{Token, Tokens};
use crate::ir::Span;

/// How many times a file is parsed at most.
const MAX_PASSES: usize = 4;

/// The branches of an `#if` that are all parsed together.
pub(super) struct Alternatives {
    pub span: Span,
    /// Without an `#else`, the last one is empty.
    pub branches: Vec<Span>,
}

#[derive(Default)]
struct Branch {
    tokens: Range<usize>,
    span: Span,
    is_dead: bool,
}

#[derive(Default)]
struct Group {
    start: u32,
    branches: Vec<Branch>,
    has_else: bool,
}

/// What one pass parses.
#[derive(Default)]
pub(super) struct Selection {
    pub tokens: Vec<Token>,
    /// In order of their starts.
    pub alternatives: Vec<Alternatives>,
    /// The branches that no earlier pass has held.
    pub fresh: Vec<Span>,
    /// The branches that this pass and the earlier ones leave out.
    pub postponed: Vec<Span>,
    /// The text under `#if 0`.
    pub dead: Vec<Span>,
}

impl Selection {
    pub fn needs_another_after(&self, pass: usize) -> bool {
        !self.postponed.is_empty() && pass + 1 < MAX_PASSES
    }
}

pub(super) fn select(text: &str, tokens: &Tokens, pass: usize) -> Selection {
    let mut chooser = Chooser { text, pass, selection: Selection::default(), depths: vec![0] };
    let mut open: Vec<Group> = Vec::new();
    let mut copied = 0;
    for directive in &tokens.directives {
        let name = directive.tokens.first().map_or("", |token| token.word(text));
        let opens = matches!(name, "if" | "ifdef" | "ifndef");
        if !opens && !matches!(name, "elif" | "elifdef" | "elifndef" | "else" | "endif") {
            continue;
        }
        chooser.keep(&tokens.code[copied..directive.position]);
        copied = directive.position;
        if opens {
            open.push(Group { start: directive.span.start, ..Group::default() });
        }
        let Some(mut group) = open.pop() else { continue };
        let position = chooser.selection.tokens.len();
        if let Some(last) = group.branches.last_mut() {
            last.tokens.end = position;
            last.span.end = directive.span.start;
        }
        let after = Span { start: directive.span.end, end: directive.span.end };
        let is_dead = matches!(directive.tokens[..], [_, only] if &text[only.span.range()] == "0");
        if name != "endif" || !group.has_else {
            group.branches.push(Branch { tokens: position..position, span: after, is_dead });
        }
        group.has_else |= name == "else";
        if name == "endif" { chooser.close(group, after.end) } else { open.push(group) }
    }
    chooser.keep(&tokens.code[copied..]);
    let mut selection = chooser.selection;
    selection.alternatives.sort_by_key(|group| group.span.start);
    selection
}

struct Chooser<'a> {
    text: &'a str,
    pass: usize,
    selection: Selection,
    /// The number of open brackets before each kept token, and after the last.
    depths: Vec<isize>,
}

impl Chooser<'_> {
    fn keep(&mut self, tokens: &[Token]) {
        self.selection.tokens.extend(tokens);
        let mut depth = self.depths[self.depths.len() - 1];
        self.depths.extend(tokens.iter().map(|token| {
            depth += token.nesting();
            depth
        }));
    }

    /// Whether the tokens are whole statements or declarations.
    fn is_whole(&self, range: &Range<usize>) -> bool {
        let tokens = &self.selection.tokens;
        let depths = &self.depths[range.start..=range.end];
        range.is_empty()
            || (tokens[range.end - 1].is_any(b";}")
                && tokens[range.start].word(self.text) != "else"
                && depths[0] == depths[depths.len() - 1]
                && depths.iter().all(|&depth| depth >= depths[0]))
    }

    /// Whether the tokens are the lone body of an `if` or a loop, or continue an expression.
    fn continues_statement(&self, range: &Range<usize>) -> bool {
        let tokens = &self.selection.tokens;
        let Some(before) = tokens[..range.start].last() else { return false };
        let has_one_statement = || {
            let ends = |&at: &usize| {
                tokens[at].is_any(b";}") && self.depths[at + 1] == self.depths[range.start]
            };
            range.clone().filter(ends).nth(1).is_none()
        };
        !before.is_any(b";{}:") && (!before.is(b')') || has_one_statement())
    }

    /// Drops the branches that this pass cannot hold. They are the last of the kept tokens.
    fn close(&mut self, group: Group, end: u32) {
        let start = group.branches[0].tokens.start;
        let (dead, mut live): (Vec<_>, Vec<_>) =
            group.branches.into_iter().partition(|branch| branch.is_dead);
        self.selection.dead.extend(dead.iter().map(|branch| branch.span));
        let stands_alone = live.iter().all(|branch| self.is_whole(&branch.tokens))
            && !live.first().is_some_and(|first| self.continues_statement(&first.tokens));
        let count = live.len();
        if stands_alone && count > 1 {
            let branches = live.iter().map(|branch| branch.span).collect();
            let span = Span { start: group.start, end };
            self.selection.alternatives.push(Alternatives { span, branches });
        } else if count > 1 {
            let chosen = self.pass.min(count - 1);
            let later = live[chosen + 1..].iter().filter(|branch| !branch.tokens.is_empty());
            self.selection.postponed.extend(later.map(|branch| branch.span));
            live = vec![live.swap_remove(chosen)];
            if chosen == self.pass && !live[0].tokens.is_empty() {
                self.selection.fresh.push(live[0].span);
            }
        }
        if live.len() < count + dead.len() {
            let all = self.selection.tokens.split_off(start);
            self.depths.truncate(start + 1);
            for Branch { tokens, .. } in live {
                self.keep(&all[tokens.start - start..tokens.end - start]);
            }
        }
    }
}
