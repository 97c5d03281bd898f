//! The real binary, run on scratch projects.

mod baseline;
mod check;
mod evidence;
mod explain;
mod fix;
mod forecast;
mod forecast_layers;
mod formats;
mod hostile_text;
mod limits;
mod rule_pages;
mod scale;
mod scratch;
mod since;
mod triage;
mod upgrade;
