//! Variables, constants, fields and elements, and what their names add to what is known of them.

use super::Evaluator;
use super::state::Slot;
use crate::Language;
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::range::Range;
use crate::analysis::resolve::{Definition, Found};
use crate::analysis::value::{DecidedBy, Form, Trail, Value, identify};
use crate::analysis::width::{Library, Width};
use crate::ir::{Kind, NodeId, Record};
use crate::library::numbers;
use crate::library::vocabulary::Wording;
use crate::library::words::{self, is_constant_name, last_segment};

impl<'a> Evaluator<'_, 'a> {
    /// The value as known by a name.
    pub(super) fn named(&self, mut value: Value<'a>, name: &'a str) -> Value<'a> {
        value.name = name;
        value.trail.memory = value.trail.memory.or_else(|| Wording::of(name).memory());
        let Some(by_name) = self.query.name_meaning(name) else { return value };
        self.query.map_core(value, |core| {
            let is_data = core.width.is_some_and(|width| width.bits() == 8) && !by_name.is_id();
            let meaning = if is_data || !core.is_scalar() {
                core.meaning
            } else {
                Some(reconcile(core.meaning, by_name))
            };
            Value { meaning, ..core }
        })
    }

    pub(super) fn path(&mut self, node: NodeId, path: &'a str) -> Value<'a> {
        if let Some(local) = self.state.get(Slot::Variable(path)) {
            return local;
        }
        let name = last_segment(path);
        if self
            .function
            .is_some_and(|function| function.generics.iter().any(|generic| generic == path))
        {
            return Value {
                meaning: Some(Meaning::CAPPED),
                name,
                identity: identify(path),
                ..Value::unknown()
            };
        }
        if self.language == Language::Cpp
            && let Some(receiver) = self.state.get(Slot::Variable("self"))
            && let Form::Record(record, _) = receiver.form
            && self.query.resolver.field(record, path).is_some()
        {
            return self.field(node, receiver, path);
        }
        let value = match self.language {
            Language::Python => match self.file.import(path) {
                Some(imported) => self.symbol(node, imported),
                None => self.global(path).unwrap_or_else(|| Value::of(Form::Symbol(path))),
            },
            _ => self
                .type_limit(node, path)
                .or_else(|| self.global(path))
                .unwrap_or_else(Value::unknown),
        };
        let mut value = self.named(Value { identity: identify(path), ..value }, name);
        if is_constant_name(name) && !value.trail.is_stored {
            // A constant whose value could not be found was chosen by someone who knew its type.
            value.meaning = value.meaning.map(|meaning| meaning.at_most(Basis::Guess));
        }
        value
    }

    /// `u32::MAX`, `INT_MAX`.
    fn type_limit(&self, node: NodeId, path: &'a str) -> Option<Value<'a>> {
        let width = match path.strip_suffix(".MAX") {
            Some(ty) => {
                self.query
                    .named_type(ty, self.body.span(node), self.context(DecidedBy::Cast, ""))
                    .width?
            }
            None => numbers::c_maximum(path)?,
        };
        Some(Value { width: Some(width), ..Value::constant(width.max()) })
    }

    fn global(&mut self, path: &'a str) -> Option<Value<'a>> {
        let member =
            path.strip_prefix("Self.").or((self.language == Language::Cpp).then_some(path));
        let members = member
            .map(|name| self.query.own_members(self.file, self.owner, name))
            .unwrap_or_default();
        self.defined(if members.is_empty() {
            self.query.resolver.lookup(self.file, path)
        } else {
            &members
        })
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
            return Value {
                range: Range::exactly(self.query.assumptions.jax_x64.into()),
                ..Value::of(Form::Truth)
            };
        }
        let dtype = numbers::library_member(path).and_then(|(library, name)| {
            Some((library, name, numbers::dtype(Some(library), name)?))
        });
        let Some((library, name, width)) = dtype else { return Value::of(Form::Symbol(path)) };
        let span = self.body.span(node);
        let is_attribute = matches!(self.body.kind(node), Kind::Field { .. });
        let wide = if library == Library::Standard { "c_int64" } else { "int64" };
        let widening = is_attribute.then(|| (span.last_bytes(name.len()), wide));
        let decided = self.written_dtype(span, widening);
        Value { width: Some(width), library: Some(library), decided, ..Value::of(Form::Dtype) }
    }

    /// Reads the other file behind an imported Python name, now that its value matters.
    pub(super) fn forced(&self, value: Value<'a>) -> Value<'a> {
        let (Form::Symbol(path) | Form::Pending(path)) = value.form else { return value };
        let found = self.defined(&self.query.resolver.lookup_expanded(self.file, path));
        let found = match (value.form, found.map(|found| found.form)) {
            (Form::Pending(_), Some(Form::Function(function))) => {
                self.query.analysis(function).and_then(|callee| callee.returns)
            }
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
            return assigned;
        }
        let mut value = match base.form {
            Form::Pointer(inner) => {
                return self.field(node, Value { identity: base.identity, ..*inner }, name);
            }
            Form::Symbol(path) => self.symbol(node, self.query.resolver.join(path, name)),
            Form::Record(record, arguments) => self.member(record, arguments, name),
            Form::Tuple(parts) => name
                .parse()
                .ok()
                .and_then(|at: usize| parts.get(at).copied())
                .unwrap_or_else(Value::unknown),
            _ => self.property(base, name),
        };
        value.trail.is_stored = !matches!(base.form, Form::Tuple(_));
        value.trail.parameter = None;
        value.is_volatile |= base.is_volatile;
        if matches!(name, "value" | "data") && base.library.is_some() {
            return Value { identity, ..base };
        }
        let is_builtin_axis = self.language == Language::Cpp
            && matches!(name, "x" | "y" | "z")
            && value.width.is_some();
        self.named(
            Value { identity, ..value },
            if is_builtin_axis || name.starts_with(|c: char| c.is_ascii_digit()) {
                base.name
            } else {
                name
            },
        )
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
        let field = match self.language {
            // A base class in another file is not worth reading for a Python attribute.
            Language::Python => record
                .item
                .fields
                .iter()
                .find(|field| field.name == name)
                .map(|field| (record, field)),
            _ => self.query.resolver.field(record, name),
        };
        let Some((Found { file, item }, field)) = field else { return Value::unknown() };
        let arguments = if std::ptr::eq(item, record.item) { arguments } else { &[] };

        let declared = self.query.field_type(Found { file, item }, field, arguments);
        match &field.default {
            Some(default) if self.language == Language::Python => {
                let default = self.query.initializer(file, Some(&item.name), default);
                if default.is_typed() { default.unbounded() } else { declared }
            }
            _ => declared,
        }
    }

    /// Attributes that libraries give their objects.
    fn property(&self, base: Value<'a>, name: &str) -> Value<'a> {
        let measure = |quantity| Value {
            meaning: Some(Meaning::new(quantity, Basis::Source)),
            ..self.pointer_sized()
        };
        match (self.language, name) {
            (Language::Cpp, "x" | "y" | "z") => match base.name {
                "blockIdx" | "gridDim" => Value::number(Width::U32),
                "threadIdx" | "blockDim" => {
                    Value { range: Range::new(0, 1024), ..Value::number(Width::U32) }
                }
                _ => Value::unknown(),
            },
            (_, "st_size") | (Language::Python, "nbytes") => measure(Quantity::Bytes),
            (Language::Python, "size") if base.library.is_some() => measure(Quantity::Elements),
            (Language::Python, "shape") => self.query.sequence(measure(Quantity::Dimension)),
            (Language::Python, "itemsize") => self.size_of(),
            (Language::Python, "dtype") => {
                Value { form: Form::Dtype, meaning: None, trail: Default::default(), ..base }
            }
            (Language::Python, "max") if matches!(base.form, Form::Dtype) => {
                base.width.map_or_else(Value::plain, |width| Value::constant(width.max()))
            }
            (Language::Python, "T") => base,
            _ => Value::unknown(),
        }
    }

    pub(super) fn index(&mut self, base: NodeId, index: NodeId) -> Value<'a> {
        let destination = std::mem::take(&mut self.destination);
        let (container, position) = (self.eval(base), self.eval(index));
        self.destination = destination;
        let identity = identify((container.identity, position.identity));
        if let Kind::Range { .. } = self.body.kind(index) {
            let length = position.core();
            let cap = length.meaning.filter(|meaning| !meaning.is_large() && !meaning.is_guess());
            self.bound(
                length_of(identity),
                Range::at_most(length.range.high.saturating_add(1)),
                cap,
            );
            let trail = Trail { is_slice: true, ..container.trail };
            return Value { identity, definition: None, trail, ..container };
        }
        self.use_as_size(&position);
        let mut part = match (container.form, position.range.constant(), position.form) {
            (Form::Tuple(parts), Some(at), _) => usize::try_from(at)
                .ok()
                .and_then(|at| parts.get(at).copied())
                .unwrap_or_else(Value::unknown),
            (_, _, Form::Text(key)) => {
                self.named(Value { meaning: None, ..self.element(container) }, key)
            }
            _ => self.element(container),
        };

        if position.is_constant() && matches!(container.form, Form::Sequence(_)) {
            // A list that is picked from by number holds different things, which its name does not all describe.
            part.meaning = part.meaning.map(|meaning| {
                if meaning.basis == Basis::Name && meaning.is_size() {
                    meaning.at_most(Basis::Guess)
                } else {
                    meaning
                }
            });
        }
        let is_scalar_index = position.is_plain() || position.library.is_none();
        Value {
            identity,
            has_axes: part.has_axes.filter(|has_axes| !(*has_axes && is_scalar_index)),
            ..part
        }
    }

    /// What indexing or dereferencing gives.
    pub(super) fn element(&self, container: Value<'a>) -> Value<'a> {
        let mut element = match container.form {
            Form::Named([first, ..]) => Value { meaning: container.meaning, ..*first },
            Form::Scalar | Form::Pending(_) => container,
            Form::Symbol(_) | Form::Named(..) => {
                Value { meaning: container.meaning, ..Value::unknown() }
            }
            _ => container
                .inner()
                .map_or_else(Value::unknown, |inner| self.query.holding(*inner, &container)),
        };
        if words::split(container.name)
            .next_back()
            .is_some_and(|word| word.eq_ignore_ascii_case("bytes"))
            && element.width.is_none_or(|width| width.bits() <= 8)
        {
            element.meaning = None;
        }
        element.trail.is_stored |=
            container.trail.is_stored || matches!(container.form, Form::Map(..));
        element.trail.open = element.trail.open.or(container.trail.open);
        element.trail.parameter = None;
        Value { name: container.name, identity: 0, definition: None, ..element }
    }

    /// What a loop over it gives.
    pub(super) fn iterated(&self, items: Value<'a>) -> Value<'a> {
        match items.form {
            Form::Map(key, _) if self.language == Language::Python => *key,
            Form::Map(key, _) => self.pair(*key, self.element(items)),
            _ => self.element(items),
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

/// Where a value came from outweighs its name, unless the name says that there is less of it.
pub(super) fn reconcile(by_flow: Option<Meaning>, by_name: Meaning) -> Meaning {
    let Some(by_flow) = by_flow else { return by_name };
    let is_bounded = by_flow.basis == Basis::Source && !by_flow.is_large() && !by_flow.is_count();
    if by_name.basis == Basis::Source {
        if by_flow == Meaning::CAPPED { by_flow } else { by_name }
    } else if by_flow.is_guess() {
        if by_name.is_guess() && (by_flow.is_size() || !by_name.is_size()) {
            by_flow
        } else {
            by_name
        }
    } else if by_name.is_guess()
        || by_name.is_id()
        || is_bounded
        || (by_flow.is_size() && by_name.is_size())
    {
        by_flow
    } else if by_flow.is_count() && by_name.is_count() {
        Meaning { is_lasting: by_flow.is_lasting || by_name.is_lasting, ..by_name }
    } else {
        by_name
    }
}
