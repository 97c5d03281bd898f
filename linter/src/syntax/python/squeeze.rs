//! Shortens a text for the parser, which spends as long on a comment or a blank as on code, and
//! respells the valid code that the grammar does not know.

use std::ops::Range;

use super::literals::{Literal, literals};
use crate::syntax::is_in_word;
use crate::syntax::squeezed::Squeezed;

/// Longer than any keyword, `__future__` included.
const MIN_SHORTENED_NAME: usize = 11;

/// Leaves out comments and the line breaks in brackets, and shortens strings and long names.
pub(super) fn squeeze(text: &str) -> Squeezed {
    let squeezer = Squeezer::run(text, false);
    if squeezer.brackets.is_empty() { squeezer.short } else { Squeezer::run(text, true).short }
}

struct Squeezer<'a> {
    text: &'a str,
    short: Squeezed,
    brackets: Vec<Bracket>,
    /// Whether a line that is not indented further closes all brackets: someone is about to.
    goes_by_layout: bool,
    /// Of the statement in hand.
    indentation: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    TypeParameters,
    Square,
    Other,
}

impl<'a> Squeezer<'a> {
    fn run(text: &'a str, goes_by_layout: bool) -> Self {
        let short = Squeezed::with_capacity(text.len());
        let mut this = Self { text, short, brackets: Vec::new(), goes_by_layout, indentation: 0 };
        let mut done = 0;
        for literal in literals(text) {
            match literal {
                Literal::Comment(range) => {
                    // The blanks before it go too, unless a backslash would then join other lines.
                    let code = text[done..range.start].trim_ascii_end();
                    let end = if code.ends_with('\\') { range.start } else { done + code.len() };
                    this.code(done..end);
                    done = range.end;
                }
                Literal::Content(range) => {
                    this.code(done..range.start);
                    done = range.end;
                    match range.len() {
                        ..2 => this.short.copy(text, range),
                        _ => this.short.abridge(range),
                    }
                }
            }
        }
        // The rest is code, after the last closing quotes, unless the literals ended early.
        match text[done..].trim_start_matches(['"', '\'']).contains(['#', '"', '\'']) {
            true => this.short.copy(text, done..text.len()),
            false => this.code(done..text.len()),
        }
        this
    }

    /// Takes a stretch without comments or the contents of strings.
    fn code(&mut self, range: Range<usize>) {
        let text = self.text;
        let bytes = &text.as_bytes()[..range.end];
        let (mut copied, mut at) = (range.start, range.start);
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            let mut stand_in = None;
            match byte {
                b'(' | b'{' => self.brackets.push(Bracket::Other),
                b'[' if self.brackets.is_empty() && ends_with_definition(&text[..start]) => {
                    self.brackets.push(Bracket::TypeParameters);
                }
                b'[' => self.brackets.push(Bracket::Square),
                b')' | b']' | b'}' => drop(self.brackets.pop()),
                // The grammar knows bounds of type parameters, but no defaults.
                b'=' if self.brackets == [Bracket::TypeParameters] => stand_in = Some(":"),
                b'*' if self.unpacks_more_than_a_name(start) => stand_in = Some(" not "),
                b' ' if bytes.get(at) == Some(&b' ') && !self.brackets.is_empty() => {
                    at += bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
                    stand_in = Some(" ");
                }
                b'\n' => {
                    at += bytes[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
                    stand_in = self.joins_lines(start, at).then_some(" ");
                }
                _ if is_in_word(byte) => {
                    at += bytes[at..].iter().take_while(|&&byte| is_in_word(byte)).count();
                    let word = &bytes[start..at];
                    if word.len() >= MIN_SHORTENED_NAME && !byte.is_ascii_digit() && word.is_ascii()
                    {
                        self.short.copy(text, copied..start);
                        self.short.abridge(start..at);
                        copied = at;
                    }
                }
                _ => {}
            }
            if let Some(stand_in) = stand_in {
                self.short.copy(text, copied..start);
                stand_in.chars().for_each(|character| self.short.stand_in(character, start));
                copied = at;
            }
        }
        self.short.copy(text, copied..range.end);
    }

    /// In a bare tuple or a subscript, the grammar knows only a star before a name. It is shown a
    /// `not`, which takes as much of what follows.
    fn unpacks_more_than_a_name(&self, star: usize) -> bool {
        let (before, word) = last_word(&self.text[..star]);
        let starts_element = match self.brackets.last() {
            None if word.is_empty() => before.ends_with([',', '=']),
            None => matches!(word, "return" | "yield" | "in"),
            Some(Bracket::Square) => self.text[..star].trim_ascii_end().ends_with([',', '[']),
            Some(_) => false,
        };
        starts_element
            && self.text[star + 1..].trim_ascii_start().starts_with(['(', '[', '{', '"', '\''])
    }

    /// Whether the blanks from `line_end` to `next` are inside brackets.
    fn joins_lines(&mut self, line_end: usize, next: usize) -> bool {
        if self.goes_by_layout {
            let indentation = self.text[line_end..next].rsplit('\n').next().map_or(0, str::len);
            let is_inside =
                indentation > self.indentation || self.text[next..].starts_with([')', ']', '}']);
            if self.brackets.is_empty() || !is_inside {
                self.brackets.clear();
                self.indentation = indentation;
            }
        }
        !self.brackets.is_empty() && !self.text[..line_end].trim_end_matches('\r').ends_with('\\')
    }
}

/// Whether the text ends with `def name`, `class name` or `type name`.
fn ends_with_definition(text: &str) -> bool {
    let (before, name) = last_word(text);
    !name.is_empty()
        && matches!(last_word(before).1, "def" | "class" | "type")
        && !matches!(name, "in" | "is" | "if" | "else" | "and" | "or")
}

/// What precedes the word that ends the text, blanks aside, and that word.
fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_end_matches([' ', '\t']);
    text.split_at(text.len() - text.bytes().rev().take_while(|&byte| is_in_word(byte)).count())
}
