//! A size written to or read from a narrow field of a file or message.

use widthlint_linter::analysis::hazard::{Hazard, HazardKind, Step};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;
use crate::wording::{breaking, described, finding, fix, of_kind};

pub static RULE: Rule = Rule {
    name: "narrow-format-field",
    summary: "A size written to or read from a narrow field of a file or message",
    python_cues: &[Cues::NARROW_INTEGER, Cues::BYTE_SIZE],
    page: include_str!("narrow_format_field.md"),
    signatures: &[signatures::PACKED_FIELD, signatures::ARROW_OVERFLOW],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    of_kind(facts, HazardKind::FormatField).map(report).collect()
}

fn report(field: &Hazard) -> Finding {
    let verb = if field.step == Step::Read { "read from" } else { "stored in" };
    let message = format!("{} is {verb} a format's field of {}", described(field), breaking(field));
    finding(field, message).help(
        "refuse larger values with a clear error before writing, or give the format a new version \
         with a 64-bit field",
    ).fix(fix(field, "its readers must change too"))
}
