//! Gives each place of a finding its file and its function.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Project;
use crate::Span;
use crate::analysis::hazard::Evidence;
use crate::analysis::{Sighting, Support};
use crate::ir::{Function, FunctionRole, Module};
use crate::report::{
    Diagnostic, Finding, Grounds, LocatedEvidence, Location, Nesting, Place, Related,
    RelatedLocation, Rule, Showing, Site, Source,
};

pub(super) struct Locator<'a> {
    project: &'a Project,
    source: &'a Arc<Source>,
    functions: Nesting<&'a Function>,
    others: FxHashMap<Arc<Path>, Option<Arc<Source>>>,
}

impl<'a> Locator<'a> {
    pub fn new(project: &'a Project, source: &'a Arc<Source>, module: &'a Module) -> Self {
        let named = module.functions.iter().filter(|it| it.role != FunctionRole::Script);
        let functions = Nesting::new(named.map(|function| (function.span, function)));
        Self { project, source, functions, others: FxHashMap::default() }
    }

    pub fn diagnostic(&mut self, rule: &'static Rule, finding: Finding) -> Diagnostic {
        let Finding { confidence, message, help, span, label, related, fix } = finding;
        let location = self.here(span);
        let locate = |Related { role, place, message }| {
            Some(RelatedLocation { role, location: self.locate(place)?, message })
        };
        let related = related.into_iter().filter_map(locate).collect();
        Diagnostic {
            rule,
            confidence,
            message,
            help,
            label,
            location,
            related,
            fix,
            hidden_by: None,
        }
    }

    pub fn grounds(&mut self, Support { size, mut evidence }: Support) -> Grounds {
        evidence.sort_by_key(|it| it.is_against);
        let locate = |Evidence { kind, message, place, is_against }| {
            Some(LocatedEvidence { kind, message, is_against, location: self.locate(place)? })
        };
        Grounds { size, evidence: evidence.into_iter().filter_map(locate).collect() }
    }

    /// One that is not dismissed counts as merged, until it is found among the findings' sites.
    pub fn site(&mut self, it: Sighting) -> Site {
        Site {
            rule: it.rule,
            location: self.here(it.span),
            confidence: it.confidence,
            showing: it.dismissal.map_or(Showing::Merged, Showing::Dismissed),
            width: Some(it.width),
            decided: it.decided.and_then(|place| self.locate(place)),
            launch: it.launch.and_then(|place| self.locate(place)),
            grounds: self.grounds(it.support),
            callers: it.callers.into_iter().filter_map(|place| self.locate(place)).collect(),
            has_all_callers: it.has_all_callers,
        }
    }

    fn here(&self, span: Span) -> Location {
        let function = self.functions.innermost(span.start).map(|(_, it)| match &it.owner {
            Some(owner) => format!("{owner}.{}", it.name),
            None => it.name.to_string(),
        });
        Location { source: self.source.clone(), span, function }
    }

    /// Nothing if another file has gone or shrunk since it was summarised.
    fn locate(&mut self, Place { file, span }: Place) -> Option<Location> {
        let Some(path) = file.filter(|path| path != self.source.path()) else {
            return Some(self.here(span));
        };
        let read = || self.project.imported(&path).ok().map(Arc::new);
        let source = self.others.entry(path.clone()).or_insert_with(read).clone()?;
        source.text().get(span.range())?;
        Some(Location { source, span, function: None })
    }
}
