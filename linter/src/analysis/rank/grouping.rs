//! Sites with one cause are one hazard, led by the site that breaks first.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Site;
use super::evidence::Sign;
use crate::Span;
use crate::analysis::Facts;
use crate::analysis::candidates::{Sinks, Step, Track};
use crate::analysis::hazard::{Hazard, HazardKind};
use crate::analysis::value::DecidedBy;
use crate::domain::Measure::*;
use crate::report::{Confidence, Place};

/// What the sites of one hazard share.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Cause<'a> {
    /// Where a width was decided, and a name.
    Decision(Place, &'a str),
    Function(Span, Option<Confidence>),
    Text(&'a str),
    File,
}

impl Site<'_> {
    /// It only counts the rows of a larger offset.
    pub(super) fn is_tile_coordinate(&self) -> bool {
        self.verdict.has(Sign::InnerTerm) && self.verdict.has(Sign::FlatIndex)
    }

    /// A term that is small, beside a widened one, or kept small by callers, is no part of a surer finding.
    fn is_left_narrow(&self) -> bool {
        let (verdict, kind) = (&self.verdict, self.kind());
        let is_minor = !verdict.has(Sign::Passes)
            && !self.is_tile_coordinate()
            && (verdict.has(Sign::InnerTerm)
                || verdict.candidate.uses().sinks.has(Sinks::BESIDE_WIDE));
        kind == HazardKind::KernelOffset
            && verdict.rank().confidence == Some(Confidence::Possible)
            && (is_minor || verdict.has(Sign::SmallCallers))
    }

    pub fn kind(&self) -> HazardKind {
        let (candidate, measure) = (&self.verdict.candidate, self.verdict.measure());
        let (result, is_float) = (candidate.result, candidate.width().is_float());
        let is_count = matches!(measure, Some(Samples | Tokens | Steps));
        let is_boxed = result.library.is_some() && result.trail.is_stored && is_count;
        match candidate.step {
            Step::Grid(_) => HazardKind::Grid,
            _ if candidate.concerns_a_kernel() => HazardKind::KernelOffset,
            Step::Product | Step::Sum => HazardKind::Product,
            Step::Total if is_boxed || is_float || candidate.operands[1].is_constant() => {
                HazardKind::Counter
            }
            Step::Total => HazardKind::Accumulator,
            _ if self.verdict.has(Sign::Ids) || (is_float && measure == Some(Sequence)) => {
                HazardKind::Id
            }
            _ if candidate.uses().sinks.has(Sinks::FORMAT) => HazardKind::FormatField,
            _ if (candidate.operands[0].trail.is_total
                || (self.verdict.has(Sign::Accumulated)
                    && self.verdict.has(Sign::CollectionLength)
                    && result.library.is_some()))
                && !is_float =>
            {
                HazardKind::Accumulator
            }
            _ if is_count => HazardKind::Counter,
            _ => HazardKind::Size,
        }
    }
}

impl<'a> Facts<'a> {
    pub(super) fn grouped(&self, mut sites: Vec<Site<'a>>) -> Vec<Hazard> {
        let candidates = sites.iter().map(|site| &site.verdict.candidate);
        let totals: FxHashSet<*const Track> = candidates
            .filter(|it| it.step == Step::Total)
            .map(|it| std::ptr::from_ref(it.track))
            .collect();
        // What is narrowed in order to be added up is part of that total.
        sites.retain(|site| {
            site.verdict
                .candidate
                .uses()
                .total
                .is_none_or(|it| !totals.contains(&std::ptr::from_ref(it)))
        });
        // A declaration is shown with the arithmetic that it makes narrow, if there is any.
        let is_declaration =
            |site: &Site| matches!(site.verdict.candidate.step, Step::Declaration | Step::Blank);
        let key =
            |site: &Site| site.verdict.candidate.result.decided.map(|it| it.file.place(it.span));
        let mut surest = BTreeMap::new();
        for site in sites.iter().filter(|site| !is_declaration(site)) {
            let known = surest.entry(key(site)).or_default();
            *known = site.verdict.rank().confidence.max(*known);
        }
        sites.retain(|site| {
            let arithmetic = key(site).and_then(|place| *surest.get(&Some(place))?);
            !is_declaration(site) || arithmetic < site.verdict.rank().confidence
        });
        sites.sort_by(|one, other| {
            let key = |Site { verdict, .. }: &Site| {
                let rank = verdict.rank();
                (rank.confidence, !verdict.has(Sign::InnerTerm), rank.score)
            };
            let reach =
                |site: &Site| site.verdict.estimate.usual() / site.verdict.candidate.limit() as f64;
            key(other)
                .cmp(&key(one))
                .then(reach(other).total_cmp(&reach(one)))
                .then(one.span.cmp(&other.span))
        });
        let mut groups = Vec::<Vec<Site>>::new();
        let mut by_cause = BTreeMap::<(HazardKind, Cause, bool), usize>::new();
        for site in sites {
            let (kind, cause) = (site.kind(), self.cause(&site));
            let lead =
                by_cause.get(&(kind, cause.clone(), false)).map(|at| &groups[*at][0].verdict);
            let is_apart = site.is_left_narrow()
                && lead.is_some_and(|it| it.rank().confidence > Some(Confidence::Possible));
            let at = *by_cause.entry((kind, cause, is_apart)).or_insert(groups.len());
            match groups.get_mut(at) {
                Some(group) => group.push(site),
                None => groups.push(vec![site]),
            }
        }
        let mut hazards: Vec<_> = groups.iter().filter_map(|group| self.hazard(group)).collect();
        hazards.sort_by_key(|hazard| hazard.span);
        hazards
    }

    fn cause(&self, site: &Site<'a>) -> Cause<'a> {
        let (candidate, confidence) = (&site.verdict.candidate, site.verdict.rank().confidence);
        let function = site.function.map_or(site.span, |function| function.span);
        let text = Cause::Text(self.query.text.get(site.span.range()).unwrap_or(""));
        let declared = candidate.result.decided.filter(|it| !matches!(it.by, DecidedBy::Cast));
        match (site.kind(), candidate.step) {
            _ if site.verdict.has(Sign::ArrowOffsets) => Cause::Text(""),
            (HazardKind::KernelOffset, _) => {
                Cause::Function(site.root.map_or(function, |root| root.span), None)
            }
            (HazardKind::Grid, _) => Cause::Function(function, None),
            (HazardKind::Product, _) if site.verdict.has(Sign::Witness) => text,
            (HazardKind::Product, _) => Cause::Function(function, confidence),
            (HazardKind::Id | HazardKind::Size, Step::Declaration) => Cause::File,
            (_, Step::Total) => {
                let place = declared.map_or(function.into(), |it| it.file.place(it.span));
                Cause::Decision(place, candidate.result.name)
            }
            _ => match declared {
                Some(it) if it.by == DecidedBy::Local => Cause::Function(function, confidence),
                Some(it) => Cause::Decision(it.file.place(it.span), ""),
                None if confidence == Some(Confidence::Possible) => {
                    Cause::Function(function, confidence)
                }
                None => text,
            },
        }
    }
}
