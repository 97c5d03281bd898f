//! Macro calls. They are never expanded, but arguments that parse as Rust are lowered.

use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Stmt, Token};

use super::expressions::positional;
use super::{Lowered, Lowering, last_segment, name, path_name};
use crate::ir::{Arg, Arm, BinaryOp, Kind, NodeId, Pattern, Span};

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Lowered<NodeId> {
        let (mut name, _, start) = self.path(None, &call.path)?;
        let span = start.to(self.span(call.delimiter.span().close()));
        let kind = self.nested(|this| match last_segment(&name) {
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail" | "abort" => {
                Ok(Some(Kind::Abort))
            }
            "assert" | "debug_assert" | "ensure" => this.assertion(call, None),
            "assert_eq" | "debug_assert_eq" | "ensure_eq" => {
                this.assertion(call, Some(BinaryOp::Eq))
            }
            "assert_ne" | "debug_assert_ne" | "ensure_ne" => {
                this.assertion(call, Some(BinaryOp::Ne))
            }
            "matches" => this.matches(call, span),
            "vec" | "smallvec" => this.vector(call),
            "asm" => this.assembly(call),
            "cfg_if" => this.variants(call),
            // Their arguments are not code that runs here.
            "quote" | "quote_spanned" | "parse_quote" | "stringify" | "cfg" => Ok(None),
            _ => {
                let Some(args) = this.macro_arguments(call)? else { return Ok(None) };
                name.push('!');
                let callee = this.push(Kind::Path { name, generics: Vec::new() }, start);
                Ok(Some(Kind::Call { callee, args }))
            }
        })?;
        Ok(self.push(kind.unwrap_or(Kind::Opaque(Vec::new())), span))
    }

    /// Lowers the items in a macro that stands where an item can.
    pub(super) fn item_macro(&mut self, call: &Macro) -> Lowered<()> {
        let blocks = match last_segment(&path_name(&call.path)) {
            "macro_rules" => None,
            "cfg_if" => self.reparse(call, conditional_blocks)?.map(|(blocks, _)| blocks),
            _ => self
                .reparse(call, syn::Block::parse_within)?
                .map(|stmts| vec![syn::Block { brace_token: syn::token::Brace::default(), stmts }]),
        };
        for statement in blocks.iter().flatten().flat_map(|block| &block.stmts) {
            match statement {
                Stmt::Item(item) => self.item(item)?,
                Stmt::Macro(inner) => self.nested(|this| this.item_macro(&inner.mac))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn reparse<P: Parser>(&mut self, call: &Macro, parser: P) -> Lowered<Option<P::Output>> {
        self.spend(self.span(call.delimiter.span().join()).range().len())?;
        Ok(parser.parse2(call.tokens.clone()).ok())
    }

    fn list(&mut self, call: &Macro) -> Lowered<Option<Punctuated<Expr, Token![,]>>> {
        self.reparse(call, Punctuated::parse_terminated)
    }

    fn macro_arguments(&mut self, call: &Macro) -> Lowered<Option<Vec<Arg>>> {
        let has_braces = matches!(call.delimiter, syn::MacroDelimiter::Brace(_));
        if let Some(list) = self.list(call)? {
            let args = list.iter().map(|argument| match named_argument(argument) {
                Some((key, value)) if !has_braces => {
                    Ok(Arg { name: Some(name(key)), value: self.expr(value)?, is_spread: false })
                }
                _ => self.expr(argument).map(positional),
            });
            return args.collect::<Lowered<_>>().map(Some);
        }
        let Some(code) = self.reparse(call, syn::Block::parse_within)? else { return Ok(None) };
        let span = self.span(call.delimiter.span().join());
        Ok(Some(vec![positional(self.statements(Vec::new(), &code, span)?)]))
    }

    fn assertion(&mut self, call: &Macro, comparison: Option<BinaryOp>) -> Lowered<Option<Kind>> {
        let list = self.list(call)?.unwrap_or_default();
        let condition = match (list.first(), list.get(1), comparison) {
            (Some(condition), _, None) => self.expr(condition)?,
            (Some(left), Some(right), Some(op)) => {
                let ((left, start), (right, end)) = (self.operand(left)?, self.operand(right)?);
                self.push(Kind::Binary { op, left, right }, start.to(end))
            }
            _ => return Ok(None),
        };
        Ok(Some(Kind::Assert(condition)))
    }

    fn matches(&mut self, call: &Macro, span: Span) -> Lowered<Option<Kind>> {
        let parser = |input: ParseStream| {
            let value: Expr = input.parse()?;
            input.parse::<Token![,]>()?;
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>());
            let guard = guard.transpose()?;
            input.parse::<Option<Token![,]>>()?;
            Ok((value, pattern, guard))
        };
        let Some((value, pattern, guard)) = self.reparse(call, parser)? else { return Ok(None) };
        let (value, pattern) = (self.expr(&value)?, self.pattern(&pattern)?);
        let guard = self.optional(guard.as_ref())?;
        let arms = [(pattern, guard, true), (Pattern::Wildcard, None, false)].map(
            |(pattern, guard, truth)| Arm {
                pattern,
                guard,
                body: self.push(Kind::Bool(truth), span),
            },
        );
        Ok(Some(Kind::Match { value, arms: arms.into() }))
    }

    fn vector(&mut self, call: &Macro) -> Lowered<Option<Kind>> {
        if let Some(list) = self.list(call)? {
            return Ok(Some(Kind::List(self.exprs(&list)?)));
        }
        let parts = self.reparse(call, Punctuated::<Expr, Token![;]>::parse_terminated)?;
        Ok(match self.exprs(parts.iter().flatten())?[..] {
            [value, count] => Some(Kind::Repeat { value, count }),
            _ => None,
        })
    }

    fn assembly(&mut self, call: &Macro) -> Lowered<Option<Kind>> {
        let parser = |input: ParseStream| input.parse_terminated(asm_argument, Token![,]);
        let Some(arguments) = self.reparse(call, parser)? else { return Ok(None) };
        let (mut lines, mut outputs, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
        for argument in arguments {
            match argument {
                AsmArgument::Template(line) => lines.push(line),
                AsmArgument::Operand { input, output } => {
                    inputs.extend(self.optional(input.as_deref())?);
                    outputs.extend(self.optional(output.as_deref())?);
                }
            }
        }
        Ok(Some(Kind::Asm { template: lines.join("\n"), outputs, inputs }))
    }

    fn variants(&mut self, call: &Macro) -> Lowered<Option<Kind>> {
        let Some((blocks, has_else)) = self.reparse(call, conditional_blocks)? else {
            return Ok(None);
        };
        let mut branches = Vec::new();
        for block in &blocks {
            let span = self.span(block.brace_token.span.join());
            branches.push(self.statements(Vec::new(), &block.stmts, span)?);
        }
        if !has_else {
            let end = self.span(call.delimiter.span().close());
            branches.push(self.statements(Vec::new(), &[], end)?);
        }
        Ok(Some(Kind::Variants(branches)))
    }
}

/// The `key = value` of a formatting or logging macro.
fn named_argument(argument: &Expr) -> Option<(&syn::Ident, &Expr)> {
    let Expr::Assign(assign) = argument else { return None };
    let Expr::Path(key) = &*assign.left else { return None };
    Some((key.path.get_ident()?, &assign.right))
}

/// The blocks of `if #[cfg(..)] { .. } else { .. }`, and whether the last is unconditional.
fn conditional_blocks(input: ParseStream) -> syn::Result<(Vec<syn::Block>, bool)> {
    let (mut blocks, mut has_else) = (Vec::new(), false);
    while !input.is_empty() {
        input.parse::<Option<Token![else]>>()?;
        has_else = input.parse::<Option<Token![if]>>()?.is_none();
        syn::Attribute::parse_outer(input)?;
        blocks.push(input.parse()?);
    }
    Ok((blocks, has_else))
}

enum AsmArgument {
    Template(String),
    Operand { input: Option<Box<Expr>>, output: Option<Box<Expr>> },
}

fn asm_argument(input: ParseStream) -> syn::Result<AsmArgument> {
    if input.peek(syn::LitStr) {
        return Ok(AsmArgument::Template(input.parse::<syn::LitStr>()?.value()));
    }
    if input.peek2(Token![=]) {
        syn::Ident::parse_any(input)?;
        input.parse::<Token![=]>()?;
    }
    let direction = syn::Ident::parse_any(input)?;
    if input.peek(syn::token::Paren) {
        input.parse::<proc_macro2::Group>()?;
    }
    let has_value = !input.is_empty() && !input.peek(Token![,]);
    let value = has_value.then(|| input.parse()).transpose()?;
    Ok(if input.parse::<Option<Token![=>]>>()?.is_some() {
        AsmArgument::Operand { input: value, output: Some(input.parse()?) }
    } else if name(&direction).ends_with("out") {
        AsmArgument::Operand { input: None, output: value }
    } else {
        AsmArgument::Operand { input: value, output: None }
    })
}
