//! Reads the dimensions of an offset by each other, and by the tensor that it points into.

use super::estimate::{Estimate, Factor};
use super::{Sign, Sizer, Verdict};
use crate::analysis::candidates::Address;
use crate::domain::Measure::{self, *};
use crate::domain::measure::Basis;
use crate::library::kernels::{axes_of_stride, axes_per_token, names_activations, names_logits};
use crate::library::layers::Layer;
use crate::library::words::mentions;

const BATCH_NAMES: &str = "B Z b bs batch batch_size";
const HEADS_NAMES: &str = "H h Hg HV HQ";

/// A smaller divisor is more often the width of a vector.
const SMALLEST_TILE: f64 = 16.0;

impl<'a> Sizer<'_, 'a> {
    /// The second axis of four is taken for the sequence, but one that is called `H` holds heads.
    fn part_heads(&self, all: &mut Estimate<'a>) {
        if !all.has(Heads)
            && let Some(both) =
                all.take(|it| it.measure == BatchTokens && it.name.ends_with(" * H"))
        {
            let batch = both.name.trim_end_matches(" * H");
            all.factors.push(Factor { name: batch, ..self.rekind(both, Batch, both.basis) });
            all.factors.push(Factor {
                name: "H",
                is_index: false,
                ..self.rekind(both, Heads, both.basis)
            });
        }
    }

    pub(super) fn as_grid(&self, mut all: Estimate<'a>) -> Estimate<'a> {
        self.part_heads(&mut all);
        // The first axis of a tensor is not its tokens if it is called `B`.
        self.read(&mut all, Batch, |it| it.basis <= Basis::Guess && is_named(it, BATCH_NAMES));
        // A table of sequences' lengths has an entry for each of them.
        self.read(&mut all, Batch, |it| it.measure == Sequence && mentions(it.of, "seqlens"));
        // Kernels for linear attention have a block for each of `N` sequences and `H` heads.
        if all.dimensions().any(|it| is_named(it, HEADS_NAMES)) {
            self.read(&mut all, Batch, |it| it.name == "N");
        }
        // Here, blocks are those of the launch, and no pages of a cache.
        self.read(&mut all, Blocks, |it| it.measure == Pages && mentions(it.name, "blocks"));
        self.read(&mut all, Channels, |it| it.measure == Sequence && it.name == "C");
        let has_batch = all.has(Batch);
        self.read(&mut all, Heads, |it| {
            (has_batch || matches!(it.measure, BatchTokens | Sequence)) && is_named(it, HEADS_NAMES)
        });
        all
    }

    pub(super) fn as_offset(&self, mut all: Estimate<'a>, verdict: &Verdict) -> Estimate<'a> {
        let addresses = verdict.candidate.uses().addresses;
        join_tiles(&mut all);
        self.part_heads(&mut all);
        self.read_axes(&mut all);
        if addresses.is_empty() {
            return all;
        }
        if addresses.iter().any(|it| names_logits(it.tensor)) && all.has(BatchTokens) {
            self.read(&mut all, Vocabulary, |it| is_named(it, "d D N"));
        }
        let is_of_activations = addresses.iter().any(|it| names_activations(it.tensor));
        // Only rows are multiplied by nothing but the width of a row.
        let is_width = |it: &&Factor| matches!(it.measure, Hidden | Vocabulary | Heads | HeadDim);
        let others = all.factors.len() - all.dimensions().filter(is_width).count();
        let is_row = all.has(Hidden) || all.has(Vocabulary) || all.has(Heads);
        if is_of_activations && is_row && others == 1 {
            self.read(&mut all, BatchTokens, |it| {
                it.is_index && matches!(it.measure, Unknown | Blocks | Length)
            });
            all.marks.is_loaded = false;
        }
        // And only sequences by the length of one, and the width of its rows.
        if is_of_activations && is_row && others == 2 && all.has(Sequence) && !all.has(BatchTokens)
        {
            self.read(&mut all, Batch, |it| it.is_index && matches!(it.measure, Unknown | Blocks));
            all = self.settled(all);
        }
        if !all.has(Experts) {
            self.read_stride(&mut all, addresses, is_of_activations);
        }
        self.whole_tensor(&all, verdict).unwrap_or(all)
    }

    /// By the conventions of `[batch, sequence, heads, width]` and `[rows, width]`.
    fn read_axes(&self, all: &mut Estimate<'a>) {
        let is_open = |it: &Factor, names| it.measure.key().is_none() && is_named(it, names);
        if all.has(Batch) && !all.has(BatchTokens) {
            let has_heads = all.has(Heads);
            self.read(all, Sequence, |it| {
                let is_length = mentions(it.name, "len length") && mentions(it.name, "q k kv");
                (it.measure.key().is_none() && is_length) || (has_heads && is_named(it, "N S T"))
            });
        }
        if all.has(Sequence) && !all.has(BatchTokens) {
            self.read(all, Batch, |it| is_open(it, BATCH_NAMES));
            *all = self.settled(all.clone());
        }
        let has_rows = all.has(BatchTokens) || all.has(Sequence);
        if has_rows {
            // Kernels for linear attention call a sequence's start `bos`, and their heads `H`.
            let has_head_width = all.has(HeadDim) || all.dimensions().any(|it| it.name == "bos");
            self.read(all, Heads, |it| {
                is_named(it, HEADS_NAMES) && (it.measure.key().is_none() || has_head_width)
            });
        }
        if all.has(Heads) {
            self.read(all, HeadDim, |it| {
                is_named(it, "D K V K_DIM V_DIM d dim D_k D_v d_k d_v")
                    || (mentions(it.name, "head") && mentions(it.name, "size"))
                    || (it.axis.is_none() && mentions(it.name, "hidden"))
            });
        } else if has_rows {
            self.read(all, Hidden, |it| is_open(it, "C N row_length"));
        }
    }

    /// An outer stride is the model's width only in a tensor of activations.
    fn read_stride(&self, all: &mut Estimate<'a>, addresses: &[Address], is_of_activations: bool) {
        let is_guessed =
            |it: &Factor| it.axis.is_some() && it.measure == Hidden && it.basis == Basis::Guess;
        let Some(stride) = all.take(is_guessed) else { return };
        let is_per_sequence = stride.axis == Some(Batch);
        // The tensor that the stride is taken from says more than one that shares its offset.
        let mut tensors = std::iter::once(stride.of).chain(addresses.iter().map(|it| it.tensor));
        let axes = tensors.find_map(axes_per_token).or(axes_of_stride(stride.stride));
        let is_inner =
            stride.stride.ends_with(|last| matches!(last, '1'..='9')) && all.basis() < Basis::Name;
        if let Some(axes) = axes.filter(|_| is_per_sequence) {
            all.factors.extend(axes.iter().map(|axis| self.rekind(stride, *axis, Basis::Guess)));
            all.marks.is_loaded = false;
        } else if is_of_activations && axes.is_none() && !is_inner {
            all.factors.push(stride);
        } else {
            // The sequence was only taken to be a part of the stride.
            if is_per_sequence && let Some(rows) = all.take(|it| it.measure == BatchTokens) {
                all.factors.push(self.rekind(rows, Batch, rows.basis));
            }
            all.factors.push(Factor { name: stride.stride, basis: Basis::Nothing, ..stride });
        }
    }

    /// An offset that runs over every axis of a tensor ends at its count of elements.
    fn whole_tensor(&self, all: &Estimate<'a>, verdict: &Verdict) -> Option<Estimate<'a>> {
        let addresses = verdict.candidate.uses().addresses;
        let has = |words| all.dimensions().any(|it| mentions(it.name, words));
        let is_of_images = (all.has(Batch) && has("height") && has("width"))
            || (all.has(Channels) && (has("spatial") || all.has(Batch)))
            || (verdict.layer == Some(Layer::Spatial)
                && (all.has(Batch) || all.has(BatchTokens))
                && !verdict.has(Sign::InnerTerm));
        // No offset passes that count, so more factors cannot take it further.
        let is_beyond_count = all.has(Elements)
            && all.only().is_none()
            && all.factors.iter().all(|it| !it.is_divisor);
        let is_of_pool = all.has(Pages)
            && addresses.iter().any(|it| mentions(it.tensor, "cache kcache vcache pool"));
        // Each thread of a flat index has one element.
        let is_flat = all.marks.is_flat && all.dimensions().any(|it| it.measure.key().is_none());
        let is_set = all.factors.iter().any(|it| self.query.given.symbol(it.name).is_some());
        let whole = Factor { is_index: true, ..self.factor(Elements, Basis::Guess) };
        ((is_of_images || is_beyond_count || is_of_pool || is_flat) && !is_set)
            .then(|| whole.into())
    }

    /// Takes one dimension that passes the test for this measure, unless another already is.
    fn read(&self, all: &mut Estimate<'a>, measure: Measure, test: impl Fn(&Factor) -> bool) {
        if !all.has(measure)
            && let Some(it) = all.take(|it| it.basis < Basis::Origin && test(it))
        {
            all.factors.push(self.rekind(it, measure, Basis::Guess));
        }
    }
}

/// The tiles of an axis, times the size of one, are that axis, whatever size the grid was made for.
fn join_tiles(all: &mut Estimate) {
    let is_tile = |it: &Factor| {
        let is_constant = it.basis <= Basis::Guess && !it.name.contains(char::is_lowercase);
        (it.measure == Tile || is_constant) && !it.is_index && mentions(it.name, "block")
    };
    if all.coefficient <= SMALLEST_TILE.recip() && all.take(is_tile).is_some() {
        all.coefficient = 1.0;
    }
}

fn is_named(factor: &Factor, names: &str) -> bool {
    names.split(' ').any(|name| name == factor.name)
}
