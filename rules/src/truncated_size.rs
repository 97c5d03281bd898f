//! A byte length, file offset or element count narrowed by a cast, declaration or dtype.

use widthlint_linter::analysis::hazard::{Hazard, HazardKind, Step};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;
use crate::wording::{breaking, described, finding, fix, of_kind, widening_help};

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
    of_kind(facts, HazardKind::Size).map(report).collect()
}

fn report(size: &Hazard) -> Finding {
    if size.shows("arrow-offsets").is_some() {
        let message = format!(
            "this Arrow type has 32-bit offsets, so the values of one array end at {}",
            size.limit()
        );
        return finding(size, message)
            .help("use the large variant of the type, or keep each array to a batch");
    }
    let verb = if size.step == Step::Narrowing { "narrowed to" } else { "kept in" };
    finding(size, format!("{} is {verb} {}", described(size), breaking(size)))
        .help(format!("{}, or check the size before it is narrowed", widening_help(size)))
        .fix(fix(size, "code that expects the old type may notice"))
}
