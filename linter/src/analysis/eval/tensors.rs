//! The lengths, extents and strides of collections and tensors.

use super::Evaluator;
use super::names::length_of;
use super::state::Slot;
use crate::analysis::value::{Form, Value, identify};
use crate::domain::size::{Origin, Shape, Size};
use crate::domain::{Library, Measure, Range};

impl<'a> Evaluator<'_, 'a> {
    /// Attributes that libraries give their objects.
    pub(super) fn property(&self, base: &Value<'a>, name: &str) -> Option<Value<'a>> {
        let is_array = base.library.is_some_and(|it| it != Library::Torch);
        Some(match name {
            "st_size" => self.measure(Measure::Bytes, base),
            _ if !self.dialect.is_dynamic => return None,
            "nbytes" => self.measure(Measure::Bytes, base),
            "size" if is_array => self.measure(Measure::Elements, base),
            "ndim" => self.measure(Measure::Few, base),
            "shape" => self.extents(base),
            "itemsize" => self.size_of(),
            "dtype" => Value { form: Form::Dtype, size: None, trail: Default::default(), ..*base },
            "max" if matches!(base.form, Form::Dtype) => {
                base.width.map_or_else(Value::plain, |width| Value::constant(width.max()))
            }
            "values" | "iloc" | "flat" if base.library == Some(Library::NumPy) => *base,
            "at" if base.library == Some(Library::Jax) => *base,
            "T" => Value { axes: &[], ..*base },
            _ => return None,
        })
    }

    pub(super) fn extents(&self, tensor: &Value<'a>) -> Value<'a> {
        let identity = identify((tensor.shape(), "extents"));
        Value { identity, name: tensor.name, ..Value::of(Form::Extents(self.query.alloc(*tensor))) }
    }

    /// Those that it was made with, or that its shape was unpacked into.
    pub(super) fn axes_of(&self, tensor: &Value<'a>) -> &'a [Size<'a>] {
        match tensor.axes {
            [] => self.state.get(axes_slot(tensor)).map_or(&[], |known| known.axes),
            axes => axes,
        }
    }

    pub(super) fn learn_axes(&mut self, tensor: &Value<'a>, axes: &[Size<'a>]) {
        let known = Value { axes: self.query.alloc_all(axes), ..Value::unknown() };
        self.state.set(axes_slot(tensor), Some(known));
    }

    /// A number that a library tells of `of`.
    fn told(&self, of: &Value<'a>, size: Size<'a>, key: impl std::hash::Hash) -> Value<'a> {
        let typed = self.dialect.element_count.map_or_else(|| self.pointer_sized(), Value::number);
        let range = typed.range.meet(Range::NATURAL);
        Value {
            size: Some(size),
            range,
            name: of.name,
            identity: identify((of.shape(), key)),
            ..typed
        }
    }

    fn dimension_of(&self, origin: Origin, of: &Value<'a>) -> Size<'a> {
        self.query.dimension(origin, of.name, of.shape())
    }

    /// `rank` is 0 where it is not known.
    pub(super) fn extent(&self, tensor: &Value<'a>, at: Option<i128>, rank: usize) -> Value<'a> {
        let Some(at) = at.and_then(|at| i8::try_from(at).ok()) else {
            let size = self.dimension_of(Origin::Measured(Measure::Item), tensor);
            return Value { identity: 0, ..self.told(tensor, size, ()) };
        };
        let axes = self.axes_of(tensor);
        let known = position(at, axes.len()).map(|at| axes[at]);
        let own = || self.dimension_of(Origin::Axis { at, rank: rank as u8 }, tensor);
        self.told(tensor, known.unwrap_or_else(own), ("extent", at))
    }

    /// Taken to be that of a contiguous tensor, which is evidence and no proof.
    pub(super) fn stride(&self, tensor: &Value<'a>, at: Option<i128>) -> Value<'a> {
        let Some(at) = at.and_then(|at| i8::try_from(at).ok()) else {
            let size = self.dimension_of(Origin::Measured(Measure::Stride), tensor);
            return Value { identity: 0, ..self.told(tensor, size, ()) };
        };
        let axes = self.axes_of(tensor);
        let size = match position(at, axes.len()) {
            Some(at) => self.query.product(axes[at + 1..].iter().copied()),
            None if at == -1 => self.query.term(Shape::Constant(1)),
            None => self.dimension_of(Origin::Stride(at), tensor),
        };
        self.told(tensor, size, ("stride", at))
    }

    pub(super) fn measure(&self, measure: Measure, of: &Value<'a>) -> Value<'a> {
        let of = if let Form::Extents(tensor) = of.form { tensor } else { of };
        let size = match (measure, of.axes) {
            (Measure::Elements, axes @ [_, ..]) => self.query.product(axes.iter().copied()),
            _ => self.dimension_of(Origin::Measured(measure), of),
        };
        self.told(of, size, measure)
    }

    /// The product of its elements.
    pub(super) fn volume(&self, items: &Value<'a>, is_part: bool) -> Size<'a> {
        let is_part = is_part || items.trail.is_slice;
        match items.form {
            Form::Extents(tensor) if !is_part => {
                self.query.own_size(&self.measure(Measure::Elements, tensor))
            }
            Form::Extents(tensor) => {
                self.query.dimension(Origin::Volume { is_part }, "shape", tensor.shape())
            }
            Form::Tuple(parts) => self.query.product(parts.iter().map(|it| self.query.size(it))),
            _ => self.dimension_of(Origin::Volume { is_part }, items),
        }
    }

    pub(super) fn length(&self, of: Value<'a>) -> Value<'a> {
        let holds_bytes = match of.form {
            Form::Sequence(element) if element.is_typed() => {
                Some(element.width.is_some_and(|width| width.bits() == 8))
            }
            Form::Map(..) | Form::Tuple(_) => Some(false),
            _ => of.library.filter(|library| *library != Library::Standard).map(|_| false),
        };
        let size = match (of.form, self.axes_of(&of)) {
            (Form::Extents(_) | Form::Strides(_), _) => self.query.measured(Measure::Few),
            (Form::Tuple(parts), _) => self.query.term(Shape::Constant(parts.len() as i128)),
            (_, [first, ..]) => first,
            // In a CUDA kernel, what has a length is in registers. In cubecl it is a whole buffer.
            _ if self.is_device && self.dialect.has_pointer_arithmetic => {
                self.query.measured(Measure::Tile)
            }
            _ if self.is_device => self.dimension_of(Origin::Measured(Measure::Elements), &of),
            _ => self
                .dimension_of(Origin::Length { holds_bytes, is_stored: of.trail.is_stored }, &of),
        };
        Value {
            size: Some(size),
            name: of.name,
            identity: length_of(of.identity),
            ..self.pointer_sized()
        }
    }
}

fn axes_slot<'a>(tensor: &Value) -> Slot<'a> {
    Slot::Member(identify((tensor.shape(), "axes")))
}

/// Negative axes count from the end.
fn position(at: i8, rank: usize) -> Option<usize> {
    let at = if at < 0 { rank.checked_sub(at.unsigned_abs().into())? } else { at as usize };
    (at < rank).then_some(at)
}
