//! Tells from a loop's idle paths whether it is a wait, and of what kind.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Ranked;
use super::control::Jump;
use super::operation::{Operation, is_constant, place_name, refers_to};
use super::path::{Budget, Outcomes, Path, Poll, Polling, Sample, Unseen, clearer};
use super::setting::nearby;
use super::{Context, Frame, Walker, opaque, setting};
use crate::analysis::rank::Sign;
use crate::ir::{Kind, NodeId, Pattern};
use crate::library::waits::{CLOSURE_WORDS, HOLD_WORDS, Pause, is_stop_name};
use crate::library::words::mentions;
use crate::{Language, Span};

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

impl Ranked<Spin> {
    /// It blocks as long as its channel is open, and spins from then on.
    pub fn is_on_closed_channel(&self) -> bool {
        self.has(Sign::ClosedChannel)
    }

    /// It retries a compare-and-swap with a value that it never reads again.
    pub fn is_stale_retry(&self) -> bool {
        self.has(Sign::StaleExpectation)
    }
}

/// What the rounds of a loop have shown.
pub(super) struct Wait<'a> {
    pub poll: Poll<'a>,
    pub pause: Pause,
    pub pause_span: Option<Span>,
    /// Those that hold for the loop as a whole.
    pub signs: Vec<Sign>,
}

pub(super) fn find<'a>(context: Context<'a, '_>, frame: Frame<'a>) -> Vec<Ranked<Spin>> {
    let mut spins: Vec<Ranked<Spin>> = Vec::new();
    let mut causes = FxHashMap::default();
    let mut latest = None;
    for (id, node) in frame.body.nodes() {
        let wait = if may_wait(frame, id) {
            // Inner loops come first, and one finding is enough for a nest, unless it is a worker's.
            let is_outer = latest.is_some_and(|inner| node.span.contains(inner));
            of_loop(context, frame, id).filter(|it| !is_outer || it.signs.contains(&Sign::Idle))
        } else {
            opaque::assembly_loop(frame, id, context.text)
        };
        let Some(spin) = wait.map(|wait| ranked(frame, id, wait, context.text)) else { continue };
        latest = Some(spin.site.span);
        let kinds: Vec<_> = spin.signs.iter().map(|sign| sign.0).collect();
        match causes.entry((spin.site.subject.clone(), spin.site.pause as u8, kinds)) {
            Entry::Vacant(cause) => {
                cause.insert(spins.len());
                spins.push(spin);
            }
            Entry::Occupied(cause) => spins[*cause.get()].site.repeats.push(spin.site.span),
        }
    }
    spins
}

fn of_loop<'a>(context: Context<'a, '_>, frame: Frame<'a>, node: NodeId) -> Option<Wait<'a>> {
    // What did not parse may be the way out, or the pause.
    let is_lost = |&lost: &Span| is_in_loop(lost, frame.body.span(node), context.text);
    // Repeating an interrupted system call waits for nobody.
    if frame.file.module.unparsed.iter().any(is_lost) || refers_to(frame.body, node, "EINTR") {
        return None;
    }
    let calls = |test: fn(Operation) -> bool| {
        let call_at = |part| Operation::at(frame.body, part, frame.language());
        frame.body.any(node, &mut |part| call_at(part).is_some_and(test))
    };
    let mut walker = Walker::new(context, frame, node);
    walker.wait(frame, node).or_else(|| walker.worker(frame, node)).or_else(|| {
        (frame.language() == Language::Rust
            && calls(|it| it.is_receive())
            && !calls(|it| mentions(it.name, CLOSURE_WORDS)))
        .then(|| Walker { is_closed: true, ..Walker::new(context, frame, node) })?
        .wait(frame, node)
        .filter(|wait| wait.poll.is_closed && wait.pause < Pause::Sleep)
    })
}

fn ranked(frame: Frame, node: NodeId, wait: Wait, text: &str) -> Ranked<Spin> {
    let Wait { poll, pause, pause_span, .. } = wait;
    let (span, is_device) = (head(frame, text, node), frame.is_device());
    let pacing = match pause {
        Pause::Sleep | Pause::Block => Some(Sign::Sleeps),
        _ if is_device => None,
        Pause::Yield => Some(Sign::OnlyYields),
        Pause::None | Pause::Hint => Some(Sign::HoldsCore),
    };
    // A hint says that the author expects the count to come soon.
    let is_turn = poll.is_turn || poll.is_count && pause == Pause::Hint;
    let of_poll = [
        (Sign::OtherStage, !is_device && (poll.is_stage || poll.how == Polling::Transfer)),
        (Sign::OtherDevice, is_device && poll.is_remote),
        (Sign::ReadsByWriting, poll.only_reads),
        (Sign::StaleExpectation, poll.is_stale),
        (Sign::ClosedChannel, poll.is_closed),
        (Sign::Turn, is_turn && !is_device && !frame.is_interpreted()),
    ];
    let signs: Vec<(Sign, Span)> =
        (pacing.map(|kind| (kind, pause_span.unwrap_or(span))).into_iter())
            .chain(of_poll.iter().filter(|(_, holds)| *holds).map(|(kind, _)| (*kind, poll.span)))
            .chain(wait.signs.iter().map(|kind| (*kind, span)))
            .chain(setting::signs(frame, node, span, poll))
            .collect();
    let has = |kind| signs.iter().any(|sign| sign.0 == kind);
    let site = Spin {
        span,
        repeats: Vec::new(),
        processor: if is_device { Processor::Device } else { Processor::Host },
        polling: poll.how,
        poll_span: poll.span,
        subject: poll.subject.into(),
        pause,
        pause_span,
        is_worker: has(Sign::Idle),
        is_remote: poll.is_remote,
        is_barrier: has(Sign::Barrier),
        is_in_lock: setting::is_in_lock(frame),
        is_doubtful: has(Sign::UnseenCall) || has(Sign::MayNotIdle),
    };
    Ranked { site, signs }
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

/// The way into a loop. No other thread can write a Rust function's own flags, so they are as declared.
fn entry(frame: Frame<'_>, node: NodeId) -> Path<'_> {
    let (body, mut path) = (frame.body, Path::default());
    let start = body.span(node).start;
    let before = nearby(frame, node).filter(|(_, it)| it.span.end <= start);
    for (_, earlier) in before.filter(|_| frame.language() == Language::Rust) {
        match &earlier.kind {
            Kind::Let { pattern: Pattern::Bind { name, .. }, value: Some(value), .. } => {
                match body.kind(*value) {
                    Kind::Bool(truth) => path.set((Some(0), name), Sample::known(*truth)),
                    kind if kind.path() == Some("None") => {
                        path.set((Some(0), name), Sample::known(false))
                    }
                    _ => path.forget(name),
                }
            }
            Kind::Path { name, .. } => path.forget(name),
            _ => {}
        }
    }
    path
}

impl<'a> Walker<'a, '_> {
    /// The paths that come round again.
    fn idle_round(&mut self, frame: Frame<'a>, node: NodeId, path: Path<'a>) -> Outcomes<'a> {
        let (mut again, released) = self.round(frame, node, path);
        let left = self.catch(0, |jump| jump != Jump::Raise);
        self.jumps.clear();
        self.is_settled |= released.iter().chain(&left).any(|(path, _)| path.budget.is_some());
        // A path that never tests for "try again" is that of a call which has succeeded.
        again.retain(|(path, _)| !path.awaits_errno);
        again
    }

    fn wait(&mut self, frame: Frame<'a>, node: NodeId) -> Option<Wait<'a>> {
        let first = self.idle_round(frame, node, entry(frame, node));
        let idle = self.then(first, |it, path, _| it.idle_round(frame, node, path.next_round()));
        // A sleep after the work on an item does not pace the rounds that find none.
        let is_paced = |path: &Path| {
            path.pause > Pause::None && !(path.has_items && path.unseen == Unseen::Commands)
        };
        let paths = || {
            idle.iter()
                .map(|(path, _)| path)
                .filter(move |path| path.unseen == Unseen::Nothing || is_paced(path))
        };
        let slowest = paths().max_by_key(|path| path.pause)?;
        let pause = slowest.pause.max(self.eventual_pause);
        // An ordinary read is a poll under a lock, where nothing in the loop could change it, or
        // where a pause flag or an empty queue alone makes the round idle.
        let waits = |path: &&Path| {
            path.poll.is_some_and(|poll| {
                poll.how > Polling::Read
                    || path.takes_lock
                    || !(self.has_worked || self.has_counted)
                    || mentions(poll.subject, HOLD_WORDS)
                    || (poll.is_on_queue() && !path.is_guess)
                    || (path.pause > Pause::None && path.unseen < Unseen::Commands)
            })
        };
        let doubt = |path: &Path| {
            let only_stops =
                path.poll.is_some_and(|poll| poll.is_stop_flag && poll.how <= Polling::Load);
            // A macro's arguments may be its work.
            let may_work = (path.is_guess && self.has_worked) || frame.function.is_none();
            match path.unseen == Unseen::Commands
                || path.is_unsure
                || path.poll.is_some_and(|it| it.may_block)
            {
                true => Some(Sign::UnseenCall),
                false => (only_stops && may_work).then_some(Sign::MayNotIdle),
            }
        };
        let least = paths().filter(waits).map(doubt).min_by_key(Option::is_some)?;
        let clearest = paths().filter(waits).filter(|path| doubt(path) == least);
        let poll = clearest.map(|path| path.poll).fold(None, clearer)?;
        let is_worker = self.has_worked && paths().all(|path| path.unseen == Unseen::Nothing);
        // A loop that sleeps until it is told to stop, or for ever, waits for nothing.
        let rests = pause == Pause::Block
            || pause == Pause::Sleep && (poll.is_stop_flag || !can_end(frame, node, is_worker));
        // Work that a clock leads to is a worker's periodic chore.
        let may_escalate = self.may_back_off
            || self
                .escalation
                .is_some_and(|budget| budget == Budget::Counter || poll.how != Polling::Transfer);
        let is_idle = is_worker && !self.is_device && !can_end(frame, node, true);
        let signs = (is_idle.then_some(Sign::Idle).into_iter())
            .chain(least.or(may_escalate.then_some(Sign::UnseenCall)))
            .chain((self.has_complained && !is_worker).then_some(Sign::Complains))
            .chain((self.eventual_pause > Pause::Hint).then_some(Sign::Escalates));
        let pause_span = slowest.pause_span;
        (!self.is_settled && !rests).then(|| Wait {
            poll,
            pause,
            pause_span,
            signs: signs.collect(),
        })
    }
}

/// Whether the loop has a way out other than a stop flag, a closed channel or a failure.
pub(super) fn can_end(frame: Frame, node: NodeId, is_worker: bool) -> bool {
    let body = frame.body;
    let is_stop = |part| body.kind(part).name().is_some_and(is_stop_name);
    let Kind::Loop { condition, body: inside, .. } = *body.kind(node) else { return false };
    let is_endless = |test| matches!(body.kind(test), Kind::Bool(_) | Kind::Int { .. });
    let has_test = condition.is_some_and(|it| !is_endless(it) && !body.any(it, &mut { is_stop }));
    let is_result = |value| match body.kind(value) {
        Kind::Call { callee, .. } if place_name(body, *callee) == "Err" => false,
        _ => !is_constant(body, value),
    };
    // A worker breaks out when it is told to, and returns no result.
    has_test
        || body.any(inside, &mut |part| match body.kind(part) {
            Kind::Return(Some(value)) => !is_worker || is_result(*value),
            Kind::Break { value: Some(_), .. } => true,
            Kind::Break { .. } | Kind::Return(None) => !is_worker,
            _ => false,
        })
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
