//! Findings that a project has accepted.
//!
//! An entry stands for sites: a path, a rule and the text of a line, with a count. Line numbers and
//! the wording of messages play no part.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Diagnostic, HiddenBy, Location};

const VERSION: u32 = 1;

/// How much of a line is kept, so that generated code does not swell the file.
const MAX_CODE_CHARACTERS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Baseline {
    /// The absolute folder that paths are relative to.
    root: PathBuf,
    files: BTreeMap<String, Vec<Entry>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    rule: String,
    /// Only decides which of several equal lines is the new one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    code: String,
    count: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    files: BTreeMap<String, Vec<Entry>>,
}

impl Baseline {
    /// Accepts these findings. `root` is absolute: for a stored baseline, the folder it is in.
    pub fn new<'a>(root: &Path, findings: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        let mut baseline = Self { root: root.into(), files: BTreeMap::new() };
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for finding in findings {
            let path = baseline.key(finding.location.source.path());
            for site in finding.sites() {
                let key = (path.clone(), finding.rule.name, site.function.clone(), code_of(site));
                *counts.entry(key).or_default() += 1;
            }
        }
        for ((path, rule, function, code), count) in counts {
            let entry = Entry { rule: rule.into(), function, code, count };
            baseline.files.entry(path).or_default().push(entry);
        }
        baseline
    }

    pub fn parse(root: &Path, bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let (json, ..) = encoding_rs::UTF_8.decode(bytes);
        let invalid = |error| format!("not a baseline: {error}");
        let Header { version } = serde_json::from_str(&json).map_err(invalid)?;
        if version != VERSION {
            return Err(format!(
                "the baseline has version {version}, and this widthlint reads version {VERSION}"
            ));
        }
        let Stored { files, .. } = serde_json::from_str(&json).map_err(invalid)?;
        Ok(Self { root: root.into(), files })
    }

    pub fn to_json(&self) -> String {
        let stored = Stored { version: VERSION, files: self.files.clone() };
        serde_json::to_string_pretty(&stored).expect("strings and numbers serialise") + "\n"
    }

    /// The number of accepted sites.
    pub fn sites(&self) -> usize {
        self.files.values().flatten().map(|entry| entry.count).fold(0, usize::saturating_add)
    }

    /// Follows files from their old absolute paths to their new ones, all at once.
    pub fn rename<'a>(&mut self, renames: impl IntoIterator<Item = (&'a Path, &'a Path)>) {
        let moved: Vec<_> = renames
            .into_iter()
            .filter_map(|(old, new)| Some((self.key(new), self.files.remove(&self.key(old))?)))
            .collect();
        self.files.extend(moved);
    }

    /// Takes what is known out of one file's findings, and says how many findings went.
    pub fn filter(&self, findings: &mut Vec<Diagnostic>) -> usize {
        let Some(path) = findings.first().map(|first| first.location.source.path().clone()) else {
            return 0;
        };
        let before = findings.len();
        self.cover(&path, findings, |_| false);
        findings.retain(|finding| finding.hidden_by != Some(HiddenBy::Baseline));
        Diagnostic::sort(findings);
        before - findings.len()
    }

    /// Hides the known sites of a file. Returns how many entries for rules that ran matched nothing.
    pub(crate) fn cover(
        &self,
        path: &Path,
        findings: &mut [Diagnostic],
        has_run: impl Fn(&str) -> bool,
    ) -> usize {
        let Some(entries) = self.files.get(&self.key(path)) else { return 0 };
        let mut unclaimed: FxHashMap<_, Vec<(&Entry, usize)>> = FxHashMap::default();
        for entry in entries {
            let key = (entry.rule.as_str(), squeeze(&entry.code));
            unclaimed.entry(key).or_default().push((entry, entry.count));
        }
        // The surest claim first, so that a finding which is not shown takes no entry from one that is.
        let mut open: Vec<_> =
            findings.iter().enumerate().filter(|(_, it)| it.hidden_by.is_none()).collect();
        open.sort_by_key(|(_, finding)| Reverse(finding.confidence));
        let mut known = FxHashSet::default();
        for in_same_function in [true, false] {
            for &(index, finding) in &open {
                for site in finding.sites() {
                    let key = (finding.rule.name, squeeze(&code_of(site)));
                    let found =
                        unclaimed.get_mut(&key).into_iter().flatten().find(|(entry, left)| {
                            *left > 0 && (!in_same_function || entry.function == site.function)
                        });
                    if let Some((_, left)) = found
                        && known.insert((index, site.span))
                    {
                        *left -= 1;
                    }
                }
            }
        }
        for (index, finding) in findings.iter_mut().enumerate() {
            finding.cover(HiddenBy::Baseline, |span| known.contains(&(index, span)));
        }
        let stale = unclaimed.values().flatten().filter(|(entry, _)| has_run(&entry.rule));
        stale.map(|&(_, left)| left).fold(0, usize::saturating_add)
    }

    /// The number of sites in the files for which `test` holds.
    pub(crate) fn sites_in(&self, test: impl Fn(&Path) -> bool) -> usize {
        let files = self.files.iter().filter(|(path, _)| test(&self.root.join(path)));
        files
            .flat_map(|(_, entries)| entries)
            .map(|entry| entry.count)
            .fold(0, usize::saturating_add)
    }

    /// A path as it is stored: relative, with `/` on every system.
    fn key(&self, path: &Path) -> String {
        let shared = self.root.components().zip(path.components()).take_while(|(a, b)| a == b);
        let shared = shared.count();
        let up = self.root.components().skip(shared).map(|_| Component::ParentDir);
        let parts = up.chain(path.components().skip(shared));
        parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}

fn code_of(site: &Location) -> String {
    let line = &site.source.text()[site.source.line_span(site.span.start).range()];
    let spaced = line.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    spaced.skip(1).take(MAX_CODE_CHARACTERS).collect()
}

fn squeeze(code: &str) -> String {
    code.split_whitespace().collect()
}
