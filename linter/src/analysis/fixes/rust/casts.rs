//! Casts that come too late, and casts that truncate.

use super::references::may_be_reference;
use super::{is_const, leaves};
use crate::analysis::candidates::{Candidate, Step};
use crate::analysis::fixes::tree::Tree;
use crate::domain::Width;
use crate::ir::{BinaryOp, Kind, NodeId, TypeKind};
use crate::report::Edit;
use crate::{Language, Span};

/// `(a * b + c) as u64` becomes `a as u64 * b as u64 + c as u64`.
pub(super) fn moved_inward(tree: &Tree, arithmetic: NodeId, narrow: Width) -> Option<Edit> {
    let (body, conversion) = (tree.body, tree.parent(arithmetic)?);
    let target = tree.value(conversion).width.filter(|it| it.is_wide() || it.is_float())?;
    let written = match body.kind(conversion) {
        Kind::Cast { ty, .. } if ty.kind != TypeKind::Unknown => tree.text(ty.span),
        Kind::Call { callee, .. } if !target.is_float() => {
            let name = body.kind(*callee).path()?.strip_suffix(".from")?;
            crate::library::numbers::scalar_type(Language::Rust, name, 64).and(Some(name))?
        }
        _ => return None,
    };
    // Two negative factors would overflow an unsigned type.
    let is_direct = !target.is_float() && (narrow.is_unsigned() || !target.is_unsigned());
    let wide = match (is_direct, narrow.is_unsigned()) {
        (true, _) => written,
        (false, true) => "u64",
        (false, false) => "i64",
    };
    let whole = body.span(arithmetic);
    let (mut text, mut copied) = (String::new(), whole.start);
    for leaf in leaves(tree, arithmetic) {
        let span = body.span(leaf);
        let is_shifted = tree.parent(leaf).is_some_and(|parent| {
            matches!(body.kind(parent), Kind::Binary { op: BinaryOp::Shl | BinaryOp::Shr, .. })
        });
        let operand = match body.kind(leaf) {
            _ if may_be_reference(tree.query, tree.function, leaf) => return None,
            Kind::Int { suffix: None, .. } => continue,
            // Its type comes from the other operands.
            Kind::Cast { ty, .. } if ty.kind == TypeKind::Unknown => return None,
            Kind::Binary { .. } | Kind::If { .. } | Kind::Block { .. } | Kind::Match { .. } => {
                format!("({})", tree.text(span))
            }
            _ => tree.text(span).into(),
        };
        text += tree.text(Span { start: copied, end: span.start });
        // After `as u64`, a `<<` would open generic arguments.
        let is_followed = tree.text(Span { start: span.end, end: whole.end }).trim_start();
        text += &match is_shifted || is_followed.starts_with('<') {
            true => format!("({operand} as {wide})"),
            false => format!("{operand} as {wide}"),
        };
        copied = span.end;
    }
    text += tree.text(Span { start: copied, end: whole.end });
    let outer = body.span(conversion);
    let dropped = [(outer.start, whole.start), (whole.end, outer.end)];
    let has_comment =
        dropped.iter().any(|&(start, end)| tree.text(Span { start, end }).contains('/'));
    if !is_direct || has_comment {
        return Some(Edit { span: whole, text });
    }
    let is_operand = tree.parent(conversion).is_some_and(|parent| match *body.kind(parent) {
        Kind::Field { .. } | Kind::Unary { .. } => {
            matches!(body.kind(conversion), Kind::Call { .. })
        }
        ref kind => matches!(kind, Kind::Binary { .. } | Kind::Cast { .. }),
    });
    Some(Edit { span: outer, text: if is_operand { format!("({text})") } else { text } })
}

/// `n as u32` becomes `u32::try_from(n).expect(..)`.
pub(super) fn checked(tree: &Tree, site: &Candidate) -> Option<Edit> {
    let body = tree.body;
    // Where it is added up, the total would go on wrapping in silence.
    let (_, cast) =
        site.node.filter(|_| site.step == Step::Narrowing && site.uses().total.is_none())?;
    let Kind::Cast { value, ty } = body.kind(cast) else { return None };
    let operand = tree.value(*value);
    let from = operand.width.filter(|it| !it.is_float() && operand.doubt.is_none())?;
    let keeps_sign = from.is_unsigned() || operand.range.low >= 0 || !site.width().is_unsigned();
    // What has no variable in it may be needed as a constant.
    let is_variable = body.any(*value, &mut |node| {
        tree.variable(node).is_some() || body.kind(node).path() == Some("self")
    });
    (keeps_sign && is_variable && ty.name().is_some() && !is_const(tree, cast)).then_some(())?;
    let (narrow, inner) = (tree.text(ty.span), tree.text(body.span(*value)));
    let has_comment = tree.text(body.span(cast)).matches('/').count() != inner.matches('/').count();
    let conversion = match tree.query.imports.rust_edition() {
        Some(2021..) => format!("{narrow}::try_from({inner})"),
        _ => format!("core::convert::TryInto::<{narrow}>::try_into({inner})"),
    };
    let text = format!("{conversion}.expect(\"too large for {narrow}\")");
    (!has_comment).then_some(Edit { span: body.span(cast), text })
}
