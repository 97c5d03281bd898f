//! A size written to or read from a narrow field of a file or message.

use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;
use crate::wording::{Narrowed, breaking, narrowing_finding, subject};

pub static RULE: Rule = Rule {
    name: "narrow-format-field",
    summary: "A size written to or read from a narrow field of a file or message",
    python_cues: &[Cues::NARROW_INTEGER, Cues::BYTE_SIZE],
    page: include_str!("narrow_format_field.md"),
    signatures: &[signatures::PACKED_FIELD, signatures::ARROW_OVERFLOW],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    let sites =
        facts.narrowings().into_iter().filter(|site| Narrowed::of(site) == Narrowed::FormatField);
    sites
        .map(|site| {
            let (name, verb) = (subject(&site.name, "this value"), if site.is_read { "read from" } else { "stored in" });
            let message = format!("{name}, a number of {}, is {verb} a format's field of {}", site.meaning.noun(), breaking(&site.storage, site.meaning));
            narrowing_finding(&site, message).help("refuse larger values with a clear error before writing, or give the format a new version with a 64-bit field")
        })
        .collect()
}
