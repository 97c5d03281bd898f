//! Sites as the evaluator first notes them. Later uses of a value add to its draft, and
//! `sites` keeps those whose reach does not fit.

use rustc_hash::FxHashSet;

use crate::Span;
use crate::analysis::meaning::Meaning;
use crate::analysis::sites::{IdleWideningKind, WrapKind};
use crate::analysis::value::{Decision, Unsigned, Value};
use crate::analysis::width::Width;
use crate::ir::NodeId;
use crate::library::calls::Serializer;

#[derive(Default)]
pub(crate) struct Drafts<'a> {
    pub narrowings: Vec<NarrowingDraft<'a>>,
    pub totals: Vec<TotalDraft<'a>>,
    pub products: Vec<ProductDraft<'a>>,
    pub serializations: Vec<SerializationDraft<'a>>,
    pub wraps: Vec<WrapDraft<'a>>,
    pub idle_widenings: Vec<(Span, IdleWideningKind)>,
    /// Sums of dedicated and borrowed memory, with the name of the borrowed part.
    pub budgets: Vec<(Span, &'a str)>,
    /// Parameters that reach a serializer.
    pub serialized_params: Vec<(u8, Serializer)>,
    /// Names that are compared with a limit.
    pub tested_names: FxHashSet<&'a str>,
    /// Names that are compared in size with some other value.
    pub ordered_names: FxHashSet<&'a str>,
    /// Pairs of names that are compared with each other.
    pub compared: FxHashSet<(&'a str, &'a str)>,
    /// A total has a type that only a later use tells.
    pub waits_for_types: bool,
}

pub(crate) struct NarrowingDraft<'a> {
    pub span: Span,
    pub from: Value<'a>,
    /// Holds the width, the library and the decision.
    pub to: Value<'a>,
    pub meaning: Option<Meaning>,
    /// The first name that the result was given.
    pub destination: &'a str,
    /// It is part of a total, which is reported instead.
    pub is_absorbed: bool,
    /// To or from a file or a message.
    pub is_format_field: bool,
    /// It is read from storage in this width, which another program chose.
    pub is_read: bool,
    pub is_limit_tested: bool,
    pub lookup: Option<Span>,
}

pub(crate) struct TotalDraft<'a> {
    pub span: Span,
    /// Holds the name, the width, the library and the decision.
    pub total: Value<'a>,
    pub meaning: Meaning,
    pub is_by_constant: bool,
}

pub(crate) struct ProductDraft<'a> {
    pub node: NodeId,
    pub width: Width,
    pub decided: Option<&'a Decision<'a>>,
    pub factors: Vec<Value<'a>>,
    /// The first conversion to a wider type, with that type.
    pub widened: Option<(NodeId, Width)>,
    /// It reaches an allocation, an index or a pointer.
    pub is_used_as_size: bool,
    /// It is widened only by being added to a pointer, which shows no intent.
    pub is_pointer_offset: bool,
    pub name: &'a str,
    /// Its value, where constants alone overflow.
    pub constant: Option<i128>,
    pub is_rounding: bool,
    /// Its width is the platform's default integer.
    pub is_platform_default: bool,
    pub is_limit_tested: bool,
}

pub(crate) struct SerializationDraft<'a> {
    pub span: Span,
    pub serializer: Serializer,
    pub unsigned: Unsigned<'a>,
}

pub(crate) struct WrapDraft<'a> {
    pub span: Span,
    pub kind: WrapKind,
    /// Holds the width, the library and the decision.
    pub unsigned: Value<'a>,
    /// The operands of a difference.
    pub names: (&'a str, &'a str),
    pub is_guess: bool,
}
