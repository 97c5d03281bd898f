use widthlint_linter::analysis::hazard::{Hazard, HazardKind, Remedy, Term};
use widthlint_linter::analysis::kernels::Cause;
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Fix, Role, Rule, Safety};
use widthlint_linter::{Language, Span};

use crate::signatures;
use crate::wording::{example, of_kind, subject};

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
    of_kind(facts, HazardKind::KernelOffset).map(|it| report(it, facts.language())).collect()
}

fn report(offsets: &Hazard, language: Language) -> Finding {
    let mut finding = Finding::new(offsets.confidence, offsets.span, message(offsets))
        .label(label(offsets.cause()))
        .help(help(language, offsets.cause()))
        .fix(fix(offsets));
    if let Some(inside) = &offsets.inside {
        finding = finding.relate(Role::Note, inside.clone(), "the arithmetic is here");
    }
    let site = |finding: Finding, (span, tensor): &(Span, String)| {
        finding.relate(
            Role::Site,
            *span,
            format!("so can this offset into {}", subject(tensor, "a buffer")),
        )
    };
    finding = offsets.further.iter().take(LEADING_SITES).fold(finding, site);
    for place in &offsets.declarations {
        finding = finding.relate(Role::Declaration, place.clone(), "32 bits wide");
    }
    finding = offsets.further.iter().skip(LEADING_SITES).fold(finding, site);
    offsets.launch.into_iter().fold(finding, |finding, launch| {
        finding.relate(Role::Note, launch, "launched with this grid")
    })
}

fn message(offset: &Hazard) -> String {
    let (tensor, width) = (subject(&offset.name, "a buffer"), offset.storage.width);
    let (sign, bits) =
        if width.is_unsigned() { ("u", width.bits()) } else { ("", width.bits() - 1) };
    let kind = format!("{sign}int{}", width.bits());
    let has_pointer = offset.shows("no-pointer").is_none();
    let role = match offset.cause() {
        Cause::Downcast if !has_pointer => "a 64-bit size or offset".into(),
        _ if !has_pointer => "a size or offset".into(),
        _ if offset.term == Term::Dividend => {
            format!("an index that leads to an offset into {tensor}")
        }
        Cause::Running if offset.term == Term::Whole => format!("a running offset into {tensor}"),
        Cause::Running => format!("a running part of an offset into {tensor}"),
        _ if offset.term != Term::Whole => format!("part of an offset into {tensor}"),
        Cause::Downcast => format!("a 64-bit offset into {tensor}"),
        Cause::FlatIndex => format!("a flat index into {tensor}"),
        Cause::Product => format!("an offset into {tensor}"),
    };
    let what = match offset.expression.as_str() {
        "" => role,
        expression => format!("`{expression}`, {role},"),
    };
    let action = match offset.cause() {
        Cause::Downcast => format!("narrows {what} to {kind}"),
        cause if cause == Cause::Running || offset.is_made_signed => {
            format!("keeps {what} in {kind}")
        }
        _ => format!("computes {what} in {kind}"),
    };
    let assumes_dtype = offset.shows("table-in-doubt").is_some();
    let condition = if assumes_dtype { " if the index is loaded from an int32 table" } else { "" };
    let unit = match () {
        _ if !has_pointer || matches!(offset.term, Term::Factor | Term::Dividend) => "",
        _ if offset.shows("vector-pointer").is_some() => " vectors",
        _ if offset.is_into_bytes => " bytes",
        // It measures bytes, and what the pointer steps by is out of sight.
        _ if offset.unit == "bytes" => "",
        _ => " elements",
    };
    format!(
        "`{}` {action}{condition}, which wraps at 2^{bits}{unit}{}",
        offset.function,
        example(offset)
    )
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

fn fix(offsets: &Hazard) -> Option<Fix> {
    let (Remedy::Operands(edits) | Remedy::Types(edits)) = &offsets.remedy else { return None };
    Some(Fix {
        safety: Safety::Unsafe,
        title: "cast the index to 64 bits, which may change the kernel's speed".into(),
        edits: edits.clone(),
    })
}
