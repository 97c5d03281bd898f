//! Arguments, exit statuses and what goes to standard error.

use std::process::Stdio;

use crate::scratch::{COUNTER, FORMATS, NONE, Outcome, Scratch, TOTAL};

#[test]
fn the_exit_status_is_the_same_in_every_format() {
    let project = Scratch::with(&[("bad.rs", TOTAL), ("good.rs", &TOTAL.replace("u32", "u64"))]);
    for format in FORMATS {
        let run = |rest| project.run(&format!("check --output-format {format} {rest}"));
        run("good.rs").exits(0).tells("Checked 1 file: no findings.");
        run("bad.rs").exits(1).prints("narrow-accumulator");
        run("bad.rs --exit-zero").exits(0).prints("narrow-accumulator");
        run("bad.rs gone.rs --exit-zero").exits(2).prints("bad.rs").tells("gone.rs: not checked");
    }
}

#[test]
fn a_bad_argument_or_setting_is_named() {
    let project =
        Scratch::with(&[("a.rs", TOTAL), ("widthlint.toml", "\nconfidense = 'likely'\n")]);
    project.run("check").exits(2).tells("error: widthlint.toml:2").tells("`confidence`");
    project.run("check --isolated --select narow-counter").exits(2).tells("`narrow-counter`");
    project.run("check --confidence sure").exits(2).tells("certain");
    project.run("check --config gone.toml").exits(2).tells("gone.toml");
    project.run("check --isolated --output-file a.rs/out").exits(2).tells("cannot write a.rs/out");
    project.run("rule narow-counter").exits(2).tells("`narrow-counter`");
}

#[test]
fn flags_choose_rules_confidence_and_settings() {
    let project = Scratch::with(&[
        ("a.rs", TOTAL),
        ("b.py", COUNTER),
        ("tests/c.rs", TOTAL),
        ("widthlint.toml", "ignore = ['narrow-counter']"),
        ("other.toml", "ignore = ['narrow-accumulator']"),
    ]);
    assert_eq!(project.places(""), ["a.rs:7"]);
    assert_eq!(project.places("--isolated"), ["a.rs:7", "b.py:4"]);
    assert_eq!(project.places("--config other.toml"), ["b.py:4"]);
    assert_eq!(project.places("--select narrow-counter,unbounded-spin"), ["b.py:4"]);
    assert_eq!(project.places("--ignore narrow-accumulator"), NONE);
    assert_eq!(project.places("--confidence possible"), ["a.rs:7", "tests/c.rs:7"]);
}

#[test]
fn a_named_file_escapes_the_excludes_unless_they_are_forced() {
    let project = Scratch::with(&[("tools/a.rs", TOTAL)]);
    assert_eq!(project.places("--exclude tools"), NONE);
    assert_eq!(project.places("--exclude tools tools/a.rs"), ["tools/a.rs:7"]);
    project
        .run("check --exclude tools --force-exclude tools/a.rs")
        .exits(0)
        .tells("no file was checked");
}

#[test]
fn paths_are_relative_to_the_working_directory() {
    let project = Scratch::with(&[("a.rs", TOTAL), ("src/b.rs", TOTAL)]);
    let mut command = project.command("check --output-format json .. ./b.rs");
    let outcome = Outcome::of(command.current_dir(project.path("src")), b"");
    assert_eq!(outcome.places(), ["../a.rs:7", "b.rs:7"]);
}

#[test]
fn standard_input_stands_for_the_named_file() {
    let project = Scratch::with(&[("src/a.rs", "")]);
    let run = |arguments| Outcome::of(&mut project.command(arguments), TOTAL.as_bytes());
    assert_eq!(
        run("check --output-format json --stdin-filename src/a.rs -").places(),
        ["src/a.rs:7"]
    );
    run("check --stdin-filename src/a.rs --exclude src --force-exclude -").exits(0);
    run("check -").exits(2).tells("--stdin-filename");
    run("check --stdin-filename a.rs - src").exits(2).tells("standard input alone");
    run("check --stdin-filename a.txt -").exits(2).tells("a.txt: not checked");
}

#[test]
fn what_was_not_read_is_told() {
    let project = Scratch::with(&[
        ("broken.rs", &format!("{TOTAL}fn half(")),
        ("a.metal", ""),
        ("b.wgsl", ""),
        ("notes.txt", ""),
    ]);
    project
        .run("check --verbose . notes.txt")
        .exits(1)
        .prints("broken.rs:7:9")
        .tells("warning: broken.rs:10:")
        .tells("notes.txt: passed over")
        .tells("2 kernel files in Metal or WGSL")
        .tells("b.wgsl: not read");
}

#[test]
fn statistics_replace_the_text_and_leave_a_document_whole() {
    let project = Scratch::with(&[("a.py", COUNTER), ("tests/b.py", COUNTER), ("c.rs", TOTAL)]);
    let run = |flags| project.run(&format!("check --statistics --confidence possible {flags}"));
    let table = "2  narrow-counter      1 likely, 1 possible\n1  narrow-accumulator  1 likely\n";
    assert_eq!(run("").exits(1).stdout, table);
    assert_eq!(run("--output-format json").tells(table).places().len(), 3);
}

#[test]
fn the_summary_counts_what_was_left_out_and_says_how_to_see_it() {
    let unsure = "pub fn narrowed(length: usize) -> u32 {\n    length as u32\n}\n";
    let suppressed = format!("// widthlint: ignore-file[truncated-size] short\n{unsure}");
    let project = Scratch::with(&[("a.rs", unsure), ("b.rs", &suppressed), ("c.rs", TOTAL)]);
    let told = |flags| project.run(&format!("check {flags}")).stderr;
    project.run("check").tells("Left out: 1 possible finding. --confidence possible shows it");
    project.run("check --confidence certain").tells("Left out: 1 likely and 1 possible findings.");
    assert_eq!(project.places("--confidence possible"), ["a.rs:2", "c.rs:7"]);
    assert!(!told("--confidence possible").contains("Left out"));
    assert!(!told("--select narrow-accumulator").contains("Left out"));
    project.run("check --confidence possible --write-baseline known.json").exits(0);
    assert!(!told("--baseline known.json").contains("Left out"));
}

#[test]
fn an_output_file_holds_what_standard_output_would() {
    let project = Scratch::with(&[("a.rs", TOTAL)]);
    assert_eq!(project.run("check --output-file out/new.txt").exits(1).stdout, "");
    assert_eq!(project.read("out/new.txt"), project.run("check").stdout);
}

#[test]
fn a_flag_without_its_value_overwrites_no_source_file() {
    let project = Scratch::with(&[("a.rs", TOTAL)]);
    for flag in ["--output-file", "--write-baseline"] {
        project.run(&format!("check {flag} a.rs")).exits(2).tells("would be overwritten");
    }
    assert_eq!(project.read("a.rs"), TOTAL);
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let project = Scratch::with(&[("a.rs", TOTAL)]);
    let has_colour = |names: &[&str]| {
        let variables = names.iter().map(|name| (name, "1"));
        Outcome::of(project.command("check").envs(variables), b"").stdout.contains('\x1b')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let project = Scratch::with(&[("a.rs", TOTAL)]);
    for (arguments, status) in [("check", 1), ("rule", 0), ("completions bash", 0)] {
        let closed = || std::io::pipe().unwrap().1;
        let mut command = project.command(arguments);
        command.stdin(Stdio::null()).stdout(closed()).stderr(closed());
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    let project = Scratch::with(&[]);
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let run = |threads| {
        let mut command = project.command("check --isolated --confidence possible --verbose");
        Outcome::of(command.arg(&fixtures).env("RAYON_NUM_THREADS", threads), b"")
    };
    let alone = run("1");
    assert_eq!(alone.exits(1), &run("7"));
}

#[test]
fn completions_know_the_flags_and_the_rules() {
    let project = Scratch::with(&[]);
    for shell in ["bash", "zsh", "fish"] {
        project
            .run(&format!("completions {shell}"))
            .exits(0)
            .prints("write-baseline")
            .prints("unbounded-spin");
    }
}
