//! Open buffers over the disk, and what was seen of the disk.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use widthlint_linter::Language;
use widthlint_linter::project::{Disk, SourceProvider, language_of};

#[derive(Default)]
pub(crate) struct Files(Mutex<State>);

#[derive(Default)]
struct State {
    buffers: HashMap<PathBuf, (Language, String)>,
    /// Every path that the engine asked the disk about, as it was when first asked.
    seen: HashMap<PathBuf, Option<Stamp>>,
}

type Stamp = (Option<SystemTime>, u64);

/// `None` where there is no file.
fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some((metadata.modified().ok(), metadata.len()))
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

    /// Whether anything that the engine read, or looked for in vain, is different now. Looking for
    /// itself lets the server follow editors that watch no files, and files outside the workspace.
    pub fn disk_has_changed(&self) -> bool {
        self.state().seen.iter().any(|(path, then)| stamp(path) != *then)
    }

    pub fn forget_disk(&self) {
        self.state().seen.clear();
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
        Disk.read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        let mut state = self.state();
        state.buffers.contains_key(path) || state.look_at(path).is_some()
    }

    fn language(&self, path: &Path) -> Option<Language> {
        self.state().buffers.get(path).map(|buffer| buffer.0).or_else(|| language_of(path))
    }
}
