//! A finding whose first site is accepted is told anew, for the sites that are left.

use rustc_hash::{FxHashMap, FxHashSet};

use super::locator::Locator;
use super::survey;
use crate::Span;
use crate::analysis::{self, Subject};
use crate::report::{Details, Diagnostic, is_width_rule};

pub(super) struct Leads {
    /// The sites that led no finding before any was accepted, each with its rule.
    further: FxHashSet<(&'static str, Span)>,
}

impl Leads {
    pub fn of(findings: &[Diagnostic]) -> Self {
        let is_ranked = |rule| is_width_rule(rule) || rule == "grid-limit";
        let ranked = findings.iter().filter(|it| is_ranked(it.rule.name));
        Self { further: ranked.flat_map(|it| sites(it).skip(1)).collect() }
    }

    /// Its words, evidence and confidence were those of the first site. Its fix stays whole.
    pub fn retell(
        &self,
        findings: &mut [Diagnostic],
        details: &mut Details,
        subject: Subject,
        locator: &mut Locator,
    ) {
        let has_moved = |it: &&mut Diagnostic| {
            it.hidden_by.is_none() && self.further.contains(&(it.rule.name, it.location.span))
        };
        let mut moved: Vec<_> = findings.iter_mut().filter(has_moved).collect();
        if moved.is_empty() {
            return;
        }
        let numbered = moved.iter().enumerate();
        let left: FxHashMap<_, _> =
            numbered.flat_map(|(at, it)| sites(it).map(move |site| (site, at))).collect();
        let mut rules: Vec<_> = moved.iter().map(|it| it.rule).collect();
        rules.sort_by_key(|rule| rule.name);
        rules.dedup_by_key(|rule| rule.name);
        let is_left = |rule, span| left.contains_key(&(rule, span));
        for (rule, finding, support) in analysis::check_only(subject, &rules, is_left) {
            let Some(&at) = left.get(&(rule.name, finding.span)) else { continue };
            let (old, new) = (&mut *moved[at], locator.diagnostic(rule, finding));
            // No site may get lost.
            if new.sites().count() == old.sites().count() {
                support.into_iter().for_each(|it| details.add(&new, locator.grounds(it)));
                let confidence = new.confidence.min(old.confidence);
                *old = Diagnostic { confidence, fix: old.fix.take(), ..new };
            }
        }
        survey::mark_found(&mut details.sites, findings);
    }
}

fn sites(finding: &Diagnostic) -> impl Iterator<Item = (&'static str, Span)> {
    finding.sites().map(|site| (finding.rule.name, site.span))
}
