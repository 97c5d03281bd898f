//! Phrases and places that the width rules share.

use widthlint_linter::Span;
use widthlint_linter::analysis::hazard::{Hazard, HazardKind, Remedy, Step};
use widthlint_linter::analysis::sites::Storage;
use widthlint_linter::analysis::{Facts, Library};
use widthlint_linter::report::{Confidence, Finding, Fix, Role, Safety};

pub fn confidence(is_doubtful: bool) -> Confidence {
    if is_doubtful { Confidence::Possible } else { Confidence::Likely }
}

pub fn of_kind<'f>(facts: &'f Facts, kind: HazardKind) -> impl Iterator<Item = &'f Hazard> {
    facts.hazards().iter().filter(move |hazard| hazard.kind == kind)
}

/// `` `name` ``, or `fallback` for a value without one.
pub fn subject(name: &str, fallback: &str) -> String {
    if name.is_empty() { fallback.into() } else { format!("`{name}`") }
}

/// "`size`, a number of bytes,".
pub fn described(hazard: &Hazard) -> String {
    let name = if hazard.expression.is_empty() { &hazard.name } else { &hazard.expression };
    let name = subject(name, "this value");
    if hazard.unit.is_empty() { name } else { format!("{name}, a number of {},", hazard.unit) }
}

/// "u32, which overflows at 4 GiB".
pub fn breaking(hazard: &Hazard) -> String {
    let storage = &hazard.storage;
    let verb = if storage.width.is_float() { "stops counting exactly" } else { "overflows" };
    if hazard.shows("borrowed-dtype").is_some() {
        return format!(
            "another array's dtype, which {verb} at {} if that is {}",
            hazard.limit(),
            storage.type_name
        );
    }
    let is_guessed = hazard.step == Step::Product && hazard.shows("width-in-doubt").is_some();
    let condition = match () {
        _ if hazard.needs_numpy_2 => " (from NumPy 2 on)",
        _ if storage.is_unwritten => " (the default dtype)",
        _ if is_guessed => " (unless a factor is wider)",
        _ => "",
    };
    format!(
        "{}{condition}, which {verb} at {}{}",
        storage.type_name,
        hazard.limit(),
        example(hazard)
    )
}

/// ", as with `rows` = 524,288 and `width` = 4,096".
pub fn example(hazard: &Hazard) -> String {
    hazard.example.as_ref().map_or(String::new(), |sizes| format!(", {sizes}"))
}

/// How to get a type that holds it. Never an unsigned torch dtype, nor int64 for JAX without x64.
fn wider_type(storage: &Storage) -> String {
    match storage.library {
        Some(Library::Jax) => "keep it in a Python int outside jitted code, or in two 32-bit words; JAX ignores int64 unless x64 is enabled".into(),
        Some(Library::Standard) => "use a 64-bit type code, such as `q`".into(),
        _ => format!("use {}", storage.wide_name),
    }
}

/// Adds the declaration and the further sites.
pub fn with_places(mut finding: Finding, storage: &Storage, further: &[Span]) -> Finding {
    if let Some((place, label)) = storage
        .decided
        .as_ref()
        .filter(|(place, _)| place.file.is_some() || !finding.span.contains(place.span))
    {
        finding = finding.relate(Role::Declaration, place.clone(), label);
    }
    finding.with_sites(further.iter().copied(), "here too")
}

/// How to widen what holds it, or why that takes more than one edit.
pub fn widening_help(hazard: &Hazard) -> String {
    let wider = wider_type(&hazard.storage);
    match hazard.remedy {
        Remedy::BothSides => format!(
            "this type describes bytes that other code reads or writes, so change both sides \
             together and {wider}"
        ),
        _ => wider,
    }
}

/// `who_notices` ends the title of a fix that changes a type.
pub fn fix(hazard: &Hazard, who_notices: &str) -> Option<Fix> {
    let Storage { type_name, wide_name, .. } = &hazard.storage;
    let (safety, title, edits) = match &hazard.remedy {
        Remedy::Operands(edits) => (Safety::Safe, "Widen before multiplying".into(), edits),
        Remedy::Types(edits) => {
            (Safety::Unsafe, format!("Widen it to {wide_name}; {who_notices}"), edits)
        }
        Remedy::Check(edits) => {
            let title = format!("Check the conversion; what does not fit {type_name} then panics");
            (Safety::Unsafe, title, edits)
        }
        _ => return None,
    };
    Some(Fix { safety, title, edits: edits.clone() })
}

/// With its width as its label, its declaration and its further sites.
pub fn finding(hazard: &Hazard, message: String) -> Finding {
    let label = format!("{} bits wide", hazard.storage.width.bits());
    let further: Vec<_> = hazard.further.iter().map(|(span, _)| *span).collect();
    with_places(
        Finding::new(hazard.confidence, hazard.span, message).label(label),
        &hazard.storage,
        &further,
    )
}
