//! Tells from a loop's idle paths whether it is a wait, and of what kind.

use super::control::Jump;
use super::operation::{Operation, place_name, refers_to};
use super::path::{Budget, Outcomes, Path, Polling, Unseen, clearer};
use super::{Frame, Walker};
use crate::analysis::resolve::Resolver;
use crate::ir::{Kind, NodeId};
use crate::library::waits::{self, BARRIER_WORDS, Effect, LOCK_WORDS, Pause};
use crate::library::words::mentions;
use crate::{Language, Span};

/// How many nodes before a barrier's loop the arrival is looked for.
const ARRIVAL_REACH: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    Host,
    Device,
}

/// A loop that only another thread can end, with no bound, and that never blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Spin {
    /// The loop's head.
    pub span: Span,
    /// The heads of later loops in the function that wait on the same thing in the same way.
    pub repeats: Vec<Span>,
    pub processor: Processor,
    pub polling: Polling,
    pub poll_span: Span,
    /// The name of what it polls.
    pub subject: String,
    /// The longest pause that it ever takes.
    pub pause: Pause,
    pub pause_span: Option<Span>,
    /// It does work when there is some, and spins when there is none.
    pub is_worker: bool,
    /// It waits for another device or for the host.
    pub is_remote: bool,
    /// It follows the thread's own arrival, or is named a barrier.
    pub is_barrier: bool,
    /// It is part of a lock's implementation.
    pub is_in_lock: bool,
    /// Its idle path may never be taken, or holds a call that may be back-off.
    pub is_doubtful: bool,
}

impl Spin {
    fn has_same_cause(&self, other: &Self) -> bool {
        let cause = |spin: &Self| {
            (
                spin.pause,
                spin.is_barrier,
                spin.is_remote,
                spin.is_doubtful,
                spin.polling == Polling::Modify,
            )
        };
        self.subject == other.subject && cause(self) == cause(other)
    }
}

pub(super) fn find<'a>(
    resolver: &Resolver<'a>,
    frame: Frame<'a>,
    text: &str,
    backoff_functions: &[String],
) -> Vec<Spin> {
    let mut spins: Vec<Spin> = Vec::new();
    let mut latest = None;
    for (id, node) in frame.body.nodes() {
        // Inner loops come first, and one finding is enough for a nest.
        if !may_wait(frame, id) || latest.is_some_and(|inner| node.span.contains(inner)) {
            continue;
        }
        // What did not parse may be the way out, or the pause.
        if frame.file.module.unparsed.iter().any(|&lost| is_in_loop(lost, node.span, text)) {
            continue;
        }
        let mut walker = Walker {
            resolver,
            backoff_functions,
            is_device: frame.is_device(),
            declares_waiting: frame.body.any(id, &mut |part| {
                matches!(effect(frame, part), Some(Effect::Pause(Pause::Hint | Pause::Yield)))
            }),
            home: (frame.body, id),
            jumps: Vec::new(),
            inner_loops: 0,
            steps: 0,
            is_settled: false,
            has_worked: false,
            has_counted: false,
            escalation: None,
            eventual_pause: Pause::None,
        };
        let first = walker.idle_round(frame, id, Path::default());
        let idle =
            walker.then(first, |walker, path, _| walker.idle_round(frame, id, path.next_round()));
        let Some(spin) = walker.judge(frame, id, head(frame, text, id), idle) else { continue };
        latest = Some(spin.span);
        match spins.iter_mut().find(|earlier| earlier.has_same_cause(&spin)) {
            Some(earlier) => earlier.repeats.push(spin.span),
            None => spins.push(spin),
        }
    }
    spins
}

/// A Python loop's span leaves out a last statement that did not parse, so indentation tells.
fn is_in_loop(lost: Span, whole: Span, text: &str) -> bool {
    let column =
        |at: u32| text.get(..at as usize).and_then(|it| it.rsplit('\n').next()).map(str::len);
    let gap = text.get(whole.end as usize..lost.start as usize);
    (whole.start..whole.end).contains(&lost.start)
        || gap.is_some_and(|gap| gap.trim_start().is_empty())
            && column(lost.start) > column(whole.start)
}

/// Whether the node is a loop, other than one whose step moves towards its condition.
fn may_wait(frame: Frame, node: NodeId) -> bool {
    let Kind::Loop { condition, step, .. } = frame.body.kind(node) else { return false };
    let (Some(condition), Some(step)) = (condition, step) else { return true };
    !frame.body.any(*step, &mut |part| match frame.body.kind(part) {
        Kind::Assign { op: Some(_), target, .. } => {
            refers_to(frame.body, *condition, place_name(frame.body, *target))
        }
        _ => false,
    })
}

fn effect(frame: Frame, node: NodeId) -> Option<Effect> {
    if let Kind::Asm { template, .. } = frame.body.kind(node) {
        return waits::effect_of_assembly(template);
    }
    let call = Operation::at(frame.body, node, frame.language())?;
    call.effect(frame.language()).or_else(|| waits::effect_by_name(call.name))
}

impl<'a> Walker<'a, '_> {
    /// The paths that come round again.
    fn idle_round(&mut self, frame: Frame<'a>, node: NodeId, path: Path<'a>) -> Outcomes<'a> {
        let (again, released) = self.round(frame, node, path);
        let left = self.catch(0, |jump| jump != Jump::Raise);
        self.jumps.clear();
        self.is_settled |= released.iter().chain(&left).any(|(path, _)| path.budget.is_some());
        again
    }

    fn judge(
        &self,
        frame: Frame<'a>,
        node: NodeId,
        span: Span,
        idle: Outcomes<'a>,
    ) -> Option<Spin> {
        let paths = || {
            idle.iter()
                .map(|(path, _)| path)
                .filter(|path| path.unseen == Unseen::Nothing || path.pause > Pause::None)
        };
        let slowest = paths().max_by_key(|path| path.pause)?;
        let pause = slowest.pause.max(self.eventual_pause);
        // An ordinary read is a poll under a lock, where nothing in the loop could change it, or
        // where an empty queue alone makes the round idle.
        let waits = |path: &&Path| {
            path.poll.is_some_and(|poll| {
                poll.how > Polling::Read
                    || path.takes_lock
                    || !(self.has_worked || self.has_counted)
                    || (poll.is_on_queue() && !path.is_guess)
            })
        };
        let is_doubtful = |path: &Path| {
            let only_stops =
                path.poll.is_some_and(|poll| poll.is_stop_flag && poll.how <= Polling::Load);
            // A macro's arguments may be its work.
            let may_work = (path.is_guess && self.has_worked) || frame.function.is_none();
            path.unseen == Unseen::Commands || (only_stops && may_work)
        };
        let has_sure_path = paths().filter(waits).any(|path| !is_doubtful(path));
        let clearest = paths().filter(waits).filter(|path| is_doubtful(path) != has_sure_path);
        let poll = clearest.map(|path| path.poll).fold(None, clearer)?;
        let is_worker = self.has_worked && paths().all(|path| path.unseen == Unseen::Nothing);
        let rests =
            pause == Pause::Block || (pause == Pause::Sleep && (is_worker || poll.is_stop_flag));
        // Work that a clock leads to is a worker's periodic chore.
        let may_escalate = self
            .escalation
            .is_some_and(|budget| budget == Budget::Counter || poll.how != Polling::Transfer);
        // Repeating an interrupted system call waits for nobody.
        (!self.is_settled && !rests && !refers_to(frame.body, node, "EINTR")).then(|| Spin {
            span,
            repeats: Vec::new(),
            processor: if self.is_device { Processor::Device } else { Processor::Host },
            polling: poll.how,
            poll_span: poll.span,
            subject: poll.subject.into(),
            pause,
            pause_span: slowest.pause_span,
            is_worker,
            is_remote: poll.is_remote,
            is_barrier: mentions(frame.name(), BARRIER_WORDS)
                || mentions(frame.owner(), BARRIER_WORDS)
                || follows_arrival(frame, node),
            is_in_lock: [frame.name(), frame.owner()]
                .iter()
                .any(|name| mentions(name, LOCK_WORDS) || mentions(name, "once")),
            is_doubtful: !has_sure_path || may_escalate,
        })
    }
}

/// From the loop's keyword to the end of its condition, or the keyword alone.
fn head(frame: Frame, text: &str, node: NodeId) -> Span {
    let start = frame.body.span(node).start as usize;
    let end = match frame.body.kind(node) {
        Kind::Loop { tests_last: true, .. } => start + "do".len(),
        Kind::Loop { condition: Some(condition), .. } => {
            let end = frame.body.span(*condition).end as usize;
            let rest = text.get(end..).unwrap_or_default().trim_start();
            let is_closed = frame.language() == Language::Cpp && rest.starts_with([')', ';']);
            if is_closed { text.len() - rest.len() + 1 } else { end }
        }
        Kind::Loop { body, .. } => {
            let before_body = text.get(start..frame.body.span(*body).start as usize);
            start + before_body.unwrap_or_default().trim_end().len()
        }
        _ => return frame.body.span(node),
    };
    Span::new(start..end)
}

/// Whether the function, before the loop, signals through something that the loop also names.
fn follows_arrival(frame: Frame, node: NodeId) -> bool {
    let start = frame.body.span(node).start;
    frame
        .body
        .nodes()
        .take(node.index())
        .skip(node.index().saturating_sub(ARRIVAL_REACH))
        .filter(|(_, earlier)| earlier.span.end <= start)
        .any(|(id, earlier)| {
            let signals =
                matches!(effect(frame, id), Some(Effect::Count | Effect::Store | Effect::Swap));
            let target = match &earlier.kind {
                Kind::Assign { target, .. }
                    if !matches!(frame.body.kind(*target), Kind::Path { .. }) =>
                {
                    Some(*target)
                }
                Kind::Asm { inputs, .. } if signals => inputs.first().copied(),
                _ => Operation::at(frame.body, id, frame.language())
                    .filter(|_| signals)
                    .and_then(|call| call.target()),
            };
            target.is_some_and(|target| refers_to(frame.body, node, place_name(frame.body, target)))
        })
}
