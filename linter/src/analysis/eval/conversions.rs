//! A value meets a type: by a cast, a declaration, a parameter or a dtype.

use super::Evaluator;
use crate::Span;
use crate::analysis::candidates::{Sinks, Step};
use crate::analysis::sites::{IdleWideningKind, WrapKind};
use crate::analysis::value::{DecidedBy, Decision, Form, Trail, Value};
use crate::domain::{Doubt, Library, Range, Width};
use crate::ir::{Kind, NodeId, Type, TypeKind};
use crate::library::arrays::available_dtype;

/// How many declarations and tensors are kept of one candidate.
pub(super) const MAX_PLACES: usize = 4;

impl<'a> Evaluator<'_, 'a> {
    /// Marks a Rust value whose type a later use decides, or gives it that type in the second pass.
    pub(super) fn open(&self, node: NodeId, mut value: Value<'a>) -> Value<'a> {
        match self.inferred.get(&node) {
            Some(typed) if value.is_scalar() && typed.is_scalar() => value.typed_as(typed),
            Some(typed) => self.query.map_core(typed.detached(), Value::blank),
            None => {
                value.trail.open = Some(node);
                value
            }
        }
    }

    /// Rust does not convert, so a value that is used as a type has that type.
    pub(super) fn infer(&mut self, value: &Value<'a>, typed: &Value<'a>) {
        match (value.form, typed.form) {
            _ if !self.dialect.infers_from_use => {}
            (Form::Tuple(parts), Form::Tuple(types)) => {
                parts.iter().zip(types).for_each(|(part, typed)| self.infer(part, typed))
            }
            _ => {
                if let Some(node) = value.trail.open.filter(|_| typed.core().width.is_some()) {
                    self.inferred.entry(node).or_insert(*typed);
                }
            }
        }
    }

    pub(super) fn cast(&mut self, node: NodeId, value: NodeId, ty: &'a Type) -> Value<'a> {
        let is_variant = self.dialect.infers_from_use
            && self.body.kind(value).path().is_some_and(names_a_variant);
        let (mut value, mut target) = (self.eval(value), self.declared(ty, DecidedBy::Cast, ""));
        if is_variant && !value.is_constant() {
            value = Value { range: Width::Signed(8).range(), ..Value::unknown() };
        }
        // The maximum of a type parameter is only a stand-in.
        if value.doubt == Some(Doubt::Generic) && value.range.constant() == Some(Width::I32.max()) {
            value = Value::number(Width::I32);
        }
        if self.dialect.infers_from_use && matches!(ty.kind, TypeKind::Unknown) {
            self.waits_for_types = true;
            target = self.open(node, target);
        }
        self.infer_narrow_product(&value, &target);
        match target.is_scalar() || !self.dialect.has_pointer_arithmetic {
            true => self.convert(node, value, target),
            // What is read through `(Header*)raw_bytes` is no number of bytes.
            false if !self.is_device && value.core().width.is_some_and(|it| it.bits() == 8) => {
                Value { name: "", ..self.pass_quietly(value, target) }
            }
            false => self.pass_quietly(value, target),
        }
    }

    /// A product is converted to 64 bits because it has fewer.
    pub(super) fn infer_narrow_product(&mut self, value: &Value<'a>, target: &Value<'a>) {
        let product = value
            .trail
            .open
            .filter(|open| open.index() < self.body.len())
            .filter(|open| matches!(self.body.kind(*open), Kind::Binary { .. }));
        if let Some(product) = product.filter(|_| target.width.is_some_and(Width::is_wide)) {
            self.inferred
                .entry(product)
                .or_insert(Value { doubt: Some(Doubt::Operand), ..Value::number(Width::U32) });
        }
    }

    /// A value goes into a place of a declared type.
    pub(super) fn pass(
        &mut self,
        node: NodeId,
        value: Value<'a>,
        declared: Value<'a>,
    ) -> Value<'a> {
        self.infer(&value, &declared);
        match declared.form {
            Form::Grid(_) if value.is_scalar() && value.size.is_some() => {
                self.grid(&[(node, value)])
            }
            _ if self.dialect.converts_implicitly
                && declared.is_scalar()
                && declared.is_typed() =>
            {
                self.convert(node, value, declared)
            }
            _ => {
                self.note_holder(&value, &declared);
                self.pass_quietly(value, declared)
            }
        }
    }

    /// The same, where a narrowing has been noted already or cannot happen.
    pub(super) fn pass_quietly(&self, value: Value<'a>, declared: Value<'a>) -> Value<'a> {
        let has_own_type = self.dialect.is_dynamic && (value.is_typed() || value.library.is_some());
        if !declared.is_typed() || has_own_type {
            return value;
        }
        match (declared.form, value.form) {
            (Form::Grid(_), Form::Grid(_)) | (_, Form::Extents(_) | Form::Strides(_)) => value,
            (Form::Named(_), _) if !value.is_scalar() || value.width.is_some() => value,
            _ if declared.is_scalar() => {
                let fits = value.range.fits(declared.range) || !self.dialect.converts_implicitly;
                Value {
                    form: declared.form,
                    range: if fits { declared.range.meet(value.range) } else { declared.range },
                    size: Some(self.query.size(&value)).filter(|_| !value.is_constant() || !fits),
                    decided: declared.decided.or(value.decided),
                    ..value.typed_as(&declared)
                }
            }
            _ => {
                let held = value.core();
                let keeps = |core: Value<'a>| Value { size: held.size, trail: held.trail, ..core };
                let is_same_kind = value.inner().is_some() && held.is_scalar() && !self.is_device;
                let typed =
                    if is_same_kind { self.query.map_core(declared, keeps) } else { declared };
                let trail = Trail {
                    is_small_buffer: value.trail.is_small_buffer || declared.trail.is_small_buffer,
                    ..value.trail
                };
                let size = value.size.filter(|_| matches!(value.form, Form::Pointer(_)));
                Value {
                    identity: value.identity,
                    name: value.name,
                    axes: value.axes,
                    size,
                    trail,
                    ..typed
                }
            }
        }
    }

    /// Converts a number, or each number of an array, to the width and library of `target`.
    pub(super) fn convert(
        &mut self,
        node: NodeId,
        value: Value<'a>,
        mut target: Value<'a>,
    ) -> Value<'a> {
        let query = self.query;
        let is_array = self.dialect.is_dynamic
            && (value.inner().is_some() || matches!(value.form, Form::Extents(_)));
        let from = match value.form {
            _ if is_array => query.holding(self.element(value).core(), &value),
            Form::Tuple(parts) if self.dialect.is_dynamic => {
                parts.iter().copied().reduce(|all, part| query.join(all, part)).unwrap_or(value)
            }
            _ => value,
        };
        let Some(mut width) = target.width else {
            let is_number = target.is_scalar() && from.is_scalar();
            let trail =
                Trail { open: target.trail.open, unsigned: &[], tracks: &[], ..value.trail };
            let kept = Value {
                name: value.name,
                identity: value.identity,
                axes: value.axes,
                trail,
                ..target
            };
            return if is_number {
                Value { size: from.size, range: from.range, ..kept }
            } else {
                kept
            };
        };
        if target.library == Some(Library::Jax) && width.bits() == 64 && !query.assumptions.jax_x64
        {
            if let Some(decided) =
                target.decided.filter(|it| !width.is_float() && it.file.is_checked())
            {
                self.notes.idle_widenings.push((decided.span, IdleWideningKind::JaxWithoutX64));
            }
            width = available_dtype(target.library, width, false);
            target.width = Some(width);
        }
        let fits = from.range.high <= width.max();
        let is_kept = from.range.fits(width.range()) || target.doubt.is_some();
        let mut result = Value {
            form: Form::Scalar,
            decided: if from.width == Some(width) {
                from.decided.or(target.decided)
            } else {
                target.decided
            },
            range: if is_kept { from.range } else { width.range() },
            size: if from.is_constant() && is_kept { None } else { Some(query.size(&from)) },
            identity: if fits || !width.is_narrow() { value.identity } else { 0 },
            has_axes: if is_array { Some(true) } else { from.has_axes },
            is_volatile: target.is_volatile,
            name: if value.name.is_empty() { from.name } else { value.name },
            axes: value.axes,
            definition: None,
            ..from.typed_as(&target)
        };
        // A count that turns out negative is another fault than one that is too large.
        if fits && from.range.low < 0 && from.range.high >= 0 && width.is_unsigned() {
            result.range.high = from.range.high;
        }
        // What takes the place of a type parameter holds what it is given.
        if target.doubt == Some(Doubt::Generic) && from.width.is_some_and(Width::is_float) {
            return Value { width: None, doubt: None, ..result };
        }
        result.trail.open = None;
        result.trail.shape = value.shape();
        result.trail.unsigned = self.unsigned_tensor(&result);
        self.note_widening(node, &from, width);
        self.note_sentinel(node, &from, &result);
        let is_no_wider = from.doubt.is_none()
            && from.width.is_some_and(|from| !from.is_float() && from.bits() <= width.bits());
        let is_alike = from.doubt.is_some() && from.doubt != Some(Doubt::Generic)
            || from.doubt == target.doubt && from.width == target.width;
        let is_float_data = from.width.is_some_and(Width::is_float)
            || (width.is_float() && (from.library.is_some() || !self.dialect.is_dynamic));
        let can_lose = width.max() < Width::Float(64).max() && !fits && from.is_scalar();
        if can_lose && !is_no_wider && !is_alike && !is_float_data {
            let (from, to) =
                (Value { name: result.name, ..from }, Value { decided: target.decided, ..result });
            result.trail.tracks =
                self.suspect(Step::Narrowing, node, to, [from; 2], from.range).trail.tracks;
            result.trail.is_parameter = false;
        }
        self.note_holder(&result, &target);
        result
    }

    /// An array is made, or a field read, in a narrow type. What it counts shows in where it goes.
    pub(super) fn suspect_content(
        &mut self,
        step: Step,
        node: NodeId,
        value: Value<'a>,
    ) -> Value<'a> {
        match value.is_narrow() {
            true => self.suspect(step, node, value, [Value::unknown(); 2], Range::ANY),
            false => value,
        }
    }

    /// A width that is decided by a dtype or a type code written at `span`.
    pub(super) fn written_dtype(
        &self,
        span: Span,
        widening: Option<(Span, &'static str)>,
    ) -> Option<&'a Decision<'a>> {
        Some(self.query.alloc(Decision {
            file: self.file,
            span,
            by: DecidedBy::Dtype,
            name: "",
            widening,
        }))
    }

    pub(super) fn note_widening(&self, node: NodeId, value: &Value<'a>, to: Width) {
        if !to.is_wide() || !value.is_narrow() {
            return;
        }
        for track in value.tracks() {
            track.note(|uses| {
                uses.sinks = uses.sinks.and(Sinks::WIDENING);
                if track.salt == self.salt {
                    uses.widened.get_or_insert((node, self.body.span(node), to));
                }
            });
        }
    }

    fn note_holder(&self, value: &Value<'a>, declared: &Value<'a>) {
        let Some(decided) = declared.decided.filter(|_| declared.is_narrow()) else { return };
        for track in value.tracks() {
            // What has been widened on the way is not held as it was made.
            let is_as_made = !track.uses.get().sinks.has(Sinks::WIDENING);
            if declared.width == Some(Width::I32) && declared.doubt.is_none() && is_as_made {
                track.sink(Sinks::SIGNED);
            }
            track.note(|uses| {
                if uses.holders.len() < MAX_PLACES
                    && !uses.holders.iter().any(|it| it.span == decided.span)
                {
                    uses.holders = self.query.alloc_all(&[uses.holders, &[decided]].concat());
                }
            });
        }
    }

    fn note_sentinel(&mut self, node: NodeId, from: &Value<'a>, to: &Value<'a>) {
        let is_unsigned = |value: &Value| value.width.is_some_and(Width::is_unsigned);
        if let Some(sentinel) = from
            .trail
            .sentinel
            .filter(|_| is_unsigned(to) && !is_unsigned(from) && from.range.low < 0)
        {
            self.note_wrap(node, WrapKind::Sentinel(sentinel), *to, [*from; 2]);
        }
    }
}

/// `Kind::Dataset`, as against `Self::MAX`.
fn names_a_variant(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, name)| {
        name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
    })
}
