//! Width, quantity, lifetime and reach of every integer, and the sites that rules ask about.

mod assumptions;
mod declarations;
mod effort;
mod eval;
mod facts;
mod insight;
pub mod kernels;
pub(crate) mod meaning;
mod product_verdicts;
mod query;
mod range;
mod references;
mod repairs;
mod resolve;
pub mod sites;
mod summary;
mod types;
pub(crate) mod value;
mod verdicts;
pub mod waits;
pub(crate) mod width;

use std::path::Path;
use std::sync::Arc;

pub use assumptions::{Assumptions, Quantity, Scale};
pub use facts::Facts;
pub use insight::Insight;
pub use meaning::{Meaning, grouped};
pub(crate) use summary::Summary;
pub use width::{Library, Width};

use crate::domain::Given;
use crate::ir::Module;
pub use crate::library::cues::Cues;
use crate::report::{Confidence, Finding, Rule};
use crate::syntax::Refusal;

/// The analysis does no I/O: it asks this for other files.
#[allow(dead_code)]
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
    #[allow(dead_code)]
    pub given: &'a Given,
}

/// Runs the rules. Findings in test functions come out as `possible`.
pub(crate) fn check(
    subject: Subject,
    rules: &[&'static Rule],
) -> Result<Vec<(&'static Rule, Finding)>, Refusal> {
    let tests: Vec<_> = subject
        .module
        .functions
        .iter()
        .filter(|function| function.is_test)
        .map(|function| function.span)
        .collect();
    let mut findings: Vec<_> = Facts::with(subject, |facts| {
        facts.query.effort.verdict()?;
        let of = |rule: &'static Rule| {
            (rule.check)(facts).into_iter().map(move |finding| (rule, finding))
        };
        Ok(rules.iter().copied().flat_map(of).collect())
    })?;
    // A C++ function that an `#if` splits is lowered once for each branch.
    let mut seen = rustc_hash::FxHashSet::default();
    findings
        .retain(|(rule, finding)| seen.insert((rule.name, finding.span, finding.message.clone())));
    for (_, finding) in &mut findings {
        if tests.iter().any(|test| test.contains(finding.span)) {
            finding.confidence = Confidence::Possible;
        }
    }
    Ok(findings)
}

/// Describes the innermost integer at a byte offset.
pub(crate) fn describe(subject: Subject, offset: u32) -> Option<Insight> {
    Facts::with(subject, |facts| facts.insight(offset))
}
