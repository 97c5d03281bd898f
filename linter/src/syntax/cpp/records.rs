//! Structs, classes, unions and enumerations.

use std::mem;

use super::declarators::{Declared, Place};
use super::names::Among;
use super::parser::{Parser, Scope};
use super::types::{Specifiers, unknown};
use super::words::looks_like_macro;
use crate::ir::{BinaryOp, Body, Constant, Kind, Name, Record, Type};

/// Each enumerator copies the last value that was written. After a longer one they are unknown.
const MAX_COPIED_NODES: usize = 64;

/// What a definition says before its brace.
pub(super) struct Head {
    /// The index of `struct`, `class`, `union` or `enum`.
    keyword: usize,
    name: Name,
    /// The index of what follows the name: the `:` before the bases, or the brace.
    bases: usize,
    brace: usize,
}

impl Parser<'_> {
    /// From the keyword to after the braces, whose contents are left for `define_type`.
    pub(super) fn record_head(&mut self) -> (Type, Option<Head>) {
        let keyword = self.at;
        self.at += 1 + usize::from(matches!(self.word(keyword + 1), "class" | "struct"));
        self.skip_decorations();
        let first = self.at;
        while looks_like_macro(self.word(self.at)) && self.word(self.at + 1) != "final" {
            let after = self.past(self.at + 1, b"(");
            if !self.is_name(after) && (after == self.at + 1 || !self.is(after, b"{")) {
                break;
            }
            self.at = after;
            self.skip_decorations();
        }
        let mut path = self.attempt(|this| this.path(Among::Types));
        self.eat_word("final");
        let bases = self.at;
        if self.is_colon(bases) {
            while self.token(self.at).is_some_and(|token| !token.is_any(b"{;")) {
                self.at = self.past(self.at, b"(<").max(self.at + 1);
            }
        }
        let brace = self.at;
        let head = self.skip(b"{").then(|| {
            let name = path.as_ref().map_or("", |path| &self.text[path.last.range()]);
            Head { keyword, name: name.into(), bases, brace }
        });
        // In `struct POINT p;`, what looked like a macro is the name.
        if head.is_none() && bases == brace && self.word(keyword) != "class" {
            self.at = first;
            path = self.attempt(|this| this.path(Among::Types));
        }
        let span = self.span_from(keyword);
        (path.map_or(unknown(span), |path| path.into_type(span)), head)
    }

    /// Lowers what the specifiers define, if anything. `first` is their first declarator.
    pub(super) fn define_type(&mut self, specifiers: &mut Specifiers, first: Option<&Declared>) {
        let Some(mut head) = specifiers.definition.take() else { return };
        if self.word(head.keyword) == "enum" {
            return self.look(head.bases, |this| this.enumeration(head));
        }
        if head.name.is_empty() {
            match first.and_then(|first| first.name.as_ref()) {
                Some(alias) if specifiers.is_typedef => head.name.clone_from(&alias.name),
                Some(_) => {}
                // Its fields are those of the record around it.
                None if self.scope.owner.is_some() => return self.members(&head),
                None => {}
            }
        }
        self.record(head);
    }

    fn members(&mut self, head: &Head) {
        self.look(head.brace, Self::braced_items);
    }

    fn record(&mut self, head: Head) {
        let bases = self.look(head.bases, |this| this.until(head.brace, Self::bases));
        self.note_statement(self.full_span(head.keyword, self.past(head.brace, b"{")));
        let is_class = self.word(head.keyword) == "class";
        let enter = |scope: &mut Scope| {
            (scope.owner, scope.template_start) = (Some(head.name.clone()), None);
            scope.is_private = is_class;
        };
        let outer = mem::take(&mut self.fields);
        self.scoped(enter, |this| this.members(&head));
        let fields = mem::replace(&mut self.fields, outer);
        if !head.name.is_empty() && (self.only_around.is_none() || !fields.is_empty()) {
            let (generics, bases) = (self.scope.generics.names.clone(), bases.unwrap_or_default());
            let record = Record { name: head.name, generics, bases, fields, ..Record::default() };
            self.module.records.push(record);
        }
    }

    fn bases(&mut self) -> Option<Vec<Name>> {
        let mut names = Vec::new();
        while self.eat(b':') || self.eat(b',') {
            while matches!(self.word(self.at), "public" | "protected" | "private" | "virtual") {
                self.at += 1;
            }
            let ty = self.specifiers(Place::Type).ty;
            names.extend(ty.as_ref().and_then(Type::name).map(Name::from));
            self.at = self.find(self.at, b",");
        }
        Some(names)
    }

    /// From after its name.
    fn enumeration(&mut self, head: Head) {
        let ty = self.eat(b':').then(|| self.specifiers(Place::Type).ty).flatten();
        let is_scoped = matches!(self.word(head.keyword + 1), "class" | "struct");
        let owner = if is_scoped { Some(head.name.clone()) } else { self.scope.owner.clone() };
        if let Some(ty) = ty.as_ref().filter(|_| !head.name.is_empty()) {
            self.alias(head.name, ty.clone());
        }
        // The last written value, and how many enumerators have followed it.
        let (mut written, mut count) = (None, -1);
        self.at = head.brace;
        self.each_part(b"{", |this| {
            while this.is_macro_call(this.at) && this.is_name(this.past(this.at + 1, b"(")) {
                this.at = this.past(this.at + 1, b"(");
            }
            let (name, span) = (this.word(this.at), this.span(this.at, this.at + 1));
            if name.is_empty() || this.is(this.at + 1, b"(") {
                return;
            }
            this.at = this.find(this.at, b"=");
            count += 1;
            if this.eat(b'=') {
                (written, count) = (this.detached(|it| Some(it.part(it.end, Self::expression))), 0);
            } else if let Some(long) = written.as_mut().filter(|it| it.len() > MAX_COPIED_NODES) {
                long.truncate(0);
                long.push(Kind::Opaque(Vec::new()), span);
            }
            let mut value: Body = written.clone().unwrap_or_default();
            let left = written.as_ref().map(Body::root);
            if left.is_none() || count > 0 {
                let right = value.push(Kind::Int { value: count, suffix: None }, span);
                left.map(|left| value.push(Kind::Binary { op: BinaryOp::Add, left, right }, span));
            }
            let (name, owner, ty, value) = (name.into(), owner.clone(), ty.clone(), Some(value));
            this.module.constants.push(Constant {
                name,
                span,
                owner,
                ty,
                value,
                is_mutable: false,
            });
        });
    }
}
