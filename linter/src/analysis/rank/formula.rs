//! From an estimate to the formula that users see. A size that is only a stand-in stays unknown.

use super::estimate::{Estimate, Factor};
use super::{Sign, Sizer, Verdict};
use crate::analysis::candidates::Sinks;
use crate::domain::Measure::{self, *};
use crate::domain::formula::{Formula, Symbol};
use crate::domain::measure::{Basis, Extent};
use crate::domain::size::{Shape, Size};
use crate::library::vocabulary::Wording;
use crate::library::words::{self, mentions};

/// How far into a product its sums are looked for.
const MAX_DEPTH: u8 = 8;

impl<'a> Sizer<'_, 'a> {
    pub fn formula_of(&self, verdict: &Verdict<'a>) -> Formula {
        let Verdict { candidate, estimate, .. } = verdict;
        let has_inner_index = candidate.uses().sinks.has(Sinks::PLUS_INDEX)
            || candidate.result.size.is_some_and(|size| self.sums_axes(size, MAX_DEPTH));
        let is_filled = has_inner_index && estimate.dimensions().any(|it| it.is_index);
        let estimate = if candidate.is_device || !candidate.uses().addresses.is_empty() {
            self.as_offset(estimate.clone(), verdict)
        } else {
            estimate.clone()
        };
        let estimate = self.as_in_layer(estimate, verdict);
        let is_guarded =
            [Sign::Checked, Sign::Dispatched, Sign::Capped].into_iter().any(|it| verdict.has(it));
        Formula { is_filled, is_guarded, ..self.formula(&estimate, candidate.limit()) }
    }

    pub fn formula(&self, estimate: &Estimate, limit: i128) -> Formula {
        let mut factors = estimate.factors.clone();
        factors.sort_by_key(|it| std::cmp::Reverse((it.measure.extent(), it.basis)));
        let sequence =
            Sequence.key().and_then(|key| self.query.given.size(key)).map(|it| it as f64);
        let (mut coefficient, mut symbols) = (estimate.coefficient, Vec::new());
        for (at, factor) in factors.iter().enumerate() {
            let is_set = self.query.given.symbol(factor.name).is_some();
            let is_sound = !is_set && !is_misread(factor, &factors[..at], estimate);
            let key = factor.measure.key().filter(|_| is_sound);
            let amount = if key.is_some() { self.amount(factor.measure) } else { factor.usual };
            let share = if key.is_some() && factor.share.is_normal() { factor.share } else { 1.0 };
            coefficient *= if factor.is_divisor { share.recip() } else { share };
            let parts = if key == BatchTokens.key() { &[Batch, Sequence][..] } else { &[] };
            symbols.push(Symbol {
                key,
                spelling: if factor.name.contains(' ') { "" } else { factor.name }.into(),
                amount,
                ceiling: factor.ceiling / share,
                follows: parts
                    .iter()
                    .filter_map(|it| Some((it.key()?, self.amount(*it))))
                    .collect(),
                basis: factor.basis,
                is_given: is_set || key.is_some_and(|key| self.query.given.size(key).is_some()),
                is_index: factor.is_index || factor.measure.is_id(),
                step: sequence
                    .filter(|it| factor.is_by_sequence && key == BatchTokens.key() && *it < amount),
                is_divisor: factor.is_divisor,
            });
        }
        Formula { coefficient, factors: symbols, is_filled: false, is_guarded: false, limit }
    }

    fn amount(&self, measure: Measure) -> f64 {
        self.factor(measure, Basis::Nothing).usual
    }

    /// Whether it has a factor like `token * heads + head`, which runs over two axes in full.
    fn sums_axes(&self, size: Size<'a>, depth: u8) -> bool {
        let within = |part| depth > 0 && self.sums_axes(part, depth - 1);
        match size.bare().form {
            Shape::Sum(left, right) if left.is_index && right.is_index => {
                self.estimate(size).dimensions().count() > 1
            }
            Shape::Sum(left, right) | Shape::Product(left, right) => within(left) || within(right),
            _ => false,
        }
    }
}

/// Whether a guess at its kind is good enough for a rank, but not for a break point.
fn is_misread(factor: &Factor, before: &[Factor], all: &Estimate) -> bool {
    let has = |some: &[Measure]| some.iter().any(|it| all.has(*it));
    let is_repeated =
        before.iter().any(|it| it.measure == factor.measure && it.is_divisor == factor.is_divisor);
    match factor.measure {
        _ if factor.basis == Basis::Nothing => true,
        // It did not cancel, so it and what it divides are not both what they are taken for.
        measure if factor.is_divisor && measure.extent() >= Extent::User => true,
        // Scores have two axes of positions, and a square weight two of the hidden width.
        Sequence => false,
        Hidden if !has(&[BatchTokens, Sequence, Batch]) => false,
        _ if is_repeated => true,
        // No tensor has an axis for the steps of a whole run.
        Steps => {
            all.only().is_none() && factor.basis < Basis::Settings && has(&[BatchTokens, Batch])
        }
        _ if factor.basis > Basis::Guess => false,
        // The `K` of `EXPAND_K` is a tile's.
        BatchTokens | Hidden if is_lettered_constant(factor.name) => true,
        // The usual layout of a matrix says less than a name for something else.
        BatchTokens | Hidden if mentions(factor.name, "kernel split splits") => true,
        // A row has one width.
        Hidden => has(&[Heads, HeadDim, Intermediate, Vocabulary]),
        Vocabulary => has(&[Heads, HeadDim]),
        // What a table holds may point into anything.
        BatchTokens => all.marks.is_loaded && (factor.is_index || all.only().is_some()),
        _ => false,
    }
}

/// Whether it is in capitals, and has several words but none for a thing.
pub(super) fn is_lettered_constant(name: &str) -> bool {
    !name.contains(|it: char| it.is_lowercase() || it == '*')
        && words::split(name).nth(1).is_some()
        && !mentions(name, "stride")
        && Wording::of(name).thing().is_none()
}
