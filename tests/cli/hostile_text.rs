//! Text from linted code stays text. Only Unix allows such names.
#![cfg(unix)]

use crate::scratch::{COUNTER, FORMATS, Outcome, Scratch, TOTAL};

const NAMES: [&str; 4] = [
    "::error::starts a line.rs",
    "a\n::error file=x,line=1::forged%0A\r.rs",
    "b\x1b[31m\u{9b}2J\u{202e}.rs",
    "c##[error]forged.rs",
];

fn hostile_project() -> Scratch {
    let remark = "; // \x1b]0;title\x07 \u{85}::error::forged ##[error] \u{202e}\n";
    let project = Scratch::with(&NAMES.map(|name| (name, TOTAL)));
    project.write("code.rs", TOTAL.replace(";\n", remark));
    project.write("key.py", COUNTER.replace("'tokens'", "'''tokens\n::error::forged \x1b[2J'''"));
    project.write("broken\n::error::forged\x1b[2J.py", "def (");
    project.write("binary\n::error::forged\x1b[2J.py", "\0");
    project
}

#[track_caller]
fn assert_inert(text: &str) {
    let acts = |it: char| it.is_control() && it != '\n' || it == '\u{202e}';
    assert!(!text.contains(acts) && !text.contains("##["), "{text:?}");
    assert!(!text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
}

#[test]
fn no_format_lets_it_act() {
    let project = hostile_project();
    for format in FORMATS {
        let outcome = project.run(&format!("check --verbose --output-format {format}"));
        outcome
            .exits(2)
            .tells("6 findings")
            .tells(r"binary\n::error::forged\u{1b}[2J.py: not checked");
        assert_inert(&outcome.stderr);
        if format == "github" {
            assert_eq!(outcome.stdout.lines().count(), 6);
            outcome
                .stdout
                .lines()
                .for_each(|it| assert_inert(it.strip_prefix("::error file=").unwrap()));
        } else {
            assert_inert(&outcome.stdout);
        }
    }
    assert_inert(&project.run("check --fix --unsafe-fixes").tells("Applied").stderr);
}

#[test]
fn neither_a_forecast_nor_an_explanation_lets_it_act() {
    let project = hostile_project();
    for command in ["forecast", "explain code.rs:7"] {
        for format in ["full", "json"] {
            let outcome = project.run(&format!("{command} --output-format {format}"));
            outcome.prints("forged");
            assert_inert(&outcome.stdout);
            assert_inert(&outcome.stderr);
        }
    }
}

#[test]
fn machines_get_the_true_names() {
    let project = Scratch::with(&NAMES.map(|name| (name, TOTAL)));
    assert_eq!(project.places(""), NAMES.map(|name| format!("{name}:7")));
    project
        .run("check --output-format github")
        .prints("::error file=a%0A%3A%3Aerror file=x%2Cline=1%3A%3Aforged%250A%0D.rs,line=7,");
    project.run("check --output-format sarif").prints("\"b%1B%5B31m%C2%9B2J%E2%80%AE.rs\"");

    project.git("init");
    let patch = project.run("check --diff --unsafe-fixes").stdout;
    assert_inert(&patch);
    project.write("fix.patch", patch);
    project.git("apply fix.patch");
    project.run("check").exits(0).tells("Checked 4 files");
}

#[test]
fn an_argument_or_a_setting_is_quoted_harmlessly() {
    let project =
        Scratch::with(&[("widthlint.toml", r#"select = ["\n::error::forged\u001b[2J"]"#)]);
    assert_inert(&project.run("check").exits(2).tells("forged").stderr);
    let outcome = Outcome::of(project.command("check").arg("--a\n::error::forged.py"), b"");
    assert_inert(&outcome.exits(2).tells("forged").stderr);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_checked_and_fixed() {
    use std::os::unix::ffi::OsStrExt;

    let project = Scratch::with(&[]);
    project.write(std::ffi::OsStr::from_bytes(b"caf\xe9.rs"), TOTAL);
    assert_eq!(project.places(""), ["caf\u{fffd}.rs:7"]);
    project.run("check --output-format sarif").prints("\"caf%E9.rs\"");
    project.run("check --fix --unsafe-fixes").exits(0);
    project.run("check").exits(0).tells("Checked 1 file");
}

#[test]
fn a_message_quotes_only_plain_code_and_on_one_line() {
    let message = |product: &str| {
        let code = format!("void* make(int num_samples, int dim) {{ return malloc({product}); }}");
        let report = Scratch::with(&[("a.cpp", &code)]).run("check --output-format json").json();
        report["findings"][0]["message"].as_str().unwrap().to_owned()
    };
    assert!(
        message("num_samples\r\n\t* dim").starts_with("`num_samples * dim` is computed in int")
    );
    for remark in ["/* ` <b> */", "/* plain */", "// plain\n", "/* \x1b[2J */"] {
        assert!(message(&format!("num_samples {remark} * dim")).starts_with("this product is"));
    }
}
