//! Loops that wait for another thread, and atomic operations whose result or order is wrong.
//!
//! A loop is run twice in the abstract, on the assumption that no other thread does anything: every
//! poll fails and every queue is empty. A path that comes round again without doing work is idle.

mod calls;
mod control;
mod effects;
mod exchanges;
mod frame;
mod locks;
mod operation;
mod path;
mod shared;
mod spins;
mod values;

pub use exchanges::{AtomicMisuse, Misuse};
pub use path::Polling;
pub use spins::{Processor, Spin};

use self::control::Jump;
use self::frame::Frame;
use self::path::{Budget, Outcomes, Path, Sample};
use super::Facts;
use super::resolve::Resolver;
use crate::ir::{Body, Kind, NodeId};
pub use crate::library::waits::Pause;

/// What one loop may cost. Past either limit, nothing is said of it.
const MAX_STEPS: usize = 20_000;
const MAX_PATHS: usize = 128;

impl Facts<'_> {
    /// The loops that wait with no bound, and without blocking.
    pub fn spins(&self) -> Vec<Spin> {
        let (resolver, backoff) = (&self.query.resolver, &self.query.assumptions.backoff_functions);
        let frames = Frame::all_with(resolver, |kind| matches!(kind, Kind::Loop { .. }));
        frames.flat_map(|frame| spins::find(resolver, frame, self.query.text, backoff)).collect()
    }

    pub fn atomic_misuses(&self) -> Vec<AtomicMisuse> {
        let has_operands =
            |kind: &Kind| matches!(kind, Kind::Call { args, .. } if !args.is_empty());
        let frames = Frame::all_with(&self.query.resolver, has_operands);
        let functions = frames.filter(|frame| frame.function.is_some());
        functions
            .flat_map(|frame| exchanges::find(frame).into_iter().chain(locks::find(frame)))
            .collect()
    }
}

/// Runs the rounds of one loop.
struct Walker<'a, 'r> {
    resolver: &'r Resolver<'a>,
    backoff_functions: &'r [String],
    /// The loop that is run.
    home: (&'a Body, NodeId),
    is_device: bool,
    /// The loop holds a CPU hint or a yield, so a call that cannot be seen into may be its poll.
    declares_waiting: bool,
    /// Paths on their way to the statement that catches them.
    jumps: Vec<(Jump<'a>, Path<'a>, Sample<'a>)>,
    /// Loops between the statement in hand and the start of its frame, or the loop that is run.
    inner_loops: usize,
    steps: usize,
    /// The loop has a bound, or is too large to follow.
    is_settled: bool,
    /// Some path that stays in the loop does work.
    has_worked: bool,
    /// Some path advances a counter that is not named as a tally of rounds.
    has_counted: bool,
    /// The budget that leads to a call which may be back-off, or a way out.
    escalation: Option<Budget>,
    /// The longest pause that a budget leads to.
    eventual_pause: Pause,
}

impl<'a> Walker<'a, '_> {
    /// Ends a path that does something.
    fn work(&mut self, path: &Path) -> Outcomes<'a> {
        self.has_worked = true;
        self.escalation = self.escalation.max(path.budget);
        Vec::new()
    }

    /// Takes a step, and says whether there is still a reason to go on.
    fn spend(&mut self) -> bool {
        self.steps += 1;
        self.is_settled |= self.steps > MAX_STEPS;
        !self.is_settled
    }

    fn check_breadth<T>(&mut self, paths: Vec<T>) -> Vec<T> {
        self.is_settled |= paths.len() > MAX_PATHS;
        if self.is_settled { Vec::new() } else { paths }
    }
}
