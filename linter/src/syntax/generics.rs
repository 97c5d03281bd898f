//! The generic parameters in force at a declaration.

use crate::ir::{Name, Type};

#[derive(Clone, Default)]
pub(super) struct Generics {
    pub names: Vec<Name>,
    pub bounds: Vec<(Name, Type)>,
}

impl Generics {
    pub fn add(&mut self, name: Name, bounds: impl IntoIterator<Item = Type>) {
        self.bounds.extend(bounds.into_iter().map(|bound| (name.clone(), bound)));
        self.names.push(name);
    }
}
