//! Calls of which the library tables say what they do.

use super::Evaluator;
use super::calls::Call;
use crate::analysis::candidates::{Sinks, Step};
use crate::analysis::value::{DecidedBy, Form, Trail, Value};
use crate::domain::size::Shape;
use crate::domain::{Doubt, Library, Measure, Range, Width};
use crate::ir::BinaryOp;
use crate::library::calls::{Behaviour, is_tokenizer};

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn behave(&mut self, call: &Call<'a>, behaviour: Behaviour) -> Value<'a> {
        let (query, first, second) = (self.query, call.value(0), call.value(1));
        let generic = call.generics.first().map(|ty| self.declared(ty, DecidedBy::Cast, ""));
        let has_second = call.operands.len() > 1;
        match behaviour {
            Behaviour::Same => match generic.filter(|ty| ty.core().width.is_some()) {
                Some(ty) => self.pass(call.node, first, ty),
                None => first,
            },
            Behaviour::Element if matches!(first.form, Form::Named([]) | Form::Symbol(_)) => {
                Value::unknown()
            }
            Behaviour::Element | Behaviour::Entry => {
                self.use_as_position(call.node, &first, &second);
                let mut element = self.element(first);
                if let Form::Text(key) = second.form {
                    element = self
                        .named(Value { size: None, name: "", ..self.at_key(element, key) }, key);
                }
                element.trail.is_stored |= behaviour == Behaviour::Entry;
                element
            }
            Behaviour::Length => self.length(first),
            Behaviour::Count => {
                let size =
                    self.length(first).size.map(|all| query.term(Shape::Difference(all, all)));
                Value { size, ..self.pointer_sized() }
            }
            Behaviour::Extent if has_second => self.extent(&first, second.range.constant(), 0),
            Behaviour::Extent if call.name == "size" && !self.dialect.is_dynamic => {
                self.length(first)
            }
            Behaviour::Extent => self.extents(&first),
            Behaviour::Stride if has_second => self.stride(&first, second.range.constant()),
            Behaviour::Stride => Value::of(Form::Strides(query.alloc(first))),
            Behaviour::Seeks if second.width.is_some() => Value::unknown(),
            Behaviour::Seeks => self.measure(Measure::Bytes, &first),
            Behaviour::Measures(measure) => self.measure(measure, &first),
            Behaviour::NumbersObjects => Value {
                library: Some(Library::NumPy),
                size: Some(query.measured(Measure::InstanceId)),
                ..Value::unknown()
            },
            // Only so much as one call moves.
            Behaviour::Transfers if has_second => {
                Value { size: Some(query.measured(Measure::ItemBytes)), ..self.pointer_sized() }
            }
            Behaviour::Transfers => first,
            Behaviour::SizeOf => self.size_of(),
            Behaviour::Stats => Value {
                axes: query.alloc_all(&[query.measured(Measure::Bytes)]),
                ..Value::of(Form::Named(&[]))
            },
            Behaviour::TestsSize => Value::of(Form::Truth),
            Behaviour::Offset if matches!(first.form, Form::Pointer(_) | Form::Sequence(_)) => {
                Value { identity: 0, ..self.moved(call.node, first, &second) }
            }
            Behaviour::Offset => {
                second.sink(Sinks::ARGUMENT);
                Value::unknown()
            }
            Behaviour::Grid => {
                let extents: Vec<_> = call.operands.iter().map(|it| (it.node, it.value)).collect();
                self.grid(&extents)
            }
            Behaviour::Min | Behaviour::Max if !has_second => self.element(first),
            Behaviour::Min => self.least(first, second),
            Behaviour::Max => self.greatest(first, second),
            Behaviour::Clamp => self.least(self.greatest(first, second), call.value(2)),
            Behaviour::Divide => self.divide_up(call),
            Behaviour::Power if second.range.constant() == Some(2) => {
                self.arithmetic(call.node, BinaryOp::Mul, first, first)
            }
            Behaviour::Power => Value { name: "", ..first.blank() },
            Behaviour::RoundUp => self.rounded_up(call),
            Behaviour::CountsBits => Value {
                range: Range::new(0, 128),
                size: Some(query.measured(Measure::Few)),
                ..Value::number(Width::U32)
            },
            Behaviour::CheckedArithmetic => {
                self.infer(&first, &second);
                self.infer(&second, &first);
                // A `Duration` is multiplied by a `u32` too.
                let beside = Value { doubt: Some(Doubt::Operand), ..first.typed_as(&second) };
                let first = if first.is_typed() || !second.is_narrow() { first } else { beside };
                let size = Some(query.size(&first)).filter(|_| !first.is_narrow());
                Value { size, name: "", ..first.blank() }
            }
            Behaviour::CheckedConversion => {
                self.checked_conversion(first, generic.unwrap_or_else(Value::unknown))
            }
            Behaviour::Into => {
                self.note_widening(call.node, &first, Width::U64);
                let Value { size, range, name, identity, .. } = first;
                Value { size, range, name, identity, ..Value::unknown() }
            }
            Behaviour::Assert | Behaviour::AssertAtMost | Behaviour::Exit => {
                match (behaviour, call.operands.as_slice()) {
                    (Behaviour::Assert, [condition, ..]) => self.assume(condition.node, true),
                    (Behaviour::AssertAtMost, [lower, upper, ..]) => {
                        self.compare(call.node, BinaryOp::Le, first, second);
                        self.order(lower.node, upper.node, false)
                    }
                    _ => self.is_unreachable |= behaviour == Behaviour::Exit,
                }
                Value::unknown()
            }
            Behaviour::AtomicAdd | Behaviour::AtomicStore => {
                self.call_atomic(call, behaviour == Behaviour::AtomicAdd)
            }
            Behaviour::NewAtomic => Value::of(Form::Atomic(query.alloc(first.blank()))),
            Behaviour::Fresh if self.dialect.infers_from_use => {
                self.open(call.node, Value::unknown())
            }
            Behaviour::TakesBytes | Behaviour::TakesLength => {
                let unit = if behaviour == Behaviour::TakesBytes {
                    Sinks::BYTES
                } else {
                    Sinks::ALLOCATION
                };
                for operand in call.operands.iter().filter(|it| it.value.is_scalar()) {
                    operand.value.sink(Sinks::ALLOCATION.and(unit));
                    self.note_widening(call.node, &operand.value, Width::I64);
                }
                Value::unknown()
            }
            Behaviour::Encodes => Value { name: first.name, ..query.bytes() },
            Behaviour::Tokenizes if call.name != "encode" || is_tokenizer(first.name) => {
                let id = Value { size: Some(query.measured(Measure::TokenId)), ..Value::plain() };
                if call.name.ends_with("_id") { id } else { query.sequence(id) }
            }
            Behaviour::Tokenizes => Value { name: first.name, ..Value::unknown() },
            Behaviour::WritesRaw => {
                first.sink(Sinks::FORMAT);
                if self.dialect.is_dynamic { query.bytes() } else { Value::unknown() }
            }
            Behaviour::WritesIn(width) => {
                let field = self.convert(call.node, first, Value::number(width));
                field.sink(Sinks::FORMAT);
                field
            }
            Behaviour::ParsesInt => {
                self.suspect_content(Step::Read, call.node, Value::number(Width::I32))
            }
            Behaviour::KeepsOffsets(measure) => self.keep_offsets(call, measure),
            Behaviour::ToBytes => self.int_to_bytes(call),
            Behaviour::Pack(first) => self.pack(call, first),
            Behaviour::TakesInts(positions) => self.pass_ints(call, positions),
            Behaviour::ProcessContext => Value::of(Form::Symbol("multiprocessing")),
            Behaviour::Unpack => self.unpack(call),
            Behaviour::CompileFormat => first,
            Behaviour::TypeCoded => self.type_coded(call),
            Behaviour::PlainInt => {
                let core = first.core();
                let trail = Trail { is_total: core.trail.is_total, ..Trail::default() };
                let Value { name, identity, .. } = first;
                let plain = Value {
                    size: core.size,
                    range: core.range,
                    name,
                    identity,
                    trail,
                    ..Value::plain()
                };
                if call.name.ends_with("list") { query.sequence(plain) } else { plain }
            }
            Behaviour::DataPointer => {
                let mut pointer =
                    Value::of(Form::Pointer(query.alloc(generic.unwrap_or_else(Value::unknown))));
                (pointer.trail.base, pointer.trail.shape) = (first.name, first.shape());
                Value { name: first.name, axes: first.axes, ..pointer }
            }
            Behaviour::Serializes(serializer) => self.call_serializer(call, serializer),
            _ => self.call_collection(call, behaviour, generic),
        }
    }

    pub(super) fn divide_up(&mut self, call: &Call<'a>) -> Value<'a> {
        let quotient = self.arithmetic(call.node, BinaryOp::Div, call.value(0), call.value(1));
        let range = quotient.range.apply(BinaryOp::Add, Range::new(0, 1));
        Value { range: range.meet(quotient.unbounded().range), identity: 0, ..quotient }
    }

    pub(super) fn least(&mut self, first: Value<'a>, second: Value<'a>) -> Value<'a> {
        let query = self.query;
        for (one, other) in [(&first, &second), (&second, &first)] {
            self.infer(one, other);
            self.keep_below(one, other);
        }
        let size = Some(query.term(Shape::Least(query.size(&first), query.size(&second))));
        let mut least =
            Value { range: first.range.min(second.range), size, ..self.either(first, second) };
        least.trail = Trail { tracks: least.trail.tracks, ..Trail::default() };
        least
    }

    pub(super) fn greatest(&self, first: Value<'a>, second: Value<'a>) -> Value<'a> {
        Value { range: first.range.max(second.range), ..self.either(first, second) }
    }

    /// One of two numbers, in the type that they have in common.
    pub(super) fn either(&self, first: Value<'a>, second: Value<'a>) -> Value<'a> {
        let joined = Value { identity: 0, name: "", ..self.query.join(first, second) };
        if joined.is_scalar() { joined.typed_as(&self.promoted(&first, &second)) } else { joined }
    }

    fn call_atomic(&mut self, call: &Call<'a>, is_addition: bool) -> Value<'a> {
        let (mut cell, amount) = (self.element(call.value(0)), call.value(1));
        cell.trail.is_stored = true;
        if !is_addition {
            self.pass(call.node, amount, cell).christen(cell.name);
        } else if !self.is_device {
            self.accumulate(call.node, cell, amount, Value::unknown());
        } else if !cell.trail.is_small_buffer {
            self.accumulate_across_threads(call.node, cell, amount);
        }
        self.element(call.value(0)).unbounded()
    }
}
