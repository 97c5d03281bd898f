//! Annotations.

use super::grammar::{GRAMMAR, Node, Slot, Syntax, dotted_name, first_named};
use crate::ir::{Span, Type, TypeKind};
use crate::library::words::last_segment;

/// A longer string is prose, not a type, and is not worth a parse.
const LONGEST_QUOTED_TYPE: usize = 200;

/// `Optional[T]`, `T | None`, `Final[T]` and their kin are `T`. A union of several types is unknown.
pub(super) fn annotation(node: Node) -> Type {
    lower(node, 0)
}

/// `offset` is where the tree's text starts in the file: a quoted type has a tree of its own.
fn lower(node: Node, offset: u32) -> Type {
    let span = Span { start: node.span().start + offset, end: node.span().end + offset };
    if let Some(name) = dotted_name(node) {
        return Type::named(&name, span);
    }
    let known = match node.kind() {
        Syntax::Type | Syntax::Parenthesized => first_named(node).map(|only| lower(only, offset)),
        Syntax::None => Some(Type::named("None", span)),
        Syntax::String => quoted(node, offset),
        Syntax::UnionType => sole_member(node.named_children(), offset),
        Syntax::Binary if node.field(Slot::Operator).is_some_and(|op| op.text() == "|") => {
            sole_member(node.named_children(), offset)
        }
        Syntax::GenericType | Syntax::Subscript => generic(node, span, offset),
        _ => None,
    };
    known.unwrap_or(Type { kind: TypeKind::Unknown, span })
}

fn quoted(string: Node, offset: u32) -> Option<Type> {
    let content = string.child(Syntax::StringContent)?;
    let text = Some(content.text()).filter(|text| text.len() <= LONGEST_QUOTED_TYPE)?;
    let tree = GRAMMAR.parse(text).ok().filter(|tree| !tree.root().has_error())?;
    let expression = first_named(tree.root().child(Syntax::ExpressionStatement)?)?;
    Some(lower(expression, offset + content.span().start))
}

fn sole_member<'t>(members: impl Iterator<Item = Node<'t>>, offset: u32) -> Option<Type> {
    let mut types = members.map(|node| lower(node, offset)).filter(|ty| ty.name() != Some("None"));
    types.next().filter(|_| types.next().is_none())
}

fn generic(node: Node, span: Span, offset: u32) -> Option<Type> {
    let name = dotted_name(first_named(node)?)?;
    let args: Vec<Node> = match node.child(Syntax::TypeParameter) {
        Some(list) => list.named_children().collect(),
        None => node.fields(Slot::Subscript).collect(),
    };
    let all = || args.iter().map(|&arg| lower(arg, offset)).collect();
    let first = *args.first()?;
    let is_open = args.iter().any(|arg| arg.text() == "...");
    let kind = match last_segment(&name) {
        "Optional" | "Final" | "ClassVar" | "Annotated" => return Some(lower(first, offset)),
        "Union" => return sole_member(args.iter().copied(), offset),
        "tuple" | "Tuple" if is_open => TypeKind::Sequence(Box::new(lower(first, offset))),
        "tuple" | "Tuple" => TypeKind::Tuple(all()),
        _ => TypeKind::Named { name, args: all() },
    };
    Some(Type { kind, span })
}
