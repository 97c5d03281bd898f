//! Changes as a patch that `git apply` takes in the working directory.

use std::collections::BTreeMap;

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, capture_diff_slices, group_diff_ops};

use super::fix::Change;
use crate::escape::printable;
use crate::paths::Origin;

const CONTEXT_LINES: usize = 3;

/// The patch holds the files' own bytes, unless it goes to a terminal.
pub fn render(cwd: &Origin, changes: &[Change], is_read_by_eye: bool) -> Vec<u8> {
    // git patches no file through a symbolic link. On Windows the canonical form is another prefix.
    let real_cwd = cwd.canonical();
    let by_real_path = changes.iter().map(|change| match change.path.canonicalize() {
        Ok(real) => (real_cwd.bytes(&real), change),
        Err(_) => (cwd.bytes(&change.path), change),
    });
    let mut patch = Vec::new();
    for (path, change) in by_real_path.collect::<BTreeMap<_, _>>() {
        patch.extend(format!("--- {}\n+++ {}\n", header("a/", &path), header("b/", &path)).bytes());
        write_hunks(&mut patch, &change.before, &change.after);
    }
    if is_read_by_eye {
        let text = String::from_utf8_lossy(&patch);
        return text.lines().flat_map(|line| (printable(line) + "\n").into_bytes()).collect();
    }
    patch
}

/// Over bytes, because `similar` ends a line of text at a lone carriage return and git does not.
fn write_hunks(patch: &mut Vec<u8>, before: &[u8], after: &[u8]) {
    let [before, after] =
        [before, after].map(|file| file.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let operations = capture_diff_slices(Algorithm::Myers, &before, &after);
    for hunk in group_diff_ops(operations, CONTEXT_LINES) {
        patch.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for line in hunk.iter().flat_map(|operation| operation.iter_changes(&before, &after)) {
            patch.extend(line.tag().to_string().bytes());
            patch.extend(line.value());
            if !line.value().ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

/// An unusual name is quoted as git quotes it.
fn header(side: &str, path: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\#".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let name: String = path.iter().map(spell).collect();
    if name.contains(['\\', ' ']) { format!("\"{side}{name}\"") } else { format!("{side}{name}") }
}
