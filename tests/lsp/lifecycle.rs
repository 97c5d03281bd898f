use serde_json::{Value, json};

use crate::PRODUCT;
use crate::editor::{Editor, brief};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const NOT_INITIALIZED: i32 = -32002;
const CANCELLED: i32 = -32800;

fn error_code(editor: &mut Editor, method: &str, params: Value) -> Value {
    editor.request(method, params)["error"]["code"].clone()
}

#[test]
fn exit_after_shutdown_succeeds() {
    let mut editor = Editor::new();
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(error_code(&mut editor, "textDocument/hover", json!({})), INVALID_REQUEST);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_code(), Some(0));
}

#[test]
fn exit_without_shutdown_fails() {
    for mut editor in [Editor::spawn(), Editor::new()] {
        editor.notify("exit", Value::Null);
        assert_eq!(editor.exit_code(), Some(1));
    }
}

#[test]
fn the_server_ends_when_its_editor_vanishes() {
    let mut editor = Editor::new();
    editor.hang_up();
    assert_eq!(editor.exit_code(), Some(1));
}

#[test]
fn initialize_comes_first_and_once() {
    let mut editor = Editor::spawn();
    editor.open_as("early.rs", "rust", PRODUCT);
    assert_eq!(error_code(&mut editor, "shutdown", Value::Null), NOT_INITIALIZED);
    assert_eq!(error_code(&mut editor, "initialize", json!([])), INVALID_PARAMS);
    assert_eq!(editor.initialize(json!({"capabilities": {}}))["hoverProvider"], true);
    assert_eq!(error_code(&mut editor, "initialize", json!({"capabilities": {}})), INVALID_REQUEST);
    assert!(editor.pull("early.rs").is_empty());
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let mut editor = Editor::new();
    assert_eq!(error_code(&mut editor, "textDocument/rename", json!({})), METHOD_NOT_FOUND);
    assert_eq!(
        error_code(&mut editor, "textDocument/hover", json!({"position": 1})),
        INVALID_PARAMS
    );
    editor.send("{ not JSON");
    let reply = editor.wait_for(|message| message.get("id") == Some(&Value::Null));
    assert_eq!(reply["error"]["code"], PARSE_ERROR);
    editor.notify("textDocument/didOpen", json!({"textDocument": null}));
    editor.notify("$/unheardOf", json!({}));
    editor.notify("$/cancelRequest", json!([]));
    editor.change("never_opened.rs", PRODUCT);
    editor.close("never_opened.rs");
    assert_eq!(brief(&editor.open("frame.rs", PRODUCT)), ["narrow-product:1"]);
}

#[test]
fn a_waiting_request_can_be_cancelled() {
    let mut editor = Editor::new();
    editor.open("frame.rs", PRODUCT);
    let params = json!({"textDocument": {"uri": editor.uri("frame.rs")}});
    // The answer may win the race, so this tries with ever more work ahead of the request.
    let was_cancelled = (4..14).any(|doublings| {
        editor.change("frame.rs", &PRODUCT.repeat(1 << doublings));
        let [kept, dropped] =
            [(); 2].map(|()| editor.start_request("textDocument/diagnostic", params.clone()));
        editor.notify("$/cancelRequest", json!({"id": dropped}));
        assert_eq!(editor.reply_to(kept)["result"]["kind"], "full");
        editor.reply_to(dropped)["error"]["code"] == CANCELLED
    });
    assert!(was_cancelled);
    editor.request("shutdown", Value::Null);
    assert!(editor.unread.iter().all(|message| message.get("id").is_none()), "answered twice");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let mut editor = Editor::new();
    for depth in [250, 100_000] {
        let nested = format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
        for value in
            [nested, format!("{}1", "1 + ".repeat(depth)), format!("{}1", "- ".repeat(depth))]
        {
            for (name, text) in [
                ("deep.rs", format!("fn f() -> u32 {{ {value} }}")),
                ("deep.py", format!("import torch\nx = torch.tensor({value}, dtype=torch.int32)")),
                ("deep.cu", format!("__global__ void f(int* p) {{ p[{value}] = 0; }}")),
            ] {
                editor.open_as(name, "plaintext", &text);
                editor.pull(name);
                let position = json!({"line": text.lines().count() - 1, "character": 40});
                editor.ask("textDocument/hover", name, json!({"position": position}));
                editor.close(name);
            }
        }
    }
    assert_eq!(brief(&editor.open("frame.rs", PRODUCT)), ["narrow-product:1"]);
}
