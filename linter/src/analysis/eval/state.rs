//! What holds at one point of a function. A log of changes makes a branch cost only what it changes.

use rustc_hash::FxHashMap;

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

pub(super) type Changes<'a> = FxHashMap<Slot<'a>, Option<Value<'a>>>;

#[derive(Default)]
pub(super) struct State<'a> {
    slots: FxHashMap<Slot<'a>, Value<'a>>,
    /// Each changed slot with what it held before.
    log: Vec<(Slot<'a>, Option<Value<'a>>)>,
    /// Variables of open blocks, with what they hide.
    hidden: Vec<(Slot<'a>, Option<Value<'a>>)>,
}

impl<'a> State<'a> {
    pub fn get(&self, slot: Slot<'a>) -> Option<Value<'a>> {
        self.slots.get(&slot).copied()
    }

    pub fn set(&mut self, slot: Slot<'a>, value: Option<Value<'a>>) {
        let before = self.replace(slot, value);
        self.log.push((slot, before));
    }

    fn replace(&mut self, slot: Slot<'a>, value: Option<Value<'a>>) -> Option<Value<'a>> {
        match value {
            Some(value) => self.slots.insert(slot, value),
            None => self.slots.remove(&slot),
        }
    }

    /// Sets a variable until its block closes.
    pub fn declare(&mut self, variable: Slot<'a>, value: Value<'a>) {
        self.hidden.push((variable, self.get(variable)));
        self.set(variable, Some(value));
    }

    /// What a callee would find: the assigned fields and the bounds. Nothing, if there are too many.
    pub fn lasting(&self) -> Vec<(Slot<'a>, Value<'a>)> {
        const MOST_SLOTS: usize = 512;
        let slots = self.slots.iter().filter(|_| self.slots.len() <= MOST_SLOTS);
        let slots = slots.filter(|(slot, _)| !matches!(slot, Slot::Variable(..)));
        slots.map(|(slot, value)| (*slot, *value)).collect()
    }

    pub fn open_block(&self) -> usize {
        self.hidden.len()
    }

    pub fn close_block(&mut self, block: usize) {
        while self.hidden.len() > block
            && let Some((variable, hidden)) = self.hidden.pop()
        {
            self.set(variable, hidden);
        }
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// Goes back to a mark, and returns what had changed since.
    pub fn rewind(&mut self, mark: usize) -> Changes<'a> {
        let mut changes = Changes::default();
        while self.log.len() > mark
            && let Some((slot, before)) = self.log.pop()
        {
            let last = self.replace(slot, before);
            changes.entry(slot).or_insert(last);
        }
        changes
    }
}
