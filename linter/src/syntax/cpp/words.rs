//! What the spelling of a word tells of its place in a declaration.

/// What a decoration says of the declaration that it stands in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    #[default]
    Nothing,
    Shared,
    Device,
    Kernel,
}

/// Last words of the names that projects give to their decorating macros.
const DECORATOR_ENDINGS: &[&str] = &[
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

pub(super) fn is_named_as_decorator(word: &str) -> bool {
    word.ends_with(|last: char| last.is_ascii_uppercase())
        && word.rsplit('_').next().is_some_and(|ending| DECORATOR_ENDINGS.contains(&ending))
}

pub(super) fn is_keyword_type(word: &str) -> bool {
    matches!(word, "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double")
        || matches!(word, "unsigned" | "signed" | "__int64" | "__int128")
}

/// Whether the word is a type wherever it stands.
pub(super) fn is_builtin_type(word: &str) -> bool {
    let stem = word.strip_suffix("_t").map(|stem| stem.trim_start_matches('u'));
    is_keyword_type(word)
        || matches!(stem, Some("int8" | "int16" | "int32" | "int64" | "size" | "ssize"))
        || matches!(stem, Some("intptr" | "ptrdiff"))
}

/// The words of a declaration that are neither its type nor its name.
pub(super) fn is_specifier(word: &str) -> bool {
    is_qualifier(word)
        || matches!(word, "static" | "inline" | "extern" | "constexpr" | "consteval" | "constinit")
        || matches!(word, "explicit" | "virtual" | "friend" | "typename" | "typedef" | "mutable")
        || matches!(word, "register" | "thread_local" | "_Thread_local" | "__thread" | "_Noreturn")
}

pub(super) fn starts_statement(word: &str) -> bool {
    matches!(word, "if" | "for" | "while" | "do" | "switch" | "try" | "return" | "co_return")
        || matches!(word, "break" | "continue" | "goto")
}

/// Words that no type precedes in a declaration or a statement.
pub(super) fn is_opener(word: &str) -> bool {
    is_keyword_type(word)
        || starts_statement(word)
        || is_specifier(word) && !is_qualifier(word)
        || matches!(word, "auto" | "template" | "using" | "namespace" | "asm" | "static_assert")
        || matches!(word, "struct" | "class" | "union" | "enum")
        || matches!(word, "public" | "protected" | "private")
}

/// Words that name nothing.
pub(super) fn is_reserved(word: &str) -> bool {
    is_opener(word)
        || is_qualifier(word)
        || is_operator(word)
        || matches!(word, "else" | "case" | "default" | "catch" | "throw" | "sizeof" | "new")
        || matches!(word, "delete" | "this" | "true" | "false" | "nullptr" | "not" | "co_await")
}

pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "volatile")
}

pub(super) fn is_operator(word: &str) -> bool {
    matches!(word, "and" | "or" | "xor" | "not_eq" | "bitand" | "bitor")
}

/// `__reserved`, `CAPITALS`, or `CAPITALS_ThenAnything`.
pub(super) fn looks_like_macro(word: &str) -> bool {
    match word.bytes().position(|byte| byte.is_ascii_lowercase()) {
        _ if word.starts_with("__") => true,
        Some(lowercase) => word[..lowercase].rfind('_').is_some_and(|length| length >= 6),
        None => word.len() >= 3,
    }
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
