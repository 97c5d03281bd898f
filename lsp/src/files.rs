//! Open buffers over the disk, and what was seen of the disk.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use widthlint_linter::Language;
use widthlint_linter::project::{Disk, Listing, SourceProvider, language_of};

#[derive(Default)]
pub(crate) struct Files(Mutex<State>);

#[derive(Default)]
struct State {
    buffers: HashMap<PathBuf, (Language, String)>,
    /// Every path that the engine asked the disk about, as it was when first asked.
    seen: HashMap<PathBuf, Option<Stamp>>,
    /// When each folder that was listed last gained or lost a file.
    folders: HashMap<PathBuf, Option<SystemTime>>,
}

/// How the disk differs from what the engine saw of it.
pub(crate) enum Changes {
    /// Edited code, and folders whose files may be others now.
    Local(Vec<PathBuf>),
    /// Settings changed, or a file came or went that an import may lead to.
    General,
}

type Stamp = (Option<SystemTime>, u64);

/// `None` where there is no file.
fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some((metadata.modified().ok(), metadata.len()))
}

fn modified(folder: &Path) -> Option<SystemTime> {
    folder.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Files {
    pub fn set_buffer(&self, path: &Path, language: Language, text: String) {
        let mut state = self.state();
        state.seen.remove(path);
        state.buffers.insert(path.into(), (language, text));
    }

    pub fn drop_buffer(&self, path: &Path) {
        self.state().buffers.remove(path);
    }

    /// What is different now, of all that the engine read or looked for in vain. Looking for itself
    /// lets the server follow editors that watch no files, and files outside the workspace.
    pub fn take_changes(&self) -> Changes {
        let State { seen, folders, .. } = &mut *self.state();
        let mut changed = Vec::new();
        for (path, then) in seen {
            let now = stamp(path);
            if now != *then {
                if now.is_none() || then.is_none() || language_of(path).is_none() {
                    return Changes::General;
                }
                *then = now;
                changed.push(path.clone());
            }
        }
        for (folder, then) in folders {
            let now = modified(folder);
            if std::mem::replace(then, now) != now {
                changed.push(folder.clone());
            }
        }
        Changes::Local(changed)
    }

    pub fn forget_disk(&self) {
        let mut state = self.state();
        state.seen.clear();
        state.folders.clear();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn look_at(&mut self, path: &Path) -> Option<Stamp> {
        *self.seen.entry(path.into()).or_insert_with(|| stamp(path))
    }
}

impl SourceProvider for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut state = self.state();
        if let Some((_, text)) = state.buffers.get(path) {
            return Ok(text.clone().into_bytes());
        }
        state.look_at(path);
        drop(state);
        Disk.read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        let mut state = self.state();
        state.buffers.contains_key(path) || state.look_at(path).is_some()
    }

    fn language(&self, path: &Path) -> Option<Language> {
        self.state().buffers.get(path).map(|buffer| buffer.0).or_else(|| language_of(path))
    }

    fn list(&self, listing: &Listing) -> bool {
        let open: Vec<_> = self.state().buffers.keys().cloned().collect();
        open.iter().filter(|path| !path.exists()).for_each(|path| listing.add(path));
        listing.add_from_disk(|folder| {
            let (ignores, mut state) = (folder.join(".gitignore"), self.state());
            state.folders.entry(folder.into()).or_insert_with(|| modified(folder));
            // A new one shows in its folder's time.
            if ignores.is_file() {
                state.look_at(&ignores);
            }
        })
    }
}
