//! Expressions.

use ruff_python_ast::{
    self as ast, ArgOrKeyword, BoolOp, CmpOp, Comprehension, Expr, Number, Operator, StringLike,
};
use ruff_text_size::Ranged;

use super::literals::{integer, string};
use super::{Lowering, span_of};
use crate::ir::{Arg, BinaryOp, Kind, NodeId, Pattern, Span, UnaryOp};

/// The middle of `a < b < c` is lowered twice only up to this many nodes. Without a limit, chains
/// inside chains would grow exponentially.
const LARGEST_REPEATED_OPERAND: usize = 16;

const NOTHING: Kind = Kind::Opaque(Vec::new());

impl Lowering<'_> {
    pub(super) fn expression(&mut self, node: &Expr) -> NodeId {
        self.below(|this| this.unguarded(node)).unwrap_or_else(|| self.push(NOTHING, node))
    }

    pub(super) fn expressions(&mut self, nodes: &[Expr]) -> Vec<NodeId> {
        nodes.iter().map(|node| self.expression(node)).collect()
    }

    pub(super) fn optional(&mut self, node: &Option<Box<Expr>>) -> Option<NodeId> {
        node.as_ref().map(|node| self.expression(node))
    }

    fn unguarded(&mut self, node: &Expr) -> NodeId {
        let kind = match node {
            Expr::Name(name) => {
                let is_receiver = self.scope.receiver.as_deref() == Some(self.source(name));
                let name = if is_receiver { "self" } else { self.source(name) };
                Kind::Path { name: name.into(), generics: Vec::new() }
            }
            Expr::Attribute(it) => Kind::Field {
                base: self.expression(&it.value),
                name: self.source(&it.attr).into(),
                generics: Vec::new(),
            },
            Expr::Call(call) => self.call(call),
            Expr::Subscript(it) => {
                Kind::Index { base: self.expression(&it.value), index: self.expression(&it.slice) }
            }
            Expr::NumberLiteral(it) => match it.value {
                Number::Int(_) => integer(self.source(it)).unwrap_or(NOTHING),
                Number::Float(value) => Kind::Float(value),
                Number::Complex { .. } => NOTHING,
            },
            Expr::BooleanLiteral(it) => Kind::Bool(it.value),
            Expr::NoneLiteral(_) => Kind::Null,
            Expr::StringLiteral(it) => Kind::Str(string(StringLike::from(it), self.text)),
            Expr::BytesLiteral(it) => Kind::Str(string(StringLike::from(it), self.text)),
            Expr::FString(it) => Kind::Str(string(StringLike::from(it), self.text)),
            Expr::TString(it) => Kind::Str(string(StringLike::from(it), self.text)),
            Expr::BinOp(it) => {
                let (left, right) = (self.expression(&it.left), self.expression(&it.right));
                Kind::Binary { op: binary_op(it.op), left, right }
            }
            Expr::BoolOp(it) => return self.connective(it),
            Expr::Compare(it) => return self.comparison(it),
            Expr::UnaryOp(it) => match it.op {
                ast::UnaryOp::USub => self.unary(UnaryOp::Negate, &it.operand),
                ast::UnaryOp::Invert => self.unary(UnaryOp::Invert, &it.operand),
                ast::UnaryOp::Not => self.unary(UnaryOp::Not, &it.operand),
                ast::UnaryOp::UAdd => return self.expression(&it.operand),
            },
            Expr::Await(it) => self.unary(UnaryOp::Await, &it.value),
            Expr::Named(it) => {
                let value = self.expression(&it.value);
                Kind::Assign { op: None, target: self.expression(&it.target), value }
            }
            Expr::If(it) => {
                let (condition, then) = (self.expression(&it.test), self.expression(&it.body));
                Kind::If { condition, then, otherwise: Some(self.expression(&it.orelse)) }
            }
            // The step is dropped.
            Expr::Slice(it) => {
                let (start, end) = (self.optional(&it.lower), self.optional(&it.upper));
                Kind::Range { start, end, inclusive: false }
            }
            Expr::List(it) if it.ctx.is_store() => Kind::Tuple(self.expressions(&it.elts)),
            Expr::Tuple(it) => Kind::Tuple(self.expressions(&it.elts)),
            Expr::List(it) => Kind::List(self.expressions(&it.elts)),
            Expr::Set(it) => Kind::List(self.expressions(&it.elts)),
            Expr::Dict(it) => Kind::Dict(
                it.items.iter().map(|it| self.entry(it.key.as_ref(), &it.value)).collect(),
            ),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(generators, span_of(node), |this| this.expression(elt))
            }
            Expr::DictComp(it) => self.comprehension(&it.generators, span_of(node), |this| {
                let entry = this.entry(it.key.as_deref(), &it.value);
                let first = it.key.as_deref().unwrap_or(&it.value);
                this.push(Kind::Dict(vec![entry]), first.range().cover(it.value.range()))
            }),
            Expr::Lambda(it) => {
                let params = it.parameters.iter().flat_map(|all| all.iter());
                let pattern = |param: ast::AnyParameterRef| match param.is_variadic() {
                    true => Pattern::Wildcard,
                    false => self.binding(param.name()),
                };
                let params = params.map(|param| (pattern(param), None)).collect();
                Kind::Closure { params, body: self.expression(&it.body) }
            }
            Expr::Yield(it) => Kind::Yield(self.optional(&it.value)),
            Expr::YieldFrom(it) => Kind::Yield(Some(self.expression(&it.value))),
            Expr::Starred(it) => Kind::Opaque(vec![self.expression(&it.value)]),
            Expr::EllipsisLiteral(_) | Expr::IpyEscapeCommand(_) => NOTHING,
        };
        self.push(kind, node)
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Kind {
        Kind::Unary { op, operand: self.expression(operand) }
    }

    fn call(&mut self, call: &ast::ExprCall) -> Kind {
        let callee = self.expression(&call.func);
        let mut args = Vec::with_capacity(call.arguments.len());
        for argument in call.arguments.iter_source_order() {
            let (name, value) = match argument {
                ArgOrKeyword::Keyword(it) => (it.arg.as_ref(), &it.value),
                ArgOrKeyword::Arg(Expr::Starred(it)) => (None, &*it.value),
                ArgOrKeyword::Arg(value) => (None, value),
            };
            args.push(Arg {
                name: name.map(|name| self.source(name).into()),
                value: self.expression(value),
                is_spread: argument.is_variadic(),
            });
        }
        Kind::Call { callee, args }
    }

    /// `a and b and c` is `(a and b) and c`.
    fn connective(&mut self, node: &ast::ExprBoolOp) -> NodeId {
        let op = if node.op == BoolOp::And { BinaryOp::And } else { BinaryOp::Or };
        let (whole, mut chain) = (span_of(node), None);
        for operand in &node.values {
            let right = self.expression(operand);
            let span = Span { start: whole.start, end: self.with_parentheses(operand, whole).end };
            let link = |left| self.body.push(Kind::Binary { op, left, right }, span);
            chain = chain.map(link).or(Some(right));
        }
        chain.unwrap_or_else(|| self.push(NOTHING, node))
    }

    fn comparison(&mut self, node: &ast::ExprCompare) -> NodeId {
        let (whole, mut previous) = (span_of(node), &*node.left);
        let (mut chain, mut previous_nodes) = (None, 0);
        for (sign, next) in node.ops.iter().zip(&node.comparators) {
            let left = match previous_nodes > LARGEST_REPEATED_OPERAND {
                true => self.push(NOTHING, previous),
                false => self.expression(previous),
            };
            let right = self.expression(next);
            let span = match node.ops.len() {
                1 => whole,
                _ => self.with_parentheses(previous, whole).to(self.with_parentheses(next, whole)),
            };
            let op = comparison_op(*sign);
            let mut link = self.body.push(Kind::Binary { op, left, right }, span);
            if *sign == CmpOp::NotIn {
                link = self.body.push(Kind::Unary { op: UnaryOp::Not, operand: link }, span);
            }
            if let Some(left) = chain {
                let both = Kind::Binary { op: BinaryOp::And, left, right: link };
                link = self.body.push(both, self.body.span(left).to(span));
            }
            (chain, previous, previous_nodes) = (Some(link), next, right.index() - left.index());
        }
        chain.unwrap_or_else(|| self.expression(previous))
    }

    /// The span of an operand with the parentheses that are its own.
    pub(super) fn with_parentheses(&self, operand: &Expr, within: Span) -> Span {
        let mut span = span_of(operand);
        let part = |start: u32, end: u32| self.text.get(start as usize..end as usize);
        while let Some(before) = part(within.start, span.start)
            && let Some(before) = before.trim_ascii_end().strip_suffix('(')
            && let Some(after) = part(span.end, within.end)
            && let Some(after) = after.trim_ascii_start().strip_prefix(')')
        {
            let (start, end) =
                (within.start + before.len() as u32, within.end - after.len() as u32);
            span = Span { start, end };
        }
        span
    }

    fn entry(&mut self, key: Option<&Expr>, value: &Expr) -> (Option<NodeId>, NodeId) {
        (key.map(|key| self.expression(key)), self.expression(value))
    }

    fn comprehension(
        &mut self,
        generators: &[Comprehension],
        span: Span,
        element: impl FnOnce(&mut Self) -> NodeId,
    ) -> Kind {
        let mut clauses = Vec::new();
        for generator in generators {
            clauses.push((Some(self.target(&generator.target)), self.expression(&generator.iter)));
            clauses.extend(generator.ifs.iter().map(|test| (None, self.expression(test))));
        }
        let element = element(self);
        let element = self.body.push(Kind::Yield(Some(element)), self.body.span(element));
        Kind::Collect(clauses.into_iter().rev().fold(element, |body, (pattern, head)| {
            let kind = match pattern {
                Some(pattern) => Kind::ForEach { pattern, items: head, body, label: None },
                None => Kind::If { condition: head, then: body, otherwise: None },
            };
            self.body.push(kind, span)
        }))
    }
}

pub(super) fn binary_op(operator: Operator) -> BinaryOp {
    match operator {
        Operator::Add => BinaryOp::Add,
        Operator::Sub => BinaryOp::Sub,
        Operator::Mult => BinaryOp::Mul,
        Operator::FloorDiv => BinaryOp::Div,
        Operator::Div => BinaryOp::TrueDiv,
        Operator::Mod => BinaryOp::Rem,
        Operator::Pow => BinaryOp::Pow,
        Operator::MatMult => BinaryOp::MatMul,
        Operator::LShift => BinaryOp::Shl,
        Operator::RShift => BinaryOp::Shr,
        Operator::BitAnd => BinaryOp::BitAnd,
        Operator::BitOr => BinaryOp::BitOr,
        Operator::BitXor => BinaryOp::BitXor,
    }
}

fn comparison_op(sign: CmpOp) -> BinaryOp {
    match sign {
        CmpOp::Eq | CmpOp::Is => BinaryOp::Eq,
        CmpOp::NotEq | CmpOp::IsNot => BinaryOp::Ne,
        CmpOp::Lt => BinaryOp::Lt,
        CmpOp::LtE => BinaryOp::Le,
        CmpOp::Gt => BinaryOp::Gt,
        CmpOp::GtE => BinaryOp::Ge,
        CmpOp::In | CmpOp::NotIn => BinaryOp::In,
    }
}
