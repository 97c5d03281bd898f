//! Checking many files at once: what the commands that read code share.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use indicatif::{ProgressBar, ProgressDrawTarget};
use rayon::prelude::*;
use widthlint_linter::project::{
    Config, Discovery, Disk, FileReport, Options, Project, ScaleChoice, SettingsError, Skip,
    SourceProvider, absolute,
};
use widthlint_rules::RULES;

use crate::args::SettingsArgs;
use crate::paths::Origin;
use crate::streams;

/// A run that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Session {
    pub project: Project,
    pub cwd: Origin,
}

impl Session {
    pub fn new(
        cwd: &Origin,
        provider: Arc<dyn SourceProvider>,
        options: Options,
        scale: &ScaleChoice,
    ) -> Result<Self> {
        let mut options = Options { cwd: cwd.folder().into(), ..options };
        if let Config::File(path) = &mut options.config {
            *path = cwd.as_own(&absolute(cwd.folder(), path));
        }
        let project = Project::new(provider, RULES, options).map_err(|error| shown(cwd, error))?;
        Ok(Self { project: project.with_scale(scale), cwd: cwd.clone() })
    }

    /// On the disk's files, with no option but those of the settings.
    pub fn plain(settings: &SettingsArgs) -> Result<Self> {
        let cwd = Origin::working_directory()?;
        let options = Options { config: settings.config(), ..Options::default() };
        Self::new(&cwd, Arc::new(Disk), options, &settings.scale.choice(&cwd)?)
    }

    /// Absolute. No paths stand for the working directory.
    pub fn own_paths(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let paths = if paths.is_empty() { &[".".into()] } else { paths };
        paths.iter().map(|path| self.cwd.as_own(&absolute(self.cwd.folder(), path))).collect()
    }

    pub fn discover(&self, paths: &[PathBuf]) -> Result<Discovery> {
        self.project.discover(&self.own_paths(paths)).map_err(|error| shown(&self.cwd, error))
    }

    /// One report for each file, and one for each path that could not be reached, sorted by path.
    pub fn check_all(
        &self,
        discovery: &Discovery,
        check: impl Fn(&Path) -> FileReport + Sync,
    ) -> Vec<FileReport> {
        let total = discovery.files.len() as u64;
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden());
        let is_watched = io::stderr().is_terminal();
        // File by file, since their sizes differ so much that batches would leave threads idle.
        let reports = discovery.files.par_iter().with_max_len(1).map(|path| {
            let report = check(path);
            if is_watched {
                bar.inc(1);
                if bar.is_hidden() && bar.elapsed() > PATIENCE {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
            }
            report
        });
        let mut reports: Vec<_> = reports.collect();
        bar.finish_and_clear();
        reports.extend(discovery.skipped.iter().map(|(path, reason)| FileReport {
            path: path.clone(),
            skipped: Some(Skip::File(reason.clone())),
            ..FileReport::default()
        }));
        reports.sort_by_cached_key(|report| self.cwd.bytes(&report.path));
        reports
    }

    /// Names what was not checked, or only in part. Says whether any file was not checked.
    pub fn tell_of_gaps(&self, discovery: &Discovery, reports: &[FileReport]) -> bool {
        for warning in self.project.scale_warnings(&discovery.files) {
            streams::warning(shown(&self.cwd, warning).to_string());
        }
        for path in &discovery.unsupported {
            streams::warning(format!(
                "{}: passed over: not a language that widthlint reads",
                self.cwd.name(path)
            ));
        }
        for report in reports {
            if let Some(reason) = &report.skipped {
                streams::error(format!("{}: not checked: {reason}", self.cwd.name(&report.path)));
            } else if let Some(position) = report.unparsed {
                let place = self.cwd.place(&report.path, position);
                streams::warning(format!("{place}: only partly read: this does not parse"));
            }
        }
        reports.iter().any(|report| report.skipped.is_some())
    }
}

fn shown(cwd: &Origin, mut error: SettingsError) -> Error {
    error.path = error.path.map(|path| cwd.text(&path).into());
    error.into()
}

/// `1 file`, `2 files`, `2 fixes`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
