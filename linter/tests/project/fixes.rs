use widthlint_linter::Span;
use widthlint_linter::report::{Fix, Fixed, apply_fixes};

use crate::tree::{Tree, fix, utf16};

fn apply(bytes: impl AsRef<[u8]>, fixes: &[Fix]) -> Result<Fixed, String> {
    let tree = Tree::new(&[]);
    tree.write("a.py", bytes);
    apply_fixes(&tree.project().source(&tree.path("a.py")).unwrap(), &Vec::from_iter(fixes))
}

#[test]
fn the_encoding_and_line_ends_are_kept() {
    let (before, after) = ("a = 1\r\nb = '🦀'\nc = 3", "import x\r\na = 2\r\nb = '🦀'\nc = 3");
    let fixes = [fix(&[(Span::new(4..5), "2"), (Span::new(0..0), "import x\n")])];
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for encode in encodings {
        assert_eq!(apply(encode(before), &fixes).unwrap().bytes, encode(after));
    }
}

#[test]
fn a_fix_that_overlaps_waits_whole_and_a_shared_edit_is_made_once() {
    let shared = (Span::new(0..1), "z");
    let fixes = [
        fix(&[shared, (Span::new(4..7), "7")]),
        fix(&[(Span::new(10..11), "8"), (Span::new(5..6), "9")]),
        fix(&[shared, (Span::new(11..11), "0")]),
        fix(&[(Span::new(11..11), "5")]),
    ];
    let fixed = apply("a = 123 + 4\n", &fixes).unwrap();
    assert_eq!((&fixed.bytes[..], &fixed.applied[..]), (&b"z = 7 + 40\n"[..], &[0, 2][..]));
}

#[test]
fn a_file_is_left_alone_if_bytes_or_its_syntax_would_be_lost() {
    let refusal =
        |bytes: &[u8], span, text| apply(bytes, &[fix(&[(Span::new(span), text)])]).err().unwrap();
    assert!(refusal(b"a = 1  # caf\xe9\n", 4..5, "2").contains("not valid UTF-8"));
    assert!(refusal(b"a = 1\n", 4..5, "(2").contains("would not parse"));
    assert!(refusal(b"a = 1\n", 4..50, "2").contains("does not fit"));
}

#[test]
fn a_syntax_error_elsewhere_is_no_obstacle() {
    let fixed = apply("a = 1\nb = = 2\n", &[fix(&[(Span::new(4..5), "2")])]).unwrap();
    assert_eq!(fixed.bytes, b"a = 2\nb = = 2\n");
}
