//! Why a candidate is not shown, whatever its evidence adds up to.

use super::evidence::Sign;
use super::judge::{HOLDS_AS_GIVEN, Verdict};
use super::sizing::Sizer;
use crate::analysis::candidates::{Candidate, Sinks, Step};
use crate::domain::Measure::*;
use crate::domain::measure::{Basis, Extent};
use crate::domain::size::Origin;
use crate::domain::{Doubt, Library, Width};
use crate::library::arrays::INTEGER_TENSORS;
use crate::library::words::mentions;

/// The uses in which a wrapped number does harm, or may come to.
const SINKS: Sinks = Sinks::ADDRESS
    .and(Sinks::INDEX)
    .and(Sinks::ALLOCATION)
    .and(Sinks::WIDENING)
    .and(Sinks::FORMAT)
    .and(Sinks::TEST)
    .and(Sinks::RETURN)
    .and(Sinks::FIELD)
    .and(Sinks::ARGUMENT)
    .and(Sinks::LAUNCH)
    .and(Sinks::EQUALITY)
    .and(Sinks::STATE);

/// A vocabulary may be odd, and is no larger.
const LARGEST_ODD_SIZE: i128 = 1 << 20;

impl<'a> Sizer<'_, 'a> {
    pub(super) fn dismissal(&self, verdict: &Verdict<'a>) -> Option<&'static str> {
        let Verdict { candidate, estimate, .. } = verdict;
        let (sinks, width) = (candidate.uses().sinks, candidate.width());
        let is_position = sinks.has(Sinks::ADDRESS.and(Sinks::INDEX).and(Sinks::ALLOCATION));
        let (is_witness, is_ids) = (verdict.has(Sign::Witness), verdict.has(Sign::Ids));
        let is_count = verdict.is_count();
        let scale = &self.query.assumptions.scale;
        let is_given = estimate
            .lead()
            .and_then(|it| it.measure.key())
            .is_some_and(|key| self.query.given.size(key).is_some());
        let has_small_tensors =
            candidate.is_device && i128::from(scale.tensor_elements) <= width.limit();
        let is_whole = estimate.extent() == Extent::Whole && estimate.only().is_some();
        let is_half_position = width.bits() == 16
            && verdict.measure() == Some(Sequence)
            && estimate.lead().is_some_and(|it| it.is_index);
        let is_worth_declaring = match is_ids {
            true => estimate.has(TokenId),
            false => {
                estimate.basis() >= Basis::Name
                    && sinks.has(Sinks::FORMAT.and(Sinks::FIELD).and(Sinks::LAUNCH))
            }
        };
        // Arithmetic in so few bits overflows at everyday values.
        let is_cramped = width.bits() <= 16
            && !width.is_float()
            && matches!(candidate.step, Step::Product | Step::Sum | Step::Total)
            && !sinks.has(Sinks::MIXED);
        let is_handed_on = sinks.has(Sinks::WIDENING.and(Sinks::ARGUMENT).and(Sinks::RETURN));
        let adds_content = || {
            let step = candidate.operands[1];
            let each = self.estimate(self.query.size(&step));
            // Where types are written, a count is added as a constant or as an integer.
            let is_data = !self.query.dialect.is_dynamic
                && !step.is_constant()
                && step.width.is_none_or(Width::is_float)
                && (!each.marks.is_length || each.is_divided());
            is_data || each.has(Content)
        };
        // In C, sums of sizes are too many to show.
        let is_bound = !self.query.dialect.converts_implicitly
            && estimate.marks.has_size_name
            && sinks.has(Sinks::TEST.and(Sinks::INDEX).and(Sinks::FIELD).and(Sinks::ALLOCATION));
        // A length or a position is no byte of data.
        let is_numbered = (estimate.marks.is_length
            || estimate.lead().is_some_and(|it| it.is_index))
            && !sinks.has(Sinks::MIXED)
            && !estimate.marks.is_part
            && estimate.coefficient == 1.0;
        let is_open = verdict.has(Sign::OldPlatform) || verdict.has(Sign::BorrowedDtype);
        let is_far_reaching = !estimate.marks.has_batch_name
            && ((verdict.has(Sign::Position) && estimate.extent() > Extent::Model)
                || estimate.marks.is_total
                || is_whole);
        let has_new_numpy =
            self.query.assumptions.oldest_numpy.is_some_and(|(major, _)| major >= 2);
        let written =
            self.query.text.get(candidate.span.range()).filter(|_| candidate.file.is_checked());
        let is_bit_pattern = candidate.exact.constant().is_some_and(|it| {
            let is_all_ones = it == (1 << width.bits()) - 1;
            let is_hex = written.is_some_and(|text| {
                text.split(|it: char| !it.is_alphanumeric()).any(|word| word.starts_with("0x"))
            });
            is_all_ones || (is_hex && it >> width.bits() == 0)
        });
        let is_untyped =
            candidate.operands[0].width.is_none() && candidate.operands[0].library.is_none();
        let is_foreign_constant = self.query.dialect.converts_implicitly
            && verdict.has(Sign::Implicit)
            && !candidate.operands[0].name.contains(char::is_lowercase)
            && candidate.operands[0].name.contains('_');
        let has_factor = |test: fn(i128) -> bool| {
            candidate.operands.iter().any(|it| it.range.constant().is_some_and(test))
        };
        let lends_integers = || {
            let written =
                candidate.result.decided.and_then(|it| self.query.text.get(it.span.range()));
            written.is_some_and(|it| mentions(it, INTEGER_TENSORS))
        };
        Some(match candidate.step {
            _ if sinks.has(Sinks::ABSORBED) => {
                "it is part of a larger expression, which speaks for it"
            }
            _ if !is_witness && (has_small_tensors || (is_given && !verdict.has(Sign::Passes))) => {
                HOLDS_AS_GIVEN
            }
            _ if verdict.has(Sign::BorrowedDtype)
                && candidate.result.library != Some(Library::NumPy)
                && width.is_float() == lends_integers() =>
            {
                "the tensor whose dtype it has is named as one of another kind"
            }
            _ if is_cramped && !candidate.is_device && estimate.lead().is_some() => return None,
            _ if verdict.has(Sign::Beyond)
                && estimate.extent() == Extent::Model
                && estimate.basis() > Basis::Guess
                && !verdict.has(Sign::Stored)
                && !(verdict.has(Sign::FewBits)
                    && verdict.has(Sign::FromWide)
                    && width.bits() > 8) =>
            {
                "it stays within its type at any plausible size"
            }
            _ if is_ids && !verdict.has(Sign::Passes) => "its type holds every id of the table",
            _ if verdict.has(Sign::Content) && estimate.basis() > Basis::Guess && !is_position => {
                "it is content, such as a hash or a pixel, and no count"
            }
            _ if estimate.lead().is_none() && !is_witness => "constants keep it within its type",
            Step::Product
                if candidate.exact.constant() == Some(width.limit())
                    && !sinks.has(Sinks::WIDENING)
                    && !is_position =>
            {
                "it is the sign bit, as a mask"
            }
            _ if verdict.has(Sign::OldPlatform) && has_new_numpy => {
                "NumPy 2 has a 64-bit default integer everywhere"
            }
            _ if candidate.is_device
                && !sinks.has(Sinks::ADDRESS)
                && !(is_handed_on && verdict.has(Sign::Passes) && !may_be_float(candidate))
                && !(candidate.step == Step::Total
                    && sinks.has(Sinks::FIELD)
                    && !may_be_float(candidate)
                    && estimate.extent() == Extent::Whole) =>
            {
                "it reaches no pointer"
            }
            _ if width.is_float()
                && (mentions(candidate.result.name, "sum mean avg")
                    || (candidate.step == Step::Total && adds_content())) =>
            {
                "it is a sum of floats, and no count"
            }
            _ if verdict.has(Sign::Rounded) => return None,
            _ if width.is_float() && !is_count && !is_half_position => {
                "it is no count, so a float may round it"
            }
            Step::Narrowing
                if width.bits() == 8 && !is_ids && !is_numbered && !verdict.has(Sign::Chosen) =>
            {
                "eight bits are taken on purpose"
            }
            Step::Narrowing | Step::Blank if width.bits() == 8 && estimate.has(TokenId) => {
                "tokens in eight bits are the bytes of a text"
            }
            Step::Narrowing
                if is_witness && width.is_unsigned() && !is_position && sinks.has(Sinks::MIXED) =>
            {
                "its low bits are taken on purpose"
            }
            Step::Narrowing | Step::Blank if is_open && !width.is_float() && !is_far_reaching => {
                "nothing says that it holds a large count"
            }
            Step::Narrowing
                if candidate.is_device && candidate.operands[0].is_plain() && !is_witness =>
            {
                "it gives a type to a number that is fixed when the kernel is compiled"
            }
            Step::Narrowing if is_bit_pattern => "it is written as a pattern of bits",
            Step::Product
                if is_bit_pattern
                    && !is_position
                    && !sinks.has(Sinks::WIDENING)
                    && written.is_some_and(|it| it.contains("<<")) =>
            {
                "it is a mask"
            }
            Step::Narrowing if is_untyped && is_foreign_constant => {
                "it is a constant of a header that is out of sight"
            }
            _ if verdict.has(Sign::Chosen) => return None,
            Step::Narrowing
                if verdict.has(Sign::Implicit)
                    && verdict.has(Sign::Beyond)
                    && !verdict.has(Sign::FewBits)
                    && (verdict.has(Sign::FixedByModel) || verdict.has(Sign::OneItem))
                    && !candidate.is_device =>
            {
                "one width or one item's length is at home in an `int`"
            }
            Step::Narrowing if is_untyped && candidate.operands[0].name.starts_with("__") => {
                "it comes from a compiler's builtin, whose type is that of its argument"
            }
            Step::Narrowing
                if is_untyped
                    && estimate.has(Unknown)
                    && estimate.only().is_some()
                    && !estimate.marks.has_size_name =>
            {
                "nothing is known of what is narrowed"
            }
            Step::Sum
                if verdict.has(Sign::OldPlatform)
                    && !candidate.operands[0].core().is_plain()
                    && !estimate.marks.has_size_name =>
            {
                "nothing says that it holds a large count"
            }
            Step::Product
                if width.is_unsigned() && has_factor(|it| it > LARGEST_ODD_SIZE && it % 2 == 1) =>
            {
                "a large odd factor mixes bits, as in a hash"
            }
            Step::Product if has_factor(|it| it < -1) && !is_position => {
                "no size has a negative factor"
            }
            Step::Product if width.is_wide() && !verdict.has(Sign::Passes) => {
                "64 bits hold any plausible product of its factors"
            }
            Step::Product | Step::Sum
                if is_witness
                    && width.is_unsigned()
                    && !is_position
                    && !sinks.has(Sinks::WIDENING.and(Sinks::RETURN).and(Sinks::FIELD)) =>
            {
                "unsigned constants wrap on purpose"
            }
            Step::Product | Step::Sum
                if !sinks.has(SINKS)
                    && !is_witness
                    && !verdict.has(Sign::Passes)
                    && !verdict.has(Sign::OldPlatform) =>
            {
                "it is used as no size, count or address"
            }
            Step::Sum
                if !verdict.has(Sign::Passes)
                    && !is_bound
                    && !verdict.has(Sign::OldPlatform)
                    && !sinks.has(Sinks::LAUNCH.and(Sinks::WIDENING)) =>
            {
                "its terms stay far from the limit"
            }
            Step::Declaration if verdict.has(Sign::OuterStride) && sinks.has(Sinks::FIELD) => {
                return None;
            }
            Step::Read
                if estimate.marks.has_size_name && !width.is_unsigned() && width.bits() == 32 =>
            {
                return None;
            }
            Step::Read | Step::Blank | Step::Declaration if !is_ids && !is_whole => {
                "nothing says that it holds a large count"
            }
            Step::Blank if !is_ids && !is_count => "nothing says that it holds a large count",
            Step::Declaration if !is_worth_declaring => {
                "a declaration is judged by what goes into it"
            }
            _ => return None,
        })
    }
}

/// What a kernel reads from a tensor of unknown dtype, or keeps in a template's type, is mostly data.
fn may_be_float(Candidate { result, operands, .. }: &Candidate) -> bool {
    let is_loaded =
        || result.size.iter().flat_map(|it| it.dimensions()).any(|it| it.origin == Origin::Loaded);
    let doubts = [result.doubt, operands[0].doubt];
    doubts.contains(&Some(Doubt::Generic)) || (doubts != [None; 2] && is_loaded())
}
