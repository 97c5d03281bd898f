//! A widening to 64 bits that does nothing.

use widthlint_linter::analysis::sites::IdleWideningKind;
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Confidence, Finding, Rule};

use crate::signatures;

pub static RULE: Rule = Rule {
    name: "ineffective-widening",
    summary: "A widening to 64 bits that does nothing",
    python_cues: &[Cues::NARROW_INTEGER, Cues::TRITON],
    page: include_str!("ineffective_widening.md"),
    signatures: &[
        signatures::NUMPY_OVERFLOW,
        signatures::JAX_WITHOUT_X64,
        signatures::ILLEGAL_ACCESS,
    ],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    let report = |(span, kind)| {
        let (cause, help) = match kind {
            IdleWideningKind::JaxWithoutX64 => (
                "JAX ignores a 64-bit dtype unless x64 is enabled",
                "keep the count in a Python int or in two 32-bit words; if the program enables x64, say so in widthlint's settings",
            ),
            IdleWideningKind::ZeroDimensionalTensor => (
                "a 0-d int64 tensor does not widen a narrower tensor that has axes",
                "call `.long()` on the narrow tensor before multiplying",
            ),
            IdleWideningKind::TritonLocal => (
                "Triton ignores the annotation of a local variable",
                "convert the value with `tl.cast(value, tl.int64)`",
            ),
            IdleWideningKind::TritonHelperParameter => (
                "Triton ignores the annotation of a helper's parameter",
                "convert the parameter with `tl.cast(value, tl.int64)` inside the helper",
            ),
        };
        let message =
            format!("{cause}, so the value stays in 32 bits and overflows at 2,147,483,648");
        Finding::new(Confidence::Likely, span, message).label("has no effect").help(help)
    };
    facts.idle_widenings().into_iter().map(report).collect()
}
