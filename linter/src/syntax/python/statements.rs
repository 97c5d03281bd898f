//! Statements.

use ruff_python_ast::{self as ast, Expr, Stmt, StringLike};
use ruff_text_size::Ranged;

use super::expressions::binary_op;
use super::{Lowering, Scope, span_of};
use crate::ir::{Arm, Kind, NodeId, Pattern, Span, Type};

/// A longer chain of `elif` becomes a flat `Match` with guards, so its length costs no depth.
const LONGEST_NESTED_CHAIN: usize = 100;

impl Lowering<'_> {
    pub(super) fn suite(&mut self, suite: &[Stmt], parent: impl Ranged) -> NodeId {
        self.block(suite, extent(suite).unwrap_or(span_of(parent)))
    }

    pub(super) fn block(&mut self, suite: &[Stmt], span: Span) -> NodeId {
        let mut statements = Vec::with_capacity(suite.len());
        self.statements(suite, &mut statements);
        self.sequence(statements, span)
    }

    fn sequence(&mut self, statements: Vec<NodeId>, span: Span) -> NodeId {
        self.body.push(Kind::Block { statements, value: None }, span)
    }

    fn statements(&mut self, suite: &[Stmt], into: &mut Vec<NodeId>) {
        for node in suite {
            self.note_statement(node);
            into.extend(self.below(|this| this.statement(node)).flatten());
        }
    }

    fn statement(&mut self, node: &Stmt) -> Option<NodeId> {
        let kind = match node {
            // A docstring.
            Stmt::Expr(it) if StringLike::try_from(&*it.value).is_ok() => return None,
            Stmt::Expr(it) => return Some(self.expression(&it.value)),
            Stmt::Assign(it) => return Some(self.assignment(it)),
            Stmt::AnnAssign(it) => self.annotated(it),
            Stmt::AugAssign(it) => {
                let (op, value) = (Some(binary_op(it.op)), self.expression(&it.value));
                Kind::Assign { op, target: self.expression(&it.target), value }
            }
            Stmt::If(it) => return Some(self.if_chain(it)),
            Stmt::For(it) => {
                let (items, pattern) = (self.expression(&it.iter), self.target(&it.target));
                let body = self.loop_body(&it.body, node);
                let kind = Kind::ForEach { pattern, items, body, label: None };
                return Some(self.repetition(kind, &it.orelse, node));
            }
            Stmt::While(it) => {
                let condition = Some(self.expression(&it.test));
                let body = self.loop_body(&it.body, node);
                let kind =
                    Kind::Loop { condition, step: None, body, tests_last: false, label: None };
                return Some(self.repetition(kind, &it.orelse, node));
            }
            Stmt::Try(it) => return Some(self.attempt(it)),
            Stmt::With(it) => self.with(it),
            Stmt::Match(it) => self.selection(it),
            Stmt::Return(it) => Kind::Return(self.optional(&it.value)),
            Stmt::Assert(it) => Kind::Assert(self.expression(&it.test)),
            Stmt::Delete(it) => Kind::Opaque(self.expressions(&it.targets)),
            Stmt::Raise(_) => Kind::Abort,
            Stmt::Break(_) => Kind::Break { label: None, value: None },
            Stmt::Continue(_) => Kind::Continue { label: None },
            _ => {
                self.item(node);
                return None;
            }
        };
        Some(self.push(kind, node))
    }

    fn assignment(&mut self, node: &ast::StmtAssign) -> NodeId {
        node.targets.first().inspect(|first| self.declare(first, None, Some(&node.value)));
        let (whole, value) = (span_of(node), self.expression(&node.value));
        node.targets.iter().rev().fold(value, |value, target| {
            let span = Span { start: self.with_parentheses(target, whole).start, ..whole };
            let target = self.expression(target);
            self.body.push(Kind::Assign { op: None, target, value }, span)
        })
    }

    fn annotated(&mut self, node: &ast::StmtAnnAssign) -> Kind {
        self.declare(&node.target, Some(&node.annotation), node.value.as_deref());
        match (&*node.target, self.optional(&node.value)) {
            (Expr::Name(name), value) => {
                declaration(self.binding(name), Some(self.annotation(&node.annotation)), value)
            }
            (target, Some(value)) => {
                Kind::Assign { op: None, target: self.expression(target), value }
            }
            (_, None) => Kind::Opaque(Vec::new()),
        }
    }

    fn if_chain(&mut self, node: &ast::StmtIf) -> NodeId {
        let (whole, mut last) = (span_of(node), None);
        let mut branches = vec![(whole, self.expression(&node.test), self.suite(&node.body, node))];
        for clause in &node.elif_else_clauses {
            let condition = clause.test.as_ref().map(|test| self.expression(test));
            let body = self.suite(&clause.body, clause);
            match condition {
                Some(condition) => branches.push((span_of(clause), condition, body)),
                None => last = Some(body),
            }
        }
        if branches.len() > LONGEST_NESTED_CHAIN {
            let last = last.unwrap_or_else(|| self.sequence(Vec::new(), whole));
            let arms = branches
                .into_iter()
                .map(|(_, condition, body)| (Some(condition), body))
                .chain([(None, last)])
                .map(|(guard, body)| Arm { pattern: Pattern::Wildcard, guard, body })
                .collect();
            let value = self.push(Kind::Null, node);
            return self.push(Kind::Match { value, arms }, node);
        }
        branches.into_iter().rev().fold(last, |otherwise, (span, condition, then)| {
            let span = Span { end: whole.end, ..span };
            Some(self.body.push(Kind::If { condition, then, otherwise }, span))
        });
        self.body.root()
    }

    fn loop_body(&mut self, body: &[Stmt], node: &Stmt) -> NodeId {
        let scope = Scope { is_in_loop: true, ..self.scope.clone() };
        self.within(scope, |this| this.suite(body, node))
    }

    fn repetition(&mut self, kind: Kind, otherwise: &[Stmt], node: &Stmt) -> NodeId {
        let repetition = self.push(kind, node);
        let Some(span) = extent(otherwise) else { return repetition };
        // The `else` runs unless the loop was left by `break`, which is not known here.
        let condition = self.body.push(Kind::Opaque(Vec::new()), span);
        let then = self.block(otherwise, span);
        let afterwards = self.body.push(Kind::If { condition, then, otherwise: None }, span);
        self.sequence(vec![repetition, afterwards], span_of(node))
    }

    fn attempt(&mut self, node: &ast::StmtTry) -> NodeId {
        let mut statements = Vec::new();
        self.statements(&node.body, &mut statements);
        let clauses = node.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(it)| it);
        let handlers = clauses.map(|clause| self.suite(&clause.body, clause)).collect();
        self.statements(&node.orelse, &mut statements);
        let span = extent(&node.body).unwrap_or(span_of(node));
        let body = self.sequence(statements, extent(&node.orelse).map_or(span, |end| span.to(end)));
        let attempt = self.push(Kind::Try { body, handlers }, node);
        let Some(span) = extent(&node.finalbody) else { return attempt };
        let finally = self.block(&node.finalbody, span);
        self.sequence(vec![attempt, finally], span_of(node))
    }

    fn with(&mut self, node: &ast::StmtWith) -> Kind {
        let mut statements = Vec::new();
        for item in &node.items {
            let value = self.expression(&item.context_expr);
            statements.push(item.optional_vars.as_ref().map_or(value, |target| {
                let pattern = self.target(target);
                self.push(declaration(pattern, None, Some(value)), item)
            }));
        }
        self.statements(&node.body, &mut statements);
        Kind::Block { statements, value: None }
    }

    fn selection(&mut self, node: &ast::StmtMatch) -> Kind {
        let value = self.expression(&node.subject);
        let arms = node.cases.iter().map(|case| Arm {
            pattern: self.case_pattern(&case.pattern),
            guard: self.optional(&case.guard),
            body: self.suite(&case.body, case),
        });
        Kind::Match { value, arms: arms.collect() }
    }
}

/// `None` for a block that is missing.
fn extent(suite: &[Stmt]) -> Option<Span> {
    Some(span_of(suite.first()?).to(span_of(suite.last()?)))
}

fn declaration(pattern: Pattern, ty: Option<Type>, value: Option<NodeId>) -> Kind {
    Kind::Let { pattern, ty: ty.map(Box::new), value, otherwise: None, is_shared_memory: false }
}
