//! Expressions that compute a value. Control flow is in `control`.

use syn::{BinOp, Expr, Lit};

use super::{Lowered, Lowering, member_name, name};
use crate::ir::{Arg, BinaryOp, Kind, NodeId, Span, UnaryOp};

const MAX_STRING_BYTES: usize = 64;

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Lowered<NodeId> {
        self.nested(|this| this.unnested_expr(expr))
    }

    /// Also gives the span with any parentheses, which is what the parent's must cover.
    pub(super) fn operand(&mut self, expr: &Expr) -> Lowered<(NodeId, Span)> {
        let id = self.expr(expr)?;
        Ok(match expr {
            Expr::Paren(paren) => (id, self.span(paren.paren_token.span.join())),
            _ => (id, self.body.span(id)),
        })
    }

    pub(super) fn optional(&mut self, expr: Option<&Expr>) -> Lowered<Option<NodeId>> {
        expr.map(|expr| self.expr(expr)).transpose()
    }

    /// Lowers an operand that may be missing, and stretches `span` over it.
    pub(super) fn covered(
        &mut self,
        expr: Option<&Expr>,
        span: &mut Span,
    ) -> Lowered<Option<NodeId>> {
        let Some(expr) = expr else { return Ok(None) };
        let (id, outer) = self.operand(expr)?;
        *span = span.to(outer);
        Ok(Some(id))
    }

    pub(super) fn exprs<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expr>,
    ) -> Lowered<Vec<NodeId>> {
        all.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn unnested_expr(&mut self, expr: &Expr) -> Lowered<NodeId> {
        let (kind, span) = match expr {
            Expr::Paren(paren) => return self.expr(&paren.expr),
            Expr::Lit(literal) => return Ok(self.literal(&literal.lit)),
            Expr::Macro(call) => return self.macro_call(&call.mac),
            Expr::Path(path) => {
                let (name, generics, span) = self.path(path.qself.as_ref(), &path.path)?;
                (Kind::Path { name, generics }, span)
            }
            Expr::Field(field) => {
                let (base, start) = self.operand(&field.base)?;
                let end = self.span(match &field.member {
                    syn::Member::Named(ident) => ident.span(),
                    syn::Member::Unnamed(index) => index.span,
                });
                let name = member_name(&field.member);
                (Kind::Field { base, name, generics: Vec::new() }, start.to(end))
            }
            Expr::Index(element) => {
                let (base, start) = self.operand(&element.expr)?;
                let index = self.expr(&element.index)?;
                (
                    Kind::Index { base, index },
                    start.to(self.span(element.bracket_token.span.close())),
                )
            }
            Expr::Call(call) => {
                let callee = self.operand(&call.func)?;
                self.call(callee, &call.args, &call.paren_token)?
            }
            Expr::MethodCall(call) => {
                let callee = self.method(call)?;
                self.call(callee, &call.args, &call.paren_token)?
            }
            Expr::Unary(unary) => match &unary.op {
                syn::UnOp::Neg(minus) => self.unary(UnaryOp::Negate, minus.span, &unary.expr)?,
                syn::UnOp::Not(bang) => self.unary(UnaryOp::Not, bang.span, &unary.expr)?,
                syn::UnOp::Deref(star) => self.unary(UnaryOp::Deref, star.span, &unary.expr)?,
                _ => return self.opaque(expr),
            },
            Expr::Reference(syn::ExprReference { and_token, expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { and_token, expr, .. }) => {
                self.unary(UnaryOp::AddressOf, and_token.span, expr)?
            }
            Expr::Try(it) => self.unary(UnaryOp::Propagate, it.question_token.span, &it.expr)?,
            Expr::Await(it) => self.unary(UnaryOp::Await, it.await_token.span, &it.base)?,
            Expr::Binary(binary) => {
                let (left, start) = self.operand(&binary.left)?;
                let (right, end) = self.operand(&binary.right)?;
                (binary_kind(&binary.op, left, right), start.to(end))
            }
            Expr::Assign(assign) => {
                let (target, start) = self.operand(&assign.left)?;
                let (value, end) = self.operand(&assign.right)?;
                (Kind::Assign { op: None, target, value }, start.to(end))
            }
            Expr::Cast(cast) => {
                let (value, start) = self.operand(&cast.expr)?;
                let ty = self.ty(&cast.ty)?;
                let span = start.to(ty.span);
                (Kind::Cast { value, ty }, span)
            }
            Expr::Range(range) => self.range(range)?,
            Expr::Tuple(tuple) => {
                (Kind::Tuple(self.exprs(&tuple.elems)?), self.span(tuple.paren_token.span.join()))
            }
            Expr::Array(array) => {
                (Kind::List(self.exprs(&array.elems)?), self.span(array.bracket_token.span.join()))
            }
            Expr::Repeat(repeat) => {
                let (value, count) = (self.expr(&repeat.expr)?, self.expr(&repeat.len)?);
                (Kind::Repeat { value, count }, self.span(repeat.bracket_token.span.join()))
            }
            Expr::Struct(record) => self.construct(record)?,
            _ => return self.control(expr),
        };
        Ok(self.push(kind, span))
    }

    pub(super) fn opaque(&mut self, expr: &Expr) -> Lowered<NodeId> {
        let span = self.span(syn::spanned::Spanned::span(expr));
        Ok(self.push(Kind::Opaque(Vec::new()), span))
    }

    fn unary(
        &mut self,
        op: UnaryOp,
        token: proc_macro2::Span,
        operand: &Expr,
    ) -> Lowered<(Kind, Span)> {
        let (operand, span) = self.operand(operand)?;
        Ok((Kind::Unary { op, operand }, span.to(self.span(token))))
    }

    fn method(&mut self, call: &syn::ExprMethodCall) -> Lowered<(NodeId, Span)> {
        let (base, start) = self.nested(|this| this.operand(&call.receiver))?;
        let (generics, end) = match &call.turbofish {
            Some(arguments) => (self.type_arguments(arguments)?, arguments.gt_token.span),
            None => (Vec::new(), call.method.span()),
        };
        let span = start.to(self.span(end));
        Ok((self.push(Kind::Field { base, name: name(&call.method), generics }, span), span))
    }

    fn call<'e>(
        &mut self,
        (callee, start): (NodeId, Span),
        arguments: impl IntoIterator<Item = &'e Expr>,
        parens: &syn::token::Paren,
    ) -> Lowered<(Kind, Span)> {
        let args = arguments.into_iter().map(|argument| self.expr(argument).map(positional));
        let args = args.collect::<Lowered<_>>()?;
        Ok((Kind::Call { callee, args }, start.to(self.span(parens.span.close()))))
    }

    fn range(&mut self, range: &syn::ExprRange) -> Lowered<(Kind, Span)> {
        let (mut span, inclusive) = match &range.limits {
            syn::RangeLimits::HalfOpen(dots) => (self.between(dots.spans[0], dots.spans[1]), false),
            syn::RangeLimits::Closed(dots) => (self.between(dots.spans[0], dots.spans[2]), true),
        };
        let start = self.covered(range.start.as_deref(), &mut span)?;
        let end = self.covered(range.end.as_deref(), &mut span)?;
        Ok((Kind::Range { start, end, inclusive }, span))
    }

    fn construct(&mut self, record: &syn::ExprStruct) -> Lowered<(Kind, Span)> {
        let ty = self.named_type(record.qself.as_ref(), &record.path)?;
        let mut fields = Vec::with_capacity(record.fields.len());
        for field in &record.fields {
            let value = self.expr(&field.expr)?;
            fields.push(Arg { name: Some(member_name(&field.member)), value, is_spread: false });
        }
        let rest = self.optional(record.rest.as_deref())?;
        fields.extend(rest.map(|value| Arg { name: None, value, is_spread: true }));
        let span = ty.span.to(self.span(record.brace_token.span.close()));
        Ok((Kind::Construct { ty, fields }, span))
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> NodeId {
        let float = |digits: &str| Kind::Float(digits.parse().unwrap_or(f64::INFINITY));
        let kind = match literal {
            Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits()),
            Lit::Int(int) => match int.base10_parse() {
                Ok(value) => {
                    let suffix = Some(int.suffix()).filter(|it| !it.is_empty()).map(Into::into);
                    Kind::Int { value, suffix }
                }
                Err(_) => Kind::Opaque(Vec::new()),
            },
            Lit::Float(number) => float(number.base10_digits()),
            Lit::Byte(byte) => Kind::Int { value: byte.value().into(), suffix: Some("u8".into()) },
            Lit::Bool(truth) => Kind::Bool(truth.value),
            Lit::Str(text) => string(&text.value()),
            Lit::ByteStr(bytes) => string(&String::from_utf8_lossy(&bytes.value())),
            _ => Kind::Opaque(Vec::new()),
        };
        let span = self.span(literal.span());
        self.push(kind, span)
    }
}

fn string(text: &str) -> Kind {
    let fits = |&(at, letter): &(usize, char)| at + letter.len_utf8() <= MAX_STRING_BYTES;
    Kind::Str(text.char_indices().take_while(fits).map(|(_, letter)| letter).collect())
}

pub(super) fn positional(value: NodeId) -> Arg {
    Arg { name: None, value, is_spread: false }
}

fn binary_kind(operator: &BinOp, left: NodeId, right: NodeId) -> Kind {
    let binary = |op| Kind::Binary { op, left, right };
    let assign = |op| Kind::Assign { op: Some(op), target: left, value: right };
    match operator {
        BinOp::Add(_) => binary(BinaryOp::Add),
        BinOp::Sub(_) => binary(BinaryOp::Sub),
        BinOp::Mul(_) => binary(BinaryOp::Mul),
        BinOp::Div(_) => binary(BinaryOp::Div),
        BinOp::Rem(_) => binary(BinaryOp::Rem),
        BinOp::And(_) => binary(BinaryOp::And),
        BinOp::Or(_) => binary(BinaryOp::Or),
        BinOp::BitXor(_) => binary(BinaryOp::BitXor),
        BinOp::BitAnd(_) => binary(BinaryOp::BitAnd),
        BinOp::BitOr(_) => binary(BinaryOp::BitOr),
        BinOp::Shl(_) => binary(BinaryOp::Shl),
        BinOp::Shr(_) => binary(BinaryOp::Shr),
        BinOp::Eq(_) => binary(BinaryOp::Eq),
        BinOp::Lt(_) => binary(BinaryOp::Lt),
        BinOp::Le(_) => binary(BinaryOp::Le),
        BinOp::Ne(_) => binary(BinaryOp::Ne),
        BinOp::Ge(_) => binary(BinaryOp::Ge),
        BinOp::Gt(_) => binary(BinaryOp::Gt),
        BinOp::AddAssign(_) => assign(BinaryOp::Add),
        BinOp::SubAssign(_) => assign(BinaryOp::Sub),
        BinOp::MulAssign(_) => assign(BinaryOp::Mul),
        BinOp::DivAssign(_) => assign(BinaryOp::Div),
        BinOp::RemAssign(_) => assign(BinaryOp::Rem),
        BinOp::BitXorAssign(_) => assign(BinaryOp::BitXor),
        BinOp::BitAndAssign(_) => assign(BinaryOp::BitAnd),
        BinOp::BitOrAssign(_) => assign(BinaryOp::BitOr),
        BinOp::ShlAssign(_) => assign(BinaryOp::Shl),
        BinOp::ShrAssign(_) => assign(BinaryOp::Shr),
        _ => Kind::Opaque(vec![left, right]),
    }
}
