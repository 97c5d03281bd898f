//! Loops that wait for another thread, and atomic operations whose result or order is wrong.
//!
//! A loop is run twice in the abstract, on the assumption that no other thread does anything: every
//! poll fails and every queue is empty. A path that comes round again without doing work is idle.

mod calls;
mod control;
mod descriptors;
mod effects;
mod exchanges;
mod frame;
mod locks;
mod opaque;
mod operation;
mod path;
mod ranked;
mod setting;
mod shared;
mod skips;
mod spins;
mod values;

pub use exchanges::{AtomicMisuse, Misuse};
pub use path::Polling;
pub use ranked::Ranked;
pub use spins::{Processor, Spin};

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use self::control::Jump;
use self::frame::Frame;
use self::operation::effect_at;
use self::path::{Budget, Outcomes, Path, Sample};
use super::Facts;
use super::callers::Callers;
use super::rank::Sign;
use super::resolve::Resolver;
use crate::ir::{Body, Kind, NodeId};
pub use crate::library::waits::Pause;
use crate::library::waits::{Effect, TRITON_ASSEMBLY};

/// What one loop may cost. Past either limit, nothing is said of it.
const MAX_STEPS: usize = 20_000;
const MAX_PATHS: usize = 128;

impl<'a> Facts<'a> {
    /// The loops that wait with no bound, and without blocking.
    pub fn ranked_spins(&self) -> &[Ranked<Spin>] {
        self.spins.get_or_init(|| self.find_spins())
    }

    pub fn ranked_misuses(&self) -> &[Ranked<AtomicMisuse>] {
        self.misuses.get_or_init(|| self.find_misuses())
    }

    fn find_spins(&self) -> Vec<Ranked<Spin>> {
        let (resolver, text) = (&self.query.resolver, self.query.text);
        let backoff_functions = &self.query.assumptions.backoff_functions;
        let context =
            Context { resolver, text, backoff_functions, sets_nonblocking: &OnceCell::new() };
        let may_loop = |kind: &Kind| {
            matches!(kind, Kind::Loop { .. } | Kind::Asm { .. })
                || kind.name() == Some(TRITON_ASSEMBLY)
        };
        self.in_their_setting(Frame::all_with(resolver, may_loop), |frame| {
            spins::find(context, frame)
        })
    }

    fn find_misuses(&self) -> Vec<Ranked<AtomicMisuse>> {
        let has_operands =
            |kind: &Kind| matches!(kind, Kind::Call { args, .. } if !args.is_empty());
        let frames = Frame::all_with(&self.query.resolver, has_operands);
        let (functions, repeated) = (frames.filter(|it| it.function.is_some()), OnceCell::new());
        self.in_their_setting(functions, |it| {
            [exchanges::find(it, &repeated), locks::find(it)].concat()
        })
    }

    /// The sites of each frame, with what is known of who runs it.
    fn in_their_setting<T>(
        &self,
        frames: impl Iterator<Item = Frame<'a>>,
        find: impl Fn(Frame<'a>) -> Vec<Ranked<T>>,
    ) -> Vec<Ranked<T>> {
        let (callers, mut all) = (Callers::new(&self.query), Vec::new());
        for frame in frames {
            for mut found in find(frame) {
                if let Some(function) = frame.function.filter(|it| !it.is_test) {
                    let signs = [
                        (Sign::Aside, callers.is_aside()),
                        (Sign::Unreachable, !callers.is_reachable(function)),
                    ];
                    found.signs.extend(
                        signs.iter().filter(|it| it.1).map(|it| (it.0, function.name_span)),
                    );
                }
                all.push(found);
            }
        }
        all
    }

    /// The sites of [`Self::ranked_spins`].
    pub fn spins(&self) -> Vec<Spin> {
        self.ranked_spins().iter().map(|ranked| ranked.site.clone()).collect()
    }

    /// The sites of [`Self::ranked_misuses`].
    pub fn atomic_misuses(&self) -> Vec<AtomicMisuse> {
        self.ranked_misuses().iter().map(|ranked| ranked.site.clone()).collect()
    }
}

/// What holds for every loop of the checked file.
#[derive(Clone, Copy)]
struct Context<'a, 'r> {
    resolver: &'r Resolver<'a>,
    text: &'r str,
    backoff_functions: &'r [String],
    sets_nonblocking: &'r OnceCell<bool>,
}

/// Runs the rounds of one loop.
struct Walker<'a, 'r> {
    context: Context<'a, 'r>,
    /// The loop that is run.
    home: (&'a Body, NodeId),
    is_device: bool,
    /// The loop holds a CPU hint, a yield or a sleep, so a call that cannot be seen into may be its poll.
    declares_waiting: bool,
    /// The loop handles an error that means "try again", so its input and output may not block.
    expects_refusal: bool,
    /// The rounds are those after the other end of every channel has gone.
    is_closed: bool,
    /// Paths on their way to the statement that catches them.
    jumps: Vec<(Jump<'a>, Path<'a>, Sample<'a>)>,
    /// Loops between the statement in hand and the start of its frame, or the loop that is run.
    inner_loops: usize,
    steps: usize,
    /// For each look, the first one like it, if the loop has several.
    looks: RefCell<FxHashMap<NodeId, Option<NodeId>>>,
    /// The loop has a bound, or is too large to follow.
    is_settled: bool,
    /// Some path that stays in the loop does work.
    has_worked: bool,
    /// Some path advances a counter that is not named as a tally of rounds.
    has_counted: bool,
    /// A budget leads to a line in the log.
    has_complained: bool,
    /// The budget that leads to a call which may be back-off, or a way out.
    escalation: Option<Budget>,
    /// An idle round comes to a helper or an inner loop that is there to sleep.
    may_back_off: bool,
    /// The longest pause that a budget leads to.
    eventual_pause: Pause,
}

impl<'a, 'r> Walker<'a, 'r> {
    fn new(context: Context<'a, 'r>, frame: Frame<'a>, node: NodeId) -> Self {
        let pauses =
            |it| matches!(effect_at(frame, it), Some(Effect::Pause(by)) if by < Pause::Block);
        Self {
            context,
            home: (frame.body, node),
            is_device: frame.is_device(),
            declares_waiting: frame.body.any(node, &mut { pauses }),
            expects_refusal: descriptors::handles_refusal(frame, node, context.text),
            is_closed: false,
            jumps: Vec::new(),
            inner_loops: 0,
            steps: 0,
            looks: RefCell::default(),
            is_settled: false,
            has_worked: false,
            has_counted: false,
            has_complained: false,
            escalation: None,
            may_back_off: false,
            eventual_pause: Pause::None,
        }
    }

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
