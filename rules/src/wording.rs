//! Phrases and places that the width rules share.

use widthlint_linter::Span;
use widthlint_linter::analysis::sites::{Narrowing, Storage};
use widthlint_linter::analysis::{Library, Meaning};
use widthlint_linter::report::{Confidence, Finding, Fix, Role, Safety};

pub fn confidence(is_doubtful: bool) -> Confidence {
    if is_doubtful { Confidence::Possible } else { Confidence::Likely }
}

/// `` `name` ``, or `fallback` for a value without one.
pub fn subject(name: &str, fallback: &str) -> String {
    if name.is_empty() { fallback.into() } else { format!("`{name}`") }
}

/// "u32, which overflows at 4 GiB".
pub fn breaking(storage: &Storage, meaning: Meaning) -> String {
    let verb = if storage.width.is_float() { "stops counting" } else { "overflows" };
    let unwritten = if storage.is_unwritten { " (the default dtype)" } else { "" };
    format!(
        "{}{unwritten}, which {verb} at {}",
        storage.type_name,
        meaning.amount(storage.width.limit())
    )
}

/// How to get a type that holds it. Never an unsigned torch dtype, nor int64 for JAX without x64.
pub fn wider_type(storage: &Storage) -> String {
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

/// The fix that widens the storage. `who_notices` ends its title.
pub fn widening_fix(storage: &Storage, who_notices: &str) -> Option<Fix> {
    (!storage.widening.is_empty()).then(|| Fix {
        safety: Safety::Unsafe,
        title: format!("Widen it to {}; {who_notices}", storage.wide_name),
        edits: storage.widening.clone(),
    })
}

/// The rule that a narrowing belongs to, so that no two report it.
#[derive(PartialEq, Eq)]
pub enum Narrowed {
    Id,
    FormatField,
    Counter,
    Total,
    Size,
}

impl Narrowed {
    pub fn of(site: &Narrowing) -> Self {
        match site.meaning {
            meaning if meaning.is_id() => Self::Id,
            _ if site.is_format_field => Self::FormatField,
            _ if site.is_total && !site.storage.width.is_float() => Self::Total,
            meaning if meaning.is_count() => Self::Counter,
            _ => Self::Size,
        }
    }
}

pub fn narrowing_finding(site: &Narrowing, message: String) -> Finding {
    let label = format!("{} bits wide", site.storage.width.bits());
    with_places(
        Finding::new(confidence(site.is_doubtful), site.span, message).label(label),
        &site.storage,
        &site.further,
    )
}
