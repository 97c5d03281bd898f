//! A file's name in a baseline, however the way to it is spelt.

use std::path::{Component, Path, PathBuf};

/// Relative to `root`, with `/` on every system, and as short as links allow.
pub(super) fn stored(root: &Path, path: &Path) -> String {
    let ways_up = |key: &String| key.split('/').take_while(|part| *part == "..").count();
    let as_given = relative(root, path);
    if ways_up(&as_given) == 0 {
        return as_given;
    }
    // The file itself may be a link, and keeps its name.
    let folder = real(path.parent().unwrap_or(path));
    let resolved = relative(&real(root), &folder.join(path.file_name().unwrap_or_default()));
    std::cmp::min_by_key(as_given, resolved, ways_up)
}

pub(super) fn relative(root: &Path, path: &Path) -> String {
    let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = root.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(path.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// With the links followed, as far as the path exists.
pub(super) fn real(path: &Path) -> PathBuf {
    let resolve = |above: &Path| {
        let mut real = above.canonicalize().ok()?;
        real.extend(path.strip_prefix(above).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.into())
}
