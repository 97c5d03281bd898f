use widthlint_linter::report::ColumnUnit;

use crate::tree::{Tree, utf16};

/// Each has one finding at line 3, column 11, and one that is suppressed. `NOTE` is in a comment.
const SAMPLES: [(&str, &str); 3] = [
    (
        "a.py",
        "# NOTE\ndef f():\n    é = g(hazard)\n    b = hazard  # NOTE widthlint: ignore[words]\n",
    ),
    (
        "a.rs",
        "// NOTE\nfn f() {\n    é = g(hazard);\n    b = hazard; // NOTE widthlint: ignore[words]\n}\n",
    ),
    (
        "a.cu",
        "// NOTE\nvoid f() {\n    é = g(hazard);\n    b = hazard; // NOTE widthlint: ignore[words]\n}\n",
    ),
];

#[test]
fn every_way_of_saving_a_file_gives_the_same_findings() {
    for (name, text) in SAMPLES {
        let with_shebang = format!("#!/usr/bin/env run{}", &text[text.find('\n').unwrap()..]);
        let pieces: Vec<_> = text.split("NOTE").map(str::as_bytes).collect();
        let forms: [(&str, Vec<u8>); 11] = [
            ("plain", text.into()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("CR", text.replace('\n', "\r").into()),
            ("BOM", format!("\u{feff}{text}").into()),
            ("UTF-16LE", utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
            ("UTF-16BE", utf16(text, u16::to_be_bytes)),
            ("tabs", text.replace("    ", "\t\t\t\t").into()),
            ("shebang", with_shebang.into()),
            ("Latin-1", pieces.join(&b"d\xe9j\xe0"[..])),
            ("CJK", text.replace("NOTE", "字节总数 🦀").into()),
            ("no final newline", text.trim_end().into()),
        ];
        for (form, bytes) in forms {
            let tree = Tree::new(&[]);
            tree.write(name, bytes);
            let report = tree.check(name);
            let places: Vec<_> = (report.findings.iter().map(|finding| &finding.location))
                .map(|at| (at.start().line, at.start().column, at.end().column))
                .collect();
            assert_eq!((places, report.unparsed), (vec![(3, 11, 17)], None), "{name}, {form}");
        }
    }
}

#[test]
fn columns_count_in_the_unit_asked_for() {
    let tree = Tree::new(&[("a.py", "\r\n'é🦀' + x\r\n")]);
    let source = tree.project().source(&tree.path("a.py")).unwrap();
    let x = source.text().find('x').unwrap() as u32;
    for (unit, column) in
        [(ColumnUnit::Character, 8), (ColumnUnit::Utf16, 9), (ColumnUnit::Utf8, 12)]
    {
        assert_eq!(source.position_in(x, unit).column, column);
        assert_eq!(source.offset(2, column, unit), x);
        assert_eq!(source.offset(2, 99, unit), x + 1);
        assert_eq!(source.offset(99, 1, unit), x + 3);
    }
}
