//! A number that stands for a piece of code, whatever a formatter does to it.
//!
//! Baselines store these, so the result for a given text may never change.

use super::tokens::{Kind, Token, Tokens};
use crate::Language;

/// What formatters add, remove or exchange for one another.
const LAYOUT: &[u8] = b"()[]{},;.\\\"'";

/// clang-format can reorder these.
const QUALIFIERS: &[&str] = &["const", "constexpr", "inline", "static", "volatile"];

/// FNV-1a, since the standard library's hash may change from one release of Rust to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Digest(u64);

impl Digest {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn of_text(text: &str, language: Language) -> Self {
        Tokens::new(text, language, 0).fold(Self::EMPTY, |digest, it| digest.with(text, it))
    }

    pub fn with(self, text: &str, token: Token) -> Self {
        let (before, written) = (&text[..token.span.start as usize], &text[token.span.range()]);
        let after = &text[token.span.end as usize..];
        match token.kind {
            Kind::LineEnd => self,
            Kind::Word if QUALIFIERS.contains(&written) => self,
            // `1.` and `.5` are `1.0` and `0.5`.
            Kind::Number if written == "0" && (before.ends_with('.') || after.starts_with('.')) => {
                self
            }
            // `1e+5` is `1e5`.
            Kind::Symbol(b'+') if matches!(before.as_bytes(), [.., b'0'..=b'9', b'e' | b'E']) => {
                self
            }
            Kind::Number => {
                self.with_bytes(written.to_ascii_lowercase().bytes().filter(|&it| it != b'_'))
            }
            Kind::Quoted => self.with_bytes(with_small_escapes(written)),
            Kind::Word | Kind::Symbol(_) => self.with_bytes(written.bytes()),
        }
    }

    pub fn and(self, other: Self) -> Self {
        other.0.to_le_bytes().into_iter().fold(self, Self::mix)
    }

    fn with_bytes(self, bytes: impl Iterator<Item = u8>) -> Self {
        let counts = |byte: &u8| !byte.is_ascii_whitespace() && !LAYOUT.contains(byte);
        bytes.filter(counts).fold(self, Self::mix)
    }

    fn mix(self, byte: u8) -> Self {
        Self((self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// `\xAB` is `\xab`. Elsewhere case counts, since `"<H"` holds more than `"<h"`.
fn with_small_escapes(quoted: &str) -> impl Iterator<Item = u8> {
    let (mut previous, mut digits_left) = (0, 0_u8);
    quoted.bytes().map(move |byte| {
        let result = if digits_left > 0 { byte.to_ascii_lowercase() } else { byte };
        digits_left = match (previous, byte) {
            (b'\\', b'x') => 2,
            (b'\\', b'u') => 4,
            (b'\\', b'U') => 8,
            _ => digits_left.saturating_sub(1),
        };
        previous = byte;
        result
    })
}
