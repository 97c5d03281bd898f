//! One project's files with their words, kept up with edits.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::words::{self, Words};
use super::{Limit, MAX_CALLER_BYTES, Scope};
use crate::Language;
use crate::analysis::Standing;
use crate::project::listing::Listed;
use crate::project::{Project, language_of};
use crate::report::Source;

/// Starting a thread pays from about this many files on.
const FILES_PER_THREAD: usize = 64;
const MAX_THREADS: usize = 16;

pub(super) struct File {
    pub path: Arc<Path>,
    pub depth: usize,
    /// `None` for code that widthlint does not read.
    pub language: Option<Language>,
    pub standing: Standing,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Fit,
    /// Its words are known, but it is not worth parsing.
    TooLarge,
    /// Its words are known, but it is no source text.
    Damaged,
    Unreadable,
    /// It was listed, and the provider does not have it.
    Absent,
}

#[derive(Default)]
pub(super) struct Index {
    /// Sorted by path. A file's place here is its number in `words`.
    pub files: Vec<File>,
    pub words: Words,
    /// The standing of each file that could not be read.
    pub unreadable: Vec<Standing>,
    pub is_whole: bool,
    /// The limit that left the index empty.
    pub passed: Option<Limit>,
    is_listed: bool,
    edited: BTreeSet<usize>,
    /// Changed files that a new listing would leave out again.
    unlisted: BTreeSet<PathBuf>,
}

impl Index {
    pub fn is_current(&self) -> bool {
        self.is_listed && self.edited.is_empty()
    }

    pub fn number_of(&self, path: &Path) -> Option<usize> {
        self.files.binary_search_by(|file| (*file.path).cmp(path)).ok()
    }

    /// The numbers of the files at any depth of a folder.
    pub fn under(&self, folder: &Path) -> Range<usize> {
        let start = self.files.partition_point(|file| *file.path < *folder);
        start..start + self.files[start..].partition_point(|file| file.path.starts_with(folder))
    }

    /// The work waits for the next question.
    pub fn note_change(&mut self, path: &Path, is_file: bool) {
        let number = self.number_of(path);
        self.edited.extend(number);
        let may_come_or_go = if is_file {
            number.is_none() && self.unlisted.insert(path.into())
        } else {
            self.unlisted.remove(path);
            true
        };
        // A project that is past a limit stays so, lest each change cost the whole limit again.
        self.is_listed &= !may_come_or_go || self.passed.is_some();
    }

    pub fn bring_up_to_date(&mut self, project: &Project, scope: &Scope) {
        if !self.is_listed {
            let (max_entries, max_bytes) = scope.limits();
            let listed = project.list(&scope.top, scope.is_deep, max_entries.min(words::MAX_FILES));
            let outcome = listed.ok_or(Limit::Entries(max_entries)).and_then(|listed| {
                self.take_listing(project, scope, listed, max_bytes).ok_or(Limit::Bytes(max_bytes))
            });
            if let Err(limit) = outcome {
                *self = Self { passed: Some(limit), ..Self::default() };
            }
            self.is_listed = true;
        }
        let edited = std::mem::take(&mut self.edited).into_iter().map(|number| {
            let (file, postings, _) = read(project, scope, number, &self.files[number].path);
            self.files[number] = file;
            (number, postings)
        });
        self.words.replace(edited);
        let unreadable = self.files.iter().filter(|file| file.state == State::Unreadable);
        self.unreadable = unreadable.map(|file| file.standing).collect();
    }

    /// Fails if the files hold more than `max_bytes`.
    fn take_listing(
        &mut self,
        project: &Project,
        scope: &Scope,
        Listed { files: paths, is_whole }: Listed,
        max_bytes: usize,
    ) -> Option<()> {
        self.is_whole = is_whole;
        if paths.iter().map(PathBuf::as_path).eq(self.files.iter().map(|file| &*file.path)) {
            return Some(());
        }
        (self.words, self.edited) = Default::default();
        let (next, bytes) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            let (mut files, mut all_postings) = (Vec::new(), Vec::new());
            while bytes.load(Relaxed) <= max_bytes
                && let number = next.fetch_add(1, Relaxed)
                && let Some(path) = paths.get(number)
            {
                let (file, postings, length) = read(project, scope, number, path);
                bytes.fetch_add(length, Relaxed);
                files.push((number, file));
                all_postings.extend(postings);
            }
            (files, all_postings)
        };
        // Threads of its own: those of the caller's pool may all be waiting for this index.
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = cores.min(MAX_THREADS).min(paths.len() / FILES_PER_THREAD);
        let (mut files, postings) = std::thread::scope(|threads_scope| {
            let helpers: Vec<_> = (1..threads).map(|_| threads_scope.spawn(work)).collect();
            let (mut files, mut postings) = work();
            for helper in helpers {
                let more = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                files.extend(more.0);
                postings.extend(more.1);
            }
            (files, postings)
        });
        (bytes.into_inner() <= max_bytes).then(|| {
            files.sort_unstable_by_key(|&(number, _)| number);
            self.files = files.into_iter().map(|(_, file)| file).collect();
            self.words = Words::new(postings);
        })
    }
}

/// A file, its postings and how many bytes were read.
fn read(project: &Project, scope: &Scope, number: usize, path: &Path) -> (File, Vec<u64>, usize) {
    let (provider, path) = (&project.provider, Arc::<Path>::from(path));
    let language = language_of(&path);
    let (state, postings, length) = match provider.read(&path) {
        Ok(bytes) => {
            let source =
                language.map(|language| Source::new(path.clone(), language, bytes.clone()));
            let (state, text) = match &source {
                Some(Ok(source)) if source.text().len() > MAX_CALLER_BYTES => {
                    (State::TooLarge, source.text().as_bytes())
                }
                Some(Ok(source)) => (State::Fit, source.text().as_bytes()),
                Some(Err(_)) => (State::Damaged, &bytes[..]),
                None => (State::Fit, &bytes[..]),
            };
            (state, words::postings(number, text), bytes.len())
        }
        Err(_) if provider.is_file(&path) => (State::Unreadable, Vec::new(), 0),
        Err(_) => (State::Absent, Vec::new(), 0),
    };
    let (depth, standing) = (path.iter().count(), project.standing(&scope.top, &path));
    (File { path, depth, language, standing, state }, postings, length)
}
