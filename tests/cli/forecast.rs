//! `widthlint forecast`.

use serde_json::{Value, json};

use crate::scratch::{KERNEL, MODEL, Scratch};

/// Each site's line, status and break point.
fn outlook(project: &Scratch, arguments: &str) -> Value {
    let row = |it: &Value| json!([it["line"], it["status"], it["breaks_at"]]);
    sites(project, arguments).iter().map(row).collect()
}

fn sites(project: &Scratch, arguments: &str) -> Vec<Value> {
    let outcome = project.run(&format!("forecast --output-format json {MODEL} {arguments}"));
    outcome.json()["sites"].as_array().unwrap().clone()
}

fn kernel() -> Scratch {
    Scratch::with(&[("ops.py", KERNEL)])
}

#[test]
fn sites_come_in_the_order_in_which_they_break() {
    assert_eq!(
        outlook(&kernel(), "--scale batch-tokens=128Ki --scale symbols.n_slabs=8"),
        json!([[8, "breaks", 14_136], [10, "breaks", 37_451], [9, "holds", 299_595]])
    );
}

#[test]
fn check_and_the_exit_status_turn_at_the_break_point() {
    let project = kernel();
    let at = |tokens| format!("{MODEL} --scale symbols.n_slabs=1 --scale batch-tokens={tokens}");
    project.run(&format!("forecast {}", at(14_135))).exits(0);
    project.run(&format!("forecast {}", at(14_136))).exits(1);
    project.run(&format!("check {}", at(14_000))).exits(0);
    project.run(&format!("check {}", at(20_000))).exits(1).prints("20,000").prints("151,936");
}

#[test]
fn it_works_on_the_default_scale() {
    kernel()
        .run("forecast")
        .exits(1)
        .prints("Defaults:   batch-tokens = 4,194,304; hidden = 4,096");
}

#[test]
fn an_unknown_site_names_its_symbol_and_that_symbol_can_grow() {
    let (project, run) = (kernel(), "--scale batch-tokens=8Ki");
    let last = sites(&project, run).pop().unwrap();
    assert_eq!(
        json!([last["line"], last["status"], last["breaks_at"], last["missing"]]),
        json!([10, "unknown", null, ["n_slabs"]])
    );
    project.run(&format!("forecast {run}")).prints("(set symbols.n_slabs)");
    let grown = outlook(&project, &format!("{run} --grow symbols.n_slabs"));
    assert_eq!(grown, json!([[10, "unknown", 37], [8, "holds", null], [9, "holds", null]]));
}

#[test]
fn the_tokens_of_a_batch_grow_with_its_sequences() {
    let run = "--scale batch=8 --scale sequence=1Ki --grow";
    assert_eq!(outlook(&kernel(), &format!("{run} sequence"))[0], json!([8, "holds", 1767]));
    assert_eq!(outlook(&kernel(), &format!("{run} batch"))[0], json!([8, "holds", 14]));
}

#[test]
fn an_inner_index_in_the_same_sum_breaks_it_a_step_sooner() {
    let code = KERNEL.replace("row * vocab_size,", "(row * vocab_size + tl.arange(0, 8)),");
    assert_eq!(outlook(&Scratch::with(&[("a.py", &code)]), "")[0], json!([8, "breaks", 14_135]));
}

/// The kernel multiplies `row` by these factors, and is launched with these arguments.
fn launched(factors: &str, setup: &str, arguments: &str) -> Scratch {
    let code = format!(
        "import triton\nimport triton.language as tl\n\
         @triton.jit\ndef fill(y_ptr, y_stride, n_rows, n_cols, n_slabs, SLABS: tl.constexpr):\n    \
         row = tl.program_id(0)\n    for i in tl.static_range(SLABS):\n        \
         if i < n_slabs:\n            tl.store(y_ptr + row * {factors}, 0)\n\
         def launch(y, ids, n_slabs):\n    {setup}\n    fill[(M,)](y, y.stride(0), M, {arguments}, n_slabs, 32)\n"
    );
    Scratch::with(&[("a.py", &code)])
}

#[test]
fn a_width_is_what_the_launch_says_it_is() {
    for (factors, setup, columns, formula) in [
        ("n_cols", "M, V = y.shape", "V", "batch-tokens * vocabulary"),
        ("y_stride", "M, V = y.shape", "V", "batch-tokens * vocabulary"),
        ("y_stride", "M, D = y.shape", "D", "batch-tokens * hidden"),
        ("n_cols", "M = y.numel()", "y.shape[-1]", "batch-tokens * hidden"),
        ("i * n_cols", "M, D = y.shape", "D", "batch-tokens * n_slabs * hidden"),
    ] {
        let found = sites(&launched(factors, setup, columns), "--scale symbols.n_slabs=8");
        assert_eq!(found[0]["formula"], formula, "{factors} after {setup}");
    }
}

#[test]
fn dimensions_are_read_by_each_other_and_by_their_tensor() {
    let rows = "batch-tokens * hidden";
    for (address, formula) in [
        ("out + pid_batch * stride_ob", rows),
        ("out + row * row_length", rows),
        ("out_fp8_ptr + row * stride_om", rows),
        ("out + pid * seq_len * hidden_size", rows),
        ("out + pid_batch * q_len * num_heads * d", "batch-tokens * heads * head-dim"),
        ("lse + pid_batch * stride_b", "batch-tokens * heads"),
        ("out + pid_batch * stride_deltab", "batch-tokens * heads"),
        ("slot_tokens + pid_batch * stride_b", "batch-tokens"),
        ("probs + row * d", "batch-tokens * vocabulary"),
        ("LOGITS + row * N", "batch-tokens * vocabulary"),
        ("out + row * topK", "batch-tokens * top-k"),
        ("out + row * TopK", "batch-tokens * top-k"),
        ("out + row * num_heads * hidden_dim", "batch-tokens * heads * head-dim"),
        ("out + (pid_batch * channels + c) * height * width", "tensor-elements"),
        // These stay unknown, under a name that `symbols` can set.
        ("attn + pid_batch * stride_b", "batch-tokens * stride_b * heads"),
        ("states + pid_batch * stride_b", "batch * stride_b"),
        ("out + row * stride_deltam", "batch-tokens * stride_deltam"),
        ("out_fp4_ptr + row * stride_om", "batch-tokens * stride_om"),
        ("out + row * EXPAND_K", "batch-tokens * EXPAND_K"),
    ] {
        let is_id = |name: &&str| name.starts_with("pid") || *name == "row";
        let names = address.split(['+', '*', '(', ')', ' ']).filter(|it| !it.is_empty());
        let (id, parameters): (Vec<_>, Vec<_>) = names.partition(is_id);
        let code = format!(
            "import triton\nimport triton.language as tl\n@triton.jit\ndef fill({}):\n    \
             {} = tl.program_id(0)\n    tl.store({address} + tl.arange(0, 8), 0)\n",
            parameters.join(", "),
            id[0]
        );
        let found = sites(&Scratch::with(&[("a.py", &code)]), "");
        assert_eq!(found.first().map(|it| &it["formula"]), Some(&json!(formula)), "{address}");
    }
}

#[test]
fn no_sequence_is_longer_than_its_batch() {
    let code = "__global__ void fill(float* scores, int n_heads, int seq_len) {\n\
        int row = blockIdx.x; scores[row * n_heads * seq_len] = 0; }";
    let project = Scratch::with(&[("a.cu", code)]);
    let point = |sequence| {
        outlook(&project, &format!("--scale heads=32 --scale sequence={sequence}"))[0][2].clone()
    };
    assert_eq!([point("1Ki"), point("128Ki")], [65_537, 8193]);
}

#[test]
fn a_position_in_the_batch_outgrows_one_in_its_sequence() {
    for token in ["batch_idx * seq_len + seq_idx", "seq_idx + batch_idx * seq_len"] {
        let code = format!(
            "import triton\nimport triton.language as tl\n@triton.jit\n\
             def fill(out, seq_len, hidden):\n    pid_bs = tl.program_id(0)\n    \
             batch_idx = pid_bs // seq_len\n    seq_idx = pid_bs % seq_len\n    \
             tl.store(out + ({token}) * hidden + tl.arange(0, 8), 0)\n\
             def launch(x):\n    batch_size, seq_len, hidden = x.shape\n    \
             fill[(batch_size * seq_len,)](x, seq_len, hidden)\n"
        );
        let project = Scratch::with(&[("a.py", &code)]);
        for tokens in ["8Ki", "128Ki", "1Mi"] {
            let found = sites(&project, &format!("--scale batch-tokens={tokens}"));
            assert_eq!(found[0]["breaks_at"], 299_594, "{token} at {tokens}");
        }
    }
}

#[test]
fn a_count_of_elements_is_read_by_what_it_is_multiplied_by() {
    let head = "import triton\nimport triton.language as tl\n@triton.jit\n";
    let by_rows = "def fill(y, stride):\n    tl.store(y + tl.program_id(0) * stride + tl.arange(0, 8), 0)\n\
        def launch(y, z):\n    fill[(z.numel() // z.shape[-1],)](y, y.stride(0))\n";
    let by_ids = "def fill(y, ids, n_elements, hidden, BLOCK: tl.constexpr):\n    \
        rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)\n    \
        tl.store(y + rows * hidden, tl.load(ids + rows, mask=rows < n_elements))\n";
    for (code, status) in [(by_rows, "breaks"), (by_ids, "holds")] {
        let project = Scratch::with(&[("a.py", &format!("{head}{code}"))]);
        let found = sites(&project, "--scale batch-tokens=8Ki");
        assert!(!found.is_empty() && found.iter().all(|it| it["status"] == status), "{found:?}");
    }
}

#[test]
fn a_widened_offset_is_not_listed() {
    let code = KERNEL.replace("program_id(0)", "program_id(0).to(tl.int64)");
    assert_eq!(outlook(&Scratch::with(&[("a.py", &code)]), ""), json!([]));
}

#[test]
fn a_grid_fails_to_launch_before_its_offsets_wrap() {
    let code = KERNEL.replace("id(0)", "id(1)").replace("(num_tokens,)", "(1, num_tokens)");
    let project = Scratch::with(&[("a.py", &code)]);
    for (tokens, status) in [("8Ki", "holds"), ("1Mi", "breaks")] {
        let found = outlook(&project, &format!("--scale batch-tokens={tokens}"));
        assert_eq!(found[0], json!([8, status, 14_136]));
        assert_eq!(found[1], json!([14, status, 65_536]));
        assert!(
            found.as_array().unwrap().iter().all(|it| it[0] != 9 || it[2].is_null()),
            "{found}"
        );
    }
}

#[test]
fn what_check_would_not_show_does_not_set_the_exit_status() {
    let run = format!("{MODEL} --scale batch-tokens=20k --scale symbols.n_slabs=1");
    let comment = KERNEL.replacen(", 0)", ", 0)  # widthlint: ignore[kernel-offset] chunked", 1);
    let baselined = kernel();
    baselined.run(&format!("check --write-baseline known.json {run}")).exits(0);
    baselined.write("widthlint.toml", "baseline = 'known.json'");
    for (project, mark) in [
        (Scratch::with(&[("ops.py", &comment)]), "(accepted)"),
        (baselined, "(accepted)"),
        (Scratch::with(&[("tests/ops.py", KERNEL)]), "(test)"),
    ] {
        project
            .run(&format!("forecast {run}"))
            .exits(0)
            .prints(&format!("8  kernel-offset {mark}"));
        let first = &sites(&project, "--scale batch-tokens=20k")[0];
        let marks = json!([first["status"], first["shown"], first["accepted"]]);
        assert_eq!(marks, json!(["breaks", false, mark == "(accepted)"]));
    }
    let ignored =
        Scratch::with(&[("a.py", KERNEL), ("widthlint.toml", "ignore=['kernel-offset']")]);
    assert_eq!(outlook(&ignored, ""), json!([]));
}

#[test]
fn what_was_not_read_is_listed() {
    let project = Scratch::with(&[
        ("a.metal", ""),
        ("b.py", "import cutlass.cute as cute\n@cute.kernel\ndef f(x): pass\n"),
        ("c.py", "from cuda import tile\n@tile.kernel(occupancy=2)\ndef f(x): pass\n"),
        ("d.py", "def ("),
        ("only_imports.py", "import cutlass.cute as cute\n"),
    ]);
    let document = project.run("forecast --output-format json").exits(0).json();
    let expected = json!([
        {"path": "a.metal", "reason": "Metal kernels are not read"},
        {"path": "b.py", "reason": "CuTe DSL kernels are not read"},
        {"path": "c.py", "reason": "cuTile kernels are not read"},
        {"path": "d.py", "reason": "only partly read: some of it does not parse"},
    ]);
    let whole = json!({"version": 1, "grow": "batch-tokens", "sites": [], "not_read": expected});
    assert_eq!(document, whole);
    project.run("forecast").prints("cuTile kernels are not read:\n    c.py\n");
    project.run("forecast gone.py").exits(2).prints("    gone.py\n").tells("gone.py: not checked");
}

#[test]
fn it_fits_80_columns_of_ascii() {
    let path = format!("{}ops.py", "folder/".repeat(9));
    let code = KERNEL.replace("n_slabs", "the_slabs_that_are_stacked_up");
    let project = Scratch::with(&[(&path, &code)]);
    for more in ["", "--scale symbols.the_slabs_that_are_stacked_up=8", "--grow hidden"] {
        let text = project.run(&format!("forecast {MODEL} {more}")).stdout;
        assert!(text.is_ascii() && text.lines().all(|line| line.len() <= 80), "{text}");
        assert!(text.contains(&format!("{path}:10")), "{text}");
    }
}

#[test]
fn the_readme_shows_a_true_forecast() {
    let readme = include_str!("../../README.md").replace("\r\n", "\n");
    let example = readme.split("```console\n$ widthlint ").nth(1).unwrap();
    let (command, shown) = example.split("```").next().unwrap().split_once('\n').unwrap();
    let code = include_str!("../../fixtures/first-run/kernels.py");
    let project = Scratch::with(&[("kernels.py", code)]);
    assert_eq!(project.run(command).stdout, shown);
}

#[test]
fn a_key_that_cannot_grow_is_refused() {
    let project = kernel();
    project.run("forecast --grow hiden").exits(2).tells("did you mean `hidden`?");
    for key in ["gpus", "pointer-width", "symbols."] {
        project.run(&format!("forecast --grow {key}")).exits(2).tells("or `symbols.NAME`");
    }
}
