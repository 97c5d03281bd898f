//! `#include` and `#define`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{Node, Slot, Syntax};
use super::tokens::{Class, Directive, Token};
use super::words::{Meaning, builtin_decoration, is_builtin_type};
use super::{File, Lowerer};
use crate::ir::{Alias, Constant, Import, Macro, Module, Name, NodeId, Span};
use crate::syntax::Refusal;

/// Written over `#define `, so that the replacement parses where it stands.
const STATEMENTS_OPENER: &[u8] = b"int f(){";
const TYPE_OPENER: &[u8] = b"using T=";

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
        let is_type = macro_.params.is_none() && spells_type(self.text, macro_.replacement);
        let mut disguise =
            self.disguise(macro_.replacement, Span { end: last.span.end, ..span })?;
        let (opener, closer) = if is_type { (TYPE_OPENER, ";") } else { (STATEMENTS_OPENER, ";}") };
        disguise.bytes[..opener.len()].copy_from_slice(opener);
        disguise.bytes.extend(closer.bytes());
        self.parse(disguise, module, |lowerer, root| {
            let Some(wrapper) = root.named_children().next() else { return };
            if let Some(ty) = wrapper.field(Slot::Type).filter(|_| is_type) {
                let ty = lowerer.ty(ty);
                lowerer.module.aliases.push(Alias {
                    name,
                    owner: None,
                    generics: Vec::new(),
                    scope: None,
                    ty,
                });
                return;
            }
            let Some(block) = wrapper.field(Slot::Body) else { return };
            lowerer.scope.function = Some(span);
            let extent = macro_.replacement[0].span.to(last.span);
            let body = lowerer.detached(|lowerer| lowerer.replacement(block, extent));
            if root.has_error() {
                return;
            }
            if let Some(params) = macro_.params {
                let words = params.iter().filter(|token| token.class == Class::Word);
                let params = words.map(|token| token.word(self.text).into()).collect();
                lowerer.module.macros.push(Macro { name, params, body });
            } else if lone_expression(block).is_some() {
                let (span, value) = (macro_.name.span, Some(body));
                lowerer.module.constants.push(Constant {
                    name,
                    span,
                    owner: None,
                    ty: None,
                    value,
                    is_mutable: false,
                });
            }
        })
    }
}

fn lone_expression(block: Node) -> Option<Node> {
    let mut statements =
        block.named_children().filter(|node| node.named_children().next().is_some());
    let only = statements.next().filter(|node| node.kind() == Syntax::ExpressionStatement)?;
    only.named_children().next().filter(|_| statements.next().is_none())
}

impl Lowerer<'_> {
    fn replacement(&mut self, block: Node, extent: Span) -> NodeId {
        match lone_expression(block) {
            Some(expression) => self.expression(expression),
            None => self.sequence(block.named_children(), extent),
        }
    }
}
