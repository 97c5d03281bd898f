//! Width, quantity, lifetime and reach of every integer, and the sites that rules ask about.

mod callers;
mod candidates;
mod effort;
mod eval;
mod facts;
mod fixes;
pub mod hazard;
mod insight;
mod query;
mod rank;
mod resolve;
mod sizes;
mod summary;
mod support;
#[cfg(test)]
mod tests;
mod ties;
mod types;
mod value;
mod views;
pub mod waits;

use std::path::Path;
use std::sync::Arc;

pub use facts::Facts;
pub use insight::Insight;
pub(crate) use summary::Summary;
pub(crate) use support::{Scope, Sighting, Support};
pub use views::{kernels, sites};

use crate::Span;
use crate::domain::Given;
pub use crate::domain::assumptions::{Assumptions, Quantity, Scale};
pub use crate::domain::meaning::{Meaning, grouped};
pub use crate::domain::width::{Library, Width};
use crate::ir::Module;
pub use crate::library::cues::Cues;
use crate::report::{Confidence, Finding, Rule, Ties, Trace};
use crate::syntax::Refusal;

/// The analysis does no I/O: it asks this for other files.
pub(crate) trait Imports {
    /// The file that `from` means by `name`: a Python module (`a.b`, `..a`, `.`), a Rust module
    /// (`crate`, `crate.a.b`, `super`, `self.a`, `sibling_crate.a`) or an include (`a/b.h`).
    /// Only a whole name counts: the analysis tries shorter prefixes itself.
    fn summary(&self, from: &Path, name: &str) -> Option<Arc<Summary>>;

    /// The other files of the checked file's project that have `name` as a whole word.
    fn mentions(&self, name: &str) -> Mentions;

    /// One of those files. It counts as consulted.
    fn file(&self, path: &Arc<Path>) -> Option<Arc<Summary>>;

    fn standing(&self, path: &Path) -> Standing;

    /// Whether the checked file is, or lies in, a Python module whose name says that it is private.
    fn is_hidden(&self) -> bool;

    /// That of the checked file's package, where a manifest gives it.
    fn rust_edition(&self) -> Option<u16>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Mentions {
    /// The nearest few in the checked file's language, of the product or of its own standing.
    pub files: Vec<Arc<Path>>,
    /// Whether the product has the word in another language, as a binding does.
    pub is_elsewhere: bool,
    /// Whether `files` is known to be all of them.
    pub is_complete: bool,
}

/// What a file is to its project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Product,
    Test,
    Example,
    Vendored,
}

/// One file to analyse.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub module: &'a Module,
    pub index: &'a summary::Index,
    pub imports: &'a dyn Imports,
    pub assumptions: &'a Assumptions,
    pub given: &'a Given,
}

type Found = (&'static Rule, Finding, Option<Support>);

pub(crate) struct Checked {
    pub findings: Vec<Found>,
    pub sites: Vec<Sighting>,
    pub ties: Ties,
    /// Only in a file with suppressions.
    pub traces: Vec<Trace>,
}

/// Runs the rules, and gives the sites of the scope too. Findings in test functions come out as `possible`.
pub(crate) fn check(
    subject: Subject,
    rules: &[&'static Rule],
    scope: Option<Scope>,
) -> Result<Checked, Refusal> {
    let tests: Vec<_> = subject
        .module
        .functions
        .iter()
        .filter(|function| function.is_test)
        .map(|function| function.span)
        .collect();
    let Checked { mut findings, mut sites, ties, traces } = Facts::with(subject, |facts| {
        facts.query.effort.verdict()?;
        let sites = scope.map_or(Vec::new(), |scope| facts.survey(scope));
        let findings = found_by(rules, facts);
        let has_suppressions = !subject.module.comments.is_empty();
        let traces = if has_suppressions { facts.traces() } else { Vec::new() };
        Ok(Checked { findings, sites, ties: facts.ties(), traces })
    })?;
    // A C++ function that an `#if` splits is lowered once for each branch.
    let mut seen = rustc_hash::FxHashSet::default();
    findings.retain(|(rule, finding, _)| {
        seen.insert((rule.name, finding.span, finding.message.clone()))
    });
    for (_, finding, _) in &mut findings {
        if tests.iter().any(|test| test.contains(finding.span)) {
            finding.confidence = Confidence::Possible;
        }
    }
    for site in sites.iter_mut().filter(|site| tests.iter().any(|it| it.contains(site.span))) {
        site.confidence = site.confidence.min(Some(Confidence::Possible));
    }
    Ok(Checked { findings, sites, ties, traces })
}

/// What the rules would find if the file had only these sites, each given by its rule and span.
pub(crate) fn check_only(
    subject: Subject,
    rules: &[&'static Rule],
    is_wanted: impl Fn(&'static str, Span) -> bool,
) -> Vec<Found> {
    Facts::with(subject, |facts| {
        facts.restrict_hazards(is_wanted);
        found_by(rules, facts)
    })
}

fn found_by(rules: &[&'static Rule], facts: &Facts) -> Vec<Found> {
    let of = |rule: &'static Rule| {
        (rule.check)(facts).into_iter().map(move |finding| {
            let support = facts.support(rule.name, finding.span);
            (rule, finding, support)
        })
    };
    rules.iter().copied().flat_map(of).collect()
}

/// Describes the innermost integer at a byte offset.
pub(crate) fn describe(subject: Subject, offset: u32) -> Option<Insight> {
    Facts::with(subject, |facts| facts.insight(offset))
}
