//! The parser's state, and its moves over the tokens.
//!
//! A rule gives `None` where the tokens do not fit it. The nearest argument, statement or
//! declaration then notes them as lost, and reading goes on after it.

use std::cell::Cell;
use std::mem;

use super::File;
use super::brackets::{self, UNPAIRED};
use super::conditionals::Alternatives;
use super::directives::OwnMacros;
use super::tokens::{self, Class, Token};
use crate::ir::{Body, Field, Kind, Module, Name, NodeId, Span};
use crate::syntax::generics::Generics;
use crate::syntax::{MAX_DEPTH, Refusal, check_depth, too_deep};

/// Keeps the time linear whatever the look ahead meets. Past it, the rest counts as lost.
const MAX_LOOKS_PER_TOKEN: usize = 512;

/// What surrounds the declaration in hand.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub owner: Option<Name>,
    pub generics: Generics,
    /// How many of them come from around the innermost `template`.
    pub outer_generics: usize,
    pub is_in_anonymous_namespace: bool,
    /// Among the private members of the innermost record.
    pub is_private: bool,
    pub function: Option<Span>,
    /// Where the `template` before the declaration starts.
    pub template_start: Option<u32>,
    /// Whether the innermost statement that a `break` leaves is a `switch`.
    pub is_in_switch: bool,
    /// Among a macro's arguments, which need not be code.
    pub is_in_macro: bool,
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub macros: &'a OwnMacros<'a>,
    tokens: &'a [Token],
    partners: Vec<u32>,
    /// The index of the next token.
    pub at: usize,
    /// No token is seen from here on. It is mostly a closing bracket.
    pub end: usize,
    looks_left: Cell<usize>,
    depth: usize,
    pub alternatives: &'a [Alternatives],
    /// In a later pass, the branches that it is for: other declarations are lowered already.
    pub only_around: Option<&'a [Span]>,
    pub module: &'a mut Module,
    pub body: Body,
    /// Of the innermost record.
    pub fields: Vec<Field>,
    pub scope: Scope,
    lost: Vec<Span>,
    refusal: Option<Refusal>,
}

impl<'a> Parser<'a> {
    pub fn new(
        file: &'a File,
        tokens: &'a [Token],
        module: &'a mut Module,
    ) -> Result<Self, Refusal> {
        Ok(Self {
            text: file.text,
            macros: &file.macros,
            tokens,
            partners: brackets::partners(file.text, tokens)?,
            at: 0,
            end: tokens.len(),
            looks_left: Cell::new(MAX_LOOKS_PER_TOKEN.saturating_mul(tokens.len() + 1)),
            depth: 0,
            alternatives: &[],
            only_around: None,
            module,
            body: Body::default(),
            fields: Vec::new(),
            scope: Scope::default(),
            lost: Vec::new(),
            refusal: None,
        })
    }

    /// Gives the text that did not parse.
    pub fn finish(self) -> Result<Vec<Span>, Refusal> {
        self.refusal.map_or(Ok(self.lost), Err)
    }

    pub fn token(&self, at: usize) -> Option<Token> {
        self.looks_left.set(self.looks_left.get().checked_sub(1)?);
        self.tokens[..self.end].get(at).copied()
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.end
    }

    pub fn class(&self, at: usize) -> Option<Class> {
        self.token(at).map(|token| token.class)
    }

    /// Empty for anything but a word.
    pub fn word(&self, at: usize) -> &'a str {
        self.token(at).map_or("", |token| token.word(self.text))
    }

    pub fn is(&self, at: usize, marks: &[u8]) -> bool {
        self.token(at).is_some_and(|token| token.is_any(marks))
    }

    /// Whether one of the marks is here, or nothing.
    pub fn ends_at(&self, at: usize, marks: &[u8]) -> bool {
        at >= self.end || self.is(at, marks)
    }

    /// The text from the token on, if it is a mark.
    pub fn marks(&self, at: usize) -> &'a [u8] {
        match self.token(at) {
            Some(Token { class: Class::Mark(_), span, .. }) => {
                &self.text.as_bytes()[span.start as usize..]
            }
            _ => &[],
        }
    }

    /// Whether these marks start here, with nothing between them.
    pub fn spells(&self, at: usize, marks: &str) -> bool {
        self.marks(at).starts_with(marks.as_bytes()) && at + marks.len() <= self.end
    }

    /// Whether a `:` is here that is not half of a `::`.
    pub fn is_colon(&self, at: usize) -> bool {
        self.is(at, b":") && !self.spells(at, "::")
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.token(at).is_some_and(|token| token.starts_line)
    }

    pub fn follows_blank(&self, at: usize) -> bool {
        tokens::follows_blank(self.tokens, at)
    }

    pub fn is_spaced(&self, at: usize) -> bool {
        tokens::is_spaced(self.tokens, at)
    }

    /// The token that closes what opens here, if that is one of the marks.
    pub fn closer(&self, at: usize, marks: &[u8]) -> Option<usize> {
        let partner = self.is(at, marks).then(|| self.partners[at]).filter(|&it| it != UNPAIRED);
        partner.map(|it| it as usize).filter(|&it| it <= self.end)
    }

    /// The index after what opens here with one of the marks, or `at` itself.
    pub fn past(&self, at: usize, marks: &[u8]) -> usize {
        self.closer(at, marks).map_or(at, |closer| self.end.min(closer + 1))
    }

    /// The first of the marks from `at` on that is outside brackets, and for a comma outside angles
    /// too. Without one, `end`.
    pub fn find(&self, mut at: usize, marks: &[u8]) -> usize {
        let skipped: &[u8] = if marks.contains(&b',') { b"([{<" } else { b"([{" };
        while self.token(at).is_some_and(|token| !token.is_any(marks)) {
            at = self.past(at, skipped).max(at + 1);
        }
        if self.is(at, marks) { at } else { self.end }
    }

    /// Whether a `;` is among these tokens, however deep.
    pub fn has_semicolon(&self, start: usize, end: usize) -> bool {
        (start..end).any(|at| self.is(at, b";"))
    }

    pub fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.is(self.at, &[mark]);
        self.at += usize::from(is_there);
        is_there
    }

    pub fn eat_marks(&mut self, marks: &str) -> bool {
        let is_there = self.spells(self.at, marks);
        self.at += if is_there { marks.len() } else { 0 };
        is_there
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_there = self.word(self.at) == word;
        self.at += usize::from(is_there);
        is_there
    }

    pub fn skip(&mut self, openers: &[u8]) -> bool {
        let after = self.past(self.at, openers);
        mem::replace(&mut self.at, after) < after
    }

    pub fn skip_statement(&mut self) {
        self.at = self.find(self.at, b";");
        self.eat(b';');
    }

    /// The `;` that ends a statement. The last in a block or a macro may lack it.
    pub fn semicolon(&mut self) -> Option<()> {
        (self.eat(b';') || self.is_done()).then_some(())
    }

    /// Reads all the tokens before `end`, and moves there even if they do not fit.
    pub fn until<T>(&mut self, end: usize, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let end = end.min(self.end);
        let outer = mem::replace(&mut self.end, end);
        let result = read(self).filter(|_| self.is_done());
        (self.at, self.end) = (end, outer);
        result
    }

    /// Reads all that is inside the bracket that opens here, and moves past it in any case.
    pub fn inside<T>(
        &mut self,
        openers: &[u8],
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let closer = self.closer(self.at, openers)?;
        self.at += 1;
        if closer == self.tokens.len() {
            self.lose(self.at - 1);
        }
        let result = self.until(closer, read);
        self.at = self.end.min(closer + 1);
        result
    }

    /// Calls `read` for each part between the commas of the bracket that opens here.
    pub fn each_part(&mut self, openers: &[u8], mut read: impl FnMut(&mut Self)) -> Option<()> {
        self.inside(openers, |this| {
            while !this.is_done() {
                this.until(this.find(this.at, b","), |this| {
                    read(this);
                    Some(())
                });
                this.eat(b',');
            }
            Some(())
        })
    }

    /// Reads from `at`, and comes back.
    pub fn look<T>(&mut self, at: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = mem::replace(&mut self.at, at);
        let result = read(self);
        self.at = start;
        result
    }

    /// Comes back unless the tokens fit.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = read(self);
        if result.is_none() {
            self.at = start;
        }
        result
    }

    /// Every cycle of rules passes through here, which bounds the stack.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.refusal = Some(too_deep());
            self.looks_left.set(0);
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads within a changed scope.
    pub fn scoped<T>(
        &mut self,
        change: impl FnOnce(&mut Scope),
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.scope.clone();
        change(&mut self.scope);
        let result = read(self);
        self.scope = outer;
        result
    }

    /// Of the tokens from `start` to before `end`. Without any, it follows the token before.
    pub fn span(&self, start: usize, end: usize) -> Span {
        let last = end.min(self.tokens.len()).checked_sub(1).map(|last| self.tokens[last].span);
        let last = last.map_or(0, |span| span.end);
        Span { start: self.tokens.get(start).map_or(last, |it| it.span.start.min(last)), end: last }
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.span(start, self.at)
    }

    pub fn source_from(&self, start: usize) -> &'a str {
        &self.text[self.span_from(start).range()]
    }

    /// A node for the tokens read since `start`.
    pub fn push(&mut self, kind: Kind, start: usize) -> NodeId {
        self.body.push(kind, self.span_from(start))
    }

    pub fn opaque(&mut self, start: usize) -> NodeId {
        self.push(Kind::Opaque(Vec::new()), start)
    }

    /// Lowers into a body of its own.
    pub fn detached(&mut self, lower: impl FnOnce(&mut Self) -> Option<NodeId>) -> Option<Body> {
        let outer = mem::take(&mut self.body);
        let root = lower(self);
        self.refusal = self.refusal.take().or(check_depth(&self.body).err());
        let body = mem::replace(&mut self.body, outer);
        root.map(|_| body)
    }

    pub fn note_statement(&mut self, span: Span) {
        if !self.module.comments.is_empty() {
            self.module.statements.push(span);
        }
    }

    /// Notes that the tokens since `start` did not parse.
    pub fn lose(&mut self, start: usize) {
        let span = self.span_from(start);
        match self.lost.last_mut() {
            Some(last) if start > 0 && last.end == self.tokens[start - 1].span.end => {
                last.end = span.end;
            }
            _ => self.lost.push(span),
        }
    }

    /// Gives up the statement or declaration since `start`: to its `;`, to the next line that
    /// starts with a word, or to a block.
    pub fn recover(&mut self, start: usize) {
        self.at = self.at.max(start + 1).min(self.end);
        while let Some(token) = self.token(self.at) {
            let starts_anew = token.starts_line && token.class == Class::Word;
            if starts_anew || self.holds_statements(self.at) || self.eat(b';') {
                break;
            }
            self.at = self.past(self.at, b"([{").max(self.at + 1);
        }
        self.lose(start);
    }
}
