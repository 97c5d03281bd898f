//! The targets of `for` and `with`, and the patterns of `match`.

use compact_str::ToCompactString;

use super::Lowering;
use super::grammar::{Node, Syntax, dotted_name, first_named};
use crate::ir::{Kind, Pattern, UnaryOp};

/// A target that is not made of names, such as `self.x`, binds nothing.
pub(super) fn target(node: Node) -> Pattern {
    match node.kind() {
        Syntax::Identifier => Pattern::Bind { name: node.text().into(), span: node.span() },
        Syntax::Parenthesized => first_named(node).map_or(Pattern::Wildcard, target),
        Syntax::PatternList
        | Syntax::TuplePattern
        | Syntax::ListPattern
        | Syntax::Tuple
        | Syntax::List => Pattern::Tuple(node.named_children().map(target).collect()),
        _ => Pattern::Wildcard,
    }
}

impl Lowering {
    pub(super) fn case_pattern(&mut self, node: Node) -> Pattern {
        match node.kind() {
            Syntax::CasePattern | Syntax::KeywordPattern => match node.children().last() {
                Some(last) => self.signed_pattern(node.children().any(|c| c.text() == "-"), last),
                None => Pattern::Wildcard,
            },
            Syntax::UnionPattern => {
                let mut choices = Vec::new();
                let mut is_negative = false;
                for child in node.children() {
                    if child.is_named() || child.text() == "_" {
                        choices.push(self.signed_pattern(is_negative, child));
                    }
                    is_negative = child.text() == "-";
                }
                Pattern::Either(choices)
            }
            Syntax::AsPattern => {
                let name = node.named_children().last().unwrap_or(node);
                match first_named(node).map(|inner| self.case_pattern(inner)) {
                    Some(Pattern::Range { low, high, .. }) => {
                        let binding = Some((name.text().into(), name.span()));
                        Pattern::Range { low, high, binding }
                    }
                    _ => target(name),
                }
            }
            Syntax::TuplePattern | Syntax::ListPattern => {
                Pattern::Tuple(node.named_children().map(|item| self.case_pattern(item)).collect())
            }
            Syntax::ClassPattern => self.class_pattern(node),
            Syntax::DottedName if !node.text().contains('.') => {
                first_named(node).map_or(Pattern::Wildcard, target)
            }
            Syntax::Integer | Syntax::Float | Syntax::String | Syntax::True | Syntax::False => {
                let value = Some(self.expression(node));
                Pattern::Range { low: value, high: value, binding: None }
            }
            _ if node.text() == "_" => Pattern::Wildcard,
            // A constant, `None`, or a shape that the IR has no form for: each may fail to match.
            _ => Pattern::Variant {
                name: dotted_name(node).unwrap_or_else(|| match node.kind() {
                    Syntax::None => "None".into(),
                    _ => "".into(),
                }),
                fields: Vec::new(),
            },
        }
    }

    /// The grammar leaves a number's sign beside it, in no node of their own.
    fn signed_pattern(&mut self, is_negative: bool, node: Node) -> Pattern {
        if !is_negative {
            return self.case_pattern(node);
        }
        let operand = self.expression(node);
        let value = Some(self.push(Kind::Unary { op: UnaryOp::Negate, operand }, node));
        Pattern::Range { low: value, high: value, binding: None }
    }

    fn class_pattern(&mut self, node: Node) -> Pattern {
        let mut parts = node.named_children();
        let name = parts.next().and_then(dotted_name).unwrap_or_default();
        let fields = parts.enumerate().map(|(position, part)| {
            let keyword = part.child(Syntax::KeywordPattern).and_then(first_named);
            let field = keyword.map_or(position.to_compact_string(), |name| name.text().into());
            (field, self.case_pattern(part))
        });
        Pattern::Variant { name, fields: fields.collect() }
    }
}
