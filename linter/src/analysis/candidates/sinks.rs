//! What becomes of a candidate's value. Values carry tracks, and each use is noted on them.

use std::cell::Cell;

use super::Step;
use crate::Span;
use crate::analysis::value::{Decision, Value};
use crate::domain::size::Size;
use crate::domain::{Measure, Width};
use crate::ir::NodeId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sinks(u32);

impl Sinks {
    /// It is added to a pointer.
    pub const ADDRESS: Self = Self(1);
    pub const INDEX: Self = Self(1 << 1);
    pub const ALLOCATION: Self = Self(1 << 2);
    pub const WIDENING: Self = Self(1 << 3);
    /// It is a field of a file or a message.
    pub const FORMAT: Self = Self(1 << 4);
    /// It is compared by order.
    pub const TEST: Self = Self(1 << 5);
    pub const RETURN: Self = Self(1 << 6);
    pub const FIELD: Self = Self(1 << 7);
    pub const ARGUMENT: Self = Self(1 << 8);
    pub const LAUNCH: Self = Self(1 << 9);
    pub const EQUALITY: Self = Self(1 << 10);
    /// Its bits are mixed or masked, as those of a hash are.
    pub const MIXED: Self = Self(1 << 11);
    pub const SCALED: Self = Self(1 << 12);
    pub const DIVIDED: Self = Self(1 << 13);
    /// An index is added to it, still in a narrow type.
    pub const PLUS_INDEX: Self = Self(1 << 31);
    /// It is part of another candidate, which speaks for it.
    pub const ABSORBED: Self = Self(1 << 14);
    /// A total that its own loop or function sets back.
    pub const RESET: Self = Self(1 << 15);
    /// It is added to a product that was made in 64 bits.
    pub const BESIDE_WIDE: Self = Self(1 << 16);
    /// A library takes it as a number of bytes.
    pub const BYTES: Self = Self(1 << 17);
    /// It goes into a checkpoint.
    pub const STATE: Self = Self(1 << 18);
    /// It is an index that is tested against an extent of 32 bits, or of 64.
    pub const BELOW_NARROW: Self = Self(1 << 19);
    pub const BELOW_WIDE: Self = Self(1 << 20);
    /// A loop counts on from it.
    pub const START: Self = Self(1 << 21);
    /// A signed variable holds it.
    pub const SIGNED: Self = Self(1 << 27);
    /// It is the type that an alias stands for.
    pub const ALIAS: Self = Self(1 << 24);
    /// It stands for the offsets of an Arrow array of texts or lists.
    pub const OFFSETS: Self = Self(1 << 25);
    /// It is part of the addresses of a whole tile.
    pub const TILE: Self = Self(1 << 23);
    /// It is made 64 bits wide, and then multiplied by a width.
    pub const RESCALED: Self = Self(1 << 26);
    /// It is an extent of a grid whose x axis is 1.
    pub const BESIDE_FREE_AXIS: Self = Self(1 << 28);
    /// It is an extent of a grid whose other one is clamped to the limit.
    pub const BESIDE_CLAMPED_AXIS: Self = Self(1 << 29);
    /// It is cast in the arguments of a call that takes a sentence, as one that logs does.
    pub const PRINTED: Self = Self(1 << 30);
    /// It is tested against a limit that 32 bits do not reach.
    pub const EXPECTS_MORE: Self = Self(1 << 22);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has any of them.
    pub fn has(self, some: Self) -> bool {
        self.0 & some.0 != 0
    }
}

/// A use as an offset into a tensor.
#[derive(Clone, Copy)]
pub(crate) struct Address<'a> {
    pub tensor: &'a str,
    /// The variable that points into it.
    pub pointer: &'a str,
    /// What the tensor's extents are known by.
    pub shape: u64,
    pub is_of_vectors: bool,
    pub is_of_wide_integers: bool,
    pub is_of_bytes: bool,
    /// The whole offset, of which the candidate is a term.
    pub offset: Size<'a>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Uses<'a> {
    pub sinks: Sinks,
    /// The first names that it is given.
    pub names: [&'a str; 3],
    /// Where its own function makes it 64 bits wide, too late.
    pub widened: Option<(NodeId, Span, Width)>,
    /// The total that it is added to.
    pub total: Option<&'a Track<'a>>,
    pub addresses: &'a [Address<'a>],
    /// The narrow declarations that hold it.
    pub holders: &'a [&'a Decision<'a>],
    /// The embedding lookup that it reaches, and the ids that this takes.
    pub lookup: Option<(Span, Measure)>,
    /// For a grid, its launch and the kernel's name.
    pub launch: Option<(Span, &'a str)>,
}

pub(crate) struct Track<'a> {
    pub step: Step,
    /// What tells the evaluation that made it from those of callers and callees.
    pub salt: u64,
    pub uses: Cell<Uses<'a>>,
}

impl<'a> Track<'a> {
    pub fn new(step: Step, salt: u64) -> Self {
        Self { step, salt, uses: Cell::default() }
    }

    pub fn note(&self, change: impl FnOnce(&mut Uses<'a>)) {
        let mut uses = self.uses.get();
        change(&mut uses);
        self.uses.set(uses);
    }

    pub fn sink(&self, sinks: Sinks) {
        self.note(|uses| uses.sinks = uses.sinks.and(sinks));
    }
}

impl<'a> Value<'a> {
    /// Its own, and those of what it holds.
    pub fn tracks(&self) -> impl Iterator<Item = &'a Track<'a>> + use<'a> {
        let held = self.inner().map_or(&[][..], |inner| inner.core().trail.tracks);
        self.trail.tracks.iter().chain(held).copied()
    }

    pub fn sink(&self, sinks: Sinks) {
        self.tracks().for_each(|track| track.sink(sinks));
    }

    /// A name says something of a candidate only while the value is still about as large.
    pub fn christen(&self, name: &'a str) {
        for track in self.tracks() {
            track.note(|uses| {
                let is_changed = uses.sinks.has(Sinks::DIVIDED.and(Sinks::SCALED));
                let free = uses.names.iter_mut().find(|it| it.is_empty() || **it == name);
                free.filter(|_| !is_changed).into_iter().for_each(|free| *free = name);
            });
        }
    }
}
