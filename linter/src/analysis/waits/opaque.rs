//! Waits whose rounds cannot be followed: loops inside assembly, and workers whose calls are out of sight.

use super::control::Jump;
use super::operation::{Operation, always_leaves, effect_at, place_name, refers_to};
use super::path::{Path, Poll, Polling};
use super::skips::finds_something;
use super::spins::Wait;
use super::{Frame, Walker};
use crate::analysis::rank::Sign;
use crate::ir::{Kind, NodeId, UnaryOp};
use crate::library::waits::{
    self, BLOCKING_WORDS, Effect, Pause, REMOTE_WORDS, REPORT_WORDS, TASK_WORDS,
};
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
fn runs_on(frame: Frame, condition: Option<NodeId>, body: NodeId) -> bool {
    let is_endless = |part| match frame.body.kind(part) {
        Kind::Bool(true) | Kind::Int { value: 1, .. } => Some(part) == condition,
        // Only another thread changes a flag that the loop never names.
        Kind::Path { name, .. }
            if Some(part) == condition
                && !frame.is_interpreted()
                && !refers_to(frame.body, body, name) =>
        {
            true
        }
        kind => kind.name().is_some_and(waits::is_stop_name),
    };
    condition.is_none_or(|test| frame.body.any(test, &mut { is_endless }))
}

impl<'a> Walker<'a, '_> {
    /// A host loop that may go round with nothing to do.
    pub(super) fn worker(&self, frame: Frame<'a>, node: NodeId) -> Option<Wait<'a>> {
        let Kind::Loop { condition, body, .. } = *frame.body.kind(node) else { return None };
        if self.is_device {
            return None;
        }
        let round: Vec<_> = match frame.body.kind(body) {
            Kind::Block { statements, value } => statements.iter().chain(value).copied().collect(),
            _ => vec![body],
        };
        let awaited = condition.and_then(|it| {
            self.sweep(frame, node, it).or_else(|| self.asks_again(frame, it, &round))
        });
        let (poll, signs) = match awaited {
            Some(poll) => (poll, vec![Sign::UnseenCall]),
            None if runs_on(frame, condition, body) => {
                let poll = self
                    .pump(frame, node, &round)
                    .or_else(|| self.idle_branch(frame, node))
                    .or_else(|| self.glances(frame, node, &round))?;
                let doubt = (poll.how != Polling::Read).then_some(Sign::UnseenCall);
                (poll, [Sign::Idle].into_iter().chain(doubt).collect())
            }
            None => return None,
        };
        Some(Wait { poll, pause: Pause::None, pause_span: None, signs })
    }

    /// It goes over its tasks until none is left, and asks each whether it has finished.
    fn sweep(&self, frame: Frame<'a>, node: NodeId, condition: NodeId) -> Option<Poll<'a>> {
        let code = frame.body;
        let tasks = match *code.kind(condition) {
            Kind::Unary { op: UnaryOp::Not, operand }
                if effect_at(frame, operand) == Some(Effect::IsEmpty) =>
            {
                operand
            }
            Kind::Path { .. } | Kind::Field { .. } if frame.is_interpreted() => condition,
            _ => return None,
        };
        let mut status = None;
        let gives_way = code.any(node, &mut |part| {
            let name = Operation::at(code, part, frame.language()).map_or("", |it| it.name);
            match effect_at(frame, part) {
                Some(Effect::Status) if mentions(name, TASK_WORDS) => status = Some(part),
                // These return at once for a task that has finished.
                Some(Effect::Pause(_)) if mentions(name, "join get result") => {}
                _ => {
                    return self.gives_way(frame, part)
                        || matches!(code.kind(part), Kind::Break { .. } | Kind::Return(_));
                }
            }
            false
        });
        let status = status.filter(|_| !gives_way && !self.is_settled)?;
        Some(Poll::new(Polling::Load, code.span(status), place_name(code, tasks)))
    }

    /// All that it does is to ask the same question, until there is an answer.
    fn asks_again(
        &self,
        frame: Frame<'a>,
        condition: NodeId,
        round: &[NodeId],
    ) -> Option<Poll<'a>> {
        let code = frame.body;
        let Kind::Assign { op: None, target, value } = *code.kind(*round.first()?) else {
            return None;
        };
        let (call, answer) =
            (Operation::at(code, value, frame.language())?, place_name(code, target));
        let is_question = mentions(call.name, "get find lookup fetch query poll")
            && !mentions(call.name, BLOCKING_WORDS);
        let waits = round.len() == 1
            && is_question
            && finds_something(frame, condition) == Some(false)
            && refers_to(code, condition, answer)
            && !refers_to(code, value, answer)
            && !self.may_pause(frame, value);
        waits.then(|| Poll::new(Polling::Call, code.span(value), place_name(code, value)))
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

    /// Between other calls it looks for input without waiting, and nothing in it is known to block.
    fn glances(&self, frame: Frame<'a>, node: NodeId, round: &[NodeId]) -> Option<Poll<'a>> {
        let poll = round.iter().find_map(|statement| {
            let mut alone = Walker::new(self.context, frame, node);
            let mut ends = alone.run(frame, *statement, Path::default());
            ends.extend(alone.catch(0, |jump| matches!(jump, Jump::Continue(_))));
            ends.iter().find_map(|(path, _)| {
                path.poll.filter(|it| it.how == Polling::Transfer && !it.may_block)
            })
        })?;
        // What is awaited may be ready at once.
        let blocks = frame.body.any(node, &mut |part| match Operation::at(
            frame.body,
            part,
            frame.language(),
        ) {
            Some(call) => {
                self.gives_way(frame, part)
                    || mentions(call.name, "tick timeout select notified changed read accept")
            }
            None => matches!(frame.body.kind(part), Kind::Yield(_) | Kind::Opaque(_)),
        });
        let leaves = round.iter().any(|it| always_leaves(frame.body, *it));
        (!blocks && !leaves && !self.is_settled).then_some(poll)
    }

    /// Whether anything below the node, or in a function that it calls, gives way.
    fn may_pause(&self, frame: Frame<'a>, node: NodeId) -> bool {
        frame.body.any(node, &mut |part| self.gives_way(frame, part))
    }

    pub(super) fn gives_way(&self, frame: Frame<'a>, part: NodeId) -> bool {
        let call = Operation::at(frame.body, part, frame.language());
        matches!(frame.body.kind(part), Kind::Unary { op: UnaryOp::Await, .. } | Kind::Yield(_))
            || matches!(effect_at(frame, part), Some(Effect::Pause(it)) if it > Pause::Hint)
            || call.filter(|_| frame.depth == 0).is_some_and(|call| {
                let callees = self.callees(frame, &call);
                self.is_backoff(&call)
                    || callees.iter().any(|callee| self.may_pause(callee.frame, callee.root))
            })
    }
}
