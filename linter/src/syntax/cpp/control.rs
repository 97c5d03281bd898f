//! Branches and loops.

use std::mem;

use super::parser::Parser;
use super::words::Meaning;
use crate::ir::{Arm, Kind, NodeId, Pattern};

/// A longer chain of `else if` is cut into two statements, so that it is not too deep.
const LONGEST_CHAIN: usize = 256;

impl Parser<'_> {
    /// The statement since `start`. Its initialisers, if it has any, precede it in a block.
    fn initialized(&mut self, mut statements: Vec<NodeId>, kind: Kind, start: usize) -> NodeId {
        let statement = self.push(kind, start);
        if statements.is_empty() {
            return statement;
        }
        statements.push(statement);
        self.push(Kind::Block { statements, value: None }, start)
    }

    /// The statement before the first `;` of a head, if there is one.
    fn initializers(&mut self) -> Vec<NodeId> {
        let (semicolon, mut statements) = (self.find(self.at, b";"), Vec::new());
        if semicolon < self.end {
            self.until(semicolon + 1, |this| {
                while !this.is_done() {
                    this.extend(&mut statements);
                }
                Some(())
            });
        }
        statements
    }

    /// `(condition)` or `(initialiser; condition)`.
    fn clause(&mut self) -> Option<(Vec<NodeId>, NodeId)> {
        self.inside(b"(", |this| Some((this.initializers(), this.part(this.end, Self::condition))))
    }

    fn condition(&mut self) -> Option<NodeId> {
        let start = self.at;
        let declared = self.attempt(|this| {
            this.local_declaration(Meaning::Nothing)?.1.filter(|_| this.is(this.at, b"={"))
        });
        match declared {
            Some(declared) => self.local(declared, start),
            None => self.expression(),
        }
    }

    pub(super) fn branches(&mut self) -> Option<NodeId> {
        let mut links = Vec::new();
        let mut otherwise = loop {
            let start = self.at;
            // `if`, `constexpr`, and a macro for that or for a hint.
            while !self.word(self.at).is_empty() {
                self.at += 1;
            }
            let (initializers, condition) = self.clause()?;
            // In `if MACRO(a) else`, the macro holds the statement too.
            let then =
                if self.word(self.at) == "else" { self.opaque(self.at) } else { self.statement() };
            links.push((start, initializers, condition, then));
            if !self.eat_word("else") || links.len() == LONGEST_CHAIN {
                break None;
            }
            if self.word(self.at) != "if" {
                let (keyword, last) = (self.at - 1, self.statement());
                self.note_statement(self.span_from(keyword + 1));
                self.note_statement(self.span_from(keyword));
                break Some(last);
            }
        };
        while let Some((start, initializers, condition, then)) = links.pop() {
            if !links.is_empty() {
                self.note_statement(self.span_from(start - 1));
                self.note_statement(self.span_from(start));
            }
            let kind = Kind::If { condition, then, otherwise };
            otherwise = Some(self.initialized(initializers, kind, start));
        }
        otherwise
    }

    /// `for`, `while` or `switch`.
    pub(super) fn headed_statement(&mut self) -> Option<NodeId> {
        let (start, word) = (self.at, self.word(self.at));
        self.at += 1;
        let (initializers, kind) = if word == "for" {
            self.for_loop()?
        } else {
            let (initializers, value) = self.clause()?;
            let kind = match word {
                "while" => repetition(Some(value), self.loop_body(), None, false),
                _ => Kind::Match { value, arms: self.arms()? },
            };
            (initializers, kind)
        };
        Some(self.initialized(initializers, kind, start))
    }

    fn for_loop(&mut self) -> Option<(Vec<NodeId>, Kind)> {
        let close = self.closer(self.at, b"(")?;
        self.at += 1;
        let outer = mem::replace(&mut self.end, close);
        let (initializers, semicolon) = (self.initializers(), self.find(self.at, b";"));
        self.end = outer;
        if semicolon == close {
            let mut pattern = Pattern::Wildcard;
            let items = self.part(close, |this| {
                pattern = this.local_declaration(Meaning::Nothing)?.1?.pattern();
                this.eat(b':').then(|| this.expression())?
            });
            self.at = close + 1;
            let kind = Kind::ForEach { pattern, items, body: self.loop_body(), label: None };
            return Some((initializers, kind));
        }
        let condition = (self.at < semicolon).then(|| self.part(semicolon, Self::condition));
        self.at = close + 1;
        let body = self.loop_body();
        let step = (semicolon + 1 < close)
            .then(|| self.look(semicolon + 1, |this| this.part(close, Self::expression)));
        Some((initializers, repetition(condition, body, step, false)))
    }

    /// From after `do`.
    pub(super) fn do_loop(&mut self) -> Option<Kind> {
        let body = self.loop_body();
        let condition = self.eat_word("while").then(|| self.parenthesized())??;
        Some(repetition(Some(condition), body, None, true))
    }

    pub(super) fn loop_body(&mut self) -> NodeId {
        let was_in_switch = mem::take(&mut self.scope.is_in_switch);
        let body = self.statement();
        self.scope.is_in_switch = was_in_switch;
        body
    }

    /// From after `try`.
    pub(super) fn attempt_and_handlers(&mut self) -> Option<Kind> {
        let (body, mut handlers) = (self.block()?, Vec::new());
        while self.eat_word("catch") {
            self.skip(b"(");
            handlers.push(self.block()?);
        }
        Some(Kind::Try { body, handlers })
    }

    fn arms(&mut self) -> Option<Vec<Arm>> {
        let was_in_switch = mem::replace(&mut self.scope.is_in_switch, true);
        let arms = match self.is(self.at, b"{") {
            true => self.inside(b"{", |this| Some(this.cases())),
            false => {
                Some(vec![Arm { pattern: Pattern::Wildcard, guard: None, body: self.statement() }])
            }
        };
        self.scope.is_in_switch = was_in_switch;
        arms
    }

    /// Labels with no statement between them share an arm. So far as macros hide the labels, each
    /// statement is one.
    fn cases(&mut self) -> Vec<Arm> {
        let is_label = |this: &Parser| matches!(this.word(this.at), "case" | "default");
        let (mut arms, mut labels) = (Vec::new(), Vec::new());
        while !self.is_done() {
            let start = self.at;
            let body = if is_label(self) {
                labels.push(self.label());
                let mut end = self.at;
                while self.token(end).is_some() && !matches!(self.word(end), "case" | "default") {
                    end = self.past(end, b"([{").max(end + 1);
                }
                if end == self.at {
                    continue;
                }
                self.sequence(self.span(start, end), is_label)
            } else {
                labels.push(Pattern::Wildcard);
                self.statement()
            };
            let pattern = match labels.len() {
                1 => labels.remove(0),
                _ => Pattern::Either(mem::take(&mut labels)),
            };
            arms.push(Arm { pattern, guard: None, body });
        }
        arms
    }

    /// Of GNU's `case low ... high:`, nothing is kept.
    fn label(&mut self) -> Pattern {
        let end = self.label_end();
        let is_range = (self.at..end).any(|at| self.spells(at, "..."));
        let has_value = self.eat_word("case") && !is_range && self.at < end;
        let low = has_value.then(|| self.part(end - 1, Self::expression));
        self.at = end;
        low.map_or(Pattern::Wildcard, |_| Pattern::Range { low, high: low, binding: None })
    }
}

fn repetition(
    condition: Option<NodeId>,
    body: NodeId,
    step: Option<NodeId>,
    tests_last: bool,
) -> Kind {
    Kind::Loop { condition, step, body, tests_last, label: None }
}
