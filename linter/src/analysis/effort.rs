//! The limit on the work that one file may cause.

use std::cell::Cell;

use crate::ir::{Body, Module};
use crate::syntax::Refusal;

/// A file may take this many steps for each of its nodes, and `SPARE_STEPS` more.
const STEPS_PER_NODE: usize = 4;
const SPARE_STEPS: usize = 2_000_000;

/// A step is one node evaluated or searched, or one variable merged after a branch. Steps are
/// counted rather than seconds, so that every machine refuses the same files.
pub(crate) struct Effort {
    left: Cell<usize>,
}

impl Effort {
    pub fn new(module: &Module) -> Self {
        let bodies = module.functions.iter().filter_map(|function| function.body.as_ref());
        let nodes: usize = bodies.map(Body::len).sum();
        Self { left: Cell::new(nodes * STEPS_PER_NODE + SPARE_STEPS) }
    }

    /// False once the limit is reached. The caller then does no more, as nothing will be reported.
    pub fn spend(&self, steps: usize) -> bool {
        self.left.set(self.left.get().saturating_sub(steps));
        self.left.get() > 0
    }

    pub fn verdict(&self) -> Result<(), Refusal> {
        if self.spend(0) {
            return Ok(());
        }
        Err(Refusal(
            "its analysis passed the limit on effort: it nests too much code too deeply".into(),
        ))
    }
}
