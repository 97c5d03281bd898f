//! What a comparison shows about the values in it.

use super::Evaluator;
use super::notes::Check;
use super::state::Slot;
use crate::analysis::candidates::{Sinks, Step};
use crate::analysis::value::{Form, Value};
use crate::domain::size::{Shape, Size};
use crate::domain::{Range, Width};
use crate::ir::{BinaryOp, Kind, NodeId, UnaryOp};

/// How many variables back a guard is followed.
const MAX_STEPS: u8 = 3;
/// An index that is tested against less picks out a lane or an edge, and goes on beyond it.
const LEAST_EXTENT: i128 = 64;

impl<'a> Evaluator<'_, 'a> {
    /// The value with what guards have shown of it.
    pub(super) fn guarded(&self, value: Value<'a>) -> Value<'a> {
        let Some(bound) = self.state.get(Slot::Bound(value.identity)) else { return value };
        let is_capped = |cap| matches!(value.size.map(|it| it.form), Some(Shape::Least(_, it)) if std::ptr::eq(it, cap));
        let cap = bound.size.filter(|cap| value.is_scalar() && !is_capped(*cap));
        let capped = cap.map(|cap| self.query.term(Shape::Least(self.query.own_size(&value), cap)));
        Value { range: value.range.meet(bound.range), size: capped.or(value.size), ..value }
    }

    pub(super) fn bound(&mut self, identity: u64, range: Range, cap: Option<Size<'a>>) {
        let known = self.state.get(Slot::Bound(identity)).unwrap_or_else(Value::unknown);
        let bound = Value { range: known.range.meet(range), size: known.size.or(cap), ..known };
        self.state.set(Slot::Bound(identity), Some(bound));
    }

    /// Evaluates a condition that holds from here on.
    pub(super) fn require(&mut self, condition: NodeId) {
        self.eval(condition);
        self.assume(condition, true);
    }

    /// What holds however the comparison comes out.
    pub(super) fn compare(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        first: Value<'a>,
        second: Value<'a>,
    ) -> Value<'a> {
        let is_order = matches!(op, BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge);
        for (one, other) in [(&first, &second), (&second, &first)] {
            self.infer(one, other);
            self.note_sign_handling(one, other);
            self.notes.compared.insert((one.name, other.name));
            one.sink(if is_order { Sinks::TEST } else { Sinks::EQUALITY });
            if is_order {
                self.keep_below(one, other);
                self.note_check(node, one, other);
                if (Width::U32.limit() + 1..1 << 60).contains(&other.range.low) {
                    one.sink(Sinks::EXPECTS_MORE);
                }
            }
        }
        self.has_ordered |=
            is_order && first.range.constant().or(second.range.constant()).is_none_or(|it| it > 1);
        Value { library: first.library.or(second.library), ..Value::of(Form::Truth) }
    }

    /// Code that compares an index with an extent is keeping it inside.
    pub(super) fn keep_below(&self, index: &Value<'a>, extent: &Value<'a>) {
        let is_extent = extent.range.constant().is_none_or(|extent| extent >= LEAST_EXTENT)
            && extent.size.is_none_or(|size| !size.is_position);
        if let Some(size) = index.size.filter(|size| size.is_index && is_extent) {
            size.keep_below(self.query.size(extent));
            // Triton gives an argument as many bits as it needs.
            let is_narrow =
                extent.is_narrow() && extent.doubt.is_none() && !self.dialect.is_dynamic;
            if extent.width.is_some_and(Width::is_wide) {
                index.sink(Sinks::BELOW_WIDE);
            } else if is_narrow && extent.tracks().all(|track| track.step != Step::Product) {
                index.sink(Sinks::BELOW_NARROW);
            }
        }
    }

    /// Code that tests a size against the limit of a type knows of that limit, even where no
    /// interval connects the test with the arithmetic.
    pub(super) fn note_check(&mut self, node: NodeId, tested: &Value<'a>, other: &Value<'a>) {
        let (limit, size) = match other.size.map(|size| size.bare().form) {
            _ if let Some(limit) = other.range.constant() => (limit, self.query.own_size(tested)),
            Some(Shape::Quotient(limit, part) | Shape::Difference(limit, part))
                if let Shape::Constant(limit) = limit.form =>
            {
                (limit, self.query.product([self.query.own_size(tested), part]))
            }
            _ => return,
        };
        let is_limit = matches!(limit, 127..=128 | 255..=256 | 32_000..=32_768 | 65_000..=65_536 | 1_000_000_000..=0x1_0000_0000);
        let has_wrapped =
            tested.width.is_some_and(|width| width.max() <= limit && tested.doubt.is_none())
                && tested.tracks().any(|track| track.step != Step::Total);
        if is_limit && !has_wrapped && !tested.is_constant() {
            self.notes.checks.push(Check {
                size,
                limit,
                file: self.file,
                span: self.body.span(node),
            });
        }
    }

    pub(super) fn assume(&mut self, condition: NodeId, truth: bool) {
        self.assume_within(condition, truth, MAX_STEPS);
    }

    fn assume_within(&mut self, condition: NodeId, truth: bool, steps: u8) {
        let value = self.value(condition);
        if truth {
            self.note_holds(&value);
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
                        // `next_word(reader)` gives another number each time.
                        let may_vary = match self.body.kind(one) {
                            Kind::Call { callee, args } if !args.is_empty() => {
                                self.body.kind(*callee).path().is_some_and(|it| it != "len")
                            }
                            _ => false,
                        };
                        let (one, other) = (self.value(one), self.value(other));
                        if !may_vary
                            && !one.is_constant()
                            && other.is_scalar()
                            && other.range != Range::ANY
                        {
                            self.bound(one.identity, other.range, None);
                        }
                        if other.range.constant() != Some(0) {
                            self.note_holds(&one);
                        }
                    }
                }
                _ => {}
            },
            Kind::Path { .. } if steps > 0 => {
                if let Some(definition) = self.definition(&value) {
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
        let is_position = |value: &Value| value.size.is_some_and(|size| size.is_position);
        let is_cap = !high.is_constant() && !low.is_index() && !is_position(&high);
        let cap = is_cap.then(|| self.query.size(&high));
        self.bound_above(lower, high.range.high.saturating_sub(gap), cap, MAX_STEPS);
    }

    fn bound_above(&mut self, node: NodeId, high: i128, cap: Option<Size<'a>>, steps: u8) {
        let value = self.value(node);
        if value.is_constant() {
            return;
        }
        self.bound(value.identity, Range::at_most(high), cap);
        let Some(steps) = steps.checked_sub(1) else { return };
        match *self.body.kind(node) {
            Kind::Binary { op: op @ (BinaryOp::Add | BinaryOp::Mul), left, right } => {
                // A test of a narrow sum or product comes after it has wrapped.
                let exact = self.value(left).range.apply(op, self.value(right).range);
                if value.width.is_some_and(|width| width.is_narrow() && !exact.fits(width.range()))
                {
                    return;
                }
                for (part, other) in [(left, right), (right, left)] {
                    // Beside a zero factor or a negative term, a part can be anything.
                    let most = match (op, self.value(other).range.low) {
                        (BinaryOp::Add, least @ 0..) => high.saturating_sub(least),
                        (BinaryOp::Mul, least @ 1..) if high >= 0 => high / least,
                        _ => i128::MAX,
                    };
                    let limit = (high < i128::from(u64::MAX >> 2))
                        .then(|| self.query.term(Shape::Constant(high)));
                    self.bound_above(part, most, cap.or(limit), steps);
                }
            }
            // A variable that was narrowed on the way says nothing of what went into it.
            Kind::Path { .. } => {
                let is_same = |source: &NodeId| self.value(*source).identity == value.identity;
                if let Some(source) = self.definition(&value).filter(is_same) {
                    self.bound_above(source, high, cap, steps);
                }
            }
            _ => {}
        }
    }

    /// Keeps the names of the flags that are true here, for the rules about meaning.
    fn note_holds(&mut self, flag: &Value<'a>) {
        if !flag.name.is_empty() {
            let known = self.flags();
            let term = self
                .query
                .term(Shape::Named(flag.name, known.unwrap_or_else(|| self.query.product([]))));
            self.state.set(Slot::Flags, Some(Value { size: Some(term), ..Value::unknown() }));
        }
    }

    /// As a chain of names.
    pub(super) fn flags(&self) -> Option<Size<'a>> {
        self.state.get(Slot::Flags)?.size
    }
}
