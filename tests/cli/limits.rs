//! Files past a limit are refused by name, and files well above real code are not.

use crate::scratch::{Scratch, TOTAL};

/// A function with one finding, on the line that holds `HAZARD`.
struct Program {
    extension: &'static str,
    opening: &'static str,
    /// Its `@` stands for an expression.
    statement: &'static str,
    closing: &'static str,
    comment: &'static str,
    /// What opens and closes a block that is an expression, or the nearest thing to one.
    block: (&'static str, &'static str),
}

const PROGRAMS: [Program; 3] = [
    Program {
        extension: "rs",
        opening: "pub fn f(data: &[u8], x: i64) -> u32 {\n",
        statement: "    let y = @;\n",
        closing: "    let file_size = data.len() as u32; // HAZARD\n    file_size\n}\n",
        comment: "//",
        block: ("{", "}"),
    },
    Program {
        extension: "py",
        opening: "import numpy as np\ndef f(data, x):\n",
        statement: "    y = @\n",
        closing: "    return np.int32(data.nbytes)  # HAZARD\n",
        comment: "#",
        block: ("{", "}"),
    },
    Program {
        extension: "cu",
        opening: "int f(const at::Tensor& data, long x, long y) {\n",
        statement: "  y = @;\n",
        closing: "  int total_bytes = data.nbytes(); // HAZARD\n  return total_bytes;\n}\n",
        comment: "//",
        block: ("({", ";})"),
    },
];

impl Program {
    fn with(&self, expression: &str, statements: usize) -> String {
        let statement = self.statement.replace('@', expression);
        [self.opening, &statement.repeat(statements), self.closing].concat()
    }

    /// A program for each way to nest, by its file's name.
    fn nested(&self, depth: usize) -> Vec<(String, String)> {
        let shapes = [
            ("blocks", self.block),
            ("calls", ("g(", ")")),
            ("chain", ("", ".g()")),
            ("parentheses", ("(", ")")),
            ("prefixes", ("- ", "")),
            ("sum", ("x + ", "")),
        ];
        let file = |(name, (open, close)): (&str, (&str, &str))| {
            let expression = [&open.repeat(depth), "x", &close.repeat(depth)].concat();
            (format!("{name}.{}", self.extension), self.with(&expression, 1))
        };
        shapes.map(file).into()
    }
}

fn assert_checked(files: &[(String, String)]) {
    let scratch = Scratch::with(&[]);
    let mut expected = Vec::new();
    for (name, text) in files {
        scratch.write(name, text);
        let line = text.lines().position(|line| line.ends_with("HAZARD")).unwrap() + 1;
        expected.push(format!("{name}:{line}"));
    }
    assert_eq!(scratch.places("."), expected);
}

fn assert_refused(files: &[(String, String)], reason: &str) {
    let scratch = Scratch::with(&[("neighbour.rs", TOTAL)]);
    files.iter().for_each(|(name, text)| scratch.write(name, text));
    let outcome = scratch.run("check --output-format json");
    assert_eq!(outcome.exits(2).places(), ["neighbour.rs:7"]);
    let skipped = outcome.json()["skipped"].take();
    assert_eq!(skipped.as_array().unwrap().len(), files.len(), "{skipped}");
    for (entry, (name, _)) in skipped.as_array().unwrap().iter().zip(files) {
        assert_eq!(entry["path"], **name);
        assert!(entry["reason"].as_str().unwrap().contains(reason), "{entry}");
    }
}

#[test]
fn nesting_of_100_000_is_refused() {
    PROGRAMS.iter().for_each(|program| assert_refused(&program.nested(100_000), "nested"));
}

#[test]
fn nesting_of_256_is_checked() {
    PROGRAMS.iter().for_each(|program| assert_checked(&program.nested(256)));
}

#[test]
fn a_function_of_10_000_lines_is_checked() {
    for program in PROGRAMS {
        assert_checked(&[(format!("long.{}", program.extension), program.with("x * 3", 10_000))]);
    }
}

#[test]
fn a_file_of_8_mib_on_one_line_is_checked() {
    for program in PROGRAMS {
        let text = format!("{} {}\n{}", program.comment, "a".repeat(8 << 20), program.with("x", 1));
        assert_checked(&[(format!("wide.{}", program.extension), text)]);
    }
}

#[test]
fn brackets_and_operators_in_a_string_are_no_nesting() {
    for program in PROGRAMS {
        let text = program.with(&format!("\"{}\"", "(+".repeat(100_000)), 1);
        assert_checked(&[(format!("data.{}", program.extension), text)]);
    }
}

#[test]
fn thousands_of_totals_are_all_reported_though_not_all_get_a_fix() {
    let record = "struct S@ { total_bytes@: u32 }
        impl S@ { fn f(&mut self, data: &[u8]) { self.total_bytes@ += data.len() as u32; } }\n";
    let text: String = (0..2000).map(|number| record.replace('@', &number.to_string())).collect();
    let outcome = Scratch::with(&[("totals.rs", &text)]).run("check --output-format json");
    let findings = outcome.exits(1).json()["findings"].take();
    assert_eq!(findings.as_array().unwrap().len(), 2000);
    assert!(findings[0]["fix"].is_object() && findings[1999]["fix"].is_null());
}

#[test]
fn a_file_past_16_mib_is_refused() {
    for program in PROGRAMS {
        let text = program.with("x", 1) + &" ".repeat(16 << 20);
        assert_refused(&[(format!("huge.{}", program.extension), text)], "16 MiB");
    }
}

#[test]
fn a_long_function_inside_hundreds_of_loops_is_refused() {
    let body = "y = x * 3 + y;\n".repeat(5000);
    let text =
        format!("void f(long x, long y) {{ {} {{ {body} }} }}", "while (x > y) ".repeat(500));
    assert_refused(&[("loops.cu".into(), text)], "effort");
}
