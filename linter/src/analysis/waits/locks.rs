//! Spin locks that are taken or released without ordering the memory that they protect.

use super::Frame;
use super::exchanges::{AtomicMisuse, Misuse};
use super::operation::{Operation, is_constant, is_zero, place_name};
use crate::ir::{Kind, NodeId, UnaryOp};
use crate::library::waits::{self, Effect, LOCK_WORDS};
use crate::library::words::mentions;

pub(super) fn find(frame: Frame) -> Vec<AtomicMisuse> {
    let relaxed = frame.operations().filter_map(|call| {
        let (ordering, _) = call.ordering().filter(|(_, name)| mentions(name, "relaxed"))?;
        Some(AtomicMisuse::new(&call, role(frame, &call)?, Some(ordering)))
    });
    let mut found: Vec<_> = relaxed.collect();
    for misuse in [Misuse::RelaxedAcquire, Misuse::RelaxedRelease] {
        if found.iter().any(|it| it.misuse == misuse) && is_ordered_otherwise(frame, misuse) {
            found.retain(|it| it.misuse != misuse);
        }
    }
    found
}

/// Whether a fence, or another atomic operation, supplies the order.
fn is_ordered_otherwise(frame: Frame, misuse: Misuse) -> bool {
    let wanted =
        if misuse == Misuse::RelaxedAcquire { "acquire acq seq" } else { "release rel seq" };
    frame.operations().any(|call| {
        call.effect(frame.language()).or_else(|| waits::effect_by_name(call.name))
            == Some(Effect::Fence)
            || call.ordering().is_some_and(|(_, name)| mentions(name, wanted))
    })
}

/// Whether the operation takes a lock or releases one.
fn role(frame: Frame, call: &Operation) -> Option<Misuse> {
    let (body, function) = (frame.body, frame.name());
    let subject = place_name(body, call.target()?);
    let is_lock_word = waits::ends_with_any(subject, LOCK_WORDS);
    let is_lock_state =
        mentions(frame.owner(), LOCK_WORDS) && mentions(subject, "state flag inner word held self");
    let is_lock = is_lock_word || is_lock_state;
    let is_clear = |node| {
        is_zero(body, node)
            || matches!(body.kind(node), Kind::Bool(false))
            || mentions(place_name(body, node), "unlocked free")
    };
    let is_unlocking = mentions(function, "unlock release drop") || function.starts_with('~');
    let value = call
        .operand(0)
        .filter(|&value| call.ordering().is_none_or(|(ordering, _)| ordering != value));
    // A lock's word may also record who is waiting, which protects nothing.
    if body.any(call.node, &mut |part| {
        mentions(place_name(body, part), "parked waiter waiters waiting")
    }) {
        return None;
    }
    match call.effect(frame.language())? {
        Effect::Store | Effect::Swap if value.map_or(call.name.contains("clear"), is_clear) => {
            // Setting up a lock that nobody holds releases nothing.
            (is_lock && (is_unlocking || takes_lock_before(frame, call, subject)))
                .then_some(Misuse::RelaxedRelease)
        }
        Effect::Count | Effect::Swap if is_unlocking => is_lock.then_some(Misuse::RelaxedRelease),
        Effect::CompareAndSwap(exchange) if is_unlocking => {
            (is_lock && is_clear(call.operand(exchange.desired)?)).then_some(Misuse::RelaxedRelease)
        }
        Effect::CompareAndSwap(exchange) => {
            let takes = is_clear(call.operand(exchange.expected)?)
                && is_constant(body, call.operand(exchange.desired)?);
            let locks = mentions(function, "lock") && !mentions(function, "free");
            ((is_lock && (takes || locks)) || (takes && is_waited_for(frame, call.node)))
                .then_some(Misuse::RelaxedAcquire)
        }
        Effect::Swap
            if !call.name.starts_with("fetch")
                && value.is_none_or(|value| is_constant(body, value)) =>
        {
            (is_lock || is_waited_for(frame, call.node)).then_some(Misuse::RelaxedAcquire)
        }
        _ => None,
    }
}

fn takes_lock_before(frame: Frame, release: &Operation, subject: &str) -> bool {
    frame.operations().take_while(|call| call.node < release.node).any(|call| {
        matches!(call.effect(frame.language()), Some(Effect::Swap | Effect::CompareAndSwap(_)))
            && call.target().is_some_and(|target| place_name(frame.body, target) == subject)
    })
}

/// Whether a loop's whole condition is the failure of this operation.
fn is_waited_for(frame: Frame, operation: NodeId) -> bool {
    frame.body.nodes_from(operation).iter().any(|node| {
        let Kind::Loop { condition: Some(mut test), .. } = node.kind else { return false };
        while test != operation {
            test = match frame.body.kind(test) {
                Kind::Unary { op: UnaryOp::Not, operand: inner }
                | Kind::Call { callee: inner, .. }
                | Kind::Field { base: inner, .. } => *inner,
                Kind::Binary { left, right, .. } if is_constant(frame.body, *right) => *left,
                _ => return false,
            };
        }
        true
    })
}
