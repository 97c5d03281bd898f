//! Mere rows and columns are the model's tokens and width only in a tensor of its activations.

use super::estimate::{Estimate, Factor};
use super::{Sign, Sizer, Verdict};
use crate::analysis::candidates::{Sinks, Step};
use crate::domain::Measure::*;
use crate::domain::measure::Basis;
use crate::library::kernels::{names_activations, names_logits};
use crate::library::layers::Layer;
use crate::library::vocabulary::Wording;
use crate::library::words::{mentions, split};

pub(super) const HIDDEN_WORDS: &str = "hidden embd embed embedding dmodel";
const TOKEN_WORDS: &str = "token tokens tok seq seqlen bos batch";

impl<'a> Sizer<'_, 'a> {
    /// Leaves unknown what only the usual layout of a matrix speaks for, anywhere else.
    pub(super) fn as_in_layer(&self, mut all: Estimate<'a>, verdict: &Verdict<'a>) -> Estimate<'a> {
        let has_other_rows = has_other_rows(&all, verdict);
        let is_in_activations = !has_other_rows && is_in_activations(&all, verdict);
        let has_width = all.dimensions().any(|it| match it.measure {
            Hidden | Intermediate | Vocabulary | Heads | Experts => {
                verdict.candidate.is_device || !is_columns(it)
            }
            _ => false,
        });
        let is_grid = matches!(verdict.candidate.step, Step::Grid(_));
        // On the host, rows are as often those of a block of a matrix.
        let is_of_layer =
            (verdict.candidate.is_device || verdict.layer.is_some()) && all.only().is_none();
        let has_tokens = (is_in_activations && is_of_layer)
            || (!has_other_rows && (has_width || (is_grid && !verdict.has(Sign::Decoding))));
        let addresses = verdict.candidate.uses().addresses;
        let is_packed = verdict.has(Sign::VectorPointer)
            || addresses
                .iter()
                .map(|it| it.tensor)
                .chain(all.dimensions().map(|it| it.name))
                .any(|it| mentions(it, "qkv"));
        // A head's width without the heads is a sign that they were taken for something else.
        let lacks_heads = all.has(HeadDim) && !all.has(Heads);
        let has_scores = self.query.dialect.is_dynamic && all.has(Sequence) && all.has(BatchTokens);
        let has_logits = verdict.layer == Some(Layer::Rowwise(Vocabulary))
            || addresses.iter().any(|it| names_logits(it.tensor));
        // `offs_n * stride_cn` runs along the columns of a matrix.
        let is_column_term = all.dimensions().any(|it| it.stride.ends_with('n'))
            && all
                .dimensions()
                .any(|it| it.is_index && it.name.starts_with('N') && it.of.is_empty());
        for factor in all.factors.iter_mut().filter(|it| it.basis < Basis::Origin) {
            let is_sound = match factor.measure {
                _ if verdict.is_tried && (is_rows(factor) || is_columns(factor)) => false,
                BatchTokens if has_other_rows && factor.is_index => false,
                BatchTokens if lacks_heads && !is_named_tokens(factor) => false,
                // The stride of scores may pass 32 bits by itself, and then Triton widens it.
                Sequence if has_scores => false,
                Heads if is_only_third_axis(factor) => false,
                BatchTokens if is_rows(factor) => has_tokens,
                // Attention's `V` is the width of a value.
                Vocabulary if is_columns(factor) => {
                    is_in_activations && (has_logits || factor.name != "V")
                }
                Hidden if is_columns(factor) => {
                    is_in_activations && may_be_a_row(factor) && !is_column_term && !is_packed
                }
                Heads => !mentions(factor.name, "groups ngroups"),
                _ => true,
            };
            if !is_sound {
                let name = if factor.name.is_empty() && factor.measure != BatchTokens {
                    factor.stride
                } else {
                    factor.name
                };
                *factor = Factor { name, basis: Basis::Nothing, ..*factor };
            } else if let Some(Layer::Rowwise(width)) = verdict.layer
                && factor.measure == Hidden
                && is_columns(factor)
            {
                *factor = self.rekind(*factor, width, factor.basis);
            }
        }
        all
    }
}

fn is_rows(it: &Factor) -> bool {
    it.measure == BatchTokens
        && !mentions(it.name, TOKEN_WORDS)
        && !it.name.contains(" * ")
        && it.stride.is_empty()
}

fn is_named_tokens(it: &Factor) -> bool {
    mentions(it.name, TOKEN_WORDS) && !it.name.contains(" * ")
}

/// It is taken for the heads by its place in a shape, and is called something else.
fn is_only_third_axis(it: &Factor) -> bool {
    let is_axis = it.basis == Basis::Guess && !it.of.is_empty() && it.stride.is_empty();
    is_axis && !it.name.is_empty() && !it.name.contains(['h', 'H'])
}

fn is_columns(it: &Factor) -> bool {
    match it.measure {
        Hidden => it.basis < Basis::Origin && !mentions(it.name, HIDDEN_WORDS),
        measure => measure == Vocabulary && it.basis == Basis::Guess,
    }
}

/// A width with a name of its own is that of something else.
fn may_be_a_row(it: &Factor) -> bool {
    !it.stride.is_empty()
        || it.basis == Basis::Name
        || split(it.name).all(|word| word.len() == 1)
        || mentions(it.name, "stride dim size cols")
}

/// Of the tensors that it points into, or the one whose width it has.
fn is_named_so(all: &Estimate, verdict: &Verdict, test: fn(Wording) -> bool) -> bool {
    let addresses = verdict.candidate.uses().addresses;
    all.dimensions().any(|it| is_columns(it) && test(Wording::of(it.of)))
        || (!addresses.is_empty() && addresses.iter().all(|it| test(Wording::of(it.tensor))))
}

fn has_other_rows(all: &Estimate, verdict: &Verdict) -> bool {
    matches!(verdict.layer, Some(Layer::Packing | Layer::Ragged | Layer::Spatial))
        || is_named_so(all, verdict, Wording::is_weights)
        || verdict.has_any(&[Sign::NamedConstant, Sign::Accessor])
        || (verdict.has(Sign::Ungrounded) && verdict.estimate.basis() < Basis::Name)
        || (verdict.candidate.uses().sinks.has(Sinks::BESIDE_WIDE)
            && !verdict.has(Sign::MainTensor))
        || (verdict.has(Sign::InnerTerm) && verdict.estimate.basis() < Basis::Name)
}

fn is_in_activations(all: &Estimate, verdict: &Verdict) -> bool {
    match verdict.layer {
        _ if is_named_so(all, verdict, Wording::is_metadata) => false,
        Some(Layer::Rowwise(_)) => true,
        Some(Layer::Routing) => false,
        // Attention's logits are its scores.
        Some(Layer::Attention) if all.has(Vocabulary) => false,
        _ => {
            let mut tensors = verdict.candidate.uses().addresses.iter().map(|it| it.tensor);
            tensors.any(|it| names_activations(it) || names_logits(it))
        }
    }
}
