use crate::ir::{FunctionRole, Kind, Language, Module, Pattern, Type, TypeKind};
use crate::syntax::testing::{body_of, passing, public_functions, show, with_stack};
use crate::syntax::{Refusal, Tests};

fn try_lower(text: &str) -> Result<Module, Refusal> {
    with_stack(|| crate::syntax::lower(text, Language::Python, Tests::Wanted))
}

fn lower(text: &str) -> Module {
    try_lower(text).unwrap()
}

#[test]
fn statements_and_expressions_take_their_ir_forms() {
    for (source, expected) in [
        ("x = (a + 0x1_0) // +b", "(Assign (Div (Add a 16) b) x)"),
        ("a = b = v", "(Assign (Assign v b) a)"),
        ("a.n <<= 2", "(Shl= 2 a.n)"),
        ("a, b = b, a", "(Assign (Tuple b a) (Tuple a b))"),
        ("a < b <= c", "(And (Lt a b) (Le b c))"),
        ("a not in b, a is not b", "(Tuple (Not (In a b)) (Ne a b))"),
        ("p[:, None], p[:n:2]", "(Tuple (Index p (Tuple (Range) (Null))) (Index p (Range n)))"),
        ("f(f'<{n}I' 'H', *a, k=1)", "(Call f '<{}IH' a 1)"),
        ("f'{{a}} {b:{w}} {c}', rb'{d}', '', 'e'", "(Tuple '{{a}} {} {}' '{d}' '' 'e')"),
        ("f'{a['#']}', f'{b}'  # c", "(Tuple '{}' '{}')"),
        (
            "a_rather_long_name(\n  b,  # c\n  # d\n  größe_der_datei)",
            "(Call a_rather_long_name b größe_der_datei)",
        ),
        ("if a:  # b\r\n# c\r\n  d\r\n    # e\r\nf", "(If a (Block d)) f"),
        ("f(a,\r\n\r\n  b + \\\r\n  c,\n  not\n  d\n)\ne  # f", "(Call f a (Add b c) (Not d)) e"),
        ("if a:\n  b = [c,\nd,\n    e]\n  f\n''", "(If a (Block (Assign (List c d e) b) f))"),
        (
            "if a:\n  b = (c +\n\n    # d\n\n    e +\n  \n    f)",
            "(If a (Block (Assign (Add (Add c e) f) b)))",
        ),
        ("a if c else b", "(If c a b)"),
        ("sum(x for x in a if x)", "(Call sum (Collect (ForEach a (If x (Yield x)))))"),
        ("{k: v for k in a}", "(Collect (ForEach a (Yield (Dict k v))))"),
        ("with f() as g, h:\n  g", "(Block (Let (Call f)) h g)"),
        ("n: int = 1", "(Let 1)"),
        ("if a: b\nelif c: d\nelse: e", "(If a (Block b) (If c (Block d) (Block e)))"),
        ("while a:\n  break", "(Loop a (Block (Break)))"),
        ("for i in a: b\nelse: c", "(Block (ForEach a (Block b)) (If (Opaque) (Block c)))"),
        (
            "try: a\nexcept E: raise\nelse: b\nfinally: c",
            "(Block (Try (Block a b) (Block (Abort))) (Block c))",
        ),
        ("'doc'\nassert a, 'why'  # comment", "(Assert a)"),
    ] {
        let module = lower(source);
        assert_eq!(body_of(&module, "<module>"), expected, "{source}");
        assert_eq!(module.unparsed, []);
    }
}

#[test]
fn rare_forms_are_read_whole() {
    for (source, expected) in [
        ("return a, *(b)", "(Return (Tuple a (Opaque b)))"),
        ("yield a, *[1] + b", "(Yield (Tuple a (Opaque (Add (List 1) b))))"),
        ("z = * (y), a * (b)", "(Assign (Tuple (Opaque y) (Mul a b)) z)"),
        ("for i in *'ab', c: d", "(ForEach (Tuple (Opaque 'ab') c) (Block d))"),
        ("a[*(b), *[c]]", "(Index a (Tuple (Opaque b) (Opaque (List c))))"),
        ("g(a, *(b), c=d**(e))", "(Call g a b (Pow d e))"),
        ("return (a.\nreal)", "(Return a.real)"),
        ("a = (b +  # c\n# d\ne)\n  g", "(Assign (Add b e) a) g"),
        ("type A[T = int, *U = *V] = list[T]\n  a", "a"),
        ("class A[T: int = bool, **P = [int]]: pass\n  a", "a"),
        ("type in [a == b]", "(In type (List (Eq a b)))"),
    ] {
        for comment in ["", "# widthlint: ignore[x] why\n"] {
            let module = lower(&format!("{comment}def f[T = int](n):\n  {source}\n"));
            assert_eq!(module.unparsed, [], "{source}");
            assert_eq!(body_of(&module, "f"), expected, "{source}");
        }
    }
}

#[test]
fn imports_keep_their_bindings_and_paths() {
    let module = lower(
        "import a.b, a.b as c\nfrom ..a import (b as d)\nfrom . import b\ndef f():\n from a import *",
    );
    let imports: Vec<_> =
        module.imports.iter().map(|item| (item.binding.as_deref(), item.path.as_str())).collect();
    let named = [("a", "a"), ("c", "a.b"), ("d", "..a.b"), ("b", ".b")];
    assert_eq!(imports[..4], named.map(|(binding, path)| (Some(binding), path)));
    assert_eq!(imports[4], (None, "a"));
}

#[test]
fn classes_yield_fields_and_methods() {
    let module = lower(
        "LIMIT = 4\n@dataclass(frozen=True)\nclass A(b.B, Generic[T]):\n n: int = 0\n \
         def f(this, x, *, y=2):\n  def g(): return this.n\n @staticmethod\n def h(x): pass\n\
         class TestA:\n def helper(self): pass",
    );
    let record = &module.records[0];
    assert_eq!(record.bases, ["b.B", "Generic"]);
    assert_eq!(record.attributes, ["dataclass"]);
    assert_eq!(record.fields[0].name, "n");
    assert_eq!(module.constants.iter().map(|c| c.name.as_str()).collect::<Vec<_>>(), ["LIMIT"]);
    let [f, _, h, helper, script] = &module.functions[..] else { panic!("five functions") };
    assert_eq!((f.owner.as_deref(), f.has_receiver, f.params.len()), (Some("A"), true, 2));
    assert_eq!(body_of(&module, "g"), "(Return self.n)");
    assert!(!h.has_receiver && !h.is_test && helper.is_test);
    assert_eq!(script.role, FunctionRole::Script);
}

#[test]
fn annotations_are_unwrapped() {
    let annotated = |spelling: &str| -> (String, Type) {
        let text = format!("def f(x: {spelling}): pass");
        let ty = lower(&text).functions[0].params[0].ty.clone().unwrap();
        (text[ty.span.range()].to_owned(), ty)
    };
    for spelling in
        ["a.T", "'a.T'", "Optional[a.T]", "a.T | None", "'None | a.T'", "t.Union['a.T', None]"]
    {
        let (text, ty) = annotated(spelling);
        assert_eq!((text.as_str(), ty.name()), ("a.T", Some("a.T")), "{spelling}");
    }
    assert_eq!(annotated("int | str").1.kind, TypeKind::Unknown);
    let TypeKind::Named { name, args } = annotated("list[int]").1.kind else { panic!("named") };
    assert_eq!((name.as_str(), args[0].name()), ("list", Some("int")));
}

#[test]
fn match_arms_keep_literals_and_bindings() {
    let module = lower("match x:\n case -1 | 2: a\n case P(n, y=m) if n: b\n case _: c");
    let body = module.functions[0].body.as_ref().unwrap();
    let arms = body.nodes().find_map(|(_, node)| match &node.kind {
        Kind::Match { arms, .. } => Some(arms),
        _ => None,
    });
    let [first, second, third] = &arms.unwrap()[..] else { panic!("three arms") };
    let Pattern::Either(choices) = &first.pattern else { panic!("either") };
    let Pattern::Range { low: Some(low), .. } = choices[0] else { panic!("range") };
    assert_eq!(show(body, low), "(Negate 1)");
    let Pattern::Variant { fields, .. } = &second.pattern else { panic!("variant") };
    assert!(
        matches!(&fields[1], (field, Pattern::Bind { name, .. }) if field == "y" && name == "m")
    );
    assert!(second.guard.is_some() && matches!(third.pattern, Pattern::Wildcard));
}

#[test]
fn a_broken_statement_costs_only_itself() {
    for broken in [
        "x = f(1,",
        "x = [é for",
        "x = 'open",
        "x = \"\"\"open",
        "def half(",
        "def half(a, b",
        "class",
        "if a ==",
    ] {
        let module = lower(&format!(
            "class A:\n  def f(self):\n    a\n    {broken}\n    b\n  def g(self):\n    try: c\n    \
             except E: d\n\n@jit\ndef h(n):\n  match n:\n    case 1:\n      e\n"
        ));
        assert_eq!(body_of(&module, "f"), "a b", "{broken}");
        assert_eq!(body_of(&module, "g"), "(Try (Block c) (Block d))", "{broken}");
        assert_eq!(body_of(&module, "h"), "(Match n (Block e))", "{broken}");
        assert_eq!(module.unparsed.len(), 1, "{broken}");
    }
}

#[test]
fn wrong_indentation_loses_no_other_function() {
    let module = lower("def f():\n    a\n      b\n  c\n    d\ndef g():\n    e\n");
    assert!(body_of(&module, "f").starts_with('a') && !module.unparsed.is_empty());
    assert_eq!(body_of(&module, "g"), "e");
}

#[test]
fn a_broken_header_keeps_its_block() {
    let module = lower("def f(n):\n  if n ==:\n    a\n  else:\n    b\n");
    assert_eq!(module.functions[0].params[0].name, "n");
    assert_eq!(body_of(&module, "f"), "(If _ (Block a) (Block b))");
}

#[test]
fn comments_and_statements_are_kept_only_for_suppressions() {
    assert_eq!(lower("a  # note").comments, []);
    let text = "@d\ndef f(n):\n  a  # widthlint: ignore[x] why";
    let module = lower(text);
    assert_eq!(&text[module.comments[0].range()], "# widthlint: ignore[x] why");
    let starts: Vec<_> = module.statements.iter().map(|span| &text[span.range()][..1]).collect();
    assert_eq!(starts, ["@", "n", "a"]);
}

fn nested_blocks(depth: usize) -> String {
    let headers = (0..depth).map(|level| format!("{}if a:\n", " ".repeat(level)));
    headers.chain([format!("{}f('x')\n", " ".repeat(depth))]).collect()
}

#[test]
fn extreme_depth_is_refused() {
    let many = 100_000;
    for text in [
        format!("x = {}1{}", "(".repeat(many), ")".repeat(many)),
        format!("x = {}1", "-".repeat(many)),
        format!("x = 1{}", " + a".repeat(many)),
        format!("x = 1{}", " < a".repeat(many)),
        nested_blocks(3000),
    ] {
        assert!(try_lower(&text).is_err(), "{}", &text[..20]);
    }
}

#[test]
fn large_real_code_is_accepted() {
    for text in [
        format!("x = {}1{}", "(".repeat(256), ")".repeat(256)),
        format!("x = {}1{}", "(a < ".repeat(256), " < b)".repeat(256)),
        nested_blocks(256),
        format!("if a: b\n{}", "elif c: d\n".repeat(5000)),
        format!("def f():\n{}", "  a += 1\n".repeat(10_000)),
    ] {
        assert_eq!(lower(&text).unparsed, []);
    }
}

#[test]
fn a_broken_while_is_no_endless_loop() {
    let module = lower("def f():\n  while é$ ready():\n    pass\n");
    assert_eq!(body_of(&module, "f"), "(ForEach _ (Block))");
}

#[test]
fn starred_parameters_are_variadic_and_aliases_generic() {
    let module = lower("type Pair[K, V] = dict[K, V]\ndef _f(a, *b: int, c=1, **d): pass\n");
    assert_eq!(passing(&module.functions[0]), ["", "...", "", "..."]);
    assert_eq!(module.aliases[0].generics, ["K", "V"]);
}

#[test]
fn a_leading_underscore_hides_a_function() {
    let module = lower("def a(): pass\ndef _b(): pass\ndef __c(): pass\ndef __call__(): pass\n");
    let public = public_functions(&module);
    assert!(public.starts_with(&["a", "__call__"]), "{public:?}");
}
