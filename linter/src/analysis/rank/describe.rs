//! What rules and users are told of a group of sites.

use rustc_hash::FxHashSet;

use super::activations::HIDDEN_WORDS;
use super::estimate::Factor;
use super::evidence::Sign;
use super::priors::Reading;
use super::{Site, Verdict};
use crate::analysis::candidates::{Candidate, Step};
use crate::analysis::hazard::{Evidence, Hazard, HazardKind};
use crate::analysis::{Facts, Meaning, fixes, grouped};
use crate::domain::Measure;
use crate::domain::measure::{Basis, Extent};
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;
use crate::report::{Confidence, Place};

impl Site<'_> {
    pub(super) fn evidence(&self) -> Vec<Evidence> {
        let item = |(sign, place): &(Sign, Option<Place>)| {
            sign.evidence(self.verdict.column(), place.clone().unwrap_or(self.span.into()))
        };
        self.verdict.signs.iter().map(item).collect()
    }
}

impl<'a> Facts<'a> {
    /// The surest site comes first.
    pub(super) fn hazard(&self, group: &[Site<'a>]) -> Option<Hazard> {
        let lead = group.first()?;
        let (verdict, kind) = (&lead.verdict, lead.kind());
        let (candidate, estimate, confidence) =
            (&verdict.candidate, &verdict.estimate, verdict.rank().confidence?);
        let is_peer = |site: &&Site| {
            let is_alike = site.verdict.rank().confidence.min(Some(Confidence::Likely))
                == Some(confidence.min(Confidence::Likely));
            is_alike
                || candidate.step == Step::Total
                || (kind == HazardKind::KernelOffset && site.verdict.has(Sign::Passes))
        };
        let (peers, lesser): (Vec<_>, Vec<_>) = group.iter().partition(is_peer);
        let peers = self.spread(peers);
        let lesser = lesser.into_iter().filter(|it| !it.is_tile_coordinate()).collect();
        let further = peers[1..].iter().copied().chain(self.spread(lesser));
        let measure =
            verdict.measure().filter(|it| candidate.is_device || is_evident(*it, verdict));
        let mut storage =
            self.storage(candidate.width(), candidate.result.library, candidate.result.decided);
        let remedy = fixes::remedy(self, kind, &peers, group);
        storage.widening = remedy.of_storage(candidate.step);
        Some(Hazard {
            kind,
            step: candidate.step,
            confidence,
            span: lead.span,
            name: self.name_of(lead).into(),
            function: candidate
                .uses()
                .launch
                .map(|(_, kernel)| kernel)
                .or(lead.function.map(|it| it.name.as_str()))
                .unwrap_or("")
                .into(),
            storage,
            unit: measure.map_or("", Measure::noun),
            size: self.sizer_for_names().formula_of(verdict),
            example: example(verdict).filter(|_| {
                candidate.step != Step::Total
                    || candidate.is_device
                    || verdict.has(Sign::BreaksAsGiven)
            }),
            constant: candidate.exact.constant(),
            evidence: lead.evidence(),
            further: further.map(|site| (site.span, self.name_of(site).into())).collect(),
            declarations: declarations(candidate),
            inside: (lead.span != candidate.span).then(|| candidate.file.place(candidate.span)),
            launch: lead.launch,
            remedy,
            meaning: verdict.measure().filter(|it| !it.noun().is_empty()).map(|it| Meaning {
                quantity: it.quantity(),
                is_guess: estimate.basis() < Basis::Name,
            }),
            is_total: candidate.operands[0].trail.is_total,
            is_by_constant: candidate.operands[1].is_constant(),
            is_instance: estimate.has(Measure::InstanceId),
        })
    }

    /// One site of each name comes before a second of any, and one of each line too.
    fn spread<'s>(&self, sites: Vec<&'s Site<'a>>) -> Vec<&'s Site<'a>> {
        let (mut names, mut lines) = (FxHashSet::default(), FxHashSet::default());
        let line = |site: &Site| self.query.text.get(..site.span.start as usize)?.rfind('\n');
        let (first, again): (Vec<_>, Vec<_>) =
            sites.into_iter().partition(|site| names.insert(self.name_of(site)));
        let (first, again): (Vec<_>, Vec<_>) =
            first.into_iter().chain(again).partition(|site| lines.insert(line(site)));
        [first, again].concat()
    }

    fn name_of(&self, site: &Site<'a>) -> &'a str {
        let (candidate, uses) = (&site.verdict.candidate, site.verdict.candidate.uses());
        let is_telling = |name: &&str| {
            self.sizer_for_names()
                .guess(name, Reading::Count)
                .is_some_and(|it| Some(it.measure) == site.verdict.measure())
        };
        match (site.kind(), candidate.step) {
            (HazardKind::KernelOffset, _) => uses.addresses.first().map_or("", |it| it.tensor),
            (_, Step::Total | Step::Declaration) => candidate.result.name,
            (_, Step::Product | Step::Sum) => uses.names[0],
            _ => {
                [candidate.result.name].into_iter().chain(uses.names).find(is_telling).unwrap_or("")
            }
        }
    }

    fn sizer_for_names(&self) -> super::Sizer<'_, 'a> {
        super::Sizer::new(&self.query, &[])
    }
}

/// Whether the host's code says what is counted, by where the value comes from or in so many words.
fn is_evident(measure: Measure, verdict: &Verdict) -> bool {
    let (estimate, candidate) = (&verdict.estimate, &verdict.candidate);
    let says = |name: &str| {
        let wording = Wording::of(name);
        match measure {
            Measure::Tokens | Measure::TokenId => wording.names_tokens(),
            Measure::BatchTokens => mentions(name, "rows nrows"),
            _ => wording.thing() == Some(measure),
        }
    };
    let mut names = estimate
        .dimensions()
        .flat_map(|it| [it.name, it.of])
        .chain(candidate.uses().names)
        .chain([candidate.result.name]);
    // `page_count` may be made from bytes, and is none.
    let own = Wording::of(if candidate.step == Step::Total { candidate.result.name } else { "" });
    match estimate.basis() {
        Basis::Settings => true,
        _ if measure == Measure::Bytes
            && (estimate.is_divided() || own.counts_other_than_bytes()) =>
        {
            false
        }
        Basis::Origin => true,
        Basis::Name
            if matches!(measure, Measure::Bytes | Measure::InstanceId | Measure::Sequence) =>
        {
            true
        }
        _ if measure == Measure::ClassId || verdict.has(Sign::Lookup) => true,
        basis => (basis == Basis::Name || verdict.has(Sign::Ids)) && names.any(says),
    }
}

/// Where the factors of an offset got their types or their values.
fn declarations(candidate: &Candidate) -> Vec<Place> {
    let mut operands = candidate.operands;
    operands.sort_by_key(|operand| !operand.is_index());
    let decided = operands
        .iter()
        .filter_map(|operand| operand.decided)
        .chain(candidate.uses().holders.iter().copied());
    let mut places: Vec<_> = decided.map(|it| it.file.place(it.span)).collect();
    places.dedup();
    places
}

/// The model's dimensions keep their usual sizes for as long as the user's can reach the limit.
/// One that breaks at the sizes that the user gave is told with those.
fn example(verdict: &Verdict) -> Option<String> {
    let (estimate, limit) = (&verdict.estimate, verdict.candidate.limit() as f64 + 1.0);
    let is_as_given = verdict.has(Sign::BreaksAsGiven);
    let mut factors: Vec<_> = estimate.dimensions().copied().collect();
    let is_plain = !is_as_given && factors.len() == 1 && estimate.usual() == factors[0].usual;
    factors.sort_by_key(|factor| std::cmp::Reverse((factor.measure.extent(), factor.usual as u64)));
    let mut names: Vec<_> = factors.iter().map(|it| it.name).collect();
    names.dedup();
    // A shape that rests on a guess may be one that the code cannot have.
    let is_vague = |it: &Factor| {
        it.basis < Basis::Name
            || it.measure == Measure::Tile
            || Wording::of(it.name).is_packed()
            || (it.measure.extent() == Extent::Whole && names.len() > 1)
            || (it.measure == Measure::Hidden && !mentions(it.name, HIDDEN_WORDS))
    };
    // The two axes of scores grow together, and a vector holds several elements.
    let has_twins = factors.windows(2).any(|it| it[0].measure == it[1].measure);
    let is_known = !factors.iter().any(is_vague)
        && !has_twins
        && factors.len() <= 3
        && !verdict.has_any(&[Sign::VectorPointer, Sign::CountsRows])
        && estimate.coefficient == 1.0
        && names.len() == factors.len()
        && factors.len() == estimate.factors.len();
    if !is_known && !is_as_given {
        let names: Vec<_> = factors.iter().map(|it| format!("`{}`", it.name)).collect();
        // Among more factors than two, one is often counted twice.
        let is_told = matches!(factors[..], [one, other] if one.name != other.name)
            && !estimate.is_divided()
            && !verdict.has_any(&[Sign::CountsRows, Sign::InnerTerm, Sign::Near])
            && factors.iter().all(|it| {
                !it.name.is_empty() && !matches!(it.measure, Measure::Tile | Measure::Few)
            });
        return is_told.then(|| format!("once {} grows that far", names.join(" times ")));
    }
    let mut excess = if is_as_given { 1.0 } else { estimate.usual() / limit };
    for factor in &mut factors {
        let amount =
            (factor.usual / excess).clamp(factor.usual.min(2.0), factor.utmost.max(2.0)).ceil();
        (excess, factor.usual) = ((excess * amount / factor.usual).min(1.0), amount);
    }
    let term = |factor: &Factor| {
        let (amount, noun) = (grouped(factor.usual as i128), factor.measure.noun());
        let is_counted = factor.basis > Basis::Nothing && !matches!(noun, "" | "elements");
        match factor.name {
            name if !name.is_empty() && !factor.is_index => Some(format!("`{name}` = {amount}")),
            _ if is_counted => Some(format!("{amount} {noun}")),
            "" => Some(format!("{} = {amount}", factor.measure.key()?)),
            name => Some(format!("`{name}` up to {amount}")),
        }
    };
    let mut terms: Vec<_> = factors.iter().map(term).collect::<Option<_>>()?;
    let last = terms.pop().filter(|_| !is_plain)?;
    let and = if terms.is_empty() { "" } else { " and " };
    Some(format!("as with {}{and}{last}", terms.join(", ")))
}
