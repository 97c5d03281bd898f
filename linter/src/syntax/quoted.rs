//! Steps over strings and comments, for the passes that come before any parser.

use super::python::string_end;
use crate::ir::Language;

/// The end of the string, character or comment that starts at `at`, if one does.
pub(super) fn literal_end(text: &str, at: usize, language: Language) -> Option<usize> {
    let bytes = text.as_bytes();
    let until =
        |from: usize, closer: &str| text[from..].find(closer).map_or(text.len(), |it| from + it);
    let past = |from: usize, closer: &str| until(from, closer) + closer.len();
    Some(match (language, &bytes[at..]) {
        (Language::Python, [b'#', ..]) => until(at, "\n"),
        (Language::Python, [b'"' | b'\'', ..]) => string_end(bytes, at),
        (Language::Python, _) => return None,
        (_, [b'/', b'/', ..]) => until(at, "\n"),
        (_, [b'/', b'*', ..]) => past(at + 2, "*/"),
        (_, [b'\'', b'\\', _, b'\'', ..]) => at + 4,
        (_, [b'\'', _, b'\'', ..]) => at + 3,
        (Language::Rust, [b'"', ..]) if text[..at].trim_end_matches('#').ends_with('r') => {
            let hashes = &text[text[..at].trim_end_matches('#').len()..at];
            past(at + 1, &format!("\"{hashes}"))
        }
        (Language::Cpp, [b'"', ..]) if text[..at].ends_with('R') => {
            let open = until(at, "(");
            past(open, &format!("){}\"", &text[at + 1..open]))
        }
        (_, [b'"', inside @ ..]) => {
            let mut is_escaped = false;
            let length = inside.iter().position(|&byte| {
                let closes = byte == b'"' || (byte == b'\n' && language == Language::Cpp);
                let was_escaped = std::mem::replace(&mut is_escaped, false);
                is_escaped = !was_escaped && byte == b'\\';
                closes && !was_escaped
            });
            at + 2 + length.unwrap_or(inside.len())
        }
        _ => return None,
    })
}
