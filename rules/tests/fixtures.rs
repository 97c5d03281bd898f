//! Runs `fixtures/<rule>/` and the examples on each rule's page.
//!
//! A case is a file, or a folder of files with an optional `widthlint.toml`. A trailing comment says
//! what is found on its line:
//!
//! - `expect: RULE` or `expect: RULE possible`, then optionally `"text in the message"`; several are
//!   separated by `;`. Any other finding fails.
//! - `silent: why` marks a look-alike. A rule needs as many of these as it has hazards.
//!
//! `RULE=name cargo test -p widthlint-rules --test fixtures` runs one rule's folder and page.

mod common;

use std::path::Path;

use common::{Case, chosen_rules, fenced_example, on_large_stack, project};
use widthlint_linter::project::{Config, FileReport, Project};
use widthlint_linter::report::{Confidence, Diagnostic, Fix, Source, apply_fixes};

struct Expectation<'a> {
    /// The offset at which its line starts.
    line: u32,
    rule: &'a str,
    is_possible: bool,
    text: &'a str,
}

impl Expectation<'_> {
    fn is_met_by(&self, finding: &Diagnostic) -> bool {
        self.line == line_of(finding)
            && self.rule == finding.rule.name
            && self.is_possible == (finding.confidence == Confidence::Possible)
            && finding.message.contains(self.text)
    }
}

fn line_of(finding: &Diagnostic) -> u32 {
    finding.location.source.line_span(finding.location.span.start).start
}

/// What follows `word` in each comment that starts with it, and the offset of that line.
fn markers<'a>(source: &'a Source, word: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
    let text = source.text();
    text.match_indices(word).filter_map(move |(at, _)| {
        let line = source.line_span(at as u32);
        let is_marker = text[line.start as usize..at].trim_end().ends_with(['#', '/', '*']);
        is_marker.then(|| (line.start, &text[at + word.len()..line.end as usize]))
    })
}

fn expectations(source: &Source) -> Vec<Expectation<'_>> {
    let mut all = Vec::new();
    for (line, marker) in markers(source, "expect:") {
        let mut rest = marker.trim_end_matches('\\').trim_end().trim_end_matches("*/");
        while !rest.trim().is_empty() {
            let (head, tail) = rest.split_at(rest.find([';', '"']).unwrap_or(rest.len()));
            let (text, tail) = match tail.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').expect("the text has a closing quote"),
                None => ("", tail),
            };
            let words: Vec<_> = head.split_whitespace().filter(|&word| word != "expect:").collect();
            let ([rule] | [rule, "possible"]) = words[..] else {
                panic!("{}: cannot read `expect:{marker}`", place(source, line));
            };
            all.push(Expectation { line, rule, is_possible: words.len() == 2, text });
            rest = tail.trim_start().trim_start_matches(';');
        }
    }
    all
}

fn place(source: &Source, offset: u32) -> String {
    format!("{}:{}", source.path().display(), source.file_line(offset))
}

fn describe(finding: &Diagnostic) -> String {
    let place = place(&finding.location.source, finding.location.span.start);
    format!("{place}: {} ({:?}) {}", finding.rule.name, finding.confidence, finding.message)
}

/// Collects the faults of every file of every case, and fails if there are any.
fn for_each_file(test: fn(&Project, &Source, &FileReport, &mut Vec<String>)) {
    on_large_stack(|| {
        let mut faults = Vec::new();
        for case in chosen_rules().into_iter().flat_map(Case::all_of) {
            let project = case.project();
            for path in &case.files {
                let report = project.check(path);
                assert_eq!(report.skipped, None, "{}", path.display());
                test(&project, &project.source(path).unwrap(), &report, &mut faults);
            }
        }
        assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
    });
}

#[test]
fn findings_are_exactly_the_marked_ones() {
    for_each_file(|_, source, report, faults| {
        let mut expected = expectations(source);
        // The most particular first, so that a bare one does not take another's finding.
        expected.sort_by_key(|expectation| expectation.text.is_empty());
        for finding in &report.findings {
            match expected.iter().position(|expectation| expectation.is_met_by(finding)) {
                Some(index) => drop(expected.remove(index)),
                None => faults.push(format!("unexpected {}", describe(finding))),
            }
        }
        for Expectation { line, rule, is_possible, text } in expected {
            let confidence = if is_possible { "possible" } else { "default" };
            faults
                .push(format!("missing    {}: {rule} ({confidence}) {text}", place(source, line)));
        }
        // Code that does not parse is silent for the wrong reason.
        if let Some(position) = report.unparsed
            && markers(source, "syntax error").next().is_none()
        {
            faults.push(format!(
                "unparsed   {}:{} (if that is meant, add a comment that starts with `syntax error`)",
                source.path().display(),
                position.line
            ));
        }
    });
}

#[test]
fn each_fix_removes_its_finding() {
    for_each_file(|project, source, report, faults| {
        for finding in &report.findings {
            let Some(fix) = &finding.fix else { continue };
            let after = match apply_fixes(source, &[fix]) {
                Ok(fixed) => project.check_bytes(source.path(), fixed.bytes),
                Err(reason) => {
                    faults.push(format!("{reason}: {}", describe(finding)));
                    continue;
                }
            };
            let on_line = |report: &FileReport, offset: u32| {
                let is_there = |other: &&Diagnostic| {
                    other.rule.name == finding.rule.name
                        && other.location.source.line_span(offset).start == line_of(other)
                };
                report.findings.iter().filter(is_there).count()
            };
            let start = finding.location.span.start;
            if on_line(&after, moved(start, fix)) >= on_line(report, start) {
                faults.push(format!("still there after its fix: {}", describe(finding)));
            }
        }
    });
}

/// Where an offset is after a fix.
fn moved(offset: u32, fix: &Fix) -> u32 {
    let before = fix.edits.iter().filter(|edit| edit.span.start < offset);
    let added: usize = before.clone().map(|edit| edit.text.len()).sum();
    let removed: u32 = before.map(|edit| edit.span.end.min(offset) - edit.span.start).sum();
    offset + added as u32 - removed
}

#[test]
fn a_second_run_of_the_fixes_changes_nothing() {
    for_each_file(|project, source, report, faults| {
        let mut findings = report.findings.clone();
        // Fixes that overlap take a round each.
        for _ in 0..report.findings.len() {
            let fixes: Vec<_> = findings.iter().filter_map(|it| it.fix.as_ref()).collect();
            let Some(first) = findings.first() else { break };
            let fixed = match apply_fixes(&first.location.source, &fixes) {
                Ok(fixed) => fixed,
                Err(reason) => {
                    return faults.push(format!("{}: {reason}", source.path().display()));
                }
            };
            let is_done = fixed.applied.len() == fixes.len();
            findings = project.check_bytes(source.path(), fixed.bytes).findings;
            if is_done {
                break;
            }
        }
        let left = findings.iter().filter(|finding| finding.fix.is_some());
        faults
            .extend(left.map(|it| format!("a fix is on offer after all fixes: {}", describe(it))));
    });
}

#[test]
fn each_rule_has_hazards_and_as_many_look_alikes() {
    let project = project(Config::Isolated);
    for rule in chosen_rules() {
        let (mut hazards, mut look_alikes) = (0, 0);
        for path in Case::all_of(rule).into_iter().flat_map(|case| case.files) {
            let source = project.source(&path).unwrap();
            hazards += expectations(&source).iter().filter(|it| it.rule == rule.name).count();
            look_alikes += markers(&source, "silent:").count();
        }
        assert!(
            0 < hazards && hazards <= look_alikes,
            "{} has {hazards} hazards and {look_alikes} look-alikes",
            rule.name
        );
    }
}

#[test]
fn each_page_has_a_bad_example_and_a_good_one() {
    on_large_stack(|| {
        let project = project(Config::Isolated);
        for rule in chosen_rules() {
            let name = rule.name;
            assert_eq!(rule.page.lines().next(), Some(format!("# {name}").as_str()));
            for heading in ["## Why it matters", "## What it leaves alone"] {
                assert!(rule.page.lines().any(|line| line == heading), "{name} lacks `{heading}`");
            }
            let check = |heading| {
                let (file, code) = fenced_example(rule, heading);
                let report = project.check_bytes(Path::new(file), code.into_bytes());
                assert_eq!((report.skipped, report.unparsed), (None, None), "{name}, {heading}");
                report.findings
            };
            let is_reported = check("## Example").iter().any(|finding| finding.rule.name == name);
            assert!(is_reported, "{name} does not report its own example");
            for finding in check("## Use instead") {
                assert_eq!(
                    finding.confidence,
                    Confidence::Possible,
                    "{name}: {}",
                    describe(&finding)
                );
            }
        }
    });
}
