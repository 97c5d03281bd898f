//! What a device says of where it failed. Unlike the host's stack, that can be trusted.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// compute-sanitizer's frames, a failed assertion on CUDA or HIP, cuda-gdb's frames, and the kernel
/// that ROCm names in a fault.
static DEVICE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"========= +(at |Device Frame:)",
        r": block: \[\d",
        ": Device-side assertion",
        r"\w(<.*> ?)?<<<\(\d",
        "(?i:(kernel|shader) ?name ?:)",
    ];
    Regex::new(&format!("(?-u){}", kinds.join("|"))).expect("a valid pattern")
});

/// A mangled name, or a plain one before its arguments, an offset, a block or the line's end.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(_Z\w+)|\b([A-Za-z_]\w*)(?:[(<]|\+0x|: block:|\s*$)")
        .expect("a valid pattern")
});

pub(super) fn is_from_device(line: &[u8]) -> bool {
    DEVICE_LINE.is_match(line)
}

pub(super) fn functions_in(line: &[u8]) -> impl Iterator<Item = String> {
    NAME.captures_iter(line).flat_map(|found| {
        let text = |group| found.get(group).map(|it| String::from_utf8_lossy(it.as_bytes()));
        let parts = text(1).map(|mangled| parts_of(&mangled)).unwrap_or_default();
        parts.into_iter().chain(text(2).map(String::from))
    })
}

/// In a mangled name each part follows its length, as in `_ZN2ml9zero_rowsEPfi`.
fn parts_of(mut mangled: &str) -> Vec<String> {
    let next = || {
        let rest = &mangled[mangled.find(|it: char| it.is_ascii_digit())?..];
        let (length, rest) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
        let (part, rest) = rest.split_at_checked(length.parse().ok()?)?;
        mangled = rest;
        Some(part.into())
    };
    std::iter::from_fn(next).collect()
}
