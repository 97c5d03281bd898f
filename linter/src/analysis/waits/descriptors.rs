//! Sockets and files that refuse a read or a write instead of blocking.

use super::Frame;
use super::operation::{Operation, is_zero};
use crate::ir::{Body, Kind, NodeId, Pattern};
use crate::library::waits::REFUSALS;
use crate::library::words::{last_segment, mentions};

pub(super) fn is_refusal(name: &str) -> bool {
    REFUSALS.split(' ').any(|error| error == last_segment(name))
}

pub(super) fn matches_refusal(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Variant { name, fields } => {
            is_refusal(name) || fields.iter().any(|(_, field)| matches_refusal(field))
        }
        Pattern::Either(choices) => choices.iter().any(matches_refusal),
        _ => false,
    }
}

/// Whether the loop handles an error that means "try again".
pub(super) fn handles_refusal(frame: Frame, node: NodeId, text: &str) -> bool {
    frame.body.any(node, &mut |part| match frame.body.kind(part) {
        // The IR does not keep the types that a handler catches.
        Kind::Try { .. } if frame.is_interpreted() => {
            let lines = text.get(frame.body.span(part).range()).unwrap_or_default().lines();
            let code = lines.filter_map(|line| line.split('#').next());
            code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric())).any(is_refusal)
        }
        Kind::Match { arms, .. } => arms.iter().any(|arm| matches_refusal(&arm.pattern)),
        kind => kind.name().is_some_and(is_refusal),
    })
}

/// Whether the frame's file tells a descriptor not to block. One with a timeout gives the same errors.
pub(super) fn sets_nonblocking(frame: Frame) -> bool {
    let sets = |body: &Body, node| match Operation::at(body, node, frame.language()) {
        Some(call) => call.args.last().is_some_and(|last| match call.name {
            "set_nonblocking" => matches!(body.kind(last.value), Kind::Bool(true)),
            "setblocking" | "set_blocking" | "settimeout" => {
                is_zero(body, last.value) || matches!(body.kind(last.value), Kind::Bool(false))
            }
            _ => false,
        }),
        None => body.kind(node).name().is_some_and(|name| mentions(name, "nonblock")),
    };
    let mut bodies = frame.file.module.functions.iter().filter_map(|it| it.body.as_ref());
    bodies.any(|body| body.nodes().any(|(node, _)| sets(body, node)))
}
