//! Declarations, assignments, constructions and returns.

use super::state::Slot;
use super::{Evaluator, FLOAT_LITERAL};
use crate::Span;
use crate::analysis::candidates::Sinks;
use crate::analysis::resolve::Found;
use crate::analysis::sites::IdleWideningKind;
use crate::analysis::value::{DecidedBy, Decision, Form, Value, identify};
use crate::domain::{Library, Range, Width};
use crate::ir::{Arg, BinaryOp, Kind, NodeId, Pattern, Record, Type, UnaryOp};
use crate::library::calls::{is_message, is_serialized};
use crate::library::kernels;
use crate::library::words::last_segment;

impl<'a> Evaluator<'_, 'a> {
    /// Evaluates an expression that is about to be given a name.
    pub(super) fn eval_for(&mut self, name: &'a str, node: NodeId) -> Value<'a> {
        let value = self.eval(node);
        if !name.is_empty() {
            value.christen(name);
            self.note_carried_total(node, name, None);
        }
        value
    }

    fn christen(&mut self, value: &Value<'a>, name: &'a str) {
        value.christen(name);
        let last = self.notes.wraps.last_mut().filter(|last| last.destination.is_empty());
        last.filter(|_| value.trail.sentinel.is_some())
            .into_iter()
            .for_each(|last| last.destination = name);
    }

    pub(super) fn bind(&mut self, pattern: &'a Pattern, value: Value<'a>) {
        let part = |at: usize, part: Value<'a>| Value {
            identity: if part.identity == 0 {
                identify((value.identity, "part", at))
            } else {
                part.identity
            },
            definition: None,
            ..part
        };
        match pattern {
            Pattern::Bind { name, span } => self.bind_name(name, *span, value),
            Pattern::Tuple(patterns) => {
                for (at, pattern) in patterns.iter().enumerate() {
                    self.bind(pattern, part(at, self.unpacked(value, at, patterns.len())));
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
                    self.bind(pattern, if is_wrapper { value } else { part(at, member) });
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

    fn unpacked(&self, value: Value<'a>, at: usize, count: usize) -> Value<'a> {
        match value.form {
            // A starred part stands for several.
            Form::Tuple(parts) if parts.len() < count => Value::unknown(),
            Form::Tuple(parts) => {
                let is_written_here = self
                    .definition(&value)
                    .is_some_and(|it| matches!(self.body.kind(it), Kind::Tuple(_)));
                parts.get(at).map_or_else(Value::unknown, |part| {
                    if is_written_here { *part } else { part.handed_over() }
                })
            }
            Form::Extents(tensor) if !value.trail.is_slice => {
                self.extent(tensor, Some(at as i128), count)
            }
            Form::Strides(tensor) => {
                self.stride(tensor, Some(if at + 1 == count { -1 } else { at as i128 }))
            }
            Form::Sequence(_) | Form::Extents(_) => self.element(value),
            Form::Scalar if value.library == Some(Library::NumPy) => self.element(value),
            _ => Value::unknown(),
        }
    }

    fn bind_name(&mut self, name: &'a str, span: Span, mut value: Value<'a>) {
        self.christen(&value, name);
        // A Rust closure's parameter may be a reference into a map.
        value.trail.is_stored &= self.closures > 0 || !value.is_scalar();
        let is_stand_in = name.len() == 1 && value.name.len() > 1 && self.closures > 0;
        let value = if is_stand_in { value } else { self.named(value, name) };
        self.bindings.push((span, value));
        match self.dialect.is_dynamic {
            true => self.state.set(self.variable(name), Some(value)),
            false => self.state.declare(self.variable(name), value),
        }
    }

    pub(super) fn declare(&mut self, node: NodeId) -> Value<'a> {
        let Kind::Let { pattern, ty, value: initial, otherwise, is_shared_memory } =
            self.body.kind(node)
        else {
            return Value::unknown();
        };
        let name = match pattern {
            Pattern::Bind { name, .. } => name.as_str(),
            _ => "",
        };
        let mut declared =
            ty.as_ref().map_or_else(Value::unknown, |ty| self.declared(ty, DecidedBy::Local, name));
        let mut value = match *initial {
            Some(initial) => {
                let value = self.eval_for(name, initial);
                if declared.library == Some(Library::Triton) {
                    let is_wide = |value: &Value| value.width.is_some_and(Width::is_wide);
                    if let Some(ty) = ty.as_ref().filter(|_| is_wide(&declared) && !is_wide(&value))
                    {
                        self.note_idle(ty.span, IdleWideningKind::TritonLocal);
                    }
                    declared = Value::unknown();
                }
                Value { definition: Some(initial), ..self.pass(initial, value, declared) }
            }
            None if let Form::Grid(_) = declared.form => self.grid(&[]),
            None => Value { identity: self.identity(node), ..declared },
        };
        // A kernel's own arrays live in registers or in shared memory.
        let is_array = self.is_device && matches!(declared.form, Form::Sequence(_));
        value.trail.is_small_buffer |= *is_shared_memory || is_array;
        otherwise.inspect(|otherwise| _ = self.aside(|this| this.eval(*otherwise)));
        // What `auto` deduces from a literal is decided here.
        if let (Pattern::Bind { span, .. }, None, true) =
            (pattern, value.decided, value.is_narrow() && value.is_constant())
        {
            let (file, span, by) = (self.file, *span, DecidedBy::Cast);
            value.decided =
                Some(self.query.alloc(Decision { file, span, by, name, widening: None }));
        }
        self.bind(pattern, value);
        // A reference to a field is that field.
        let is_borrow =
            |node| matches!(self.body.kind(node), Kind::Unary { op: UnaryOp::AddressOf, .. });
        if value.trail.is_stored
            && value.is_scalar()
            && !name.is_empty()
            && initial.is_some_and(is_borrow)
        {
            self.state.set(self.variable(name), Some(value));
        }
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
            let new = match self.own_factors(node) {
                Some((own, amount)) => {
                    self.multiply_up(value, self.value(own), self.value(amount), new)
                }
                None => self.note_self_addition(node, target, value).unwrap_or(new),
            };
            return self.store(node, target, Value { definition: Some(value), ..new });
        };
        let (amount, old) = (self.eval(value), self.eval(target));
        let mut new = self.arithmetic(node, op, old, amount);
        match op {
            BinaryOp::Add => new = self.accumulate(node, old, amount, new),
            BinaryOp::Mul => new = self.multiply_up(node, old, amount, new),
            BinaryOp::Sub if old.trail.is_stored => _ = self.notes.shrunk.insert(old.name),
            _ => {}
        }
        // In place, a number keeps its type. In a kernel, Python's `+=` makes a new one.
        let is_new = self.dialect.is_dynamic && self.is_device;
        if old.width.is_some()
            && !is_new
            && (new.trail.is_total || !self.dialect.converts_implicitly)
        {
            let own = old.unbounded().range;
            new = Value {
                range: if new.range.fits(own) { new.range } else { own },
                ..new.typed_as(&old)
            };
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

    fn store_parts(&mut self, node: NodeId, targets: &[NodeId], value: Value<'a>) {
        let definitions = match self.definition(&value).map(|definition| self.body.kind(definition))
        {
            Some(Kind::Tuple(parts)) => parts.as_slice(),
            _ => &[],
        };
        let mut sizes = Vec::new();
        for (at, target) in targets.iter().enumerate() {
            let part = self.unpacked(value, at, targets.len());
            let identity =
                if part.identity == 0 { identify((value.identity, at)) } else { part.identity };
            let stored = self.store(
                node,
                *target,
                Value { definition: definitions.get(at).copied(), identity, ..part },
            );
            sizes.push(self.query.size(&stored));
        }
        let is_plain = |target: &NodeId| self.body.kind(*target).name().is_some();
        if let Form::Extents(tensor) = value.form
            && !value.trail.is_slice
            && targets.iter().all(is_plain)
        {
            self.learn_axes(tensor, &sizes);
        }
    }

    fn store(&mut self, node: NodeId, target: NodeId, value: Value<'a>) -> Value<'a> {
        let body = self.body;
        if let Kind::Tuple(targets) | Kind::List(targets) = body.kind(target) {
            self.store_parts(node, targets, value);
            return value;
        }
        // A compound assignment has read its target already.
        let is_read = matches!(body.kind(node), Kind::Assign { op: Some(_), .. });
        let old = if is_read { self.value(target) } else { self.eval(target) };
        let is_element = match body.kind(target) {
            Kind::Field { name, .. } => name == "value" && old.library == Some(Library::Standard),
            other => matches!(other, Kind::Index { .. }),
        };
        let mut new = if !self.dialect.is_dynamic {
            self.infer(&old, &value);
            Value { definition: value.definition, ..self.pass(node, value, old.unbounded()) }
        } else if is_element && old.width.is_some() && old.library.is_some() {
            self.convert(node, value, old)
        } else {
            value
        };
        let name = self.written_name(target).unwrap_or(old.name);
        self.christen(&new, name);
        new = self.named(new, name);
        new.trail.open = new.trail.open.or(old.trail.open);
        new.trail.is_stored = !matches!(body.kind(target), Kind::Path { .. })
            || (old.trail.is_stored && !self.dialect.is_dynamic);
        if new.trail.is_stored {
            new.sink(Sinks::FIELD);
        }
        new.identity = if new.identity == 0 { self.identity(node) } else { new.identity };
        match body.kind(target) {
            Kind::Path { name, .. } if self.dialect.is_dynamic || self.local(name).is_some() => {
                self.state.set(self.variable(name), Some(new));
                self.values[target.index()] = new;
            }
            Kind::Path { name, .. } if let Some(own) = self.local("self") => {
                self.state.set(Slot::Member(identify((own.identity, name.as_str()))), Some(new));
            }
            Kind::Field { base, name, .. } => self.store_field(node, *base, name, new),
            Kind::Index { base, index } if self.dialect.is_dynamic => {
                let container = self.value(*base);
                let added = if container.width.is_some() {
                    Value { trail: Default::default(), ..new }
                } else {
                    new
                };
                let key = if let Form::Text(key) = self.value(*index).form { key } else { "" };
                self.update(*base, self.keyed(container, key, &added));
            }
            _ => {}
        }
        new
    }

    fn store_field(&mut self, node: NodeId, base: NodeId, name: &'a str, new: Value<'a>) {
        let owner = self.value(base);
        if let (Form::Grid(axes), Some(axis)) = (owner.form, kernels::grid_axis(name)) {
            let mut axes = *axes;
            axes[axis] = self.grid_extent(node, new);
            return self.update(base, Value { form: Form::Grid(self.query.alloc(axes)), ..owner });
        }
        if kernels::GRID_FIELDS.contains(&name) {
            self.note_grid(node, "", &new);
        }
        self.state.set(Slot::Member(identify((owner.identity, name))), Some(new));
        if let Form::Record(record, _) = owner.core().form {
            self.note_field(record, name, new);
        }
    }

    /// Replaces what is known of the variable or attribute that a node reads.
    pub(super) fn update(&mut self, node: NodeId, value: Value<'a>) {
        match self.body.kind(node) {
            Kind::Path { name, .. } if self.local(name).is_some() => {
                self.state.set(self.variable(name), Some(value))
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
        value.sink(if is_serialized(&record.item.attributes) {
            Sinks::FORMAT
        } else {
            Sinks::FIELD
        });
        if !self.dialect.is_dynamic || !self.is_charged {
            return;
        }
        let known = self.member(record, &[], name);
        let value = match (known.library, self.definition(&value)) {
            // A Python int in a JAX pytree becomes an array of the default dtype once it is traced.
            (Some(Library::Jax), Some(node)) if value.is_plain() && value.is_constant() => {
                self.defaulted(node, Library::Jax, value.name == FLOAT_LITERAL, Value::constant(0))
            }
            _ => value,
        };
        let is_replaced =
            known.width.is_none() || value.width.is_some_and(|width| Some(width) != known.width);
        if is_replaced && (value.is_typed() || value.library.is_some() || value.is_full_range()) {
            let value = if known.width.is_some() { self.query.join(known, value) } else { value };
            let lasting = |core: Value<'a>| Value { size: None, ..core.detached().unbounded() };
            let value = self.query.map_core(value.detached(), lasting);
            self.query.attributes.borrow_mut().insert((&record.item.name, name), value);
        }
    }

    pub(super) fn construct(&mut self, ty: &'a Type, fields: &'a [Arg]) -> Value<'a> {
        let mut target = self.declared(ty, DecidedBy::Cast, "");
        if let Form::Grid(_) = target.form {
            let extents: Vec<_> =
                fields.iter().map(|arg| (arg.value, self.eval(arg.value))).collect();
            return self.grid(&extents);
        }
        target.identity = self.identity(ty.span);
        target.name = ty.name().filter(|_| fields.is_empty()).map_or("", last_segment);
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
            if kernels::GRID_FIELDS.contains(&name) {
                self.note_grid(arg.value, "", &value);
            }
            if let Some((record, arguments)) = record {
                value = self.pass(arg.value, value, self.member(record, arguments, name));
                self.note_field(record, name, value);
                if value.is_scalar() {
                    let mut member = self.named(value.handed_over(), name);
                    member.trail.is_stored = true;
                    // Code out of sight may assign it, so only its size is kept.
                    member = Value {
                        identity: 0,
                        size: Some(self.query.size(&member)),
                        ..member.unbounded()
                    };
                    self.state.set(Slot::Member(identify((target.identity, name))), Some(member));
                }
            }
            value.christen(name);
            target = self.keyed(target, name, &value);
            value.sink(if ty.name().is_some_and(is_message) {
                Sinks::FORMAT
            } else {
                Sinks::FIELD
            });
        }
        target
    }

    pub(super) fn give_back(&mut self, mut value: Value<'a>, node: NodeId) {
        if let Some(function) = self.function.filter(|_| self.closures == 0) {
            if let Some(ty) = &function.returns {
                value =
                    self.pass(node, value, self.declared(ty, DecidedBy::Return, &function.name));
            }
            let parts = if let Form::Tuple(parts) = value.form {
                parts
            } else {
                std::slice::from_ref(&value)
            };
            let own = parts
                .iter()
                .flat_map(Value::tracks)
                .filter(|track| track.salt == self.salt || self.depth == 0);
            own.for_each(|track| track.sink(Sinks::RETURN));
            value.christen(&function.name);
            self.note_returned(node, &function.name, &value);
        }
        self.returns = Some(self.returns.map_or(value, |earlier| self.join(earlier, value)));
    }
}
