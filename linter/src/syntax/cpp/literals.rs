//! The values of numbers, characters and strings.

use crate::ir::{Kind, Name};

/// The longest text that a `Kind::Str` keeps.
const STRING_BYTES: usize = 64;

/// Those of `std::chrono_literals`.
const TIME_UNITS: [&str; 6] = ["h", "min", "s", "ms", "us", "ns"];

/// A number or a character. Of durations, only zero is the same number in every unit.
pub(super) fn number(source: &str) -> Option<Kind> {
    if source.ends_with('\'') {
        return character(source).map(|value| Kind::Int { value, suffix: None });
    }
    if source.starts_with('0') && TIME_UNITS.contains(&source.trim_start_matches(['0', '.'])) {
        return Some(Kind::Int { value: 0, suffix: None });
    }
    let mut spelling = Name::from_iter(source.chars().filter(|&digit| digit != '\''));
    spelling.make_ascii_lowercase();
    let (radix, rest) = match spelling.as_bytes() {
        [b'0', b'x', ..] => (16, &spelling[2..]),
        [b'0', b'b', ..] => (2, &spelling[2..]),
        _ if spelling.contains(['.', 'e']) => {
            return spelling.trim_end_matches(['f', 'l']).parse().ok().map(Kind::Float);
        }
        [b'0', ..] => (8, &spelling[..]),
        _ => (10, &spelling[..]),
    };
    let digits = rest.trim_end_matches(['u', 'l', 'z']);
    let value = i128::from_str_radix(digits, radix).ok()?;
    let suffix = &rest[digits.len()..];
    let suffix = match (suffix.contains('u'), suffix.contains(['l', 'z'])) {
        (true, true) => Some("unsigned long"),
        (true, false) => Some("unsigned int"),
        (false, true) => Some("long"),
        // Only a decimal literal goes from `int` straight to `long`.
        (false, false) => (radix != 10 && value >> 31 == 1).then_some("unsigned int"),
    };

    Some(Kind::Int { value, suffix: suffix.map(Name::from) })
}

fn character(source: &str) -> Option<i128> {
    match source.split_once('\'')?.1.as_bytes() {
        [only, b'\''] => Some(i128::from(*only)),
        br"\0'" => Some(0),
        br"\n'" => Some(i128::from(b'\n')),
        _ => None,
    }
}

/// What stands between a string's quotes, with line breaks and tabs as spaces.
pub(super) fn string_content(source: &str) -> String {
    let (prefix, rest) = source.split_once('"').unwrap_or_default();
    let inner = rest.strip_suffix('"').unwrap_or(rest);
    if prefix.ends_with('R') {
        let (delimiter, raw) = inner.split_once('(').unwrap_or_default();
        return raw
            .strip_suffix(delimiter)
            .and_then(|raw| raw.strip_suffix(')'))
            .unwrap_or(raw)
            .into();
    }
    inner.replace(r"\n", " ").replace(r"\t", " ")
}

pub(super) fn string(content: &str) -> Kind {
    let end = (0..=STRING_BYTES.min(content.len())).rfind(|&end| content.is_char_boundary(end));
    Kind::Str(content[..end.unwrap_or_default()].into())
}
