//! Sizes multiplied, shifted or rounded up in 32 bits or fewer.

use widthlint_linter::analysis::hazard::{Hazard, HazardKind, Step};
use widthlint_linter::analysis::{Cues, Facts, grouped};
use widthlint_linter::report::{Finding, Role, Rule};

use crate::signatures;
use crate::wording::{breaking, finding, fix, of_kind};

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
    of_kind(facts, HazardKind::Product).map(report).collect()
}

fn report(product: &Hazard) -> Finding {
    let (storage, breaks) = (&product.storage, breaking(product));
    let is_platform_default = product.shows("old-platform").is_some();
    let message = match product.constant {
        Some(value) => format!(
            "this constant is {}, but is computed in {}, which overflows at {}",
            grouped(value),
            storage.type_name,
            grouped(storage.width.limit())
        ),
        None if is_platform_default => {
            format!("on Windows before NumPy 2 this size is computed in {breaks}")
        }
        None if !product.expression.is_empty() => {
            format!("`{}` is computed in {breaks}", product.expression)
        }
        None if product.step == Step::Sum => {
            format!("a size is added to or rounded up in {breaks}")
        }
        None => format!("this product is computed in {breaks}"),
    };
    let help = match is_platform_default {
        true => "pass `dtype=np.int64`".into(),
        false if storage.width.bits() == 64 => {
            "convert an operand to a Python int or a float before the operation".into()
        }
        false => format!(
            "convert an operand to {} before the operation, not the result after it",
            storage.wide_name
        ),
    };
    let fix = fix(product, "code that expects the old type may notice");
    let found = finding(product, message).help(help).fix(fix);
    match product
        .shows("widened-late")
        .filter(|it| it.file.is_none() && !it.span.contains(product.span))
    {
        Some(widened) => {
            found.relate(Role::Note, widened.clone(), "widened here, after it has wrapped")
        }
        None => found,
    }
}
