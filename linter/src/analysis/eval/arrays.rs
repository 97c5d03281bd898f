//! Calls of NumPy, torch, JAX, TensorFlow and Arrow: which dtype comes out, and what is narrowed.

use super::Evaluator;
use super::calls::Call;
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::range::Range;
use crate::analysis::value::{DecidedBy, Decision, Form, Value};
use crate::analysis::width::{Library, Width};
use crate::ir::{BinaryOp, Kind, NodeId};
use crate::library::arrays::{self, Operation};
use crate::library::calls::Serializer;
use crate::library::numbers;
use crate::library::words::mentions;

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn call_array(&mut self, call: &Call<'a>, target: Value<'a>) -> Option<Value<'a>> {
        let first = call.value(0);
        let (library, operation) = match target.form {
            // `pa.int32()` is a dtype, and `np.int32(n)` a number of it.
            Form::Dtype if call.operands.is_empty() => return Some(target),
            Form::Dtype => return Some(self.convert(call.node, self.forced(first), target)),
            Form::Symbol(path) => {
                let (library, name) = numbers::library_member(path)?;
                if library == Library::Triton && matches!(name, "program_id" | "num_programs") {
                    return Some(Value {
                        library: Some(library),
                        range: Range::new(0, Width::I32.max()),
                        name,
                        ..Value::number(Width::I32)
                    });
                }
                (Some(library), arrays::function(name)?)
            }
            _ if call.is_method && first.is_scalar() || matches!(first.form, Form::Truth) => {
                (first.library, arrays::method(call.name)?)
            }
            _ => return None,
        };
        let dtype = self.dtype_operand(call, library, operation);
        let library = library.or(dtype.and_then(|dtype| dtype.library));
        let typed = |this: &mut Self, value: Value<'a>| match dtype {
            Some(dtype) => this.convert(call.node, this.forced(value), Value { library, ..dtype }),
            None => Value { library, ..this.query.holding(value.core(), &value) },
        };
        let mut result = match operation {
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
                    meaning: end.meaning,
                    range: Range::at_most(end.range.high.saturating_sub(1)),
                    name: end.name,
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
            Operation::Convert if call.name == "dtype" => return dtype,
            // `view` reinterprets bytes, so no value carries over.
            Operation::Convert if call.name == "view" && dtype.is_some() => {
                self.blank(call, Operation::FromStorage, library?, dtype)
            }
            Operation::Convert | Operation::Keep => typed(self, first),
            Operation::ConvertTo(width, twin) => {
                let span = self.body.span(call.callee);
                let widening = (!twin.is_empty()
                    && matches!(self.body.kind(call.callee), Kind::Field { .. }))
                .then(|| (span.last_bytes(call.name.len()), twin));
                let decided = self.written_dtype(span.last_bytes(call.name.len()), widening);
                let data = if call.is_method || first.inner().is_some() {
                    self.forced(first)
                } else {
                    Value::constant(0)
                };
                self.convert(
                    call.node,
                    data,
                    Value { library: Some(Library::Torch), decided, ..Value::number(width) },
                )
            }
            Operation::Blend | Operation::Where | Operation::Concatenate => {
                self.blend(call, operation, library)
            }
            Operation::Clamp => {
                let limit = call
                    .argument(2, "max")
                    .or(call.keyword("a_max"))
                    .map(|limit| limit.value)
                    .filter(|limit| {
                        !limit.is_plain() || limit.range != Range::ANY || limit.meaning.is_some()
                    });
                let least = limit.map_or(first, |limit| self.least(first, limit));
                let mut clamped =
                    Value { range: least.range, meaning: least.meaning, library, ..first };
                clamped.trail.sentinel = None;
                clamped
            }
            Operation::Sum | Operation::RunningSum => {
                self.sum(call, library, dtype, operation == Operation::RunningSum)
            }
            Operation::Product => {
                let is_default = dtype.is_none() && library == Some(Library::NumPy);
                let width = match (dtype, library) {
                    (Some(dtype), _) => dtype.width,
                    (None, Some(Library::Jax)) => {
                        let element = first.core().width.unwrap_or(Width::I64);
                        let x64 = self.query.assumptions.jax_x64;
                        Some(arrays::reduction_dtype(library, call.name, element, x64))
                    }
                    _ => is_default.then_some(Width::I32),
                };
                let product = self.product_of_all(
                    call.node,
                    &first,
                    Value { width, library, ..Value::unknown() },
                );
                if let Some(draft) = self.product_of(&product) {
                    draft.is_platform_default = is_default;
                }
                if is_default {
                    Value { meaning: product.meaning, library, ..Value::unknown() }
                } else {
                    product
                }
            }
            Operation::AddInPlace => self.accumulate(call.node, first, call.value(1), first),
            Operation::StoreInPlace => {
                let stored = self.convert(call.node, call.value(1), first);
                self.note_name(&stored, first.name);
                first
            }
            Operation::ToNumPy => Value { library: Some(Library::NumPy), ..first },
            Operation::Info => return Some(Value { form: Form::Dtype, ..first }),
            Operation::Lookup => Value { library, ..Value::unknown() },
        };
        result.form = if matches!(result.form, Form::Truth | Form::Pending(_)) {
            result.form
        } else {
            Form::Scalar
        };
        result.trail.unsigned = self.unsigned_tensor(&result);
        if !matches!(
            operation,
            Operation::Keep
                | Operation::Convert
                | Operation::ConvertTo(..)
                | Operation::FromData
                | Operation::ToNumPy
        ) {
            result.identity = 0;
        }
        // A tensor is a box whose content changes.
        Some(if result.is_constant() && library != Some(Library::Triton) {
            Value { identity: 0, ..result.unbounded() }
        } else {
            result
        })
    }

    /// The dtype that the call names. One that is named but not known has no width.
    fn dtype_operand(
        &mut self,
        call: &Call<'a>,
        library: Option<Library>,
        operation: Operation,
    ) -> Option<Value<'a>> {
        let keyword =
            call.keyword("dtype").or(call.keyword("type")).or(call.keyword("target_type"));
        let is_dtype =
            |value: &Value| matches!(value.form, Form::Dtype) || mentions(value.name, "dtype");
        let is_positional = matches!(call.name, "astype" | "cast" | "type")
            || (library != Some(Library::Torch)
                && matches!(operation, Operation::FromData | Operation::FromShape));
        let positional =
            call.operands.iter().skip(usize::from(call.name != "dtype")).find(|operand| {
                operand.name.is_none() && (is_positional || is_dtype(&operand.value))
            });
        let Some(operand) = keyword.or(positional.copied()) else {
            // `**kwargs` may hold one, and so may the tensor in `x.to(other)`.
            let may_hide_one = call.operands.iter().skip(1).any(|operand| {
                operand.is_spread || (call.name == "to" && operand.value.library.is_some())
            });
            return may_hide_one.then(Value::unknown);
        };
        let value = self.forced(operand.value);
        Some(match value.form {
            Form::Dtype => Value { form: Form::Scalar, ..value },
            Form::Text(name) if let Some(width) = numbers::dtype(None, name) => Value {
                library: library.or(Some(Library::NumPy)),
                decided: self.written_dtype(self.body.span(operand.node), None),
                ..Value::number(width)
            },
            _ => Value::unknown(),
        })
    }

    /// A Python number in the dtype that the library gives it when none is written.
    pub(super) fn defaulted(
        &mut self,
        node: NodeId,
        library: Library,
        is_float: bool,
        value: Value<'a>,
    ) -> Value<'a> {
        // TensorFlow goes by the value: int32 where that is enough.
        let is_small = !is_float && value.core().range.fits(Width::I32.range());
        let width = match library {
            Library::TensorFlow if is_small => Width::I32,
            _ => arrays::default_dtype(library, is_float, self.query.assumptions.jax_x64),
        };
        let decided = Decision {
            file: self.file,
            span: self.body.span(node),
            by: DecidedBy::LibraryDefault,
            name: "",
            widening: None,
        };
        self.convert(
            node,
            value,
            Value {
                library: Some(library),
                decided: Some(self.query.alloc(decided)),
                ..Value::number(width)
            },
        )
    }

    fn of_default_dtype(&mut self, node: NodeId, library: Library, data: Value<'a>) -> Value<'a> {
        let core = data.core();
        let is_count =
            core.meaning.is_some_and(|meaning| meaning.is_large() && !meaning.is_guess());
        if core.is_plain() && (core.is_constant() || is_count) {
            return self.defaulted(node, library, core.name == super::FLOAT_LITERAL, data);
        }
        let has_axes = if data.inner().is_some() { Some(true) } else { core.has_axes };
        Value {
            library: Some(library),
            has_axes,
            name: data.name,
            ..self.query.holding(core, &data)
        }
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
        let content = if call.name == "full_like" { call.value(1) } else { Value::constant(0) };
        let dtype = dtype.or((operation != Operation::FromShape)
            .then(|| if operation == Operation::Like { call.value(0) } else { Value::unknown() }));
        let made = match dtype {
            Some(dtype) => self.convert(
                call.node,
                content,
                Value { library: Some(library), meaning: None, ..dtype },
            ),
            None => self.defaulted(call.node, library, true, content),
        };
        let has_axes =
            if operation == Operation::FromShape { self.has_axes(call) } else { Some(true) };
        let mut made = Value { has_axes, name: "", ..made.unbounded() };
        if made.width.is_some_and(Width::is_narrow) && operation != Operation::Like {
            made.trail.narrowing = self.narrow(call.node, Value::unknown(), made);
            if let Some(draft) = self.narrowing_of(&made) {
                draft.is_read = true;
            }
        }
        made
    }

    /// Several operands end up in one array, in the dtype of the one that has a dtype.
    fn blend(
        &mut self,
        call: &Call<'a>,
        operation: Operation,
        library: Option<Library>,
    ) -> Value<'a> {
        let skipped = usize::from(operation == Operation::Where);
        let mut parts: Vec<_> =
            call.operands.iter().skip(skipped).map(|operand| operand.value).collect();
        if operation == Operation::Concatenate {
            parts = match self
                .body
                .kind(call.operands.first().map_or(call.node, |operand| operand.node))
            {
                Kind::List(items) | Kind::Tuple(items) => {
                    items.iter().map(|item| self.value(*item)).collect()
                }
                _ => vec![call.value(0)],
            };
        }
        let main = parts
            .iter()
            .map(Value::core)
            .find(|part| !part.is_plain())
            .unwrap_or_else(Value::plain);
        let mut result = Value { library, has_axes: Some(true), ..main.unbounded() };
        for part in &parts {
            if main.width.is_some() && part.trail.sentinel.is_some() && part.core().is_plain() {
                self.convert(call.node, *part, main);
            }
            if operation == Operation::Concatenate
                && part.core().is_plain()
                && part.inner().is_some()
            {
                self.note_mixing(call.node, BinaryOp::Add, &result, &Value::number(Width::I64));
                result.width = result.width.filter(|width| width.is_float());
            }
            let other = Value { has_axes: None, ..part.core() };
            if operation != Operation::Blend
                && other.width.is_some()
                && result.width.is_some()
                && let Some(width) = self.promoted(&result, &other)
                && result.width != Some(width)
            {
                let decided = other.decided.filter(|_| other.width == Some(width));
                result = Value { width: Some(width), decided, ..result }.unbounded();
            }
            result = self.query.holding(result, part);
        }
        result
    }

    fn sum(
        &mut self,
        call: &Call<'a>,
        library: Option<Library>,
        dtype: Option<Value<'a>>,
        is_running: bool,
    ) -> Value<'a> {
        let items = call.value(0);
        let mut element = items.core();
        let x64 = self.query.assumptions.jax_x64;
        if matches!(element.form, Form::Truth) {
            let matches = Value {
                meaning: Some(Meaning::new(Quantity::Elements, Basis::Guess)),
                library,
                ..Value::unknown()
            };
            let is_jax = library == Some(Library::Jax);
            return if is_jax {
                Value {
                    meaning: matches.meaning,
                    ..self.defaulted(call.node, Library::Jax, false, Value::constant(0))
                }
                .unbounded()
            } else {
                matches
            };
        }
        element.trail.narrowing = None;
        let width =
            element.width.map(|width| arrays::reduction_dtype(library, call.name, width, x64));
        let total = match dtype.or(call.keyword("out").map(|out| out.value)) {
            Some(typed) => self.convert(call.node, Value::constant(0), Value { library, ..typed }),
            None if let Some(width) = width.filter(|_| width != element.width) => {
                Value { library, decided: element.decided, ..Value::number(width) }
            }
            // A plain sum of floats is a reduction, not a counter.
            None => Value {
                library,
                width: element.width.filter(|width| !width.is_float()),
                decided: element.decided,
                ..Value::unknown()
            },
        };
        let total = self.fold_total(
            call.node,
            &items,
            &element,
            Value { has_axes: is_running.then_some(true), ..total },
        );
        if is_running
            && library == Some(Library::NumPy)
            && dtype.is_none()
            && element.is_plain()
            && total.trail.is_total
            && element.meaning.is_some()
        {
            let as_on_windows = Value { width: Some(Width::I32), ..total };
            self.draft_product(call.node, &as_on_windows, vec![total], |draft| {
                draft.is_platform_default = true
            });
        }
        total
    }
}
