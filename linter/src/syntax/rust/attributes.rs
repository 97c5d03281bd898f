//! What attributes say about an item.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, Token};

use super::{last_segment, path_name};
use crate::ir::{FunctionRole, Name};

/// How far `cfg_attr(.., derive(..))` and `cfg(all(..))` are followed.
const MAX_NESTING: usize = 4;

/// The paths of the attributes and of the traits that they derive.
pub(super) fn names(attributes: &[Attribute]) -> Vec<Name> {
    let mut names = Vec::new();
    attributes.iter().for_each(|attribute| add_names(&attribute.meta, MAX_NESTING, &mut names));
    names
}

fn add_names(meta: &Meta, levels: usize, names: &mut Vec<Name>) {
    let name = path_name(meta.path());
    let skipped = match name.as_str() {
        "doc" => return,
        "derive" if levels > 0 => 0,
        "cfg_attr" if levels > 0 => 1,
        // This option decides how wide a kernel's `usize` is.
        "cube" if arguments(meta).iter().any(|option| option.path().is_ident("address_type")) => {
            return names.extend([name, "cube.address_type".into()]);
        }
        _ => return names.push(name),
    };
    arguments(meta).iter().skip(skipped).for_each(|inner| add_names(inner, levels - 1, names));
}

fn arguments(meta: &Meta) -> Punctuated<Meta, Token![,]> {
    let list = meta.require_list().ok();
    list.and_then(|list| list.parse_args_with(Punctuated::parse_terminated).ok())
        .unwrap_or_default()
}

/// Whether the item is a test, or is compiled only for tests.
pub(super) fn mark_test(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match last_segment(&path_name(attribute.path())) {
        "test" | "bench" | "rstest" | "test_case" => true,
        "cfg" => needs_test(&attribute.meta, MAX_NESTING),
        _ => false,
    })
}

/// Whether the linker is told of the item.
pub(super) fn export(attributes: &[Attribute]) -> bool {
    ["no_mangle", "export_name"].iter().any(|name| !named(attributes, name).is_empty())
}

/// The files that `#[path = "..."]` gives to a module.
pub(super) fn module_files(attributes: &[Attribute]) -> Vec<Name> {
    named(attributes, "path").into_iter().flatten().collect()
}

/// For each attribute of this name, also under `cfg_attr` or `unsafe`, the string after its `=`.
fn named(attributes: &[Attribute], name: &str) -> Vec<Option<Name>> {
    let value = |meta: &Meta| {
        meta.path().is_ident(name).then(|| match &meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().into()),
            _ => None,
        })
    };
    let mut values = Vec::new();
    for Attribute { meta, .. } in attributes {
        if meta.path().is_ident("cfg_attr") || meta.path().is_ident("unsafe") {
            values.extend(arguments(meta).iter().filter_map(value));
        }
        values.extend(value(meta));
    }
    values
}

/// Empties each outermost `#[cfg(test)] mod name { .. }`.
pub(super) fn with_test_modules_emptied(tokens: TokenStream) -> TokenStream {
    let is_test = |attribute: &Group| {
        attribute.delimiter() == Delimiter::Bracket
            && attribute.span().source_text().is_some_and(|text| text == "[cfg(test)]")
    };
    let mut trees: Vec<_> = tokens.into_iter().collect();
    for at in 0..trees.len() {
        if let [
            TokenTree::Group(attribute),
            TokenTree::Ident(keyword),
            _,
            TokenTree::Group(body),
            ..,
        ] = &mut trees[at..]
            && keyword == "mod"
            && is_test(attribute)
        {
            let span = body.span();
            *body = Group::new(Delimiter::Brace, TokenStream::new());
            body.set_span(span);
        }
    }
    trees.into_iter().collect()
}

fn needs_test(conjunction: &Meta, levels: usize) -> bool {
    arguments(conjunction).iter().any(|condition| {
        condition.path().is_ident("test")
            || levels > 0 && condition.path().is_ident("all") && needs_test(condition, levels - 1)
    })
}

pub(super) fn role(attributes: &[Attribute]) -> FunctionRole {
    let is_cube = |attribute: &&Attribute| last_segment(&path_name(attribute.path())) == "cube";
    let Some(cube) = attributes.iter().find(is_cube) else { return FunctionRole::Host };
    let launches = |option: &Meta| {
        option.path().is_ident("launch") || option.path().is_ident("launch_unchecked")
    };
    if arguments(&cube.meta).iter().any(launches) {
        FunctionRole::Kernel
    } else {
        FunctionRole::Device
    }
}
