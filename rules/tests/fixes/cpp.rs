use std::path::Path;

use widthlint_linter::report::Safety;

use crate::{check, findings};

const NEED: &str = "long need(bool flat, int rows, int cols, int width, int height) { @ }";

#[test]
fn every_product_of_the_value_becomes_wide() {
    check(
        "a.cpp",
        NEED,
        &[
            "long bytes = flat ? «→(long long)»rows * cols : «→(long long)»width * height; return bytes;",
            "long bytes = «→(long long)»rows * cols + «→(long long)»width * height; return bytes;",
            "long bytes = std::max(«→(long long)»rows * cols, «→(long long)»width); return bytes;",
        ],
    );
}

#[test]
fn a_fixed_width_is_spelt_only_where_it_is_declared() {
    check(
        "a.cpp",
        "@\nlong need(int rows, int cols) { long bytes = «→(long long)»rows * cols; return bytes; }",
        &["// No header gives int64_t.", "const char* name = \"int64_t\";"],
    );
    check(
        "a.cpp",
        "@\nlong need(int rows, int cols) { long bytes = «→(int64_t)»rows * cols; return bytes; }",
        &["#include <cstdint>", "void earlier(int64_t n);"],
    );
}

#[test]
fn a_fix_that_changes_a_variables_type_is_unsafe() {
    let safety = |body| {
        findings(Path::new("a.cpp"), &NEED.replace('@', body))[0].fix.as_ref().unwrap().safety
    };
    assert_eq!(safety("long bytes = rows * cols * 4; return bytes;"), Safety::Safe);
    assert_eq!(safety("int bytes = rows * cols * 4; return bytes;"), Safety::Unsafe);
    assert_eq!(safety("auto bytes = rows * cols * 4; return bytes;"), Safety::Unsafe);
}

#[test]
fn a_narrowed_size_is_widened_unless_it_is_narrowed_again() {
    check(
        "a.cpp",
        "void take(int n);\nlong count(const at::Tensor& x) { @ }",
        &[
            "«int→long long» numel = x.numel(); return numel;",
            "auto numel = «int→static_cast<long long>»(x.numel()); return numel;",
            "auto numel = («int→long long»)(x.numel()); return numel;",
            "int numel = x.numel(); take(numel); return numel;",
        ],
    );
}
