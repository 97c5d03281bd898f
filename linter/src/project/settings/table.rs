//! The settings table as it is written. Its doc comments are the schema's descriptions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::values::{PointerWidth, Release, RuleName, Size};
use crate::analysis::{Assumptions, Quantity, Scale};
use crate::report::Confidence;

/// Settings of widthlint. Paths and patterns are relative to the file that gives them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
#[schemars(title = "widthlint")]
pub(super) struct Table {
    /// Another settings file to start from.
    #[schemars(with = "Option<PathBuf>")]
    pub extend: Option<Spanned<PathBuf>>,
    /// The rules to run. Default: all.
    pub select: Option<Vec<RuleName>>,
    /// Rules not to run.
    pub ignore: Option<Vec<RuleName>>,
    /// The lowest confidence to show. Default: likely.
    pub confidence: Option<Confidence>,
    /// Files and folders to leave out, as .gitignore patterns, on top of the default ones.
    #[schemars(with = "Option<Vec<String>>")]
    pub exclude: Option<Vec<Spanned<String>>>,
    /// The file of accepted findings.
    pub baseline: Option<PathBuf>,
    /// Folders to search for C, C++ and CUDA includes before the default ones.
    pub include_paths: Option<Vec<PathBuf>>,
    /// Folders to search for Python modules before the default ones.
    pub python_roots: Option<Vec<PathBuf>>,
    /// The oldest PyTorch release that the project supports. Default: the current one.
    pub oldest_torch: Option<Release>,
    /// The oldest NumPy release that the project supports. Default: the current one.
    pub oldest_numpy: Option<Release>,
    /// Whether JAX runs with 64-bit types enabled. Default: false.
    pub jax_x64: Option<bool>,
    pub scale: Option<ScaleTable>,
    pub vocabulary: Option<Vocabulary>,
    /// Settings for some paths. Every entry that matches applies, in order.
    pub overrides: Option<Vec<Override>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub(super) struct Override {
    /// The files and folders that it is for, as .gitignore patterns.
    #[schemars(with = "Vec<String>")]
    pub paths: Vec<Spanned<String>>,
    /// The rules to run there.
    pub select: Option<Vec<RuleName>>,
    /// More rules not to run there.
    pub ignore: Option<Vec<RuleName>>,
    /// The lowest confidence to show there.
    pub confidence: Option<Confidence>,
    /// Whether these are test files, whose findings are only possible. Default: told by the path.
    pub test: Option<bool>,
    pub scale: Option<ScaleTable>,
}

/// The largest sizes that the project's work plausibly reaches.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub(super) struct ScaleTable {
    /// A buffer, a file or a total. Default: 2^40.
    bytes: Option<Size>,
    /// The elements of one tensor, which caps every offset into it. Default: 2^35.
    tensor_elements: Option<Size>,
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
    /// The tokens of one batch. Default: 2^22.
    batch_tokens: Option<Size>,
    /// The length of one axis. Default: 2^20.
    dimension: Option<Size>,
    /// Hashed or categorical ids. Default: 2^40.
    embedding_rows: Option<Size>,
    /// The bits in usize and size_t. Default: 64.
    pointer_width: Option<PointerWidth>,
}

/// The project's own names.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub(super) struct Vocabulary {
    /// Variables, fields and functions, each with what it counts.
    names: Option<BTreeMap<String, Quantity>>,
    /// Functions that sleep, park or block.
    backoff_functions: Option<Vec<String>>,
    /// Functions that return their argument in 64 bits.
    widening_functions: Option<Vec<String>>,
}

impl Table {
    pub fn apply(&self, assumptions: &mut Assumptions) {
        assumptions.oldest_torch = self.oldest_torch.map(|it| it.0).or(assumptions.oldest_torch);
        assumptions.oldest_numpy = self.oldest_numpy.map(|it| it.0).or(assumptions.oldest_numpy);
        assumptions.jax_x64 = self.jax_x64.unwrap_or(assumptions.jax_x64);
        if let Some(scale) = &self.scale {
            scale.apply(&mut assumptions.scale);
        }
        if let Some(words) = &self.vocabulary {
            assumptions.names.extend(words.names.clone().unwrap_or_default());
            assumptions.backoff_functions.extend(words.backoff_functions.iter().flatten().cloned());
            assumptions
                .widening_functions
                .extend(words.widening_functions.iter().flatten().cloned());
        }
    }
}

impl ScaleTable {
    pub fn apply(&self, scale: &mut Scale) {
        for (given, size) in [
            (self.bytes, &mut scale.bytes),
            (self.tensor_elements, &mut scale.tensor_elements),
            (self.samples, &mut scale.samples),
            (self.tokens, &mut scale.tokens),
            (self.steps, &mut scale.steps),
            (self.vocabulary, &mut scale.vocabulary),
            (self.classes, &mut scale.classes),
            (self.batch_tokens, &mut scale.batch_tokens),
            (self.dimension, &mut scale.dimension),
            (self.embedding_rows, &mut scale.embedding_rows),
        ] {
            *size = given.map_or(*size, |given| given.0);
        }
        scale.pointer_width = self.pointer_width.map_or(scale.pointer_width, |width| width.0);
    }
}
