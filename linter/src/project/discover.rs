//! Finding the files to check.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::{Project, SettingsError};

/// Folders left out at any depth, besides hidden ones.
const EXCLUDED_FOLDERS: &[&str] = &["__pycache__", "node_modules", "site-packages", "venv"];

/// Folders left out at the project's root only: deeper down these are names of modules.
const EXCLUDED_AT_ROOT: &[&str] = &["_build", "build", "dist", "target"];

/// Extensions of kernels in languages that no front end reads.
const UNREAD_KERNELS: &[&str] = &["metal", "wgsl"];

/// All paths are absolute, sorted, and listed once.
#[derive(Debug, Default)]
pub struct Discovery {
    pub files: Vec<PathBuf>,
    /// Named paths that are missing and folders that cannot be listed, each with the reason.
    pub skipped: Vec<(PathBuf, String)>,
    /// Metal and WGSL files.
    pub unread_kernels: Vec<PathBuf>,
    /// Other named files in no language that widthlint reads.
    pub unsupported: Vec<PathBuf>,
}

pub(super) enum Found {
    File(PathBuf),
    Failure(PathBuf, String),
}

impl Project {
    /// The files at and under `paths`, from the disk. A path that is named is taken even if it is
    /// excluded, unless excludes are forced. Fails if settings that apply to a file are broken.
    pub fn discover(&self, paths: &[PathBuf]) -> Result<Discovery, SettingsError> {
        let mut discovery = Discovery::default();
        let mut folders = Vec::new();
        for path in paths.iter().map(|path| self.absolute(path)) {
            if self.options.force_exclude && self.is_excluded(&path) {
                continue;
            }
            match path.metadata() {
                Err(error) => discovery.skipped.push((path, error.to_string())),
                Ok(metadata) if metadata.is_dir() => folders.push(path),
                Ok(_) if self.is_of_interest(&path) => discovery.files.push(path),
                Ok(_) => discovery.unsupported.push(path),
            }
        }
        for folder in &folders {
            self.folder(folder).settings.clone()?;
            for found in self.walk(folder) {
                match found {
                    Found::File(path) => discovery.files.push(path),
                    Found::Failure(path, reason) => discovery.skipped.push((path, reason)),
                }
            }
        }
        tidy(&mut discovery.files);
        tidy(&mut discovery.skipped);
        tidy(&mut discovery.unsupported);
        discovery.unread_kernels =
            discovery.files.extract_if(.., |it| is_unread_kernel(it)).collect();
        for file in &discovery.files {
            let settings = self.folder_of(file).settings.clone()?;
            self.baseline(&settings)?;
        }
        Ok(discovery)
    }

    /// Whether the excludes cover a path or a folder above it. `.gitignore` plays no part.
    pub fn is_excluded(&self, path: &Path) -> bool {
        let path = self.absolute(path);
        let folder = self.folder_of(&path);
        let outermost = std::cmp::min_by_key(folder.root(), &folder.top, |it| it.as_os_str().len());
        let mut within = path.ancestors().take_while(|&above| above != outermost);
        within.any(|above| self.excludes(above, above != path || path.is_dir()))
    }

    fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let by_options = self.exclude.verdict(self.folder_of(path).root(), path, is_folder);
        by_options.unwrap_or_else(|| self.settings_exclude(path, is_folder))
    }

    /// The project's own excludes, which are the same for every command.
    pub(super) fn settings_exclude(&self, path: &Path, is_folder: bool) -> bool {
        let folder = self.folder_of(path);
        let root = folder.root();
        let settings = folder.settings.as_ref().ok();
        settings.and_then(|it| it.excludes(root, path, is_folder)).unwrap_or_else(|| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // Hidden files are editors' locks and the resource forks of macOS.
            name.starts_with('.')
                || is_folder && EXCLUDED_FOLDERS.contains(&&*name)
                || is_folder && EXCLUDED_AT_ROOT.contains(&&*name) && path.parent() == Some(root)
        })
    }

    fn is_of_interest(&self, path: &Path) -> bool {
        self.provider.language(path).is_some() || is_unread_kernel(path)
    }

    /// Links to folders are not followed, so there are no loops.
    pub(super) fn walker(&self, folder: &Path) -> WalkBuilder {
        let mut builder = WalkBuilder::new(folder);
        // Only what is committed counts, so that every machine checks the same files.
        builder.hidden(false).ignore(false).git_global(false);
        builder.require_git(self.folder(folder).is_in_git);
        builder
    }

    fn walk(&self, folder: &Path) -> mpsc::Receiver<Found> {
        let (sender, receiver) = mpsc::channel();
        self.walker(folder).build_parallel().run(|| {
            Box::new(|entry| {
                let found = match entry {
                    Ok(entry) if entry.depth() == 0 => None,
                    Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                        let is_excluded = self.excludes(entry.path(), true);
                        return if is_excluded { WalkState::Skip } else { WalkState::Continue };
                    }
                    Ok(entry) => self.takes(&entry).then(|| Found::File(entry.into_path())),
                    Err(error) => failure(&error, folder),
                };
                if let Some(found) = found {
                    sender.send(found).expect("the receiver outlives the walk");
                }
                WalkState::Continue
            })
        });
        receiver
    }

    fn takes(&self, entry: &DirEntry) -> bool {
        let path = entry.path();
        self.is_of_interest(path) && holds_text(entry) && !self.excludes(path, false)
    }
}

/// Pipes, sockets and dangling links hold no code, and are passed over.
pub(super) fn holds_text(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file()) || entry.path().is_file()
}

/// A line of a `.gitignore` that does not parse is no failure, as in git.
pub(super) fn failure(error: &ignore::Error, path: &Path) -> Option<Found> {
    match error {
        ignore::Error::WithPath { path, err } => failure(err, path),
        ignore::Error::WithDepth { err, .. } => failure(err, path),
        ignore::Error::Io(error) => Some(Found::Failure(path.into(), error.to_string())),
        _ => None,
    }
}

fn is_unread_kernel(path: &Path) -> bool {
    path.extension().is_some_and(|extension| UNREAD_KERNELS.iter().any(|it| extension == *it))
}

fn tidy<T: Ord>(list: &mut Vec<T>) {
    list.sort_unstable();
    list.dedup();
}
