//! Calls of NumPy, torch, JAX, TensorFlow and Arrow: which dtype comes out, and what is narrowed.

use super::Evaluator;
use super::calls::{Call, Operand};
use super::reductions::has_axes_left;
use crate::analysis::candidates::{Sinks, Step};
use crate::analysis::value::{Form, Trail, Value};
use crate::domain::size::{Origin, Shape, Size};
use crate::domain::{Library, Measure, Range, Width};
use crate::ir::{Kind, NodeId};
use crate::library::arrays::{self, Operation};
use crate::library::calls::Serializer;
use crate::library::numbers;
use crate::library::words::mentions;

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn call_array(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let by_keyword = arrays::DATA_KEYWORDS
            .iter()
            .find_map(|name| call.keyword(name))
            .filter(|_| call.positional(0).is_none());
        let (first, target) = (by_keyword.map_or(call.value(0), |it| it.value), call.target);
        let (library, operation) = match target.form {
            // `pa.int32()` is a dtype, and `np.int32(n)` a number of it.
            Form::Dtype if call.operands.is_empty() => return Some(target),
            Form::Dtype => return Some(self.convert_forced(call.node, first, target)),
            Form::Symbol(path) => {
                let (library, name) = numbers::library_member(path)?;
                (Some(library), arrays::function(name)?)
            }
            // Keras' state is float32 unless it is told otherwise.
            _ if call.is_method && call.name == "add_weight" => {
                (Some(Library::TensorFlow), Operation::FromShape)
            }
            _ if call.is_method && matches!(first.form, Form::Pointer(_)) => return Some(first),
            // JAX updates by `counts.at[i].add(n)`.
            _ if call.is_method && first.library == Some(Library::Jax) && call.name == "add" => {
                (first.library, Operation::AddInPlace)
            }
            _ if call.is_method && first.library == Some(Library::Jax) && call.name == "set" => {
                (first.library, Operation::StoreInPlace)
            }
            _ if call.is_method && call.name == "newbyteorder" => return Some(first),
            _ if call.is_method && (first.is_scalar() || matches!(first.form, Form::Truth)) => {
                (first.library, arrays::method(call.name)?)
            }
            _ => return None,
        };
        if operation == Operation::New {
            return self.like_receiver(call);
        }
        let dtype = self.dtype_operand(call, library, operation);
        let library = library.or(dtype.and_then(|dtype| dtype.library));
        let typed = |this: &mut Self, value: Value<'a>| match dtype {
            Some(dtype) => this.convert_forced(call.node, value, Value { library, ..dtype }),
            None => Value {
                library,
                name: value.name,
                axes: value.axes,
                ..this.query.holding(value.core(), &value)
            },
        };
        let mut result = match operation {
            // Keras fills with floats, and MLX with what it is given.
            Operation::Filled
                if dtype.is_none()
                    && library == Some(Library::TensorFlow)
                    && call.name == "full" =>
            {
                return None;
            }
            Operation::FromData | Operation::Filled => {
                let data = if operation == Operation::Filled {
                    call.argument(1, "fill_value")?.value
                } else {
                    first
                };
                if library == Some(Library::Torch) {
                    self.serialize(call.node, Serializer::FromNumPy, &data);
                }
                let mut made = if dtype.is_some() {
                    typed(self, data)
                } else {
                    self.of_default_dtype(call.node, library?, data)
                };
                made.has_axes = if operation == Operation::Filled {
                    self.has_axes(call)
                } else {
                    made.has_axes
                };
                if operation == Operation::Filled
                    && dtype.is_some()
                    && data.is_constant()
                    && !self.is_device
                {
                    let blank =
                        Value { size: None, axes: self.shape_given(call, 0), ..made.unbounded() };
                    made.trail.tracks =
                        self.suspect_content(Step::Blank, call.node, blank).trail.tracks;
                }
                made
            }
            Operation::FromShape | Operation::FromStorage | Operation::Like => {
                self.blank(call, operation, library?, dtype)
            }
            Operation::Arange => {
                let end = call
                    .argument(1, "stop")
                    .or(call.keyword("end"))
                    .filter(|end| end.value.is_scalar())
                    .map_or(first, |end| end.value);
                let positions = Value {
                    size: Some(self.query.term(Shape::Index(self.query.size(&end)))),
                    range: Range::at_most(end.range.high.saturating_sub(1)),
                    axes: self.query.alloc_all(&[self.query.size(&end)]),
                    ..Value::plain()
                };
                let made = if dtype.is_some() {
                    typed(self, positions)
                } else {
                    let is_float = library != Some(Library::Arrow)
                        && call
                            .operands
                            .iter()
                            .any(|bound| bound.value.name == super::FLOAT_LITERAL);
                    self.defaulted(call.node, library?, is_float, positions)
                };
                Value { has_axes: Some(true), range: made.range.meet(Range::NATURAL), ..made }
            }
            Operation::Dtype | Operation::New => {
                return dtype.map(|dtype| Value { form: Form::Dtype, ..dtype });
            }
            // `view` reinterprets bytes, so no value carries over.
            Operation::Convert if call.name == "view" && dtype.is_some() => {
                self.blank(call, Operation::FromStorage, library?, dtype)
            }
            Operation::Convert if call.name == "view" => self.reshaped(call),
            // Positions and counts come with it, in a dtype of their own.
            Operation::Spread
                if call
                    .operands
                    .iter()
                    .any(|it| it.name.is_some_and(|it| it.starts_with("return_"))) =>
            {
                return Some(Value::unknown());
            }
            Operation::Keep if call.name == "reshape" => self.reshaped(call),
            Operation::Keep | Operation::Spread | Operation::Extreme
                if !arrays::keeps_axes(call.name) =>
            {
                Value {
                    axes: &[],
                    has_axes: match operation {
                        Operation::Spread => Some(true),
                        Operation::Extreme => has_axes_left(call, library, false),
                        _ => first.has_axes.filter(|has_axes| !has_axes || call.name != "squeeze"),
                    },
                    trail: Trail { shape: self.identity(call.node), ..first.trail },
                    ..typed(self, first)
                }
            }
            Operation::Convert | Operation::Keep | Operation::Spread | Operation::Extreme => {
                typed(self, first)
            }
            Operation::ConvertTo(width, twin) => {
                let span = self.body.span(call.callee);
                let widening = (!twin.is_empty()
                    && matches!(self.body.kind(call.callee), Kind::Field { .. }))
                .then(|| (span.last_bytes(call.name.len()), twin));
                let decided = self.written_dtype(span.last_bytes(call.name.len()), widening);
                let data = if call.is_method || first.inner().is_some() {
                    self.forced(call.node, first)
                } else {
                    Value::constant(0)
                };
                self.convert(
                    call.node,
                    data,
                    Value { library: Some(Library::Torch), decided, ..Value::number(width) },
                )
            }
            Operation::Blend | Operation::Where | Operation::Concatenate | Operation::Append => {
                self.blend(call, operation, library)
            }
            Operation::Clamp => {
                let limit = call
                    .argument(2, "max")
                    .or(call.keyword("a_max"))
                    .map(|limit| limit.value)
                    .filter(|limit| {
                        !limit.is_plain() || limit.range != Range::ANY || limit.size.is_some()
                    });
                let least = limit.map_or(first, |limit| self.least(first, limit));
                let mut clamped = Value { range: least.range, size: least.size, library, ..first };
                clamped.trail.sentinel = None;
                clamped
            }
            Operation::Sum | Operation::RunningSum => {
                self.sum(call, library, dtype, operation == Operation::RunningSum)
            }
            Operation::Product => self.product(call, library, dtype),
            Operation::AddInPlace => {
                let amount = call.operands.iter().rfind(|it| it.name.is_none())?;
                self.accumulate(call.node, first, amount.value, first)
            }
            Operation::Size => {
                // A shape has an entry for each axis.
                let is_shape = mentions(first.name, "shape");
                let count =
                    self.measure(if is_shape { Measure::Few } else { Measure::Elements }, &first);
                match dtype {
                    None if library != Some(Library::TensorFlow) => return Some(count),
                    None => self.in_default(call.node, Library::TensorFlow, Width::I32, count),
                    Some(_) => typed(self, count),
                }
            }
            Operation::StoreInPlace => {
                self.convert(call.node, call.value(1), first).christen(first.name);
                first
            }
            Operation::Numbering(measure) => {
                Value { library, size: Some(self.query.measured(measure)), ..Value::unknown() }
            }
            Operation::Tally => {
                Value { library, size: Some(self.some_of(&first)), ..Value::unknown() }
            }
            Operation::ToNumPy => Value { library: Some(Library::NumPy), ..first },
            Operation::Info => {
                let dtype = self.spelled_dtype(self.body.span(call.node), first).unwrap_or(first);
                return Some(Value { form: Form::Dtype, ..dtype });
            }
            Operation::Lookup => Value { library, ..Value::unknown() },
        };
        result.form = if matches!(result.form, Form::Truth | Form::Pending(_)) {
            result.form
        } else {
            Form::Scalar
        };
        if matches!(operation, Operation::Convert | Operation::ConvertTo(..)) {
            self.note_halved(call.node, first, &result);
        }
        self.note_open_dtype(call, operation, dtype, &mut result);
        result.trail.unsigned = self.unsigned_tensor(&result);
        if let Some(chosen) = dtype.filter(|it| it.width.is_none()) {
            result.trail.unsigned = chosen.trail.unsigned;
        }
        if !matches!(
            operation,
            Operation::Keep
                | Operation::Spread
                | Operation::Extreme
                | Operation::Convert
                | Operation::ConvertTo(..)
                | Operation::FromData
                | Operation::ToNumPy
        ) {
            result.identity = 0;
        }
        // A tensor is a box whose content changes.
        Some(if result.is_constant() && library != Some(Library::Triton) {
            let size = (result.range.low > Width::I32.max()).then(|| self.query.size(&result));
            Value { identity: 0, size: size.or(result.size), ..result.unbounded() }
        } else {
            result
        })
    }

    /// `x.new_zeros(shape)` is `torch.zeros(shape, dtype=x.dtype)`.
    fn like_receiver(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let (receiver, name) = (call.positional(0)?, call.name.strip_prefix("new_")?);
        let value =
            Value { library: Some(Library::Torch), ..self.property(&receiver.value, "dtype")? };
        let dtype = Operand { name: Some("dtype"), value, ..receiver };
        let operands = call.operands[1..].iter().copied().chain([dtype]).collect();
        let target = Value::of(Form::Symbol(self.query.resolver.join("torch", name)));
        self.call_array(&Call { name, target, is_method: false, operands, ..*call })
    }

    fn has_axes(&self, call: &Call<'a>) -> Option<bool> {
        match self.body.kind(call.operands.first()?.node) {
            Kind::Tuple(axes) | Kind::List(axes) => Some(!axes.is_empty()),
            _ => Some(true),
        }
    }

    /// An array whose content comes later, so that only its name tells what it holds.
    fn blank(
        &mut self,
        call: &Call<'a>,
        operation: Operation,
        library: Library,
        dtype: Option<Value<'a>>,
    ) -> Value<'a> {
        call.keyword("count").inspect(|count| count.value.sink(Sinks::ALLOCATION));
        let content = if call.name == "full_like" { call.value(1) } else { Value::constant(0) };
        let dtype = dtype.or((operation != Operation::FromShape)
            .then(|| if operation == Operation::Like { call.value(0) } else { Value::unknown() }));
        let made = match dtype {
            Some(dtype) => self.convert(
                call.node,
                content,
                Value { library: Some(library), size: None, ..dtype },
            ),
            None => self.defaulted(call.node, library, true, content),
        };
        let has_axes =
            if operation == Operation::FromShape { self.has_axes(call) } else { Some(true) };
        let (axes, shape) = match operation {
            Operation::FromShape => (self.shape_given(call, 0), self.identity(call.node)),
            Operation::Like => (self.axes_of(&call.value(0)), call.value(0).shape()),
            _ => (&[][..], 0),
        };
        let trail = Trail { shape, ..made.trail };
        let made = Value { has_axes, name: "", size: None, axes, trail, ..made.unbounded() };
        if operation == Operation::Like && call.keyword("dtype").is_none() {
            made
        } else {
            self.suspect_content(Step::Blank, call.node, made)
        }
    }

    fn convert_forced(&mut self, node: NodeId, value: Value<'a>, target: Value<'a>) -> Value<'a> {
        let value = self.forced(node, value);
        self.convert(node, value, target)
    }

    /// The extents that a call spells out from this operand on.
    fn shape_given(&self, call: &Call<'a>, from: usize) -> &'a [Size<'a>] {
        let first = call.argument(from, "size").or(call.keyword("shape"));
        let extents: Vec<_> = match first
            .map(|first| (first.value.form, self.body.kind(first.node)))
        {
            Some((Form::Tuple(parts), _)) => parts.to_vec(),
            Some((Form::Extents(tensor), _)) => return self.axes_of(tensor),
            Some((_, Kind::List(items))) => items.iter().map(|item| self.value(*item)).collect(),
            _ if call.operands.iter().any(|it| it.is_spread) => return &[],
            _ => call
                .operands
                .iter()
                .skip(from)
                .filter(|it| it.name.is_none() && !matches!(it.value.form, Form::Dtype))
                .map(|it| it.value)
                .collect(),
        };
        let is_lone_unknown = matches!(extents[..], [only] if !only.is_plain());
        if is_lone_unknown || !extents.iter().all(Value::is_scalar) {
            return &[];
        }
        let (tensor, rank) = (call.value(0), extents.len() as u8);
        let each = |(at, extent): (usize, &Value<'a>)| {
            extent.sink(Sinks::ALLOCATION);
            match extent.range.constant() {
                Some(-1) if rank == 1 => {
                    self.query.own_size(&self.measure(Measure::Elements, &tensor))
                }
                Some(-1) => self.query.dimension(
                    Origin::Axis { at: at as i8, rank },
                    tensor.name,
                    tensor.shape(),
                ),
                _ => self.query.size(extent),
            }
        };
        self.query.alloc_all(&extents.iter().enumerate().map(each).collect::<Vec<_>>())
    }

    fn reshaped(&self, call: &Call<'a>) -> Value<'a> {
        let (first, axes) = (call.value(0), self.shape_given(call, 1));
        let shape = if axes.is_empty() { self.identity(call.node) } else { first.shape() };
        let has_axes = call.operands.get(1).and_then(|it| match self.body.kind(it.node) {
            Kind::Tuple(axes) | Kind::List(axes) => Some(!axes.is_empty()),
            _ => it.value.is_plain().then_some(true),
        });
        Value { axes, has_axes, trail: Trail { shape, ..first.trail }, ..first }
    }
}
