//! Edits that widen a product's factors or a Rust field.

use super::Facts;
use super::eval::Analysis;
use super::eval::drafts::ProductDraft;
use super::references::may_be_reference;
use super::value::{DecidedBy, Decision};
use super::width::Width;
use crate::ir::{BinaryOp, Body, Kind, NodeId, UnaryOp};
use crate::library::numbers::spell;
use crate::report::Edit;
use crate::{Language, Span};

/// What a search of the text costs, beside one of the nodes.
const BYTES_PER_STEP: usize = 256;

/// Only where the product itself is converted at once, so that no other type changes.
pub(super) fn widen_factors(
    facts: &Facts,
    function: &Analysis,
    product: &ProductDraft,
) -> Option<Vec<Edit>> {
    let (body, text) = (function.body, facts.query.text);
    let (widened, wide) = product.widened?;
    let parent = parent_of(body, product.node);
    let is_direct = widened == product.node || parent == Some(widened);
    let is_rounded_or_shifted =
        !matches!(body.kind(product.node), Kind::Binary { op: BinaryOp::Mul, .. });
    if !is_direct || is_rounded_or_shifted {
        return None;
    }
    match (facts.language(), body.kind(widened)) {
        // Two negative factors would overflow an unsigned type.
        (Language::Rust, Kind::Cast { ty, .. })
            if product.width.is_unsigned() || !wide.is_unsigned() =>
        {
            let wide = text.get(ty.span.range())?;
            let mut factors = Vec::new();
            rust_factors(body, product.node, &mut factors);
            if factors.iter().any(|&factor| may_be_reference(&facts.query, function, factor)) {
                return None;
            }
            let factors: Vec<_> = factors
                .into_iter()
                .map(|factor| rust_cast(body, text, factor, wide))
                .collect::<Option<_>>()?;
            let has_comment = text.get(body.span(widened).range())?.matches('/').count()
                != factors.concat().matches('/').count();
            let product = factors.join(" * ");
            let is_operand = parent_of(body, widened).is_some_and(|parent| {
                matches!(body.kind(parent), Kind::Binary { .. } | Kind::Cast { .. })
            });
            (!has_comment).then(|| {
                vec![Edit {
                    span: body.span(widened),
                    text: if is_operand { format!("({product})") } else { product },
                }]
            })
        }
        (Language::Cpp, _) if facts.query.fix_effort.spend(text.len() / BYTES_PER_STEP) => {
            // These need no header, which a fixed-width name would.
            let wide = match (product.width.is_unsigned(), text.contains("int64_t")) {
                (false, true) => "int64_t",
                (true, true) => "uint64_t",
                (false, false) => "long long",
                (true, false) => "unsigned long long",
            };
            let mut edits = Vec::new();
            cast_first_factors(body, product.node, wide, &mut edits);
            Some(edits)
        }
        _ => None,
    }
}

fn parent_of(body: &Body, child: NodeId) -> Option<NodeId> {
    body.nodes().skip(child.index() + 1).find_map(|(id, node)| {
        let mut is_parent = false;
        node.kind.for_each_child(|each| is_parent |= each == child);
        is_parent.then_some(id)
    })
}

fn rust_factors(body: &Body, node: NodeId, factors: &mut Vec<NodeId>) {
    match *body.kind(node) {
        Kind::Binary { op: BinaryOp::Mul, left, right } => {
            [left, right].into_iter().for_each(|side| rust_factors(body, side, factors))
        }
        _ => factors.push(node),
    }
}

fn rust_cast(body: &Body, text: &str, node: NodeId, wide: &str) -> Option<String> {
    let written = text.get(body.span(node).range())?;
    Some(match body.kind(node) {
        Kind::Int { suffix: None, .. } => written.into(),
        Kind::Path { .. }
        | Kind::Field { .. }
        | Kind::Index { .. }
        | Kind::Call { .. }
        | Kind::Cast { .. }
        | Kind::Int { .. }
        | Kind::Unary { .. } => format!("{written} as {wide}"),
        _ => format!("({written}) as {wide}"),
    })
}

/// Casts the first factor of each innermost product, so that `(row * width + column) * depth` is
/// wide throughout. Returns whether the node is now wide.
fn cast_first_factors(body: &Body, node: NodeId, wide: &str, edits: &mut Vec<Edit>) -> bool {
    let Kind::Binary { op: op @ (BinaryOp::Mul | BinaryOp::Add | BinaryOp::Sub), left, right } =
        *body.kind(node)
    else {
        return false;
    };
    let is_left_wide = cast_first_factors(body, left, wide, edits);
    if op == BinaryOp::Mul && !is_left_wide {
        let start = body.span(node).start;
        edits.push(Edit { span: Span { start, end: start }, text: format!("({wide})") });
    }
    cast_first_factors(body, right, wide, edits) || is_left_wide || op == BinaryOp::Mul
}

/// Widens a private field with its casts and uses. `None` unless every use is understood.
pub(super) fn widen_rust_field(
    facts: &Facts,
    field: &Decision,
    narrow: Width,
) -> Option<Vec<Edit>> {
    let (module, text) = (field.file.module, facts.query.text);
    if facts.language() != Language::Rust
        || field.by != DecidedBy::Field
        || !field.file.is_checked()
        || narrow.is_float()
        || !facts.query.fix_effort.spend(text.len() / BYTES_PER_STEP)
    {
        return None;
    }
    let narrow_name = spell(Language::Rust, None, narrow);
    let wide = if narrow.is_unsigned() { "u64" } else { "i64" };
    let mut namesakes = module
        .records
        .iter()
        .flat_map(|record| &record.fields)
        .filter(|other| other.name == field.name);
    let (declaration, is_alone) = (namesakes.next()?, namesakes.next().is_none());
    // A module in another file may use a private field of its parent.
    let has_submodules = module
        .imports
        .iter()
        .any(|import| import.path.strip_prefix("self.").is_some_and(|rest| !rest.contains('.')));
    let is_plain =
        declaration.ty.as_ref()?.span == field.span && text.get(field.span.range())? == narrow_name;
    let is_private = !declaration.is_public
        && !text[..declaration.span.start as usize].trim_end().ends_with(')');
    if !is_alone || !is_plain || !is_private || has_submodules {
        return None;
    }
    let mut edits = vec![Edit { span: field.span, text: wide.into() }];
    let mut accesses = 0;
    for function in &facts.functions {
        let (body, item) = (function.body, function.function.item);
        facts.query.fix_effort.spend(body.len()).then_some(())?;
        let is_const =
            text.get(item.span.start as usize..item.name_span.start as usize)?.contains("const ");
        let is_field = |node: NodeId| match body.kind(node) {
            Kind::Field { name, .. } => name == field.name,
            _ => false,
        };
        let mut follow = |other: NodeId| -> Option<()> {
            let span = body.span(other);
            let written = text.get(span.range())?;
            match body.kind(other) {
                _ if is_field(other) => {}
                Kind::Int { suffix: None, .. } => {}
                Kind::Cast { ty, .. } if ty.name() == Some(&narrow_name) => {
                    edits.push(Edit { span: ty.span, text: wide.into() })
                }
                // `From` takes no reference, infers no type, and is not `const`.
                Kind::Call { .. } | Kind::Unary { op: UnaryOp::Propagate, .. } => return None,
                _ if is_const || may_be_reference(&facts.query, function, other) => return None,
                _ => edits.push(Edit { span, text: format!("{wide}::from({written})") }),
            }
            Some(())
        };
        for (id, node) in body.nodes() {
            if let Kind::Construct { fields, .. } = &node.kind {
                for init in fields.iter().filter(|init| init.name.as_deref() == Some(field.name)) {
                    // The shorthand `T { name }` has no room for a conversion.
                    (text.get(body.span(init.value).range())? != field.name).then_some(())?;
                    follow(init.value)?;
                }
            }
            if !is_field(id) {
                continue;
            }
            accesses += 1;
            match *body.kind(parent_of(body, id)?) {
                Kind::Assign { target, value, .. } if target == id => follow(value)?,
                Kind::Assign { target, .. } if is_field(target) => {}
                Kind::Binary {
                    op:
                        BinaryOp::Eq
                        | BinaryOp::Ne
                        | BinaryOp::Lt
                        | BinaryOp::Le
                        | BinaryOp::Gt
                        | BinaryOp::Ge,
                    left,
                    right,
                } => {
                    follow(if left == id { right } else { left })?;
                }
                Kind::Cast { .. } => {}
                _ => return None,
            }
        }
    }
    // Uses in macros that did not parse, and in patterns, are not in the IR.
    let mentions = text.match_indices(field.name).filter(|(at, _)| {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        text[..*at].ends_with('.') && !text[at + field.name.len()..].starts_with(is_word)
    });
    let is_destructured = facts.functions.iter().any(|function| {
        function.bindings.iter().any(|(_, value)| {
            value
                .decided
                .is_some_and(|decided| decided.span == field.span && decided.file.is_checked())
        })
    });
    (mentions.count() == accesses && !is_destructured).then_some(edits)
}
