//! Calls: what is called, and what the library tables say that it does.

use super::Evaluator;
use super::guards::is_limit;
use super::names::length_of;
use crate::Language;
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::range::Range;
use crate::analysis::value::{DecidedBy, Form, Value, identify};
use crate::analysis::width::{Library, Width};
use crate::ir::{Arg, BinaryOp, Kind, NodeId, Type};
use crate::library::calls::{self, Behaviour, STATE_REGISTRARS};
use crate::library::vocabulary::Wording;
use crate::library::words::{is_constant_name, last_segment, mentions};

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub name: Option<&'a str>,
    pub node: NodeId,
    pub value: Value<'a>,
    pub is_spread: bool,
}

pub(super) struct Call<'a> {
    pub node: NodeId,
    pub callee: NodeId,
    /// The last segment of what is called.
    pub name: &'a str,
    pub generics: &'a [Type],
    /// Then the receiver is the first operand.
    pub is_method: bool,
    pub operands: Vec<Operand<'a>>,
}

impl<'a> Call<'a> {
    pub fn positional(&self, at: usize) -> Option<Operand<'a>> {
        self.operands.get(at).filter(|operand| operand.name.is_none()).copied()
    }

    pub fn keyword(&self, name: &str) -> Option<Operand<'a>> {
        self.operands.iter().find(|operand| operand.name == Some(name)).copied()
    }

    pub fn argument(&self, at: usize, name: &str) -> Option<Operand<'a>> {
        self.keyword(name).or_else(|| self.positional(at))
    }

    pub fn value(&self, at: usize) -> Value<'a> {
        self.operands.get(at).map_or_else(Value::unknown, |operand| operand.value)
    }
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn call(&mut self, node: NodeId, callee: NodeId, args: &'a [Arg]) -> Value<'a> {
        let body = self.body;
        let mut call = Call {
            node,
            callee,
            name: "",
            generics: &[],
            is_method: false,
            operands: Vec::with_capacity(args.len() + 1),
        };
        let (mut path, mut target) = ("", Value::unknown());
        match body.kind(callee) {
            Kind::Field { base, name, generics } => {
                let receiver = self.eval(*base);
                (call.name, call.generics) = (name, generics);
                if matches!(receiver.form, Form::Symbol(_)) && self.is_imported(*base) {
                    target = self.field(callee, receiver, name);
                } else {
                    call.is_method = true;
                    call.operands.push(Operand {
                        name: None,
                        node: *base,
                        value: receiver,
                        is_spread: false,
                    });
                }
                self.record(callee, Value { name, ..target });
            }
            Kind::Path { name, generics } if self.language != Language::Python => {
                (path, call.name, call.generics) = (name, last_segment(name), generics);
                self.record(callee, Value { name: call.name, ..target });
            }
            _ => {
                target = self.eval(callee);
                call.name = target.name;
            }
        }
        let behaviour = match target.form {
            _ if call.is_method => calls::method(self.language, call.name),
            Form::Symbol(path) => calls::function(self.language, path),
            _ => calls::function(self.language, self.query.resolver.expand(self.file, path)),
        };
        let runs_closures = matches!(
            behaviour,
            Some(Behaviour::Map | Behaviour::Inspect | Behaviour::Fold | Behaviour::Reduce)
        );
        for arg in args {
            let value = match body.kind(arg.value) {
                Kind::Closure { .. } if runs_closures => Value::of(Form::Closure(arg.value)),
                _ => self.eval_for(
                    arg.name
                        .as_deref()
                        .filter(|name| !matches!(*name, "data" | "default"))
                        .unwrap_or(""),
                    arg.value,
                ),
            };
            call.operands.push(Operand {
                name: arg.name.as_deref(),
                node: arg.value,
                value,
                is_spread: arg.is_spread,
            });
        }
        let mut result = self.dispatch(&call, path, target, behaviour);
        if result.identity == 0 {
            let operands = call
                .operands
                .iter()
                .fold(identify(call.name), |all, operand| identify((all, operand.value.identity)));
            result.identity = operands;
        }
        Value { definition: None, ..result }
    }

    fn is_imported(&self, node: NodeId) -> bool {
        match self.body.kind(node) {
            Kind::Field { base, .. } => self.is_imported(*base),
            Kind::Path { name, .. } => {
                self.file.import(name).is_some() || self.value(node).definition.is_some()
            }
            _ => false,
        }
    }

    fn dispatch(
        &mut self,
        call: &Call<'a>,
        path: &'a str,
        target: Value<'a>,
        behaviour: Option<Behaviour>,
    ) -> Value<'a> {
        if self
            .query
            .assumptions
            .widening_functions
            .iter()
            .any(|name| last_segment(&name.replace("::", ".")) == call.name)
        {
            let library = call.value(0).library;
            return self.convert(
                call.node,
                call.value(0),
                Value { library, ..Value::number(Width::I64) },
            );
        }
        if self.language == Language::Python {
            if call.is_method && STATE_REGISTRARS.contains(&call.name) {
                self.register_state(call);
            } else if mentions(call.name, "emb embed embedding embeddings")
                || call.keyword("indices").and(call.keyword("offsets")).is_some()
            {
                self.note_lookup(call);
            }
            if let Some(result) = self.call_array(call, target) {
                return result;
            }
        } else if let Some(result) = self.call_type(call, path) {
            return result;
        }
        // What a type's own `len` or `min` means is plain from the name; the rest is the type's affair.
        let is_own_method = call.is_method && matches!(call.value(0).form, Form::Record(..));
        let is_plain = matches!(
            behaviour,
            Some(
                Behaviour::Length
                    | Behaviour::Measures(_)
                    | Behaviour::Map
                    | Behaviour::Inspect
                    | Behaviour::Fold
                    | Behaviour::Reduce
            )
        );
        if is_own_method
            && !is_plain
            && let Some(result) = self.call_defined(call, path, target)
        {
            return self.named(result, call.name);
        }
        if let Some(behaviour) = behaviour {
            return self.behave(call, behaviour);
        }
        let result = self
            .call_by_width(call)
            .or_else(|| self.call_defined(call, path, target))
            .unwrap_or_else(|| {
                let is_constructor =
                    call.name.starts_with(char::is_uppercase) || call.name == "dict";
                match target.form {
                    _ if is_constructor => {
                        call.operands.iter().fold(Value::unknown(), |made, operand| {
                            self.query.holding(made, &operand.value)
                        })
                    }
                    Form::Symbol(path) => Value::of(Form::Pending(path)),
                    _ => Value::unknown(),
                }
            });
        // A Python function is named for what it does, more often than for what it returns.
        let is_getter = self.language != Language::Python || call.operands.len() <= 1;
        if is_getter { self.named(result, call.name) } else { Value { name: call.name, ..result } }
    }

    /// A call that names a number type: `u64::from(n)`, `AtomicU32::new(0)`, `int64_t(n)`, `numeric_limits<int>::max()`.
    fn call_type(&mut self, call: &Call<'a>, path: &'a str) -> Option<Value<'a>> {
        if path.ends_with("numeric_limits.max") {
            let width = self.declared(call.generics.first()?, DecidedBy::Cast, "").width;
            return Some(width.map_or(Value { name: "max", ..Value::unknown() }, |width| Value {
                width: Some(width),
                ..Value::constant(width.max())
            }));
        }
        let name = match self.language {
            Language::Rust => {
                path.rsplit_once('.')
                    .filter(|_| {
                        matches!(
                            call.name,
                            "from"
                                | "try_from"
                                | "new"
                                | "cast_from"
                                | "from_le_bytes"
                                | "from_be_bytes"
                        )
                    })?
                    .0
            }
            _ => Some(path).filter(|path| call.operands.len() == 1 && !path.is_empty())?,
        };
        let span = self.body.span(call.callee);
        let target = self.query.named_type(name, span, self.context(DecidedBy::Cast, ""));
        let width = target
            .core()
            .width
            .filter(|_| target.is_scalar() || matches!(target.form, Form::Atomic(_)))?;
        Some(match call.name {
            "try_from" => self.checked_conversion(call.value(0), target),
            "from_le_bytes" | "from_be_bytes" => self.read_field(call.node, target),
            _ if !target.is_scalar() => target,
            // `From` never loses anything.
            "from" => self.convert(
                call.node,
                Value { range: call.value(0).range.meet(width.range()), ..call.value(0) },
                target,
            ),
            _ => self.convert(call.node, call.value(0), target),
        })
    }

    fn checked_conversion(&mut self, value: Value<'a>, target: Value<'a>) -> Value<'a> {
        let range = target.width.map_or(Width::I32.range(), Width::range);
        self.bound(value.identity, range, target.width.is_none().then_some(Meaning::CAPPED));
        Value { meaning: value.meaning, name: value.name, ..target }
    }

    fn behave(&mut self, call: &Call<'a>, behaviour: Behaviour) -> Value<'a> {
        let (first, second) = (call.value(0), call.value(1));
        let generic = call.generics.first().map(|ty| self.declared(ty, DecidedBy::Cast, ""));
        match behaviour {
            Behaviour::Same => generic
                .filter(|ty| ty.core().width.is_some())
                .map_or(first, |ty| self.pass(call.node, first, ty)),
            Behaviour::Element if matches!(first.form, Form::Named([]) | Form::Symbol(_)) => {
                Value::unknown()
            }
            Behaviour::Element | Behaviour::Entry => {
                let mut element = self.element(first);
                element.trail.is_stored |= behaviour == Behaviour::Entry;
                element
            }
            Behaviour::Length if call.operands.len() > 1 => {
                self.measure(Quantity::Dimension, first)
            }
            Behaviour::Length => self.length(first),
            Behaviour::Measures(quantity) => self.measure(quantity, first),
            Behaviour::SizeOf => self.size_of(),
            Behaviour::Min | Behaviour::Max if call.operands.len() < 2 => self.element(first),
            Behaviour::Min => self.least(first, second),
            Behaviour::Max => {
                Value { range: first.range.max(second.range), ..self.query.join(first, second) }
            }
            Behaviour::Clamp => {
                self.least(Value { range: first.range.max(second.range), ..first }, call.value(2))
            }
            Behaviour::Divide => {
                let quotient = self.arithmetic(call.node, BinaryOp::Div, first, second);
                Value { range: quotient.range.apply(BinaryOp::Add, Range::new(0, 1)), ..quotient }
            }
            Behaviour::RoundUp => {
                let mut rounded = Value { identity: 0, ..first.unbounded() };
                if first.width.is_some_and(Width::is_narrow)
                    && first.range.high >= first.unbounded().range.high
                    && !self.is_device
                {
                    rounded.trail.product =
                        Some(self.draft_product(call.node, &first, vec![first], |draft| {
                            draft.is_rounding = true
                        }));
                }
                rounded
            }
            Behaviour::CheckedArithmetic => {
                Value { identity: 0, trail: Default::default(), ..first.unbounded() }
            }
            Behaviour::CheckedConversion => {
                self.checked_conversion(first, generic.unwrap_or_else(Value::unknown))
            }
            Behaviour::Into => {
                self.note_widening(call.node, &first, Width::U64);
                Value {
                    meaning: first.meaning,
                    range: first.range,
                    name: first.name,
                    identity: first.identity,
                    ..Value::unknown()
                }
            }
            Behaviour::Assert | Behaviour::AssertAtMost | Behaviour::Exit => {
                call.operands.iter().take(2).for_each(|operand| self.note_limits(operand.node));
                match (behaviour, call.operands.as_slice()) {
                    (Behaviour::Assert, [condition, ..]) => self.assume(condition.node, true),
                    (Behaviour::AssertAtMost, [lower, upper, ..]) => {
                        self.order(lower.node, upper.node, false)
                    }
                    _ => self.is_unreachable |= behaviour == Behaviour::Exit,
                }
                Value::unknown()
            }
            Behaviour::AtomicAdd | Behaviour::AtomicStore => {
                self.call_atomic(call, behaviour == Behaviour::AtomicAdd);
                self.element(first).unbounded()
            }
            Behaviour::NewAtomic => Value::of(Form::Atomic(self.query.alloc(first.unbounded()))),
            Behaviour::Fresh if self.language == Language::Rust => {
                self.open(call.node, Value::unknown())
            }
            Behaviour::TakesBytes | Behaviour::TakesLength => {
                call.operands
                    .iter()
                    .for_each(|operand| self.use_as_offset(call.node, &operand.value));
                Value::unknown()
            }
            Behaviour::Encodes => Value { name: first.name, ..self.query.bytes() },
            Behaviour::Tokenizes
                if call.name != "encode"
                    || mentions(first.name, "tokenizer tokeniser tok enc sp spm tiktoken") =>
            {
                let id = Value {
                    meaning: Some(Meaning::new(Quantity::TokenId, Basis::Source)),
                    ..Value::plain()
                };
                if call.name.ends_with("_id") { id } else { self.query.sequence(id) }
            }
            Behaviour::Tokenizes => Value { name: first.name, ..Value::of(Form::Text("")) },
            Behaviour::WritesRaw => {
                self.note_written(&first);
                let is_array = self.language == Language::Python;
                if is_array { self.query.bytes() } else { Value::unknown() }
            }
            Behaviour::ToBytes => self.int_to_bytes(call),
            Behaviour::Pack => self.pack(call),
            Behaviour::Unpack => self.unpack(call),
            Behaviour::CompileFormat => first,
            Behaviour::TypeCoded => self.type_coded(call),
            Behaviour::PlainInt => {
                let core = first.core();
                let mut plain = Value {
                    meaning: core.meaning,
                    range: core.range,
                    name: first.name,
                    identity: first.identity,
                    ..Value::plain()
                };
                plain.trail.is_total = core.trail.is_total;
                if call.name == "tolist" { self.query.sequence(plain) } else { plain }
            }
            Behaviour::DataPointer => {
                let pointer = Value::of(Form::Pointer(
                    self.query.alloc(generic.unwrap_or_else(Value::unknown)),
                ));
                Value { name: first.name, ..pointer }
            }
            Behaviour::Serializes(serializer) => self.call_serializer(call, serializer),
            _ => self.call_collection(call, behaviour, generic),
        }
    }

    pub(super) fn least(&self, first: Value<'a>, second: Value<'a>) -> Value<'a> {
        let is_data = |value: &Value| {
            value.is_constant()
                || (value.meaning.is_some_and(Meaning::is_large) && !is_limit(value))
        };
        let meaning = if is_data(&first) && is_data(&second) {
            first.meaning.or(second.meaning)
        } else {
            Some(Meaning::CAPPED)
        };
        Value {
            range: first.range.min(second.range),
            meaning,
            trail: Default::default(),
            ..self.query.join(first, second)
        }
    }

    fn measure(&self, quantity: Quantity, of: Value<'a>) -> Value<'a> {
        // In Rust it is a shape that is asked for the size of its tensor.
        let is_shape = self.language == Language::Rust && mentions(of.name, "shape dims layout");
        let is_metadata =
            quantity == Quantity::Elements && !is_shape && Wording::of(of.name).is_metadata();
        let meaning =
            Meaning::new(quantity, if is_metadata { Basis::Guess } else { Basis::Source });
        let width = if self.language == Language::Cpp {
            Some(Width::I64)
        } else {
            self.pointer_sized().width
        };
        Value { meaning: Some(meaning), width, name: of.name, ..self.pointer_sized() }
    }

    pub(super) fn length(&self, of: Value<'a>) -> Value<'a> {
        let holds_bytes = match of.form {
            Form::Sequence(element) if element.is_typed() => {
                Some(element.width.is_some_and(|width| width.bits() == 8))
            }
            Form::Map(..) | Form::Tuple(_) | Form::Record(..)
                if !Wording::of(of.name).is_about_bytes() =>
            {
                Some(false)
            }
            _ => of.library.map(|_| false).filter(|_| of.library != Some(Library::Standard)),
        };
        let meaning = if of.trail.is_piece || is_constant_name(of.name) {
            Some(Meaning::CAPPED)
        } else if of.trail.is_growing {
            Some(Meaning::new(Quantity::Elements, Basis::Source))
        } else if matches!(of.name, "metadata" | "meta")
            && self.language == Language::Rust
            && of.is_scalar()
        {
            Some(Meaning::new(Quantity::Bytes, Basis::Name))
        } else {
            Wording::of(of.name).length(holds_bytes)
        };
        let mut length = Value {
            meaning,
            name: of.name,
            identity: length_of(of.identity),
            ..self.pointer_sized()
        };
        length.trail.is_total = of.trail.is_growing;
        length
    }

    fn call_atomic(&mut self, call: &Call<'a>, is_addition: bool) {
        let (mut cell, amount) = (self.element(call.value(0)), call.value(1));
        cell.trail.is_stored = !self.is_device;
        if !is_addition {
            self.pass(call.node, amount, cell);
            self.note_name(&amount, cell.name);
        } else if !self.is_device {
            self.accumulate(call.node, cell, amount, Value::unknown());
        } else if let Some(meaning) =
            self.total_meaning(&cell, &amount).filter(|meaning| meaning.is_large())
        {
            // Every thread of a launch adds to it.
            self.draft_total(call.node, cell, meaning, &amount);
        }
    }
}
