//! Reads the elements of a table: literals, and rows of them in brackets.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::ir::Language;
use crate::syntax::python::has_holes;
use crate::syntax::quoted::literal_end;
use crate::syntax::{DIRECTIVE, is_in_word};

/// A deeper or larger row is no element, but a table of its own.
const MAX_ROW_DEPTH: usize = 8;
const MAX_ROW_LITERALS: usize = 4096;
/// A row up to this length may be a record, whose columns mean different things.
const MAX_COLUMNS: usize = 16;
/// Code marks padding with small negative numbers, such as -1 and -100, so each is a kind.
const LARGEST_MARKER: u8 = 128;
/// Longer than any character, whose length tells how it is escaped.
const LONG_TEXT: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    /// A hash of its sign, type and column.
    pub kind: u64,
    pub magnitude: Magnitude<'a>,
    /// Which element of the innermost open row holds it. `None` if columns do not matter.
    column: Option<u16>,
}

/// Orders the literals of one kind.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Magnitude<'a> {
    Integer(u128),
    Float(f64),
    Text(&'a str),
}

pub(super) struct Reader<'a> {
    text: &'a str,
    at: usize,
    language: Language,
    literals: Vec<Literal<'a>>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, at: usize, language: Language) -> Self {
        Self { text, at, language, literals: Vec::new() }
    }

    /// Where the next element within `bracket` starts, and its literals.
    pub fn next_element(&mut self, bracket: u8) -> Option<(usize, &[Literal<'a>])> {
        self.literals.clear();
        self.skip_blanks();
        let start = self.at;
        self.element(bracket, 0)?;
        Some((start, &self.literals))
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.rest().first() == Some(&byte);
        if is_next {
            self.at += 1;
            self.skip_blanks();
        }
        is_next
    }

    /// Stops at a suppression, which so ends the run.
    fn skip_blanks(&mut self) {
        loop {
            self.at += match self.rest() {
                [b' ' | b'\t' | b'\r' | b'\n', ..] | [b'\\', b'\r' | b'\n', ..] => 1,
                [b'/' | b'#', ..] => {
                    let end = literal_end(self.text, self.at, self.language);
                    match end.and_then(|end| self.text.get(self.at..end)) {
                        Some(comment) if !comment.contains(DIRECTIVE) => comment.len(),
                        _ => return,
                    }
                }
                _ => return,
            };
        }
    }

    /// Takes the comma too.
    fn element(&mut self, bracket: u8, depth: usize) -> Option<()> {
        self.value(depth)?;
        if (self.language, bracket) == (Language::Python, b'{') && self.take(b':') {
            let key_end = self.literals.len();
            self.value(depth)?;
            for literal in &mut self.literals[key_end..] {
                literal.kind = hash((literal.kind, b':'));
            }
        }
        (self.take(b',') || matches!(self.rest(), [b')' | b']' | b'}', ..])).then_some(())
    }

    fn value(&mut self, depth: usize) -> Option<()> {
        if self.language == Language::Rust {
            self.take(b'&');
        }
        let is_negative = self.take(b'-');
        match *self.rest() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(is_negative)?,
            _ if is_negative => return None,
            [bracket @ (b'(' | b'[' | b'{'), ..] => self.row(bracket, depth + 1)?,
            _ => self.text_or_word()?,
        }
        self.skip_blanks();
        Some(())
    }

    fn push(&mut self, kind: impl Hash, magnitude: Magnitude<'a>) {
        self.literals.push(Literal { kind: hash(kind), magnitude, column: Some(0) });
    }

    fn row(&mut self, bracket: u8, depth: usize) -> Option<()> {
        let closer = if bracket == b'(' { b')' } else { bracket + 2 };
        let (first, mut length) = (self.literals.len(), 0);
        self.take(bracket);
        while !self.take(closer) {
            let known = self.literals.len();
            if depth > MAX_ROW_DEPTH || known > MAX_ROW_LITERALS {
                return None;
            }
            self.element(bracket, depth)?;
            for literal in &mut self.literals[known..] {
                literal.column = literal.column.and(Some(length as u16));
            }
            length += 1;
        }
        for literal in &mut self.literals[first..] {
            if let Some(column) = literal.column {
                let place = (length <= MAX_COLUMNS).then_some((column, length));
                literal.kind = hash((literal.kind, bracket, place));
            }
        }
        if length == 0 {
            self.push(bracket, Magnitude::Integer(0));
        }
        Some(())
    }

    fn number(&mut self, is_negative: bool) -> Option<()> {
        let (radix, prefix) = match self.rest() {
            [b'0', b'x' | b'X', ..] => (16, 2),
            [b'0', b'o' | b'O', ..] => (8, 2),
            [b'0', b'b' | b'B', ..] => (2, 2),
            [b'0', b'0'..=b'9', ..] if self.language == Language::Cpp => (8, 1),
            _ => (10, 0),
        };
        let start = self.at;
        self.at += prefix;
        let mut magnitude = Magnitude::Integer(self.digits(radix)?);
        if radix == 10 && matches!(self.rest(), [b'.' | b'e' | b'E', ..]) {
            self.at += usize::from(self.rest()[0] == b'.');
            self.skip_while(|byte| byte.is_ascii_digit());
            if let [b'e' | b'E', next, ..] = self.rest() {
                self.at += 1 + usize::from(matches!(next, b'+' | b'-'));
                self.skip_while(|byte| byte.is_ascii_digit());
            }
            magnitude = Magnitude::Float(self.text[start..self.at].parse().ok()?);
        }
        let suffix = self.skip_while(is_in_word);
        let (is_float, size) = match magnitude {
            Magnitude::Float(size) => (true, size),
            Magnitude::Integer(size) if is_negative => (false, size as f64),
            _ => (false, f64::INFINITY),
        };
        self.push((is_negative, is_float, radix, suffix), magnitude);
        if is_negative && size <= LARGEST_MARKER.into() && size.fract() == 0.0 {
            self.literals.push(Literal { kind: hash(size.to_bits()), magnitude, column: None });
        }
        Some(())
    }

    fn digits(&mut self, radix: u32) -> Option<u128> {
        let separator = if self.language == Language::Cpp { b'\'' } else { b'_' };
        let mut value = 0_u128;
        for &byte in self.rest() {
            match char::from(byte).to_digit(radix) {
                Some(digit) => {
                    value = value.checked_mul(radix.into())?.checked_add(digit.into())?
                }
                None if byte == separator => {}
                None => break,
            }
            self.at += 1;
        }
        Some(value)
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|&&byte| test(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn text_or_word(&mut self) -> Option<()> {
        let start = self.at;
        let is_rust = self.language == Language::Rust;
        let word = self.skip_while(|byte| is_in_word(byte) || (is_rust && byte == b'#'));
        self.at += match self.rest() {
            [b'\'', b'\\', b'x', _, _, b'\'', ..] => 6,
            [b'"' | b'\'', ..] if !has_holes(&self.text[start..self.at]) => {
                literal_end(self.text, self.at, self.language)? - self.at
            }
            _ => {
                let is_literal = matches!(word, b"true" | b"false" | b"NULL" | b"nullptr")
                    || matches!(word, b"True" | b"False" | b"None");
                return is_literal.then(|| self.push(word, Magnitude::Integer(0)));
            }
        };
        let text = self.text.get(start..self.at)?;
        let kind = (word, text.bytes().last(), text.len().min(LONG_TEXT));
        self.push(kind, Magnitude::Text(text));
        Some(())
    }
}
