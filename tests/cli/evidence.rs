//! The size and the evidence of a finding, in each format with room for them.

use serde_json::{Value, json};

use crate::scratch::Scratch;

/// Only the caller tells how large `n` is.
const CALLEE: &str = "\
pub fn reserve(n: u64) -> Vec<u8> {
    vec![0; (n + 8) as u32 as usize]
}
";
const CALLER: &str = "\
mod buffer;

pub fn load(file: &std::fs::File) -> Vec<u8> {
    let file_size = file.metadata().unwrap().len();
    buffer::reserve(file_size)
}
";

const ROWS: &str = "\
__global__ void scale(float* out, float* in, int hidden_size, int num_tokens) {
    int token = blockIdx.x;
    float value = in[token * hidden_size];
    out[token * hidden_size] = value;
}
";

const SPIN: &str = "\
use std::sync::atomic::{AtomicBool, Ordering};
pub fn wait(ready: &AtomicBool) {
    while !ready.load(Ordering::Acquire) {}
}
";

fn first_finding(project: &Scratch, arguments: &str) -> Value {
    project.run(&format!("check --output-format json {arguments}")).json()["findings"][0].clone()
}

fn item<'a>(owner: &'a Value, kind: &str) -> &'a Value {
    let found = owner["evidence"].as_array().unwrap().iter().find(|it| it["kind"] == kind);
    found.unwrap_or_else(|| panic!("no `{kind}` in {owner:#}"))
}

#[test]
fn each_format_gives_the_size_at_the_given_scale() {
    let project = Scratch::with(&[("a.cu", ROWS)]);
    let scale = "--scale hidden=5000 --scale batch-tokens=1,000,001";
    let size =
        json!({"formula": "batch-tokens * hidden", "limit": i32::MAX, "reach": 5_000_000_000_u64});
    assert_eq!(first_finding(&project, scale)["size"], size);

    let line = "size: `batch-tokens * hidden`, up to 5,000,000,000\n";
    project
        .run(&format!("check {scale}"))
        .prints(line)
        .prints("for: a kernel adds it to a pointer");
    let log = project.run(&format!("check --output-format sarif {scale}")).json();
    let result = &log["runs"][0]["results"][0];
    assert!(result["message"]["text"].as_str().unwrap().contains(line), "{result:#}");
    assert_eq!(result["properties"]["size"], size);
    assert_eq!(item(&result["properties"], "kernel-address")["against"], false);
}

#[test]
fn a_caller_that_makes_it_large_is_named_and_is_no_related_place() {
    let manifest = ("Cargo.toml", "[package]\nname = 'a'");
    let project = Scratch::with(&[manifest, ("src/buffer.rs", CALLEE), ("src/lib.rs", CALLER)]);
    let finding = first_finding(&project, "src/buffer.rs");
    let caller = item(&finding, "large-caller");
    assert_eq!(json!([caller["path"], caller["line"]]), json!(["src/lib.rs", 5]));
    assert!(finding["related"].as_array().unwrap().iter().all(|it| it["path"] != "src/lib.rs"));
    project.run("check src/buffer.rs").prints("makes it large (src/lib.rs:5)");
}

#[test]
fn a_wait_has_evidence_and_no_size() {
    let finding = first_finding(&Scratch::with(&[("a.rs", SPIN)]), "");
    assert_eq!(finding.get("size"), Some(&Value::Null));
    assert_eq!(item(&finding, "holds-core")["line"], 3);
}

#[test]
fn a_finding_keeps_its_grounds_when_its_first_site_is_accepted() {
    let code = ROWS.replace("size];", "size];  // widthlint: ignore[kernel-offset] chunked");
    let finding = first_finding(&Scratch::with(&[("a.cu", &code)]), "");
    assert_eq!(finding["line"], 4);
    assert_eq!(finding["size"]["formula"], "batch-tokens * hidden");
}

#[test]
fn a_default_finding_lists_the_lesser_sites_of_its_kernel() {
    let lesser = "    in[token * 4] = 0;\n    out[token * hidden_size] = value;";
    let source = ROWS.replace("    out[token * hidden_size] = value;", lesser);
    let project = Scratch::with(&[("rows.cu", &source)]);
    let finding = first_finding(&project, "");
    let related = finding["related"].as_array().unwrap();
    let lines: Vec<_> = related.iter().map(|place| place["line"].clone()).collect();
    assert_eq!(finding["confidence"], "likely");
    assert_eq!(lines[..2], [json!(3), json!(4)]);
}

#[test]
fn a_caveat_with_no_weight_in_kernels_still_counts_against() {
    let kernel = "__global__ void fill(float* out, int rows, int hidden) {
        for (int at = 0; at < (long)rows * hidden; at++) out[at] = 0;
    }";
    let finding = first_finding(&Scratch::with(&[("a.cu", kernel)]), "--confidence possible");
    assert_eq!(item(&finding, "by-one")["against"], true);
}
