//! Keeps a syntax error from spreading.
//!
//! After an unclosed bracket or a broken header, tree-sitter's recovery can fold the rest of a file
//! into one error node and lose its indentation. So each logical line of such a file is parsed
//! alone, and those that fail are overwritten in place, which keeps every offset.

use std::ops::Range;

use super::grammar::GRAMMAR;
use super::literals::{end_of_physical_line, past_escape, string_end};
use super::squeeze::squeeze;
use crate::ir::Span;

pub(super) struct Repaired {
    pub text: String,
    pub removed: Vec<Span>,
}

/// Overwrites the first `most` logical lines from offset `from` on that do not parse alone. `None`
/// if there are none.
pub(super) fn without_broken_statements(text: &str, from: usize, most: usize) -> Option<Repaired> {
    let lines = logical_lines(text);
    let mut repaired = Repaired { text: String::with_capacity(text.len()), removed: Vec::new() };
    for (position, line) in lines.iter().enumerate() {
        let source = &text[line.range.clone()];
        if line.range.end < from || repaired.removed.len() == most || parses_alone(source) {
            continue;
        }
        let has_body = lines.get(position + 1).is_some_and(|next| next.indent > line.indent);
        let stand_in = header(source, has_body).unwrap_or_default();
        repaired.text.push_str(&text[repaired.text.len()..line.range.start]);
        repaired.text.push_str(&stand_in);
        repaired.text.push_str(&" ".repeat(source.len() - stand_in.len()));
        repaired.removed.push(Span::new(line.range.clone()));
    }
    repaired.text.push_str(&text[repaired.text.len()..]);
    (!repaired.removed.is_empty()).then_some(repaired)
}

fn leading_word(text: &str) -> &str {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
    &text[..end.unwrap_or(text.len())]
}

/// A clause is given the statement that it needs around it.
fn parses_alone(line: &str) -> bool {
    let (before, after) = match leading_word(line) {
        "elif" | "else" => ("if _: _\n", ""),
        "except" | "finally" => ("try: _\n", ""),
        "case" if line.contains(':') => ("match _:\n ", ""),
        "" if line.starts_with('@') => ("", "def _(): _\n"),
        _ => ("", ""),
    };
    let text = format!("{before}{line}\n{after}");
    GRAMMAR.parse_only(&squeeze(&text).text).is_ok_and(|parse| parse.first_error().is_none())
}

/// The keyword and the name of a definition, and the rest of its header.
fn definition(line: &str) -> Option<(&str, &str, &str)> {
    let line = line.strip_prefix("async ").unwrap_or(line);
    let keyword = Some(leading_word(line)).filter(|word| matches!(*word, "def" | "class"))?;
    let rest = line[keyword.len()..].trim_start();
    let name = Some(leading_word(rest)).filter(|name| !name.is_empty())?;
    Some((keyword, name, &rest[name.len()..]))
}

/// A header of the same sort that fits in the line's place, so that the block under it survives.
fn header(line: &str, has_body: bool) -> Option<String> {
    let same_sort = match (definition(line), leading_word(line)) {
        (Some(("def", name, rest)), _) if rest.starts_with("(self") => format!("def {name}(self):"),
        (Some((keyword, name, _)), _) => format!("{keyword} {name}():"),
        _ if !has_body => return None,
        // A `while` would look like a wait.
        (_, "for" | "while") => "for _ in _:".to_owned(),
        (_, "elif") => "elif _:".to_owned(),
        (_, "except") => "except:".to_owned(),
        (_, "case") => "case _:".to_owned(),
        _ => "if _:".to_owned(),
    };
    let shortest = has_body.then(|| "if _:".to_owned());
    [same_sort].into_iter().chain(shortest).find(|header| header.len() <= line.len())
}

struct Line {
    /// From the first token to the end of the last physical line.
    range: Range<usize>,
    indent: usize,
}

fn logical_lines(text: &str) -> Vec<Line> {
    let bytes = text.as_bytes();
    let mut lines = Vec::new();
    let mut at = 0;
    while let Some((start, indent)) = next_code(bytes, at) {
        at = line_end(bytes, start, indent);
        lines.push(Line { range: start..at, indent });
    }
    lines
}

/// The position and indentation of the next token, past blank lines and comments.
fn next_code(bytes: &[u8], mut at: usize) -> Option<(usize, usize)> {
    let mut indent = 0;
    loop {
        match bytes.get(at)? {
            b' ' => indent += 1,
            b'\t' => indent += 8,
            b'\n' | b'\r' | b'\x0c' => indent = 0,
            b'#' => at = end_of_physical_line(bytes, at) - 1,
            _ => return Some((at, indent)),
        }
        at += 1;
    }
}

/// Open brackets carry a line on only while what follows is indented further, or closes them.
fn line_end(bytes: &[u8], mut at: usize, indent: usize) -> usize {
    let mut brackets = 0_usize;
    while let Some(&byte) = bytes.get(at) {
        at = match byte {
            b'\n' if brackets == 0 => return at,
            b'\n' => match next_code(bytes, at) {
                Some((next, deeper)) if deeper > indent || b")]}".contains(&bytes[next]) => next,
                _ => return at,
            },
            b'#' => end_of_physical_line(bytes, at),
            b'"' | b'\'' => string_end(bytes, at),
            b'\\' => past_escape(bytes, at),
            _ => {
                brackets += usize::from(b"([{".contains(&byte));
                brackets = brackets.saturating_sub(usize::from(b")]}".contains(&byte)));
                at + 1
            }
        };
    }
    bytes.len()
}
