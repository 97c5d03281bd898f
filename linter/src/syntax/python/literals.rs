//! The values of numbers and strings, and where a string ends in text that is not parsed.

use std::ops::Range;

use ruff_python_ast::{StringFlags, StringLike};

use super::span_of;
use crate::ir::{Kind, Name};

const LONGEST_STRING: usize = 64;

/// `None` for one past 128 bits.
pub(super) fn integer(text: &str) -> Option<Kind> {
    let digits: Name = text.chars().filter(|&digit| digit != '_').collect();
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", rest)) => (16, rest),
        Some(("0o" | "0O", rest)) => (8, rest),
        Some(("0b" | "0B", rest)) => (2, rest),
        _ => (10, digits.as_str()),
    };
    Some(Kind::Int { value: i128::from_str_radix(digits, radix).ok()?, suffix: None })
}

/// Escapes stay as they are written.
pub(super) fn string(node: StringLike, text: &str) -> Name {
    let pieces = node.parts().flat_map(|part| {
        let content = text.get(span_of(part.content_range()).range()).unwrap_or_default();
        with_empty_holes(content, has_holes(part.flags().prefix().as_str()))
    });
    let mut length = 0;
    let fits = |letter: &char| {
        length += letter.len_utf8();
        length <= LONGEST_STRING
    };
    pieces.take_while(fits).collect()
}

fn with_empty_holes(content: &str, has_holes: bool) -> impl Iterator<Item = char> {
    let (mut depth, mut previous) = (0_usize, ' ');
    content.chars().filter(move |&letter| {
        let before = depth;
        depth = match (std::mem::replace(&mut previous, letter), letter) {
            _ if !has_holes => 0,
            // Two braces stand for one.
            ('{', '{') if depth == 1 => return std::mem::take(&mut depth) > 0,
            (_, '{') => depth + 1,
            (_, '}') => depth.saturating_sub(1),
            _ => depth,
        };
        before == 0 || depth == 0
    })
}

/// How much of an f-string is code.
pub(in crate::syntax) fn characters_in_holes(string: &str) -> usize {
    string.chars().count() - with_empty_holes(string, true).count()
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
