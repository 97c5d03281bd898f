//! The summaries of the files that were used last.
//!
//! A summary depends on its own file alone, so dropping one costs time and changes no result, and
//! making one never waits for another.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::Summary;
use crate::report::Source;
use crate::syntax::{self, Refusal};

/// How much source text the kept summaries may stand for.
const BUDGET_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct SummaryCache {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: FxHashMap<Arc<Path>, Entry>,
    by_last_use: BTreeMap<u64, Arc<Path>>,
    bytes: usize,
    clock: u64,
    /// Counts changes to files, so that text read before one is not kept after it.
    generation: u64,
}

struct Entry {
    summary: Arc<Summary>,
    text_hash: u64,
    bytes: usize,
    last_use: u64,
}

impl SummaryCache {
    /// For an imported file, which is read only if it is not known.
    pub fn of_path(
        &self,
        path: &Path,
        read: impl FnOnce() -> Option<Source>,
    ) -> Option<Arc<Summary>> {
        let generation = {
            let mut state = self.lock();
            if let Some(entry) = state.touch(path) {
                return Some(entry.summary.clone());
            }
            state.generation
        };
        self.lower(&read()?, Some(generation)).ok()
    }

    /// For a checked file, whose summary must be of this very text.
    pub fn of_source(
        &self,
        source: &Source,
        keep_in: Option<u64>,
    ) -> Result<Arc<Summary>, Refusal> {
        let text_hash = hash(source);
        if let Some(entry) = self.lock().touch(source.path()).filter(|it| it.text_hash == text_hash)
        {
            return Ok(entry.summary.clone());
        }
        self.lower(source, keep_in)
    }

    pub fn generation(&self) -> u64 {
        self.lock().generation
    }

    pub fn forget(&self, path: &Path) {
        let mut state = self.lock();
        state.generation += 1;
        state.remove(path);
    }

    fn lower(&self, source: &Source, keep_in: Option<u64>) -> Result<Arc<Summary>, Refusal> {
        let module = syntax::lower(&source.code(), source.language())?;
        let summary = Arc::new(Summary::new(source.path().clone(), module));
        let (text_hash, bytes) = (hash(source), source.text().len());
        let mut state = self.lock();
        if keep_in == Some(state.generation) {
            let dropped =
                state.insert(Entry { summary: summary.clone(), text_hash, bytes, last_use: 0 });
            // Freeing is slow, and need not hold up the other threads.
            drop(state);
            drop(dropped);
        }
        Ok(summary)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hash(source: &Source) -> u64 {
    FxBuildHasher.hash_one((source.language(), source.text()))
}

impl State {
    fn touch(&mut self, path: &Path) -> Option<&Entry> {
        let entry = self.entries.get_mut(path)?;
        self.by_last_use.remove(&entry.last_use);
        self.clock += 1;
        entry.last_use = self.clock;
        self.by_last_use.insert(self.clock, entry.summary.path.clone());
        Some(entry)
    }

    /// Returns the entries that made room.
    fn insert(&mut self, entry: Entry) -> Vec<Entry> {
        let path = entry.summary.path.clone();
        let mut dropped = Vec::from_iter(self.remove(&path));
        self.bytes += entry.bytes;
        while self.bytes > BUDGET_BYTES
            && let Some((_, oldest)) = self.by_last_use.pop_first()
        {
            dropped.extend(self.remove(&oldest));
        }
        self.entries.insert(path.clone(), entry);
        self.touch(&path);
        dropped
    }

    fn remove(&mut self, path: &Path) -> Option<Entry> {
        let entry = self.entries.remove(path)?;
        self.by_last_use.remove(&entry.last_use);
        self.bytes -= entry.bytes;
        Some(entry)
    }
}
