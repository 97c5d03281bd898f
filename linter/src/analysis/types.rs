//! From a written type to a value, and operations on the containers around a number.

use super::query::Query;
use super::resolve::{Definition, File, Found};
use super::value::{DecidedBy, Decision, Form, Value};
use crate::Language;
use crate::domain::size::Shape;
use crate::domain::{Doubt, Library, Width};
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
    /// The bits of `usize` and `size_t`.
    pub pointer_width: u8,
}

impl<'a> Query<'a> {
    /// For a type that is written outside any function or record.
    pub fn context(&self, file: &'a File<'a>, by: DecidedBy, name: &'a str) -> Context<'a> {
        let pointer_width = self.assumptions.scale.pointer_width;
        Context { file, owner: None, generics: &[], arguments: &[], by, name, pointer_width }
    }

    /// What a field is declared as. `arguments` are for the record's generics, where they are known.
    pub fn field_type(
        &self,
        record: Found<'a, Record>,
        field: &'a Field,
        arguments: &'a [Value<'a>],
    ) -> Value<'a> {
        let Found { file, item } = record;
        let context = Context {
            owner: Some(&item.name),
            generics: &item.generics,
            arguments,
            ..self.context(file, DecidedBy::Field, &field.name)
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
            TypeKind::Pointer(to) => {
                let mut target = of(to);
                target.trail.is_vector =
                    to.name().is_some_and(crate::library::kernels::is_vector_type);
                Value::of(Form::Pointer(self.alloc(target)))
            }
            TypeKind::Sequence(element) => self.sequence(of(element)),
            TypeKind::Tuple(parts) => Value::of(Form::Tuple(all(parts))),
            TypeKind::Volatile(inner) => Value { is_volatile: true, ..of(inner) },
            TypeKind::Named { name, args } => {
                let value = self.of_name(name, all(args), ty.span, context, depth);
                self.map_core(value, |core| {
                    if core.decided.is_some() || core.width.is_none() {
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
            return context.arguments.get(position).copied().unwrap_or_else(open_generic);
        }
        if let Ok(number) = name.parse() {
            return Value::constant(number);
        }
        let name = owner.filter(|_| name == "Self").unwrap_or(name);
        let path = self.resolver.expand(file, name);
        if let Some(value) = self.built_in(path, args, context.pointer_width) {
            return value;
        }
        let of_alias = |alias: Found<'a, Alias>| {
            let owner = alias.item.owner.as_deref().or(owner);
            let mut inside = Context { file: alias.file, owner, ..context };
            if !alias.item.generics.is_empty() {
                (inside.generics, inside.arguments) = (&alias.item.generics, args);
            }
            self.of_type(&alias.item.ty, inside, depth)
        };
        if let Some(alias) = file.local_alias(name, at) {
            return of_alias(alias);
        }
        // A Python annotation is not worth reading another file for.
        if self.language == Language::Python && !file.defines(name) {
            return Value::of(Form::Named(args));
        }
        let mut members = match (self.language, name.strip_prefix("Self.")) {
            (Language::Cpp, _) => self.own_members(file, owner, name),
            (_, Some(member)) => self.own_members(file, owner, member),
            _ => Vec::new(),
        };
        // A constructor has the name of its class.
        members.retain(|it| !matches!(it, Definition::Function(_)));
        let definitions =
            if members.is_empty() { self.resolver.lookup(file, name) } else { &members };
        let mut candidates = definitions.iter().filter_map(|definition| match *definition {
            Definition::Record(record) => Some(Value::of(Form::Record(record, args))),
            Definition::Alias(alias) => Some(of_alias(alias)),
            // Without its declared type, which may name the constant again.
            Definition::Constant(Found { file, item }) if self.language != Language::Python => {
                Some(self.initializer(file, item.owner.as_deref(), file.value_of(item)?))
                    .filter(Value::is_constant)
            }
            _ => None,
        });
        // Under different `#if` branches an alias may have several widths.
        match (candidates.next(), candidates.next()) {
            (Some(first), Some(second)) if first.width != second.width => {
                narrower(first, second, Doubt::Generic)
            }
            (first, _) => first.unwrap_or(Value::of(Form::Named(args))),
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

    fn built_in(
        &self,
        path: &'a str,
        args: &'a [Value<'a>],
        pointer_width: u8,
    ) -> Option<Value<'a>> {
        if let Some(width) = numbers::scalar_type(self.language, path, pointer_width) {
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
            Container::Grid => Value::of(Form::Grid(self.alloc([Value::number(Width::U32); 3]))),
            Container::Choice => narrower(argument(1), argument(2), Doubt::Dispatch),
            Container::SmallBuffer => {
                let mut buffer = Value::of(Form::Pointer(self.alloc(argument(0))));
                buffer.trail.is_small_buffer = true;
                buffer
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
        let context = Context { owner, ..self.context(file, DecidedBy::Global, &item.name) };
        let declared = item
            .ty
            .as_ref()
            .filter(|_| self.language != Language::Python)
            .map(|ty| self.declared(ty, context));
        let mut global = declared.filter(Value::is_typed).unwrap_or(value);
        // A global that starts at zero is a variable, whatever it is declared as.
        global.trail.is_stored = item.value.is_none()
            || item.is_mutable
            || value.range.constant() == Some(0)
            || matches!(global.form, Form::Atomic(_))
            || (value.library.is_some() && value.is_scalar());
        match global.trail.is_stored {
            true => Value { size: None, ..global.unbounded() },
            false => Value { range: value.range, size: value.size, ..global },
        }
    }

    pub fn bytes(&self) -> Value<'a> {
        self.sequence(Value::number(Width::U8))
    }

    /// A container carries the unsigned tensors and the sentinel of what it holds.
    pub fn sequence(&self, element: Value<'a>) -> Value<'a> {
        let nesting = std::iter::successors(element.inner(), |value| value.inner()).count();
        let inner = if nesting < MAX_DEPTH.into() { element } else { element.core() };
        self.holding(Value::of(Form::Sequence(self.alloc(inner))), &element)
    }

    pub fn holding(&self, mut container: Value<'a>, held: &Value<'a>) -> Value<'a> {
        const MOST_UNSIGNED: usize = 16;
        let trail = &mut container.trail;
        trail.sentinel = trail.sentinel.or(held.trail.sentinel);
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
        self.join_as(first, second, Doubt::Choice)
    }

    /// The same, where `choice` says how one of two widths is picked.
    pub fn join_as(&self, first: Value<'a>, second: Value<'a>, choice: Doubt) -> Value<'a> {
        let is_blank = |value: &Value| !value.is_typed() && value.library.is_none();
        let (main, other) =
            if is_blank(&first) && !is_blank(&second) { (second, first) } else { (first, second) };
        let mut joined = self.holding(main, &other);
        joined.doubt = main.doubt.max(other.doubt);
        if main.width != other.width && !other.is_plain() {
            let typed = match self.dialect.converts_implicitly {
                true if other.width.is_some_and(|it| !it.is_narrow()) => other,
                true if other.width.is_none() && main.is_narrow() => {
                    Value { doubt: Some(Doubt::Operand), ..main }
                }
                false if self.dialect.is_dynamic => narrower(main, other, choice),
                _ => joined,
            };
            joined = joined.typed_as(&typed);
        }
        joined.range = main.range.hull(other.range);
        if main.identity != other.identity {
            joined.identity = super::value::identify(("either", main.identity, other.identity));
            joined.definition = main.definition.filter(|_| main.definition == other.definition);
            joined.trail.tracks = self.tracks_of_both(&main, &other);
            joined.trail.shape = 0;
            let is_sized = |value: &Value| value.size.is_some() || value.is_constant();
            if main.is_scalar() && (is_sized(&main) || is_sized(&other)) {
                joined.size = Some(self.term(Shape::Either(self.size(&main), self.size(&other))));
            }
        }
        if !std::ptr::eq(main.axes, other.axes) {
            joined.axes = &[];
        }
        match (main.form, other.form) {
            (Form::Text(one), Form::Text(two)) if one != two => joined.form = Form::Text(""),
            (Form::Sequence(one), Form::Sequence(two)) if !std::ptr::eq(one, two) => {
                joined.form = Form::Sequence(self.alloc(self.join_as(*one, *two, choice)));
            }
            (Form::Tuple(one), Form::Tuple(two))
                if one.len() == two.len() && !std::ptr::eq(one, two) && one.len() <= 8 =>
            {
                let is_flat = |(one, two): (&Value, &Value)| one.is_scalar() && two.is_scalar();
                let parts = one.iter().zip(two).map(|pair| match is_flat(pair) {
                    true => self.join_as(*pair.0, *pair.1, choice),
                    false => self.holding(*pair.0, pair.1),
                });
                joined.form = Form::Tuple(self.alloc_all(&parts.collect::<Vec<_>>()));
            }
            (Form::Grid(one), Form::Grid(two)) if !std::ptr::eq(one, two) => {
                joined.form =
                    Form::Grid(self.alloc([0, 1, 2].map(|at| self.join(one[at], two[at]))));
            }
            _ => {}
        }
        joined
    }
}

/// A type parameter that nothing in sight decides.
pub(super) fn open_generic<'a>() -> Value<'a> {
    Value { doubt: Some(Doubt::Generic), ..Value::number(Width::I32) }.unbounded()
}

/// The narrower of two types, where it is an integer.
fn narrower<'a>(first: Value<'a>, second: Value<'a>, doubt: Doubt) -> Value<'a> {
    let limit = |value: &Value| value.width.map_or(i128::MAX, Width::max);
    let narrow = if limit(&second) < limit(&first) { second } else { first };
    match narrow.is_narrow() {
        true => Value { doubt: narrow.doubt.max(Some(doubt)), ..narrow }.unbounded(),
        false => Value { width: None, decided: None, ..narrow }.unbounded(),
    }
}
