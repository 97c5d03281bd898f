//! Gives each place of a finding its file and its function.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Project;
use crate::Span;
use crate::ir::{Function, FunctionRole, Module};
use crate::report::{
    Diagnostic, Finding, Location, Nesting, Place, Related, RelatedLocation, Rule, Source,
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
