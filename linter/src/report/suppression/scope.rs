//! The code that a comment belongs to.

use crate::Span;
use crate::ir::{Language, Module};
use crate::report::{Nesting, Source};

pub(super) struct Scope {
    /// Statements, fields and functions.
    pub owners: Vec<Span>,
    /// The head of the statement around it, if a formatter may have moved the comment from there.
    pub header: Option<Span>,
}

pub(super) struct Layout<'a> {
    source: &'a Source,
    statements: Nesting<()>,
}

impl<'a> Layout<'a> {
    pub fn new(source: &'a Source, module: &Module) -> Self {
        Self { source, statements: Nesting::new(module.statements.iter().map(|&span| (span, ()))) }
    }

    /// `block` spans `comment` and the comments that adjoin it.
    pub fn scope(&self, comment: Span, block: Span) -> Scope {
        let line = self.source.line_span(comment.start);
        let code_before = self.code_before(block.start);
        let statement_before = self.statement_ending(code_before.trim_end_matches([',', ';']));
        let language = self.source.language();
        if code_before.len() <= line.start as usize {
            // rustfmt moves a comment that follows `{` down into the block.
            let header = self.header(block.start, '{').filter(|_| language == Language::Rust);
            return Scope { owners: self.below(block).into_iter().collect(), header };
        }
        // black splits `while busy(): pass  # comment` in two lines.
        let ends_here = |outer: Span| self.code_before(outer.end).len() <= block.end as usize;
        let header = statement_before
            .filter(|_| language == Language::Python)
            .and_then(|statement| self.header(statement.start, ':'))
            .filter(|header| self.statement_at(header.start).is_some_and(ends_here));
        let line = Span { start: line.start, end: comment.start };
        let on_line = self.statements.starting_in(line.start..line.end);
        Scope { owners: on_line.chain(statement_before).chain([line]).collect(), header }
    }

    /// The head of the statement whose block opens just before an offset.
    fn header(&self, offset: u32, opener: char) -> Option<Span> {
        let code = Some(self.code_before(offset)).filter(|code| code.ends_with(opener))?;
        Some(Span { start: self.statement_ending(code)?.start, end: offset })
    }

    fn code_before(&self, offset: u32) -> &str {
        self.source.text()[..offset as usize].trim_end()
    }

    /// The statement that holds the last character of a beginning of the text.
    fn statement_ending(&self, code: &str) -> Option<Span> {
        self.statement_at(code.len().checked_sub(1)? as u32)
    }

    /// The statement right under a block of comments, or the one that the block is in the middle of.
    fn below(&self, block: Span) -> Option<Span> {
        let text = &self.source.text()[..self.source.cell_span(block.start).end as usize];
        let mut after = block.end as usize;
        loop {
            let rest = text.get(after..)?.trim_start();
            let next = text.len() - rest.len();
            if rest.is_empty() || rest.starts_with('}') || has_blank_line(&text[after..next]) {
                return None;
            }
            let line = self.source.line_span(next as u32);
            if let Some(statement) =
                self.statements.starting_in(next as u32..next as u32 + 1).next()
            {
                return Some(statement);
            }
            // A `#pragma unroll` or an `#if` may come between.
            if self.source.language() != Language::Cpp || !rest.starts_with('#') {
                return Some(self.statement_at(next as u32).unwrap_or(line));
            }
            after = line.end as usize;
        }
    }

    fn statement_at(&self, offset: u32) -> Option<Span> {
        self.statements.innermost(offset).map(|(span, ())| *span)
    }
}

/// Whether white space holds more than one line end.
pub(super) fn has_blank_line(space: &str) -> bool {
    space.matches('\n').count().max(space.matches('\r').count()) > 1
}
