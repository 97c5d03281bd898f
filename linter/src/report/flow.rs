//! Which statements of a function feed which, by the names that they assign and mention.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{Kind, Token};
use super::{Nesting, Source};
use crate::ir::{FunctionRole, Module};
use crate::{Language, Span};

/// How many statements are followed from one.
const MAX_REACH: usize = 256;

pub(crate) struct Flow<'a> {
    source: &'a Source,
    functions: Nesting<()>,
    links: OnceCell<[Links<'a>; 2]>,
}

/// A name, with the function that it is in.
type Local<'a> = (Option<Span>, &'a str);

/// The names that statements assign, or those that they mention.
#[derive(Default)]
struct Links<'a> {
    names: Vec<Vec<Local<'a>>>,
    statements: FxHashMap<Local<'a>, Vec<usize>>,
}

impl<'a> Flow<'a> {
    pub fn new(source: &'a Source, module: &Module) -> Self {
        let named = module.functions.iter().filter(|it| it.role != FunctionRole::Script);
        let functions = Nesting::new(named.map(|function| (function.span, ())));
        Self { source, functions, links: OnceCell::new() }
    }

    /// The statements that feed the one at an offset, and those that it feeds.
    pub(super) fn in_line_with(&self, offset: u32) -> impl Iterator<Item = Span> {
        let [assigned, mentioned] = self.links();
        let start = Vec::from_iter(self.source.statements().at(offset));
        let feeding = follow(start.clone(), mentioned, assigned);
        self.spans([feeding, follow(start, assigned, mentioned)].concat())
    }

    /// Those, and the others that are fed by what feeds it.
    pub(super) fn sharing_a_source(&self, offset: u32) -> impl Iterator<Item = Span> {
        let [assigned, mentioned] = self.links();
        let start = Vec::from_iter(self.source.statements().at(offset));
        self.spans(follow(follow(start, mentioned, assigned), assigned, mentioned))
    }

    fn spans(&self, statements: Vec<usize>) -> impl Iterator<Item = Span> {
        statements.into_iter().map(|statement| self.source.statements().span(statement))
    }

    fn links(&self) -> &[Links<'a>; 2] {
        self.links.get_or_init(|| {
            let statements = self.source.statements();
            let [mut assigned, mut mentioned] = <[Links; 2]>::default();
            for statement in 0..statements.count() {
                let function = self.functions.innermost(statements.span(statement).start);
                let local = |word: &Token| (function.map(|it| it.0), statements.written(*word));
                let tokens: Vec<_> = statements.own_tokens(statement).collect();
                assigned.push(targets(&tokens, self.source.language()).map(local).collect());
                mentioned
                    .push(tokens.iter().filter(|it| it.kind == Kind::Word).map(local).collect());
            }
            [assigned, mentioned]
        })
    }
}

impl<'a> Links<'a> {
    fn push(&mut self, names: Vec<Local<'a>>) {
        for &name in &names {
            self.statements.entry(name).or_default().push(self.names.len());
        }
        self.names.push(names);
    }
}

/// The nearest first.
fn follow(mut reached: Vec<usize>, from: &Links, to: &Links) -> Vec<usize> {
    let mut seen: FxHashSet<_> = reached.iter().copied().collect();
    let mut next = 0;
    while let Some(&statement) = reached.get(next).filter(|_| reached.len() < MAX_REACH) {
        let linked = from.names[statement].iter().filter_map(|name| to.statements.get(name));
        reached.extend(linked.flatten().copied().filter(|&it| seen.insert(it)).take(MAX_REACH));
        next += 1;
    }
    reached
}

/// The names before `=` or `+=`, but for types, receivers and what is indexed.
fn targets(tokens: &[Token], language: Language) -> impl Iterator<Item = &Token> {
    let symbol = |index: usize| match tokens.get(index).map(|token| token.kind) {
        Some(Kind::Symbol(symbol)) => symbol,
        _ => b' ',
    };
    let mut depth = 0;
    let assignment = (0..tokens.len()).find(|&index| {
        depth +=
            i32::from(b"([".contains(&symbol(index))) - i32::from(b")]".contains(&symbol(index)));
        let (before, after) = (symbol(index.wrapping_sub(1)), symbol(index + 1));
        // In Python, what brackets hold is a keyword argument.
        (depth == 0 || language == Language::Cpp)
            && symbol(index) == b'='
            && !b"=!<".contains(&before)
            && !b"=>".contains(&after)
            && !(before == b'>' && tokens[index - 1].span.end == tokens[index].span.start)
    });
    let is_annotation = |&index: &usize| language != Language::Cpp && symbol(index) == b':';
    let head = assignment.map_or(0, |end| (0..end).find(is_annotation).unwrap_or(end));
    let is_target = move |&index: &usize| match symbol(index + 1) {
        b',' | b')' => language != Language::Cpp,
        b'=' | b':' => index + 1 == head,
        b'+' | b'-' | b'*' | b'/' | b'|' => index + 2 == head,
        _ => false,
    };
    (0..head).filter(is_target).map(|index| &tokens[index]).filter(|it| it.kind == Kind::Word)
}
