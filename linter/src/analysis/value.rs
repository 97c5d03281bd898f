//! What the analysis knows of one expression.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::candidates::Track;
use super::resolve::{File, Found};
use crate::Span;
use crate::domain::size::Size;
use crate::domain::{Doubt, Library, Range, Width};
use crate::ir::{Body, Function, NodeId, Record};

/// Values live in the query's arena, so they are copied freely. A tensor or array of a Python
/// library is a `Scalar` that stands for each of its elements.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub form: Form<'a>,
    /// The narrowest that it may have.
    pub width: Option<Width>,
    /// Why it may have a wider one.
    pub doubt: Option<Doubt>,
    pub decided: Option<&'a Decision<'a>>,
    pub library: Option<Library>,
    /// Whether it has axes, where that is known.
    pub has_axes: Option<bool>,
    pub is_volatile: bool,
    /// `None` where nothing is known but its name.
    pub size: Option<Size<'a>>,
    /// The extents of a tensor or the length of a collection, where they are known.
    pub axes: &'a [Size<'a>],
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
    Closure(&'a Body, NodeId),
    Pointer(&'a Value<'a>),
    Atomic(&'a Value<'a>),
    /// Also an iterator.
    Sequence(&'a Value<'a>),
    Map(&'a Value<'a>, &'a Value<'a>),
    Tuple(&'a [Value<'a>]),
    /// The extents or the strides of this tensor.
    Extents(&'a Value<'a>),
    Strides(&'a Value<'a>),
    /// CUDA's `dim3`.
    Grid(&'a [Value<'a>; 3]),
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
    /// The candidates that it is made of.
    pub tracks: &'a [&'a Track<'a>],
    /// The pointer, or the parameter that may be one, to which offsets have been added.
    pub base: &'a str,
    /// The identity of the tensor whose shape it has. 0 stands for its own.
    pub shape: u64,
    /// The Rust expression whose type a later use decides.
    pub open: Option<NodeId>,
    /// Unsigned values that it is or holds.
    pub unsigned: &'a [Unsigned<'a>],
    /// A negative constant that it is or holds.
    pub sentinel: Option<i8>,
    /// A sum or a running total.
    pub is_total: bool,
    /// A field, global, atomic or map entry: it outlives the call.
    pub is_stored: bool,
    pub is_parameter: bool,
    /// It points into shared memory, or into a tensor that was checked to be small.
    pub is_small_buffer: bool,
    /// Its type packs several elements, as `float4` does.
    pub is_vector: bool,
    /// Some range of a collection, not all of it.
    pub is_slice: bool,
    /// One of its terms is a product that was made in 64 bits.
    pub has_wide_product: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Unsigned<'a> {
    pub width: Width,
    pub library: Option<Library>,
    pub decided: &'a Decision<'a>,
    pub content: Content,
    /// The key or field under which its container holds it, if that is known.
    pub key: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// An array or a scalar of an unsigned dtype.
    Array,
    /// The same, in one of the dtypes of a table.
    Chosen,
    /// So many bytes of a hash or of noise.
    RandomBytes(u8),
    /// A number that is spread over all 64 bits.
    FullRange,
    /// A 64-bit number, of whose spread only its name can tell.
    Wide,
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
            doubt: None,
            decided: None,
            library: None,
            has_axes: None,
            is_volatile: false,
            size: None,
            axes: &[],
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
            Form::Scalar | Form::Symbol(_) | Form::Pending(_) => self.width.is_some(),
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

    pub fn is_narrow(&self) -> bool {
        self.width.is_some_and(Width::is_narrow)
    }

    pub fn is_index(&self) -> bool {
        self.size.is_some_and(|size| size.is_index)
    }

    /// What the extents of a tensor are known by.
    pub fn shape(&self) -> u64 {
        if self.trail.shape == 0 { self.identity } else { self.trail.shape }
    }

    /// With nothing left that held only at one point of one function.
    pub fn detached(self) -> Self {
        let Trail { unsigned, sentinel, is_total, .. } = self.trail;
        let trail = Trail { unsigned, sentinel, is_total, ..Trail::default() };
        let form = if matches!(self.form, Form::Closure(..)) { Form::Scalar } else { self.form };
        Self { form, identity: 0, definition: None, trail, ..self }
    }

    /// As another function sees it: without the nodes of this one.
    pub fn handed_over(self) -> Self {
        Self { definition: None, trail: Trail { open: None, ..self.trail }, ..self }
    }

    /// With any value that its type allows.
    pub fn unbounded(self) -> Self {
        let width = self.width.filter(|_| self.doubt.is_none());
        Self { range: width.map_or(Range::ANY, Width::range), ..self }
    }

    pub fn with_axes(self, has_axes: bool) -> Self {
        Self { has_axes: Some(has_axes), ..self }
    }

    /// Another value of the same type.
    pub fn blank(self) -> Self {
        Self { size: None, identity: 0, trail: Trail::default(), ..self.unbounded() }
    }

    /// The same value in the type of `typed`.
    pub fn typed_as(self, typed: &Self) -> Self {
        let Self { width, doubt, decided, library, .. } = *typed;
        Self { width, doubt, decided, library, ..self }
    }
}
