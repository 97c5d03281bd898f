//! What the front ends' tests share.

use super::STACK_BYTES;
use crate::ir::{Body, Kind, Module, NodeId};

/// Runs on a thread with the stack that lowering may need.
pub(super) fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

/// A node as an s-expression.
pub(super) fn show(body: &Body, id: NodeId) -> String {
    let head = match body.kind(id) {
        Kind::Int { value, .. } => return value.to_string(),
        Kind::Str(text) => return format!("'{text}'"),
        Kind::Path { name, .. } => return name.to_string(),
        Kind::Field { base, name, .. } => return format!("{}.{name}", show(body, *base)),
        Kind::Binary { op, .. } => format!("{op:?}"),
        Kind::Unary { op, .. } => format!("{op:?}"),
        Kind::Assign { op: Some(op), .. } => format!("{op:?}="),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    let mut parts = vec![head];
    body.kind(id).for_each_child(|child| parts.push(show(body, child)));
    format!("({})", parts.join(" "))
}

pub(super) fn body_of(module: &Module, name: &str) -> String {
    let function = module.functions.iter().find(|function| function.name == name).unwrap();
    let body = function.body.as_ref().unwrap();
    let block = show(body, body.root());
    block["(Block".len()..block.len() - 1].trim().to_owned()
}
