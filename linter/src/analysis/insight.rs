//! What the analysis knows of one integer, in words, for the editor and for `explain`.

use rustc_hash::FxHashSet;

use super::eval::Analysis;
use super::fixes::triton_pointers;
use super::resolve::Found;
use super::value::{Form, Value};
use super::{Facts, Sighting, Support};
use crate::Span;
use crate::domain::meaning::{amount, grouped};
use crate::domain::measure::{Basis, Extent};
use crate::domain::{Measure, Width};
use crate::ir::Kind;
use crate::library::numbers::spell;

const ONLY_HELD: &str = "it is only held or read here, and is judged where it is computed";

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
            let bindings = function.bindings.iter().copied().filter(|(span, _)| covers(*span));
            let nodes = function.body.nodes().filter(|(_, node)| covers(node.span));
            let values = nodes.map(|(id, node)| (node.span, *function.value(id)));
            let pointers = self.untyped_pointers(function, Span { start: offset, end: offset + 1 });
            candidates
                .extend(bindings.chain(values).filter(|it| !pointers.contains(it.1.trail.base)));
        }
        for record in &file.module.records {
            for field in record.fields.iter().filter(|field| covers(field.span)) {
                let value = self.query.field_type(Found { file, item: record }, field, &[]).core();
                candidates.push((field.span, Value { name: &field.name, ..value }));
            }
        }
        for item in file.module.constants.iter().filter(|constant| covers(constant.span)) {
            candidates.push((item.span, self.query.constant(Found { file, item })));
        }
        candidates.sort_by_key(|(span, _)| span.range().len());
        // A callee is no number, but its call is.
        candidates.into_iter().take(2).find_map(|(span, value)| self.put_in_words(span, &value))
    }

    /// The narrow integers that start in the span and are not among the sites.
    pub(super) fn other_integers(&self, within: Span, sites: &[Sighting]) -> Vec<Sighting> {
        let (query, sizer) = (&self.query, self.sizer());
        let is_here = |span: Span| (within.start..within.end).contains(&span.start);
        let mut all: Vec<(Span, Value, &str)> = Vec::new();
        for function in &self.functions {
            let pointers = self.untyped_pointers(function, within);
            let is_told =
                |span, value: &Value| is_here(span) && !pointers.contains(value.trail.base);
            let bindings = function.bindings.iter().filter(|(span, value)| is_told(*span, value));
            all.extend(bindings.map(|(span, value)| (*span, *value, ONLY_HELD)));
            let nodes = function.body.nodes();
            for (id, node) in nodes.filter(|(id, node)| is_told(node.span, function.value(*id))) {
                let is_candidate = function.notes.candidates.iter().any(|it| it.span == node.span);
                let reason = match node.kind {
                    _ if is_candidate => "no call in the project gives it a value that can wrap",
                    Kind::Path { .. } | Kind::Field { .. } | Kind::Index { .. } => ONLY_HELD,
                    Kind::Binary { .. } | Kind::Cast { .. } | Kind::Call { .. } => {
                        "it is no product, narrowing or total that can pass its type"
                    }
                    _ => continue,
                };
                all.push((node.span, *function.value(id), reason));
            }
        }
        let file = query.resolver.checked;
        for record in &file.module.records {
            for field in record.fields.iter().filter(|field| is_here(field.span)) {
                let value = query.field_type(Found { file, item: record }, field, &[]).core();
                all.push((field.span, Value { name: &field.name, ..value }, ONLY_HELD));
            }
        }
        for item in file.module.constants.iter().filter(|constant| is_here(constant.span)) {
            all.push((item.span, query.constant(Found { file, item }), ONLY_HELD));
        }
        all.sort_by_key(|(span, ..)| *span);

        let text = |span: Span| query.text.get(span.range());
        let mut seen: FxHashSet<_> = sites.iter().map(|site| text(site.span)).collect();
        let sighting = |(span, value, reason): (Span, Value<'a>, &str)| {
            let value = if let Form::Atomic(inner) = value.form { *inner } else { value };
            let width = value.width.filter(|it| it.is_narrow() && !it.is_float())?;
            if !value.is_scalar() || !seen.insert(text(span)) {
                return None;
            }
            let (storage, high) =
                (self.storage(width, value.library, value.decided), value.range.high);
            let estimate = sizer.estimate(query.size(&value));
            let is_sized = estimate.basis() > Basis::Nothing;
            let size = is_sized.then(|| sizer.formula(&estimate, width.max()));
            Some(Sighting {
                span,
                dismissal: Some(match high < width.max() / 2 {
                    true => {
                        format!("constants, types and guards keep it at most {}", grouped(high))
                    }
                    false => reason.into(),
                }),
                width: format!("{} ({} bits)", storage.type_name, width.bits()),
                decided: storage.decided.map(|(place, _)| place),
                support: Support { size, evidence: Vec::new() },
                ..Sighting::default()
            })
        };
        all.into_iter().filter_map(sighting).collect()
    }

    /// In a Triton function that the span touches, what passes for an integer and is a pointer.
    fn untyped_pointers(&self, function: &Analysis<'a>, near: Span) -> FxHashSet<&'a str> {
        let own = function.function.item.span;
        let is_near = own.start < near.end && near.start < own.end;
        let is_triton = || self.query.runs_on_device(function.function);
        match is_near && self.query.dialect.is_dynamic && is_triton() {
            true => triton_pointers(function),
            false => FxHashSet::default(),
        }
    }

    fn put_in_words(&self, span: Span, value: &Value<'a>) -> Option<Insight> {
        let value = if let Form::Atomic(inner) = value.form { inner } else { value };
        let estimate = self.sizer().estimate(self.query.own_size(value));
        let is_sized = estimate.basis() > Basis::Nothing && !value.is_constant();
        let is_known =
            value.width.is_some() || estimate.basis() >= Basis::Name || value.is_constant();
        if !value.is_scalar() || !is_known {
            return None;
        }
        let only = estimate.only().filter(|_| is_sized);
        let noun = only.map_or("", |only| only.measure.noun());
        let proved =
            Some(value.range.high).filter(|high| *high < value.width.map_or(i128::MAX, Width::max));
        let usual = estimate.usual() as i128;
        let (high, reach) = match proved {
            Some(high) if value.is_constant() => {
                (Some(high), Some(format!("exactly {}, a constant", grouped(high))))
            }
            Some(high) if !is_sized || high <= usual => (
                Some(high),
                Some(format!(
                    "at most {}, by the constants, types and guards before it",
                    amount(high, noun)
                )),
            ),
            _ if is_sized => {
                let why = match only.and_then(|only| only.measure.key()) {
                    Some(key) => format!("by `{key}` under `[scale]`"),
                    None => format!("as `{}`", self.sizer().formula(&estimate, 0)),
                };
                (Some(usual), Some(format!("up to {}, {why}", amount(usual, noun))))
            }
            _ => (None, None),
        };
        Some(Insight {
            span,
            width: value.width.map(|width| {
                format!("{} ({} bits)", spell(self.language(), value.library, width), width.bits())
            }),
            counts: only.filter(|_| !noun.is_empty()).map(|only| {
                let lifetime = match only.measure {
                    Measure::Samples | Measure::Tokens | Measure::Steps => " over a run or dataset",
                    measure if measure.extent() == Extent::User && !measure.is_id() => {
                        " of one batch"
                    }
                    _ => "",
                };
                format!("{noun}{lifetime} ({})", only.basis.in_words())
            }),
            reach,
            breaks_at: value.width.filter(|width| !width.is_wide()).map(|width| {
                let is_beyond = high.is_some_and(|high| high <= width.max());
                format!(
                    "{}{}",
                    amount(width.limit(), noun),
                    if is_beyond { ", which it does not reach" } else { "" }
                )
            }),
        })
    }
}
