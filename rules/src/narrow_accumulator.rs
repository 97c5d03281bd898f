//! Bytes, samples, tokens or elements added up in a type that they outgrow.

use widthlint_linter::Language;
use widthlint_linter::analysis::hazard::{Hazard, HazardKind, Step};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;
use crate::wording::{breaking, finding, fix, of_kind, subject, widening_help};

pub static RULE: Rule = Rule {
    name: "narrow-accumulator",
    summary: "Bytes, samples, tokens or elements added up in a type that they outgrow",
    python_cues: &[Cues::NARROW_INTEGER, Cues::NARROW_FLOAT.and(Cues::ADDITION)],
    page: include_str!("narrow_accumulator.md"),
    signatures: &[
        signatures::RUST_ADDITION,
        signatures::TORCH_CONVERSION,
        signatures::NUMPY_OVERFLOW,
        signatures::ARROW_OVERFLOW,
        signatures::ILLEGAL_ACCESS,
        signatures::OUT_OF_MEMORY,
        signatures::RUST_INDEX,
        signatures::IMPOSSIBLE_SIZE,
        signatures::HUGE_INDEX,
        signatures::SANITIZED_OVERFLOW,
    ],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    of_kind(facts, HazardKind::Accumulator).map(|total| report(total, facts.language())).collect()
}

fn report(total: &Hazard, language: Language) -> Finding {
    let breaks = breaking(total);
    if total.step != Step::Total {
        let of = if total.unit.is_empty() { "" } else { " of " };
        let what = match total.expression.as_str() {
            "" => format!("a total{of}{}", total.unit),
            expression => format!("`{expression}`, a total{of}{},", total.unit),
        };
        return finding(total, format!("{what} is put in {breaks}"))
            .help(widening_help(total))
            .fix(fix(total, "code that expects the old type may notice"));
    }
    let name = subject(&total.name, "this sum");
    let message = match total.unit {
        "" => format!("{name} is added up in {breaks}"),
        unit => format!("{name} adds up {unit} in {breaks}"),
    };
    let saturating = match language {
        Language::Rust => ", or `saturating_add` if the total is only compared with a threshold",
        _ => "",
    };
    finding(total, message)
        .label("the total grows here")
        .help(format!("{}{saturating}", widening_help(total)))
        .fix(fix(total, "its size in memory and in anything stored changes"))
}
