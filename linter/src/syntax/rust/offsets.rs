//! From the lexer's spans to offsets in the file.

use proc_macro2::LineColumn;

use crate::ir::Span;

/// Where a lexed stretch of the file, and each of its lines, starts.
///
/// `proc_macro2::Span::byte_range` fills a tree with every offset that it is asked for, which costs
/// more than lowering does. On a line of ASCII the column is enough.
#[derive(Default)]
pub(super) struct Offsets {
    base: usize,
    ascii_lines: Vec<Option<usize>>,
}

impl Offsets {
    pub fn new(base: usize, source: &str) -> Self {
        let lines = source.split('\n').scan(base, |next, line| {
            let start = std::mem::replace(next, *next + line.len() + 1);
            Some(line.is_ascii().then_some(start))
        });
        Self { base, ascii_lines: lines.collect() }
    }

    pub fn span(&self, token: proc_macro2::Span) -> Span {
        let offset = |at: LineColumn| Some((*self.ascii_lines.get(at.line - 1)?)? + at.column);
        Span::new(match (offset(token.start()), offset(token.end())) {
            (Some(start), Some(end)) => start..end,
            _ => {
                let range = token.byte_range();
                self.base + range.start..self.base + range.end
            }
        })
    }
}
