//! Width, quantity, lifetime and reach of every integer, and the sites that rules ask about.

mod assumptions;

use std::path::Path;
use std::sync::Arc;

pub use assumptions::{Assumptions, Quantity, Scale};

use crate::Span;
use crate::ir::Module;
use crate::report::{Finding, Rule};

/// What is remembered of a file for the files that import it, with its references left symbolic.
pub(crate) struct Summary {
    pub path: Arc<Path>,
    pub module: Module,
}

impl Summary {
    pub fn new(path: Arc<Path>, module: Module) -> Self {
        Self { path, module }
    }
}

/// The analysis does no I/O: it asks this for other files.
pub(crate) trait Imports {
    /// The file that `from` means by `name`: a Python module (`a.b`, `..a`, `.`), a Rust module
    /// (`crate`, `crate.a.b`, `super`, `self.a`, `sibling_crate.a`) or an include (`a/b.h`).
    /// Only a whole name counts: the analysis tries shorter prefixes itself.
    fn summary(&self, from: &Path, name: &str) -> Option<Arc<Summary>>;
}

/// One file to analyse.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub module: &'a Module,
    pub imports: &'a dyn Imports,
    pub assumptions: &'a Assumptions,
}

/// All that a rule may ask about a file.
pub struct Facts {}

/// What the analysis knows of one integer, in words.
#[derive(Clone, Debug, PartialEq)]
pub struct Insight {
    pub span: Span,
    pub width: Option<String>,
    pub counts: Option<String>,
    /// How far it can reach, and why.
    pub reach: Option<String>,
    pub breaks_at: Option<String>,
}

/// Runs the rules. Findings in test functions come out as `possible`.
pub(crate) fn check(_subject: Subject, rules: &[&'static Rule]) -> Vec<(&'static Rule, Finding)> {
    let facts = Facts {};
    rules
        .iter()
        .flat_map(|&rule| (rule.check)(&facts).into_iter().map(move |finding| (rule, finding)))
        .collect()
}

/// Describes the innermost integer at a byte offset.
pub(crate) fn describe(_subject: Subject, _offset: u32) -> Option<Insight> {
    None
}
