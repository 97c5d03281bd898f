//! Calls of macros, whose arguments and surroundings follow no grammar.

use super::{Contents, Respelling, Writer};
use crate::syntax::cpp::tokens::{Class, Token};
use crate::syntax::cpp::words::{is_builtin_type, is_operator, is_qualifier, looks_like_macro};

fn starts_compound_statement(word: &str) -> bool {
    matches!(word, "if" | "for" | "while" | "switch")
}

impl Writer<'_> {
    /// Whether the token opens a macro's arguments.
    pub(super) fn is_macro_call(&self, open: usize) -> bool {
        let name = self.word(open.wrapping_sub(1));
        self.is(open, b"(") && (looks_like_macro(name) || self.known.with_params.contains(name))
    }

    /// Whether the innermost brackets around the token are a macro's, and not shown as a block.
    fn is_in_macro_arguments(&self, at: usize) -> bool {
        self.opener(at).is_some_and(|open| {
            self.is_macro_call(open) && self.block_ends.last() != Some(&self.closers[open])
        })
    }

    /// Whether a macro that heads a statement is called here, as in `EACH(i, n) { ... }`. The
    /// grammar is shown a `while` with the call as its condition.
    pub(super) fn is_loop_head(&self, at: usize) -> bool {
        let word = self.word(at);
        if word.is_empty() || !self.is(at + 1, b"(") || self.is_among_declarations() {
            return false;
        }
        let after = self.after_arguments(at);
        let has_variable = !self.word(at + 2).is_empty() && self.is(at + 3, b",");
        let is_named = |names: &[&str]| word.split('_').any(|part| names.contains(&part));
        let is_head = match self.known.is_head.get(word) {
            Some(&is_head) => is_head,
            None if self.is(after, b"{") => {
                has_variable && !word.contains(char::is_lowercase)
                    || is_named(&["LOOP", "FOR", "FOREACH"])
            }
            None => has_variable && !self.word(after).is_empty() && is_named(&["LOOP"]),
        };
        is_head && self.starts_statement() && self.statements_argument(at).is_none()
    }

    /// For a macro that takes statements, as in `DISPATCH(type, "name", a(); b();)`, the comma
    /// before them. The grammar is shown a block in its place.
    pub(super) fn statements_argument(&self, at: usize) -> Option<usize> {
        if !self.is_macro_call(at + 1) {
            return None;
        }
        let (mut inner, mut comma, mut angles) = (at + 2, at + 1, 0_usize);
        while inner < self.closers[at + 1] {
            match self.tokens[inner].class {
                Class::Mark(b';') => return Some(comma),
                Class::Word if starts_compound_statement(self.word(inner)) => return Some(comma),
                Class::Mark(b',') if angles == 0 => comma = inner,
                Class::Mark(b'<') => angles += 1,
                Class::Mark(b'>') => angles = angles.saturating_sub(1),
                Class::Mark(b'(' | b'[' | b'{') => inner = self.closers[inner],
                _ => {}
            }
            inner += 1;
        }
        None
    }

    /// Whether a macro stands for the constraint in `asm("..." : "=r"(x) : CONSTRAINT(p))`.
    pub(super) fn is_asm_constraint(&mut self, at: usize) -> bool {
        if matches!(self.word(at), "asm" | "__asm" | "__asm__") {
            let open = (at + 1..at + 3).find(|&open| self.is(open, b"("));
            self.asm_end = open.map_or(0, |open| self.closers[open]);
        }
        at < self.asm_end
            && self.is(at + 1, b"(")
            && self.follows(b":,")
            && looks_like_macro(self.word(at))
    }

    /// Among declarations, what is left of a macro that was left out.
    pub(super) fn is_stray_semicolon(&self, at: usize) -> bool {
        self.is(at, b";") && self.follows(b";{:") && self.is_among_declarations()
    }

    /// Respells a type that is a macro's whole argument, as in `DISPATCH(unsigned int, x)`, as a name.
    pub(super) fn hide_type_argument(&mut self, last: usize) {
        if !self.is(last + 1, b",)") || !is_builtin_type(self.word(last)) {
            return;
        }
        let is_type = |&at: &usize| is_builtin_type(self.word(at)) || is_qualifier(self.word(at));
        let first = (1..=last).rev().take_while(is_type).last().unwrap_or(last);
        if self.is(first - 1, b",(") {
            self.place(self.tokens[first].span.to(self.tokens[last].span)).fill(b'_');
        }
    }

    /// Supplies what the macro that is called here leaves out: the semicolon after a statement, the
    /// comma after an element, or the `if` before an `else`.
    pub(super) fn complete_macro_call(&mut self, name: usize) {
        let close = self.closers[name + 1];
        let (next, next_word) = (self.tokens.get(close + 1), self.word(close + 1));
        let is_element = self.contents() == Contents::Values || self.is_in_macro_arguments(name);
        if is_element {
            if self.follows(b"{,)") && self.is_macro_call(close + 2) {
                self.insert_after(close, ",");
            }
            return;
        }
        let follows_path = self.follows(b":") && self.is(name.wrapping_sub(2), b":");
        if !self.starts_statement() || follows_path {
            return;
        }
        let is_branch = self.follows(b")") && self.word(self.callee_before(name)) == "if";
        if next_word == "else" && !is_branch {
            self.insert_before(name, " if(");
            return self.insert_after(close, ");");
        }
        let is_initializer = self.touches_previous(name) && self.follows(b"{")
            || self.opener(name).is_some_and(|open| self.is(open.wrapping_sub(1), b">"));
        let is_followed = next.is_none_or(|next| {
            next.is(b'}') && !is_initializer
                || next.starts_line && next.class == Class::Word && !is_operator(next_word)
        });
        if is_followed
            || matches!(next_word, "break" | "case" | "default" | "else" | "return")
            || self.is_macro_call(close + 2)
        {
            self.insert_after(close, ";");
        }
    }

    /// The index of the word before the parentheses that end just before `at`.
    fn callee_before(&self, at: usize) -> usize {
        let before = self.opener(at - 1).unwrap_or(0).wrapping_sub(1);
        before.wrapping_sub(usize::from(self.word(before) == "constexpr"))
    }

    /// For a macro's argument that starts here and is no expression, what to show instead.
    pub(super) fn odd_argument(&self, at: usize) -> Option<Respelling> {
        if !self.is(at.wrapping_sub(1), b"(,") || !self.is_in_macro_arguments(at) {
            return None;
        }
        if self.is(at, b"(") {
            let close = self.closers[at];
            let ends_argument = self.is(close + 1, b",)");
            return match self.is_lambda_without_captures(close + 1) {
                true => Some(Respelling::Prefixed("[]")),
                false => (ends_argument && self.declares(at)).then_some(Respelling::Hidden(close)),
            };
        }
        let run = |is_part: &dyn Fn(&Token) -> bool| {
            let length = self.tokens[at..].iter().take_while(|token| is_part(token)).count();
            (length > 0 && self.is(at + length, b",)")).then(|| at + length - 1)
        };
        let operator = run(&|token| token.is_any(b"+-*/%^&|~!=<>"));
        let ty = run(&|token| token.class == Class::Word || token.is_any(b":*&"));
        let ty = ty.filter(|&last| self.is(last, b"*&") || self.word(at) == "typename");
        operator.or(ty).map(Respelling::Hidden)
    }

    /// Whether a lambda goes on here after its parameters, as in `EVAL(n, (int i) -> void { ... })`.
    fn is_lambda_without_captures(&self, at: usize) -> bool {
        let has_arrow = self.is(at, b"-") && self.is(at + 1, b">");
        let is_in_type = |token: &&Token| token.class == Class::Word || token.is_any(b"-<>:*&");
        let rest = self.tokens.get(at..).unwrap_or_default();
        let body = at + if has_arrow { rest.iter().take_while(is_in_type).count() } else { 0 };
        self.is(body, b"{")
            && (has_arrow || self.is(self.closers[body] - 1, b";}") && !self.is(body + 1, b"{"))
    }

    /// Whether the parentheses that open here hold parameters or a pointer type.
    fn declares(&self, open: usize) -> bool {
        let is_name = |at: usize| {
            let word = self.word(at);
            !word.is_empty() && !is_operator(word) && !matches!(word, "new" | "sizeof")
        };
        let mut at = open + 1;
        while at < self.closers[open] {
            let is_typed = is_builtin_type(self.word(at)) && self.is(at + 1, b"*&");
            if is_typed && self.is(at - 1, b"(,")
                || is_name(at) && is_name(at + 1) && self.is(at + 2, b",)")
                || self.is(at, b"*&") && self.is(at + 1, b",)")
            {
                return true;
            }
            at = if self.tokens[at].nesting() > 0 { self.closers[at] } else { at } + 1;
        }
        false
    }
}
