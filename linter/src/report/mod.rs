//! Findings, and what happens to them between a rule and the output.

mod finding;
mod rule;

pub use finding::{Confidence, Edit, Finding, Fix, Place, Related, Role, Safety};
pub use rule::Rule;
