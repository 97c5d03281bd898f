//! Finding the files that may call a function, by its name alone and without parsing any.
//!
//! An answer depends on the file that asks and on its project, never on which files were named.

mod index;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use index::{Index, State};
use rustc_hash::FxBuildHasher;

use super::Project;
use super::memo::Memo;
use crate::analysis::{Mentions, Standing, grouped};
use crate::ir::Name;

/// The most files that are given for one name, and the largest.
const MAX_CALLER_FILES: usize = 6;
const MAX_CALLER_BYTES: usize = 512 << 10;

/// The most files and folders that are listed, and the most bytes of code that are read.
const PROJECT_LIMITS: (usize, usize) = (200_000, 512 << 20);
/// The same around a lone file, which may lie in a home directory.
const LONE_LIMITS: (usize, usize) = (10_000, 32 << 20);

/// Where a file's callers are looked for.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Scope {
    top: PathBuf,
    is_deep: bool,
    /// Whether a checkout or a manifest says that this is all there is.
    is_project: bool,
}

impl Scope {
    fn limits(&self) -> (usize, usize) {
        if self.is_project { PROJECT_LIMITS } else { LONE_LIMITS }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Limit {
    Entries(usize),
    Bytes(usize),
    CallerFiles,
    CallerBytes,
}

#[derive(Default)]
pub(super) struct CallerCaches {
    indexes: Memo<Scope, Arc<RwLock<Index>>>,
    /// By checked file, what its last check asked.
    searches: Memo<PathBuf, Option<Arc<Search>>>,
}

struct Search {
    names: Box<[Name]>,
    /// A hash of the answers.
    digest: u64,
}

impl CallerCaches {
    pub fn forget_file(&self, path: &Path, is_file: bool) {
        for (scope, index) in self.indexes.entries() {
            if path.starts_with(&scope.top) {
                index.write().unwrap_or_else(PoisonError::into_inner).note_change(path, is_file);
            }
        }
    }

    pub fn forget_settings(&self) {
        self.indexes.clear();
    }

    pub fn note_search(&self, path: &Path, names: BTreeMap<Name, Mentions>) {
        let search = (!names.is_empty()).then(|| {
            Arc::new(Search { digest: digest(names.values()), names: names.into_keys().collect() })
        });
        self.searches.replace(path.into(), search);
    }
}

fn digest<'a>(answers: impl IntoIterator<Item = &'a Mentions>) -> u64 {
    FxBuildHasher.hash_one(Vec::from_iter(answers))
}

impl Project {
    /// Whether the callers of a file would now be looked for in other files than at its last
    /// check, as when an edit adds the first call. Edits within `FileReport::consulted` do not show.
    pub fn has_other_callers(&self, path: &Path) -> bool {
        let path = self.absolute(path);
        self.last_search(&path).is_some_and(|search| {
            let answers: Vec<_> = search.names.iter().map(|it| self.mentions(&path, it)).collect();
            digest(&answers) != search.digest
        })
    }

    /// One sentence for each limit that hid callers from the file's last check.
    pub fn unknown_callers(&self, path: &Path) -> Vec<String> {
        let path = self.absolute(path);
        let Some(search) = self.last_search(&path) else { return Vec::new() };
        let mut hidden = BTreeMap::<Limit, BTreeSet<&str>>::new();
        for name in &search.names {
            if let (_, Some(limit)) = self.search(&path, name) {
                hidden.entry(limit).or_default().insert(name);
            }
        }
        let sentence = |(limit, names): (Limit, BTreeSet<&str>)| {
            let names = Vec::from_iter(names).join(", ");
            match limit {
                Limit::Entries(most) => {
                    format!("the project has more than {} files", grouped(most as i128))
                }
                Limit::Bytes(most) => {
                    format!("the project has more than {} MiB of code", most >> 20)
                }
                Limit::CallerFiles => format!("more than {MAX_CALLER_FILES} files name {names}"),
                Limit::CallerBytes => {
                    format!("a file of more than {} KiB names {names}", MAX_CALLER_BYTES >> 10)
                }
            }
        };
        hidden.into_iter().map(sentence).collect()
    }

    pub(super) fn mentions(&self, from: &Path, name: &str) -> Mentions {
        self.search(from, name).0
    }

    fn last_search(&self, path: &Path) -> Option<Arc<Search>> {
        self.callers.searches.get(path, || None)
    }

    fn scope(&self, path: &Path) -> Scope {
        let folder = self.folder_of(path);
        let is_project = folder.is_in_project();
        let is_deep = is_project || folder.top == self.options.cwd;
        let top = if is_deep { &folder.top } else { path.parent().unwrap_or(path) };
        Scope { top: top.into(), is_deep, is_project }
    }

    fn search(&self, from: &Path, name: &str) -> (Mentions, Option<Limit>) {
        let scope = self.scope(from);
        let lock = self.callers.indexes.get(&scope, Arc::default);
        let mut index = lock.read().unwrap_or_else(PoisonError::into_inner);
        while !index.is_current() {
            drop(index);
            let mut stale = lock.write().unwrap_or_else(PoisonError::into_inner);
            if !stale.is_current() {
                stale.bring_up_to_date(self, &scope);
            }
            drop(stale);
            index = lock.read().unwrap_or_else(PoisonError::into_inner);
        }
        self.search_in(&index, &scope, from, name)
    }

    fn search_in(
        &self,
        index: &Index,
        scope: &Scope,
        from: &Path,
        name: &str,
    ) -> (Mentions, Option<Limit>) {
        let own = index.number_of(from);
        let language = self.provider.language(from);
        let standing =
            own.map_or_else(|| self.standing(&scope.top, from), |own| index.files[own].standing);
        let counts = |other: Standing| other == Standing::Product || other == standing;
        // The neighbours of an excluded file are not listed either.
        let mut is_complete = scope.is_project
            && index.is_whole
            && own.is_some()
            && words::is_word(name.as_bytes())
            && !index.unreadable.iter().copied().any(counts);
        let (mut found, mut is_elsewhere, mut limit) = (Vec::new(), false, index.passed);
        for number in index.words.files_with(name).filter(|&number| Some(number) != own) {
            let file = &index.files[number];
            match file.state {
                _ if file.language != language => {
                    is_elsewhere |= file.standing == Standing::Product
                }
                _ if !counts(file.standing) => {}
                State::Fit => found.push(number),
                State::TooLarge => limit = Some(Limit::CallerBytes),
                State::Damaged | State::Unreadable | State::Absent => is_complete = false,
            }
        }
        if found.len() > MAX_CALLER_FILES {
            limit = Some(Limit::CallerFiles);
        }
        let files = nearest(index, &scope.top, from, found);
        (Mentions { files, is_elsewhere, is_complete: is_complete && limit.is_none() }, limit)
    }
}

/// The first few by the steps up from the file's folder, then the steps down, then the path.
fn nearest(index: &Index, top: &Path, from: &Path, mut found: Vec<usize>) -> Vec<Arc<Path>> {
    if found.len() > 1 {
        let folders = from.ancestors().skip(1).take_while(|&folder| folder != top);
        let rings: Vec<_> = folders.map(|folder| index.under(folder)).collect();
        let distance = |&number: &usize| {
            let steps_up = rings.iter().take_while(|ring| !ring.contains(&number)).count();
            (steps_up, index.files[number].depth, number)
        };
        if found.len() > MAX_CALLER_FILES {
            found.select_nth_unstable_by_key(MAX_CALLER_FILES, distance);
            found.truncate(MAX_CALLER_FILES);
        }
        found.sort_unstable_by_key(distance);
    }
    found.into_iter().map(|number| index.files[number].path.clone()).collect()
}
