//! C, C++, CUDA and HIP. No preprocessor runs: the text is split into tokens, the branches of each
//! `#if` are chosen, and a recursive descent lowers them with their macros in place.
//!
//! Types and declarators are read without side effects, so they can be tried. Whatever holds an
//! expression is read once, after a look ahead has decided what it is.

mod arguments;
mod brackets;
mod conditionals;
mod control;
mod declarators;
mod directives;
mod expressions;
mod functions;
mod items;
mod literals;
mod macros;
mod names;
mod operands;
mod parser;
mod records;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;
mod types;
mod unfinished;
mod words;

use self::conditionals::Selection;
use self::directives::OwnMacros;
use self::parser::Parser;
use super::{DIRECTIVE, Refusal};
use crate::ir::{Language, Module, Span};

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
    functions::hide_as_declared(&mut module.functions);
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
        let mut parser = Parser::new(self, &chosen.tokens, module)?;
        parser.alternatives = &chosen.alternatives;
        parser.only_around = (pass > 0).then_some(&chosen.fresh);
        parser.items();
        let lost = parser.finish()?;
        let is_new = |span: &Span| pass == 0 || overlaps_any(*span, &chosen.fresh);
        module.unparsed.extend(lost.into_iter().filter(is_new));
        Ok(())
    }
}

fn overlaps_any(span: Span, others: &[Span]) -> bool {
    others.iter().any(|other| span.start < other.end && other.start < span.end)
}
