use widthlint_linter::report::{Confidence, HiddenBy, apply_fixes};

use crate::tree::Tree;

/// In `text`, `SKIP` stands for a suppression. Exactly the lines that say `shown` have a finding.
#[track_caller]
fn assert_shown(name: &str, text: &str) {
    let text = text.replace("SKIP", "widthlint: ignore[words] why");
    let shown = (1..).zip(text.lines()).filter(|(_, line)| line.contains("shown"));
    let shown: Vec<u32> = shown.map(|(number, _)| number).collect();
    for line_end in ["\n", "\r\n"] {
        let report = Tree::new(&[(name, &text.replace('\n', line_end))]).check(name);
        assert_eq!(report.unparsed, None, "{text}");
        assert_eq!(crate::tree::lines(&report), shown, "{text}");
    }
}

#[test]
fn python_statements_and_functions() {
    for text in [
        "a = hazard  # SKIP\nshown = hazard\n",
        "shown = hazard\n# SKIP\n# and more\na = hazard\nshown = hazard\n",
        "a = f(\n    hazard,\n    1,\n)  # SKIP\nshown = hazard\n",
        "a = f(  # SKIP\n    hazard,\n)\nshown = hazard\n",
        "a = f(\n    hazard,\n    # SKIP\n    1,\n)\nshown = hazard\n",
        "def f():\n    shown = hazard\n    a = hazard  # noqa: E501  # SKIP\n",
        "def f():\n    # SKIP\n    a = hazard\n    shown = hazard\n",
        "# SKIP\n@jit\ndef f():\n    a = hazard\nshown = hazard\n",
        "@jit\n# SKIP\ndef f():\n    a = hazard\nshown = hazard\n",
        "def f(\n    a, b\n):  # SKIP\n    a = hazard\nshown = hazard\n",
        "def f(\n    a, b):  # SKIP\n    a = hazard\nshown = hazard\n",
        "while hazard():\n    pass  # SKIP\nshown = hazard\n",
        "while shown(hazard):\n    a = hazard  # SKIP\n    b = 1\n",
        "a = 1  # unrelated\n# SKIP\nb = hazard\n",
        "a = hazard\nb = hazard\n# widthlint: ignore-file[words] why\n",
        "a = hazard  #widthlint:ignore[ words , unused-suppression ]\n",
    ] {
        assert_shown("a.py", text);
    }
}

#[test]
fn rust_statements_fields_and_functions() {
    for text in [
        "fn f() {\n    a(hazard); // SKIP\n    shown(hazard);\n}\n",
        "fn f() {\n    // SKIP\n    a(hazard);\n    shown(hazard);\n}\n",
        "fn f() -> u8 {\n    shown(hazard);\n    // SKIP\n    hazard\n}\n",
        "// SKIP\n/// Text.\n#[inline]\nfn f() { hazard(); }\nfn shown() { hazard(); }\n",
        "/// Text.\n// SKIP\n#[inline]\nfn f() {\n    hazard();\n}\nfn shown() { hazard(); }\n",
        "struct S {\n    narrow: u32, // SKIP\n}\nfn f() { hazard(); }\n",
        "struct S {\n    // SKIP\n    narrow: u32,\n}\nfn f() { hazard(); }\n",
        "fn f() {\n    while hazard() { // SKIP\n    }\n    shown(hazard);\n}\n",
        // Where rustfmt puts the comment of the case above.
        "fn f() {\n    while hazard() {\n        // SKIP\n    }\n    shown(hazard);\n}\n",
        "fn f() {\n    match a {\n        // SKIP\n        1 => hazard(),\n        _ => shown(hazard),\n    }\n}\n",
    ] {
        assert_shown("a.rs", text);
    }
}

#[test]
fn cpp_statements_and_what_clang_format_makes_of_them() {
    for text in [
        "void f() {\n  /* SKIP */ a(hazard);\n  shown(hazard);\n}\n",
        "void f() {\n  /*\n   * SKIP\n   */\n  a(hazard);\n  shown(hazard);\n}\n",
        "void f() {\n  // SKIP\n#pragma unroll\n  for (;;) a(hazard);\n  shown(hazard);\n}\n",
        "// SKIP\ntemplate <class T>\n__global__ void f() {\n  a(hazard);\n}\nint shown = hazard;\n",
        "void f(int a,\n       int b) { // SKIP\n  a(hazard);\n}\nint shown = hazard;\n",
        "void f(int narrow, // SKIP\n       int b) {\n  a(hazard);\n}\n",
        "void f() {\n  a(hazard); // widthlint:\n             // ignore[words]\n             // why\n  shown(hazard);\n}\n",
        "void f() {\n  // A long line that was\n  // wrapped. widthlint: ignore[unused-suppression,\n  // words] why\n  a(hazard);\n}\n",
        "void f() {\n  do {\n    a(hazard);\n  } while (b); // SKIP\n  shown(hazard);\n}\n",
    ] {
        assert_shown("a.cu", text);
    }
}

#[test]
fn a_comment_that_belongs_to_nothing_is_reported_and_hides_nothing() {
    assert_shown("a.py", "def f():\n    pass\n    # SKIP shown\n\ndef g():\n    shown = hazard\n");
    assert_shown("a.rs", "fn f() {\n    shown(hazard);\n    // SKIP shown\n}\n");
    assert_shown("a.py", "a = 1  # SKIP shown\nshown = hazard\n");
    assert_shown("a.py", "shown = hazard, '# SKIP'\n");
}

#[test]
fn a_finding_moves_to_its_first_site_that_is_not_covered() {
    let text = "a = site  # widthlint: ignore[words]\nb = site\nc = site\n";
    let report = Tree::new(&[("a.py", text)]).check("a.py");
    let [finding] = &report.findings[..] else { panic!("{report:?}") };
    assert_eq!(finding.sites().map(|site| site.start().line).collect::<Vec<_>>(), [2, 3]);
    assert_eq!(finding.label, "too");
    assert_shown("a.py", "shown = site\nb = site  # SKIP\n");
    assert_shown("a.py", "a = site  # SKIP\nb = site  # SKIP\n");
}

#[test]
fn a_finding_that_is_not_shown_still_uses_its_suppression() {
    assert_shown("a.py", "a = maybe  # SKIP\n");
    let mut tree = Tree::new(&[("a.py", "a = 1  # widthlint: ignore[words]\n")]);
    assert_eq!(tree.lines("a.py"), [1]);
    tree.options.ignore = vec!["words".into()];
    assert!(tree.lines("a.py").is_empty());
}

#[test]
fn a_suppression_on_half_typed_code_is_not_unused() {
    let text = "fn f() {\n    // widthlint: ignore[words]\n    let a = (1 +;\n}\n";
    let report = Tree::new(&[("a.rs", text)]).check("a.rs");
    assert!(report.unparsed.is_some() && report.findings.is_empty(), "{report:?}");
}

#[test]
fn faulty_suppressions_say_what_is_wrong() {
    let text = "a = 1  # widthlint: ignore[wrods]\nb = 1  # widthlint: ignore\nc = hazard  # widthlint: ignore[words, quiet]\n";
    let report = Tree::new(&[("a.py", text)]).check("a.py");
    let messages: Vec<_> = report.findings.iter().map(|finding| &finding.message).collect();
    assert_eq!(
        messages,
        [
            "unknown rule `wrods`; did you mean `words`?",
            "this comment names no rule, so it suppresses nothing",
            "`quiet` finds nothing to suppress here",
        ]
    );
    assert!(report.findings.iter().all(|finding| finding.fix.is_none()));
}

#[test]
fn the_fix_removes_only_the_comment() {
    let text =
        "# SKIP\r\na = 1\r\nb = 2  # SKIP\r\nc = 3  # noqa  # SKIP\r\nd = 4  # SKIP  # noqa\r\n";
    let expand = |text: &str| text.replace("SKIP", "widthlint: ignore[words] why");
    let report = Tree::new(&[("a.py", &expand(text))]).check("a.py");
    let fixes: Vec<_> = report.findings.iter().filter_map(|finding| finding.fix.as_ref()).collect();
    let fixed = apply_fixes(&report.findings[0].location.source, &fixes).unwrap();
    let expected = expand("a = 1\r\nb = 2\r\nc = 3  # noqa  # SKIP\r\nd = 4  # SKIP  # noqa\r\n");
    assert_eq!(String::from_utf8(fixed.bytes).unwrap(), expected);
}

#[test]
fn triage_sees_everything() {
    let mut tree = Tree::new(&[("a.py", "a = hazard  # widthlint: ignore[words]\nb = maybe\n")]);
    tree.options.everything = true;
    let findings = tree.check("a.py").findings;
    let seen: Vec<_> = findings.iter().map(|it| (it.confidence, it.hidden_by)).collect();
    assert_eq!(
        seen,
        [(Confidence::Likely, Some(HiddenBy::Suppression)), (Confidence::Possible, None)]
    );
}
