//! Runs tree-sitter, within a budget.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use super::Refusal;

const CHUNK_BYTES: usize = 4096;
/// The parser reports after every 100 steps.
const MAX_REPORTS_IN_ERROR: usize = 400;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Tree-sitter's own tree of a text.
pub(super) struct Parse {
    pub tree: Tree,
    /// How much of the text the parser saw.
    pub end: usize,
}

impl Parse {
    /// Recovering from errors takes tree-sitter quadratic time. Once it has spent too many steps on
    /// that, or read the text too many times over, it is told that the text ends where it stands.
    pub fn new(language: &Language, text: &str) -> Result<Self, Refusal> {
        let max_bytes_read = 32 * text.len() + (16 << 20);
        let (end, bytes_read) = (Cell::new(text.len()), Cell::new(0));
        let boundary_from = |offset: usize| {
            (offset..end.get()).find(|&at| text.is_char_boundary(at)).unwrap_or(end.get())
        };
        let mut read = |offset: usize, _| {
            let chunk = text.as_bytes().get(offset..boundary_from(offset + CHUNK_BYTES));
            let chunk = chunk.unwrap_or_default();
            bytes_read.set(bytes_read.get() + chunk.len());
            chunk
        };
        let mut reports_in_error = 0;
        let mut watch = |state: &ParseState| {
            reports_in_error += usize::from(state.has_error());
            if reports_in_error > MAX_REPORTS_IN_ERROR || bytes_read.get() > max_bytes_read {
                end.set(boundary_from(state.current_byte_offset()));
            }
            ControlFlow::Continue(())
        };
        let options = ParseOptions::new().progress_callback(&mut watch);
        let tree = PARSER.with_borrow_mut(|parser| {
            parser.set_language(language).ok()?;
            parser.parse_with_options(&mut read, None, Some(options))
        });
        let tree = tree.ok_or_else(|| Refusal("the parser could not be started".into()))?;
        Ok(Self { tree, end: end.get() })
    }
}
