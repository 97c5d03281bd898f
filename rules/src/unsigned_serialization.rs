//! An unsigned array, hash or seed that reaches a serializer which refuses it.

use widthlint_linter::analysis::sites::{Objection, Rejection, Serialization, Serializer};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Confidence, Finding, Fix, Role, Rule, Safety};

use crate::signatures;
use crate::wording::{confidence, with_places};

pub static RULE: Rule = Rule {
    name: "unsigned-serialization",
    summary: "An unsigned array, hash or seed that reaches a serializer which refuses it",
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
    let tensors = facts.serializations().into_iter().filter_map(report);
    tensors.chain(facts.rejections().iter().filter_map(report_rejection)).collect()
}

fn report_rejection(site: &Rejection) -> Option<Finding> {
    let (name, format) = (&site.storage.type_name, site.format);
    let (message, help) = match site.objection {
        Objection::SignBit => (
            format!("a hash or seed of 64 unsigned bits reaches {format}, whose integers are signed, so every value from 2^63 up fails"),
            "store it as text or bytes, reinterpret it as a signed 64-bit integer, or keep 63 bits",
        ),
        Objection::NoBuiltin => (
            format!("a {name} value is written as {format}, whose writer takes only Python's own types, at any size"),
            "convert it with `int()`, or an array to a list; a signed dtype is refused too",
        ),
        Objection::UnsignedType => (
            format!("a {name} column is written as {format}, which has no unsigned types, at any size"),
            "convert it to int64 first",
        ),
        Objection::OldRelease => (
            format!("a {name} tensor is saved, which {format} before 0.6.1 refuses, at any size"),
            "use torch.int64, or require safetensors 0.6.1 and torch 2.3",
        ),
        Objection::MissingFromTable => (
            "a tensor's dtype is looked up in a table that lacks uint16, uint32 and uint64, so saving one fails at any size".into(),
            "add these dtypes to the table where torch has them, or ask the tensor, as with `element_size()`",
        ),
        _ => return None,
    };
    let finding = Finding::new(confidence(site.is_doubtful), site.span, message);
    Some(with_places(finding.label("refused here").help(help), &site.storage, &[]))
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
        Serializer::TorchScriptOnnx => (
            "reaches ONNX export, whose TorchScript exporter (the default before torch 2.9) refuses it",
            Confidence::Likely,
        ),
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
        title: "Use torch.int64; checkpoints written from now on hold the new type".into(),
        edits,
    });
    let finding =
        Finding::new(confidence, made.as_ref().map_or(site.sink, |(place, _)| place.span), message)
            .label(if made.is_some() { "unsigned from here" } else { "refused here" })
            .help(format!(
                "use {} on every side, or convert with `.item()` or `.tolist()` first, which also \
                 keeps values from 2^63 up",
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
