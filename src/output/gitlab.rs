//! GitLab's Code Quality report.

use std::collections::HashMap;

use serde_json::json;
use widthlint_linter::report::Confidence;

use super::{Mark, Report, json_document, message_with_cell};

pub(super) fn render(report: &Report) -> String {
    let root = report.cwd.checkout();
    let mut copies = HashMap::<String, usize>::new();
    let issues = report.findings.iter().map(|finding| {
        let (rule, source) = (finding.rule.name, &finding.location.source);
        let path = root.text(source.path());
        // GitLab tells new from old by fingerprint, so it must survive moved and reindented lines.
        let line = &source.text()[source.line_span(finding.location.span.start).range()];
        let identity = format!("{path}\0{rule}\0{}", line.split_whitespace().collect::<String>());
        let copy = copies.entry(identity.clone()).and_modify(|seen| *seen += 1).or_default();
        json!({
            "check_name": rule,
            "description": format!("{rule}: {}", message_with_cell(finding)),
            "fingerprint": format!("{:016x}", fnv1a(&format!("{identity}\0{copy}"))),
            "severity": match finding.confidence {
                Confidence::Certain => "critical",
                Confidence::Likely => "major",
                Confidence::Possible => "minor",
            },
            "location": {"path": path, "lines": {"begin": Mark::of(&finding.location).line}},
        })
    });
    json_document(&issues.collect::<Vec<_>>())
}

/// The standard library's hash may change from one release of Rust to the next.
fn fnv1a(text: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}
