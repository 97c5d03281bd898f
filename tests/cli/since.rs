//! `--since`, on real repositories.

use std::fs;

use crate::scratch::{COUNTER, HEADER, HEADER_USER, NONE, Outcome, Scratch, TOTAL};

/// The files are committed on `main`, and `work` is checked out.
fn branched(files: &[(&str, &str)]) -> Scratch {
    let project = Scratch::with(files);
    project.git("init --initial-branch main");
    commit(&project);
    project.git("switch --create work");
    project
}

fn commit(project: &Scratch) {
    project.git("add --all");
    project.git("commit --allow-empty --message Change");
}

#[test]
fn committed_staged_edited_and_untracked_work_is_new() {
    let wide = TOTAL.replace("u32", "u64");
    let project = branched(&[("old.rs", TOTAL), ("edited.rs", &wide)]);
    project.write("edited.rs", TOTAL);
    assert_eq!(project.places("--since main"), ["edited.rs:7"]);

    project.write("old.rs", format!("// Moved down.\n{TOTAL}"));
    project.write("committed.py", COUNTER);
    commit(&project);
    project.write("staged.py", COUNTER);
    project.git("add staged.py");
    project.write("untracked.py", COUNTER);
    let status = project.git("status --short");
    let new = ["committed.py:4", "edited.rs:7", "staged.py:4", "untracked.py:4"];
    assert_eq!(project.places("--since main"), new);
    assert_eq!(project.git("status --short"), status);
}

#[test]
fn it_compares_with_the_merge_base_and_not_the_tip() {
    let project = branched(&[("a.rs", TOTAL)]);
    project.git("switch main");
    project.write("a.rs", "");
    commit(&project);
    project.git("switch work");
    project.run("check --since main").exits(0).tells("1 hidden: not new since main");
}

#[test]
fn a_renamed_file_keeps_its_old_findings() {
    let project = branched(&[("src/a.rs", TOTAL), ("src/b.py", COUNTER)]);
    project.git("mv src/a.rs src/committed.rs");
    commit(&project);
    fs::rename(project.path("src/b.py"), project.path("src/não dito.py")).unwrap();
    assert_eq!(project.places("--since main"), NONE);
    Outcome::of(project.command("check --since main").current_dir(project.path("src")), b"")
        .exits(0);
}

#[test]
fn narrowing_a_shared_type_is_new_in_the_file_that_did_not_change() {
    let project = branched(&[("stats.h", HEADER), ("a.cu", HEADER_USER)]);
    project.write("stats.h", HEADER.replace("64", "32"));
    assert_eq!(project.places("--since main"), ["a.cu:3"]);
}

#[test]
fn deleting_a_guard_is_new() {
    let guard = "assert self.consumed_tokens < 2**31; return";
    let project = branched(&[("a.py", &COUNTER.replace("return", guard))]);
    assert_eq!(project.places(""), NONE);
    project.write("a.py", COUNTER);
    assert_eq!(project.places("--since main"), ["a.py:4"]);
}

#[test]
fn a_header_that_git_ignores_is_the_same_on_both_sides() {
    let narrow = HEADER.replace("64", "32");
    let project =
        branched(&[(".gitignore", "stats.h"), ("stats.h", &narrow), ("a.cu", HEADER_USER)]);
    assert_eq!(project.places(""), ["a.cu:3"]);
    assert_eq!(project.places("--since main"), NONE);
}

#[test]
fn a_baseline_and_the_merge_base_do_not_hide_a_copy_each() {
    let project = branched(&[("a.rs", TOTAL)]);
    project.run("check --write-baseline known.json").exits(0);
    project.write("a.rs", format!("{TOTAL}{}", TOTAL.replace("Upload", "Download")));
    assert_eq!(project.places("--since main --baseline known.json"), ["a.rs:16"]);
}

#[test]
fn a_missing_merge_base_says_what_to_do() {
    Scratch::with(&[]).run("check --since main").exits(2).tells("needs a git checkout");

    let project = branched(&[("a.rs", TOTAL)]);
    project.run("check --since mian").exits(2).tells("git knows no commit `mian`");
    commit(&project);
    project.git("clone --no-local --depth 1 . shallow");
    let run = || {
        let mut command = project.command("check --since origin/main");
        Outcome::of(command.current_dir(project.path("shallow")), b"")
    };
    let fetch = "fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'";
    run().exits(2).tells("shallow clone").tells(fetch).tells("fetch-depth: 0");
    project.git(&format!("-C shallow {}", fetch.replace('\'', "")));
    run().exits(0);
}

/// What each gate shows once `a.py` has gone from `before` to `after`.
fn through_both_gates(before: &str, after: &str) -> [usize; 2] {
    let project = branched(&[("a.py", before)]);
    project.run("check --write-baseline known.json").exits(0).tells("Accepted 1 site");
    project.write("a.py", after);
    assert_ne!(project.places(""), NONE);
    ["--since main", "--baseline known.json"].map(|gate| project.places(gate).len())
}

#[test]
fn layout_and_comments_are_not_new_but_a_narrowing_on_any_line_is() {
    let wrapped =
        COUNTER.replace(", dtype=torch.int32)", ",\n            dtype=torch.int32,\n        )");
    assert_eq!(through_both_gates(COUNTER, &wrapped.replace('\'', "\"")), [0, 0]);
    assert_eq!(through_both_gates(COUNTER, &COUNTER.replace(")}", ")}  # saved")), [0, 0]);
    assert_eq!(through_both_gates(&wrapped, &wrapped.replace("int32", "int16")), [1, 1]);
}

#[test]
fn the_base_is_judged_at_its_own_scale() {
    let ids = "import numpy as np\ndef pack(token_ids):\n    return np.array(token_ids, dtype='uint16')\n";
    for (name, settings) in [
        ("widthlint.toml", "[scale]\nvocabulary = SIZE"),
        ("config.json", r#"{"vocab_size": SIZE}"#),
    ] {
        let project = branched(&[
            ("a.py", ids),
            ("b.rs", TOTAL),
            ("widthlint.toml", "[scale]\nmodel = 'config.json'"),
            (name, &settings.replace("SIZE", "50000")),
        ]);
        assert_eq!(project.places(""), ["b.rs:7"]);
        project.write(name, settings.replace("SIZE", "200000"));
        assert_eq!(project.places("--since main"), ["a.py:3"], "{name}");
    }
}

#[test]
fn other_settings_are_todays_on_both_sides() {
    for old in ["ignore = ['narrow-accumulator']", "no longer = TOML"] {
        let project = branched(&[("a.rs", TOTAL), ("widthlint.toml", old)]);
        project.write("widthlint.toml", "");
        assert_eq!(project.places("--since main"), NONE, "{old}");
    }
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_new() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let project = branched(&[("a.rs", &TOTAL.replace("u32", "u64")), ("old.rs", TOTAL)]);
        project.git(&format!("update-index {flag} a.rs old.rs"));
        project.write("a.rs", TOTAL);
        assert_eq!(project.places("--since main"), ["a.rs:7"], "{flag}");
    }
}
