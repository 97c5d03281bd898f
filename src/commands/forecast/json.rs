//! The forecast for scripts. Fields may be added within a version; none is removed or changed.

use serde::Serialize;
use widthlint_linter::report::{Confidence, Showing};

use super::{Forecast, Outlook, Row};
use crate::output::grounds::{Place, Term};
use crate::output::json_document;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    grow: &'a str,
    sites: Vec<Site<'a>>,
    not_read: Vec<NotRead<'a>>,
}

#[derive(Serialize)]
struct Site<'a> {
    #[serde(flatten)]
    place: Place,
    column: u32,
    rule: Option<&'a str>,
    formula: String,
    status: Outlook,
    breaks_at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<Vec<&'a str>>,
    terms: Vec<Term<'a>>,
    confidence: Option<Confidence>,
    shown: bool,
    accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    launch: Option<Place>,
}

#[derive(Serialize)]
struct NotRead<'a> {
    path: String,
    reason: &'a str,
}

pub(super) fn render(forecast: &Forecast) -> String {
    let Forecast { cwd, grown, rows, not_read } = forecast;
    let mut rows: Vec<_> = rows.iter().collect();
    // Those with a break point are in its order, whatever their status.
    rows.sort_by_key(|row| row.breaks_at.unwrap_or(u64::MAX));
    let not_read = not_read.iter().map(|(path, reason)| NotRead { path: cwd.text(path), reason });
    json_document(&Document {
        version: 1,
        grow: grown.as_str(),
        sites: rows.into_iter().map(|row| site(forecast, row)).collect(),
        not_read: not_read.collect(),
    })
}

fn site<'a>(forecast: &Forecast, row: &'a Row) -> Site<'a> {
    let Row { site, formula, outlook, breaks_at } = row;
    Site {
        place: Place::new(forecast.cwd, &site.location),
        column: site.location.start().column,
        rule: site.rule,
        formula: formula.to_string(),
        status: *outlook,
        breaks_at: *breaks_at,
        missing: (*outlook == Outlook::Unknown).then(|| formula.missing()),
        terms: Term::all_of(Some(formula)),
        confidence: site.confidence,
        shown: site.showing == Showing::Shown,
        accepted: row.is_accepted(),
        launch: site.launch.as_ref().map(|launch| Place::new(forecast.cwd, launch)),
    }
}
