//! A team accepts today's findings, and is stopped only by new ones.

use crate::scratch::{COUNTER, NONE, Outcome, PRODUCT, Scratch, TOTAL};

fn accepted() -> Scratch {
    let project = Scratch::with(&[("src/a.rs", TOTAL), ("b.py", COUNTER)]);
    project
        .run("check --write-baseline ci/known.json")
        .exits(0)
        .tells("Accepted 2 sites in ci/known.json");
    project
}

#[test]
fn moved_lines_stay_accepted_and_a_new_hazard_is_shown_alone() {
    let project = accepted();
    project.run("check --baseline ci/known.json").exits(0).tells("2 hidden: in the baseline");

    let moved = format!("// One\n// Two\n{}", TOTAL.replace("    ", "  "));
    project.write("src/a.rs", &moved);
    assert_eq!(project.places("--baseline ci/known.json"), NONE);

    project.write("src/a.rs", moved + &TOTAL.replace("Upload", "Download"));
    assert_eq!(project.places("--baseline ci/known.json"), ["src/a.rs:18"]);
}

#[test]
fn stale_sites_are_counted_and_dropped_by_writing_again() {
    let project = accepted();
    project.write("widthlint.toml", "baseline = 'ci/known.json'");
    project.write("src/a.rs", TOTAL.replace("u32", "u64"));
    project.run("check").exits(0).tells("1 stale site,");
    project.run("check --write-baseline ci/known.json").exits(0).tells("Accepted 1 site");
    assert!(!project.run("check").exits(0).stderr.contains("stale"));
}

#[test]
fn a_missing_or_broken_baseline_is_an_error() {
    let project = Scratch::with(&[("a.rs", TOTAL), ("broken.json", "{")]);
    project.run("check --baseline gone.json").exits(2).tells("gone.json").tells("--write-baseline");
    project.run("check --baseline broken.json").exits(2).tells("broken.json: not a baseline");
}

#[test]
fn writing_for_some_paths_or_rules_keeps_the_other_entries() {
    let project = accepted();
    let whole = project.read("ci/known.json");
    for part in
        ["src", "b.py", "--select narrow-counter", "--ignore narrow-counter", "--exclude src"]
    {
        project
            .run(&format!("check --write-baseline ci/known.json {part}"))
            .exits(0)
            .tells("Accepted 1 site in ci/known.json, and kept 1 of other paths and rules.");
        assert_eq!(project.read("ci/known.json"), whole, "{part}");
    }

    std::fs::remove_file(project.path("src/a.rs")).unwrap();
    project.run("check --write-baseline ci/known.json b.py").exits(0);
    assert_eq!(project.read("ci/known.json"), whole);
    project.run("check --write-baseline ci/known.json src").exits(0).tells("kept 1");
    assert!(!project.read("ci/known.json").contains("src/a.rs"));
}

#[test]
fn a_file_that_cannot_be_checked_keeps_its_entries() {
    let project = accepted();
    let whole = project.read("ci/known.json");
    project.write("b.py", b"\0\0\0");
    project.run("check --write-baseline ci/known.json").exits(2).tells("b.py: not checked");
    assert_eq!(project.read("ci/known.json"), whole);
}

#[test]
fn a_broken_baseline_is_replaced_only_by_a_check_of_everything() {
    let project = accepted();
    let whole = project.read("ci/known.json");
    let conflicted = format!("<<<<<<< HEAD\n{whole}");
    project.write("ci/known.json", &conflicted);
    project.run("check --write-baseline ci/known.json src").exits(2).tells("would be lost");
    assert_eq!(project.read("ci/known.json"), conflicted);
    project.run("check --write-baseline ci/known.json").exits(0).tells("written afresh");
    assert_eq!(project.read("ci/known.json"), whole);
}

#[cfg(unix)]
#[test]
fn a_failed_write_keeps_the_old_file() {
    use std::os::unix::process::CommandExt;

    let project = accepted();
    let whole = project.read("ci/known.json");
    let mut command = project.command("check --write-baseline ci/known.json");
    crate::scratch::set_signal(&mut command, libc::SIGXFSZ, libc::SIG_IGN);
    // SAFETY: `setrlimit` is a bare system call.
    unsafe {
        command.pre_exec(|| {
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 64, rlim_max: 64 });
            Ok(())
        })
    };
    Outcome::of(&mut command, b"").exits(2).tells("left as it was");
    assert_eq!(project.read("ci/known.json"), whole);
    assert_eq!(std::fs::read_dir(project.path("ci")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn paths_through_a_symbolic_link_match() {
    let project = Scratch::with(&[("real/src/a.rs", TOTAL)]);
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    let run = |folder: &str, arguments: String| {
        Outcome::of(project.command(&arguments).current_dir(project.path(folder)), b"")
    };
    let spellings = [("", ["real", "link"]), ("real", [".", "../link"])];
    let ways = spellings.iter().flat_map(|&(folder, names)| {
        names.into_iter().flat_map(move |one| names.map(|other| (folder, one, other)))
    });
    for (folder, code, baseline) in ways.clone() {
        run(folder, format!("check {code} --write-baseline {baseline}/known.json")).exits(0);
        assert!(project.read("real/known.json").contains("\"src/a.rs\""), "{code} {baseline}");
        for (folder, code, baseline) in ways.clone() {
            let outcome = run(folder, format!("check {code} --baseline {baseline}/known.json"));
            assert!(!outcome.exits(0).tells("1 hidden").stderr.contains("stale"));
        }
    }
}

/// As version 0.1.0 wrote it.
const FIRST_RELEASE: &str = r#"{"version": 1, "files": {
  "a.rs": [{"rule": "narrow-accumulator", "function": "Upload.send",
    "code": "self.sent_bytes += chunk.len() as u32;", "count": 1}],
  "b.py": [{"rule": "narrow-counter", "function": "Progress.state_dict",
    "code": "return {'tokens': torch.tensor(self.consumed_tokens, dtype=torch.int32)}", "count": 1}],
  "c.rs": [{"rule": "narrow-product", "function": "tensor_bytes",
    "code": "let size_bytes = (rows * cols * 4) as usize;", "count": 1}]
}}"#;

#[test]
fn a_baseline_of_the_first_release_accepts_what_it_accepted() {
    let files =
        [("a.rs", TOTAL), ("b.py", COUNTER), ("c.rs", PRODUCT), ("known.json", FIRST_RELEASE)];
    let project = Scratch::with(&files);
    project.run("check --baseline known.json").exits(0).tells("3 hidden");
    project.run("check --write-baseline known.json a.rs").exits(0).tells("kept 2");
    project.run("check --baseline known.json").exits(0).tells("3 hidden");
    project.write("b.py", COUNTER.replace("int32", "int16"));
    assert_eq!(project.places("--baseline known.json"), ["b.py:4"]);
}
