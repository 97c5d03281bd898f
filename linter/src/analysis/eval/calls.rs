//! Calls: what is called, and who knows what it does.

use super::Evaluator;
use super::notes::Check;
use crate::analysis::candidates::{Candidate, Sinks, Step};
use crate::analysis::value::{DecidedBy, Form, Value, identify};
use crate::domain::size::Origin;
use crate::domain::{Range, Width};
use crate::ir::{Arg, Kind, NodeId, Type};
use crate::library::calls::{self, Behaviour, STATE_REGISTRARS};
use crate::library::kernels;
use crate::library::words::last_segment;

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
    /// What is called, as it is written in Rust and C++.
    pub path: &'a str,
    /// Its last segment.
    pub name: &'a str,
    /// Its value, in Python.
    pub target: Value<'a>,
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
        if let Kind::Index { base, index } = *self.body.kind(callee)
            && self.dialect.is_dynamic
        {
            return self.subscripted_call(node, base, index, args);
        }
        let mut call = self.callee(node, callee);
        let behaviour = match call.target.form {
            _ if call.is_method => calls::method(self.query.language, call.name),
            Form::Symbol(path) => calls::function(self.query.language, path),
            _ => calls::function(
                self.query.language,
                self.query.resolver.expand(self.file, call.path),
            ),
        };
        self.add_operands(&mut call, args, behaviour.is_some_and(Behaviour::runs_closures));
        self.note_printed(&call);
        let result = self.dispatch(&call, behaviour);
        let mut result = self.follow_unsigned(&call, result);
        if result.identity == 0 && !calls::advances(call.name) {
            let operands = call.operands.iter().map(|operand| operand.value.identity);
            result.identity = operands.fold(identify(call.name), |all, next| identify((all, next)));
        }
        Value { definition: None, ..result }
    }

    pub(super) fn callee(&mut self, node: NodeId, callee: NodeId) -> Call<'a> {
        let mut call = Call {
            node,
            callee,
            path: "",
            name: "",
            target: Value::unknown(),
            generics: &[],
            is_method: false,
            operands: Vec::new(),
        };
        match self.body.kind(callee) {
            Kind::Field { base, name, generics } => {
                let receiver = self.eval(*base);
                (call.name, call.generics) = (name, generics);
                if matches!(receiver.form, Form::Symbol(_)) && self.is_imported(*base) {
                    call.target = self.field(callee, receiver, name);
                } else {
                    call.is_method = true;
                    call.operands.push(Operand {
                        name: None,
                        node: *base,
                        value: receiver,
                        is_spread: false,
                    });
                }
                self.record(callee, Value { name, ..call.target });
            }
            Kind::Path { name, generics } if !self.dialect.is_dynamic => {
                (call.path, call.name, call.generics) = (name, last_segment(name), generics);
                call.target = self.local(name).unwrap_or(call.target);
                self.record(callee, Value { name: call.name, ..call.target });
            }
            _ => {
                call.target = self.eval(callee);
                call.name = call.target.name;
            }
        }
        call
    }

    pub(super) fn add_operands(
        &mut self,
        call: &mut Call<'a>,
        args: &'a [Arg],
        runs_closures: bool,
    ) {
        for arg in args {
            let name = arg.name.as_deref();
            let value = match self.body.kind(arg.value) {
                Kind::Closure { .. } if runs_closures => {
                    Value::of(Form::Closure(self.body, arg.value))
                }
                _ => self.eval_for(
                    name.filter(|name| !matches!(*name, "data" | "default")).unwrap_or(""),
                    arg.value,
                ),
            };
            match value.form {
                // `*x.stride()` hands over so many that the rest cannot be matched.
                Form::Tuple(parts) if arg.is_spread => {
                    call.operands.extend(parts.iter().map(|part| Operand {
                        name,
                        node: arg.value,
                        value: *part,
                        is_spread: false,
                    }))
                }
                _ => call.operands.push(Operand {
                    name,
                    node: arg.value,
                    value,
                    is_spread: arg.is_spread,
                }),
            }
        }
    }

    fn note_printed(&self, call: &Call<'a>) {
        let is_sentence = |it: &&Operand| match self.body.kind(it.node) {
            Kind::Str(text) => text.contains(' '),
            _ => false,
        };
        let Some(sentence) = call.operands.iter().find(is_sentence) else { return };
        let is_after = |it: &&Candidate| {
            it.node.is_some_and(|(body, node)| {
                std::ptr::eq(body, self.body) && sentence.node < node && node < call.node
            })
        };
        let casts = self.notes.candidates.iter().rev().take_while(is_after);
        casts
            .filter(|it| it.step == Step::Narrowing && it.result.library.is_none())
            .for_each(|it| it.track.sink(Sinks::PRINTED));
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

    fn dispatch(&mut self, call: &Call<'a>, behaviour: Option<Behaviour>) -> Value<'a> {
        let is_named = |name: &String| last_segment(&name.replace("::", ".")) == call.name;
        if self.query.assumptions.widening_functions.iter().any(is_named) {
            let wide = Value { library: call.value(0).library, ..Value::number(Width::I64) };
            return self.convert(call.node, call.value(0), wide);
        }
        if self.dialect.is_dynamic {
            self.note_python_call(call);
            if call.is_method && STATE_REGISTRARS.contains(&call.name) {
                self.register_state(call);
            } else if calls::embeds(call.name)
                || call.keyword("indices").and(call.keyword("offsets")).is_some()
            {
                self.note_lookup(call);
            }
            if let Some(result) = self.call_intrinsic(call).or_else(|| self.call_array(call)) {
                return result;
            }
        } else if let Some(result) = self.call_type(call).or_else(|| self.call_launcher(call)) {
            return result;
        }
        if behaviour == Some(Behaviour::TestsSize) || calls::tests_size(call.name) {
            self.note_size_test(call);
        }
        // What a type's own `len` or `map` means is plain from the name; the rest is the type's affair.
        let is_own_method = call.is_method
            && (matches!(call.value(0).form, Form::Record(..)) || self.is_on_self(call));
        let is_plain = behaviour.is_some_and(|it| it.runs_closures() || it.measures());
        if is_own_method
            && !is_plain
            && let Some(result) = self.call_defined(call)
        {
            return self.named(result, call.name);
        }
        if is_own_method
            && is_plain
            && let Some(own) = self.declared_result(call).filter(Value::is_narrow)
        {
            return own;
        }
        if let Some(behaviour) = behaviour {
            return self.behave(call, behaviour);
        }
        let result = self.call_by_width(call).or_else(|| self.call_defined(call));
        let result = result.unwrap_or_else(|| self.call_unknown(call));
        // A Python function is named for what it does, more often than for what it returns.
        let is_getter = !self.dialect.is_dynamic || call.operands.len() <= 1;
        if is_getter { self.named(result, call.name) } else { Value { name: "", ..result } }
    }

    /// The type that a method of a known record says it returns.
    fn declared_result(&self, call: &Call<'a>) -> Option<Value<'a>> {
        let method = self.overload(&self.methods(call), call.operands.len() - 1)?;
        let declared =
            self.query.declared(method.item.returns.as_ref()?, self.context_of(method, &[]));
        Some(self.named(declared, call.name)).filter(|it| it.doubt.is_none())
    }

    fn call_unknown(&mut self, call: &Call<'a>) -> Value<'a> {
        self.note_dtypes_handed_on(call);
        let arguments = self.arguments(call, call.is_method);
        arguments.values().for_each(|value| value.sink(Sinks::ARGUMENT));
        self.note_call(self.body.span(call.node), call.name, None, arguments, None);
        match call.target.form {
            _ if call.name.starts_with(char::is_uppercase) || call.name == "dict" => {
                call.operands.iter().fold(Value::unknown(), |made, it| {
                    self.keyed(made, it.name.unwrap_or(""), &it.value)
                })
            }
            Form::Symbol(path) => Value::of(Form::Pending(path)),
            _ => Value::unknown(),
        }
    }

    /// The call asks whether 32 bits are enough for its operands.
    fn note_size_test(&mut self, call: &Call<'a>) {
        self.has_ordered = true;
        for value in call.operands.iter().map(|operand| &operand.value) {
            let whole =
                self.query.dimension(Origin::Volume { is_part: false }, value.name, value.shape());
            let size = self.query.product([whole, self.query.own_size(value)]);
            self.notes.checks.push(Check {
                size,
                limit: Width::I32.max(),
                file: self.file,
                span: self.body.span(call.node),
            });
        }
    }

    /// A call that names a number type: `u64::from(n)`, `AtomicU32::new(0)`, `int64_t(n)`, `numeric_limits<int>::max()`.
    fn call_type(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        if call.path.ends_with("numeric_limits.max") {
            let ty = self.declared(call.generics.first()?, DecidedBy::Cast, "");
            let width = ty.width.unwrap_or(Width::I32);
            return Some(Value {
                width: Some(width),
                doubt: ty.doubt,
                ..Value::constant(width.max())
            });
        }
        if self.is_device && kernels::SMALL_BUFFERS.iter().any(|maker| call.path.starts_with(maker))
        {
            let mut buffer = self.query.sequence(Value::unknown());
            buffer.trail.is_small_buffer = true;
            return Some(buffer);
        }
        let makers = ["from", "try_from", "new", "cast_from", "from_le_bytes", "from_be_bytes"];
        let name = match self.dialect.converts_implicitly {
            true => Some(call.path).filter(|path| call.operands.len() == 1 && !path.is_empty())?,
            false => call.path.rsplit_once('.').filter(|_| makers.contains(&call.name))?.0,
        };
        let target = self.query.named_type(
            name,
            self.body.span(call.callee),
            self.context(DecidedBy::Cast, ""),
        );
        let is_number = target.is_scalar() || matches!(target.form, Form::Atomic(_));
        let width = target.core().width.filter(|_| is_number)?;
        let value = call.value(0);
        if call.name == "from" {
            self.infer_narrow_product(&value, &target);
        }
        Some(match call.name {
            "try_from" => self.checked_conversion(value, target),
            "from_le_bytes" | "from_be_bytes" => self.read_field(call.node, target),
            _ if !target.is_scalar() => target,
            "new" if target.doubt.is_some() => Value::unknown(),
            // `From` never loses anything.
            "from" => self.convert(
                call.node,
                Value { range: value.range.meet(width.range()), ..value },
                target,
            ),
            _ => self.convert(call.node, value, target),
        })
    }

    pub(super) fn checked_conversion(&mut self, value: Value<'a>, target: Value<'a>) -> Value<'a> {
        let range = target.width.map_or(Width::I32.range(), Width::range);
        if !value.is_narrow() {
            self.bound(value.identity, range, None);
        }
        let limit = self.query.term(crate::domain::size::Shape::Constant(range.high));
        let size =
            self.query.term(crate::domain::size::Shape::Least(self.query.size(&value), limit));
        Value { size: Some(size), name: value.name, ..target }
    }

    /// `n.next_multiple_of(k)` and its kin pass the limit only from just below it.
    pub(super) fn rounded_up(&mut self, call: &Call<'a>) -> Value<'a> {
        let first = call.value(0);
        let exact =
            first.range.apply(crate::ir::BinaryOp::Add, call.value(1).range.meet(Range::NATURAL));
        let rounded =
            Value { identity: 0, size: Some(self.query.size(&first)), ..first.unbounded() };
        match first
            .width
            .filter(|width| width.is_narrow() && exact.high > width.max() && !self.is_device)
        {
            Some(_) => self.suspect(Step::Sum, call.node, rounded, [first, call.value(1)], exact),
            None => rounded,
        }
    }
}
