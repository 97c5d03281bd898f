//! A text that was shortened for the parser, and the way back to the offsets of the whole.

use std::ops::Range;

use crate::ir::Span;

pub(super) struct Squeezed {
    pub text: String,
    /// The offset that each byte stands for.
    offsets: Vec<u32>,
}

impl Squeezed {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), offsets: Vec::with_capacity(bytes) }
    }

    pub fn copy(&mut self, whole: &str, range: Range<usize>) {
        self.offsets.extend(range.start as u32..range.end as u32);
        self.text.push_str(&whole[range]);
    }

    /// Adds an ASCII character in the place of the byte at `offset`.
    pub fn stand_in(&mut self, character: char, offset: usize) {
        self.offsets.push(offset as u32);
        self.text.push(character);
    }

    /// Adds a name of two letters, which stand for the first and the last byte of `range`.
    pub fn abridge(&mut self, range: Range<usize>) {
        self.stand_in('z', range.start);
        self.stand_in('z', range.end - 1);
    }

    /// The span in the whole text. An empty one stays with what precedes it.
    pub fn stretch(&self, span: Span) -> Span {
        let end = span.end.checked_sub(1).map_or(0, |last| self.offsets[last as usize] + 1);
        let start = if span.start < span.end { self.offsets[span.start as usize] } else { end };
        Span { start, end }
    }
}
