//! Waits whose rounds cannot be followed: loops inside assembly, and workers whose calls are out of sight.

use super::operation::{Operation, always_leaves, effect_at, place_name};
use super::path::{Poll, Polling};
use super::signs::SignKind;
use super::spins::{Wait, can_end};
use super::{Frame, Walker};
use crate::ir::{BinaryOp, Kind, NodeId, UnaryOp};
use crate::library::waits::{self, BLOCKING_WORDS, Effect, Pause, REMOTE_WORDS, REPORT_WORDS};
use crate::library::words::mentions;

/// PTX that branches back to a load or a swap, in CUDA or in Triton.
pub(super) fn assembly_loop<'a>(frame: Frame<'a>, node: NodeId, text: &str) -> Option<Wait<'a>> {
    let span = frame.body.span(node);
    let template = match frame.body.kind(node) {
        Kind::Asm { template, .. } => template,
        // The IR keeps only the start of a string.
        _ if is_triton_assembly(frame, node) => text.get(span.range())?,
        _ => return None,
    };
    let (before, after) = template.rsplit_once("bra")?;
    let label = after.split(';').next()?.split_whitespace().next_back()?;
    let (_, round) = before.split_once(&format!("{label}:"))?;
    let pause = if mentions(round, "nanosleep") { Pause::Sleep } else { Pause::None };
    let how = match waits::effect_of_assembly(&round.replace("nanosleep", ""))? {
        // A loop that counts has a bound, or an address that advances.
        _ if mentions(round, "add sub") => return None,
        Effect::Load => Polling::Load,
        Effect::Swap if !mentions(round, "mov ld") => Polling::Modify,
        _ => return None,
    };
    let poll = Poll { is_remote: mentions(round, REMOTE_WORDS), ..Poll::new(how, span, "") };
    Some(Wait { poll, pause, pause_span: None, signs: Vec::new() })
}

fn is_triton_assembly(frame: Frame, node: NodeId) -> bool {
    Operation::at(frame.body, node, frame.language()).is_some_and(|call| call.is_assembly())
}

/// Whether a loop with this condition runs for ever, or until it is told to stop.
fn runs_on(frame: Frame, condition: Option<NodeId>) -> bool {
    let is_endless = |part| match frame.body.kind(part) {
        Kind::Bool(true) | Kind::Int { value: 1, .. } => Some(part) == condition,
        kind => kind.name().is_some_and(waits::is_stop_name),
    };
    condition.is_none_or(|test| frame.body.any(test, &mut { is_endless }))
}

/// For a test of whether there is anything, whether it holds when there is.
fn finds_something(frame: Frame, test: NodeId) -> Option<bool> {
    let is_nothing = |node| {
        matches!(frame.body.kind(node), Kind::Null | Kind::Int { value: 0, .. })
            || frame.body.kind(node).path() == Some("None")
    };
    match *frame.body.kind(test) {
        Kind::Unary { op: UnaryOp::Not, operand } => finds_something(frame, operand).map(|it| !it),
        Kind::Binary { op, right, .. } if is_nothing(right) => match op {
            BinaryOp::Eq | BinaryOp::Le => Some(false),
            BinaryOp::Ne | BinaryOp::Gt => Some(true),
            _ => None,
        },
        Kind::Call { callee, .. } => Some(!mentions(place_name(frame.body, callee), "empty none")),
        Kind::Path { .. } | Kind::Field { .. } | Kind::Let { .. } => Some(true),
        _ => None,
    }
}

fn is_bare_continue(frame: Frame, node: NodeId) -> bool {
    match frame.body.kind(node) {
        Kind::Block { statements, value } => {
            statements.iter().chain(value).next().is_some_and(|it| is_bare_continue(frame, *it))
        }
        kind => matches!(kind, Kind::Continue { .. }),
    }
}

impl<'a> Walker<'a, '_> {
    /// A host loop that runs until it is stopped, and may go round with nothing to do.
    pub(super) fn worker(&self, frame: Frame<'a>, node: NodeId) -> Option<Wait<'a>> {
        let Kind::Loop { condition, body, .. } = *frame.body.kind(node) else { return None };
        let Kind::Block { statements, value } = frame.body.kind(body) else { return None };
        if self.is_device || !runs_on(frame, condition) {
            return None;
        }
        let round: Vec<_> = statements.iter().chain(value).copied().collect();
        let poll = self
            .pump(frame, node, &round)
            .or_else(|| self.idle_branch(frame, node, &round, condition))?;
        let signs = vec![SignKind::Idle, SignKind::UnseenCall];
        Some(Wait { poll, pause: Pause::None, pause_span: None, signs })
    }

    /// It calls a poller on every round, and never pauses.
    fn pump(&self, frame: Frame<'a>, node: NodeId, round: &[NodeId]) -> Option<Poll<'a>> {
        let is_engine = |name| mentions(name, "progress") && !mentions(name, REPORT_WORDS);
        let poller = round
            .iter()
            .filter_map(|&statement| Operation::at(frame.body, statement, frame.language()))
            .find(|call| mentions(call.name, "poll") || is_engine(call.name))?;
        (!self.may_pause(frame, node))
            .then(|| Poll::new(Polling::Call, frame.body.span(poller.node), poller.name))
    }

    /// It passes over its work when a test finds none.
    fn idle_branch(
        &self,
        frame: Frame<'a>,
        node: NodeId,
        round: &[NodeId],
        condition: Option<NodeId>,
    ) -> Option<Poll<'a>> {
        let code = frame.body;
        let (at, test) = round.iter().enumerate().find_map(|(at, statement)| {
            let Kind::If { condition, then, otherwise: None } = *code.kind(*statement) else {
                return None;
            };
            let is_last_work = at + 1 == round.len()
                && !always_leaves(code, then)
                && code.any(then, &mut |it| matches!(code.kind(it), Kind::Call { .. }));
            let is_idle = match finds_something(frame, condition)? {
                true => is_last_work,
                false => is_bare_continue(frame, then),
            };
            is_idle.then_some((at, condition))
        })?;
        let moves_on = |part| {
            matches!(code.kind(part), Kind::Assign { op: Some(_), .. })
                || Operation::at(code, part, frame.language())
                    .is_some_and(|it| mentions(it.name, BLOCKING_WORDS))
        };
        let mut idle_path = round[..at].iter().copied().chain([test]).chain(condition);
        let is_told_to_stop =
            code.any(node, &mut |it| code.kind(it).name().is_some_and(waits::is_stop_name));
        let is_idle = !can_end(frame, node, is_told_to_stop)
            && !idle_path.any(|it| self.may_pause(frame, it) || code.any(it, &mut { moves_on }));
        is_idle.then(|| Poll::new(Polling::Call, code.span(test), ""))
    }

    /// Whether anything below the node, or in a function that it calls, gives way.
    fn may_pause(&self, frame: Frame<'a>, node: NodeId) -> bool {
        frame.body.any(node, &mut |part| {
            let call = Operation::at(frame.body, part, frame.language());
            matches!(frame.body.kind(part), Kind::Unary { op: UnaryOp::Await, .. } | Kind::Yield(_))
                || matches!(effect_at(frame, part), Some(Effect::Pause(it)) if it > Pause::Hint)
                || call.filter(|_| frame.depth == 0).is_some_and(|call| {
                    let callees = self.callees(frame, &call);
                    self.is_backoff(&call)
                        || callees.iter().any(|callee| self.may_pause(callee.frame, callee.root))
                })
        })
    }
}
