//! Whether a Rust operand may be a reference. Arithmetic takes one, but `as` and `From` do not.

use crate::Language;
use crate::analysis::eval::Analysis;
use crate::analysis::fixes::tree::for_each_binding;
use crate::analysis::query::Query;
use crate::ir::{Kind, NodeId, Pattern, UnaryOp};
use crate::library::calls::{self, Behaviour};

pub(super) fn may_be_reference(query: &Query, function: &Analysis, node: NodeId) -> bool {
    let (body, text) = (function.body, query.text);
    match body.kind(node) {
        Kind::Unary { op: UnaryOp::AddressOf, .. } => true,
        Kind::Unary { op: UnaryOp::Propagate, operand } => {
            may_be_reference(query, function, *operand)
        }
        Kind::Call { callee, .. } => matches!(
            body.kind(*callee),
            Kind::Field { name, .. } if matches!(
                calls::method(Language::Rust, name),
                Some(Behaviour::Same | Behaviour::Element)
            )
        ),
        Kind::Path { name, .. } => {
            let is_borrowed_parameter = function.function.item.params.iter().any(|param| {
                let written = param
                    .ty
                    .as_ref()
                    .and_then(|ty| text.get(param.span.start as usize..ty.span.start as usize));
                param.name == *name && written.is_some_and(|written| written.contains('&'))
            });
            is_borrowed_parameter
                || !query.fix_effort.spend(body.len())
                || body.nodes().any(|(id, other)| match &other.kind {
                    Kind::Let { pattern, value: Some(value), .. }
                        if id < node && binds(pattern, name) =>
                    {
                        // Taking `self` or a parameter apart borrows its parts.
                        let is_taken_apart = !matches!(pattern, Pattern::Bind { .. })
                            && matches!(body.kind(*value), Kind::Path { .. });
                        is_taken_apart || may_be_reference(query, function, *value)
                    }
                    Kind::ForEach { pattern, items, .. } => {
                        binds(pattern, name) && !matches!(body.kind(*items), Kind::Range { .. })
                    }
                    Kind::Closure { params, .. } => {
                        params.iter().any(|(pattern, _)| binds(pattern, name))
                    }
                    Kind::Match { arms, .. } => arms.iter().any(|arm| binds(&arm.pattern, name)),
                    _ => false,
                })
        }
        _ => false,
    }
}

fn binds(pattern: &Pattern, wanted: &str) -> bool {
    let mut is_bound = false;
    for_each_binding(pattern, &mut |name, _| is_bound |= name == wanted);
    is_bound
}
