//! The summaries of the files that were used last.
//!
//! A summary depends on its own file alone, so dropping one costs time and changes no result, and
//! making one never waits for another.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Language;
use crate::analysis::Summary;
use crate::ir::{Body, Module, Node};
use crate::report::Source;
use crate::syntax::{self, Refusal, Tests};

/// The memory that the kept summaries may take.
const BUDGET_BYTES: usize = 80 << 20;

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
    /// The file is read only if it is not known.
    pub fn get(&self, path: &Path, read: impl FnOnce() -> Option<Source>) -> Option<Arc<Summary>> {
        let read_in = {
            let mut state = self.lock();
            if let Some(entry) = state.touch(path) {
                return Some(entry.summary.clone());
            }
            state.generation
        };
        let source = read()?;
        self.lower(&source, Some(read_in)).ok()
    }

    /// For a checked file, whose summary must be of this very text. It is remembered if it was read
    /// in a generation, and files have not changed since.
    pub fn of_source(
        &self,
        source: &Source,
        read_in: Option<u64>,
        tests: Tests,
    ) -> Result<Arc<Summary>, Refusal> {
        // Importers never see a Rust file's tests, whichever thread came first.
        if tests == Tests::Wanted && source.language() == Language::Rust {
            let module = syntax::lower(&source.code(), Language::Rust, tests)?;
            return Ok(Arc::new(Summary::new(source.path().clone(), module)));
        }
        let text_hash = hash(source);
        if let Some(entry) = self.lock().touch(source.path()).filter(|it| it.text_hash == text_hash)
        {
            return Ok(entry.summary.clone());
        }
        self.lower(source, read_in)
    }

    fn lower(&self, source: &Source, read_in: Option<u64>) -> Result<Arc<Summary>, Refusal> {
        let module = syntax::lower(&source.code(), source.language(), Tests::Unwanted)?;
        let summary = Arc::new(Summary::new(source.path().clone(), module));
        let (text_hash, bytes) = (hash(source), footprint(&summary.module));
        let entry = Entry { summary: summary.clone(), text_hash, bytes, last_use: 0 };
        let mut state = self.lock();
        let dropped = (read_in == Some(state.generation)).then(|| state.insert(entry));
        // Freeing is slow, and need not hold up the other threads.
        drop(state);
        drop(dropped);
        Ok(summary)
    }

    pub fn generation(&self) -> u64 {
        self.lock().generation
    }

    pub fn forget(&self, path: &Path) {
        let mut state = self.lock();
        state.generation += 1;
        state.remove(path);
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hash(source: &Source) -> u64 {
    FxBuildHasher.hash_one((source.language(), source.text()))
}

/// Roughly the memory that a summary takes. The factor stands for names, types and spare capacity.
fn footprint(module: &Module) -> usize {
    let bodies = module.functions.iter().filter_map(|function| function.body.as_ref());
    let values = module.constants.iter().filter_map(|constant| constant.value.as_ref());
    let nodes: usize = bodies.chain(values).map(Body::len).sum();
    let params = module.functions.iter().map(|function| size_of_val(&function.params[..]));
    let fields = module.records.iter().map(|record| size_of_val(&record.fields[..]));
    let lists = size_of_val(&module.functions[..])
        + size_of_val(&module.constants[..])
        + size_of_val(&module.imports[..]);
    let own = size_of::<Summary>() + nodes * size_of::<Node>();
    own * 5 / 4 + 2 * (params.chain(fields).sum::<usize>() + lists)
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
