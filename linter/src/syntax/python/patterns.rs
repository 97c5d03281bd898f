//! The targets of `for` and `with`, and the patterns of `match`.

use compact_str::ToCompactString;
use ruff_python_ast::{self as ast, Expr, Singleton};
use ruff_text_size::Ranged;

use super::types::dotted_name;
use super::{Lowering, span_of};
use crate::ir::{Kind, Name, NodeId, Pattern};

impl Lowering<'_> {
    pub(super) fn binding(&self, name: impl Ranged) -> Pattern {
        Pattern::Bind { name: self.source(&name).into(), span: span_of(name) }
    }

    /// A target that is not made of names, such as `self.x`, binds nothing.
    pub(super) fn target(&mut self, node: &Expr) -> Pattern {
        match node {
            Expr::Name(name) => self.binding(name),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let parts = self.below(|this| elts.iter().map(|it| this.target(it)).collect());
                parts.map_or(Pattern::Wildcard, Pattern::Tuple)
            }
            _ => Pattern::Wildcard,
        }
    }

    pub(super) fn case_pattern(&mut self, node: &ast::Pattern) -> Pattern {
        self.below(|this| this.unguarded_pattern(node)).unwrap_or(Pattern::Wildcard)
    }

    fn case_patterns(&mut self, nodes: &[ast::Pattern]) -> Vec<Pattern> {
        nodes.iter().map(|node| self.case_pattern(node)).collect()
    }

    fn unguarded_pattern(&mut self, node: &ast::Pattern) -> Pattern {
        use ast::Pattern::*;
        match node {
            MatchValue(it) => match dotted_name(&it.value) {
                Some(name) => refutable(name),
                None => exactly(self.expression(&it.value)),
            },
            MatchSingleton(it) => match it.value {
                Singleton::None => refutable("None".into()),
                truth => exactly(self.push(Kind::Bool(truth == Singleton::True), it)),
            },
            MatchOr(it) => Pattern::Either(self.case_patterns(&it.patterns)),
            MatchSequence(it) => Pattern::Tuple(self.case_patterns(&it.patterns)),
            MatchAs(ast::PatternMatchAs { name: None, .. }) => Pattern::Wildcard,
            MatchAs(ast::PatternMatchAs { name: Some(name), pattern, .. }) => {
                match pattern.as_ref().map(|inner| self.case_pattern(inner)) {
                    Some(Pattern::Range { low, high, .. }) => {
                        let binding = Some((self.source(name).into(), span_of(name)));
                        Pattern::Range { low, high, binding }
                    }
                    _ => self.binding(name),
                }
            }
            MatchClass(it) => {
                let positions = (0_usize..).map(|position| position.to_compact_string());
                let mut fields: Vec<_> =
                    positions.zip(self.case_patterns(&it.arguments.patterns)).collect();
                for keyword in &it.arguments.keywords {
                    fields
                        .push((keyword.attr.as_str().into(), self.case_pattern(&keyword.pattern)));
                }
                Pattern::Variant { name: dotted_name(&it.cls).unwrap_or_default(), fields }
            }
            MatchMapping(_) | MatchStar(_) => refutable(Name::default()),
        }
    }
}

fn exactly(value: NodeId) -> Pattern {
    Pattern::Range { low: Some(value), high: Some(value), binding: None }
}

/// A constant, `None`, or a shape that the IR has no form for: each may fail to match.
fn refutable(name: Name) -> Pattern {
    Pattern::Variant { name, fields: Vec::new() }
}
