//! Evaluates expressions in a round in which no other thread does anything.

use super::control::Jump;
use super::descriptors::is_refusal;
use super::operation::{
    Operation, is_constant, is_fixed_name, is_same_look, place_name, refers_to,
};
use super::path::{Budget, Outcomes, Path, Poll, Polling, Sample};
use super::shared::is_in_block_memory;
use super::{Frame, Walker};
use crate::Language;
use crate::ir::{BinaryOp, Kind, NodeId, UnaryOp};
use crate::library::waits::{
    ABORT_WORDS, MAPPED_WORDS, Pause, REMOTE_WORDS, STOP_WORDS, TALLY_WORDS,
};
use crate::library::words::mentions;

/// The result of comparing two values of which only the truth is known.
fn compare(op: BinaryOp, left: Sample, right: Sample, has_bool: bool) -> Option<bool> {
    // Two looks at one place agree.
    let is_same_place = left.is_polled()
        && left.poll.zip(right.poll).is_some_and(|(left, right)| {
            left.subject == right.subject && left.how == right.how && left.span != right.span
        });
    let are_equal = match (left.truth, right.truth) {
        (Some(left), Some(right)) if has_bool || !left || !right => Some(left == right),
        _ => is_same_place.then_some(true),
    };
    match (op, left.truth) {
        (BinaryOp::Eq, _) => are_equal,
        (BinaryOp::Ne, _) => are_equal.map(|equal| !equal),
        // An empty queue exceeds no limit, whatever that is.
        (BinaryOp::Gt, Some(false)) if left.poll.is_some() => Some(false),
        (BinaryOp::Gt, Some(false)) => right.truth.map(|_| false),
        (BinaryOp::Ge, Some(false)) => are_equal,
        (BinaryOp::BitOr, Some(truth)) => right.truth.map(|other| truth || other),
        _ => None,
    }
}

impl<'a> Walker<'a, '_> {
    pub(super) fn run(&mut self, frame: Frame<'a>, node: NodeId, path: Path<'a>) -> Outcomes<'a> {
        if !self.spend() {
            return Vec::new();
        }
        match frame.body.kind(node) {
            Kind::Int { value, .. } => vec![(path, Sample::known(*value != 0))],
            Kind::Bool(value) => vec![(path, Sample::known(*value))],
            Kind::Null => vec![(path, Sample::known(false))],
            // The IR does not keep what fills an f-string's holes.
            Kind::Str(text) if text.contains("{}") && !self.declares_waiting => self.work(&path),
            Kind::Float(_) | Kind::Str(_) | Kind::SizeOf | Kind::Closure { .. } => {
                vec![(path, Sample::default())]
            }
            Kind::Path { name, .. } => {
                let sample = self.variable(frame, node, name, &path);
                vec![(path, sample)]
            }
            Kind::Field { .. } | Kind::Index { .. } | Kind::Unary { op: UnaryOp::Deref, .. } => {
                self.memory(frame, node, path)
            }
            Kind::Unary { op, operand } => self.unary(frame, *op, *operand, path),
            Kind::Cast { value, .. } => self.run(frame, *value, path),
            Kind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                self.short_circuit(frame, *op == BinaryOp::And, [*left, *right], path)
            }
            Kind::Binary { op: op @ (BinaryOp::Eq | BinaryOp::Ne), left, right }
                if path.awaits_errno
                    && [left, right].iter().any(|it| is_refusal(place_name(frame.body, **it))) =>
            {
                vec![(Path { awaits_errno: false, ..path }, Sample::known(*op == BinaryOp::Eq))]
            }
            Kind::Binary { op, left, right } => {
                let has_bool = matches!(frame.body.kind(*right), Kind::Bool(_));
                let varies = !is_constant(frame.body, *left) && !is_constant(frame.body, *right);
                self.with_operands(frame, [*left, *right], path, |_, path, sides| {
                    let both = combined(sides).noting(|poll| match op {
                        BinaryOp::Eq | BinaryOp::Ne => poll.is_turn |= varies,
                        _ => poll.is_count |= varies,
                    });
                    vec![(path, both.with_truth(compare(*op, sides[0], sides[1], has_bool)))]
                })
            }
            Kind::Assign { op, target, value } => {
                let is_update =
                    op.is_some() || refers_to(frame.body, *value, place_name(frame.body, *target));
                let values = self.run(frame, *value, path);
                self.then(values, |walker, path, sample| match op {
                    Some(BinaryOp::Add | BinaryOp::Sub) if sample.is_read => walker.work(&path),
                    _ => walker.assign(frame, *target, sample, is_update, path),
                })
            }
            Kind::Let { pattern, value, otherwise, .. } => {
                let values = self.optional(frame, *value, path);
                self.declaration(frame, pattern, values, *otherwise)
            }
            Kind::Call { .. } => Operation::at(frame.body, node, frame.language())
                .map_or_else(Vec::new, |call| self.call(frame, &call, path)),
            Kind::Asm { template, outputs, inputs } => {
                self.assembly(frame, node, template, [outputs, inputs], path)
            }
            Kind::Block { statements, value } => self.block(frame, statements, *value, path),
            Kind::Variants(branches) => {
                branches.iter().flat_map(|&branch| self.run(frame, branch, path.clone())).collect()
            }
            Kind::If { condition, then, otherwise } => {
                self.conditional(frame, *condition, [Some(*then), *otherwise], path)
            }
            Kind::Match { value, arms } => self.selection(frame, *value, arms, path),
            Kind::Loop { .. } | Kind::ForEach { .. } => self.inner_loop(frame, node, path),
            Kind::Try { body, handlers } => self.attempt(frame, *body, handlers, path),
            Kind::Return(value) => {
                // What a budget gives up with does not matter, but a callee's caller must see it.
                self.is_settled |= frame.depth == 0 && path.budget.is_some();
                let values = self.optional(frame, *value, path);
                self.then(values, |walker, path, sample| walker.jump(Jump::Return, path, sample))
            }
            Kind::Break { label, .. } => {
                self.jump(Jump::Break(label.as_ref()), path, Sample::default())
            }
            Kind::Continue { label } => {
                self.jump(Jump::Continue(label.as_ref()), path, Sample::default())
            }
            Kind::Abort => self.abort(&path),
            Kind::Assert(condition) => {
                let tested = self.run(frame, *condition, path);
                self.then(tested, |walker, path, sample| walker.require(path, sample))
            }
            Kind::Opaque(parts)
                if parts.is_empty()
                    && self.context.text.get(frame.body.span(node).range()) == Some("...") =>
            {
                vec![(path, Sample::default())]
            }
            Kind::Collect(generator) => self.generator(frame, *generator, path),
            Kind::Tuple(parts) | Kind::List(parts) => {
                let truth = parts.is_empty().then_some(false);
                self.with_operands(frame, parts.iter().copied(), path, |_, path, parts| {
                    vec![(path, combined(parts).with_truth(truth))]
                })
            }
            Kind::Range { start, end, .. } => self.with_operands(
                frame,
                start.iter().chain(end).copied(),
                path,
                |_, path, ends| {
                    let is_empty = end.is_some() && ends.iter().all(|it| it.truth == Some(false));
                    vec![(path, combined(ends).with_truth(is_empty.then_some(false)))]
                },
            ),
            _ => self.work(&path),
        }
    }

    /// A comprehension has the value of one of its items, as in `all(job.done() for job in jobs)`.
    fn generator(&mut self, frame: Frame<'a>, node: NodeId, path: Path<'a>) -> Outcomes<'a> {
        let Kind::ForEach { items, body, .. } = frame.body.kind(node) else {
            return self.work(&path);
        };
        let Kind::Yield(Some(item)) = frame.body.kind(*body) else { return self.work(&path) };
        self.with_operands(frame, [*items, *item], path, |_, path, parts| {
            vec![(path, combined(parts))]
        })
    }

    fn optional(&mut self, frame: Frame<'a>, node: Option<NodeId>, path: Path<'a>) -> Outcomes<'a> {
        match node {
            Some(node) => self.run(frame, node, path),
            None => vec![(path, Sample::default())],
        }
    }

    /// Evaluates the nodes in order, and goes on with their values.
    pub(super) fn with_operands(
        &mut self,
        frame: Frame<'a>,
        nodes: impl IntoIterator<Item = NodeId>,
        path: Path<'a>,
        mut next: impl FnMut(&mut Self, Path<'a>, &[Sample<'a>]) -> Outcomes<'a>,
    ) -> Outcomes<'a> {
        let mut partial = vec![(path, Vec::new())];
        for node in nodes {
            let mut longer = Vec::new();
            for (path, samples) in partial {
                let outcomes = self.run(frame, node, path).into_iter();
                longer
                    .extend(outcomes.map(|(path, last)| (path, [&samples[..], &[last]].concat())));
            }
            partial = self.check_breadth(longer);
        }
        partial.into_iter().flat_map(|(path, samples)| next(self, path, &samples)).collect()
    }

    /// The value of a look at `subject`.
    pub(super) fn polled(
        &self,
        frame: Frame<'a>,
        node: NodeId,
        how: Polling,
        subject: &'a str,
    ) -> Sample<'a> {
        let (span, shown) = frame.call.unwrap_or((frame.body.span(node), subject));
        let names = |words| mentions(subject, words) || mentions(shown, words);
        let is_abort = names(ABORT_WORDS);
        let poll = Poll {
            is_stop_flag: is_abort || names(STOP_WORDS),
            is_remote: names(REMOTE_WORDS),
            is_stage: names(MAPPED_WORDS) && frame.is_interpreted(),
            ..Poll::new(how, span, if shown.is_empty() { subject } else { shown })
        };
        let look =
            self.repeated_look(frame, node).filter(|_| how <= Polling::Load).map(|it| (it, false));
        let is_read = how > Polling::Read;
        Sample { poll: Some(poll), is_read, is_abort, look, ..Sample::default() }
    }

    /// The first of a look that the loop makes more than once. No other answer is worth keeping.
    fn repeated_look(&self, frame: Frame<'a>, node: NodeId) -> Option<NodeId> {
        let search = || {
            let (mut first, mut count) = (None, 0);
            let is_repeated = frame.body.any(self.home.1, &mut |part| {
                if is_same_look(frame.body, node, part) {
                    (first, count) = (first.or(Some(part)), count + 1);
                }
                count > 1
            });
            first.filter(|_| is_repeated)
        };
        (frame.depth == 0).then(|| *self.looks.borrow_mut().entry(node).or_insert_with(search))?
    }

    fn read(&self, frame: Frame<'a>, node: NodeId) -> Sample<'a> {
        let how = if self.is_shared(frame, node) { Polling::Load } else { Polling::Read };
        self.polled(frame, node, how, place_name(frame.body, node))
            .noting(|poll| poll.is_remote &= !is_in_block_memory(frame, node))
    }

    fn variable(
        &self,
        frame: Frame<'a>,
        node: NodeId,
        name: &'a str,
        path: &Path<'a>,
    ) -> Sample<'a> {
        match path.find(frame.depth, name) {
            Some(known) => known,
            None if name == "None" => Sample::known(false),
            None if name == "self" || is_fixed_name(name) => Sample::default(),
            None if frame.parameter(name).is_some() && !self.is_shared(frame, node) => {
                Sample { is_abort: mentions(name, ABORT_WORDS), ..Sample::default() }
            }
            None => self.read(frame, node),
        }
    }

    /// A field, an element or what a pointer points to. A loop whose address advances is no wait.
    fn memory(&mut self, frame: Frame<'a>, node: NodeId, path: Path<'a>) -> Outcomes<'a> {
        let mut address = Vec::new();
        frame.body.kind(node).for_each_child(|child| address.push(child));
        self.with_operands(frame, address, path, |walker, path, address| {
            let base = address[0];
            if combined(address).is_carried {
                return walker.work(&path);
            }
            let known = match frame.body.kind(node) {
                Kind::Field { name, .. } if is_fixed_name(name) => Some(Sample::default()),
                Kind::Field { name, .. } => path.get((None, name)),
                _ => None,
            };
            let through =
                Sample { poll: base.poll.filter(|_| base.is_polled()), is_read: true, ..base };
            let sample = known.unwrap_or_else(|| walker.read(frame, node).and(through));
            vec![(path, sample)]
        })
    }

    fn unary(
        &mut self,
        frame: Frame<'a>,
        op: UnaryOp,
        operand: NodeId,
        path: Path<'a>,
    ) -> Outcomes<'a> {
        let before = path.pause;
        let operands = self.run(frame, operand, path);
        self.then(operands, |walker, mut path, sample| match op {
            UnaryOp::Not => vec![(path, sample.negated())],
            UnaryOp::Propagate => walker.require(path, sample),
            UnaryOp::AddressOf => {
                vec![(path, Sample { is_carried: sample.is_carried, ..Sample::default() })]
            }
            UnaryOp::Await => {
                // A loop that also sleeps awaits an answer, and not the event itself.
                let takes = Operation::at(frame.body, operand, frame.language())
                    .is_some_and(|call| mentions(call.name, "next read recv receive accept"));
                let answers = (sample.poll)
                    .is_some_and(|poll| poll.is_closed || walker.declares_waiting && !takes);
                if path.pause == before && !answers {
                    walker.pause(frame, operand, Pause::Block, &mut path);
                }
                let sample = sample.noting(|poll| poll.may_block |= !poll.is_closed);
                vec![(path, if answers { sample } else { Sample::default() })]
            }
            _ => vec![(path, sample.with_truth(None))],
        })
    }

    /// Goes on only if the sample holds.
    pub(super) fn require(&mut self, path: Path<'a>, sample: Sample<'a>) -> Outcomes<'a> {
        self.is_settled |=
            sample.budget.is_some() || (path.budget.is_some() && sample.truth != Some(true));
        if sample.truth == Some(false) { Vec::new() } else { vec![(path, sample.with_truth(None))] }
    }

    fn short_circuit(
        &mut self,
        frame: Frame<'a>,
        is_and: bool,
        [left, right]: [NodeId; 2],
        path: Path<'a>,
    ) -> Outcomes<'a> {
        let lefts = self.run(frame, left, path);
        self.then(lefts, |walker, path, first| {
            let mut after = |wanted| {
                walker.decide(&path, first, wanted).map(|next| Path { budget: path.budget, ..next })
            };
            let (settled, open) = (after(!is_and), after(is_and));
            let mut outcomes = open.map_or_else(Vec::new, |open| walker.run(frame, right, open));
            // `spins > limit && stuck()` is as much a test of the limit as its first half.
            outcomes
                .iter_mut()
                .for_each(|(_, second)| second.budget = second.budget.max(first.budget));
            outcomes.extend(settled.map(|path| (path, first.with_truth(Some(!is_and)))));
            outcomes
        })
    }

    /// Whether a bare name is the frame's own, and no member, global or captured variable.
    fn is_local(&self, frame: Frame<'a>, name: &str, at: NodeId) -> bool {
        let is_declared = frame.parameter(name).is_some() || frame.local(name, at).is_some();
        match frame.language() {
            Language::Cpp if frame.function.is_some() || frame.depth > 0 => is_declared,
            _ if frame.depth == 0 => true,
            Language::Python => {
                !frame.owner().is_empty() || !refers_to(self.home.0, self.home.1, name)
            }
            // A closure runs in the body that it captures from.
            _ => !std::ptr::eq(frame.body, self.home.0),
        }
    }

    /// Whether storing the value changes what the next round computes.
    pub(super) fn advances(&self, sample: Sample) -> bool {
        sample.is_carried && sample.budget.is_none() && !sample.is_polled()
    }

    pub(super) fn assign(
        &mut self,
        frame: Frame<'a>,
        target: NodeId,
        value: Sample<'a>,
        is_update: bool,
        mut path: Path<'a>,
    ) -> Outcomes<'a> {
        let is_count = is_update && !value.is_read;
        let is_kept = |name| (is_count && mentions(name, TALLY_WORDS)) || value.is_polled();
        let variable = match frame.body.kind(target) {
            Kind::Path { name, .. } if self.is_local(frame, name, target) => {
                (Some(frame.depth), name.as_str())
            }
            Kind::Path { name, .. } | Kind::Field { name, .. } if is_kept(name) => {
                (None, name.as_str())
            }
            Kind::Unary { op: UnaryOp::Deref, .. }
                if is_count && is_kept(place_name(frame.body, target)) =>
            {
                (Some(frame.depth), place_name(frame.body, target))
            }
            _ => return self.work(&path),
        };
        if (is_update && !is_count && !value.is_polled()) || (!is_update && self.advances(value)) {
            return self.work(&path);
        }

        self.has_counted |= is_count && !mentions(variable.1, TALLY_WORDS);
        let budget = if is_count { Some(Budget::Counter) } else { value.budget.max(path.budget) };
        let stored = match is_update {
            true => Sample { budget, is_carried: false, ..value.with_truth(None) },
            false => Sample { budget, ..value },
        };
        let earlier = path.get(variable).is_some_and(|earlier| earlier.is_carried);
        path.set(
            variable,
            Sample { is_carried: stored.is_carried || (is_update && earlier), ..stored },
        );
        vec![(path, Sample { is_carried: is_update && earlier, ..stored })]
    }
}

pub(super) fn combined<'a>(samples: &[Sample<'a>]) -> Sample<'a> {
    samples.iter().copied().fold(Sample::default(), Sample::and)
}
