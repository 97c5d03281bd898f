//! Hazards in the shapes of the first release, for code that was written against those.

pub mod kernels;
pub mod sites;

use self::sites::{Narrowing, Product, Total};
use super::Facts;
use super::hazard::{Hazard, HazardKind, Remedy, Step};
use crate::Span;
use crate::report::Confidence;

impl Hazard {
    fn further_spans(&self) -> Vec<Span> {
        self.further.iter().map(|(span, _)| *span).collect()
    }

    fn span_of(&self, evidence: &str) -> Option<Span> {
        self.shows(evidence).filter(|place| place.file.is_none()).map(|place| place.span)
    }
}

/// These leave out the hazards of which it is not known what they count. `hazards` has them all.
impl Facts<'_> {
    fn on_the_host(&self, steps: &[Step]) -> impl Iterator<Item = &Hazard> {
        self.hazards()
            .iter()
            .filter(|it| it.kind != HazardKind::KernelOffset && steps.contains(&it.step))
    }

    pub fn totals(&self) -> Vec<Total> {
        let view = |it: &Hazard| {
            Some(Total {
                span: it.span,
                name: it.name.clone(),
                storage: it.storage.clone(),
                meaning: it.meaning?,
                is_counter: it.kind == HazardKind::Counter,
                is_by_constant: it.is_by_constant,
                is_doubtful: it.confidence == Confidence::Possible,
                further: it.further_spans(),
            })
        };
        self.on_the_host(&[Step::Total]).filter_map(view).collect()
    }

    pub fn narrowings(&self) -> Vec<Narrowing> {
        let view = |it: &Hazard| {
            Some(Narrowing {
                span: it.span,
                name: it.name.clone(),
                storage: it.storage.clone(),
                meaning: it.meaning?,
                is_total: it.is_total,
                is_format_field: it.kind == HazardKind::FormatField,
                is_read: it.step == Step::Read,
                is_instance: it.is_instance,
                is_doubtful: it.confidence == Confidence::Possible,
                lookup: it.span_of("lookup"),
                further: it.further_spans(),
            })
        };
        self.on_the_host(&[Step::Narrowing, Step::Read, Step::Blank, Step::Declaration])
            .filter_map(view)
            .collect()
    }

    pub fn products(&self) -> Vec<Product> {
        let view = |it: &Hazard| {
            Some(Product {
                span: it.span,
                storage: it.storage.clone(),
                meaning: it.meaning?,
                constant: it.constant,
                is_rounding: it.step == Step::Sum,
                is_platform_default: it.shows("old-platform").is_some(),
                is_doubtful: it.confidence == Confidence::Possible,
                widened: it.span_of("widened-late"),
                widening: match &it.remedy {
                    Remedy::Operands(edits) => edits.clone(),
                    _ => Vec::new(),
                },
                further: it.further_spans(),
            })
        };
        self.on_the_host(&[Step::Product, Step::Sum]).filter_map(view).collect()
    }
}
