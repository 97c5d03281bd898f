//! How the languages differ, as far as the interpreter cares.

use crate::Language;
use crate::domain::Width;

pub(crate) struct Dialect {
    /// A number takes the type of the place that it goes into, without a cast.
    pub converts_implicitly: bool,
    /// A literal or an `as _` takes its type from a later use.
    pub infers_from_use: bool,
    /// Values have types and variables do not. An assignment makes a variable, for the whole function.
    pub is_dynamic: bool,
    /// `p + n` and `&x` are addresses.
    pub has_pointer_arithmetic: bool,
    /// A method names its fields and methods without a receiver.
    pub has_implicit_receiver: bool,
    /// A method can be called as a function, with its receiver first.
    pub passes_receiver_first: bool,
    /// Functions are told apart by their parameters.
    pub has_overloads: bool,
    /// A `match` needs no default arm.
    pub matches_exhaustively: bool,
    /// The types of literals without a suffix.
    pub integer_literal: Option<Width>,
    pub float_literal: Option<Width>,
    /// The type of `numel()` and its kin, where that is not the type of a length.
    pub element_count: Option<Width>,
}

impl Dialect {
    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::Rust => &RUST,
            Language::Python => &PYTHON,
            Language::Cpp => &CPP,
        }
    }
}

const PLAIN: Dialect = Dialect {
    converts_implicitly: false,
    infers_from_use: false,
    is_dynamic: false,
    has_pointer_arithmetic: false,
    has_implicit_receiver: false,
    passes_receiver_first: false,
    has_overloads: false,
    matches_exhaustively: false,
    integer_literal: None,
    float_literal: None,
    element_count: None,
};

const RUST: Dialect = Dialect {
    infers_from_use: true,
    passes_receiver_first: true,
    matches_exhaustively: true,
    ..PLAIN
};

const PYTHON: Dialect = Dialect { is_dynamic: true, ..PLAIN };

const CPP: Dialect = Dialect {
    converts_implicitly: true,
    has_pointer_arithmetic: true,
    has_implicit_receiver: true,
    has_overloads: true,
    integer_literal: Some(Width::I32),
    float_literal: Some(Width::Float(64)),
    element_count: Some(Width::I64),
    ..PLAIN
};
