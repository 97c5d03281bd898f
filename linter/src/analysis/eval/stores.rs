//! Parameters, declarations, assignments, constructions and returns.

use super::Evaluator;
use super::state::Slot;
use crate::Language;
use crate::analysis::meaning::Meaning;
use crate::analysis::range::Range;
use crate::analysis::resolve::Found;
use crate::analysis::sites::IdleWideningKind;
use crate::analysis::value::{DecidedBy, Form, Value, identify};
use crate::analysis::width::{Library, Width};
use crate::ir::{Arg, BinaryOp, Function, Kind, NodeId, Pattern, Record, Type};
use crate::library::calls::SERIALIZED_RECORDS;
use crate::library::words::{last_segment, mentions};

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn bind_parameters(&mut self, function: &'a Function) -> Vec<Value<'a>> {
        if let Some(owner) = self.owner {
            let receiver = self.query.named_type(
                owner,
                function.span,
                self.context(DecidedBy::Parameter, "self"),
            );
            self.state.declare("self", Value { identity: identify("self"), ..receiver });
        }
        let params = function.params.iter().enumerate().map(|(at, param)| {
            let mut value = param.ty.as_ref().map_or_else(Value::unknown, |ty| {
                self.declared(ty, DecidedBy::Parameter, &param.name)
            });
            if let Some(default) =
                param.default.as_ref().filter(|_| self.language == Language::Python)
            {
                let default = self.query.initializer(self.file, self.owner, default);
                value = if matches!(default.form, Form::Dtype) { default } else { value };
            }
            value.meaning = value.meaning.or(param.is_compile_time.then_some(Meaning::CAPPED));
            value.trail.parameter = u8::try_from(at).ok();
            let value =
                self.named(Value { identity: identify(("parameter", at)), ..value }, &param.name);
            self.state.declare(&param.name, value);
            self.bindings.push((param.span, value));
            value
        });
        params.collect()
    }

    /// Evaluates an expression that is about to be given a name.
    pub(super) fn eval_for(&mut self, name: &'a str, node: NodeId) -> Value<'a> {
        let outer = self.destination;
        if !name.is_empty() {
            self.destination = name;
        }
        let value = self.eval(node);
        self.destination = outer;
        if !name.is_empty() {
            self.note_name(&value, name);
            self.note_carried_total(node, name, None);
        }
        value
    }

    pub(super) fn bind(&mut self, pattern: &'a Pattern, value: Value<'a>) {
        let part = |at: usize, value: Value<'a>, of: &Value<'a>| Value {
            identity: identify((of.identity, "part", at)),
            definition: of.definition,
            ..value
        };
        match pattern {
            Pattern::Bind { name, span } => self.bind_name(name, *span, value),
            Pattern::Tuple(patterns) => {
                for (at, pattern) in patterns.iter().enumerate() {
                    self.bind(pattern, part(at, self.unpacked(value, at), &value));
                }
            }
            Pattern::Variant { name, fields } => {
                let is_wrapper = matches!(last_segment(name), "Some" | "Ok");
                let record = (!is_wrapper && !fields.is_empty())
                    .then(|| self.query.resolver.record(self.file, last_segment(name)))
                    .flatten();
                for (at, (field, pattern)) in fields.iter().enumerate() {
                    let member = record
                        .map_or_else(Value::unknown, |record| self.member(record, &[], field));
                    self.bind(pattern, if is_wrapper { value } else { part(at, member, &value) });
                }
            }
            Pattern::Range { low, high, binding } => {
                let [low, high] =
                    [low, high].map(|end| end.map_or(Range::ANY, |end| self.eval(end).range));
                self.bound(value.identity, Range::new(low.low, high.high.max(low.low)), None);
                binding.iter().for_each(|(name, span)| self.bind_name(name, *span, value));
            }
            Pattern::Either(options) => {
                options.iter().take(1).for_each(|first| self.bind(first, Value::unknown()))
            }
            Pattern::Wildcard => {}
        }
    }

    fn unpacked(&self, value: Value<'a>, at: usize) -> Value<'a> {
        match value.form {
            Form::Tuple(parts) => parts.get(at).copied().unwrap_or_else(Value::unknown),
            Form::Sequence(_) => self.element(value),
            _ => Value::unknown(),
        }
    }

    fn bind_name(&mut self, name: &'a str, span: crate::Span, mut value: Value<'a>) {
        self.note_name(&value, name);
        // A Rust closure's parameter may be a reference into a map.
        value.trail.is_stored &= self.closures > 0 || !value.is_scalar();
        let value = self.named(
            value,
            if name.len() == 1 && value.name.len() > 1 && self.closures > 0 {
                value.name
            } else {
                name
            },
        );
        self.bindings.push((span, value));
        match self.language {
            Language::Python => self.state.set(Slot::Variable(name), Some(value)),
            _ => self.state.declare(name, value),
        }
    }

    pub(super) fn declare(&mut self, node: NodeId) -> Value<'a> {
        let Kind::Let { pattern, ty, value: initial, otherwise, .. } = self.body.kind(node) else {
            return Value::unknown();
        };
        let name = match pattern {
            Pattern::Bind { name, .. } => name.as_str(),
            _ => "",
        };
        let mut declared =
            ty.as_ref().map_or_else(Value::unknown, |ty| self.declared(ty, DecidedBy::Local, name));
        let value = match *initial {
            Some(initial) => {
                let value = self.eval_for(name, initial);
                if declared.library == Some(Library::Triton) {
                    if declared.width.is_some_and(Width::is_wide)
                        && !value.width.is_some_and(Width::is_wide)
                    {
                        self.drafts
                            .idle_widenings
                            .extend(ty.iter().map(|ty| (ty.span, IdleWideningKind::TritonLocal)));
                    }
                    declared = Value::unknown();
                }
                Value { definition: Some(initial), ..self.pass(initial, value, declared) }
            }
            None => Value { identity: identify(node), ..declared },
        };
        otherwise.inspect(|otherwise| _ = self.aside(|this| this.eval(*otherwise)));
        self.bind(pattern, value);
        Value::of(Form::Truth)
    }

    pub(super) fn assign(
        &mut self,
        node: NodeId,
        op: Option<BinaryOp>,
        target: NodeId,
        value: NodeId,
    ) -> Value<'a> {
        let name = self.written_name(target).unwrap_or("");
        let Some(op) = op else {
            let new = self.eval_for(name, value);
            let new = self.note_self_addition(node, target, value).unwrap_or(new);
            return self.store(node, target, Value { definition: Some(value), ..new });
        };
        let (amount, old) = (self.eval(value), self.eval(target));
        let mut new = self.arithmetic(node, op, old, amount);
        if op == BinaryOp::Add {
            new = self.accumulate(node, old, amount, new);
        }
        if op == BinaryOp::Mul
            && old.width.is_some_and(Width::is_narrow)
            && let Some(context) = self.loops.last()
        {
            let items = Value {
                name: if mentions(amount.name, "shape dims") { amount.name } else { context.items },
                ..amount
            };
            let all = self.product_of_all(node, &items, old);
            if all.trail.product.is_some() {
                self.product_of(&new).into_iter().for_each(|step| step.factors.clear());
                new = all;
            }
        }
        // In place, a number keeps its type.
        if old.width.is_some() {
            let range = if new.range.fits(old.unbounded().range) {
                new.range
            } else {
                old.unbounded().range
            };
            new = Value { width: old.width, decided: old.decided, range, ..new };
        }
        self.store(node, target, Value { definition: Some(node), ..new })
    }

    /// The name of the variable, field or container that an assignment writes.
    pub(super) fn written_name(&self, target: NodeId) -> Option<&'a str> {
        match self.body.kind(target) {
            Kind::Index { index, .. } if let Kind::Str(key) = self.body.kind(*index) => Some(key),
            Kind::Path { name, .. } | Kind::Field { name, .. } => Some(name),
            Kind::Index { base: inner, .. } | Kind::Unary { operand: inner, .. } => {
                self.written_name(*inner)
            }
            _ => None,
        }
    }

    fn store(&mut self, node: NodeId, target: NodeId, value: Value<'a>) -> Value<'a> {
        let body = self.body;
        if let Kind::Tuple(targets) | Kind::List(targets) = body.kind(target) {
            let definitions = match value.definition.map(|definition| body.kind(definition)) {
                Some(Kind::Tuple(parts)) => parts.as_slice(),
                _ => &[],
            };
            for (at, target) in targets.iter().enumerate() {
                let part = self.unpacked(value, at);
                let identity =
                    if part.identity == 0 { identify((value.identity, at)) } else { part.identity };
                self.store(
                    node,
                    *target,
                    Value { definition: definitions.get(at).copied(), identity, ..part },
                );
            }
            return value;
        }
        // A compound assignment has read its target already.
        let old =
            if self.value(target).identity == 0 { self.eval(target) } else { self.value(target) };
        let is_element = match body.kind(target) {
            Kind::Field { name, .. } => name == "value" && old.library == Some(Library::Standard),
            other => matches!(other, Kind::Index { .. }),
        };
        let mut new = match self.language {
            Language::Python if is_element && old.width.is_some() && old.library.is_some() => {
                self.convert(node, value, old)
            }
            Language::Python => value,
            _ => {
                self.infer(&old, &value);
                Value { definition: value.definition, ..self.pass(node, value, old.unbounded()) }
            }
        };
        let name = self.written_name(target).unwrap_or(old.name);
        self.note_name(&new, name);
        new = self.named(new, name);
        new.trail.open = new.trail.open.or(old.trail.open);
        new.trail.is_stored = !matches!(body.kind(target), Kind::Path { .. })
            || (old.trail.is_stored && self.language != Language::Python);
        new.identity = if new.identity == 0 { identify(node) } else { new.identity };
        match body.kind(target) {
            Kind::Path { name, .. }
                if self.language == Language::Python
                    || self.state.get(Slot::Variable(name)).is_some() =>
            {
                self.state.set(Slot::Variable(name), Some(new));
                self.values[target.index()] = new;
            }
            Kind::Field { base, name, .. } => {
                let base = self.value(*base);
                self.state.set(Slot::Member(identify((base.identity, name.as_str()))), Some(new));
                if let Form::Record(record, _) = base.form {
                    self.note_field(record, name, new);
                }
            }
            Kind::Index { base, .. } if self.language == Language::Python => {
                let container = self.value(*base);
                let added = if container.width.is_some() {
                    Value { trail: Default::default(), ..new }
                } else {
                    new
                };
                self.update(*base, self.query.holding(container, &added));
            }
            _ => {}
        }
        new
    }

    /// Replaces what is known of the variable or attribute that a node reads.
    pub(super) fn update(&mut self, node: NodeId, value: Value<'a>) {
        match self.body.kind(node) {
            Kind::Path { name, .. } if self.state.get(Slot::Variable(name)).is_some() => {
                self.state.set(Slot::Variable(name), Some(value))
            }
            Kind::Field { base, name, .. } => {
                self.state.set(
                    Slot::Member(identify((self.value(*base).identity, name.as_str()))),
                    Some(value),
                );
            }
            _ => {}
        }
    }

    /// A value goes into a field. Python declares no widths, so other methods learn them from here.
    pub(super) fn note_field(
        &mut self,
        record: Found<'a, Record>,
        name: &'a str,
        value: Value<'a>,
    ) {
        if record
            .item
            .attributes
            .iter()
            .any(|attribute| SERIALIZED_RECORDS.contains(&last_segment(attribute)))
        {
            self.note_written(&value);
        }
        if self.language != Language::Python || !self.file.is_checked() {
            return;
        }
        let known = self.member(record, &[], name);
        let value = match known.library {
            // A Python int in a JAX pytree becomes an array of the default dtype once it is traced.
            Some(Library::Jax)
                if value.is_plain()
                    && value.is_constant()
                    && let Some(node) = value.definition =>
            {
                self.defaulted(
                    node,
                    Library::Jax,
                    value.name == super::FLOAT_LITERAL,
                    Value::plain(),
                )
            }
            _ => value,
        };
        let is_replaced =
            known.width.is_none() || value.width.is_some_and(|width| Some(width) != known.width);
        if is_replaced && (value.is_typed() || value.library.is_some()) {
            let value = if known.width.is_some() { self.query.join(known, value) } else { value };
            let value = self.query.map_core(value.detached(), |core| core.detached().unbounded());
            self.query.attributes.borrow_mut().insert((&record.item.name, name), value);
        }
    }

    pub(super) fn construct(&mut self, ty: &'a Type, fields: &'a [Arg]) -> Value<'a> {
        let target = self.declared(ty, DecidedBy::Cast, "");
        let is_message =
            ty.name().is_some_and(|name| mentions(name, "header msg message proto footer"));
        for (at, arg) in fields.iter().enumerate() {
            let record = match target.form {
                Form::Record(record, arguments) => Some((record, arguments)),
                _ => None,
            };
            let positional = record
                .and_then(|(record, _)| record.item.fields.get(at))
                .map(|field| field.name.as_str());
            let name = arg.name.as_deref().or(positional).filter(|_| !arg.is_spread).unwrap_or("");
            let mut value = self.eval_for(name, arg.value);
            if target.width.is_some() {
                return self.convert(arg.value, value, target);
            }
            if let Some((record, arguments)) = record {
                value = self.pass(arg.value, value, self.member(record, arguments, name));
                self.note_field(record, name, value);
            }
            self.note_name(&value, name);
            if is_message {
                self.note_written(&value);
            }
        }
        target
    }

    pub(super) fn give_back(&mut self, mut value: Value<'a>, node: NodeId) {
        if let Some(function) = self.function.filter(|_| self.closures == 0) {
            if let Some(ty) = &function.returns {
                value =
                    self.pass(node, value, self.declared(ty, DecidedBy::Return, &function.name));
            }
            self.note_name(&value, &function.name);
            self.note_returned(node, &function.name, &value);
        }
        self.returns = Some(self.returns.map_or(value, |earlier| self.query.join(earlier, value)));
    }
}
