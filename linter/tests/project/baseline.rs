use widthlint_linter::project::{BaselineChoice, FileReport};
use widthlint_linter::report::Baseline;

use crate::tree::{Tree, check_in, lines};

fn accepting(text: &str) -> Tree {
    let mut tree = Tree::new(&[("src/a.py", text)]);
    let baseline = Baseline::new(&tree.path("ci"), &tree.check("src/a.py").findings);
    tree.write("ci/known.json", baseline.to_json());
    tree.options.baseline = BaselineChoice::File("ci/known.json".into());
    tree
}

fn after(before: &str, now: &str) -> FileReport {
    let tree = accepting(before);
    tree.write("src/a.py", now);
    tree.check("src/a.py")
}

#[test]
fn the_stored_form_is_sorted_and_versioned() {
    let tree =
        accepting("class A:\n  def f(self):\n    b  =  hazard\n    a = hazard\n    a = hazard\n");
    let stored = std::fs::read_to_string(tree.path("ci/known.json")).unwrap();
    let expected = serde_json::json!({"version": 1, "files": {"../src/a.py": [
        {"rule": "words", "function": "A.f", "code": "a = hazard", "statement": "2aa6af091db6a9ab", "count": 2},
        {"rule": "words", "function": "A.f", "code": "b = hazard", "statement": "8bf90a5f01787220", "count": 1},
    ]}});
    assert_eq!(serde_json::from_str::<serde_json::Value>(&stored).unwrap(), expected);
}

#[test]
fn it_survives_moved_lines_reindenting_and_a_renamed_function() {
    let report = after(
        "def f():\n  a = hazard\n",
        "import os\r\n\r\ndef g():\r\n\tif os:\r\n\t\ta=hazard\r\n",
    );
    assert_eq!((lines(&report), report.baselined, report.stale_baseline_sites), (vec![], 1, 0));
}

#[test]
fn a_second_copy_is_new_wherever_it_is() {
    let known = "def f():\n  a = hazard\n";
    assert_eq!(lines(&after(known, "def f():\n  a = hazard\n  a = hazard\n")), [3]);
    assert_eq!(lines(&after(known, "def g():\n  a = hazard\ndef f():\n  a = hazard\n")), [2]);
}

#[test]
fn a_new_site_of_a_known_finding_is_new() {
    let report = after("a = site\nb = site\n", "a = site\nc = site\nb = site\n");
    assert_eq!((lines(&report), report.findings[0].sites().count()), (vec![2], 1));
}

#[test]
fn stale_entries_are_counted_for_rules_that_ran_and_files_that_went() {
    let mut tree = accepting("a = hazard\nb = hazard\n");
    tree.write("src/a.py", "a = hazard\n");
    assert_eq!(tree.check("src/a.py").stale_baseline_sites, 1);
    assert_eq!(tree.project().baseline_sites_without_file(), 0);
    tree.options.ignore = vec!["words".into()];
    assert_eq!(tree.check("src/a.py").stale_baseline_sites, 0);
    std::fs::remove_file(tree.path("src/a.py")).unwrap();
    assert_eq!(tree.project().baseline_sites_without_file(), 2);
}

#[test]
fn the_settings_name_it_and_a_change_is_seen_once_invalidated() {
    let mut tree = accepting("a = hazard\n");
    tree.options.baseline = BaselineChoice::FromSettings;
    tree.write("widthlint.toml", "baseline = 'ci/known.json'");
    let project = tree.project();
    assert!(lines(&check_in(&project, &tree.path("src/a.py"))).is_empty());
    tree.write("ci/known.json", r#"{"version": 1, "files": {}}"#);
    project.invalidate_settings();
    assert_eq!(lines(&check_in(&project, &tree.path("src/a.py"))), [1]);
}

#[test]
fn in_memory_it_follows_renames() {
    let tree = Tree::new(&[("old.py", "a = hazard\n"), ("new.py", "b = hazard\na = hazard\n")]);
    let mut baseline = Baseline::new(&tree.path(""), &tree.check("old.py").findings);
    baseline.rename([(&*tree.path("old.py"), &*tree.path("new.py"))]);
    let mut report = tree.check("new.py");
    assert_eq!(baseline.filter(&mut report.findings), 1);
    assert_eq!(lines(&report), [1]);
}

#[test]
fn a_file_that_is_no_baseline_is_refused() {
    let mut tree =
        Tree::new(&[("next.json", r#"{"version": 2}"#), ("merged.json", "<<<<<<< HEAD")]);
    for (name, why) in [
        ("next.json", "version 2"),
        ("merged.json", "not a baseline"),
        ("none.json", "--write-baseline"),
    ] {
        tree.options.baseline = BaselineChoice::File(name.into());
        let error = tree.try_project().err().unwrap().to_string();
        assert!(error.contains(name) && error.contains(why), "{error}");
    }
}
