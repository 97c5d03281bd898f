//! The one table that turns evidence into a confidence. `accuracy/fit.py` fits its numbers.

use super::evidence::Sign::{self, *};
use crate::report::Confidence;

/// The least sums of weights that are shown.
const POSSIBLE: [i32; 2] = [-55, -42];
const LIKELY: [i32; 2] = [-3, 32];

/// Each sign's name in reports, and its weights in host code and in kernels or their grids.
#[rustfmt::skip]
const WEIGHTS: &[(Sign, &str, [i32; 2])] = &[
    (Witness, "witness", [0, 0]),
    (BreaksAsGiven, "breaks-as-given", [0, 0]),
    (Passes, "passes-limit", [9, 32]),
    (Near, "near-limit", [0, 0]),
    (Far, "far-from-limit", [-12, -2]),
    (WholeTensor, "whole-tensor", [5, 1]),
    (WholeFile, "whole-file", [17, 0]),
    (WholeRun, "whole-run", [9, 8]),
    (RowsTimesWidth, "rows-times-width", [0, 5]),
    (Ids, "ids", [26, 10]),
    (FixedByModel, "fixed-by-model", [-21, -15]),
    (ByName, "by-name", [-3, -6]),
    (Guessed, "guessed-size", [-16, -21]),
    (Unsized, "unknown-size", [-23, -15]),
    (Part, "part", [-13, -6]),
    (Capped, "capped", [-48, -10]),
    (Address, "address", [0, 5]),
    (KernelAddress, "kernel-address", [10, 19]),
    (Allocation, "allocation", [14, 5]),
    (WidenedLate, "widened-late", [3, 4]),
    (SiblingWidened, "sibling-widened", [2, 0]),
    (Stored, "stored-format", [9, 5]),
    (Lookup, "lookup", [13, 10]),
    (GridAxis, "grid-axis", [10, 13]),
    (Implicit, "implicit-conversion", [-4, 0]),
    (Addition, "addition", [-19, -15]),
    (Unfilled, "unfilled", [-14, -10]),
    (WidthInDoubt, "width-in-doubt", [-23, -25]),
    (LoadedIndex, "loaded-index", [0, 0]),
    (FlatIndex, "flat-index", [0, 0]),
    (SmallTensor, "small-tensor", [-15, -18]),
    (InnerTerm, "inner-term", [-10, -20]),
    (SetBack, "set-back", [-21, -26]),
    (Beyond, "beyond-plausible", [-15, -27]),
    (OneItem, "one-item", [-2, -3]),
    (OneBatch, "one-batch", [-13, 0]),
    (Pool, "pool", [0, 16]),
    (OneFactor, "one-factor", [-6, -8]),
    (OuterStride, "outer-stride", [0, 13]),
    (CollectionLength, "length", [4, 0]),
    (Content, "content", [-14, -15]),
    (Lasting, "lasting", [6, 0]),
    (Accumulated, "accumulated", [10, 0]),
    (FromWide, "from-wide", [0, 8]),
    (FewBits, "few-bits", [8, 0]),
    (Mixed, "mixed", [-3, -10]),
    (BelowNarrow, "below-narrow", [-3, -16]),
    (BelowWide, "below-wide", [15, 0]),
    (Barely, "barely-past", [-14, -18]),
    (BatchName, "batch-name", [-20, 0]),
    (PieceName, "piece-name", [-9, 0]),
    (ByOne, "by-one", [-21, 0]),
    (Cell, "cell", [-19, 0]),
    (MapEntry, "map-entry", [21, 0]),
    (ArrayContent, "array-content", [-5, 0]),
    (ObjectNumber, "object-number", [10, 0]),
    (ExpectsMore, "expects-more", [48, 40]),
    (Declared, "declared", [-10, -15]),
    (TritonInteger, "triton-integer", [0, 18]),
    (Decoding, "decoding", [-3, -20]),
    (Scaffold, "scaffold", [-10, -9]),
    (OnlyStart, "only-start", [0, -32]),
    (OneEntry, "one-entry", [0, -36]),
    (RunCount, "run-count", [36, 0]),
    (FileSize, "file-size", [24, 0]),
    (Logits, "logits", [21, 10]),
    (FewClasses, "few-classes", [-28, 0]),
    (Chosen, "chosen-dtype", [0, 0]),
    (LargeCaller, "large-caller", [0, 0]),
    (Renamed, "large-by-its-new-name", [-30, -6]),
    (Checked, "checked", [-10, -10]),
    (Dispatched, "dispatched", [-10, -10]),
    (SmallCallers, "small-callers", [0, 0]),
    (Unreachable, "unreachable", [0, 0]),
    (Aside, "example-or-vendored", [0, 0]),
    (OldPlatform, "old-platform", [0, 0]),
];

/// With one of these, nothing is more than `possible`.
const DOUBTS: &[Sign] = &[
    Declared,
    Capped,
    FewClasses,
    Checked,
    Dispatched,
    SmallCallers,
    Unreachable,
    Aside,
    OldPlatform,
];

impl Sign {
    pub fn kind(self) -> &'static str {
        WEIGHTS[self as usize].1
    }

    fn weight(self, is_device: bool) -> i32 {
        WEIGHTS[self as usize].2[usize::from(is_device)]
    }

    pub fn is_against(self, is_device: bool) -> bool {
        self.weight(is_device) < 0 || DOUBTS.contains(&self)
    }
}

/// Ordered from the least sure to the surest. A rank without a confidence is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub confidence: Option<Confidence>,
    pub score: i32,
}

pub(super) fn rank(signs: impl Iterator<Item = Sign> + Clone, is_device: bool) -> Rank {
    let has = |some: &[Sign]| signs.clone().any(|sign| some.contains(&sign));
    let score = signs.clone().map(|sign| sign.weight(is_device)).sum();
    let confidence = match () {
        _ if has(&[Witness]) => Some(Confidence::Certain),
        _ if has(&[BreaksAsGiven]) => Some(Confidence::Likely),
        _ if score >= LIKELY[usize::from(is_device)] => Some(Confidence::Likely),
        _ if score >= POSSIBLE[usize::from(is_device)] || has(&[Chosen]) => {
            Some(Confidence::Possible)
        }
        _ => None,
    };
    let is_out_of_scale = has(&[Far, Beyond]) && !has(&[ExpectsMore]);
    let most =
        if has(DOUBTS) || is_out_of_scale { Confidence::Possible } else { Confidence::Certain };
    Rank { confidence: confidence.map(|it| it.min(most)), score }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sign_has_its_own_row() {
        assert!(WEIGHTS.iter().enumerate().all(|(at, row)| row.0 as usize == at));
        assert_eq!(WEIGHTS.len(), OldPlatform as usize + 1);
    }
}
