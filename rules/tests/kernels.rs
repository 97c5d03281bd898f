//! What fixtures cannot mark: the text of a kernel's fix, and when there is none.

use std::path::Path;
use std::sync::Arc;

use widthlint_linter::project::{Config, Disk, Options, Project};
use widthlint_rules::RULES;

/// The replacements in the fix of the file's one finding.
fn edits(file: &str, text: &str) -> Option<Vec<String>> {
    let options = Options { config: Config::Isolated, ..Options::default() };
    let project = Project::new(Arc::new(Disk), RULES, options).unwrap();
    let report = project.check_bytes(Path::new(file), text.as_bytes().to_vec());
    let [finding] = &report.findings[..] else { panic!("not one finding in {text}") };
    assert_eq!(finding.rule.name, "kernel-offset");
    Some(finding.fix.as_ref()?.edits.iter().map(|edit| edit.text.clone()).collect())
}

fn triton(statements: &str) -> Option<Vec<String>> {
    let head = "import triton\nimport triton.language as T\n@triton.jit\n\
                def k(x, n_heads, hidden):\n row = T.program_id(0)\n cols = T.arange(0, 64)\n";
    edits("k.py", &format!("{head}{statements}"))
}

fn cuda(statements: &str) -> Option<Vec<String>> {
    let head = "__global__ void k(float* x, int hidden, int last) { const int row = blockIdx.x;";
    edits("k.cu", &format!("{head} {statements} }}"))
}

#[test]
fn the_index_of_a_chain_is_cast_under_the_files_own_name() {
    let edits = triton(" T.store(x + row * n_heads * hidden + cols, 0)").unwrap();
    assert_eq!(edits, ["T.cast(row, T.int64)"]);
}

#[test]
fn no_fix_changes_a_type_that_triton_holds_fixed() {
    for statements in [
        " at = 0\n for _ in range(2):\n  T.store(x + at + cols, 0)\n  at = row * hidden",
        " at = 0\n if row > 0:\n  at = row * hidden\n T.store(x + at + cols, 0)",
        " at = row * hidden\n T.store(x + at + cols, 0)\n T.advance(x, (at, 0))",
    ] {
        assert_eq!(triton(statements), None, "{statements}");
    }
}

#[test]
fn a_narrow_variable_is_widened_with_its_product() {
    let edits = cuda("const int at = row * hidden; x[at] = 0;").unwrap();
    assert_eq!(edits, ["long long", "static_cast<long long>(row)"]);
}

#[test]
fn no_fix_is_offered_where_a_cast_is_lost_or_would_not_compile() {
    for statements in
        ["int at; at = row * hidden; x[at] = 0;", "x[std::max(row * hidden, last)] = 0;"]
    {
        assert_eq!(cuda(statements), None, "{statements}");
    }
}
