//! The engine finds these itself: it alone sees what the other rules found.

use widthlint_linter::report::{Rule, UNUSED_SUPPRESSION};

pub static RULE: Rule = Rule {
    name: UNUSED_SUPPRESSION,
    summary: "A suppression comment that hides nothing, or names no known rule",
    python_cues: &[],
    page: include_str!("unused_suppression.md"),
    signatures: &[],
    check: |_| Vec::new(),
};
