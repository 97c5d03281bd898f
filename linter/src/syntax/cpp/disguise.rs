//! Writes the text that the grammar reads. Every token keeps its offset, and names and literals are
//! read back from the real text. What the grammar would trip on, mostly macros, is left out or
//! respelled.

use super::directives::OwnMacros;
use super::squeeze::Insertion;
use super::tokens::{Class, Token};
use super::words::{
    DECORATOR_ENDINGS, Meaning, builtin_decoration, is_builtin_type, is_opener, is_operator,
    is_qualifier, looks_like_macro, meaning_of_name,
};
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

const LONGEST_CHAIN: usize = 256;

/// Disguises the tokens, which lie within `extent`.
pub(super) fn write(text: &str, tokens: &[Token], extent: Span, known: &OwnMacros) -> Disguise {
    let disguise = Disguise {
        bytes: vec![b' '; extent.range().len()],
        origin: extent.start as usize,
        decorations: Vec::new(),
        insertions: Vec::new(),
    };
    let mut writer = Writer {
        text,
        tokens,
        known,
        closers: closers(tokens),
        previous: None,
        // Only a macro's replacement starts after the start of the file.
        braces: vec![Braces { holds_declarations: extent.start == 0, links: 0 }],
        is_in_header: false,
        asm_end: 0,
        disguise,
    };
    let mut at = 0;
    let mut unattached = 0;
    let mut macro_calls: Vec<usize> = Vec::new();
    let mut block_ends: Vec<usize> = Vec::new();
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
        if writer.is_stray_semicolon(at) {
            at += 1;
            continue;
        }
        if is_head {
            writer.insert_before(at, " while(");
            writer.insert_after(writer.closers[at + 1], ")");
            writer.copy(token);
            writer.copy(tokens[at + 1]);
            macro_calls.push(at + 1);
            at += 2;
            continue;
        }
        if let Some(comma) = writer.statements_argument(at) {
            block_ends.push(writer.closers[at + 1]);
            writer.copy(Token { class: Class::Mark(b'{'), ..tokens[comma] });
            at = comma + 1;
            continue;
        }
        let class = match block_ends.pop_if(|end| *end <= at) {
            Some(_) => Class::Mark(b'}'),
            None => token.class,
        };
        if writer.ends_long_chain(at) {
            at += 1;
            continue;
        }
        let class = if writer.is_asm_constraint(at) { Class::String } else { class };
        let callee = writer.previous_word();
        writer.copy(Token { class, ..token });
        if token.is(b'(') && looks_like_macro(callee) {
            macro_calls.push(at);
            writer.end_macro_statement(at);
        }
        macro_calls.pop_if(|open| writer.closers[*open] <= at);
        if !macro_calls.is_empty() && token.class == Class::Word {
            writer.hide_type_argument(at);
        }
        at += 1;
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

struct Braces {
    holds_declarations: bool,
    /// The length so far of the `else if` chain directly inside.
    links: usize,
}

struct Writer<'a> {
    text: &'a str,
    tokens: &'a [Token],
    known: &'a OwnMacros<'a>,
    closers: Vec<usize>,
    /// The last token written.
    previous: Option<Token>,
    braces: Vec<Braces>,
    /// Whether a brace here would open a record or a namespace.
    is_in_header: bool,
    /// The index of the bracket that closes the latest `asm`.
    asm_end: usize,
    disguise: Disguise,
}

impl<'a> Writer<'a> {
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

    /// Whether a macro that heads a statement is called here, as in `EACH(i, n) { ... }`. The
    /// grammar is shown a `while` with the call as its condition.
    fn is_loop_head(&self, at: usize) -> bool {
        let word = self.word(at);
        if word.is_empty() || !self.is(at + 1, b"(") || self.is_among_declarations() {
            return false;
        }
        let after = self.after_arguments(at);
        let has_variable = !self.word(at + 2).is_empty() && self.is(at + 3, b",");
        let is_named = |names: &[&str]| word.split('_').any(|part| names.contains(&part));
        let is_head = match self.known.is_head.get(word) {
            Some(&is_head) => is_head,
            None if self.is(after, b"{") => {
                has_variable && !word.contains(char::is_lowercase)
                    || is_named(&["LOOP", "FOR", "FOREACH"])
            }
            None => has_variable && !self.word(after).is_empty() && is_named(&["LOOP"]),
        };
        is_head && self.starts_statement() && self.statements_argument(at).is_none()
    }

    fn copy(&mut self, token: Token) {
        if token.is(b'{') {
            self.braces.push(Braces { holds_declarations: self.is_in_header, links: 0 });
        } else if token.is(b'}') && self.braces.len() > 1 {
            self.braces.pop();
        }
        let opens_parameters = token.is(b'(') && self.previous_word() != "decltype";
        self.is_in_header = (self.is_in_header && !token.is_any(b";{}") && !opens_parameters)
            || matches!(token.word(self.text), "class" | "struct" | "namespace" | "extern");
        self.previous = Some(token);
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

    /// For a macro that takes statements, as in `DISPATCH(type, "name", a(); b();)`, the comma
    /// before them. The grammar is shown a block in its place.
    fn statements_argument(&self, at: usize) -> Option<usize> {
        if !self.is(at + 1, b"(") || !looks_like_macro(self.word(at)) {
            return None;
        }
        let (mut inner, mut comma, mut angles) = (at + 2, at + 1, 0_usize);
        while inner < self.closers[at + 1] {
            match self.tokens[inner].class {
                Class::Mark(b';') => return Some(comma),
                Class::Mark(b',') if angles == 0 => comma = inner,
                Class::Mark(b'<') => angles += 1,
                Class::Mark(b'>') => angles = angles.saturating_sub(1),
                Class::Mark(b'(' | b'[' | b'{') => inner = self.closers[inner],
                _ => {}
            }
            inner += 1;
        }
        None
    }

    /// Whether a macro stands for the constraint in `asm("..." : "=r"(x) : CONSTRAINT(p))`.
    fn is_asm_constraint(&mut self, at: usize) -> bool {
        if matches!(self.word(at), "asm" | "__asm" | "__asm__") {
            let open = (at + 1..at + 3).find(|&open| self.is(open, b"("));
            self.asm_end = open.map_or(0, |open| self.closers[open]);
        }
        at < self.asm_end
            && self.is(at + 1, b"(")
            && self.follows(b":,")
            && looks_like_macro(self.word(at))
    }

    /// Among declarations, what is left of a macro that was left out.
    fn is_stray_semicolon(&self, at: usize) -> bool {
        self.is(at, b";") && self.follows(b";{:") && self.is_among_declarations()
    }

    fn is_among_declarations(&self) -> bool {
        self.braces.last().is_some_and(|braces| braces.holds_declarations)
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

    /// If a decoration starts here, its meaning and the index after it.
    fn decoration(&self, at: usize) -> Option<(Meaning, usize)> {
        if self.is(at, b"[") && self.is(at + 1, b"[") {
            let is_attribute = self.closers[at] == self.closers[at + 1] + 1;
            return is_attribute.then(|| (Meaning::Nothing, self.closers[at] + 1));
        }
        let word = self.word(at);
        let after = self.after_arguments(at);
        if word.starts_with(['_', 'a'])
            && let Some((meaning, takes_arguments)) = builtin_decoration(word)
        {
            return Some((meaning, if takes_arguments { after } else { at + 1 }));
        }
        if let Some(&meaning) = self.known.decorators.get(word).filter(|_| !self.is(at + 1, b",)="))
        {
            return Some((meaning, after));
        }
        let is_string = |token: &Token| token.class == Class::String;
        let is_within_string = self.previous.as_ref().is_some_and(is_string)
            && (self.tokens.get(after).is_some_and(is_string) || self.is(after, b",)"));
        let opens_string = looks_like_macro(word) && self.tokens.get(after).is_some_and(is_string);
        if (is_within_string || opens_string) && !word.is_empty() {
            return Some((Meaning::Nothing, after));
        }
        // The grammar knows no `typename T::U{}` among expressions, and reads types without the word.
        if word == "typename" && self.is(at + 2, b":<") {
            return Some((Meaning::Nothing, at + 1));
        }
        if !looks_like_macro(word) || word.starts_with("__asm") {
            return None;
        }
        let marks_lambda = self.follows(b"]") && self.is(at + 1, b"(");
        let prefixes_path =
            self.follows(b"(,=") && !self.word(at + 1).is_empty() && self.is(at + 2, b":");
        if marks_lambda || prefixes_path || self.previous_word() == "if" {
            return Some((Meaning::Nothing, at + 1));
        }
        let decorates =
            if after == at + 1 { self.word_decorates(at) } else { self.call_decorates(at, after) };
        decorates.then(|| (meaning_of_name(word), after))
    }

    /// Whether a macro without arguments stands where neither a type nor a value can.
    fn word_decorates(&self, at: usize) -> bool {
        let next = self.word(at + 1);
        let previous = self.previous_word();
        let ending = self.word(at).rsplit('_').next().unwrap_or_default();
        let is_named_so = DECORATOR_ENDINGS.contains(&ending);
        if next.is_empty() {
            let ends_signature =
                (self.follows(b")") || previous == "const") && self.is(at + 1, b"{");
            let is_statement =
                self.follows(b";}") && (self.is(at + 1, b"{}") || at + 1 == self.tokens.len());
            return ends_signature || is_statement || self.is(at + 1, b"~");
        }
        if is_operator(next) {
            return false;
        }
        let follows_type = self.follows(b"*&")
            || is_builtin_type(previous)
            || (matches!(previous, "class" | "struct") && self.is(at + 2, b"{:"));
        is_named_so
            || is_opener(next)
            || follows_type
            || self.starts_declaration(at + 1)
            || (self.follows_name() && self.is(at + 2, b"(,)"))
    }

    fn follows_name(&self) -> bool {
        let previous = self.previous_word();
        let is_keyword = is_opener(previous)
            || is_qualifier(previous)
            || matches!(previous, "else" | "mutable" | "register" | "thread_local" | "new");
        !previous.is_empty() && !is_keyword
    }

    /// Whether a macro whose arguments end before `after` is an attribute and no statement.
    fn call_decorates(&self, at: usize, after: usize) -> bool {
        let next = self.word(after);
        let ends_line = self.tokens.get(after).is_none_or(|token| token.starts_line);
        if self.starts_statement() && (ends_line && !self.is(after, b"{:") || self.is(after, b";"))
        {
            // Among declarations, a macro holds nothing that can be read unless it has statements.
            return self.is_among_declarations()
                && !self.tokens[at..after].iter().any(|token| token.is(b';'));
        }
        if next.is_empty() || is_operator(next) {
            return false;
        }
        let previous = self.previous_word();
        is_opener(next) && next != "return"
            || self.starts_declaration(after)
            || is_opener(previous) && !is_qualifier(next)
    }

    /// Whether a type and then a name start here.
    fn starts_declaration(&self, mut at: usize) -> bool {
        /// Keeps the search linear in the length of the file.
        const LONGEST_TYPE: usize = 64;
        let end = at + LONGEST_TYPE;
        let (mut angles, mut has_type) = (0, false);
        while let Some(token) = self.tokens.get(at).filter(|_| at < end) {
            let word = token.word(self.text);
            match token.class {
                Class::Mark(b';' | b'{' | b'}') => return false,
                Class::Mark(b'<') => angles += 1,
                Class::Mark(b'>') if angles > 0 => angles -= 1,
                _ if angles > 0 || is_qualifier(word) => {}
                Class::Mark(b':') if self.is(at + 1, b":") => {
                    has_type = false;
                    at += 1;
                }
                Class::Mark(b'*' | b'&') if has_type => {}
                Class::Word if builtin_decoration(word).is_some() && !has_type => return true,
                Class::Word if has_type => return !is_operator(word),
                Class::Word => has_type = true,
                _ => return false,
            }
            at += 1;
        }
        false
    }

    /// Supplies the semicolon that a macro used as a statement often goes without.
    fn end_macro_statement(&mut self, open: usize) {
        let close = self.closers[open];
        let starts_statement = open < 2 || self.is(open - 2, b";{})");
        let end = self.tokens[close].span.end;
        let next = self.tokens.get(close + 1);
        let is_followed = next.is_none_or(|next| {
            next.span.start > end
                && (next.is(b'}') || next.starts_line && next.class == Class::Word)
        });
        let has_room = (end as usize) < self.disguise.origin + self.disguise.bytes.len();
        if starts_statement
            && is_followed
            && has_room
            && !matches!(self.word(close + 1), "and" | "or")
        {
            self.place(Span { start: end, end: end + 1 })[0] = b';';
        }
    }

    /// Respells a type that is a macro's whole argument, as in `DISPATCH(unsigned int, x)`, as a name.
    fn hide_type_argument(&mut self, last: usize) {
        if !self.is(last + 1, b",)") || !is_builtin_type(self.word(last)) {
            return;
        }
        let is_type = |&at: &usize| is_builtin_type(self.word(at)) || is_qualifier(self.word(at));
        let first = (1..=last).rev().take_while(is_type).last().unwrap_or(last);
        if self.is(first - 1, b",(") {
            self.place(self.tokens[first].span.to(self.tokens[last].span)).fill(b'_');
        }
    }
}
