//! The settings table as it is written. Its doc comments are the schema's descriptions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::scale::ScaleTable;
use super::values::{Release, RuleName};
use crate::analysis::{Assumptions, Quantity};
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
        if let Some(words) = &self.vocabulary {
            assumptions.names.extend(words.names.clone().unwrap_or_default());
            assumptions.backoff_functions.extend(words.backoff_functions.iter().flatten().cloned());
            assumptions
                .widening_functions
                .extend(words.widening_functions.iter().flatten().cloned());
        }
    }
}
