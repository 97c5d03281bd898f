//! What the engine knows of a rule.

use super::{Finding, Signature};
use crate::analysis::{Cues, Facts};

pub struct Rule {
    pub name: &'static str,
    /// One line, for lists.
    pub summary: &'static str,
    /// The manual page, in Markdown.
    pub page: &'static str,
    /// The failures that it can cause, for triage.
    pub signatures: &'static [Signature],
    /// Not read: every Python file is parsed, whatever words it has.
    pub python_cues: &'static [Cues],
    pub check: fn(&Facts) -> Vec<Finding>,
}
