//! Waits whose rounds cannot be followed: loops inside assembly, and loops around a poller.

use super::operation::{Operation, effect_at};
use super::path::{Poll, Polling};
use super::signs::SignKind;
use super::spins::Wait;
use super::{Frame, Walker};
use crate::ir::{Kind, NodeId, UnaryOp};
use crate::library::waits::{self, Effect, Pause, REMOTE_WORDS, REPORT_WORDS};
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

impl<'a> Walker<'a, '_> {
    /// A host loop that runs until it is stopped, calls a poller on every round and never pauses.
    pub(super) fn pump(&self, frame: Frame<'a>, node: NodeId) -> Option<Wait<'a>> {
        let Kind::Loop { condition, body, .. } = *frame.body.kind(node) else { return None };
        let Kind::Block { statements, value } = frame.body.kind(body) else { return None };
        let runs_on = |part| match frame.body.kind(part) {
            Kind::Bool(_) | Kind::Int { .. } => Some(part) == condition,
            kind => kind.name().is_some_and(waits::is_stop_name),
        };
        let is_engine = |name| mentions(name, "progress") && !mentions(name, REPORT_WORDS);
        let poller = (statements.iter().chain(value))
            .filter_map(|&statement| Operation::at(frame.body, statement, frame.language()))
            .find(|call| mentions(call.name, "poll") || is_engine(call.name))?;
        let is_pump = !self.is_device
            && condition.is_none_or(|test| frame.body.any(test, &mut { runs_on }))
            && !self.may_pause(frame, node);
        is_pump.then(|| Wait {
            poll: Poll::new(Polling::Call, frame.body.span(poller.node), poller.name),
            pause: Pause::None,
            pause_span: None,
            signs: vec![SignKind::Idle, SignKind::UnseenCall],
        })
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
