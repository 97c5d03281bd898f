//! The evidence in a candidate's type, and in what becomes of its value.

use super::estimate::Factor;
use super::evidence::Sign;
use super::formula::is_lettered_constant;
use super::judge::{NEAR, Verdict};
use super::sizing::Sizer;
use crate::analysis::candidates::{Candidate, Sinks, Step};
use crate::analysis::eval::{Check, Notes};
use crate::analysis::value::DecidedBy;
use crate::domain::Measure::*;
use crate::domain::size::{Dimension, Origin, Size};
use crate::domain::{Doubt, Library, Width};
use crate::ir::Kind;
use crate::library::kernels::names_logits;
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

impl<'a> Sizer<'_, 'a> {
    pub(super) fn weigh_addresses(&self, verdict: &mut Verdict<'a>, notes: &Notes<'a>) {
        let (addresses, marks) = (verdict.candidate.uses().addresses, verdict.estimate.marks);
        // Weights whose row is looked up are an embedding's table.
        let is_table = marks.is_loaded && verdict.estimate.has(BatchTokens);
        let is_small = |name| {
            let wording = Wording::of(name);
            wording.is_metadata()
                || (wording.is_weights() && !verdict.estimate.has(Experts) && !is_table)
        };
        let is_small = !addresses.is_empty() && addresses.iter().all(|it| is_small(it.tensor));
        // Like for like: the whole offset's rows are not fitted either.
        let unfitted = self.estimate(self.query.own_size(&verdict.candidate.result));
        let own = verdict.estimate.usual().max(unfitted.usual());
        let is_inner = !addresses.is_empty()
            && addresses.iter().all(|it| self.estimate(it.offset).usual() > own * NEAR);
        verdict.add(Sign::SmallTensor, is_small);
        verdict.add(Sign::IndexTensor, addresses.iter().any(|it| it.is_of_wide_integers));
        verdict.add(Sign::CountsRows, verdict.candidate.uses().sinks.has(Sinks::RESCALED));
        verdict.add(
            Sign::VectorPointer,
            !addresses.is_empty() && addresses.iter().all(|it| it.is_of_vectors),
        );
        let is_columns =
            |it: &Factor| it.measure == Channels || mentions(it.name, "cols ncols columns");
        let is_matrix = verdict.estimate.has(BatchTokens)
            && verdict.estimate.factors.len() == 2
            && verdict.estimate.dimensions().any(is_columns);
        // A view's matrix may be any tile.
        let is_view = verdict.candidate.is_in_method();
        verdict.add(Sign::Matrix, is_matrix && !is_view && !verdict.has(Sign::VectorPointer));
        verdict.add(Sign::NoPointer, addresses.is_empty());
        // Triton's compile-time arguments are written so too, and are often a tensor's extents.
        let is_constant =
            |it: &Factor| Wording::of(it.name).is_constant() || is_lettered_constant(it.name);
        let has_constant = !self.query.dialect.is_dynamic
            && verdict.estimate.dimensions().any(|it| it.measure != Tile && is_constant(it));
        verdict.add(Sign::NamedConstant, has_constant);
        verdict.add(
            Sign::MainTensor,
            addresses.iter().any(|it| Wording::of(it.tensor).is_activation()),
        );
        verdict.add(Sign::InnerTerm, is_inner);
        let is_by_experts = verdict.estimate.has(BatchTokens)
            && verdict.estimate.has(Experts)
            && !verdict.estimate.has(Hidden);
        verdict.add(
            Sign::RouterScores,
            is_by_experts
                || (!addresses.is_empty()
                    && !verdict.estimate.has(Vocabulary)
                    && addresses.iter().all(|it| mentions(it.tensor, "scores gating routing"))),
        );
        verdict.add(
            Sign::Logits,
            verdict.estimate.has(Vocabulary)
                && verdict.estimate.has(BatchTokens)
                && addresses.iter().any(|it| names_logits(it.tensor)),
        );
        verdict.add(Sign::Narrowed, verdict.candidate.step == Step::Narrowing);
        verdict.add(Sign::LoadedIndex, marks.is_loaded);
        let (sinks, result) = (verdict.candidate.uses().sinks, verdict.candidate.result);
        verdict.add(
            Sign::OnlyStart,
            marks.is_flat
                && sinks.has(Sinks::START)
                && sinks.has(Sinks::WIDENING)
                && verdict.candidate.step != Step::Total,
        );
        verdict.add(
            Sign::OneEntry,
            result.library == Some(Library::Triton)
                && !sinks.has(Sinks::TILE)
                && verdict.has(Sign::OuterStride),
        );
        verdict.add(Sign::FlatIndex, marks.is_flat);
        verdict.add(
            Sign::HeadStride,
            verdict.estimate.dimensions().any(|it| it.axis == Some(Heads))
                && !verdict.has(Sign::Passes),
        );
        verdict.add(
            Sign::ThreadEach,
            verdict.candidate.step == Step::Product
                && verdict.has_all(&[Sign::Unsigned, Sign::WholeTensor])
                && verdict.estimate.only().is_some(),
        );
        verdict.add(Sign::SiblingWidened, notes.widens_an_index);
    }
}

pub(super) fn weigh_uses<'a>(verdict: &mut Verdict<'a>, notes: &Notes<'a>) {
    let candidate = verdict.candidate;
    let (uses, result) = (candidate.uses(), candidate.result);
    let has = |sinks| uses.sinks.has(sinks);
    let is_offset = has(Sinks::ADDRESS.and(Sinks::INDEX));
    verdict.add(if candidate.is_device { Sign::KernelAddress } else { Sign::Address }, is_offset);
    verdict.add(Sign::Allocation, has(Sinks::ALLOCATION));
    if has(Sinks::WIDENING) && (candidate.is_device || !has(Sinks::ADDRESS)) {
        verdict
            .signs
            .push((Sign::WidenedLate, uses.widened.map(|(_, span, _)| candidate.file.place(span))));
    }
    verdict.add(Sign::SiblingWidened, has(Sinks::BESIDE_WIDE));
    verdict.add(Sign::Stored, has(Sinks::FORMAT.and(Sinks::STATE)));
    verdict
        .signs
        .extend(uses.lookup.map(|(span, _)| (Sign::Lookup, Some(candidate.file.place(span)))));
    verdict.add(Sign::GridAxis, matches!(candidate.step, Step::Grid(_)));
    let is_tiled = verdict.estimate.factors.iter().any(|it| it.is_divisor && it.measure == Tile);
    verdict.add(Sign::FreeAxis, has(Sinks::BESIDE_FREE_AXIS) && !is_tiled);
    verdict.add(Sign::ClampedAxis, has(Sinks::BESIDE_CLAMPED_AXIS));
    let is_written =
        |by| matches!(by, DecidedBy::Cast | DecidedBy::Dtype | DecidedBy::LibraryDefault);
    let is_implicit =
        result.decided.is_none_or(|it| !is_written(it.by)) && result.library.is_none();
    verdict.add(Sign::Implicit, candidate.step == Step::Narrowing && is_implicit);
    let from = candidate.operands[0].width.filter(|_| candidate.step == Step::Narrowing);
    verdict.add(Sign::FromWide, from.is_some_and(Width::is_wide));
    verdict.add(Sign::FewBits, candidate.width().bits() <= 16);
    verdict.add(Sign::Mixed, has(Sinks::MIXED));
    verdict.add(Sign::BelowNarrow, has(Sinks::BELOW_NARROW));
    verdict.add(Sign::BelowWide, has(Sinks::BELOW_WIDE));
    let target = candidate.node.and_then(|(body, node)| match *body.kind(node) {
        Kind::Assign { target, .. } if candidate.step == Step::Total => Some(body.kind(target)),
        _ => None,
    });
    let is_entry = |kind: &Kind| matches!((kind, candidate.node), (Kind::Unary { operand, .. }, Some((body, _))) if matches!(body.kind(*operand), Kind::Call { .. }));
    verdict.add(Sign::Cell, matches!(target, Some(Kind::Index { .. })));
    verdict.add(Sign::MapEntry, target.is_some_and(is_entry));
    verdict.add(Sign::ByOne, candidate.step == Step::Total && candidate.operands[1].is_constant());
    verdict.add(Sign::ExpectsMore, has(Sinks::EXPECTS_MORE) && !has(Sinks::SCALED));
    verdict.add(
        Sign::Declared,
        candidate.step == Step::Declaration && !verdict.has(Sign::Ids) && !has(Sinks::FORMAT),
    );
    verdict.add(Sign::TritonInteger, result.library == Some(Library::Triton));
    verdict
        .add(Sign::Addition, candidate.step == Step::Sum && result.library != Some(Library::NumPy));
    verdict.add(
        Sign::Unfilled,
        matches!(candidate.step, Step::Blank | Step::Read)
            || (candidate.step == Step::Declaration && has(Sinks::FORMAT)),
    );
    // An `int` that holds the result cuts it, however wide it was computed.
    let doubt = result.doubt.filter(|_| !has(Sinks::SIGNED) || has(Sinks::DIVIDED));
    verdict.add(
        Sign::WidthInDoubt,
        matches!(doubt, Some(Doubt::Choice | Doubt::Operand | Doubt::Generic)),
    );
    verdict.add(Sign::Templated, doubt == Some(Doubt::Generic));
    verdict.add(Sign::BorrowedDtype, result.doubt == Some(Doubt::Borrowed));
    verdict.add(Sign::TableInDoubt, doubt == Some(Doubt::Table));
    verdict.add(
        Sign::Unsigned,
        candidate.width() == Width::U32 && !matches!(candidate.step, Step::Grid(_)),
    );
    verdict.add(Sign::Launched, has(Sinks::LAUNCH) && !candidate.concerns_a_kernel());
    verdict.add(Sign::Printed, has(Sinks::PRINTED));
    verdict.add(Sign::ArrowOffsets, has(Sinks::OFFSETS));

    verdict.add(Sign::ReadBack, candidate.step == Step::Read);
    let mut names = uses.names.into_iter().chain([result.name]);
    verdict
        .add(Sign::Position, !candidate.is_device && names.any(|it| Wording::of(it).is_position()));
    verdict.add(Sign::Dispatched, result.doubt == Some(Doubt::Dispatch));
    verdict.add(Sign::OldPlatform, result.doubt == Some(Doubt::Platform));
    let is_lowered = has(Sinks::RESET) || notes.shrunk.contains(result.name);
    verdict.add(Sign::SetBack, candidate.step == Step::Total && is_lowered);
}

/// Whether the test is of the candidate's own dimensions, or of the tensor that it points into.
pub(super) fn is_tested<'a>(candidate: &Candidate<'a>, size: Size<'a>, check: &Check<'a>) -> bool {
    let limit = candidate.limit();
    if !(limit / 4..=limit.saturating_mul(2).saturating_add(2)).contains(&check.limit) {
        return false;
    }
    let is_telling = |it: &Dimension| it.identity != 0 && it.origin != Origin::CompileTime;
    let tested: Vec<_> = check.size.dimensions().into_iter().filter(is_telling).collect();
    let own = size.dimensions();
    // How far a loaded index goes shows in no size but that of its tensor.
    let is_loaded = own.iter().any(|it| it.origin == Origin::Loaded);
    let own = own.into_iter().filter(|it| is_telling(it) && !is_loaded).map(|it| it.identity);
    let mut own = own.chain(candidate.uses().addresses.iter().map(|it| it.shape));
    own.any(|identity| tested.iter().any(|it| it.identity == identity))
}
