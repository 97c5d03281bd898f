//! What was accepted under version 0.1.0 stays accepted when its finding moves.
//!
//! The rules here have real names and report words. `size` is a `truncated-size`, and `doubt` a
//! possible one. `id` is a `narrow-id`, `spin` an `unbounded-spin`, and `cause` a note on each.

use serde_json::json;
use widthlint_linter::Span;
use widthlint_linter::project::BaselineChoice;
use widthlint_linter::report::Confidence::{self, Likely, Possible};
use widthlint_linter::report::{Finding, Role, Rule, UNUSED_SUPPRESSION};

use crate::tree::{QUIET, TEXT, Tree};

static RULES: &[&Rule] = &[
    &Rule {
        name: "truncated-size",
        check: |_| words("size", Likely).into_iter().chain(words("doubt", Possible)).collect(),
        ..QUIET
    },
    &Rule { name: "narrow-id", check: |_| words("id", Likely), ..QUIET },
    &Rule { name: "unbounded-spin", check: |_| words("spin", Likely), ..QUIET },
    &Rule { name: UNUSED_SUPPRESSION, ..QUIET },
];

fn words(word: &str, confidence: Confidence) -> Vec<Finding> {
    let calls = |name: &str| {
        let call = format!("{name}(");
        let span = |(at, _): (usize, &str)| Span::new(at..at + name.len());
        TEXT.with_borrow(|text| text.match_indices(&call).map(span).collect::<Vec<_>>())
    };
    let found = |span| {
        let finding = Finding::new(confidence, span, "a word".into());
        calls("cause").into_iter().fold(finding, |it, at| it.relate(Role::Note, at, "from here"))
    };
    calls(word).into_iter().map(found).collect()
}

/// A function whose lines are `body`, from line 2.
fn function(body: &[&str]) -> Tree {
    let mut tree = Tree::new(&[("a.py", &format!("def f(n):\n    {}\n", body.join("\n    ")))]);
    tree.rules = RULES;
    tree
}

/// With an entry of `rule` for the first line of the body.
fn accepted(rule: &str, body: &[&str]) -> Tree {
    let mut tree = function(body);
    let entry = json!({"rule": rule, "function": "f", "code": body[0], "count": 1});
    tree.write("known.json", json!({"version": 1, "files": {"a.py": [entry]}}).to_string());
    tree.options.baseline = BaselineChoice::File("known.json".into());
    tree
}

/// With a comment for `rule` on the first line of the body.
fn suppressed(rule: &str, body: &[&str]) -> Tree {
    let first = format!("{}  # widthlint: ignore[{rule}] small", body[0]);
    function(&[&[&*first], &body[1..]].concat())
}

#[test]
fn a_finding_may_change_its_rule_its_line_or_its_rank() {
    for (rule, body) in [
        ("narrow-id", &["a = size(n)"][..]),
        ("truncated-size", &["a = g(", "    size(n),", ")"]),
        ("narrow-id", &["a = g(", "    size(n),", ")"]),
        ("narrow-id", &["a = cause(n)", "b = size(1)"]),
        ("truncated-size", &["a = n * 4", "b = a + 1", "c = size(b)"]),
        ("narrow-id", &["a = n * 4", "c = size(a)"]),
        ("truncated-size", &["a = doubt(n)"]),
        ("narrow-id", &["a = doubt(n)"]),
    ] {
        assert_eq!(suppressed(rule, body).lines("a.py"), [0; 0], "{rule} {body:?}");
        let report = accepted(rule, body).check("a.py");
        assert_eq!((report.findings.len(), report.stale_baseline_sites), (0, 0), "{rule} {body:?}");
    }
}

#[test]
fn a_finding_that_is_not_shown_takes_no_entry_from_one_that_has_moved() {
    for body in [
        &["a = doubt(n) + id(n)"][..],
        &["a = g(doubt(n),", "    size(n))"],
        &["a = cause(doubt(n))", "b = size(1)"],
    ] {
        assert_eq!(accepted("truncated-size", body).lines("a.py"), [0; 0], "{body:?}");
    }
    // A shared value alone does not show that the finding has moved.
    assert_eq!(accepted("truncated-size", &["a = doubt(n)", "b = size(a)"]).lines("a.py"), [3]);
}

#[test]
fn a_finding_may_move_up_to_what_feeds_its_line() {
    let tree = function(&["a = size(n)", "g(a)  # widthlint: ignore[truncated-size] small"]);
    assert_eq!(tree.lines("a.py"), [0; 0]);
    let tree = accepted("truncated-size", &["g(a)"]);
    tree.write("a.py", "def f(n):\n    a = size(n)\n    g(a)\n");
    assert_eq!(tree.lines("a.py"), [0; 0]);
}

#[test]
fn what_was_accepted_once_hides_no_other_hazard() {
    for (rule, body, shown) in [
        // It still has its own finding.
        ("narrow-id", &["a = id(n) + size(n)"][..], &[2][..]),
        ("truncated-size", &["a = size(n)", "b = size(a)"], &[3]),
        // It moved once.
        ("truncated-size", &["a = n * 4", "b = size(a)", "c = size(b)"], &[4]),
    ] {
        assert_eq!(suppressed(rule, body).lines("a.py"), shown, "{body:?}");
        assert_eq!(accepted(rule, body).lines("a.py"), shown, "{body:?}");
    }
    // Nothing links the two, or a wait is no width. The comment is then reported as well.
    for (body, line) in [(&["a = n * 4", "b = size(1)"][..], 3), (&["spin(n)"], 2)] {
        assert_eq!(suppressed("truncated-size", body).lines("a.py"), [2, line], "{body:?}");
        assert_eq!(accepted("truncated-size", body).lines("a.py"), [line], "{body:?}");
    }
}

#[test]
fn leaving_a_rule_out_does_not_lend_what_was_accepted_for_it() {
    let body = ["a = id(n) + size(n)"];
    for mut tree in [suppressed("narrow-id", &body), accepted("narrow-id", &body)] {
        tree.options.ignore = vec!["narrow-id".into()];
        assert_eq!(tree.lines("a.py"), [2]);
    }
}
