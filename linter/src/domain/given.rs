//! The sizes that the user gave, as against the defaults that stand in for the rest.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Given {
    pub sizes: BTreeMap<&'static str, u64>,
    pub symbols: BTreeMap<String, u64>,
}

impl Given {
    /// The value of a `[scale]` key that was set, or that follows from those that were.
    pub fn size(&self, key: &str) -> Option<u64> {
        self.sizes.get(key).copied()
    }

    /// The size of one of the project's own dimensions, by its spelling.
    pub fn symbol(&self, name: &str) -> Option<u64> {
        self.symbols.get(name).copied()
    }
}
