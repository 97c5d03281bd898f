//! Operators: the width, range and meaning of their results, and the ways they wrap.

use super::Evaluator;
use super::drafts::WrapDraft;
use super::guards::is_limit;
use crate::Language;
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::range::Range;
use crate::analysis::sites::{IdleWideningKind, WrapKind};
use crate::analysis::value::{Form, Memory, Value, identify};
use crate::analysis::width::{Library, Width};
use crate::ir::{BinaryOp, Kind, NodeId, UnaryOp};
use crate::library::arrays::available_dtype;
use crate::library::promotion::{Operand, promote};
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn unary(&mut self, node: NodeId, op: UnaryOp, operand: NodeId) -> Value<'a> {
        let mut value = self.eval(operand);
        let identity = identify((op as u8, value.identity));
        match op {
            UnaryOp::Negate => {
                let is_size =
                    value.meaning.is_some_and(|meaning| meaning.is_size() || meaning.is_count());
                if is_size && value.width.is_some_and(Width::is_unsigned) && !self.is_device {
                    // In C, the negation of a size is also how alignment padding is worked out.
                    self.note_wrap(
                        node,
                        WrapKind::Negation,
                        value,
                        (value.name, ""),
                        self.language != Language::Python,
                    );
                }
                value.trail.sentinel = value
                    .range
                    .constant()
                    .filter(|number| matches!(number, 1 | 100))
                    .map(|number| -(number as i8));
                Value {
                    range: value.range.negated(),
                    identity,
                    meaning: None,
                    definition: None,
                    ..value
                }
            }
            UnaryOp::Not | UnaryOp::Invert if matches!(value.form, Form::Truth) => Value {
                range: Range::exactly(1).apply(BinaryOp::Sub, value.range),
                identity,
                name: "",
                ..value
            },
            UnaryOp::Not | UnaryOp::Invert => {
                Value { width: value.width, library: value.library, identity, ..Value::unknown() }
                    .unbounded()
            }
            UnaryOp::Deref
                if self.language == Language::Cpp || matches!(value.form, Form::Pointer(_)) =>
            {
                Value { identity, ..self.element(value) }
            }
            UnaryOp::AddressOf if self.language == Language::Cpp => Value {
                name: value.name,
                identity,
                ..Value::of(Form::Pointer(self.query.alloc(value)))
            },
            UnaryOp::Deref | UnaryOp::AddressOf | UnaryOp::Propagate | UnaryOp::Await => value,
        }
    }

    pub(super) fn binary(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
    ) -> Value<'a> {
        use BinaryOp::{And, Eq, Ge, Gt, In, Le, Lt, Ne, Or};
        let first = self.eval(left);
        if matches!(op, And | Or) {
            // The bindings of `let a = b && ...` must outlive the operator.
            let binds = self.language == Language::Rust && op == And;
            let second =
                if binds || matches!(self.body.kind(left), Kind::Binary { op: And | Or, .. }) {
                    self.eval(right)
                } else {
                    self.aside(|this| {
                        this.assume(left, op == And);
                        this.eval(right)
                    })
                };
            let is_choice =
                self.language == Language::Python && op == Or && !matches!(first.form, Form::Truth);
            return if is_choice { self.query.join(first, second) } else { Value::of(Form::Truth) };
        }
        let second = self.eval(right);
        if !matches!(op, Eq | Ne | Lt | Le | Gt | Ge | In) {
            return self.arithmetic(node, op, first, second);
        }
        for (one, other) in [(&first, &second), (&second, &first)] {
            self.infer(one, other);
            self.drafts.compared.insert((one.name, other.name));
            if !matches!(op, Eq | Ne | In) && !other.is_constant() {
                self.drafts.ordered_names.insert(one.name);
            }
            // A value that is narrowed only to be compared for equality goes nowhere.
            if matches!(op, Eq | Ne)
                && one.definition.is_none()
                && let Some(draft) = self.narrowing_of(one)
            {
                draft.is_limit_tested = true;
            }
            if other.range.constant().is_some_and(|limit| limit > 1) || is_limit(other) {
                self.drafts.tested_names.insert(one.name);
            }
        }
        Value { library: first.library.or(second.library), ..Value::of(Form::Truth) }
    }

    pub(super) fn arithmetic(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Value<'a> {
        let identity = identify((op as u8, left.identity, right.identity));
        match (left.form, right.form) {
            (Form::Pointer(_) | Form::Sequence(_), Form::Pointer(to))
                if op == BinaryOp::Sub && self.language == Language::Cpp =>
            {
                let quantity = if to.width.is_some_and(|width| width.bits() == 8) {
                    Quantity::Bytes
                } else {
                    Quantity::Elements
                };
                let is_data = [left.name, right.name]
                    .iter()
                    .any(|name| Wording::of(name).length(None).is_some_and(Meaning::is_size));
                let meaning =
                    Some(Meaning::new(quantity, if is_data { Basis::Name } else { Basis::Guess }));
                return Value { meaning, identity, ..Value::number(Width::I64) };
            }
            (Form::Pointer(_) | Form::Sequence(_), _) if self.language == Language::Cpp => {
                self.use_as_offset(node, &right);
                self.product_of(&right)
                    .into_iter()
                    .for_each(|product| product.is_pointer_offset = true);
                return Value { identity, definition: None, ..left };
            }
            (Form::Text(_), _) if op == BinaryOp::Rem => return left,
            (Form::Sequence(_), _) | (_, Form::Sequence(_)) if op == BinaryOp::Add => {
                return Value { identity, ..self.query.join(left, right) };
            }
            (Form::Sequence(_), _) => return Value { identity, ..left },
            (Form::Text(_), _) => return Value::of(Form::Text("")),
            _ => {}
        }
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
        if !is_shift {
            self.infer(&left, &right);
            self.infer(&right, &left);
        }
        let is_float = op == BinaryOp::TrueDiv
            || left.name == super::FLOAT_LITERAL
            || right.name == super::FLOAT_LITERAL;
        let other = if is_shift && self.language != Language::Python { left } else { right };
        let width = self.promoted(&left, &other).filter(|width| width.is_float() || !is_float);
        let exact = left.range.apply(op, right.range);
        let mut result = Value {
            width,
            decided: [left, right]
                .iter()
                .find(|side| side.width == width && side.decided.is_some())
                .and_then(|side| side.decided),
            library: left.library.or(right.library),
            has_axes: left
                .has_axes
                .zip(right.has_axes)
                .map(|(one, other)| one || other)
                .or(left.has_axes.or(right.has_axes).filter(|has| *has)),
            meaning: combine(op, &left, &right),
            range: width.map_or(exact, |width| {
                if exact.fits(width.range()) {
                    exact
                } else {
                    width.range().meet(Range::at_most(exact.high))
                }
            }),
            identity,
            ..Value::unknown()
        };
        if op == BinaryOp::Sub && width.is_some_and(Width::is_unsigned) && exact.low < 0 {
            self.note_difference(node, &left, &right, result);
        }
        result.trail.open = left.trail.open.or(other.trail.open).filter(|_| width.is_none());
        result.trail.is_generic = left.trail.is_generic;
        result.trail.unsigned = self.unsigned_tensor(&result);
        if matches!(op, BinaryOp::Add | BinaryOp::Sub) {
            result.trail.narrowing = left
                .trail
                .narrowing
                .filter(|_| self.narrowing_of(&left).is_some_and(|draft| draft.is_read));
            result.trail.is_total = left.trail.is_total || right.trail.is_total;
            result.trail.memory = self.note_budget(node, op, &left, &right);
        }
        self.note_mixing(node, op, &left, &right);
        result.trail.product = self.note_product(node, op, [left, right], &result, exact);
        result
    }

    pub(super) fn promoted(&self, left: &Value, right: &Value) -> Option<Width> {
        let width = promote(self.language, operand(left), operand(right))?;
        Some(available_dtype(left.library.or(right.library), width, self.query.assumptions.jax_x64))
    }

    fn note_wrap(
        &mut self,
        node: NodeId,
        kind: WrapKind,
        unsigned: Value<'a>,
        names: (&'a str, &'a str),
        is_guess: bool,
    ) {
        self.drafts.wraps.push(WrapDraft {
            span: self.body.span(node),
            kind,
            unsigned,
            names,
            is_guess,
        });
    }

    /// A limit that the function is handed, less an amount that nothing ties to it.
    fn note_difference(
        &mut self,
        node: NodeId,
        left: &Value<'a>,
        right: &Value<'a>,
        result: Value<'a>,
    ) {
        let is_size = |value: &Value| {
            !value.is_constant()
                && value.meaning.is_some_and(|meaning| meaning.is_size() || meaning.is_count())
        };
        if self.is_device || !is_size(right) || left.is_constant() {
            return;
        }
        let is_room = Wording::of(left.name).is_limit()
            && !Wording::of(right.name).is_limit()
            && !mentions(right.name, "min base");
        let is_given = left.trail.parameter.is_some() || left.trail.is_stored;
        let is_supply = mentions(left.name, "free available total") && is_size(left);
        if is_room || is_supply || (self.language == Language::Python && is_size(left)) {
            let is_sure = is_room
                && is_given
                && !right.trail.is_stored
                && right.meaning.is_some_and(|meaning| !meaning.is_guess());
            self.note_wrap(node, WrapKind::Difference, result, (left.name, right.name), !is_sure);
        }
    }

    /// Pairs of dtypes whose result is not what the wider one suggests.
    pub(super) fn note_mixing(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        left: &Value<'a>,
        right: &Value<'a>,
    ) {
        for (one, other) in [(left, right), (right, left)] {
            match (one.library, one.width, other.width) {
                (Some(Library::NumPy), Some(Width::U64), Some(Width::Signed(_)))
                    if op != BinaryOp::TrueDiv =>
                {
                    self.note_wrap(
                        node,
                        WrapKind::MixedWithSigned,
                        *one,
                        (one.name, other.name),
                        false,
                    );
                }
                (Some(Library::Torch), Some(Width::I64), Some(narrow))
                    if op == BinaryOp::Mul
                        && narrow.is_narrow()
                        && (one.has_axes, other.has_axes) == (Some(false), Some(true)) =>
                {
                    self.drafts
                        .idle_widenings
                        .push((self.body.span(node), IdleWideningKind::ZeroDimensionalTensor));
                }
                _ => {}
            }
        }
    }

    fn note_budget(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        left: &Value<'a>,
        right: &Value<'a>,
    ) -> Option<Memory> {
        let borrowed = match (left.trail.memory, right.trail.memory) {
            (Some(Memory::Dedicated), Some(Memory::Borrowed))
            | (Some(Memory::Dedicated | Memory::Local), Some(Memory::NonLocal)) => right,
            (Some(Memory::Borrowed), Some(Memory::Dedicated))
            | (Some(Memory::NonLocal), Some(Memory::Dedicated | Memory::Local)) => left,
            (one, other) => return one.or(other),
        };
        if op == BinaryOp::Add && !self.is_device && !self.is_under_unified_memory_test() {
            self.drafts.budgets.push((self.body.span(node), borrowed.name));
        }
        Some(Memory::Dedicated)
    }
}

fn operand(value: &Value) -> Operand {
    Operand {
        width: value.width,
        library: value.library,
        has_axes: value.has_axes,
        is_weak: value.is_plain(),
    }
}

/// What the result of an operator counts.
fn combine(op: BinaryOp, left: &Value, right: &Value) -> Option<Meaning> {
    let [first, second] = [left, right]
        .map(|side| side.meaning.filter(|meaning| !side.is_constant() && !meaning.is_id()));
    let weight = |meaning: &Meaning| {
        (!meaning.is_guess() && meaning.is_large(), !meaning.is_small(), meaning.basis)
    };
    let larger = first.into_iter().chain(second).max_by_key(weight);
    // Beside an unknown, a small operand says nothing of the result.
    let is_open = [left, right].iter().any(|side| !side.is_constant() && side.meaning.is_none());
    let larger = larger.filter(|meaning| meaning.is_large() || !is_open);
    match op {
        // One less than a tensor's length is the number of rows that its offsets delimit.
        BinaryOp::Sub
            if right.range.constant() == Some(1)
                && first.is_some_and(|meaning| meaning.quantity == Quantity::Elements) =>
        {
            first.map(|meaning| meaning.at_most(Basis::Guess))
        }
        // The distance between two positions is the length of one piece.
        BinaryOp::Sub if second.is_some_and(Meaning::is_size) => {
            first.map(|meaning| meaning.at_most(Basis::Guess))
        }
        BinaryOp::Sub => first,
        BinaryOp::Add => larger,
        BinaryOp::Mul | BinaryOp::Shl => {
            let is_extent = |side: &&Value| {
                side.range.high > 255
                    && !side.is_constant()
                    && !side.meaning.is_some_and(Meaning::is_small)
            };
            let extents = [left, right].into_iter().filter(is_extent).count();
            let is_in_bytes = extents > 0 && [left.name, right.name].contains(&super::ELEMENT_SIZE);
            match larger {
                Some(large) if large.is_large() && !large.is_guess() => {
                    let doublings = right.range.constant().filter(|by| *by > 0).map_or(0, |by| {
                        if op == BinaryOp::Shl { by.min(64) as u8 } else { by.ilog2() as u8 }
                    });
                    let quantity = if is_in_bytes { Quantity::Bytes } else { large.quantity };
                    Some(Meaning {
                        quantity,
                        halvings: large.halvings.saturating_sub(doublings),
                        ..large
                    })
                }
                _ if is_in_bytes => {
                    let is_data = [left, right].iter().any(|side| {
                        Wording::of(side.name).length(None).is_some_and(Meaning::is_size)
                    });
                    Some(Meaning::new(
                        Quantity::Bytes,
                        if is_data { Basis::Name } else { Basis::Guess },
                    ))
                }
                _ if extents == 2 && op == BinaryOp::Mul => {
                    Some(Meaning::new(Quantity::Elements, Basis::Guess))
                }
                other => other.map(|meaning| {
                    if meaning.is_small() { meaning.at_most(Basis::Name) } else { meaning }
                }),
            }
        }
        BinaryOp::Div | BinaryOp::Shr => {
            let halvings = match right.range.constant() {
                Some(bits @ 0..64) if op == BinaryOp::Shr => bits as u8,
                Some(divisor @ 1..) => divisor.ilog2() as u8,
                _ => {
                    return first.filter(|meaning| !meaning.is_large()).or(Some(Meaning::new(
                        Quantity::Dimension,
                        Basis::Name,
                    ))
                    .filter(|_| first.is_some()));
                }
            };
            first.map(|meaning| Meaning {
                halvings: meaning.halvings.saturating_add(halvings),
                ..meaning.at_most(Basis::Guess)
            })
        }
        BinaryOp::Rem => {
            Some(second.filter(|meaning| !meaning.is_guess()).unwrap_or(Meaning::CAPPED))
        }
        _ => None,
    }
}
