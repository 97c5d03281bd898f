//! Fields of files and messages: `struct` codes, `to_bytes`, and readers and writers named by width.

use super::Evaluator;
use super::calls::{Call, Operand};
use crate::analysis::candidates::{Sinks, Step};
use crate::analysis::value::{Decision, Form, Value};
use crate::domain::{Library, Measure, Width};
use crate::ir::{Kind, NodeId};
use crate::library::arrays::{Operation, SCHEMA_MAKERS, makes_array, may_name_dtype, method};
use crate::library::numbers;
use crate::library::struct_format::{self, FormatField};
use crate::{Language, Span};

impl<'a> Evaluator<'_, 'a> {
    fn format_type(
        &self,
        span: Span,
        width: Width,
        widening: Option<(Span, &'static str)>,
    ) -> Value<'a> {
        let decided = self.written_dtype(span, widening);
        Value { library: Some(Library::Standard), decided, ..Value::number(width) }
    }

    fn write_field(&mut self, node: NodeId, value: Value<'a>, field: Value<'a>) {
        let value = self.forced(node, value);
        self.convert(node, value, field).sink(Sinks::FORMAT);
    }

    /// The type of a field, but for its width, and the fields.
    fn format_fields(&mut self, call: &Call<'a>) -> Option<(Value<'a>, Vec<FormatField>)> {
        let node = call.positional(0)?.node;
        let format = self.forced(node, call.value(0));
        let Form::Text(text) = format.form else { return None };
        let decided = format.decided.or(self.written_dtype(self.body.span(node), None));
        Some((
            Value { library: Some(Library::Standard), decided, ..Value::unknown() },
            struct_format::parse(text),
        ))
    }

    pub(super) fn pack(&mut self, call: &Call<'a>, first: u8) -> Value<'a> {
        let Some((typed, fields)) = self.format_fields(call) else { return self.query.bytes() };
        let mut operands = call.operands.iter().skip(first.into());
        for field in fields {
            for operand in operands.by_ref().take(field.repeat.unwrap_or(1)) {
                if let Some(width) = field.width.filter(|width| !width.is_float()) {
                    self.write_field(
                        operand.node,
                        operand.value,
                        Value { width: Some(width), ..typed }.unbounded(),
                    );
                }
                if operand.is_spread {
                    break;
                }
            }
        }
        self.query.bytes()
    }

    pub(super) fn unpack(&mut self, call: &Call<'a>) -> Value<'a> {
        let Some((typed, fields)) = self.format_fields(call) else { return Value::unknown() };
        let widths = fields
            .iter()
            .map_while(|field| Some(std::iter::repeat_n(field.width, field.repeat?)))
            .flatten();
        let parts: Vec<_> = widths
            .take(32)
            .map(|width| match width {
                Some(width) => {
                    let read = self
                        .read_field(call.node, Value { width: Some(width), ..typed }.unbounded());
                    Value { range: read.range, trail: read.trail, ..Value::plain() }
                }
                None => Value::unknown(),
            })
            .collect();
        Value::of(Form::Tuple(self.query.alloc_all(&parts)))
    }

    /// A number read in the width of `field`. What it counts shows only in where it goes.
    pub(super) fn read_field(&mut self, node: NodeId, field: Value<'a>) -> Value<'a> {
        let read = self.suspect_content(Step::Read, node, field);
        read.sink(Sinks::FORMAT);
        read
    }

    pub(super) fn int_to_bytes(&mut self, call: &Call<'a>) -> Value<'a> {
        if let (Some(number), Some(length)) = (call.positional(0), call.argument(1, "length"))
            && let Some(bytes @ 1..=4) = length.value.range.constant()
        {
            let bits = bytes as u8 * 8;
            let width = if self.flag(call, "signed") == Some(true) {
                Width::Signed(bits)
            } else {
                Width::Unsigned(bits)
            };
            self.write_field(
                call.node,
                number.value,
                self.format_type(self.body.span(length.node), width, None),
            );
        }
        self.query.bytes()
    }

    /// `write_u32(n)`, `put_i16_le(n)`, `read_u32_vint()`, nom's `le_u32(input)`.
    pub(super) fn call_by_width(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let mut words = call.name.split('_');
        let verb = words
            .next()
            .filter(|verb| matches!(*verb, "write" | "put" | "read" | "get" | "le" | "be"))?;
        let width = words.find_map(|word| {
            numbers::scalar_type(Language::Rust, word, 64).or_else(|| numbers::dtype(None, word))
        })?;
        if !matches!(verb, "write" | "put") {
            return Some(self.read_field(call.node, Value::number(width)));
        }
        let Operand { node, value, .. } = *call.operands.last()?;
        self.infer(&value, &Value::number(width));
        match self.dialect.infers_from_use {
            true => value.sink(Sinks::FORMAT),
            false => self.write_field(
                node,
                value,
                self.format_type(self.body.span(call.node), width, None),
            ),
        }
        Some(Value::unknown())
    }

    /// MPI's counts are `int`.
    pub(super) fn pass_ints(&mut self, call: &Call<'a>, positions: &[u8]) -> Value<'a> {
        for count in positions.iter().filter_map(|at| call.positional((*at).into())) {
            let passed = self.convert(count.node, count.value, Value::number(Width::I32));
            passed.sink(Sinks::ALLOCATION.and(Sinks::ARGUMENT));
        }
        Value::unknown()
    }

    /// The fields of an Arrow schema, a structured dtype or a pandas table.
    pub(super) fn note_schema(&mut self, call: &Call<'a>) {
        let is_maker =
            matches!(call.target.form, Form::Symbol(path) if SCHEMA_MAKERS.contains(&path));
        let fields = call.keyword("dtype").or(call.positional(1).filter(|_| call.name == "astype"));
        match (call.positional(0).filter(|_| is_maker), call.argument(1, "type")) {
            (Some(name), Some(dtype)) if call.name == "field" => {
                self.declare_field(name.node, dtype.node)
            }
            (own, _) => own.or(fields).into_iter().for_each(|it| self.declare_fields(it.node)),
        }
    }

    fn declare_fields(&mut self, node: NodeId) {
        let body = self.body;
        let pair = |item: &NodeId| match body.kind(*item) {
            Kind::Tuple(parts) => Some((*parts.first()?, *parts.get(1)?)),
            _ => None,
        };
        let fields: Vec<_> = match body.kind(self.definition(&self.value(node)).unwrap_or(node)) {
            Kind::List(items) => items.iter().filter_map(pair).collect(),
            Kind::Dict(entries) => {
                entries.iter().filter_map(|(key, it)| Some(((*key)?, *it))).collect()
            }
            _ => return,
        };
        fields.into_iter().for_each(|(name, dtype)| self.declare_field(name, dtype));
    }

    /// Code out of sight is told to make narrow arrays.
    pub(super) fn note_dtypes_handed_on(&mut self, call: &Call<'a>) {
        if !self.dialect.is_dynamic || self.is_device {
            return;
        }
        for operand in &call.operands {
            let is_dtype = match operand.name {
                Some(name) => may_name_dtype(name) || matches!(operand.value.form, Form::Dtype),
                None => method(call.name) == Some(Operation::Convert) || makes_array(call.name),
            };
            if is_dtype
                && let Some(dtype) = self.spelled_dtype(self.body.span(operand.node), operand.value)
            {
                self.suspect_content(Step::Blank, operand.node, Value { name: "", ..dtype });
            }
        }
    }

    /// A dtype, or the text that stands for one.
    pub(super) fn spelled_dtype(&self, span: Span, value: Value<'a>) -> Option<Value<'a>> {
        match value.form {
            Form::Dtype => Some(value),
            Form::Text(text) => Some(Value {
                form: Form::Dtype,
                library: Some(Library::NumPy),
                decided: value.decided.or(self.written_dtype(span, None)),
                ..Value::number(numbers::dtype_of_text(text)?)
            }),
            _ => None,
        }
    }

    fn declare_field(&mut self, name: NodeId, node: NodeId) {
        let dtype = self.spelled_dtype(self.body.span(node), self.value(node));
        let (Form::Text(name), Some(typed)) = (self.value(name).form, dtype) else { return };
        // The type describes bytes that exist elsewhere, so no edit widens it.
        let decided = typed
            .decided
            .and_then(|it| self.query.alloc(Decision { widening: None, ..*it }).into());
        let field = Value { name, decided, ..Value::unknown().typed_as(&typed) };
        self.suspect_content(Step::Declaration, node, field.unbounded()).sink(Sinks::FORMAT);
        self.query.columns.borrow_mut().insert(name, field.unbounded());
    }

    /// `array("i", items)`, `Value("i", 0)`, `Value(ctypes.c_int, 0)`.
    pub(super) fn type_coded(&mut self, call: &Call<'a>) -> Value<'a> {
        let own = usize::from(call.is_method);
        let Some(code) = call.positional(own) else { return Value::unknown() };
        let span = self.body.span(code.node);
        let target = match code.value.form {
            Form::Text(text)
                if let Some(width) =
                    text.chars().next().and_then(|code| struct_format::type_code(code, true)) =>
            {
                let is_literal =
                    matches!(self.body.kind(code.node), Kind::Str(_)) && span.range().len() == 3;
                let letter = Span { start: span.start + 1, end: span.end - 1 };
                self.format_type(span, width, is_literal.then_some((letter, "q")))
            }
            Form::Dtype => code.value,
            _ => return Value::unknown(),
        };
        let start =
            call.positional(own + 1).map_or_else(|| Value::constant(0), |start| start.value);
        let made = Value {
            identity: 0,
            has_axes: None,
            ..self.convert(call.node, start, target).unbounded()
        };
        if start.is_constant() { self.suspect_content(Step::Blank, call.node, made) } else { made }
    }

    /// All the values of one such array end below 2^31. Those of a fixed length need no offsets.
    pub(super) fn keep_offsets(&mut self, call: &Call<'a>, measure: Measure) -> Value<'a> {
        if call.operands.is_empty() || !self.dialect.is_dynamic {
            let offsets =
                Value { size: Some(self.query.measured(measure)), ..Value::number(Width::I32) };
            self.suspect_content(Step::Declaration, call.node, offsets).sink(Sinks::OFFSETS);
        }
        Value::unknown()
    }
}
