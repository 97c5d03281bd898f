//! Tables: what libraries return, wrap or refuse, and what the words in names mean.

pub(crate) mod arrays;
mod behaviours;
pub(crate) mod calls;
pub(crate) mod cues;
pub(crate) mod dialect;
pub(crate) mod kernels;
pub(crate) mod layers;
pub(crate) mod memory;
pub(crate) mod numbers;
pub(crate) mod promotion;
pub(crate) mod serializers;
pub(crate) mod struct_format;
pub(crate) mod vocabulary;
pub(crate) mod waits;
pub(crate) mod words;

use rustc_hash::FxHashMap;

use crate::Language;

/// Rows of names, separated by spaces, that share a value.
pub(crate) type Table<T> = &'static [(&'static str, T)];

pub(crate) fn by_name<T: Copy>(tables: &[Table<T>]) -> FxHashMap<&'static str, T> {
    tables.iter().copied().flat_map(rows).collect()
}

/// Each name of a table, with its value.
fn rows<T: Copy>(table: Table<T>) -> impl Iterator<Item = (&'static str, T)> {
    table
        .iter()
        .flat_map(|(names, value)| names.split_ascii_whitespace().map(|name| (name, *value)))
}

/// Whether a path belongs to a library that the tables describe, so that no file is looked for.
pub(crate) fn is_external(language: Language, path: &str) -> bool {
    let root = words::first_segment(path);
    match language {
        Language::Rust => matches!(root, "std" | "core" | "alloc"),
        Language::Cpp => matches!(root, "std" | "at" | "c10" | "torch" | "thrust" | "cub"),
        Language::Python => matches!(
            root,
            "torch"
                | "numpy"
                | "jax"
                | "tensorflow"
                | "pyarrow"
                | "pandas"
                | "triton"
                | "typing"
                | "os"
                | "sys"
                | "math"
        ),
    }
}
