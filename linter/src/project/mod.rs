//! Files, settings and imports: the one layer under the command line and the language server.
//!
//! Paths may be relative to `Options::cwd` going in, and are absolute coming out. A thread that
//! checks or describes a file needs a stack of `STACK_BYTES`.

mod callers;
mod check;
mod discover;
mod folder;
mod imports;
mod leads;
mod listing;
mod locator;
mod memo;
mod provider;
mod settings;
mod survey;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use callers::CallerCaches;
pub use check::{FileReport, Skip};
pub use discover::Discovery;
use folder::Folder;
use imports::ImportCaches;
pub use listing::Listing;
use memo::Memo;
pub use provider::{Disk, MAX_FILE_BYTES, SourceProvider, absolute, language_of};
use settings::{Loader, Patterns, ScaleTable, Settings};
pub use settings::{SettingsError, settings_schema};

use crate::report::{Baseline, Confidence, Rule, find_rule};

/// What the command line says. It wins over the settings files.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Absolute.
    pub cwd: PathBuf,
    pub config: Config,
    /// Replaces the settings' choice of rules.
    pub select: Option<Vec<String>>,
    pub ignore: Vec<String>,
    pub confidence: Option<Confidence>,
    /// `.gitignore` patterns, relative to `cwd`.
    pub exclude: Vec<String>,
    /// Applies the excludes to named paths too.
    pub force_exclude: bool,
    pub baseline: BaselineChoice,
    /// For triage: every confidence, and suppressed and baselined findings with `hidden_by` set.
    pub everything: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Config {
    /// The nearest settings table above each file.
    #[default]
    Nearest,
    File(PathBuf),
    /// No settings. Imports are still followed.
    Isolated,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum BaselineChoice {
    #[default]
    FromSettings,
    File(PathBuf),
    /// As when writing one.
    Ignore,
}

/// `[scale]` keys that win over those of the settings.
#[derive(Clone, Default)]
pub struct ScaleChoice(Arc<ScaleTable>);

impl ScaleChoice {
    /// From `KEY=VALUE` arguments. Fails on an unknown key, a bad size, or a model that cannot be
    /// read from the disk.
    pub fn new(cwd: &Path, assignments: &[String]) -> Result<Self, SettingsError> {
        let table = Loader { provider: &Disk, rules: &[] }.scale(cwd, assignments);
        let table = table.map_err(|why| SettingsError::of_option(format!("--scale: {why}")))?;
        Ok(Self(table.into()))
    }
}

/// Checks files, from any number of threads. It remembers settings and imported files until it is
/// told that they changed.
pub struct Project {
    provider: Arc<dyn SourceProvider>,
    rules: Vec<&'static Rule>,
    options: Options,
    exclude: Patterns,
    scale: Arc<ScaleTable>,
    scale_giver: Option<Arc<Project>>,
    imports: ImportCaches,
    callers: CallerCaches,
    folders: Memo<OsString, Arc<Folder>>,
    baselines: Memo<PathBuf, Result<Arc<Baseline>, SettingsError>>,
}

impl Project {
    /// Fails on an unknown rule, a bad pattern, or a named settings file or baseline that is broken.
    pub fn new(
        provider: Arc<dyn SourceProvider>,
        rules: &[&'static Rule],
        options: Options,
    ) -> Result<Self, SettingsError> {
        for name in options.select.iter().flatten().chain(&options.ignore) {
            find_rule(rules, name).map_err(SettingsError::of_option)?;
        }
        let exclude = Patterns::new(&options.cwd, options.exclude.iter().map(String::as_str))
            .map_err(|(_, message)| SettingsError::of_option(message))?;
        let project = Self {
            provider,
            rules: rules.to_vec(),
            options,
            exclude,
            scale: Arc::default(),
            scale_giver: None,
            imports: ImportCaches::default(),
            callers: CallerCaches::default(),
            folders: Memo::default(),
            baselines: Memo::default(),
        };
        project.baseline(&*project.given_settings()?)?;
        Ok(project)
    }

    pub fn with_scale(self, scale: &ScaleChoice) -> Self {
        Self { scale: scale.0.clone(), ..self }
    }

    /// Judges each file at the `[scale]` that another project has for it, unless that one's
    /// settings are broken.
    pub fn with_scale_of(self, other: Arc<Self>) -> Self {
        Self { scale_giver: Some(other), ..self }
    }

    /// One for each settings file of these files whose scale puts a whole rule out of reach.
    pub fn scale_warnings(&self, files: &[PathBuf]) -> Vec<SettingsError> {
        let used = files.iter().flat_map(|it| self.folder_of(&self.absolute(it)).settings.clone());
        let by_path: BTreeMap<_, _> = used.map(|it| (it.path().map(PathBuf::from), it)).collect();
        let warning = |(path, settings): (Option<PathBuf>, Arc<Settings>)| {
            let mut general = settings.in_general(&self.rules, &self.scale);
            general.narrow(&self.rules, self.options.select.as_ref(), &self.options.ignore, None);
            let path = path.filter(|_| self.scale.tensor_elements.is_none());
            Some(SettingsError { path, line: None, message: general.scale_warning()? })
        };
        let mut warnings: Vec<_> = by_path.into_iter().filter_map(warning).collect();
        warnings.dedup();
        warnings
    }

    /// Forgets a source file that was edited, created or deleted, or the list of a folder's files.
    pub fn invalidate_file(&self, path: &Path) {
        let path = self.absolute(path);
        let is_file = self.provider.is_file(&path);
        self.imports.forget_file(&path, is_file);
        self.callers.forget_file(&path, is_file);
    }

    /// Forgets all settings files, manifests and baselines.
    pub fn invalidate_settings(&self) {
        self.folders.clear();
        self.baselines.clear();
        self.imports.forget_settings();
        self.callers.forget_settings();
    }

    /// The sites, in the baselines that were used, whose file is gone. `FileReport` counts the rest
    /// of the stale ones.
    pub fn baseline_sites_without_file(&self) -> usize {
        let baselines = self.baselines.values().into_iter().flatten();
        baselines.map(|baseline| baseline.sites_in(|path| !self.provider.is_file(path))).sum()
    }

    /// Accepts the findings of a check of `paths`. What `earlier` accepts for other files, and for
    /// rules that did not run, stays.
    pub fn renewed(
        &self,
        earlier: &Baseline,
        reports: &[FileReport],
        paths: &[PathBuf],
    ) -> Baseline {
        let checked =
            reports.iter().filter(|report| report.skipped.is_none()).filter_map(|report| {
                let rules = self.file_settings(&report.path).ok()?.rules;
                Some((&*report.path, rules.iter().map(|rule| rule.name).collect()))
            });
        let is_gone = |file: &Path| {
            paths.iter().any(|path| file.starts_with(self.absolute(path)))
                && !self.provider.is_file(file)
        };
        earlier.renewed(reports.iter().flat_map(|report| &report.findings), checked, is_gone)
    }

    fn baseline(&self, settings: &Settings) -> Result<Option<Arc<Baseline>>, SettingsError> {
        let path = match &self.options.baseline {
            BaselineChoice::FromSettings => settings.baseline(),
            BaselineChoice::File(path) => Some(self.absolute(path)),
            BaselineChoice::Ignore => None,
        };
        let read = |path: &Path| {
            let bytes = self.provider.read(path).map_err(|error| {
                format!("cannot read the baseline, which --write-baseline makes: {error}")
            });
            let baseline = bytes.and_then(|it| Baseline::parse(path.parent().unwrap_or(path), &it));
            baseline.map(Arc::new).map_err(|message| SettingsError::of(path, message))
        };
        path.map(|path| self.baselines.get(path.as_path(), || read(&path))).transpose()
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        absolute(&self.options.cwd, path)
    }

    fn loader(&self) -> Loader<'_> {
        Loader { provider: &*self.provider, rules: &self.rules }
    }
}
