//! What the analysis knows of one expression.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::meaning::Meaning;
use super::range::Range;
use super::resolve::{File, Found};
use super::width::{Library, Width};
use crate::Span;
use crate::ir::{Function, NodeId, Record};

/// Values live in the query's arena, so they are copied freely. A tensor or array of a Python
/// library is a `Scalar` that stands for each of its elements.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub form: Form<'a>,
    pub width: Option<Width>,
    pub decided: Option<&'a Decision<'a>>,
    pub library: Option<Library>,
    /// Whether it has axes, where that is known.
    pub has_axes: Option<bool>,
    pub is_volatile: bool,
    pub meaning: Option<Meaning>,
    /// Proved by types, constants and guards.
    pub range: Range,
    /// Equal for expressions that are known to be equal, which is how a guard finds its value.
    pub identity: u64,
    /// The variable, field or function that it was last known by.
    pub name: &'a str,
    /// For a variable, the expression last assigned to it, if all paths agree on one. For a loop
    /// variable or a `+=`, that statement.
    pub definition: Option<NodeId>,
    pub trail: Trail<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    /// A number, or unknown.
    Scalar,
    Truth,
    /// A string, with its text if that is constant.
    Text(&'a str),
    /// A type used as a value, described by the value's `width` and `library`.
    Dtype,
    /// A dotted name with its import alias expanded, not yet looked up: `torch.zeros`.
    Symbol(&'a str),
    /// The result of calling such a name, looked up only if it comes to matter.
    Pending(&'a str),
    /// Of a type that could not be resolved, which may be a number. With its type arguments.
    Named(&'a [Value<'a>]),
    Record(Found<'a, Record>, &'a [Value<'a>]),
    Function(Found<'a, Function>),
    Closure(NodeId),
    Pointer(&'a Value<'a>),
    Atomic(&'a Value<'a>),
    /// Also an iterator.
    Sequence(&'a Value<'a>),
    Map(&'a Value<'a>, &'a Value<'a>),
    Tuple(&'a [Value<'a>]),
}

/// Where a width was decided.
#[derive(Clone, Copy)]
pub(crate) struct Decision<'a> {
    pub file: &'a File<'a>,
    /// The type or dtype as written, or the call that left it unwritten.
    pub span: Span,
    pub by: DecidedBy,
    /// Of what was declared.
    pub name: &'a str,
    /// The edit that makes a written dtype 64 bits wide.
    pub widening: Option<(Span, &'static str)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecidedBy {
    Field,
    Global,
    Parameter,
    Local,
    Return,
    Cast,
    Dtype,
    LibraryDefault,
}

/// Where a value has been, as far as a rule may care where it ends up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trail<'a> {
    /// Indices into the function's drafts.
    pub narrowing: Option<u32>,
    pub product: Option<u32>,
    /// It is this parameter of the function, or a container that holds it.
    pub parameter: Option<u8>,
    /// The Rust expression whose type a later use decides.
    pub open: Option<NodeId>,
    /// Unsigned tensors that it is or holds.
    pub unsigned: &'a [Unsigned<'a>],
    /// A negative constant that it is or holds.
    pub sentinel: Option<i8>,
    pub memory: Option<Memory>,
    /// A sum or a running total.
    pub is_total: bool,
    /// A field, global, atomic or map entry: it outlives the call.
    pub is_stored: bool,
    /// Its type is a parameter that the caller picks.
    pub is_generic: bool,
    /// A list that a loop keeps extending.
    pub is_growing: bool,
    /// A slice of a bounded length, cut from a longer one.
    pub is_piece: bool,
    /// Some range of a collection, not all of it.
    pub is_slice: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Unsigned<'a> {
    pub width: Width,
    pub library: Library,
    pub decided: &'a Decision<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Dedicated,
    /// Shared or host memory.
    Borrowed,
    /// The two segments of a graphics adapter. Alone, "local" is also a memory space of kernels.
    Local,
    NonLocal,
}

pub(crate) fn identify(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

impl<'a> Value<'a> {
    pub fn unknown() -> Self {
        Self::of(Form::Scalar)
    }

    pub fn of(form: Form<'a>) -> Self {
        Self {
            form,
            width: None,
            decided: None,
            library: None,
            has_axes: None,
            is_volatile: false,
            meaning: None,
            range: Range::ANY,
            identity: 0,
            name: "",
            definition: None,
            trail: Trail::default(),
        }
    }

    pub fn number(width: Width) -> Self {
        Self { width: Some(width), range: width.range(), ..Self::unknown() }
    }

    pub fn constant(value: i128) -> Self {
        Self {
            range: Range::exactly(value),
            identity: identify(("constant", value)),
            ..Self::plain()
        }
    }

    pub fn plain() -> Self {
        Self { has_axes: Some(false), ..Self::unknown() }
    }

    pub fn is_constant(&self) -> bool {
        self.range.constant().is_some()
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.form, Form::Scalar | Form::Named(..) | Form::Symbol(_) | Form::Pending(_))
    }

    /// A literal or a Python int, which takes the type of the other operand.
    pub fn is_plain(&self) -> bool {
        self.width.is_none() && self.library.is_none() && self.has_axes == Some(false)
    }

    /// Whether anything is known of its type.
    pub fn is_typed(&self) -> bool {
        match self.form {
            Form::Scalar | Form::Symbol(_) | Form::Pending(_) => {
                self.width.is_some() || self.trail.is_generic
            }
            Form::Sequence(inner) | Form::Map(_, inner) => inner.is_typed(),
            _ => true,
        }
    }

    /// What a pointer, atomic, sequence or map holds.
    pub fn inner(&self) -> Option<&'a Self> {
        match self.form {
            Form::Pointer(inner)
            | Form::Atomic(inner)
            | Form::Sequence(inner)
            | Form::Map(_, inner) => Some(inner),
            _ => None,
        }
    }

    /// The number at the bottom of its containers.
    pub fn core(&self) -> Self {
        self.inner().map_or(*self, Self::core)
    }

    /// With nothing left that held only at one point of one function.
    pub fn detached(self) -> Self {
        let Trail { unsigned, sentinel, memory, is_total, is_generic, .. } = self.trail;
        let trail = Trail { unsigned, sentinel, memory, is_total, is_generic, ..Trail::default() };
        let form = if matches!(self.form, Form::Closure(_)) { Form::Scalar } else { self.form };
        Self { form, identity: 0, definition: None, trail, ..self }
    }

    /// With any value that its type allows.
    pub fn unbounded(self) -> Self {
        Self { range: self.width.map_or(Range::ANY, Width::range), ..self }
    }
}
