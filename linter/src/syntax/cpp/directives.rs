//! `#include` and `#define`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::File;
use super::declarators::Declared;
use super::parser::Parser;
use super::tokens::{Class, Directive, Token};
use super::words::{Meaning, builtin_decoration, is_builtin_type};
use crate::ir::{Constant, Import, Macro, Module, Name, Span};
use crate::syntax::Refusal;

struct Definition<'a> {
    name: Token,
    params: Option<&'a [Token]>,
    replacement: &'a [Token],
}

fn definition<'a>(text: &str, directive: &'a Directive) -> Option<Definition<'a>> {
    let [keyword, name, rest @ ..] = &directive.tokens[..] else { return None };
    if keyword.word(text) != "define" || name.class != Class::Word {
        return None;
    }
    if rest.first().is_some_and(|open| open.is(b'(') && open.span.start == name.span.end) {
        let close = rest.iter().position(|token| token.is(b')'))?;
        return Some(Definition {
            name: *name,
            params: Some(&rest[1..close]),
            replacement: &rest[close + 1..],
        });
    }
    Some(Definition { name: *name, params: None, replacement: rest })
}

type Decorators<'a> = FxHashMap<&'a str, Meaning>;

/// What the file's own definitions tell of the syntax around their uses.
#[derive(Default)]
pub(super) struct OwnMacros<'a> {
    /// Those that stand for `__device__`, `inline`, attributes and their like.
    pub decorators: Decorators<'a>,
    pub with_params: FxHashSet<&'a str>,
    /// For each of those, whether it ends in the head of a loop or an `if`.
    pub is_head: FxHashMap<&'a str, bool>,
}

pub(super) fn own_macros<'a>(text: &'a str, directives: &[Directive]) -> OwnMacros<'a> {
    let mut found = OwnMacros::default();
    for macro_ in directives.iter().filter_map(|directive| definition(text, directive)) {
        let name = macro_.name.word(text);
        if macro_.params.is_some() {
            found.with_params.insert(name);
            let is_head = match last_callee(text, macro_.replacement) {
                "for" | "while" | "if" | "constexpr" => Some(true),
                "" => Some(false),
                other => found.is_head.get(other).copied(),
            };
            if let Some(is_head) = is_head {
                *found.is_head.entry(name).or_default() |= is_head;
            }
        } else if let Some(meaning) = decoration_in(text, macro_.replacement, &found.decorators) {
            let known = found.decorators.entry(name).or_insert(meaning);
            *known = meaning.max(*known);
        }
    }
    found
}

/// The word before the parentheses that end the tokens, unless it is the `while` of a `do`.
fn last_callee<'a>(text: &'a str, tokens: &[Token]) -> &'a str {
    let mut depth = 0;
    let open = tokens.iter().rposition(|token| {
        depth += token.nesting();
        depth == 0
    });
    let Some((callee, before)) =
        open.filter(|&open| tokens[open].is(b'(')).and_then(|open| tokens[..open].split_last())
    else {
        return "";
    };
    let ends_do = callee.word(text) == "while"
        && before.last().is_some_and(|it| it.is_any(b";}"))
        && before.iter().any(|token| token.word(text) == "do");
    if ends_do { "" } else { callee.word(text) }
}

/// What the tokens mean, if they are all decorations.
fn decoration_in(text: &str, tokens: &[Token], known: &Decorators) -> Option<Meaning> {
    let mut meaning = None;
    let mut depth = 0;
    for token in tokens {
        if depth == 0 && !token.is(b'(') {
            let word = token.word(text);
            let plain =
                matches!(word, "inline" | "static" | "noexcept").then_some(Meaning::Nothing);
            let builtin = builtin_decoration(word).map(|(meaning, _)| meaning);
            meaning = meaning.max(Some(plain.or(builtin).or(known.get(word).copied())?));
        }
        depth += token.nesting();
    }
    meaning
}

fn spells_type(text: &str, tokens: &[Token]) -> bool {
    let last = tokens.last().map_or("", |token| token.word(text));
    (is_builtin_type(last)
        || last.ends_with("_t")
        || matches!(last, "uchar" | "ushort" | "uint" | "ulong"))
        && tokens.iter().all(|token| token.class == Class::Word || token.is(b':'))
}

impl File<'_> {
    pub(super) fn lower_directive(
        &self,
        directive: &Directive,
        module: &mut Module,
    ) -> Result<(), Refusal> {
        if let [keyword, first, ..] = &directive.tokens[..]
            && keyword.word(self.text) == "include"
        {
            let rest = &self.text[first.span.start as usize..directive.span.end as usize];
            let path = rest.split(['"', '<', '>']).nth(1);
            module.imports.extend(path.map(|path| Import { binding: None, path: path.into() }));
        }
        match definition(self.text, directive) {
            Some(macro_) if !self.macros.decorators.contains_key(macro_.name.word(self.text)) => {
                self.lower_definition(&macro_, directive.span, module)
            }
            _ => Ok(()),
        }
    }

    /// A replacement need not be code on its own, so one that does not parse is no syntax error.
    fn lower_definition(
        &self,
        macro_: &Definition,
        span: Span,
        module: &mut Module,
    ) -> Result<(), Refusal> {
        let Some(last) = macro_.replacement.last() else { return Ok(()) };
        let name = Name::from(macro_.name.word(self.text));
        let mut parser = Parser::new(self, macro_.replacement, module)?;
        if macro_.params.is_none() && spells_type(self.text, macro_.replacement) {
            if let Some(ty) = parser.until(parser.end, Parser::type_id) {
                parser.alias(name, ty);
            }
            return parser.finish().map(drop);
        }
        parser.scope.function = Some(span);
        let end = parser.end - usize::from(last.is(b';'));
        let is_expression = parser.find(0, b";") >= end && !parser.starts_as_statement();
        let value = is_expression.then(|| parser.detached(|it| it.until(end, Parser::expression)));
        let body = match value.flatten() {
            Some(value) => Some((value, true)),
            None => {
                let extent = macro_.replacement[0].span.to(last.span);
                parser.at = 0;
                parser.detached(|it| Some(it.sequence(extent, |_| false))).zip(Some(false))
            }
        };
        let is_whole = parser.finish()?.is_empty();
        match (body.filter(|_| is_whole), macro_.params) {
            (Some((body, _)), Some(params)) => {
                let words = params.iter().filter(|token| token.class == Class::Word);
                let params = words.map(|token| token.word(self.text).into()).collect();
                module.macros.push(Macro { name, params, body });
            }
            (Some((body, true)), None) => {
                let (span, value, owner, ty) = (macro_.name.span, Some(body), None, None);
                module.constants.push(Constant { name, span, owner, ty, value, is_mutable: false });
            }
            _ => {}
        }
        Ok(())
    }
}

impl Parser<'_> {
    /// Whether a replacement that could pass for an expression is better read as statements.
    fn starts_as_statement(&mut self) -> bool {
        let declaration = self.look(0, |this| this.local_declaration(Meaning::Nothing));
        let is_declaration = declaration.is_some_and(|(specifiers, first)| {
            let is_operation = |it: Declared| it.is_reference || it.ty.name().is_none();
            first.is_some_and(|first| specifiers.is_certain || !is_operation(first))
        });
        is_declaration
            || self.is(0, b"{")
            || self.is_loop_head(0)
            || matches!(self.word(0), "static_assert" | "throw")
    }
}
