//! What the library's operations and inline assembly do in a round.

use super::control::Jump;
use super::operation::{Operation, are_alike, effect_at, is_zero, place_name, steps_an_index};
use super::path::{Budget, Outcomes, Path, Polling, Sample, Unseen, clearer};
use super::values::combined;
use super::{Frame, Walker};
use crate::Language;
use crate::ir::{Kind, NodeId, UnaryOp};
use crate::library::waits::{
    self, Effect, Exchange, Failure, Pause, QUEUE_WORDS, REMOTE_WORDS, TALLY_WORDS,
};
use crate::library::words::mentions;

impl<'a> Walker<'a, '_> {
    pub(super) fn pause(
        &mut self,
        frame: Frame<'a>,
        node: NodeId,
        pause: Pause,
        path: &mut Path<'a>,
    ) {
        if pause > path.pause {
            path.pause = pause;
            path.pause_span = Some(frame.call.map_or(frame.body.span(node), |(span, _)| span));
        }
        // This path may go on to work, but an idle loop gets here too: when its budget is spent, or
        // when a helper or an inner loop waits for something with a timeout.
        if path.budget.is_some()
            || (pause == Pause::Block && (self.inner_loops > 0 || frame.depth > 0))
        {
            self.eventual_pause = self.eventual_pause.max(pause);
        }
    }

    pub(super) fn apply(
        &mut self,
        frame: Frame<'a>,
        call: &Operation<'a>,
        effect: Effect,
        mut path: Path<'a>,
    ) -> Outcomes<'a> {
        match effect {
            Effect::Log if steps_an_index(frame.body, call.node) => return self.work(&path),
            Effect::Log => {
                self.has_complained |= path.budget.is_some();
                return vec![(path, Sample::default())];
            }
            Effect::Clock => {
                return vec![(path, Sample { budget: Some(Budget::Clock), ..Sample::default() })];
            }
            Effect::Abort => return self.abort(&path),
            Effect::Pure if call.receiver.is_some() && matches!(call.name, "all" | "any") => {
                let tests = call.args.iter().map(|arg| match frame.body.kind(arg.value) {
                    Kind::Closure { body, .. } => *body,
                    _ => arg.value,
                });
                return self.with_operands(
                    frame,
                    call.receiver.into_iter().chain(tests),
                    path,
                    |_, path, parts| vec![(path, combined(parts))],
                );
            }
            Effect::Pause(_) | Effect::Pop | Effect::TryTransfer(_) if path.has_items => {
                return self.work(&path);
            }
            Effect::Pause(pause) => {
                self.pause(frame, call.node, pause, &mut path);
                return vec![(path, Sample::default())];
            }
            _ => {}
        }
        self.with_operands(frame, call.operands(), path, |walker, mut path, operands| {
            let first = operands.first().copied().unwrap_or_default();
            let sample = match effect {
                Effect::Wrap(is_success) => first.with_truth(Some(is_success)),
                Effect::Same => first,
                Effect::Opposite => first.negated(),
                Effect::Require => return walker.require(path, first),
                Effect::Fence | Effect::Inert => Sample::default(),
                Effect::Pure if operands.is_empty() || call.receiver.is_some() => walker
                    .polled(frame, call.node, Polling::Read, place_name(frame.body, call.node))
                    .and(combined(operands)),
                Effect::Pure => combined(operands),
                _ if first.is_carried => return walker.work(&path),
                Effect::Lock => {
                    path.takes_lock = true;
                    first.with_truth(None)
                }
                _ => return walker.shared_operation(frame, call, effect, operands, path),
            };
            vec![(path, sample)]
        })
    }

    fn shared_operation(
        &mut self,
        frame: Frame<'a>,
        call: &Operation<'a>,
        effect: Effect,
        operands: &[Sample<'a>],
        mut path: Path<'a>,
    ) -> Outcomes<'a> {
        let subject =
            Some(frame.subject(call)).filter(|name| !name.is_empty()).unwrap_or(call.name);
        let is_queue = waits::ends_with_any(subject, QUEUE_WORDS)
            || matches!(
                (frame.language(), call.name),
                (Language::Python, "empty" | "full" | "qsize")
            );
        let look = if is_queue
            && call.receiver.is_some()
            && (frame.language() == Language::Python || effect == Effect::Pop)
        {
            Polling::Transfer
        } else {
            Polling::Read
        };
        let (how, failure) = match effect {
            Effect::Load | Effect::Status => (Polling::Load, Failure::Unknown),
            Effect::Swap => (Polling::Modify, Failure::Unknown),
            Effect::Count if call.operand(0).is_some_and(|amount| is_zero(frame.body, amount)) => {
                (Polling::Modify, Failure::Unknown)
            }
            Effect::Count if mentions(subject, TALLY_WORDS) => {
                return vec![(path, Sample { budget: Some(Budget::Counter), ..Sample::default() })];
            }
            Effect::Count if self.declares_waiting => {
                path.unseen = path.unseen.max(Unseen::Questions);
                (Polling::Modify, Failure::Unknown)
            }
            Effect::CompareAndSwap(exchange)
                if !is_retry(frame, call, exchange, operands, &mut path) =>
            {
                (
                    Polling::Modify,
                    if exchange.returns_found { Failure::Unknown } else { Failure::Falsy },
                )
            }
            Effect::TryLock(failure) => (Polling::TryLock, failure),
            Effect::TryTransfer(failure) => (Polling::Transfer, failure),
            Effect::IsEmpty => (look, Failure::Truthy),
            Effect::Length | Effect::Pop => (look, Failure::Falsy),
            _ => return self.work(&path),
        };
        let mut sample = self.polled(frame, call.node, how, subject);
        sample = sample.noting(|poll| {
            poll.is_remote |= mentions(call.name, REMOTE_WORDS) || frame.is_system_wide(call);
            poll.is_stage |= effect == Effect::Status && !mentions(call.name, "locked count");
            poll.only_reads = only_reads(frame, call, effect);
            poll.is_ticket = effect == Effect::Count;
            poll.is_stale = is_stale(frame, call, effect);
        });
        // C's queries answer through a pointer.
        for arg in call.args.iter().skip(1).filter(|_| effect == Effect::Status) {
            if let Kind::Unary { op: UnaryOp::AddressOf, operand } = frame.body.kind(arg.value) {
                path.set((Some(frame.depth), place_name(frame.body, *operand)), sample);
            }
        }
        let mut outcomes = self.fail(path.clone(), sample, failure);
        match effect {
            // A receive from it has just found nothing.
            Effect::IsEmpty | Effect::Length
                if !self.is_closed
                    && path
                        .poll
                        .is_some_and(|it| it.how == Polling::Transfer && it.subject == subject)
                    && look == Polling::Read => {}
            // A loop may as well be waiting for another thread to empty the container.
            Effect::IsEmpty | Effect::Length => outcomes.push((
                Path { has_items: true, is_guess: true, ..path },
                sample.with_truth(Some(effect == Effect::Length)),
            )),
            // Taking something is work, so a container that is not shared leaves no inert loop.
            Effect::Pop => self.has_worked = true,
            _ => {}
        }
        outcomes
    }

    /// Goes on from a poll that finds nothing.
    pub(super) fn fail(
        &mut self,
        mut path: Path<'a>,
        sample: Sample<'a>,
        failure: Failure,
    ) -> Outcomes<'a> {
        if sample.poll.is_some_and(|poll| poll.how == Polling::Transfer) {
            path.poll = clearer(path.poll, sample.poll);
        }
        match failure {
            Failure::Raises => self.jump(Jump::Raise, path, sample),
            Failure::Unknown => vec![(path, sample)],
            _ => vec![(path, sample.with_truth(Some(failure == Failure::Truthy)))],
        }
    }

    pub(super) fn assembly(
        &mut self,
        frame: Frame<'a>,
        node: NodeId,
        template: &str,
        [outputs, inputs]: [&'a Vec<NodeId>; 2],
        path: Path<'a>,
    ) -> Outcomes<'a> {
        self.with_operands(frame, inputs.iter().copied(), path, |walker, mut path, operands| {
            let subject = inputs.first().map_or("", |&address| place_name(frame.body, address));
            let mut sample = match waits::effect_of_assembly(template) {
                Some(Effect::Abort) => return walker.abort(&path),
                Some(Effect::Pause(pause)) => {
                    walker.pause(frame, node, pause, &mut path);
                    Sample::default()
                }
                Some(Effect::Fence) => Sample::default(),
                Some(Effect::Clock) => Sample { budget: Some(Budget::Clock), ..Sample::default() },
                _ if combined(operands).is_carried => return walker.work(&path),
                Some(Effect::Load) => walker.polled(frame, node, Polling::Load, subject),
                Some(Effect::Swap) if !operands.iter().any(|operand| operand.is_polled()) => {
                    walker.polled(frame, node, Polling::Modify, subject)
                }
                _ => return walker.work(&path),
            };
            sample = sample.noting(|poll| {
                poll.is_remote |= mentions(template, REMOTE_WORDS);
                poll.only_reads = mentions(template, "atom") && !mentions(template, "cas exch");
            });
            for &output in outputs {
                path.set((Some(frame.depth), place_name(frame.body, output)), sample);
            }
            vec![(path, Sample::default())]
        })
    }
}

fn only_reads(frame: Frame, call: &Operation, effect: Effect) -> bool {
    match effect {
        Effect::CompareAndSwap(_) => (call.operand(0).zip(call.operand(1)))
            .is_some_and(|(first, second)| are_alike(frame.body, first, second)),
        Effect::Count | Effect::Swap => call.adds_nothing(),
        _ => false,
    }
}

/// Whether a compare-and-swap that is no retry expects a variable loaded from its own target.
fn is_stale(frame: Frame, call: &Operation, effect: Effect) -> bool {
    let Effect::CompareAndSwap(exchange) = effect else { return false };
    let name = call.operand(exchange.expected).and_then(|it| frame.body.kind(it).path());
    let load = name.and_then(|name| frame.local(name, call.node)?.1);
    load.filter(|&load| effect_at(frame, load) == Some(Effect::Load) || frame.is_device())
        .is_some_and(|load| place_name(frame.body, load) == frame.subject(call))
}

/// Whether a compare-and-swap expects what the loop has read, so that it fails only when another
/// thread has made progress.
fn is_retry<'a>(
    frame: Frame<'a>,
    call: &Operation<'a>,
    exchange: Exchange,
    operands: &[Sample<'a>],
    path: &mut Path<'a>,
) -> bool {
    let (Some(node), Some(expected)) =
        (call.operand(exchange.expected), operands.get(exchange.expected + 1))
    else {
        return true;
    };
    // C++ writes the value that it finds into the expectation.
    if frame.language() == Language::Cpp
        && !exchange.returns_found
        && !call.name.starts_with("__sync")
    {
        let variable = (Some(frame.depth), place_name(frame.body, node));
        let is_refreshed = path.get(variable).is_none_or(|known| known.is_read);
        path.set(variable, Sample { is_read: true, ..Sample::default() });
        return is_refreshed && path.is_second_round;
    }
    let is_written_back =
        matches!(frame.body.kind(node), Kind::Unary { op: UnaryOp::AddressOf, .. });
    expected.is_read || expected.is_carried || is_written_back
}
