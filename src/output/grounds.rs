//! A size and its evidence, as the formats with room for them give them.

use serde::Serialize;
use widthlint_linter::analysis::grouped;
use widthlint_linter::analysis::hazard::{Formula, Symbol};
use widthlint_linter::report::{Grounds, LocatedEvidence, Location};

use crate::paths::Origin;

/// The fields `size` and `evidence` of a JSON object.
#[derive(Default, Serialize)]
pub struct Fields<'a> {
    size: Option<Size<'a>>,
    evidence: Vec<Evidence>,
}

#[derive(Serialize)]
struct Size<'a> {
    formula: String,
    limit: u64,
    reach: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<&'a str>,
}

/// One dimension of a formula.
#[derive(Serialize)]
pub struct Term<'a> {
    name: &'a str,
    symbol: Option<&'a str>,
    value: Option<u64>,
    given: bool,
}

impl<'a> Term<'a> {
    pub fn all_of(formula: Option<&'a Formula>) -> Vec<Self> {
        let term = |it: &'a Symbol| Self {
            name: it.name(),
            symbol: it.spelling(),
            value: it.amount(),
            given: it.is_given(),
        };
        formula.map_or(&[][..], Formula::symbols).iter().map(term).collect()
    }
}

#[derive(Serialize)]
pub struct Place {
    path: String,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<u32>,
}

impl Place {
    pub fn new(origin: &Origin, location: &Location) -> Self {
        let start = location.start();
        Self { path: origin.text(location.source.path()), line: start.line, cell: start.cell }
    }
}

#[derive(Serialize)]
struct Evidence {
    kind: &'static str,
    message: &'static str,
    against: bool,
    #[serde(flatten)]
    place: Place,
}

impl<'a> Fields<'a> {
    pub fn new(origin: &Origin, grounds: &'a Grounds) -> Self {
        // Few readers of JSON take a larger number.
        let clamped = |number: i128| u64::try_from(number.max(0)).unwrap_or(u64::MAX);
        let size = |formula: &'a Formula| Size {
            formula: formula.to_string(),
            limit: clamped(formula.limit()),
            reach: clamped(formula.reach()),
            missing: formula.missing(),
        };
        let item = |it: &LocatedEvidence| Evidence {
            kind: it.kind,
            message: it.message,
            against: it.is_against,
            place: Place::new(origin, &it.location),
        };
        let evidence = grounds.evidence.iter().map(item).collect();
        Self { size: grounds.size.as_ref().map(size), evidence }
    }
}

/// Each line's title and text, not yet printable. Evidence away from `own` names its place.
pub fn lines(origin: &Origin, grounds: &Grounds, own: &Location) -> Vec<(&'static str, String)> {
    let item = |it: &LocatedEvidence| {
        let title = if it.is_against { "against" } else { "for" };
        match it.location.shares_line(own) {
            true => (title, it.message.into()),
            false => (title, format!("{} ({})", it.message, origin.line(&it.location))),
        }
    };
    let size = grounds.size.iter().map(|formula| ("size", formula.in_words()));
    size.chain(grounds.evidence.iter().map(item)).collect()
}

/// `` hidden = 7,168 (given), for `D` (a guess) ``.
pub fn term_in_words(symbol: &Symbol) -> String {
    let Some(amount) = symbol.amount() else {
        return match symbol.spelling() {
            Some(name) => format!("{name} is not known; set it with --scale symbols.{name}=SIZE"),
            None => "a dimension that has no name is not known".into(),
        };
    };
    let source = if symbol.is_given() { "given" } else { "the default" };
    let stands_for = symbol.key().and(symbol.spelling());
    let stands_for = stands_for.map(|name| format!(", for `{name}` ({})", symbol.basis()));
    let (name, amount) = (symbol.name(), grouped(amount.into()));
    format!("{name} = {amount} ({source}){}", stands_for.unwrap_or_default())
}
