//! Following imports on demand: from a name to a file, and from a file to its summary.
//!
//! Where a name leads depends on the importing file and the files around it alone, and is found
//! without listing any folder.

mod cache;
mod manifest;
mod placed;
mod python;
mod rust;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cache::SummaryCache;
use manifest::Manifest;
use rustc_hash::FxHashMap;

use super::folder::Folder;
use super::memo::Memo;
use super::settings::FileSettings;
use super::{FileReport, Project, absolute};
use crate::Language;
use crate::analysis::{Imports, Mentions, Standing, Subject, Summary};
use crate::ir::{Import, Name};
use crate::report::Source;
use crate::syntax::{Refusal, Tests};

/// Where headers are looked for in each folder above the including file.
const HEADER_FOLDERS: &[&str] = &["", "include", "includes", "src", "csrc", "common"];

/// The keys that are asked for most are bytes, since a `Path` is slow to hash and to compare.
#[derive(Default)]
pub(super) struct ImportCaches {
    /// By the place that a name is relative to, the language and the name.
    targets: Memo<Vec<u8>, Option<Arc<Path>>>,
    /// By Rust file, and by module path without extension. Most imports ask for the same few.
    crate_roots: Memo<OsString, Option<PathBuf>>,
    module_files: Memo<OsString, Option<PathBuf>>,
    /// Whether each file was there when it was last forgotten.
    was_present: Memo<PathBuf, bool>,
    manifests: Memo<OsString, Option<Arc<Manifest>>>,
    summaries: SummaryCache,
}

impl ImportCaches {
    /// Changes whenever a file does.
    pub fn generation(&self) -> u64 {
        self.summaries.generation()
    }

    pub fn forget_file(&self, path: &Path, is_present: bool) {
        self.summaries.forget(path);
        // An edit moves no import, but a file that comes or goes may.
        if self.was_present.replace(path.into(), is_present) != Some(is_present) {
            self.forget_targets();
        }
    }

    pub fn forget_settings(&self) {
        self.manifests.clear();
        self.forget_targets();
    }

    fn forget_targets(&self) {
        self.crate_roots.clear();
        self.module_files.clear();
        self.targets.clear();
    }
}

/// A checked file with its imports. It notes what the analysis asks for.
pub(super) struct Lowered<'a> {
    project: &'a Project,
    path: &'a Arc<Path>,
    code: Cow<'a, str>,
    pub own: Arc<Summary>,
    asked: RefCell<FxHashMap<Arc<Path>, Option<Arc<Summary>>>>,
    /// The names that the file itself asked for, and whether each was found.
    names: RefCell<FxHashMap<Name, bool>>,
    searched: RefCell<BTreeMap<Name, Mentions>>,
}

impl<'a> Lowered<'a> {
    /// If the text is the provider's, `read_in` is the generation from before it was read, and the
    /// files that import it need not lower it again.
    pub fn new(
        project: &'a Project,
        source: &'a Source,
        read_in: Option<u64>,
        tests: Tests,
    ) -> Result<Self, Refusal> {
        let code = source.code();
        let own = project.imports.summaries.of_source(source, read_in, tests)?;
        let (asked, names, searched) = Default::default();
        Ok(Self { project, path: source.path(), code, own, asked, names, searched })
    }

    pub fn subject<'s>(&'s self, settings: &'s FileSettings) -> Subject<'s> {
        Subject {
            path: self.path,
            text: &self.code,
            module: &self.own.module,
            index: &self.own.index,
            imports: self,
            assumptions: &settings.assumptions,
            given: &settings.given,
        }
    }

    /// Gives the names whose callers were looked for, each with its answer.
    pub fn finish(self, report: &mut FileReport) -> BTreeMap<Name, Mentions> {
        let asked = self.asked.into_inner().into_keys();
        report.consulted = asked.filter(|it| it != self.path).collect();
        report.consulted.sort_unstable();
        report.unresolved = unresolved(&self.own.module.imports, &self.names.into_inner());
        self.searched.into_inner()
    }
}

/// For each import that the analysis followed in vain, the first part of its path that is missing.
fn unresolved(imports: &[Import], names: &FxHashMap<Name, bool>) -> Vec<String> {
    let missing = imports.iter().filter_map(|Import { binding, path }| {
        let modules = || path.match_indices('.').map(|(at, _)| &path[..at]);
        let is_found = |name: &str| names.get(name).copied();
        // After a module that was found, the last segment is an item in it.
        let is_item = binding.is_some() && modules().next_back().and_then(is_found) == Some(true);
        if is_item || is_found(path) == Some(true) {
            return None;
        }
        modules().chain([path.as_str()]).find(|&name| is_found(name) == Some(false))
    });
    missing.collect::<BTreeSet<_>>().into_iter().map(String::from).collect()
}

impl Imports for Lowered<'_> {
    fn summary(&self, from: &Path, name: &str) -> Option<Arc<Summary>> {
        let path = self.project.resolve(from, name).or_else(|| self.placed_module(from, name));
        let summary = path.and_then(|path| self.file(&path));
        if *from == **self.path {
            self.names.borrow_mut().insert(name.into(), summary.is_some());
        }
        summary
    }

    fn mentions(&self, name: &str) -> Mentions {
        let search = || self.project.mentions(self.path, name);
        self.searched.borrow_mut().entry(name.into()).or_insert_with(search).clone()
    }

    fn file(&self, path: &Arc<Path>) -> Option<Arc<Summary>> {
        let load = || {
            if path == self.path {
                return Some(self.own.clone());
            }
            self.project.imports.summaries.get(path, || self.project.imported(path).ok())
        };
        self.asked.borrow_mut().entry(path.clone()).or_insert_with(load).clone()
    }

    fn is_hidden(&self) -> bool {
        let folder = self.project.folder_of(self.path);
        let mut names =
            self.path.strip_prefix(&folder.top).into_iter().flatten().filter_map(|it| it.to_str());
        self.path.extension().is_some_and(|it| it == "py")
            && names.any(|it| it.starts_with('_') && !it.starts_with("__"))
    }

    fn standing(&self, path: &Path) -> Standing {
        self.project.standing(self.path.parent().unwrap_or(self.path), path)
    }

    fn rust_edition(&self) -> Option<u16> {
        self.project.rust_edition(self.path)
    }
}

impl Project {
    /// The file that `from` means by a Python module, a Rust module (with `.` between its
    /// segments) or an include.
    pub fn resolve(&self, from: &Path, name: &str) -> Option<Arc<Path>> {
        let (language, folder) = (self.imported_language(from), from.parent()?);
        let anchor = if language == Language::Rust { from } else { folder };
        let key = [anchor.as_os_str().as_encoded_bytes(), &[0, language as u8], name.as_bytes()];
        self.imports.targets.get(&key.concat(), || {
            let target = match language {
                Language::Rust => self.rust_module(from, name),
                Language::Python => self.python_module(folder, name),
                Language::Cpp => self.header(folder, name),
            };
            target.map(Arc::from)
        })
    }

    /// Only C can import a file whose extension says nothing.
    pub(super) fn imported_language(&self, path: &Path) -> Language {
        self.provider.language(path).unwrap_or(Language::Cpp)
    }

    fn header(&self, path: &Path, name: &str) -> Option<PathBuf> {
        let folder = self.folder(path);
        let configured = folder.settings.iter().flat_map(|settings| settings.include_paths());
        let defaults = within_project(path, &folder)
            .flat_map(|above| HEADER_FOLDERS.iter().map(|inner| above.join(inner)));
        let bases = std::iter::once(path.into()).chain(configured).chain(defaults.skip(1));
        self.first_file(bases.map(|base| absolute(&base, Path::new(name))))
    }

    fn first_file(&self, candidates: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        candidates.into_iter().find(|path| self.provider.is_file(path))
    }
}

/// A folder and those above it, as far as its project goes.
fn within_project<'a>(path: &'a Path, folder: &'a Folder) -> impl Iterator<Item = &'a Path> {
    path.ancestors().take_while(|above| above.starts_with(&folder.top))
}
