//! From drafts to sites: which reaches do not fit, how sure that is, and which share a cause.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::eval::drafts::NarrowingDraft;
use super::meaning::{Basis, Meaning};
use super::sites::{
    Budget, IdleWideningKind, Narrowing, Serialization, Storage, Total, Wrap, WrapKind,
};
use super::value::{DecidedBy, Decision, Value};
use super::width::{Library, Width};
use super::{Facts, Quantity, repairs};
use crate::library::numbers::spell;
use crate::library::vocabulary::Wording;
use crate::report::{Edit, Place};
use crate::{Language, Span};

/// Sites with equal causes make one finding: where the width was decided, and a name.
type Cause<'a> = (Place, &'a str);

impl<'a> Facts<'a> {
    pub(super) fn storage(
        &self,
        width: Width,
        library: Option<Library>,
        decided: Option<&Decision<'a>>,
    ) -> Storage {
        let language = self.language();
        let type_name = spell(language, library, width);
        let wide = if width.is_unsigned() && language != Language::Python {
            Width::U64
        } else {
            Width::I64
        };
        let can_widen = library != Some(Library::Jax) && !width.is_float();
        let edit = decided
            .filter(|decided| can_widen && decided.file.is_checked())
            .and_then(|decided| decided.widening);
        let is_unwritten = decided.is_some_and(|decided| decided.by == DecidedBy::LibraryDefault);
        let label = if is_unwritten {
            format!("{type_name} by default")
        } else {
            format!("{type_name} is decided here")
        };
        Storage {
            width,
            library,
            type_name,
            wide_name: spell(language, library, wide),
            decided: decided.map(|decided| (decided.file.place(decided.span), label)),
            is_unwritten,
            widening: edit
                .map(|(span, text)| Edit { span, text: text.into() })
                .into_iter()
                .collect(),
        }
    }

    fn storage_of(&self, value: &Value<'a>) -> Storage {
        self.storage(value.width.unwrap_or(Width::I32), value.library, value.decided)
    }

    pub(super) fn outgrows(&self, meaning: Meaning, width: Width) -> bool {
        meaning.reach(&self.query.assumptions.scale) > width.max()
    }

    pub fn totals(&self) -> Vec<Total> {
        let mut by_cause = BTreeMap::<Cause, Total>::new();
        for function in &self.functions {
            for draft in &function.drafts.totals {
                let (total, meaning) = (&draft.total, draft.meaning);
                let width = total.width.unwrap_or(Width::I32);
                if !self.outgrows(meaning, width)
                    || function.drafts.tested_names.contains(total.name)
                {
                    continue;
                }
                let is_boxed =
                    total.library.is_some() && total.trail.is_stored && meaning.is_count();
                let is_one_per_step = meaning.quantity == Quantity::Steps && width.bits() >= 32;
                let site = Total {
                    span: draft.span,
                    name: total.name.into(),
                    storage: self.storage_of(total),
                    meaning,
                    is_counter: is_boxed || draft.is_by_constant || width.is_float(),
                    is_by_constant: draft.is_by_constant,
                    is_doubtful: meaning.is_guess()
                        || total.width.is_none()
                        || is_one_per_step
                        || function.drafts.ordered_names.contains(total.name),
                    further: Vec::new(),
                };
                let is_declared = |decided: &&Decision| decided.by != DecidedBy::Cast;
                let place = total
                    .decided
                    .filter(is_declared)
                    .map_or(function.function.item.span.into(), |decided| {
                        decided.file.place(decided.span)
                    });
                let known = by_cause.entry((place, total.name)).or_insert_with(|| {
                    let mut first = site.clone();
                    first.storage.widening.extend(
                        total
                            .decided
                            .and_then(|field| repairs::widen_rust_field(self, field, width))
                            .into_iter()
                            .flatten(),
                    );
                    first
                });
                if known.is_doubtful && !site.is_doubtful {
                    *known = Total {
                        storage: known.storage.clone(),
                        further: [&known.further[..], &[known.span]].concat(),
                        ..site
                    };
                } else if known.span != site.span {
                    known.further.push(site.span);
                }
            }
        }
        by_cause.into_values().collect()
    }

    pub fn narrowings(&self) -> Vec<Narrowing> {
        let of_totals: FxHashSet<_> = self
            .functions
            .iter()
            .flat_map(|function| &function.drafts.totals)
            .filter_map(|draft| draft.total.decided)
            .map(|decided| decided.span)
            .collect();
        let mut by_cause = BTreeMap::<Cause, Narrowing>::new();
        for function in &self.functions {
            for draft in &function.drafts.narrowings {
                let Some(site) = self.narrowing(draft) else { continue };
                let cause = match draft.to.decided {
                    Some(decided) if of_totals.contains(&decided.span) => continue,
                    Some(decided) if decided.by == DecidedBy::Local => {
                        (function.function.item.span.into(), site.meaning.noun())
                    }
                    Some(decided) if decided.by != DecidedBy::Cast => {
                        (decided.file.place(decided.span), "")
                    }
                    _ => (Span::default().into(), self.text_of(draft.span)),
                };
                let known = by_cause.entry(cause).or_insert_with(|| site.clone());
                if known.is_doubtful && !site.is_doubtful {
                    *known = Narrowing { further: vec![], ..site };
                } else if known.span != site.span && known.is_doubtful == site.is_doubtful {
                    known.further.push(site.span);
                }
            }
        }
        by_cause.into_values().chain(self.narrow_declarations()).collect()
    }

    fn narrowing(&self, draft: &NarrowingDraft<'a>) -> Option<Narrowing> {
        let (meaning, width) = (draft.meaning?, draft.to.width?);
        let is_python = self.language() == Language::Python;
        let is_short = meaning.halvings > 0 && !draft.is_format_field;
        let is_blank = draft.is_read && !draft.is_format_field;
        let is_ruled_out = draft.is_absorbed
            || !self.outgrows(meaning, width)
            || (draft.is_limit_tested && (is_python || meaning.is_id()))
            || (width.bits() == 8 && !meaning.is_id())
            || (width.is_float()
                && (!meaning.is_count() || (meaning.is_guess() && !meaning.is_lasting)))
            || (is_blank && !(meaning.is_id() || (meaning.is_count() && meaning.is_lasting)))
            || (draft.is_read && draft.is_format_field && !meaning.is_large());
        if is_ruled_out {
            return None;
        }
        let is_cast = draft.to.decided.is_some_and(|decided| decided.by == DecidedBy::Cast);
        // C converts in passing, and most of what it calls bytes are those of some small part.
        let is_part = self.language() == Language::Cpp
            && !is_cast
            && meaning.quantity == Quantity::Bytes
            && meaning.basis == Basis::Name
            && ![draft.from.name, draft.destination]
                .iter()
                .any(|name| Wording::of(name).is_whole());
        // A reader has no choice of width, so only a position in a file is worth a word.
        let is_given = draft.is_read
            && draft.is_format_field
            && !Wording::of(draft.destination).is_index()
            && !Wording::of(draft.destination).is_whole();
        let is_doubtful = meaning.is_guess()
            || is_part
            || is_given
            || draft.is_limit_tested
            || is_short
            || !(meaning.is_large() || meaning.is_id())
            || (is_blank && meaning.is_id())
            || (meaning.quantity == Quantity::Steps && (width.bits() >= 32 || width.is_float()));
        let is_telling = |name: &&str| {
            self.query.name_meaning(name).is_some_and(|named| named.quantity == meaning.quantity)
        };
        let names = [draft.from.name, draft.destination];
        Some(Narrowing {
            span: draft.span,
            name: names.into_iter().find(is_telling).unwrap_or("").into(),
            storage: self.storage_of(&draft.to),
            meaning,
            is_total: draft.from.trail.is_total,
            is_format_field: draft.is_format_field,
            is_read: draft.is_read,
            is_instance: names.iter().any(|name| Wording::of(name).is_instance()),
            is_doubtful,
            lookup: draft.lookup,
            further: Vec::new(),
        })
    }

    pub(super) fn text_of(&self, span: Span) -> &'a str {
        self.query.text.get(span.range()).unwrap_or("")
    }

    pub fn serializations(&self) -> Vec<Serialization> {
        let mut sites = Vec::<Serialization>::new();
        let mut drafts: Vec<_> =
            self.functions.iter().flat_map(|function| &function.drafts.serializations).collect();
        drafts.sort_by_key(|draft| draft.serializer.works_from().is_some());
        let mut reported = FxHashSet::default();
        for draft in drafts {
            let unsigned = draft.unsigned;
            let oldest = self.query.assumptions.oldest_torch;
            let is_supported = draft
                .serializer
                .works_from()
                .zip(oldest)
                .is_some_and(|(mended, oldest)| oldest >= mended);
            if is_supported || !reported.insert(unsigned.decided.file.place(unsigned.decided.span))
            {
                continue;
            }
            let tensor =
                self.storage(unsigned.width, Some(unsigned.library), Some(unsigned.decided));
            match sites.last_mut().filter(|site| site.sink == draft.span) {
                Some(site) => site.tensors.push(tensor),
                None => sites.push(Serialization {
                    sink: draft.span,
                    serializer: draft.serializer,
                    tensors: vec![tensor],
                    needs_older_torch: draft.serializer.works_from().is_some() && oldest.is_none(),
                }),
            }
        }
        sites
    }

    pub fn wraps(&self) -> Vec<Wrap> {
        let drafts = self.functions.iter().flat_map(|function| {
            function.drafts.wraps.iter().filter(|draft| {
                draft.kind != WrapKind::Difference
                    || !function.drafts.compared.contains(&draft.names)
            })
        });
        drafts
            .map(|draft| Wrap {
                span: draft.span,
                kind: draft.kind,
                storage: self.storage_of(&draft.unsigned),
                is_doubtful: draft.is_guess,
            })
            .collect()
    }

    /// Widenings that do nothing.
    pub fn idle_widenings(&self) -> Vec<(Span, IdleWideningKind)> {
        let mut sites: Vec<_> = self
            .functions
            .iter()
            .flat_map(|function| &function.drafts.idle_widenings)
            .copied()
            .collect();
        // A file that turns x64 on, or asks whether it is, knows of the matter.
        if self.query.text.contains("enable_x64") {
            sites.retain(|(_, kind)| *kind != IdleWideningKind::JaxWithoutX64);
        }
        sites.sort_unstable();
        sites.dedup();
        sites
    }

    pub fn budgets(&self) -> Vec<Budget> {
        let drafts = self.functions.iter().flat_map(|function| &function.drafts.budgets);
        drafts
            .map(|(span, borrowed)| Budget { span: *span, borrowed: (*borrowed).into() })
            .collect()
    }
}
