//! Refuses tokens from which `syn` could build a tree too tall for the stack.
//!
//! `syn` has no limit of its own, and recurses both to parse and to drop. Every level of its tree
//! takes a token, so the tokens of one statement, element or arm bound that one's height. The
//! lowering applies the exact limit afterwards.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

use super::Lowered;
use super::offsets::Offsets;
use crate::syntax::{MAX_DEPTH, too_deep};

/// The cost of a token. A link of an `else if` chain costs 1: `syn` parses those in a loop.
const TOKEN: usize = 8;
const MAX_COST: usize = 4 * MAX_DEPTH * TOKEN;
/// A group of at most so many bytes is not looked into: each byte is taken for a token.
const SHORT_GROUP: usize = MAX_DEPTH;

/// Takes the tokens and gives them back, because reading shared ones would copy every name.
pub(super) fn checked(tokens: TokenStream, offsets: &Offsets) -> Lowered<TokenStream> {
    measure(tokens, offsets, 0).map(|(tokens, _)| tokens)
}

fn measure(tokens: TokenStream, offsets: &Offsets, depth: usize) -> Lowered<(TokenStream, usize)> {
    if depth > MAX_DEPTH {
        return Err(too_deep());
    }
    let mut run = Run::default();
    let (mut longest_run, mut tallest_group) = (0, 0);
    let mut trees: Vec<TokenTree> = tokens.into_iter().collect();
    for tree in &mut trees {
        match tree {
            TokenTree::Group(group)
                if let bytes @ ..=SHORT_GROUP = offsets.span(group.span()).range().len() =>
            {
                tallest_group = tallest_group.max(bytes * TOKEN);
                run.group(group.delimiter());
            }
            TokenTree::Group(group) => {
                let (delimiter, span, inner) = (group.delimiter(), group.span(), group.stream());
                *tree = Punct::new(',', Spacing::Alone).into();
                let (inner, height) = measure(inner, offsets, depth + 1)?;
                let mut group = Group::new(delimiter, inner);
                group.set_span(span);
                *tree = group.into();
                tallest_group = tallest_group.max(height);
                run.group(delimiter);
            }
            TokenTree::Ident(ident) => run.word(ident),
            TokenTree::Punct(punct) => run.punct(punct),
            TokenTree::Literal(_) => run.previous = Previous::Value,
        }
        longest_run = longest_run.max(run.cost);
    }
    match longest_run + tallest_group {
        height if height > MAX_COST => Err(too_deep()),
        height => Ok((trees.into_iter().collect(), height)),
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    #[default]
    Other,
    Name,
    /// A literal, or something in round or square brackets.
    Value,
    Braces,
    Else,
    /// The `#` or `#!` of an attribute.
    Pound,
    /// Punctuation that touches the next.
    Joint(char),
}

/// The tokens since the last point at which all that was open in this group must have ended.
#[derive(Default)]
struct Run {
    cost: usize,
    previous: Previous,
    /// The cost at each open `<`, and whether it was the second half of `<<`. A comma does not
    /// end type arguments.
    angles: Vec<(usize, bool)>,
    /// The cost at a `|` that may have opened a closure's parameters; nor does a comma end those.
    pipe: usize,
    last_if: usize,
}

impl Run {
    fn restart(&mut self) {
        (self.cost, self.pipe, self.last_if) = (0, 0, 0);
        self.angles.clear();
    }

    fn group(&mut self, delimiter: Delimiter) {
        let (cost, next) = match (self.previous, delimiter) {
            (Previous::Pound, Delimiter::Bracket) => (0, Previous::Other),
            (Previous::Braces, Delimiter::Brace) => (0, Previous::Braces),
            (_, Delimiter::Brace) => (TOKEN, Previous::Braces),
            _ => (TOKEN, Previous::Value),
        };
        self.cost += cost;
        self.previous = next;
    }

    fn word(&mut self, word: &Ident) {
        let previous = std::mem::replace(&mut self.previous, Previous::Other);
        if previous == Previous::Braces {
            if word == "else" {
                self.cost = if self.last_if == 0 { self.cost + TOKEN } else { self.last_if + 1 };
                self.last_if = 0;
                self.previous = Previous::Else;
                return;
            } else if word != "as" && word != "in" {
                self.restart();
            }
        }
        if word == "if" {
            let continues_chain = previous == Previous::Else;
            self.last_if = if continues_chain { self.cost } else { self.cost + TOKEN };
            self.cost += TOKEN;
        } else if previous == Previous::Joint('\'') || OPERATOR_WORDS.iter().any(|it| word == it) {
            self.cost += TOKEN;
        } else {
            self.previous = Previous::Name;
        }
    }

    fn punct(&mut self, punct: &Punct) {
        let symbol = punct.as_char();
        let is_joint = punct.spacing() == Spacing::Joint;
        let next = if is_joint { Previous::Joint(symbol) } else { Previous::Other };
        let previous = std::mem::replace(&mut self.previous, next);
        match (previous, symbol) {
            (_, ';') | (Previous::Joint('='), '>') => return self.restart(),
            (Previous::Braces, '#' | '\'') => self.restart(),
            (_, ',') => {
                while self.angles.last().is_some_and(|&(_, is_shift)| is_shift) {
                    self.angles.truncate(self.angles.len().saturating_sub(2));
                }
                self.cost = self.pipe.max(self.angles.last().map_or(0, |&(cost, _)| cost));
                self.last_if = 0;
                return;
            }
            (Previous::Value, '<') | (Previous::Joint('-'), '>') => {}
            (_, '<') => self.angles.push((self.cost + 2 * TOKEN, previous == Previous::Joint('<'))),
            (_, '>') => drop(self.angles.pop()),
            (Previous::Name | Previous::Value, '|') => self.pipe = 0,
            (_, '|') => self.pipe = self.cost + TOKEN,
            _ => {}
        }
        match (previous, symbol) {
            (_, '#') | (Previous::Pound, '!') => self.previous = Previous::Pound,
            // A level of type arguments takes the most stack.
            (_, '<') => self.cost += 2 * TOKEN,
            _ => self.cost += TOKEN,
        }
    }
}

/// Keywords that an expression, type or pattern can follow.
const OPERATOR_WORDS: [&str; 18] = [
    "as", "async", "become", "box", "break", "const", "dyn", "for", "impl", "in", "let", "match",
    "move", "mut", "return", "static", "while", "yield",
];
