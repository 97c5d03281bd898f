//! One line for each finding.

use widthlint_linter::report::Diagnostic;

use super::{Report, headline};
use crate::paths::Origin;

pub(super) fn render(report: &Report) -> String {
    report.findings.iter().map(|finding| line(report.cwd, finding) + "\n").collect()
}

pub fn line(origin: &Origin, finding: &Diagnostic) -> String {
    let place = origin.place(finding.location.source.path(), finding.location.start());
    format!("{place}: {}", headline(finding))
}
