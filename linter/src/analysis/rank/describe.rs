//! What rules and users are told of a group of sites.

use rustc_hash::FxHashSet;

use super::Site;
use super::evidence::Sign;
use super::examples::example;
use super::priors::Reading;
use super::quotes::quote;
use crate::analysis::candidates::{Candidate, Step};
use crate::analysis::hazard::{Evidence, Hazard, HazardKind};
use crate::analysis::{Facts, Meaning, fixes};
use crate::domain::measure::Basis;
use crate::domain::{Library, Measure};
use crate::ir::{Body, Kind, NodeId};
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
        let mut storage =
            self.storage(candidate.width(), candidate.result.library, candidate.result.decided);
        let remedy = fixes::remedy(self, kind, &peers, group);
        storage.widening = remedy.of_storage(candidate.step);
        // The start of a grid-stride loop stays small if the grid does, and its counter does not.
        let is_counter = |it: &Site| {
            let other = &it.verdict.candidate;
            other.step == Step::Total && candidate.uses().names.contains(&other.result.name)
        };
        let is_start = candidate.is_device && group.iter().any(is_counter);
        let sizer = self.sizer_for_names();
        let expression = quote(verdict, self.query.text).filter(|_| !is_start).unwrap_or_default();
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
            unit: sizer.unit(verdict),
            size: sizer.formula_of(verdict),
            example: example(verdict, &expression),
            expression,
            term: sizer.term(candidate),
            is_into_bytes: sizer.main_address(candidate).is_some_and(|it| it.is_of_bytes),
            is_made_signed: candidate.result.width.is_some_and(|it| it != candidate.width()),
            needs_numpy_2: candidate.step == Step::Total && starts_as_python_int(candidate),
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
            (HazardKind::KernelOffset, _) => self.sizer_for_names().tensor_of(candidate),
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

/// Python's `sum` starts from an int too. Before NumPy 2, that made the total 64 bits wide.
fn starts_as_python_int(total: &Candidate) -> bool {
    let is_builtin = |(body, node): (&Body, NodeId)| match body.kind(node) {
        Kind::Call { callee, .. } => body.kind(*callee).path() == Some("sum"),
        _ => false,
    };
    total.result.library == Some(Library::NumPy)
        && (total.node.is_some_and(is_builtin)
            || (total.operands[0].is_plain() && total.operands[1].has_axes != Some(true)))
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
