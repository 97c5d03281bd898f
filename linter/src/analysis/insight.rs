//! What the analysis knows of one integer, in words, for the editor.

use super::Facts;
use super::meaning::{Basis, grouped};
use super::resolve::Found;
use super::value::{Form, Value};
use super::width::Width;
use crate::Span;
use crate::library::numbers::spell;

#[derive(Clone, Debug, PartialEq)]
pub struct Insight {
    pub span: Span,
    pub width: Option<String>,
    pub counts: Option<String>,
    /// How far it can reach, and why.
    pub reach: Option<String>,
    pub breaks_at: Option<String>,
}

impl<'a> Facts<'a> {
    pub(super) fn insight(&self, offset: u32) -> Option<Insight> {
        let covers = |span: Span| span.start <= offset && offset < span.end;
        let file = self.query.resolver.checked;
        let mut candidates: Vec<(Span, Value)> = Vec::new();
        for function in &self.functions {
            candidates.extend(function.bindings.iter().filter(|(span, _)| covers(*span)));
            let nodes = function.body.nodes().filter(|(_, node)| covers(node.span));
            candidates.extend(nodes.map(|(id, node)| (node.span, *function.value(id))));
        }
        for record in &file.module.records {
            for field in record.fields.iter().filter(|field| covers(field.span)) {
                let value = self.query.field_type(Found { file, item: record }, field, &[]).core();
                candidates.push((
                    field.span,
                    Value { meaning: self.query.name_meaning(&field.name), ..value },
                ));
            }
        }
        for item in file.module.constants.iter().filter(|constant| covers(constant.span)) {
            candidates.push((item.span, self.query.constant(Found { file, item })));
        }
        candidates.sort_by_key(|(span, _)| span.range().len());
        // A callee is no number, but its call is.
        candidates.into_iter().take(2).find_map(|(span, value)| self.put_in_words(span, &value))
    }

    fn put_in_words(&self, span: Span, value: &Value<'a>) -> Option<Insight> {
        let value = if let Form::Atomic(inner) = value.form { inner } else { value };
        let is_known = value.width.is_some()
            || value.meaning.is_some_and(|meaning| !meaning.is_guess())
            || value.is_constant();
        if !value.is_scalar() || !is_known {
            return None;
        }
        let meaning = value.meaning.filter(|_| !value.is_constant());
        let amount =
            |count: i128| meaning.map_or_else(|| grouped(count), |meaning| meaning.amount(count));
        let scale = &self.query.assumptions.scale;
        let proved =
            Some(value.range.high).filter(|high| *high < value.width.map_or(i128::MAX, Width::max));
        let (high, reach) = match (proved, meaning) {
            (Some(high), _) if value.is_constant() => {
                (Some(high), Some(format!("exactly {}, a constant", grouped(high))))
            }
            (Some(high), _) if meaning.is_none_or(|meaning| high <= meaning.reach(scale)) => (
                Some(high),
                Some(format!(
                    "at most {}, by the constants, types and guards before it",
                    amount(high)
                )),
            ),
            (_, Some(meaning)) => {
                let why = meaning.scale(scale).0.map_or_else(
                    || "as it is small or capped by a limit".into(),
                    |key| format!("by `{key}` under `[scale]`"),
                );
                let reach = if meaning.is_small() {
                    format!("not far, {why}")
                } else {
                    format!("up to {}, {why}", amount(meaning.reach(scale)))
                };
                (Some(meaning.reach(scale)), Some(reach))
            }
            _ => (None, None),
        };
        Some(Insight {
            span,
            width: value.width.map(|width| {
                format!("{} ({} bits)", spell(self.language(), value.library, width), width.bits())
            }),
            counts: meaning.filter(|meaning| !meaning.is_small()).map(|meaning| {
                let lifetime = match (meaning.is_count(), meaning.is_lasting) {
                    (true, true) => " over a run or dataset",
                    (true, false) => " of one batch",
                    _ => "",
                };
                let basis = match meaning.basis {
                    Basis::Guess => "a guess",
                    Basis::Name => "by its name",
                    Basis::Source => "by where it comes from",
                };
                format!("{}{lifetime} ({basis})", meaning.noun())
            }),
            reach,
            breaks_at: value.width.filter(|width| !width.is_wide()).map(|width| {
                let is_beyond = high.is_some_and(|high| high <= width.max());
                format!(
                    "{}{}",
                    amount(width.limit()),
                    if is_beyond { ", which it does not reach" } else { "" }
                )
            }),
        })
    }
}
