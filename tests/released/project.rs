use std::fmt::{Debug, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use widthlint_linter::Language;
use widthlint_linter::analysis::{Assumptions, Insight};
use widthlint_linter::project::{
    BaselineChoice, Config, Discovery, Disk, FileReport, MAX_FILE_BYTES, Options, Project,
    SettingsError, Skip, SourceProvider, absolute, language_of, settings_schema,
};
use widthlint_linter::report::{Confidence, Diagnostic, Position, Rule, Source};

fields!(Options {
    cwd: PathBuf, config: Config, select: Option<Vec<String>>, ignore: Vec<String>,
    confidence: Option<Confidence>, exclude: Vec<String>, force_exclude: bool,
    baseline: BaselineChoice, everything: bool,
});
fields!(FileReport {
    path: PathBuf, findings: Vec<Diagnostic>, skipped: Option<Skip>, unparsed: Option<Position>,
    baselined: usize, stale_baseline_sites: usize, consulted: Vec<Arc<Path>>,
    unresolved: Vec<String>,
});
fields!(Discovery {
    files: Vec<PathBuf>, skipped: Vec<(PathBuf, String)>, unread_kernels: Vec<PathBuf>,
    unsupported: Vec<PathBuf>,
});
fields!(SettingsError { path: Option<PathBuf>, line: Option<u32>, message: String });
variants!(Config { Nearest, File(PathBuf), Isolated });
variants!(BaselineChoice { FromSettings, File(PathBuf), Ignore });
variants!(Skip { Settings(SettingsError), File(String) });

type Provider = Arc<dyn SourceProvider>;
type Settled<T> = Result<T, SettingsError>;

signatures! {
    Project::new => fn(Provider, &[&'static Rule], Options) -> Settled<Project>;
    Project::check => fn(&Project, &Path) -> FileReport;
    Project::check_bytes => fn(&Project, &Path, Vec<u8>) -> FileReport;
    Project::source => fn(&Project, &Path) -> Result<Source, String>;
    Project::describe => fn(&Project, &Path, u32) -> Option<Insight>;
    Project::assumptions => fn(&Project, &Path) -> Settled<Assumptions>;
    Project::discover => fn(&Project, &[PathBuf]) -> Settled<Discovery>;
    Project::is_excluded => fn(&Project, &Path) -> bool;
    Project::resolve => fn(&Project, &Path, &str) -> Option<Arc<Path>>;
    Project::invalidate_file => fn(&Project, &Path);
    Project::invalidate_settings => fn(&Project);
    Project::baseline_sites_without_file => fn(&Project) -> usize;

    absolute => fn(&Path, &Path) -> PathBuf;
    language_of => fn(&Path) -> Option<Language>;
    settings_schema => fn(&[&Rule]) -> String;
    MAX_FILE_BYTES => usize;
    Disk => Disk;
    Disk::language => fn(&Disk, &Path) -> Option<Language>;
}

/// A provider needs these two methods and no other.
struct Empty;

impl SourceProvider for Empty {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn is_file(&self, _: &Path) -> bool {
        false
    }
}

traits!([SourceProvider] for Disk, Empty);
traits!([Send + Sync] for Project, FileReport, Discovery, Options);
traits!([Debug + Default] for FileReport, Discovery);
traits!([Clone + Debug + Default] for Options);
traits!([Clone + Debug + Default + Eq] for Config, BaselineChoice);
traits!([Clone + Debug + Display + Eq] for Skip, SettingsError);
traits!([std::error::Error] for SettingsError);
