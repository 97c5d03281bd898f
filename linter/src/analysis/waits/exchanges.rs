//! Compare-and-swaps whose result is dropped or misread.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Frame;
use super::Ranked;
use super::operation::{
    Operation, always_leaves, are_alike, is_constant, is_zero, place_name, refers_to,
};
use crate::Span;
use crate::analysis::rank::Sign;
use crate::ir::{BinaryOp, Body, Kind, NodeId, Pattern, UnaryOp};
use crate::library::waits::{Effect, Exchange, LOCK_WORDS};
use crate::library::words::mentions;

/// How many statements after a dropped result, and how many nodes around a retry, are searched.
const STATEMENT_REACH: usize = 16;
const NODE_REACH: usize = 256;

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
    pub(super) fn new(call: &Operation, misuse: Misuse, evidence: Option<NodeId>) -> Ranked<Self> {
        let span = call.body.span(call.node);
        let site = Self {
            misuse,
            span,
            subject: call.target().map_or("", |target| place_name(call.body, target)).into(),
            evidence: evidence.map(|node| call.body.span(node)),
            is_doubtful: false,
        };
        Ranked { site, signs: vec![(Sign::Races, span)] }
    }
}

/// The names that the file's loops mention.
type Repeated<'a> = OnceCell<FxHashSet<&'a str>>;

pub(super) fn find<'a>(frame: Frame<'a>, repeated: &Repeated<'a>) -> Vec<Ranked<AtomicMisuse>> {
    let (body, outline) = (frame.body, OnceCell::new());
    let misuse = |call: Operation<'a>| {
        let Effect::CompareAndSwap(exchange) = call.effect(frame.language())? else { return None };
        let (expected, desired) =
            (call.operand(exchange.expected)?, call.operand(exchange.desired)?);
        if are_alike(body, expected, desired) {
            return None;
        }
        let outline = outline.get_or_init(|| Outline::new(frame));
        let site = Site { frame, body, call, exchange, expected, desired, outline };
        site.dropped().or_else(|| site.misread()).or_else(|| site.weak(repeated))
    };
    frame.operations().filter_map(misuse).collect()
}

/// What every exchange in a function asks of it, worked out once.
struct Outline<'a> {
    parents: Vec<Option<NodeId>>,
    /// Where each name is last used, other than in a store, as when a lock is released.
    last_reads: FxHashMap<&'a str, u32>,
    /// It has a `goto`, or calls itself.
    may_repeat: bool,
}

impl<'a> Outline<'a> {
    fn new(frame: Frame<'a>) -> Self {
        let (mut parents, mut is_stored) =
            (vec![None; frame.body.len()], vec![false; frame.body.len()]);
        let (mut last_reads, mut may_repeat) = (FxHashMap::default(), false);
        for (id, node) in frame.body.nodes().rev() {
            let call = Operation::at(frame.body, id, frame.language());
            let effect = call.as_ref().and_then(|call| call.effect(frame.language()));
            let stores = matches!(effect, Some(Effect::Store | Effect::Swap))
                || is_stored[id.index()] && !matches!(node.kind, Kind::Block { .. });
            node.kind.for_each_child(|it| {
                (parents[it.index()], is_stored[it.index()]) = (Some(id), stores)
            });
            if let Some(name) = node.kind.name().filter(|_| !stores) {
                let last = last_reads.entry(name).or_default();
                *last = node.span.start.max(*last);
            }
            may_repeat |= matches!(node.kind, Kind::Break { label: Some(_), .. })
                || call.is_some_and(|call| call.name == frame.name());
        }
        Self { parents, last_reads, may_repeat }
    }
}

/// The names inside the loops of the frame's file.
fn repeated_names<'a>(frame: Frame<'a>) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for body in frame.file.module.functions.iter().filter_map(|it| it.body.as_ref()) {
        let mut outermost = Span::default();
        for (_, node) in body.nodes().rev() {
            if outermost.contains(node.span) {
                names.extend(node.kind.name());
            } else if matches!(node.kind, Kind::Loop { .. }) {
                outermost = node.span;
            }
        }
    }
    names
}

struct Site<'a, 'p> {
    frame: Frame<'a>,
    body: &'a Body,
    call: Operation<'a>,
    exchange: Exchange,
    expected: NodeId,
    desired: NodeId,
    outline: &'p Outline<'a>,
}

impl<'a> Site<'a, '_> {
    fn ancestors(&self) -> impl Iterator<Item = NodeId> {
        let parents = &self.outline.parents;
        std::iter::successors(parents[self.call.node.index()], |node| parents[node.index()])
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
                    let after = &statements[statements.binary_search(&statement).ok()? + 1..];
                    return Some(&after[..after.len().min(STATEMENT_REACH)]);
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
        let is_read = |name| self.outline.last_reads.get(name).is_some_and(|&at| at >= end);
        is_read(subject) || is_read(expectation)
    }

    fn dropped(&self) -> Option<Ranked<AtomicMisuse>> {
        let (following, target) = (self.following()?, self.call.target()?);
        let subject = place_name(self.body, target);
        if self.looks_again(subject) {
            return None;
        }
        let names_lock =
            mentions(subject, LOCK_WORDS) || mentions(self.frame.name(), "lock acquire");
        let is_free = is_zero(self.body, self.expected)
            || matches!(self.body.kind(self.expected), Kind::Bool(false));
        // What the function clears again afterwards, it has used as a lock.
        let clears = |statement: &NodeId| {
            Operation::at(self.body, *statement, self.frame.language()).is_some_and(|call| {
                call.effect(self.frame.language()) == Some(Effect::Store)
                    && place_name(self.body, *statement) == subject
            })
        };
        if (names_lock || following.iter().skip(1).any(clears))
            && is_free
            && !mentions(self.frame.name(), "release unlock")
        {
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
        let desired = self.body.kind(self.desired).path();
        let definition = desired.and_then(|name| self.frame.local(name, self.call.node)?.1);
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
        let (scope, at) = (self.body.span(scope), self.call.node.index());
        let nearby = self.body.nodes_in(at.saturating_sub(NODE_REACH)..at + NODE_REACH);
        let compares = |one, other| are_alike(self.body, other, value) && self.is_result(one);
        nearby.filter(|(_, node)| scope.contains(node.span)).find_map(|(id, node)| {
            match node.kind {
                Kind::Binary { op: BinaryOp::Eq | BinaryOp::Ne, left, right } => {
                    (compares(left, right) || compares(right, left)).then_some(id)
                }
                _ => None,
            }
        })
    }

    fn misread(&self) -> Option<Ranked<AtomicMisuse>> {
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

    fn weak(&self, repeated: &Repeated<'a>) -> Option<Ranked<AtomicMisuse>> {
        if !self.exchange.is_weak {
            return None;
        }
        let may_repeat =
            self.ancestors().any(|node| matches!(self.body.kind(node), Kind::Closure { .. }))
                || self.enclosing_loop().is_some()
                || self.outline.may_repeat;
        if may_repeat || mentions(self.frame.name(), "weak") {
            return None;
        }
        // A function that reports the failure may be called in a loop.
        let returns = self.frame.function.and_then(|function| function.returns.as_ref());
        let name = self.frame.name();
        let may_be_retried = returns.is_some_and(|ty| ty.name() != Some("void"))
            && (mentions(name, "try cas compare exchange")
                || repeated.get_or_init(|| repeated_names(self.frame)).contains(name));
        let mut found = AtomicMisuse::new(&self.call, Misuse::WeakWithoutLoop, None);
        let doubts =
            [(may_be_retried, Sign::MayBeRetried), (self.has_fallback(), Sign::HasFallback)];
        let doubts: Vec<(Sign, Span)> =
            doubts.iter().filter(|it| it.0).map(|it| (it.1, found.site.span)).collect();
        found.site.is_doubtful = !doubts.is_empty();
        found.signs.extend(doubts);
        Some(found)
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
}
