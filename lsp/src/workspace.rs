//! The open documents, the engine under them, and which reports are out of date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gen_lsp_types::{Diagnostic, TextDocumentItem, Uri};
use widthlint_linter::Language;
use widthlint_linter::project::{FileReport, Options, Project, ScaleChoice, absolute, language_of};

use crate::client::{file_path, file_uri};
use crate::files::{Changes, Files};

/// The pause in typing after which the files that depend on the edited one are checked again.
const IMPORTERS_WAIT: Duration = Duration::from_millis(200);

pub(crate) struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub version: i32,
    /// When to see whether the editor's diagnostics are still right.
    pub due: Option<Instant>,
    /// What the editor has for this version.
    pub delivered: Option<Vec<Diagnostic>>,
    language: Language,
    report: Option<Rc<FileReport>>,
}

pub(crate) struct Workspace {
    /// Stands in for a workspace folder where a file has none.
    cwd: PathBuf,
    folders: Vec<PathBuf>,
    scale: ScaleChoice,
    files: Arc<Files>,
    /// By folder, each as the command line would be if run there.
    projects: BTreeMap<PathBuf, Project>,
    documents: BTreeMap<PathBuf, Document>,
}

impl Workspace {
    pub fn new(folders: &[Uri], scale: ScaleChoice) -> Self {
        Self {
            cwd: std::env::current_dir().unwrap_or_else(|_| "/".into()),
            folders: folders.iter().filter_map(file_path).collect(),
            scale,
            files: Arc::default(),
            projects: BTreeMap::new(),
            documents: BTreeMap::new(),
        }
    }

    pub fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        let removed: Vec<_> = removed.iter().filter_map(file_path).collect();
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added.iter().filter_map(file_path));
        self.reload();
    }

    /// Documents in other languages are passed over, so settings count as they are saved.
    pub fn open(&mut self, item: TextDocumentItem) {
        let TextDocumentItem { uri, language_id, version, text } = item;
        let path = self.path_of(&uri).or_else(|| file_path(&uri));
        let path = path.unwrap_or_else(|| self.stand_in_path(&uri));
        let Some(language) = language(&path, language_id.as_str()) else { return };
        let document =
            Document { uri, version, due: None, delivered: None, language, report: None };
        self.documents.insert(path.clone(), document);
        if path.is_file() {
            self.follow_disk();
        } else {
            self.reload();
        }
        self.edit(&path, version, text);
    }

    pub fn edit(&mut self, path: &Path, version: i32, text: String) {
        self.invalidate(path);
        if let Some(document) = self.documents.get_mut(path) {
            self.files.set_buffer(path, document.language, text);
            document.version = version;
            document.delivered = None;
            document.expire(Duration::ZERO);
        }
    }

    pub fn close(&mut self, path: &Path) {
        self.documents.remove(path);
        self.files.drop_buffer(path);
        if path.is_file() { self.invalidate(path) } else { self.reload() }
    }

    pub fn follow_disk(&mut self) {
        match self.files.take_changes() {
            Changes::Local(paths) => paths.iter().for_each(|path| self.invalidate(path)),
            Changes::General => self.reload(),
        }
    }

    /// Forgets all that was read and worked out.
    pub fn reload(&mut self) {
        self.projects.clear();
        self.files.forget_disk();
        self.documents.values_mut().for_each(|document| document.expire(Duration::ZERO));
    }

    fn invalidate(&mut self, path: &Path) {
        self.projects.values().for_each(|project| project.invalidate_file(path));
        let imports_it = |report: &Rc<FileReport>| report.consulted.iter().any(|it| **it == *path);
        for document in self.documents.values_mut() {
            if document.report.as_ref().is_none_or(imports_it) {
                document.expire(IMPORTERS_WAIT);
            } else {
                // The file may have come to call it, which `report` finds out.
                document.due.get_or_insert_with(|| Instant::now() + IMPORTERS_WAIT);
            }
        }
    }

    /// The path of an open document.
    pub fn path_of(&self, uri: &Uri) -> Option<PathBuf> {
        let as_spelt = self.documents.iter().find(|(_, document)| document.uri == *uri);
        let path = as_spelt.map(|(path, _)| path.clone()).or_else(|| file_path(uri));
        path.filter(|path| self.documents.contains_key(path))
    }

    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        self.documents.get(path).map(|document| document.uri.clone()).or_else(|| file_uri(path))
    }

    /// Puts a buffer that is no file in the first workspace folder, whose settings then apply.
    fn stand_in_path(&self, uri: &Uri) -> PathBuf {
        let name: String = url::form_urlencoded::byte_serialize(uri.0.as_bytes()).collect();
        absolute(self.folders.first().unwrap_or(&self.cwd), format!("buffer-{name}").as_ref())
    }

    pub fn document(&mut self, path: &Path) -> &mut Document {
        self.documents.get_mut(path).expect("the path is that of an open document")
    }

    pub fn next_due(&self) -> Option<(Instant, PathBuf)> {
        let dues = self.documents.iter().filter_map(|(path, it)| Some((it.due?, path)));
        dues.min().map(|(due, path)| (due, path.clone()))
    }

    pub fn project(&mut self, path: &Path) -> &Project {
        let around = self.folders.iter().filter(|folder| path.starts_with(folder));
        let folder = match around.max_by_key(|folder| folder.as_os_str().len()) {
            Some(nearest) => nearest,
            None if path.starts_with(&self.cwd) => &self.cwd,
            None => path.parent().unwrap_or(path),
        };
        self.projects.entry(folder.into()).or_insert_with(|| {
            let options = Options { cwd: folder.into(), ..Options::default() };
            Project::new(self.files.clone(), widthlint_rules::RULES, options)
                .expect("the default options name no rule, pattern or file")
                .with_scale(&self.scale)
        })
    }

    pub fn report(&mut self, path: &Path) -> Rc<FileReport> {
        let known = self.document(path).report.clone();
        let project = self.project(path);
        if let Some(report) = known.filter(|_| !project.has_other_callers(path)) {
            return report;
        }
        let report =
            if project.is_excluded(path) { FileReport::default() } else { project.check(path) };
        self.document(path).report.insert(report.into()).clone()
    }
}

impl Document {
    fn expire(&mut self, wait: Duration) {
        self.report = None;
        self.due = Some(Instant::now() + wait);
    }
}

/// The extension decides, as on the command line. Without a known one, the editor does.
fn language(path: &Path, editor_says: &str) -> Option<Language> {
    // What an editor shows of a notebook is not the JSON that the engine reads.
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb")) {
        return None;
    }
    language_of(path).or(match editor_says {
        "rust" => Some(Language::Rust),
        "python" => Some(Language::Python),
        "c" | "cpp" | "cuda" | "cuda-cpp" | "hip" => Some(Language::Cpp),
        _ => None,
    })
}
