//! What a file declares.

use super::{Body, Language, Name, Span, Type};

/// A lowered file. Inline modules and namespaces are flattened into it.
#[derive(Clone, Debug)]
pub(crate) struct Module {
    pub language: Language,
    /// In source order, methods and nested functions too. Python's top-level statements, other
    /// than definitions and imports, form one more function with the role `Script`.
    pub functions: Vec<Function>,
    pub records: Vec<Record>,
    pub aliases: Vec<Alias>,
    pub constants: Vec<Constant>,
    /// From every scope of the file.
    pub imports: Vec<Import>,
    pub macros: Vec<Macro>,
    pub placed_modules: Vec<PlacedModule>,
    /// Text that did not parse.
    pub unparsed: Vec<Span>,
    /// Every comment. Filled only when the text mentions `syntax::DIRECTIVE`.
    pub comments: Vec<Span>,
    /// Every statement, field, parameter and item (with its attributes or decorators): what a
    /// suppression can belong to. Filled only together with `comments`.
    pub statements: Vec<Span>,
}

impl Module {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            functions: Vec::new(),
            records: Vec::new(),
            aliases: Vec::new(),
            constants: Vec::new(),
            imports: Vec::new(),
            macros: Vec::new(),
            placed_modules: Vec::new(),
            unparsed: Vec::new(),
            comments: Vec::new(),
            statements: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub name: Name,
    pub name_span: Span,
    pub span: Span,
    /// The class or `impl` type, without its path or arguments.
    pub owner: Option<Name>,
    /// Whether another file may call it. In Rust: plain `pub`, of a trait or its `impl`, `main`,
    /// or exported. In C++: all but `static` functions, anonymous namespaces and private members.
    /// In Python: `__dunder__` names and those without a leading underscore.
    pub is_public: bool,
    pub role: FunctionRole,
    /// Paths of decorators and attributes, without their arguments: `triton.jit`, `cube`, `test`.
    pub attributes: Vec<Name>,
    /// Names of the type and constant parameters, those of its `impl` or class template too.
    pub generics: Vec<Name>,
    /// What is written of each of `generics`: each trait bound in Rust, the default of a type in
    /// C++, and the type of a value in both.
    pub bounds: Vec<(Name, Type)>,
    /// Without the receiver. In the body the receiver is `self` in every language.
    pub params: Vec<Param>,
    pub has_receiver: bool,
    pub returns: Option<Type>,
    /// `None` for a prototype. In Rust the root block's value is returned.
    pub body: Option<Body>,
    /// `#[test]`, under `#[cfg(test)]`, named `test_*`, in a `Test*` class, `TEST(...)`.
    pub is_test: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum FunctionRole {
    #[default]
    Host,
    /// `__global__`, `#[cube(launch)]`, `#[cube(launch_unchecked)]`. Triton kernels are told by
    /// the analysis, which resolves decorators.
    Kernel,
    /// `__device__`, a macro that stands for it, plain `#[cube]`.
    Device,
    Script,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Param {
    /// Empty when it has none, or is a pattern.
    pub name: Name,
    pub span: Span,
    pub ty: Option<Type>,
    pub default: Option<Body>,
    /// `#[comptime]` in cubecl.
    pub is_compile_time: bool,
    /// `&mut`, or a C++ reference to what is not `const`.
    pub is_mutable_reference: bool,
    /// `*args`, `**kwargs`, or a C++ pack.
    pub is_variadic: bool,
}

/// A struct, class or union. A Rust enum variant with fields is one too, under the variant's name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub name: Name,
    pub generics: Vec<Name>,
    pub bases: Vec<Name>,
    /// Decorators, attributes and derived traits: `dataclass`, `Serialize`, `prost.Message`.
    pub attributes: Vec<Name>,
    pub fields: Vec<Field>,
}

/// In Python, an assignment or annotation in the class body. Tuple fields are named `0`, `1`, ...
#[derive(Clone, Debug, Default)]
pub(crate) struct Field {
    pub name: Name,
    /// Of the name.
    pub span: Span,
    pub ty: Option<Type>,
    pub default: Option<Body>,
    /// Plain `pub` in Rust; true in the other languages.
    pub is_public: bool,
}

/// `type`, `typedef`, `using`, outside functions or inside.
#[derive(Clone, Debug)]
pub(crate) struct Alias {
    pub name: Name,
    pub owner: Option<Name>,
    /// Its own parameters, without those of its owner.
    pub generics: Vec<Name>,
    /// The function in which alone it holds.
    pub scope: Option<Span>,
    pub ty: Type,
}

/// A constant, static, global, enumerator, `#define NAME expression`, or a Python top-level
/// assignment to one name (which is also a statement of the script).
#[derive(Clone, Debug)]
pub(crate) struct Constant {
    pub name: Name,
    /// Of the name.
    pub span: Span,
    pub owner: Option<Name>,
    pub ty: Option<Type>,
    pub value: Option<Body>,
    /// `static mut`, or a C++ variable that is neither `const` nor `constexpr`.
    pub is_mutable: bool,
}

/// | Source | `binding` | `path` |
/// |---|---|---|
/// | `import a.b` | `a` | `a` |
/// | `import a.b as c` | `c` | `a.b` |
/// | `from ..a import b` | `b` | `..a.b` |
/// | `from . import b` | `b` | `.b` |
/// | `use crate::a::{b as c}` | `c` | `crate.a.b` |
/// | `mod a;` | `a` | `self.a` |
/// | `from a import *`, `use a::*` | none | `a` |
/// | `#include "a/b.h"`, `#include <a/b.h>` | none | `a/b.h` |
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub binding: Option<Name>,
    pub path: Name,
}

/// Rust's `#[path = "file"] mod name;`.
#[derive(Clone, Debug)]
pub(crate) struct PlacedModule {
    /// After the inline modules around it: `inner.name`.
    pub path: Name,
    pub file: Name,
}

/// A function-like C macro whose replacement parses as an expression or as statements. The head of
/// a loop or an `if` is given an empty body, and a statement under it is a `ForEach` over the call.
#[derive(Clone, Debug)]
pub(crate) struct Macro {
    pub name: Name,
    pub params: Vec<Name>,
    pub body: Body,
}
