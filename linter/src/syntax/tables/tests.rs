use super::abridged;
use crate::ir::Language::{self, Cpp, Python, Rust};
use crate::syntax::testing::body_of;
use crate::syntax::{Tests, lower};

/// The template with each part between two `|` repeated.
fn table(template: &str) -> String {
    let parts = template.split('|').enumerate();
    parts.map(|(at, part)| part.repeat(if at % 2 == 1 { 1000 } else { 1 })).collect()
}

/// What is left of the table, without blanks.
fn left_of(language: Language, template: &str) -> String {
    let text = table(template);
    let left = abridged(&text, language);
    assert_eq!(left.len(), text.len());
    left.split_whitespace().collect()
}

#[test]
fn tables_shrink_to_a_few_elements_and_still_parse() {
    for (language, template) in [
        (Cpp, "unsigned char cubin[] = {\n|0x7f, 0x45,\r\n|0};"),
        (Cpp, "float w[][2] = {|{-1.5e-3f, .5f}, /* row */ |};"),
        (Cpp, "const char* names[] = {|\"a, }\", u8\"b\", nullptr, // c\n|};"),
        (Cpp, "#define BYTES { \\\n|1'000ull, '\\x41', \\\n|}"),
        (Python, "W = [|[0.25, -1e9], |]"),
        (Python, "W = (|1_000,  # a\n|)"),
        (Python, "W = {|'a': (b'b', None), |}"),
        (Rust, "static W: &[(u8, &[char])] = &[|(0xffu8, &['a']), |];"),
        (Rust, "fn f() { let w = vec![|r#\"a\"#, |]; }"),
    ] {
        assert!(left_of(language, template).len() < 400, "{template}");
        let module = lower(&table(template), language, Tests::Wanted).unwrap();
        assert_eq!(module.unparsed, [], "{template}");
    }
}

#[test]
fn the_extremes_of_each_kind_and_all_that_is_no_literal_stay() {
    for telling in ["70000", "0", "-100", "-1", "5.5", "5ll", "None", "n*m", "f(5)", "5<<40"] {
        let left = left_of(Python, &format!("[|5, -50, -500, |{telling}, |5, |]"));
        assert!(left.len() < 200 && left.contains(&format!(",{telling},")), "{telling}: {left}");
    }
    let left = left_of(Cpp, "{|{1, 900}, |{300, 900}, |{1, 900}, |}");
    assert!(left.contains("{300,900}"), "{left}");
}

#[test]
fn code_in_a_table_keeps_its_place() {
    let text = table("void f() { int a[] = {|1, |rows * columns, |1, |}; }");
    let module = lower(&text, Cpp, Tests::Wanted).unwrap();
    assert!(body_of(&module, "f").contains("(Mul rows columns)"));
    let mut nodes = module.functions[0].body.as_ref().unwrap().nodes();
    assert!(nodes.any(|(_, node)| &text[node.span.range()] == "rows * columns"));
}

#[test]
fn directives_and_suppressions_in_a_table_stay() {
    for line in ["#if A", "// widthlint: ignore[x] why"] {
        let text = table(&format!("int a[] = {{|1, |\n{line}\n|1, |}};"));
        assert!(abridged(&text, Cpp).contains(line), "{line}");
    }
}

#[test]
fn what_is_no_long_table_is_left_alone() {
    for (language, template) in [
        (Python, "f(|1, |)"),
        (Python, "[|f'{a}', |]"),
        (Python, "'''[|1, |]'''"),
        (Python, "T = (|1, |)\nT[999]"),
        (Python, "|[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]\n|"),
        (Cpp, "f(|1, |);"),
        (Cpp, "/* {|1, |} */"),
        (Rust, "f(|1, |);"),
    ] {
        let text = table(template);
        assert!(abridged(&text, language) == text, "{template}");
    }
}

#[test]
fn no_way_to_end_a_table_panics() {
    let pieces = ["\"", "'", "\\", "0x", "1e", "/*", "(", "é", "-", "R", "'\\x", "#"];
    let start = table("[{|1,|");
    for number in 0..pieces.len().pow(3) {
        let ending = [1, 12, 144].map(|place| pieces[number / place % 12]).concat();
        let text = format!("{start}{ending}");
        for language in [Cpp, Python, Rust] {
            assert!(abridged(&text, language).ends_with(&ending), "{ending}");
        }
    }
}
