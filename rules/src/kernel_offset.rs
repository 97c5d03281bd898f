use widthlint_linter::Language;
use widthlint_linter::analysis::kernels::{BreakingShape, Cause, Offset, WrappingOffsets};
use widthlint_linter::analysis::{Cues, Facts, grouped};
use widthlint_linter::report::{Finding, Fix, Role, Rule, Safety};

use crate::signatures;

pub(crate) static RULE: Rule = Rule {
    name: "kernel-offset",
    summary: "A GPU kernel computes an offset into a large tensor in 32 bits",
    python_cues: &[Cues::TRITON],
    page: include_str!("kernel_offset.md"),
    signatures: &[signatures::DEVICE_ASSERT, signatures::ILLEGAL_ACCESS],
    check,
};

/// The further sites that come before the declarations, so that a reader meets both early.
const LEADING_SITES: usize = 4;

fn check(facts: &Facts) -> Vec<Finding> {
    facts.wrapping_offsets().iter().map(finding).collect()
}

fn finding(offsets: &WrappingOffsets) -> Finding {
    let first = &offsets.first;
    let mut finding =
        Finding::new(offsets.confidence, first.span, message(&offsets.function, first))
            .label(label(first.cause))
            .help(help(offsets.language, first.cause))
            .fix(fix(offsets));
    if let Some(inside) = &first.inside {
        finding = finding.relate(Role::Note, inside.clone(), "the arithmetic is here");
    }
    let site = |finding: Finding, other: &Offset| {
        finding.relate(
            Role::Site,
            other.span,
            format!("so can this offset into `{}`", other.tensor),
        )
    };
    finding = offsets.others.iter().take(LEADING_SITES).fold(finding, site);
    for place in &offsets.declarations {
        finding = finding.relate(Role::Declaration, place.clone(), "32 bits wide");
    }
    finding = offsets.others.iter().skip(LEADING_SITES).fold(finding, site);
    offsets.launch.into_iter().fold(finding, |finding, launch| {
        finding.relate(Role::Note, launch, "launched with this grid")
    })
}

fn message(kernel: &str, offset: &Offset) -> String {
    let Offset { tensor, width, .. } = offset;
    let (kind, bits) = if width.is_unsigned() { ("uint32", 32) } else { ("int32", 31) };
    let action = match offset.cause {
        Cause::Product => format!("computes an offset into `{tensor}` in {kind}"),
        Cause::FlatIndex => format!("computes a flat index into `{tensor}` in {kind}"),
        Cause::Running => format!("keeps a running offset into `{tensor}` in {kind}"),
        Cause::Downcast => format!("narrows a 64-bit offset into `{tensor}` to {kind}"),
    };
    let condition =
        if offset.assumes_dtype { " if the index is loaded from an int32 table" } else { "" };
    let shape = offset.shape.map_or(String::new(), |BreakingShape { count, unit, elements }| {
        format!(": {} {unit} of {}", grouped(count.into()), grouped(elements.into()))
    });
    format!("`{kernel}` {action}{condition}, which wraps at 2^{bits} elements{shape}")
}

fn label(cause: Cause) -> &'static str {
    match cause {
        Cause::Product | Cause::FlatIndex => "can wrap before it reaches the pointer",
        Cause::Running => "can wrap as the loop goes on",
        Cause::Downcast => "loses its upper half here",
    }
}

fn help(language: Language, cause: Cause) -> &'static str {
    match (language, cause) {
        (Language::Rust, _) => {
            "keep offsets in `usize`, and launch with `address_type = \"dynamic\"` so that large \
             tensors get 64 bits"
        }
        (_, Cause::Downcast) => "keep the offset in 64 bits all the way to the pointer",
        (_, Cause::Running) => "make the variable 64 bits wide before the loop starts",
        (Language::Python, _) => {
            "widen the index before it is multiplied, with `tl.cast(index, tl.int64)`; leave the \
             strides and tile offsets alone, since widening them all can slow the kernel"
        }
        (Language::Cpp, _) => {
            "cast the index to `int64_t` before it is multiplied, and keep the result in 64 bits; \
             widening only the result is too late"
        }
    }
}

fn fix(offsets: &WrappingOffsets) -> Option<Fix> {
    (!offsets.widening.is_empty()).then(|| Fix {
        safety: Safety::Unsafe,
        title: "cast the index to 64 bits, which may change the kernel's speed".into(),
        edits: offsets.widening.clone(),
    })
}
