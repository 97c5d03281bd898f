//! A count over a whole run kept in a narrow tensor, field or shared value.

use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;
use crate::wording::{
    Narrowed, breaking, confidence, narrowing_finding, subject, widening_fix, wider_type,
    with_places,
};

pub static RULE: Rule = Rule {
    name: "narrow-counter",
    summary: "A count over a whole run kept in a narrow tensor, field or shared value",
    python_cues: &[
        Cues::NARROW_INTEGER,
        Cues::NARROW_FLOAT.and(Cues::ADDITION),
        Cues::NARROW_FLOAT.and(Cues::LASTING_COUNT),
    ],
    page: include_str!("narrow_counter.md"),
    signatures: &[
        signatures::RUST_ADDITION,
        signatures::TORCH_CONVERSION,
        signatures::NUMPY_OVERFLOW,
        signatures::JAX_WITHOUT_X64,
        signatures::PACKED_FIELD,
    ],
    check,
};

const WHO_NOTICES: &str = "checkpoints written from now on hold the new type";

fn check(facts: &Facts) -> Vec<Finding> {
    let counted = facts.totals().into_iter().filter(|total| total.is_counter).map(|total| {
        let (name, storage) = (subject(&total.name, "this count"), &total.storage);
        let message = format!(
            "{name} counts {} in {}",
            total.meaning.noun(),
            breaking(storage, total.meaning)
        );
        let finding = Finding::new(confidence(total.is_doubtful), total.span, message)
            .label("the count grows here")
            .help(wider_type(storage))
            .fix(widening_fix(storage, WHO_NOTICES));
        with_places(finding, storage, &total.further)
    });
    let boxed =
        facts.narrowings().into_iter().filter(|site| Narrowed::of(site) == Narrowed::Counter).map(
            |site| {
                let name = subject(&site.name, "this value");
                let message = format!(
                    "{name} counts {} and is put in {}",
                    site.meaning.noun(),
                    breaking(&site.storage, site.meaning)
                );
                narrowing_finding(&site, message)
                    .help(wider_type(&site.storage))
                    .fix(widening_fix(&site.storage, WHO_NOTICES))
            },
        );
    counted.chain(boxed).collect()
}
