//! Edits that remove a hazard. Each kind follows the new type to every use, and gives up at one
//! that it does not understand.

mod cpp;
mod dtypes;
mod rust;
mod spread;
mod storage;
mod terms;
mod tree;
mod triton;

use self::tree::Tree;
pub(super) use self::triton::pointers as triton_pointers;
use super::Facts;
use super::candidates::{Candidate, Sinks, Step};
use super::hazard::HazardKind;
use super::rank::Site;
use crate::Language;
use crate::report::{Confidence, Edit};

/// What can be done about all the sites of one hazard.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Remedy {
    /// Casts that no variable's type depends on.
    Operands(Vec<Edit>),
    /// Declarations or dtypes become wide, with the arithmetic that feeds them.
    Types(Vec<Edit>),
    /// The type stays, and a value that does not fit is refused.
    Check(Vec<Edit>),
    /// The type describes bytes that other code reads or writes too.
    BothSides,
    Unknown,
}

impl Remedy {
    /// The edits that widen the type which a number is kept in.
    pub(super) fn of_storage(&self, step: Step) -> Vec<Edit> {
        match self {
            Self::Types(edits) if !is_arithmetic(step) => edits.clone(),
            _ => Vec::new(),
        }
    }

    fn and(self, other: Self) -> Self {
        use Remedy::{BothSides, Check, Operands, Types, Unknown};
        match (self, other) {
            (Operands(one), Operands(other)) => Operands([one, other].concat()),
            (Operands(one) | Types(one), Operands(other) | Types(other)) => {
                Types([one, other].concat())
            }
            (Check(one), Check(other)) => Check([one, other].concat()),
            (BothSides, _) | (_, BothSides) => BothSides,
            _ => Unknown,
        }
    }

    /// With its edits in order, and each once.
    fn settled(mut self) -> Self {
        if let Self::Operands(edits) | Self::Types(edits) | Self::Check(edits) = &mut self {
            edits.sort_by_key(|edit| edit.span);
            // Two casts may open or close at one place.
            edits.dedup_by(|one, other| one == other && one.span.start < one.span.end);
            if !edits.is_sorted_by(|before, after| before.span.end <= after.span.start) {
                return Self::Unknown;
            }
        }
        self
    }
}

/// `named` are the sites that the finding shows. A kernel's less likely ones, the rest of `group`
/// and those that reach no pointer, are mended where they can be, and otherwise go on being reported.
pub(super) fn remedy<'a>(
    facts: &Facts<'a>,
    kind: HazardKind,
    named: &[&Site<'a>],
    group: &[Site<'a>],
) -> Remedy {
    if kind != HazardKind::KernelOffset {
        return of_all(facts, kind, named);
    }
    let confidence = |site: &Site| site.verdict.rank().confidence.min(Some(Confidence::Likely));
    let is_needed = |site: &&Site| {
        site.verdict.candidate.uses().sinks.has(Sinks::ADDRESS)
            || group.first().is_some_and(|lead| confidence(site) == confidence(lead))
    };
    let needed = named.iter().copied().filter(is_needed).collect();
    let mut choices: Vec<Vec<_>> = vec![group.iter().collect(), named.into(), needed];
    choices.dedup_by_key(|sites| sites.len());
    let mut remedies = choices.iter().map(|sites| of_all(facts, kind, sites));
    remedies.find(|it| !matches!(it, Remedy::Unknown)).unwrap_or(Remedy::Unknown)
}

/// Only where every site can be mended.
fn of_all<'a>(facts: &Facts<'a>, kind: HazardKind, sites: &[&Site<'a>]) -> Remedy {
    let candidates: Vec<_> = sites.iter().map(|site| &site.verdict.candidate).collect();
    // An argument that a function of this file narrows is reported at the call, and mended inside.
    let is_at_hand = |site: &&Site| {
        let candidate = &site.verdict.candidate;
        let is_checked_inside =
            facts.language() == Language::Rust && candidate.narrows_an_argument();
        site.span == candidate.span || is_checked_inside
    };
    let is_in_place = sites.iter().all(is_at_hand)
        && candidates.iter().all(|it| it.file.is_checked() && !it.width().is_float());
    let is_on_device = candidates.iter().any(|it| it.is_device);
    let remedy = match (facts.language(), kind) {
        (_, HazardKind::Grid | HazardKind::Id) => None,
        (Language::Python, _) if !is_on_device => {
            let has_dtype = !matches!(kind, HazardKind::Product | HazardKind::FormatField);
            has_dtype.then(|| dtypes::widen_all(facts, &candidates))
        }
        _ if !is_in_place => None,
        (Language::Rust, _) => (!is_on_device).then(|| rust::mend(facts, kind, &candidates)),
        (_, HazardKind::FormatField) => None,
        _ => in_each_function(facts, &candidates, terms::widen),
    };
    remedy.map_or(Remedy::Unknown, Remedy::settled)
}

fn in_each_function<'a>(
    facts: &Facts<'a>,
    sites: &[&Candidate<'a>],
    mend: impl Fn(&Tree<'_, 'a>, &[&Candidate<'a>]) -> Option<Remedy>,
) -> Option<Remedy> {
    let body = |site: &Candidate| site.node.map(|(body, _)| std::ptr::from_ref(body));
    let mut sites = sites.to_vec();
    sites.sort_by_key(|site| (site.function.map(|it| it.span), site.span));
    let each = sites.chunk_by(|one, other| body(one) == body(other)).map(|sites| {
        let wanted = body(sites[0])?;
        let function = facts.functions.iter().find(|it| std::ptr::eq(it.body, wanted))?;
        mend(&Tree::new(&facts.query, function)?, sites)
    });
    each.collect::<Option<Vec<_>>>()?.into_iter().reduce(Remedy::and)
}

/// Whether the number is computed there, rather than kept or converted.
fn is_arithmetic(step: Step) -> bool {
    matches!(step, Step::Product | Step::Sum)
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}
