//! Shortens a text for the parser, which spends as long on a comment or a blank as on code.

use std::ops::Range;

use super::literals::{Literal, literals};
use crate::syntax::squeezed::Squeezed;
use crate::syntax::{DIRECTIVE, is_in_word};

/// Longer than any keyword, `__future__` included.
const MIN_SHORTENED_NAME: usize = 11;

/// Leaves out comments and the line breaks in brackets, and shortens strings and long names.
pub(super) fn squeeze(text: &str) -> Squeezed {
    let short = Squeezed::with_capacity(text.len());
    let mut squeezer = Squeezer { text, short, open_brackets: 0, indentation: 0 };
    let mut done = 0;
    // Suppressions need the comments.
    let has_suppressions = text.contains(DIRECTIVE);
    for literal in literals(text).take_while(|_| !has_suppressions) {
        match literal {
            Literal::Comment(range) => {
                // The blanks before it go too, unless a backslash would then join other lines.
                let code = text[done..range.start].trim_ascii_end();
                let end = if code.ends_with('\\') { range.start } else { done + code.len() };
                squeezer.code(done..end);
                done = range.end;
            }
            Literal::Content(range) => {
                squeezer.code(done..range.start);
                done = range.end;
                match range.len() {
                    ..2 => squeezer.short.copy(text, range),
                    _ => squeezer.short.abridge(range),
                }
            }
        }
    }
    // The rest is code, after the last closing quotes, unless the literals ended early.
    match text[done..].trim_start_matches(['"', '\'']).contains(['#', '"', '\'']) {
        true => squeezer.short.copy(text, done..text.len()),
        false => squeezer.code(done..text.len()),
    }
    squeezer.short
}

struct Squeezer<'a> {
    text: &'a str,
    short: Squeezed,
    open_brackets: usize,
    /// Of the statement in hand.
    indentation: usize,
}

impl Squeezer<'_> {
    /// Takes a stretch without comments or the contents of strings.
    fn code(&mut self, range: Range<usize>) {
        let bytes = &self.text.as_bytes()[..range.end];
        let (mut copied, mut at) = (range.start, range.start);
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            match byte {
                b'(' | b'[' | b'{' => self.open_brackets += 1,
                b')' | b']' | b'}' => self.open_brackets = self.open_brackets.saturating_sub(1),
                b'\n' => {
                    at += bytes[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
                    if self.joins_lines(start, at) {
                        self.short.copy(self.text, copied..start);
                        self.short.stand_in(' ', start);
                        copied = at;
                    }
                }
                _ if is_in_word(byte) => {
                    at += bytes[at..].iter().take_while(|&&byte| is_in_word(byte)).count();
                    let word = &bytes[start..at];
                    if word.len() >= MIN_SHORTENED_NAME && !byte.is_ascii_digit() && word.is_ascii()
                    {
                        self.short.copy(self.text, copied..start);
                        self.short.abridge(start..at);
                        copied = at;
                    }
                }
                _ => {}
            }
        }
        self.short.copy(self.text, copied..range.end);
    }

    /// Whether the blanks from `line_end` to `next` are inside brackets. A line that is not indented
    /// further is left alone with all after it, as someone may be about to close them.
    fn joins_lines(&mut self, line_end: usize, next: usize) -> bool {
        let indentation = self.text[line_end..next].rsplit('\n').next().map_or(0, str::len);
        let is_inside =
            indentation > self.indentation || self.text[next..].starts_with([')', ']', '}']);
        if self.open_brackets == 0 || !is_inside {
            (self.open_brackets, self.indentation) = (0, indentation);
        }
        self.open_brackets > 0 && !self.text[..line_end].trim_end_matches('\r').ends_with('\\')
    }
}
