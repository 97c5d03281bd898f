//! Text that is broken, cut short or past a limit.

use std::path::Path;

use crate::syntax::cpp::lower;
use crate::syntax::testing::{body_of, show, with_stack};

#[test]
fn no_run_of_odd_tokens_panics() {
    let pieces = [
        "ONE(",
        ")",
        "{",
        "}",
        "(",
        ",",
        " < ",
        ">>>",
        "->*",
        "=",
        "::*",
        "é",
        "\nTWO_2\n",
        " else ",
        " new ",
        " operator",
        " decltype(",
    ];
    let count = pieces.len();
    for number in 0..count.pow(3) {
        let text = [1, count, count * count].map(|place| pieces[number / place % count]).concat();
        assert!(lower(&format!("#define M {}\n{text}", text.replace('\n', " "))).is_ok());
        assert!(lower(&text).is_ok(), "{text}");
    }
}

#[test]
fn spans_hold_whole_characters() {
    for text in ["int a >= operator\n->* enum > 0:: >= ONE( if new é", "void f() { é ? A<é<b>> }"]
    {
        let unparsed = lower(text).unwrap().unparsed;
        assert!(!unparsed.is_empty());
        assert!(unparsed.iter().all(|span| text.get(span.range()).is_some()), "{text}");
    }
}

#[test]
fn a_syntax_error_costs_only_its_surroundings() {
    let module = lower("void f() { a = ) 1; b; }\nvoid g() { c; }").unwrap();
    assert!(!module.unparsed.is_empty());
    assert_eq!(body_of(&module, "g"), "c");
    for (source, lost, expected) in [
        ("a; b = * / 2; c;", "b = * / 2;", "a c"),
        ("int n = a\nint m = 1;", "a", "(Let a) (Let 1)"),
        ("n = (a + b)); c;", ");", "(Assign (Add a b) n) c"),
        ("g(a, b c, d);", "b c", "(Call g a (Opaque) d)"),
        ("if (a +) { b; }", "a +", "(If (Opaque) (Block b))"),
        ("for (;; i +) b;", "i +", "(Loop b (Opaque))"),
    ] {
        let text = format!("void f() {{ {source} }}");
        let module = lower(&text).unwrap();
        assert!(module.unparsed.iter().map(|span| &text[span.range()]).eq([lost]), "{source}");
        assert_eq!(body_of(&module, "f"), expected, "{source}");
        let body = module.functions[0].body.as_ref().unwrap();
        let mut reached = 0;
        body.any(body.root(), &mut |_| {
            reached += 1;
            false
        });
        assert_eq!(reached, body.len(), "{source}");
    }
}

#[test]
fn every_prefix_of_a_file_lowers() {
    let text = "#define é(a) R\"x(é)x\" '\\é' a##é\n#if A /* é */\nM(int, x;) {% if %} {{é}} [[a]] #else\n#endif";
    for (end, _) in text.char_indices() {
        assert!(lower(&text[..end]).is_ok());
    }
}

#[test]
fn depth_is_limited_well_above_real_code() {
    let nested = |open: &str, close: &str, depth| {
        let text = format!("void f() {{ {}a{}; }}", open.repeat(depth), close.repeat(depth));
        with_stack(|| lower(&text)).is_ok()
    };
    for (open, close) in
        [("(", ")"), ("if (a) { ", "; }"), ("!", ""), ("- ", ""), ("*", ""), ("a + ", "")]
    {
        assert!(nested(open, close, 256), "{open}");
        assert!(!nested(open, close, 100_000), "{open}");
    }
    for (open, close) in [("T<", ">"), ("a = ", ""), ("a ? b : ", ""), ("while (a) ", "")] {
        assert!(nested(open, close, 256), "{open}");
        assert!(!nested(open, close, 10_000), "{open}");
    }
    assert!(nested("if (a) { b; } else ", "", 5000));
    assert!(nested("a += 1;\n", "", 10_000));
}

#[test]
fn a_long_value_is_not_copied_to_each_later_enumerator() {
    let text = format!("enum {{ A = g({}), B, C = 2, D }};", "a, ".repeat(100));
    let constants = lower(&text).unwrap().constants;
    let values = constants[1..].iter().filter_map(|constant| constant.value.as_ref());
    assert!(values.map(|it| show(it, it.root())).eq(["(Add (Opaque) 1)", "2", "(Add 2 1)"]));
}

/// Were any of them read twice at each level, this would never end.
#[test]
fn errors_at_every_level_are_read_past() {
    for (open, close) in [
        ("x = [] { ", " } @;"),
        ("MACRO(a, { ", "; } @)"),
        ("struct S { void f(int n = [] { ", " } @) @ };"),
        ("for (@; @; [] { ", " }) @;"),
    ] {
        let text =
            format!("void f() {{ {} }} void g() {{ b; }}", open.repeat(100) + &close.repeat(100));
        let module = with_stack(|| lower(&text)).unwrap();
        assert!(!module.unparsed.is_empty(), "{open}");
        assert_eq!(body_of(&module, "g"), "b", "{open}");
    }
}

/// Prints the share of the C++ and CUDA under `WIDTHLINT_CORPUS` that is lost to parse errors.
#[test]
#[ignore = "needs a folder of real code in WIDTHLINT_CORPUS"]
fn loses_at_most_one_percent_of_a_corpus() {
    let folder = std::env::var("WIDTHLINT_CORPUS").expect("WIDTHLINT_CORPUS names a folder");
    let is_cpp = |path: &Path| {
        let extension = path.extension().and_then(|extension| extension.to_str());
        matches!(extension, Some("c" | "cc" | "cpp" | "cu" | "cuh" | "h" | "hip" | "hpp" | "inl"))
    };
    let (mut total, mut lost, mut files, mut damaged) = (0, 0, 0, 0);
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten() {
        let text = is_cpp(entry.path()).then(|| std::fs::read_to_string(entry.path()).ok());
        let Some(text) = text.flatten() else { continue };
        let module = with_stack(|| lower(&text)).expect("no real file is refused");
        let mut is_lost = vec![false; text.len()];
        for span in &module.unparsed {
            is_lost[span.range()].fill(true);
            let line = text[..span.start as usize].lines().count();
            let start: String = text[span.range()].chars().take(60).collect();
            println!("{}\t{}:{line}\t{start:?}", span.range().len(), entry.path().display());
        }
        total += text.len();
        lost += is_lost.iter().filter(|&&is_lost| is_lost).count();
        files += 1;
        damaged += usize::from(!module.unparsed.is_empty());
    }
    println!("lost {lost} of {total} bytes, in {damaged} of {files} files");
    assert!(lost * 100 <= total);
}
