use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;
use crate::analysis::Imports;
use crate::project::imports::Lowered;
use crate::project::{Disk, FileReport, Listing, Options, SourceProvider};
use crate::syntax::Tests;

const DEFINES: &str = "def helper(n): pass\n";
const CALLS: &str = "helper(1)\n";

struct Tree(tempfile::TempDir);

impl Tree {
    /// A project in which `pkg/ops/own.py` defines `helper`, and each of `callers` calls it.
    fn new(callers: &[&str]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        tree.write("pyproject.toml", "");
        tree.write("pkg/ops/own.py", DEFINES);
        for path in callers {
            tree.write(path, CALLS);
        }
        tree
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), bytes).unwrap();
    }

    fn project_in(&self, cwd: &str, provider: impl SourceProvider + 'static) -> Project {
        let options = Options { cwd: self.path(cwd), ..Options::default() };
        Project::new(Arc::new(provider), &[], options).unwrap()
    }

    fn project(&self) -> Project {
        self.project_in("", Disk)
    }

    /// The files, then `elsewhere` and `incomplete` where they hold.
    fn ask_from(&self, project: &Project, from: &str) -> String {
        let from = self.path(from);
        let mentions = project.mentions(&from, "helper");
        let files = mentions.files.iter().map(|it| it.strip_prefix(self.0.path()).unwrap());
        let mut words: Vec<_> = files.map(|it| it.to_string_lossy().replace('\\', "/")).collect();
        words.extend(mentions.is_elsewhere.then(|| "elsewhere".into()));
        words.extend((!mentions.is_complete).then(|| "incomplete".into()));
        project.callers.note_search(&from, [("helper".into(), mentions)].into());
        words.join(" ")
    }

    fn ask(&self, project: &Project) -> String {
        self.ask_from(project, "pkg/ops/own.py")
    }
}

fn limits(project: &Project) -> Vec<String> {
    project.unknown_callers(Path::new("pkg/ops/own.py"))
}

#[test]
fn only_whole_words_in_code_count() {
    let tree = Tree::new(&["notes.md"]);
    tree.write("longer.py", "helpers = my_helper(helper2, helperé, 0helper)");
    tree.write("dotted.py", "ops.helper");
    tree.write("wide.py", b"\xFF\xFEh\0e\0l\0p\0e\0r\0");
    let notebook = |code: &str, prose: &str| {
        let cell = |kind, text| format!(r#"{{"cell_type": "{kind}", "source": ["{text}"]}}"#);
        format!(r#"{{"nbformat": 4, "cells": [{}, {}]}}"#, cell("code", code), cell("raw", prose))
    };
    tree.write("code.ipynb", notebook("x = 1\\nhelper()", ""));
    tree.write("prose.ipynb", notebook("", "helper"));
    assert_eq!(tree.ask(&tree.project()), "code.ipynb dotted.py wide.py");
    assert!(!tree.project().mentions(&tree.path("dotted.py"), "operator()").is_complete);
}

#[test]
fn the_nearest_come_first_and_a_long_list_is_cut() {
    let nearest = "pkg/ops/y.py pkg/ops/z.py pkg/ops/a/a.py pkg/z.py pkg/a/a.py z.py";
    let tree = Tree::new(&Vec::from_iter(nearest.split(' ')));
    let project = tree.project();
    assert_eq!((tree.ask(&project), limits(&project)), (nearest.into(), vec![]));
    tree.write("a/a.py", CALLS);
    let project = tree.project();
    assert_eq!(tree.ask(&project), format!("{nearest} incomplete"));
    assert_eq!(limits(&project), ["more than 6 files name helper"]);
}

#[test]
fn tests_examples_and_vendored_copies_call_only_their_own_kind() {
    let tree = Tree::new(&["a_test.py", "tests/a.py", "tests/a.cu", "demo/a.py", "demo/b.py"]);
    let project = tree.project();
    assert_eq!(tree.ask(&project), "");
    assert_eq!(tree.ask_from(&project, "tests/a.py"), "a_test.py pkg/ops/own.py");
    assert_eq!(tree.ask_from(&project, "demo/a.py"), "demo/b.py pkg/ops/own.py");
}

#[test]
fn standing_is_told_by_the_path_within_the_project() {
    let tree = Tree::new(&[]);
    tree.write("external/own/.git/HEAD", "");
    tree.write("external/own/third_party/module/.git", "gitdir: ../../.git/modules/module");
    tree.write("widthlint.toml", "[[overrides]]\npaths = ['demos/real']\ntest = false");
    let project = tree.project();
    for (path, standing) in [
        ("pkg/sample/top_k.py", Standing::Product),
        ("external/own/a.py", Standing::Product),
        ("demos/real/a.py", Standing::Product),
        ("examples/a_test.py", Standing::Test),
        ("sample/a.py", Standing::Example),
        ("python/Tutorials/a.py", Standing::Example),
        ("csrc/3rdparty/examples/a.cu", Standing::Vendored),
        ("3rd/a.cu", Standing::Vendored),
        ("pkg/baselines/a.py", Standing::Example),
        ("src/runtime_tests/a.rs", Standing::Test),
        ("external/own/third_party/module/a.cu", Standing::Vendored),
    ] {
        let path = tree.path(path);
        assert_eq!(project.standing(path.parent().unwrap(), &path), standing, "{path:?}");
    }
}

#[test]
fn another_language_is_only_noted() {
    for binding in ["csrc/bind.cpp", "pkg/bind.pyx"] {
        let tree = Tree::new(&[binding]);
        assert_eq!(tree.ask(&tree.project()), "elsewhere");
    }
}

#[test]
fn the_excludes_are_those_of_the_project_and_not_of_the_command() {
    let tree = Tree::new(&["a.py", "build/a.py", "generated/a.py", "ignored/a.py", ".hidden/a.py"]);
    tree.write("widthlint.toml", "exclude = ['generated']");
    tree.write(".gitignore", "ignored");
    let options =
        Options { cwd: tree.path("pkg"), exclude: vec!["*.py".into()], ..Options::default() };
    let project = Project::new(Arc::new(Disk), &[], options).unwrap();
    assert_eq!(tree.ask(&project), "a.py");
    assert_eq!(tree.ask_from(&project, "build/a.py"), "a.py pkg/ops/own.py incomplete");
}

#[test]
fn a_file_that_is_left_out_makes_its_own_names_incomplete() {
    for (filler, expected) in [("\0".into(), 0), (" ".repeat(MAX_CALLER_BYTES), 1)] {
        let tree = Tree::new(&[]);
        tree.write("odd.py", format!("other(){filler}"));
        assert_eq!(tree.ask(&tree.project()), "");
        tree.write("odd.py", format!("{CALLS}{filler}"));
        let project = tree.project();
        assert_eq!((tree.ask(&project), limits(&project).len()), ("incomplete".into(), expected));
    }
}

/// The disk, on which `locked.py` cannot be read and `ghost.py` is only listed.
struct Faulty {
    lists: bool,
}

impl SourceProvider for Faulty {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let is_refused = path.ends_with("locked.py") || path.ends_with("ghost.py");
        if is_refused { Err(io::ErrorKind::PermissionDenied.into()) } else { Disk.read(path) }
    }

    fn is_file(&self, path: &Path) -> bool {
        !path.ends_with("ghost.py") && Disk.is_file(path)
    }

    fn list(&self, listing: &Listing) -> bool {
        self.lists && Disk.list(listing)
    }
}

#[test]
fn what_cannot_be_read_or_listed_may_hold_any_name() {
    let tree = Tree::new(&["a.py", "ghost.py", "tests/locked.py"]);
    assert_eq!(tree.ask(&tree.project_in("", Faulty { lists: true })), "a.py");
    assert_eq!(tree.ask(&tree.project_in("", Faulty { lists: false })), "incomplete");
    tree.write("locked.py", "");
    assert_eq!(tree.ask(&tree.project_in("", Faulty { lists: true })), "a.py incomplete");
}

#[test]
fn a_lone_file_sees_its_own_folder_or_the_working_directory() {
    let tree = Tree::new(&["a.py", "pkg/a.py", "pkg/ops/a.py", "pkg/ops/inner/a.py"]);
    std::fs::remove_file(tree.path("pyproject.toml")).unwrap();
    assert_eq!(tree.ask(&tree.project_in("other", Disk)), "pkg/ops/a.py incomplete");
    let found = tree.ask(&tree.project_in("pkg", Disk));
    assert_eq!(found, "pkg/ops/a.py pkg/ops/inner/a.py pkg/a.py incomplete");
}

#[test]
fn past_a_limit_nothing_is_known() {
    let tree = Tree::new(&["a.py", "b.py"]);
    let project = tree.project();
    // Three folders, the manifest and three files.
    assert!(project.list(tree.0.path(), true, 7).is_some());
    assert!(project.list(tree.0.path(), true, 6).is_none());

    std::fs::remove_file(tree.path("pyproject.toml")).unwrap();
    let large = std::fs::File::create(tree.path("large.py")).unwrap();
    large.set_len(LONE_LIMITS.1 as u64).unwrap();
    let project = tree.project();
    assert_eq!(tree.ask(&project), "incomplete");
    assert_eq!(limits(&project), ["the project has more than 32 MiB of code"]);
}

#[test]
fn edits_and_new_and_deleted_files_are_followed() {
    let tree = Tree::new(&[]);
    tree.write("a.py", "");
    let project = tree.project();
    let after = |changed: &str| {
        project.invalidate_file(Path::new(changed));
        (project.has_other_callers(Path::new("pkg/ops/own.py")), tree.ask(&project))
    };
    assert_eq!(after("a.py"), (false, "".into()));
    tree.write("a.py", CALLS);
    assert_eq!(after("a.py"), (true, "a.py".into()));
    assert_eq!(after("a.py"), (false, "a.py".into()));
    tree.write("b.py", CALLS);
    assert_eq!(after("b.py"), (true, "a.py b.py".into()));
    tree.write("a.py", "");
    assert_eq!(after("a.py"), (true, "b.py".into()));
    std::fs::remove_file(tree.path("b.py")).unwrap();
    assert_eq!(after("b.py"), (true, "".into()));
    tree.write("pkg/new/c.py", CALLS);
    assert_eq!(after("pkg"), (true, "pkg/new/c.py".into()));
    tree.write("widthlint.toml", "exclude = ['new']");
    project.invalidate_settings();
    assert_eq!(tree.ask(&project), "");
}

#[test]
fn many_threads_and_many_edits_give_what_a_fresh_project_gives() {
    let paths: Vec<_> = (100..400).map(|number| format!("many/{number}.py")).collect();
    let tree = Tree::new(&Vec::from_iter(paths.iter().map(String::as_str)));
    let project = tree.project();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(tree.ask(&project), paths[..6].join(" ") + " incomplete"));
        }
    });
    for path in &paths[1..298] {
        tree.write(path, "");
        project.invalidate_file(Path::new(path));
        project.has_other_callers(Path::new("pkg/ops/own.py"));
    }
    assert_eq!(tree.ask(&project), "many/100.py many/398.py many/399.py");
}

#[test]
fn a_half_written_caller_is_given_with_its_gap_and_counts_as_consulted() {
    let tree = Tree::new(&["a.py"]);
    tree.write("half.py", "def run():\n    helper(1, [");
    let project = tree.project();
    let source = project.source(Path::new("pkg/ops/own.py")).unwrap();
    let lowered = Lowered::new(&project, &source, None, Tests::Unwanted).unwrap();
    let files = lowered.mentions("helper").files;
    let is_whole = |path| lowered.file(path).unwrap().module.unparsed.is_empty();
    assert_eq!(Vec::from_iter(files.iter().map(is_whole)), [true, false]);
    let mut report = FileReport::default();
    assert!(lowered.finish(&mut report).contains_key("helper"));
    assert_eq!(report.consulted, files);
}

/// The disk, with a count of the code files that were read.
struct Counting(Arc<AtomicUsize>);

impl SourceProvider for Counting {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.fetch_add(usize::from(self.language(path).is_some()), Relaxed);
        Disk.read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path)
    }

    fn list(&self, listing: &Listing) -> bool {
        Disk.list(listing)
    }
}

#[test]
fn ten_thousand_callers_are_read_once_in_a_project_and_never_around_a_stray_file() {
    let paths: Vec<_> = (10_000..20_000).map(|number| format!("many/{number}.py")).collect();
    let tree = Tree::new(&Vec::from_iter(paths.iter().map(String::as_str)));
    let reads = Arc::new(AtomicUsize::new(0));
    let project = tree.project_in("", Counting(reads.clone()));
    assert_eq!(tree.ask(&project), paths[..6].join(" ") + " incomplete");
    assert_eq!(tree.ask_from(&project, &paths[0]), paths[1..7].join(" ") + " incomplete");
    assert_eq!(reads.swap(0, Relaxed), 10_001);
    project.invalidate_file(Path::new(&paths[0]));
    project.invalidate_file(Path::new("many"));
    tree.ask(&project);
    assert_eq!(reads.swap(0, Relaxed), 1);

    std::fs::remove_file(tree.path("pyproject.toml")).unwrap();
    let project = tree.project_in("", Counting(reads.clone()));
    assert_eq!((tree.ask(&project), reads.load(Relaxed)), ("incomplete".into(), 0));
    assert_eq!(limits(&project), ["the project has more than 10,000 files"]);
}
