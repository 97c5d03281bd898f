//! Fixes for Rust, which converts nothing by itself.

mod casts;
mod references;
mod retype;

use super::tree::Tree;
use super::{Remedy, in_each_function, is_arithmetic};
use crate::analysis::Facts;
use crate::analysis::candidates::{Candidate, Step};
use crate::analysis::hazard::HazardKind;
use crate::analysis::value::DecidedBy;
use crate::ir::{BinaryOp, Kind, NodeId};
use crate::report::Edit;

pub(super) fn mend<'a>(facts: &Facts<'a>, kind: HazardKind, sites: &[&Candidate<'a>]) -> Remedy {
    let field = sites.first().filter(|it| it.step == Step::Total).and_then(|total| {
        Some((total.result.decided.filter(|it| it.by == DecidedBy::Field)?, total.width()))
    });
    if let Some((field, width)) = field {
        return retype::field(facts, field, width);
    }
    let each = |mend: fn(&Tree<'_, 'a>, &Candidate<'a>) -> Option<Remedy>| {
        in_each_function(facts, sites, |tree, sites| {
            let each = sites.iter().map(|site| mend(tree, site)).collect::<Option<Vec<_>>>()?;
            each.into_iter().reduce(Remedy::and)
        })
    };
    let widened = (kind != HazardKind::FormatField).then(|| each(widen)).flatten();
    let checked = || each(|tree, site| Some(Remedy::Check(vec![casts::checked(tree, site)?])));
    widened.or_else(checked).unwrap_or(Remedy::Unknown)
}

fn widen<'a>(tree: &Tree<'_, 'a>, site: &Candidate<'a>) -> Option<Remedy> {
    // An operand whose type is out of sight may be a float, or have 64 bits.
    let (_, node) = site.node.filter(|_| site.result.doubt.is_none() && site.result.is_narrow())?;
    // No cast moves into a method such as `pow`.
    if is_arithmetic(site.step) && matches!(tree.body.kind(node), Kind::Call { .. }) {
        return None;
    }
    let whole = whole_arithmetic(tree, node);
    let parent = tree.parent(whole)?;
    let variable = match (tree.body.kind(node), tree.body.kind(parent)) {
        (Kind::Assign { target, .. }, _) => tree.variable(*target)?,
        (_, Kind::Let { .. }) => tree.variable(parent)?,
        (_, Kind::Assign { target, .. }) => tree.variable(*target)?,
        _ if is_arithmetic(site.step) => {
            return Some(Remedy::Operands(vec![casts::moved_inward(tree, whole, site.width())?]));
        }
        _ => return None,
    };
    let edits = retype::local(tree, variable, site.width())?;
    // A narrowing other than `as` is not undone by a wider variable.
    let is_mended = |edit: &Edit| site.span.contains(edit.span);
    (site.step != Step::Narrowing || edits.iter().any(is_mended)).then_some(Remedy::Types(edits))
}

/// The operands that have the type of the node, if it is arithmetic.
fn typed_operands(kind: &Kind) -> Option<Vec<NodeId>> {
    use BinaryOp::{Add, Div, Mul, Rem, Shl, Shr, Sub};
    match *kind {
        Kind::Binary { op: Add | Sub | Mul | Div | Rem, left, right } => Some(vec![left, right]),
        Kind::Binary { op: Shl | Shr, left, .. } => Some(vec![left]),
        _ => None,
    }
}

fn whole_arithmetic(tree: &Tree, mut node: NodeId) -> NodeId {
    while let Some(parent) = tree.parent(node)
        && typed_operands(tree.body.kind(parent)).is_some_and(|operands| operands.contains(&node))
    {
        node = parent;
    }
    node
}

/// The operands of the whole arithmetic, from left to right.
fn leaves(tree: &Tree, node: NodeId) -> Vec<NodeId> {
    match typed_operands(tree.body.kind(node)) {
        Some(operands) => operands.into_iter().flat_map(|it| leaves(tree, it)).collect(),
        None => vec![node],
    }
}

/// Traits cannot be called there.
fn is_const(tree: &Tree, node: NodeId) -> bool {
    let item = tree.function.function.item;
    let has_keyword = |start, end| {
        tree.text(crate::Span { start, end }).split_whitespace().any(|word| word == "const")
    };
    let is_constant = |it: NodeId| match tree.body.kind(it) {
        Kind::Let { value: Some(value), .. } => {
            has_keyword(tree.body.span(it).start, tree.body.span(*value).start)
        }
        _ => false,
    };
    has_keyword(item.span.start, item.name_span.start) || tree.ancestors(node).any(is_constant)
}
