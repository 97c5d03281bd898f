//! Findings that a project has accepted.
//!
//! An entry stands for sites: a path, a rule and a statement, with a count. Line numbers, layout and
//! the wording of messages play no part.

mod claims;
mod paths;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use claims::Claims;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::digest::Digest;
use super::{Confidence, Diagnostic, Flow, HiddenBy, Location, Ties};
use crate::project::absolute;

const VERSION: u32 = 1;

/// How much of a line is kept, so that generated code does not swell the file.
const MAX_CODE_CHARACTERS: usize = 200;

#[derive(Clone, Debug)]
pub struct Baseline {
    /// The absolute folder that paths are relative to.
    root: PathBuf,
    files: BTreeMap<String, Vec<Entry>>,
    /// The keys of `files`, by the file that each leads to behind any links.
    real_files: OnceLock<FxHashMap<PathBuf, String>>,
}

impl PartialEq for Baseline {
    fn eq(&self, other: &Self) -> bool {
        (&self.root, &self.files) == (&other.root, &other.files)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    rule: String,
    /// Decides which of several equal statements is the new one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    /// The site's line, for people, and for versions that know no `statement`.
    code: String,
    /// A digest. Version 0.1.0 wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    statement: Option<String>,
    count: usize,
}

impl Entry {
    /// The line, if that is all that it knows.
    fn lone_line(&self) -> Option<&str> {
        self.statement.is_none().then_some(&self.code)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    files: BTreeMap<String, Vec<Entry>>,
}

impl Baseline {
    /// Accepts these findings. `root` is absolute: for a stored baseline, the folder it is in.
    pub fn new<'a>(root: &Path, findings: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        let mut counts: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
        for finding in findings {
            let counts = counts.entry(finding.location.source.path()).or_default();
            for site in finding.sites() {
                let statement = Some(statement_of(site).to_string());
                let key = (finding.rule.name, site.function.clone(), code_of(site), statement);
                *counts.entry(key).or_default() += 1;
            }
        }
        let mut files = BTreeMap::new();
        for (path, counts) in counts {
            let entries = counts.into_iter().map(|((rule, function, code, statement), count)| {
                Entry { rule: rule.into(), function, code, statement, count }
            });
            // A file that was named twice, once through a link, is accepted once.
            files.insert(paths::stored(root, path), entries.collect());
        }
        Self::of(root, files)
    }

    fn of(root: &Path, files: BTreeMap<String, Vec<Entry>>) -> Self {
        Self { root: root.into(), files, real_files: OnceLock::new() }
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
        Ok(Self::of(root, files))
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
        let take = |(old, new)| {
            let old = self.key(old)?.to_owned();
            Some((paths::stored(&self.root, new), self.files.remove(&old)?))
        };
        let moved: Vec<_> = renames.into_iter().filter_map(take).collect();
        self.files.extend(moved);
        self.real_files.take();
    }

    /// Takes what is known out of one file's findings, and says how many findings went.
    pub fn filter(&self, findings: &mut Vec<Diagnostic>) -> usize {
        let Some(path) = findings.first().map(|first| first.location.source.path().clone()) else {
            return 0;
        };
        let before = findings.len();
        self.cover(&path, findings, None, &Ties::default(), Confidence::Possible, |_| false);
        findings.retain(|finding| finding.hidden_by != Some(HiddenBy::Baseline));
        Diagnostic::sort(findings);
        before - findings.len()
    }

    /// Hides the known sites of a file. Returns how many entries for rules that ran matched nothing.
    pub(crate) fn cover(
        &self,
        path: &Path,
        findings: &mut [Diagnostic],
        flow: Option<&Flow>,
        ties: &Ties,
        shown_from: Confidence,
        has_run: impl Fn(&str) -> bool,
    ) -> usize {
        let Some(key) = self.key(path) else { return 0 };
        let Claims { entries, accepted, .. } =
            Claims::settle(&self.files[key], findings, flow, ties, shown_from);
        let stale = entries.iter().filter(|(entry, _)| has_run(&entry.rule));
        let stale = stale.map(|&(_, left)| left).fold(0, usize::saturating_add);
        for (index, finding) in findings.iter_mut().enumerate() {
            finding.cover(HiddenBy::Baseline, |span| accepted.contains(&(index, span)));
        }
        stale
    }

    /// Accepts these findings too, and drops the entries that have been judged again: those of the
    /// rules that `checked` gives for a file, and those of the files that are gone.
    pub(crate) fn renewed<'a>(
        &self,
        findings: impl IntoIterator<Item = &'a Diagnostic>,
        checked: impl Iterator<Item = (&'a Path, Vec<&'a str>)>,
        is_gone: impl Fn(&Path) -> bool,
    ) -> Self {
        let mut files = Self::new(&self.root, findings).files;
        let judged: FxHashMap<_, _> =
            checked.filter_map(|(path, rules)| Some((self.key(path)?, (path, rules)))).collect();
        for (key, entries) in &self.files {
            let (key, rules) = match judged.get(key.as_str()) {
                Some((path, rules)) => (paths::stored(&self.root, path), &rules[..]),
                None if is_gone(&self.path_of(key)) => continue,
                None => (key.clone(), &[][..]),
            };
            let kept = entries.iter().filter(|entry| !rules.contains(&entry.rule.as_str()));
            let merged = files.entry(key).or_default();
            merged.extend(kept.cloned());
            merged.sort();
        }
        files.retain(|_, entries| !entries.is_empty());
        Self::of(&self.root, files)
    }

    /// The number of sites in the files for which `test` holds.
    pub(crate) fn sites_in(&self, test: impl Fn(&Path) -> bool) -> usize {
        let files = self.files.iter().filter(|(path, _)| test(&self.path_of(path)));
        files
            .flat_map(|(_, entries)| entries)
            .map(|entry| entry.count)
            .fold(0, usize::saturating_add)
    }

    /// The name under which a file has entries.
    fn key(&self, path: &Path) -> Option<&str> {
        let as_given = self.files.get_key_value(&paths::relative(&self.root, path));
        let behind_links = || {
            let by_real_path = |key: &String| (paths::real(&self.path_of(key)), key.clone());
            let all = self.real_files.get_or_init(|| self.files.keys().map(by_real_path).collect());
            all.get(&paths::real(path))
        };
        as_given.map(|(key, _)| key).or_else(behind_links).map(String::as_str)
    }

    /// `..` leads up from the root as it is spelt or, if the file is not there, as it really is.
    fn path_of(&self, key: &str) -> PathBuf {
        let as_spelt = absolute(&self.root, key.as_ref());
        let from_real_root = || absolute(&paths::real(&self.root), key.as_ref());
        let is_elsewhere = key.starts_with("../") && !as_spelt.exists();
        is_elsewhere.then(from_real_root).filter(|path| path.exists()).unwrap_or(as_spelt)
    }
}

fn statement_of(site: &Location) -> Digest {
    let statements = site.source.statements();
    statements.at(site.span.start).map_or(Digest::EMPTY, |it| statements.digest(it))
}

fn code_of(site: &Location) -> String {
    shortened(&site.source.text()[site.source.line_span(site.span.start).range()])
}

fn shortened(line: &str) -> String {
    let spaced = line.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    spaced.skip(1).take(MAX_CODE_CHARACTERS).collect()
}
