//! A text's words, literals and symbols, without its comments.
//!
//! The front ends are not used here: baselines store digests of these tokens, which must not change
//! with a parser, and a notebook's commands are found before anything can be parsed.

use crate::{Language, Span};

const STRING_PREFIXES: &[&str] =
    &["b", "br", "c", "cr", "f", "fr", "l", "lr", "r", "rb", "rf", "u", "u8", "u8r", "ur"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string or a character, from its opening quote.
    Quoted,
    Symbol(u8),
    /// One that no backslash joins to the next line.
    LineEnd,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    language: Language,
    at: usize,
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let is_python = self.language == Language::Python;
        loop {
            let (start, rest) = (self.at, &self.text[self.at..]);
            let (length, kind) = match rest.as_bytes() {
                [] => return None,
                [b'\n', ..] => (1, Some(Kind::LineEnd)),
                [b'\\', b'\n', ..] => (2, None),
                [b'\\', b'\r', b'\n', ..] => (3, None),
                [space, ..] if space.is_ascii_whitespace() => (1, None),
                [b'#', ..] if is_python => (line_length(rest), None),
                [b'/', b'/', ..] if !is_python => (line_length(rest), None),
                [b'/', b'*', ..] if !is_python => (self.block_comment_length(rest), None),
                [b'\'', ..] if self.is_lifetime(rest) => (1, Some(Kind::Symbol(b'\''))),
                [b'"' | b'\'', ..] => (self.quoted_length(rest), Some(Kind::Quoted)),
                [b'0'..=b'9', ..] => (self.number_length(rest), Some(Kind::Number)),
                [symbol, ..] if !is_in_word(*symbol) => (1, Some(Kind::Symbol(*symbol))),
                _ => {
                    let (word, after) =
                        rest.split_at(rest.bytes().take_while(|&it| is_in_word(it)).count());
                    let is_prefix =
                        || STRING_PREFIXES.iter().any(|it| word.eq_ignore_ascii_case(it));
                    match self.raw_length(word, after).filter(|_| is_prefix()) {
                        Some(length) => {
                            self.at += word.len() + length;
                            let span = Span::new(start + word.len()..self.at);
                            return Some(Token { kind: Kind::Quoted, span });
                        }
                        None if after.starts_with(['"', '\'']) && is_prefix() => (word.len(), None),
                        None => (word.len(), Some(Kind::Word)),
                    }
                }
            };
            self.at += length;
            if let Some(kind) = kind {
                return Some(Token { kind, span: Span::new(start..self.at) });
            }
        }
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, language: Language, from: usize) -> Self {
        Self { text, language, at: from }
    }

    fn is_lifetime(&self, rest: &str) -> bool {
        self.language == Language::Rust
            && !rest[1..].starts_with('\\')
            && rest.chars().nth(2) != Some('\'')
    }

    fn block_comment_length(&self, rest: &str) -> usize {
        let (mut depth, mut at) = (1, 2);
        while depth > 0 && at < rest.len() {
            match &rest.as_bytes()[at..] {
                [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
                [b'/', b'*', ..] if self.language == Language::Rust => {
                    (depth, at) = (depth + 1, at + 2);
                }
                _ => at += 1,
            }
        }
        at
    }

    fn number_length(&self, rest: &str) -> usize {
        let is_separator = |byte| byte == b'\'' && self.language == Language::Cpp;
        rest.bytes().take_while(|&byte| is_in_word(byte) || is_separator(byte)).count()
    }

    /// One that is left open ends with its line, if it cannot span lines.
    fn quoted_length(&self, rest: &str) -> usize {
        let is_triple = self.language == Language::Python
            && (rest.starts_with("\"\"\"") || rest.starts_with("'''"));
        let quote = &rest.as_bytes()[..if is_triple { 3 } else { 1 }];
        let spans_lines = is_triple || self.language == Language::Rust;
        let mut at = quote.len();
        loop {
            at += match rest.as_bytes().get(at..).unwrap_or_default() {
                [] => return rest.len(),
                [b'\\', b'\r', b'\n', ..] => 3,
                [b'\\', ..] => 2,
                [b'\n', ..] if !spans_lines => return at,
                bytes if bytes.starts_with(quote) => return at + quote.len(),
                _ => 1,
            };
        }
    }

    /// Of Rust's `r#"…"#` or C++'s `R"tag(…)tag"`, after the prefix.
    fn raw_length(&self, prefix: &str, after: &str) -> Option<usize> {
        let (opening, closing) = match self.language {
            Language::Rust if prefix.ends_with('r') => {
                let hashes = &after[..after.bytes().take_while(|&it| it == b'#').count()];
                after[hashes.len()..].strip_prefix('"')?;
                (hashes.len() + 1, format!("\"{hashes}"))
            }
            Language::Cpp if prefix.ends_with('R') => {
                const MAX_TAG: usize = 16;
                let rest = after.strip_prefix('"')?;
                let tag = &rest[..rest.bytes().take(MAX_TAG + 1).position(|it| it == b'(')?];
                (tag.len() + 2, format!("){tag}\""))
            }
            _ => return None,
        };
        let end = after[opening..].find(&closing);
        Some(end.map_or(after.len(), |end| opening + end + closing.len()))
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)
}

pub(super) fn line_length(rest: &str) -> usize {
    rest.find('\n').unwrap_or(rest.len())
}
