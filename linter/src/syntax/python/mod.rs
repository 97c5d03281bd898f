//! Python, and so Triton, to IR.

mod expressions;
mod grammar;
mod items;
mod literals;
mod patterns;
mod repair;
mod squeeze;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use super::parse::Parse;
use super::squeezed::Squeezed;
use super::{DIRECTIVE, Refusal, tree};
use crate::ir::{Body, Function, FunctionRole, Kind, Language, Module, Name, NodeId, Span};
use grammar::{GRAMMAR, Node};

pub(super) use literals::{has_holes, string_end};

/// The grammar's scanner keeps its indentation stack in 1,024 bytes, and writes past them when it
/// is deeper than this. CPython stops at 100.
const MAX_INDENTATIONS: usize = 380;

pub(super) fn lower(text: &str) -> Result<Module, Refusal> {
    check_indentations(text)?;
    let short = shortened(text)?;
    let parse = GRAMMAR.parse_only(&short.text)?;
    let Some(error) = parse.first_error() else {
        return lower_parsed(text, &short, parse, Vec::new());
    };
    // While someone types, one statement is broken, and finding it spares parsing every line.
    let error = short.stretch(error).start as usize;
    if let Some(repaired) = repair::without_broken_statements(text, error, 1)
        && let short = shortened(&repaired.text)?
        && let mended = parse.edited(&short.text)?
        && mended.first_error().is_none()
    {
        return lower_parsed(&repaired.text, &short, mended, repaired.removed);
    }
    let Some(repaired) = repair::without_broken_statements(text, 0, usize::MAX) else {
        return lower_parsed(text, &short, parse, Vec::new());
    };
    drop(parse);
    let short = shortened(&repaired.text)?;
    lower_parsed(&repaired.text, &short, GRAMMAR.parse_only(&short.text)?, repaired.removed)
}

/// Leaving out a comment after a backslash can make an indentation that the whole text lacks.
fn shortened(text: &str) -> Result<Squeezed, Refusal> {
    let short = squeeze::squeeze(text);
    check_indentations(&short.text).map(|()| short)
}

fn check_indentations(text: &str) -> Result<(), Refusal> {
    if distinct_indentations(text) > MAX_INDENTATIONS {
        return Err(Refusal(format!("it has more than {MAX_INDENTATIONS} levels of indentation")));
    }
    Ok(())
}

/// An upper bound on the depth of the scanner's stack, whose entries all differ.
fn distinct_indentations(text: &str) -> usize {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut rest = text;
    while !rest.is_empty() {
        let mut width = 0_u32;
        // As in the scanner, a backslash carries the count on to the next line.
        let mut is_continued = false;
        rest = rest.trim_start_matches(|character| {
            match character {
                ' ' => width += 1,
                '\t' => width += 8,
                '\r' | '\n' | '\x0c' if !is_continued => width = 0,
                '\r' | '\n' | '\\' => is_continued = character != '\n',
                _ => return false,
            }
            true
        });
        seen.insert(width);
        rest = rest.split_once('\n').map_or("", |(_, next)| next);
    }
    seen.len()
}

fn lower_parsed(
    text: &str,
    short: &Squeezed,
    parse: Parse,
    removed: Vec<Span>,
) -> Result<Module, Refusal> {
    let tree = GRAMMAR.flatten(parse)?.stretched(text, short);
    let mut lowering = Lowering {
        module: Module::new(Language::Python),
        body: Body::default(),
        scope: Scope::default(),
        keeps_statements: text.contains(DIRECTIVE),
        refusal: None,
    };
    let span = Span::new(0..text.len());
    let script = lowering.own_body(|this| this.block(Some(tree.root()), span));
    let Lowering { mut module, keeps_statements, refusal, .. } = lowering;
    if script.len() > 1 {
        module.functions.push(Function {
            name: "<module>".into(),
            span,
            is_public: true,
            role: FunctionRole::Script,
            body: Some(script),
            ..Function::default()
        });
    }
    module.unparsed = removed;
    module.unparsed.extend(tree.errors());
    module.unparsed.sort();
    if keeps_statements {
        // The parser sees only those that follow where the literals end early.
        module.comments = literals::comments(text).chain(tree.comments.iter().copied()).collect();
    }
    refusal.map_or(Ok(module), Err)
}

struct Lowering {
    module: Module,
    /// The body being built.
    body: Body,
    scope: Scope,
    keeps_statements: bool,
    refusal: Option<Refusal>,
}

/// What lies around the statement being lowered.
#[derive(Clone, Default)]
struct Scope {
    /// The index of the innermost function in `Module::functions`.
    function: Option<usize>,
    /// The index in `Module::records` of the class whose body this is.
    class: Option<usize>,
    /// What the method calls its receiver.
    receiver: Option<Name>,
    is_in_loop: bool,
    is_test: bool,
}

impl Lowering {
    fn push(&mut self, kind: Kind, node: Node) -> NodeId {
        self.body.push(kind, node.span())
    }

    /// Lowers into a new body, whose root is the last node that `lower` pushes.
    fn own_body(&mut self, lower: impl FnOnce(&mut Self) -> NodeId) -> Body {
        let outer = std::mem::take(&mut self.body);
        lower(self);
        let body = std::mem::replace(&mut self.body, outer);
        if let Err(refusal) = tree::check_depth(&body) {
            self.refusal = Some(refusal);
        }
        body
    }

    fn within<T>(&mut self, scope: Scope, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = lower(self);
        self.scope = outer;
        result
    }

    fn note_statement(&mut self, node: Node) {
        if self.keeps_statements {
            self.module.statements.push(node.span());
        }
    }
}
