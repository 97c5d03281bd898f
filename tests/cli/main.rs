//! The real binary, run on scratch projects.

mod baseline;
mod check;
mod fix;
mod formats;
mod hostile_text;
mod limits;
mod rule_pages;
mod scale;
mod scratch;
mod since;
mod triage;
