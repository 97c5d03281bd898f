//! Statements, and the `#if` branches among them.

use std::mem;

use super::conditionals::Alternatives;
use super::declarators::{Declared, Place};
use super::parser::Parser;
use super::types::{Specifiers, known};
use super::words::{Meaning, starts_statement};
use crate::ir::{Kind, NodeId, Span};

/// Whether a sequence of statements ends at the next token.
type Stop = fn(&Parser) -> bool;

impl<'a> Parser<'a> {
    pub(super) fn block(&mut self) -> Option<NodeId> {
        let span = self.span(self.at, self.past(self.at, b"{"));
        self.inside(b"{", |this| Some(this.sequence(span, |_| false)))
    }

    /// A block of the statements that are left, which lie within `span`.
    pub(super) fn sequence(&mut self, span: Span, stops: Stop) -> NodeId {
        let was_in_macro = mem::take(&mut self.scope.is_in_macro);
        let block = self.sequence_before(u32::MAX, span, stops);
        self.scope.is_in_macro = was_in_macro;
        block
    }

    fn sequence_before(&mut self, offset: u32, span: Span, stops: Stop) -> NodeId {
        let mut statements = Vec::new();
        while !self.is_done() && self.span(self.at, self.end).start < offset && !stops(self) {
            let variants = self.alternatives_here(span).and_then(|group| {
                self.nested(|this| {
                    let branches = group.branches.iter();
                    let branches = branches.map(|&it| this.sequence_before(it.end, it, stops));
                    let branches = branches.collect();
                    Some(this.body.push(Kind::Variants(branches), group.span))
                })
            });
            match variants {
                Some(variants) => statements.push(variants),
                None => self.extend(&mut statements),
            }
        }
        self.body.push(Kind::Block { statements, value: None }, span)
    }

    /// The outermost `#if` within the block that starts just before the next token and holds it.
    fn alternatives_here(&self, block: Span) -> Option<&'a Alternatives> {
        let from = self.span_from(self.at).end.max(block.start);
        let next = self.token(self.at)?.span;
        let first = self.alternatives.partition_point(|group| group.span.start < from);
        let mut started =
            self.alternatives[first..].iter().take_while(|group| group.span.start < next.start);
        started.find(|group| group.span.contains(next))
    }

    /// A statement as one node. The head of a loop that ends a macro has an empty one.
    pub(super) fn statement(&mut self) -> NodeId {
        let (start, mut statements) = (self.at, Vec::new());
        if self.is(start, b"{")
            && let Some(block) = self.block()
        {
            return block;
        }
        if !self.is_done() {
            self.extend(&mut statements);
        }
        match statements[..] {
            [only] => only,
            _ => self.push(Kind::Block { statements, value: None }, start),
        }
    }

    /// Appends the nodes that a statement lowers to: none, one, or one for each declarator.
    pub(super) fn extend(&mut self, statements: &mut Vec<NodeId>) {
        let (start, nodes, count) = (self.at, self.body.len(), statements.len());
        if self.nested(|this| this.read_statement(statements)).is_some() {
            return self.note_statement(self.span_from(start));
        }
        self.body.truncate(nodes);
        statements.truncate(count);
        self.recover(start);
    }

    fn read_statement(&mut self, statements: &mut Vec<NodeId>) -> Option<()> {
        let first = self.at;
        let meaning = self.skip_leading_macros(Place::Local);
        let (start, word) = (self.at, self.word(self.at));
        let statement = match word {
            "" if self.is_done() || self.eat(b';') => return Some(()),
            "" if self.is(start, b"{") => self.block()?,
            "if" => self.branches()?,
            "for" | "while" | "switch" => self.headed_statement()?,
            "else" => return self.else_of_macro(statements),
            "using" | "template" | "namespace" => return self.read_item(first, meaning),
            "extern" if self.is(start + 2, b"{") || self.word(start + 1) == "template" => {
                return self.read_item(first, meaning);
            }
            "static_assert" | "_Static_assert" => {
                self.at += 1;
                let condition = self.inside(b"(", |this| {
                    let condition = this.assignment();
                    this.at = this.end;
                    condition
                })?;
                self.eat(b';');
                self.push(Kind::Assert(condition), start)
            }
            "break" if self.scope.is_in_switch => {
                self.at += 1;
                return self.semicolon();
            }
            _ if starts_statement(word) || matches!(word, "throw" | "co_yield") => {
                let kind = self.keyword_statement()?;
                self.push(kind, start)
            }
            _ if word == "case" || self.is_colon(start + 1) && !matches!(word, "" | "enum") => {
                self.at = self.label_end();
                if !self.is_done() {
                    self.extend(statements);
                }
                return Some(());
            }
            _ if self.is_loop_head(start) => {
                let kind = self.macro_loop()?;
                self.push(kind, start)
            }
            _ if self.is_whole_macro_call(start) => self.macro_call()?,
            _ => match self.attempt(|this| this.local_declaration(meaning)) {
                Some((specifiers, declared)) => {
                    return self.locals([first, start], specifiers, declared, statements);
                }
                None => self.expression_statement()?,
            },
        };
        statements.push(statement);
        Some(())
    }

    /// The index after the next `:` that is not half of a `::`.
    pub(super) fn label_end(&self) -> usize {
        let mut colon = self.find(self.at, b":;");
        while self.spells(colon, "::") {
            colon = self.find(colon + 2, b":;");
        }
        self.end.min(colon + 1)
    }

    fn keyword_statement(&mut self) -> Option<Kind> {
        let word = self.word(self.at);
        self.at += 1;
        let mut value = || match self.ends_at(self.at, b";") {
            true => Some(None),
            false => self.expression().map(Some),
        };
        let kind = match word {
            "do" => self.do_loop()?,
            "try" => return self.attempt_and_handlers(),
            "return" | "co_return" => Kind::Return(value()?),
            "co_yield" => Kind::Yield(value()?),
            "continue" => Kind::Continue { label: None },
            "break" => Kind::Break { label: None, value: None },
            _ => {
                let label = Some(self.word(self.at).into());
                self.at = self.find(self.at, b";");
                if word == "goto" { Kind::Break { label, value: None } } else { Kind::Abort }
            }
        };
        self.end_statement();
        Some(kind)
    }

    /// What was read stands even if the `;` is missing or other text comes first. A call that ends
    /// its line needs none: it may be a macro's.
    fn end_statement(&mut self) {
        if self.semicolon().is_some() {
            return;
        }
        if !self.starts_line(self.at) {
            self.recover(self.at);
        } else if !self.is(self.at - 1, b")") {
            self.lose(self.at - 1);
        }
    }

    fn expression_statement(&mut self) -> Option<NodeId> {
        let start = self.at;
        let value = self.expression()?;
        if self.is(self.at, b"{") {
            let statements = vec![value, self.loop_body()];
            return Some(self.push(Kind::Block { statements, value: None }, start));
        }
        // A macro can stand for a `case`.
        if !self.is_macro_call(start) || !self.eat(b':') {
            self.end_statement();
        }
        Some(value)
    }

    /// An `else` whose `if` is inside the macro before it, which stands as its condition.
    fn else_of_macro(&mut self, statements: &mut Vec<NodeId>) -> Option<()> {
        let condition = statements.pop_if(|_| self.is(self.at - 1, b")}"))?;
        let then = self.push(Kind::Block { statements: Vec::new(), value: None }, self.at);
        self.at += 1;
        let otherwise = self.statement();
        let span = self.body.span(condition).to(self.body.span(otherwise));
        let kind = Kind::If { condition, then, otherwise: Some(otherwise) };
        statements.push(self.body.push(kind, span));
        Some(())
    }

    /// The type and the first declarator, if a declaration starts here. A record may have none.
    pub(super) fn local_declaration(
        &mut self,
        meaning: Meaning,
    ) -> Option<(Specifiers<'a>, Option<Declared>)> {
        let mut specifiers = self.specifiers(Place::Local);
        specifiers.meaning = specifiers.meaning.max(meaning);
        specifiers.ty.as_ref()?;
        if specifiers.is_certain && self.ends_at(self.at, b";") {
            return Some((specifiers, None));
        }
        let is_operator =
            self.spells(self.at, "&&") || self.is(self.at, b"&") && self.is_spaced(self.at);
        // `T (*rows)[4] = p` and `cells(*p)[4] = 0` differ only in their spelling.
        let is_named_as_type =
            |name: &str| name.starts_with(char::is_uppercase) || name.ends_with("_t");
        if self.is(self.at, b"(")
            && !specifiers.is_certain
            && !self.follows_blank(self.at)
            && !is_named_as_type(self.word(self.at - 1))
        {
            return None;
        }
        let is_call = self.is(self.at, b"(");
        let declared = self.declarator(&specifiers, Place::Local)?;
        let has_value = self.is(self.at, b"=") && !self.spells(self.at, "==");
        let is_declaration = match specifiers.is_certain {
            false if is_operator || is_call => has_value || self.is(self.at, b"{:"),
            _ => has_value || self.ends_at(self.at, b";,({") || self.is_colon(self.at),
        };
        let is_named = declared.name.is_some() || declared.bindings.is_some();
        (is_declaration && is_named).then_some((specifiers, Some(declared)))
    }

    /// `starts` are the declaration's first token, and its first that is no decoration.
    fn locals(
        &mut self,
        starts: [usize; 2],
        mut specifiers: Specifiers,
        mut next: Option<Declared>,
        statements: &mut Vec<NodeId>,
    ) -> Option<()> {
        let is_function = next.as_ref().is_some_and(|it| it.parameters.is_some());
        if specifiers.is_typedef || is_function {
            return self.declarations(starts[0], specifiers, next);
        }
        self.define_type(&mut specifiers, next.as_ref());
        while let Some(declared) = next {
            statements.push(self.local(declared, starts[1])?);
            next = match self.eat(b',') {
                true => Some(self.declarator(&specifiers, Place::Local)?),
                false => None,
            };
        }
        self.end_statement();
        Some(())
    }

    pub(super) fn local(&mut self, mut declared: Declared, start: usize) -> Option<NodeId> {
        let (pattern, ty) = (declared.pattern(), known(declared.ty));
        let value = match self.starts_initializer() {
            true => Some(self.initializer(ty.as_ref())?),
            false => None,
        };
        let (ty, is_shared_memory) = (ty.map(Box::new), declared.meaning == Meaning::Shared);
        Some(self.push(Kind::Let { pattern, ty, value, otherwise: None, is_shared_memory }, start))
    }
}
