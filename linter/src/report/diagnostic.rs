//! A finding as people see it: with its rule, and with places that know their file.

use std::sync::Arc;

use super::{Confidence, Fix, Position, Role, Rule, Source};
use crate::Span;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub confidence: Confidence,
    pub message: String,
    pub help: String,
    /// A few words to print beside the main place.
    pub label: String,
    /// The main place, always in the checked file.
    pub location: Location,
    /// The most useful first.
    pub related: Vec<RelatedLocation>,
    /// Its edits are in `location.source`.
    pub fix: Option<Fix>,
    /// Set only when a project is asked for everything.
    pub hidden_by: Option<HiddenBy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HiddenBy {
    Suppression,
    Baseline,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
    /// The function around a place in the checked file, as `Owner.name`.
    pub function: Option<String>,
}

#[derive(Clone, Debug)]
pub struct RelatedLocation {
    pub role: Role,
    pub location: Location,
    pub message: String,
}

impl Location {
    pub fn start(&self) -> Position {
        self.source.position(self.span.start)
    }

    /// Whether both start on the same line of the same file.
    pub fn shares_line(&self, other: &Self) -> bool {
        let line = |it: &Self| it.source.line_span(it.span.start);
        self.source.path() == other.source.path() && line(self) == line(other)
    }

    /// Just past the last character.
    pub fn end(&self) -> Position {
        self.source.position(self.span.end)
    }
}

impl Diagnostic {
    /// The main place, then the further sites in the same file.
    pub fn sites(&self) -> impl Iterator<Item = &Location> {
        let further = self.related.iter().filter(|related| self.is_site(related));
        std::iter::once(&self.location).chain(further.map(|related| &related.location))
    }

    /// The related places that are in the same file.
    pub(super) fn related_here(&self) -> impl Iterator<Item = &RelatedLocation> {
        self.related.iter().filter(|it| Arc::ptr_eq(&it.location.source, &self.location.source))
    }

    fn is_site(&self, related: &RelatedLocation) -> bool {
        related.role == Role::Site && Arc::ptr_eq(&related.location.source, &self.location.source)
    }

    /// Drops the sites that are covered, and moves to the first one left. With none left it stays
    /// as it was, hidden.
    pub(crate) fn cover(&mut self, by: HiddenBy, is_covered: impl Fn(Span) -> bool) {
        if self.sites().all(|site| is_covered(site.span)) {
            self.hidden_by = Some(by);
            return;
        }
        let mut related = std::mem::take(&mut self.related);
        related.retain(|other| !(self.is_site(other) && is_covered(other.location.span)));
        if is_covered(self.location.span)
            && let Some(first) = related.iter().position(|other| self.is_site(other))
        {
            let site = related.remove(first);
            (self.location, self.label) = (site.location, site.message);
        }
        self.related = related;
    }

    /// Puts one file's diagnostics in the order of the output.
    pub(crate) fn sort(diagnostics: &mut [Self]) {
        diagnostics.sort_by(|a, b| {
            let place = |it: &Self| (it.location.span, it.rule.name);
            place(a).cmp(&place(b)).then_with(|| a.message.cmp(&b.message))
        });
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}
