//! A function's body with what the IR leaves out: each node's parent, and each name's variable.

use rustc_hash::FxHashMap;

use crate::Span;
use crate::analysis::eval::Analysis;
use crate::analysis::query::Query;
use crate::analysis::value::Value;
use crate::ir::{BinaryOp, Body, Kind, NodeId, Pattern};

pub(super) struct Tree<'f, 'a> {
    pub query: &'f Query<'a>,
    pub function: &'f Analysis<'a>,
    pub body: &'a Body,
    /// The parameters come first, in their order.
    pub variables: Vec<Variable<'a>>,
    parents: Vec<Option<NodeId>>,
    /// For a name, and for a `Let` or a `ForEach` that binds one.
    variable_at: FxHashMap<NodeId, usize>,
}

#[derive(Default)]
pub(super) struct Variable<'a> {
    pub name: &'a str,
    pub is_parameter: bool,
    /// What binds it. In Python, also the targets of its assignments.
    pub definitions: Vec<NodeId>,
    /// In Rust and C++, those targets are among these.
    pub mentions: Vec<NodeId>,
}

/// The names in sight, innermost last, each with its variable and the block that made it.
type Scope<'a> = Vec<(&'a str, usize, Option<NodeId>)>;

pub(super) fn parents(body: &Body) -> Vec<Option<NodeId>> {
    let mut parents = vec![None; body.len()];
    for (id, node) in body.nodes() {
        node.kind.for_each_child(|child| parents[child.index()] = Some(id));
    }
    parents
}

pub(super) fn for_each_binding<'a>(pattern: &'a Pattern, visit: &mut impl FnMut(&'a str, Span)) {
    match pattern {
        Pattern::Bind { name, span } | Pattern::Range { binding: Some((name, span)), .. } => {
            visit(name, *span)
        }
        Pattern::Tuple(parts) | Pattern::Either(parts) => {
            parts.iter().for_each(|part| for_each_binding(part, visit))
        }
        Pattern::Variant { fields, .. } => {
            fields.iter().for_each(|(_, part)| for_each_binding(part, visit))
        }
        Pattern::Range { .. } | Pattern::Wildcard => {}
    }
}

pub(super) fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::{Eq, Ge, Gt, In, Le, Lt, Ne};
    matches!(op, Eq | Ne | Lt | Le | Gt | Ge | In)
}

impl<'f, 'a> Tree<'f, 'a> {
    pub fn new(query: &'f Query<'a>, function: &'f Analysis<'a>) -> Option<Self> {
        let body = function.body;
        query.fix_effort.spend(body.len()).then_some(())?;
        let (variables, variable_at) = Default::default();
        let mut tree =
            Self { query, function, body, variables, parents: parents(body), variable_at };
        let mut scope = Scope::new();
        for param in &function.function.item.params {
            scope.push((&param.name, tree.variables.len(), Some(body.root())));
            let name = &param.name;
            tree.variables.push(Variable { name, is_parameter: true, ..Variable::default() });
        }
        tree.resolve(body.root(), &mut scope, None);
        query.fix_effort.spend(0).then_some(tree)
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.parents[node.index()]
    }

    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.parent(node), |node| self.parent(*node))
    }

    pub fn variable(&self, node: NodeId) -> Option<usize> {
        self.variable_at.get(&node).copied()
    }

    pub fn value(&self, node: NodeId) -> &'f Value<'a> {
        self.function.value(node)
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.query.text.get(span.range()).unwrap_or("")
    }

    /// The value that a definition gives to its variable alone.
    pub fn initial(&self, definition: NodeId) -> Option<NodeId> {
        if let Kind::Let { pattern, value, .. } = self.body.kind(definition) {
            return value.filter(|_| matches!(pattern, Pattern::Bind { .. }));
        }
        let parent = self.parent(definition)?;
        match self.body.kind(parent) {
            Kind::Assign { op: None, target, value } if *target == definition => Some(*value),
            Kind::Tuple(targets) => match self.body.kind(self.initial(parent)?) {
                Kind::Tuple(values) if values.len() == targets.len() => {
                    values.get(targets.iter().position(|it| *it == definition)?).copied()
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a definition is the target of `+=` or its kin.
    pub fn is_update(&self, definition: NodeId) -> bool {
        self.parent(definition).is_some_and(|parent| {
            matches!(*self.body.kind(parent), Kind::Assign { op: Some(_), target, .. } if target == definition)
        })
    }

    fn resolve(&mut self, node: NodeId, scope: &mut Scope<'a>, block: Option<NodeId>) {
        let (body, outside) = (self.body, scope.len());
        let is_python = self.query.dialect.is_dynamic;
        let kind = body.kind(node);
        match kind {
            Kind::Path { name, .. } => {
                if let Some((variable, _)) = self.look_up(scope, name) {
                    self.variable_at.insert(node, variable);
                    self.variables[variable].mentions.push(node);
                }
            }
            Kind::Assign { op, target, value } if is_python => {
                self.resolve(*value, scope, block);
                op.inspect(|_| self.resolve(*target, scope, block));
                self.assign(*target, scope, block);
            }
            Kind::Let { pattern, value, otherwise, .. } => {
                value.iter().chain(otherwise).for_each(|it| self.resolve(*it, scope, block));
                self.bind(node, pattern, scope, block);
            }
            Kind::ForEach { pattern, items, body, .. } => {
                self.resolve(*items, scope, block);
                self.bind(node, pattern, scope, Some(node));
                self.resolve(*body, scope, Some(node));
            }
            Kind::Closure { params, body } => {
                params.iter().for_each(|(pattern, _)| self.bind(node, pattern, scope, Some(node)));
                self.resolve(*body, scope, Some(node));
            }
            Kind::Match { value, arms } => {
                self.resolve(*value, scope, block);
                for arm in arms {
                    self.bind(node, &arm.pattern, scope, Some(arm.body));
                    let parts = arm.guard.iter().chain([&arm.body]);
                    parts.for_each(|it| self.resolve(*it, scope, Some(arm.body)));
                    scope.truncate(outside);
                }
            }
            Kind::If { condition, then, otherwise } if !is_python => {
                self.resolve(*condition, scope, Some(node));
                self.resolve(*then, scope, Some(node));
                // Rust's `if let` binds for one branch alone.
                if self.query.dialect.infers_from_use {
                    scope.truncate(outside);
                }
                otherwise.inspect(|it| self.resolve(*it, scope, Some(node)));
            }
            _ => {
                let block = if self.opens_block(node) { Some(node) } else { block };
                kind.for_each_child(|child| self.resolve(child, scope, block));
            }
        }
        // What a Triton branch assigns outlives it. What a loop assigns first does not.
        let ends_scope = match kind {
            Kind::ForEach { .. } | Kind::Loop { .. } | Kind::Closure { .. } => true,
            Kind::If { .. } | Kind::Block { .. } => !is_python && self.opens_block(node),
            _ => false,
        };
        if ends_scope {
            scope.truncate(outside);
        }
    }

    fn opens_block(&self, node: NodeId) -> bool {
        let is_variant = |parent| matches!(self.body.kind(parent), Kind::Variants(_));
        match self.body.kind(node) {
            Kind::Block { .. } => !self.parent(node).is_some_and(is_variant),
            kind => matches!(kind, Kind::If { .. } | Kind::Loop { .. }),
        }
    }

    fn look_up(&self, scope: &Scope<'a>, name: &str) -> Option<(usize, Option<NodeId>)> {
        self.query.fix_effort.spend(scope.len() / 64).then_some(())?;
        scope.iter().rev().find(|it| it.0 == name).map(|it| (it.1, it.2))
    }

    fn assign(&mut self, target: NodeId, scope: &mut Scope<'a>, block: Option<NodeId>) {
        match self.body.kind(target) {
            Kind::Path { name, .. } => {
                let variable = self.define(target, name, scope, block);
                self.variable_at.insert(target, variable);
            }
            Kind::Tuple(parts) | Kind::List(parts) => {
                parts.iter().for_each(|part| self.assign(*part, scope, block))
            }
            _ => self.resolve(target, scope, block),
        }
    }

    fn bind(
        &mut self,
        node: NodeId,
        pattern: &'a Pattern,
        scope: &mut Scope<'a>,
        block: Option<NodeId>,
    ) {
        for_each_binding(pattern, &mut |name, _| {
            let variable = self.define(node, name, scope, block);
            if matches!(pattern, Pattern::Bind { .. }) {
                self.variable_at.insert(node, variable);
            }
        });
    }

    fn define(
        &mut self,
        node: NodeId,
        name: &'a str,
        scope: &mut Scope<'a>,
        block: Option<NodeId>,
    ) -> usize {
        let dialect = self.query.dialect;
        let is_same = |(_, made_in): &(usize, Option<NodeId>)| match dialect.is_dynamic {
            // In Triton a name takes a new type, unless a branch or a loop carries it.
            true => *made_in != block && block != Some(node),
            // The branches of an `#if` each declare it.
            false => *made_in == block && !dialect.infers_from_use,
        };
        let variable = self.look_up(scope, name).filter(is_same).map(|it| it.0);
        let variable = variable.unwrap_or_else(|| {
            scope.push((name, self.variables.len(), block));
            self.variables.push(Variable { name, ..Variable::default() });
            self.variables.len() - 1
        });
        self.variables[variable].definitions.push(node);
        variable
    }
}
