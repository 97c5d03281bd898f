//! `widthlint explain`.

use serde_json::json;

use crate::scratch::{KERNEL, MODEL, Outcome, Scratch, TOTAL, notebook};

#[test]
fn it_tells_the_width_the_size_the_callers_and_the_evidence() {
    let project = Scratch::with(&[("ops.py", KERNEL)]);
    let arguments = format!("explain ops.py:8 {MODEL} --scale batch-tokens=128Ki");
    project
        .run(&arguments)
        .exits(0)
        .prints("ops.py:8, in `clear`\n  | tl.store(logits_ptr + row * vocab_size, 0)\n")
        .prints("`row * vocab_size`\n  verdict  shown as `kernel-offset`, likely\n")
        .prints("tl.int32 (32 bits), decided by `tl.program_id(0)` (ops.py:7)")
        .prints("vocabulary = 151,936 (given), for `vocab_size`")
        .prints("passes from batch-tokens = 14,136")
        .prints("callers  ops.py:14")
        .prints("for      a kernel adds it to a pointer")
        .prints("\n`row`\n  verdict  not shown: ");
    let document = project.run(&format!("{arguments} --output-format json")).json();
    let site = &document["sites"][0];
    assert_eq!(json!([document["path"], document["line"]]), json!(["ops.py", 8]));
    assert_eq!(
        json!([site["shown"], site["size"]["formula"]]),
        json!([true, "batch-tokens * vocabulary"])
    );
    assert_eq!(site["callers"], json!([{"path": "ops.py", "line": 14}]));
}

#[test]
fn a_triton_pointer_is_no_integer() {
    let project = Scratch::with(&[("ops.py", KERNEL)]);
    let document = project.run("explain ops.py:8 --output-format json").json();
    let told: Vec<_> = document["sites"].as_array().unwrap().iter().map(|it| &it["code"]).collect();
    assert_eq!(told, ["row * vocab_size", "row", "vocab_size"]);
}

#[test]
fn it_tells_why_a_site_is_not_shown() {
    let comment = KERNEL.replacen(", 0)", ", 0)  # widthlint: ignore[kernel-offset] chunked", 1);
    for (path, code, settings, reason) in [
        ("a.py", KERNEL, "scale.batch-tokens = 8", "it stays within its type at the sizes that"),
        ("a.py", KERNEL, "confidence = 'certain'", "this `kernel-offset` is only likely"),
        ("a.py", KERNEL, "ignore = ['kernel-offset']", "the settings turn `kernel-offset` off"),
        ("a.py", &comment, "", "a comment accepts this `kernel-offset`"),
        ("tests/a.py", KERNEL, "", "this `kernel-offset` is in a test"),
    ] {
        let project = Scratch::with(&[(path, code), ("widthlint.toml", settings)]);
        let expected = format!("`row * vocab_size`\n  verdict  not shown: {reason}");
        project.run(&format!("explain {path}:8")).exits(0).prints(&expected);
    }
}

#[test]
fn it_tells_of_proved_bounds_fields_waits_and_lines_without_any() {
    let spin = "pub fn wait(ready: &AtomicBool) {\n    while !ready.load(Ordering::Acquire) {}\n}";
    let area = "pub fn area(a: u8, b: u8) -> u32 {\n    u32::from(a) * u32::from(b)\n}";
    let project = Scratch::with(&[("a.rs", TOTAL), ("spin.rs", spin), ("area.rs", area)]);
    project.run("explain area.rs:2").prints("keep it at most 65,025");
    project.run("explain a.rs:2").prints("u32 (32 bits)");
    project.run("explain spin.rs:2").prints("shown as `unbounded-spin`").prints("keeps its core");
    project.run("explain a.rs:4").exits(0).prints("No integer on this line is known to be narrow");
}

#[test]
fn a_place_can_be_pasted_from_a_finding_whatever_the_line_ends() {
    let clean = Scratch::with(&[("a.rs", TOTAL)]).run("explain a.rs:7");
    let saved = format!("\u{feff}{}", TOTAL.replace('\n', "\r\n"));
    assert_eq!(Scratch::with(&[("a.rs", &saved)]).run("explain a.rs:7:9:"), clean);
    clean.prints("narrow-accumulator");

    let project = Scratch::with(&[("a.ipynb", &notebook())]);
    let outcome = Outcome::of(project.command("explain").arg("a.ipynb:cell 2:4"), b"");
    outcome.exits(0).prints("a.ipynb:cell 2:4").prints("torch.int32 (32 bits)");
}

#[test]
fn a_place_that_does_not_exist_is_refused_with_the_cause() {
    let project = Scratch::with(&[("src/a.rs", TOTAL), ("a.ipynb", &notebook()), ("a.md", "x")]);
    for (place, cause) in [
        ("src/a.rs", "write PATH:LINE"),
        ("src/a.rs:x", "write PATH:LINE"),
        ("src/a.rs:0", "lines start at 1"),
        ("src/a.rs:10", "src/a.rs: there is no line 10: the file has 9 lines"),
        ("src/a.rs:99999999999", "too large"),
        ("src:1", "it is a folder"),
        ("gone.rs:1", "gone.rs: "),
        ("a.md:1", "no language that widthlint reads"),
        ("a.ipynb:4", "PATH:cell N:LINE"),
    ] {
        project.run(&format!("explain {place}")).exits(2).tells(cause);
    }
}
