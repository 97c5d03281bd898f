//! What version 0.1.0 accepted stays accepted under the real rules, and hides nothing else.

use serde_json::json;

use crate::scratch::{NONE, Scratch};

const BASELINE: &str = "--baseline known.json";

/// The body of `copy` starts on line 2.
fn kernel(body: &[&str]) -> String {
    let head = "__global__ void copy(float* logits, float* output, int seq_len, int vocab_size) {";
    format!("{head}\n  {}\n}}\n", body.join("\n  "))
}

/// With an entry as version 0.1.0 wrote it.
fn accepted(name: &str, text: &str, rule: &str, function: &str, code: &str) -> Scratch {
    let entry = json!({"rule": rule, "function": function, "code": code, "count": 1});
    let known = json!({"version": 1, "files": {name: [entry]}}).to_string();
    Scratch::with(&[(name, text), ("known.json", &known)])
}

fn findings(project: &Scratch, arguments: &str) -> Vec<serde_json::Value> {
    let output = project.run(&format!("check --output-format json {arguments}")).json();
    output["findings"].as_array().unwrap().clone()
}

const ROW: &str = "int row = blockIdx.x;";
const START: &str = "int start = row * vocab_size;";
const NEXT: &str = "int next = (row + 1) * vocab_size;";

#[test]
fn an_entry_accepts_every_step_of_its_offset() {
    let text = kernel(&[ROW, START, NEXT, "logits[start] = logits[next];"]);
    for line in [START, NEXT] {
        let project = accepted("a.cu", &text, "kernel-offset", "copy", line);
        let related = findings(&project, "")[0]["related"].to_string();
        assert!(related.contains("so can this offset"), "{related}");
        assert_eq!(project.places(BASELINE), NONE, "{line}");
    }
}

#[test]
fn an_offset_into_another_tensor_is_reported_as_that() {
    let first = "logits[row * vocab_size] = 0;";
    let text = kernel(&[ROW, first, "output[row * vocab_size] = 0;"]);
    let by_entry = accepted("a.cu", &text, "kernel-offset", "copy", first);
    assert!(findings(&by_entry, "")[0]["message"].to_string().contains("into `logits`"));
    let comment = format!("{first} // widthlint: ignore[kernel-offset] small");
    let by_comment = Scratch::with(&[("a.cu", &text.replace(first, &comment))]);
    for found in [findings(&by_entry, BASELINE), findings(&by_comment, "")] {
        let [finding] = &found[..] else { panic!("{found:?}") };
        assert_eq!(finding["line"], 4);
        assert!(finding["message"].to_string().contains("into `output`"), "{finding}");
    }
}

#[test]
fn a_baseline_of_today_accepts_no_further_step() {
    let project = Scratch::with(&[("a.cu", &kernel(&[ROW, START, "logits[start] = 0;"]))]);
    project.run("check --write-baseline known.json").exits(0);
    project.write("a.cu", kernel(&[ROW, START, NEXT, "logits[start] = logits[next];"]));
    assert_eq!(project.places(BASELINE), ["a.cu:4"]);
}

#[test]
fn a_cast_in_a_helper_stays_accepted_at_its_calls() {
    let cast = "send(count as u32);";
    let text = format!(
        "fn announce(count: usize) {{\n    {cast}\n}}\n\
         pub fn first(tensor: &Tensor) {{\n    announce(tensor.elem_count());\n}}\n\
         pub fn second(other: &Tensor) {{\n    announce(other.elem_count());\n}}\n"
    );
    let project = accepted("a.rs", &text, "truncated-size", "announce", cast);
    assert!(project.places("--confidence possible").contains(&"a.rs:5".into()));
    assert_eq!(project.places(&format!("{BASELINE} --confidence possible")), NONE);

    let comment = format!("{cast} // widthlint: ignore[truncated-size] small");
    project.write("a.rs", text.replace(cast, &comment));
    assert_eq!(project.places("--confidence possible"), NONE);
}

#[test]
fn what_accepts_a_cast_accepts_the_sum_that_it_is_made_for() {
    let sum = "header_bytes + payload.len() as u32";
    let text = format!("pub fn size(header_bytes: u32, payload: &[u8]) -> u32 {{\n    {sum}\n}}\n");
    let project = accepted("a.rs", &text, "truncated-size", "size", sum);
    assert_eq!(project.places("--confidence possible"), ["a.rs:2", "a.rs:2"]);
    assert_eq!(project.places(&format!("{BASELINE} --confidence possible")), NONE);

    let comment = format!("{sum} // widthlint: ignore[truncated-size] small");
    project.write("a.rs", text.replace(sum, &comment));
    assert_eq!(project.places("--confidence possible"), NONE);
}

#[test]
fn a_comment_stays_on_a_result_that_is_declared_narrow() {
    let text = "struct Ragged { int NumElements() const; };
void f(Ragged& r) {
  int n = r.NumElements(); // widthlint: ignore[truncated-size] small
}
";
    assert_eq!(Scratch::with(&[("a.cc", text)]).places(""), NONE);
    assert_eq!(Scratch::with(&[("a.cc", &text.replace("int ", "long "))]).places(""), ["a.cc:3"]);
}

#[test]
fn a_comment_stays_while_its_arithmetic_is_narrow() {
    let unused = |line: &str| {
        let line = format!("{line} // widthlint: ignore[kernel-offset] small");
        Scratch::with(&[("a.cu", &kernel(&[&line]))]).places("")
    };
    assert_eq!(unused("logits[threadIdx.x * 4] = 0;"), NONE);
    assert_eq!(unused("logits[(int64_t)blockIdx.x * vocab_size + threadIdx.x] = 0;"), ["a.cu:2"]);
    assert_eq!(unused("logits[4 * 8] = 0;"), ["a.cu:2"]);
}

#[test]
fn a_comment_stays_when_the_callers_bound_its_value() {
    let text = "static __global__ void fill(float* x, int columns) {
  x[blockIdx.y * columns] = 0; // widthlint: ignore[kernel-offset] small
}
static void launch(float* x, int num_tokens) {
  dim3 grid(1, num_tokens);
  fill<<<grid, 32>>>(x, 8); // widthlint: ignore[grid-limit] few
}
void run(float* x) { launch(x, 4); }
";
    assert_eq!(Scratch::with(&[("a.cu", text)]).places(""), NONE);
}

#[test]
fn a_comment_stays_on_the_call_of_a_device_function_that_is_too_long_to_follow() {
    let rounds = "  x[row * width] += 1;\n".repeat(200);
    let header = format!("__device__ void add(float* x, int row, int width) {{\n{rounds}}}\n");
    let call = "add(logits, blockIdx.x, vocab_size); // widthlint: ignore[kernel-offset] small";
    let text = format!("#include \"add.cuh\"\n{}", kernel(&[call]));
    assert_eq!(Scratch::with(&[("a.cu", &text), ("add.cuh", &header)]).places("a.cu"), NONE);
}

#[test]
fn a_comment_for_a_file_needs_something_of_its_kind_that_can_wrap() {
    let host = "int area(int a, int b) { return a * b; }\n";
    let device = kernel(&["logits[blockIdx.x * seq_len] = 0;"]);
    let bounded = kernel(&["logits[threadIdx.x * 4] = 0;"]);
    for (rule, code, is_used) in [
        ("narrow-product", host, true),
        ("kernel-offset", &device, true),
        ("grid-limit", host, false),
        ("kernel-offset", &bounded, false),
        ("grid-limit", &device, false),
        ("truncated-size", &bounded, false),
    ] {
        let text = format!("// widthlint: ignore-file[{rule}] small\n{code}");
        let places = Scratch::with(&[("a.cu", &text)]).places("");
        assert_eq!(!places.contains(&"a.cu:1".into()), is_used, "{text}");
    }
}
