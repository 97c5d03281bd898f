//! A scratch project, and a rule that reports words, so that these tests do not depend on the analysis.
//!
//! `hazard` is a likely finding whose fix is `mended`, `maybe` is a possible one, all `site`s together
//! are one finding, and the first `narrow` is the declaration behind each `hazard`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use widthlint_linter::Span;
use widthlint_linter::analysis::Cues;
use widthlint_linter::project::{Disk, FileReport, Options, Project, SettingsError};
use widthlint_linter::report::{
    Confidence, Edit, Finding, Fix, Role, Rule, Safety, UNUSED_SUPPRESSION,
};

thread_local!(pub static TEXT: RefCell<String> = RefCell::default());

pub const QUIET: Rule = Rule {
    name: "quiet",
    summary: "",
    python_cues: &[Cues::NONE],
    page: "",
    signatures: &[],
    check: |_| Vec::new(),
};
static WORDS: Rule =
    Rule { name: "words", check: |_| TEXT.with_borrow(|text| words(text)), ..QUIET };
static RULES: &[&Rule] = &[&WORDS, &QUIET, &Rule { name: UNUSED_SUPPRESSION, ..QUIET }];

fn words(text: &str) -> Vec<Finding> {
    let spans = |word: &'static str| {
        text.match_indices(word).map(|(at, word)| Span::new(at..at + word.len()))
    };
    let found = |confidence, span| Finding::new(confidence, span, "a word".into());
    let mut findings = Vec::from_iter(spans("maybe").map(|span| found(Confidence::Possible, span)));
    for span in spans("hazard") {
        let finding = found(Confidence::Likely, span).fix(Some(fix(&[(span, "mended")])));
        findings.push(
            spans("narrow").take(1).fold(finding, |it, at| it.relate(Role::Declaration, at, "")),
        );
    }
    findings.extend(spans("site").next().map(|first| {
        spans("site")
            .fold(found(Confidence::Likely, first), |it, at| it.relate(Role::Site, at, "too"))
    }));
    findings
}

pub fn fix(edits: &[(Span, &str)]) -> Fix {
    let edits = edits.iter().map(|&(span, text)| Edit { span, text: text.into() }).collect();
    Fix { safety: Safety::Safe, title: String::new(), edits }
}

pub struct Tree {
    folder: tempfile::TempDir,
    pub options: Options,
    pub rules: &'static [&'static Rule],
}

impl Tree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options = Options { cwd: folder.path().into(), ..Options::default() };
        let tree = Self { folder, options, rules: RULES };
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(self.folder.path()).unwrap().to_string_lossy().replace('\\', "/")
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn try_project(&self) -> Result<Project, SettingsError> {
        Project::new(Arc::new(Disk), self.rules, self.options.clone())
    }

    pub fn project(&self) -> Project {
        self.try_project().unwrap()
    }

    pub fn check(&self, path: &str) -> FileReport {
        check_in(&self.project(), &self.path(path))
    }

    /// The line of each finding in a file that can be checked.
    pub fn lines(&self, path: &str) -> Vec<u32> {
        lines(&self.check(path))
    }

    pub fn discover(&self, paths: &[&str]) -> Vec<String> {
        let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
        self.project().discover(&paths).unwrap().files.iter().map(|it| self.relative(it)).collect()
    }
}

pub fn check_in(project: &Project, path: &Path) -> FileReport {
    TEXT.set(project.source(path).map(|source| source.text().into()).unwrap_or_default());
    project.check(path)
}

pub fn lines(report: &FileReport) -> Vec<u32> {
    assert_eq!(report.skipped, None);
    report.findings.iter().map(|finding| finding.location.start().line).collect()
}

pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    std::iter::once(0xFEFF).chain(text.encode_utf16()).flat_map(to_bytes).collect()
}
