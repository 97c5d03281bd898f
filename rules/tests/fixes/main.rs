//! What fixtures cannot mark: the text of a fix, and where there must be none.

mod cpp;
mod dtypes;
mod kernels;
mod rust;

use std::path::Path;
use std::sync::Arc;

use widthlint_linter::project::{Config, Disk, Options, Project};
use widthlint_linter::report::{Confidence, Diagnostic, apply_fixes};
use widthlint_rules::RULES;

fn findings(file: &Path, text: &str) -> Vec<Diagnostic> {
    let confidence = Some(Confidence::Possible);
    let options = Options { config: Config::Isolated, confidence, ..Options::default() };
    let project = Project::new(Arc::new(Disk), RULES, options).unwrap();
    project.check_bytes(file, text.into()).findings
}

/// The text after one round of all its fixes.
fn fixed(file: &Path, text: &str) -> String {
    let found = findings(file, text);
    let first = found.first().unwrap_or_else(|| panic!("nothing is reported in:\n{text}"));
    let fixes: Vec<_> = found.iter().filter_map(|finding| finding.fix.as_ref()).collect();
    String::from_utf8(apply_fixes(&first.location.source, &fixes).unwrap().bytes).unwrap()
}

/// Each case goes at the template's `@`. It is reported, and `«old→new»` marks each of its edits.
/// One without a mark gets no fix.
fn check(file: impl AsRef<Path>, template: &str, cases: &[&str]) {
    let mut faults = Vec::new();
    for case in cases {
        let marked = template.replace('@', case);
        let [before, after] = [0, 1].map(|side| -> String {
            let parts = marked.split(['«', '»']);
            parts.map(|part| part.split('→').nth(side).unwrap_or(part)).collect()
        });
        let got = fixed(file.as_ref(), &before);
        if got != after {
            faults.push(format!("{case}\nbecame:\n{got}"));
        } else if findings(file.as_ref(), &after).iter().any(|finding| finding.fix.is_some()) {
            faults.push(format!("{case}\nis offered a second fix"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
