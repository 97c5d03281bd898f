//! Functions and their prototypes.

use std::mem;

use rustc_hash::FxHashMap;

use super::declarators::{Declared, Place};
use super::names::Among;
use super::parser::{Parser, Scope};
use super::types::{Specifiers, known};
use super::words::{Meaning, meaning_of_name};
use crate::ir::{Function, FunctionRole, Kind, NodeId, Param};

/// Macros of GoogleTest, Catch2, doctest and Boost.Test that open a test's body.
fn opens_test(name: &str) -> bool {
    matches!(name, "TEST" | "TEST_F" | "TEST_P" | "TYPED_TEST" | "TYPED_TEST_P")
        || name.ends_with("TEST_CASE")
}

/// A definition says neither `private` nor, always, `static`: its prototypes do.
pub(super) fn hide_as_declared(functions: &mut [Function]) {
    let key = |function: &Function| (function.owner.clone(), function.name.clone());
    let mut is_public = FxHashMap::<_, bool>::default();
    for prototype in functions.iter().filter(|function| function.body.is_none()) {
        *is_public.entry(key(prototype)).or_default() |= prototype.is_public;
    }
    for function in functions {
        function.is_public &= is_public.get(&key(function)) != Some(&false);
    }
}

impl Parser<'_> {
    /// From after the declarator. Says whether a body followed, which ends the declaration.
    pub(super) fn function(
        &mut self,
        start: usize,
        specifiers: &Specifiers,
        declared: Declared,
    ) -> Option<bool> {
        let (path, open) = (declared.name?, declared.parameters?);
        let name_span = path.last;
        let is_macro = self.is_macro_call(open - 1);
        let (owner, name) = self.owner_and_name(path);
        let is_constructor = owner.as_deref() == Some(name.trim_start_matches('~'));
        // What was taken for a constructor's type can only decorate it.
        let decoration =
            specifiers.guess.filter(|_| is_constructor || name.starts_with("operator "));
        let role = match declared.meaning.max(decoration.map_or(Meaning::Nothing, meaning_of_name))
        {
            Meaning::Kernel => FunctionRole::Kernel,
            Meaning::Device => FunctionRole::Device,
            Meaning::Nothing | Meaning::Shared => FunctionRole::Host,
        };
        let has_body = self.is(self.at, b"{:") || self.word(self.at) == "try";
        if !has_body && self.is(self.at, b"=") {
            self.at = self.find(self.at, b";");
        }
        let end = match has_body {
            true => self.body_end()?,
            false => self.ends_at(self.at, b",;").then(|| self.find(self.at, b";") + 1)?,
        };
        let span = self.full_span(start, end.min(self.end));
        if !self.is_wanted(span) || !has_body && self.scope.function.is_some() && owner.is_none() {
            self.at = if has_body { end } else { self.at };
            return Some(has_body);
        }
        let function = Function {
            is_test: opens_test(&name),
            is_public: !self.scope.is_in_anonymous_namespace
                && (specifiers.is_friend || !self.scope.is_private)
                && (owner.is_some() || !specifiers.is_static),
            name,
            name_span,
            span,
            has_receiver: owner.is_some() && role != FunctionRole::Kernel && !specifiers.is_static,
            owner,
            role,
            generics: self.scope.generics.names.clone(),
            bounds: self.scope.generics.bounds.clone(),
            params: self.look(open, |this| this.parameters(is_macro)),
            returns: known(declared.ty).filter(|_| decoration.is_none()),
            ..Function::default()
        };
        match has_body {
            true => self.define(function, |this| Some(this.part(end, Self::function_body))),
            false => self.module.functions.push(function),
        }
        Some(has_body)
    }

    /// The index after the body, whose braces follow no name as those of `: member{0}` do.
    fn body_end(&self) -> Option<usize> {
        let mut brace = self.find(self.at, b"{;");
        while brace > self.at + 1 && (self.is_name(brace - 1) || self.is(brace - 1, b">")) {
            let after = self.past(brace, b"{");
            if !self.is(after, b"{,.") {
                break;
            }
            brace = self.find(after, b"{;");
        }
        self.closer(brace, b"{")?;
        let mut end = self.past(brace, b"{");
        while self.word(end) == "catch" {
            end = self.past(self.past(end + 1, b"("), b"{");
        }
        Some(end)
    }

    fn function_body(&mut self) -> Option<NodeId> {
        let (start, is_tried) = (self.at, self.eat_word("try"));
        let mut statements = Vec::new();
        self.eat(b':');
        while !self.is(self.at, b"{") {
            statements.extend(self.member_initializer()?);
            self.eat_marks("...");
            self.eat(b',');
        }
        let body = match is_tried {
            true => self.attempt_and_handlers().map(|kind| self.push(kind, start))?,
            false => self.block()?,
        };
        if statements.is_empty() {
            return Some(body);
        }
        statements.push(body);
        Some(self.push(Kind::Block { statements, value: None }, start))
    }

    /// A constructor's `member(value)`, as `self.member = value`. A macro there gives nothing.
    fn member_initializer(&mut self) -> Option<Option<NodeId>> {
        let start = self.at;
        let path = self.path(Among::Types)?;
        let span = self.span_from(start);
        if !self.is(self.at, b"({") || self.past(self.at, b"{") == self.end {
            return Some(None);
        }
        let value = self.initializer(None)?;
        let base = self.body.push(Kind::Path { name: "self".into(), generics: Vec::new() }, span);
        let target =
            self.body.push(Kind::Field { base, name: path.name, generics: path.generics }, span);
        Some(Some(self.push(Kind::Assign { op: None, target, value }, start)))
    }

    /// The statements in a macro's call, or the block after a header that did not parse.
    pub(super) fn macro_function(
        &mut self,
        start: usize,
        end: usize,
        read: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) {
        let names = || (start..=self.at).filter(|&at| self.is_name(at));
        let name = names().find(|&at| self.is(at + 1, b"(")).unwrap_or(start);
        let function = Function {
            name: self.word(name).into(),
            name_span: self.span(name, name + 1),
            span: self.span(start, end),
            is_test: opens_test(self.word(name)),
            is_public: !self.scope.is_in_anonymous_namespace,
            ..Function::default()
        };
        if self.is_wanted(function.span) {
            self.define(function, |this| Some(this.part(end, read)));
        }
        self.at = end;
    }

    fn define(&mut self, function: Function, read: impl FnOnce(&mut Self) -> Option<NodeId>) {
        let (index, span) = (self.module.functions.len(), function.span);
        self.module.functions.push(function);
        let generics = self.scope.generics.clone();
        let inner = Scope { generics, function: Some(span), ..Scope::default() };
        let outer = mem::replace(&mut self.scope, inner);
        self.module.functions[index].body = self.detached(read);
        self.scope = outer;
    }

    /// The arguments of a macro that opens a function need not be parameters.
    fn parameters(&mut self, is_macro: bool) -> Vec<Param> {
        let mut params = Vec::new();
        self.each_part(b"(", |this| {
            let start = this.at;
            if this.spells(start, "...") || this.word(start) == "void" && start + 1 == this.end {
                return;
            }
            match this.until(this.end, Self::parameter) {
                Some(param) => params.push(param),
                None if is_macro => {}
                None => this.lose(start),
            }
        });
        params
    }

    fn parameter(&mut self) -> Option<Param> {
        self.skip_decorations();
        let whole = self.span(self.at, self.end);
        self.note_statement(whole);
        let specifiers = self.specifiers(Place::Parameter);
        specifiers.ty.as_ref()?;
        let declared = self.declarator(&specifiers, Place::Parameter)?;
        let default = match self.eat(b'=') {
            true => Some(self.detached(Self::expression)?),
            false => None,
        };
        let (name, span) = declared.name.map_or(("".into(), whole), |path| (path.name, path.last));
        Some(Param {
            name,
            span,
            ty: known(declared.ty),
            default,
            is_compile_time: false,
            is_mutable_reference: declared.is_reference && !declared.is_const,
            is_variadic: declared.is_variadic,
        })
    }
}
