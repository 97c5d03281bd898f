//! Items other than functions.

use syn::{Attribute, Expr, ForeignItem, Ident, ImplItem, Item, TraitItem, UseTree, Visibility};

use super::functions::keyword;
use super::{Lowered, Lowering, Scope, attributes, last_segment, name, position_name};
use crate::ir::{Alias, Constant, Field, FunctionRole, Import, Name, PlacedModule, Record};
use crate::syntax::generics::Generics;

const PRIVATE: &Visibility = &Visibility::Inherited;

impl Lowering<'_> {
    pub(super) fn item(&mut self, item: &Item) -> Lowered<()> {
        let scope = self.inner_scope(item)?;
        self.within(scope, |this| this.item_in_scope(item))
    }

    /// The scope of what an item holds.
    pub(super) fn inner_scope(&mut self, item: &Item) -> Lowered<Scope> {
        let mut scope = self.scope.clone();
        let attrs = match item {
            Item::Mod(module) if module.content.is_some() => {
                scope.inline_modules.push(name(&module.ident));
                &module.attrs
            }
            Item::Impl(block) => {
                let owner = self.ty(&block.self_ty)?;
                scope.owner = Some(owner.name().map_or("_", last_segment).into());
                scope.generics = self.generics(Generics::default(), &block.generics)?;
                scope.is_interface = block.trait_.is_some();
                &block.attrs
            }
            Item::Trait(block) => {
                scope.owner = Some(name(&block.ident));
                scope.generics = self.generics(Generics::default(), &block.generics)?;
                scope.is_interface = true;
                &block.attrs
            }
            Item::ForeignMod(_) => return Ok(Scope { is_interface: true, ..scope }),
            Item::Macro(call) => &call.attrs,
            _ => return Ok(scope),
        };
        scope.is_test |= attributes::mark_test(attrs);
        scope.is_device |= attributes::role(attrs) != FunctionRole::Host;
        Ok(scope)
    }

    fn item_in_scope(&mut self, item: &Item) -> Lowered<()> {
        match item {
            Item::Fn(it) => {
                let last = it.block.brace_token.span.close();
                self.function(&it.attrs, &it.vis, &it.sig, Some(&it.block), last)
            }
            Item::Mod(it) => self.module(it),
            Item::Impl(it) => {
                let first = it.unsafety.as_ref().map_or(it.impl_token.span, |keyword| keyword.span);
                self.item_span(&it.attrs, PRIVATE, first, it.brace_token.span.close());
                it.items.iter().try_for_each(|member| self.impl_member(member))
            }
            Item::Trait(it) => {
                self.item_span(
                    &it.attrs,
                    &it.vis,
                    it.trait_token.span,
                    it.brace_token.span.close(),
                );
                it.items.iter().try_for_each(|member| self.trait_member(member))
            }
            Item::ForeignMod(block) => block.items.iter().try_for_each(|member| match member {
                ForeignItem::Fn(it) => {
                    self.function(&it.attrs, &it.vis, &it.sig, None, it.semi_token.span)
                }
                ForeignItem::Static(it) => self.global(&it.ident, &it.mutability, &it.ty, None),
                _ => Ok(()),
            }),
            Item::Struct(it) => {
                let last =
                    it.semi_token.as_ref().map(|semicolon| semicolon.span).or(closer(&it.fields));
                let last = last.unwrap_or(it.ident.span());
                self.item_span(&it.attrs, &it.vis, it.struct_token.span, last);
                let header = self.header(&it.ident, &it.attrs, &it.generics)?;
                self.record(header, &it.fields, false)
            }
            Item::Union(it) => {
                let last = it.fields.brace_token.span.close();
                self.item_span(&it.attrs, &it.vis, it.union_token.span, last);
                let header = self.header(&it.ident, &it.attrs, &it.generics)?;
                self.record(header, &it.fields.named, false)
            }
            Item::Enum(it) => self.enumeration(it),
            Item::Const(it) => {
                self.item_span(&it.attrs, &it.vis, it.const_token.span, it.semi_token.span);
                self.constant(&it.ident, Some(&it.ty), Some(&it.expr))
            }
            Item::Static(it) => {
                self.item_span(&it.attrs, &it.vis, it.static_token.span, it.semi_token.span);
                self.global(&it.ident, &it.mutability, &it.ty, Some(&it.expr))
            }
            Item::Type(it) => {
                self.item_span(&it.attrs, &it.vis, it.type_token.span, it.semi_token.span);
                self.alias(&it.ident, &it.generics, &it.ty)
            }
            Item::Use(it) => {
                self.item_span(&it.attrs, &it.vis, it.use_token.span, it.semi_token.span);
                self.use_tree(&it.tree, &mut Vec::new())
            }
            Item::ExternCrate(it) => {
                let binding = it.rename.as_ref().map_or(&it.ident, |(_, rename)| rename);
                let path = if it.ident == "self" { "crate".into() } else { name(&it.ident) };
                self.module.imports.push(Import { binding: Some(name(binding)), path });
                Ok(())
            }
            Item::Macro(it) => self.item_macro(&it.mac),
            _ => Ok(()),
        }
    }

    fn module(&mut self, module: &syn::ItemMod) -> Lowered<()> {
        let Some((braces, items)) = &module.content else {
            let binding = name(&module.ident);
            let parents = self.scope.inline_modules.iter().map(Name::as_str);
            let path: Vec<&str> = ["self"].into_iter().chain(parents).chain([&*binding]).collect();
            let placed = attributes::module_files(&module.attrs).into_iter();
            let placed = placed.map(|file| PlacedModule { path: path[1..].join(".").into(), file });
            self.module.placed_modules.extend(placed);
            let path = path.join(".").into();
            self.module.imports.push(Import { binding: Some(binding), path });
            return Ok(());
        };
        self.item_span(&module.attrs, &module.vis, module.mod_token.span, braces.span.close());
        items.iter().try_for_each(|item| self.item(item))
    }

    fn impl_member(&mut self, member: &ImplItem) -> Lowered<()> {
        match member {
            ImplItem::Fn(it) => {
                let last = it.block.brace_token.span.close();
                self.function(&it.attrs, &it.vis, &it.sig, Some(&it.block), last)
            }
            ImplItem::Const(it) => {
                self.item_span(&it.attrs, &it.vis, it.const_token.span, it.semi_token.span);
                self.constant(&it.ident, Some(&it.ty), Some(&it.expr))
            }
            ImplItem::Type(it) => {
                self.item_span(&it.attrs, &it.vis, it.type_token.span, it.semi_token.span);
                self.alias(&it.ident, &it.generics, &it.ty)
            }
            ImplItem::Macro(it) => self.item_macro(&it.mac),
            _ => Ok(()),
        }
    }

    fn trait_member(&mut self, member: &TraitItem) -> Lowered<()> {
        match member {
            TraitItem::Fn(it) => {
                let brace = it.default.as_ref().map(|block| block.brace_token.span.close());
                let last = brace.or(it.semi_token.as_ref().map(|semicolon| semicolon.span));
                let last = last.unwrap_or(it.sig.ident.span());
                self.function(&it.attrs, PRIVATE, &it.sig, it.default.as_ref(), last)
            }
            TraitItem::Const(it) => {
                self.item_span(&it.attrs, PRIVATE, it.const_token.span, it.semi_token.span);
                self.constant(&it.ident, Some(&it.ty), it.default.as_ref().map(|(_, value)| value))
            }
            TraitItem::Macro(it) => self.item_macro(&it.mac),
            _ => Ok(()),
        }
    }

    fn enumeration(&mut self, item: &syn::ItemEnum) -> Lowered<()> {
        self.item_span(&item.attrs, &item.vis, item.enum_token.span, item.brace_token.span.close());
        self.scope.owner = Some(name(&item.ident));
        let shared = self.header(&item.ident, &item.attrs, &item.generics)?;
        for variant in &item.variants {
            if let Some(last) = closer(&variant.fields) {
                self.item_span(&variant.attrs, PRIVATE, variant.ident.span(), last);
                let header = Record { name: name(&variant.ident), ..shared.clone() };
                self.record(header, &variant.fields, matches!(item.vis, Visibility::Public(_)))?;
            } else if let Some((_, value)) = &variant.discriminant {
                self.constant(&variant.ident, None, Some(value))?;
            }
        }
        Ok(())
    }

    /// A record that has no fields yet.
    fn header(
        &mut self,
        ident: &Ident,
        attrs: &[Attribute],
        generics: &syn::Generics,
    ) -> Lowered<Record> {
        let generics = self.generics(Generics::default(), generics)?.names;
        let attributes = attributes::names(attrs);
        Ok(Record { name: name(ident), generics, attributes, ..Record::default() })
    }

    fn record<'f>(
        &mut self,
        mut record: Record,
        fields: impl IntoIterator<Item = &'f syn::Field>,
        all_public: bool,
    ) -> Lowered<()> {
        for (position, field) in fields.into_iter().enumerate() {
            let ty = self.ty(&field.ty)?;
            let (name, span) = match &field.ident {
                Some(ident) => (name(ident), self.span(ident.span())),
                None => (position_name(position), ty.span),
            };
            self.note_statement(&field.attrs, |this| {
                keyword(&field.vis).map_or(span, |keyword| this.span(keyword)).to(ty.span)
            });
            let is_public = all_public || matches!(field.vis, Visibility::Public(_));
            record.fields.push(Field { name, span, ty: Some(ty), default: None, is_public });
        }
        self.module.records.push(record);
        Ok(())
    }

    fn constant(
        &mut self,
        ident: &Ident,
        ty: Option<&syn::Type>,
        value: Option<&Expr>,
    ) -> Lowered<()> {
        let ty = ty.map(|ty| self.ty(ty)).transpose()?;
        let owner = self.scope.owner.take();
        let value = value.map(|value| self.new_body(|this| this.expr(value))).transpose()?;
        self.scope.owner.clone_from(&owner);
        let span = self.span(ident.span());
        self.module.constants.push(Constant {
            name: name(ident),
            span,
            owner,
            ty,
            value,
            is_mutable: false,
        });
        Ok(())
    }

    fn global(
        &mut self,
        ident: &Ident,
        mutability: &syn::StaticMutability,
        ty: &syn::Type,
        value: Option<&Expr>,
    ) -> Lowered<()> {
        // A `static mut` does not keep its first value.
        let is_mutable = !matches!(mutability, syn::StaticMutability::None);
        self.constant(ident, Some(ty), value.filter(|_| !is_mutable))?;
        if let Some(added) = self.module.constants.last_mut() {
            added.is_mutable = is_mutable;
        }
        Ok(())
    }

    fn alias(&mut self, ident: &Ident, generics: &syn::Generics, ty: &syn::Type) -> Lowered<()> {
        let generics = self.generics(Generics::default(), generics)?.names;
        let ty = self.ty(ty)?;
        let (owner, scope) = (self.scope.owner.clone(), self.scope.function);
        self.module.aliases.push(Alias { name: name(ident), owner, generics, scope, ty });
        Ok(())
    }

    fn use_tree(&mut self, tree: &UseTree, prefix: &mut Vec<Name>) -> Lowered<()> {
        let (leaf, rename) = match tree {
            UseTree::Path(step) => {
                prefix.push(name(&step.ident));
                self.nested(|this| this.use_tree(&step.tree, prefix))?;
                prefix.pop();
                return Ok(());
            }
            UseTree::Group(group) => {
                return group.items.iter().try_for_each(|tree| self.use_tree(tree, prefix));
            }
            UseTree::Name(leaf) => (Some(&leaf.ident), None),
            UseTree::Rename(leaf) => (Some(&leaf.ident), Some(name(&leaf.rename))),
            UseTree::Glob(_) => (None, None),
        };
        let mut path = prefix.clone();
        path.extend(leaf.filter(|&leaf| leaf != "self").map(name));
        let binding = leaf.and_then(|_| rename.or_else(|| path.last().cloned()));

        // Inline modules are flattened, so a `super` that only leaves one stays in this file.
        let supers = path.iter().take_while(|&segment| segment == "super").count();
        let inline = supers.min(self.scope.inline_modules.len());
        path.drain(..inline);
        if inline > 0 && inline == supers {
            if path.is_empty() || path == binding.as_slice() {
                return Ok(());
            }
            path.insert(0, "self".into());
        }
        self.module.imports.push(Import { binding, path: path.join(".").into() });
        Ok(())
    }
}

fn closer(fields: &syn::Fields) -> Option<proc_macro2::Span> {
    match fields {
        syn::Fields::Named(fields) => Some(fields.brace_token.span.close()),
        syn::Fields::Unnamed(fields) => Some(fields.paren_token.span.close()),
        syn::Fields::Unit => None,
    }
}
