//! Which tensor a kernel's value is said to point into, and what it is to that offset.

use super::Sizer;
use crate::analysis::candidates::{Address, Candidate, Sinks, Uses};
use crate::analysis::hazard::Term;
use crate::library::words::mentions;

impl<'a> Sizer<'_, 'a> {
    /// The first that it reaches whole. `labels[i / classes]` goes less far than `i` does.
    pub(super) fn main_address(&self, candidate: &Candidate<'a>) -> Option<&'a Address<'a>> {
        let Uses { sinks, addresses, .. } = candidate.uses();
        if !sinks.has(Sinks::DIVIDED) {
            return addresses.first();
        }
        let reach = |it: &Address<'a>| self.reach_of(candidate, it);
        let farthest = || addresses.iter().max_by(|one, other| reach(one).total_cmp(&reach(other)));
        addresses.iter().find(|it| reach(it) == 1.0).or_else(farthest)
    }

    pub(super) fn tensor_of(&self, candidate: &Candidate<'a>) -> &'a str {
        let Some(&Address { tensor, pointer, .. }) = self.main_address(candidate) else {
            return "";
        };
        // A table of addresses is not what its entries point into.
        let is_table = |name| mentions(name, "addresses pointers ptrs");
        if is_table(tensor) && !is_table(pointer) && !pointer.is_empty() { pointer } else { tensor }
    }

    pub(super) fn term(&self, candidate: &Candidate<'a>) -> Term {
        let Uses { sinks, addresses, .. } = candidate.uses();
        let is_whole = || addresses.iter().any(|it| self.reach_of(candidate, it) == 1.0);
        let goes_further =
            || self.main_address(candidate).is_none_or(|it| self.reach_of(candidate, it) > 1.0);
        match () {
            _ if sinks.has(Sinks::DIVIDED) && !is_whole() => Term::Dividend,
            _ if sinks.has(Sinks::RESCALED) => Term::Factor,
            _ if sinks.has(Sinks::SCALED) && goes_further() => Term::Factor,
            _ if sinks.has(Sinks::BESIDE_WIDE) => Term::Summand,
            _ => Term::Whole,
        }
    }

    /// How far the whole offset goes, as a multiple of the candidate.
    fn reach_of(&self, candidate: &Candidate<'a>, address: &Address<'a>) -> f64 {
        self.estimate(address.offset).usual()
            / self.estimate(self.query.own_size(&candidate.result)).usual()
    }
}
