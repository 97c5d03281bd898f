//! What is known along one path through a loop.

use crate::Span;
use crate::ir::NodeId;
use crate::library::waits::{Pause, QUEUE_WORDS, ends_with_any};

/// How a loop looks at shared state, from the weakest evidence of a wait to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Polling {
    /// An ordinary read, of something that only another thread can change.
    Read,
    /// A call that cannot be seen into.
    Call,
    /// An atomic or volatile load, or a query.
    Load,
    /// A swap, a compare-and-swap or another read-modify-write.
    Modify,
    TryLock,
    /// A receive or a send that does not block.
    Transfer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Poll<'a> {
    pub how: Polling,
    /// In the loop itself: the call of a wrapper stands for what is inside it.
    pub span: Span,
    pub subject: &'a str,
    pub is_stop_flag: bool,
    /// It looks at another device or at the host.
    pub is_remote: bool,
    /// It asks after a task, a process, a device, a file or memory that processes share.
    pub is_stage: bool,
    /// A read-modify-write that never changes the value.
    pub only_reads: bool,
    /// An addition, which claims a place in a line and no lock.
    pub is_ticket: bool,
    /// A compare-and-swap that expects what was loaded before the loop.
    pub is_stale: bool,
    /// A blocking receive on a channel that is closed.
    pub is_closed: bool,
    /// Its value is compared with a ticket or a generation.
    pub is_turn: bool,
    /// Its value must reach another that is no constant.
    pub is_count: bool,
    /// It is only presumed not to block.
    pub may_block: bool,
}

impl<'a> Poll<'a> {
    pub fn new(how: Polling, span: Span, subject: &'a str) -> Self {
        Self {
            how,
            span,
            subject,
            is_stop_flag: false,
            is_remote: false,
            is_stage: false,
            only_reads: false,
            is_ticket: false,
            is_stale: false,
            is_closed: false,
            is_turn: false,
            is_count: false,
            may_block: false,
        }
    }

    pub fn is_on_queue(self) -> bool {
        ends_with_any(self.subject, QUEUE_WORDS)
    }
}

/// The one that better tells what the loop waits for.
pub(super) fn clearer<'a>(first: Option<Poll<'a>>, second: Option<Poll<'a>>) -> Option<Poll<'a>> {
    let rank = |poll: Option<Poll>| {
        poll.map(|poll| (poll.how > Polling::Call, !poll.is_stop_flag, poll.how))
    };
    match first.zip(second) {
        // A wrapper that loads on one platform and exchanges on another is a load.
        Some((one, other)) if one.span == other.span && one.only_reads != other.only_reads => {
            Some(if one.only_reads { other } else { one })
        }
        _ if rank(second) > rank(first) => second,
        _ => first,
    }
}

/// What ends a wait that nothing else ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Budget {
    Clock,
    Counter,
}

/// A value in a round in which no other thread does anything.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sample<'a> {
    /// Whether it is true, non-zero, `Some` or `Ok`.
    pub truth: Option<bool>,
    /// The poll that it comes from.
    pub poll: Option<Poll<'a>>,
    pub budget: Option<Budget>,
    /// It comes from memory that the loop reads.
    pub is_read: bool,
    /// It comes from a variable that the round before has assigned.
    pub is_carried: bool,
    /// It comes from something named like an abort flag.
    pub is_abort: bool,
    /// The look whose answer it is, and whether it is negated.
    pub look: Option<(NodeId, bool)>,
}

impl<'a> Sample<'a> {
    /// With more known of its poll.
    pub fn noting(mut self, note: impl FnOnce(&mut Poll<'a>)) -> Self {
        self.poll.as_mut().map(note);
        self
    }

    pub fn known(truth: bool) -> Self {
        Self { truth: Some(truth), ..Self::default() }
    }

    pub fn with_truth(self, truth: Option<bool>) -> Self {
        Self { truth, look: None, ..self }
    }

    pub fn negated(self) -> Self {
        let look = self.look.map(|(look, is_negated)| (look, !is_negated));
        Self { truth: self.truth.map(|truth| !truth), look, ..self }
    }

    /// A value computed from both.
    pub fn and(self, other: Self) -> Self {
        Self {
            truth: None,
            poll: clearer(self.poll, other.poll),
            budget: self.budget.max(other.budget),
            is_read: self.is_read || other.is_read,
            is_carried: self.is_carried || other.is_carried,
            is_abort: self.is_abort || other.is_abort,
            look: None,
        }
    }

    /// Whether it comes from more than an ordinary read.
    pub fn is_polled(self) -> bool {
        self.poll.is_some_and(|poll| poll.how > Polling::Read)
    }
}

/// How much a path does that cannot be seen into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unseen {
    #[default]
    Nothing,
    /// Calls for their values, which are likely to be questions.
    Questions,
    /// Calls for their effects, which may be work or back-off.
    Commands,
}

/// A variable: how many calls deep it lives, and its name. Fields have no depth.
pub(super) type Variable<'a> = (Option<u8>, &'a str);

/// A path on which the loop has done no work so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Path<'a> {
    pub variables: Vec<(Variable<'a>, Sample<'a>)>,
    /// The clearest of the polls that decided its branches.
    pub poll: Option<Poll<'a>>,
    pub pause: Pause,
    pub pause_span: Option<Span>,
    pub unseen: Unseen,
    /// A counter or a clock has decided that the path gets here.
    pub budget: Option<Budget>,
    pub takes_lock: bool,
    /// It took a branch that neither a poll nor a budget decides.
    pub is_guess: bool,
    /// It has found a queue not empty, so taking from it succeeds.
    pub has_items: bool,
    /// What the looks that the round makes more than once have given.
    pub answers: Vec<(NodeId, bool)>,
    /// It has passed something that may block or do work, though it was not seen to.
    pub is_unsure: bool,
    /// A call has been refused, and the test for "try again" is still to come.
    pub awaits_errno: bool,
    pub is_second_round: bool,
}

impl<'a> Path<'a> {
    pub fn get(&self, variable: Variable) -> Option<Sample<'a>> {
        self.variables.iter().find(|(known, _)| *known == variable).map(|(_, sample)| *sample)
    }

    /// What a name means at a depth. Closures and macros see the variables of their callers.
    pub fn find(&self, depth: u8, name: &str) -> Option<Sample<'a>> {
        (0..=depth).rev().map(Some).chain([None]).find_map(|depth| self.get((depth, name)))
    }

    pub fn set(&mut self, variable: Variable<'a>, sample: Sample<'a>) {
        match self.variables.binary_search_by(|(known, _)| known.cmp(&variable)) {
            Ok(at) => self.variables[at].1 = sample,
            Err(at) => self.variables.insert(at, (variable, sample)),
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.variables.retain(|((_, known), _)| *known != name);
    }

    /// Notes what a look gives, and says whether that agrees with the same look before.
    pub fn answer(&mut self, look: NodeId, truth: bool) -> bool {
        if !self.answers.contains(&(look, truth)) {
            self.answers.push((look, truth));
        }
        !self.answers.contains(&(look, !truth))
    }

    /// The start of the round after this one.
    pub fn next_round(mut self) -> Self {
        self.variables.iter_mut().for_each(|(_, sample)| {
            sample.is_carried = sample.truth.is_none() || sample.budget.is_some()
        });
        Self { variables: self.variables, is_second_round: true, ..Self::default() }
    }
}

/// The paths that get past an expression, each with its value.
pub(super) type Outcomes<'a> = Vec<(Path<'a>, Sample<'a>)>;
