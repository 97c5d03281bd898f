//! The items and comments of a text that need not parse, from tree-sitter within a budget.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::ir::Span;
use crate::syntax::{MAX_DEPTH, Refusal, too_deep};

const CHUNK_BYTES: usize = 4096;
/// The parser reports after every 100 steps.
const MAX_REPORTS_IN_ERROR: usize = 400;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

#[derive(Default)]
pub(super) struct Outline {
    /// The outermost nodes, other than attributes and comments.
    pub parts: Vec<Part>,
    pub comments: Vec<Span>,
}

pub(super) struct Part {
    pub span: Span,
    pub has_error: bool,
}

pub(super) fn outline(text: &str) -> Result<Outline, Refusal> {
    let (tree, mut outline) = (parse(text)?, Outline::default());
    let (mut cursor, mut depth) = (tree.walk(), 0);
    loop {
        let node = cursor.node();
        let span = Span::new(node.byte_range());
        if matches!(node.kind(), "line_comment" | "block_comment") {
            outline.comments.push(span);
        } else {
            if depth == 1 && node.kind() != "attribute_item" {
                outline.parts.push(Part { span, has_error: node.has_error() });
            }
            if cursor.goto_first_child() {
                depth += 1;
                if depth >= MAX_DEPTH {
                    return Err(too_deep());
                }
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Ok(outline);
            }
            depth -= 1;
        }
    }
}

/// Recovering from errors takes tree-sitter quadratic time. Once it has spent too many steps on
/// that, or read the text too many times over, it is told that the text ends where it stands.
fn parse(text: &str) -> Result<Tree, Refusal> {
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
        parser.set_language(&tree_sitter_rust::LANGUAGE.into()).ok()?;
        parser.parse_with_options(&mut read, None, Some(options))
    });
    tree.ok_or_else(|| Refusal("the parser could not be started".into()))
}
