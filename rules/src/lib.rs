//! The rules of widthlint: one file each, with its manual page beside it.

use widthlint_linter::report::Rule;

/// Every rule, in the order of the manual.
pub static RULES: &[&Rule] = &[];
