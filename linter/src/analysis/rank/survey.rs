//! Sites one by one, shown or not: those of a forecast, and those at one place.

use super::evidence::Sign;
use super::{Site, Sizer};
use crate::analysis::callers::Callers;
use crate::analysis::resolve::Found;
use crate::analysis::support::{Scope, Sighting};
use crate::analysis::{Facts, Support};
use crate::domain::formula::{Formula, Symbol};
use crate::domain::{Given, Measure, Scale};

impl<'a> Facts<'a> {
    pub(in crate::analysis) fn survey(&self, scope: Scope) -> Vec<Sighting> {
        let (sites, sizer) = (self.sites(), self.sizer());
        let Scope::At(span) = scope else {
            let listed = sites.iter().filter(|it| it.verdict.is_shown() || has_room(&sizer, it));
            return listed.map(|site| self.sighting(&sizer, site)).collect();
        };
        let callers = Callers::new(&self.query);
        let with_callers = |site: &Site<'a>| {
            let file = self.query.resolver.checked;
            let contexts = site.root.map(|item| callers.contexts(Found { file, item }));
            let calls = contexts.iter().flat_map(|it| &it.all).map(|it| &it.site);
            let mut callers: Vec<_> = calls.map(|it| it.caller.file.place(it.span)).collect();
            callers.sort();
            callers.dedup();
            let has_all_callers = contexts.is_some_and(|it| it.is_complete);
            Sighting { callers, has_all_callers, ..self.sighting(&sizer, site) }
        };
        let here = sites.iter().filter(|it| it.span.start < span.end && span.start < it.span.end);
        let mut all: Vec<_> = here.map(with_callers).collect();
        all.extend(self.other_integers(span, &all));
        all
    }

    fn sighting(&self, sizer: &Sizer<'_, 'a>, site: &Site<'a>) -> Sighting {
        let (verdict, candidate) = (&site.verdict, &site.verdict.candidate);
        let result = candidate.result;
        let storage = self.storage(candidate.width(), result.library, result.decided);
        let (launch, is_launch) = (candidate.uses().launch, candidate.uses().launch.is_some());
        let dismissal = grown_dismissal(sizer, site).or(verdict.dismissal);
        let outweighed = (!verdict.is_shown()).then_some("the evidence against it weighs more");
        Sighting {
            rule: Some(site.kind().rule()),
            span: site.span,
            confidence: verdict.rank().confidence,
            dismissal: dismissal.or(outweighed).map(String::from),
            width: match is_launch {
                true => "a grid's axis of 65,535 blocks".into(),
                false => format!("{} ({} bits)", storage.type_name, storage.width.bits()),
            },
            decided: storage.decided.filter(|_| !is_launch).map(|(place, _)| place),
            launch: launch.map(|(span, _)| candidate.file.place(span)),
            support: Support { size: Some(sizer.formula_of(verdict)), evidence: site.evidence() },
            callers: Vec::new(),
            has_all_callers: false,
        }
    }
}

/// For one that holds at the sizes given, why it would not be shown if it passed its limit.
fn grown_dismissal<'a>(sizer: &Sizer<'_, 'a>, site: &Site<'a>) -> Option<&'static str> {
    let mut grown = site.verdict.holds_as_given().then(|| site.verdict.clone())?;
    grown.signs.retain(|(sign, _)| *sign != Sign::Beyond);
    grown.add(Sign::Passes, true);
    sizer.dismissal(&grown)
}

/// Whether it holds at the sizes given, and would break at sizes that are heard of.
fn has_room<'a>(sizer: &Sizer<'_, 'a>, site: &Site<'a>) -> bool {
    let is_in_reach = |formula: Formula| {
        let largest = |symbol: &Symbol| {
            let measure = Measure::KEYED.iter().find(|it| it.key() == symbol.key);
            let defaults = measure.map(|it| it.amounts(&Scale::default(), &Given::default()));
            let is_lead = std::ptr::eq(symbol, &formula.factors[0]);
            let default = defaults.map(|(usual, utmost)| if is_lead { utmost } else { usual });
            default.filter(|_| !symbol.is_divisor).unwrap_or(0.0).max(symbol.amount)
        };
        !formula.is_guarded && formula.value(largest) > formula.limit as f64
    };
    site.verdict.holds_as_given()
        && !site.verdict.is_tried
        && grown_dismissal(sizer, site).is_none()
        && is_in_reach(sizer.formula_of(&site.verdict))
}
