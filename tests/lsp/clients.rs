//! What clients really send.

use serde_json::json;

use crate::PRODUCT;
use crate::editor::{Editor, brief, list};

#[test]
fn the_flags_that_clients_add_are_taken() {
    let mut editor = Editor::spawn_with(&["--stdio", "--clientProcessId=1"]);
    assert_eq!(editor.initialize(json!({"capabilities": {}}))["hoverProvider"], true);
}

#[test]
fn kinds_of_action_are_offered_only_to_a_client_that_takes_literals() {
    assert_eq!(Editor::with(json!({})).1["codeActionProvider"], true);
    let support = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}});
    let (_, offer) = Editor::with(json!({"textDocument": {"codeAction": support}}));
    assert_eq!(offer["codeActionProvider"]["codeActionKinds"][0], "quickfix");
}

#[test]
fn text_that_is_no_unicode_is_checked_and_moves_no_column() {
    let mut editor = Editor::new();
    let text = |comment| PRODUCT.replace("let bytes", &format!("/* {comment} */ let bytes"));
    for (written, same_length) in [
        (&br"\ud83d"[..], "x"),
        (br"\ude00\ud83d\ud83d\ude00", "xxxx"),
        (br"\\ud83d", "xxxxxx"),
        (b"\xe9", "x"),
    ] {
        let expected = editor.open("frame.rs", &text(same_length));
        let document = json!({"uri": editor.uri("frame.rs"), "version": 1000});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text("¤")}]});
        let change =
            json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
        let change = change.to_string();
        let (before, after) = change.split_once('¤').unwrap();
        editor.send([before.as_bytes(), written, after.as_bytes()].concat());
        let published = editor.wait_for(|message| message["params"]["version"] == 1000);
        assert_eq!(published["params"]["diagnostics"][0]["range"], expected[0]["range"]);
    }
}

#[test]
fn headers_come_in_any_case_and_order() {
    let mut editor = Editor::new();
    let request = json!({"jsonrpc": "2.0", "id": 77, "method": "shutdown"}).to_string();
    let headers = "Content-Type: application/vscode-jsonrpc; charset=utf8\r\ncontent-length";
    editor.send_after(headers, request.as_bytes());
    assert!(editor.reply_to(77).get("result").is_some());
}

#[test]
fn the_diagnostics_of_other_servers_do_not_spoil_a_request_for_actions() {
    let mut editor = Editor::new();
    let found = editor.open("frame.rs", PRODUCT);
    assert_eq!(brief(&found), ["narrow-product:1"]);
    let foreign = json!({"range": found[0]["range"], "message": null, "severity": 0, "code": 1.5});
    let params = json!({"range": found[0]["range"], "context": {"diagnostics": [foreign]}});
    assert!(!list(&editor.ask("textDocument/codeAction", "frame.rs", params)).is_empty());
}

#[test]
fn a_range_may_end_past_any_number_and_its_context_be_an_empty_list() {
    let mut editor = Editor::new();
    editor.open("frame.rs", PRODUCT);
    for end in [json!(f64::MAX), json!((1_u64 << 53) - 1), json!(-1)] {
        let (start, end) =
            (json!({"line": 0, "character": 0}), json!({"line": end, "character": end}));
        let params = json!({"range": {"start": start, "end": end}, "context": []});
        assert!(!list(&editor.ask("textDocument/codeAction", "frame.rs", params)).is_empty());
    }
}

#[test]
fn a_change_may_have_a_null_version() {
    let mut editor = Editor::new();
    editor.open("frame.rs", "");
    let document = json!({"uri": editor.uri("frame.rs"), "version": null});
    let params = json!({"textDocument": document, "contentChanges": [{"text": PRODUCT}]});
    editor.notify("textDocument/didChange", params);
    assert_eq!(brief(&editor.published("frame.rs")), ["narrow-product:1"]);
}
