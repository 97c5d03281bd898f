//! Types as they are written.

use super::{Name, Span};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

/// References, `const`, `mut` and lifetimes are dropped: `&mut u32` and `const int&` are named types.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TypeKind {
    /// `u32`, `HashMap<K, V>`, `std.atomic<int>`, `tl.constexpr`, `list[int]`. C's keyword types
    /// have one spelling each: `char`, `unsigned char`, `short`, `unsigned short`, `int`,
    /// `unsigned int`, `long`, `unsigned long` (also for `long long`). `impl Trait<Item = T>` is
    /// the trait's name with `T` as its argument. A number among generic arguments is named by its
    /// decimal digits.
    Named {
        name: Name,
        args: Vec<Type>,
    },
    /// A raw pointer. `volatile int*` points to a volatile type.
    Pointer(Box<Type>),
    /// An array or a slice.
    Sequence(Box<Type>),
    Tuple(Vec<Type>),
    Volatile(Box<Type>),
    /// `auto`, `_`, and what the IR has no form for.
    Unknown,
}

impl Type {
    pub fn named(name: &str, span: Span) -> Self {
        Self { kind: TypeKind::Named { name: name.into(), args: Vec::new() }, span }
    }

    pub fn number(value: i128, span: Span) -> Self {
        Self::named(&compact_str::format_compact!("{value}"), span)
    }

    /// The name of a named type, volatile or not.
    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            TypeKind::Named { name, .. } => Some(name),
            TypeKind::Volatile(inner) => inner.name(),
            _ => None,
        }
    }
}
