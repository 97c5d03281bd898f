//! A torch uint16, uint32 or uint64 tensor that reaches pickle, a collective or saved state.

use widthlint_linter::analysis::sites::{Serialization, Serializer};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Confidence, Finding, Fix, Role, Rule, Safety};

use crate::signatures;

pub static RULE: Rule = Rule {
    name: "unsigned-serialization",
    summary: "A torch uint16, uint32 or uint64 tensor that reaches pickle, a collective or saved state",
    python_cues: &[Cues::NARROW_INTEGER, Cues::PICKLE],
    page: include_str!("unsigned_serialization.md"),
    signatures: &[
        signatures::UNSIGNED_TENSOR,
        signatures::REFUSED_INTEGER,
        signatures::COLLECTIVE_TIMEOUT,
    ],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    facts.serializations().into_iter().filter_map(report).collect()
}

fn report(site: Serialization) -> Option<Finding> {
    let (failure, confidence) = match site.serializer {
        Serializer::Pickle => ("is pickled, and cannot be unpickled", Confidence::Certain),
        Serializer::ObjectCollective => (
            "is sent in an object collective, whose receivers cannot unpickle it",
            Confidence::Certain,
        ),
        Serializer::TensorCollective => {
            ("is sent in a collective, which refuses the dtype", Confidence::Certain)
        }
        Serializer::LegacySave => {
            ("is saved in the legacy format, which cannot load it", Confidence::Certain)
        }
        Serializer::TorchScriptOnnx => {
            ("reaches ONNX export, whose TorchScript exporter refuses it", Confidence::Likely)
        }
        Serializer::State => (
            "is part of saved state, and cannot be unpickled when a distributed checkpoint sends it",
            Confidence::Likely,
        ),
        Serializer::Checkpoint => ("is saved, which torch before 2.6 refuses", Confidence::Likely),
        Serializer::FromNumPy => ("enters torch, which before 2.3 refuses it", Confidence::Likely),
    };
    let confidence = if site.needs_older_torch { Confidence::Possible } else { confidence };
    let first = site.tensors.first()?;
    let mut places = site.tensors.iter().filter_map(|tensor| tensor.decided.clone());
    let made = first
        .decided
        .as_ref()
        .filter(|(place, _)| place.file.is_none())
        .and_then(|_| places.next());
    let kind = if site.serializer == Serializer::FromNumPy { "array" } else { "tensor" };
    let message = format!("a {} {kind} {failure}, at any size", first.type_name);
    let edits: Vec<_> = site.tensors.iter().flat_map(|tensor| tensor.widening.clone()).collect();
    let is_whole = edits.len() == site.tensors.len() && site.serializer != Serializer::FromNumPy;
    let fix = is_whole.then(|| Fix {
        safety: Safety::Unsafe,
        title: "Use torch.int64; checkpoints hold the new type, and values from 2^63 up do not fit"
            .into(),
        edits,
    });
    let finding =
        Finding::new(confidence, made.as_ref().map_or(site.sink, |(place, _)| place.span), message)
            .label(if made.is_some() { "unsigned from here" } else { "refused here" })
            .help(format!(
                "use {}, or convert with `.item()` or `.tolist()` first",
                first.wide_name
            ))
            .fix(fix);
    let finding = places.fold(finding, |finding, (place, label)| {
        finding.relate(
            if place.file.is_none() { Role::Site } else { Role::Declaration },
            place,
            label,
        )
    });
    Some(finding.relate(Role::Note, site.sink, "it leaves here"))
}
