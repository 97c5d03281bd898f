//! C, C++, CUDA and HIP. No preprocessor runs: the text is split into tokens, the branches of each
//! `#if` are chosen, and tree-sitter reads a disguised copy in which every token keeps its offset.

mod conditionals;
mod directives;
mod disguise;
mod expressions;
mod grammar;
mod items;
mod literals;
mod squeeze;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;
mod types;
mod unfinished;
mod words;

use std::mem;

use self::conditionals::{Alternatives, Selection};
use self::directives::OwnMacros;
use self::disguise::{Decoration, Disguise};
use self::grammar::{GRAMMAR, Node, Syntax};
use self::tokens::Token;
use self::words::Meaning;
use super::generics::Generics;
use super::tree::check_depth;
use super::{DIRECTIVE, MAX_DEPTH, Refusal, too_deep};
use crate::ir::{Body, Kind, Language, Module, Name, NodeId, Span};

pub(super) fn lower(text: &str) -> Result<Module, Refusal> {
    let tokens = tokens::split(text);
    let mut module = Module::new(Language::Cpp);
    if text.contains(DIRECTIVE) {
        module.comments.clone_from(&tokens.comments);
    }
    let file = File { text, macros: directives::own_macros(text, &tokens.directives) };
    let mut dead = Vec::new();
    for pass in 0.. {
        let mut selection = conditionals::select(text, &tokens, pass);
        module.unparsed.extend(unfinished::drop_from(text, &mut selection.tokens));
        if pass == 0 || !selection.fresh.is_empty() {
            if pass > 0 {
                selection.empty_other_functions();
            }
            file.lower_pass(&selection, pass, &mut module)?;
        }
        if !selection.needs_another_after(pass) {
            module.unparsed.append(&mut selection.postponed);
            dead = selection.dead;
            break;
        }
    }
    dead.sort_unstable();
    let mut dead = dead.into_iter().peekable();
    for directive in &tokens.directives {
        while dead.next_if(|branch| branch.end <= directive.span.start).is_some() {}
        if dead.peek().is_none_or(|branch| !branch.contains(directive.span)) {
            file.lower_directive(directive, &mut module)?;
        }
    }
    items::hide_as_declared(&mut module.functions);
    module.unparsed.sort_unstable();
    module.unparsed.dedup();
    Ok(module)
}

struct File<'a> {
    text: &'a str,
    macros: OwnMacros<'a>,
}

impl File<'_> {
    fn lower_pass(
        &self,
        chosen: &Selection,
        pass: usize,
        module: &mut Module,
    ) -> Result<(), Refusal> {
        let disguise = self.disguise(&chosen.tokens, Span::new(0..self.text.len()))?;
        let lost = self.parse(disguise, module, |lowerer, root| {
            lowerer.alternatives = &chosen.alternatives;
            lowerer.only_around = (pass > 0).then_some(&chosen.fresh);
            lowerer.items(root);
            lowerer.lost_text(root)
        })?;
        let is_new = |span: &Span| pass == 0 || overlaps_any(*span, &chosen.fresh);
        module.unparsed.extend(lost.into_iter().filter(is_new));
        Ok(())
    }

    /// Refuses deep brackets before the parser, whose time they would square, sees them.
    fn disguise(&self, tokens: &[Token], extent: Span) -> Result<Disguise, Refusal> {
        let (mut depth, mut angles) = (0_usize, 0);
        for token in tokens {
            depth = depth.saturating_add_signed(token.nesting());
            angles = if token.is_any(b",;{}") { 0 } else { angles + usize::from(token.is(b'<')) };
            if depth > MAX_DEPTH || angles > 2 * MAX_DEPTH {
                return Err(too_deep());
            }
        }
        Ok(disguise::write(self.text, tokens, extent, &self.macros))
    }

    fn parse<'a, T>(
        &'a self,
        disguise: Disguise,
        module: &'a mut Module,
        lower: impl FnOnce(&mut Lowerer<'a>, Node) -> T,
    ) -> Result<T, Refusal> {
        let disguised = String::from_utf8_lossy(&disguise.bytes);
        let short = squeeze::squeeze(&disguised, disguise.insertions);
        let tree = GRAMMAR.parse(&short.text)?.stretched(&disguised, &short);
        let mut lowerer = Lowerer {
            text: self.text,
            origin: disguise.origin as u32,
            decorations: disguise.decorations,
            alternatives: &[],
            only_around: None,
            module,
            body: Body::default(),
            scope: Scope::default(),
            refusal: None,
        };
        let result = lower(&mut lowerer, tree.root());
        lowerer.refusal.map_or(Ok(result), Err)
    }
}

fn overlaps_any(span: Span, others: &[Span]) -> bool {
    others.iter().any(|other| span.start < other.end && other.start < span.end)
}

/// What surrounds the declaration in hand.
#[derive(Clone, Default)]
struct Scope {
    owner: Option<Name>,
    generics: Generics,
    /// How many of them come from around the innermost `template`.
    outer_generics: usize,
    is_in_anonymous_namespace: bool,
    /// Among the private members of the innermost record.
    is_private: bool,
    function: Option<Span>,
    /// Where the `template` before the declaration starts.
    template_start: Option<u32>,
    /// Whether the innermost statement that a `break` leaves is a `switch`.
    is_in_switch: bool,
}

struct Lowerer<'a> {
    text: &'a str,
    /// The offset in the file at which the parsed text starts.
    origin: u32,
    decorations: Vec<Decoration>,
    alternatives: &'a [Alternatives],
    /// In a later pass, the branches that it is for: other declarations are lowered already.
    only_around: Option<&'a [Span]>,
    module: &'a mut Module,
    body: Body,
    scope: Scope,
    refusal: Option<Refusal>,
}

impl<'a> Lowerer<'a> {
    fn span(&self, node: Node) -> Span {
        let Span { start, end } = node.span();
        // Text that the file does not have can lie past its end, or stand for part of a character.
        let place =
            |offset: u32| self.text.ceil_char_boundary((offset + self.origin) as usize) as u32;
        Span { start: place(start), end: place(end) }
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(self.span(node).range()).unwrap_or_default()
    }

    fn push(&mut self, kind: Kind, node: Node) -> NodeId {
        self.body.push(kind, self.span(node))
    }

    /// Lowers into a body of its own.
    fn detached(&mut self, lower: impl FnOnce(&mut Self) -> NodeId) -> Body {
        let outer = mem::take(&mut self.body);
        lower(self);
        self.refusal = self.refusal.take().or(check_depth(&self.body).err());
        mem::replace(&mut self.body, outer)
    }

    /// The words left out directly before the tokens that start from `start` to `end`.
    fn decorations(&self, start: u32, end: u32) -> &[Decoration] {
        let first = self.decorations.partition_point(|found| found.before < start);
        let count = self.decorations[first..].partition_point(|found| found.before <= end);
        &self.decorations[first..][..count]
    }

    /// What the decorations say of the declaration that gives this name.
    fn meaning(&self, declaration: Node, name: Span) -> Meaning {
        let decorations = self.decorations(self.span(declaration).start, name.start);
        decorations.iter().map(|found| found.meaning).max().unwrap_or(Meaning::Nothing)
    }

    /// A declaration's span, with its `template` and its decorations.
    fn full_span(&self, node: Node) -> Span {
        let Span { start, end } = self.span(node);
        let first = self.decorations(start, start).first().map_or(start, |found| found.start);
        Span { start: first.min(self.scope.template_start.unwrap_or(first)), end }
    }

    fn note_statement(&mut self, node: Node) {
        if !self.module.comments.is_empty() {
            self.module.statements.push(self.full_span(node));
        }
    }

    /// The parts of error nodes that are not whole statements or declarations.
    fn lost_text(&self, root: Node) -> Vec<Span> {
        let mut lost: Vec<Span> = Vec::new();
        let damaged = root.descendants().take_while(|_| root.has_error());
        for error in damaged.filter(|node| node.kind() == Syntax::Error) {
            let mut follows_loss = false;
            for child in error.children() {
                let is_lost =
                    child.kind() != Syntax::Error && !statements::is_statement(child.kind());
                match lost.last_mut() {
                    Some(last) if is_lost && follows_loss => last.end = self.span(child).end,
                    _ if is_lost => lost.push(self.span(child)),
                    _ => {}
                }
                follows_loss = is_lost;
            }
            if error.children().next().is_none() {
                lost.push(self.span(error));
            }
        }
        lost
    }
}
