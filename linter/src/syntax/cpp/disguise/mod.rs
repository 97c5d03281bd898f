//! Writes the text that the grammar reads. Every token keeps its offset, and names and literals are
//! read back from the real text. What the grammar would trip on, mostly macros, is left out or
//! respelled.

mod angles;
mod decorations;
mod gaps;
mod macros;

use rustc_hash::FxHashMap;

use self::angles::Angle;
use super::directives::OwnMacros;
use super::squeeze::Insertion;
use super::tokens::{Class, Token};
use super::words::Meaning;
use crate::ir::Span;

#[derive(Clone, Copy)]
pub(super) struct Decoration {
    pub meaning: Meaning,
    pub start: u32,
    /// Where the next token that the grammar sees starts.
    pub before: u32,
}

pub(super) struct Disguise {
    pub bytes: Vec<u8>,
    /// The offset in the file of the first byte.
    pub origin: usize,
    pub decorations: Vec<Decoration>,
    pub insertions: Vec<Insertion>,
}

/// Starts the name that stands for a type or a value of which nothing is known.
pub(super) const HIDDEN: char = '$';

const LONGEST_CHAIN: usize = 256;

/// Disguises the tokens, which lie within `extent`.
pub(super) fn write(text: &str, tokens: &[Token], extent: Span, known: &OwnMacros) -> Disguise {
    let disguise = Disguise {
        bytes: vec![b' '; extent.range().len()],
        origin: extent.start as usize,
        decorations: Vec::new(),
        insertions: Vec::new(),
    };
    // Only a macro's replacement starts after the start of the file.
    let contents = if extent.start == 0 { Contents::Declarations } else { Contents::Statements };
    let mut writer = Writer {
        text,
        tokens,
        known,
        closers: closers(tokens),
        openers: openers(tokens),
        angles: angles::classify(tokens),
        previous: None,
        before_previous: None,
        braces: vec![Braces { contents, links: 0 }],
        header: None,
        is_in_launch: false,
        asm_end: 0,
        macro_end: 0,
        block_ends: Vec::new(),
        disguise,
    };
    let (mut at, mut unattached) = (0, 0);
    while let Some(&token) = tokens.get(at) {
        let is_head = writer.is_loop_head(at);
        if !is_head && let Some((meaning, next)) = writer.decoration(at) {
            let start = token.span.start;
            writer.disguise.decorations.push(Decoration { meaning, start, before: u32::MAX });
            at = next;
            continue;
        }
        for decoration in &mut writer.disguise.decorations[unattached..] {
            decoration.before = token.span.start;
        }
        unattached = writer.disguise.decorations.len();
        at = 1 + if is_head { writer.write_loop_head(at) } else { writer.write_next(at) };
    }
    writer.disguise
}

/// For each opening bracket, the index of its partner, or that of the last token.
pub(super) fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers = vec![tokens.len().saturating_sub(1); tokens.len()];
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.nesting() {
            1 => open.push(at),
            -1 => open.pop().into_iter().for_each(|opener| closers[opener] = at),
            _ => {}
        }
    }
    closers
}

/// For each token, the index of the innermost bracket that is open before it.
fn openers(tokens: &[Token]) -> Vec<Option<u32>> {
    let mut open = Vec::new();
    let step = |(at, token): (usize, &Token)| {
        let innermost = open.last().copied();
        match token.nesting() {
            1 => open.push(at as u32),
            -1 => drop(open.pop()),
            _ => {}
        }
        innermost
    };
    tokens.iter().enumerate().map(step).collect()
}

/// What the grammar is shown from some token on. An index is that of the last token replaced.
enum Respelling {
    LeftOut(usize),
    /// One name, which is read back from the real text.
    Name(usize),
    /// One name, which is lowered as unknown.
    Hidden(usize),
    /// Another operator of the same length.
    Marks(&'static str),
    /// The token itself, after this text.
    Prefixed(&'static str),
    Suffixed(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Declarations,
    Statements,
    Values,
}

/// The part of a record or a namespace before its brace.
#[derive(Clone, Copy, Default)]
struct Header {
    angles: usize,
    /// Within the angles. Others make it the header of a function.
    parentheses: usize,
}

impl Header {
    fn after(header: Option<Self>, token: Token, word: &str) -> Option<Self> {
        if matches!(word, "class" | "struct" | "enum" | "namespace" | "extern") {
            return Some(header.unwrap_or_default());
        }
        let mut header = header.filter(|_| word != "operator" && !token.is_any(b";{}"))?;
        match token.class {
            Class::Mark(b'(') if header.angles > 0 => header.parentheses += 1,
            Class::Mark(b'(') => return None,
            Class::Mark(b')') => header.parentheses = header.parentheses.checked_sub(1)?,
            _ if header.parentheses > 0 => {}
            Class::Mark(b'<') => header.angles += 1,
            Class::Mark(b'>') => header.angles = header.angles.saturating_sub(1),
            _ => {}
        }
        Some(header)
    }
}

struct Braces {
    contents: Contents,
    /// The length so far of the `else if` chain directly inside.
    links: usize,
}

struct Writer<'a> {
    text: &'a str,
    tokens: &'a [Token],
    known: &'a OwnMacros<'a>,
    closers: Vec<usize>,
    openers: Vec<Option<u32>>,
    angles: FxHashMap<usize, Angle>,
    /// The last token written.
    previous: Option<Token>,
    before_previous: Option<Token>,
    braces: Vec<Braces>,
    header: Option<Header>,
    /// Whether the statement has had a `<<<`.
    is_in_launch: bool,
    /// The index of the bracket that closes the latest `asm`.
    asm_end: usize,
    /// The same for the outermost call of a macro.
    macro_end: usize,
    /// The same for each open call of a macro that is shown as a block.
    block_ends: Vec<usize>,
    disguise: Disguise,
}

impl<'a> Writer<'a> {
    /// Like `write_next`, this gives the index of the last token that it has dealt with.
    fn write_loop_head(&mut self, at: usize) -> usize {
        self.insert_before(at, " while(");
        self.insert_after(self.closers[at + 1], ")");
        self.copy(self.tokens[at]);
        self.copy(self.tokens[at + 1]);
        self.macro_end = self.macro_end.max(self.closers[at + 1]);
        at + 1
    }

    fn write_next(&mut self, at: usize) -> usize {
        let mut token = self.tokens[at];
        if self.is_stray_semicolon(at) || self.ends_long_chain(at) {
            return at;
        }
        if let Some(comma) = self.statements_argument(at) {
            self.block_ends.push(self.closers[at + 1]);
            self.copy(Token { class: Class::Mark(b'{'), ..self.tokens[comma] });
            return comma;
        }
        if self.block_ends.pop_if(|end| *end <= at).is_some() {
            if !self.follows(b";{}") {
                self.insert_before(at, ";");
            }
            token.class = Class::Mark(b'}');
        } else if self.is_asm_constraint(at) {
            token.class = Class::String;
        } else if let Some(respelling) = self.odd_argument(at).or_else(|| self.gap(at)) {
            return self.respell(at, respelling);
        } else if self.is_macro_call(at + 1) {
            self.macro_end = self.macro_end.max(self.closers[at + 1]);
            self.complete_macro_call(at);
        }
        self.is_in_launch = self.is_in_launch && !token.is(b';') || self.spells(at, "<<<");
        self.copy(token);
        if at < self.macro_end && token.class == Class::Word {
            self.hide_type_argument(at);
        }
        at
    }

    fn respell(&mut self, at: usize, respelling: Respelling) -> usize {
        match respelling {
            Respelling::LeftOut(last) => last,
            Respelling::Name(last) | Respelling::Hidden(last) => {
                let span = self.tokens[at].span.to(self.tokens[last].span);
                self.copy(Token { class: Class::Word, span, ..self.tokens[at] });
                let place = self.place(span);
                place.fill(b'_');
                if matches!(respelling, Respelling::Hidden(_)) {
                    place[0] = HIDDEN as u8;
                }
                self.insert_after(last, " ");
                last
            }
            Respelling::Marks(marks) => {
                for (mark, &token) in marks.bytes().zip(&self.tokens[at..]) {
                    self.copy(Token { class: Class::Mark(mark), ..token });
                }
                at + marks.len() - 1
            }
            Respelling::Suffixed(text) => {
                self.copy(self.tokens[at]);
                self.insert_after(at, text);
                at
            }
            Respelling::Prefixed(text) => {
                self.insert_before(at, text);
                self.copy(self.tokens[at]);
                at
            }
        }
    }

    /// Whether these marks start here, with nothing between them.
    fn spells(&self, at: usize, marks: &str) -> bool {
        let rest = |token: &Token| &self.text.as_bytes()[token.span.start as usize..];
        self.tokens.get(at).is_some_and(|first| rest(first).starts_with(marks.as_bytes()))
    }

    fn touches_previous(&self, at: usize) -> bool {
        at > 0 && self.tokens[at - 1].span.end == self.tokens[at].span.start
    }

    fn opener(&self, at: usize) -> Option<usize> {
        self.openers[at].map(|open| open as usize)
    }

    fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.word(self.text))
    }

    fn is(&self, at: usize, marks: &[u8]) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_any(marks))
    }

    fn place(&mut self, span: Span) -> &mut [u8] {
        &mut self.disguise.bytes[span.start as usize - self.disguise.origin..][..span.range().len()]
    }

    fn insert_before(&mut self, at: usize, text: &'static str) {
        let offset = self.tokens[at].span.start as usize - self.disguise.origin;
        self.disguise.insertions.push(Insertion { offset, text, is_suffix: false });
    }

    fn insert_after(&mut self, at: usize, text: &'static str) {
        let offset = self.tokens[at].span.end as usize - self.disguise.origin;
        self.disguise.insertions.push(Insertion { offset, text, is_suffix: true });
    }

    fn starts_statement(&self) -> bool {
        self.previous.is_none_or(|token| token.is_any(b";{}):"))
            || matches!(self.previous_word(), "else" | "do")
    }

    fn copy(&mut self, token: Token) {
        if token.is(b'{') {
            self.braces.push(Braces { contents: self.contents_of_next_braces(), links: 0 });
        } else if token.is(b'}') && self.braces.len() > 1 {
            self.braces.pop();
        }
        self.header = Header::after(self.header, token, token.word(self.text));
        self.before_previous = self.previous.replace(token);
        let source = &self.text.as_bytes()[token.span.range()];
        let place = self.place(token.span);
        match token.class {
            Class::Word => {
                let plain = |byte: u8| if byte.is_ascii_alphanumeric() { byte } else { b'_' };
                place.iter_mut().zip(source).for_each(|(to, &from)| *to = plain(from));
            }
            Class::String if place.len() > 1 => {
                place[0] = b'"';
                place[place.len() - 1] = b'"';
            }
            // The grammar knows a pure virtual destructor only by its `= 0`.
            Class::Number if source == b"0" => place[0] = b'0',
            Class::Number | Class::Character | Class::String => place.fill(b'1'),
            Class::Mark(b'#' | b'\\') => {}
            Class::Mark(mark) => place[0] = mark,
        }
    }

    /// Whether this is the `else` at which a chain too long to nest is cut into two statements.
    fn ends_long_chain(&mut self, at: usize) -> bool {
        let continues = self.word(at) == "else" && self.word(at + 1) == "if";
        let starts = self.word(at) == "if" && self.word(at.saturating_sub(1)) != "else";
        let Some(Braces { links, .. }) = self.braces.last_mut() else { return false };
        *links = if starts { 0 } else { *links + usize::from(continues) };
        continues && *links % LONGEST_CHAIN == 0
    }

    fn is_among_declarations(&self) -> bool {
        self.contents() == Contents::Declarations
    }

    /// Of the innermost braces.
    fn contents(&self) -> Contents {
        self.braces.last().map_or(Contents::Declarations, |braces| braces.contents)
    }

    fn contents_of_next_braces(&self) -> Contents {
        let is_value = self.follows(b"=")
            || self.previous_word() == "return"
            || self.follows(b"{,") && self.contents() == Contents::Values;
        match () {
            () if is_value => Contents::Values,
            () if self.header.is_some() && !self.follows(b")") => Contents::Declarations,
            () => Contents::Statements,
        }
    }

    fn follows(&self, marks: &[u8]) -> bool {
        self.previous.is_some_and(|token| token.is_any(marks))
    }

    fn previous_word(&self) -> &'a str {
        self.previous.map_or("", |token| token.word(self.text))
    }

    /// The index after the word at `at` and its arguments, if it has any.
    fn after_arguments(&self, at: usize) -> usize {
        if self.is(at + 1, b"(") { self.closers[at + 1] + 1 } else { at + 1 }
    }
}
