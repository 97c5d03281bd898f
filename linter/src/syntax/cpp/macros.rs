//! Attributes, and macros that decorate a declaration or stand for a statement.

use super::declarators::Place;
use super::parser::Parser;
use super::tokens::Class;
use super::words::{
    Meaning, builtin_decoration, is_opener, is_operator, looks_like_macro, meaning_of_name,
    starts_statement,
};
use crate::ir::{Kind, NodeId, Pattern};

impl Parser<'_> {
    /// If what starts here is sure to be a decoration, its meaning and the index after it.
    pub(super) fn decoration(&self, at: usize) -> Option<(Meaning, usize)> {
        let token = self.token(at)?;
        if token.is(b'[') {
            let (inner, outer) = (self.closer(at + 1, b"[")?, self.closer(at, b"[")?);
            return (outer == inner + 1).then_some((Meaning::Nothing, outer + 1));
        }
        let word = token.word(self.text);
        if let Some((meaning, takes_arguments)) = builtin_decoration(word) {
            return Some((meaning, if takes_arguments { self.past(at + 1, b"(") } else { at + 1 }));
        }
        let meaning = self.macros.decorators.get(word).filter(|_| !self.is(at + 1, b",)="))?;
        Some((*meaning, at + 1))
    }

    pub(super) fn skip_decorations(&mut self) -> Meaning {
        let mut meaning = Meaning::Nothing;
        while let Some((found, next)) = self.decoration(self.at) {
            (meaning, self.at) = (meaning.max(found), next);
        }
        meaning
    }

    /// Before a statement or a declaration: decorations, and macros that can be no type or value.
    pub(super) fn skip_leading_macros(&mut self, place: Place) -> Meaning {
        let mut meaning = self.skip_decorations();
        while self.is_lone_macro(self.at, place) {
            meaning = meaning.max(meaning_of_name(self.word(self.at)));
            self.at += 1;
            meaning = meaning.max(self.skip_decorations());
        }
        meaning
    }

    fn is_lone_macro(&self, at: usize, place: Place) -> bool {
        let (word, next) = (self.word(at), self.word(at + 1));
        let is_shouted = || {
            word.contains("{{")
                || word.contains('_')
                    && !word.trim_start_matches("Py_").contains(char::is_lowercase)
        };
        if next.is_empty() {
            let is_last = at + 1 == self.end || self.holds_statements(at + 1);
            return is_last && (looks_like_macro(word) || is_shouted());
        }
        let is_line = || self.starts_line(at) && self.starts_line(at + 1);
        looks_like_macro(word) && is_opener(next)
            || place == Place::Local && is_line() && is_shouted() && !is_operator(next)
    }

    /// Whether a macro's name is here, and then its arguments.
    pub(super) fn is_macro_call(&self, at: usize) -> bool {
        self.is(at + 1, b"(") && {
            let name = self.word(at);
            looks_like_macro(name) || self.macros.with_params.contains(name)
        }
    }

    /// Whether braces open here that hold statements and not values.
    pub(super) fn holds_statements(&self, mut open: usize) -> bool {
        let Some(mut close) = self.closer(open, b"{") else { return false };
        while self.closer(open + 1, b"{") == Some(close - 1) {
            (open, close) = (open + 1, close - 1);
        }
        self.is(close - 1, b";") || self.first_statement(open + 1, close).is_some()
    }

    /// Where the part between two commas starts that is the first to hold a statement.
    fn first_statement(&self, mut at: usize, end: usize) -> Option<usize> {
        let mut start = at;
        while let Some(token) = self.token(at).filter(|_| at < end) {
            match token.class {
                Class::Mark(b';') => return Some(start),
                Class::Word if starts_statement(token.word(self.text)) => return Some(start),
                Class::Mark(b',') => start = at + 1,
                _ => {}
            }
            at = self.past(at, b"([{<").max(at + 1);
        }
        None
    }

    /// For a macro that takes statements, as in `DISPATCH(type, "name", a(); b();)`, the first.
    fn statements_argument(&self, name: usize) -> Option<usize> {
        let close = self.closer(name + 1, b"(").filter(|_| self.is_macro_call(name))?;
        self.first_statement(name + 2, close)
    }

    /// Reads such a call as a block of its statements.
    pub(super) fn macro_block(&mut self) -> Option<NodeId> {
        let first = self.statements_argument(self.at)?;
        let span = self.span(first - 1, self.past(self.at + 1, b"("));
        self.at += 1;
        self.inside(b"(", |this| {
            this.at = first;
            Some(this.sequence(span, |_| false))
        })
    }

    /// Whether a macro that heads a statement is called here, as in `EACH(i, n) { ... }`.
    pub(super) fn is_loop_head(&self, at: usize) -> bool {
        let Some(close) = self.closer(at + 1, b"(").filter(|_| self.is_name(at)) else {
            return false;
        };
        let word = self.word(at);
        let has_variable = !self.word(at + 2).is_empty() && self.is(at + 3, b",");
        let is_named = |names: &[&str]| word.split('_').any(|part| names.contains(&part));
        let is_head = match self.macros.is_head.get(word) {
            Some(&is_head) => is_head,
            None if self.is(close + 1, b"{") => {
                has_variable && !word.contains(char::is_lowercase)
                    || is_named(&["LOOP", "FOR", "FOREACH"])
            }
            None => has_variable && !self.word(close + 1).is_empty() && is_named(&["LOOP"]),
        };
        is_head && self.statements_argument(at).is_none()
    }

    pub(super) fn macro_loop(&mut self) -> Option<Kind> {
        let items = self.macro_call()?;
        let first = match self.body.kind(items) {
            Kind::Call { args, .. } => args.first().map(|first| first.value),
            _ => None,
        };
        let variable = first.and_then(|first| {
            let name = self.body.kind(first).path()?.into();
            Some(Pattern::Bind { name, span: self.body.span(first) })
        });
        let (pattern, body) = (variable.unwrap_or(Pattern::Wildcard), self.loop_body());
        Some(Kind::ForEach { pattern, items, body, label: None })
    }

    /// Whether the macro that is called here is a statement although no `;` follows it.
    pub(super) fn is_whole_macro_call(&self, at: usize) -> bool {
        self.is_macro_call(at) && {
            let after = self.past(at + 1, b"(");
            let starts_anew = match self.word(after) {
                "" => self.spells(after, "++") || self.spells(after, "--"),
                word => !is_operator(word) && self.starts_line(after),
            };
            let next = self.word(after);
            starts_anew
                || self.is_macro_call(after)
                || starts_statement(next)
                || matches!(next, "case" | "default" | "else")
        }
    }

    /// The name and the arguments, whatever follows them.
    pub(super) fn macro_call(&mut self) -> Option<NodeId> {
        self.until(self.past(self.at + 1, b"("), Self::expression)
    }
}
