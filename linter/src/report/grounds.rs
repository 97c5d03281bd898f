//! What a check knows of a file's findings beyond the fields of a `Diagnostic`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Diagnostic, Location, Site};
use crate::Span;
use crate::domain::formula::Formula;

/// How large a value gets, and what speaks for and against its being a hazard.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Grounds {
    /// `None` where none is known, as for a wait.
    pub size: Option<Formula>,
    /// What speaks for it comes first.
    pub evidence: Vec<LocatedEvidence>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocatedEvidence {
    /// Such as `whole-tensor`.
    pub kind: &'static str,
    pub message: &'static str,
    pub is_against: bool,
    pub location: Location,
}

/// What goes with one `FileReport`.
#[derive(Debug, Default)]
pub struct Details {
    /// The findings that were left out only for their confidence. Tests are not searched for those.
    pub left_out: Vec<Diagnostic>,
    /// In source order. Only `Project::forecast` and `Project::explain` give any.
    pub sites: Vec<Site>,
    /// The kernel languages in the file that widthlint does not read, such as `CuTe DSL`. Only
    /// those two give any.
    pub unread_kernels: Vec<&'static str>,
    /// By each site, since a finding moves on when its first site is accepted.
    grounds: BTreeMap<(Span, &'static str), Arc<Grounds>>,
}

impl Details {
    /// Those of one of the file's findings. `None` if its rule weighs no evidence.
    pub fn grounds(&self, finding: &Diagnostic) -> Option<&Grounds> {
        self.grounds.get(&(finding.location.span, finding.rule.name)).map(Arc::as_ref)
    }

    pub(crate) fn add(&mut self, finding: &Diagnostic, grounds: Grounds) {
        let (grounds, rule) = (Arc::new(grounds), finding.rule.name);
        for site in finding.sites().skip(1) {
            self.grounds.entry((site.span, rule)).or_insert_with(|| grounds.clone());
        }
        self.grounds.insert((finding.location.span, rule), grounds);
    }
}
