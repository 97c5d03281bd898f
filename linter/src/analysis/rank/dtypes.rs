//! Narrow types that are worth a look, however little is known of what goes into them.

use super::evidence::Sign;
use super::judge::Verdict;
use crate::analysis::candidates::{Sinks, Step};
use crate::analysis::value::Form;
use crate::domain::Measure::{BatchTokens, Bytes, Content, Elements, ItemBytes, Length};
use crate::domain::measure::{Basis, Extent};
use crate::domain::size::Shape;
use crate::domain::{Library, Width};
use crate::library::vocabulary::Wording;

/// An array's dtype is a limit that someone chose.
pub(super) fn is_chosen(verdict: &Verdict) -> bool {
    let Verdict { candidate, estimate, .. } = verdict;
    let (result, width) = (candidate.result, candidate.width());
    let is_position = candidate.uses().sinks.has(Sinks::ADDRESS.and(Sinks::INDEX));
    let is_number = estimate.marks.has_size_name || is_position;
    let is_fixed = result.has_axes == Some(false)
        || (!result.axes.is_empty()
            && result.axes.iter().all(|axis| matches!(axis.form, Shape::Constant(_))));
    let is_written = match candidate.step {
        Step::Narrowing => true,
        Step::Blank => !is_fixed || is_number,
        Step::Declaration => {
            is_number || estimate.basis() > Basis::Nothing || matches!(result.form, Form::Dtype)
        }
        _ => false,
    };
    let is_open = !estimate.marks.has_batch_name && estimate.extent() > Extent::Model;
    let is_suspect = match (result.library, width.bits()) {
        (None | Some(Library::Triton), _) => false,
        _ if width.is_float() => false,
        // Most bytes are pixels, masks or packed weights, and NumPy keeps those unsigned.
        (Some(Library::NumPy), 8) if width == Width::Signed(8) => true,
        (_, 8) => is_number && !estimate.has(Bytes) && !estimate.has(ItemBytes),
        // Kernels take their tables in int32.
        (Some(Library::Torch), 32) => is_number,
        _ => true,
    };
    verdict.has(Sign::Rounded)
        || verdict.has(Sign::ArrowOffsets)
        || is_declared_for_sizes(verdict)
        || (is_suspect && is_open && is_written)
}

/// An alias for positions, a size in 16 bits, or a parameter for the size of a whole thing.
fn is_declared_for_sizes(verdict: &Verdict) -> bool {
    let Verdict { candidate, estimate, .. } = verdict;
    let (name, sinks) = (Wording::of(candidate.result.name), candidate.uses().sinks);
    let is_size = match candidate.width().bits() {
        _ if sinks.has(Sinks::ALIAS) => name.is_type_of_positions(),
        16 => estimate.extent() > Extent::Model && estimate.basis() > Basis::Nothing,
        _ => {
            estimate.extent() == Extent::Whole
                && verdict.has(Sign::Passes)
                && estimate.basis() >= Basis::Name
        }
    };
    candidate.step == Step::Declaration && candidate.result.library.is_none() && is_size
}

/// Eight bits are written for something that is no id.
pub(super) fn is_one_byte(verdict: &Verdict) -> bool {
    let is_written = matches!(verdict.candidate.step, Step::Narrowing | Step::Blank);
    is_written
        && verdict.candidate.width().bits() == 8
        && !verdict.has(Sign::Ids)
        && !verdict.has(Sign::Witness)
}

/// A count that is kept in an array of floats, and may be meant only as a weight.
pub(super) fn is_rounded(verdict: &Verdict) -> bool {
    let Verdict { candidate, estimate, .. } = verdict;
    let (result, from) = (candidate.result, candidate.operands[0]);
    let is_tally = || {
        let mut names = candidate.uses().names.into_iter().chain([result.name]);
        names.any(|name| Wording::of(name).is_count_of_something())
    };
    let is_size = [Elements, Bytes, Length, BatchTokens].into_iter().any(|it| estimate.has(it));
    let is_counted = match candidate.step {
        Step::Total => {
            is_tally()
                || estimate.has(Elements)
                || estimate.marks.is_length
                || (result.trail.is_stored && candidate.counts_by_one())
        }
        Step::Narrowing => {
            from.library.is_none()
                && (is_tally() || (is_size && (from.is_plain() || estimate.marks.is_total)))
        }
        _ => false,
    };
    candidate.width().is_float()
        && result.library.is_some()
        && !candidate.is_device
        && !estimate.has(Content)
        && !verdict.is_count()
        && is_counted
}
