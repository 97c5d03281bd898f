//! What a project tells the analysis about itself.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assumptions {
    pub scale: Scale,
    /// The oldest supported release, as major and minor. `None` stands for the current one.
    pub oldest_torch: Option<(u32, u32)>,
    pub oldest_numpy: Option<(u32, u32)>,
    pub jax_x64: bool,
    /// The project's own names, with what each counts.
    pub names: BTreeMap<String, Quantity>,
    /// Functions that sleep, park or block.
    pub backoff_functions: Vec<String>,
    /// Functions that return their argument in 64 bits.
    pub widening_functions: Vec<String>,
}

/// The largest sizes that the project's work plausibly reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub bytes: u64,
    pub tensor_elements: u64,
    pub samples: u64,
    pub tokens: u64,
    pub steps: u64,
    pub vocabulary: u64,
    pub classes: u64,
    pub batch_tokens: u64,
    pub dimension: u64,
    pub embedding_rows: u64,
    pub pointer_width: u8,
}

impl Default for Scale {
    fn default() -> Self {
        Self {
            bytes: 1 << 40,
            tensor_elements: 1 << 35,
            samples: 10_u64.pow(11),
            tokens: 10_u64.pow(14),
            steps: 10_u64.pow(8),
            vocabulary: 1 << 20,
            classes: 1 << 16,
            batch_tokens: 1 << 22,
            dimension: 1 << 20,
            embedding_rows: 1 << 40,
            pointer_width: 64,
        }
    }
}

/// What an integer counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Quantity {
    /// A byte size or a file offset.
    Bytes,
    /// Elements of a tensor, or an offset into one.
    Elements,
    /// Samples or rows over a run or a dataset.
    Samples,
    /// Tokens over a run or a dataset.
    Tokens,
    /// Optimiser steps.
    Steps,
    /// Tokens or rows of one batch.
    BatchTokens,
    /// The length of one axis.
    Dimension,
    /// An index into a vocabulary.
    TokenId,
    /// A class label or an instance number.
    ClassId,
    /// A hashed or categorical id.
    EmbeddingId,
    /// Devices, layers, heads and the like.
    Small,
}
