//! Nearly every size on the host is that of one small thing. These are the signs that one is not.

use super::estimate::Factor;
use super::evidence::Sign::*;
use super::judge::Verdict;
use super::sizing::Sizer;
use crate::analysis::candidates::Step;
use crate::analysis::value::Value;
use crate::domain::Measure::{
    self, Bytes, Elements, EmbeddingId, ItemSize, Samples, Steps, TokenId, Tokens,
};
use crate::domain::Width;
use crate::domain::measure::Basis;
use crate::domain::size::Origin;
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

const SHAPES: &str = "shape sizes dim dims extents";

impl<'a> Sizer<'_, 'a> {
    /// Whether the code shows that it spans a whole tensor, file, dataset or run.
    pub(super) fn is_grounded(&self, verdict: &Verdict<'a>) -> bool {
        let Verdict { candidate, estimate, .. } = verdict;
        let Some(lead) = estimate.lead() else { return verdict.has(Witness) };
        match candidate.step {
            _ if verdict.has_any(&[Witness, BreaksAsGiven, ExpectsMore]) => true,
            _ if estimate.basis() == Basis::Settings => true,
            _ if verdict.has(Ids) => are_evident_ids(verdict, lead.measure),
            Step::Read => verdict.has_all(&[FileSize, Position]),
            _ if measures_a_side_tensor(verdict) => false,
            // The offsets of a batch's sequences end with its tokens.
            _ if verdict.is_of_sequences()
                && !verdict.has_any(&[Lasting, Stored])
                && candidate.step != Step::Product =>
            {
                false
            }
            Step::Total => self.is_whole_total(verdict, lead.measure),
            _ if verdict.has(Measured) => true,
            Step::Product => is_whole_product(verdict, lead),
            Step::Declaration | Step::Blank => {
                let is_in_image = mentions(candidate.result.name, "left right top bottom x y");
                let is_of_all = (verdict.has(Position) && !is_in_image)
                    || verdict.has(FileSize)
                    || estimate.marks.is_named_total;
                (verdict.has(Stored) && is_of_all && !verdict.has(RunCount))
                    || is_signed_field(verdict)
            }
            _ => is_whole_value(verdict, lead.measure),
        }
    }

    fn is_whole_total(&self, verdict: &Verdict<'a>, measure: Measure) -> bool {
        let (step, basis) = (verdict.candidate.operands[1], verdict.estimate.basis());
        let is_in_array = verdict.candidate.result.library.is_some();
        let name = Wording::of(verdict.candidate.result.name);
        let has_wide_steps = || {
            let each = self.estimate(self.query.size(&step));
            let is_wide = step.width.is_some_and(Width::is_wide)
                || step.tracks().any(|it| it.step == Step::Narrowing);
            (is_wide && !each.has(ItemSize))
                || each.marks.is_length
                || each.dimensions().any(|it| it.basis == Basis::Origin && it.measure == Bytes)
        };
        match measure {
            // Bytes of data are added up as a checksum.
            Bytes
                if verdict.candidate.width().bits() == 8
                    || step.width.is_some_and(|it| it.bits() == 8) =>
            {
                false
            }
            _ if verdict.has_any(&[RunCount, FileSize]) => true,
            // A kernel's tallies are those of one launch.
            _ if verdict.candidate.is_device => false,
            _ if verdict.has(FloatCount) => {
                // Two totals that are merged may be sums of anything.
                let is_merged = step.name == verdict.candidate.result.name
                    && self.query.size(&step).origin() == Some(Origin::Field);
                let is_count = name.is_count_of_something()
                    || (name.is_count_of(measure) && !verdict.has(Cell));
                if is_merged { is_count && !name.is_total() } else { is_count || name.is_total() }
            }
            // In C, a counter of few bits mostly wraps on purpose.
            _ if verdict.has(FewBits) => {
                !self.query.dialect.converts_implicitly
                    && !verdict.has(Cell)
                    && (verdict.has(Lasting) || !verdict.has(ByOne))
            }
            _ if verdict.has(ByOne) => verdict.has(Measured),
            // A state that is carried from step to step, and goes up by a batch each time.
            Steps => is_in_array && verdict.has(Lasting) && name.is_count_of(Steps),
            // A loop that counts up to a size moves one message.
            Bytes if verdict.has_any(&[BelowNarrow, BelowWide]) && verdict.has(Address) => false,
            Bytes => {
                is_in_array
                    || has_wide_steps()
                    || (name.is_total()
                        && verdict.has(Lasting)
                        && !verdict.candidate.result.trail.is_stored)
            }
            Samples | Tokens if verdict.has(MapEntry) || verdict.has_all(&[Stored, Position]) => {
                true
            }
            Samples | Tokens => {
                basis >= Basis::Name && (name.is_total() || name.is_count_of(measure))
            }
            // Those elements of whole tensors that pass a test.
            Elements => verdict.has(Measured) || (is_in_array && verdict.has(Part)),
            _ => is_in_array && verdict.has_any(&[Allocation, Stored]),
        }
    }
}

fn are_evident_ids(verdict: &Verdict, measure: Measure) -> bool {
    let Verdict { candidate, estimate, .. } = verdict;
    // One number that is called `tokens` counts them.
    let is_count = candidate.step == Step::Declaration
        && measure == TokenId
        && candidate.operands[0].is_scalar()
        && candidate.result.library.is_none()
        && !mentions(candidate.result.name, "id ids");
    // Code that picks a dtype for tokens does so by the vocabulary.
    let is_picked = measure == TokenId && verdict.has(WidthInDoubt);
    let is_label = measure != EmbeddingId
        && candidate.step == Step::Narrowing
        && candidate.result.library.is_some();
    (estimate.basis() >= Basis::Name || is_label) && !is_count && !is_picked
}

/// A format's field for bytes that ends at 2 GiB, which one file or message does reach.
fn is_signed_field(verdict: &Verdict) -> bool {
    let is_signed =
        verdict.candidate.width() == Width::I32 && verdict.candidate.result.library.is_none();
    is_signed && verdict.has_all(&[Stored, WholeFile]) && !verdict.has(PieceName)
}

/// Masks and tables are far smaller than what flows through a model.
fn measures_a_side_tensor(verdict: &Verdict) -> bool {
    let lead =
        verdict.estimate.lead().filter(|it| it.measure == Elements && it.basis == Basis::Origin);
    lead.is_some_and(|it| !it.of.is_empty() && !Wording::of(it.of).is_any_tensor())
}

fn is_whole_product(verdict: &Verdict, lead: &Factor) -> bool {
    let is_small = |it: &Value| it.range.constant().is_some_and(|it| it < 8);
    match verdict.estimate.basis() {
        _ if verdict.has(FewBits) => verdict.has(Allocation),
        _ if verdict.has(Volume) => mentions(lead.of, SHAPES),
        _ if !verdict.has(Passes) || verdict.has_any(&[Renamed, Lasting]) => false,
        _ if verdict.has_all(&[WidthInDoubt, ByName, WholeFile])
            && verdict.candidate.result.library.is_none() =>
        {
            false
        }
        // Twice a count passes the limit only once the count itself is near it.
        _ if verdict.has(OneFactor) && verdict.candidate.operands.iter().any(is_small) => false,
        _ if verdict.has(OnlyNamed) => verdict.has_any(&[Allocation, OneFactor, Launched]),
        Basis::Nothing | Basis::Guess => lead.measure == Samples && !verdict.has(OneFactor),
        _ => true,
    }
}

/// Of a narrowing or a sum, whose size no library call tells.
fn is_whole_value(verdict: &Verdict, measure: Measure) -> bool {
    let Verdict { candidate, estimate, .. } = verdict;
    let has_grown = verdict.has_any(&[Accumulated, Lasting]);
    let is_in_array = candidate.result.library.is_some();

    match measure {
        _ if candidate.step == Step::Sum || verdict.has_all(&[Renamed, Implicit]) => false,
        _ if verdict.has_any(&[RunCount, FileSize]) => true,
        _ if verdict.has(Renamed) => false,
        _ if verdict.has_all(&[FewBitsForRun, FromWide]) => true,
        _ if verdict.has_all(&[FewBits, Stored, CollectionLength]) => {
            !verdict.has_any(&[Divided, Lasting])
        }
        Bytes if verdict.has(Position) => {
            has_grown || verdict.has(Stored) || !verdict.has(Implicit)
        }
        Bytes if verdict.has(PieceName) => false,
        Bytes if is_in_array && verdict.has(CollectionLength) => true,
        // What is written beside a block is the length of that block.
        Bytes if verdict.has(Stored) => has_grown || is_signed_field(verdict),
        Bytes => has_grown || estimate.marks.is_named_total,
        Elements if estimate.basis() == Basis::Origin => true,
        Samples | Tokens if has_grown => is_in_array && verdict.has(Position),
        Elements => {
            verdict.has(Launched)
                || (verdict.has(Volume) && estimate.dimensions().any(|it| mentions(it.of, SHAPES)))
        }
        _ if has_grown => is_in_array && verdict.has_any(&[Stored, Position]),
        _ => {
            verdict.has_all(&[RowsTimesWidth, Passes])
                && verdict.has_any(&[Allocation, Launched])
                && estimate.basis() >= Basis::Name
        }
    }
}
