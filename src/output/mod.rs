//! One module for each output format.

pub mod concise;
mod full;
mod github;
mod gitlab;
pub mod grounds;
mod json;
mod sarif;
pub mod statistics;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use widthlint_linter::project::FileReport;
use widthlint_linter::report::{Confidence, Details, Diagnostic, Grounds, Location};

use crate::args::Format;
use crate::escape::{printable, printable_json};
use crate::paths::Origin;

/// What a format is given, sorted by path and position.
pub struct Report<'a> {
    pub cwd: &'a Origin,
    pub findings: Vec<&'a Diagnostic>,
    /// The files that could not be checked, each with the reason.
    pub skipped: Vec<(&'a Path, String)>,
    details: &'a HashMap<PathBuf, Details>,
}

impl<'a> Report<'a> {
    pub fn new(
        cwd: &'a Origin,
        files: &'a [FileReport],
        details: &'a HashMap<PathBuf, Details>,
    ) -> Self {
        let skipped =
            files.iter().filter_map(|file| Some((&*file.path, file.skipped.as_ref()?.to_string())));
        let findings = files.iter().flat_map(|file| &file.findings);
        Self { cwd, findings: findings.collect(), skipped: skipped.collect(), details }
    }

    fn grounds(&self, finding: &Diagnostic) -> Option<&'a Grounds> {
        self.details.get(&**finding.location.source.path())?.grounds(finding)
    }
}

pub fn render(format: Format, report: &Report, has_colour: bool) -> String {
    match format {
        Format::Full => full::render(report, has_colour),
        Format::Concise => concise::render(report),
        Format::Json => json::render(report),
        Format::Sarif => sarif::render(report),
        Format::Github => github::render(report),
        Format::Gitlab => gitlab::render(report),
    }
}

/// `rule: message`, marked if it is only possible.
fn headline(finding: &Diagnostic) -> String {
    let doubt = if finding.confidence == Confidence::Possible { " (possible)" } else { "" };
    format!("{}: {}{doubt}", finding.rule.name, printable(&finding.message))
}

pub fn json_document(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("strings and numbers serialise");
    printable_json(&json) + "\n"
}

/// The first line of a place, as a CI service shows it: one that reaches past the lines of a pull
/// request's diff is not shown at all. In a notebook it is a line of the JSON.
struct Mark {
    line: u32,
    /// In characters; the end is just past the last one. `None` in a notebook.
    columns: Option<(u32, u32)>,
}

impl Mark {
    fn of(location: &Location) -> Self {
        let Location { source, span, .. } = location;
        let end = span.end.min(source.line_span(span.start).end).max(span.start);
        let columns = || (location.start().column, source.position(end).column);
        Self { line: source.file_line(span.start), columns: (!source.is_notebook()).then(columns) }
    }
}

/// The message for a service that knows no cells.
fn message_with_cell(finding: &Diagnostic) -> String {
    let start = finding.location.start();
    let cell = start.cell.map(|cell| format!("cell {cell}, line {}: ", start.line));
    cell.unwrap_or_default() + &printable(&finding.message)
}
