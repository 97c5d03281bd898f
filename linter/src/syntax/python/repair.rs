//! Keeps a syntax error from spreading.
//!
//! After an unclosed bracket or a broken header, a parser's recovery can lose the indentation of
//! what follows. So each logical line of such a file is parsed alone, and those that fail are
//! overwritten in place, which keeps every offset.

use std::ops::Range;

use super::literals::{end_of_physical_line, past_escape, string_end};
use super::parse;
use crate::ir::Span;

pub(super) struct BrokenLine {
    pub span: Span,
    has_body: bool,
}

/// The logical lines that do not parse alone.
pub(super) fn broken_lines(text: &str) -> Vec<BrokenLine> {
    let lines = logical_lines(text);
    let broken = lines.iter().enumerate().filter(|(_, it)| !parses_alone(&text[it.range.clone()]));
    let with_body = |(position, line): (usize, &Line)| BrokenLine {
        span: Span::new(line.range.clone()),
        has_body: lines.get(position + 1).is_some_and(|next| next.indent > line.indent),
    };
    broken.map(with_body).collect()
}

pub(super) fn without(text: &str, lines: &[BrokenLine]) -> String {
    let mut repaired = String::with_capacity(text.len());
    for line in lines {
        let source = &text[line.span.range()];
        // An empty string lowers to nothing, and keeps its block from being empty.
        let nothing = if source.len() < 2 { "" } else { "''" };
        let stand_in = header(source, line.has_body).unwrap_or_else(|| nothing.into());
        repaired.push_str(&text[repaired.len()..line.span.start as usize]);
        repaired.push_str(&stand_in);
        repaired.push_str(&" ".repeat(source.len() - stand_in.len()));
    }
    repaired.push_str(&text[repaired.len()..]);
    repaired
}

fn leading_word(text: &str) -> &str {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
    &text[..end.unwrap_or(text.len())]
}

/// A clause is given the statement that it needs around it, and a header its block.
fn parses_alone(line: &str) -> bool {
    let (before, after) = match leading_word(line) {
        "elif" | "else" => ("if _: _\n", ""),
        "except" | "finally" => ("try: _\n", ""),
        "try" => ("", "finally: _\n"),
        "case" if line.contains(':') => ("match _:\n ", ""),
        "" if line.starts_with('@') => ("", "def _(): _\n"),
        _ => ("", ""),
    };
    let fits = |block: &&str| parse(&format!("{before}{line}\n{block}{after}")).has_valid_syntax();
    ["", "  _\n", "  case _: _\n"].iter().any(fits)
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
        _ if !has_body => return None,
        (Some(("def", name, rest)), _) if rest.starts_with("(self") => format!("def {name}(self):"),
        (Some((keyword, name, _)), _) => format!("{keyword} {name}():"),
        // A `while` would look like a wait.
        (_, "for" | "while") => "for _ in _:".to_owned(),
        (_, "elif") => "elif _:".to_owned(),
        (_, "except") => "except:".to_owned(),
        (_, "case") => "case _:".to_owned(),
        _ => "if _:".to_owned(),
    };
    [same_sort, "if _:".to_owned()].into_iter().find(|header| header.len() <= line.len())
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
