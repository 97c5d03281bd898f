//! Pairs brackets, the `<<<` and `>>>` of launches, and each `<` with the `>` that would close it
//! if it were a template's. Whether it is one is for the parser to say.

use super::tokens::{self, Class, Token};
use super::words::is_builtin_type;
use crate::syntax::{MAX_DEPTH, Refusal, too_deep};

/// No token closes an earlier one at this index.
pub(super) const UNPAIRED: u32 = 0;

/// For each token that opens something, the index of the one that closes it. A brace that is left
/// open ends with the tokens.
pub(super) fn partners(text: &str, tokens: &[Token]) -> Result<Vec<u32>, Refusal> {
    let mut pairs =
        Pairs { text, tokens, partners: vec![UNPAIRED; tokens.len()], open: Vec::new() };
    pairs.brackets()?;
    pairs.angles()?;
    Ok(pairs.partners)
}

struct Pairs<'a> {
    text: &'a str,
    tokens: &'a [Token],
    partners: Vec<u32>,
    open: Vec<usize>,
}

impl Pairs<'_> {
    fn is(&self, at: usize, marks: &[u8]) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_any(marks))
    }

    fn is_triple(&self, at: usize, mark: u8) -> bool {
        (at..at + 3).all(|at| self.is(at, &[mark]))
    }

    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.word(self.text))
    }

    /// What is open this many places out from the innermost, if it is one of the marks.
    fn opener(&self, outward: usize, marks: &[u8]) -> Option<usize> {
        self.open.iter().rev().nth(outward).copied().filter(|&open| self.is(open, marks))
    }

    fn enter(&mut self, at: usize, limit: usize) -> Result<(), Refusal> {
        self.open.push(at);
        if self.open.len() > limit { Err(too_deep()) } else { Ok(()) }
    }

    fn close(&mut self, at: usize) {
        if let Some(open) = self.open.pop() {
            self.partners[open] = at as u32;
        }
    }

    /// Braces are trusted most, so a stray parenthesis does no harm beyond its block.
    fn brackets(&mut self) -> Result<(), Refusal> {
        for (at, token) in self.tokens.iter().enumerate() {
            match token.class {
                Class::Mark(b'(' | b'[' | b'{') => self.enter(at, MAX_DEPTH)?,
                Class::Mark(b'}') => {
                    while self.opener(0, b"([").is_some() {
                        self.open.pop();
                    }
                    self.close(at);
                }
                Class::Mark(mark @ (b')' | b']')) => {
                    let (own, other) = if mark == b')' { (b"(", b"[") } else { (b"[", b"(") };
                    if self.opener(0, other).and(self.opener(1, own)).is_some() {
                        self.open.pop();
                    }
                    if self.opener(0, own).is_some() {
                        self.close(at);
                    }
                }
                _ => {}
            }
        }
        while let Some(open) = self.open.pop() {
            if self.is(open, b"{") {
                self.partners[open] = self.tokens.len() as u32;
            }
        }
        Ok(())
    }

    fn angles(&mut self) -> Result<(), Refusal> {
        let mut at = 0;
        while let Some(token) = self.tokens.get(at) {
            let is_operator_name = || self.word(at.wrapping_sub(1)) == "operator";
            match token.class {
                Class::Mark(b'<' | b'>') if is_operator_name() => {
                    at += usize::from(
                        self.is(at + 1, b"<>") && !tokens::follows_blank(self.tokens, at + 1),
                    );
                }
                Class::Mark(b'<') if self.is_triple(at, b'<') => {
                    if let Some(end) = self.launch_end(at) {
                        self.partners[at] = end as u32;
                        self.enter(at, 2 * MAX_DEPTH)?;
                    }
                    at += 2;
                }
                Class::Mark(b'<') if self.may_open_template(at) => self.enter(at, 2 * MAX_DEPTH)?,
                Class::Mark(b'(' | b'[' | b'{') if self.partners[at] != UNPAIRED => {
                    self.enter(at, 2 * MAX_DEPTH)?;
                }
                Class::Mark(b'>') if self.is_launch_end(at) => {
                    self.drop_angles();
                    self.open.pop();
                    at += 2;
                }
                Class::Mark(b'>') => self.close_angle(at),
                // `A = n < 4 ? 1 : 2, B = n > m`
                Class::Mark(b'=') if tokens::is_spaced(self.tokens, at) => {
                    while self.angle(0).is_some_and(|open| {
                        self.word(open - 1) != "template" && tokens::is_spaced(self.tokens, open)
                    }) {
                        self.open.pop();
                    }
                }
                Class::Mark(b')' | b']' | b'}' | b';') => {
                    self.drop_angles();
                    self.open.pop_if(|open| self.partners[*open] as usize == at);
                }
                _ => {}
            }
            at += 1;
        }
        Ok(())
    }

    fn may_open_template(&self, at: usize) -> bool {
        let Some(before) = at.checked_sub(1) else { return false };
        let follows_name = match self.tokens[before].class {
            Class::Word => true,
            Class::Mark(b')') => self.word(at.wrapping_sub(3)) == "operator",
            // A lambda's own parameters.
            Class::Mark(b']') => {
                !tokens::is_spaced(self.tokens, at) || self.word(at + 1) == "typename"
            }
            _ => false,
        };
        follows_name && !self.is(at + 1, b"<=")
    }

    /// The last `>>>` before parentheses, since a setting can hold `f<A<B<C>>>()`.
    fn launch_end(&self, open: usize) -> Option<usize> {
        let (mut at, mut end) = (open + 3, None);
        while at < self.tokens.len() && !self.is(at, b";)]}") && !self.is_triple(at, b'<') {
            if self.is_triple(at, b'>') && (end.is_none() || self.is(at + 3, b"(")) {
                end = Some(at);
            }
            at = at.max(self.partners[at] as usize) + 1;
        }
        end
    }

    fn is_launch_end(&self, at: usize) -> bool {
        let mut partners = self.open.iter().rev().map(|&open| self.partners[open]);
        self.is_triple(at, b'>') && partners.find(|&it| it != UNPAIRED) == Some(at as u32)
    }

    fn angle(&self, outward: usize) -> Option<usize> {
        self.opener(outward, b"<").filter(|&open| self.partners[open] == UNPAIRED)
    }

    fn drop_angles(&mut self) {
        while self.angle(0).is_some() {
            self.open.pop();
        }
    }

    fn close_angle(&mut self, at: usize) {
        let before = at.wrapping_sub(1);
        let is_arrow = self.is(before, b"-=") && !tokens::follows_blank(self.tokens, at);
        let has_equals = self.is(at + 1, b"=") && !tokens::follows_blank(self.tokens, at + 1);
        if is_arrow || has_equals && !self.is(at + 2, b"=") && !is_builtin_type(self.word(before)) {
            return;
        }
        // `conditional_t<n < 32, A, B>`
        let is_comparison = |open: usize| {
            tokens::is_spaced(self.tokens, open) && !tokens::follows_blank(self.tokens, at)
        };
        let comparisons =
            (0..).map_while(|outward| self.angle(outward)).position(|open| !is_comparison(open));
        self.open.truncate(self.open.len() - comparisons.unwrap_or(0));
        if self.angle(0).is_some() {
            self.close(at);
        }
    }
}
