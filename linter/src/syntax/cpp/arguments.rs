//! Lists of values: arguments, initialisers and constructions.

use std::mem;

use super::parser::Parser;
use super::types::is_scalar;
use super::words::looks_like_macro;
use crate::ir::{Arg, Kind, Name, NodeId, Type, TypeKind};

impl Parser<'_> {
    /// The values in the bracket that opens here.
    pub(super) fn arguments(&mut self) -> Option<Vec<Arg>> {
        let is_in_macro = self.scope.is_in_macro || self.is_macro_call(self.at.wrapping_sub(1));
        let was_in_macro = mem::replace(&mut self.scope.is_in_macro, is_in_macro);
        let arguments = self.inside(b"([{", |this| Some(this.list()));
        self.scope.is_in_macro = was_in_macro;
        arguments
    }

    pub(super) fn values(&mut self) -> Option<Vec<NodeId>> {
        let arguments = self.arguments()?;
        Some(self.unnamed(arguments))
    }

    /// The place of a designated value says nothing.
    fn unnamed(&mut self, arguments: Vec<Arg>) -> Vec<NodeId> {
        let value = |Arg { name, value, .. }| match name {
            Some(_) => self.body.push(Kind::Opaque(vec![value]), self.body.span(value)),
            None => value,
        };
        arguments.into_iter().map(value).collect()
    }

    pub(super) fn list(&mut self) -> Vec<Arg> {
        let mut arguments = Vec::new();
        while !self.is_done() {
            let (start, nodes) = (self.at, self.body.len());
            let argument = self.argument().unwrap_or_else(|| {
                self.body.truncate(nodes);
                Arg { name: None, value: self.odd_argument(start), is_spread: false }
            });
            arguments.push(argument);
            self.eat(b',');
        }
        arguments
    }

    fn argument(&mut self) -> Option<Arg> {
        let start = self.at;
        let name = self.attempt(Self::designator);
        let mut value = self.assignment()?;
        let is_spread = self.eat_marks("...");
        if is_spread {
            value = self.push(Kind::Opaque(vec![value]), start);
        }
        // A macro can hold the comma.
        let is_macro = |at: usize| looks_like_macro(self.word(at)) || self.is_macro_call(at);
        let is_whole_macro = || is_macro(start) && self.past(start + 1, b"(") == self.at;
        (self.ends_at(self.at, b",") || is_macro(self.at) || is_whole_macro()).then_some(Arg {
            name,
            value,
            is_spread,
        })
    }

    /// `.name =` or `[index] =`.
    fn designator(&mut self) -> Option<Name> {
        let start = self.at + usize::from(self.is(self.at, b"."));
        while self.skip(b"[") || self.eat(b'.') && self.is_name(self.at) {
            self.at += usize::from(self.is(self.at - 1, b"."));
        }
        let name = (self.at > start).then(|| self.source_from(start))?;
        let is_braced = self.is(self.at, b"{") && !name.starts_with('[');
        (is_braced || self.eat(b'=')).then(|| name.into())
    }

    /// Skips what is no value. That is no loss if it is a type, or a macro's and without statements.
    fn odd_argument(&mut self, start: usize) -> NodeId {
        let end = self.find(self.at.min(self.end), b",");
        let is_harmless = match self.scope.is_in_macro {
            true => !self.has_semicolon(start, end),
            false => self.look(start, |this| this.until(end, Self::type_id)).is_some(),
        };
        self.at = end;
        if !is_harmless {
            self.lose(start);
        }
        self.opaque(start)
    }

    pub(super) fn constructor(&mut self, ty: Type) -> NodeId {
        let kind = match ty.kind {
            TypeKind::Named { name, args } => Kind::Path { name, generics: args },
            _ => Kind::Opaque(Vec::new()),
        };
        self.body.push(kind, ty.span)
    }

    /// The `{...}` or `(...)` after a type. With a keyword type and one value, it is a cast.
    pub(super) fn construction(&mut self, ty: Type) -> Option<Kind> {
        let is_call = self.is(self.at, b"(");
        let args = self.arguments()?;
        Some(self.constructed(ty, args, is_call))
    }

    fn constructed(&mut self, ty: Type, args: Vec<Arg>, is_call: bool) -> Kind {
        match &args[..] {
            [only] if is_scalar(&ty) => Kind::Cast { value: only.value, ty },
            _ if is_call => Kind::Call { callee: self.constructor(ty), args },
            _ => Kind::Construct { ty, fields: args },
        }
    }

    pub(super) fn starts_initializer(&self) -> bool {
        self.is(self.at, b"=({")
    }

    /// What follows a declarator: `= value`, `(arguments)` or `{fields}`.
    pub(super) fn initializer(&mut self, ty: Option<&Type>) -> Option<NodeId> {
        if self.eat(b'=') && !self.is(self.at, b"{") {
            return self.assignment();
        }
        let (start, is_call) = (self.at, self.is(self.at, b"("));
        let args = self.arguments()?;
        let kind = match (ty, &args[..]) {
            (Some(Type { kind: TypeKind::Sequence(_), .. }), _) => Kind::List(self.unnamed(args)),
            (_, [Arg { name: None, value, .. }]) if ty.is_none_or(is_scalar) => {
                return Some(*value);
            }
            (None, _) => Kind::List(self.unnamed(args)),
            (Some(ty), _) => self.constructed(ty.clone(), args, is_call),
        };
        Some(self.push(kind, start))
    }

    /// Reads the tokens before `end`. If they do not fit, they are lost and an opaque node stands in.
    pub(super) fn part(
        &mut self,
        end: usize,
        read: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) -> NodeId {
        let (start, nodes) = (self.at, self.body.len());
        self.until(end, read).unwrap_or_else(|| {
            self.body.truncate(nodes);
            self.lose(start);
            self.opaque(start)
        })
    }

    pub(super) fn parenthesized(&mut self) -> Option<NodeId> {
        self.inside(b"(", |this| Some(this.part(this.end, Self::expression)))
    }
}
