use widthlint_linter::Span;
use widthlint_linter::report::apply_fixes;

use crate::tree::{Tree, fix};

const NOTEBOOK: &str = r##"{
 "cells": [
  {"cell_type": "markdown", "source": ["A hazard (in prose"]},
  {"cell_type": "code", "outputs": [{"text": ["hazard\n"]}], "source": [
    "%matplotlib inline\n",
    "!pip install \\\n",
    "    (torch\n",
    "files = !ls -l\n",
    "if files:\n",
    "    %time f()\n",
    "len?\n",
    "s = \"\u00e9\ud83e\udd80é\" + hazard"
  ]},
  {"cell_type": "code", "source": "%%bash\nfor f in *; do echo $f; done"},
  {"cell_type": "code", "source": []},
  {"source": "%%time\nb = (1\n  % 2\n  != hazard)", "cell_type": "code"}
 ],
 "metadata": {"z": 1.0e0, "kernelspec": {"language": "python"}}, "nbformat": 4
}"##;

#[test]
fn findings_are_by_cell_and_line_and_magics_are_passed_over() {
    let report = Tree::new(&[("a.ipynb", NOTEBOOK)]).check("a.ipynb");
    let places: Vec<_> = (report.findings.iter().map(|finding| &finding.location))
        .map(|at| {
            (
                at.start().cell,
                at.start().line,
                at.start().column,
                at.source.file_line(at.span.start),
            )
        })
        .collect();
    assert_eq!(places, [(Some(2), 8, 13, 12), (Some(5), 4, 6, 16)]);
    assert_eq!(report.unparsed, None);
}

#[test]
fn a_fix_changes_nothing_but_its_own_characters() {
    let report = Tree::new(&[("a.ipynb", NOTEBOOK)]).check("a.ipynb");
    let [first, second] = &report.findings[..] else { panic!("{report:?}") };
    let quoting = fix(&[(second.location.span, "f(\"x\")")]);
    let fixed =
        apply_fixes(&first.location.source, &[first.fix.as_ref().unwrap(), &quoting]).unwrap();
    let expected = NOTEBOOK.replace("+ hazard", "+ mended").replace("!= hazard", r#"!= f(\"x\")"#);
    assert_eq!(String::from_utf8(fixed.bytes).unwrap(), expected);

    let across_cells = fix(&[(Span::to(first.location.span, second.location.span), "1")]);
    assert!(apply_fixes(&first.location.source, &[&across_cells]).is_err());
}

#[test]
fn a_suppression_stays_in_its_cell() {
    let cell = |source: &str| serde_json::json!({"cell_type": "code", "source": source});
    let cells = [
        cell("a = 1\n# widthlint: ignore[words]"),
        cell("# Next.\nb = hazard"),
        cell("# widthlint: ignore[words]\nc = hazard"),
    ];
    let json = serde_json::json!({"cells": cells}).to_string();
    let findings = Tree::new(&[("a.ipynb", &json)]).check("a.ipynb").findings;
    let shown: Vec<_> =
        findings.iter().map(|it| (it.rule.name, it.location.start().cell)).collect();
    assert_eq!(shown, [("unused-suppression", Some(1)), ("words", Some(2))]);
}

#[test]
fn other_kernels_are_silent_and_broken_json_is_refused() {
    let julia = NOTEBOOK.replace("python", "julia");
    let tree =
        Tree::new(&[("julia.ipynb", &julia), ("new.ipynb", ""), ("cut.ipynb", &NOTEBOOK[..90])]);
    assert!(tree.lines("julia.ipynb").is_empty() && tree.lines("new.ipynb").is_empty());
    assert!(tree.check("cut.ipynb").skipped.unwrap().to_string().contains("line 4"));
}

#[test]
fn the_case_of_the_extension_does_not_matter() {
    let report = Tree::new(&[("a.IPYNB", NOTEBOOK)]).check("a.IPYNB");
    assert_eq!(report.findings[0].location.start().cell, Some(2));
}

/// The line and column of each finding in a cell, which must be read whole.
#[track_caller]
fn places_in(cell: &str) -> Vec<(u32, u32)> {
    let json = serde_json::json!({"cells": [{"cell_type": "code", "source": cell}]}).to_string();
    let report = Tree::new(&[("a.ipynb", &json)]).check("a.ipynb");
    assert_eq!(report.unparsed, None, "{cell}");
    report
        .findings
        .iter()
        .map(|it| (it.location.start().line, it.location.start().column))
        .collect()
}

#[test]
fn code_behind_a_timing_magic_or_a_prompt_is_code() {
    for cell in [
        "%time a = hazard",
        "a = %time f(hazard)",
        "%timeit -n 3 -r1 -q f(hazard)",
        "%lprun -f g -r f(hazard)",
        "%memit -r 3 f(hazard)",
        "%debug f(hazard)",
        "%prun -s cumulative f(hazard)",
        "for a in b:\n    c = 1\n    %time f(hazard)\n    d = 1",
        "%%timeit -n 1 a = hazard\nf(a)",
        ">>> a = hazard",
        ">>> if a:\n...     b = hazard",
        "In [1]: if a:\n   ...:     b = hazard",
        "    a = 1\n    b = hazard",
    ] {
        let (line, text) = (1..).zip(cell.lines()).find(|(_, it)| it.contains("hazard")).unwrap();
        assert_eq!(places_in(cell), [(line, text.find("hazard").unwrap() as u32 + 1)], "{cell}");
        // Only code that was parsed has a comment to suppress with.
        let suppressed = cell.replace(text, &format!("{text}  # widthlint: ignore[words]"));
        assert_eq!(places_in(&suppressed), [], "{cell}");
    }
}

#[test]
fn what_only_ipython_takes_leaves_the_rest_readable() {
    for line in [
        "found['data'] = !ls",
        "(first, second) = !ls 'open",
        "names: list = !ls",
        "folder = %pwd",
        "torch.*int*?",
        "layers[0]??",
        "?len",
        "%time",
        "pip install torch",
        "rest = (7\n%step)",
        "text = \'\'\'\n!é (\n\'\'\'",
    ] {
        let next = line.lines().count() as u32 + 1;
        assert_eq!(places_in(&format!("{line}\na = hazard")), [(next, 5)], "{line}");
    }
}
