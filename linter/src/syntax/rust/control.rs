//! Blocks, statements and control flow.

use syn::{Expr, Pat, Stmt};

use super::{Lowered, Lowering, name};
use crate::ir::{Arm, Kind, Name, NodeId, Pattern, Span, Type};

/// A longer `else if` chain becomes a `Match` with guards, which adds no depth.
const MAX_NESTED_BRANCHES: usize = 256;

impl Lowering<'_> {
    pub(super) fn control(&mut self, expr: &Expr) -> Lowered<NodeId> {
        let (kind, span) = match expr {
            Expr::Block(syn::ExprBlock { block, label: Some(label), .. }) => {
                self.labelled_block(block, label)?
            }
            Expr::Block(syn::ExprBlock { block, .. }) => return self.block(block),
            Expr::Unsafe(it) => return self.block_after(it.unsafe_token.span, &it.block),
            Expr::Const(it) => return self.block_after(it.const_token.span, &it.block),
            // `return` and `?` leave only these blocks, as they do a closure.
            Expr::Async(syn::ExprAsync {
                async_token: syn::token::Async { span }, block, ..
            })
            | Expr::TryBlock(syn::ExprTryBlock {
                try_token: syn::token::Try { span },
                block,
                ..
            }) => {
                let body = self.block(block)?;
                (
                    Kind::Closure { params: Vec::new(), body },
                    self.span(*span).to(self.body.span(body)),
                )
            }
            Expr::If(branch) => self.branch(branch)?,
            Expr::Match(choice) => self.choice(choice)?,
            Expr::Closure(closure) => self.closure(closure)?,
            Expr::Let(binding) => {
                let (value, end) = self.operand(&binding.expr)?;
                let pattern = self.pattern(&binding.pat)?;
                (
                    declaration(pattern, None, Some(value), None),
                    self.span(binding.let_token.span).to(end),
                )
            }
            Expr::Loop(it) => self.repetition(&it.label, it.loop_token.span, None, &it.body)?,
            Expr::While(it) => {
                self.repetition(&it.label, it.while_token.span, Some(&it.cond), &it.body)?
            }
            Expr::ForLoop(each) => {
                let items = self.expr(&each.expr)?;
                let pattern = self.pattern(&each.pat)?;
                let body = self.block(&each.body)?;
                let (label, start) = self.label(&each.label, each.for_token.span);
                (Kind::ForEach { pattern, items, body, label }, start.to(self.body.span(body)))
            }
            Expr::Return(it) => {
                let mut span = self.span(it.return_token.span);
                (Kind::Return(self.covered(it.expr.as_deref(), &mut span)?), span)
            }
            Expr::Yield(it) => {
                let mut span = self.span(it.yield_token.span);
                (Kind::Yield(self.covered(it.expr.as_deref(), &mut span)?), span)
            }
            Expr::Break(it) => {
                let (label, mut span) = self.jump(it.break_token.span, &it.label);
                (Kind::Break { label, value: self.covered(it.expr.as_deref(), &mut span)? }, span)
            }
            Expr::Continue(it) => {
                let (label, span) = self.jump(it.continue_token.span, &it.label);
                (Kind::Continue { label }, span)
            }
            _ => return self.opaque(expr),
        };
        Ok(self.push(kind, span))
    }

    fn block(&mut self, block: &syn::Block) -> Lowered<NodeId> {
        self.block_after(block.brace_token.span.open(), block)
    }

    fn block_after(&mut self, first: proc_macro2::Span, block: &syn::Block) -> Lowered<NodeId> {
        let span = self.between(first, block.brace_token.span.close());
        self.statements(Vec::new(), &block.stmts, span)
    }

    /// A `Block` of `statements` followed by `source`.
    pub(super) fn statements(
        &mut self,
        mut statements: Vec<NodeId>,
        source: &[Stmt],
        span: Span,
    ) -> Lowered<NodeId> {
        let mut value = None;
        for statement in source {
            let Some((id, semicolon)) = self.nested(|this| this.statement(statement))? else {
                continue;
            };
            let attributes = match statement {
                Stmt::Local(local) => &local.attrs[..],
                Stmt::Macro(call) => &call.attrs,
                _ => &[],
            };
            self.note_statement(attributes, |this| {
                let span = this.body.span(id);
                semicolon.map_or(span, |semicolon| span.to(this.span(semicolon.span)))
            });
            statements.extend(value.take());
            match semicolon {
                Some(_) => statements.push(id),
                None => value = Some(id),
            }
        }
        Ok(self.push(Kind::Block { statements, value }, span))
    }

    fn statement<'s>(
        &mut self,
        statement: &'s Stmt,
    ) -> Lowered<Option<(NodeId, Option<&'s syn::Token![;]>)>> {
        Ok(match statement {
            Stmt::Local(local) => Some((self.local(local)?, Some(&local.semi_token))),
            // A stray `;`.
            Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty() => None,
            Stmt::Expr(expr, semicolon) => Some((self.expr(expr)?, semicolon.as_ref())),
            Stmt::Macro(call) => Some((self.macro_call(&call.mac)?, call.semi_token.as_ref())),
            Stmt::Item(item) => self.item(item).map(|()| None)?,
        })
    }

    fn local(&mut self, local: &syn::Local) -> Lowered<NodeId> {
        let init = local.init.as_ref();
        let value = self.optional(init.map(|init| &*init.expr))?;
        let diverge = init.and_then(|init| init.diverge.as_ref());
        let otherwise = self.optional(diverge.map(|(_, block)| &**block))?;
        let (pattern, ty) = match self.typed_pattern(&local.pat)? {
            // Without an `else` the pattern cannot fail, so a capitalised name is a variable.
            (Pattern::Variant { name, .. }, ty) if diverge.is_none() && is_name(&local.pat) => {
                let span = self.span(syn::spanned::Spanned::span(untyped(&local.pat)));
                (Pattern::Bind { name, span }, ty)
            }
            other => other,
        };
        let span = self.between(local.let_token.span, local.semi_token.span);
        Ok(self.push(declaration(pattern, ty, value, otherwise), span))
    }

    fn branch(&mut self, first: &syn::ExprIf) -> Lowered<(Kind, Span)> {
        let start = self.span(first.if_token.span);
        let chain = std::iter::successors(Some(first), |link| match otherwise(link) {
            Some(Expr::If(next)) => Some(next),
            _ => None,
        });
        if chain.clone().nth(MAX_NESTED_BRANCHES).is_none() {
            let (condition, then) = (self.expr(&first.cond)?, self.block(&first.then_branch)?);
            let otherwise = self.optional(otherwise(first))?;
            let span = start.to(self.body.span(otherwise.unwrap_or(then)));
            return Ok((Kind::If { condition, then, otherwise }, span));
        }
        let value = self.push(Kind::Tuple(Vec::new()), start);
        let (mut arms, mut last, mut end) = (Vec::new(), first, start);
        for link in chain {
            let (guard, body) = (Some(self.expr(&link.cond)?), self.block(&link.then_branch)?);
            arms.push(Arm { pattern: Pattern::Wildcard, guard, body });
            (last, end) = (link, self.body.span(body));
        }
        let body = match otherwise(last) {
            Some(block) => self.expr(block)?,
            None => self.statements(Vec::new(), &[], end)?,
        };
        arms.push(Arm { pattern: Pattern::Wildcard, guard: None, body });
        Ok((Kind::Match { value, arms }, start.to(self.body.span(body))))
    }

    fn choice(&mut self, choice: &syn::ExprMatch) -> Lowered<(Kind, Span)> {
        let value = self.expr(&choice.expr)?;
        let mut arms = Vec::with_capacity(choice.arms.len());
        for arm in &choice.arms {
            let pattern = self.pattern(&arm.pat)?;
            let guard = match &arm.pat {
                Pat::Guard(guarded) => Some(self.expr(&guarded.guard)?),
                _ => None,
            };
            let (body, end) = self.operand(&arm.body)?;
            self.note_statement(&arm.attrs, |this| {
                this.span(syn::spanned::Spanned::span(untyped(&arm.pat))).to(end)
            });
            arms.push(Arm { pattern, guard, body });
        }
        let span = self.between(choice.match_token.span, choice.brace_token.span.close());
        Ok((Kind::Match { value, arms }, span))
    }

    fn closure(&mut self, closure: &syn::ExprClosure) -> Lowered<(Kind, Span)> {
        let params = closure.inputs.iter().map(|input| self.typed_pattern(input));
        let params = params.collect::<Lowered<_>>()?;
        let (body, end) = self.operand(&closure.body)?;
        let keyword = closure
            .asyncness
            .as_ref()
            .map(|it| it.span)
            .or(closure.capture.as_ref().map(|it| it.span));
        let start = self.span(keyword.unwrap_or(closure.inputs_begin.span));
        Ok((Kind::Closure { params, body }, start.to(end)))
    }

    fn repetition(
        &mut self,
        label: &Option<syn::Label>,
        keyword: proc_macro2::Span,
        condition: Option<&Expr>,
        body: &syn::Block,
    ) -> Lowered<(Kind, Span)> {
        let (condition, body) = (self.optional(condition)?, self.block(body)?);
        let (label, start) = self.label(label, keyword);
        let kind = Kind::Loop { condition, step: None, body, tests_last: false, label };
        Ok((kind, start.to(self.body.span(body))))
    }

    /// `'a: { .. }` is `'a: loop { break 'a { .. } }`.
    fn labelled_block(&mut self, block: &syn::Block, label: &syn::Label) -> Lowered<(Kind, Span)> {
        let value = self.nested(|this| this.nested(|this| this.block(block)))?;
        let span = self.span(label.name.apostrophe).to(self.body.span(value));
        let label = Some(name(&label.name.ident));
        let body = self.push(Kind::Break { label: label.clone(), value: Some(value) }, span);
        Ok((Kind::Loop { condition: None, step: None, body, tests_last: false, label }, span))
    }

    /// The name of a loop, and the span of its first token.
    fn label(
        &self,
        label: &Option<syn::Label>,
        keyword: proc_macro2::Span,
    ) -> (Option<Name>, Span) {
        match label {
            Some(label) => (Some(name(&label.name.ident)), self.span(label.name.apostrophe)),
            None => (None, self.span(keyword)),
        }
    }

    fn jump(
        &self,
        keyword: proc_macro2::Span,
        label: &Option<syn::Lifetime>,
    ) -> (Option<Name>, Span) {
        let ident = label.as_ref().map(|label| &label.ident);
        (ident.map(name), self.between(keyword, ident.map_or(keyword, syn::Ident::span)))
    }
}

fn otherwise(branch: &syn::ExprIf) -> Option<&Expr> {
    branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise)
}

/// The pattern without its type or guard.
fn untyped(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::Type(syn::PatType { pat, .. }) | Pat::Guard(syn::PatGuard { pat, .. }) => pat,
        _ => pattern,
    }
}

fn is_name(pattern: &Pat) -> bool {
    matches!(untyped(pattern), Pat::Ident(_))
}

pub(super) fn declaration(
    pattern: Pattern,
    ty: Option<Type>,
    value: Option<NodeId>,
    otherwise: Option<NodeId>,
) -> Kind {
    Kind::Let { pattern, ty: ty.map(Box::new), value, otherwise, is_shared_memory: false }
}
