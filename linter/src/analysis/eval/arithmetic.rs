//! Operators: the width, interval and size of their results, and the ways they wrap.

use super::notes::{Addition, UnsignedStep};
use super::{Evaluator, FLOAT_LITERAL};
use crate::analysis::candidates::{Sinks, Step};
use crate::analysis::sites::{IdleWideningKind, WrapKind};
use crate::analysis::value::{Form, Trail, Value, identify};
use crate::domain::size::{Origin, Shape, Size};
use crate::domain::{Doubt, Library, Measure, Range, Width};
use crate::ir::{BinaryOp, Kind, NodeId, UnaryOp};
use crate::library::arrays::available_dtype;
use crate::library::promotion::{Operand, c_integer, promote};

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn unary(&mut self, node: NodeId, op: UnaryOp, operand: NodeId) -> Value<'a> {
        let mut value = self.eval(operand);
        let identity = identify((op as u8, value.identity));
        let has_pointers = self.dialect.has_pointer_arithmetic;
        match op {
            UnaryOp::Negate => {
                if value.width.is_some_and(Width::is_unsigned) && !value.is_constant() {
                    self.note_wrap(node, WrapKind::Negation, value, [value; 2]);
                }
                let sentinel = value.range.constant().filter(|number| matches!(number, 1 | 100));
                let sentinel = sentinel.filter(|_| value.name != FLOAT_LITERAL);
                value.trail.sentinel = sentinel.map(|number| -(number as i8));
                Value { range: value.range.negated(), identity, definition: None, ..value }
            }
            UnaryOp::Not | UnaryOp::Invert if matches!(value.form, Form::Truth) => {
                let range = Range::exactly(1).apply(BinaryOp::Sub, value.range);
                Value { range, identity, name: "", definition: None, ..value }
            }
            UnaryOp::Not if !self.dialect.infers_from_use => Value::of(Form::Truth),
            UnaryOp::Not | UnaryOp::Invert => {
                Value { identity, ..Value::unknown() }.typed_as(&value).unbounded()
            }
            UnaryOp::Deref if has_pointers || matches!(value.form, Form::Pointer(_)) => {
                Value { identity, ..self.element(value) }
            }
            UnaryOp::AddressOf if has_pointers => {
                // Whoever gets the address may write there.
                self.forget(operand, node);
                let target =
                    self.query.alloc(if value.is_scalar() { value.blank() } else { value });
                let base = match self.body.kind(operand) {
                    Kind::Index { base, .. } => self.value(*base),
                    _ => value,
                };
                let trail = Trail { tracks: &[], ..base.trail };
                Value { name: value.name, identity, trail, ..Value::of(Form::Pointer(target)) }
            }
            UnaryOp::AddressOf
                if value.is_scalar() && value.width.is_some() || value.trail.open.is_some() =>
            {
                // The borrow may be a mutable one.
                self.forget(operand, node);
                value
            }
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
        if !matches!(op, And | Or) {
            let second = self.eval(right);
            return match op {
                Eq | Ne | Lt | Le | Gt | Ge | In => self.compare(node, op, first, second),
                BinaryOp::Sub if let Some(divisor) = self.divisor_in(right, &first) => {
                    self.absorb_operands(node);
                    self.arithmetic(node, BinaryOp::Rem, first, divisor)
                }
                _ => self.arithmetic(node, op, first, second),
            };
        }
        // The bindings of `let a = b && ...` must outlive the operator.
        let binds = self.dialect.infers_from_use && op == And;
        let second = if binds || matches!(self.body.kind(left), Kind::Binary { op: And | Or, .. }) {
            self.eval(right)
        } else {
            self.aside(|this| {
                this.assume(left, op == And);
                this.eval(right)
            })
        };
        let is_choice = self.dialect.is_dynamic && op == Or && !matches!(first.form, Form::Truth);
        if is_choice { self.query.join(first, second) } else { Value::of(Form::Truth) }
    }

    /// The `d` of `whole / d * d`, which leaves a remainder when it is taken from `whole`.
    fn divisor_in(&self, product: NodeId, whole: &Value<'a>) -> Option<Value<'a>> {
        let Kind::Binary { op: BinaryOp::Mul, left, right } = *self.body.kind(product) else {
            return None;
        };
        let divides = |(quotient, divisor): &(Value, Value)| {
            quotient.identity == identify((BinaryOp::Div as u8, whole.identity, divisor.identity))
        };
        let (left, right) = (self.value(left), self.value(right));
        let (_, divisor) = [(left, right), (right, left)].into_iter().find(divides)?;
        (whole.identity != 0 && divisor.identity != 0).then_some(divisor)
    }

    pub(super) fn arithmetic(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Value<'a> {
        use BinaryOp::{Add, Mul, Shl, Shr, Sub};
        let identity = identify((op as u8, left.identity, right.identity));
        if let Some(result) = self.on_containers(node, op, left, right) {
            return Value { identity, definition: None, ..result };
        }
        let is_shift = matches!(op, Shl | Shr);
        if !is_shift {
            self.infer(&left, &right);
            self.infer(&right, &left);
        }
        let is_float = op == BinaryOp::TrueDiv || [left.name, right.name].contains(&FLOAT_LITERAL);
        let other = if is_shift && !self.dialect.is_dynamic { left } else { right };
        let typed = self.promoted(&left, &other);
        let typed = if is_float && !typed.width.is_some_and(Width::is_float) {
            Value { library: typed.library, ..Value::unknown() }
        } else {
            typed
        };
        let typed =
            if op == Mul && !is_float { self.beside_unknown(typed, &left, &right) } else { typed };
        // What Rust does with a product of unknown type may tell that type.
        let is_open = self.dialect.infers_from_use
            && op == Mul
            && !is_float
            && !typed.is_typed()
            && !(left.is_constant() && right.is_constant());
        let typed = if is_open { self.open(node, typed) } else { typed };
        self.waits_for_types |= is_open;
        let exact = left.range.apply(op, right.range);
        let own = typed.unbounded().range;
        let either = |has| left.has_axes == Some(has) || right.has_axes == Some(has);
        let mut result = Value {
            has_axes: if either(true) { Some(true) } else { left.has_axes.and(right.has_axes) },
            size: self.combine(op, &left, &right),
            // An interval holds until the first wrap, which is a candidate of its own.
            range: if exact.fits(own) { exact } else { own.meet(Range::at_most(exact.high)) },
            axes: if left.axes.is_empty() { right.axes } else { left.axes },
            identity,
            ..typed
        };
        if result.is_constant() && !exact.fits(own) {
            result.range = own;
        }
        let open = typed.trail.open.or(left.trail.open).or(other.trail.open);
        result.trail.open = open.filter(|_| typed.width.is_none());
        result.trail.unsigned = self.unsigned_result(node, op, [left, right], &result);
        if op == BinaryOp::MatMul {
            self.note_autocast(node, [left, right]);
        }
        if let Some(bits) = right.range.constant().filter(|_| op == Shr && left.identity != 0) {
            self.notes.shifted.insert((left.identity, bits));
        }
        self.note_mixing(node, op, &left, &right);
        self.follow_operands(node, op, [left, right], &mut result);
        if op == Sub && typed.width.is_some_and(Width::is_unsigned) && exact.low < 0 {
            self.note_wrap(node, WrapKind::Difference, result, [left, right]);
        }
        let Some(width) = typed.width.filter(|width| !width.is_float() && exact.high > width.max())
        else {
            return result;
        };
        let has_product =
            || result.tracks().any(|track| matches!(track.step, Step::Product | Step::Sum));
        let step = match op {
            // A mask keeps a number or clears it.
            Mul if [left, right].iter().any(|it| matches!(it.form, Form::Truth)) => return result,
            // NumPy's int64 is the only 64-bit type that two counts of a dataset are multiplied in.
            Mul | Shl if width.is_narrow() || typed.library == Some(Library::NumPy) => {
                Step::Product
            }
            Add if width.is_narrow()
                && !self.is_device
                && !has_product()
                && !left.is_constant()
                && !right.is_constant() =>
            {
                Step::Sum
            }
            _ => return result,
        };
        self.absorb_operands(node);
        self.suspect(step, node, result, [left, right], exact)
    }

    /// Operators on what is no number.
    fn on_containers(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Option<Value<'a>> {
        let has_pointers = self.dialect.has_pointer_arithmetic;
        let is_pointer = |value: &Value| match value.form {
            Form::Pointer(_) => true,
            Form::Sequence(_) => has_pointers,
            _ => false,
        };
        Some(match (left.form, right.form) {
            _ if op == BinaryOp::Sub && is_pointer(&left) && is_pointer(&right) => {
                let name = if right.trail.base.is_empty() { right.name } else { right.trail.base };
                let size = self.query.dimension(Origin::Distance, name, right.identity);
                Value { size: Some(size), ..Value::number(Width::I64) }
            }
            _ if is_pointer(&left) => self.moved(node, left, &right),
            _ if is_pointer(&right) && op == BinaryOp::Add => self.moved(node, right, &left),
            (Form::Truth, Form::Truth) => Value { library: left.library, ..Value::of(Form::Truth) },
            (Form::Text(_), _) if op == BinaryOp::Rem => left,
            (Form::Text(_), _) => Value::of(Form::Text("")),
            // A stream's.
            (_, Form::Text(_)) if op == BinaryOp::Shl => right,
            (Form::Sequence(_), _) | (_, Form::Sequence(_)) if op == BinaryOp::Add => {
                Value { axes: &[], ..self.query.join(left, right) }
            }
            (Form::Sequence(_), _) => {
                Value { axes: self.query.alloc_all(&[self.query.size(&right)]), ..left }
            }
            (Form::Tuple(_) | Form::Extents(_) | Form::Dtype, _) | (_, Form::Dtype) => {
                Value::unknown()
            }
            _ => return None,
        })
    }

    /// A blank value in the type of an operation on the two.
    pub(super) fn promoted(&self, left: &Value<'a>, right: &Value<'a>) -> Value<'a> {
        let library = left.library.or(right.library);
        let mut width = promote(self.query.language, operand(left), operand(right))
            .map(|width| available_dtype(library, width, self.query.assumptions.jax_x64));
        let mut doubt = left.doubt.max(right.doubt);
        let is_open =
            |value: &Value| value.width.is_none() && value.is_scalar() && !value.is_plain();
        if width.is_none() && (self.dialect.converts_implicitly || self.is_device) {
            // Beside an operand of unknown type, a narrow one may still decide.
            let known =
                [left, right].into_iter().find(|side| side.is_narrow() && !side.is_constant());
            let both = is_open(left)
                && is_open(right)
                && self.is_device
                && self.dialect.converts_implicitly;
            width = known.and_then(|side| side.width).map(c_integer).or(both.then_some(Width::I32));
            let is_fixed = [left, right]
                .into_iter()
                .filter(|side| is_open(side))
                .all(|side| side.size.and_then(|it| it.origin()) == Some(Origin::CompileTime));
            doubt = doubt.max((!is_fixed).then_some(Doubt::Operand));
        }
        let decider =
            [left, right].into_iter().find(|side| side.width == width && side.decided.is_some());
        Value {
            width,
            doubt: doubt.filter(|_| width.is_some_and(Width::is_narrow)),
            decided: decider.and_then(|side| side.decided),
            library,
            ..Value::unknown()
        }
    }

    /// A factor of unknown type is mostly a Python int, which leaves an array in its dtype.
    fn beside_unknown(&self, typed: Value<'a>, left: &Value<'a>, right: &Value<'a>) -> Value<'a> {
        let keeps_dtype = |(array, factor): &(&Value, &Value)| {
            array.library.is_some_and(|it| it != Library::Standard)
                && array.width.is_some_and(|it| it.is_narrow() && it.bits() > 8)
                && factor.width.is_none()
        };
        match [(left, right), (right, left)].into_iter().find(keeps_dtype) {
            Some((array, _)) if typed.width.is_none() => {
                Value { doubt: array.doubt.max(Some(Doubt::Operand)), ..typed.typed_as(array) }
            }
            _ => typed,
        }
    }

    fn combine(&self, op: BinaryOp, left: &Value<'a>, right: &Value<'a>) -> Option<Size<'a>> {
        let query = self.query;
        let (first, second) = (query.size(left), query.size(right));
        let power = || {
            let bits = right.range.constant().filter(|bits| (0..64).contains(bits));
            bits.map_or_else(
                || query.measured(Measure::Tile),
                |bits| query.term(Shape::Constant(1 << bits)),
            )
        };
        Some(query.term(match op {
            BinaryOp::Add => Shape::Sum(first, second),
            BinaryOp::Sub if right.is_constant() => return Some(first),
            BinaryOp::Sub => Shape::Difference(first, second),
            BinaryOp::Mul => Shape::Product(first, second),
            BinaryOp::Shl => Shape::Product(first, power()),
            BinaryOp::Div | BinaryOp::TrueDiv => Shape::Quotient(first, second),
            BinaryOp::Shr => Shape::Quotient(first, power()),
            BinaryOp::Rem => Shape::Index(second),
            BinaryOp::Pow if right.range.constant() == Some(2) => Shape::Product(first, first),
            BinaryOp::Pow | BinaryOp::MatMul => return None,
            // `& ~15` only rounds.
            BinaryOp::BitAnd if right.range.low < 0 || right.range.low > 1 << 30 => {
                return Some(first);
            }
            _ => return Some(query.measured(Measure::Content)),
        }))
    }

    /// Carries the operands' tracks into the result, and notes what the operator does to them.
    fn follow_operands(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        [left, right]: [Value<'a>; 2],
        result: &mut Value<'a>,
    ) {
        use BinaryOp::{Add, BitAnd, Div, Mul, Rem, Shl, Shr, Sub, TrueDiv};
        let is_wide = result.width.is_some_and(Width::is_wide);
        for (one, other) in [(&left, &right), (&right, &left)] {
            result.width.inspect(|width| self.note_widening(node, one, *width));
            one.sink(match op {
                Add | Sub if other.trail.has_wide_product && one.is_narrow() => Sinks::BESIDE_WIDE,
                Add if result.is_narrow() && other.is_index() => Sinks::PLUS_INDEX,
                Add | Sub => continue,
                Mul if is_wide && is_width(other) => Sinks::SCALED.and(Sinks::RESCALED),
                Mul | Shl => Sinks::SCALED,
                Div | Shr | TrueDiv => Sinks::DIVIDED,
                Rem if self.is_device || std::ptr::eq(one, &right) => Sinks::DIVIDED,
                BitAnd if right.range.low < 0 => continue,
                _ => Sinks::MIXED,
            });
        }
        result.trail.tracks = match op {
            Add | Sub | Mul => self.query.tracks_of_both(&left, &right),
            Div | Shr | Shl | TrueDiv | BitAnd => left.trail.tracks,
            Rem if self.is_device => left.trail.tracks,
            _ => &[],
        };
        if op == Mul {
            let is_scaled_index = is_wide && (left.is_index() || right.is_index());
            result.trail.has_wide_product = is_scaled_index;
            self.notes.widens_an_index |= is_scaled_index;
        } else if matches!(op, Add | Sub) {
            let pointer = if left.trail.base.is_empty() && op == Add { right } else { left };
            let Trail { base, is_small_buffer, .. } = pointer.trail;
            (result.trail.base, result.trail.is_small_buffer) = (base, is_small_buffer);
            result.trail.shape = if base.is_empty() { 0 } else { pointer.shape() };
            result.trail.is_total = left.trail.is_total || right.trail.is_total;
            result.trail.has_wide_product =
                left.trail.has_wide_product || right.trail.has_wide_product;
            if op == Add
                && !self.is_device
                && self.call.is_none()
                && !left.is_constant()
                && !right.is_constant()
            {
                let terms = [&left, &right].map(|side| self.query.own_size(side));
                self.notes.additions.push(Addition {
                    span: self.body.span(node),
                    terms,
                    flags: self.flags(),
                });
            }
        }
    }

    /// In `(row * width + column) * depth`, the outer product speaks for the inner one.
    fn absorb_operands(&mut self, node: NodeId) {
        let span = self.body.span(node);
        let is_inside = |inner: &&crate::analysis::candidates::Candidate| {
            inner.node.is_some_and(|(body, _)| std::ptr::eq(body, self.body))
                && span.contains(inner.span)
        };
        let inner = self.notes.candidates.iter().rev().take(4).take_while(is_inside);
        let is_factor = |it: &&crate::analysis::candidates::Candidate| {
            matches!(it.step, Step::Product | Step::Sum)
                && !it
                    .uses()
                    .sinks
                    .has(Sinks::DIVIDED.and(Sinks::INDEX).and(Sinks::ADDRESS).and(Sinks::ARGUMENT))
        };
        inner.filter(is_factor).for_each(|inner| inner.track.sink(Sinks::ABSORBED));
    }

    pub(super) fn note_wrap(
        &mut self,
        node: NodeId,
        kind: WrapKind,
        unsigned: Value<'a>,
        operands: [Value<'a>; 2],
    ) {
        // A Python function's dtypes show only when it is called.
        let is_typed_by_caller = self.dialect.is_dynamic
            && self.file.is_checked()
            && kind != WrapKind::Difference
            && self.root.is_some_and(|root| !root.item.is_test);
        if !self.is_device && (self.call.is_none() || is_typed_by_caller) {
            self.notes.wraps.push(UnsignedStep {
                span: self.body.span(node),
                kind,
                unsigned,
                operands,
                destination: "",
            });
        }
    }

    pub(super) fn note_idle(&mut self, span: crate::Span, kind: IdleWideningKind) {
        if self.file.is_checked() {
            self.notes.idle_widenings.push((span, kind));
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
                    self.note_wrap(node, WrapKind::MixedWithSigned, *one, [*one, *other]);
                }
                (Some(Library::Torch), Some(Width::I64), Some(narrow))
                    if op == BinaryOp::Mul
                        && narrow.is_narrow()
                        && (one.has_axes, other.has_axes) == (Some(false), Some(true)) =>
                {
                    self.note_idle(self.body.span(node), IdleWideningKind::ZeroDimensionalTensor);
                }
                _ => {}
            }
        }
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

/// Of a factor. The size of an element leaves an offset an offset.
fn is_width(factor: &Value) -> bool {
    !factor.is_constant()
        && !factor.is_index()
        && factor.trail.tracks.is_empty()
        && factor.size.and_then(|it| it.origin()) != Some(Origin::Measured(Measure::ItemSize))
}
