//! What each output format holds.

use serde_json::{Value, json};

use crate::scratch::{COUNTER, HEADER, HEADER_USER, Outcome, Scratch, TOTAL, notebook};

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().map(String::as_str).collect::<Vec<_>>().join(" ")
}

#[test]
fn full_shows_a_related_place_in_another_file() {
    let project = Scratch::with(&[("stats.h", &HEADER.replace("64", "32")), ("a.cu", HEADER_USER)]);
    project
        .run("check")
        .prints("narrow-accumulator: ")
        .prints("[a.cu:3:3]\n 3 │   stats.total_bytes += tensor.nbytes();\n")
        .prints("[stats.h:3:")
        .prints(" 3 │   uint32_t total_bytes;\n")
        .prints("help: ");
}

#[test]
fn full_cuts_a_long_line_around_the_place() {
    let padding = "/* é */ ".repeat(20_000);
    let line = format!("{padding}{}{padding}", TOTAL.replace('\n', " "));
    let outcome = Scratch::with(&[("a.rs", &line)]).run("check");
    let column = line[..line.find("self.sent_bytes").unwrap()].chars().count() + 1;
    outcome.prints(&format!("[a.rs:1:{column}]")).prints("self.sent_bytes += chunk.len() as u32");
    assert!(outcome.stdout.len() < 4000, "{}", outcome.stdout.len());
}

#[test]
fn line_ends_and_a_bom_change_no_output() {
    let saved = format!("\u{feff}{}", TOTAL.trim_end().replace('\n', "\r\n"));
    assert_eq!(
        Scratch::with(&[("a.rs", &saved)]).run("check"),
        Scratch::with(&[("a.rs", TOTAL)]).run("check")
    );
}

#[test]
fn json_has_the_documented_fields_and_counts_characters() {
    let code = TOTAL.replace("        self", "/* 😀é */self");
    let document =
        Scratch::with(&[("a.rs", &code)]).run("check --output-format json . gone.py").json();
    assert_eq!(keys(&document), "findings skipped version");
    assert_eq!(document["version"], 1);
    assert_eq!(keys(&document["skipped"][0]), "path reason");
    assert_eq!(document["skipped"][0]["path"], "gone.py");
    let finding = &document["findings"][0];
    assert_eq!(
        keys(finding),
        "cell column confidence end_column end_line evidence fix help line message path related rule size"
    );
    let range = ["line", "column", "end_line", "end_column", "cell"].map(|key| &finding[key]);
    assert_eq!(json!(range), json!([7, 9, 7, 46, null]));
    assert_eq!(keys(&finding["related"][0]), "column end_column end_line line message path");
    assert_eq!(finding["related"][0]["line"], 2);
    assert_eq!(keys(&finding["fix"]), "edits safety title");
    assert_eq!(keys(&finding["fix"]["edits"][0]), "column end_column end_line line text");
}

#[test]
fn people_get_a_notebooks_cell_and_services_the_line_of_its_json() {
    let project = Scratch::with(&[("a.ipynb", &notebook())]);
    let run = |format| project.run(&format!("check --output-format {format}"));
    run("full").prints("[a.ipynb:cell 2:4:");
    run("concise").prints("a.ipynb:cell 2:4:");
    run("json").prints("\"cell\": 2").prints("\"line\": 4");
    run("github").prints("file=a.ipynb,line=6,endLine=6,title").prints("cell 2");
    run("sarif").prints("\"startLine\": 6").prints("cell 2, line 4");
    run("gitlab").prints("\"begin\": 6").prints("cell 2, line 4");
}

#[test]
fn services_get_paths_from_the_root_of_the_checkout() {
    let project = Scratch::with(&[("crate/a.rs", TOTAL), (".git/HEAD", "")]);
    let run = |format| {
        let mut command = project.command(&format!("check --output-format {format}"));
        Outcome::of(command.current_dir(project.path("crate")), b"")
    };
    run("github").prints("::error file=crate/a.rs,line=7,endLine=7,col=9,endColumn=46,title=");
    run("sarif").prints("\"uri\": \"crate/a.rs\"");
    run("gitlab").prints("\"path\": \"crate/a.rs\"");
}

#[test]
fn github_gets_the_surest_first() {
    let project = Scratch::with(&[("tests/a.rs", TOTAL), ("z.py", COUNTER)]);
    let outcome = project.run("check --output-format github --confidence possible");
    let starts: Vec<_> =
        outcome.stdout.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(starts, ["::error file=z.py", "::warning file=tests/a.rs"]);
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let log = Scratch::with(&[("a.rs", TOTAL)]).run("check --output-format sarif").json();
    let run = &log["runs"][0];
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    let region = json!({"startLine": 7, "startColumn": 9, "endLine": 7, "endColumn": 46});
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["region"], region);
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == run["results"][0]["ruleId"]));
    for rule in rules {
        let length = |key| rule[key]["text"].as_str().unwrap().chars().count();
        assert!((1..=1024).contains(&length("shortDescription")), "{rule}");
        assert!((1..=1024).contains(&length("fullDescription")), "{rule}");
        assert!(length("help") > 0, "{rule}");
    }
}

#[test]
fn gitlab_fingerprints_are_distinct_and_survive_moved_lines() {
    let fingerprints = |code: &str| {
        let issues = Scratch::with(&[("a.rs", code)]).run("check --output-format gitlab").json();
        issues.as_array().unwrap().iter().map(|it| it["fingerprint"].clone()).collect::<Vec<_>>()
    };
    let twice = format!("{TOTAL}{}", TOTAL.replace("Upload", "Download"));
    let before = fingerprints(&twice);
    assert_ne!(before[0], before[1]);
    assert_eq!(before, fingerprints(&format!("\n\n{}", twice.replace("    ", "\t"))));
}
