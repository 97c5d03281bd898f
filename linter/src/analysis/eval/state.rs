//! What holds at one point of a function. A log of changes makes a branch cost only what it changes.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot<'a> {
    /// With how many calls deep its function is.
    Variable(u8, &'a str),
    /// A field that the function has assigned, by the identity of the access.
    Member(u64),
    /// What guards have shown of the value with this identity.
    Bound(u64),
    /// The flags that are true.
    Flags,
}

/// A value that the state has taken in. Values are large, so its tables hold these instead.
#[derive(Clone, Copy)]
pub(super) struct Held(u32);

pub(super) type Changes<'a> = FxHashMap<Slot<'a>, Option<Held>>;

#[derive(Default)]
pub(super) struct State<'a> {
    values: Vec<Value<'a>>,
    slots: FxHashMap<Slot<'a>, Held>,
    /// Each changed slot with what it held before.
    log: Vec<(Slot<'a>, Option<Held>)>,
    /// Variables of open blocks, with what they hide.
    hidden: Vec<(Slot<'a>, Option<Held>)>,
}

impl<'a> State<'a> {
    pub fn held(&self, slot: Slot<'a>) -> Option<Held> {
        self.slots.get(&slot).copied()
    }

    pub fn value(&self, held: Held) -> Value<'a> {
        self.values[held.0 as usize]
    }

    pub fn get(&self, slot: Slot<'a>) -> Option<Value<'a>> {
        self.held(slot).map(|held| self.value(held))
    }

    pub fn hold(&mut self, value: Value<'a>) -> Held {
        self.values.push(value);
        Held(self.values.len() as u32 - 1)
    }

    pub fn set(&mut self, slot: Slot<'a>, value: Option<Value<'a>>) {
        let held = value.map(|value| self.hold(value));
        self.set_held(slot, held);
    }

    /// Returns what the slot held before.
    pub fn set_held(&mut self, slot: Slot<'a>, held: Option<Held>) -> Option<Held> {
        let before = self.replace(slot, held);
        self.log.push((slot, before));
        before
    }

    fn replace(&mut self, slot: Slot<'a>, held: Option<Held>) -> Option<Held> {
        match held {
            Some(held) => self.slots.insert(slot, held),
            None => self.slots.remove(&slot),
        }
    }

    /// Sets a variable until its block closes.
    pub fn declare(&mut self, variable: Slot<'a>, value: Value<'a>) {
        let held = self.hold(value);
        let hidden = self.set_held(variable, Some(held));
        self.hidden.push((variable, hidden));
    }

    /// What a callee would find: the assigned fields and the bounds. Nothing, if there are too many.
    pub fn lasting(&self) -> Vec<(Slot<'a>, Value<'a>)> {
        const MOST_SLOTS: usize = 512;
        let slots = self.slots.iter().filter(|_| self.slots.len() <= MOST_SLOTS);
        let slots = slots.filter(|(slot, _)| !matches!(slot, Slot::Variable(..)));
        slots.map(|(slot, held)| (*slot, self.value(*held))).collect()
    }

    pub fn open_block(&self) -> usize {
        self.hidden.len()
    }

    pub fn close_block(&mut self, block: usize) {
        while self.hidden.len() > block
            && let Some((variable, hidden)) = self.hidden.pop()
        {
            self.set_held(variable, hidden);
        }
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// Goes back to a mark, and returns what had changed since.
    pub fn rewind(&mut self, mark: usize) -> Changes<'a> {
        let mut changes =
            Changes::with_capacity_and_hasher(self.log.len().saturating_sub(mark), FxBuildHasher);
        while self.log.len() > mark
            && let Some((slot, before)) = self.log.pop()
        {
            let last = self.replace(slot, before);
            changes.entry(slot).or_insert(last);
        }
        changes
    }
}
