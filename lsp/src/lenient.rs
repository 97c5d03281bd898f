//! Mends the parameters that clients send and the protocol's types refuse.

use serde_json::{Value, json};

pub(crate) fn mend(params: &mut Value) {
    // Clients write the end of a line or of the text as their language's largest number, or as -1.
    for position in ["/position", "/range/start", "/range/end"] {
        for coordinate in ["line", "character"] {
            if let Some(value) = params.pointer_mut(&format!("{position}/{coordinate}"))
                && let Some(number) = value.as_f64()
            {
                let is_end = number < 0.0 && position == "/range/end";
                *value = json!(if is_end { u32::MAX } else { number as u32 });
            }
        }
    }
    // Its diagnostics are not needed, and hold whatever other servers have sent. Lua writes an
    // empty one as a list.
    if let Some(context) = params.get_mut("context") {
        *context = json!({"diagnostics": [], "only": context.get("only")});
    }
    // Before LSP 3.16 a change could have a null version.
    if let Some(version) = params.pointer_mut("/textDocument/version").filter(|it| it.is_null()) {
        *version = json!(0);
    }
}
