//! The generic parameters in force at a declaration.

use crate::ir::{Name, Type};

#[derive(Clone, Default)]
pub(super) struct Generics {
    pub names: Vec<Name>,
    pub values: Vec<Name>,
    pub bounds: Vec<(Name, Type)>,
}

impl Generics {
    pub fn add_type(&mut self, name: Name, bounds: impl IntoIterator<Item = Type>) {
        self.bounds.extend(bounds.into_iter().map(|bound| (name.clone(), bound)));
        self.names.push(name);
    }

    pub fn add_value(&mut self, name: Name, ty: Option<Type>) {
        self.values.push(name.clone());
        self.add_type(name, ty);
    }
}
