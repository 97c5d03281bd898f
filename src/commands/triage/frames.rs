//! Stack frames in a log, and the files here that they mean.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use widthlint_linter::report::Diagnostic;

use super::kernels;

/// Bounds the memory that an endless log can take.
const MAX_FRAMES: usize = 4096;

/// Python's `File "a.py", line 3`, and the `a.rs:3` of panics, backtraces, warnings and py-spy.
/// The last group catches a logger's `[a.py:3]`, which is no frame.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)File "([^"]+)", line (\d+)|([^\s"'`(\[]+\.[a-z]{1,3}):(\d+)(\])?"#)
        .expect("a valid pattern")
});

/// What comes before an installed library's own path.
static INSTALLED: LazyLock<regex::Regex> = LazyLock::new(|| {
    regex::Regex::new(r"^.*/((site|dist)-packages|lib/python3[.0-9]*|rustc/[0-9a-f]+)/")
        .expect("a valid pattern")
});

/// The frames around a failure's message, each with its distance from it in lines. Every kind of
/// trace prints the innermost frame next to the message.
#[derive(Default)]
pub(super) struct Stack {
    frames: BTreeMap<(String, u32), u64>,
    /// The functions that a device named.
    kernels: BTreeSet<String>,
}

pub(super) struct Frame<'a> {
    file: &'a Path,
    line: u32,
    distance: u64,
}

/// How close a finding is to a stack, the closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nearness {
    OnStack { distance: u64, is_related_place: bool },
    InNamedKernel,
    SameFile { lines_away: u32 },
    Elsewhere,
}

impl Nearness {
    pub fn of(finding: &Diagnostic, stack: &Stack, frames: &[Frame]) -> Self {
        let related = finding.related.iter().map(|related| (&related.location, true));
        let mut nearest = Self::Elsewhere;
        for (place, is_related_place) in related.chain([(&finding.location, false)]) {
            let function = place.function.as_ref().and_then(|name| name.rsplit('.').next());
            if function.is_some_and(|function| stack.kernels.contains(function)) {
                nearest = nearest.min(Self::InNamedKernel);
            }
            let lines = place.start().line..=place.end().line;
            for frame in frames.iter().filter(|frame| frame.file == &**place.source.path()) {
                nearest = nearest.min(if lines.contains(&frame.line) {
                    Self::OnStack { distance: frame.distance, is_related_place }
                } else {
                    Self::SameFile { lines_away: frame.line.abs_diff(*lines.start()) }
                });
            }
        }
        nearest
    }
}

impl Stack {
    /// Where a failure `surfaces_late`, the host's frames say nothing.
    pub fn read(&mut self, text: &[u8], distance: u64, surfaces_late: bool) {
        if kernels::is_from_device(text) {
            let room = MAX_FRAMES - self.kernels.len();
            self.kernels.extend(kernels::functions_in(text).take(room));
        } else if surfaces_late {
            return;
        }
        for found in FRAME.captures_iter(text).filter(|found| found.get(5).is_none()) {
            let group = |python, other| {
                let bytes = found.get(python).or(found.get(other)).map(|group| group.as_bytes());
                String::from_utf8_lossy(bytes.unwrap_or_default())
            };
            if let Ok(line) = group(2, 4).parse()
                && self.frames.len() < MAX_FRAMES
            {
                let nearest =
                    self.frames.entry((group(1, 3).replace('\\', "/"), line)).or_insert(distance);
                *nearest = distance.min(*nearest);
            }
        }
    }

    /// Logs come from other machines, so a frame means the files that share most of its path's end.
    pub fn frames_in<'a>(&self, files: &[&'a Path]) -> Vec<Frame<'a>> {
        let mut frames = Vec::new();
        for ((path, line), &distance) in &self.frames {
            let own_path = INSTALLED.replace(path, "");
            let parts: Vec<&str> =
                own_path.rsplit('/').filter(|part| !matches!(*part, "" | ".")).collect();
            // Otherwise torch's `utils.py` would pass for the project's.
            let needed = if own_path == *path { 1 } else { parts.len().max(1) };
            let shared = |file: &Path| {
                file.iter().rev().zip(&parts).take_while(|(ours, theirs)| ours == *theirs).count()
            };
            let most = files.iter().map(|file| shared(file)).max().unwrap_or(0).max(needed);
            let meant = files.iter().filter(|file| shared(file) == most);
            frames.extend(meant.map(|file| Frame { file, line: *line, distance }));
        }
        frames
    }
}
