//! Which rows and columns a forecast takes for the model's.

use serde_json::{Value, json};

use crate::scratch::{MODEL, Scratch};

fn first_site(kernel: &str, body: &str, arguments: &str) -> Value {
    let code = format!(
        "__global__ void {kernel}(float* x, float* weight, int n_cols, int seq_len, int hidden) {{\n\
         int row = blockIdx.x, batch = blockIdx.x;\n{body}\n}}\n"
    );
    let command = format!("forecast --output-format json {MODEL} {arguments}");
    Scratch::with(&[("ops.cu", &code)]).run(&command).json()["sites"][0].clone()
}

#[test]
fn the_layer_and_the_tensor_say_what_a_row_is() {
    for (kernel, tensor, formula) in [
        ("rms_norm", "x", "batch-tokens * hidden"),
        ("swiglu", "x", "batch-tokens * intermediate"),
        ("cross_entropy", "x", "batch-tokens * vocabulary"),
        ("conv_forward", "x", "tensor-elements"),
        ("topk_softmax", "x", "batch-tokens * n_cols"),
        ("awq_repack", "x", "row * n_cols"),
        ("rms_norm", "((float4*)x)", "batch-tokens * n_cols"),
        ("rms_norm", "weight", "row * n_cols"),
    ] {
        let site = first_site(kernel, &format!("{tensor}[row * n_cols] = 0;"), "");
        assert_eq!(site["formula"], formula, "{tensor} in {kernel}");
    }
}

#[test]
fn what_is_left_unknown_can_be_set() {
    let sizes = "--scale symbols.row=1Mi --scale symbols.n_cols=4096";
    assert_eq!(first_site("awq_repack", "x[row * n_cols] = 0;", sizes)["status"], "breaks");
}

#[test]
fn an_offset_by_sequences_breaks_with_the_first_token_of_one() {
    let sizes = "--scale sequence=8Ki --scale batch-tokens=128Ki";
    let site = first_site("rms_norm", "x[batch * seq_len * hidden] = 0;", sizes);
    assert_eq!(site["breaks_at"], 37 * 8192 + 1);
}

#[test]
fn a_guarded_site_has_no_break_point() {
    let code = "import triton\nimport triton.language as tl\n@triton.jit\n\
                def fill(x_ptr, hidden, INDEX: tl.constexpr):\n    \
                row = tl.program_id(0).to(INDEX)\n    tl.store(x_ptr + row * hidden, 0)\n";
    let project = Scratch::with(&[("ops.py", code)]);
    let site = &project.run("forecast --output-format json").json()["sites"][0];
    assert_eq!(json!([site["status"], site["breaks_at"]]), json!(["unknown", null]));
    project.run("forecast").exits(0).prints("may guard it");
}

#[test]
fn an_unsure_term_of_unknown_size_does_not_hide_the_rows_beside_it() {
    let code = "import triton\nimport triton.language as tl\n@triton.jit\n\
                def fill(x_ptr, hidden, stride_xk, K):\n    row = tl.program_id(0)\n    \
                for k in range(K):\n        tl.store(x_ptr + row * hidden + k * stride_xk, 0)\n";
    let command = format!("forecast --output-format json {MODEL} --scale batch-tokens=8Ki");
    let report = Scratch::with(&[("ops.py", code)]).run(&command).json();
    assert_eq!(report["sites"][0]["breaks_at"], 299_594);
}

#[test]
fn the_columns_of_a_matrix_product_do_not_hide_its_rows() {
    let code = "import triton\nimport triton.language as tl\n@triton.jit\n\
                def matmul(a_ptr, stride_am, stride_ak, NUM_BLOCKS):\n    \
                row = tl.program_id(0)\n    for block in range(NUM_BLOCKS):\n        \
                offs_k = block * 256 + tl.arange(0, 256)\n        \
                tl.load(a_ptr + row * stride_am + offs_k * stride_ak)\n";
    let forecast = format!("forecast --output-format json {MODEL} --scale batch-tokens=128Ki");
    let site = &Scratch::with(&[("ops.py", code)]).run(&forecast).json()["sites"][0];
    assert_eq!(site["formula"], "batch-tokens * hidden");
}
