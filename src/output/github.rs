//! Workflow commands that annotate a pull request.

use std::cmp::Reverse;
use std::path::Path;

use widthlint_linter::report::{Confidence, Diagnostic};

use super::{Mark, Report, concise};
use crate::escape::printable;
use crate::paths::Origin;

pub(super) fn render(report: &Report) -> String {
    let root = report.cwd.checkout();
    // GitHub annotates only the first ten errors and ten warnings of a step.
    let mut findings = report.findings.clone();
    findings.sort_by_key(|finding| Reverse(finding.confidence));
    findings.iter().map(|finding| annotation(&root, finding)).collect()
}

fn annotation(root: &Origin, finding: &Diagnostic) -> String {
    let level = if finding.confidence == Confidence::Possible { "warning" } else { "error" };
    let file = file_property(root, finding.location.source.path());
    let Mark { line, columns } = Mark::of(&finding.location);
    let columns =
        columns.map(|(start, end)| format!(",col={start},endColumn={end}")).unwrap_or_default();

    // The log shows the message alone, so it names its places.
    let mut lines = vec![concise::line(root, finding)];
    lines.extend(finding.related.iter().map(|related| {
        let place = root.place(related.location.source.path(), related.location.start());
        format!("{place}: {}", printable(&related.message))
    }));
    lines.push(format!("help: {}", printable(&finding.help)));
    let (rule, message) = (finding.rule.name, escape_message(&lines.join("\n")));
    format!(
        "::{level} file={file},line={line},endLine={line}{columns},title=widthlint ({rule})::{message}\n"
    )
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn file_property(root: &Origin, path: &Path) -> String {
    printable(&escape_message(&root.text(path))).replace(':', "%3A").replace(',', "%2C")
}
