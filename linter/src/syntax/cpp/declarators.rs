//! What a declaration says of each name: pointers, arrays and parameters.

use std::mem;

use super::names::{Among, Path};
use super::parser::Parser;
use super::types::{Specifiers, unknown};
use super::words::{Meaning, is_qualifier, looks_like_macro, meaning_of_name};
use crate::ir::{Pattern, Type, TypeKind};

/// Where a type is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// In a file, a namespace or a record.
    Item,
    /// Among statements.
    Local,
    Parameter,
    /// Without a name.
    Type,
}

pub(super) struct Declared {
    pub name: Option<Path>,
    /// The names of `auto [a, b]`.
    pub bindings: Option<Vec<Pattern>>,
    /// For a function, what it returns.
    pub ty: Type,
    /// The index of the parenthesis before a function's parameters.
    pub parameters: Option<usize>,
    /// Of the variable or what it refers to, not of what it points to.
    pub is_const: bool,
    pub is_reference: bool,
    pub is_variadic: bool,
    pub meaning: Meaning,
}

impl Declared {
    pub fn pattern(&mut self) -> Pattern {
        match self.name.take() {
            Some(Path { name, last, .. }) => Pattern::Bind { name, span: last },
            None => self.bindings.take().map_or(Pattern::Wildcard, Pattern::Tuple),
        }
    }

    fn wrap(&mut self, kind: fn(Box<Type>) -> TypeKind) {
        let span = self.ty.span;
        self.ty = Type { kind: kind(Box::new(mem::replace(&mut self.ty, unknown(span)))), span };
    }
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, place: Place) -> Option<Declared> {
        let mut found = Declared {
            name: None,
            bindings: None,
            ty: specifiers.ty.clone().unwrap_or_else(|| unknown(self.span_from(self.at))),
            parameters: None,
            is_const: specifiers.is_const,
            is_reference: false,
            is_variadic: false,
            meaning: specifiers.meaning,
        };
        if specifiers.is_volatile {
            found.wrap(TypeKind::Volatile);
        }
        let place = match place {
            Place::Item | Place::Local if specifiers.is_typedef => Place::Parameter,
            _ => place,
        };
        self.prefixes(&mut found, place)?;
        found.is_const |= specifiers.is_constexpr;
        Some(found)
    }

    /// Each part is a level of recursion, which bounds the depth of the type.
    fn prefixes(&mut self, found: &mut Declared, place: Place) -> Option<()> {
        found.meaning = found.meaning.max(self.skip_decorations());
        let (start, word) = (self.at, self.word(self.at));
        if self.eat(b'*') || self.attempt(Self::member_pointer).is_some() {
            let is_to_function = found.parameters.take().is_some();
            found.wrap(if is_to_function { |_| TypeKind::Unknown } else { TypeKind::Pointer });
            found.is_const = false;
        } else if self.eat(b'&') {
            found.is_reference = true;
        } else if place != Place::Type && self.eat_marks("...") {
            found.is_variadic = true;
        } else if self.eat_word("const") {
            found.is_const = true;
        } else if self.eat_word("volatile") {
            found.wrap(TypeKind::Volatile);
        } else if (looks_like_macro(word) || word == "restrict")
            && (!self.word(start + 1).is_empty() && self.precedes_name(start + 1)
                || self.is(start + 1, b"*") && self.is(start.wrapping_sub(1), b"("))
        {
            found.meaning = found.meaning.max(meaning_of_name(word));
            self.at += 1;
        } else {
            return self.core(found, place);
        }
        self.nested(|this| this.prefixes(found, place))
    }

    /// `Owner::*`
    fn member_pointer(&mut self) -> Option<()> {
        self.is(self.at + 1, b":<").then(|| self.path(Among::Types))??;
        self.eat_marks("::*").then_some(())
    }

    /// Whether parentheses hold a name and not parameters, as in `int (*f)(int)`.
    pub(super) fn opens_declarator(&self, open: usize) -> bool {
        let Some(close) = self.closer(open, b"(") else { return false };
        let has_owner = self.spells(close.wrapping_sub(3), "::*")
            || self.spells(close.wrapping_sub(4), "::*")
            || looks_like_macro(self.word(open + 1)) && self.is(open + 2, b"*");
        self.is(open + 1, b"*&") && self.is(close + 1, b"([")
            || self.is(close + 1, b"(") && (has_owner || close == open + 2)
    }

    fn core(&mut self, found: &mut Declared, place: Place) -> Option<()> {
        let inner = self.opens_declarator(self.at).then_some(self.at);
        if inner.is_some() {
            self.skip(b"(");
        } else if place == Place::Type {
        } else if self.is_name(self.at) || self.is(self.at, b"~") || self.spells(self.at, "::") {
            found.name = Some(self.path(Among::Types)?);
        } else if place == Place::Local || place == Place::Item && !self.is_colon(self.at) {
            found.bindings = Some(self.bindings().filter(|_| found.ty.kind == TypeKind::Unknown)?);
        }
        self.suffixes(found, if inner.is_some() { Place::Parameter } else { place })?;
        let Some(open) = inner else { return Some(()) };
        let place = if place == Place::Type { place } else { Place::Parameter };
        self.look(open, |this| {
            this.inside(b"(", |this| this.nested(|it| it.prefixes(found, place)))
        })
    }

    fn bindings(&mut self) -> Option<Vec<Pattern>> {
        let mut names = Vec::new();
        self.each_part(b"[", |this| {
            let name = this.word(this.at).into();
            names.push(Pattern::Bind { name, span: this.span(this.at, this.end) });
        })?;
        Some(names)
    }

    fn suffixes(&mut self, found: &mut Declared, place: Place) -> Option<()> {
        self.skip_decorations();
        let (start, word) = (self.at, self.word(self.at));
        if self.skip(b"[") {
            found.wrap(TypeKind::Sequence);
        } else if self.is(start, b"(") && self.holds_parameters(start, found, place) {
            self.skip(b"(").then_some(())?;
            found.parameters = Some(start);
            found.ty = self.trailers().unwrap_or(found.ty.clone());
        } else if found.name.is_some() && (looks_like_macro(word) || word == "asm") {
            self.at = self.past(start + 1, b"(");
        } else {
            return Some(());
        }
        self.nested(|this| this.suffixes(found, place))
    }

    /// Skips what follows the parameters of a function or a lambda, and gives the type after `->`.
    pub(super) fn trailers(&mut self) -> Option<Type> {
        let mut returns = None;
        loop {
            self.skip_decorations();
            let word = self.word(self.at);
            if self.eat_marks("->") {
                returns = self.type_id();
            } else if self.eat_word("requires") {
                self.skip_constraint();
            } else if is_qualifier(word)
                || matches!(word, "noexcept" | "throw" | "override" | "final" | "asm")
                || matches!(word, "mutable" | "constexpr" | "consteval")
                || looks_like_macro(word)
            {
                self.at = self.past(self.at + 1, b"(");
            } else if !self.eat(b'&') {
                return returns;
            }
        }
    }

    /// What follows `requires`.
    pub(super) fn skip_constraint(&mut self) {
        loop {
            self.eat(b'!');
            if self.eat_word("requires") {
                self.skip(b"(");
                self.skip(b"{");
            } else if !self.skip(b"(") {
                self.path(Among::Types);
            }
            if !self.eat_marks("&&") && !self.eat_marks("||") {
                return;
            }
        }
    }

    /// Tells `T f(A, B)` from `T x(a, b)`. Where both fit, it is a variable only among statements.
    fn holds_parameters(&mut self, open: usize, found: &Declared, place: Place) -> bool {
        let ends = self.ends_at(self.past(open, b"("), b";,");
        if !ends || matches!(place, Place::Parameter | Place::Type) {
            return true;
        }
        let (mut has_parameter, mut has_value) = (found.ty.name() == Some("void"), false);
        let judge = |this: &mut Self| {
            let specifiers = this.specifiers(Place::Parameter);
            let is_named = this.is_name(this.at);
            let is_typed = specifiers.is_certain && this.ends_at(this.at, b"*&");
            has_parameter |= specifiers.ty.is_some() && (is_named || is_typed);
            has_value |= place == Place::Item
                && !this.spells(this.at, "...")
                && (specifiers.ty.is_none()
                    || this.declarator(&specifiers, Place::Parameter).is_none()
                    || !this.ends_at(this.at, b"="));
        };
        self.look(open, |this| this.each_part(b"(", judge));
        has_parameter || place == Place::Item && !has_value
    }
}
