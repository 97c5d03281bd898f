//! Sums, products and conversions, and the suspects that they leave behind.

use super::size::{Basis, Size};
use super::value::{Bits, Cause, Form, Source, Suspect, Term, Value};
use super::walk::Walk;
use crate::Span;
use crate::analysis::width::Width;
use crate::ir::{BinaryOp, Kind, NodeId};
use crate::library::kernels::{self, Axis};
use crate::library::words::is_constant_name;

/// The terms and suspects that one value keeps track of.
const MAX_TERMS: usize = 16;
const FLAT_INDEX: f64 = (1 << 30) as f64;

impl<'a> Walk<'a, '_> {
    pub fn binary(&mut self, op: BinaryOp, operands: [Value<'a>; 2], id: NodeId) -> Value<'a> {
        let [left, right] = operands;
        let bits = left.bits.with(right.bits);
        if let Some(value) = left.constant.zip(right.constant).and_then(|(a, b)| fold(op, a, b)) {
            return Value { bits, ..Value::constant(value) };
        }
        let power_of_two = || match right.constant.and_then(|shift| fold(BinaryOp::Shl, 1, shift)) {
            Some(factor) => Value::constant(factor),
            None => Value::new(Bits::Weak, Size::UNKNOWN, None),
        };
        match op {
            BinaryOp::Sub
                if [left, right].iter().all(|side| side.whole.source == Some(Source::Loaded)) =>
            {
                // The distance between two entries of a table is a length.
                Value::new(bits, Size::UNKNOWN, None)
            }
            BinaryOp::Sub if left.whole.outgrows_tile() && right.whole.outgrows_tile() => {
                // What is left after the outer axes are taken off.
                self.piece(left, right, Size::UNKNOWN)
            }
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::BitOr => self.sum(left, right),
            BinaryOp::Mul => self.product(left, right, id),
            BinaryOp::Shl => self.product(left, power_of_two(), id),
            BinaryOp::Div => self.quotient(left, right),
            BinaryOp::Shr => self.quotient(left, power_of_two()),
            BinaryOp::Rem
                if self.language() == crate::Language::Cpp && self.has_compile_time_divisor(id) =>
            {
                // What is left stays inside one cluster or tile.
                Value::new(
                    bits,
                    Size::of(Axis::Few, &self.assumptions.scale),
                    left.whole.source.min(Some(Source::Lane)),
                )
            }
            BinaryOp::Rem => self.piece(left, right, right.size()),
            BinaryOp::BitAnd if right.constant.is_some_and(|mask| mask >= 0) => {
                self.piece(left, right, right.size())
            }
            BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge if self.is_host => {
                self.note_comparison(operands);
                Value::unknown()
            }
            _ => Value::unknown(),
        }
    }

    fn has_compile_time_divisor(&self, id: NodeId) -> bool {
        let body = self.frame.body;
        let Kind::Binary { right, .. } = body.kind(id) else { return false };
        body.kind(*right).path().is_some_and(is_constant_name)
    }

    pub fn joined(&self, first: &'a [usize], second: &'a [usize]) -> &'a [usize] {
        if first.is_empty() || second.is_empty() {
            return if first.is_empty() { second } else { first };
        }
        let new = second.iter().filter(|suspect| !first.contains(suspect));
        self.keep(first.iter().chain(new).copied().take(MAX_TERMS))
    }

    pub fn sum(&self, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        let pointedness = |value: &Value| {
            (
                matches!(value.form, Form::Pointer),
                value.base.is_some_and(kernels::is_pointer),
                value.base.is_some(),
            )
        };
        let address = if pointedness(&right) > pointedness(&left) { right } else { left };
        let rank = |value: &Value| (value.whole.source, value.size().usual);
        let (main, other) = if rank(&right) > rank(&left) { (right, left) } else { (left, right) };
        let size = match other.whole.source {
            None if main.whole.source.is_some() => main.size(),
            _ => main.size().larger(other.size()).resting_on(main.size().basis),
        };
        let whole = Term {
            size,
            stride: main.whole.stride.filter(|_| main.whole.source.is_none()),
            is_scaled: [main, other].iter().any(|side| {
                side.whole.source >= main.whole.source.min(Some(Source::Loop))
                    && !side.whole.is_position()
            }),
            is_piece: main.whole.is_piece || other.whole.is_piece,
            is_loaded_count: main.whole.is_loaded_count || other.whole.is_loaded_count,
            ..main.whole
        };
        Value {
            form: if let Form::Pointer = address.form { Form::Pointer } else { Form::Number },
            bits: main.bits.with(other.bits),
            constant: None,
            whole,
            terms: self.keep(left.varying_terms().chain(right.varying_terms()).take(MAX_TERMS)),
            suspects: self.joined(left.suspects, right.suspects),
            is_minor_id: false,
            ..address
        }
    }

    fn product(&mut self, left: Value<'a>, right: Value<'a>, id: NodeId) -> Value<'a> {
        let is_swapped = right.whole.source > left.whole.source;
        let (index, factor) = if is_swapped { (right, left) } else { (left, right) };
        let whole = self.scaled(index.whole, factor.whole);
        let bits = index.bits.with(factor.bits);
        let mut value = Value { whole, ..Value::new(bits, whole.size, whole.source) };
        let operand = match *self.frame.body.kind(id) {
            Kind::Binary { left, right, .. } => {
                Some(self.span(if is_swapped { right } else { left }))
            }
            _ => None,
        };
        // In `i * a * b` the whole chain is one suspect, and `i` is what to widen.
        let is_narrow = bits.narrow().is_some();
        let link = index.suspects.last().map(|&last| &self.suspects[last]);
        let link = link.filter(|link| {
            is_narrow && Some(link.at.span) == operand && link.cause != Cause::Downcast
        });
        let (operand, inner) =
            link.map_or((operand, index.suspects), |link| (link.operand, link.inner));
        // A tile coordinate that is scaled further was no flat index.
        let matters = |&position: &usize| {
            let term = self.suspects[position].term;
            !term.is_position() || whole.is_position() || whole.is_piece
        };
        value.suspects = self.keep(inner.iter().copied().filter(matters).take(MAX_TERMS));
        if !whole.outgrows_tile() || !is_narrow {
            return value;
        }
        let inner = value.suspects;
        let cause = if whole.is_position() { Cause::FlatIndex } else { Cause::Product };
        value = self.suspect(value, whole, cause, self.span(id));
        if let Some(suspect) = self.suspects.last_mut() {
            suspect.factor_decided = factor.bits.narrow().and_then(|narrow| narrow.decided);
            (suspect.operand, suspect.inner) = (operand, inner);
        }
        value
    }

    fn scaled(&self, mut index: Term<'a>, mut factor: Term<'a>) -> Term<'a> {
        // Whatever they are called, the factors of an offset count rows and their length.
        if index.source.is_some() && (factor.stride.is_some() || !factor.size.is_tile()) {
            if index.size.axis == Some(Axis::Elements) && index.is_position() && !index.is_piece {
                index.size = Size::of(Axis::Rows, &self.assumptions.scale);
                index.index = index.size;
            }
            if factor.size.axis == Some(Axis::Elements) {
                factor.size = Size::of(Axis::Width, &self.assumptions.scale);
            }
        }
        // A score matrix is only ever materialised for sequences far shorter than the longest.
        if index.source.is_some()
            && index.is_position()
            && [index.size.axis, factor.size.axis] == [Some(Axis::Sequence); 2]
        {
            factor.size.usual = factor.size.usual.min(8192.0);
        }
        let stride = index.stride.or(factor.stride);
        let mut size = index.size.times(factor.size);
        if factor.stride.is_some() {
            return Term { size, stride, ..index };
        }
        if index.source.is_none() {
            let is_scaled = index.is_scaled
                || factor.is_scaled
                || !(index.size.is_tile() || factor.size.is_tile());
            return Term { stride, is_scaled, ..Term::new(size, None) };
        }
        if !(index.is_position() && factor.size.is_tile()) {
            return Term {
                size,
                stride,
                is_scaled: true,
                factors: index.factors.min(factor.size.basis),
                counts_tiles: false,
                ..index
            };
        }
        if index.source == Some(Source::Program) && factor.size.axis == Some(Axis::Blocks) {
            // The grid's axes are being folded into one row number.
            size = Size::of(Axis::Rows, &self.assumptions.scale);
        } else if index.size.is_guess() {
            size.usual = size.usual.min(Size::of(Axis::Sequence, &self.assumptions.scale).usual);
            size.axis = None;
        } else if !index.counts_tiles && index.size.axis > Some(Axis::Experts) {
            // `pid_m` is named after the axis whose tiles it counts.
            size.usual = index.size.usual;
        } else if index.size.axis <= Some(Axis::Experts) && factor.size.basis != Basis::Constant {
            // Nothing says how much of the work one of a few programs takes.
            size.basis = size.basis.min(Basis::Convention);
        }
        Term { size, index: size, counts_tiles: false, ..index }
    }

    pub fn quotient(&self, dividend: Value<'a>, divisor: Value<'a>) -> Value<'a> {
        let size = match divisor.size().axis {
            // One program's share of an axis.
            Some(Axis::Blocks) if dividend.whole.source.is_none() => {
                Size::of(Axis::Tile, &self.assumptions.scale)
            }
            _ => dividend.size().over(divisor.size()),
        };
        let mut value = self.piece(dividend, divisor, size);
        value.whole.counts_tiles = divisor.size().is_tile();
        value
    }

    fn piece(&self, whole: Value<'a>, divisor: Value<'a>, size: Size) -> Value<'a> {
        let mut value = Value::new(whole.bits.with(divisor.bits), size, whole.whole.source);
        let is_flat = whole.bits.narrow().is_some() && whole.size().usual >= FLAT_INDEX;
        value.whole.is_piece = whole.whole.is_piece || is_flat;
        // A product that is reduced again is a hash, but a flat index is being taken apart.
        value.suspects = if whole.whole.is_position() { whole.suspects } else { &[] };
        value
    }

    /// `total += step`, inside a loop.
    pub fn advance(
        &mut self,
        total: Value<'a>,
        step: Value<'a>,
        trips: Size,
        id: NodeId,
    ) -> Value<'a> {
        if step.whole.source.is_some() || step.whole.is_loaded_count {
            return self.sum(total, step);
        }
        let counter = Term { counts_tiles: true, ..Term::new(trips, Some(Source::Loop)) };
        let whole = self.scaled(counter, step.whole);
        let value = self.sum(total, Value { whole, constant: None, base: None, ..step });
        if total.base.is_some() || matches!(total.form, Form::Pointer) || whole.is_position() {
            return value;
        }
        let bits =
            if let Bits::Weak = value.bits { self.default_integer(None) } else { value.bits };
        self.suspect(Value { bits, ..value }, whole, Cause::Running, self.span(id))
    }

    /// Notes that a term of the value is computed in the value's type, if that is narrow.
    pub fn suspect(
        &mut self,
        value: Value<'a>,
        term: Term<'a>,
        cause: Cause,
        span: Span,
    ) -> Value<'a> {
        let Some(narrow) = value.bits.narrow() else { return value };
        let suspects =
            self.keep(value.suspects.iter().copied().take(MAX_TERMS).chain([self.suspects.len()]));
        self.suspects.push(Suspect {
            cause,
            at: self.at(span),
            call: self.frame.call,
            function: self.frame.function.filter(|_| self.frame.call.is_none()),
            term,
            narrow,
            factor_decided: None,
            operand: None,
            inner: &[],
            holders: Vec::new(),
            bare_bound: None,
        });
        Value { suspects, ..value }
    }

    /// Gives a value the type of `target`. `holder` is the written type of a variable that it starts.
    pub fn convert(
        &mut self,
        value: Value<'a>,
        target: Value<'a>,
        span: Span,
        holder: Option<Span>,
    ) -> Value<'a> {
        match (target.form, target.bits) {
            (Form::Pointer, _) => {
                return Value { form: Form::Pointer, element: target.element, ..value };
            }
            (Form::Record(_), _) => return Value { form: target.form, ..value },
            (_, Bits::Weak) => return value,
            _ => {}
        }
        let form = if let Form::Symbol(_) = value.form { Form::Number } else { value.form };
        let mut converted = Value { form, bits: target.bits, ..value };
        let Some(narrow) = target.bits.narrow() else { return converted };
        converted.base = None;
        for &position in value.suspects {
            let is_here = self.frame.call.is_none();
            let suspect = &mut self.suspects[position];
            if narrow.width == Width::I32
                && !value.whole.is_piece
                && !matches!(value.bits, Bits::Wide)
            {
                suspect.narrow.width = Width::I32;
            }
            match holder.filter(|_| is_here) {
                Some(holder) => suspect.holders.push(holder),
                None => suspect.operand = None,
            }
        }
        if let Bits::Wide = value.bits {
            let is_offset = |term: &Term| {
                term.outgrows_tile() && (!term.is_position() || term.size.usual > FLAT_INDEX)
            };
            for term in value.varying_terms().filter(is_offset) {
                converted = self.suspect(converted, term, Cause::Downcast, span);
            }
        }
        converted
    }
}

fn fold(op: BinaryOp, left: i128, right: i128) -> Option<i128> {
    match op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Sub => left.checked_sub(right),
        BinaryOp::Mul => left.checked_mul(right),
        BinaryOp::Div => left.checked_div(right),
        BinaryOp::Rem => left.checked_rem(right),
        BinaryOp::Pow => left.checked_pow(right.try_into().ok()?),
        BinaryOp::Shl => left.checked_mul(2_i128.checked_pow(right.try_into().ok()?)?),
        BinaryOp::Shr => left.checked_shr(right.try_into().ok()?),
        _ => None,
    }
}
