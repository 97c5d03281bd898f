//! Source text to IR. The only code that imports a parser.

mod cpp;
mod generics;
mod nesting;
mod python;
mod quoted;
mod rust;
mod tables;
#[cfg(test)]
mod testing;

use crate::ir::{Body, Language, Module};

/// Starts a suppression comment.
pub(crate) const DIRECTIVE: &str = "widthlint:";

/// How deep the IR may be. Every recursion over it relies on this, and on `STACK_BYTES`.
pub(crate) const MAX_DEPTH: usize = 2048;

/// The stack that a thread needs to check any file that the limits let through.
pub const STACK_BYTES: usize = 256 << 20;

/// Why a file is refused: it is past one of the stated limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refusal(pub String);

/// Whether a front end must lower test code. Only Rust's gains by leaving it out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tests {
    Wanted,
    Unwanted,
}

/// Lowers as much of the text as parses.
pub(crate) fn lower(text: &str, language: Language, tests: Tests) -> Result<Module, Refusal> {
    let text = &*tables::abridged(text, language);
    nesting::check(text, language)?;
    match language {
        Language::Rust => rust::lower(text, tests),
        Language::Python => python::lower(text),
        Language::Cpp => cpp::lower(text),
    }
}

/// How many of the first bytes are spaces, at least. Abridged tables leave megabytes of them.
fn leading_spaces(bytes: &[u8]) -> usize {
    const SPACES: [u8; 8] = [b' '; 8];
    bytes.as_chunks().0.iter().take_while(|&&chunk| chunk == SPACES).count() * SPACES.len()
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)
}

/// Refuses a body deeper than `MAX_DEPTH`. Needed where a flat list lowers to nested nodes, as
/// `elif` clauses do.
fn check_depth(body: &Body) -> Result<(), Refusal> {
    if body.len() <= MAX_DEPTH {
        return Ok(());
    }
    let mut depths = Vec::with_capacity(body.len());
    for (_, node) in body.nodes() {
        let mut depth = 1;
        node.kind.for_each_child(|child| depth = depth.max(depths[child.index()] + 1));
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        depths.push(depth);
    }
    Ok(())
}

fn too_deep() -> Refusal {
    Refusal(format!("it is nested more than {MAX_DEPTH} levels deep"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_garbage_is_given_up_and_what_came_before_is_kept() {
        let text = format!("int kept() {{ return 1; }}\nint y = {};", "@$,".repeat(200_000));
        let module = lower(&text, Language::Cpp, Tests::Wanted).unwrap();
        assert_eq!(module.functions[0].name, "kept");
        assert!(module.unparsed.iter().any(|span| span.end as usize == text.len()));
    }
}
