//! What the analysis tells beside its findings: their sizes and evidence, and the sites one by one.

use super::Facts;
use super::hazard::{Evidence, Formula, HazardKind};

use crate::Span;
use crate::report::{Confidence, Place};

#[derive(Clone, Debug, Default)]
pub(crate) struct Support {
    pub size: Option<Formula>,
    pub evidence: Vec<Evidence>,
}

/// Which sites a check also gives.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// Those that break, or would at a larger size.
    Forecast,
    /// Every narrow integer that overlaps the span.
    At(Span),
}

/// A `report::Site` before its places are looked up.
#[derive(Default)]
pub(crate) struct Sighting {
    pub rule: Option<&'static str>,
    pub span: Span,
    pub confidence: Option<Confidence>,
    /// Why it is shown at no confidence.
    pub dismissal: Option<String>,
    pub width: String,
    pub decided: Option<Place>,
    pub launch: Option<Place>,
    pub support: Support,
    pub callers: Vec<Place>,
    pub has_all_callers: bool,
}

impl HazardKind {
    pub(crate) fn rule(self) -> &'static str {
        match self {
            Self::Accumulator => "narrow-accumulator",
            Self::Counter => "narrow-counter",
            Self::Size => "truncated-size",
            Self::FormatField => "narrow-format-field",
            Self::Product => "narrow-product",
            Self::Id => "narrow-id",
            Self::KernelOffset => "kernel-offset",
            Self::Grid => "grid-limit",
        }
    }
}

impl Facts<'_> {
    /// That of the site from which a rule made its finding at `span`. `None` if it is not ranked.
    pub(super) fn support(&self, rule: &str, span: Span) -> Option<Support> {
        let evidence = match rule {
            "unbounded-spin" => {
                self.spins.get()?.iter().find(|it| it.site.span == span)?.evidence()
            }
            "unchecked-atomic" => {
                self.misuses.get()?.iter().find(|it| it.site.span == span)?.evidence()
            }
            _ => {
                let hazards = self.hazards.get()?;
                let from = &hazards[hazards.partition_point(|it| it.span < span)..];
                let mut here = from.iter().take_while(|it| it.span == span);
                let hazard = here.find(|it| it.kind.rule() == rule)?;
                let size = Some(hazard.size.clone()).filter(Formula::says_anything);
                return Some(Support { size, evidence: hazard.evidence.clone() });
            }
        };
        Some(Support { size: None, evidence })
    }
}
