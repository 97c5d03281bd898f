//! The dtype that a call is given, or that its library picks when none is written.

use super::Evaluator;
use super::calls::Call;
use crate::analysis::value::{DecidedBy, Decision, Form, Value};
use crate::domain::{Doubt, Library, Width};
use crate::ir::{Kind, NodeId};
use crate::library::arrays::{self, Operation};
use crate::library::numbers;

impl<'a> Evaluator<'_, 'a> {
    /// The dtype that the call names. One that is named but not known has no width.
    pub(super) fn dtype_operand(
        &mut self,
        call: &Call<'a>,
        library: Option<Library>,
        operation: Operation,
    ) -> Option<Value<'a>> {
        let keyword = ["dtype", "type", "target_type", "out_type"]
            .into_iter()
            .find_map(|it| call.keyword(it));
        let is_dtype = |value: &Value| match value.form {
            Form::Dtype | Form::Symbol("int" | "float") => true,
            Form::Symbol(path) if numbers::is_other_dtype(path) => true,
            _ => arrays::may_name_dtype(value.name),
        };
        let is_positional =
            matches!(call.name, "astype" | "cast" | "type" | "type_as" | "to_numpy")
                || operation == Operation::Dtype
                || (self.is_device && call.name == "to")
                || (library != Some(Library::Torch)
                    && !call.is_method
                    && matches!(operation, Operation::FromData | Operation::FromShape));
        let positional =
            call.operands.iter().skip(usize::from(operation != Operation::Dtype)).find(|operand| {
                operand.name.is_none() && (is_positional || is_dtype(&operand.value))
            });
        let Some(operand) = keyword.or(positional.copied()) else {
            // `**kwargs` may hold one, and so may the tensor in `x.to(other)`.
            let may_hide_one = call.operands.iter().skip(1).any(|operand| {
                operand.is_spread || (call.name == "to" && operand.value.library.is_some())
            });
            return may_hide_one.then(Value::unknown);
        };
        let value = self.forced(operand.node, operand.value);
        let span = self.body.span(operand.node);
        let written = |library, width| Value {
            library,
            decided: self.written_dtype(span, None),
            ..Value::number(width)
        };
        Some(match value.form {
            Form::Dtype => Value { form: Form::Scalar, ..value },
            // For Python's own types, TensorFlow and Triton have rules of their own.
            Form::Symbol(name @ ("int" | "float"))
                if matches!(library, Some(Library::Torch | Library::NumPy | Library::Jax)) =>
            {
                let width = if name == "int" { Width::I64 } else { Width::Float(64) };
                let width = arrays::available_dtype(library, width, self.query.assumptions.jax_x64);
                written(library, width)
            }
            _ if let Some(spelled) = self.spelled_dtype(span, value) => {
                Value { form: Form::Scalar, library: library.or(spelled.library), ..spelled }
            }
            Form::Symbol(path)
                if let Some((_, name)) = numbers::library_member(path)
                    && let Some(Operation::ConvertTo(width, _)) = arrays::function(name) =>
            {
                written(Some(Library::Torch), width)
            }
            // `xp` stands for NumPy or for CuPy.
            _ if !self.is_device
                && let Kind::Field { name, .. } = self.body.kind(operand.node)
                && let Some(width) = numbers::dtype(None, name)
                    .filter(|_| name.ends_with(|it: char| it.is_ascii_digit())) =>
            {
                written(library.or(Some(Library::NumPy)), width)
            }
            // A kernel's index type is a constant that its host picks.
            _ if self.is_device && value.is_plain() => {
                Value { doubt: Some(Doubt::Dispatch), ..self.device_integer(span) }
            }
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
        let is_small = !is_float && value.core().range.high <= Width::I32.max();
        let width = match library {
            Library::TensorFlow if is_small => Width::I32,
            _ => arrays::default_dtype(library, is_float, self.query.assumptions.jax_x64),
        };
        self.in_default(node, library, width, value)
    }

    pub(super) fn in_default(
        &mut self,
        node: NodeId,
        library: Library,
        width: Width,
        value: Value<'a>,
    ) -> Value<'a> {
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

    pub(super) fn of_default_dtype(
        &mut self,
        node: NodeId,
        library: Library,
        data: Value<'a>,
    ) -> Value<'a> {
        let core = data.core();
        if core.is_plain() && (core.is_constant() || core.size.is_some()) {
            return self.defaulted(node, library, core.name == super::FLOAT_LITERAL, data);
        }
        let x64 = self.query.assumptions.jax_x64;
        if let Some(width) = core.width.filter(|it| !it.is_unsigned())
            && arrays::available_dtype(Some(library), width, x64) != width
        {
            return self.defaulted(node, library, width.is_float(), data);
        }
        let width = core.width.map(|width| arrays::available_dtype(Some(library), width, x64));
        let has_axes = if data.inner().is_some() { Some(true) } else { core.has_axes };
        Value {
            width,
            library: Some(library),
            has_axes,
            name: data.name,
            ..self.query.holding(core, &data)
        }
    }
}
