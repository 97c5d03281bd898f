//! `[scale]` and `--scale`.

use crate::scratch::{NONE, Scratch};

/// `narrow-id` on line 3, if the vocabulary passes 2^16.
const TOKEN_IDS: &str = "\
import numpy as np
def pack(tokenizer, text):
    return np.array(tokenizer.encode(text), dtype=np.uint16)
";

#[test]
fn the_option_wins_over_the_settings_and_their_model() {
    let project = Scratch::with(&[
        ("pack.py", TOKEN_IDS),
        ("widthlint.toml", "scale.model = 'small'"),
        ("small/config.json", r#"{"text_config": {"vocab_size": 32000}}"#),
        ("large.json", r#"{"vocab_size": 151936}"#),
    ]);
    assert_eq!(project.places(""), NONE);
    assert_eq!(project.places("--scale vocabulary=128k --scale symbols.n=8"), ["pack.py:3"]);
    assert_eq!(project.places("--scale model=large.json"), ["pack.py:3"]);
    assert_eq!(project.places("--scale vocabulary=32Ki --scale model=large.json"), NONE);
}

#[test]
fn the_merge_base_is_checked_at_the_same_scale() {
    let project =
        Scratch::with(&[("pack.py", TOKEN_IDS), ("widthlint.toml", "scale.vocabulary = 1000")]);
    for command in ["init --initial-branch main", "add --all", "commit --message First"] {
        project.git(command);
    }
    project.run("check --since main --scale vocabulary=1M").exits(0).tells("1 hidden");
}

#[test]
fn every_command_names_the_fault_of_a_bad_option() {
    let project = Scratch::with(&[("run.log", ""), ("half.json", "{\n\"hidden_size\":")]);
    for (assignment, cause) in [
        ("hidden", "write KEY=VALUE"),
        ("hidden=", "is no size"),
        ("hidden=1,5M", "is no size"),
        ("hiden=8", "did you mean `hidden`?"),
        ("gpus=8", "unknown key `gpus`; expected"),
        ("symbols=8", "needs a name"),
        ("pointer-width=16", "32 or 64"),
        ("model=org/name", "the model `org/name` does not exist"),
        ("model=.", "has no config.json"),
        ("model=half.json", "is not JSON"),
    ] {
        for command in ["check", "forecast", "explain a.py:1", "triage run.log", "server"] {
            let outcome = project.run(&format!("{command} --scale {assignment}"));
            outcome.exits(2).tells("--scale: ").tells(cause);
        }
    }
}

#[test]
fn a_scale_that_silences_a_rule_is_warned_of_once() {
    let settings = ("widthlint.toml", "scale.tensor-elements = '2^31'");
    let project = Scratch::with(&[("a.cu", ""), ("inner/b.cu", ""), settings]);
    let warnings = |arguments| {
        let outcome = project.run(&format!("check {arguments}"));
        outcome.exits(0).stderr.matches("`kernel-offset` finds nothing").count()
    };
    project.run("check").tells("widthlint.toml: `tensor-elements` is 2,147,483,648");
    assert_eq!(warnings(""), 1);
    assert_eq!(warnings("--isolated --scale tensor-elements=1G"), 1);
    assert_eq!(warnings("--scale tensor-elements=2^32"), 0);
    assert_eq!(warnings("--ignore kernel-offset"), 0);
}
