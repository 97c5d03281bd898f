//! Annotations.

use ruff_python_ast::{self as ast, Expr, Operator};
use ruff_python_parser::parse_string_annotation;

use super::{Lowering, span_of};
use crate::ir::{Name, Type, TypeKind};
use crate::library::words::last_segment;

/// A longer string is prose, not a type, and is not worth a parse.
const LONGEST_QUOTED_TYPE: usize = 200;

impl Lowering<'_> {
    /// `Optional[T]`, `T | None`, `Final[T]` and their kin are `T`. A union of several types is unknown.
    pub(super) fn annotation(&mut self, node: &Expr) -> Type {
        let span = span_of(node);
        let known = self.below(|this| match node {
            Expr::NoneLiteral(_) => Some(Type::named("None", span)),
            Expr::StringLiteral(it) => this.quoted(it.as_single_part_string()?),
            Expr::BinOp(it) if it.op == Operator::BitOr => {
                this.sole_member([&*it.left, &*it.right])
            }
            Expr::Subscript(it) => this.generic(it),
            Expr::Call(it) if last_segment(&dotted_name(&it.func)?) == "pointer_type" => {
                let held = this.annotation(it.arguments.args.first()?);
                Some(Type { kind: TypeKind::Pointer(Box::new(held)), span })
            }
            _ => Some(Type::named(&dotted_name(node)?, span)),
        });
        known.flatten().unwrap_or(Type { kind: TypeKind::Unknown, span })
    }

    fn quoted(&mut self, string: &ast::StringLiteral) -> Option<Type> {
        let is_short = string.value.len() <= LONGEST_QUOTED_TYPE;
        let parsed = is_short.then(|| parse_string_annotation(self.text, string))?.ok()?;
        Some(self.annotation(parsed.expr()))
    }

    fn sole_member<'e>(&mut self, members: impl IntoIterator<Item = &'e Expr>) -> Option<Type> {
        let types = members.into_iter().map(|node| self.annotation(node));
        let mut types = types.filter(|ty| ty.name() != Some("None"));
        types.next().filter(|_| types.next().is_none())
    }

    fn generic(&mut self, node: &ast::ExprSubscript) -> Option<Type> {
        let name = dotted_name(&node.value)?;
        let args = match &*node.slice {
            Expr::Tuple(tuple) if !tuple.parenthesized => &tuple.elts[..],
            only => std::slice::from_ref(only),
        };
        let first = args.first()?;
        let is_open = args.iter().any(Expr::is_ellipsis_literal_expr);
        let all = |this: &mut Self| args.iter().map(|arg| this.annotation(arg)).collect();
        let kind = match last_segment(&name) {
            "Optional" | "Final" | "ClassVar" | "Annotated" => return Some(self.annotation(first)),
            "Union" => return self.sole_member(args),
            "tuple" | "Tuple" if is_open => TypeKind::Sequence(Box::new(self.annotation(first))),
            "tuple" | "Tuple" => TypeKind::Tuple(all(self)),
            _ => TypeKind::Named { name, args: all(self) },
        };
        Some(Type { kind, span: span_of(node) })
    }
}

/// `a.b.c`, if the node is nothing but names and dots.
pub(super) fn dotted_name(mut node: &Expr) -> Option<Name> {
    let mut attributes = Vec::new();
    while let Expr::Attribute(it) = node {
        attributes.push(it.attr.as_str());
        node = &it.value;
    }
    let head = Name::from(node.as_name_expr()?.id.as_str());
    Some(attributes.into_iter().rev().fold(head, |name, attribute| name + "." + attribute))
}
