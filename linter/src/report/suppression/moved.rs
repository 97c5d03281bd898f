//! Follows a suppressed hazard that today's analysis gives to another rule, or reports on another line.
//!
//! Only a name that hides nothing as it is written can do so.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Anchor, Suppressions};
use crate::Span;
use crate::report::{Diagnostic, Flow, Role, is_width_rule};

/// Each by its finding's index, and its span or `None` for all of them.
type Sites = FxHashSet<(usize, Option<Span>)>;

impl Suppressions<'_> {
    pub(super) fn follow_moved(&mut self, findings: &[Diagnostic], covered: &mut Sites) {
        let text = self.source.text();
        let mut idle = Vec::new();
        for suppression in &mut self.all {
            let (directive, scope) = (&suppression.directive, &suppression.scope);
            let reach: Vec<_> = scope.owners.iter().chain(&scope.header).copied().collect();
            let names = directive.rules.iter().map(|name| &text[name.range()]);
            idle.extend(
                (names.zip(&mut suppression.is_used))
                    .filter(|(name, is_used)| !**is_used && is_width_rule(name))
                    .map(|(name, is_used)| (name, reach.clone(), is_used)),
            );
        }
        if idle.is_empty() {
            return;
        }
        let of_width = || findings.iter().enumerate().filter(|(_, it)| is_width_rule(it.rule.name));
        let flow = Flow::new(self.source, self.module);

        let all = || of_width().flat_map(|it| Anchor::all_of(it, self.ties));
        let anchors = Anchors::new(all());
        let notes = Anchors::new(of_width().flat_map(|(index, finding)| {
            let notes = finding.related_here().filter(|it| it.role == Role::Note);
            notes.map(move |note| Anchor::of_lead(index, finding, note.location.span.start))
        }));
        // The name stands for one other rule: that of the surest finding which it reaches.
        for anchors in [anchors, notes] {
            for (_, reach, is_used) in idle.iter_mut().filter(|(.., is_used)| !**is_used) {
                let open: Vec<_> = anchors.open_within(reach, covered).collect();
                let surest = open.iter().min_by_key(|it| Reverse(findings[it.finding].confidence));
                let Some(rule) = surest.map(|anchor| anchor.rule) else { continue };
                covered.extend(
                    open.iter().filter(|it| it.rule == rule).map(|it| (it.finding, it.site)),
                );
                **is_used = true;
            }
        }

        // Or for one site which feeds its statement or is fed by it: the surest, of its own
        // rule if it can be, and then the nearest.
        let sites = Anchors::new(all().filter(|it| it.site.is_some()));
        for (name, reach, is_used) in idle.into_iter().filter(|(.., is_used)| !**is_used) {
            let linked: Vec<_> = reach.iter().flat_map(|it| flow.in_line_with(it.start)).collect();
            let rank = |it: &&Anchor| (Reverse(findings[it.finding].confidence), it.rule != name);
            if let Some(anchor) = sites.open_within(&linked, covered).min_by_key(rank) {
                covered.insert((anchor.finding, anchor.site));
                *is_used = true;
            }
        }
    }
}

impl Anchor {
    fn of_lead(index: usize, finding: &Diagnostic, offset: u32) -> Self {
        Self { rule: finding.rule.name, offset, finding: index, site: Some(finding.location.span) }
    }
}

/// By offset.
struct Anchors(Vec<Anchor>);

impl Anchors {
    fn new(anchors: impl Iterator<Item = Anchor>) -> Self {
        let mut anchors: Vec<_> = anchors.collect();
        anchors.sort_by_key(|anchor| anchor.offset);
        Self(anchors)
    }

    fn open_within<'a, 'b>(
        &'a self,
        spans: &'b [Span],
        covered: &'b Sites,
    ) -> impl Iterator<Item = &'a Anchor> + use<'a, 'b> {
        let index = |offset| self.0.partition_point(|anchor| anchor.offset < offset);
        let within = spans.iter().flat_map(move |span| &self.0[index(span.start)..index(span.end)]);
        within
            .filter(|it| ![None, it.site].iter().any(|&site| covered.contains(&(it.finding, site))))
    }
}
