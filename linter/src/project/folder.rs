//! What the files of one folder share: their settings, and the project that they belong to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings::{FILE_NAMES, Settings};
use super::{Config, Project, SettingsError};
use crate::analysis::Standing;

/// Folders whose files are tests or benchmarks.
const TEST_FOLDERS: &[&str] =
    &["test", "tests", "unittests", "bench", "benches", "benchmark", "benchmarks"];

/// The names of folders, in lower case and without `-` and `_`.
const EXAMPLE_FOLDERS: &[&str] = &[
    "baselines",
    "cookbook",
    "demo",
    "demos",
    "example",
    "examples",
    "samples",
    "tutorial",
    "tutorials",
];
const VENDORED_FOLDERS: &[&str] = &[
    "3rd",
    "3rdparty",
    "dependencies",
    "deps",
    "extern",
    "external",
    "externals",
    "submodules",
    "thirdparty",
    "vendor",
    "vendored",
];

#[derive(Clone)]
pub(super) struct Folder {
    pub settings: Result<Arc<Settings>, SettingsError>,
    /// Where the settings were found.
    settings_home: Option<PathBuf>,
    /// The nearest checkout, or else the outermost folder with a manifest.
    marked_top: Option<PathBuf>,
    /// The outermost checkout of which `marked_top` is a submodule.
    superproject: Option<PathBuf>,
    pub is_in_git: bool,
    /// The outermost folder in which imports are looked for.
    pub top: PathBuf,
}

impl Folder {
    /// What default excludes and the paths of tests are relative to.
    pub fn root(&self) -> &Path {
        self.settings_home.as_ref().unwrap_or(&self.top)
    }

    /// Whether `top` is a checkout or has a manifest, and is not merely a folder around the file.
    pub fn is_in_project(&self) -> bool {
        self.marked_top.is_some()
    }

    pub fn is_test(&self, file: &Path) -> bool {
        let folders = file.parent().and_then(|folder| folder.strip_prefix(self.root()).ok());
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        folders.into_iter().flatten().any(|name| {
            TEST_FOLDERS.iter().any(|test| name == *test)
                || name.to_string_lossy().ends_with("_tests")
        }) || ["test", "tests", "conftest"].contains(&&*stem)
            || stem.starts_with("test_")
            || ["_test", "_tests", "_unittest", "Test", "_bench", "_benchmark"]
                .iter()
                .any(|end| stem.ends_with(end))
    }
}

impl Project {
    pub(super) fn folder_of(&self, path: &Path) -> Arc<Folder> {
        self.folder(path.parent().unwrap_or(path))
    }

    pub(super) fn folder(&self, path: &Path) -> Arc<Folder> {
        self.folders.get(path.as_os_str(), || Arc::new(self.read_folder(path)))
    }

    /// What a file is to the project around the folder `within`.
    pub(super) fn standing(&self, within: &Path, file: &Path) -> Standing {
        let folder = self.folder_of(file);
        match folder.settings.as_ref().ok().and_then(|it| it.is_test(folder.root(), file)) {
            Some(false) => return Standing::Product,
            None if !folder.is_test(file) => {}
            _ => return Standing::Test,
        }
        let project = self.folder(within);
        let top = project.superproject.as_ref().unwrap_or(&project.top);
        let folders = file.parent().and_then(|it| it.strip_prefix(top).ok()).into_iter().flatten();
        let names: Vec<_> =
            folders.map(|it| it.to_string_lossy().to_lowercase().replace(['-', '_'], "")).collect();
        let is_under = |kinds: &[&str]| names.iter().any(|name| kinds.contains(&name.as_str()));
        if is_under(VENDORED_FOLDERS) {
            Standing::Vendored
        // Deeper down, `sample` is where a model's tokens are sampled, and `dev` is for a device.
        } else if is_under(EXAMPLE_FOLDERS)
            || names.first().is_some_and(|name| name == "sample" || name == "dev")
        {
            Standing::Example
        } else {
            Standing::Product
        }
    }

    fn read_folder(&self, path: &Path) -> Folder {
        let mut folder = match path.parent() {
            Some(parent) => Folder::clone(&self.folder(parent)),
            None => Folder {
                settings: self.given_settings(),
                settings_home: None,
                marked_top: None,
                superproject: None,
                is_in_git: false,
                top: PathBuf::new(),
            },
        };
        let has = |name: &str| self.provider.is_file(&path.join(name));
        let manifests: Vec<_> = FILE_NAMES.into_iter().filter(|name| has(name)).collect();
        let is_checkout = path.join(".git").exists();
        // Within a package, `setup.py` is a module like any other.
        let is_marked = || !manifests.is_empty() || has("setup.py") && !has("__init__.py");
        if is_checkout {
            let is_submodule = folder.is_in_git && path.join(".git").is_file();
            let outer = folder.superproject.take().or_else(|| folder.marked_top.clone());
            folder.superproject = outer.filter(|_| is_submodule);
        }
        if is_checkout || folder.marked_top.is_none() && is_marked() {
            folder.marked_top = Some(path.into());
        }
        folder.is_in_git |= is_checkout;
        folder.top = folder.marked_top.clone().unwrap_or_else(|| {
            let mut above = path.ancestors();
            above.find(|above| self.options.cwd.starts_with(above)).unwrap_or(path).into()
        });
        if self.options.config == Config::Nearest
            && let Some(found) = manifests
                .iter()
                .find_map(|name| Settings::load(self.loader(), &path.join(name)).transpose())
        {
            folder.settings = found.map(Arc::new);
            folder.settings_home = Some(path.into());
        }
        folder
    }

    /// The settings that hold where no file is found.
    pub(super) fn given_settings(&self) -> Result<Arc<Settings>, SettingsError> {
        let Config::File(path) = &self.options.config else { return Ok(Arc::default()) };
        let path = self.absolute(path);
        let settings = Settings::load(self.loader(), &path)?;
        settings.map(Arc::new).ok_or_else(|| SettingsError::of(&path, "it has no widthlint table"))
    }
}
