//! widthlint's own JSON. Fields may be added within a version; none is removed or changed.

use serde::Serialize;
use widthlint_linter::Span;
use widthlint_linter::report::{Confidence, Diagnostic, Safety, Source};

use super::{Report, grounds, json_document};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
    skipped: Vec<Skipped<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    confidence: Confidence,
    message: &'a str,
    help: &'a str,
    path: String,
    #[serde(flatten)]
    range: Range,
    cell: Option<u32>,
    related: Vec<Related<'a>>,
    fix: Option<Fix<'a>>,
    #[serde(flatten)]
    grounds: grounds::Fields<'a>,
}

#[derive(Serialize)]
struct Range {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    path: String,
    #[serde(flatten)]
    range: Range,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<u32>,
}

#[derive(Serialize)]
struct Fix<'a> {
    safety: Safety,
    title: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    text: &'a str,
    #[serde(flatten)]
    range: Range,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<u32>,
}

#[derive(Serialize)]
struct Skipped<'a> {
    path: String,
    reason: &'a str,
}

pub(super) fn render(report: &Report) -> String {
    let skipped = report.skipped.iter();
    json_document(&Document {
        version: 1,
        findings: report.findings.iter().map(|found| finding(report, found)).collect(),
        skipped: skipped
            .map(|(path, reason)| Skipped { path: report.cwd.text(path), reason })
            .collect(),
    })
}

fn finding<'a>(report: &Report<'a>, found: &'a Diagnostic) -> Finding<'a> {
    let (cwd, source) = (report.cwd, &found.location.source);
    let related = found.related.iter().map(|related| {
        let (range, cell) = locate(&related.location.source, related.location.span);
        let path = cwd.text(related.location.source.path());
        Related { message: &related.message, path, range, cell }
    });
    let fix = found.fix.as_ref().map(|fix| {
        let edits = fix.edits.iter().map(|edit| {
            let (range, cell) = locate(source, edit.span);
            Edit { text: &edit.text, range, cell }
        });
        Fix { safety: fix.safety, title: &fix.title, edits: edits.collect() }
    });
    let (range, cell) = locate(source, found.location.span);
    Finding {
        rule: found.rule.name,
        confidence: found.confidence,
        message: &found.message,
        help: &found.help,
        path: cwd.text(source.path()),
        range,
        cell,
        related: related.collect(),
        fix,
        grounds: report.grounds(found).map(|it| grounds::Fields::new(cwd, it)).unwrap_or_default(),
    }
}

fn locate(source: &Source, span: Span) -> (Range, Option<u32>) {
    let (start, end) = (source.position(span.start), source.position(span.end));
    let range = Range {
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
    };
    (range, start.cell)
}
