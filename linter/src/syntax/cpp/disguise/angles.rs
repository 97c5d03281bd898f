//! Tells the `<` of a template from that of a comparison. The grammar tries both, and often ends
//! with the wrong one: it takes `i < size<0>(x)` for a call of the template `i`.

use rustc_hash::FxHashMap;

use crate::syntax::cpp::tokens::{Class, Token};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Angle {
    /// Opens the arguments of a template that is itself a whole argument of another.
    Nested,
    /// No `>` is left to close it.
    Comparison,
    /// Spaced like a comparison, as is the `>` that could close it: `a < b && c > d`.
    LikelyComparison,
}

/// A bracket or a `<`.
struct Open {
    at: usize,
    /// How many candidates there were before it.
    earlier: usize,
    /// Whether `&&`, `||` or `?` has followed it.
    has_logic: bool,
}

struct Matcher<'a> {
    tokens: &'a [Token],
    open: Vec<Open>,
    /// These are `Nested` once the `<` around them is closed.
    candidates: Vec<usize>,
    found: FxHashMap<usize, Angle>,
}

/// By the index of each `<` whose part is known.
pub(super) fn classify(tokens: &[Token]) -> FxHashMap<usize, Angle> {
    let mut this =
        Matcher { tokens, open: Vec::new(), candidates: Vec::new(), found: FxHashMap::default() };
    for (at, token) in tokens.iter().enumerate() {
        let follows_word = at > 0 && tokens[at - 1].class == Class::Word;
        if token.nesting() > 0 || token.is(b'<') && follows_word && !this.is(at + 1, b"<=") {
            this.open.push(Open { at, earlier: this.candidates.len(), has_logic: false });
        } else if token.nesting() < 0 || token.is(b';') {
            while this.drop_angle(Angle::Comparison) {}
            this.open.pop_if(|_| token.nesting() < 0);
        } else if token.is(b'>') && !this.is(at.wrapping_sub(1), b"-") {
            this.close(at);
        } else if (token.is(b'?') || token.is_any(b"&|") && this.is(at + 1, b"&|"))
            && let Some(innermost) = this.open.last_mut()
        {
            innermost.has_logic = true;
        }
    }
    this.found
}

impl Matcher<'_> {
    fn is(&self, at: usize, marks: &[u8]) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_any(marks))
    }

    fn follows_blank(&self, at: usize) -> bool {
        matches!(self.tokens.get(at.wrapping_sub(1)..=at), Some([a, b]) if a.span.end < b.span.start)
    }

    fn is_spaced(&self, at: usize) -> bool {
        self.follows_blank(at) && self.follows_blank(at + 1)
    }

    /// The open `<` that lies this many places out from the innermost bracket or `<`.
    fn angle(&self, outward: usize) -> Option<&Open> {
        self.open.iter().rev().nth(outward).filter(|open| self.is(open.at, b"<"))
    }

    /// Gives up the innermost `<`, if there is one.
    fn drop_angle(&mut self, if_spaced: Angle) -> bool {
        let Some(&Open { at, earlier, .. }) = self.angle(0) else { return false };
        if self.is_spaced(at) {
            self.found.insert(at, if_spaced);
        }
        self.candidates.truncate(earlier);
        self.open.pop().is_some()
    }

    fn close(&mut self, closer: usize) {
        if self.follows_blank(closer) && self.is(closer + 1, b"=") && !self.is_spaced(closer) {
            return;
        }
        // `conditional_t<n < 32, A, B>`
        if let (Some(inner), Some(outer)) = (self.angle(0), self.angle(1))
            && self.is_spaced(inner.at)
            && !self.follows_blank(outer.at)
            && !self.follows_blank(closer)
        {
            self.drop_angle(Angle::Comparison);
        }
        let Some(&Open { at, earlier, has_logic }) = self.angle(0) else { return };
        let is_nested = self.angle(1).is_some();
        let is_shift = !is_nested && self.is(closer + 1, b">");
        let has_operand = !self.is(closer + 1 + usize::from(is_shift), b":,;=>){");
        if self.is_spaced(at)
            && self.follows_blank(closer)
            && has_operand
            && (has_logic || is_shift)
        {
            self.drop_angle(Angle::LikelyComparison);
            return;
        }
        self.open.pop();
        self.found.extend(self.candidates.drain(earlier..).map(|inner| (inner, Angle::Nested)));
        if is_nested && self.is(closer + 1, b",>") {
            self.candidates.push(at);
        }
    }
}
