//! Token ids, labels or embedding indices in a type smaller than their table.

use widthlint_linter::analysis::sites::Narrowing;
use widthlint_linter::analysis::{Cues, Facts, Quantity, Width};
use widthlint_linter::report::{Finding, Role, Rule};

use crate::signatures;
use crate::wording::{Narrowed, breaking, narrowing_finding, subject};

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
    facts
        .narrowings()
        .into_iter()
        .filter(|site| Narrowed::of(site) == Narrowed::Id)
        .filter_map(report)
        .collect()
}

fn report(mut site: Narrowing) -> Option<Finding> {
    // Label images are uint8 by convention, and few tasks have the classes to fill 16 bits.
    let is_class = site.meaning.quantity == Quantity::ClassId && !site.is_instance;
    site.is_doubtful |= is_class && site.storage.width != Width::Signed(8);
    // Tokens in eight bits are the bytes of a text.
    if site.meaning.quantity == Quantity::TokenId && site.storage.width.bits() == 8 {
        return None;
    }
    let name = subject(&site.name, "this value");
    let message = format!(
        "{name} holds {} in {}",
        site.meaning.noun(),
        breaking(&site.storage, site.meaning)
    );
    let enough = if site.storage.width.bits() < 32 {
        "a signed 32-bit type"
    } else {
        "a signed 64-bit type"
    };
    let finding = narrowing_finding(&site, message)
        .help(format!("use {enough}, or choose the type from the size of the table"));
    Some(match site.lookup {
        Some(lookup) => finding.relate(
            Role::Note,
            lookup,
            "a wrapped id selects the wrong row here, or ends in a device-side assert",
        ),
        None => finding,
    })
}
