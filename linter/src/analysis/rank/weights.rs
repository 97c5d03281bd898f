//! From the signs on a finding to its confidence.

use super::evidence::Sign::{self, *};
use super::evidence::{Column, DOUBTS, LIKELY, POSSIBLE, ROWS};
use crate::analysis::hazard::Evidence;
use crate::report::{Confidence, Place};

impl Sign {
    fn weight(self, column: Column) -> i32 {
        ROWS[self as usize].1[column as usize]
    }

    pub fn evidence(self, column: Column, place: Place) -> Evidence {
        let (kind, weights, message) = ROWS[self as usize];
        // One that has no weight in this column still leans as it does in the others.
        let leaning =
            Some(self.weight(column)).filter(|it| *it != 0).unwrap_or(weights.iter().sum());
        let is_against = leaning < 0 || DOUBTS.contains(&self);
        Evidence { kind, message, place, is_against }
    }
}

/// Ordered from the least sure to the surest. A rank without a confidence is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub confidence: Option<Confidence>,
    pub score: i32,
}

pub(crate) fn rank(signs: impl Iterator<Item = Sign> + Clone, column: Column) -> Rank {
    let has = |some: &[Sign]| signs.clone().any(|sign| some.contains(&sign));
    let score = signs.clone().map(|sign| sign.weight(column)).sum();
    let confidence = match () {
        _ if has(&[Witness]) => Some(Confidence::Certain),
        _ if has(&[BreaksAsGiven]) => Some(Confidence::Likely),
        _ if score >= LIKELY[column as usize] => Some(Confidence::Likely),
        _ if score >= POSSIBLE[column as usize] || has(&[Chosen]) => Some(Confidence::Possible),
        _ => None,
    };
    let is_out_of_scale = has(&[Far, Beyond]) && !has(&[ExpectsMore, ClampedAxis]);
    let most =
        if has(DOUBTS) || is_out_of_scale { Confidence::Possible } else { Confidence::Certain };
    Rank { confidence: confidence.map(|it| it.min(most)), score }
}
