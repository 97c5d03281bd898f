//! How large an index or a count gets in a large model.
//!
//! A kernel's text proves almost nothing about its tensors, so these are estimates, not bounds.

use crate::analysis::Scale;
use crate::library::kernels::{Axis, Naming};

/// What an estimate rests on, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Basis {
    Guess,
    Convention,
    Word,
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Size {
    /// What real workloads reach.
    pub usual: f64,
    /// What it might reach, if the evidence is read generously.
    pub utmost: f64,
    pub basis: Basis,
    pub axis: Option<Axis>,
}

impl Size {
    pub const UNKNOWN: Self =
        Self { usual: 16.0, utmost: 65536.0, basis: Basis::Guess, axis: None };
    pub const ONE: Self = Self::exactly(1.0);

    pub const fn exactly(value: f64) -> Self {
        Self { usual: value, utmost: value, basis: Basis::Constant, axis: None }
    }

    /// The usual sizes fit together: 32 sequences of 2^17 tokens are the default batch of 2^22.
    pub fn of(axis: Axis, scale: &Scale) -> Self {
        let (rows, dimension) = (scale.batch_tokens as f64, scale.dimension as f64);
        let (usual, utmost) = match axis {
            Axis::Few => (8.0, 128.0),
            Axis::Batch => (32.0, 4096.0),
            Axis::Heads => (64.0, 128.0),
            Axis::HeadSize => (128.0, 512.0),
            Axis::Tile | Axis::Blocks => (128.0, 1024.0),
            Axis::Experts => (256.0, 1024.0),
            Axis::Width => (dimension.min(4096.0), dimension.min(65536.0)),
            Axis::Pages => (rows / 16.0, rows),
            Axis::Sequence => (dimension.min(rows).min(131_072.0), dimension.min(rows)),
            Axis::Vocabulary => ((scale.vocabulary as f64).min(131_072.0), scale.vocabulary as f64),
            Axis::Rows => (rows, rows),
            Axis::Elements => (scale.tensor_elements as f64, scale.tensor_elements as f64),
        };
        Self { usual, utmost, basis: Basis::Word, axis: Some(axis) }
    }

    pub fn named(naming: Naming, scale: &Scale) -> Self {
        let size = match naming {
            Naming::Word(axis) => return Self::of(axis, scale),
            Naming::Letters(axis, None) => Self::of(axis, scale),
            Naming::Letters(first, Some(second)) => {
                Self::of(first, scale).times(Self::of(second, scale))
            }
            Naming::Ambiguous => Self { axis: None, ..Self::of(Axis::Width, scale) },
        };
        Self { utmost: size.utmost.max(4096.0), basis: Basis::Convention, ..size }
    }

    pub fn resting_on(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }

    pub fn is_guess(self) -> bool {
        self.basis == Basis::Guess
    }

    /// A tile's extent or a small constant: it spaces positions out along their own axis.
    pub fn is_tile(self) -> bool {
        matches!(self.axis, Some(Axis::Tile | Axis::Blocks | Axis::Few))
            || self.basis == Basis::Constant && self.usual <= 2048.0
    }

    pub fn times(self, other: Self) -> Self {
        let axis = match (self.is_tile(), other.is_tile()) {
            (true, false) => other.axis,
            (true, true) => self.axis.max(other.axis),
            (false, true) => self.axis,
            (false, false) => None,
        };
        Self {
            usual: self.usual * other.usual,
            utmost: self.utmost * other.utmost,
            basis: self.basis.min(other.basis),
            axis,
        }
    }

    pub fn over(self, divisor: Self) -> Self {
        // An unknown divisor may well be a tile.
        let by = if divisor.is_guess() { divisor.usual.max(128.0) } else { divisor.usual.max(1.0) };
        Self {
            usual: (self.usual / by).max(1.0),
            utmost: (self.utmost / by).max(1.0),
            basis: self.basis.min(divisor.basis),
            axis: self.axis.filter(|_| divisor.is_tile()),
        }
    }

    pub fn larger(self, other: Self) -> Self {
        let larger = if other.usual > self.usual { other } else { self };
        Self { utmost: self.utmost.max(other.utmost), ..larger }
    }

    /// Evidence wins over a guess.
    pub fn smaller(self, other: Self) -> Self {
        let rank = |size: Self| (size.is_guess(), size.usual);
        if rank(other) < rank(self) { other } else { self }
    }

    pub fn at_most(self, limit: f64) -> Self {
        Self { usual: self.usual.min(limit), utmost: self.utmost.min(limit), ..self }
    }
}
