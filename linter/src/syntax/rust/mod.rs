//! Rust to IR, with `syn`. A file that `syn` refuses is cut into pieces that it accepts.

mod attributes;
mod control;
mod depth;
mod expressions;
mod functions;
mod items;
mod macros;
mod offsets;
mod outline;
mod patterns;
mod recovery;
#[cfg(test)]
mod tests;
mod types;

use std::fmt::Write;
use std::ops::Range;

use proc_macro2::TokenStream;

use super::generics::Generics;
use super::{DIRECTIVE, MAX_DEPTH, Refusal, Tests};
use crate::ir::{Body, Kind, Language, Module, Name, NodeId, Span};
use crate::library::words::last_segment;
use offsets::Offsets;

/// Macro arguments and broken items are parsed again at each level of their nesting. This many
/// times the file's length may be parsed in all, and `PARSE_ALLOWANCE` bytes more.
const PARSE_FACTOR: usize = 12;
const PARSE_ALLOWANCE: usize = 2 << 20;

type Lowered<T> = Result<T, Refusal>;

pub(super) fn lower(text: &str, tests: Tests) -> Lowered<Module> {
    let mut lowering = Lowering {
        text,
        offsets: Offsets::default(),
        module: Module::new(Language::Rust),
        body: Body::default(),
        scope: Scope::default(),
        depth: 0,
        parse_budget: text.len() * PARSE_FACTOR + PARSE_ALLOWANCE,
        has_directives: text.contains(DIRECTIVE),
        tests,
    };
    let outcome = lowering.file(code_start(text)..text.len());
    // The lexer keeps a copy of every text that this thread has given it.
    proc_macro2::extra::invalidate_current_thread_spans();
    outcome.map(|()| lowering.module)
}

/// The offset past a byte order mark and a shebang line.
fn code_start(text: &str) -> usize {
    let code = text.trim_start_matches('\u{feff}');
    let shebang = match code.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => code.find('\n').unwrap_or(code.len()),
        _ => 0,
    };
    text.len() - code.len() + shebang
}

/// Makes doc comments plain ones, offset for offset: `syn` would parse each line as an attribute.
/// Such a line inside a string changes too, which no rule can tell.
fn without_docs(source: &str) -> String {
    let mut plain = String::with_capacity(source.len());
    for line in source.split_inclusive('\n') {
        let code = line.trim_ascii_start();
        match code.as_bytes() {
            [b'/', b'/', b'/' | b'!', b' ' | b'\r' | b'\n', ..] => {
                plain.extend([&line[..line.len() - code.len()], "// ", &code[3..]]);
            }
            _ => plain.push_str(line),
        }
    }
    plain
}

struct Lowering<'a> {
    text: &'a str,
    /// Of the tokens being lowered.
    offsets: Offsets,
    module: Module,
    body: Body,
    scope: Scope,
    depth: usize,
    parse_budget: usize,
    has_directives: bool,
    tests: Tests,
}

/// What an item inherits from the blocks around it.
#[derive(Clone, Default)]
struct Scope {
    owner: Option<Name>,
    generics: Generics,
    /// In a trait, an `impl` of one or an `extern` block, where no `pub` is needed.
    is_interface: bool,
    inline_modules: Vec<Name>,
    /// The span of the function around it.
    function: Option<Span>,
    is_test: bool,
    is_device: bool,
}

impl Lowering<'_> {
    fn file(&mut self, range: Range<usize>) -> Lowered<()> {
        if !self.intact_items(range.clone())? {
            self.recover(range)?;
        }
        Ok(())
    }

    /// Lowers a stretch of the text if all of it parses.
    fn intact_items(&mut self, range: Range<usize>) -> Lowered<bool> {
        let Some(file) = self.parse::<syn::File>(range.start, &self.text[range.clone()])? else {
            return Ok(false);
        };
        self.scope.is_test |= attributes::mark_test(&file.attrs);
        file.items.iter().try_for_each(|item| self.item(item))?;
        self.note_comments(range)?;
        Ok(true)
    }

    /// Parses `source`, whose spans then count from the offset `base`.
    fn parse<T: syn::parse::Parse>(&mut self, base: usize, source: &str) -> Lowered<Option<T>> {
        self.spend(source.len())?;
        self.offsets = Offsets::new(base, source);
        let Ok(tokens) = without_docs(source).parse::<TokenStream>() else { return Ok(None) };
        // Suppressions in tests are checked too.
        let needs_tests = self.tests == Tests::Wanted || self.has_directives;
        let tokens =
            if needs_tests { tokens } else { attributes::with_test_modules_emptied(tokens) };
        Ok(syn::parse2(depth::checked(tokens, &self.offsets)?).ok())
    }

    fn spend(&mut self, bytes: usize) -> Lowered<()> {
        self.parse_budget = self.parse_budget.checked_sub(bytes).ok_or_else(|| {
            Refusal("its macros or syntax errors are nested too deeply for its size".into())
        })?;
        Ok(())
    }

    /// Runs `lower` one level further down the tree.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.depth == MAX_DEPTH {
            return Err(super::too_deep());
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    fn within<T>(
        &mut self,
        scope: Scope,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let outer = std::mem::replace(&mut self.scope, scope);
        let lowered = self.nested(lower);
        self.scope = outer;
        lowered
    }

    /// Collects the nodes that `lower` pushes in a body of their own.
    fn new_body(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<NodeId>) -> Lowered<Body> {
        let outer = std::mem::take(&mut self.body);
        let root = lower(self);
        let body = std::mem::replace(&mut self.body, outer);
        root.map(|_| body)
    }

    fn push(&mut self, kind: Kind, span: Span) -> NodeId {
        self.body.push(kind, span)
    }

    /// Only for single tokens: `Spanned::span` of a subtree would tokenise all of it again.
    fn span(&self, token: proc_macro2::Span) -> Span {
        self.offsets.span(token)
    }

    fn between(&self, first: proc_macro2::Span, last: proc_macro2::Span) -> Span {
        self.span(first.join(last).unwrap_or(first))
    }

    /// Records something that a suppression can belong to.
    fn note_statement(&mut self, attributes: &[syn::Attribute], span: impl FnOnce(&Self) -> Span) {
        if self.has_directives {
            let span = span(self);
            let first = attributes.first().map(|first| self.span(first.pound_token.span));
            self.module.statements.push(first.map_or(span, |first| first.to(span)));
        }
    }
}

/// `r#type` is `type`.
fn name(ident: &syn::Ident) -> Name {
    let mut name = Name::default();
    write!(name, "{ident}").expect("a string takes any text");
    name.strip_prefix("r#").map(Name::from).unwrap_or(name)
}

fn member_name(member: &syn::Member) -> Name {
    match member {
        syn::Member::Named(ident) => name(ident),
        syn::Member::Unnamed(index) => position_name(index.index as usize),
    }
}

fn position_name(position: usize) -> Name {
    compact_str::format_compact!("{position}")
}

fn append_segment(path: &mut Name, segment: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(segment);
}

fn path_name(path: &syn::Path) -> Name {
    let mut whole = Name::default();
    path.segments.iter().for_each(|segment| append_segment(&mut whole, &name(&segment.ident)));
    whole
}
