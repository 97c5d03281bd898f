//! Statements, and the `#if` branches among them.

use std::iter::Peekable;
use std::mem;

use super::Lowerer;
use super::conditionals::Alternatives;
use super::grammar::{Node, Slot, Syntax};
use super::types::{Declared, known};
use super::words::Meaning;
use crate::ir::{Arm, Kind, NodeId, Pattern, Span};

/// Whether a node of this kind is lowered even when an error node holds it.
pub(super) fn is_statement(kind: Syntax) -> bool {
    use Syntax::*;
    is_item(kind)
        || matches!(kind, Block | Break | Case | CoReturn | CoYield | Continue | Declaration | Do)
        || matches!(kind, ExpressionStatement | FieldDeclaration | For | ForRange | Goto | If)
        || matches!(kind, Labeled | Return | StaticAssert | Switch | Throw | Try | While)
}

fn is_item(kind: Syntax) -> bool {
    use Syntax::*;
    matches!(kind, AliasDeclaration | Class | Enum | FunctionDefinition | Linkage | Namespace)
        || matches!(kind, NamespaceAlias | Struct | Template | Typedef | Union | Using)
}

impl<'a> Lowerer<'a> {
    /// A block of the statements, which lie within `span`.
    pub(super) fn sequence<'t>(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        span: Span,
    ) -> NodeId {
        self.sequence_within(&mut nodes.peekable(), span, u32::MAX)
    }

    fn sequence_within<'t>(
        &mut self,
        nodes: &mut Peekable<impl Iterator<Item = Node<'t>>>,
        span: Span,
        end: u32,
    ) -> NodeId {
        let mut statements = Vec::new();
        while let Some(&node) = nodes.peek().filter(|node| self.span(**node).start < end) {
            if let Some(group) = self.alternatives_around(node, span, &statements) {
                let branches = group
                    .branches
                    .iter()
                    .map(|&branch| self.sequence_within(nodes, branch, branch.end));
                let branches = branches.collect();
                statements.push(self.body.push(Kind::Variants(branches), group.span));
                continue;
            }
            nodes.next();
            let unfinished = node.child(Syntax::Call).filter(|_| {
                node.kind() == Syntax::ExpressionStatement && !node.text().ends_with(';')
            });
            match unfinished
                .and_then(|call| Some((call, nodes.next_if(|next| next.kind() == Syntax::Block)?)))
            {
                Some((call, body)) => {
                    let header = self.expression(call);
                    statements.push(self.block_macro(header, body));
                }
                None => self.extend(node, &mut statements),
            }
        }
        self.body.push(Kind::Block { statements, value: None }, span)
    }

    /// The outermost `#if` that holds the node and follows the statements before it in its block.
    fn alternatives_around(
        &self,
        node: Node,
        block: Span,
        before: &[NodeId],
    ) -> Option<&'a Alternatives> {
        let from = before.last().map_or(block.start, |&last| self.body.span(last).end);
        let span = self.span(node);
        let first = self.alternatives.partition_point(|group| group.span.start < from);
        let mut started =
            self.alternatives[first..].iter().take_while(|group| group.span.start < span.start);
        started.find(|group| group.span.contains(span))
    }

    /// A macro's call and the block after it.
    fn block_macro(&mut self, header: NodeId, block: Node) -> NodeId {
        let body = self.loop_body(Some(block), block);
        let span = self.body.span(header).to(self.span(block));
        self.body.push(Kind::Block { statements: vec![header, body], value: None }, span)
    }

    /// `EACH(i, n) statement`, which was disguised as a `while`.
    fn macro_loop(&mut self, node: Node, clause: Node) -> Kind {
        let items = self.condition(clause);
        let first = match self.body.kind(items) {
            Kind::Call { args, .. } => args.first().map(|first| first.value),
            _ => None,
        };
        let variable = first.and_then(|first| {
            let name = self.body.kind(first).path()?.into();
            Some(Pattern::Bind { name, span: self.body.span(first) })
        });
        let body = self.loop_body(node.field(Slot::Body), node);
        Kind::ForEach { pattern: variable.unwrap_or(Pattern::Wildcard), items, body, label: None }
    }

    /// A statement as one node.
    pub(super) fn statement(&mut self, node: Node) -> NodeId {
        if node.kind() == Syntax::Block {
            return self.sequence(node.named_children(), self.span(node));
        }
        let mut statements = Vec::new();
        self.extend(node, &mut statements);
        match statements[..] {
            [only] => only,
            _ => self.push(Kind::Block { statements, value: None }, node),
        }
    }

    fn optional_statement(&mut self, node: Option<Node>, parent: Node) -> NodeId {
        match node {
            Some(node) => self.statement(node),
            None => self.push(Kind::Block { statements: Vec::new(), value: None }, parent),
        }
    }

    /// Appends the nodes that a statement lowers to: none, one, or one for each declarator.
    fn extend(&mut self, node: Node, statements: &mut Vec<NodeId>) {
        let inner = || node.named_children().find(|child| child.kind() != Syntax::Error);
        // The grammar reads `MACRO(a, b) { ... }` as a function with no type.
        if node.kind() == Syntax::FunctionDefinition
            && let (None, Some(header), Some(block)) =
                (node.field(Slot::Type), node.field(Slot::Declarator), node.field(Slot::Body))
        {
            let callee = self.operand(header, Slot::Declarator);
            let args = self.misread_arguments(header);
            let header = self.push(Kind::Call { callee, args }, header);
            return statements.push(self.block_macro(header, block));
        }
        if is_item(node.kind()) {
            return self.item(node);
        }
        self.note_statement(node);
        let kind = match node.kind() {
            Syntax::Error
            | Syntax::Labeled
            | Syntax::InitStatement
            | Syntax::Else
            | Syntax::Case => {
                let parts = node.named_children().filter(|part| is_statement(part.kind()));
                return parts.for_each(|part| self.extend(part, statements));
            }
            Syntax::Declaration => return self.locals(node, statements),
            Syntax::ExpressionStatement => {
                return statements.extend(inner().map(|value| self.expression(value)));
            }
            Syntax::Block => return statements.push(self.statement(node)),
            Syntax::If | Syntax::Switch | Syntax::While | Syntax::For | Syntax::ForRange => {
                return statements.push(self.with_initializer(node));
            }
            Syntax::Do => self.repetition(node),
            Syntax::Try => {
                let body = self.operand(node, Slot::Body);
                let clauses = node.children().filter(|child| child.kind() == Syntax::Catch);
                Kind::Try {
                    body,
                    handlers: clauses.map(|clause| self.operand(clause, Slot::Body)).collect(),
                }
            }
            Syntax::Return | Syntax::CoReturn => {
                Kind::Return(inner().map(|value| self.expression(value)))
            }
            Syntax::CoYield => Kind::Yield(inner().map(|value| self.expression(value))),
            Syntax::Throw => Kind::Abort,
            Syntax::StaticAssert => Kind::Assert(self.operand(node, Slot::Condition)),
            Syntax::Break if self.scope.is_in_switch => return,
            Syntax::Break | Syntax::Goto => Kind::Break {
                label: node.field(Slot::Label).map(|label| self.source(label).into()),
                value: None,
            },
            Syntax::Continue => Kind::Continue { label: None },
            _ => return statements.push(self.expression(node)),
        };
        statements.push(self.push(kind, node));
    }

    /// A statement that may start with an initialiser, which then precedes it in a block.
    fn with_initializer(&mut self, node: Node) -> NodeId {
        let clause = node.child(Syntax::ConditionClause).unwrap_or(node);
        let mut statements = Vec::new();
        clause.fields(Slot::Initializer).for_each(|first| self.extend(first, &mut statements));
        let kind = match node.kind() {
            Syntax::If => Kind::If {
                condition: self.condition(clause),
                then: self.optional_statement(node.field(Slot::Consequence), node),
                otherwise: node.field(Slot::Alternative).map(|clause| self.statement(clause)),
            },
            Syntax::Switch => self.switch(node, clause),
            Syntax::While if clause.span().start == node.span().start => {
                self.macro_loop(node, clause)
            }
            Syntax::ForRange => {
                let pattern = self.pattern(self.declared(node, node.field(Slot::Declarator)).name);
                let items = self.operand(node, Slot::Right);
                Kind::ForEach {
                    pattern,
                    items,
                    body: self.loop_body(node.field(Slot::Body), node),
                    label: None,
                }
            }
            _ => self.repetition(node),
        };
        let statement = self.push(kind, node);
        if statements.is_empty() {
            return statement;
        }
        statements.push(statement);
        self.push(Kind::Block { statements, value: None }, node)
    }

    fn condition(&mut self, clause: Node) -> NodeId {
        match clause.field(Slot::Value) {
            _ if clause.kind() != Syntax::ConditionClause => self.expression(clause),
            Some(value) if value.kind() == Syntax::Declaration => self.statement(value),
            _ => self.operand(clause, Slot::Value),
        }
    }

    fn repetition(&mut self, node: Node) -> Kind {
        Kind::Loop {
            condition: node.field(Slot::Condition).map(|clause| self.condition(clause)),
            body: self.loop_body(node.field(Slot::Body), node),
            step: node.field(Slot::Update).map(|step| self.expression(step)),
            tests_last: node.kind() == Syntax::Do,
            label: None,
        }
    }

    fn loop_body(&mut self, body: Option<Node>, parent: Node) -> NodeId {
        let was_in_switch = mem::take(&mut self.scope.is_in_switch);
        let body = self.optional_statement(body, parent);
        self.scope.is_in_switch = was_in_switch;
        body
    }

    /// Labels with no statement between them share an arm.
    fn switch(&mut self, node: Node, clause: Node) -> Kind {
        let value = self.condition(clause);
        let was_in_switch = mem::replace(&mut self.scope.is_in_switch, true);
        let (mut arms, mut labels) = (Vec::new(), Vec::new());
        for case in node.fields(Slot::Body).flat_map(Node::named_children) {
            let label = case.field(Slot::Value).map(|label| self.expression(label));
            labels.push(label.map_or(Pattern::Wildcard, |_| Pattern::Range {
                low: label,
                high: label,
                binding: None,
            }));
            let mut statements =
                case.named_children().filter(|part| part.slot() != Slot::Value).peekable();
            let body = match statements.peek() {
                _ if case.kind() != Syntax::Case => self.statement(case),
                Some(_) => self.sequence(statements, self.span(case)),
                None => continue,
            };
            let pattern = if labels.len() == 1 {
                labels.remove(0)
            } else {
                Pattern::Either(mem::take(&mut labels))
            };
            arms.push(Arm { pattern, guard: None, body });
        }
        self.scope.is_in_switch = was_in_switch;
        Kind::Match { value, arms }
    }

    fn locals(&mut self, node: Node, statements: &mut Vec<NodeId>) {
        node.fields(Slot::Type).for_each(|specifier| self.item(specifier));
        for declarator in node.fields(Slot::Declarator) {
            let Declared { name, ty, value, function, .. } = self.declared(node, Some(declarator));
            let ty = known(ty);
            let value = match (function, &ty) {
                (Some(function), Some(ty)) => Some(self.misread_construction(function, ty.clone())),
                _ => value
                    .or(node.field(Slot::Value))
                    .map(|value| self.initializer(ty.as_ref(), value)),
            };
            let is_shared_memory = self.meaning(node, self.span(declarator)) == Meaning::Shared;
            let pattern = self.pattern(name);
            let span = Span { start: self.span(node).start, end: self.span(declarator).end };
            let span = value.map_or(span, |value| span.to(self.body.span(value)));
            statements.push(self.body.push(
                Kind::Let {
                    pattern,
                    ty: ty.map(Box::new),
                    value,
                    otherwise: None,
                    is_shared_memory,
                },
                span,
            ));
        }
    }
}
