//! Qualified names, and whether the `<` after one opens a template's arguments.

use super::parser::Parser;
use super::tokens::Class;
use super::words::{is_operator, is_reserved};
use super::{literals, types};
use crate::ir::{Kind, Name, Span, Type, TypeKind};

#[derive(Default)]
pub(super) struct Path {
    /// With `.` between its segments.
    pub name: Name,
    /// The type arguments of all of them.
    pub generics: Vec<Type>,
    /// Of the last segment, without its arguments.
    pub last: Span,
}

impl Path {
    pub fn into_type(self, span: Span) -> Type {
        Type { kind: TypeKind::Named { name: self.name, args: self.generics }, span }
    }
}

/// Whether a `<` after a name could be a comparison.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Among {
    Types,
    Values,
}

impl Parser<'_> {
    pub(super) fn is_name(&self, at: usize) -> bool {
        let word = self.word(at);
        !word.is_empty() && !is_reserved(word)
    }

    pub(super) fn path(&mut self, among: Among) -> Option<Path> {
        let mut path = Path::default();
        self.eat_marks("::");
        loop {
            let is_template = !path.name.is_empty() && self.eat_word("template");
            let start = self.at;
            self.segment()?;
            path.last = self.span_from(start);
            if !path.name.is_empty() {
                path.name.push('.');
            }
            path.name.push_str(&self.text[path.last.range()]);
            if let Some(closer) = self.closer(self.at, b"<")
                && !self.is(self.at + 1, b"<")
                && (is_template || among == Among::Types || self.is_template(self.at, closer))
            {
                self.each_part(b"<", |this| path.generics.push(this.template_argument()));
            }
            if self.spells(self.at, "::*") || !self.eat_marks("::") {
                return Some(path);
            }
        }
    }

    fn segment(&mut self) -> Option<()> {
        self.eat(b'~');
        let word = self.word(self.at);
        if word.is_empty() || is_reserved(word) {
            return None;
        }
        self.at += 1;
        if word == "decltype" {
            self.skip(b"(");
        } else if word == "operator" {
            if !self.skip(b"([") && self.word(self.at).is_empty() {
                self.at = self.end.min(self.at + 1);
            }
            while !self.ends_at(self.at, b"(),;{") && self.token(self.at).is_some() {
                if self.is(self.at - 1, b")") {
                    break;
                }
                self.at = self.past(self.at, b"<").max(self.at + 1);
            }
        }
        Some(())
    }

    /// A value is unknown, unless a number.
    fn template_argument(&mut self) -> Type {
        let span = self.span(self.at, self.end);
        let digits = self.at + usize::from(self.is(self.at, b"-"));
        if matches!(self.class(digits), Some(Class::Number | Class::Character))
            && digits + 1 == self.end
            && let Some(Kind::Int { value, .. }) = literals::number(&self.text[span.range()])
        {
            return Type::number(value, span);
        }
        self.until(self.end, Self::type_id).unwrap_or(types::unknown(span))
    }

    /// Among values, this goes by what follows the `>`, and where that fits both, by the spacing.
    fn is_template(&self, open: usize, closer: usize) -> bool {
        let next = closer + 1;
        let is_tight = !self.is_spaced(open) && !self.follows_blank(closer);
        match self.class(next) {
            _ if self.word(open - 1).ends_with("_cast") => true,
            Some(Class::Word) => is_operator(self.word(next)),
            Some(Class::Mark(b'(')) if self.joins_comparisons(open, closer) => false,
            Some(Class::Mark(b'(')) => {
                !self.is_spaced(open)
                    || !self.follows_blank(closer)
                    || self.is(open + 2, b",>")
                        && self.word(open + 1).starts_with(char::is_uppercase)
            }
            Some(Class::Mark(b'&')) if self.spells(next, "&&") => true,
            Some(Class::Mark(b'+' | b'-' | b'*' | b'&')) => {
                is_tight && !self.joins_comparisons(open, closer)
            }
            Some(Class::Mark(b'>')) => self.follows_blank(next),
            Some(Class::Mark(b'!')) => self.spells(next, "!="),
            Some(Class::Mark(mark)) => mark != b'~',
            Some(_) => false,
            None => true,
        }
    }

    /// Whether this is `x<0 || y>(n)`, and not `run<A && kB>(n)`: constants have capitals.
    fn joins_comparisons(&self, open: usize, closer: usize) -> bool {
        let last = self.word(closer - 1);
        let is_logic = |at: usize| self.spells(at, "&&") || self.spells(at, "||");
        !last.is_empty()
            && !last.contains(char::is_uppercase)
            && !matches!(last, "true" | "false" | "value")
            && self.find(open + 1, b",") > closer
            && (open + 1..closer).any(is_logic)
    }
}
