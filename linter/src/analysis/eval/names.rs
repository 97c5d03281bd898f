//! Variables, constants, fields and elements.

use super::Evaluator;
use super::state::Slot;
use crate::analysis::candidates::Sinks;
use crate::analysis::resolve::{Definition, Found};
use crate::analysis::value::{DecidedBy, Form, Trail, Value, identify};
use crate::domain::size::{Origin, Shape};
use crate::domain::{Doubt, Library, Range};
use crate::ir::{Kind, NodeId, Record};
use crate::library::words::last_segment;
use crate::library::{kernels, numbers};

impl<'a> Evaluator<'_, 'a> {
    /// The value as known by a name.
    pub(super) fn named(&self, mut value: Value<'a>, name: &'a str) -> Value<'a> {
        if value.is_scalar() && !value.is_constant() && !name.is_empty() {
            let is_named = |size: crate::domain::size::Size| matches!(size.form, Shape::Named(it, _) if it == name);
            if !value.size.is_some_and(is_named) {
                value.size = Some(self.query.term(Shape::Named(name, self.query.own_size(&value))));
            }
        }
        Value { name, ..value }
    }

    pub(super) fn path(&mut self, node: NodeId, path: &'a str) -> Value<'a> {
        if let Some(local) = self.local(path) {
            return local;
        }
        let name = last_segment(path);
        let generics = self.function.map_or(&[][..], |function| &function.generics);
        if let Some(at) = generics.iter().position(|generic| generic == path) {
            return self.generic_value(at, name);
        }
        if self.dialect.has_implicit_receiver
            && let Some(receiver) = self.local("self")
            && let Form::Record(record, _) = receiver.form
            && self.query.resolver.field(record, path).is_some()
        {
            return self.field(node, receiver, path);
        }
        if self.is_device
            && let Some((builtin, axis)) = kernels::builtin(name)
        {
            return self.builtin(node, builtin, axis);
        }
        let value = match self.file.import(path) {
            Some(imported) if self.dialect.is_dynamic => self.symbol(node, imported),
            _ if self.dialect.is_dynamic => {
                self.global(node, path).unwrap_or_else(|| Value::of(Form::Symbol(path)))
            }
            _ => self
                .type_limit(node, path)
                .or_else(|| self.global(node, path))
                .unwrap_or_else(Value::unknown),
        };
        self.named(Value { identity: identify(path), ..value }, name)
    }

    /// A template's or a generic's constant.
    fn generic_value(&self, at: usize, name: &'a str) -> Value<'a> {
        let bounds = self.function.iter().flat_map(|function| &function.bounds);
        let ty = bounds.into_iter().find(|(bound, _)| bound == name).map(|(_, ty)| ty);
        let declared =
            ty.map_or_else(Value::unknown, |ty| self.declared(ty, DecidedBy::Parameter, name));
        let identity = self.identity(name);
        let value = match self.generics.get(at).filter(|given| given.is_constant()) {
            Some(given) => Value { range: given.range, ..declared },
            None => Value {
                size: Some(self.query.dimension(Origin::CompileTime, "", identity)),
                ..declared
            },
        };
        self.named(Value { identity, ..value }, name)
    }

    /// `u32::MAX`, `INT_MAX`.
    fn type_limit(&self, node: NodeId, path: &'a str) -> Option<Value<'a>> {
        let width = match path.strip_suffix(".MAX") {
            Some(ty) => {
                let context = self.context(DecidedBy::Cast, "");
                self.query.named_type(ty, self.body.span(node), context).width?
            }
            None => numbers::c_maximum(path)?,
        };
        Some(Value { width: Some(width), ..Value::constant(width.max()) })
    }

    /// What a name that is no variable may stand for.
    pub(super) fn definitions(&self, path: &'a str) -> Vec<Definition<'a>> {
        let member =
            path.strip_prefix("Self.").or(self.dialect.has_implicit_receiver.then_some(path));
        let members = member.map(|name| self.query.own_members(self.file, self.owner, name));
        members
            .filter(|members| !members.is_empty())
            .unwrap_or_else(|| self.query.resolver.lookup(self.file, path).to_vec())
    }

    fn global(&mut self, node: NodeId, path: &'a str) -> Option<Value<'a>> {
        // Many functions of a file may each have a nested one of this name.
        let is_nested = |other: &Found<'a, crate::ir::Function>| {
            self.function.is_some_and(|it| it.span.contains(other.item.span))
                && other.item.span.end <= self.body.span(node).start
        };
        let nested =
            self.dialect.is_dynamic.then(|| self.file.functions(path).filter(is_nested).last());
        match nested.flatten() {
            Some(function) => Some(Value::of(Form::Function(function))),
            None => {
                let all = self.definitions(path);
                // A function's own constant hides its namesakes.
                let is_own = |it: &&Definition| match (it, self.function) {
                    (Definition::Constant(it), Some(own)) => {
                        std::ptr::eq(it.file, self.file) && own.span.contains(it.item.span)
                    }
                    _ => false,
                };
                self.defined(all.iter().find(is_own).map_or(&all, std::slice::from_ref))
            }
        }
    }

    pub(super) fn defined(&self, definitions: &[Definition<'a>]) -> Option<Value<'a>> {
        let values = definitions.iter().take(4).filter_map(|definition| match *definition {
            Definition::Constant(constant) => Some(self.query.constant(constant)),
            Definition::Function(function) => Some(Value::of(Form::Function(function))),
            Definition::Record(record) => Some(Value::of(Form::Record(record, &[]))),
            Definition::Alias(_) | Definition::Macro(_) => None,
        });
        values.reduce(|all, value| self.query.join(all, value))
    }

    /// A Python name from outside the file, with its import alias expanded.
    fn symbol(&self, node: NodeId, path: &'a str) -> Value<'a> {
        if path == "jax.config.jax_enable_x64" {
            let range = Range::exactly(self.query.assumptions.jax_x64.into());
            return Value { range, ..Value::of(Form::Truth) };
        }
        let dtype = numbers::library_member(path).and_then(|(library, name)| {
            Some((library, name, numbers::dtype(Some(library), name)?))
        });
        let Some((library, name, width)) = dtype else { return Value::of(Form::Symbol(path)) };
        let span = self.body.span(node);
        let is_attribute = matches!(self.body.kind(node), Kind::Field { .. });
        let wide = match library {
            Library::Standard => "c_int64",
            _ if name.starts_with(char::is_uppercase) => "Int64",
            _ => "int64",
        };
        let widening = is_attribute.then(|| (span.last_bytes(name.len()), wide));
        let decided = self.written_dtype(span, widening);
        Value { width: Some(width), library: Some(library), decided, ..Value::of(Form::Dtype) }
    }

    /// Reads the other file behind an imported Python name, now that its value matters.
    pub(super) fn forced(&mut self, node: NodeId, value: Value<'a>) -> Value<'a> {
        let (Form::Symbol(path) | Form::Pending(path)) = value.form else { return value };
        let found = self.defined(&self.query.resolver.lookup_expanded(self.file, path));
        let found = match (value.form, found.map(|found| found.form)) {
            (Form::Pending(_), Some(Form::Function(function))) => self.follow(node, function, None),
            (Form::Pending(_), _) => None,
            _ => found,
        };
        found.map_or(value, |found| Value {
            identity: value.identity,
            ..self.named(found.detached(), value.name)
        })
    }

    pub(super) fn field(&mut self, node: NodeId, base: Value<'a>, name: &'a str) -> Value<'a> {
        let identity = identify((base.identity, name));
        if let Some(assigned) = self.state.get(Slot::Member(identity)) {
            return assigned.handed_over();
        }
        let mut value = match base.form {
            Form::Pointer(inner) if !self.dialect.is_dynamic => {
                return self.field(node, Value { identity: base.identity, ..*inner }, name);
            }
            Form::Grid(axes) if let Some(axis) = kernels::grid_axis(name) => {
                return axes[axis].handed_over();
            }
            Form::Tuple(parts) if let Ok(at) = name.parse::<usize>() => {
                return parts.get(at).map_or_else(Value::unknown, |part| part.handed_over());
            }
            Form::Tuple([first, _]) if name == "first" => return first.handed_over(),
            Form::Tuple([_, second]) if name == "second" => return second.handed_over(),
            Form::Symbol(path) => self.symbol(node, self.query.resolver.join(path, name)),
            Form::Record(record, _)
                if let Some(value) = self.read_property(node, record, base, name) =>
            {
                return value;
            }
            Form::Record(record, arguments) => self.member(record, arguments, name),
            _ if matches!(name, "value" | "data") && base.library.is_some() => {
                return Value { identity, ..base };
            }
            _ if let Some(property) = self.property(&base, name) => return property,
            _ => self.namesake_field(name),
        };
        (value.trail.is_stored, value.trail.is_parameter) = (true, false);
        value.is_volatile |= base.is_volatile;
        if value.size.is_none() && value.is_scalar() {
            value.size = Some(self.query.dimension(Origin::Field, "", identity));
        }
        if matches!(value.form, Form::Pointer(_) | Form::Sequence(_)) {
            value.trail.base = name;
        }
        let is_numbered = name.starts_with(|c: char| c.is_ascii_digit());
        self.named(Value { identity, ..value }, if is_numbered { base.name } else { name })
    }

    /// A field of an object whose type is out of sight may be the one of that name in this file.
    fn namesake_field(&self, name: &'a str) -> Value<'a> {
        let declared = self
            .query
            .only_field(name)
            .map(|(record, field)| self.query.field_type(record, field, &[]));
        match declared.filter(|it| it.is_narrow() && it.doubt.is_none()) {
            Some(narrow) => Value { doubt: Some(Doubt::Operand), ..narrow }.unbounded(),
            None => Value::unknown(),
        }
    }

    pub(super) fn member(
        &self,
        record: Found<'a, Record>,
        arguments: &'a [Value<'a>],
        name: &'a str,
    ) -> Value<'a> {
        if let Some(assigned) =
            self.query.attributes.borrow().get(&(record.item.name.as_str(), name))
        {
            return *assigned;
        }
        let field = match self.dialect.is_dynamic {
            // A base class in another file is not worth reading for a Python attribute.
            true => record.item.fields.iter().find(|it| it.name == name).map(|it| (record, it)),
            false => self.query.resolver.field(record, name),
        };
        let Some((Found { file, item }, field)) = field else { return Value::unknown() };
        let arguments = if std::ptr::eq(item, record.item) { arguments } else { &[] };
        let declared = self.query.field_type(Found { file, item }, field, arguments);
        match &field.default {
            Some(default) if self.dialect.is_dynamic => {
                let default = self.query.initializer(file, Some(&item.name), default);
                if default.is_typed() { default.unbounded() } else { declared }
            }
            _ => declared,
        }
    }

    pub(super) fn index(&mut self, node: NodeId, base: NodeId, index: NodeId) -> Value<'a> {
        let (container, position) = (self.eval(base), self.eval(index));
        let identity = identify((container.identity, position.identity));
        match (container.form, self.body.kind(index)) {
            (Form::Extents(tensor), Kind::Range { .. }) => {
                let trail = Trail { is_slice: true, ..container.trail };
                return Value { trail, identity, form: Form::Extents(tensor), ..container };
            }
            (Form::Extents(tensor), _) if !container.trail.is_slice => {
                return self.extent(tensor, position.range.constant(), 0);
            }
            (Form::Strides(tensor), _) => return self.stride(tensor, position.range.constant()),
            // `[:, None]` only adds an axis.
            (_, Kind::Tuple(_) | Kind::Null) if self.is_device && self.dialect.is_dynamic => {
                return Value { definition: None, ..container };
            }
            (_, Kind::Range { .. }) => {
                position.sink(Sinks::INDEX);
                self.bound(
                    length_of(identity),
                    Range::at_most(position.core().range.high.saturating_add(1)),
                    None,
                );
                let trail = Trail { is_slice: true, shape: 0, ..container.trail };
                let has_end = matches!(self.body.kind(index), Kind::Range { end: Some(_), .. });
                let axes = if has_end { position.axes } else { &[] };
                return Value { identity, definition: None, trail, axes, ..container };
            }
            _ => {}
        }
        self.use_as_position(node, &container, &position);
        let part = match (container.form, position.range.constant(), position.form) {
            (Form::Tuple(parts), Some(at), _) => usize::try_from(at)
                .ok()
                .and_then(|at| parts.get(at))
                .map_or_else(Value::unknown, |part| part.handed_over()),
            (_, _, Form::Text(key)) => match self.state.get(Slot::Member(identity)) {
                Some(known) => return known.handed_over(),
                None if container.is_scalar()
                    && let Some(column) = self.query.columns.borrow().get(key) =>
                {
                    self.named(*column, key)
                }
                None => self.named(
                    Value { size: None, name: "", ..self.at_key(self.element(container), key) },
                    key,
                ),
            },
            _ => self.element(container),
        };
        let is_scalar_index = position.is_plain() || position.library.is_none();
        let has_axes = part.has_axes.filter(|has_axes| {
            if *has_axes { !is_scalar_index } else { container.library.is_none() }
        });
        Value { identity, has_axes, ..part }
    }

    /// What indexing or dereferencing gives.
    pub(super) fn element(&self, container: Value<'a>) -> Value<'a> {
        let mut element = match container.form {
            Form::Extents(tensor) => return self.extent(tensor, None, 0),
            Form::Strides(tensor) => return self.stride(tensor, None),
            Form::Named([first, ..]) => *first,
            Form::Scalar | Form::Pending(_) => {
                // The container's own name would say what a number of that name counts.
                let size = container.size.map(|size| match size.form {
                    Shape::Named(_, inner) => inner,
                    _ => size,
                });
                Value { size, axes: container.axes.get(1..).unwrap_or(&[]), ..container }
            }
            Form::Symbol(_) | Form::Named(..) => Value::unknown(),
            _ => container
                .inner()
                .map_or_else(Value::unknown, |inner| self.query.holding(*inner, &container)),
        };
        let is_data = element.width.is_some_and(|width| width.bits() == 8);
        if element.is_scalar() && !element.is_constant() && !is_data {
            let origin = if self.is_device { Origin::Loaded } else { Origin::Unknown };
            let own =
                element.size.unwrap_or_else(|| self.query.dimension(origin, container.name, 0));
            element.size = Some(match container.name {
                "" => own,
                name => self.query.term(Shape::Element(name, own)),
            });
        }
        element.trail.is_stored |=
            container.trail.is_stored || matches!(container.form, Form::Map(..));
        element.trail.open = element.trail.open.or(container.trail.open);
        element.trail.is_small_buffer |= container.trail.is_small_buffer;
        (element.trail.is_parameter, element.trail.shape) = (false, 0);
        element.trail.base = if element.is_scalar() { "" } else { container.trail.base };
        Value { name: container.name, identity: 0, definition: None, ..element }
    }

    /// What a loop over it gives.
    pub(super) fn iterated(&self, items: Value<'a>) -> Value<'a> {
        match items.form {
            Form::Map(key, _) if self.dialect.is_dynamic => *key,
            Form::Map(key, _) => self.pair(*key, self.element(items)),
            _ => self.handed_out(&items, self.element(items)),
        }
    }

    pub(super) fn pair(&self, first: Value<'a>, second: Value<'a>) -> Value<'a> {
        Value::of(Form::Tuple(self.query.alloc_all(&[first, second])))
    }
}

/// The identity of a collection's length.
pub(super) fn length_of(collection: u64) -> u64 {
    identify(("length", collection))
}
