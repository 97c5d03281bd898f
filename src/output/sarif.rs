//! SARIF 2.1.0, with the fields that GitHub's code scanning requires.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use widthlint_linter::report::{Confidence, Diagnostic, Grounds, Location, Rule};
use widthlint_rules::RULES;

use super::{Mark, Report, grounds, json_document, message_with_cell};
use crate::escape::printable;
use crate::paths::Origin;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ENCODED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

const MAX_DESCRIPTION_CHARACTERS: usize = 1024;

pub(super) fn render(report: &Report) -> String {
    let root = report.cwd.checkout();
    let notifications = report.skipped.iter().map(|(path, reason)| {
        json!({
            "level": "error",
            "message": message(&printable(reason)),
            "locations": [{"physicalLocation": {"artifactLocation": artifact(&root, path)}}],
        })
    });
    json_document(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_BIN_NAME"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(RULES.iter().copied().map(descriptor)),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.skipped.is_empty(),
                "toolExecutionNotifications": Value::from_iter(notifications),
            }],
            "results": Value::from_iter(report.findings.iter().map(|found| result(&root, found, report.grounds(found)))),
        }],
    }))
}

fn descriptor(rule: &Rule) -> Value {
    let first_paragraph = rule.page.lines().skip(2).take_while(|line| !line.is_empty());
    let description = first_paragraph.collect::<Vec<_>>().join(" ");
    let description: String = description.chars().take(MAX_DESCRIPTION_CHARACTERS).collect();
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": description},
        "help": {"text": rule.page, "markdown": rule.page},
    })
}

fn result(root: &Origin, finding: &Diagnostic, grounds: Option<&Grounds>) -> Value {
    let related = finding.related.iter().zip(1..).map(|(related, id)| {
        json!({
            "id": id,
            "message": message(&printable(&related.message)),
            "physicalLocation": physical_location(root, &related.location),
        })
    });
    // Viewers show the message, and leave the properties to scripts.
    let mut text = format!("{}\nhelp: {}", message_with_cell(finding), printable(&finding.help));
    for (title, line) in grounds.iter().flat_map(|it| grounds::lines(root, it, &finding.location)) {
        text += &format!("\n{title}: {}", printable(&line));
    }
    let mut properties =
        json!(grounds.map(|it| grounds::Fields::new(root, it)).unwrap_or_default());
    properties["confidence"] = json!(finding.confidence);
    json!({
        "ruleId": finding.rule.name,
        "level": if finding.confidence == Confidence::Possible { "warning" } else { "error" },
        "message": message(&text),
        "locations": [{"physicalLocation": physical_location(root, &finding.location)}],
        "relatedLocations": Value::from_iter(related),
        "properties": properties,
    })
}

/// In a message, `{0}` is a placeholder and `[a](0)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", r"\](")})
}

fn physical_location(root: &Origin, location: &Location) -> Value {
    let Mark { line, columns } = Mark::of(location);
    let (start, end) = columns.unwrap_or((1, 1));
    json!({
        "artifactLocation": artifact(root, location.source.path()),
        "region": {"startLine": line, "startColumn": start, "endLine": line, "endColumn": end},
    })
}

fn artifact(root: &Origin, path: &Path) -> Value {
    json!({"uri": percent_encode(&root.bytes(path), ENCODED_IN_URI).to_string()})
}
