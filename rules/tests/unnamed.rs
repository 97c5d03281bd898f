//! Overflows that no name gives away, or that a name or a guard on something else might hide.

use std::path::Path;
use std::sync::Arc;

use widthlint_linter::project::{Config, Disk, Options, Project};
use widthlint_linter::report::Confidence;
use widthlint_rules::RULES;

/// The rules that report something in the first of the files.
fn rules_in(files: &[(&str, &str)]) -> Vec<&'static str> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let confidence = Some(Confidence::Possible);
    let options = Options {
        cwd: folder.path().into(),
        config: Config::Isolated,
        confidence,
        ..Options::default()
    };
    let report = Project::new(Arc::new(Disk), RULES, options).unwrap().check(Path::new(files[0].0));
    assert_eq!((report.skipped, report.unparsed), (None, None));
    report.findings.iter().map(|finding| finding.rule.name).collect()
}

#[track_caller]
fn assert_found(rule: &str, file: &str, text: &str) {
    assert_eq!(rules_in(&[(file, text)]), [rule]);
}

#[test]
fn known_values_need_no_name() {
    assert_found(
        "truncated-size",
        "a.cpp",
        "int f() { int64_t q = 6000000000; int r = (int)q; return r; }",
    );
    assert_found(
        "narrow-product",
        "a.cpp",
        "void f(float* p) { int a = 80000, b = 60000; int c = a * b; p[c] = 1; }",
    );
}

#[test]
fn a_small_name_does_not_overrule_lower_bounds() {
    let code = "void f(float* p, int a, int b) { assert(a > 80000 && b > 60000); int num_layers = a * b; p[num_layers] = 1; }";
    assert_found("narrow-product", "a.cpp", code);
}

#[test]
fn a_total_is_its_trips_times_its_step() {
    assert_found(
        "narrow-counter",
        "a.rs",
        "fn f() -> u32 { let mut t = 0u32; for _ in 0..90_000 { t += 90_000; } t }",
    );
}

#[test]
fn a_guard_bounds_only_what_it_tests() {
    let code = "fn f(k: u64) -> u32 { let mut t = 0u32; assert!(k < 4_000_000_000);\n\
                for file_size in [2_500_000_000u32; 2] { t += file_size; } t }";
    assert_eq!(rules_in(&[("a.rs", code)]).len(), 1);
    let code = "__global__ void k(float* x, int w) { x[blockIdx.x * w] = 1; }\n\
                void go(float* x, int64_t key) { if (key > 2147483647) return; k<<<2000000, 1>>>(x, 4096); }";
    assert_found("kernel-offset", "a.cu", code);
}

#[test]
fn arguments_enter_a_callee() {
    let code = "fn g(a: u32, b: u32) -> u32 { a * b }\nfn f() -> Vec<u8> { vec![0; g(80_000, 60_000) as usize] }";
    assert_found("narrow-product", "a.rs", code);
}

#[test]
fn a_tensor_of_indices_wraps_on_the_host() {
    let code = "import torch\ndef f(x):\n    i = torch.arange(2_000_000, dtype=torch.int32)\n    return x[i * 4096]\n";
    assert_found("narrow-product", "a.py", code);
}

#[test]
fn one_narrow_dtype_of_two_is_enough() {
    let code = "import torch\ndef f(flag=False):\n    d = torch.int64 if flag else torch.int32\n    return torch.tensor([6_000_000_000]).to(d)\n";
    assert_found("truncated-size", "a.py", code);
}

#[test]
fn a_launch_decides_a_template_s_index_type() {
    let kernel = "template <typename I> __global__ void k(float* x, I w) { I r = blockIdx.x; x[r * w] = 1; }\n";
    let launched =
        |index| format!("{kernel}void go(float* x) {{ k<{index}><<<2000000, 1>>>(x, 4096); }}");
    assert_found("kernel-offset", "a.cu", &launched("int"));
    assert_eq!(rules_in(&[("a.cu", &launched("int64_t"))]), [""; 0]);
}

#[test]
fn a_kernel_s_methods_are_followed() {
    let code = "struct V { int w; __device__ int at(int r) { return r * w; } };\n\
                __global__ void k(float* x) { V v{4096}; x[v.at(blockIdx.x)] = 1; }\n\
                void go(float* x) { k<<<2000000, 1>>>(x); }";
    assert_found("kernel-offset", "a.cu", code);
}

#[test]
fn a_launch_in_another_file_counts() {
    let kernel = "__global__ void k(float* x, int w) { x[blockIdx.y * w] = 1; }";
    let launch = "#include \"k.cuh\"\nvoid go(float* x) { k<<<dim3(1, 50000), 1>>>(x, 120000); }";
    assert_eq!(rules_in(&[("k.cuh", kernel), ("a.cu", launch)]), ["kernel-offset"]);
}
