//! A byte length, file offset or element count narrowed by a cast, declaration or dtype.

use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;
use crate::wording::{Narrowed, breaking, narrowing_finding, subject, widening_fix, wider_type};

pub static RULE: Rule = Rule {
    name: "truncated-size",
    summary: "A byte length, file offset or element count narrowed by a cast, declaration or dtype",
    python_cues: &[Cues::NARROW_INTEGER, Cues::BYTE_SIZE],
    page: include_str!("truncated_size.md"),
    signatures: &[
        signatures::RUST_ADDITION,
        signatures::RUST_PRODUCT,
        signatures::RUST_SUBTRACTION,
        signatures::TORCH_CONVERSION,
        signatures::NUMPY_OVERFLOW,
        signatures::ARROW_OVERFLOW,
        signatures::ILLEGAL_ACCESS,
        signatures::INVALID_LAUNCH,
        signatures::OUT_OF_MEMORY,
        signatures::RUST_INDEX,
        signatures::IMPOSSIBLE_SIZE,
        signatures::HUGE_INDEX,
        signatures::SANITIZED_OVERFLOW,
    ],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    let sites = facts.narrowings().into_iter().filter(|site| Narrowed::of(site) == Narrowed::Size);
    sites
        .map(|site| {
            let name = subject(&site.name, "this value");
            let message = format!(
                "{name}, a number of {}, is narrowed to {}",
                site.meaning.noun(),
                breaking(&site.storage, site.meaning)
            );
            narrowing_finding(&site, message)
                .help(format!(
                    "{}, or check the size before it is narrowed",
                    wider_type(&site.storage)
                ))
                .fix(widening_fix(&site.storage, "code that expects the old dtype may notice"))
        })
        .collect()
}
