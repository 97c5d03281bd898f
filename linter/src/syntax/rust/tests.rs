use crate::ir::{Body, FunctionRole, Kind, Module, Pattern, Span};
use crate::syntax::testing::{
    mutable_constants, passing, public_functions, show_bounds, show_type,
};
use crate::syntax::{Refusal, STACK_BYTES, Tests};

fn lower(text: &str) -> Result<Module, Refusal> {
    super::lower(text, Tests::Wanted)
}

fn module(text: &str) -> Module {
    lower(text).expect("within the limits")
}

fn body_of(statements: &str) -> (String, Body) {
    let text = format!("fn f() {{ {statements} }}");
    let mut module = module(&text);
    assert_eq!(module.unparsed, []);
    (text, module.functions.remove(0).body.unwrap())
}

/// The text of each node that `wanted` picks.
fn texts(statements: &str, wanted: fn(&Kind) -> bool) -> Vec<String> {
    let (text, body) = body_of(statements);
    let nodes = body.nodes().filter(|(_, node)| wanted(&node.kind));
    nodes.map(|(_, node)| text[node.span.range()].to_owned()).collect()
}

/// Each function as `Owner.name`, with the name read from the text at its span.
fn functions(text: &str) -> Vec<String> {
    let qualified = |function: &crate::ir::Function| {
        let owner = function.owner.as_ref().map(|owner| format!("{owner}.")).unwrap_or_default();
        owner + &text[function.name_span.range()]
    };
    module(text).functions.iter().map(qualified).collect()
}

fn slices<'a>(text: &'a str, spans: &[Span]) -> Vec<&'a str> {
    spans.iter().map(|span| &text[span.range()]).collect()
}

#[test]
fn parentheses_belong_to_the_parent() {
    let found = texts("(a + é) * (c) as u32;", |kind| {
        matches!(kind, Kind::Binary { .. } | Kind::Cast { .. })
    });
    assert_eq!(found, ["a + é", "(c) as u32", "(a + é) * (c) as u32"]);
}

#[test]
fn fields_and_methods_have_their_own_spans() {
    let found = texts("t.0.1.sum::<u32>()", |kind| matches!(kind, Kind::Field { .. }));
    assert_eq!(found, ["t.0", "t.0.1", "t.0.1.sum::<u32>"]);
}

#[test]
fn paths_are_dotted() {
    let (_, body) = body_of("<u32>::MAX; ::std::mem::size_of::<T>; <T as Bounded>::r#max;");
    let paths = body.nodes().filter_map(|(_, node)| match &node.kind {
        Kind::Path { name, generics } => Some((name.as_str(), generics.len())),
        _ => None,
    });
    assert_eq!(paths.collect::<Vec<_>>(), [("u32.MAX", 0), ("std.mem.size_of", 1), ("T.max", 0)]);
}

#[test]
fn a_mark_and_a_shebang_do_not_shift_spans() {
    assert_eq!(functions("\u{feff}#!/usr/bin/env cargo\r\n// 幅\r\nfn main() {}"), ["main"]);
    assert!(module("#![cfg(test)]\nfn helper() {}").functions[0].is_test);
}

#[test]
fn macro_arguments_are_lowered() {
    let code = "assert_eq!(a, b, \"why\"); info!(\"{n}\", n = x as u8); vec![0; n]; \
                matches!(n, 0..=9 if ok); unreachable!(); odd!(a => b); asm!(\"nop\", out(reg) v);";
    assert_eq!(texts(code, |kind| matches!(kind, Kind::Binary { .. })), ["a, b"]);
    assert_eq!(texts(code, |kind| matches!(kind, Kind::Cast { .. })), ["x as u8"]);
    assert_eq!(texts(code, |kind| matches!(kind, Kind::Assign { .. })), [""; 0]);
    assert_eq!(texts(code, |kind| matches!(kind, Kind::Repeat { .. })), ["vec![0; n]"]);
    assert_eq!(texts(code, |kind| matches!(kind, Kind::Match { .. })).len(), 1);
    assert_eq!(texts(code, |kind| matches!(kind, Kind::Abort)), ["unreachable!()"]);
    assert_eq!(texts(code, |kind| matches!(kind, Kind::Opaque(_))), ["odd!(a => b)"]);
    let writes_one = |kind: &Kind| matches!(kind, Kind::Asm { outputs, .. } if outputs.len() == 1);
    assert_eq!(texts(code, writes_one).len(), 1);
}

#[test]
fn the_2024_edition_parses() {
    let code = "if let Some(a) = b && a > 0 { } let p = &raw const x; async |a| a; c\"c\"; \
                unsafe extern \"C\" { pub safe fn g(); } let Some(n) = m else { return };";
    assert_eq!(texts(code, |kind| matches!(kind, Kind::Let { .. })).len(), 3);
}

#[test]
fn a_destructuring_parameter_becomes_a_let() {
    let function = module("fn f(_: u8, (a, b): (u32, u32)) -> u32 { a }").functions.remove(0);
    let body = function.body.unwrap();
    let Kind::Block { statements, value: Some(_) } = body.kind(body.root()) else { panic!() };
    let Kind::Let { pattern: Pattern::Tuple(_), value: Some(value), .. } = body.kind(statements[0])
    else {
        panic!()
    };
    assert!(
        matches!(body.kind(*value), Kind::Path { name, .. } if *name == function.params[1].name)
    );
    assert_eq!(function.params[0].name, "");
}

#[test]
fn functions_are_found_in_every_kind_of_block() {
    let text = "trait T { fn required(&self); fn given(&self) { fn inner() {} } }
        impl<A> a::S<A> where A: Copy { const N: u8 = 1; type W = u32; pub fn method(&self) {} }
        cfg_if! { if #[cfg(unix)] { fn unix() {} } else { fn other() {} } }
        wrapper! { #[cube(launch)] fn kernel(#[comptime] n: u32) {} }
        #[cfg(all(test, unix))] mod tests { fn helper() {} }";
    let expected =
        ["T.required", "T.given", "inner", "S.method", "unix", "other", "kernel", "helper"];
    assert_eq!(functions(text), expected);
    let Module { functions, constants, aliases, .. } = module(text);
    assert_eq!(functions[3].generics, ["A"]);
    assert_eq!(functions[6].role, FunctionRole::Kernel);
    assert!(functions[6].params[0].is_compile_time);
    assert!(functions[7].is_test && !functions[6].is_test);
    assert_eq!([constants[0].owner.as_deref(), aliases[0].owner.as_deref()], [Some("S"); 2]);
}

#[test]
fn unwanted_test_modules_are_left_out() {
    let text = "#[cfg(test)] mod a { fn a() {} } #[cfg(unix)] mod b { fn b() {} } fn c() {}";
    let functions = super::lower(text, Tests::Unwanted).unwrap().functions;
    assert_eq!(functions.iter().map(|it| &it.name).collect::<Vec<_>>(), ["b", "c"]);
}

#[test]
fn variants_with_fields_are_records() {
    let text = "#[cfg_attr(x, derive(serde::Serialize))] enum E { A(u8), B { n: u32 }, C = 4 }";
    let Module { records, constants, .. } = module(text);
    assert_eq!([&records[0].fields[0].name, &records[1].fields[0].name], ["0", "n"]);
    assert_eq!(records[1].attributes, ["serde.Serialize"]);
    assert_eq!(constants[0].name, "C");
}

#[test]
fn imports_are_relative_to_the_file() {
    let text = "use crate::a::{self, b as c, d::*}; mod m;
        mod inline { mod n; use super::*; use super::T; use super::m::U; use super::super::V; }";
    let imports = module(text).imports;
    let imports =
        imports.iter().map(|it| format!("{}={}", it.binding.as_deref().unwrap_or("*"), it.path));
    assert_eq!(
        imports.collect::<Vec<_>>().join(" "),
        "a=crate.a c=crate.a.b *=crate.a.d m=self.m n=self.inline.n U=self.m.U V=super.V"
    );
}

#[test]
fn a_half_typed_function_hides_nothing_else() {
    for typed in ["let x =", "if x {", "g(\"text", "g(1,", "} }", "/* note", "let c = '"] {
        let text = format!(
            "fn first() {{ \"a\"; }}\n\nimpl S {{\n    fn a(&self) {{}}\n\n    fn half(&self) {{\n        \
             {typed}\n    }}\n\n    #[inline]\n    fn b(&self) {{ \"é\"; }}\n}}\n\n\
             fn half() {{\n    {typed}\n\n#[cfg(test)]\nmod tests {{\n    fn last() {{ \"b\"; }}\n}}\n"
        );
        let mut found = functions(&text);
        found.retain(|name| !name.ends_with("half"));
        assert_eq!(found, ["first", "S.a", "S.b", "last"], "after {typed}");
        let module = module(&text);
        assert!(module.functions.last().unwrap().is_test);
        assert!(!module.unparsed.is_empty());
    }
}

#[test]
fn items_on_one_line_are_recovered() {
    let text = "fn a() {} impl S { fn b() { let = ; } fn c() {} } fn d() {}";
    assert_eq!(functions(text), ["a", "S.c", "d"]);
}

#[test]
fn an_unclosed_block_is_reported() {
    let text = "impl S {\n    fn a() {}\n\nfn b() {}\n";
    assert_eq!(functions(text), ["S.a", "b"]);
    assert_eq!(slices(text, &module(text).unparsed), ["{"]);
}

#[test]
fn recovery_takes_no_string_for_code() {
    let text = "fn a() { r#\"\nfn quoted() {}\nfn too() {}\n\"#; }\nfn half( {\nfn b() {}\n";
    assert_eq!(functions(text), ["a", "b"]);
}

#[test]
fn comments_and_statements_are_listed_for_suppressions() {
    let text =
        "fn half( { \"\n#[inline]\nfn f() {\n    // widthlint: x\n    g(\"// no\"); /* b */\n}";
    let module = module(text);
    assert_eq!(slices(text, &module.comments), ["// widthlint: x", "/* b */"]);
    let statements = slices(text, &module.statements);
    assert!(statements[0].starts_with("#[inline]"));
    assert_eq!(statements[1], "g(\"// no\");");
}

/// Lowers `open` repeated, then `x`, then `close` repeated.
fn lower_repeated((open, close): (&str, &str), times: usize) -> Result<Module, Refusal> {
    let text = format!("fn f() {{ let _ = {}x{}; }}", open.repeat(times), close.repeat(times));
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || lower(&text)).unwrap().join().unwrap()
}

const NESTINGS: [(&str, &str); 18] = [
    ("(", ")"),
    ("{", "}"),
    ("!", ""),
    ("&", ""),
    ("x + ", ""),
    ("x = ", ""),
    ("", ".f()"),
    ("", "?"),
    ("", " as u8"),
    ("return ", ""),
    ("|| ", ""),
    ("|a, b| ", ""),
    ("move |a, b| ", ""),
    ("m!(", ")"),
    ("A::<B, ", ", C>"),
    ("<", " as T>::U"),
    ("if a < b { g(); ", " } else { 0 }"),
    ("match ", " { _ => 0 }"),
];

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    for nesting in NESTINGS {
        // The middle ones get past the estimate made on tokens, or nearly.
        for times in [2_100, 2_700, 4_000, 8_000, 100_000] {
            assert!(lower_repeated(nesting, times).is_err(), "{times} of {nesting:?}");
        }
    }
}

#[test]
fn nesting_of_256_is_accepted() {
    for nesting in NESTINGS {
        assert_eq!(lower_repeated(nesting, 256).map(|it| it.unparsed), Ok(vec![]), "{nesting:?}");
    }
}

#[test]
fn long_flat_code_is_accepted() {
    for (start, line, end) in [
        ("", "if n == 1 { g() } else ", "{}"),
        ("", "n += g(1);\n", ""),
        ("", "if n < 1 { g() }\n", ""),
        ("", "/// A line.\n", "let n = 0;"),
        ("[", "A << B | 1, ", "]"),
        ("match n {", "n if n < m => {}\n", "}"),
    ] {
        let text = format!("fn f() {{ {start}{}{end} }}", line.repeat(10_000));
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let unparsed = thread.spawn(move || lower(&text).map(|it| it.unparsed)).unwrap().join();
        assert_eq!(unparsed.unwrap(), Ok(vec![]), "{line}");
    }
}

#[test]
fn functions_that_other_files_may_call_are_public() {
    let module = module(
        r#"pub fn a() { fn inner() {} } pub(crate) fn near() {} fn own() {} fn main() {}
        #[no_mangle] fn b() {} #[unsafe(no_mangle)] fn c() {} extern "C" fn d() {}
        trait T { fn e(); } impl T for S { fn f() { fn inner() {} } }
        impl S { pub fn g() {} fn main() {} } extern "C" { fn h(); }"#,
    );
    assert_eq!(public_functions(&module), ["a", "main", "b", "c", "d", "e", "f", "g", "h"]);
}

#[test]
fn generics_keep_their_bounds_and_numbers() {
    let module = module(
        "struct S<T: Into<u32>> { a: Tile<T, 0x10, { N + 1 }> }
        type Pair<'a, K, const N: usize> = [K; N];
        impl<T: Copy + 'static> S<T> {
            fn f<I, const N: usize>(a: I, b: &u8, c: &mut u8) where I: Iterator<Item = u16> {}
        }
        const A: u8 = 0; static B: u8 = 0; static mut C: u8 = 0;",
    );
    let (function, record) = (&module.functions[0], &module.records[0]);
    assert_eq!(function.generics, ["T", "I", "N"]);
    assert_eq!(show_bounds(&function.bounds), ["T: Copy", "N: usize", "I: Iterator<u16>"]);
    assert_eq!(passing(function), ["", "", "mut"]);
    assert_eq!(show_type(record.fields[0].ty.as_ref().unwrap()), "Tile<T, 16, _>");
    assert_eq!(module.aliases[0].generics, ["K", "N"]);
    assert_eq!(mutable_constants(&module), ["C"]);
}
