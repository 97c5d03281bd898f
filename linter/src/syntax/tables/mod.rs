//! Abridges long tables of literals, such as embedded binaries, before a parser sees them.
//!
//! What the analysis learns from a table is the types and the range of its elements. So its first
//! elements stay, with the first, least and greatest of each kind of literal in each column. The
//! others are overwritten with blanks, which keeps every offset.

mod elements;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::elements::{Literal, Magnitude, Reader};
use super::is_in_word;
use super::quoted::literal_end;
use crate::ir::Language;

/// Fewer literals in a row are left alone.
const MIN_LITERALS: usize = 512;
const LEADING_ELEMENTS: usize = 8;

pub(super) fn abridged(text: &str, language: Language) -> Cow<'_, str> {
    let gaps = gaps(text, language);
    if gaps.is_empty() {
        return text.into();
    }
    let mut short = String::with_capacity(text.len());
    for gap in gaps {
        short += &text[short.len()..gap.start];
        short += &" ".repeat(gap.len());
    }
    short += &text[short.len()..];
    short.into()
}

/// The text to overwrite, in order.
fn gaps(text: &str, language: Language) -> Vec<Range<usize>> {
    let mut gaps: Vec<Range<usize>> = Vec::new();
    if memchr::memchr_iter(b',', text.as_bytes()).nth(MIN_LITERALS / 2).is_none() {
        return gaps;
    }
    // The nearest last. A row that is kept before one may be a table itself.
    let mut ahead: Vec<Range<usize>> = Vec::new();
    let indexed = if language == Language::Python { largest_subscript(text) + 1 } else { 0 };
    let mut brackets: Vec<Bracket> = Vec::new();
    let (mut at, mut previous) = (0, b' ');
    while let Some(&byte) = text.as_bytes().get(at) {
        if let Some(gap) = ahead.pop_if(|gap| gap.start <= at) {
            at = at.max(gap.end);
            if gaps.last().is_none_or(|last| last.end <= gap.start) {
                gaps.push(gap);
            }
            continue;
        }
        if matches!(byte, b'"' | b'\'' | b'/' | b'#')
            && let Some(end) = literal_end(text, at, language)
        {
            at = end;
            continue;
        }
        at += 1;
        match byte {
            b'(' | b'[' | b'{' => {
                let holds_table = opens_collection(language, previous, byte);
                brackets.push(Bracket { byte, unread: if holds_table { at } else { usize::MAX } });
            }
            b')' | b']' | b'}' => drop(brackets.pop()),
            _ if byte.is_ascii_whitespace() => continue,
            _ => {}
        }
        previous = byte;
        if matches!(byte, b'(' | b'[' | b'{' | b',')
            && let Some(bracket) = brackets.last_mut().filter(|bracket| bracket.unread <= at)
        {
            let run = Run::read(Reader::new(text, at, language), bracket.byte);
            bracket.unread = run.starts.last().map_or(at, |&last| last as usize + 1);
            // The places in a tuple have values of their own.
            let leading = LEADING_ELEMENTS.max(if bracket.byte == b'(' { indexed } else { 0 });
            ahead.extend(run.dispensable(leading).into_iter().rev());
        }
    }
    gaps
}

struct Bracket {
    byte: u8,
    /// No run of elements is looked for before this offset.
    unread: usize,
}

/// The arguments of a call are never abridged.
fn opens_collection(language: Language, previous: u8, bracket: u8) -> bool {
    match (language, bracket) {
        (Language::Python, b'(') => !is_in_word(previous) && !b")]".contains(&previous),
        (Language::Python, _) | (Language::Rust, b'[') | (Language::Cpp, b'{') => true,
        _ => false,
    }
}

/// The largest `n` of any `name[n]`.
fn largest_subscript(text: &str) -> usize {
    let subscripts = memchr::memchr_iter(b'[', text.as_bytes()).filter_map(|at| {
        let (before, after) = (&text.as_bytes()[..at], &text[at + 1..]);
        let (digits, rest) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        let is_subscript = is_in_word(*before.last()?) && rest.starts_with(']');
        digits.parse::<u32>().ok().filter(|_| is_subscript)
    });
    subscripts.max().unwrap_or(0) as usize
}

/// Elements that follow one another and hold nothing but literals.
#[derive(Default)]
struct Run<'a> {
    starts: Vec<u32>,
    literals: usize,
    by_kind: FxHashMap<u64, Extremes<'a>>,
}

/// With the positions in the run of the elements that hold them.
struct Extremes<'a> {
    first: usize,
    least: (Magnitude<'a>, usize),
    greatest: (Magnitude<'a>, usize),
}

impl<'a> Run<'a> {
    fn read(mut reader: Reader<'a>, bracket: u8) -> Self {
        let mut run = Self::default();
        while let Some((start, literals)) = reader.next_element(bracket) {
            let position = run.starts.len();
            run.starts.push(start as u32);
            run.literals += literals.len();
            for &Literal { kind, magnitude, .. } in literals {
                let found = (magnitude, position);
                let new = Extremes { first: position, least: found, greatest: found };
                let known = run.by_kind.entry(kind).or_insert(new);
                if magnitude < known.least.0 {
                    known.least = found;
                } else if magnitude > known.greatest.0 {
                    known.greatest = found;
                }
            }
        }
        run
    }

    /// The text of the elements that add nothing, each with the comma after it.
    fn dispensable(self, leading: usize) -> Vec<Range<usize>> {
        let last = self.starts.len().saturating_sub(1);
        if self.literals < MIN_LITERALS || last <= leading {
            return Vec::new();
        }
        let telling = self.by_kind.values().flat_map(|it| [it.first, it.least.1, it.greatest.1]);
        let mut kept: Vec<_> = telling.chain(0..leading).chain([last]).collect();
        kept.sort_unstable();
        let start = |position: usize| self.starts[position] as usize;
        let gaps = kept.windows(2).filter(|pair| pair[0] + 1 < pair[1]);
        gaps.map(|pair| start(pair[0] + 1)..start(pair[1])).collect()
    }
}
