//! What the pass over a function leaves for the ranking.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::CallSite;
use crate::Span;
use crate::analysis::candidates::Candidate;
use crate::analysis::resolve::File;
use crate::analysis::sites::{IdleWideningKind, WrapKind};
use crate::analysis::value::{Unsigned, Value};
use crate::domain::size::Size;
use crate::library::calls::Serializer;
use crate::library::serializers::Format;

#[derive(Default)]
pub(crate) struct Notes<'a> {
    pub candidates: Vec<Candidate<'a>>,
    /// Calls and launches of the checked file's functions.
    pub calls: Vec<Rc<CallSite<'a>>>,
    pub checks: Vec<Check<'a>>,
    /// The names of collections that are added to again and again, and whether by many at a time.
    pub grown: FxHashMap<&'a str, bool>,
    /// The sizes of the stored numbers that are added to call after call, by their names.
    pub summed: FxHashMap<&'a str, Size<'a>>,
    /// The names of stored numbers that are counted down.
    pub shrunk: FxHashSet<&'a str>,
    /// Where the functions of the checked file start that were followed from a call.
    pub followed: FxHashSet<u32>,

    /// The identities of the numbers that it shifts down, each with the bits that this drops.
    pub shifted: FxHashSet<(u64, i128)>,
    /// It has widened an index in order to multiply it.
    pub widens_an_index: bool,
    /// The sizes of its parameters on entry.
    pub arguments: Vec<Size<'a>>,
    pub serializations: Vec<Serialized<'a>>,
    pub writes: Vec<Written<'a>>,
    /// Unsigned values whose type or sign bit it looks at, as code does that converts them.
    pub inspected: Vec<Unsigned<'a>>,
    pub wraps: Vec<UnsignedStep<'a>>,
    /// Pairs of names that it compares.
    pub compared: FxHashSet<(&'a str, &'a str)>,
    pub idle_widenings: Vec<(Span, IdleWideningKind)>,
    pub additions: Vec<Addition<'a>>,
}

/// Two numbers are added on the host.
pub(crate) struct Addition<'a> {
    pub span: Span,
    pub terms: [Size<'a>; 2],
    /// The flags that hold there, as a chain of names.
    pub flags: Option<Size<'a>>,
}

/// A size is tested against the limit of a type or of a grid.
#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub size: Size<'a>,
    pub limit: i128,
    pub file: &'a File<'a>,
    pub span: Span,
}

pub(crate) struct Serialized<'a> {
    pub span: Span,
    pub serializer: Serializer,
    /// The torch release from which it works.
    pub works_from: Option<(u32, u32)>,
    pub unsigned: Unsigned<'a>,
}

/// An unsigned value is written in a format that may refuse it.
pub(crate) struct Written<'a> {
    pub span: Span,
    pub format: Format,
    pub unsigned: Unsigned<'a>,
}

pub(crate) struct UnsignedStep<'a> {
    pub span: Span,
    pub kind: WrapKind,
    pub unsigned: Value<'a>,
    pub operands: [Value<'a>; 2],
    /// The name that the result is given.
    pub destination: &'a str,
}
