//! From a written type to a value, and operations on the containers around a number.

use super::query::Query;
use super::resolve::{Definition, File, Found};
use super::value::{DecidedBy, Decision, Form, Value};
use super::width::{Library, Width};
use crate::Language;
use crate::ir::{Alias, Constant, Field, Name, Record, Type, TypeKind};
use crate::library::numbers::{self, Container};
use crate::library::words::last_segment;

/// How deep aliases are followed and containers nest.
const MAX_DEPTH: u8 = 8;

/// Where a type is written, and what it declares.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub file: &'a File<'a>,
    pub owner: Option<&'a str>,
    pub generics: &'a [Name],
    /// For `generics`, where they are known.
    pub arguments: &'a [Value<'a>],
    pub by: DecidedBy,
    pub name: &'a str,
}

impl<'a> Query<'a> {
    /// What a field is declared as. `arguments` are for the record's generics, where they are known.
    pub fn field_type(
        &self,
        record: Found<'a, Record>,
        field: &'a Field,
        arguments: &'a [Value<'a>],
    ) -> Value<'a> {
        let Found { file, item } = record;
        let context = Context {
            file,
            owner: Some(&item.name),
            generics: &item.generics,
            arguments,
            by: DecidedBy::Field,
            name: &field.name,
        };
        field.ty.as_ref().map_or_else(Value::unknown, |ty| self.declared(ty, context))
    }

    pub fn declared(&self, ty: &'a Type, context: Context<'a>) -> Value<'a> {
        self.of_type(ty, context, MAX_DEPTH)
    }

    fn of_type(&self, ty: &'a Type, context: Context<'a>, depth: u8) -> Value<'a> {
        let Some(depth) = depth.checked_sub(1) else { return Value::unknown() };
        let of = |ty| self.of_type(ty, context, depth);
        let all = |types: &'a [Type]| self.alloc_all(&types.iter().map(of).collect::<Vec<_>>());
        match &ty.kind {
            TypeKind::Unknown => Value::unknown(),
            TypeKind::Pointer(to) => Value::of(Form::Pointer(self.alloc(of(to)))),
            TypeKind::Sequence(element) => self.sequence(of(element)),
            TypeKind::Tuple(parts) => Value::of(Form::Tuple(all(parts))),
            TypeKind::Volatile(inner) => Value { is_volatile: true, ..of(inner) },
            TypeKind::Named { name, args } => {
                let value = self.of_name(name, all(args), ty.span, context, depth);
                self.map_core(value, |core| {
                    if core.decided.is_some() || (core.width.is_none() && !core.trail.is_generic) {
                        return core;
                    }
                    let Context { file, by, name, .. } = context;
                    Value {
                        decided: Some(self.alloc(Decision {
                            file,
                            span: ty.span,
                            by,
                            name,
                            widening: None,
                        })),
                        ..core
                    }
                })
            }
        }
    }

    /// A type by its name alone, as in `u32::from(x)` or `int64_t(x)`.
    pub fn named_type(&self, name: &'a str, at: crate::Span, context: Context<'a>) -> Value<'a> {
        self.of_name(name, &[], at, context, MAX_DEPTH)
    }

    fn of_name(
        &self,
        name: &'a str,
        args: &'a [Value<'a>],
        at: crate::Span,
        context: Context<'a>,
        depth: u8,
    ) -> Value<'a> {
        let Context { file, owner, .. } = context;
        if let Some(position) = context.generics.iter().position(|generic| generic == name) {
            let mut generic = Value::unknown();
            generic.trail.is_generic = true;
            return context.arguments.get(position).copied().unwrap_or(generic);
        }
        let path = self.resolver.expand(file, name);
        if let Some(value) = self.built_in(path, args) {
            return value;
        }
        let name = owner.filter(|_| name == "Self").unwrap_or(name);
        let of_alias = |alias: Found<'a, Alias>| {
            let inside = Context {
                file: alias.file,
                owner: alias.item.owner.as_deref().or(owner),
                ..context
            };
            let value = self.of_type(&alias.item.ty, inside, depth);
            match (value.form, args.first()) {
                // `type Result<T> = Result<T, Error>` and its like.
                (Form::Named([]), Some(argument)) if self.language == Language::Rust => *argument,
                _ => value,
            }
        };
        if let Some(alias) = file.local_alias(name, at) {
            return of_alias(alias);
        }
        // A Python annotation is not worth reading another file for.
        if self.language == Language::Python && !file.defines(name) {
            return Value::of(Form::Named(args));
        }
        let members = match (self.language, name.strip_prefix("Self.")) {
            (Language::Cpp, _) => self.own_members(file, owner, name),
            (_, Some(member)) => self.own_members(file, owner, member),
            _ => Vec::new(),
        };
        let definitions =
            if members.is_empty() { self.resolver.lookup(file, name) } else { &members };
        let mut candidates = definitions.iter().filter_map(|definition| match *definition {
            Definition::Record(record) => Some(Value::of(Form::Record(record, args))),
            Definition::Alias(alias) => Some(of_alias(alias)),
            _ => None,
        });
        // Under different `#if` branches an alias may have several widths, and then none is known.
        match (candidates.next(), candidates.next()) {
            (Some(first), second) if second.is_none_or(|second| second.width == first.width) => {
                first
            }
            _ => Value::of(Form::Named(args)),
        }
    }

    pub fn own_members(
        &self,
        file: &'a File<'a>,
        owner: Option<&'a str>,
        name: &str,
    ) -> Vec<Definition<'a>> {
        let record = owner.and_then(|owner| self.resolver.record(file, owner));
        record.map(|record| self.resolver.members(record, name)).unwrap_or_default()
    }

    fn built_in(&self, path: &'a str, args: &'a [Value<'a>]) -> Option<Value<'a>> {
        if let Some(width) =
            numbers::scalar_type(self.language, path, self.assumptions.scale.pointer_width)
        {
            let number = Value::number(width);
            let is_atomic = last_segment(path)
                .get(..6)
                .is_some_and(|start| start.eq_ignore_ascii_case("atomic"));
            return Some(if is_atomic {
                Value::of(Form::Atomic(self.alloc(number)))
            } else {
                number
            });
        }
        if self.language == Language::Python {
            if let Some((library, name)) = numbers::library_member(path) {
                // Annotations do not convert, so only a Triton kernel's says anything of a width.
                let width =
                    numbers::dtype(Some(library), name).filter(|_| library == Library::Triton);
                return Some(Value {
                    library: Some(library),
                    ..width.map_or_else(Value::unknown, Value::number)
                });
            }
            if path == "int" {
                return Some(Value::plain());
            }
        }
        let argument = |at: usize| args.get(at).copied().unwrap_or_else(Value::unknown);
        let container = numbers::container(path)
            .or_else(|| last_segment(path).starts_with("Atomic").then_some(Container::Atomic))?;
        Some(match container {
            Container::Wrapper => argument(0),
            Container::Sequence => self.sequence(argument(0)),
            Container::Map => {
                Value::of(Form::Map(self.alloc(argument(0)), self.alloc(argument(1))))
            }
            Container::Tuple => Value::of(Form::Tuple(args)),
            Container::Atomic => Value::of(Form::Atomic(self.alloc(argument(0)))),
            Container::Pointer => Value::of(Form::Pointer(self.alloc(argument(0)))),
            Container::Bytes => self.bytes(),
            Container::Text => Value::of(Form::Text("")),
            Container::Truth => Value::of(Form::Truth),
        })
    }

    pub fn constant(&self, Found { file, item }: Found<'a, Constant>) -> Value<'a> {
        let owner = item.owner.as_deref();
        let value = file
            .value_of(item)
            .map_or_else(Value::unknown, |body| self.initializer(file, owner, body));
        let context = Context {
            file,
            owner,
            generics: &[],
            arguments: &[],
            by: DecidedBy::Global,
            name: &item.name,
        };
        let declared = item
            .ty
            .as_ref()
            .filter(|_| self.language != Language::Python)
            .map(|ty| self.declared(ty, context));
        let mut global = declared.filter(Value::is_typed).unwrap_or(value);
        // A global that starts at zero is a variable, whatever it is declared as.
        global.trail.is_stored = item.value.is_none()
            || value.range.constant() == Some(0)
            || matches!(global.form, Form::Atomic(_))
            || (value.library.is_some() && value.is_scalar());
        global.range = if global.trail.is_stored { global.unbounded().range } else { value.range };
        global
    }

    pub fn bytes(&self) -> Value<'a> {
        self.sequence(Value::number(Width::U8))
    }

    /// A container carries the unsigned tensors, sentinel and parameter of what it holds.
    pub fn sequence(&self, element: Value<'a>) -> Value<'a> {
        let nesting = std::iter::successors(element.inner(), |value| value.inner()).count();
        let inner = if nesting < MAX_DEPTH.into() { element } else { element.core() };
        self.holding(Value::of(Form::Sequence(self.alloc(inner))), &element)
    }

    pub fn holding(&self, mut container: Value<'a>, held: &Value<'a>) -> Value<'a> {
        const MOST_UNSIGNED: usize = 16;
        let trail = &mut container.trail;
        trail.sentinel = trail.sentinel.or(held.trail.sentinel);
        trail.parameter = trail.parameter.or(held.trail.parameter);
        for unsigned in held.trail.unsigned {
            if trail.unsigned.len() < MOST_UNSIGNED
                && !trail.unsigned.iter().any(|known| std::ptr::eq(known.decided, unsigned.decided))
            {
                trail.unsigned = self.alloc_all(&[trail.unsigned, &[*unsigned]].concat());
            }
        }
        container
    }

    /// The same containers around a changed number.
    pub fn map_core(
        &self,
        value: Value<'a>,
        change: impl FnOnce(Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let Some(inner) = value.inner() else { return change(value) };
        let inner = self.alloc(self.map_core(*inner, change));
        let form = match value.form {
            Form::Pointer(_) => Form::Pointer(inner),
            Form::Atomic(_) => Form::Atomic(inner),
            Form::Map(key, _) => Form::Map(key, inner),
            _ => Form::Sequence(inner),
        };
        Value { form, ..value }
    }

    /// What is known of a value that is one or the other.
    pub fn join(&self, first: Value<'a>, second: Value<'a>) -> Value<'a> {
        let is_blank =
            |value: &Value| !value.is_typed() && value.meaning.is_none() && value.library.is_none();
        let (main, other) =
            if is_blank(&first) && !is_blank(&second) { (second, first) } else { (first, second) };
        let mut joined = self.holding(main, &other);
        joined.range = main.range.hull(other.range);
        joined.meaning = match (main.meaning, other.meaning) {
            (Some(one), Some(two)) if one.quantity != two.quantity => {
                Some(if one.is_small() { two } else { one })
            }
            (one, two) => one.or(two),
        };
        // In Python the other branch may hold any dtype, as when one is chosen from the data's size.
        let differs = main.width != other.width
            && (other.width.is_some() || (self.language == Language::Python && !other.is_plain()));
        if differs {
            let is_wider = |value: &Value| value.width.is_some_and(Width::is_wide);
            let widest =
                [main, other].into_iter().find(is_wider).filter(|_| self.language == Language::Cpp);
            (joined.width, joined.decided) =
                widest.map_or((None, None), |value| (value.width, value.decided));
        }
        if main.identity != other.identity {
            joined.identity = super::value::identify(("either", main.identity, other.identity));
            joined.definition = main.definition.filter(|_| main.definition == other.definition);
        }
        match (main.form, other.form) {
            (Form::Text(one), Form::Text(two)) if one != two => joined.form = Form::Text(""),
            (Form::Sequence(one), Form::Sequence(two)) if !std::ptr::eq(one, two) => {
                joined.form = Form::Sequence(self.alloc(self.join(*one, *two)));
            }
            _ => {}
        }
        joined
    }
}
