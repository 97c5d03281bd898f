//! What the front ends' tests share.

use super::STACK_BYTES;
use crate::ir::{Body, Function, Kind, Module, Name, NodeId, Param, Type, TypeKind};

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

pub(super) fn public_functions(module: &Module) -> Vec<&str> {
    let public = module.functions.iter().filter(|function| function.is_public);
    public.map(|function| function.name.as_str()).collect()
}

pub(super) fn mutable_constants(module: &Module) -> Vec<&str> {
    let mutable = module.constants.iter().filter(|constant| constant.is_mutable);
    mutable.map(|constant| constant.name.as_str()).collect()
}

/// A named type with its arguments.
pub(super) fn show_type(ty: &Type) -> String {
    match &ty.kind {
        TypeKind::Named { name, args } if args.is_empty() => name.to_string(),
        TypeKind::Named { name, args } => {
            format!("{name}<{}>", args.iter().map(show_type).collect::<Vec<_>>().join(", "))
        }
        _ => "_".into(),
    }
}

pub(super) fn show_bounds(bounds: &[(Name, Type)]) -> Vec<String> {
    bounds.iter().map(|(name, bound)| format!("{name}: {}", show_type(bound))).collect()
}

/// How each parameter is passed.
pub(super) fn passing(function: &Function) -> Vec<String> {
    let marks = |param: &Param| {
        let marks = [(param.is_mutable_reference, "mut"), (param.is_variadic, "...")];
        marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect()
    };
    function.params.iter().map(marks).collect()
}
