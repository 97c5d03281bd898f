//! Runs tree-sitter, within a budget.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use tree_sitter::{InputEdit, Language, ParseOptions, ParseState, Parser, Point, Tree};

use super::Refusal;
use crate::ir::Span;

const CHUNK_BYTES: usize = 4096;
/// The parser reports after every 100 steps.
const MAX_REPORTS_IN_ERROR: usize = 400;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Tree-sitter's own tree of a text.
pub(super) struct Parse<'a> {
    pub text: &'a str,
    pub tree: Tree,
    /// How much of the text the parser saw.
    pub end: usize,
}

impl<'a> Parse<'a> {
    /// Recovering from errors takes tree-sitter quadratic time. Once it has spent too many steps on
    /// that, or read the text too many times over, it is told that the text ends where it stands.
    pub fn new(
        language: &Language,
        text: &'a str,
        earlier: Option<&Tree>,
    ) -> Result<Self, Refusal> {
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
            parser.parse_with_options(&mut read, earlier, Some(options))
        });
        let tree = tree.ok_or_else(|| Refusal("the parser could not be started".into()))?;
        Ok(Self { text, tree, end: end.get() })
    }

    /// Parses another text, reusing the tree for what the two start and end with.
    pub fn edited<'b>(&self, text: &'b str) -> Result<Parse<'b>, Refusal> {
        if self.end < self.text.len() {
            return Parse::new(&self.tree.language(), text, None);
        }
        let (old, new) = (self.text.as_bytes(), text.as_bytes());
        let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let backwards = old[start..].iter().rev().zip(new[start..].iter().rev());
        let tail = backwards.take_while(|(old, new)| old == new).count();
        let (old_end, new_end) = (old.len() - tail, new.len() - tail);
        let mut earlier = self.tree.clone();
        earlier.edit(&InputEdit {
            start_byte: start,
            old_end_byte: old_end,
            new_end_byte: new_end,
            start_position: end_point(&old[..start]),
            old_end_position: end_point(&old[..old_end]),
            new_end_position: end_point(&new[..new_end]),
        });
        Parse::new(&self.tree.language(), text, Some(&earlier))
    }

    /// The first of the innermost errors, or else the text that the parser never saw.
    pub fn first_error(&self) -> Option<Span> {
        let mut cursor = self.tree.walk();
        let root = Some(self.tree.root_node()).filter(|root| root.has_error());
        let inward = std::iter::successors(root, |node| {
            node.children(&mut cursor).find(|child| child.has_error() || child.is_error())
        });
        let unseen = Some(self.end..self.text.len()).filter(|rest| !rest.is_empty());
        inward.last().map(|node| node.byte_range()).or(unseen).map(Span::new)
    }
}

fn end_point(text: &[u8]) -> Point {
    let line_start = memchr::memrchr(b'\n', text).map_or(0, |at| at + 1);
    Point::new(memchr::memchr_iter(b'\n', text).count(), text.len() - line_start)
}
