//! What fixtures cannot mark: the text that a spin's finding covers, and loops that do not parse.

use std::path::Path;
use std::sync::Arc;

use widthlint_linter::project::{Config, Disk, Options, Project};
use widthlint_rules::RULES;

fn heads<'a>(file: &str, text: &'a str) -> Vec<&'a str> {
    let (config, select) = (Config::Isolated, Some(vec!["unbounded-spin".into()]));
    let options = Options { config, select, ..Options::default() };
    let project = Project::new(Arc::new(Disk), RULES, options).unwrap();
    let report = project.check_bytes(Path::new(file), text.into());
    report.findings.iter().map(|finding| &text[finding.location.span.range()]).collect()
}

#[test]
fn a_head_ends_with_its_parenthesis() {
    for head in ["while (*flag == 0)", "while ( *flag == 0\n  )", "for (;;)"] {
        let text = format!("void f(volatile int* flag) {{ {head}{{ if (*flag) break; }} }}");
        assert_eq!(heads("a.cu", &text), [head]);
    }
}

#[test]
fn a_head_does_not_end_inside_a_character() {
    let rust = "fn f(flag: &AtomicBool) { loop\u{2028}{ if flag.load(Acquire) { break; } } }";
    assert_eq!(heads("a.rs", rust), ["loop"]);
    let damaged = "void f(std::atomic<int>& ready) { while (!ready.load()\u{fffd}) {} }";
    assert_eq!(heads("a.cpp", damaged), [""; 0]);
}

#[test]
fn a_loop_with_a_statement_that_does_not_parse_is_not_judged() {
    let spin = "def wait(event):\n    while not event.is_set():\n        pass\n";
    for inside in ["        time.sleep(\n", "        if é$:\n            break\n"] {
        assert!(heads("a.py", &format!("{spin}{inside}")).is_empty(), "{inside}");
    }
    for after in ["    print(\n", "def half(\n"] {
        assert_eq!(heads("a.py", &format!("{spin}{after}")), ["while not event.is_set()"]);
    }
}
