//! The unit that a message may name. A guess is good enough for a rank, but not for a sentence.

use super::{Sign, Sizer, Verdict};
use crate::analysis::candidates::Step;
use crate::domain::Measure::{self, *};
use crate::domain::measure::{Basis, Extent};
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

const BITS_IN_A_BYTE: f64 = 8.0;
/// What is ranked as a dataset's samples goes by the code's own word.
const SAMPLE_NOUNS: &str = "samples examples documents docs records items images frames observations reads \
    sentences episodes transitions timesteps points nodes edges vertices vectors entries";

impl<'a> Sizer<'_, 'a> {
    /// In the plural, or empty.
    pub(super) fn unit(&self, verdict: &Verdict<'a>) -> &'static str {
        let is_sure = verdict.candidate.is_device || verdict.estimate.basis() == Basis::Settings;
        match verdict.measure() {
            Some(measure) if is_sure => measure.noun(),
            Some(Samples) if verdict.estimate.basis() == Basis::Name => {
                let is_said = |noun: &&str| names(verdict).any(|name| mentions(name, noun));
                SAMPLE_NOUNS.split(' ').find(is_said).unwrap_or("")
            }
            Some(measure) if is_evident(measure, verdict) && !self.is_belied(measure, verdict) => {
                measure.noun()
            }
            _ => "",
        }
    }

    /// Whether the way in which it is made speaks against the unit of its ingredients.
    fn is_belied(&self, measure: Measure, verdict: &Verdict<'a>) -> bool {
        let Verdict { candidate, estimate, .. } = verdict;
        let (own, step) = (Wording::of(candidate.result.name), candidate.operands[1]);
        let adds_bytes = || {
            self.estimate(self.query.size(&step)).has_bytes()
                && !Wording::of(step.name).counts_other_than_bytes()
        };
        let wholes = estimate.dimensions().filter(|it| it.measure.extent() == Extent::Whole);
        match (measure, candidate.step) {
            (Bytes, _) if estimate.is_divided() || wholes.count() > 1 => true,
            // `page_count` may be made from bytes, and is none.
            (Bytes, Step::Total) => {
                own.counts_other_than_bytes()
                    || own.thing().is_some_and(|it| it != Bytes && it.extent() == Extent::Whole)
                    || (own.thing() != Some(Bytes) && !adds_bytes())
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
    let says = |name: &str| {
        let wording = Wording::of(name);
        match measure {
            Tokens | TokenId => wording.names_tokens(),
            BatchTokens => mentions(name, "rows nrows"),
            _ => wording.thing() == Some(measure),
        }
    };
    match verdict.estimate.basis() {
        Basis::Origin => true,
        Basis::Name if matches!(measure, Bytes | InstanceId | Sequence) => true,
        _ if measure == ClassId || verdict.has(Sign::Lookup) => true,
        basis => (basis == Basis::Name || verdict.has(Sign::Ids)) && names(verdict).any(says),
    }
}

/// Its own, and those of what it is made from.
fn names<'a>(Verdict { candidate, estimate, .. }: &Verdict<'a>) -> impl Iterator<Item = &'a str> {
    let parts = estimate.dimensions().flat_map(|it| [it.name, it.of]);
    parts.chain(candidate.uses().names).chain([candidate.result.name])
}
