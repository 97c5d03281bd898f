//! Refuses a large file that is plainly too deep before a parser spends a gigabyte on it.
//!
//! It only counts the tokens of unfinished expressions, so its bar is far above `MAX_DEPTH`. The
//! front ends apply the exact limit.

use super::python::{characters_in_holes, has_holes};
use super::quoted::literal_end;
use super::{MAX_DEPTH, Refusal, is_in_word, leading_spaces};
use crate::ir::Language;

/// The most tokens since the last separator, with those of the expressions around.
const MAX_TOKENS: usize = 32 * MAX_DEPTH;
/// An open bracket is sure to be a level, so it counts for more. A closed one counts as one token.
const OPEN_BRACKET: usize = 16;

pub(super) fn check(text: &str, language: Language) -> Result<(), Refusal> {
    if text.len() <= MAX_TOKENS {
        return Ok(());
    }
    let bytes = text.as_bytes();
    // The count at which each open bracket's expressions start.
    let mut floors: Vec<usize> = Vec::new();
    let (mut count, mut at, mut previous, mut starts_line) = (0, 0, b' ', true);
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii_whitespace() {
            starts_line |= byte == b'\n';
            at += 1 + leading_spaces(&bytes[at + 1..]);
            continue;
        }
        if let Some(end) = literal_end(text, at, language) {
            let is_long_python = language == Language::Python && end - at > MAX_TOKENS;
            if is_long_python
                && has_holes(&text[..at])
                && characters_in_holes(&text[at..end]) > MAX_TOKENS
            {
                return Err(too_long());
            }
            at = end;
            continue;
        }
        let floor = floors.last().copied().unwrap_or(0);
        let word = &text[at..at + bytes[at..].iter().take_while(|&&it| is_in_word(it)).count()];
        // A new statement, item or branch, or the next of a list of macro calls.
        let starts_anew = match language {
            _ if word.is_empty() => b",;#".contains(&byte),
            Language::Rust => previous == b'}',
            Language::Cpp => matches!(previous, b'}' | b')') || word == "case",
            Language::Python => starts_line && !b"+-*/%&|^<>.\\".contains(&previous),
        };
        count = match byte {
            _ if starts_anew => floor,
            b'(' | b'[' | b'{' => *floors.push_mut(count + OPEN_BRACKET),
            b')' | b']' | b'}' => floors.pop().map_or(count, |floor| floor - OPEN_BRACKET) + 1,
            _ => count + 1,
        };
        if count > MAX_TOKENS {
            return Err(too_long());
        }
        (previous, starts_line) = (byte, false);
        at += word.len().max(1);
    }
    Ok(())
}

fn too_long() -> Refusal {
    Refusal(format!(
        "it is nested too deeply, or has an expression of more than {MAX_TOKENS} tokens"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use Language::{Cpp, Python, Rust};

    /// Whether the text passes once the part between its two `|` is repeated.
    fn passes(language: Language, template: &str) -> bool {
        let [before, part, after] = template.split('|').collect::<Vec<_>>()[..] else { panic!() };
        check(&[before, &part.repeat(100_000), after].concat(), language).is_ok()
    }

    #[test]
    fn no_way_to_end_a_literal_panics() {
        let pieces = ["\"", "'", "\\", "r#", "R", "/*", "(", "é", "\n"];
        let endings = (0..pieces.len().pow(3))
            .map(|number| [1, 9, 81].map(|place| pieces[number / place % 9]).concat());
        for ending in endings {
            let text = format!("'{}'{ending}", "x".repeat(MAX_TOKENS));
            for language in [Cpp, Python, Rust] {
                assert_eq!(check(&text, language), Ok(()), "{ending}");
            }
        }
    }

    #[test]
    fn chains_are_refused() {
        for language in [Cpp, Python, Rust] {
            for chain in ["|x + |x", "|-|x", "x|.g|", "x|[0]|", "|f(a, b) * |x", "|(|", "(|x +\n|"]
            {
                assert!(!passes(language, chain), "{language:?} {chain}");
            }
        }
        assert!(!passes(Python, "|f(x) and |x"));
        assert!(!passes(Python, "f'{|-|x}'"));
        assert!(!passes(Python, "|x + \\\r\n|x"));
        assert!(!passes(Rust, "fn f<'a>() { '\"'; x| as u8| }"));
    }

    #[test]
    fn long_flat_code_passes() {
        for (language, flat) in [
            (Python, "|x = -y.z\n|"),
            (Python, "unclosed(\n|x = 1\n|"),
            (Python, "[|-1.5, |]"),
            (Rust, "|fn f() -> u8 { 1 }\n|"),
            (Rust, "|if x == 1 { 2 } else |{ 3 }"),
            (Cpp, "|#define BIT (1 << 2)\n|"),
            (Cpp, "|ENTRY(a)\n|"),
            (Cpp, "switch (x) { |case 1: |break; }"),
        ] {
            assert!(passes(language, flat), "{flat}");
        }
    }

    #[test]
    fn strings_and_comments_do_not_count() {
        for (language, data) in [
            (Python, "# |(+|"),
            (Python, "x = f'{a} {{|(+|}}'"),
            (Python, "x = '''it's\n|(+|'''"),
            (Python, "x = (|'a+'\n|)"),
            (Rust, "/* |(+| */"),
            (Rust, "x = \"\\\"\n|(+|\""),
            (Rust, "x = r#\"{\"data\": \"|(+|\"}\"#"),
            (Cpp, "// |(+|"),
            (Cpp, "x = R\"json({\"data\": \"|(+|\"})json\""),
        ] {
            assert!(passes(language, data), "{data}");
        }
    }
}
