//! Listing all of a project's code, whichever files were named.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ignore::WalkState;

use super::discover::{failure, holds_text};
use super::{Project, language_of};

/// Extensions of code that is not checked, but that can call code that is.
const OTHER_CODE: &[&str] =
    &["go", "inc", "j2", "jinja", "jl", "m", "metal", "mm", "pxd", "pxi", "pyx", "swift", "zig"];

/// Collects the files of one project for `SourceProvider::list`, and applies its excludes.
pub struct Listing<'a> {
    project: &'a Project,
    top: &'a Path,
    is_deep: bool,
    max_entries: usize,
    entries: AtomicUsize,
    files: Mutex<Vec<PathBuf>>,
}

pub(super) struct Listed {
    /// Sorted, so the files under one folder are neighbours.
    pub files: Vec<PathBuf>,
    pub is_whole: bool,
}

impl Listing<'_> {
    /// Adds a file by its absolute path. One that is excluded or outside the project is passed over.
    pub fn add(&self, path: &Path) {
        let is_within =
            if self.is_deep { path.starts_with(self.top) } else { path.parent() == Some(self.top) };
        let mut below_top = path.ancestors().take_while(|&above| above != self.top);
        if is_within
            && is_code(path)
            && !below_top.any(|above| self.project.settings_exclude(above, above != path))
            && self.counts_one_more()
        {
            lock(&self.files).push(path.into());
        }
    }

    /// Adds the disk's files, and says whether every folder could be read. `on_folder` is told of
    /// each folder in which a new file would join the project, before that folder is read.
    pub fn add_from_disk(&self, on_folder: impl Fn(&Path) + Sync) -> bool {
        let is_whole = AtomicBool::new(true);
        let mut walker = self.project.walker(self.top);
        walker.max_depth((!self.is_deep).then_some(1)).build_parallel().run(|| {
            Box::new(|entry| {
                if !self.counts_one_more() {
                    return WalkState::Quit;
                }
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) => {
                        is_whole.fetch_and(failure(&error, self.top).is_none(), Relaxed);
                        return WalkState::Continue;
                    }
                };
                let is_excluded =
                    |is_folder| self.project.settings_exclude(entry.path(), is_folder);
                if entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir()) {
                    if entry.depth() > 0 && (!self.is_deep || is_excluded(true)) {
                        return WalkState::Skip;
                    }
                    on_folder(entry.path());
                } else if is_code(entry.path()) && holds_text(&entry) && !is_excluded(false) {
                    lock(&self.files).push(entry.into_path());
                }
                WalkState::Continue
            })
        });
        is_whole.into_inner()
    }

    /// False once the limit is passed.
    fn counts_one_more(&self) -> bool {
        self.entries.fetch_add(1, Relaxed) < self.max_entries
    }
}

impl Project {
    /// Nothing past `max_entries` files and folders, since which were met first is chance.
    pub(super) fn list(&self, top: &Path, is_deep: bool, max_entries: usize) -> Option<Listed> {
        let (entries, files) = Default::default();
        let listing = Listing { project: self, top, is_deep, max_entries, entries, files };
        let is_whole = self.provider.list(&listing);
        let mut files = std::mem::take(&mut *lock(&listing.files));
        (listing.entries.into_inner() <= max_entries).then(|| {
            files.sort_unstable();
            files.dedup();
            Listed { files, is_whole }
        })
    }
}

/// By its name alone, so that opening a file in an editor does not make it a caller.
fn is_code(path: &Path) -> bool {
    language_of(path).is_some()
        || path.extension().is_some_and(|it| OTHER_CODE.iter().any(|other| it == *other))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
