//! One file, from its bytes to what is shown.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::provider::too_large;
use super::settings::FileSettings;
use super::{MAX_FILE_BYTES, Project, SettingsError};
use crate::analysis::{self, Imports, Insight, Subject, Summary};
use crate::report::{
    Confidence, Diagnostic, Finding, HiddenBy, Location, RelatedLocation, Rule, Source,
};
use crate::{Span, syntax};

#[derive(Debug, Default)]
pub struct FileReport {
    pub path: PathBuf,
    /// Sorted by position.
    pub findings: Vec<Diagnostic>,
    /// Why the file could not be checked.
    pub skipped: Option<Skip>,
    /// The first place that did not parse. The rest was checked.
    pub unparsed: Option<crate::report::Position>,
    /// Findings that would be shown but for the baseline.
    pub baselined: usize,
    /// Sites of this file in the baseline that are no longer found.
    pub stale_baseline_sites: usize,
    /// The other files that the analysis asked for, sorted.
    pub consulted: Vec<Arc<Path>>,
    /// Imports that it asked for in vain, sorted.
    pub unresolved: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skip {
    Settings(SettingsError),
    /// It cannot be read, is no text, is past a limit, or made widthlint panic.
    File(String),
}

impl std::fmt::Display for Skip {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Settings(error) => error.fmt(formatter),
            Self::File(reason) => formatter.write_str(reason),
        }
    }
}

struct NoImports;

impl Imports for NoImports {
    fn summary(&self, _: &Path, _: &str) -> Option<Arc<Summary>> {
        None
    }
}

impl Project {
    /// Checks a file, excluded or not.
    pub fn check(&self, path: &Path) -> FileReport {
        self.report(path, None)
    }

    /// Checks `bytes` as if they were the file at `path`: standard input, or the result of a fix.
    pub fn check_bytes(&self, path: &Path, bytes: Vec<u8>) -> FileReport {
        self.report(path, Some(bytes))
    }

    /// Reads and decodes a file. The error says why it cannot be checked.
    pub fn source(&self, path: &Path) -> Result<Source, String> {
        self.decode(&self.absolute(path), None)
    }

    /// Describes the innermost integer at an offset of the file's `Source::text`.
    pub fn describe(&self, path: &Path, offset: u32) -> Option<Insight> {
        let source = self.source(path).ok()?;
        let path = source.path();
        let assumptions = &self.file_settings(path).ok()?.assumptions;
        let text = &source.code();
        let module = &syntax::lower(text, source.language()).ok()?;
        analysis::describe(Subject { path, text, module, imports: &NoImports, assumptions }, offset)
    }

    fn report(&self, path: &Path, bytes: Option<Vec<u8>>) -> FileReport {
        let path = self.absolute(path);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.try_report(&path, bytes)));
        let outcome = outcome.unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Err(Skip::File(format!("internal error, a bug in widthlint: {text}")))
        });
        match outcome {
            Ok(report) => FileReport { path, ..report },
            Err(skip) => FileReport { path, skipped: Some(skip), ..FileReport::default() },
        }
    }

    fn try_report(&self, path: &Path, bytes: Option<Vec<u8>>) -> Result<FileReport, Skip> {
        let settings = self.file_settings(path).map_err(Skip::Settings)?;
        let source = Arc::new(self.decode(path, bytes).map_err(Skip::File)?);
        let mut report = FileReport::default();
        let is_test = settings.is_test == Some(true);
        if is_test && settings.confidence > Confidence::Possible {
            return Ok(report);
        }
        let text = &source.code();
        let module = &syntax::lower(text, source.language()).map_err(|it| Skip::File(it.0))?;
        let assumptions = &settings.assumptions;
        let subject = Subject { path, text, module, imports: &NoImports, assumptions };
        let mut findings: Vec<_> = analysis::check(subject, &settings.rules)
            .into_iter()
            .map(|(rule, finding)| self.diagnostic(&source, rule, finding))
            .collect();
        if is_test {
            findings.iter_mut().for_each(|finding| finding.confidence = Confidence::Possible);
        }
        Diagnostic::sort(&mut findings);
        let baseline = self.folder_of(path).settings.clone().and_then(|it| self.baseline(&it));
        if let Some(baseline) = baseline.map_err(Skip::Settings)? {
            let has_run = |name: &str| settings.rules.iter().any(|rule| rule.name == name);
            report.stale_baseline_sites = baseline.cover(path, &mut findings, has_run);
        }
        findings.retain(|finding| finding.confidence >= settings.confidence);
        report.baselined =
            findings.iter().filter(|it| it.hidden_by == Some(HiddenBy::Baseline)).count();
        findings.retain(|finding| self.options.everything || finding.hidden_by.is_none());
        Diagnostic::sort(&mut findings);
        report.findings = findings;
        report.unparsed = module.unparsed.iter().min().map(|span| source.position(span.start));
        Ok(report)
    }

    fn diagnostic(
        &self,
        source: &Arc<Source>,
        rule: &'static Rule,
        finding: Finding,
    ) -> Diagnostic {
        let at = |source: Arc<Source>, span: Span| Location { source, span, function: None };
        let Finding { confidence, message, help, span, label, related, fix } = finding;
        let related = related.into_iter().filter_map(|related| {
            let source = match &related.place.file {
                Some(path) => Arc::new(self.source(path).ok()?),
                None => source.clone(),
            };
            let location = at(source, related.place.span);
            Some(RelatedLocation { role: related.role, location, message: related.message })
        });
        let (location, related) = (at(source.clone(), span), related.collect());
        Diagnostic {
            rule,
            confidence,
            message,
            help,
            label,
            location,
            related,
            fix,
            hidden_by: None,
        }
    }

    fn file_settings(&self, path: &Path) -> Result<FileSettings, SettingsError> {
        let (folder, options) = (self.folder_of(path), &self.options);
        let mut settings = folder.settings.clone()?.for_file(&self.rules, folder.root(), path);
        let confidence = options.everything.then_some(Confidence::Possible).or(options.confidence);
        settings.narrow(&self.rules, options.select.as_ref(), &options.ignore, confidence);
        settings.is_test.get_or_insert_with(|| folder.is_test(path));
        Ok(settings)
    }

    fn decode(&self, path: &Path, bytes: Option<Vec<u8>>) -> Result<Source, String> {
        let language = self.provider.language(path);
        let language = language.ok_or("its extension is of no language that widthlint reads")?;
        let bytes = bytes.map_or_else(|| self.provider.read(path), Ok);
        let source = Source::new(path.into(), language, bytes.map_err(|it| it.to_string())?)?;
        if source.text().len() > MAX_FILE_BYTES {
            return Err(too_large(MAX_FILE_BYTES));
        }
        Ok(source)
    }
}
