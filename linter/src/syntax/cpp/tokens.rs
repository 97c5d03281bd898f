//! Splits text as a preprocessor would: code, directives and comments.

use crate::ir::Span;
use crate::syntax::leading_spaces;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// An identifier or keyword. `a##b` and a template's `a_{{ b }}` are one word.
    Word,
    Number,
    String,
    Character,
    /// One byte of an operator or a bracket.
    Mark(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub class: Class,
    pub span: Span,
    pub starts_line: bool,
}

impl Token {
    pub fn is(self, mark: u8) -> bool {
        self.class == Class::Mark(mark)
    }

    pub fn is_any(self, marks: &[u8]) -> bool {
        matches!(self.class, Class::Mark(mark) if marks.contains(&mark))
    }

    /// Empty for anything but a word.
    pub fn word(self, text: &str) -> &str {
        if self.class == Class::Word { &text[self.span.range()] } else { "" }
    }

    /// How the token changes the number of open brackets.
    pub fn nesting(self) -> isize {
        isize::from(self.is_any(b"([{")) - isize::from(self.is_any(b")]}"))
    }
}

/// A `#` line, or a Jinja `{% statement %}`.
pub(super) struct Directive {
    /// How many code tokens precede it.
    pub position: usize,
    pub span: Span,
    /// From the directive's name on.
    pub tokens: Vec<Token>,
}

#[derive(Default)]
pub(super) struct Tokens {
    pub code: Vec<Token>,
    pub directives: Vec<Directive>,
    pub comments: Vec<Span>,
}

pub(super) fn split(text: &str) -> Tokens {
    let is_template = text.contains("{%") && text.contains("%}");
    let mut scanner = Scanner { text, at: 0, is_template, comments: Vec::new() };
    let mut tokens = Tokens::default();
    loop {
        let is_first = scanner.at == 0;
        let starts_line = scanner.skip_space(true) || is_first;
        let start = scanner.at;
        let inner = match scanner.rest() {
            [] => break,
            [b'#', ..] if starts_line => scanner.directive(),
            [b'{', b'%', ..] if is_template => scanner.template_statement(),
            _ => {
                tokens.code.extend(scanner.token(starts_line));
                continue;
            }
        };
        let span = Span::new(start..scanner.at);
        tokens.directives.push(Directive { position: tokens.code.len(), span, tokens: inner });
    }
    tokens.comments = scanner.comments;
    tokens
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    is_template: bool,
    comments: Vec<Span>,
}

pub(super) fn follows_blank(tokens: &[Token], at: usize) -> bool {
    matches!(tokens.get(at.wrapping_sub(1)..=at), Some([a, b]) if a.span.end < b.span.start)
}

pub(super) fn is_spaced(tokens: &[Token], at: usize) -> bool {
    follows_blank(tokens, at) && follows_blank(tokens, at + 1)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Moves past the next `closer`, or to the end of the text.
    fn skip_past(&mut self, closer: &str) {
        let found = self.text[self.at..].find(closer);
        self.at = found.map_or(self.text.len(), |offset| self.at + offset + closer.len());
    }

    /// Skips white space and comments, and says whether a line ended.
    fn skip_space(&mut self, across_lines: bool) -> bool {
        let mut line_ended = false;
        loop {
            let start = self.at;
            match self.rest() {
                [b'\n', ..] if !across_lines => return true,
                [b'\n', ..] => {
                    line_ended = true;
                    self.at += 1;
                }
                [..=b' ', rest @ ..] => self.at += 1 + leading_spaces(rest),
                [b'\\', b'\n', ..] => self.at += 2,
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'/', b'/', ..] => {
                    let line = self.text[start..].lines().next().unwrap_or_default();
                    // Leaves a final backslash, which continues a macro.
                    self.at += line.trim_end_matches('\\').len();
                    self.comments.push(Span::new(start..self.at));
                }
                [b'/', b'*', ..] => {
                    self.at += 2;
                    self.skip_past("*/");
                    self.comments.push(Span::new(start..self.at));
                }
                [b'{', b'#', ..] if self.is_template => self.skip_past("#}"),
                _ => return line_ended,
            }
        }
    }

    fn directive(&mut self) -> Vec<Token> {
        self.at += 1;
        let mut tokens = Vec::new();
        loop {
            let end_of_last = self.at;
            if self.skip_space(false) || self.rest().is_empty() {
                return tokens;
            }
            let starts_line = self.text[end_of_last..self.at].contains('\n');
            tokens.extend(self.token(starts_line));
        }
    }

    /// Keeps only the statement's name, so that `if`, `else` and `endif` act as directives.
    fn template_statement(&mut self) -> Vec<Token> {
        self.at += 2;
        self.at += self.rest().iter().take_while(|byte| b"-+ ".contains(byte)).count();
        let start = self.at;
        self.at += self.rest().iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        let name = Token { class: Class::Word, span: Span::new(start..self.at), starts_line: true };
        self.skip_past("%}");
        vec![name]
    }

    /// The `#` of `#name` and a stray `\` give none.
    fn token(&mut self, starts_line: bool) -> Option<Token> {
        let start = self.at;
        let class = match *self.rest() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [quote @ (b'"' | b'\''), ..] => self.quoted(quote),
            [b'{', b'{', ..] if self.is_template => self.word(),
            [byte, ..] if !is_word_byte(byte) => {
                self.at += 1;
                Class::Mark(byte)
            }
            _ => self.word(),
        };
        Some(Token { class, span: Span::new(start..self.at), starts_line })
            .filter(|token| !token.is_any(b"#\\"))
    }

    fn number(&mut self) -> Class {
        loop {
            self.at += match *self.rest() {
                [b'e' | b'E' | b'p' | b'P', b'+' | b'-', b'0'..=b'9', ..] => 2,
                [b'\'', next, ..] if next.is_ascii_alphanumeric() => 1,
                [b'.', b'.', ..] => return Class::Number,
                [byte, ..] if is_word_byte(byte) || byte == b'.' => 1,
                _ => return Class::Number,
            };
        }
    }

    /// An unclosed quote, as in the prose under `#if 0`, ends with its line.
    fn quoted(&mut self, quote: u8) -> Class {
        self.at += 1;
        loop {
            self.at += match *self.rest() {
                [] | [b'\n', ..] => break,
                [b'\\', b'\r', b'\n', ..] => 3,
                [b'\\', _, ..] => 2,
                [byte, ..] if byte == quote => {
                    self.at += 1;
                    break;
                }
                _ => 1,
            };
        }
        if quote == b'"' { Class::String } else { Class::Character }
    }

    fn word(&mut self) -> Class {
        let start = self.at;
        loop {
            self.at += self.rest().iter().take_while(|&&byte| is_word_byte(byte)).count();
            match self.rest() {
                [b'{', b'{', ..] if self.is_template => self.skip_past("}}"),
                [b'#', b'#', b' ', ..] | [b' ', b'#', b'#', ..] => {
                    self.at += self.rest().iter().take_while(|byte| b"# ".contains(byte)).count();
                }
                [b'#', b'#', ..] => self.at += 2,
                _ => break,
            }
        }
        match (&self.text[start..self.at], self.rest()) {
            ("L" | "u" | "U" | "u8", &[quote @ (b'"' | b'\''), ..]) => self.quoted(quote),
            ("R" | "LR" | "uR" | "UR" | "u8R", [b'"', after @ ..]) => {
                let Some(length) = after.iter().take(17).position(|&byte| byte == b'(') else {
                    return self.quoted(b'"');
                };
                self.skip_past(&format!("){}\"", &self.text[self.at + 1..][..length]));
                Class::String
            }
            _ => Class::Word,
        }
    }
}
