//! What a condition shows about the values in it.

use super::Evaluator;
use super::state::Slot;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::range::Range;
use crate::analysis::value::{Value, identify};
use crate::analysis::width::Width;
use crate::ir::{BinaryOp, Kind, NodeId, UnaryOp};
use crate::library::vocabulary::Wording;
use crate::library::words::{is_constant_name, mentions};

/// How many variables back a guard is followed.
const MAX_STEPS: u8 = 3;

impl<'a> Evaluator<'_, 'a> {
    /// The value with what guards have shown of it.
    pub(super) fn guarded(&self, value: Value<'a>) -> Value<'a> {
        match self.state.get(Slot::Bound(value.identity)) {
            Some(bound) => Value {
                range: value.range.meet(bound.range),
                meaning: bound.meaning.or(value.meaning),
                ..value
            },
            None => value,
        }
    }

    pub(super) fn bound(&mut self, identity: u64, range: Range, cap: Option<Meaning>) {
        let known = self.state.get(Slot::Bound(identity)).unwrap_or_else(Value::unknown);
        let meaning = known.meaning.or(cap);
        self.state.set(
            Slot::Bound(identity),
            Some(Value { range: known.range.meet(range), meaning, ..known }),
        );
    }

    /// Evaluates a condition.
    pub(super) fn test(&mut self, condition: NodeId) -> Value<'a> {
        let destination = std::mem::take(&mut self.destination);
        let value = self.eval(condition);
        self.destination = destination;
        self.note_limits(condition);
        value
    }

    /// Evaluates a condition that holds from here on.
    pub(super) fn require(&mut self, condition: NodeId) {
        self.test(condition);
        self.assume(condition, true);
    }

    /// Notes each type whose limit the condition names. Code that does so knows of the limit, even
    /// where the analysis cannot connect the test to a later conversion.
    pub(super) fn note_limits(&mut self, condition: NodeId) {
        let mut bits = 0;
        self.body.any(condition, &mut |node| {
            let value = &self.values[node.index()];
            bits |= match value.range.constant() {
                Some(127..=128 | 255..=256) => 8,
                Some(32_000..=32_768 | 65_000..=65_536) => 16,
                Some(2_000_000_000..=0x8000_0000 | 4_000_000_000..=0x1_0000_0000) => 32,
                None if value.name.contains("32")
                    && mentions(value.name, "can use fit fits max") =>
                {
                    // Such a function asks the tensor itself, so it also covers what was narrowed before.
                    self.drafts
                        .narrowings
                        .iter_mut()
                        .rev()
                        .take(8)
                        .for_each(|draft| draft.is_limit_tested = true);
                    32
                }
                _ => 0,
            };
            false
        });
        self.tested_bits |= bits;
    }

    pub(super) fn is_limit_tested(&self, width: Width) -> bool {
        self.tested_bits & width.bits() != 0
    }

    pub(super) fn assume(&mut self, condition: NodeId, truth: bool) {
        self.assume_within(condition, truth, MAX_STEPS);
    }

    fn assume_within(&mut self, condition: NodeId, truth: bool, steps: u8) {
        let value = self.value(condition);
        if truth && Wording::of(value.name).is_unified_memory() {
            self.bound(unified_memory(), Range::ANY, None);
        }
        match *self.body.kind(condition) {
            Kind::Unary { op: UnaryOp::Not, operand } => self.assume_within(operand, !truth, steps),
            Kind::Binary { op, left, right } => match (op, truth) {
                (BinaryOp::And, true) | (BinaryOp::Or, false) => {
                    self.assume_within(left, truth, steps);
                    self.assume_within(right, truth, steps);
                }
                (BinaryOp::Lt, true) | (BinaryOp::Ge, false) => self.order(left, right, true),
                (BinaryOp::Le, true) | (BinaryOp::Gt, false) => self.order(left, right, false),
                (BinaryOp::Gt, true) | (BinaryOp::Le, false) => self.order(right, left, true),
                (BinaryOp::Ge, true) | (BinaryOp::Lt, false) => self.order(right, left, false),
                (BinaryOp::Eq, true) | (BinaryOp::Ne, false) => {
                    for (one, other) in [(left, right), (right, left)] {
                        self.order(one, other, false);
                        if Wording::of(self.value(one).name).is_unified_memory()
                            && self.value(other).range.constant() != Some(0)
                        {
                            self.bound(unified_memory(), Range::ANY, None);
                        }
                    }
                }
                _ => {}
            },
            Kind::Path { .. } if steps > 0 => {
                if let Some(definition) = value.definition {
                    self.assume_within(definition, truth, steps - 1);
                }
            }
            _ => {}
        }
    }

    /// `lower` is at most `upper`, or below it.
    pub(super) fn order(&mut self, lower: NodeId, upper: NodeId, is_strict: bool) {
        let (low, high, gap) = (self.value(lower), self.value(upper), i128::from(is_strict));
        if !high.is_constant() {
            self.bound(high.identity, Range::at_least(low.range.low.saturating_add(gap)), None);
        }
        self.bound_above(lower, high.range.high.saturating_sub(gap), cap_by(&high), MAX_STEPS);
    }

    /// Sizes are not negative, so a bound on a sum or product holds for its parts too.
    fn bound_above(&mut self, node: NodeId, high: i128, cap: Option<Meaning>, steps: u8) {
        let value = self.value(node);
        if value.is_constant() {
            return;
        }
        self.bound(value.identity, Range::at_most(high), cap);
        let Some(steps) = steps.checked_sub(1) else { return };
        match *self.body.kind(node) {
            // A test of a narrow sum or product comes after it has wrapped.
            Kind::Binary { op: BinaryOp::Add | BinaryOp::Mul, left, right }
                if cap.is_some() || !value.width.is_some_and(Width::is_narrow) =>
            {
                self.bound_above(left, high, cap, steps);
                self.bound_above(right, high, cap, steps);
            }
            // A variable that was narrowed on the way says nothing of what went into it.
            Kind::Path { .. } => {
                if let Some(source) =
                    value.definition.filter(|source| self.value(*source).identity == value.identity)
                {
                    self.bound_above(source, high, cap, steps);
                }
            }
            _ => {}
        }
    }

    pub(super) fn is_under_unified_memory_test(&self) -> bool {
        self.state.get(Slot::Bound(unified_memory())).is_some()
    }
}

/// Whether a value whose size is not known stands for a limit, rather than for more data.
pub(super) fn is_limit(value: &Value) -> bool {
    !value.is_constant()
        && (is_constant_name(value.name)
            || Wording::of(value.name).is_limit()
            || value.meaning.is_some_and(|meaning| !meaning.is_guess() && !meaning.is_large()))
}

fn unified_memory() -> u64 {
    identify("unified memory")
}

/// What a value counts once it is known not to exceed `limit`.
fn cap_by(limit: &Value) -> Option<Meaning> {
    let extent = limit
        .meaning
        .filter(|meaning| !meaning.is_guess() && !meaning.is_large() && !meaning.is_id());
    is_limit(limit)
        .then(|| extent.map_or(Meaning::CAPPED, |meaning| meaning.at_least(Basis::Source)))
}
