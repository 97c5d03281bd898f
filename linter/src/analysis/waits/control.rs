//! Follows every path through a round of a loop, and drops each as soon as it does work.

use std::mem;

use super::descriptors::matches_refusal;
use super::operation::{Operation, always_leaves, effect_at, place_name, sleeps, steps_an_index};
use super::path::{Budget, Outcomes, Path, Polling, Sample, Unseen, clearer};
use super::{Frame, Walker};
use crate::Language;
use crate::ir::{Arm, BinaryOp, Kind, Name, NodeId, Pattern};
use crate::library::waits::{Failure, LOCK_WORDS, NOT_YET_WORDS};
use crate::library::words::{last_segment, mentions};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Jump<'a> {
    Break(Option<&'a Name>),
    Continue(Option<&'a Name>),
    Return,
    /// A poll's exception.
    Raise,
}

/// Whether a value of that truth matches the pattern.
fn matches(pattern: &Pattern, truth: Option<bool>) -> Option<bool> {
    let (name, fields) = match pattern {
        Pattern::Variant { name, fields } => (name, fields),
        Pattern::Either(choices) => {
            let any = |wanted| choices.iter().any(|choice| matches(choice, truth) == wanted);
            return if any(Some(true)) { Some(true) } else { (!any(None)).then_some(false) };
        }
        _ => return None,
    };
    let names_error = fields.iter().any(|(_, field)| matches!(field, Pattern::Variant { .. }));
    match last_segment(name) {
        "Err" if truth == Some(false) && names_error => Some(means_empty(pattern)),
        "Some" | "Ok" | "Ready" | "Success" => truth,
        "None" | "Err" | "Pending" | "Empty" => truth.map(|truth| !truth),
        // A steal is retried only when another thread has made progress.
        "Retry" => truth.map(|_| false),
        _ => None,
    }
}

/// Whether the pattern is for the error by which a poll says that there is nothing to get yet.
fn means_empty(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Variant { name, fields } => {
            mentions(last_segment(name), NOT_YET_WORDS)
                || fields.iter().any(|(_, field)| means_empty(field))
        }
        Pattern::Either(choices) => choices.iter().any(means_empty),
        _ => false,
    }
}

impl<'a> Walker<'a, '_> {
    /// Goes on from each outcome.
    pub(super) fn then(
        &mut self,
        outcomes: Outcomes<'a>,
        mut next: impl FnMut(&mut Self, Path<'a>, Sample<'a>) -> Outcomes<'a>,
    ) -> Outcomes<'a> {
        let mut all = Outcomes::new();
        for (path, sample) in outcomes {
            for outcome in next(self, path, sample) {
                if !all.contains(&outcome) {
                    all.push(outcome);
                }
            }
        }
        self.check_breadth(all)
    }

    pub(super) fn jump(
        &mut self,
        jump: Jump<'a>,
        path: Path<'a>,
        sample: Sample<'a>,
    ) -> Outcomes<'a> {
        self.jumps.push((jump, path, sample));
        Vec::new()
    }

    /// Removes the jumps since `mark` that `is_caught`.
    pub(super) fn catch(&mut self, mark: usize, is_caught: impl Fn(Jump) -> bool) -> Outcomes<'a> {
        self.jumps
            .extract_if(mark.., |(jump, ..)| is_caught(*jump))
            .map(|(_, path, sample)| (path, sample))
            .collect()
    }

    /// The end of the thread, which bounds the loop if a budget leads to it.
    pub(super) fn abort(&mut self, path: &Path) -> Outcomes<'a> {
        self.is_settled |= path.budget.is_some();
        Vec::new()
    }

    /// The path on which a test of the sample gives `wanted`, if there is one.
    pub(super) fn decide(
        &mut self,
        path: &Path<'a>,
        sample: Sample<'a>,
        wanted: bool,
    ) -> Option<Path<'a>> {
        if sample.truth == Some(!wanted) {
            return None;
        }
        let is_open = sample.truth.is_none() && sample.budget.is_none();
        if is_open && sample.is_carried && !sample.is_read {
            self.work(path);
            return None;
        }
        let mut path = path.clone();
        if sample.look.is_some_and(|(look, is_negated)| !path.answer(look, wanted != is_negated)) {
            return None;
        }
        let abort = (sample.is_abort && self.is_device).then_some(Budget::Counter);
        path.poll = clearer(path.poll, sample.poll);
        path.budget = path.budget.max(sample.budget).max(abort);
        let is_telling = sample.is_polled()
            || sample.poll.is_some_and(|poll| poll.is_stop_flag || poll.is_on_queue());
        path.is_guess |= is_open && !is_telling;
        Some(path)
    }

    /// Runs a branch that `decide` has led to. `outer` is the budget from before the decision.
    fn branch(
        &mut self,
        frame: Frame<'a>,
        node: Option<NodeId>,
        path: Path<'a>,
        outer: Option<Budget>,
    ) -> Outcomes<'a> {
        let (has_worked, budget) = (self.has_worked, path.budget);
        let leaves = node.is_some_and(|node| always_leaves(frame.body, node))
            && frame.depth == 0
            && self.inner_loops == 0;
        self.is_settled |= leaves && budget.is_some();
        let mut outcomes = match node {
            _ if leaves && budget.is_none() => Vec::new(),
            Some(node) => self.run(frame, node, path),
            None => vec![(path, Sample::default())],
        };
        self.has_worked = has_worked || (self.has_worked && !leaves);
        for (path, sample) in &mut outcomes {
            (path.budget, sample.budget) = (outer, sample.budget.max(budget));
        }
        outcomes
    }

    /// Notes whether a branch that an idle round does not take is the loop's work.
    fn pass_over(&mut self, frame: Frame<'a>, branch: Option<NodeId>) {
        self.has_worked |= branch.is_some_and(|branch| {
            !always_leaves(frame.body, branch)
                && frame
                    .body
                    .any(branch, &mut |node| matches!(frame.body.kind(node), Kind::Call { .. }))
        });
    }

    /// Evaluates a condition, or a statement. C++ streams read and write by `>>` and `<<`.
    fn top_level(&mut self, frame: Frame<'a>, node: NodeId, path: Path<'a>) -> Outcomes<'a> {
        match frame.body.kind(node) {
            Kind::Binary { op: BinaryOp::Shl | BinaryOp::Shr, .. }
                if frame.language() == Language::Cpp =>
            {
                let is_stream = |name| mentions(name, "cerr cout clog log vlog");
                let is_log = frame
                    .body
                    .any(node, &mut |part| frame.body.kind(part).path().is_some_and(is_stream));
                let is_idle = is_log && !steps_an_index(frame.body, node);
                if is_idle { vec![(path, Sample::default())] } else { self.work(&path) }
            }
            _ => self.run(frame, node, path),
        }
    }

    pub(super) fn conditional(
        &mut self,
        frame: Frame<'a>,
        condition: NodeId,
        arms: [Option<NodeId>; 2],
        path: Path<'a>,
    ) -> Outcomes<'a> {
        let tested = self.top_level(frame, condition, path);
        self.then(tested, |walker, path, sample| {
            let mark = walker.jumps.len();
            let mut outcomes = Outcomes::new();
            for (wanted, arm) in [true, false].into_iter().zip(arms) {
                if let Some(taken) = walker.decide(&path, sample, wanted) {
                    outcomes.extend(walker.branch(frame, arm, taken, path.budget));
                } else {
                    walker.pass_over(frame, arm);
                }
            }
            // After `if (spins < limit) continue;` the rest of the round is what the limit leads to.
            if walker.jumps.len() > mark {
                outcomes
                    .iter_mut()
                    .for_each(|(rest, _)| rest.budget = rest.budget.max(sample.budget));
            }
            outcomes
        })
    }

    pub(super) fn selection(
        &mut self,
        frame: Frame<'a>,
        value: NodeId,
        arms: &'a [Arm],
        path: Path<'a>,
    ) -> Outcomes<'a> {
        let has_empty_arm = arms.iter().any(|arm| means_empty(&arm.pattern));
        let values = match Operation::at(frame.body, value, frame.language()) {
            // Whatever can answer "not yet" is a poll, though it may have waited first.
            Some(call) if has_empty_arm && self.is_unknown(frame, &call, arms) => {
                let sample = self.polled(frame, value, Polling::Transfer, frame.subject(&call));
                self.fail(path, sample.noting(|poll| poll.may_block = true), Failure::Falsy)
            }
            _ => self.run(frame, value, path),
        };
        self.then(values, |walker, path, sample| {
            let (mut outcomes, mut is_matched) = (Outcomes::new(), false);
            for arm in arms {
                let test = sample.with_truth(matches(&arm.pattern, sample.truth));
                let is_other_error =
                    sample.truth == Some(false) && has_empty_arm && !means_empty(&arm.pattern);
                let is_open = !is_other_error && !is_matched;
                let Some(mut taken) = walker.decide(&path, test, true).filter(|_| is_open) else {
                    walker.pass_over(frame, Some(arm.body));
                    continue;
                };
                is_matched =
                    test.truth == Some(true) && arm.guard.is_none() && sample.truth == Some(false);
                bind(frame, &arm.pattern, sample, &mut taken);
                taken.awaits_errno &= !matches_refusal(&arm.pattern);
                let guarded = match arm.guard {
                    Some(guard) => walker.run(frame, guard, taken),
                    None => vec![(taken, Sample::known(true))],
                };
                outcomes.extend(walker.then(guarded, |walker, taken, guard| {
                    let taken = walker.decide(&taken, guard, true);
                    taken.map_or_else(Vec::new, |taken| {
                        walker.branch(frame, Some(arm.body), taken, path.budget)
                    })
                }));
            }
            outcomes
        })
    }

    /// Whether a call that returns a `Result` is neither the library's nor in sight, and has no timeout.
    fn is_unknown(&self, frame: Frame<'a>, call: &Operation<'a>, arms: &[Arm]) -> bool {
        let is_refusal = |arm: &Arm| {
            matches!(&arm.pattern, Pattern::Variant { name, .. } if name == "Err")
                && means_empty(&arm.pattern)
        };
        arms.iter().any(is_refusal)
            && !mentions(call.name, "timeout deadline")
            && effect_at(frame, call.node).is_none()
            && self.callees(frame, call).is_empty()
    }

    /// A declaration, whose value as a condition is whether its pattern matches.
    pub(super) fn declaration(
        &mut self,
        frame: Frame<'a>,
        pattern: &'a Pattern,
        values: Outcomes<'a>,
        otherwise: Option<NodeId>,
    ) -> Outcomes<'a> {
        self.then(values, |walker, mut path, sample| {
            if walker.advances(sample) {
                return walker.work(&path);
            }
            bind(frame, pattern, sample, &mut path);
            let test = match pattern {
                Pattern::Bind { .. } => sample,
                _ => sample.with_truth(matches(pattern, sample.truth)),
            };
            if otherwise.is_none() {
                return vec![(path, test)];
            }
            if let Some(refused) = walker.decide(&path, test, false) {
                walker.branch(frame, otherwise, refused, path.budget);
            }
            walker.decide(&path, test, true).map(|path| (path, test)).into_iter().collect()
        })
    }

    pub(super) fn block(
        &mut self,
        frame: Frame<'a>,
        statements: &[NodeId],
        value: Option<NodeId>,
        path: Path<'a>,
    ) -> Outcomes<'a> {
        let mut outcomes = vec![(path, Sample::default())];
        for &statement in statements {
            outcomes =
                self.then(outcomes, |walker, path, _| walker.statement(frame, statement, path));
        }
        match value {
            Some(value) => self.then(outcomes, |walker, path, _| walker.run(frame, value, path)),
            None => outcomes,
        }
    }

    fn statement(&mut self, frame: Frame<'a>, node: NodeId, mut path: Path<'a>) -> Outcomes<'a> {
        let kind = frame.body.kind(node);
        // Python's `with lock:` leaves the bare name.
        path.takes_lock |= matches!(kind, Kind::Path { .. } | Kind::Field { .. })
            && mentions(place_name(frame.body, node), LOCK_WORDS);
        let outcomes = self.top_level(frame, node, path);
        self.then(outcomes, |walker, mut path, sample| {
            let is_call = matches!(kind, Kind::Call { .. });
            match sample.poll.filter(|_| is_call).map(|poll| poll.how) {
                // Nobody reads a clock to drop the time: `update_timers()` is something else.
                None if is_call && sample.budget == Some(Budget::Clock) => {
                    return walker.work(&path);
                }
                Some(Polling::Modify) => return walker.work(&path),
                Some(Polling::Call) => path.unseen = Unseen::Commands,
                // A question whose answer is dropped was asked for its effect.
                Some(Polling::Read) => path.is_unsure |= sample.poll.is_some_and(|it| it.may_block),
                _ => {}
            }
            vec![(path, Sample::default())]
        })
    }

    pub(super) fn attempt(
        &mut self,
        frame: Frame<'a>,
        body: NodeId,
        handlers: &[NodeId],
        path: Path<'a>,
    ) -> Outcomes<'a> {
        let mark = self.jumps.len();
        // `try: connect(); break` asks by the exception.
        if self.declares_waiting && frame.depth == 0 && always_leaves(frame.body, body) {
            let poll = self.polled(frame, body, Polling::Call, "").poll;
            self.jump(Jump::Raise, Path { poll, ..path.clone() }, Sample::default());
        }
        let mut outcomes = self.run(frame, body, path);
        let raised = self.catch(mark, |jump| jump == Jump::Raise);
        self.pass_over(frame, Some(body).filter(|_| !raised.is_empty()));
        outcomes.extend(self.then(raised, |walker, path, _| {
            handlers.iter().flat_map(|&handler| walker.run(frame, handler, path.clone())).collect()
        }));
        outcomes
    }

    /// One round of a loop: the paths that start another, and those that its condition lets out.
    pub(super) fn round(
        &mut self,
        frame: Frame<'a>,
        node: NodeId,
        path: Path<'a>,
    ) -> (Outcomes<'a>, Outcomes<'a>) {
        let Kind::Loop { condition, step, body, tests_last, label } = frame.body.kind(node) else {
            return Default::default();
        };
        let mut released = Outcomes::new();
        let outer = path.budget;
        let mut test = |walker: &mut Self, outcomes: Outcomes<'a>| {
            let Some(condition) = *condition else { return outcomes };
            let tested =
                walker.then(outcomes, |walker, path, _| walker.top_level(frame, condition, path));
            walker.then(tested, |walker, path, sample| {
                released.extend(walker.decide(&path, sample, false).map(|path| (path, sample)));
                let again = walker.decide(&path, sample, true);
                again
                    .map(|path| (Path { budget: outer, ..path }, Sample::default()))
                    .into_iter()
                    .collect()
            })
        };
        let mut outcomes = vec![(path, Sample::default())];
        if !tests_last {
            outcomes = test(self, outcomes);
        }
        outcomes = self.loop_body(frame, *body, label.as_ref(), outcomes);
        outcomes.iter_mut().for_each(|(path, _)| path.budget = outer);
        if let Some(step) = step {
            outcomes = self.then(outcomes, |walker, path, _| walker.run(frame, *step, path));
        }
        if *tests_last {
            outcomes = test(self, outcomes);
        }
        (outcomes, released)
    }

    fn loop_body(
        &mut self,
        frame: Frame<'a>,
        body: NodeId,
        label: Option<&Name>,
        outcomes: Outcomes<'a>,
    ) -> Outcomes<'a> {
        let mark = self.jumps.len();
        let mut ends =
            self.then(outcomes, |walker, path, _| walker.block(frame, &[body], None, path));
        ends.extend(
            self.catch(
                mark,
                |jump| matches!(jump, Jump::Continue(to) if to.is_none() || to == label),
            ),
        );
        ends
    }

    /// A loop inside the round. One that counts, or walks a collection, is taken to run once.
    pub(super) fn inner_loop(
        &mut self,
        frame: Frame<'a>,
        node: NodeId,
        path: Path<'a>,
    ) -> Outcomes<'a> {
        let (mark, outer) = (self.jumps.len(), path.budget);
        self.inner_loops += 1;
        let (mut outcomes, label) = match frame.body.kind(node) {
            Kind::ForEach { pattern, items, body, label } => {
                let items = self.run(frame, *items, path);
                let outcomes = self.then(items, |walker, mut path, items| {
                    if items.truth == Some(false) {
                        return vec![(path, Sample::default())];
                    }
                    bind(
                        frame,
                        pattern,
                        Sample { is_carried: items.is_carried, ..Sample::default() },
                        &mut path,
                    );
                    walker.loop_body(frame, *body, label.as_ref(), vec![(path, Sample::default())])
                });
                (outcomes, label)
            }
            Kind::Loop { condition, step, body, label, .. } => {
                let is_flag = |it| frame.body.kind(it).name().is_some();
                self.may_back_off |= condition.is_some_and(is_flag) && sleeps(frame, *body);
                let (mut ends, released) = self.round(frame, node, path);
                let mut released = if step.is_none() { released } else { mem::take(&mut ends) };
                // What it pauses on is not lost with the paths that stay in it.
                let pause = ends.iter().map(|(path, _)| path.pause).max().unwrap_or_default();
                released.iter_mut().for_each(|(path, _)| path.pause = path.pause.max(pause));
                (released, label)
            }
            _ => (Vec::new(), &None),
        };
        self.inner_loops -= 1;
        outcomes.extend(self.catch(
            mark,
            |jump| matches!(jump, Jump::Break(to) if to.is_none() || to == label.as_ref()),
        ));
        self.then(outcomes, |_, path, _| vec![(Path { budget: outer, ..path }, Sample::default())])
    }
}

pub(super) fn bind<'a>(
    frame: Frame,
    pattern: &'a Pattern,
    sample: Sample<'a>,
    path: &mut Path<'a>,
) {
    let part = sample.with_truth(None);
    match pattern {
        Pattern::Bind { name, .. } => path.set((Some(frame.depth), name), sample),
        Pattern::Tuple(parts) | Pattern::Either(parts) => {
            parts.iter().for_each(|pattern| bind(frame, pattern, part, path))
        }
        Pattern::Variant { fields, .. } => {
            fields.iter().for_each(|(_, pattern)| bind(frame, pattern, part, path))
        }
        Pattern::Range { .. } | Pattern::Wildcard => {}
    }
}
