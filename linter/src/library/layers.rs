//! The kinds of kernel that models are made of, by the words of their names.

use super::{Table, words};
use crate::domain::Measure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    /// It reads or rearranges packed weights, or their scales.
    Packing,
    /// It picks experts or tokens, or moves them between ranks.
    Routing,
    Attention,
    /// It works on images or volumes.
    Spatial,
    /// Its rows are those of a table, or a share of the batch's.
    Ragged,
    /// It does the same to every token of a batch, whose rows have this width.
    Rowwise(Measure),
}

/// The first row that fits decides: `topk_softmax` routes.
const LAYERS: Table<Layer> = &[
    ("gptq awq marlin reconstruct pack repack unpack qlinear swizzle", Layer::Packing),
    (
        "topk router routing dispatch combine allreduce alltoall allgather comm permutation",
        Layer::Routing,
    ),
    ("conv convolution nhwc nchw voxel roi", Layer::Spatial),
    ("moe grouped jagged sparse gemv table", Layer::Ragged),
    ("swiglu geglu glu silu gelu", Layer::Rowwise(Measure::Intermediate)),
    ("entropy xentropy jsd kl", Layer::Rowwise(Measure::Vocabulary)),
    (
        "norm rms rmsnorm layernorm rope rotary embedding dropout softmax loss relu activation act \
         cast quantize elementwise",
        Layer::Rowwise(Measure::Hidden),
    ),
    ("attn attention mha fmha mla prefill varlen flash", Layer::Attention),
];

impl Layer {
    pub fn named(name: &str) -> Option<Self> {
        LAYERS.iter().find(|(known, _)| words::mentions(name, known)).map(|(_, layer)| *layer)
    }
}

pub(crate) fn names_sampling(name: &str) -> bool {
    words::mentions(name, "sampling beam penalty")
}

/// A detector pools a few hundred regions of each image.
pub(crate) fn names_regions(name: &str) -> bool {
    words::mentions(name, "roi rois roialign roipool prroi psroi")
}
