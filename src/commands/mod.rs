//! One module for each command.

pub mod check;
pub mod completions;
pub mod explain;
pub mod forecast;
pub mod rule;
mod session;
pub mod triage;
