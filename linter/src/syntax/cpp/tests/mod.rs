mod bad_input;

use crate::ir::{FunctionRole, Kind, Module, TypeKind};
use crate::syntax::testing::{
    body_of, mutable_constants, passing, public_functions, show, show_bounds, show_type, with_stack,
};

fn lower(text: &str) -> Module {
    let module = with_stack(|| super::lower(text)).unwrap();
    assert_eq!(module.unparsed, [], "{text}");
    module
}

fn statements(source: &str) -> String {
    body_of(&lower(&format!("void f() {{\n{source}\n}}")), "f")
}

#[test]
fn statements_and_expressions_take_their_ir_forms() {
    for (source, expected) in [
        ("x = (a + 0x1'0ull) / -2;", "(Assign (Div (Add a 16) (Negate 2)) x)"),
        ("g(0s, 0ms, 0.0us, 10ms, 0.5s);", "(Call g 0 0 0 (Opaque) (Opaque))"),
        ("this->n++; --*p;", "(Add= 1 self.n) (Sub= 1 (Deref p))"),
        ("int a = 1, b{2}, c(d);", "(Let 1) (Let 2) (Let d)"),
        (
            "dim3 grid(rows, n * heads, t.size(0));",
            "(Let (Call dim3 rows (Mul n heads) (Call t.size 0)))",
        ),
        ("dim3 grid(rows, n * heads, up(n));", "(Let (Call dim3 rows (Mul n heads) (Call up n)))"),
        (
            "g(static_cast<int>(a), (long)b, int(c), int64_t{d});",
            "(Call g (Cast a) (Cast b) (Cast c) (Cast d))",
        ),
        ("std::numeric_limits<int>::max();", "(Call std.numeric_limits.max)"),
        ("k<T><<<g, b>>>(p);", "(Launch k g b p)"),
        ("hipLaunchKernelGGL(k, g, b, 0, s, p);", "(Launch k g b 0 s p)"),
        (
            "for (int i = 0; i < n; i++) a[i];",
            "(Block (Let 0) (Loop (Lt i n) (Index a i) (Add= 1 i)))",
        ),
        ("#pragma unroll\nfor (auto x : xs) break;", "(ForEach xs (Break))"),
        ("CUTLASS_PRAGMA_UNROLL\nwhile (a);", "(Loop a (Block))"),
        ("KERNEL_LOOP(i, n) { a; }", "(ForEach (Call KERNEL_LOOP i n) (Block a))"),
        ("switch (a) { case 1: case 2: b; break; default: c; }", "(Match a (Block b) (Block c))"),
        ("DISPATCH(t, \"f\", [&] { a; });", "(Call DISPATCH t 'f' (Closure (Block a)))"),
        ("DISPATCH(t, \"f\", using T = U<a, b>; g(); h();)", "(Block (Call g) (Call h))"),
        ("if IF_CONSTEXPR (a) g(STR(b) \"c\" SUFFIX);", "(If a (Call g 'c'))"),
        ("struct S { STATIC_ASSERT(N == 8, \"n\"); int n; }; a;", "a"),
        ("CHECK(unsigned int, a)\nb;", "(Call CHECK unsigned int a) b"),
        ("asm volatile(\"ld.u32 %0, [%1];\" : \"=r\"(v) : \"l\"(p));", "(Asm p v)"),
        ("#if A\na;\n#elif B\nb; c;\n#endif\nd;", "(Variants (Block a) (Block b c) (Block)) d"),
        (
            "#if A\n#if B\na;\n#endif\n#else\nb;\n#endif",
            "(Variants (Block (Variants (Block a) (Block))) (Block b))",
        ),
        ("#if 0\nit's prose\n#else\nb;\n#endif", "b"),
        ("{% if a %}\nf_{{ b }}(1);\n{% endif %}", "(Variants (Block (Call f_{{ b }} 1)) (Block))"),
    ] {
        assert_eq!(statements(source), expected, "{source}");
    }
}

#[test]
fn branches_that_split_a_bracket_are_each_lowered() {
    let module =
        lower("void g() {}\nvoid f() {\n#if A\nif (a) {\n#else\nwhile (b) {\n#endif\nc; } }");
    let bodies = module.functions.iter().filter_map(|function| function.body.as_ref());
    let shown: Vec<_> = bodies.map(|body| show(body, body.root())).collect();
    assert_eq!(shown, ["(Block)", "(Block (If a (Block c)))", "(Block (Loop b (Block c)))"]);
}

#[test]
fn decorations_give_roles() {
    let text = "#define HD __host__ __device__ inline
        template <class T, int N> __global__ void __launch_bounds__(N, 1) a(T* RESTRICT p) {}
        HD int b() {}
        DEVICE_INLINE float c() {}
        LIB_API at::Tensor d(const DTYPE x);
        class LIB_API E { CUTLASS_DEVICE\nE() {} };";
    let module = lower(text);
    let roles: Vec<_> =
        module.functions.iter().map(|found| (found.name.as_str(), found.role)).collect();
    use FunctionRole::*;
    assert_eq!(roles, [("a", Kernel), ("b", Device), ("c", Device), ("d", Host), ("E", Device)]);
    let kernel = &module.functions[0];
    assert_eq!(
        (&kernel.generics[..], &kernel.params[0].name),
        (&["T".into(), "N".into()][..], &"p".into())
    );
    assert!(text[kernel.span.range()].starts_with("template"));
    assert_eq!(module.functions[3].params[0].ty.as_ref().unwrap().name(), Some("DTYPE"));
}

#[test]
fn records_methods_and_declarations() {
    let module = lower(
        "#include <a/b.h>
        #define LIMIT (1 << 4)
        #define INDEX unsigned long long
        #define LOAD(p) \\\n atomicAdd(p, 0)
        namespace n { enum class Kind : uint8_t { A = 3, B };
        struct S : Base { using I = short int; volatile int* flag; int n = 1; static const int K = 2;
            S(int m) : n(m) {} void run(); }; }
        typedef struct { unsigned a; } Plain;
        void n::S::run() { __shared__ int tile[4]; }",
    );
    assert_eq!(module.imports[0].path, "a/b.h");
    assert_eq!(body_of(&module, "S"), "(Assign m self.n) (Block)");
    let constants = module.constants.iter().map(|constant| {
        let value = constant.value.as_ref().unwrap();
        format!("{}={}", constant.name, show(value, value.root()))
    });
    assert_eq!(constants.collect::<Vec<_>>(), ["A=3", "B=(Add 3 1)", "K=2", "LIMIT=(Shl 1 4)"]);
    let aliases: Vec<_> = module.aliases.iter().map(|alias| alias.ty.name().unwrap()).collect();
    assert_eq!(aliases, ["uint8_t", "short", "unsigned long"]);
    let load = &module.macros[0];
    assert_eq!(show(&load.body, load.body.root()), "(Call atomicAdd p 0)");
    let [record, plain] = &module.records[..] else { panic!("two records") };
    assert_eq!((record.fields.len(), plain.name.as_str()), (2, "Plain"));
    let flag = &record.fields[0].ty.as_ref().unwrap().kind;
    assert!(matches!(flag, TypeKind::Pointer(to) if matches!(to.kind, TypeKind::Volatile(_))));
    let run = module.functions.last().unwrap();
    assert_eq!((run.owner.as_deref(), run.has_receiver), (Some("S"), true));
    let mut nodes = run.body.as_ref().unwrap().nodes();
    assert!(nodes.any(|(_, node)| matches!(node.kind, Kind::Let { is_shared_memory: true, .. })));
}

#[test]
fn functions_that_other_files_may_call_are_public() {
    let module = lower(
        "void a() {} static void own(); void own() {} namespace { void hidden() {} }
        namespace n { class C { void secret(); template <class T> void inner() {} friend void b() {}
            public: static void c() {} private: void late() {} protected: void d() {} }; }
        struct S { void e() {} }; void n::C::secret() {}",
    );
    assert_eq!(public_functions(&module), ["a", "b", "c", "d", "e"]);
}

#[test]
fn templates_keep_their_defaults_and_numbers() {
    let module = lower(
        "template <typename I = unsigned> struct S {
            Tile<float, 0x10u, N + 1> tile;
            using Plain = I;
            template <class T, int N> using Own = Array<T, N>;
            template <int kBlock, class T, size_t kRows = 4, class... A>
            void f(int a, const int& b, int& c, const char*& d, unsigned const&, A&&... e) {
                k<float, 128><<<1, 2>>>();
            }
        };",
    );
    let (function, record) = (&module.functions[0], &module.records[0]);
    assert_eq!(function.generics, ["I", "kBlock", "T", "kRows", "A"]);
    assert_eq!(show_bounds(&function.bounds), ["I: unsigned int", "kBlock: int", "kRows: size_t"]);
    assert_eq!(passing(function), ["", "", "mut", "mut", "", "mut..."]);
    assert_eq!(show_type(record.fields[0].ty.as_ref().unwrap()), "Tile<float, 16, _>");
    assert!(module.aliases[0].generics.is_empty());
    assert_eq!(module.aliases[1].generics, ["T", "N"]);
    let (_, kernel) = function.body.as_ref().unwrap().nodes().next().unwrap();
    let Kind::Path { generics, .. } = &kernel.kind else { panic!("a path") };
    assert_eq!(generics.iter().map(show_type).collect::<Vec<_>>(), ["float", "128"]);
}

#[test]
fn only_plain_globals_are_mutable() {
    let module = lower(
        "#define A 1\n#define index_t int\nenum { B }; const int c = 1; constexpr int* d = 0;
        int* const e = 0; static const int f[] = {1}; int g = 1; const char* h;",
    );
    assert_eq!(mutable_constants(&module), ["g", "h"]);
    assert_eq!((&*module.aliases[0].name, module.aliases[0].ty.name()), ("index_t", Some("int")));
}

#[test]
fn a_macro_that_heads_a_statement_is_a_loop() {
    let macros = "#define each(i, n) for (int i = 0, j = 0; i < (n); i += 2, j++)
        #define WIDE(i, n, T) long k = 0; for (T i = k; k < n; i = ++k)
        #define NARROW(i, n) WIDE(i, n, int)
        #define IN(i, n) if (i < n)
        #define ONCE(a, b) do { a = b; } while (0)\n";
    for (source, expected) in [
        ("each(i, n) { a; }", "(ForEach (Call each i n) (Block a))"),
        ("each(i, n)\na[i] = 0; b;", "(ForEach (Call each i n) (Assign 0 (Index a i))) b"),
        (
            "NARROW(i, n) IN(i, m) *a;",
            "(ForEach (Call NARROW i n) (ForEach (Call IN i m) (Deref a)))",
        ),
        ("if (c) WIDE(i, n, int) a; else b;", "(If c (ForEach (Call WIDE i n int) a) b)"),
        ("ONCE(a, b); c;", "(Call ONCE a b) c"),
        ("ELSEWHERE(i, n * m) { a; }", "(ForEach (Call ELSEWHERE i (Mul n m)) (Block a))"),
        ("KERNEL_LOOP(i, n) a;", "(ForEach (Call KERNEL_LOOP i n) a)"),
    ] {
        let module = lower(&format!("{macros}void f() {{ {source} }}"));
        assert_eq!(body_of(&module, "f"), expected, "{source}");
    }
    let module = lower(macros);
    let shown = |at: usize| show(&module.macros[at].body, module.macros[at].body.root());
    assert!(shown(0).starts_with("(Block (Block (Let 0) (Let 0) (Loop (Lt i n) (Block)"));
    assert_eq!(shown(2), "(Block (ForEach (Call WIDE i n int) (Block)))");
    assert_eq!(shown(3), "(Block (If (Lt i n) (Block)))");
}

#[test]
fn comparisons_are_not_taken_for_templates() {
    for (source, expected) in [
        ("g(i < size<0>(x));", "(Call g (Lt i (Call size x)))"),
        ("while (i < cute::get<1, 0>(x));", "(Loop (Lt i (Call cute.get x)) (Block))"),
        ("return c < 0 || c >= n;", "(Return (Or (Lt c 0) (Ge c n)))"),
        ("return a < b && c > -1;", "(Return (And (Lt a b) (Gt c (Negate 1))))"),
        ("return x<0 || y>(n);", "(Return (Or (Lt x 0) (Gt y n)))"),
        ("g(a < b, c > (d));", "(Call g (Lt a b) (Gt c d))"),
        ("return j < k >> 1;", "(Return (Lt j (Shr k 1)))"),
        ("return i < 8 ? a : b >> 4;", "(Return (If (Lt i 8) a (Shr b 4)))"),
    ] {
        assert_eq!(statements(source), expected, "{source}");
    }
}

#[test]
fn templates_are_not_taken_for_comparisons() {
    for source in [
        "std::vector<std::vector<std::pair<A, B>>> v = g();",
        "Map<A, Future<std::tuple<A, B<C, D>, E<F<G>>>>, Shape<Int<M>, Int<N>, Int<K>>> v = g();",
        "std::conditional_t<N >= 90, A, B> v = g();",
        "std::conditional_t<N < 32, A, B> v = g();",
        "vector < vector < int >> v = g();",
        "cg::tile<32> v = g();",
        "auto v = g<A && kB>();",
        "auto v = g < T, N > ();",
    ] {
        assert_eq!(statements(source), "(Let (Call g))", "{source}");
    }
    assert_eq!(statements("k<A<B<C>>><<<g<T<U<V>>>(), b>>>(p);"), "(Launch k (Call g) b p)");
    let module = lower("void f(A<B<long, C<int>>> a) {}");
    assert_eq!(show_type(module.functions[0].params[0].ty.as_ref().unwrap()), "A<B<long, C<int>>>");
}

#[test]
fn casts_are_told_from_names_in_parentheses() {
    for (source, expected) in [
        ("(scalar_t)(a * b);", "(Cast (Mul a b))"),
        ("(Index) a * b;", "(Mul (Cast a) b)"),
        ("(uint32_t)-1;", "(Cast (Negate 1))"),
        ("(T*)&a;", "(Cast (AddressOf a))"),
        ("(T&)a = b;", "(Assign b (Cast a))"),
        ("unsigned(a);", "(Cast a)"),
        ("(a) + b * c;", "(Add a (Mul b c))"),
        ("(a) * 2;", "(Mul a 2)"),
        ("(a) && b;", "(And a b)"),
        ("(std::max)(a, b);", "(Call std.max a b)"),
    ] {
        assert_eq!(statements(source), expected, "{source}");
    }
}

#[test]
fn declarations_are_told_from_expressions() {
    for (source, expected) in [
        ("T* p;", "(Let)"),
        ("uint32_t(*rows)[4] = p;", "(Let p)"),
        ("auto [a, b] = p;", "(Let p)"),
        ("if (T* p = g()) a;", "(If (Let (Call g)) a)"),
        ("extern int g(int n); a;", "a"),
        ("a && g(b);", "(And a (Call g b))"),
        ("if (a * b) c;", "(If (Mul a b) c)"),
        ("reinterpret_cast<T*>(&a)[0] = b;", "(Assign b (Index (Cast (AddressOf a)) 0))"),
        ("cells(*p)[4] = b;", "(Assign b (Index (Call cells (Deref p)) 4))"),
    ] {
        assert_eq!(statements(source), expected, "{source}");
    }
    let module = lower("T prototype(A, B*); T variable(a.b, 1); enum { A = N < 4, B = N > M };");
    assert!(module.functions.iter().map(|it| &it.name).eq(["prototype"]));
    assert!(module.constants.iter().map(|it| &it.name).eq(["variable", "A", "B"]));
}

#[test]
fn macros_take_any_arguments_and_need_no_separators() {
    for (source, expected) in [
        ("EVAL(n, (int i) -> void { a; });", "(Call EVAL n (Closure (Block a)))"),
        ("EVAL(n, (int i) { a; });", "(Call EVAL n (Closure (Block a)))"),
        ("SWITCH(t, T, if (a) { b; } else { c; });", "(Block (If a (Block b) (Block c)))"),
        ("SWITCH(t, T, a; g());", "(Block a (Call g))"),
        ("GET(int*, typename T, +, (int a, T* b));", "(Call GET (Opaque) T (Opaque) (Opaque))"),
        ("SWITCH(t, CASE(a) CASE(b));", "(Call SWITCH t (Call CASE a) (Call CASE b))"),
        ("T a[] = {\nROWS(b)\nROWS(c)\n};", "(Let (List (Call ROWS b) (Call ROWS c)))"),
        ("return T{ROWS(b)};", "(Return (Construct (Call ROWS b)))"),
        ("switch (a) { case 1: RUN(b) break; }", "(Match a (Block (Call RUN b)))"),
        ("if (a) RUN(b) else RUN(c) RUN(d)", "(If a (Call RUN b) (Call RUN c)) (Call RUN d)"),
        ("if (a) b;\nELSE_IF(c)\nelse d;", "(If a b) (If (Call ELSE_IF c) (Block) d)"),
        ("#define run(T) g<T>()\nrun(int) run(long)", "(Call run int) (Call run long)"),
        ("SET_UP\nm.def(a);\nPy_BEGIN_ALLOW_THREADS\nb = 1;", "(Call m.def a) (Assign 1 b)"),
        ("reinterpret_cast<SHARED_SPACE T*>(p);", "(Cast p)"),
    ] {
        assert_eq!(statements(source), expected, "{source}");
    }
}

#[test]
fn rare_expressions_are_read() {
    for (source, expected) in [
        ("g(decltype(a){}, typeid(float));", "(Call g (Construct) (Opaque))"),
        (
            "a.operator std::string(); operator++();",
            "(Call a.operator std::string) (Call operator++)",
        ),
        ("a.template at(i);", "(Call a.at i)"),
        ("(g(xs), ...);", "(Block (Call g xs) (Opaque))"),
        ("[&]<int... I>(Seq<I...>) { a; }(s);", "(Call (Closure (Block a)) s)"),
        ("new CSR(n);", "(Call CSR n)"),
        ("k << <g, b >> >(p);", "(Launch k g b p)"),
        ("x = ({ a; b; });", "(Assign (Block a b) x)"),
        ("p->*m;", "(Opaque p m)"),
        ("static_cast<void (A::B::*)(int)>(m);", "(Cast m)"),
        ("new int8_t*[n];", "(Repeat (Opaque) n)"),
    ] {
        assert_eq!(statements(source), expected, "{source}");
    }
}

#[test]
fn rare_declarations_are_read() {
    for source in [
        "template <class T, enable_if_t<T::v>* = nullptr> void f(int n, A* = nullptr) { a; }",
        "template <class P = char*, class F = int (*)(int)> void f(int n, B b = {}) { a; }",
        "template <class... A> void f(int n, const A*... rest) { a; }",
        "void f(int n MORE_PARAMS OTHER_PARAMS) { a; }",
        "struct S { virtual ~S() = 0; using B::operator int; void f(int n) { a; } };",
        "struct S { template <> void operator()<int>(int e) {} void f(int n) { a; } };",
        "struct f { LIB_D f(int n) : m(0) {} }; void f(int n) { a; }",
        "struct S : decltype(g(), h()) { PyObject_HEAD T t; void f(int n) { a; }\nMORE_FIELDS\n};",
        "struct S : B<(N > 1)> { MEMBERS(1) MEMBERS(2)\nvoid f(int n) { a; } };",
        "typedef struct ALIGNED(4) { int n; } A; struct { int n; } typedef B; void f(int n) { a; }",
        "using V = __bf16 __attribute__((ext_vector_type(8))); using W = _BitInt(8); void f(int n) { a; }",
        "enum E {\nALL(ENTRY)\n}; typedef int (LIB_CALL* F)(int); void f(int n) { a; }",
        "struct S { enum : int { A }; short a : 3, : 2; short : 1; void f(int n) { a; } };",
        "template <class T> requires Small<T> && (N > 1) auto f(int n) noexcept -> T { a; }",
        "bind<A>(m).def(g); if (x) { y; } static_assert(N) void f(int n) { a; }",
        "#define KERNEL(T) extern \"C\" { __global__ void f(T n) { a; } }",
        "BENCHMARK(g)\n->Arg(1); REGISTER(g)\n.input(2); void f(int n) { a; }",
        "#define NO_THROW noexcept\nvoid g() NO_THROW; void f(int n) { a; }",
    ] {
        let module = lower(source);
        let function = module.functions.last().unwrap();
        let body = function.body.as_ref().unwrap();
        assert_eq!((&*function.name, &*function.params[0].name), ("f", "n"), "{source}");
        assert_eq!(show(body, body.root()), "(Block a)", "{source}");
    }
    let module = lower("template <class P = char*> void f(unsigned long SIZE, const T LAST);");
    assert!(matches!(module.functions[0].bounds[0].1.kind, TypeKind::Pointer(_)));
    assert!(module.functions[0].params.iter().map(|param| &param.name).eq(["SIZE", "LAST"]));
}

#[test]
fn a_lambda_that_is_registered_outside_any_function_is_lowered() {
    let module = lower("REGISTER(\"name\")\n.body([](int n) { a; });");
    let body = module.functions[0].body.as_ref().unwrap();
    assert_eq!(show(body, body.root()), "(Call (Call REGISTER 'name').body (Closure (Block a)))");
}
