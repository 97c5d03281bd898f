//! What is remembered of a file for the files that import it.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ir::{Body, Module, Name};

/// The largest value of a constant that is read across files, in nodes. A larger one is a table of data.
pub(super) const CONSTANT_NODES: usize = 4000;

/// A file's own IR, with their references left symbolic.
pub(crate) struct Summary {
    pub path: Arc<Path>,
    pub module: Module,
    pub index: Index,
}

impl Summary {
    pub fn new(path: Arc<Path>, mut module: Module) -> Self {
        let bodies = module.functions.iter_mut().filter_map(|function| function.body.as_mut());
        let values = module.constants.iter_mut().filter_map(|constant| constant.value.as_mut());
        bodies.chain(values).for_each(Body::shrink_to_fit);
        Self { path, index: Index::new(&module), module }
    }
}

/// A position in one of a module's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Function(usize),
    Record(usize),
    Alias(usize),
    Constant(usize),
    Macro(usize),
    Import(usize),
}

/// The name under which imports that bind no single name are listed.
pub(super) static GLOB: Name = Name::const_new("*");

/// A module's items by name.
pub(crate) struct Index(FxHashMap<Name, Vec<Item>>);

impl Index {
    pub fn new(module: &Module) -> Self {
        let mut items = FxHashMap::<Name, Vec<Item>>::default();
        let mut add = |name: &Name, item| items.entry(name.clone()).or_default().push(item);
        module.records.iter().enumerate().for_each(|(at, item)| add(&item.name, Item::Record(at)));
        module.aliases.iter().enumerate().for_each(|(at, item)| add(&item.name, Item::Alias(at)));
        module
            .constants
            .iter()
            .enumerate()
            .for_each(|(at, item)| add(&item.name, Item::Constant(at)));
        module
            .functions
            .iter()
            .enumerate()
            .for_each(|(at, item)| add(&item.name, Item::Function(at)));
        module.macros.iter().enumerate().for_each(|(at, item)| add(&item.name, Item::Macro(at)));
        for (at, import) in module.imports.iter().enumerate() {
            add(import.binding.as_ref().unwrap_or(&GLOB), Item::Import(at));
        }
        Self(items)
    }

    pub fn get(&self, name: &str) -> &[Item] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}
