//! Attributes, and the macros that stand where the grammar has no place for them. They are left out.

use super::{Contents, Writer};
use crate::syntax::cpp::tokens::{Class, Token};
use crate::syntax::cpp::words::{
    DECORATOR_ENDINGS, Meaning, builtin_decoration, is_builtin_type, is_opener, is_operator,
    is_qualifier, looks_like_macro, meaning_of_name,
};

impl Writer<'_> {
    /// If a decoration starts here, its meaning and the index after it.
    pub(super) fn decoration(&self, at: usize) -> Option<(Meaning, usize)> {
        if self.is(at, b"[") && self.is(at + 1, b"[") {
            let is_attribute = self.closers[at] == self.closers[at + 1] + 1;
            return is_attribute.then(|| (Meaning::Nothing, self.closers[at] + 1));
        }
        let word = self.word(at);
        let after = self.after_arguments(at);
        if word.starts_with(['_', 'a', 'P'])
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
        if word == "typename" && (self.is(at + 2, b":<") || self.word(at + 1) == "decltype") {
            return Some((Meaning::Nothing, at + 1));
        }
        if self.is_lone_statement(at) {
            return Some((meaning_of_name(word), at + 1));
        }
        if !looks_like_macro(word) || word.starts_with("__asm") {
            return None;
        }
        if after == at + 1 && self.adds_parameters(at) {
            return Some((Meaning::Nothing, after));
        }
        let marks_lambda = self.follows(b"]") && self.is(at + 1, b"(");
        let prefixes_path =
            self.follows(b"(,=") && !self.word(at + 1).is_empty() && self.is(at + 2, b":");
        let prefixes_cast = self.follows(b"<")
            && self.word(at.saturating_sub(2)).ends_with("_cast")
            && !self.word(at + 1).is_empty()
            && !is_qualifier(self.word(at + 1));
        if marks_lambda || prefixes_path || prefixes_cast || self.previous_word() == "if" {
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
            // `(CALLING_CONVENTION* name)(...)`
            let marks_pointer = self.follows(b"(")
                && self.is(at + 1, b"*")
                && self.is(at + 3, b")")
                && self.is(at + 4, b"(")
                && self.word(at.wrapping_sub(3)) == "typedef";
            return ends_signature || is_statement || marks_pointer || self.is(at + 1, b"~");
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
            || self.starts_constructor(at + 1)
    }

    /// Whether a macro without arguments is a line of its own among statements or members.
    fn is_lone_statement(&self, at: usize) -> bool {
        let word = self.word(at);
        let is_alone = self.tokens[at].starts_line
            && self.tokens.get(at + 1).is_some_and(|next| next.starts_line)
            && self.follows(b";{}")
            && (word.contains("{{")
                || word.contains('_')
                    && !word.trim_start_matches("Py_").contains(char::is_lowercase));
        is_alone
            && match self.contents() {
                Contents::Statements => self.is(at + 1, b"}") || !self.word(at + 1).is_empty(),
                Contents::Declarations => self.is(at + 1, b"}"),
                Contents::Values => false,
            }
    }

    /// Whether a macro follows a parameter's name, as in `f(int n MORE_PARAMETERS)`.
    fn adds_parameters(&self, at: usize) -> bool {
        let is_type = |token: Token| match token.word(self.text) {
            "" => token.is_any(b"*&>"),
            word => is_builtin_type(word) || !(is_opener(word) || is_qualifier(word)),
        };
        self.opener(at).is_some_and(|open| self.is(open, b"("))
            && (self.is(at + 1, b",)") || looks_like_macro(self.word(at + 1)))
            && self.follows_name()
            && !is_operator(self.previous_word())
            && !is_builtin_type(self.previous_word())
            && self.before_previous.is_some_and(is_type)
    }

    /// Whether `name(...) :` starts here.
    fn starts_constructor(&self, at: usize) -> bool {
        let after = self.after_arguments(at);
        self.is_among_declarations()
            && self.starts_statement()
            && after > at + 1
            && self.is(after, b":")
            && !self.is(after + 1, b":")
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
        if matches!(self.previous_word(), "struct" | "class" | "union") {
            return true;
        }
        let ends_line = self.tokens.get(after).is_none_or(|token| token.starts_line);
        let is_complete = ends_line && !self.is(after, b"{:.-")
            || self.is(after, b";")
            || self.is_macro_call(after + 1);
        if self.starts_statement() && is_complete {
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
                Class::Word if builtin_decoration(word).is_some() && !has_type => {
                    return !self.is(self.after_arguments(at), b";");
                }
                Class::Word if has_type => return !is_operator(word),
                Class::Word => has_type = true,
                _ => return false,
            }
            at += 1;
        }
        false
    }
}
