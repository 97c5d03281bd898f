//! Which narrow products of host code can overflow, and how sure that is.

use std::collections::BTreeMap;

use super::eval::Analysis;
use super::eval::drafts::ProductDraft;
use super::meaning::{Basis, Meaning};
use super::sites::Product;
use super::value::Value;
use super::{Facts, Quantity, Scale, repairs};
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

/// What a factor of unknown size is taken to reach.
const UNKNOWN_FACTOR: i128 = 1 << 16;
/// A factor that stays below this is no size of its own.
const SIZEABLE: i128 = 4096;

impl<'a> Facts<'a> {
    /// The products of one function make one finding, with the same products elsewhere in the file.
    pub fn products(&self) -> Vec<Product> {
        let mut sites = Vec::<Product>::new();
        let mut by_text = BTreeMap::<(&str, bool), usize>::new();
        for function in &self.functions {
            let mut of_function = [None; 2];
            // The longest product breaks first.
            let mut drafts: Vec<_> = function.drafts.products.iter().collect();
            drafts.sort_by_key(|draft| {
                std::cmp::Reverse(
                    draft.factors.iter().filter(|factor| !factor.is_constant()).count(),
                )
            });
            for site in drafts.into_iter().filter_map(|draft| self.product(function, draft)) {
                let own = &mut of_function[usize::from(site.is_doubtful)];
                let key = (self.text_of(site.span), site.is_doubtful);
                let at = *by_text
                    .entry(key)
                    .or_insert(own.filter(|_| site.constant.is_none()).unwrap_or(sites.len()));
                own.get_or_insert(at);
                match sites.get_mut(at) {
                    // A fix is offered only if it mends every site.
                    Some(first) if first.widening.is_empty() || site.widening.is_empty() => {
                        first.further.push(site.span);
                        first.widening.clear();
                    }
                    Some(first) => {
                        first.further.push(site.span);
                        first.widening.extend(site.widening);
                    }
                    None => sites.push(site),
                }
            }
        }
        sites
    }

    fn product(&self, function: &Analysis<'a>, draft: &ProductDraft<'a>) -> Option<Product> {
        let first = draft.factors.first()?;
        let by_name = self.query.name_meaning(draft.name).filter(|meaning| !meaning.is_guess());
        let mut meanings = draft.factors.iter().filter_map(known).chain(by_name);
        let is_bytes = meanings.any(|meaning| meaning.quantity == Quantity::Bytes);
        let meaning =
            Meaning::new(if is_bytes { Quantity::Bytes } else { Quantity::Elements }, Basis::Name);
        let is_size = draft.is_used_as_size
            || by_name.is_some_and(Meaning::is_large)
            || Wording::of(draft.name).is_size_or_address();
        let is_doubtful = if draft.constant.is_some() {
            // Unsigned constants wrap on purpose in hashes.
            (!draft.width.is_unsigned() || is_size || draft.widened.is_some()).then_some(false)?
        } else if !self.outgrows(meaning, draft.width) {
            return None;
        } else if draft.is_platform_default {
            self.query
                .assumptions
                .oldest_numpy
                .is_none_or(|(major, _)| major < 2)
                .then_some(true)?
        } else if by_name.is_some_and(|meaning| !meaning.is_large()) {
            return None;
        } else {
            !is_sure(
                draft,
                is_size,
                by_name.is_some_and(Meaning::is_large),
                &self.query.assumptions.scale,
            )? || draft.is_limit_tested
                || draft.is_rounding
        };
        Some(Product {
            span: function.body.span(draft.node),
            storage: self.storage(
                draft.width,
                first.library,
                draft.decided.filter(|_| !draft.is_platform_default),
            ),
            meaning,
            constant: draft.constant,
            is_rounding: draft.is_rounding,
            is_platform_default: draft.is_platform_default,
            is_doubtful,
            widened: draft.widened.map(|(node, _)| function.body.span(node)),
            widening: repairs::widen_factors(self, function, draft).unwrap_or_default(),
            further: Vec::new(),
        })
    }
}

fn known(factor: &Value) -> Option<Meaning> {
    factor.meaning.filter(|meaning| {
        !meaning.is_guess() && !factor.is_constant() && meaning.quantity != Quantity::Steps
    })
}

fn reach_of(factor: &Value, scale: &Scale) -> i128 {
    let plausible = known(factor).map_or(UNKNOWN_FACTOR, |meaning| meaning.reach(scale));
    factor.range.constant().unwrap_or(plausible.min(factor.range.high))
}

/// `None` if the product fits, or is no size at all.
fn is_sure(
    draft: &ProductDraft,
    is_size: bool,
    is_named_large: bool,
    scale: &Scale,
) -> Option<bool> {
    let is_of_batch = |factor: &&Value| {
        known(factor).is_some_and(|meaning| meaning.is_count() && !meaning.is_large())
    };
    let (of_batch, others): (Vec<_>, Vec<_>) = draft.factors.iter().partition(is_of_batch);
    // Samples times their length are still the tokens of one batch. Only a third count adds an axis.
    let counted = of_batch.iter().skip(usize::from(of_batch.len() > 1)).chain(&others);
    let reach = counted.clone().map(|factor| reach_of(factor, scale)).fold(1, i128::saturating_mul);
    let sizeable: Vec<_> = counted
        .filter(|factor| !factor.is_constant() && reach_of(factor, scale) > SIZEABLE)
        .collect();
    let meanings = || sizeable.iter().filter_map(|factor| known(factor));
    let is_widened = draft.widened.is_some();
    if reach <= draft.width.max() && !draft.is_rounding || !(is_size || is_widened) {
        return None;
    }
    // Whoever widens a product expects it to be big.
    let is_stated = is_widened && !draft.is_pointer_offset;
    let has_large = meanings().any(|meaning| {
        meaning.is_large()
            && if meaning.basis == Basis::Source { meaning.halvings == 0 } else { is_stated }
    });
    let has_position = sizeable.iter().any(|factor| Wording::of(factor.name).is_index());
    // A bare `dim` is as often that of a kernel or a tile as that of a tensor.
    let axes = sizeable
        .iter()
        .filter(|factor| known(factor).is_some() && !mentions(factor.name, "dim dims"))
        .count();
    let has_axes = axes >= 2 || (axes == 1 && meanings().count() >= 2 && !of_batch.is_empty());
    let has_tokens = meanings().any(|meaning| meaning.quantity == Quantity::Tokens);
    let is_activation =
        has_axes && (has_tokens || (!of_batch.is_empty() && draft.factors.len() >= 3));
    // One layer's weights stay far below 2^32.
    let is_weight_matrix = draft.width.is_unsigned()
        && draft.factors.len() == 2
        && draft.factors.iter().any(|factor| mentions(factor.name, "cols columns"));
    let is_stated = is_stated && !is_weight_matrix;
    let is_sure = has_large
        || (is_stated && has_axes && (is_size || Wording::of(draft.name).is_count()))
        || (is_named_large && meanings().count() >= 1 && sizeable.len() >= 2)
        || (is_size
            && is_stated
            && has_position
            && sizeable.len() >= 2
            && (meanings().count() >= 1 || Wording::of(draft.name).is_size_or_address()))
        || (is_size && is_activation);
    (is_sure || sizeable.len() >= 2 || meanings().any(Meaning::is_large)).then_some(is_sure)
}
