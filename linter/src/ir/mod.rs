//! One form for all languages: declarations, and bodies made of expression nodes with byte spans.
//!
//! Names stay as written, with `.` between segments in every language (`std::cmp::min` is
//! `std.cmp.min`). The analysis resolves them.

mod body;
mod items;
mod types;

pub(crate) use body::{Arg, Arm, BinaryOp, Body, Kind, Node, NodeId, Pattern, UnaryOp};
pub(crate) use items::{
    Alias, Constant, Field, Function, FunctionRole, Import, Macro, Module, Param, PlacedModule,
    Record,
};
pub(crate) use types::{Type, TypeKind};

pub(crate) type Name = compact_str::CompactString;

/// The front end that reads a file. `Cpp` covers C, CUDA and HIP; `Python` covers Triton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Rust,
    Python,
    Cpp,
}

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(range: std::ops::Range<usize>) -> Self {
        // The size limit on files keeps every offset far below 2^32.
        let offset = |at: usize| u32::try_from(at).unwrap_or(u32::MAX);
        Self { start: offset(range.start), end: offset(range.end) }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub(crate) fn last_bytes(self, count: usize) -> Self {
        Self::new((self.end as usize).saturating_sub(count)..self.end as usize)
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}
