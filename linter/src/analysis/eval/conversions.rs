//! A value meets a type: by a cast, a declaration, a parameter or a dtype.

use super::Evaluator;
use super::drafts::{NarrowingDraft, WrapDraft};
use super::names::reconcile;
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::sites::{IdleWideningKind, WrapKind};
use crate::analysis::value::{DecidedBy, Decision, Form, Unsigned, Value};
use crate::analysis::width::{Library, Width};
use crate::ir::NodeId;
use crate::library::arrays::available_dtype;
use crate::library::calls::STATE_METHODS;
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;
use crate::{Language, Span};

impl<'a> Evaluator<'_, 'a> {
    /// Marks a Rust value whose type a later use decides, or gives it that type in the second pass.
    pub(super) fn open(&self, node: NodeId, mut value: Value<'a>) -> Value<'a> {
        match self.inferred.get(&node) {
            Some(typed) if value.is_scalar() && typed.is_scalar() => {
                Value { width: typed.width, decided: typed.decided, ..value }
            }
            Some(typed) => typed.detached(),
            None => {
                value.trail.open = Some(node);
                value
            }
        }
    }

    /// Rust does not convert, so a value that is used as a type has that type.
    pub(super) fn infer(&mut self, value: &Value<'a>, typed: &Value<'a>) {
        match (value.form, typed.form) {
            _ if self.language != Language::Rust => {}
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

    /// A value goes into a place of a declared type.
    pub(super) fn pass(
        &mut self,
        node: NodeId,
        value: Value<'a>,
        declared: Value<'a>,
    ) -> Value<'a> {
        self.infer(&value, &declared);
        match self.language {
            Language::Python
                if value.is_typed() || value.library.is_some() || !declared.is_typed() =>
            {
                value
            }
            _ if !declared.is_typed() => value,
            Language::Cpp if declared.is_scalar() => self.convert(node, value, declared),
            _ if declared.is_scalar() => Value {
                form: declared.form,
                width: declared.width,
                decided: declared.decided.or(value.decided),
                range: declared.range.meet(value.range),
                ..value
            },
            _ => {
                let held = value.core();
                let typed =
                    self.query.map_core(declared, |core| Value { meaning: held.meaning, ..core });
                Value { identity: value.identity, name: value.name, trail: value.trail, ..typed }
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
        let from = if self.language == Language::Python {
            self.query.holding(value.core(), &value)
        } else {
            value
        };
        let Some(mut width) = target.width else {
            let is_number = target.is_scalar() && from.is_scalar();
            let range = if is_number { from.range } else { target.range };
            return Value {
                meaning: from.meaning.filter(|_| is_number),
                range,
                name: value.name,
                identity: value.identity,
                ..target
            };
        };
        if target.library == Some(Library::Jax)
            && width.bits() == 64
            && !self.query.assumptions.jax_x64
        {
            if !width.is_float()
                && let Some(decided) = target.decided.filter(|decided| decided.file.is_checked())
            {
                self.drafts.idle_widenings.push((decided.span, IdleWideningKind::JaxWithoutX64));
            }
            width = available_dtype(target.library, width, false);
            target.width = Some(width);
        }
        let fits = from.range.high <= width.max();
        let mut result = Value {
            form: Form::Scalar,
            width: Some(width),
            library: target.library,
            decided: if from.width == Some(width) {
                from.decided.or(target.decided)
            } else {
                target.decided
            },
            range: if from.range.fits(width.range()) { from.range } else { width.range() },
            identity: if fits || !width.is_narrow() { value.identity } else { 0 },
            has_axes: if value.inner().is_some() { Some(true) } else { from.has_axes },
            is_volatile: target.is_volatile,
            name: if value.name.is_empty() { from.name } else { value.name },
            definition: None,
            ..from
        };
        if fits && from.range.low < 0 && from.range.high >= 0 && width.is_unsigned() {
            result.range.high = from.range.high;
        }
        result.trail.open = None;
        result.trail.is_generic = false;
        result.trail.unsigned = self.unsigned_tensor(&result);
        self.note_widening(node, &from, width);
        self.note_sentinel(node, &from, &result);
        let is_no_wider =
            from.width.is_some_and(|from| !from.is_float() && from.bits() <= width.bits());
        let is_float_data =
            from.width.is_some_and(Width::is_float) || (width.is_float() && from.library.is_some());
        if width.max() < Width::I64.max()
            && !fits
            && !is_no_wider
            && !is_float_data
            && from.is_scalar()
        {
            result.trail.narrowing = self.narrow(
                node,
                Value { name: result.name, ..from },
                Value { decided: target.decided, ..result },
            );
            result.trail.parameter = None;
        }
        result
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

    pub(super) fn unsigned_tensor(&self, value: &Value<'a>) -> &'a [Unsigned<'a>] {
        match (value.width, value.library, value.decided) {
            (
                Some(width @ Width::Unsigned(16..)),
                Some(library @ (Library::Torch | Library::NumPy)),
                Some(decided),
            ) => self.query.alloc_all(&[Unsigned { width, library, decided }]),
            _ => &[],
        }
    }

    /// Drafts a narrowing, and returns its index.
    pub(super) fn narrow(&mut self, node: NodeId, from: Value<'a>, to: Value<'a>) -> Option<u32> {
        let width = to.width?;
        let is_explicit = to
            .decided
            .is_none_or(|decided| matches!(decided.by, DecidedBy::Cast | DecidedBy::Dtype));
        let is_sourced = from.meaning.is_some_and(|meaning| meaning.basis == Basis::Source);
        let is_unclear =
            self.language == Language::Cpp && from.width.is_none() && !is_explicit && !is_sourced;
        if is_unclear
            || (self.is_device && !is_sourced)
            || (width.is_float() && self.language != Language::Python)
        {
            return None;
        }
        let meaning = self.narrowed_meaning(&from, width);
        self.drafts.narrowings.push(NarrowingDraft {
            span: self.body.span(node),
            from,
            to,
            meaning,
            destination: "",
            is_absorbed: false,
            is_format_field: false,
            is_read: false,
            is_limit_tested: self.is_limit_tested(width),
            lookup: None,
        });
        u32::try_from(self.drafts.narrowings.len() - 1).ok()
    }

    /// A function that writes one chunk or packet is handed a bounded piece.
    pub(super) fn handles_one_piece(&self) -> bool {
        self.function.is_some_and(|function| mentions(&function.name, "chunk packet"))
    }

    /// What a value counts, given the place where it is narrowed.
    fn narrowed_meaning(&self, from: &Value<'a>, to: Width) -> Option<Meaning> {
        let (wording, function) =
            (Wording::of(from.name), self.function.map_or("", |function| &function.name));
        let Some(meaning) = from.meaning else {
            let is_numbering = to.bits() == 16
                && from.width.is_some_and(Width::is_wide)
                && (wording.is_index() || wording.is_count());
            return is_numbering.then_some(Meaning::new(Quantity::Dimension, Basis::Guess));
        };
        let may_last = meaning.is_count()
            && !meaning.is_lasting
            && !meaning.is_guess()
            && wording.is_count()
            && !wording.is_per_batch();
        Some(match meaning.quantity {
            _ if meaning.is_size() && self.handles_one_piece() => meaning.at_most(Basis::Guess),
            Quantity::Bytes if Wording::of(self.destination).is_about_bytes() => {
                meaning.at_least(Basis::Name)
            }
            // What goes into a checkpoint was counted over the run.
            _ if may_last && STATE_METHODS.contains(&function) => meaning.lasting(),
            _ if may_last && !to.is_float() => meaning.lasting().at_most(Basis::Guess),
            _ => meaning,
        })
    }

    pub(super) fn narrowing_of(&mut self, value: &Value<'a>) -> Option<&mut NarrowingDraft<'a>> {
        self.drafts.narrowings.get_mut(value.core().trail.narrowing? as usize)
    }

    /// The name that a narrowed value or a product is given says more of what it counts.
    pub(super) fn note_name(&mut self, value: &Value<'a>, name: &'a str) {
        if let Some(product) =
            self.product_of(value).filter(|product| !Wording::of(product.name).is_size_or_address())
        {
            product.name = name;
        }
        let (by_name, language) = (self.query.name_meaning(name), self.language);
        let Some(draft) = self.narrowing_of(value) else { return };
        if draft.destination.is_empty() {
            draft.destination = name;
            if let Some(by_name) = by_name {
                // A name alone is weak where the source is not known to be wider, or is converted in passing.
                let is_cast = draft.to.decided.is_some_and(|decided| decided.by == DecidedBy::Cast);
                let is_backed = draft.meaning.is_some_and(|meaning| meaning.is_large())
                    || (is_cast && draft.from.width.is_some())
                    || language == Language::Python
                    || by_name.is_id()
                    || draft.is_read;
                draft.meaning = Some(reconcile(
                    draft.meaning,
                    if is_backed { by_name } else { by_name.at_most(Basis::Guess) },
                ));
            }
        }
        if let Some(meaning) = draft.meaning.as_mut().filter(|_| Wording::of(name).is_per_batch()) {
            meaning.is_lasting = false;
        }
        if Wording::of(name).is_about_bytes()
            && !Wording::of(name).is_per_batch()
            && draft.meaning.is_some_and(|meaning| meaning.quantity == Quantity::Bytes)
        {
            draft.meaning = draft.meaning.map(|meaning: Meaning| meaning.at_least(Basis::Name));
        }
    }

    /// In Rust and C, -1 as an unsigned number is the usual way to write all ones.
    fn note_sentinel(&mut self, node: NodeId, from: &Value<'a>, to: &Value<'a>) {
        let Some(sentinel) =
            from.trail.sentinel.filter(|_| to.width.is_some_and(Width::is_unsigned))
        else {
            return;
        };
        let is_id = [to.name, self.destination]
            .iter()
            .any(|name| self.query.name_meaning(name).is_some_and(Meaning::is_id));
        if !self.is_device
            && !from.width.is_some_and(Width::is_unsigned)
            && (self.language == Language::Python || is_id)
        {
            let (span, kind) = (self.body.span(node), WrapKind::Sentinel(sentinel));
            self.drafts.wraps.push(WrapDraft {
                span,
                kind,
                unsigned: *to,
                names: ("", ""),
                is_guess: sentinel == -1 && !is_id,
            });
        }
    }
}
