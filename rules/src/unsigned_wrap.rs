//! A negative sentinel, a negation or an unguarded difference in an unsigned type.

use widthlint_linter::analysis::sites::{Wrap, WrapKind};
use widthlint_linter::analysis::{Cues, Facts, grouped};
use widthlint_linter::report::{Confidence, Finding, Rule};

use crate::signatures;
use crate::wording::{confidence, with_places};

pub static RULE: Rule = Rule {
    name: "unsigned-wrap",
    summary: "A negative sentinel, a negation or an unguarded difference in an unsigned type",
    python_cues: &[Cues::NARROW_INTEGER],
    page: include_str!("unsigned_wrap.md"),
    signatures: &[
        signatures::RUST_SUBTRACTION,
        signatures::TORCH_CONVERSION,
        signatures::NUMPY_OVERFLOW,
        signatures::PACKED_FIELD,
        signatures::DEVICE_ASSERT,
        signatures::HUGE_INDEX,
    ],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    facts.wraps().iter().map(report).collect()
}

fn report(site: &Wrap) -> Finding {
    let (name, limit) = (&site.storage.type_name, site.storage.width.limit());
    let (message, help) = match site.kind {
        WrapKind::Sentinel(sentinel) => (
            format!(
                "the sentinel {sentinel} is stored in {name}, where it becomes {} or raises",
                grouped(limit + i128::from(sentinel))
            ),
            "convert to a signed type before the sentinel goes in",
        ),
        WrapKind::Negation => (
            format!("a size in {name} is negated, which wraps or raises at any size above 0"),
            "convert it to a signed 64-bit type first",
        ),
        WrapKind::Difference => (
            format!(
                "sizes are subtracted in {name} with no guard, which wraps as soon as the second exceeds the first"
            ),
            "compare them first, or subtract with saturation or in a signed type",
        ),
        WrapKind::MixedWithSigned => (
            format!(
                "{name} mixed with a signed integer gives float64, which is no index at any size and inexact past 2^53"
            ),
            "convert the unsigned operand with `.astype(np.int64)`",
        ),
    };
    let is_certain = !site.is_doubtful && matches!(site.kind, WrapKind::Sentinel(_));
    let confidence = if is_certain { Confidence::Certain } else { confidence(site.is_doubtful) };
    with_places(
        Finding::new(confidence, site.span, message).label("unsigned here").help(help),
        &site.storage,
        &[],
    )
}
