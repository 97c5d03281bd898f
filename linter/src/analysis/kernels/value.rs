//! What the kernel analysis knows of one expression.
//!
//! An address is a number like any other: a sum of terms that also has a base. So Triton's untyped
//! parameters need not be sorted into pointers and integers.

use super::size::{Basis, Size};
use crate::Span;
use crate::analysis::resolve::{File, Found};
use crate::analysis::width::Width;
use crate::ir::{Function, NodeId, Record};
use crate::library::kernels::Builtin;

#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub file: &'a File<'a>,
    pub span: Span,
}

/// The type of an integer.
#[derive(Clone, Copy, Default)]
pub(super) enum Bits<'a> {
    /// Not an integer, or one whose type the caller picks.
    #[default]
    Unknown,
    /// A literal or compile-time constant, which takes the other operand's type.
    Weak,
    Narrow(Narrow<'a>),
    Wide,
}

#[derive(Clone, Copy)]
pub(super) struct Narrow<'a> {
    pub width: Width,
    pub decided: Option<At<'a>>,
    /// Loaded from a table whose dtype is out of sight, and is as likely to be int64.
    pub is_doubtful: bool,
}

impl<'a> Bits<'a> {
    pub fn of(width: Width, decided: Option<At<'a>>) -> Self {
        match width {
            _ if width.is_narrow() => Self::Narrow(Narrow { width, decided, is_doubtful: false }),
            _ if width.is_wide() => Self::Wide,
            _ => Self::Unknown,
        }
    }

    pub fn narrow(self) -> Option<Narrow<'a>> {
        match self {
            Self::Narrow(narrow) => Some(narrow),
            _ => None,
        }
    }

    /// C, Triton and cubecl agree on all that matters here: the wider operand wins.
    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Wide, _) | (_, Self::Wide) => Self::Wide,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Weak, only) | (only, Self::Weak) => only,
            (Self::Narrow(left), Self::Narrow(right)) => Self::Narrow(Narrow {
                width: if right.width == Width::U32 || left.width == Width::U32 {
                    Width::U32
                } else {
                    Width::I32
                },
                decided: left.decided.or(right.decided),
                is_doubtful: left.is_doubtful || right.is_doubtful,
            }),
        }
    }
}

/// Why an index varies. A sum takes the last of its operands' sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// `arange` or a thread id: it stays inside one tile.
    Lane,
    Loop,
    /// Of a device function whose callers are elsewhere.
    Parameter,
    Program,
    Loaded,
}

#[derive(Clone, Copy)]
pub(super) struct Stride<'a> {
    pub name: &'a str,
    /// Strides are nearly always declared outermost first.
    pub declared: u32,
    /// The `k` of the `.stride(k)` that it was given.
    pub axis: Option<i128>,
}

impl Stride<'_> {
    pub fn is_outside(self, other: Self) -> bool {
        match (self.axis, other.axis) {
            (Some(own), Some(other)) => own.rem_euclid(64) < other.rem_euclid(64),
            _ => self.declared < other.declared,
        }
    }
}

/// A product of at most one index with constants, counts and at most one stride.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    /// Without the stride, which only the rest of the address can tell.
    pub size: Size,
    pub source: Option<Source>,
    /// The size of the index alone.
    pub index: Size,
    pub stride: Option<Stride<'a>>,
    /// It has left its own axis: some factor is more than a tile.
    pub is_scaled: bool,
    /// What the least known of its other factors rests on.
    pub factors: Basis,
    /// It was divided by a tile, so that a tile multiplies it back.
    pub counts_tiles: bool,
    /// It was cut out of a 32-bit flat index, so putting the pieces together again fits.
    pub is_piece: bool,
    /// A length from a table: what a loop adds up from these is a position in a packed tensor.
    pub is_loaded_count: bool,
}

impl Term<'_> {
    pub fn new(size: Size, source: Option<Source>) -> Self {
        Self {
            size,
            source,
            index: size,
            stride: None,
            is_scaled: false,
            factors: Basis::Constant,
            counts_tiles: false,
            is_piece: false,
            is_loaded_count: false,
        }
    }

    pub fn is_position(&self) -> bool {
        !self.is_scaled && self.stride.is_none()
    }

    pub fn outgrows_tile(&self) -> bool {
        self.source > Some(Source::Lane)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) enum Form<'a> {
    #[default]
    Number,
    /// Declared as a pointer, an array or an accessor.
    Pointer,
    Tuple(&'a [Value<'a>]),
    Record(Found<'a, Record>),
    /// A dotted name that is no variable, as written.
    Symbol(&'a str),
    /// A dtype, which the value's `bits` describe.
    Dtype,
    /// `blockIdx` and its kin, before the axis is chosen.
    Builtin(Builtin),
    /// A host tensor's `shape`, or its `stride()`.
    Shape,
    Strides,
    Closure(NodeId),
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub form: Form<'a>,
    pub bits: Bits<'a>,
    /// The type of what it points to, or of a host tensor's elements.
    pub element: Option<Bits<'a>>,
    /// The parameter or field that it is an offset from. Local and shared memory have none.
    pub base: Option<&'a str>,
    pub constant: Option<i128>,
    /// The value as a whole.
    pub whole: Term<'a>,
    /// The varying terms of a sum. Empty when the whole is the only one.
    pub terms: &'a [Term<'a>],
    /// The narrow arithmetic that went into it, as positions in `Walk::suspects`.
    pub suspects: &'a [usize],
    /// A bare block id on the y or z axis, which no name can take past 65,535.
    pub is_minor_id: bool,
}

impl<'a> Value<'a> {
    pub fn new(bits: Bits<'a>, size: Size, source: Option<Source>) -> Self {
        Self {
            form: Form::Number,
            bits,
            element: None,
            base: None,
            constant: None,
            whole: Term::new(size, source),
            terms: &[],
            suspects: &[],
            is_minor_id: false,
        }
    }

    pub fn unknown() -> Self {
        Self::new(Bits::Unknown, Size::UNKNOWN, None)
    }

    pub fn of(form: Form<'a>) -> Self {
        Self { form, ..Self::unknown() }
    }

    pub fn constant(value: i128) -> Self {
        let size = Size::exactly(value.unsigned_abs() as f64);
        Self { constant: Some(value), ..Self::new(Bits::Weak, size, None) }
    }

    pub fn size(&self) -> Size {
        self.whole.size
    }

    pub fn resized(self, size: Size) -> Self {
        Self { whole: Term { size, index: size, ..self.whole }, terms: &[], ..self }
    }

    pub fn varying_terms(self) -> impl Iterator<Item = Term<'a>> {
        let is_single = self.terms.is_empty() && self.whole.source.is_some();
        self.terms.iter().copied().chain(is_single.then_some(self.whole))
    }
}

/// How an offset comes to be narrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An index times a stride or a width.
    Product,
    /// A block id times the block's size, over a whole tensor.
    FlatIndex,
    /// A variable that a loop keeps adding to.
    Running,
    /// A 64-bit offset put into a narrow type.
    Downcast,
}

/// Narrow arithmetic on an index. Whether it is harmful depends on the address that it ends up in.
#[derive(Clone)]
pub(super) struct Suspect<'a> {
    pub cause: Cause,
    pub at: At<'a>,
    /// The call in the checked file, if `at` is in another.
    pub call: Option<Span>,
    /// The function around it, if that is in the checked file.
    pub function: Option<&'a Function>,
    pub term: Term<'a>,
    pub narrow: Narrow<'a>,
    /// Where the other factor got its width.
    pub factor_decided: Option<At<'a>>,
    /// The index to widen, or `None` if widening it is not enough or would not compile.
    pub operand: Option<Span>,
    /// The suspects inside that index.
    pub inner: &'a [usize],
    /// The types of the narrow variables that it is declared into.
    pub holders: Vec<Span>,
    /// The declared type of the count that it is kept below, if that does not say of what.
    pub bare_bound: Option<Bits<'a>>,
}

impl Suspect<'_> {
    /// The offset at which it wraps. Narrower types are promoted before they are multiplied.
    pub fn limit(&self) -> u64 {
        if self.narrow.width == Width::U32 { 1 << 32 } else { 1 << 31 }
    }
}

/// An address that is read, written or handed on.
pub(super) struct Access<'a> {
    pub address: Value<'a>,
    /// It is handed on, so more axes may be added out of sight.
    pub escapes: bool,
}
