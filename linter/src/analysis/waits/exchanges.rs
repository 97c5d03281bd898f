//! Compare-and-swaps whose result is dropped or misread.

use super::Frame;
use super::operation::{Operation, always_leaves, is_constant, is_zero, place_name, refers_to};
use crate::Span;
use crate::ir::{BinaryOp, Body, Kind, NodeId, Pattern, UnaryOp};
use crate::library::waits::{Effect, Exchange, LOCK_WORDS};
use crate::library::words::mentions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misuse {
    /// The result is dropped, and the code goes on as the owner of a lock or a slot.
    AssumedOwnership,
    /// The result is dropped, and the new value is computed from the expected one.
    LostUpdate,
    /// A retry compares the result with the new value.
    ComparedWithNew,
    WeakWithoutLoop,
    RelaxedAcquire,
    RelaxedRelease,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AtomicMisuse {
    pub misuse: Misuse,
    pub span: Span,
    /// The name of the atomic.
    pub subject: String,
    /// The write that assumes success, the comparison, or the ordering.
    pub evidence: Option<Span>,
    /// Code elsewhere may make it right.
    pub is_doubtful: bool,
}

impl AtomicMisuse {
    pub(super) fn new(call: &Operation, misuse: Misuse, evidence: Option<NodeId>) -> Self {
        Self {
            misuse,
            span: call.body.span(call.node),
            subject: call.target().map_or("", |target| place_name(call.body, target)).into(),
            evidence: evidence.map(|node| call.body.span(node)),
            is_doubtful: false,
        }
    }
}

pub(super) fn find(frame: Frame) -> Vec<AtomicMisuse> {
    let mut parents = Vec::new();
    let mut found = Vec::new();
    for call in frame.operations() {
        let Some(Effect::CompareAndSwap(exchange)) = call.effect(frame.language()) else {
            continue;
        };
        let (Some(expected), Some(desired)) =
            (call.operand(exchange.expected), call.operand(exchange.desired))
        else {
            continue;
        };
        if parents.is_empty() {
            parents = vec![None; frame.body.len()];
            frame.body.nodes().for_each(|(id, node)| {
                node.kind.for_each_child(|child| parents[child.index()] = Some(id))
            });
        }
        if !are_alike(frame.body, expected, desired) {
            let site = Site {
                frame,
                body: frame.body,
                call,
                exchange,
                expected,
                desired,
                parents: &parents,
            };
            found.extend(site.dropped().or_else(|| site.misread()).or_else(|| site.weak()));
        }
    }
    found
}

/// Whether two expressions are the same name or literal, casts aside.
fn are_alike(body: &Body, first: NodeId, second: NodeId) -> bool {
    match (body.kind(first), body.kind(second)) {
        (Kind::Cast { value, .. }, _) => are_alike(body, *value, second),
        (_, Kind::Cast { value, .. }) => are_alike(body, first, *value),
        (Kind::Path { name: first, .. }, Kind::Path { name: second, .. }) => first == second,
        (Kind::Int { value: first, .. }, Kind::Int { value: second, .. }) => first == second,
        (Kind::Binary { op, left, right }, Kind::Binary { op: other, left: a, right: b }) => {
            op == other && are_alike(body, *left, *a) && are_alike(body, *right, *b)
        }
        _ => false,
    }
}

struct Site<'a, 'p> {
    frame: Frame<'a>,
    body: &'a Body,
    call: Operation<'a>,
    exchange: Exchange,
    expected: NodeId,
    desired: NodeId,
    parents: &'p [Option<NodeId>],
}

impl Site<'_, '_> {
    fn ancestors(&self) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.parents[self.call.node.index()], |node| {
            self.parents[node.index()]
        })
    }

    fn enclosing_loop(&self) -> Option<NodeId> {
        self.ancestors()
            .find(|&node| matches!(self.body.kind(node), Kind::Loop { .. } | Kind::ForEach { .. }))
    }

    /// If the result is dropped, the statements after it in its block.
    fn following(&self) -> Option<&[NodeId]> {
        let mut statement = self.call.node;
        for parent in self.ancestors() {
            match self.body.kind(parent) {
                Kind::Let { pattern: Pattern::Wildcard, .. } | Kind::Cast { .. } => {}
                Kind::Field { name, .. } if name == "ok" => {}
                Kind::Call { callee, .. } if *callee == statement => {}
                Kind::Block { statements, .. } => {
                    return Some(
                        &statements[statements.iter().position(|&other| other == statement)? + 1..],
                    );
                }
                _ => return None,
            }
            statement = parent;
        }
        None
    }

    /// Whether the code goes on to learn the outcome from the atomic, or from C++'s expectation.
    fn looks_again(&self, subject: &str) -> bool {
        let end = self.body.span(self.call.node).end;
        let rewrites_expected =
            self.frame.language() == crate::Language::Cpp && !self.exchange.returns_found;
        let expectation =
            if rewrites_expected { place_name(self.body, self.expected) } else { subject };
        self.body.nodes().any(|(id, node)| {
            node.span.start >= end
                && node.kind.name().is_some_and(|name| name == subject || name == expectation)
                && !self.is_overwritten(id)
        })
    }

    /// Whether the name is the target of a store, as when a lock is released.
    fn is_overwritten(&self, name: NodeId) -> bool {
        let around = std::iter::successors(Some(name), |node| self.parents[node.index()]);
        around.take_while(|&node| !matches!(self.body.kind(node), Kind::Block { .. })).any(|node| {
            let call = Operation::at(self.body, node, self.frame.language());
            call.is_some_and(|call| {
                matches!(call.effect(self.frame.language()), Some(Effect::Store | Effect::Swap))
            })
        })
    }

    fn dropped(&self) -> Option<AtomicMisuse> {
        let (following, target) = (self.following()?, self.call.target()?);
        let subject = place_name(self.body, target);
        if self.looks_again(subject) {
            return None;
        }
        let names_lock =
            mentions(subject, LOCK_WORDS) || mentions(self.frame.name(), "lock acquire");
        let is_free = is_zero(self.body, self.expected)
            || matches!(self.body.kind(self.expected), Kind::Bool(false));
        if names_lock && is_free && !mentions(self.frame.name(), "release unlock") {
            return Some(AtomicMisuse::new(
                &self.call,
                Misuse::AssumedOwnership,
                following.first().copied(),
            ));
        }
        if let Some(&write) =
            following.iter().find(|&&statement| self.writes_same_slot(statement, target))
        {
            return Some(AtomicMisuse::new(&self.call, Misuse::AssumedOwnership, Some(write)));
        }
        // Lock-free structures help a pointer along in a loop and do not care who wins.
        let is_update = self.enclosing_loop().is_none() && self.is_computed_from_expected();
        is_update.then(|| AtomicMisuse::new(&self.call, Misuse::LostUpdate, None))
    }

    /// Whether the statement stores into another array at the index that the exchange is on.
    fn writes_same_slot(&self, statement: NodeId, target: NodeId) -> bool {
        let Kind::Assign { op: None, target: written, .. } = self.body.kind(statement) else {
            return false;
        };
        let Kind::Index { index, .. } = self.body.kind(*written) else { return false };
        self.body.kind(*index).path().is_some_and(|name| refers_to(self.body, target, name))
    }

    fn is_computed_from_expected(&self) -> bool {
        let Kind::Path { name: expected, .. } = self.body.kind(self.expected) else { return false };
        let definition = self.body.nodes().find_map(|(_, node)| {
            match (&node.kind, self.body.kind(self.desired)) {
                (
                    Kind::Let { pattern: Pattern::Bind { name, .. }, value, .. },
                    Kind::Path { name: desired, .. },
                ) if name == desired => *value,
                _ => None,
            }
        });
        !is_constant(self.body, self.expected)
            && self.body.any(definition.unwrap_or(self.desired), &mut |part| {
                matches!(self.body.kind(part), Kind::Binary { .. })
                    && refers_to(self.body, part, expected)
            })
    }

    fn is_result(&self, node: NodeId) -> bool {
        let holder =
            self.ancestors().find(|&parent| !matches!(self.body.kind(parent), Kind::Cast { .. }));
        node == self.call.node
            || Some(node) == holder
            || match (holder.map(|holder| self.body.kind(holder)), self.body.kind(node)) {
                (Some(Kind::Assign { target, .. }), _) => are_alike(self.body, *target, node),
                (
                    Some(Kind::Let { pattern: Pattern::Bind { name, .. }, .. }),
                    Kind::Path { name: read, .. },
                ) => name == read,
                _ => false,
            }
    }

    /// The test, within `scope`, of whether the result equals `value`.
    fn comparison(&self, scope: NodeId, value: NodeId) -> Option<NodeId> {
        let mut found = None;
        self.body.any(scope, &mut |node| {
            if let Kind::Binary { op: BinaryOp::Eq | BinaryOp::Ne, left, right } =
                *self.body.kind(node)
                && [(left, right), (right, left)]
                    .iter()
                    .any(|&(one, other)| self.is_result(one) && are_alike(self.body, other, value))
            {
                found = Some(node);
            }
            found.is_some()
        });
        found
    }

    fn misread(&self) -> Option<AtomicMisuse> {
        // Between two constants, as in a lock, either comparison tells the outcome.
        if !self.exchange.returns_found
            || is_constant(self.body, self.desired)
            || is_constant(self.body, self.expected)
        {
            return None;
        }
        let retry = self.enclosing_loop()?;
        let comparison = self.comparison(retry, self.desired)?;
        let is_also_right = self.comparison(retry, self.expected).is_some();
        (!is_also_right)
            .then(|| AtomicMisuse::new(&self.call, Misuse::ComparedWithNew, Some(comparison)))
    }

    fn weak(&self) -> Option<AtomicMisuse> {
        if !self.exchange.is_weak {
            return None;
        }
        let may_repeat =
            self.ancestors().any(|node| matches!(self.body.kind(node), Kind::Closure { .. }))
                || self.enclosing_loop().is_some()
                || self
                    .body
                    .nodes()
                    .any(|(_, node)| matches!(node.kind, Kind::Break { label: Some(_), .. }))
                || self.frame.operations().any(|call| call.name == self.frame.name());
        if may_repeat || mentions(self.frame.name(), "weak") {
            return None;
        }
        // A function that reports the failure may be called in a loop.
        let returns = self.frame.function.and_then(|function| function.returns.as_ref());
        let name = self.frame.name();
        let may_be_retried = returns.is_some_and(|ty| ty.name() != Some("void"))
            && (mentions(name, "try cas compare exchange") || self.is_called_in_loop(name));
        let is_doubtful = may_be_retried || self.has_fallback();
        Some(AtomicMisuse {
            is_doubtful,
            ..AtomicMisuse::new(&self.call, Misuse::WeakWithoutLoop, None)
        })
    }

    /// Whether a failure leads to a slow path, or is handed on.
    fn has_fallback(&self) -> bool {
        let mut tests_success = true;
        for node in self.ancestors() {
            match self.body.kind(node) {
                Kind::Unary { op: UnaryOp::Not, .. } => tests_success ^= true,
                Kind::Field { name, .. } if name == "is_err" => tests_success ^= true,
                Kind::If { condition, then, otherwise }
                    if self.body.span(*condition).contains(self.body.span(self.call.node)) =>
                {
                    let acts = |branch| {
                        self.body.any(branch, &mut |part| {
                            matches!(
                                self.body.kind(part),
                                Kind::Call { .. } | Kind::Return(Some(_))
                            )
                        })
                    };
                    return match if tests_success { *otherwise } else { Some(*then) } {
                        Some(failure) => acts(failure),
                        None => always_leaves(self.body, *then),
                    };
                }
                Kind::Match { .. } | Kind::Let { pattern: Pattern::Bind { .. }, .. } => {
                    return true;
                }
                Kind::Block { .. } => break,
                _ => {}
            }
        }
        false
    }

    fn is_called_in_loop(&self, name: &str) -> bool {
        let mut callers =
            self.frame.file.module.functions.iter().filter_map(|caller| caller.body.as_ref());
        callers.any(|body| {
            body.nodes().any(|(id, node)| {
                matches!(node.kind, Kind::Loop { .. }) && refers_to(body, id, name)
            })
        })
    }
}
