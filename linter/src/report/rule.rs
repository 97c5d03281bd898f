//! What the engine knows of a rule.

use super::Finding;
use crate::analysis::Facts;

pub struct Rule {
    pub name: &'static str,
    /// One line, for lists.
    pub summary: &'static str,
    /// The manual page, in Markdown.
    pub page: &'static str,
    pub check: fn(&Facts) -> Vec<Finding>,
}
