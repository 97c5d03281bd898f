//! Calls in a round: finds what each means, and runs the bodies of the project's own.

use std::mem;

use super::control::{Jump, bind};
use super::operation::{Operation, place_name, sleeps};
use super::path::{Outcomes, Path, Polling, Sample, Unseen};
use super::values::combined;
use super::{Frame, Walker, descriptors};
use crate::Language;
use crate::analysis::resolve::{Definition, Found};
use crate::ir::{Kind, NodeId, Pattern};
use crate::library::waits::{
    self, ABORT_WORDS, ADAPTOR_WORDS, Effect, Failure, Pause, SOCKET_WORDS, TRANSFER_WORDS,
    WRITE_WORDS,
};
use crate::library::words::mentions;

/// How many wrappers deep a poll is looked for.
const MAX_CALL_DEPTH: u8 = 3;
const MAX_CALLEE_NODES: usize = 2000;
/// How many overloads, or definitions under different `#if` branches, are followed.
const MAX_DEFINITIONS: usize = 4;

/// A body that a call runs.
pub(super) struct Callee<'a> {
    pub frame: Frame<'a>,
    pub root: NodeId,
    params: Vec<&'a str>,
    patterns: Vec<&'a Pattern>,
}

impl<'a> Walker<'a, '_> {
    pub(super) fn call(
        &mut self,
        frame: Frame<'a>,
        call: &Operation<'a>,
        mut path: Path<'a>,
    ) -> Outcomes<'a> {
        if let Some(failure) = self.refusal(frame, call).filter(|_| !self.is_backoff(call)) {
            let sets = || descriptors::sets_nonblocking(frame);
            // After an error, a socket goes on to block.
            let may_block = if self.is_closed {
                mentions(frame.subject(call), SOCKET_WORDS)
            } else {
                !self.context.sets_nonblocking.get_or_init(sets)
            };
            let sample = self
                .polled(frame, call.node, Polling::Transfer, frame.subject(call))
                .noting(|poll| (poll.is_closed, poll.may_block) = (self.is_closed, may_block));
            path.awaits_errno = frame.language() == Language::Cpp;
            return self.fail(path, sample, failure);
        }
        let library = call
            .effect(frame.language())
            .filter(|_| call.name.starts_with("try") || own_methods(frame, call).is_empty());
        let is_conversion = call.args.len() == 1
            && frame
                .function
                .is_some_and(|function| function.generics.iter().any(|name| name == call.name));
        let listed = self
            .is_backoff(call)
            .then_some(Effect::Pause(Pause::Block))
            .or(library)
            .or(is_conversion.then_some(Effect::Same))
            .or_else(|| waits::effect_by_purpose(call.name, self.declares_waiting));
        if let Some(effect) = listed {
            return self.apply(frame, call, effect, path);
        }
        // A device loop that tests an abort flag is bounded, however the test is made.
        if self.is_device && mentions(call.name, ABORT_WORDS) {
            self.is_settled = true;
        }
        let callees = self.callees(frame, call);
        // A helper that is named for its pause, and has one, returns early only when it need not wait.
        if matches!(waits::effect_by_name(call.name), Some(Effect::Pause(_)))
            && callees.iter().any(|callee| sleeps(callee.frame, callee.root))
        {
            self.may_back_off = true;
        }
        let as_test = || {
            waits::effect_of_test(call.name).filter(|&effect| match frame.tester(call.node) {
                // Elsewhere, and in Python, a plain `pop` may block or be a list's.
                Some(Kind::Loop { .. }) if frame.language() != Language::Python => true,
                tester => tester.is_some() && effect == Effect::Pure,
            })
        };
        if callees.is_empty()
            && let Some(effect) = waits::effect_by_name(call.name).or_else(as_test)
        {
            return self.apply(frame, call, effect, path);
        }
        self.with_operands(frame, call.operands(), path, |walker, path, operands| {
            if callees.is_empty() {
                return walker.unknown_call(frame, call, operands, path);
            }
            let arguments = &operands[usize::from(call.receiver.is_some())..];
            if call.receiver.is_some() && operands[0].is_carried {
                return walker.work(&path);
            }
            callees
                .iter()
                .flat_map(|callee| walker.enter(call, callee, arguments, path.clone()))
                .collect()
        })
    }

    pub(super) fn is_backoff(&self, call: &Operation) -> bool {
        let mut names = self.context.backoff_functions.iter();
        names.any(|name| name.rsplit([':', '.']).next() == Some(call.name))
    }

    /// How a call that would otherwise block or work fails in this loop, if it does.
    fn refusal(&self, frame: Frame<'a>, call: &Operation) -> Option<Failure> {
        if self.is_closed {
            return (call.is_receive() && frame.depth == 0).then_some(Failure::Falsy);
        }
        let is_refused = self.expects_refusal
            && frame.depth == 0
            && waits::starts_with_any(call.name, TRANSFER_WORDS)
            && !matches!(
                call.effect(frame.language()),
                Some(Effect::TryTransfer(_) | Effect::Lock)
            );
        is_refused.then_some(match frame.language() {
            Language::Rust => Failure::Falsy,
            Language::Python => Failure::Raises,
            Language::Cpp => Failure::Unknown,
        })
    }

    pub(super) fn callees(&self, frame: Frame<'a>, call: &Operation<'a>) -> Vec<Callee<'a>> {
        if frame.depth >= MAX_CALL_DEPTH {
            return Vec::new();
        }
        let local = frame.local(call.name, call.node).filter(|_| call.receiver.is_none());
        let closure = local.and_then(|(_, value)| value).map(|value| frame.body.kind(value));
        if let Some(Kind::Closure { params, body }) = closure {
            let patterns = params.iter().map(|(pattern, _)| pattern).collect();
            return vec![Callee {
                frame: frame.called_by(frame, call),
                root: *body,
                params: Vec::new(),
                patterns,
            }];
        }
        let callees = self.definitions(frame, call).into_iter().filter_map(|definition| {
            let (file, function, body, params): (_, _, _, Vec<_>) = match definition {
                Definition::Function(Found { file, item })
                    if item.params.len() >= call.args.len() =>
                {
                    (
                        file,
                        Some(item),
                        item.body.as_ref()?,
                        item.params.iter().map(|param| param.name.as_str()).collect(),
                    )
                }
                Definition::Macro(Found { file, item }) => (
                    file,
                    None,
                    &item.body,
                    item.params.iter().map(|param| param.as_str()).collect(),
                ),
                _ => return None,
            };
            let frame = Frame::new(self.context.resolver.arena(), file, function, body)
                .called_by(frame, call);
            (body.len() <= MAX_CALLEE_NODES).then(|| Callee {
                frame,
                root: body.root(),
                params,
                patterns: Vec::new(),
            })
        });
        callees.take(MAX_DEFINITIONS).collect()
    }

    fn definitions(&self, frame: Frame<'a>, call: &Operation<'a>) -> Vec<Definition<'a>> {
        let own = own_methods(frame, call);
        match frame.body.kind(call.callee) {
            _ if !own.is_empty() => own,
            Kind::Path { name, .. } => self.context.resolver.lookup(frame.file, name).to_vec(),
            // Of another receiver, the file's only method of that name, unless that is the caller.
            _ => Some(methods(frame, call.name, |_| true))
                .filter(|found| found.len() == 1 && frame.name() != call.name)
                .unwrap_or_default(),
        }
    }

    fn enter(
        &mut self,
        call: &Operation<'a>,
        callee: &Callee<'a>,
        arguments: &[Sample<'a>],
        mut path: Path<'a>,
    ) -> Outcomes<'a> {
        let (frame, outer, mark) = (callee.frame, path.budget, self.jumps.len());
        let passed = || arguments.iter().copied().chain(std::iter::repeat(Sample::default()));
        // An address says nothing of what it points to.
        let plain = |sample: Sample<'a>| Sample {
            poll: sample.poll.filter(|_| sample.is_polled()),
            ..sample
        };
        callee
            .params
            .iter()
            .zip(passed())
            .for_each(|(name, sample)| path.set((Some(frame.depth), name), plain(sample)));
        callee
            .patterns
            .iter()
            .zip(passed())
            .for_each(|(pattern, sample)| bind(frame, pattern, sample, &mut path));
        let inner_loops = mem::take(&mut self.inner_loops);
        let mut outcomes = self.run(frame, callee.root, path);
        self.inner_loops = inner_loops;
        // A macro's `return` is that of the function around it.
        outcomes.extend(self.catch(mark, |jump| jump == Jump::Return && frame.function.is_some()));
        self.then(outcomes, |_, mut path, sample| {
            let budget = sample.budget.max(mem::replace(&mut path.budget, outer));
            // The IR does not tell C++'s references from values, so what the callee assigns is passed back.
            for (name, (arg, passed)) in callee.params.iter().zip(call.args.iter().zip(arguments)) {
                let left =
                    path.get((Some(frame.depth), name)).filter(|left| *left != plain(*passed));
                if let Some(left) = left.filter(|_| frame.language() != Language::Python) {
                    path.set((Some(frame.depth - 1), place_name(call.body, arg.value)), left);
                }
            }
            path.variables.retain(|((depth, _), _)| *depth != Some(frame.depth));
            vec![(path, Sample { budget, ..sample })]
        })
    }

    /// Work, unless it only judges a polled value or the loop says by a pause that it waits.
    fn unknown_call(
        &mut self,
        frame: Frame<'a>,
        call: &Operation<'a>,
        operands: &[Sample<'a>],
        mut path: Path<'a>,
    ) -> Outcomes<'a> {
        let inputs = combined(operands);
        let has_failed = call.receiver.is_some() && operands[0].truth == Some(false);
        if has_failed && operands[0].is_polled() {
            // `.map(...)` and its kin do nothing with a `None` or an `Err`.
            let keeps_failure = waits::starts_with_any(call.name, ADAPTOR_WORDS);
            path.is_unsure |= !keeps_failure;
            return vec![(path, operands[0].with_truth(keeps_failure.then_some(false)))];
        }
        if call.receiver.is_none()
            && inputs.is_polled()
            && !mentions(call.name, WRITE_WORDS)
            && frame.tester(call.node).is_some()
        {
            return vec![(path, inputs)];
        }
        // Asking again for a state, with the same arguments, changes nothing.
        if !self.declares_waiting && !inputs.is_carried && waits::is_question(call.name) {
            let sample = self.polled(frame, call.node, Polling::Read, call.name);
            return vec![(path, sample.noting(|poll| poll.may_block = true).and(inputs))];
        }
        if !self.declares_waiting
            || inputs.is_carried && inputs.budget.is_none()
            || path.budget.is_some()
        {
            return self.work(&path);
        }
        self.has_worked = true;
        path.unseen = path.unseen.max(Unseen::Questions);
        let subject = call.receiver.map_or(call.name, |_| place_name(frame.body, call.node));
        vec![(path, self.polled(frame, call.node, Polling::Call, subject).and(inputs))]
    }
}

/// The methods of that name in the frame's file.
fn methods<'a>(
    frame: Frame<'a>,
    name: &str,
    is_owner: impl Fn(&str) -> bool,
) -> Vec<Definition<'a>> {
    let named = frame.file.all_functions(name).filter(|item| item.body.is_some());
    let owned = named.filter(|item| item.owner.as_deref().is_some_and(&is_owner));
    owned.map(|item| Definition::Function(Found { file: frame.file, item })).collect()
}

/// What a call on the caller's own object may run.
fn own_methods<'a>(frame: Frame<'a>, call: &Operation) -> Vec<Definition<'a>> {
    let is_own = match frame.body.kind(call.receiver.unwrap_or(call.callee)) {
        Kind::Path { name, .. } if call.receiver.is_some() => name == "self",
        Kind::Path { name, .. } => {
            name.starts_with("Self.") || (frame.language() == Language::Cpp && name == call.name)
        }
        _ => false,
    };
    if is_own { methods(frame, call.name, |owner| owner == frame.owner()) } else { Vec::new() }
}
