//! Findings, and what happens to them between a rule and the output.

mod baseline;
mod diagnostic;
mod digest;
mod family;
mod finding;
mod fix;
mod flow;
mod grounds;
mod nesting;
mod notebook;
mod rule;
mod signature;
mod site;
mod source;
mod statements;
mod suppression;
mod ties;
mod tokens;

pub use baseline::Baseline;
pub use diagnostic::{Diagnostic, HiddenBy, Location, RelatedLocation};
pub(crate) use family::is_width_rule;
pub use finding::{Confidence, Edit, Finding, Fix, Place, Related, Role, Safety};
pub use fix::{Fixed, apply_fixes, compatible_edits};
pub(crate) use flow::Flow;
pub use grounds::{Details, Grounds, LocatedEvidence};
pub(crate) use nesting::Nesting;
pub(crate) use notebook::is_notebook;
pub use rule::Rule;
pub use signature::Signature;
pub use site::{Showing, Site};
pub use source::{ColumnUnit, Position, Source};
pub(crate) use suppression::Suppressions;
pub use suppression::UNUSED_SUPPRESSION;
pub(crate) use ties::{Ties, Trace, TraceKind};

/// The candidate that a misspelt word most likely stands for, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase().replace('_', "-");
    let likeness = |candidate| strsim::jaro_winkler(&word, candidate);
    // `num_heads` is spelt unlike `heads`, but holds it.
    let is_held = |candidate| format!("-{word}-").contains(&format!("-{candidate}-"));
    let close = candidates.into_iter().filter(|&it| likeness(it) >= 0.8 || is_held(it));
    close.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Finds a rule by its name. The error gives the nearest spelling.
pub fn find_rule(rules: &[&'static Rule], name: &str) -> Result<&'static Rule, String> {
    rules.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
        match nearest(name, rules.iter().map(|rule| rule.name)) {
            Some(nearest) => format!("unknown rule `{name}`; did you mean `{nearest}`?"),
            None => format!("unknown rule `{name}`"),
        }
    })
}
