//! Source text to IR. The only code that imports a parser.

mod cpp;
mod python;
mod rust;
#[cfg(test)]
mod testing;
mod tree;

use crate::ir::{Language, Module};

/// Starts a suppression comment.
pub(crate) const DIRECTIVE: &str = "widthlint:";

/// How deep the IR may be. Every recursion over it relies on this, and on `STACK_BYTES`.
pub(crate) const MAX_DEPTH: usize = 2048;

/// The stack that a thread needs to check any file that the limits let through.
pub const STACK_BYTES: usize = 256 << 20;

/// Why a file is refused: it is past one of the stated limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refusal(pub String);

/// Lowers as much of the text as parses.
pub(crate) fn lower(text: &str, language: Language) -> Result<Module, Refusal> {
    match language {
        Language::Rust => rust::lower(text),

        Language::Python => python::lower(text),

        Language::Cpp => cpp::lower(text),
    }
}
