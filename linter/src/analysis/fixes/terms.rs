//! The fewest edits that make every term of some C++ or Triton arithmetic wide.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::spread::{Level, Spread};
use super::tree::Tree;
use super::{Remedy, is_arithmetic, triton};
use crate::Span;
use crate::analysis::candidates::{Candidate, Step};
use crate::domain::Width;
use crate::ir::{BinaryOp, Kind, NodeId};
use crate::report::Edit;

/// How many of a kernel's indices are tried as the place for a cast.
const MAX_INDICES: usize = 12;
/// Triton's largest tile. A factor that is proved no larger numbers lanes, not rows.
const TILE: i128 = 1 << 20;

/// A node that has to be computed, or kept, in 64 bits.
type Term = (NodeId, Step);

pub(super) fn widen<'a>(tree: &Tree<'_, 'a>, sites: &[&Candidate<'a>]) -> Option<Remedy> {
    let is_device = sites.iter().any(|site| site.is_device);
    let is_unsigned = |site: &&Candidate| site.width().is_unsigned();
    // On the host, a signed product in an unsigned type would change with a negative factor.
    let wide = if !is_device && sites.iter().all(is_unsigned) { Width::U64 } else { Width::I64 };
    let pointers = match tree.query.dialect.is_dynamic {
        true => triton::pointers(tree.function),
        false => FxHashSet::default(),
    };
    let (terms, mut start) = (terms(tree, sites, is_device)?, Spread::new(tree, &pointers, wide));
    let mut best = completed(start.clone(), &terms)?;
    // An index that several terms share is better widened once, where it is made.
    let mut indices = if is_device { indices(tree, &terms) } else { Vec::new() };
    while best.cost() > 1 {
        let trials = indices.iter().enumerate().filter_map(|(at, index)| {
            let start = with_wide_index(start.clone(), *index)?;
            Some((at, completed(start.clone(), &terms)?, start))
        });
        let cheapest = trials.min_by_key(|(_, plan, _)| plan.cost());
        let Some((at, plan, next)) = cheapest.filter(|it| it.1.cost() < best.cost()) else { break };
        (best, start) = (plan, next);
        indices.remove(at);
    }
    let edits = if best.is_triton() { best.edits_in_triton()? } else { best.edits_in_cpp()? };
    let changes_types =
        !best.retyped.is_empty() || !best.variables.is_empty() || !best.parameters.is_empty();
    let remedy = if changes_types { Remedy::Types } else { Remedy::Operands };
    (!edits.is_empty()).then(|| remedy(edits))
}

/// The sites, and the other narrow products of their sums or offsets, in the order of evaluation.
fn terms<'a>(
    tree: &Tree<'_, 'a>,
    sites: &[&Candidate<'a>],
    is_device: bool,
) -> Option<BTreeSet<Term>> {
    let mut terms: BTreeSet<_> =
        sites.iter().map(|site| Some((site.node?.1, site.step))).collect::<Option<_>>()?;
    let sums: FxHashSet<_> = terms.iter().map(|(node, _)| whole_sum(tree, *node)).collect();
    let addresses = sites.iter().flat_map(|site| site.uses().addresses);
    let tensors: FxHashSet<_> = addresses.map(|it| it.tensor).filter(|_| is_device).collect();
    for other in &tree.function.notes.candidates {
        let Some((_, node)) = other.node.filter(|it| std::ptr::eq(it.0, tree.body)) else {
            continue;
        };
        let is_beside = sums.contains(&whole_sum(tree, node))
            || other.uses().addresses.iter().any(|it| tensors.contains(it.tensor));
        let is_product = other.step == Step::Product && other.result.is_narrow();
        if is_beside
            && is_product
            && !bounds_a_loop(tree, node)
            && (!is_device || large_factors(tree, node) > 1)
        {
            terms.insert((node, Step::Product));
        }
    }
    Some(terms)
}

/// The arithmetic that the node is an operand of, through the arms of `?:`.
fn whole_sum(tree: &Tree, node: NodeId) -> NodeId {
    use BinaryOp::{Add, Mul, Shl, Sub};
    let joins = |parent: &NodeId| match *tree.body.kind(*parent) {
        Kind::If { then, .. } => !matches!(tree.body.kind(then), Kind::Block { .. }),
        ref kind => matches!(kind, Kind::Binary { op: Add | Sub | Mul | Shl, .. }),
    };
    tree.ancestors(node).take_while(joins).last().unwrap_or(node)
}

/// The end of a loop macro is compared with its counter, and is no term of it.
fn bounds_a_loop(tree: &Tree, node: NodeId) -> bool {
    let call = tree.parent(whole_sum(tree, node)).filter(|_| !tree.query.dialect.is_dynamic);
    let head = call.and_then(|call| tree.parent(call)).map(|it| tree.body.kind(it));
    matches!(head, Some(Kind::ForEach { items, .. }) if Some(*items) == call)
}

fn large_factors(tree: &Tree, node: NodeId) -> usize {
    match *tree.body.kind(node) {
        Kind::Binary { op: BinaryOp::Mul, left, right } => {
            large_factors(tree, left) + large_factors(tree, right)
        }
        _ => usize::from(!is_small(tree, node)),
    }
}

fn is_small(tree: &Tree, node: NodeId) -> bool {
    let value = tree.value(node);
    value.is_constant() || value.range.high <= TILE || triton::is_constexpr(tree, node)
}

/// Casts an operand of each term that is still narrow.
fn completed<'t, 'a>(mut plan: Spread<'t, 'a>, terms: &BTreeSet<Term>) -> Option<Spread<'t, 'a>> {
    let tree = plan.tree;
    // What a loop carries is wide before any of the loop's arithmetic.
    let (arithmetic, kept): (Vec<Term>, Vec<Term>) =
        terms.iter().partition(|(_, step)| is_arithmetic(*step));
    for (node, step) in kept.into_iter().chain(arithmetic) {
        match (tree.body.kind(node), step) {
            (Kind::Binary { .. }, Step::Product | Step::Sum) => {
                if !plan.is_wide(node) {
                    plan.cast(operand_to_cast(tree, node)?);
                }
                plan.mark(node, Level::Needed);
            }
            (Kind::Assign { target, .. }, _) if plan.is_triton() => {
                let variable = &tree.variables[tree.variable(*target)?];
                (variable.definitions.len() > 1).then_some(())?;
                plan.write(*target, Level::Needed)?
            }
            (Kind::Assign { target, .. }, _) => {
                plan.retype(tree.variable(*target)?, Level::Needed)?
            }
            (Kind::Cast { value, .. }, Step::Narrowing)
                if is_signed_integer(tree, node, *value) =>
            {
                plan.retyped.insert(node);
                plan.mark(node, Level::Needed);
            }
            (kind, Step::Narrowing) if !plan.is_triton() && !matches!(kind, Kind::Cast { .. }) => {
                let declaration = tree.parent(node).filter(|it| tree.initial(*it) == Some(node))?;
                // `int(x)` and `int32_t(x)` narrow by themselves.
                (!tree.value(node).is_narrow()).then_some(())?;
                plan.retype(tree.variable(declaration)?, Level::Needed)?
            }
            _ => return None,
        }
        plan.follow()?;
    }
    plan.finish()
}

/// A cast to an unsigned type may be there to fold negative numbers away.
fn is_signed_integer(tree: &Tree, cast: NodeId, operand: NodeId) -> bool {
    tree.value(cast).width == Some(Width::I32)
        && tree.value(operand).width.is_some_and(Width::is_wide)
}

/// In `(row * width + column) * depth`, it is `row`: the innermost index, or else the first operand.
fn operand_to_cast(tree: &Tree, node: NodeId) -> Option<NodeId> {
    use BinaryOp::{Add, Mul, Shl, Sub};
    let is_device = tree.query.runs_on_device(tree.function.function);
    let merit = |side: NodeId| {
        let value = tree.value(side);
        let is_sure = value.is_narrow() && value.doubt.is_none();
        let is_variable = !value.is_constant() && !triton::is_constexpr(tree, side);
        match is_device {
            true => (is_variable, value.is_index() && !is_small(tree, side), value.is_index()),
            // What is not known to be an integer may be a float.
            false => (is_sure, is_variable, false),
        }
    };
    let mut operand = node;
    while let Kind::Binary { op: op @ (Add | Sub | Mul | Shl), left, right } =
        *tree.body.kind(operand)
    {
        operand = if op != Shl && merit(right) > merit(left) { right } else { left };
    }
    (operand != node && (is_device || merit(operand).0)).then_some(operand)
}

/// The variables with one definition that number the rows of these terms, and those they come from.
fn indices(tree: &Tree, terms: &BTreeSet<Term>) -> Vec<usize> {
    let mut expressions: Vec<_> = terms.iter().rev().map(|(node, _)| *node).collect();
    let (mut seen, mut indices) = (FxHashSet::default(), Vec::new());
    while let Some(expression) = expressions.pop() {
        tree.body.any(expression, &mut |node| {
            let Some(index) = tree.variable(node).filter(|it| seen.insert(*it)) else {
                return false;
            };
            let (variable, value) = (&tree.variables[index], tree.value(node));
            if let ([definition], false) = (&variable.definitions[..], variable.is_parameter) {
                expressions.extend(tree.initial(*definition));
                if value.is_narrow() && value.is_index() && !is_small(tree, node) {
                    indices.push(index);
                }
            }
            false
        });
    }
    indices.truncate(MAX_INDICES);
    indices
}

fn with_wide_index<'t, 'a>(mut plan: Spread<'t, 'a>, index: usize) -> Option<Spread<'t, 'a>> {
    let (body, definition) = (plan.tree.body, *plan.tree.variables[index].definitions.first()?);
    let initial = match body.kind(definition) {
        // A range counts in the widest type of its arguments.
        Kind::ForEach { items, .. } => match body.kind(*items) {
            Kind::Call { args, .. } if plan.is_triton() => args.first()?.value,
            _ => return None,
        },
        _ => plan.tree.initial(definition)?,
    };
    match plan.is_triton() {
        true => plan.cast(operand_to_cast(plan.tree, initial).unwrap_or(initial)),
        false => plan.retype(index, Level::Wide)?,
    }
    plan.follow()?;
    Some(plan)
}

/// Leaves room for edits inside the node.
pub(super) fn wrapped(tree: &Tree, node: NodeId, open: &str, close: &str) -> Vec<Edit> {
    let span = tree.body.span(node);
    if matches!(tree.body.kind(node), Kind::Path { .. } | Kind::Int { .. }) {
        return vec![Edit { span, text: [open, tree.text(span), close].concat() }];
    }
    let insertions = [(span.start, open), (span.end, close)].into_iter();
    let edit =
        |(at, text): (u32, &str)| Edit { span: Span { start: at, end: at }, text: text.into() };
    insertions.filter(|(_, text)| !text.is_empty()).map(edit).collect()
}
