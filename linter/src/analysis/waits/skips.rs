//! Rounds of a loop that pass over its work when a test finds none.

use super::operation::{Operation, always_leaves, effect_at, place_name, refers_to};
use super::path::{Poll, Polling};
use super::spins::can_end;
use super::{Frame, Walker};
use crate::ir::{BinaryOp, Kind, NodeId, Pattern, UnaryOp};
use crate::library::waits::{self, ASKING_WORDS, BLOCKING_WORDS, Effect};
use crate::library::words::{last_segment, mentions};

/// For a test of whether there is anything, or any room, whether it holds when there is.
pub(super) fn finds_something(frame: Frame, test: NodeId) -> Option<bool> {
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
        Kind::Binary { op: BinaryOp::Lt, left, .. }
            if matches!(frame.body.kind(left), Kind::Call { .. }) =>
        {
            Some(false)
        }
        Kind::Call { callee, .. } => {
            Some(!mentions(place_name(frame.body, callee), "empty none full"))
        }
        Kind::Path { .. } | Kind::Field { .. } | Kind::Let { .. } => Some(true),
        _ => None,
    }
}

/// The field or the element that a test reads, which another thread may write.
fn shared_state(frame: Frame<'_>, test: NodeId) -> Option<&str> {
    let (code, mut name) = (frame.body, None);
    code.any(test, &mut |part| {
        if matches!(code.kind(part), Kind::Field { .. } | Kind::Index { .. }) {
            name = Some(place_name(code, part));
        }
        name.is_some()
    });
    name
}

/// Whether the branch goes on to the next round at once. The last of a round needs no `continue`.
fn does_nothing(frame: Frame, branch: Option<NodeId>, is_last: bool) -> bool {
    match branch.map(|it| frame.body.kind(it)) {
        Some(Kind::Block { statements, value }) => {
            does_nothing(frame, statements.iter().chain(value).next().copied(), is_last)
        }
        Some(Kind::Tuple(parts)) => is_last && parts.is_empty(),
        Some(kind) => matches!(kind, Kind::Continue { .. }),
        None => is_last,
    }
}

/// The test that leads past the work. `passed` gets what runs on the way there.
fn skipping_test(
    frame: Frame,
    node: NodeId,
    is_last: bool,
    passed: &mut Vec<NodeId>,
) -> Option<NodeId> {
    let code = frame.body;
    let has_call = |part| code.any(part, &mut |it| matches!(code.kind(it), Kind::Call { .. }));
    match code.kind(node) {
        Kind::Block { statements, value } => {
            let last = statements.iter().chain(value).next_back();
            let mut parts = statements.iter().chain(value);
            parts.find_map(|it| skipping_test(frame, *it, is_last && Some(it) == last, passed))
        }
        Kind::Try { body, .. } => skipping_test(frame, *body, is_last, passed),
        &Kind::Let { value: Some(value), otherwise: Some(otherwise), .. } => {
            passed.push(value);
            does_nothing(frame, Some(otherwise), false).then_some(value)
        }
        Kind::Match { value, arms } => {
            passed.push(*value);
            let is_idle = arms.iter().any(|arm| {
                matches!(&arm.pattern, Pattern::Variant { name, .. } if last_segment(name) == "None")
                    && does_nothing(frame, Some(arm.body), is_last)
            });
            is_idle.then_some(*value)
        }
        &Kind::If { condition, then, otherwise } => {
            passed.push(condition);
            let is_length = |it| effect_at(frame, it) == Some(Effect::Length);
            let is_idle = match finds_something(frame, condition) {
                _ if code.any(condition, &mut { is_length })
                    && otherwise.is_some_and(|it| does_nothing(frame, Some(it), false)) =>
                {
                    true
                }
                Some(true) => {
                    does_nothing(frame, otherwise, is_last)
                        && !always_leaves(code, then)
                        && has_call(then)
                }
                Some(false) => does_nothing(frame, Some(then), is_last && otherwise.is_some()),
                None => false,
            };
            if is_idle {
                return Some(condition);
            }
            // Only a setting, such as `if self.is_threaded`, leads to the same branch on every round.
            let is_setting = matches!(code.kind(condition), Kind::Field { .. } | Kind::Path { .. });
            let mut inside = passed.clone();
            let test = is_setting.then(|| skipping_test(frame, then, false, &mut inside)).flatten();
            match test {
                Some(_) => *passed = inside,
                None => passed.extend(otherwise),
            }
            test
        }
        _ => {
            passed.push(node);
            None
        }
    }
}

impl<'a> Walker<'a, '_> {
    /// The test by which a round skips its work. It is a `Read` if all that leads there is in sight.
    pub(super) fn idle_branch(&self, frame: Frame<'a>, node: NodeId) -> Option<Poll<'a>> {
        let code = frame.body;
        let Kind::Loop { condition, body, .. } = *code.kind(node) else { return None };
        let mut passed = Vec::from_iter(condition);
        let test = skipping_test(frame, body, true, &mut passed)?;
        let is_named = |part, words| {
            Operation::at(code, part, frame.language()).is_some_and(|it| mentions(it.name, words))
        };
        let ends_idling = |part| match *code.kind(part) {
            Kind::Assign { op, target, value } => {
                op.is_some() || refers_to(code, value, place_name(code, target))
            }
            // The answer to a question comes at once.
            Kind::Unary { op: UnaryOp::Await, operand } => !is_named(operand, ASKING_WORDS),
            _ => is_named(part, BLOCKING_WORDS) || self.gives_way(frame, part),
        };
        let on_the_way =
            |test: &dyn Fn(NodeId) -> bool| passed.iter().any(|it| code.any(*it, &mut { test }));
        let is_told_to_stop =
            code.any(node, &mut |it| code.kind(it).name().is_some_and(waits::is_stop_name));
        let lasts =
            !can_end(frame, node, is_told_to_stop) || on_the_way(&|it| is_named(it, ASKING_WORDS));
        let may_act = |part| match code.kind(part) {
            Kind::Call { .. } => !matches!(
                effect_at(frame, part),
                Some(Effect::Length | Effect::IsEmpty | Effect::Load | Effect::Status)
            ),
            kind => matches!(kind, Kind::Assign { .. } | Kind::Let { .. } | Kind::Opaque(_)),
        };
        // A state that the round itself sets first is that of a parser, and not another thread's.
        let is_set_first = |name| {
            code.any(body, &mut |part| match *code.kind(part) {
                Kind::Assign { target, .. } => part < test && place_name(code, target) == name,
                _ => false,
            })
        };
        let state = shared_state(frame, test).filter(|it| !is_set_first(*it));
        let poll = match state.filter(|_| !on_the_way(&may_act)) {
            Some(subject) => Poll::new(Polling::Read, code.span(test), subject),
            None => Poll::new(Polling::Call, code.span(test), ""),
        };
        (lasts && !on_the_way(&ends_idling)).then_some(poll)
    }
}
