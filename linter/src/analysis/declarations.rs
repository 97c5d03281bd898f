//! Declarations that are too narrow for what their names say, whatever the code does with them.

use super::meaning::{Basis, Meaning};
use super::resolve::Found;
use super::sites::Narrowing;
use super::value::Value;
use super::{Facts, Quantity};
use crate::Language;
use crate::library::calls::SERIALIZED_RECORDS;
use crate::library::vocabulary::Wording;
use crate::library::words::{last_segment, mentions};

impl<'a> Facts<'a> {
    /// Token ids in 16 bits, as one finding for the file, and sizes in serialized records.
    pub(super) fn narrow_declarations(&self) -> Vec<Narrowing> {
        let file = self.query.resolver.checked;
        if self.language() == Language::Python {
            return Vec::new();
        }
        let (mut sites, mut token_ids) = (Vec::new(), Vec::new());
        for record in &file.module.records {
            let is_serialized = record
                .attributes
                .iter()
                .any(|attribute| SERIALIZED_RECORDS.contains(&last_segment(attribute)));
            for field in &record.fields {
                let meaning =
                    self.query.name_meaning(&field.name).filter(|meaning| !meaning.is_guess());
                let Some((meaning, ty)) = meaning.zip(field.ty.as_ref()) else { continue };
                let is_size = meaning.is_large()
                    && meaning.quantity != Quantity::Steps
                    && !Wording::of(&field.name).is_limit();
                if meaning.quantity == Quantity::TokenId || (is_serialized && is_size) {
                    let site = self.declaration(
                        &self.query.field_type(Found { file, item: record }, field, &[]),
                        &field.name,
                        meaning,
                        field.span.to(ty.span),
                    );
                    if meaning.is_id() { &mut token_ids } else { &mut sites }.extend(site);
                }
            }
        }
        for function in self.functions.iter().filter(|function| !function.function.item.is_test) {
            for (param, value) in function.function.item.params.iter().zip(&function.params) {
                let meaning =
                    value.core().meaning.filter(|meaning| meaning.quantity == Quantity::TokenId);
                token_ids.extend(
                    meaning.and_then(|meaning| {
                        self.declaration(value, &param.name, meaning, param.span)
                    }),
                );
            }
        }
        token_ids.sort_by_key(|site| site.span);
        let further = token_ids.iter().skip(1).map(|site| site.span).collect();
        sites.extend(token_ids.into_iter().next().map(|first| Narrowing { further, ..first }));
        sites
    }

    fn declaration(
        &self,
        value: &Value<'a>,
        name: &str,
        meaning: Meaning,
        span: crate::Span,
    ) -> Option<Narrowing> {
        let core = value.core();
        // Eight bits are the bytes of a text, not its ids.
        let width = core.width.filter(|width| width.is_narrow() && width.bits() > 8)?;
        // One `token` in 16 bits is as often its half-precision activations.
        let is_meant = !meaning.is_id()
            || meaning.basis == Basis::Source
            || mentions(name, "tokens ids id idx index");
        (is_meant && meaning.reach(&self.query.assumptions.scale) > width.max()).then(|| {
            Narrowing {
                span,
                name: name.into(),
                storage: self.storage(
                    width,
                    None,
                    core.decided.filter(|decided| {
                        !decided.file.is_checked() || !span.contains(decided.span)
                    }),
                ),
                meaning,
                is_total: false,
                is_format_field: !meaning.is_id(),
                is_read: false,
                is_instance: false,
                is_doubtful: false,
                lookup: None,
                further: Vec::new(),
            }
        })
    }
}
