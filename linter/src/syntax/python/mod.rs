//! Python, and so Triton, to IR.

mod expressions;
mod items;
mod literals;
mod patterns;
mod repair;
mod statements;
#[cfg(test)]
mod tests;
mod types;

pub(super) use literals::{characters_in_holes, has_holes, string_end};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{ModModule, PySourceType};
use ruff_python_parser::{Parsed, parse_unchecked_source};
use ruff_text_size::Ranged;

use super::{DIRECTIVE, MAX_DEPTH, Refusal, check_depth, too_deep};
use crate::ir::{Body, Function, FunctionRole, Kind, Language, Module, Name, NodeId, Span};

pub(super) fn lower(text: &str) -> Result<Module, Refusal> {
    let parsed = parse(text);
    let Some(error) = parsed.errors().iter().map(|it| span_of(it.location).start).min() else {
        return lower_parsed(text, &parsed, Vec::new());
    };
    let broken = repair::broken_lines(text);
    // While someone types, one statement is broken. Others may only look so without their neighbours.
    let culprit = broken.partition_point(|line| line.span.start <= error).saturating_sub(1);
    let mut choices = Vec::from_iter(broken.get(culprit..=culprit));
    choices.extend((broken.len() > 1).then_some(&broken[..]));
    for (attempt, lines) in choices.iter().enumerate() {
        let repaired = repair::without(text, lines);
        let parsed = parse(&repaired);
        if parsed.has_valid_syntax() || attempt + 1 == choices.len() {
            return lower_parsed(&repaired, &parsed, lines.iter().map(|it| it.span).collect());
        }
    }
    lower_parsed(text, &parsed, Vec::new())
}

fn parse(text: &str) -> Parsed<ModModule> {
    parse_unchecked_source(text, PySourceType::Python)
}

fn span_of(node: impl Ranged) -> Span {
    Span { start: node.start().into(), end: node.end().into() }
}

fn lower_parsed(
    text: &str,
    parsed: &Parsed<ModModule>,
    removed: Vec<Span>,
) -> Result<Module, Refusal> {
    let mut lowering = Lowering {
        text,
        module: Module::new(Language::Python),
        body: Body::default(),
        scope: Scope::default(),
        depth: 0,
        keeps_statements: text.contains(DIRECTIVE),
        refusal: None,
    };
    let span = Span::new(0..text.len());
    let script = lowering.own_body(|this| this.block(parsed.suite(), span));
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
    module.unparsed.extend(parsed.errors().iter().map(|error| span_of(error.location)));
    module.unparsed.sort();
    if keeps_statements {
        let comments = parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
        module.comments = comments.map(span_of).collect();
    }
    refusal.map_or(Ok(module), Err)
}

struct Lowering<'t> {
    text: &'t str,
    module: Module,
    /// The body being built.
    body: Body,
    scope: Scope,
    /// How far down the syntax tree it is.
    depth: usize,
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

impl<'t> Lowering<'t> {
    fn push(&mut self, kind: Kind, node: impl Ranged) -> NodeId {
        self.body.push(kind, span_of(node))
    }

    fn source(&self, node: impl Ranged) -> &'t str {
        self.text.get(span_of(node).range()).unwrap_or_default()
    }

    /// Goes one level down, unless that is too deep, which refuses the file.
    fn below<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.refusal = Some(too_deep());
            return None;
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        Some(result)
    }

    /// Lowers into a new body, whose root is the last node that `lower` pushes.
    fn own_body(&mut self, lower: impl FnOnce(&mut Self) -> NodeId) -> Body {
        let outer = std::mem::take(&mut self.body);
        lower(self);
        let body = std::mem::replace(&mut self.body, outer);
        if let Err(refusal) = check_depth(&body) {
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

    fn note_statement(&mut self, node: impl Ranged) {
        if self.keeps_statements {
            self.module.statements.push(span_of(node));
        }
    }
}
