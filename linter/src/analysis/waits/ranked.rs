//! A wait or an atomic operation, with the evidence that ranks it.

use crate::Span;
use crate::analysis::hazard::Evidence;
use crate::analysis::rank::{Column, Sign, rank};
use crate::report::Confidence;

/// A site with the evidence that ranks it.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranked<T> {
    pub site: T,
    /// Each at most once, with its place in the checked file.
    pub(crate) signs: Vec<(Sign, Span)>,
}

impl<T> Ranked<T> {
    pub fn confidence(&self) -> Confidence {
        let signs = self.signs.iter().map(|(sign, _)| *sign);
        rank(signs, Column::Wait).confidence.unwrap_or(Confidence::Possible)
    }

    pub(crate) fn evidence(&self) -> Vec<Evidence> {
        self.signs.iter().map(|(sign, span)| sign.evidence(Column::Wait, (*span).into())).collect()
    }

    pub(crate) fn has(&self, sign: Sign) -> bool {
        self.signs.iter().any(|(known, _)| *known == sign)
    }
}
