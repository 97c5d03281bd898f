//! How a hazard shows in the log of a run that it ended.

/// A kind of failure. Each rule names the ones that it can cause.
#[derive(Debug, PartialEq, Eq)]
pub struct Signature {
    /// A few words that name the failure.
    pub title: &'static str,
    /// Regular expressions. One match within a line of the log is enough.
    pub patterns: &'static [&'static str],
    /// What the failure means when a width is at fault.
    pub meaning: &'static str,
    /// Its common causes that are not about width.
    pub other_causes: &'static str,
    pub next_step: &'static str,
    /// GPU faults surface in later, innocent calls, so their stack frames say nothing.
    pub surfaces_late: bool,
}
