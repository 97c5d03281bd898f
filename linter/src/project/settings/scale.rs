//! `[scale]`: the table as it is written, and the sizes that several tables add up to.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::model::Axes;
use super::values::{PointerWidth, Size};
use crate::analysis::Scale;
use crate::domain::Given;

/// The largest sizes that the project's work plausibly reaches.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub(in crate::project) struct ScaleTable {
    /// A Hugging Face config.json to read the model's axes from. Keys written here win over it.
    #[schemars(with = "Option<PathBuf>")]
    pub(super) model: Option<Spanned<PathBuf>>,
    /// What was read from `model`.
    #[serde(skip)]
    pub(super) axes: Axes,
    /// The model's hidden width.
    hidden: Option<Size>,
    /// The width of its feed-forward layers.
    intermediate: Option<Size>,
    /// Attention heads.
    heads: Option<Size>,
    /// The width of one attention head.
    head_dim: Option<Size>,
    /// The model's layers.
    layers: Option<Size>,
    /// The experts of one layer.
    experts: Option<Size>,
    /// The experts that each token is sent to.
    top_k: Option<Size>,
    /// The tokens of one sequence.
    sequence: Option<Size>,
    /// The sequences of one batch.
    batch: Option<Size>,
    /// A buffer, a file or a total. Default: 2^40.
    bytes: Option<Size>,
    /// The elements of one tensor, which caps every offset into it. Default: 2^35.
    pub(in crate::project) tensor_elements: Option<Size>,
    /// Samples or rows over a run or a dataset. Default: 10^11.
    samples: Option<Size>,
    /// Tokens over a run or a dataset. Default: 10^14.
    tokens: Option<Size>,
    /// Optimiser steps. Default: 10^8.
    steps: Option<Size>,
    /// The entries of a tokenizer's vocabulary. Default: 2^20.
    vocabulary: Option<Size>,
    /// Class labels. Default: 2^16.
    classes: Option<Size>,
    /// The tokens of one batch. Default: batch times sequence, or else 2^22.
    batch_tokens: Option<Size>,
    /// The length of one axis. Default: 2^20.
    dimension: Option<Size>,
    /// Hashed or categorical ids. Default: 2^40.
    embedding_rows: Option<Size>,
    /// The bits in usize and size_t. Default: 64.
    pointer_width: Option<PointerWidth>,
    /// The project's own dimensions, by their spelling in the code.
    symbols: Option<BTreeMap<String, Size>>,
}

impl ScaleTable {
    fn written(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let keys = [
            ("hidden", self.hidden),
            ("intermediate", self.intermediate),
            ("heads", self.heads),
            ("head-dim", self.head_dim),
            ("layers", self.layers),
            ("experts", self.experts),
            ("top-k", self.top_k),
            ("sequence", self.sequence),
            ("batch", self.batch),
            ("bytes", self.bytes),
            ("tensor-elements", self.tensor_elements),
            ("samples", self.samples),
            ("tokens", self.tokens),
            ("steps", self.steps),
            ("vocabulary", self.vocabulary),
            ("classes", self.classes),
            ("batch-tokens", self.batch_tokens),
            ("dimension", self.dimension),
            ("embedding-rows", self.embedding_rows),
            ("pointer-width", self.pointer_width.map(|bits| Size(bits.0.into()))),
        ];
        keys.into_iter().filter_map(|(key, size)| Some((key, size?.0)))
    }
}

/// A later table wins over an earlier one, and a table's own keys over its model.
pub(super) fn given<'a>(tables: impl IntoIterator<Item = &'a ScaleTable>) -> Given {
    let (mut given, mut model) = (Given::default(), &Axes::new());
    for table in tables {
        if table.model.is_some() {
            model = &table.axes;
            given.sizes.retain(|key, _| !model.contains_key(key));
        }
        given.sizes.extend(table.written());
        let symbols = table.symbols.iter().flatten();
        given.symbols.extend(symbols.map(|(name, size)| (name.clone(), size.0)));

        let has = |key| given.sizes.contains_key(key) || model.contains_key(key);
        let sets_a_factor = table.batch.or(table.sequence).is_some();
        if sets_a_factor && table.batch_tokens.is_none() && has("batch") && has("sequence") {
            given.sizes.remove("batch-tokens");
        }
    }
    for (&key, &size) in model {
        // The model gives the longest sequence that it can take, and a batch may hold less.
        let cap = given.size("batch-tokens").filter(|_| key == "sequence");
        given.sizes.entry(key).or_insert(size.min(cap.unwrap_or(size)));
    }
    if let Some((batch, sequence)) = given.size("batch").zip(given.size("sequence")) {
        given.sizes.entry("batch-tokens").or_insert(batch.saturating_mul(sequence));
    }
    given
}

/// The defaults, under what was given.
pub(super) fn scale(given: &Given) -> Scale {
    let (size, default) = (|key, default| given.size(key).unwrap_or(default), Scale::default());
    Scale {
        bytes: size("bytes", default.bytes),
        tensor_elements: size("tensor-elements", default.tensor_elements),
        samples: size("samples", default.samples),
        tokens: size("tokens", default.tokens),
        steps: size("steps", default.steps),
        vocabulary: size("vocabulary", default.vocabulary),
        classes: size("classes", default.classes),
        batch_tokens: size("batch-tokens", default.batch_tokens),
        dimension: size("dimension", default.dimension),
        embedding_rows: size("embedding-rows", default.embedding_rows),
        pointer_width: size("pointer-width", default.pointer_width.into()) as u8,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tables are separated by `|`. The model `moe` has experts, and any other has none.
    fn sizes(tables: &str) -> String {
        let parse = |text: &str| {
            let mut table: ScaleTable = toml::from_str(&text.replace(';', "\n")).unwrap();
            table.axes = [("hidden", 64), ("sequence", 100)].into();
            table.axes.extend(text.contains("moe").then_some(("experts", 8)));
            table
        };
        let Given { sizes, symbols } = given(&Vec::from_iter(tables.split('|').map(parse)));
        let symbols = symbols.iter().map(|(name, size)| format!("{name}:{size}"));
        let all = sizes.iter().map(|(key, size)| format!("{key}={size}")).chain(symbols);
        Vec::from_iter(all).join(" ")
    }

    #[test]
    fn later_tables_win_and_keys_follow_from_others() {
        for (tables, expected) in [
            ("", ""),
            ("model='moe'; hidden=7", "experts=8 hidden=7 sequence=100"),
            ("model='moe'; hidden=7; top-k=2 | model='dense'", "hidden=64 sequence=100 top-k=2"),
            ("model='dense' | batch=4", "batch=4 batch-tokens=400 hidden=64 sequence=100"),
            ("model='dense'; batch-tokens=50", "batch-tokens=50 hidden=64 sequence=50"),
            ("batch=4; sequence=10; batch-tokens=20", "batch=4 batch-tokens=20 sequence=10"),
            ("batch=4; batch-tokens=20 | sequence=10", "batch=4 batch-tokens=40 sequence=10"),
            ("batch-tokens=20 | sequence=10", "batch-tokens=20 sequence=10"),
            ("symbols={a=1, b=2} | symbols.b='1k'", "a:1 b:1000"),
        ] {
            assert_eq!(sizes(tables), expected, "{tables}");
        }
    }
}
