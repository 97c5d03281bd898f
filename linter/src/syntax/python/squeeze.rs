//! Shortens a text for the parser, which spends as long on a comment's letters as on code.

use super::literals::{Literal, literals};
use crate::syntax::DIRECTIVE;
use crate::syntax::squeezed::Squeezed;

/// Longer than any keyword, `__future__` included.
const MIN_SHORTENED_NAME: usize = 11;

/// Leaves out comments, unless suppressions need them, and shortens strings and long names.
pub(super) fn squeeze(text: &str) -> Squeezed {
    let (mut short, mut copied) = (Squeezed::with_capacity(text.len()), 0);
    let keeps_comments = text.contains(DIRECTIVE);
    for literal in literals(text) {
        match literal {
            Literal::Comment(range) if !keeps_comments => {
                let before = text[copied..range.start].trim_end_matches([' ', '\t']);
                let before = before.strip_suffix('\n').unwrap_or(before);
                copy_code(&mut short, text, copied, copied + before.len());
                copied = range.end;
            }
            Literal::Content(range) if range.len() >= 2 => {
                copy_code(&mut short, text, copied, range.start);
                copied = range.end;
                short.abridge(range);
            }
            _ => {}
        }
    }
    copy_code(&mut short, text, copied, text.len());
    short
}

fn copy_code(short: &mut Squeezed, text: &str, mut from: usize, end: usize) {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..);
    let (bytes, mut at) = (&text.as_bytes()[..end], from);
    while at < end {
        let name = &bytes[at..at + bytes[at..].iter().take_while(|it| is_in_name(it)).count()];
        // After a backslash it is an escape, in a string that `literals` did not get to.
        let is_long = name.len() >= MIN_SHORTENED_NAME && !name[0].is_ascii_digit();
        if is_long && name.is_ascii() && !bytes[..at].ends_with(b"\\") {
            short.copy(text, from..at);
            from = at + name.len();
            short.abridge(at..from);
        }
        at += name.len() + 1;
    }
    short.copy(text, from..end);
}
