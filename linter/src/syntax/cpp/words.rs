//! What the spelling of a word tells of its place in a declaration.

/// What a word that is left out says of the declaration that it stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    Nothing,
    Shared,
    Device,
    Kernel,
}

/// Last words of the names that projects give to their decorating macros.
pub(super) const DECORATOR_ENDINGS: &[&str] = &[
    "API",
    "CONSTEXPR",
    "DEVICE",
    "EXPORT",
    "FORCEINLINE",
    "HOST",
    "HOSTDEVICE",
    "INLINE",
    "NODISCARD",
    "NOEXCEPT",
    "NOINLINE",
    "RESTRICT",
    "UNROLL",
    "UNUSED",
];

fn is_keyword_type(word: &str) -> bool {
    matches!(word, "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double")
        || matches!(word, "unsigned" | "signed")
}

/// Whether the grammar takes the word for a type wherever it stands.
pub(super) fn is_builtin_type(word: &str) -> bool {
    let stem = word.strip_suffix("_t").map(|stem| stem.trim_start_matches('u'));
    is_keyword_type(word)
        || matches!(stem, Some("int8" | "int16" | "int32" | "int64" | "size" | "ssize"))
        || matches!(stem, Some("intptr" | "ptrdiff"))
}

/// Words that no type precedes in a declaration or a statement.
pub(super) fn is_opener(word: &str) -> bool {
    is_keyword_type(word)
        || matches!(word, "auto" | "static" | "inline" | "extern" | "constexpr" | "explicit")
        || matches!(word, "virtual" | "friend" | "template" | "typename" | "typedef" | "using")
        || matches!(word, "struct" | "class" | "union" | "enum" | "namespace")
        || matches!(word, "for" | "while" | "do" | "if" | "switch" | "return" | "asm")
}

pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "volatile")
}

pub(super) fn is_operator(word: &str) -> bool {
    matches!(word, "and" | "or" | "xor" | "not" | "bitand" | "bitor" | "final" | "else")
}

/// `__reserved`, `CAPITALS`, or `CAPITALS_ThenAnything`.
pub(super) fn looks_like_macro(word: &str) -> bool {
    let is_capitals = |part: &str, least: usize| {
        part.len() >= least && !part.bytes().any(|byte| byte.is_ascii_lowercase())
    };
    let first_part = || word.split('_').next().unwrap_or_default();
    let may_be_capitals = !word.starts_with(|first: char| first.is_ascii_lowercase());
    word.starts_with("__")
        || may_be_capitals && (is_capitals(word, 3) || is_capitals(first_part(), 6))
}

/// The meaning of a word that compilers know as a decoration, and whether it takes arguments.
pub(super) fn builtin_decoration(word: &str) -> Option<(Meaning, bool)> {
    Some(match word {
        "__global__" => (Meaning::Kernel, false),
        "__device__" => (Meaning::Device, false),
        "__shared__" => (Meaning::Shared, false),
        "__host__" | "__forceinline__" | "__forceinline" | "__noinline__" | "__inline__"
        | "__inline" | "__restrict__" | "__restrict" | "__constant__" | "__managed__"
        | "__grid_constant__" | "__extension__" | "__volatile__" | "__cdecl" | "__stdcall"
        | "PyObject_HEAD" | "PyObject_VAR_HEAD" => (Meaning::Nothing, false),
        "__launch_bounds__" | "__cluster_dims__" | "__maxnreg__" | "__align__" | "alignas"
        | "__attribute__" | "__attribute" | "__declspec" | "_Pragma" | "__pragma" => {
            (Meaning::Nothing, true)
        }
        _ => return None,
    })
}

pub(super) fn meaning_of_name(word: &str) -> Meaning {
    let has = |wanted: &[&str]| word.split('_').any(|part| wanted.contains(&part));
    if has(&["GLOBAL"]) {
        Meaning::Kernel
    } else if has(&["DEVICE", "HOSTDEVICE"]) {
        Meaning::Device
    } else {
        Meaning::Nothing
    }
}
