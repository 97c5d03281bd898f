//! Where the strings and comments of a Python text are.

use std::ops::Range;

use crate::ir::Span;

pub(super) enum Literal {
    Comment(Range<usize>),
    /// What stands between the quotes of a string.
    Content(Range<usize>),
}

/// In order. It ends early where only the parser can tell: at a string that is not closed, or at an
/// f-string that may hold its own kind of quote.
pub(super) fn literals(text: &str) -> impl Iterator<Item = Literal> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + memchr::memchr3(b'#', b'"', b'\'', &bytes[at..])?;
        if bytes[start] == b'#' {
            at = end_of_physical_line(bytes, start);
            return Some(Literal::Comment(start..at));
        }
        let inside = content(bytes, start).ok()?;
        at = inside.end + inside.start - start;
        let count = |brace| memchr::memchr_iter(brace, &bytes[inside.clone()]).count();
        let is_cut_short = has_holes(&text[..start]) && count(b'{') != count(b'}');
        (!is_cut_short).then_some(Literal::Content(inside))
    })
}

pub(super) fn comments(text: &str) -> impl Iterator<Item = Span> {
    literals(text).filter_map(|literal| match literal {
        Literal::Comment(range) => Some(Span::new(range)),
        Literal::Content(_) => None,
    })
}

/// Whether the text before a quote ends with the prefix of an f-string or a t-string.
pub(in crate::syntax) fn has_holes(before: &str) -> bool {
    let prefix = &before[before.trim_end_matches(|it: char| it.is_ascii_alphabetic()).len()..];
    ["f", "fr", "rf", "t", "tr", "rt"].iter().any(|known| known.eq_ignore_ascii_case(prefix))
}

pub(super) fn end_of_physical_line(bytes: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

pub(super) fn past_escape(bytes: &[u8], at: usize) -> usize {
    at + if bytes[at..].starts_with(b"\\\r\n") { 3 } else { 2 }
}

/// A string that is never closed ends with its line.
pub(in crate::syntax) fn string_end(bytes: &[u8], start: usize) -> usize {
    content(bytes, start).map_or_else(|end| end, |inside| inside.end + inside.start - start)
}

/// Of the string whose first quote is at `start`. If it is not closed, the error is its line's end.
fn content(bytes: &[u8], start: usize) -> Result<Range<usize>, usize> {
    let triple = [bytes[start]; 3];
    let quote = if bytes[start..].starts_with(&triple) { &triple[..] } else { &triple[..1] };
    let line_end = if quote.len() == 1 { b'\n' } else { quote[0] };
    let mut at = start + quote.len();
    while let Some(length) =
        bytes.get(at..).and_then(|rest| memchr::memchr3(quote[0], b'\\', line_end, rest))
    {
        at += length;
        match bytes[at] {
            b'\\' => at = past_escape(bytes, at),
            b'\n' => return Err(at),
            _ if bytes[at..].starts_with(quote) => return Ok(start + quote.len()..at),
            _ => at += 1,
        }
    }
    Err(end_of_physical_line(bytes, start))
}
