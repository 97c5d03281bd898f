//! Token ids, labels or embedding indices in a type smaller than their table.

use widthlint_linter::analysis::hazard::{Hazard, HazardKind};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Role, Rule};

use crate::signatures;
use crate::wording::{breaking, finding, of_kind, subject};

pub static RULE: Rule = Rule {
    name: "narrow-id",
    summary: "Token ids, labels or embedding indices in a type smaller than their table",
    python_cues: &[Cues::NARROW_INTEGER],
    page: include_str!("narrow_id.md"),
    signatures: &[
        signatures::TORCH_CONVERSION,
        signatures::NUMPY_OVERFLOW,
        signatures::PACKED_FIELD,
        signatures::ARROW_OVERFLOW,
        signatures::DEVICE_ASSERT,
        signatures::ILLEGAL_ACCESS,
    ],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    of_kind(facts, HazardKind::Id).map(report).collect()
}

fn report(ids: &Hazard) -> Finding {
    let (name, unit) =
        (subject(&ids.name, "this value"), if ids.unit.is_empty() { "ids" } else { ids.unit });
    let help = match ids.storage.width {
        width if width.is_float() => "keep positions in an integer type or in float32",
        width if width.bits() < 32 => {
            "use a signed 32-bit type, or choose the type from the size of the table"
        }
        _ => "use a signed 64-bit type, or choose the type from the size of the table",
    };
    let message = match ids.expression.as_str() {
        "" => format!("{name} holds {unit} in {}", breaking(ids)),
        source => format!("the {unit} in `{source}` are narrowed to {}", breaking(ids)),
    };
    let found = finding(ids, message).help(help);
    ids.shows("lookup").into_iter().fold(found, |found, lookup| {
        let message = "a wrapped id selects the wrong row here, or ends in a device-side assert";
        found.relate(Role::Note, lookup.clone(), message)
    })
}
