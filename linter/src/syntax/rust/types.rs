//! Types and paths.

use syn::{GenericArgument, PathArguments, TypeParamBound};

use super::{Lowered, Lowering, append_segment, name};
use crate::ir::{Name, Span, Type, TypeKind};
use crate::syntax::generics::Generics;

impl Lowering<'_> {
    pub(super) fn ty(&mut self, ty: &syn::Type) -> Lowered<Type> {
        self.nested(|this| this.unnested_type(ty))
    }

    fn unnested_type(&mut self, ty: &syn::Type) -> Lowered<Type> {
        let (kind, span) = match ty {
            syn::Type::Path(path) => return self.named_type(path.qself.as_ref(), &path.path),
            syn::Type::Reference(reference) => return self.ty(&reference.elem),
            syn::Type::Paren(paren) => return self.ty(&paren.elem),
            syn::Type::ImplTrait(bounded) => return self.first_bound(&bounded.bounds, ty),
            syn::Type::TraitObject(bounded) => return self.first_bound(&bounded.bounds, ty),
            syn::Type::Ptr(pointer) => {
                let target = self.ty(&pointer.elem)?;
                let span = self.span(pointer.star_token.span).to(target.span);
                (TypeKind::Pointer(Box::new(target)), span)
            }
            syn::Type::Array(syn::TypeArray { elem, bracket_token, .. })
            | syn::Type::Slice(syn::TypeSlice { elem, bracket_token, .. }) => {
                (TypeKind::Sequence(Box::new(self.ty(elem)?)), self.span(bracket_token.span.join()))
            }
            syn::Type::Tuple(tuple) => {
                let parts = tuple.elems.iter().map(|part| self.ty(part));
                let parts = parts.collect::<Lowered<_>>()?;
                (TypeKind::Tuple(parts), self.span(tuple.paren_token.span.join()))
            }
            _ => return Ok(self.unknown_type(ty)),
        };
        Ok(Type { kind, span })
    }

    /// Nothing below such a type is lowered, so its tokens are made only once.
    fn unknown_type(&self, tokens: &impl syn::spanned::Spanned) -> Type {
        Type { kind: TypeKind::Unknown, span: self.span(tokens.span()) }
    }

    fn first_bound<'t>(
        &mut self,
        bounds: impl IntoIterator<Item = &'t TypeParamBound>,
        whole: &syn::Type,
    ) -> Lowered<Type> {
        for bound in bounds {
            if let TypeParamBound::Trait(bound) = bound {
                return self.named_type(None, &bound.path);
            }
        }
        Ok(self.unknown_type(whole))
    }

    pub(super) fn named_type(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
    ) -> Lowered<Type> {
        let (name, args, span) = self.path(qself, path)?;
        Ok(Type { kind: TypeKind::Named { name, args }, span })
    }

    /// The name, type arguments and span of a path. `<T as Trait>::f` is `T.f`.
    pub(super) fn path(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
    ) -> Lowered<(Name, Vec<Type>, Span)> {
        let (mut whole, mut generics) = (Name::default(), Vec::new());
        let mut first = path.leading_colon.as_ref().map(|colons| colons.spans[0]);
        if let Some(qself) = qself {
            first = Some(qself.lt_token.span);
            (whole, generics) = match self.ty(&qself.ty)?.kind {
                TypeKind::Named { name, args } => (name, args),
                _ => ("_".into(), Vec::new()),
            };
        }
        let mut last = proc_macro2::Span::call_site();
        for segment in path.segments.iter().skip(qself.map_or(0, |qself| qself.position)) {
            append_segment(&mut whole, &name(&segment.ident));
            first.get_or_insert(segment.ident.span());
            last = match &segment.arguments {
                PathArguments::None => segment.ident.span(),
                PathArguments::AngleBracketed(arguments) => {
                    generics.extend(self.type_arguments(arguments)?);
                    arguments.gt_token.span
                }
                PathArguments::Parenthesized(arguments) => arguments.paren_token.span.close(),
            };
        }
        Ok((whole, generics, self.between(first.unwrap_or(last), last)))
    }

    pub(super) fn type_arguments(
        &mut self,
        arguments: &syn::AngleBracketedGenericArguments,
    ) -> Lowered<Vec<Type>> {
        let types = arguments.args.iter().filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(self.ty(ty)),
            GenericArgument::AssocType(binding) => Some(self.ty(&binding.ty)),
            GenericArgument::Const(value) => Some(Ok(self.value_argument(value))),
            _ => None,
        });
        types.collect()
    }

    fn value_argument(&self, value: &syn::Expr) -> Type {
        let unknown = self.unknown_type(value);
        match value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(digits), .. }) => {
                digits.base10_parse().map_or(unknown.clone(), |it| Type::number(it, unknown.span))
            }
            _ => unknown,
        }
    }

    /// The parameters of an item after the `outer` ones.
    pub(super) fn generics(&mut self, outer: Generics, own: &syn::Generics) -> Lowered<Generics> {
        let mut all = outer;
        for param in &own.params {
            match param {
                syn::GenericParam::Type(it) => all.add(name(&it.ident), self.traits(&it.bounds)?),
                syn::GenericParam::Const(it) => all.add(name(&it.ident), Some(self.ty(&it.ty)?)),
                _ => {}
            }
        }
        for predicate in own.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(predicate) = predicate
                && let syn::Type::Path(bounded) = &predicate.bounded_ty
                && let Some(bounded) = bounded.path.get_ident().map(name)
            {
                let traits = self.traits(&predicate.bounds)?;
                all.bounds.extend(traits.into_iter().map(|bound| (bounded.clone(), bound)));
            }
        }
        Ok(all)
    }

    fn traits<'t>(
        &mut self,
        bounds: impl IntoIterator<Item = &'t TypeParamBound>,
    ) -> Lowered<Vec<Type>> {
        let traits = bounds.into_iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(bound) => Some(self.named_type(None, &bound.path)),
            _ => None,
        });
        traits.collect()
    }
}
