//! One file, from its bytes to what is shown.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::imports::Lowered;
use super::leads::Leads;
use super::locator::Locator;
use super::provider::too_large;
use super::settings::FileSettings;
use super::{MAX_FILE_BYTES, Project, SettingsError, survey};
use crate::Language;
use crate::analysis::{self, Assumptions, Insight, Scope};
use crate::report::{
    Confidence, Details, Diagnostic, Flow, HiddenBy, Position, Source, Suppressions, Ties,
    UNUSED_SUPPRESSION, is_width_rule,
};
use crate::syntax::Tests;

#[derive(Debug, Default)]
pub struct FileReport {
    pub path: PathBuf,
    /// Sorted by position.
    pub findings: Vec<Diagnostic>,
    /// Why the file could not be checked.
    pub skipped: Option<Skip>,
    /// The first place that did not parse. The rest was checked.
    pub unparsed: Option<Position>,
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

type Checked = (FileReport, Details);

/// A file's findings after its suppressions, and before the baseline.
struct Found {
    findings: Vec<Diagnostic>,
    details: Details,
    ties: Ties,
    leads: Leads,
}

impl Project {
    /// Checks a file, excluded or not.
    pub fn check(&self, path: &Path) -> FileReport {
        self.report(path, None, None).0
    }

    /// Also gives each finding's size and evidence, and the findings that were left out.
    pub fn check_in_detail(&self, path: &Path) -> (FileReport, Details) {
        self.report(path, None, None)
    }

    /// Checks `bytes` as if they were the file at `path`: standard input, or the result of a fix.
    pub fn check_bytes(&self, path: &Path, bytes: Vec<u8>) -> FileReport {
        self.report(path, Some(bytes), None).0
    }

    /// Reads and decodes a file. The error says why it cannot be checked.
    pub fn source(&self, path: &Path) -> Result<Source, String> {
        let path = self.absolute(path);
        self.decode(&path, self.checked_language(&path)?, None)
    }

    /// Describes the innermost integer at an offset of the file's `Source::text`.
    pub fn describe(&self, path: &Path, offset: u32) -> Option<Insight> {
        let source = self.source(path).ok()?;
        let settings = self.file_settings(source.path()).ok()?;
        let lowered = Lowered::new(self, &source, None, Tests::Wanted).ok()?;
        analysis::describe(lowered.subject(&settings), offset)
    }

    /// What the settings tell the analysis about a file.
    pub fn assumptions(&self, path: &Path) -> Result<Assumptions, SettingsError> {
        Ok(self.file_settings(&self.absolute(path))?.assumptions)
    }

    pub(super) fn imported(&self, path: &Path) -> Result<Source, String> {
        self.decode(path, self.imported_language(path), None)
    }

    pub(super) fn report(
        &self,
        path: &Path,
        bytes: Option<Vec<u8>>,
        scope: Option<Scope>,
    ) -> Checked {
        let path = self.absolute(path);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.try_report(&path, bytes, scope)));
        let outcome = outcome.unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Err(Skip::File(format!("internal error, a bug in widthlint: {text}")))
        });
        match outcome {
            Ok((report, details)) => (FileReport { path, ..report }, details),
            Err(skip) => (
                FileReport { path, skipped: Some(skip), ..FileReport::default() },
                Details::default(),
            ),
        }
    }

    fn try_report(
        &self,
        path: &Path,
        bytes: Option<Vec<u8>>,
        scope: Option<Scope>,
    ) -> Result<Checked, Skip> {
        let read_in = bytes.is_none().then(|| self.imports.generation());
        // Other bytes say nothing of what the file itself asks for.
        let note_search = |names| {
            if read_in.is_some() {
                self.callers.note_search(path, names);
            }
        };
        note_search(BTreeMap::new());
        let settings = self.file_settings(path).map_err(Skip::Settings)?;
        let source = self.checked_language(path).and_then(|it| self.decode(path, it, bytes));
        let source = Arc::new(source.map_err(Skip::File)?);
        let mut report = FileReport::default();
        let reads_tests = settings.confidence == Confidence::Possible || scope.is_some();
        if settings.is_test == Some(true) && !reads_tests {
            return Ok((report, Details::default()));
        }
        let tests = if reads_tests { Tests::Wanted } else { Tests::Unwanted };
        let lowered = Lowered::new(self, &source, read_in, tests).map_err(|it| Skip::File(it.0))?;
        let Found { mut findings, mut details, ties, leads } =
            self.findings(&source, &lowered, &settings, scope)?;
        report.unparsed =
            lowered.own.module.unparsed.iter().min().map(|it| source.position(it.start));
        let flow = Flow::new(&source, &lowered.own.module);

        let baseline = self.folder_of(path).settings.clone().and_then(|it| self.baseline(&it));
        let has_run = |name: &str| settings.rules.iter().any(|rule| rule.name == name);
        if let Some(baseline) = baseline.map_err(Skip::Settings)? {
            Diagnostic::sort(&mut findings);
            report.stale_baseline_sites = baseline.cover(
                path,
                &mut findings,
                Some(&flow),
                &ties,
                settings.confidence,
                has_run,
            );
            survey::mark_accepted(&mut details.sites, &findings, HiddenBy::Baseline);
        }
        findings.retain(|finding| has_run(finding.rule.name));
        let mut locator = Locator::new(self, &source, &lowered.own.module);
        leads.retell(&mut findings, &mut details, lowered.subject(&settings), &mut locator);
        if scope.is_some() {
            survey::mark_left_out(&mut details.sites, &settings, &lowered.own.module);
            details.unread_kernels = survey::unread_kernels(&lowered.own.module);
        }
        note_search(lowered.finish(&mut report));
        let unsure = findings.extract_if(.., |finding| finding.confidence < settings.confidence);
        details.left_out = unsure.filter(|finding| finding.hidden_by.is_none()).collect();
        report.baselined =
            findings.iter().filter(|it| it.hidden_by == Some(HiddenBy::Baseline)).count();
        findings.retain(|finding| self.options.everything || finding.hidden_by.is_none());
        Diagnostic::sort(&mut findings);
        Ok((FileReport { findings, ..report }, details))
    }

    /// At every confidence, since a suppression of a finding that is not shown is still in use.
    /// The width rules run together, so that what was accepted for one is not lent to another.
    fn findings(
        &self,
        source: &Arc<Source>,
        lowered: &Lowered,
        settings: &FileSettings,
        scope: Option<Scope>,
    ) -> Result<Found, Skip> {
        let module = &lowered.own.module;
        let has_width_rule = settings.rules.iter().any(|rule| is_width_rule(rule.name));
        let mut rules = self.rules.clone();
        rules.retain(|rule| {
            settings.rules.iter().any(|it| it.name == rule.name)
                || has_width_rule && is_width_rule(rule.name)
        });
        let analysis::Checked { findings: found, sites, ties, traces } =
            analysis::check(lowered.subject(settings), &rules, scope)
                .map_err(|it| Skip::File(it.0))?;
        let mut locator = Locator::new(self, source, module);
        let (mut findings, mut details) = (Vec::new(), Details::default());
        for (rule, finding, support) in found {
            let finding = locator.diagnostic(rule, finding);
            support.into_iter().for_each(|it| details.add(&finding, locator.grounds(it)));
            findings.push(finding);
        }
        if let Some(scope) = scope {
            details.sites = sites.into_iter().map(|it| locator.site(it)).collect();
            if let Scope::At(span) = scope {
                survey::add_other_findings(&mut details, &findings, span);
            }
            survey::mark_found(&mut details.sites, &findings);
        }

        let leads = Leads::of(&findings);
        let mut suppressions = Suppressions::new(source, module, &ties);
        suppressions.cover(&mut findings);
        suppressions.excuse(&traces);
        survey::mark_accepted(&mut details.sites, &findings, HiddenBy::Suppression);
        if let Some(rule) = settings.rules.iter().find(|rule| rule.name == UNUSED_SUPPRESSION) {
            let faults = suppressions.faults(&self.rules, &settings.rules).into_iter();
            let mut faults: Vec<_> = faults.map(|fault| locator.diagnostic(rule, fault)).collect();
            suppressions.cover(&mut faults);
            findings.extend(faults);
        }
        if settings.is_test == Some(true) {
            findings.iter_mut().for_each(|finding| finding.confidence = Confidence::Possible);
        }
        Ok(Found { findings, details, ties, leads })
    }

    pub(super) fn file_settings(&self, path: &Path) -> Result<FileSettings, SettingsError> {
        let (folder, options) = (self.folder_of(path), &self.options);
        let mut settings =
            folder.settings.clone()?.for_file(&self.rules, &self.scale, folder.root(), path);
        let confidence = options.everything.then_some(Confidence::Possible).or(options.confidence);
        settings.narrow(&self.rules, options.select.as_ref(), &options.ignore, confidence);
        settings.is_test.get_or_insert_with(|| folder.is_test(path));
        if let Some(Ok(theirs)) = self.scale_giver.as_ref().map(|other| other.file_settings(path)) {
            (settings.assumptions.scale, settings.given) = (theirs.assumptions.scale, theirs.given);
        }
        Ok(settings)
    }

    fn checked_language(&self, path: &Path) -> Result<Language, String> {
        let language = self.provider.language(path);
        language.ok_or_else(|| "its extension is of no language that widthlint reads".into())
    }

    fn decode(
        &self,
        path: &Path,
        language: Language,
        bytes: Option<Vec<u8>>,
    ) -> Result<Source, String> {
        let bytes = bytes.map_or_else(|| self.provider.read(path), Ok);
        let source = Source::new(path.into(), language, bytes.map_err(|it| it.to_string())?)?;
        if source.text().len() > MAX_FILE_BYTES {
            return Err(too_large(MAX_FILE_BYTES));
        }
        Ok(source)
    }
}
