//! The one table that turns evidence into a confidence. `accuracy/fit.py` fits its numbers.

use super::evidence::Sign::{self, *};
use crate::report::Confidence;

/// The least sums of weights that are shown.
const POSSIBLE: [i32; 2] = [-72, -55];
const LIKELY: [i32; 2] = [12, 31];

/// Each sign's name in reports, and its weights in host code and in kernels or their grids.
#[rustfmt::skip]
const WEIGHTS: &[(Sign, &str, [i32; 2])] = &[
    (Witness, "witness", [0, 0]),
    (BreaksAsGiven, "breaks-as-given", [0, 0]),
    (Passes, "passes-limit", [14, 30]),
    (Near, "near-limit", [0, 0]),
    (Far, "far-from-limit", [-12, -8]),
    (WholeTensor, "whole-tensor", [0, 6]),
    (WholeFile, "whole-file", [26, 0]),
    (WholeRun, "whole-run", [8, 8]),
    (RowsTimesWidth, "rows-times-width", [0, 5]),
    (Ids, "ids", [27, 10]),
    (FixedByModel, "fixed-by-model", [-10, -14]),
    (ByName, "by-name", [0, -2]),
    (Guessed, "guessed-size", [-17, -14]),
    (Unsized, "unknown-size", [-17, -15]),
    (Part, "part", [-13, -5]),
    (Capped, "capped", [-45, -15]),
    (Address, "address", [0, 5]),
    (KernelAddress, "kernel-address", [10, 14]),
    (Allocation, "allocation", [12, 5]),
    (WidenedLate, "widened-late", [5, 7]),
    (SiblingWidened, "sibling-widened", [0, 0]),
    (Stored, "stored-format", [13, 5]),
    (Lookup, "lookup", [13, 10]),
    (GridAxis, "grid-axis", [10, 20]),
    (Implicit, "implicit-conversion", [-9, -1]),
    (Addition, "addition", [-16, -15]),
    (Unfilled, "unfilled", [-9, -10]),
    (WidthInDoubt, "width-in-doubt", [-22, -31]),
    (LoadedIndex, "loaded-index", [0, 0]),
    (FlatIndex, "flat-index", [0, 12]),
    (SmallTensor, "small-tensor", [-15, -11]),
    (InnerTerm, "inner-term", [-10, -16]),
    (SetBack, "set-back", [-18, -26]),
    (Beyond, "beyond-plausible", [-18, -24]),
    (OneItem, "one-item", [-12, -9]),
    (OneBatch, "one-batch", [-9, 0]),
    (Pool, "pool", [0, 14]),
    (OneFactor, "one-factor", [-9, -10]),
    (OuterStride, "outer-stride", [0, 6]),
    (CollectionLength, "length", [8, 0]),
    (Content, "content", [-11, -15]),
    (Lasting, "lasting", [8, 0]),
    (Accumulated, "accumulated", [4, 0]),
    (FromWide, "from-wide", [0, 5]),
    (FewBits, "few-bits", [11, -17]),
    (Mixed, "mixed", [-6, -10]),
    (BelowNarrow, "below-narrow", [-3, -15]),
    (BelowWide, "below-wide", [8, 0]),
    (Barely, "barely-past", [-11, -12]),
    (BatchName, "batch-name", [-18, 0]),
    (PieceName, "piece-name", [-9, 0]),
    (ByOne, "by-one", [-12, 0]),
    (Cell, "cell", [-17, 0]),
    (MapEntry, "map-entry", [20, 0]),
    (ArrayContent, "array-content", [-4, 0]),
    (ObjectNumber, "object-number", [9, 0]),
    (ExpectsMore, "expects-more", [46, 40]),
    (Declared, "declared", [-15, -15]),
    (TritonInteger, "triton-integer", [0, 16]),
    (Decoding, "decoding", [-3, -13]),
    (Scaffold, "scaffold", [-8, -12]),
    (OnlyStart, "only-start", [0, -32]),
    (OneEntry, "one-entry", [0, -30]),
    (RunCount, "run-count", [37, 0]),
    (FileSize, "file-size", [27, 0]),
    (Logits, "logits", [19, 12]),
    (FewClasses, "few-classes", [-20, 0]),
    (Position, "position", [15, 0]),
    (OnlyNamed, "only-named", [-18, 0]),
    (GuessedIds, "guessed-ids", [-9, 0]),
    (UnknownStep, "unknown-step", [-17, 0]),
    (FloatCount, "float-count", [19, 0]),
    (ReadBack, "read-back", [-21, 0]),
    (Packed, "packed", [-12, -16]),
    (MainTensor, "main-tensor", [0, 12]),
    (TableInDoubt, "table-in-doubt", [-8, -13]),
    (Unsigned, "unsigned", [0, -17]),
    (Measured, "measured", [11, 7]),
    (Rounded, "rounded", [0, 0]),
    (Divided, "divided", [-22, -10]),
    (OneByte, "one-byte", [0, 0]),
    (Volume, "volume", [8, 0]),
    (Launched, "launched", [6, 0]),
    (Chosen, "chosen-dtype", [0, 0]),
    (LargeCaller, "large-caller", [0, 0]),
    (Renamed, "large-by-its-new-name", [-21, -6]),
    (Checked, "checked", [-10, -10]),
    (Dispatched, "dispatched", [-10, -10]),
    (SmallCallers, "small-callers", [0, 0]),
    (Unused, "unused", [-12, -16]),
    (Unreachable, "unreachable", [0, 0]),
    (Aside, "example-or-vendored", [0, 0]),
    (OldPlatform, "old-platform", [0, 0]),
];

/// With one of these, nothing is more than `possible`.
const DOUBTS: &[Sign] = &[
    Declared,
    Rounded,
    OneByte,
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
