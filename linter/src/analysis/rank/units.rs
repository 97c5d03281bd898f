//! The unit that a message may name. A guess is good enough for a rank, but not for a sentence.

use super::{Sign, Sizer, Verdict};
use crate::analysis::candidates::Step;
use crate::domain::Measure::{self, *};
use crate::domain::measure::{Basis, Extent};
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

const BITS_IN_A_BYTE: f64 = 8.0;

impl<'a> Sizer<'_, 'a> {
    pub(super) fn unit(&self, verdict: &Verdict<'a>) -> Option<Measure> {
        let is_sure = verdict.candidate.is_device || verdict.estimate.basis() == Basis::Settings;
        verdict
            .measure()
            .filter(|it| is_sure || (is_evident(*it, verdict) && !self.is_belied(*it, verdict)))
    }

    /// Whether the way in which it is made speaks against the unit of its ingredients.
    fn is_belied(&self, measure: Measure, verdict: &Verdict<'a>) -> bool {
        let Verdict { candidate, estimate, .. } = verdict;
        let (own, step) = (Wording::of(candidate.result.name), candidate.operands[1]);
        let adds_bytes = || {
            let each = self.estimate(self.query.size(&step));
            [Bytes, ItemBytes, ItemSize].into_iter().any(|it| each.has(it))
                && !Wording::of(step.name).counts_other_than_bytes()
        };
        let wholes = estimate.dimensions().filter(|it| it.measure.extent() == Extent::Whole);
        match (measure, candidate.step) {
            (Bytes, _) if estimate.is_divided() || wholes.count() > 1 => true,
            // `page_count` may be made from bytes, and is none.
            (Bytes, Step::Total) => {
                own.counts_other_than_bytes() || (own.thing() != Some(Bytes) && !adds_bytes())
            }
            (Bytes, _) => estimate.only().is_some() && estimate.coefficient == BITS_IN_A_BYTE,
            // A `sequence` that goes up by one numbers messages.
            (Sequence, Step::Total) => step.is_constant(),
            _ => false,
        }
    }
}

/// Whether the host's code says what is counted, by where the value comes from or in so many words.
fn is_evident(measure: Measure, verdict: &Verdict) -> bool {
    let (estimate, candidate) = (&verdict.estimate, &verdict.candidate);
    let says = |name: &str| {
        let wording = Wording::of(name);
        match measure {
            Tokens | TokenId => wording.names_tokens(),
            BatchTokens => mentions(name, "rows nrows"),
            _ => wording.thing() == Some(measure),
        }
    };
    let mut names = estimate
        .dimensions()
        .flat_map(|it| [it.name, it.of])
        .chain(candidate.uses().names)
        .chain([candidate.result.name]);
    match estimate.basis() {
        Basis::Origin => true,
        Basis::Name if matches!(measure, Bytes | InstanceId | Sequence) => true,
        _ if measure == ClassId || verdict.has(Sign::Lookup) => true,
        basis => (basis == Basis::Name || verdict.has(Sign::Ids)) && names.any(says),
    }
}
