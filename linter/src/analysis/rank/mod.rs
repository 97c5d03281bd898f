//! Will anyone get there? Sizes under the scale, evidence, and one table that weighs it.

mod activations;
mod addresses;
mod describe;
mod dismissals;
mod dtypes;
pub(crate) mod estimate;
mod evidence;
mod examples;
mod formula;
mod grounds;
mod grouping;
mod judge;
mod layouts;
mod meanings;
mod priors;
mod quotes;
mod refusals;
mod rows;
mod setting;
mod sizing;
mod survey;
mod units;
mod uses;
mod weights;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

pub(crate) use self::evidence::{Column, Sign};
pub(crate) use self::judge::Verdict;
use self::setting::Setting;
pub(crate) use self::sizing::Sizer;
pub(crate) use self::weights::rank;
use super::callers::Callers;
use super::candidates::{Candidate, Sinks, Step, declarations};
use super::eval::{Analysis, HELPER_NODES, Notes};
use super::hazard::Hazard;
use super::{Facts, Standing};
use crate::Span;
use crate::ir::Function;

use crate::report::Confidence;

/// One place in the checked file, judged over all the ways that it is reached.
#[derive(Clone)]
pub(crate) struct Site<'a> {
    pub verdict: Verdict<'a>,
    /// The arithmetic, or the call that leads to it.
    pub span: Span,
    /// The function that `span` is in, and the one whose evaluation saw it.
    pub function: Option<&'a Function>,
    pub root: Option<&'a Function>,
    pub launch: Option<Span>,
}

type Sites<'a> = BTreeMap<(Span, Step), Site<'a>>;

impl<'a> Facts<'a> {
    pub(super) fn sizer(&self) -> Sizer<'_, 'a> {
        Sizer::new(&self.query, &self.functions)
    }

    /// The findings of the width rules, each with the other sites of its cause.
    pub fn hazards(&self) -> &[Hazard] {
        self.hazards.get_or_init(|| self.hazards_among(|_| true))
    }

    /// Makes the hazards of these sites alone.
    pub(super) fn restrict_hazards(&self, is_wanted: impl Fn(&'static str, Span) -> bool) {
        self.hazards.get_or_init(|| self.hazards_among(|it| is_wanted(it.kind().rule(), it.span)));
    }

    fn hazards_among(&self, is_wanted: impl Fn(&Site) -> bool) -> Vec<Hazard> {
        let shown = self.sites().iter().filter(|it| it.verdict.is_shown() && is_wanted(it));
        self.grouped(shown.cloned().collect())
    }

    /// Every candidate, shown or not, in source order.
    pub(super) fn sites(&self) -> &[Site<'a>] {
        self.sites.get_or_init(|| self.judged_sites())
    }

    fn judged_sites(&self) -> Vec<Site<'a>> {
        let (query, sizer, callers) = (&self.query, self.sizer(), Callers::new(&self.query));
        let mut sites = Sites::new();
        let product = || self.functions.iter().filter(|it| !it.function.item.is_test);
        let followed: FxHashSet<_> = product().flat_map(|it| &it.notes.followed).collect();
        for function in &self.functions {
            // What a kernel's helper computes shows in the kernels that use it.
            let is_helper = followed.contains(&function.function.item.span.start)
                && query.runs_on_device(function.function)
                && !query.is_kernel(function.function);
            if !is_helper {
                self.among_callers(function, &sizer, &callers)
                    .into_values()
                    .for_each(|site| keep_surest(&mut sites, site));
            }
        }
        for candidate in declarations(query, &self.functions) {
            let verdict = sizer.judge(&candidate, &Notes::default());
            keep_surest(
                &mut sites,
                Site {
                    verdict,
                    span: candidate.span,
                    function: candidate.function,
                    root: None,
                    launch: None,
                },
            );
        }
        let shrunk: FxHashSet<_> = product().flat_map(|it| &it.notes.shrunk).collect();
        let standing = query.imports.standing(query.resolver.checked.path);
        for Site { verdict, root, .. } in sites.values_mut() {
            verdict.is_tried |= standing == Standing::Test;
            if !verdict.is_shown() {
                continue;
            }
            let Candidate { step, result, .. } = verdict.candidate;
            verdict.add(
                Sign::SetBack,
                step == Step::Total && result.trail.is_stored && shrunk.contains(&result.name),
            );
            verdict.add(Sign::Aside, callers.is_aside());
            verdict.add(
                Sign::Unreachable,
                root.is_some_and(|root| !root.is_test && !callers.is_reachable(root)),
            );
            verdict.add(
                Sign::Unused,
                root.is_some_and(|root| {
                    !root.is_test
                        && verdict.merit() >= Some(Confidence::Possible)
                        && !callers.is_used(root)
                }),
            );
            let is_tried = standing != Standing::Product || root.is_some_and(|root| root.is_test);
            if is_tried && verdict.merit() < Some(Confidence::Likely) {
                verdict.dismissal = Some(
                    "it is in a test, an example or a vendored copy, and unsure even as product code",
                );
            }
        }
        sites.into_values().collect()
    }

    /// A function's sites: as sure as its worst caller makes them, where all of those are known.
    fn among_callers(
        &self,
        function: &Analysis<'a>,
        sizer: &Sizer<'_, 'a>,
        callers: &Callers<'_, 'a>,
    ) -> Sites<'a> {
        let mut alone = seen_by(function, sizer);
        let item = function.function.item;
        let may_grow = |site: &Site| site.verdict.is_shown() || site.verdict.may_grow();
        let has_inputs = !item.params.is_empty() || self.query.is_kernel(function.function);
        if item.is_test || !has_inputs || !alone.values().any(may_grow) {
            return alone;
        }
        let (contexts, mut called) = (callers.contexts(function.function), Sites::new());
        let mut narrow_calls = BTreeMap::<_, usize>::new();
        for context in &contexts.all {
            let (call, place) = (&context.site, context.site.caller.file.place(context.site.span));
            for (key, mut site) in seen_by(&context.analysis, sizer) {
                *narrow_calls.entry(key).or_default() += 1;
                // An argument that is narrowed as it came is reported at the call.
                let Candidate { step, operands: [from, _], .. } = site.verdict.candidate;
                let is_at_call = step == Step::Narrowing
                    && from.trail.is_parameter
                    && call.target.is_some()
                    && call.launch.is_none()
                    && function.body.len() <= HELPER_NODES;

                if is_at_call {
                    continue;
                }
                let usual = |site: &Site| site.verdict.estimate.usual();
                let is_raised = alone.get(&key).is_none_or(|it| {
                    it.verdict.rank() < site.verdict.rank() && usual(it) < usual(&site)
                });
                site.verdict
                    .signs
                    .extend(is_raised.then(|| (Sign::LargeCaller, Some(place.clone()))));
                site.launch = Some(call.span)
                    .filter(|_| call.launch.is_some() && call.caller.file.is_checked());
                keep_surest(&mut called, site);
            }
        }
        // Its type is a parameter, which another call makes wide.
        for (key, known) in &mut called {
            let is_open = alone.get(key).is_some_and(|it| it.verdict.has(Sign::Templated));
            known.verdict.add(Sign::Dispatched, is_open && narrow_calls[key] < contexts.all.len());
        }
        let first_caller = contexts.all.first().filter(|_| contexts.is_complete);
        if let Some(place) = first_caller.map(|it| it.site.caller.file.place(it.site.span)) {
            // Every dimension is known from the callers, and together they stay below the limit.
            for known in called.values_mut() {
                let is_lowered = known.verdict.has(Sign::Near) && known.verdict.has(Sign::ByName);
                known
                    .verdict
                    .signs
                    .extend(is_lowered.then(|| (Sign::SmallCallers, Some(place.clone()))));
            }
            alone.retain(|key, site| match called.get(key) {
                // Small steps only put off the day on which a lasting total overflows.
                Some(known)
                    if key.1 == Step::Total
                        && site.verdict.has(Sign::Lasting)
                        && known.verdict.has(Sign::Passes) =>
                {
                    true
                }
                Some(known) if known.verdict.is_shown() => false,
                Some(known)
                    if known.verdict.holds_as_given()
                        && (!site.verdict.is_shown() || site.verdict.may_grow()) =>
                {
                    false
                }
                // A field adds up over more calls than those in sight.
                None if site.verdict.has(Sign::Lasting) => true,
                // No call gets there with a value that may wrap, and nobody else can call.
                None if !item.is_public || self.query.is_kernel(function.function) => false,
                _ => {
                    site.verdict.signs.push((Sign::SmallCallers, Some(place.clone())));
                    true
                }
            });
        }
        called.into_values().for_each(|site| keep_surest(&mut alone, site));
        alone
    }
}

fn keep_surest<'a>(sites: &mut Sites<'a>, site: Site<'a>) {
    let key = |site: &Site| (site.verdict.rank(), site.launch.is_some());
    let known =
        sites.entry((site.span, site.verdict.candidate.step)).or_insert_with(|| site.clone());
    if key(&site) > key(known) {
        *known = site;
    }
}

/// The candidates of one evaluation that have a place in the checked file.
fn seen_by<'a>(analysis: &Analysis<'a>, sizer: &Sizer<'_, 'a>) -> Sites<'a> {
    let (mut sites, root) = (Sites::new(), analysis.function.item);
    let setting = LazyCell::new(|| Setting::of(root, analysis.function.file.path));
    for candidate in &analysis.notes.candidates {
        let is_in_place = candidate.file.is_checked()
            && candidate.function.is_some()
            && !candidate.narrows_an_argument();
        let is_handed_back = candidate.uses().sinks.has(Sinks::RETURN) && candidate.is_device;
        let (span, function) = match candidate.call {
            None => (candidate.span, Some(root)),
            Some(_) if root.is_test => continue,
            Some(_) if is_in_place => (candidate.span, candidate.function),
            Some(call)
                if is_handed_back
                    || candidate.function.is_none()
                    || candidate.narrows_an_argument() =>
            {
                (call, Some(root))
            }
            Some(_) => continue,
        };
        let mut verdict = sizer.judge(candidate, &analysis.notes);
        verdict.weigh_setting(&setting);
        keep_surest(&mut sites, Site { verdict, span, function, root: Some(root), launch: None });
    }
    sites
}
