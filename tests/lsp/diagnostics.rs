use std::process::Command;

use serde_json::{Value, json};

use crate::editor::{Editor, PUBLISH, brief, bytes_of, list};
use crate::{COUNTER, KERNEL, PRODUCT};

const HAZARDS: [(&str, &str, &str); 3] = [
    ("frame.rs", PRODUCT, "narrow-product:1"),
    ("sampler.py", COUNTER, "narrow-counter:5"),
    ("scale.cu", KERNEL, "kernel-offset:2"),
];

#[test]
fn findings_follow_the_unsaved_buffer() {
    let mut editor = Editor::new();
    for (name, text, finding) in HAZARDS {
        assert!(editor.open(name, "").is_empty());
        assert_eq!(brief(&editor.edit(name, text)), [finding]);
        editor.close(name);
        assert!(editor.published(name).is_empty());
    }
}

#[test]
fn the_command_line_agrees_on_saved_files() {
    let mut editor = Editor::new();
    for (name, text, _) in HAZARDS {
        let [shown] = &editor.open(name, text)[..] else { panic!("one finding in {name}") };
        let mut check = Command::new(env!("CARGO_BIN_EXE_widthlint"));
        check.args(["check", "--output-format", "json", name]).current_dir(editor.root());
        let printed: Value = serde_json::from_slice(&check.output().unwrap().stdout).unwrap();
        let [printed] = &list(&printed["findings"])[..] else { panic!("one finding in {name}") };

        let range = |place: &Value| {
            let at = |key: &str| place[key].as_u64().unwrap() - 1;
            json!({
                "start": {"line": at("line"), "character": at("column")},
                "end": {"line": at("end_line"), "character": at("end_column")},
            })
        };
        let related = list(&printed["related"]).into_iter().map(|place| {
            let location = json!({"uri": editor.uri(name), "range": range(&place)});
            json!({"location": location, "message": place["message"]})
        });
        let [message, help] = ["message", "help"].map(|key| printed[key].as_str().unwrap());
        let expected = json!({
            "source": "widthlint",
            "code": printed["rule"],
            "severity": 2,
            "message": format!("{message}\nhelp: {help}"),
            "range": range(printed),
            "relatedInformation": Vec::from_iter(related),
        });
        assert_eq!(*shown, expected);
    }
}

#[test]
fn a_half_typed_function_hides_nothing_else() {
    let mut editor = Editor::new();
    let unfinished = [
        "fn next(count: u32) {\n    let total = (count +\n",
        "def next(count):\n    total = (count +\n",
        "void next(int count) {\n    int total = (count +\n",
    ];
    for ((name, text, _), unfinished) in HAZARDS.into_iter().zip(unfinished) {
        let rule = editor.open(name, text)[0]["code"].clone();
        for typing in [format!("{text}\n{unfinished}"), format!("{unfinished}\n{text}")] {
            let found = editor.edit(name, &typing);
            assert!(matches!(&found[..], [only] if only["code"] == rule), "{typing}\n{found:?}");
        }
    }
}

#[test]
fn a_burst_of_edits_ends_with_the_last_one() {
    let mut editor = Editor::new();
    editor.open("frame.rs", PRODUCT);
    let mut last = 0;
    for blank_lines in 1..=300 {
        last = editor.change("frame.rs", &("\n".repeat(blank_lines) + PRODUCT));
    }
    let mut version = 0;
    while version < last {
        let params = &editor.wait_for(|message| message["method"] == PUBLISH)["params"];
        assert!(params["version"].as_i64().unwrap() > version);
        version = params["version"].as_i64().unwrap();
        // Version 1 had it on line 1, and each edit moves it down by one.
        assert_eq!(brief(&list(&params["diagnostics"])), [format!("narrow-product:{version}")]);
    }
    editor.request("shutdown", Value::Null);
    assert_eq!(editor.unread, [] as [Value; 0]);
}

#[test]
fn an_editor_that_pulls_is_sent_nothing_but_a_refresh() {
    assert!(Editor::with(json!({})).1.get("diagnosticProvider").is_none());
    let (mut editor, offered) = Editor::with(json!({
        "textDocument": {"diagnostic": {}},
        "workspace": {"diagnostics": {"refreshSupport": true}},
    }));
    assert_eq!(offered["diagnosticProvider"]["interFileDependencies"], true);
    editor.open_as("frame.rs", "rust", "");
    assert!(editor.pull("frame.rs").is_empty());
    editor.change("frame.rs", PRODUCT);
    assert_eq!(brief(&editor.pull("frame.rs")), ["narrow-product:1"]);

    editor.save("widthlint.toml", "ignore = [\"narrow-product\"]\n");
    editor.wait_for(|message| message["method"] == "workspace/diagnostic/refresh");
    assert!(editor.pull("frame.rs").is_empty());
    assert_eq!(editor.unread, [] as [Value; 0]);
}

#[test]
fn columns_count_in_the_agreed_encoding() {
    let plain = PRODUCT.replace("let bytes", "/*  */ let bytes");
    let wide = plain.replace("/*  */", "/* é😀 */").replace('\n', "\r\n");
    for (offered, agreed, extra) in [
        (Value::Null, "utf-16", 3),
        (json!(["utf-7"]), "utf-16", 3),
        (json!(["utf-8", "utf-16"]), "utf-8", 6),
        (json!(["utf-7", "utf-32", "utf-16"]), "utf-32", 2),
    ] {
        let (mut editor, server) = Editor::with(json!({"general": {"positionEncodings": offered}}));
        assert_eq!(server["positionEncoding"], agreed);
        let start = editor.open("frame.rs", &plain)[0]["range"]["start"].clone();
        let moved = json!({"line": 1, "character": start["character"].as_u64().unwrap() + extra});
        assert_eq!(editor.edit("frame.rs", &wide)[0]["range"]["start"], moved);
    }
}

#[test]
fn a_byte_order_mark_in_the_buffer_moves_nothing() {
    let mut editor = Editor::new();
    let [plain, marked] = ["", "\u{feff}"].map(|mark| {
        let text = mark.to_owned() + &PRODUCT.replace('\n', " ");
        text[bytes_of(&text, &editor.open("frame.rs", &text)[0]["range"])].to_owned()
    });
    assert_eq!(plain, marked);
}

#[test]
fn a_file_that_cannot_be_checked_says_why() {
    let found = Editor::new().open("blob.rs", "\0\0");
    assert!(found[0]["message"].as_str().unwrap().contains("NUL"), "{found:?}");
}
