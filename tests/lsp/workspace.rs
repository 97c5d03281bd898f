use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::editor::{Editor, brief, list};
use crate::{PRODUCT, TOKEN_IDS};

const FOUND: [&str; 1] = ["narrow-product:1"];
const IGNORE: &str = "ignore = [\"narrow-product\"]\n";

const SHAPE: &str = "pub struct Shape {\n    pub slots: u32,\n    pub hidden: u32,\n}\n";
const USES_SHAPE: &str = "\
pub fn frame_bytes(shape: &crate::shape::Shape) -> u64 {
    let bytes = (shape.slots * shape.hidden) as u64;
    bytes
}
";

/// A crate whose open `src/frame.rs` has a finding because of a declaration in `src/shape.rs`.
fn with_importer() -> Editor {
    let mut editor = Editor::new();
    editor.save("Cargo.toml", "[package]\nname = \"frames\"\n");
    editor.save("src/lib.rs", "pub mod frame;\npub mod shape;\n");
    editor.save("src/shape.rs", SHAPE);
    assert_eq!(brief(&editor.open("src/frame.rs", USES_SHAPE)), FOUND);
    editor
}

#[test]
fn editing_a_declaration_refreshes_its_importers() {
    let mut editor = with_importer();
    editor.open("src/shape.rs", SHAPE);
    editor.edit("src/shape.rs", &SHAPE.replace("u32", "u64"));
    assert!(editor.published("src/frame.rs").is_empty());
    // Closing it unsaved brings back what is on the disk.
    editor.close("src/shape.rs");
    assert_eq!(brief(&editor.published("src/frame.rs")), FOUND);
}

#[test]
fn an_import_is_followed_when_another_program_changes_it() {
    let mut editor = with_importer();
    fs::remove_file(editor.root().join("src/shape.rs")).unwrap();
    assert!(editor.published("src/frame.rs").is_empty());
    editor.save("src/shape.rs", SHAPE);
    assert_eq!(brief(&editor.published("src/frame.rs")), FOUND);
}

#[test]
fn broken_settings_give_one_message_and_can_be_mended() {
    let mut editor = Editor::new();
    for name in ["frame.rs", "tile.rs"] {
        editor.open(name, PRODUCT);
    }
    editor.save("widthlint.toml", "ignore = [\"narrow-prodcut\"]\n");
    let is_message = |message: &Value| message["method"] == "window/showMessage";
    let shown = editor.wait_for(is_message)["params"]["message"].to_string();
    assert!(shown.contains("widthlint.toml") && shown.contains("narrow-prodcut"), "{shown}");
    assert!(editor.published("frame.rs").is_empty());
    assert!(editor.published("tile.rs").is_empty());
    editor.edit("tile.rs", PRODUCT);

    editor.save("widthlint.toml", "");
    assert_eq!(brief(&editor.published("frame.rs")), FOUND);
    assert!(!editor.unread.iter().any(is_message));
}

#[test]
fn word_of_a_changed_file_takes_effect_at_once() {
    let mut editor = Editor::new();
    editor.open("frame.rs", PRODUCT);
    editor.save("widthlint.toml", IGNORE);
    let change = json!({"uri": editor.uri("widthlint.toml"), "type": 1});
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": [change]}));
    assert!(editor.pull("frame.rs").is_empty());
}

#[test]
fn the_baseline_and_the_excludes_apply() {
    let mut editor = Editor::new();
    editor.save("frame.rs", PRODUCT);
    let mut check = Command::new(env!("CARGO_BIN_EXE_widthlint"));
    check.args(["check", "--write-baseline", "known.json"]).current_dir(editor.root());
    assert!(check.output().unwrap().status.success());
    editor.save("widthlint.toml", "baseline = \"known.json\"\nexclude = [\"generated\"]\n");

    assert!(editor.open("frame.rs", PRODUCT).is_empty());
    let grown = PRODUCT.to_owned() + &PRODUCT.replace("frame", "tile").replace("bytes", "size");
    assert_eq!(brief(&editor.edit("frame.rs", &grown)), ["narrow-product:5"]);
    assert!(editor.open("generated/frame.rs", PRODUCT).is_empty());
}

#[test]
fn each_folder_has_its_own_settings_and_untitled_buffers_take_the_first() {
    let mut editor = Editor::spawn();
    editor.save("lenient/widthlint.toml", IGNORE);
    let folders = ["lenient", "strict"].map(|name| json!({"uri": editor.uri(name), "name": name}));
    editor.initialize(json!({"capabilities": {}, "workspaceFolders": folders}));
    assert!(editor.open("lenient/frame.rs", PRODUCT).is_empty());
    assert_eq!(brief(&editor.open("strict/frame.rs", PRODUCT)), FOUND);
    assert_eq!(brief(&editor.open("elsewhere/frame.rs", PRODUCT)), FOUND);

    editor.open_as("untitled:Untitled-1", "rust", PRODUCT);
    assert!(editor.published("untitled:Untitled-1").is_empty());
    editor.close("untitled:Untitled-1");
    editor.published("untitled:Untitled-1");
    let event = json!({"added": [], "removed": [folders[0]]});
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    editor.open_as("untitled:Untitled-2", "rust", PRODUCT);
    assert_eq!(brief(&editor.published("untitled:Untitled-2")), FOUND);
}

#[test]
fn a_model_s_config_is_followed_and_the_scale_option_wins_over_it() {
    let open = |arguments| {
        let mut editor = Editor::spawn_with(arguments);
        editor.initialize(json!({"capabilities": {}, "rootUri": editor.uri("")}));
        editor.save("widthlint.toml", "scale.model = 'config.json'");
        editor.save("config.json", r#"{"vocab_size": 32000}"#);
        (brief(&editor.open("pack.py", TOKEN_IDS)), editor)
    };
    assert_eq!(open(&["--scale", "vocabulary=128k"]).0, ["narrow-id:2"]);
    let (found, mut editor) = open(&[]);
    assert!(found.is_empty());
    editor.save("config.json", r#"{"vocab_size": 151936}"#);
    assert_eq!(brief(&editor.published("pack.py")), ["narrow-id:2"]);
}

#[test]
fn no_folder_is_needed() {
    let mut editor = Editor::spawn();
    editor.initialize(json!({"capabilities": {}, "rootUri": null, "workspaceFolders": null}));
    assert_eq!(brief(&editor.open("frame.rs", PRODUCT)), FOUND);
    editor.open_as("untitled:Untitled-1", "rust", PRODUCT);
    let found = editor.published("untitled:Untitled-1");
    assert_eq!(brief(&found), FOUND);
    for related in list(&found[0]["relatedInformation"]) {
        assert_eq!(related["location"]["uri"], "untitled:Untitled-1");
    }
}

#[test]
fn a_uri_is_decoded_to_find_settings_and_sent_back_as_it_was_spelt() {
    let mut editor = Editor::new();
    editor.save("mes données/widthlint.toml", IGNORE);
    let uri = editor.uri("") + "/mes%20donn%c3%a9es/fr%61me.rs";
    editor.open_as(&uri, "rust", PRODUCT);
    assert!(editor.published(&uri).is_empty());
    editor.save("mes données/widthlint.toml", "");
    assert_eq!(brief(&editor.published(&uri)), FOUND);
}
