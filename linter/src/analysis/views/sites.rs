//! The places where a reach does not fit a width, as rules get them.

use crate::Span;
use crate::analysis::{Library, Meaning, Width};
pub use crate::library::calls::Serializer;
use crate::report::{Edit, Place};

/// The type that a number is kept in.
#[derive(Clone, Debug)]
pub struct Storage {
    pub width: Width,
    pub library: Option<Library>,
    /// As the language or library spells it.
    pub type_name: String,
    /// The type that would hold it.
    pub wide_name: String,
    /// Where the width was decided, with a few words to print there.
    pub decided: Option<(Place, String)>,
    /// The library chose the type, since none is written.
    pub is_unwritten: bool,
    /// Edits that make it 64 bits wide. Empty where none are known to be right.
    pub widening: Vec<Edit>,
}

/// Something is added up.
#[derive(Clone, Debug)]
pub struct Total {
    pub span: Span,
    pub name: String,
    pub storage: Storage,
    pub meaning: Meaning,
    /// It counts the progress of a run in a tensor, or one by one.
    pub is_counter: bool,
    pub is_by_constant: bool,
    /// The width or the quantity is a guess.
    pub is_doubtful: bool,
    /// Other additions to it.
    pub further: Vec<Span>,
}

/// A value goes into a type that its reach exceeds.
#[derive(Clone, Debug)]
pub struct Narrowing {
    pub span: Span,
    /// May be empty.
    pub name: String,
    pub storage: Storage,
    pub meaning: Meaning,
    pub is_total: bool,
    /// The type is that of a field of a file or a message.
    pub is_format_field: bool,
    pub is_read: bool,
    /// An instance number rather than a class.
    pub is_instance: bool,
    pub is_doubtful: bool,
    /// The embedding lookup that it reaches.
    pub lookup: Option<Span>,
    /// Other places with the same cause.
    pub further: Vec<Span>,
}

/// Sizes are multiplied, shifted or rounded up in a narrow type.
#[derive(Clone, Debug)]
pub struct Product {
    pub span: Span,
    pub storage: Storage,
    pub meaning: Meaning,
    /// Its value, where constants alone overflow.
    pub constant: Option<i128>,
    pub is_rounding: bool,
    /// It is 32 bits wide only where NumPy's default integer is.
    pub is_platform_default: bool,
    pub is_doubtful: bool,
    /// Where the result is widened, too late.
    pub widened: Option<Span>,
    /// Edits that widen the factors first, and change nothing for results that fitted.
    pub widening: Vec<Edit>,
    /// The same product elsewhere in the file.
    pub further: Vec<Span>,
}

/// Unsigned tensors reach something that refuses them.
#[derive(Clone, Debug)]
pub struct Serialization {
    pub sink: Span,
    pub serializer: Serializer,
    /// Never empty.
    pub tensors: Vec<Storage>,
    /// Only a torch older than the project supports refuses it.
    pub needs_older_torch: bool,
}

/// An unsigned value reaches a format that refuses it, other than through one of torch's `Serializer`s.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejection {
    /// The call that writes it.
    pub span: Span,
    /// Such as `BSON`. Empty for the project's own.
    pub format: &'static str,
    pub objection: Objection,
    pub storage: Storage,
    pub is_doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Objection {
    /// The format's integers are signed, and the value takes all 64 bits.
    SignBit,
    /// The writer takes no value of NumPy or Arrow, signed or not.
    NoBuiltin,
    /// The format has no unsigned types.
    UnsignedType,
    /// Only old releases of the writer lack the dtype.
    OldRelease,
    /// The project's own table of dtypes lacks it.
    MissingFromTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrapKind {
    Sentinel(i8),
    Negation,
    Difference,
    MixedWithSigned,
}

#[derive(Clone, Debug)]
pub struct Wrap {
    pub span: Span,
    pub kind: WrapKind,
    pub storage: Storage,
    pub is_doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IdleWideningKind {
    JaxWithoutX64,
    ZeroDimensionalTensor,
    TritonLocal,
    TritonHelperParameter,
}

/// Dedicated and borrowed memory are added up.
#[derive(Clone, Debug)]
pub struct Budget {
    pub span: Span,
    /// The name of the shared, non-local or host part.
    pub borrowed: String,
}
