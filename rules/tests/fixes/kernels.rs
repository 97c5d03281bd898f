use crate::check;

fn triton(cases: &[&str]) {
    let template = "import triton.language as T\n\
                    def k(x, y, n_rows, n_heads, hidden, BLOCK: T.constexpr):\n \
                    cols = T.arange(0, BLOCK)\n @\n";
    check("k.py", &format!("import triton\n{template}"), cases);
}

fn cuda(cases: &[&str]) {
    let template = "#include <cstdint>\n\
                    __global__ void k(float* x, float* y, int n_rows, int hidden, int last) { @ }";
    check("k.cu", template, cases);
}

#[test]
fn the_index_of_a_chain_is_cast_under_the_files_own_name() {
    triton(&[
        "row = T.program_id(0)\n T.store(x + «row→T.cast(row, T.int64)» * n_heads * hidden + cols, 0)",
        "row = T.program_id(0)\n T.store(x + hidden * «row→T.cast(row, T.int64)» + cols, 0)",
    ]);
}

#[test]
fn an_index_that_terms_share_is_widened_once() {
    triton(&["row = «→T.cast(»T.program_id(0)«→, T.int64)»\n \
              T.store(y + row * hidden + cols, T.load(x + row * hidden + cols))"]);
    triton(&[
        "for row in range(«→T.cast(»T.program_id(0)«→, T.int64)», n_rows, T.num_programs(0)):\n  \
              T.store(y + row * hidden + cols, T.load(x + row * hidden + cols))",
    ]);
    cuda(&["«int→int64_t» row = blockIdx.x; y[row * hidden] = x[row * hidden];"]);
}

#[test]
fn a_shared_index_stays_narrow_where_another_use_needs_that() {
    triton(&["row = T.program_id(0)\n noise = T.rand(7, row)\n \
              T.store(y + «row→T.cast(row, T.int64)» * hidden + cols, \
              T.load(x + «row→T.cast(row, T.int64)» * hidden + cols))"]);
    cuda(&["int row = blockIdx.x; note(&row); int at = blockIdx.x; unknown(at); \
            y[«at→static_cast<int64_t>(at)» * hidden] = x[«at→static_cast<int64_t>(at)» * hidden];"]);
}

#[test]
fn every_term_becomes_wide_but_for_the_offsets_within_a_tile() {
    triton(&["row = T.program_id(0)\n T.store(x + «row→T.cast(row, T.int64)» * hidden \
              + «n_rows→T.cast(n_rows, T.int64)» * hidden + cols * n_heads, 0)"]);
    cuda(&["int row = blockIdx.x; x[«row→static_cast<int64_t>(row)» * hidden \
            + «n_rows→static_cast<int64_t>(n_rows)» * hidden + threadIdx.x * 4] = 0;"]);
}

#[test]
fn what_a_triton_loop_or_branch_carries_has_one_type() {
    triton(&[
        "row = T.program_id(0)\n at = «0→T.cast(0, T.int64)»\n if row > 0:\n  \
         at = «row→T.cast(row, T.int64)» * hidden\n T.store(x + at + cols, 0)",
        "row = T.program_id(0)\n at = row * hidden\n T.store(x + at + cols, 0)\n T.advance(y, (at, 0))",
    ]);
}

#[test]
fn loaded_data_is_never_cast() {
    triton(&["row = T.program_id(0)\n a = T.load(x + cols)\n b = T.load(y + cols)\n \
              T.store(x + «row→T.cast(row, T.int64)» * hidden + cols, T.maximum(a * b, 0) + T.exp(a * b))"]);
}

#[test]
fn a_wide_offset_may_be_transposed() {
    triton(&[
        "row = T.program_id(0)\n at = «row→T.cast(row, T.int64)» * hidden + cols[:, None]\n T.store(x + at, 0)\n T.store(y + at.T, 0)",
    ]);
}

#[test]
fn a_narrow_variable_is_widened_with_its_product() {
    cuda(&[
        "int row = blockIdx.x; const «int→int64_t» at = «row→static_cast<int64_t>(row)» * hidden; x[at] = 0;",
        "int row = blockIdx.x; «int→int64_t» at; at = «row→static_cast<int64_t>(row)» * hidden; x[at] = 0;",
        "int row = blockIdx.x; «unsigned→uint64_t» at = «row→static_cast<int64_t>(row)» * hidden; x[at] = 0;",
    ]);
}

#[test]
fn the_other_variables_of_a_declaration_keep_their_type() {
    cuda(&[
        "int row = blockIdx.x; «int→int64_t» at = «row→static_cast<int64_t>(row)» * hidden«,→; int» \
         lane = threadIdx.x; x[at + std::min(lane, 31)] = 0;",
        "const int row = blockIdx.x«,→; const int64_t» at = «row→static_cast<int64_t>(row)» * hidden; x[at] = 0;",
    ]);
}

#[test]
fn the_arguments_of_max_keep_one_type() {
    cuda(&["int row = blockIdx.x; x[std::max(«row→static_cast<int64_t>(row)» * hidden, \
            «last→static_cast<int64_t>(last)»)] = 0;"]);
}

#[test]
fn a_helper_of_the_file_takes_the_wide_offset() {
    let kernel = "__global__ void k(float* x, int hidden) { int row = blockIdx.x; clear(x, ";
    check(
        "k.cu",
        "@",
        &[
            &format!(
                "__device__ void clear(float* x, «int→long long» start) \
                 {{ «int→long long» at = start + threadIdx.x; x[at] = 0; }}\n\
                 {kernel}«row→static_cast<long long>(row)» * hidden); }}"
            ),
            &format!(
                "__device__ void clear(float* x, int start);\n{kernel}row * hidden); }}\n\
                 __device__ void clear(float* x, int start) {{ x[start] = 0; }}"
            ),
        ],
    );
}

#[test]
fn a_variable_that_may_be_a_float_keeps_its_type() {
    check(
        "k.cu",
        "template <class T> __global__ void k(T* x, int hidden) { int row = blockIdx.x; @ }",
        &["int at = row * hidden; T half = at; x[at] = half / 2;"],
    );
}

#[test]
fn no_fix_is_offered_where_a_use_needs_the_old_type() {
    cuda(&[
        "int row = blockIdx.x; int at = row * hidden; x[at] = 0; printf(\"%d\", at);",
        "int row = blockIdx.x; int at = row * hidden; x[at] = 0; int& same = at;",
        "int row = blockIdx.x; int at = row * hidden; x[at] = 0; int pair[] = {at, 0};",
        "int row = blockIdx.x; last = row * hidden; x[last] = 0;",
    ]);
}
