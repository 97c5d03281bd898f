//! Sizes multiplied, shifted or rounded up in 32 bits or fewer.

use widthlint_linter::analysis::sites::Product;
use widthlint_linter::analysis::{Cues, Facts, grouped};
use widthlint_linter::report::{Confidence, Finding, Fix, Role, Rule, Safety};

use crate::signatures;
use crate::wording::{breaking, confidence, with_places};

pub static RULE: Rule = Rule {
    name: "narrow-product",
    summary: "Sizes multiplied, shifted or rounded up in 32 bits or fewer",
    python_cues: &[Cues::NARROW_INTEGER],
    page: include_str!("narrow_product.md"),
    signatures: &[
        signatures::RUST_ADDITION,
        signatures::RUST_PRODUCT,
        signatures::NUMPY_OVERFLOW,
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
    facts.products().into_iter().map(report).collect()
}

fn report(product: Product) -> Finding {
    let storage = &product.storage;
    let breaks = breaking(storage, product.meaning);
    let message = match product.constant {
        Some(value) => format!(
            "this constant is {}, but is computed in {}, which overflows at {}",
            grouped(value),
            storage.type_name,
            grouped(storage.width.limit())
        ),
        None if product.is_platform_default => {
            format!("on Windows before NumPy 2 this size is computed in {breaks}")
        }
        None if product.is_rounding => format!("a size is rounded up in {breaks}"),
        None => format!("sizes are multiplied in {breaks}"),
    };
    let help = match product.is_platform_default {
        true => "pass `dtype=np.int64`".into(),
        false => format!(
            "convert an operand to {} before the operation, not the result after it",
            storage.wide_name
        ),
    };
    let fix = (!product.widening.is_empty()).then(|| Fix {
        safety: Safety::Safe,
        title: "Widen before multiplying".into(),
        edits: product.widening,
    });
    let confidence = if product.constant.is_some() {
        Confidence::Certain
    } else {
        confidence(product.is_doubtful)
    };
    let finding = Finding::new(confidence, product.span, message)
        .label(format!("{} bits wide", storage.width.bits()))
        .help(help)
        .fix(fix);
    let finding = with_places(finding, storage, &product.further);
    match product.widened.filter(|widened| !widened.contains(product.span)) {
        Some(widened) => finding.relate(Role::Note, widened, "widened here, after it has wrapped"),
        None => finding,
    }
}
