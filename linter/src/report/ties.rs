//! What the analysis knows of a file beyond its findings, by which an accepted hazard is known again.

use rustc_hash::FxHashMap;

use crate::Span;

/// By the span of a site.
pub(crate) type Ties = FxHashMap<Span, Tie>;

#[derive(Default)]
pub(crate) struct Tie {
    /// The arithmetic, where the site is a call of a helper or a macro in the same file.
    pub inside: Option<Span>,
    /// For a sum, the term that was narrowed for it, with that term's rule.
    pub narrowed: Option<(&'static str, Span)>,
    /// The tensors of one kernel that it is an offset into, each as a number.
    pub tensors: Vec<u64>,
}

/// A place that gives a suppression a reason, though it may have no finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Trace {
    pub kind: TraceKind,
    pub offset: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TraceKind {
    /// A number can wrap on the host, however low that is ranked.
    Host,
    /// The same in a kernel.
    Kernel,
    /// A grid can pass its limit.
    Grid,
    /// A number is computed in a narrow type and taken to fit, or in code that was not followed.
    Narrow,
}
