//! Finds the intact items of a text that `syn` refuses, and the comments of any text.
//!
//! An unclosed brace or string misleads every parser about all that follows it, so the first cut
//! goes by indentation. tree-sitter then separates the items that the layout does not.

use std::ops::Range;

use proc_macro2::TokenStream;

use super::outline::outline;
use super::{Lowered, Lowering};
use crate::ir::Span;

const ITEM_WORDS: [&str; 16] = [
    "async",
    "const",
    "enum",
    "extern",
    "fn",
    "impl",
    "macro_rules",
    "mod",
    "pub",
    "static",
    "struct",
    "trait",
    "type",
    "union",
    "unsafe",
    "use",
];

/// How many lines that look like items a string may hold, and still be seen as one string.
const MAX_CUTS_IN_STRING: usize = 32;

impl Lowering<'_> {
    pub(super) fn recover(&mut self, range: Range<usize>) -> Lowered<()> {
        let cuts = item_starts(self.text, range);
        let mut next = 0;
        while let [start, end, ..] = cuts[next..] {
            next += 1;
            if self.intact_items(start..end)? {
                continue;
            }
            match self.rejoin(start, &cuts[next..])? {
                Some(joined) => next += joined,
                None => self.broken_item(start..end)?,
            }
        }
        Ok(())
    }

    /// Undoes cuts that fell inside a string or a comment, and says how many there were.
    fn rejoin(&mut self, start: usize, ends: &[usize]) -> Lowered<Option<usize>> {
        for (joined, &end) in ends.iter().enumerate().take(MAX_CUTS_IN_STRING) {
            if self.parse_budget < self.text.len() * super::PARSE_FACTOR / 2 + (end - start) {
                break;
            }
            self.spend(end - start)?;
            let source = &self.text[start..end];
            let Err(error) = source.parse::<TokenStream>() else {
                return Ok((joined > 0 && self.intact_items(start..end)?).then_some(joined));
            };
            if source[error.span().byte_range().start..].starts_with(['(', ')', '[', ']', '{', '}'])
            {
                break;
            }
        }
        Ok(None)
    }

    fn broken_item(&mut self, range: Range<usize>) -> Lowered<()> {
        let source = &self.text[range.clone()];
        if source.trim().contains('\n') && self.broken_block(range.clone())? {
            return Ok(());
        }
        self.spend(source.len())?;
        let (mut done, mut start) = (range.start, range.start);
        for part in outline(source)?.parts {
            let end = range.start + part.span.end as usize;
            let written = source.get(part.span.range()).unwrap_or_default();
            let first_word = written.split(is_separator).next().unwrap_or_default();
            if ITEM_WORDS.contains(&first_word)
                && (!part.has_error && self.intact_items(start..end)?
                    || self.broken_block(start..end)?)
            {
                self.give_up(done..start)?;
                done = end;
            }
            start = end;
        }
        if done == range.start || !self.intact_items(done..range.end)? {
            self.give_up(done..range.end)?;
        }
        Ok(())
    }

    /// Recovers the inside of an `impl`, `trait` or `mod` block. False for any other text.
    fn broken_block(&mut self, range: Range<usize>) -> Lowered<bool> {
        let source = &self.text[range.clone()];
        let Some(open) = opening_brace(source) else { return Ok(false) };
        let emptied = format!("{}{{}}", &source[..open]);
        let header = self.parse::<syn::File>(range.start, &emptied)?;
        let Some([item @ (syn::Item::Impl(_) | syn::Item::Trait(_) | syn::Item::Mod(_))]) =
            header.as_ref().map(|header| &header.items[..])
        else {
            return Ok(false);
        };
        let scope = self.inner_scope(item)?;
        let inside = range.start + open + 1..range.start + closing_brace(source, open);
        self.note_comments(range.start..inside.start)?;
        self.note_statement(&[], |this| this.trimmed(range.clone()));
        let known_errors = self.module.unparsed.len();
        self.within(scope, |this| this.recover(inside.clone()))?;
        self.file((inside.end + 1).min(range.end)..range.end)?;
        if self.module.unparsed.len() == known_errors && inside.end == range.end {
            self.module.unparsed.push(Span::new(inside.start - 1..inside.start));
        }
        Ok(true)
    }

    fn give_up(&mut self, range: Range<usize>) -> Lowered<()> {
        if !self.text[range.clone()].trim().is_empty() {
            self.module.unparsed.push(self.trimmed(range.clone()));
            self.note_comments(range)?;
        }
        Ok(())
    }

    /// The span from the first line of code on, without the blanks at its end.
    fn trimmed(&self, range: Range<usize>) -> Span {
        let mut source = self.text[range.clone()].trim_start();
        while let Some((_, rest)) = source.split_once('\n').filter(|_| source.starts_with("//")) {
            source = rest.trim_start();
        }
        let start = range.end - source.len();
        Span::new(start..start + source.trim_end().len())
    }

    pub(super) fn note_comments(&mut self, range: Range<usize>) -> Lowered<()> {
        if self.has_directives {
            let source = &self.text[range.clone()];
            for comment in outline(source)?.comments {
                // A doc comment's node takes in the line end.
                let start = range.start + comment.start as usize;
                let length = source[comment.range()].trim_end().len();
                self.module.comments.push(Span::new(start..start + length));
            }
        }
        Ok(())
    }
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

/// Each line that holds code: its offset, the width of its indentation, and the rest of it.
fn code_lines(text: &str) -> impl Iterator<Item = (usize, usize, &str)> {
    let lines = text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line.len() - line.trim_start().len(), line.trim()))
    });
    lines.filter(|(_, _, code)| !code.is_empty() && !code.starts_with("//"))
}

/// The ends of `range`, and between them the lines on which its outermost items seem to start.
fn item_starts(text: &str, range: Range<usize>) -> Vec<usize> {
    let mut cuts = vec![range.start];
    let (mut margin, mut in_attributes) = (usize::MAX, false);
    for (offset, indent, code) in code_lines(&text[range.clone()]) {
        let is_attribute = code.starts_with("#[");
        let first_word = code.split(is_separator).next().unwrap_or_default();
        if indent <= margin && (is_attribute || ITEM_WORDS.contains(&first_word)) {
            if !in_attributes && margin != usize::MAX {
                cuts.push(range.start + offset);
            }
            (margin, in_attributes) = (indent, is_attribute && !code.ends_with([';', '{', '}']));
        }
    }
    cuts.push(range.end);
    cuts
}

fn opening_brace(source: &str) -> Option<usize> {
    code_lines(source).find_map(|(offset, indent, code)| Some(offset + indent + code.find('{')?))
}

/// The brace that closes the block by its layout, or the end of the text.
fn closing_brace(source: &str, open: usize) -> usize {
    if !source[open..].trim_end().contains('\n') {
        return source.rfind('}').filter(|&close| close > open).unwrap_or(source.len());
    }
    let margin = code_lines(source).next().map_or(0, |(_, indent, _)| indent);
    let closers = code_lines(source).filter(|&(offset, indent, code)| {
        offset > open && indent <= margin && code.starts_with('}')
    });
    closers.last().map_or(source.len(), |(offset, indent, _)| offset + indent)
}
