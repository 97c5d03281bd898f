//! Names, fields and declared types.

use super::size::{Basis, Size};
use super::value::{At, Bits, Form, Source, Stride, Value};
use super::walk::Walk;
use crate::analysis::resolve::{Definition, File, Found};
use crate::analysis::width::{Library, Width};
use crate::ir::{Constant, NodeId, Record, Type, TypeKind};
use crate::library::kernels::{self, Axis, Builtin};
use crate::library::numbers;
use crate::library::words::last_segment;
use crate::{Language, Span};

const MAX_ALIASES: u8 = 6;

/// Where a type was written.
#[derive(Clone, Copy)]
struct Scope<'a> {
    file: &'a File<'a>,
    owner: Option<Found<'a, Record>>,
    generics: &'a [crate::ir::Name],
}

impl<'a> Walk<'a, '_> {
    pub fn default_integer(&self, decided: Option<Span>) -> Bits<'a> {
        match self.language() {
            Language::Rust => Bits::Weak,
            _ => Bits::of(Width::I32, decided.map(|span| self.at(span))),
        }
    }

    pub fn literal(&self, value: i128, suffix: Option<&str>) -> Value<'a> {
        let width = suffix.and_then(|suffix| numbers::scalar_type(self.language(), suffix, 64));
        let is_wide = width.is_some_and(Width::is_wide) || value > u32::MAX.into();
        Value { bits: if is_wide { Bits::Wide } else { Bits::Weak }, ..Value::constant(value) }
    }

    fn owner(&self) -> Option<Found<'a, Record>> {
        self.resolver.record(self.frame.file, self.frame.function?.owner.as_deref()?)
    }

    pub fn path(&mut self, path: &'a str, id: NodeId) -> Value<'a> {
        if let Some(&value) = self.frame.variables.get(path) {
            return value;
        }
        let (name, span) = (last_segment(path), self.span(id));
        match kernels::builtin(name).filter(|_| self.language() != Language::Python) {
            Some((builtin, None)) if self.language() == Language::Cpp => {
                return Value::of(Form::Builtin(builtin));
            }
            Some((builtin, axis)) => return self.builtin(builtin, axis, id),
            None => {}
        }
        if numbers::c_maximum(name).is_some_and(|width| width.bits() == 32)
            || kernels::is_32_bit_limit(name)
        {
            return Value::constant(i32::MAX.into());
        }
        if self.language() == Language::Cpp
            && let Some(owner) = self.owner()
        {
            let receiver = Value { base: Some("self"), ..Value::of(Form::Record(owner)) };
            if path == "self" {
                return receiver;
            } else if self.resolver.field(owner, path).is_some() {
                return self.member(receiver, path, id);
            }
        }
        let is_generic = self
            .frame
            .function
            .is_some_and(|function| function.generics.iter().any(|generic| generic == path));
        let is_constant = kernels::is_constant(name);
        let defined =
            (is_constant && !is_generic).then(|| self.resolver.lookup(self.frame.file, path));
        let constant = defined.unwrap_or_default().iter().find_map(|definition| match definition {
            Definition::Constant(constant) => self.constant(*constant, span),
            _ => None,
        });
        let bits = if is_constant || is_generic { Bits::Weak } else { Bits::Unknown };
        self.named(constant.unwrap_or(Value { bits, ..Value::of(Form::Symbol(path)) }), name, span)
    }

    fn constant(
        &mut self,
        Found { file, item }: Found<'a, Constant>,
        span: Span,
    ) -> Option<Value<'a>> {
        let value = self.inline((file, None, file.value_of(item)?), span, |_| {})?;
        let scope = Scope { file, owner: None, generics: &[] };
        let declared = item.ty.as_ref().map(|ty| self.resolve(ty, scope, MAX_ALIASES).bits);
        match (declared, value.bits) {
            (Some(Bits::Wide), _) => Some(Value { bits: Bits::Wide, ..value }),
            (_, Bits::Unknown) => None,
            _ => Some(value),
        }
    }

    pub fn member(&mut self, owner: Value<'a>, name: &'a str, id: NodeId) -> Value<'a> {
        let span = self.span(id);
        let mut value = Value::unknown();
        match (owner.form, kernels::grid_axis(name)) {
            (Form::Builtin(builtin), Some(axis)) => return self.builtin(builtin, Some(axis), id),
            (Form::Tuple(items), Some(axis)) => return items.get(axis).copied().unwrap_or(value),
            _ if name == "shape" => return Value::of(Form::Shape),
            (Form::Symbol(path), _) if self.language() == Language::Python => {
                if let Some(width) = numbers::dtype(Some(Library::Torch), name) {
                    return Value {
                        bits: Bits::of(width, Some(self.at(span))),
                        ..Value::of(Form::Dtype)
                    };
                }
                value.form = Form::Symbol(self.resolver.join(path, name));
            }
            (Form::Record(record), _) => {
                if let Some((record, field)) = self.resolver.field(record, name) {
                    let scope = Scope {
                        file: record.file,
                        owner: Some(record),
                        generics: &record.item.generics,
                    };
                    value =
                        field.ty.as_ref().map_or(value, |ty| self.resolve(ty, scope, MAX_ALIASES));
                    value.base =
                        owner.base.and(Some(name)).filter(|_| value.bits.narrow().is_none());
                    return self.named(value, name, field.span);
                }
            }
            _ => {}
        }
        value.base = owner.base.and(Some(name));
        self.named(value, name, span)
    }

    /// cubecl's ids without an axis are `usize`.
    pub fn builtin(&mut self, builtin: Builtin, axis: Option<usize>, id: NodeId) -> Value<'a> {
        let (scale, span) = (&self.assumptions.scale, self.span(id));
        let bits = match (self.language(), axis) {
            (Language::Python, _) => self.default_integer(Some(span)),
            (_, Some(_)) => Bits::of(Width::U32, Some(self.at(span))),
            (_, None) => self.address_bits,
        };
        let is_minor = axis.is_some_and(|axis| axis > 0);
        self.uses_minor_axis |= is_minor;
        let tile = Size::of(if is_minor { Axis::Few } else { Axis::Tile }, scale);
        let rows = Size::of(Axis::Rows, scale).resting_on(Basis::Guess);
        let launched = self.grid.get(axis.unwrap_or(0)).filter(|extent| !extent.size().is_guess());
        let blocks = match (launched, is_minor) {
            (Some(extent), false) => extent.size().at_most(rows.usual * 64.0),
            (Some(extent), true) => extent.size().at_most(super::GRID_LIMIT as f64),
            (None, false) => Size { utmost: i32::MAX.into(), ..rows },
            (None, true) => Size::UNKNOWN,
        };
        match builtin {
            Builtin::BlockId => {
                let mut id = Value::new(bits, blocks, Some(Source::Program));
                id.whole.counts_tiles = launched.is_some_and(|extent| extent.whole.counts_tiles);
                Value { is_minor_id: is_minor, ..id }
            }
            Builtin::GlobalId => Value::new(bits, rows, Some(Source::Program)),
            Builtin::ThreadId => Value::new(bits, tile, Some(Source::Lane)),
            Builtin::BlockSize => Value::new(bits, tile, None),
            Builtin::GridSize => Value::new(bits, Size::of(Axis::Blocks, scale), None),
        }
    }

    /// Axis `position` of a tensor's shape, which has `rank` axes if that is known.
    pub fn extent(&self, position: Option<i128>, rank: Option<usize>) -> Value<'a> {
        let (axis, basis) = match (position, rank) {
            (Some(0), Some(2)) => (Axis::Rows, Basis::Convention),
            (Some(1), Some(2)) | (Some(2), Some(3)) => (Axis::Width, Basis::Convention),
            (Some(3), Some(4)) => (Axis::HeadSize, Basis::Convention),
            (Some(0), Some(4..)) => (Axis::Batch, Basis::Guess),
            (Some(0), _) => (Axis::Rows, Basis::Guess),
            _ => return Value { bits: self.address_bits, ..Value::unknown() },
        };
        Value::new(
            self.address_bits,
            Size::of(axis, &self.assumptions.scale).resting_on(basis),
            None,
        )
    }

    pub fn stride_of(&self, axis: Option<i128>, span: Span) -> Value<'a> {
        let mut value = Value::new(self.address_bits, Size::ONE, None);
        value.whole.stride = Some(Stride { name: "", declared: span.start, axis });
        value
    }

    /// What is read from an address: an index, for all that is known.
    pub fn load(&mut self, address: Value<'a>, id: NodeId) -> Value<'a> {
        self.access(address, false);
        let Some(table) = address.base.or((self.language() == Language::Python).then_some(""))
        else {
            return Value { bits: address.element.unwrap_or_default(), ..Value::unknown() };
        };
        let bits = match (address.element, self.default_integer(Some(self.span(id)))) {
            (Some(bits), _) => bits,
            (None, Bits::Narrow(mut narrow)) if self.language() == Language::Python => {
                narrow.is_doubtful = kernels::is_usually_int64(table);
                Bits::Narrow(narrow)
            }
            (None, _) => Bits::Unknown,
        };
        let scale = &self.assumptions.scale;
        let size = match self.size_by_name(table, true) {
            _ if kernels::is_page_table(table) => Size::of(Axis::Pages, scale),
            Some(size) if size.basis == Basis::Word => size.resting_on(Basis::Convention),
            // An index is worth a table only if there is much to pick from.
            _ => {
                let rows = Size::of(Axis::Rows, scale);
                Size { usual: rows.usual / 4.0, basis: Basis::Guess, axis: None, ..rows }
            }
        };
        if address.whole.source.is_none() && self.language() == Language::Python {
            // The same for every program: a count that lives on the device.
            return Value::new(bits, Size::UNKNOWN, None);
        }
        // In C it may be a pointer in turn, or a row of an accessor.
        let base = address.base.filter(|_| self.language() == Language::Cpp);
        Value { base, element: address.element, ..Value::new(bits, size, Some(Source::Loaded)) }
    }

    /// A value of the type, as written in the current function. `auto` is `Weak`.
    pub fn declared(&self, ty: &'a Type) -> Value<'a> {
        let generics = self.frame.function.map_or(&[][..], |function| &function.generics);
        self.resolve(
            ty,
            Scope { file: self.frame.file, owner: self.owner(), generics },
            MAX_ALIASES,
        )
    }

    fn resolve(&self, ty: &'a Type, scope: Scope<'a>, hops: u8) -> Value<'a> {
        let pointer = |to: &'a Type| {
            let element = self.resolve(to, scope, hops);
            let form =
                if let Form::Record(_) = element.form { element.form } else { Form::Pointer };
            let bits = match element.bits {
                Bits::Unknown if to.name().is_some_and(kernels::is_bulky_element) => Bits::Wide,
                Bits::Weak => Bits::Unknown,
                bits => bits,
            };
            Value { element: Some(bits), ..Value::of(form) }
        };
        match &ty.kind {
            TypeKind::Unknown => Value { bits: Bits::Weak, ..Value::unknown() },
            TypeKind::Volatile(inner) => self.resolve(inner, scope, hops),
            TypeKind::Pointer(inner) | TypeKind::Sequence(inner) => pointer(inner),
            TypeKind::Tuple(_) => Value::unknown(),
            TypeKind::Named { name, args } => {
                let at = At { file: scope.file, span: ty.span };
                self.type_named(name, at, scope, hops)
                    .or_else(|| args.first().map(pointer))
                    .unwrap_or_else(Value::unknown)
            }
        }
    }

    /// The integer type that a function-style cast names.
    pub fn cast_target(&self, name: &'a str, span: Span) -> Option<Value<'a>> {
        let generics = self.frame.function.map_or(&[][..], |function| &function.generics);
        let scope = Scope { file: self.frame.file, owner: self.owner(), generics };
        self.type_named(name, self.at(span), scope, MAX_ALIASES)
            .filter(|ty| matches!(ty.form, Form::Number))
    }

    fn type_named(
        &self,
        name: &'a str,
        at: At<'a>,
        scope: Scope<'a>,
        hops: u8,
    ) -> Option<Value<'a>> {
        let (file, language) = (scope.file, scope.file.module.language);
        let number = |bits| Some(Value { bits, ..Value::unknown() });
        if scope.generics.iter().any(|generic| name.split('.').next() == Some(generic)) {
            return number(Bits::Unknown);
        } else if language == Language::Rust && name == "usize" {
            return number(self.address_bits);
        } else if let Some(width) = numbers::scalar_type(language, name, 64) {
            return number(Bits::of(width, Some(at)));
        }
        let hops = hops.checked_sub(1)?;
        if let Some(alias) = file.local_alias(name, at.span) {
            return Some(self.resolve(&alias.item.ty, scope, hops));
        }
        let members =
            scope.owner.map(|owner| self.resolver.members(owner, name)).unwrap_or_default();
        let definitions =
            if members.is_empty() { self.resolver.lookup(file, name) } else { &members };
        let meanings = definitions.iter().filter_map(|definition| match *definition {
            Definition::Alias(Found { file, item }) => {
                Some(self.resolve(&item.ty, Scope { file, ..scope }, hops))
            }
            Definition::Record(record) => Some(Value::of(Form::Record(record))),
            _ => None,
        });
        // An alias that is wide in one `#if` branch is a choice that the build makes.
        meanings.take(2).min_by_key(|meaning| meaning.bits.narrow().is_some())
    }
}
