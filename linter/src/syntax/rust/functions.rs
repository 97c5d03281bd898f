//! Functions and their parameters.

use syn::{Attribute, FnArg, Pat, Visibility};

use super::control::declaration;
use super::{Lowered, Lowering, Scope, attributes, name};
use crate::ir::{Function, FunctionRole, Kind, NodeId, Param, Span};

impl Lowering<'_> {
    /// `last` is the closing brace or the semicolon.
    pub(super) fn function(
        &mut self,
        attrs: &[Attribute],
        visibility: &Visibility,
        signature: &syn::Signature,
        block: Option<&syn::Block>,
        last: proc_macro2::Span,
    ) -> Lowered<()> {
        let span = self.item_span(attrs, visibility, first_token(signature), last);
        let inputs = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(input) => Some(input),
            FnArg::Receiver(_) => None,
        });
        let params =
            inputs.clone().enumerate().map(|(position, input)| self.param(position, input));
        let params = params.collect::<Lowered<Vec<_>>>()?;
        let generics = self.generics(self.scope.generics.clone(), &signature.generics)?;
        let mut function = Function {
            is_public: matches!(visibility, Visibility::Public(_))
                || self.scope.is_interface
                || self.scope.owner.is_none() && signature.ident == "main"
                || signature.abi.is_some()
                || attributes::export(attrs),
            name: name(&signature.ident),
            name_span: self.span(signature.ident.span()),
            span,
            owner: self.scope.owner.clone(),
            role: match attributes::role(attrs) {
                FunctionRole::Host if self.scope.is_device => FunctionRole::Device,
                role => role,
            },
            attributes: attributes::names(attrs),
            generics: generics.names,
            bounds: generics.bounds,
            params,
            has_receiver: matches!(signature.inputs.first(), Some(FnArg::Receiver(_))),
            returns: match &signature.output {
                syn::ReturnType::Type(_, ty) => Some(self.ty(ty)?),
                syn::ReturnType::Default => None,
            },
            body: None,
            is_test: self.scope.is_test
                || attributes::mark_test(attrs)
                || name(&signature.ident).starts_with("test_"),
        };

        // Its place is taken first, so that the functions inside it come after it.
        let index = self.module.functions.len();
        self.module.functions.push(Function::default());
        if let Some(block) = block {
            let scope = Scope {
                function: Some(span),
                is_test: function.is_test,
                inline_modules: self.scope.inline_modules.clone(),
                ..Scope::default()
            };
            let lower_body = |this: &mut Self| {
                let patterns =
                    inputs.zip(&function.params).filter(|(input, _)| destructures(input));
                let lets = patterns.map(|(input, param)| this.destructure(&input.pat, param));
                let lets = lets.collect::<Lowered<_>>()?;
                this.statements(lets, &block.stmts, this.span(block.brace_token.span.join()))
            };
            function.body = Some(self.within(scope, |this| this.new_body(lower_body))?);
        }
        self.module.functions[index] = function;
        Ok(())
    }

    fn param(&mut self, position: usize, input: &syn::PatType) -> Lowered<Param> {
        let ty = self.ty(&input.ty)?;
        let (name, span) = match &*input.pat {
            Pat::Ident(binding) => (name(&binding.ident), self.span(binding.ident.span())),
            pattern => {
                let span = self.span(syn::spanned::Spanned::span(pattern));
                // No identifier can clash with this one.
                let name = destructures(input).then(|| compact_str::format_compact!("#{position}"));
                (name.unwrap_or_default(), span)
            }
        };
        self.note_statement(&input.attrs, |_| span.to(ty.span));
        let is_compile_time = input.attrs.iter().any(|it| it.path().is_ident("comptime"));
        let is_mutable_reference =
            matches!(&*input.ty, syn::Type::Reference(it) if it.mutability.is_some());
        Ok(Param {
            name,
            span,
            ty: Some(ty),
            is_compile_time,
            is_mutable_reference,
            ..Param::default()
        })
    }

    fn destructure(&mut self, pattern: &Pat, param: &Param) -> Lowered<NodeId> {
        let value =
            self.push(Kind::Path { name: param.name.clone(), generics: Vec::new() }, param.span);
        let pattern = self.pattern(pattern)?;
        Ok(self.push(declaration(pattern, None, Some(value), None), param.span))
    }

    /// The span of an item from its visibility or `first` token on. Also notes it as a statement.
    pub(super) fn item_span(
        &mut self,
        attrs: &[Attribute],
        visibility: &Visibility,
        first: proc_macro2::Span,
        last: proc_macro2::Span,
    ) -> Span {
        let span = self.between(keyword(visibility).unwrap_or(first), last);
        self.note_statement(attrs, |_| span);
        span
    }
}

pub(super) fn keyword(visibility: &Visibility) -> Option<proc_macro2::Span> {
    match visibility {
        Visibility::Public(keyword) => Some(keyword.span),
        Visibility::Restricted(restricted) => Some(restricted.pub_token.span),
        Visibility::Inherited => None,
    }
}

fn destructures(input: &syn::PatType) -> bool {
    !matches!(*input.pat, Pat::Ident(_) | Pat::Wild(_))
}

fn first_token(signature: &syn::Signature) -> proc_macro2::Span {
    let safety = match &signature.safety {
        syn::Safety::Unsafe(keyword) => Some(keyword.span),
        _ => None,
    };
    (signature.constness.as_ref().map(|keyword| keyword.span))
        .or(signature.asyncness.as_ref().map(|keyword| keyword.span))
        .or(safety)
        .or(signature.abi.as_ref().map(|abi| abi.extern_token.span))
        .unwrap_or(signature.fn_token.span)
}
