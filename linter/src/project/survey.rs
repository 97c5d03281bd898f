//! A file's sites one by one, each with what `check` makes of it.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::settings::FileSettings;
use super::{FileReport, Project, SettingsError};
use crate::Span;
use crate::analysis::Scope;
use crate::analysis::hazard::Growing;
use crate::ir::Module;
use crate::library::kernels::unread_language;
use crate::report::{Confidence, Details, Diagnostic, HiddenBy, Showing, Site, nearest};

impl Project {
    /// Checks a file, and gives the sites of every confidence and those that hold as given.
    pub fn forecast(&self, path: &Path) -> (FileReport, Details) {
        self.report(path, None, Some(Scope::Forecast))
    }

    /// Checks a file, and gives the narrow integers and the findings in a span of its text.
    pub fn explain(&self, path: &Path, span: Span) -> (FileReport, Details) {
        self.report(path, None, Some(Scope::At(span)))
    }
}

impl Growing {
    /// Fails on what is neither a size under `[scale]` nor `symbols.NAME`.
    pub fn new(key: &str) -> Result<Self, SettingsError> {
        Self::of(key).map_err(|keys| {
            let hint = match nearest(key, keys.iter().copied()) {
                Some(close) => format!("did you mean `{close}`?"),
                None => format!("expected `{}` or `symbols.NAME`", keys.join("`, `")),
            };
            SettingsError::of_option(format!("`{key}` is no key that can grow; {hint}"))
        })
    }
}

/// Adds a site for each finding of a rule about no width that overlaps the span.
pub(super) fn add_other_findings(details: &mut Details, findings: &[Diagnostic], span: Span) {
    for finding in findings {
        let grounds = details.grounds(finding).cloned().unwrap_or_default();
        for at in finding.sites().filter(|it| it.span.start < span.end && span.start < it.span.end)
        {
            let rule = Some(finding.rule.name);
            if !details.sites.iter().any(|it| it.rule == rule && it.location.span == at.span) {
                details.sites.push(Site {
                    rule,
                    location: at.clone(),
                    confidence: Some(finding.confidence),
                    showing: Showing::Merged,
                    width: None,
                    decided: None,
                    launch: None,
                    grounds: grounds.clone(),
                    callers: Vec::new(),
                    has_all_callers: false,
                });
            }
        }
    }
}

/// Marks the sites that are part of a finding as shown, at that finding's confidence.
pub(super) fn mark_found(sites: &mut [Site], findings: &[Diagnostic]) {
    let found: FxHashMap<_, _> =
        open_sites(findings).map(|(key, it)| (key, it.confidence)).collect();
    for site in sites {
        if let Some(confidence) = found.get(&(site.rule, site.location.span)) {
            (site.showing, site.confidence) = (Showing::Shown, Some(*confidence));
        }
    }
}

/// Marks the shown sites that the findings no longer have.
pub(super) fn mark_accepted(sites: &mut [Site], findings: &[Diagnostic], by: HiddenBy) {
    if sites.is_empty() {
        return;
    }
    let open: FxHashSet<_> = open_sites(findings).map(|(key, _)| key).collect();
    for site in sites.iter_mut().filter(|it| it.showing == Showing::Shown) {
        if !open.contains(&(site.rule, site.location.span)) {
            site.showing = Showing::Accepted(by);
        }
    }
}

/// Marks the sites that the settings leave out, and sorts them all.
pub(super) fn mark_left_out(sites: &mut [Site], settings: &FileSettings, module: &Module) {
    let tests: Vec<_> = module.functions.iter().filter(|it| it.is_test).collect();
    for site in sites.iter_mut().filter(|it| !matches!(it.showing, Showing::Dismissed(_))) {
        let is_test = settings.is_test == Some(true)
            || tests.iter().any(|test| test.span.contains(site.location.span));
        if is_test {
            site.confidence = Some(Confidence::Possible);
        }
        let is_unsure =
            site.showing == Showing::Shown && site.confidence < Some(settings.confidence);
        if !settings.rules.iter().any(|rule| Some(rule.name) == site.rule) {
            site.showing = Showing::RuleIsOff;
        } else if is_unsure {
            site.showing = if is_test { Showing::InTest } else { Showing::Unsure };
        }
    }
    sites.sort_by_key(|it| (it.location.span.start, std::cmp::Reverse(it.location.span.end)));
}

type Key = (Option<&'static str>, Span);

fn open_sites(findings: &[Diagnostic]) -> impl Iterator<Item = (Key, &Diagnostic)> {
    let open = findings.iter().filter(|finding| finding.hidden_by.is_none());
    open.flat_map(|it| it.sites().map(move |site| ((Some(it.rule.name), site.span), it)))
}

/// The languages of the file's kernels that the analysis does not know.
pub(super) fn unread_kernels(module: &Module) -> Vec<&'static str> {
    let resolved = |attribute: &str| {
        let (head, rest) = attribute.split_at(attribute.find('.').unwrap_or(attribute.len()));
        let import = module.imports.iter().find(|it| it.binding.as_deref() == Some(head));
        format!("{}{rest}", import.map_or(head, |it| it.path.as_str()))
    };
    let decorators = module.functions.iter().flat_map(|it| &it.attributes);
    let by_decorator = decorators.filter_map(|it| unread_language(&resolved(it), true));
    let by_import = module.imports.iter().filter_map(|it| unread_language(&it.path, false));
    let mut languages: Vec<_> = by_decorator.chain(by_import).collect();
    languages.sort_unstable();
    languages.dedup();
    languages
}
