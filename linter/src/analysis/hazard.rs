//! A ranked width hazard, as rules get it.

use super::Meaning;
pub use super::candidates::Step;
pub use super::fixes::Remedy;
use super::sites::Storage;
use crate::Span;
pub use crate::domain::formula::{Formula, Growing, Symbol};
use crate::report::{Confidence, Place};

/// Which rule reports it, so that no two do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum HazardKind {
    Accumulator,
    Counter,
    Size,
    FormatField,
    Product,
    Id,
    KernelOffset,
    Grid,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hazard {
    pub kind: HazardKind,
    pub step: Step,
    pub confidence: Confidence,
    pub span: Span,
    /// The value's name; for an offset, the tensor's. May be empty.
    pub name: String,
    /// The function that it is in; for a grid, the kernel. May be empty.
    pub function: String,
    pub storage: Storage,
    /// What it counts, in the plural. Empty where that is not known.
    pub unit: &'static str,
    pub size: Formula,
    /// When it breaks, in the code's own terms: `` as with `rows` = 524,288 and `width` = 4,096 ``.
    pub example: Option<String>,
    /// What wraps, as it is written; for a grid, its extent. Empty where that is long or out of sight.
    pub expression: String,
    pub term: Term,
    /// The pointer that it is added to steps by bytes.
    pub is_into_bytes: bool,
    /// It is computed without a sign, and then kept with one.
    pub is_made_signed: bool,
    /// Older versions of NumPy make it 64 bits wide.
    pub needs_numpy_2: bool,
    /// Its value, where constants alone overflow.
    pub constant: Option<i128>,
    pub evidence: Vec<Evidence>,
    /// Other places with the same cause, each with its name.
    pub further: Vec<(Span, String)>,
    /// For an offset, where its factors got their types.
    pub declarations: Vec<Place>,
    /// The arithmetic, if it is in a macro or in another file.
    pub inside: Option<Place>,
    pub launch: Option<Span>,
    pub remedy: Remedy,
    pub(super) meaning: Option<Meaning>,
    pub(super) is_total: bool,
    pub(super) is_by_constant: bool,
    pub(super) is_instance: bool,
}

/// What a kernel's value is to the offset that it goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Term {
    Whole,
    /// It is added to a term of 64 bits.
    Summand,
    /// It is multiplied further, so it counts no elements.
    Factor,
    /// Only its quotient or its remainder reaches a pointer.
    Dividend,
}

/// One item that speaks for or against a hazard.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// Such as `whole-tensor`.
    pub kind: &'static str,
    pub message: &'static str,
    pub place: Place,
    pub is_against: bool,
}

impl Hazard {
    /// The place of its evidence of this kind.
    pub fn shows(&self, kind: &str) -> Option<&Place> {
        self.evidence.iter().find(|it| it.kind == kind).map(|it| &it.place)
    }

    /// The count at which its type breaks, in words: `4 GiB`, `2,147,483,648 samples`.
    pub fn limit(&self) -> String {
        crate::domain::meaning::amount(self.storage.width.limit(), self.unit)
    }
}
