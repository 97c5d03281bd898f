//! A count over a whole run kept in a narrow tensor, field or shared value.

use widthlint_linter::analysis::hazard::{Hazard, HazardKind, Step};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;
use crate::wording::{breaking, finding, fix, of_kind, subject, widening_help};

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

fn check(facts: &Facts) -> Vec<Finding> {
    of_kind(facts, HazardKind::Counter).map(report).collect()
}

fn report(count: &Hazard) -> Finding {
    let counts = format!("counts {}", count.unit);
    let (counts, breaks) = (counts.trim_end(), breaking(count));
    let found = match count.step {
        Step::Total => {
            let name = subject(&count.name, "this count");
            finding(count, format!("{name} {counts} in {breaks}")).label("the count grows here")
        }
        _ => {
            let name = subject(&count.name, "this value");
            let counts = if count.unit.is_empty() { "is a count" } else { counts };
            finding(count, format!("{name} {counts} and is put in {breaks}"))
        }
    };
    found
        .help(widening_help(count))
        .fix(fix(count, "checkpoints written from now on hold the new type"))
}
