//! Bytes, samples, tokens or elements added up in a type that they outgrow.

use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;
use crate::wording::{
    Narrowed, breaking, confidence, narrowing_finding, subject, widening_fix, wider_type,
    with_places,
};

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
    let totals = facts.totals().into_iter().filter(|total| !total.is_counter).map(|total| {
        let (name, storage) = (subject(&total.name, "this sum"), &total.storage);
        let message = format!(
            "{name} adds up {} in {}",
            total.meaning.noun(),
            breaking(storage, total.meaning)
        );
        let saturating = match facts.language() {
            widthlint_linter::Language::Rust => {
                ", or `saturating_add` if the total is only compared with a threshold"
            }
            _ => "",
        };
        let finding = Finding::new(confidence(total.is_doubtful), total.span, message)
            .label("the total grows here")
            .help(format!("{}{saturating}", wider_type(storage)))
            .fix(widening_fix(storage, "its size in memory and in anything stored changes"));
        with_places(finding, storage, &total.further)
    });
    let cast_afterwards =
        facts.narrowings().into_iter().filter(|site| Narrowed::of(site) == Narrowed::Total).map(
            |site| {
                let message = format!(
                    "a running total of {} is put in {}",
                    site.meaning.noun(),
                    breaking(&site.storage, site.meaning)
                );
                narrowing_finding(&site, message)
                    .help(wider_type(&site.storage))
                    .fix(widening_fix(&site.storage, "code that expects the old type may notice"))
            },
        );
    totals.chain(cast_afterwards).collect()
}
