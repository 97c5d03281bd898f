use serde_json::{Value, json};

use crate::editor::{Editor, bytes_of, position_of};
use crate::{COUNTER, KERNEL, PRODUCT};

fn hover(editor: &mut Editor, name: &str, text: &str, part: &str) -> Value {
    editor.open(name, text);
    editor.ask("textDocument/hover", name, json!({"position": position_of(text, part)}))
}

fn words(hover: &Value) -> &str {
    hover["contents"]["value"].as_str().unwrap_or_else(|| panic!("no hover: {hover}"))
}

#[test]
fn an_integer_without_a_finding_is_described() {
    let text = "\
fn size(bytes: &[u8]) -> u64 {\r
    let total = bytes.len() as u64;\r
    /* 😀 */ total\r
}";
    let hover = hover(&mut Editor::new(), "size.rs", text, "total\r");
    assert_eq!(hover["contents"]["kind"], "plaintext");
    assert_eq!(&text[bytes_of(text, &hover["range"])], "total");
    for part in ["Width: ", "u64", "Counts: ", "byte", "Reach: "] {
        assert!(words(&hover).contains(part), "{hover}");
    }
}

#[test]
fn a_hazard_says_where_it_breaks_in_each_language() {
    let (mut editor, _) =
        Editor::with(json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}));
    for (name, text, part) in [
        ("frame.rs", PRODUCT, "* hidden"),
        ("sampler.py", COUNTER, "(self.consumed"),
        ("scale.cu", KERNEL, "* hidden"),
    ] {
        let hover = hover(&mut editor, name, text, part);
        assert_eq!(hover["contents"]["kind"], "markdown", "{name}");
        for part in ["**Width:**", "32", "**Breaks at:**"] {
            assert!(words(&hover).contains(part), "{hover}");
        }
    }
}

#[test]
fn a_hazard_and_a_wait_give_their_evidence() {
    let mut editor = Editor::new();
    let offset = hover(&mut editor, "scale.cu", KERNEL, "* hidden");
    for part in ["Verdict: shown as `kernel-offset`", "Size: `batch-tokens * hidden`", "For: "] {
        assert!(words(&offset).contains(part), "{offset}");
    }
    let spin = "pub fn wait(ready: &AtomicBool) {\n    while !ready.load(Ordering::Acquire) {}\n}";
    let wait = hover(&mut editor, "wait.rs", spin, "while");
    assert!(words(&wait).contains("For: the thread keeps its core"), "{wait}");
}

#[test]
fn there_is_nothing_to_say_of_other_places() {
    let mut editor = Editor::new();
    assert_eq!(hover(&mut editor, "frame.rs", PRODUCT, "pub"), Value::Null);
    let far = json!({"position": {"line": u32::MAX, "character": u32::MAX}});
    assert_eq!(editor.ask("textDocument/hover", "frame.rs", far.clone()), Value::Null);
    assert_eq!(editor.ask("textDocument/hover", "never_opened.rs", far), Value::Null);
}
