//! Spin locks that are taken or released without ordering the memory that they protect.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::Frame;
use super::Ranked;
use super::exchanges::{AtomicMisuse, Misuse};
use super::operation::{Operation, effect_at, is_constant, is_zero, place_name};
use crate::ir::{Kind, NodeId, UnaryOp};
use crate::library::waits::{self, Effect, LOCK_WORDS};
use crate::library::words::mentions;

pub(super) fn find(frame: Frame) -> Vec<Ranked<AtomicMisuse>> {
    let (mut found, mut taken, awaited) = (Vec::new(), FxHashSet::default(), OnceCell::new());
    for call in frame.operations() {
        let Some(subject) = call.target().map(|it| place_name(frame.body, it)) else { continue };
        if let Some((ordering, _)) = call.ordering().filter(|(_, name)| mentions(name, "relaxed")) {
            let is_awaited = awaited.get_or_init(|| awaited_nodes(frame)).contains(&call.node);
            let misuse = role(frame, &call, taken.contains(subject), is_awaited);
            found.extend(misuse.map(|misuse| AtomicMisuse::new(&call, misuse, Some(ordering))));
        }
        if matches!(call.effect(frame.language()), Some(Effect::Swap | Effect::CompareAndSwap(_))) {
            taken.insert(subject);
        }
    }
    for misuse in [Misuse::RelaxedAcquire, Misuse::RelaxedRelease] {
        if found.iter().any(|it| it.site.misuse == misuse) && is_ordered_otherwise(frame, misuse) {
            found.retain(|it| it.site.misuse != misuse);
        }
    }
    found
}

/// Whether a fence, or another atomic operation, supplies the order.
fn is_ordered_otherwise(frame: Frame, misuse: Misuse) -> bool {
    let wanted =
        if misuse == Misuse::RelaxedAcquire { "acquire acq seq" } else { "release rel seq" };
    frame.operations().any(|call| {
        effect_at(frame, call.node) == Some(Effect::Fence)
            || call.ordering().is_some_and(|(_, name)| mentions(name, wanted))
    })
}

/// Whether the operation takes a lock or releases one. The function may have swapped its target
/// before, and a loop may repeat it until it succeeds.
fn role(frame: Frame, call: &Operation, was_taken: bool, is_awaited: bool) -> Option<Misuse> {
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
            ((is_lock && is_unlocking) || ((is_lock || call.name.contains("clear")) && was_taken))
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
            ((is_lock && (takes || locks)) || (takes && is_awaited))
                .then_some(Misuse::RelaxedAcquire)
        }
        Effect::Swap
            if !call.name.starts_with("fetch")
                && value.is_none_or(|value| is_constant(body, value)) =>
        {
            (is_lock || is_awaited).then_some(Misuse::RelaxedAcquire)
        }
        _ => None,
    }
}

/// The operations whose failure is a loop's whole condition, and the nodes around them.
fn awaited_nodes(frame: Frame) -> FxHashSet<NodeId> {
    let inner = |&test: &NodeId| match *frame.body.kind(test) {
        Kind::Unary { op: UnaryOp::Not, operand: inner }
        | Kind::Call { callee: inner, .. }
        | Kind::Field { base: inner, .. } => Some(inner),
        Kind::Binary { left, right, .. } if is_constant(frame.body, right) => Some(left),
        _ => None,
    };
    let conditions = frame.body.nodes().filter_map(|(_, node)| match node.kind {
        Kind::Loop { condition, .. } => condition,
        _ => None,
    });
    conditions.flat_map(|test| std::iter::successors(Some(test), inner)).collect()
}
