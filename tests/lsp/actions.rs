use serde_json::{Value, json};

use crate::editor::{Editor, brief, bytes_of, list, position_of};
use crate::{COUNTER, KERNEL, PRODUCT};

fn actions(editor: &mut Editor, name: &str, range: &Value, only: Value) -> Vec<Value> {
    let params = json!({"range": range, "context": {"diagnostics": [], "only": only}});
    list(&editor.ask("textDocument/codeAction", name, params))
}

/// The quick fix of the file's first finding whose title starts so.
fn quick_fix(editor: &mut Editor, name: &str, text: &str, title: &str) -> Value {
    let finding = editor.open(name, text).remove(0);
    let offered = actions(editor, name, &finding["range"], json!(["quickfix"]));
    let action = offered.iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
    let action = action.unwrap_or_else(|| panic!("no `{title}` among {offered:?}"));
    assert_eq!(action["diagnostics"], json!([finding]));
    action.clone()
}

fn apply(text: &str, action: &Value) -> String {
    let edits = action["edit"]["changes"].as_object().unwrap().values().flat_map(list);
    let mut edits: Vec<_> = edits.map(|edit| (bytes_of(text, &edit["range"]), edit)).collect();
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let mut text = text.to_owned();
    for (bytes, edit) in edits.into_iter().rev() {
        text.replace_range(bytes, edit["newText"].as_str().unwrap());
    }
    text
}

fn top() -> Value {
    json!({"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}})
}

#[test]
fn a_safe_fix_is_preferred_and_removes_the_finding() {
    let mut editor = Editor::new();
    let text = PRODUCT.replace("let bytes", "/* 😀 */ let bytes").replace('\n', "\r\n");
    let action = quick_fix(&mut editor, "frame.rs", &text, "Fix: ");
    assert_eq!(action["isPreferred"], true);
    let fixed = apply(&text, &action);
    assert!(fixed.contains("/* 😀 */ let bytes = ") && fixed.contains("hidden"), "{fixed}");
    assert!(editor.edit("frame.rs", &fixed).is_empty());
}

#[test]
fn an_unsafe_fix_says_so_and_is_left_out_of_fix_all() {
    let mut editor = Editor::new();
    let action = quick_fix(&mut editor, "sampler.py", COUNTER, "Unsafe fix: ");
    assert_eq!(action["isPreferred"], false);
    assert_eq!(apply(COUNTER, &action), COUNTER.replace("int32", "int64"));
    assert!(actions(&mut editor, "sampler.py", &top(), json!(["source.fixAll"])).is_empty());
}

#[test]
fn fix_all_mends_every_safe_finding() {
    let mut editor = Editor::new();
    let other =
        PRODUCT.replace("frame", "batch").replace("slots", "rows").replace("hidden", "cols");
    let text = PRODUCT.to_owned() + &other;
    assert_eq!(editor.open("frame.rs", &text).len(), 2);
    assert!(actions(&mut editor, "frame.rs", &top(), json!(["quickfix", "source.fix"])).is_empty());
    for only in [Value::Null, json!(["source"]), json!(["source.fixAll.widthlint"])] {
        assert_eq!(actions(&mut editor, "frame.rs", &top(), only).len(), 1);
    }
    let all = actions(&mut editor, "frame.rs", &top(), json!(["source.fixAll"])).remove(0);
    assert!(editor.edit("frame.rs", &apply(&text, &all)).is_empty());
}

#[test]
fn a_suppression_silences_its_finding_and_changes_no_code() {
    let mut editor = Editor::new();
    for (name, text) in [
        ("frame.rs", PRODUCT.to_owned()),
        ("windows.rs", PRODUCT.replace('\n', "\r\n")),
        ("wrapped.rs", PRODUCT.replace("= (", "=\n        (")),
        ("sampler.py", COUNTER.to_owned()),
        ("wrapped.py", COUNTER.replace("{", "{\n            ")),
        ("continued.py", COUNTER.replace("return ", "return \\\n            ")),
        ("scale.cu", KERNEL.replace("    ", "\t")),
    ] {
        let suppressed = apply(&text, &quick_fix(&mut editor, name, &text, "Suppress "));
        assert_eq!(brief(&editor.edit(name, &suppressed)), [""; 0], "{suppressed}");
        let code = suppressed.split_inclusive('\n').filter(|it| !it.contains("widthlint: ignore["));
        assert_eq!(code.collect::<String>(), text);
        assert_eq!(suppressed.contains("]\r\n"), text.contains('\r'));
        assert!(!suppressed.contains("\\\n            #"), "{suppressed}");
    }
}

#[test]
fn a_suppression_leaves_the_next_finding_alone() {
    let mut editor = Editor::new();
    let text = PRODUCT
        .replace("    bytes\n", "    let size = (hidden * slots) as u64;\n    bytes + size\n");
    let suppressed = apply(&text, &quick_fix(&mut editor, "frame.rs", &text, "Suppress "));
    assert_eq!(brief(&editor.edit("frame.rs", &suppressed)), ["narrow-product:3"]);
}

#[test]
fn edits_name_their_version_if_the_editor_can_check_it() {
    let (mut editor, _) =
        Editor::with(json!({"workspace": {"workspaceEdit": {"documentChanges": true}}}));
    let action = quick_fix(&mut editor, "frame.rs", PRODUCT, "Fix: ");
    let document = json!({"uri": editor.uri("frame.rs"), "version": 1});
    assert_eq!(action["edit"]["documentChanges"][0]["textDocument"], document);
}

#[test]
fn each_site_of_a_finding_can_be_suppressed_on_its_own() {
    let mut editor = Editor::new();
    let text = PRODUCT.to_owned() + &PRODUCT.replace("frame", "tile").replace("* h", "*  h");
    editor.open("frame.rs", &text);
    let at = position_of(&text, "*  hidden");
    let range = json!({"start": at, "end": at});
    let suppress = actions(&mut editor, "frame.rs", &range, json!(["quickfix"])).pop().unwrap();
    let suppressed = apply(&text, &suppress);
    assert!(suppressed.lines().nth(5).unwrap().contains("ignore[narrow-product]"), "{suppressed}");
    assert_eq!(brief(&editor.edit("frame.rs", &suppressed)), ["narrow-product:1"]);
}
