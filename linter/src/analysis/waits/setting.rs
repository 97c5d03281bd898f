//! The signs that the code around a wait gives: its names and its other operations.

use super::Frame;
use super::operation::{Operation, effect_at, place_name, refers_to};
use super::path::{Poll, Polling};
use crate::Span;
use crate::analysis::rank::Sign;
use crate::ir::{Kind, Node, NodeId};
use crate::library::waits::{
    BARRIER_WORDS, COLLECTIVE_WORDS, Effect, LOCK_WORDS, PRIMITIVE_METHODS, PRIMITIVE_WORDS,
    ends_with_any, is_block_barrier,
};
use crate::library::words::mentions;

/// How many nodes before and after a loop are searched for the thread's own signal.
const SIGNAL_REACH: usize = 400;

pub(super) fn signs(frame: Frame, node: NodeId, head: Span, poll: Poll) -> Vec<(Sign, Span)> {
    let named = frame.function.map_or(head, |function| function.name_span);
    let names = |words| mentions(frame.name(), words) || mentions(frame.owner(), words);
    let is_on_memory = !poll.is_stage && poll.how != Polling::Transfer;
    let signal = own_signal(frame, node, poll).filter(|_| is_on_memory && !poll.is_stop_flag);
    let is_lock_word = ends_with_any(poll.subject, LOCK_WORDS);
    let takes_lock = match poll.how {
        _ if poll.only_reads || poll.is_ticket || poll.is_stale => false,
        // A mutex of the host could block instead.
        Polling::TryLock | Polling::Transfer => frame.is_device(),
        Polling::Modify => {
            frame.is_device() || is_lock_word || signal.is_some() || names("acquire enter")
        }
        Polling::Read | Polling::Call | Polling::Load => is_lock_word,
    };
    let is_barrier = names(BARRIER_WORDS)
        || mentions(poll.subject, BARRIER_WORDS)
        || frame.is_device() && names("sync");
    let file = frame.file.path.file_name().unwrap_or_default().to_string_lossy();
    let is_collective = names(COLLECTIVE_WORDS)
        || is_on_memory && mentions(&file, COLLECTIVE_WORDS)
        || is_on_memory && is_among_ranks(frame, node);
    let is_primitive = is_in_lock(frame)
        || names("semaphore")
        || ends_with_any(frame.owner(), PRIMITIVE_WORDS)
            && mentions(frame.name(), PRIMITIVE_METHODS);
    let meeting = match signal {
        _ if takes_lock => Some((Sign::TakesLock, poll.span)),
        _ if is_barrier => Some((Sign::Barrier, named)),
        Some(span) if span.start < head.start => Some((Sign::Barrier, span)),
        Some(span) if !frame.is_interpreted() => Some((Sign::Handshake, span)),
        _ if is_collective => Some((Sign::Handshake, named)),
        _ if poll.is_remote => None,
        _ => block_barrier_after(frame, node).map(|span| (Sign::Barrier, span)),
    };

    (meeting.into_iter()).chain(is_primitive.then_some((Sign::Primitive, named))).collect()
}

pub(super) fn is_in_lock(frame: Frame) -> bool {
    [frame.name(), frame.owner()].iter().any(|it| mentions(it, LOCK_WORDS) || mentions(it, "once"))
}

/// Where the rest of the block waits for the thread that polls, if only fences come between.
fn block_barrier_after(frame: Frame, node: NodeId) -> Option<Span> {
    for (id, next) in frame.body.nodes_in(node.index() + 1..node.index() + SIGNAL_REACH) {
        match Operation::at(frame.body, id, frame.language()) {
            Some(call) if is_block_barrier(call.name) => return Some(next.span),
            Some(_) if effect_at(frame, id) != Some(Effect::Fence) => break,
            None if matches!(next.kind, Kind::Assign { op: None, .. } | Kind::Let { .. }) => break,
            _ => {}
        }
    }
    None
}

/// Whether the loop names a rank. On the host, ranks that share memory run in step anywhere near it.
fn is_among_ranks(frame: Frame, node: NodeId) -> bool {
    let whole = frame.body.span(node);
    nearby(frame, node).any(|(_, other)| {
        other.kind.name().is_some_and(|name| mentions(name, "rank ranks"))
            && (whole.contains(other.span) || !frame.is_device())
    })
}

pub(super) fn nearby<'a>(
    frame: Frame<'a>,
    node: NodeId,
) -> impl Iterator<Item = (NodeId, &'a Node)> {
    frame.body.nodes_in(node.index().saturating_sub(SIGNAL_REACH)..node.index() + SIGNAL_REACH)
}

/// The nearest write, outside the loop, to what the loop polls: the thread's own arrival or answer.
fn own_signal(frame: Frame, node: NodeId, poll: Poll) -> Option<Span> {
    let (body, whole) = (frame.body, frame.body.span(node));
    let mut outside = nearby(frame, node).filter(|(_, it)| !whole.contains(it.span));
    let signal = outside.find(|(id, other)| {
        let signals =
            || matches!(effect_at(frame, *id), Some(Effect::Count | Effect::Store | Effect::Swap));
        let target = match &other.kind {
            Kind::Assign { target, .. } if !frame.is_interpreted() => {
                Some(*target).filter(|&target| body.kind(target).path().is_none())
            }
            Kind::Asm { inputs, .. } if signals() => inputs.first().copied(),
            Kind::Call { .. } if signals() => Operation::at(body, *id, frame.language())
                .filter(|call| !call.adds_nothing())
                .and_then(|call| call.target()),
            _ => None,
        };
        target.map(|target| place_name(body, target)).is_some_and(|name| {
            name == poll.subject || frame.is_device() && refers_to(body, node, name)
        })
    });
    signal.map(|(_, found)| found.span)
}
