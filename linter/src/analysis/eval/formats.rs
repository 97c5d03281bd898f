//! Fields of files and messages: `struct` codes, `to_bytes`, and readers and writers named by width.

use super::Evaluator;
use super::calls::{Call, Operand};
use crate::analysis::Quantity;
use crate::analysis::meaning::Basis;
use crate::analysis::value::{Form, Value};
use crate::analysis::width::{Library, Width};
use crate::ir::{Kind, NodeId};
use crate::library::numbers;
use crate::library::struct_format::{self, FormatField};
use crate::{Language, Span};

impl<'a> Evaluator<'_, 'a> {
    /// The value is written out in the width that it has.
    pub(super) fn note_written(&mut self, value: &Value<'a>) {
        let is_in_piece = self.handles_one_piece();
        if let Some(draft) = self.narrowing_of(value) {
            draft.is_format_field = true;
            // What is sent with its length in front is a run of bytes.
            let is_prefix = draft.from.is_plain()
                && draft.from.range.low == 0
                && draft.meaning.is_some_and(|meaning| meaning.quantity == Quantity::Bytes)
                && !is_in_piece;
            if draft.from.trail.is_total || is_prefix {
                draft.meaning = draft.meaning.map(|meaning| meaning.at_least(Basis::Name));
            }
        }
    }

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
        let written = self.convert(node, self.forced(value), field);
        self.note_written(&written);
    }

    fn format_fields(&self, call: &Call<'a>) -> Option<(Span, Vec<FormatField>)> {
        let format = call.positional(0)?;
        let Form::Text(text) = self.forced(format.value).form else { return None };
        Some((self.body.span(format.node), struct_format::parse(text)))
    }

    pub(super) fn pack(&mut self, call: &Call<'a>) -> Value<'a> {
        let Some((span, fields)) = self.format_fields(call) else { return self.query.bytes() };
        let mut operands = call.operands.iter().skip(1);
        for field in fields {
            for operand in operands.by_ref().take(field.repeat.unwrap_or(1)) {
                if let Some(width) = field.width.filter(|width| !width.is_float()) {
                    self.write_field(
                        operand.node,
                        operand.value,
                        self.format_type(span, width, None),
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
        let Some((span, fields)) = self.format_fields(call) else { return Value::unknown() };
        let widths = fields
            .iter()
            .map_while(|field| Some(std::iter::repeat_n(field.width, field.repeat?)))
            .flatten();
        let parts: Vec<_> = widths
            .take(32)
            .map(|width| match width {
                Some(width) => {
                    let read = self.read_field(call.node, self.format_type(span, width, None));
                    Value { range: read.range, trail: read.trail, ..Value::plain() }
                }
                None => Value::unknown(),
            })
            .collect();
        Value::of(Form::Tuple(self.query.alloc_all(&parts)))
    }

    /// A number read in the width of `field`. What it counts shows only in where it goes.
    pub(super) fn read_field(&mut self, node: NodeId, mut field: Value<'a>) -> Value<'a> {
        if field.width.is_some_and(Width::is_narrow) {
            field.trail.narrowing = self.narrow(node, Value::number(Width::U64), field);
            if let Some(draft) = self.narrowing_of(&field) {
                (draft.is_read, draft.is_format_field) = (true, true);
            }
        }
        field
    }

    pub(super) fn int_to_bytes(&mut self, call: &Call<'a>) -> Value<'a> {
        if let (Some(number), Some(length)) = (call.positional(0), call.argument(1, "length"))
            && let Some(bytes @ 1..=4) = length.value.range.constant()
        {
            let bits = bytes as u8 * 8;
            let width = if call.keyword("signed").is_some() {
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

    /// `write_u32(n)`, `put_i16_le(n)`, `read_u32_vint()`.
    pub(super) fn call_by_width(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let mut words = call.name.split('_');
        let verb = words.next().filter(|verb| matches!(*verb, "write" | "put" | "read" | "get"))?;
        let width = words.find_map(|word| {
            numbers::scalar_type(Language::Rust, word, 64).or_else(|| numbers::dtype(None, word))
        })?;
        if matches!(verb, "read" | "get") {
            return Some(self.read_field(call.node, Value::number(width)));
        }
        let Operand { node, value, .. } = *call.operands.last()?;
        match self.language {
            Language::Rust => self.note_written(&value),
            _ => self.write_field(
                node,
                value,
                self.format_type(self.body.span(call.node), width, None),
            ),
        }
        Some(Value::unknown())
    }

    /// `array("i", items)`, `Value("i", 0)`, `Value(ctypes.c_int, 0)`.
    pub(super) fn type_coded(&mut self, call: &Call<'a>) -> Value<'a> {
        let Some(code) = call.positional(0) else { return Value::unknown() };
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
        let start = call.positional(1).map_or_else(|| Value::constant(0), |start| start.value);
        Value { identity: 0, ..self.convert(call.node, start, target).unbounded() }
    }
}
