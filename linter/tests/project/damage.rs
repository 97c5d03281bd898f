//! Comments and notebooks put together at random never make a check panic.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use widthlint_linter::report::{ColumnUnit, apply_fixes};

use crate::tree::Tree;

const PIECES: &[&str] = &[
    "widthlint:",
    "widthlint: ignore[words]",
    " ignore",
    "-file",
    "[",
    "]",
    ",",
    "words",
    "é",
    "🦀",
    "\u{a0}",
    "#",
    "//",
    "/*",
    "*/",
    "\n",
    "\r\n",
    "\r",
    " ",
    "{",
    "}",
    ";",
    "\"",
    "\\",
    "%",
    "%%",
    "!",
    "?",
    "x = ",
    "hazard",
    "site",
    "fn f() {",
    "def f():",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

fn assert_survives(name: &str, text: &str) {
    let report = Tree::new(&[(name, text)]).check(name);
    assert_eq!(report.skipped, None);
    for finding in &report.findings {
        let (source, start) = (&finding.location.source, finding.location.start());
        if !source.is_notebook() {
            let offset = source.offset(start.line, start.column, ColumnUnit::Character);
            assert_eq!(offset, finding.location.span.start);
        }
        if let Err(reason) = apply_fixes(source, &Vec::from_iter(&finding.fix)) {
            assert!(reason.contains("would not parse"), "{reason}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn source_files(name in select(&["a.py", "a.rs", "a.cu"]), text in text()) {
        assert_survives(name, &text);
    }

    #[test]
    fn notebooks(cells in prop::collection::vec(prop::collection::vec(text(), 0..3), 0..4)) {
        let cell = |source| serde_json::json!({"cell_type": "code", "source": source});
        let cells: Vec<_> = cells.iter().map(cell).collect();
        assert_survives("a.ipynb", &serde_json::json!({"cells": cells}).to_string());
    }
}
