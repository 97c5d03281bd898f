//! Judges each suspect by the addresses that it reaches.

use rustc_hash::FxHashMap;

use super::size::{Basis, Size};
use super::value::{Access, Bits, Cause, Source, Stride, Suspect, Term};
use super::walk::Walk;
use crate::Language;
use crate::ir::Param;
use crate::library::kernels::{self, Axis};
use crate::report::Confidence;

/// An estimate must pass the limit by this much before a finding is likely.
const MARGIN: f64 = 2.0;
/// A page of a KV cache: 16 tokens, with 8 heads of 128.
const PAGE_ELEMENTS: f64 = 16384.0;

/// A suspect that can wrap on its way to a pointer.
#[derive(Clone, Copy)]
pub(super) struct Harm<'a> {
    /// Its position in `Walk::suspects`.
    pub suspect: usize,
    pub confidence: Confidence,
    pub tensor: &'a str,
    /// The offset that it usually reaches.
    pub reach: f64,
    /// Its index counts rows, or it would be likely at a slightly larger estimate.
    pub is_borderline: bool,
}

/// What sort of kernel it is.
#[derive(Clone, Copy)]
struct Style {
    /// It picks rows by an index from a table that is known to be narrow.
    gathers: bool,
    /// One flat index is all that it has.
    is_elementwise: bool,
}

impl<'a> Walk<'a, '_> {
    /// The surest and largest first, then in source order.
    pub fn harms(&self) -> Vec<Harm<'a>> {
        let style = self.style();
        let mut by_place = FxHashMap::<_, Harm>::default();
        for access in &self.accesses {
            for harm in
                access.address.suspects.iter().filter_map(|&at| self.judge(at, access, style))
            {
                let suspect = &self.suspects[harm.suspect];
                let known = by_place.entry((suspect.call, suspect.at.span)).or_insert(harm);
                if harm.confidence > known.confidence {
                    *known = harm;
                }
            }
        }
        let mut harms: Vec<_> = by_place.into_values().collect();
        harms.sort_by_key(|harm| {
            let suspect = &self.suspects[harm.suspect];
            // Far past the limit, one estimate is as good as another.
            let excess = (harm.reach as u64).min(suspect.limit() * 8);
            let is_gathered = suspect.term.source == Some(Source::Loaded);
            let is_product = suspect.cause != Cause::FlatIndex;
            (
                std::cmp::Reverse((harm.confidence, is_product, excess, is_gathered)),
                suspect.call.unwrap_or(suspect.at.span),
                suspect.at.span,
            )
        });
        harms
    }

    fn judge(&self, position: usize, access: &Access<'a>, style: Style) -> Option<Harm<'a>> {
        let suspect = &self.suspects[position];
        let limit = suspect.limit() as f64;
        if (self.assumptions.scale.tensor_elements as f64) <= limit {
            return None;
        }
        let flat = self.flat_reach(suspect).filter(|_| style.is_elementwise);
        let (tensor, size) =
            (access.address.base?, flat.unwrap_or_else(|| self.reach(suspect.term, access)));
        let margin = if size.basis == Basis::Constant { 1.0 } else { MARGIN };
        let is_large = size.usual >= limit * margin;
        let is_tile_coordinate = suspect.term.is_position() && self.has_matrix_product;
        if size.utmost <= limit
            || !is_large && (is_tile_coordinate || kernels::is_small_tensor(tensor))
        {
            return None;
        }
        let is_evident = self.rests_on_evidence(suspect, access, style);
        Some(Harm {
            suspect: position,
            confidence: if is_large && is_evident {
                Confidence::Likely
            } else {
                Confidence::Possible
            },
            tensor,
            reach: size.usual,
            is_borderline: is_evident
                && (size.usual >= limit / MARGIN
                    || suspect.term.index.axis == Some(Axis::Rows) && !suspect.term.is_position()),
        })
    }

    /// Whether a tensor that could be large, by the estimates, is of a sort that really gets large.
    fn rests_on_evidence(&self, suspect: &Suspect<'a>, access: &Access<'a>, style: Style) -> bool {
        let term = suspect.term;
        if suspect.narrow.is_doubtful
            || self.stays_modest(suspect)
            || term.is_piece
            || term.source == Some(Source::Parameter)
            || access.address.base.is_some_and(kernels::is_small_tensor)
        {
            return false;
        }
        if self.language() == Language::Python {
            // Matrix and attention kernels are seldom handed 2^31 elements, unless they work on a
            // pool or a packed batch.

            return !self.has_matrix_product
                || term.source == Some(Source::Loaded)
                || suspect.cause == Cause::Downcast
                || style.gathers;
        }
        // Outside Triton, a bare block id is as often a tensor's number or a tile's as a row's.
        let is_row_evident = match (term.index.basis, self.language()) {
            (basis, Language::Rust) => basis >= Basis::Word && term.stride.is_none(),
            (Basis::Guess, _) => term.stride.is_none() && term.factors >= Basis::Word,
            _ => true,
        };
        // Tables of indices stay far smaller than the tensors that they index, and 2^31 vectors
        // of 16 bytes leave no room for a second tensor.
        let is_table = match access.address.element {
            Some(Bits::Narrow(narrow)) => narrow.width.bits() == 32,
            element => matches!(element, Some(Bits::Wide)),
        };
        match (suspect.cause, term.source) {
            _ if is_table => false,
            (Cause::Running, _) if !term.is_position() => true,
            // One thread does not walk through millions of rows.
            (_, Some(Source::Loop)) => false,
            _ => term.is_position() || is_row_evident,
        }
    }

    /// Signs in the kernel or its launch that its tensors stay below the estimates.
    fn stays_modest(&self, suspect: &Suspect<'a>) -> bool {
        let term = suspect.term;
        let params = || self.frame.function.iter().flat_map(|function| &function.params);
        let is_batch = |term: &Term| {
            term.index.axis == Some(Axis::Batch)
                || term.stride.is_some_and(|stride| kernels::is_batch_stride(stride.name))
        };
        // A backward pass holds several such tensors, so whole batches of that size do not fit.
        let is_backward_batch = is_batch(&term)
            && term.stride.is_some()
            && params().any(|param| kernels::is_gradient(&param.name));
        // Whoever declares a flat index unsigned has room for 2^32 elements, which few tensors pass.
        let is_unsigned_flat = term.is_position()
            && suspect.narrow.width.is_unsigned()
            && (!suspect.holders.is_empty() || suspect.cause == Cause::Running);
        // A kernel that is compiled for its rows and all its strides is built for a few fixed shapes.
        let is_fixed = |param: &Param| {
            param.ty.as_ref().and_then(|ty| ty.name()).is_some_and(|ty| ty.ends_with("constexpr"))
        };
        let strides = || params().filter(|param| kernels::is_stride(&param.name));
        let has_fixed_shape = strides().next().is_some()
            && strides().all(is_fixed)
            && params().any(|param| is_fixed(param) && kernels::is_row_count(&param.name));
        // With twice the room and no launch in sight, nothing says that the tensor gets there.
        let is_unsigned_unseen = self.language() == Language::Cpp
            && self.grid.is_empty()
            && suspect.narrow.width.is_unsigned()
            && !term.is_position()
            && term.index.basis < Basis::Word;
        self.is_small_path
            || is_unsigned_unseen
            || is_backward_batch
            || is_unsigned_flat
            || has_fixed_shape
    }

    fn style(&self) -> Style {
        let reaching = self.accesses.iter().flat_map(|access| access.address.suspects);
        let mut reaching = reaching.map(|&position| &self.suspects[position]);
        let is_gathered = |suspect: &Suspect| {
            suspect.term.source == Some(Source::Loaded)
                && suspect.cause == Cause::Product
                && !suspect.narrow.is_doubtful
        };
        Style {
            gathers: reaching.clone().any(is_gathered),
            is_elementwise: !self.uses_minor_axis
                && reaching.all(|suspect| suspect.term.is_position()),
        }
    }

    /// In an elementwise kernel, a bare `n` counts a whole tensor. Declaring it 64-bit admits as much.
    fn flat_reach(&self, suspect: &Suspect) -> Option<Size> {
        let elements = Size::of(Axis::Elements, &self.assumptions.scale);
        match suspect.bare_bound? {
            Bits::Wide => Some(elements),
            Bits::Narrow(_) if self.language() != Language::Python => None,
            _ => Some(Size { utmost: elements.utmost, ..suspect.term.size }),
        }
    }

    /// A stride, or a factor that nothing describes, spans the axes inside it.
    fn reach(&self, term: Term<'a>, access: &Access<'a>) -> Size {
        match term.stride {
            Some(stride) if stride.axis == Some(-1) => term.size,
            Some(stride) => {
                let inside = self.span_inside(Some(stride), access);
                // One program reads one head of one page, which is no measure of the page.
                let is_page = term.size.axis == Some(Axis::Pages) && inside.usual > 1.0;
                term.size.times(if is_page {
                    inside.larger(Size::exactly(PAGE_ELEMENTS))
                } else {
                    inside
                })
            }
            None if term.factors == Basis::Guess => {
                let spanned = term.index.times(self.span_inside(None, access));
                // One guess times another is no evidence.
                let usual = if term.index.is_guess() { 1.0 } else { term.size.usual };
                Size { usual, ..term.size }.larger(spanned)
            }
            None => term.size,
        }
    }

    fn span_inside(&self, outer: Option<Stride<'a>>, access: &Access<'a>) -> Size {
        let scale = &self.assumptions.scale;
        let mut contiguous = Size::ONE;
        let mut strided: Vec<(Stride, Size)> = Vec::new();
        for term in access.address.varying_terms() {
            match term.stride {
                None if term.source <= Some(Source::Loop)
                    || term.size.usual <= Size::of(Axis::Vocabulary, scale).usual
                        && term.is_position() =>
                {
                    contiguous = contiguous.larger(term.size);
                }
                Some(stride) if outer.is_some_and(|outer| outer.is_outside(stride)) => {
                    match strided.iter_mut().find(|(known, _)| known.declared == stride.declared) {
                        Some((_, size)) => *size = size.larger(term.size),
                        None => strided.push((stride, term.size)),
                    }
                }
                _ => {}
            }
        }
        // Several axes that nothing describes do not add up to evidence.
        let modest = |axis: Size| {
            if axis.is_guess() && axis.usual <= Size::UNKNOWN.usual {
                Size { usual: 4.0, ..axis }
            } else {
                axis
            }
        };
        let inside =
            strided.into_iter().fold(contiguous, |size, (_, axis)| size.times(modest(axis)));
        let width = Size::of(Axis::Width, scale);
        match outer {
            Some(stride) if access.escapes && kernels::is_batch_stride(stride.name) => {
                inside.larger(width.times(Size::of(Axis::Sequence, scale)))
            }
            _ if access.escapes || inside.usual > 1.0 && inside.basis != Basis::Constant => {
                Size { utmost: inside.utmost.max(width.utmost), ..inside }
            }
            _ => inside,
        }
    }
}
