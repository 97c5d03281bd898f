//! A team accepts today's findings, and is stopped only by new ones.

use crate::scratch::{COUNTER, NONE, Scratch, TOTAL};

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
