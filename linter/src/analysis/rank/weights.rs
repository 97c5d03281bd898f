//! The one table that turns evidence into a confidence. `accuracy/fit.py` fits its numbers.

use super::evidence::Sign::{self, *};
use crate::report::Confidence;

/// The least sums of weights that are shown.
const POSSIBLE: [i32; 2] = [-55, -42];
const LIKELY: [i32; 2] = [8, 36];

/// Each sign's name in reports, and its weights in host code and in kernels or their grids.
#[rustfmt::skip]
const WEIGHTS: &[(Sign, &str, [i32; 2])] = &[
    (Witness, "witness", [0, 0]),
    (BreaksAsGiven, "breaks-as-given", [0, 0]),
    (Passes, "passes-limit", [10, 30]),
    (Near, "near-limit", [0, 0]),
    (Far, "far-from-limit", [-10, -5]),
    (WholeTensor, "whole-tensor", [4, 0]),
    (WholeFile, "whole-file", [17, 0]),
    (WholeRun, "whole-run", [9, 12]),
    (RowsTimesWidth, "rows-times-width", [0, 2]),
    (Ids, "ids", [26, 10]),
    (FixedByModel, "fixed-by-model", [-20, -13]),
    (ByName, "by-name", [-3, -5]),
    (Guessed, "guessed-size", [-17, -19]),
    (Unsized, "unknown-size", [-23, -14]),
    (Part, "part", [-11, -8]),
    (Capped, "capped", [-48, -11]),
    (Address, "address", [0, 5]),
    (KernelAddress, "kernel-address", [10, 17]),
    (Allocation, "allocation", [13, 5]),
    (WidenedLate, "widened-late", [4, 5]),
    (SiblingWidened, "sibling-widened", [3, 0]),
    (Stored, "stored-format", [9, 5]),
    (Lookup, "lookup", [13, 10]),
    (GridAxis, "grid-axis", [10, 12]),
    (Implicit, "implicit-conversion", [-4, 0]),
    (Addition, "addition", [-17, -15]),
    (Unfilled, "unfilled", [-14, -10]),
    (WidthInDoubt, "width-in-doubt", [-22, -23]),
    (LoadedIndex, "loaded-index", [0, 0]),
    (FlatIndex, "flat-index", [0, 0]),
    (SmallTensor, "small-tensor", [-15, -18]),
    (InnerTerm, "inner-term", [-10, -18]),
    (SetBack, "set-back", [-24, -26]),
    (Beyond, "beyond-plausible", [-19, -19]),
    (OneItem, "one-item", [-7, -6]),
    (OneBatch, "one-batch", [-12, 0]),
    (Pool, "pool", [0, 17]),
    (OneFactor, "one-factor", [-5, -8]),
    (OuterStride, "outer-stride", [0, 12]),
    (CollectionLength, "length", [4, 0]),
    (Content, "content", [-16, -15]),
    (Lasting, "lasting", [6, 0]),
    (Accumulated, "accumulated", [10, 0]),
    (FromWide, "from-wide", [0, 8]),
    (FewBits, "few-bits", [7, 0]),
    (Mixed, "mixed", [-2, -5]),
    (BelowNarrow, "below-narrow", [-2, -17]),
    (BelowWide, "below-wide", [15, 0]),
    (Barely, "barely-past", [-13, -19]),
    (BatchName, "batch-name", [-19, 0]),
    (PieceName, "piece-name", [-10, 0]),
    (ByOne, "by-one", [-19, 0]),
    (Cell, "cell", [-19, 0]),
    (MapEntry, "map-entry", [21, 0]),
    (ArrayContent, "array-content", [-6, 0]),
    (ObjectNumber, "object-number", [10, 0]),
    (ExpectsMore, "expects-more", [48, 40]),
    (Declared, "declared", [-10, -15]),
    (TritonInteger, "triton-integer", [0, 17]),
    (Decoding, "decoding", [-3, -21]),
    (Scaffold, "scaffold", [-6, -9]),
    (OnlyStart, "only-start", [0, -32]),
    (OneEntry, "one-entry", [0, -26]),
    (RunCount, "run-count", [36, 0]),
    (FileSize, "file-size", [25, 0]),
    (Logits, "logits", [20, 10]),
    (FewClasses, "few-classes", [-27, 0]),
    (LargeCaller, "large-caller", [0, 0]),
    (Renamed, "large-by-its-new-name", [-29, -5]),
    (Checked, "checked", [-10, -10]),
    (Dispatched, "dispatched", [-10, -10]),
    (SmallCallers, "small-callers", [0, 0]),
    (Unreachable, "unreachable", [0, 0]),
    (Aside, "example-or-vendored", [0, 0]),
    (OldPlatform, "old-platform", [0, 0]),
];

/// With one of these, nothing is more than `possible`.
const DOUBTS: &[Sign] =
    &[Declared, Checked, Dispatched, SmallCallers, Unreachable, Aside, OldPlatform];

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
        _ if score >= POSSIBLE[usize::from(is_device)] => Some(Confidence::Possible),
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
