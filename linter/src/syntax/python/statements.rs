//! Statements.

use super::grammar::{Node, Slot, Syntax, first_named};
use super::patterns::target;
use super::{Lowering, Scope};
use crate::ir::{Arm, Kind, NodeId, Pattern, Span};

/// A longer chain of `elif` becomes a flat `Match` with guards, so its length costs no depth.
const LONGEST_NESTED_CHAIN: usize = 100;

impl Lowering {
    pub(super) fn suite(&mut self, parent: Node, slot: Slot) -> NodeId {
        let block = parent.field(slot).or_else(|| parent.child(Syntax::Block));
        self.block(block, block.unwrap_or(parent).span())
    }

    pub(super) fn block(&mut self, block: Option<Node>, span: Span) -> NodeId {
        let mut statements = Vec::new();
        self.statements(block, &mut statements);
        self.sequence(statements, span)
    }

    fn sequence(&mut self, statements: Vec<NodeId>, span: Span) -> NodeId {
        self.body.push(Kind::Block { statements, value: None }, span)
    }

    fn statements(&mut self, block: Option<Node>, into: &mut Vec<NodeId>) {
        for node in block.into_iter().flat_map(Node::named_children) {
            if matches!(node.kind(), Syntax::Error | Syntax::Block) {
                self.statements(Some(node), into);
            } else {
                self.note_statement(node);
                into.extend(self.statement(node));
            }
        }
    }

    fn statement(&mut self, node: Node) -> Option<NodeId> {
        let kind = match node.kind() {
            Syntax::ExpressionStatement => return self.expression_statement(node),
            Syntax::If => return Some(self.if_chain(node)),
            Syntax::For | Syntax::While => return Some(self.repetition(node)),
            Syntax::Try => return Some(self.attempt(node)),
            Syntax::With => return Some(self.with(node)),
            Syntax::Match => self.selection(node),
            Syntax::Return => Kind::Return(first_named(node).map(|value| self.expression(value))),
            Syntax::Assert => Kind::Assert(self.required(first_named(node), node)),
            Syntax::Raise => Kind::Abort,
            Syntax::Break => Kind::Break { label: None, value: None },
            Syntax::Continue => Kind::Continue { label: None },
            Syntax::Function | Syntax::Class | Syntax::Decorated => {
                self.definition(node);
                return None;
            }
            Syntax::Import | Syntax::ImportFrom => {
                self.import(node);
                return None;
            }
            Syntax::TypeAlias => {
                self.alias(node);
                return None;
            }
            Syntax::Pass | Syntax::Global | Syntax::Nonlocal | Syntax::FutureImport => return None,
            _ => return Some(self.expression(node)),
        };
        Some(self.push(kind, node))
    }

    fn expression_statement(&mut self, node: Node) -> Option<NodeId> {
        let first = first_named(node)?;
        match first.kind() {
            _ if node.children().nth(1).is_some() => {
                let items = self.expressions(node.named_children());
                return Some(self.push(Kind::Tuple(items), node));
            }
            // A docstring.
            Syntax::String => return None,
            Syntax::Assignment => self.declare(first),
            _ => {}
        }
        Some(self.expression(first))
    }

    fn if_chain(&mut self, node: Node) -> NodeId {
        let clauses = node.fields(Slot::Alternative).filter(|part| part.kind() == Syntax::Elif);
        let branches: Vec<_> = std::iter::once(node)
            .chain(clauses)
            .map(|clause| {
                let condition = self.slot(clause, Slot::Condition);
                (clause.span(), condition, self.suite(clause, Slot::Consequence))
            })
            .collect();
        let last = node.child(Syntax::Else).map(|clause| self.suite(clause, Slot::Body));
        if branches.len() > LONGEST_NESTED_CHAIN {
            let last = last.unwrap_or_else(|| self.sequence(Vec::new(), node.span()));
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
            let span = Span { end: node.span().end, ..span };
            Some(self.body.push(Kind::If { condition, then, otherwise }, span))
        });
        self.body.root()
    }

    fn repetition(&mut self, node: Node) -> NodeId {
        let head = self.required(node.field(Slot::Right).or(node.field(Slot::Condition)), node);
        let scope = Scope { is_in_loop: true, ..self.scope.clone() };
        let body = self.within(scope, |this| this.suite(node, Slot::Body));
        let kind = match node.field(Slot::Left) {
            Some(left) => Kind::ForEach { pattern: target(left), items: head, body, label: None },
            None => {
                let condition = Some(head);
                Kind::Loop { condition, step: None, body, tests_last: false, label: None }
            }
        };
        let repetition = self.push(kind, node);
        let Some(clause) = node.child(Syntax::Else) else { return repetition };
        // The `else` runs unless the loop was left by `break`, which is not known here.
        let condition = self.push(Kind::Opaque(Vec::new()), clause);
        let then = self.suite(clause, Slot::Body);
        let afterwards = self.push(Kind::If { condition, then, otherwise: None }, clause);
        self.sequence(vec![repetition, afterwards], node.span())
    }

    fn attempt(&mut self, node: Node) -> NodeId {
        let mut statements = Vec::new();
        let tried = node.field(Slot::Body);
        self.statements(tried, &mut statements);
        let clauses = node.children().filter(|clause| clause.kind() == Syntax::Except);
        let handlers = clauses.map(|clause| self.suite(clause, Slot::Body)).collect();
        let untroubled = node.child(Syntax::Else).and_then(|clause| clause.field(Slot::Body));
        self.statements(untroubled, &mut statements);
        let span = tried.unwrap_or(node).span();
        let body = self.sequence(statements, untroubled.map_or(span, |end| span.to(end.span())));
        let attempt = self.push(Kind::Try { body, handlers }, node);
        let Some(clause) = node.child(Syntax::Finally) else { return attempt };
        let finally = self.suite(clause, Slot::Body);
        self.sequence(vec![attempt, finally], node.span())
    }

    fn with(&mut self, node: Node) -> NodeId {
        let items = node.child(Syntax::WithClause).into_iter().flat_map(Node::named_children);
        let mut statements = self.expressions(items.filter_map(first_named));
        self.statements(node.field(Slot::Body), &mut statements);
        self.sequence(statements, node.span())
    }

    fn selection(&mut self, node: Node) -> Kind {
        let value = self.one_or_tuple(node.fields(Slot::Subject), node);
        let cases = node.field(Slot::Body).into_iter().flat_map(Node::children);
        let arms = cases.filter(|case| case.kind() == Syntax::CaseClause).map(|case| {
            let parts = case.children().filter(|part| part.kind() == Syntax::CasePattern);
            let patterns: Vec<_> = parts.map(|part| self.case_pattern(part)).collect();
            let guard = case.field(Slot::Guard).and_then(first_named);
            Arm {
                pattern: <[_; 1]>::try_from(patterns).map_or_else(Pattern::Tuple, |[only]| only),
                guard: guard.map(|guard| self.expression(guard)),
                body: self.suite(case, Slot::Consequence),
            }
        });
        Kind::Match { value, arms: arms.collect() }
    }
}
