//! The part of a declaration before its declarators: its type, and the words around that.

use super::declarators::Place;
use super::names::Among;
use super::parser::Parser;
use super::records::Head;
use super::tokens::Class;
use super::words::{
    Meaning, is_builtin_type, is_keyword_type, is_named_as_decorator, is_qualifier, is_reserved,
    is_specifier, looks_like_macro, meaning_of_name,
};
use crate::ir::{Span, Type, TypeKind};

/// In words. Keeps each look ahead short.
const MAX_SPECIFIERS: usize = 64;

#[derive(Default)]
pub(super) struct Specifiers<'a> {
    /// `None` before a constructor's name.
    pub ty: Option<Type>,
    /// The word that was taken for the type, if it may be a macro that only decorates.
    pub guess: Option<&'a str>,
    /// Whether no expression starts with these words.
    pub is_certain: bool,
    pub is_const: bool,
    pub is_constexpr: bool,
    pub is_volatile: bool,
    pub is_static: bool,
    pub is_typedef: bool,
    pub is_friend: bool,
    pub meaning: Meaning,
    /// The record or enumeration that is defined among them.
    pub definition: Option<Head>,
}

impl Specifiers<'_> {
    /// An earlier guess was a decoration, then.
    fn set(&mut self, ty: Type) {
        self.meaning = self.meaning.max(self.guess.take().map_or(self.meaning, meaning_of_name));
        self.ty = Some(ty);
    }

    /// A word before a type can only be a macro, and among declarations it can be spelled anyhow.
    fn takes_type(&self, place: Place) -> bool {
        self.ty.is_none() || self.guess.is_some() || place == Place::Item && !self.is_certain
    }
}

pub(super) fn unknown(span: Span) -> Type {
    Type { kind: TypeKind::Unknown, span }
}

/// `None` for `auto` and for what has no form.
pub(super) fn known(ty: Type) -> Option<Type> {
    (ty.kind != TypeKind::Unknown).then_some(ty)
}

/// Whether the type is a pointer or a number, whatever the file declares.
pub(super) fn is_scalar(ty: &Type) -> bool {
    let last_word = ty.name().and_then(|name| name.rsplit([' ', '.']).next());
    matches!(ty.kind, TypeKind::Pointer(_)) || last_word.is_some_and(is_builtin_type)
}

/// The one spelling of a type made of C's keywords.
fn keyword_type(source: &str) -> &str {
    if matches!(source, "int" | "void" | "bool" | "float") {
        return source;
    }
    let has = |keyword: &str| source.split_whitespace().any(|word| word == keyword);
    let (signed, unsigned) = match () {
        () if has("double") => return "double",
        () if has("char") => ("char", "unsigned char"),
        () if has("short") => ("short", "unsigned short"),
        () if has("long") || has("__int64") => ("long", "unsigned long"),
        () if has("__int128") => ("__int128", "unsigned __int128"),
        () => ("int", "unsigned int"),
    };
    if has("unsigned") { unsigned } else { signed }
}

impl<'a> Parser<'a> {
    /// A whole type, as in a cast. A function's is unknown.
    pub(super) fn type_id(&mut self) -> Option<Type> {
        self.nested(|this| {
            let specifiers = this.specifiers(Place::Type);
            specifiers.ty.as_ref()?;
            let declared = this.declarator(&specifiers, Place::Type)?;
            Some(declared.parameters.map_or(declared.ty.clone(), |_| unknown(declared.ty.span)))
        })
    }

    pub(super) fn keyword_type(&mut self) -> Type {
        let start = self.at;
        while is_keyword_type(self.word(self.at))
            || is_qualifier(self.word(self.at)) && is_keyword_type(self.word(self.at + 1))
        {
            self.at += 1;
        }
        Type::named(keyword_type(self.source_from(start)), self.span_from(start))
    }

    pub(super) fn specifiers(&mut self, place: Place) -> Specifiers<'a> {
        let mut found = Specifiers::default();
        for _ in 0..MAX_SPECIFIERS {
            found.meaning = found.meaning.max(self.skip_decorations());
            if self.specifier(&mut found, place).is_none() {
                break;
            }
        }
        found
    }

    fn specifier(&mut self, found: &mut Specifiers<'a>, place: Place) -> Option<()> {
        let (start, word) = (self.at, self.word(self.at));
        if is_specifier(word) {
            self.at += 1;
            match word {
                "const" => found.is_const = true,
                "constexpr" => found.is_constexpr = true,
                "volatile" => found.is_volatile = true,
                "static" => found.is_static = true,
                "typedef" => found.is_typedef = true,
                "friend" => found.is_friend = true,
                "explicit" => drop(self.skip(b"(")),
                "extern" => self.at += usize::from(self.class(self.at) == Some(Class::String)),
                _ => {}
            }
        } else if !is_reserved(word) {
            return self.attempt(|this| this.named_type(found, place));
        } else if !found.takes_type(place) {
            return None;
        } else if is_keyword_type(word) {
            found.set(self.keyword_type());
        } else if matches!(word, "struct" | "class" | "union" | "enum") {
            let (ty, definition) = self.record_head();
            found.set(ty);
            found.definition = definition;
        } else if self.eat_word("auto") {
            found.set(unknown(self.span_from(start)));
        } else {
            return None;
        }
        found.is_certain = true;
        Some(())
    }

    /// A name, unless it is the one being declared.
    fn named_type(&mut self, found: &mut Specifiers<'a>, place: Place) -> Option<()> {
        let (start, word) = (self.at, self.word(self.at));
        if word.is_empty() && (found.ty.is_some() || !self.spells(start, "::")) {
            return None;
        }
        if matches!(word, "decltype" | "typeof" | "__typeof" | "__typeof__" | "_BitInt")
            && !self.spells(self.past(start + 1, b"("), "::")
        {
            self.at = self.past(start + 1, b"(");
            found.set(unknown(self.span_from(start)));
            return Some(());
        }
        let points = || self.is(start + 2, b"*&") && self.opens_declarator(start + 1);
        if self.is_macro_call(start) && self.scope.owner.as_deref() != Some(word) && !points() {
            return self.macro_among_specifiers(found, place);
        }
        if found.ty.is_some() && self.is(start + 1, b",;=()[") {
            return None;
        }
        let path = self.path(Among::Types)?;
        let last = &self.text[path.last.range()];
        let is_macro = self.at == start + 1 && looks_like_macro(word);
        let is_constructor =
            place == Place::Item && self.is(self.at, b"(") && !self.opens_declarator(self.at);
        if is_constructor || last.starts_with('~') || self.is_operator_name(path.last) {
            return None;
        }
        if found.ty.is_some() {
            if !self.precedes_name(self.at) {
                return None;
            }
            if is_macro && (found.guess.is_none() || is_named_as_decorator(word)) {
                found.meaning = found.meaning.max(meaning_of_name(word));
                return Some(());
            }
            let is_followed_by_macro =
                found.guess.is_none() && looks_like_macro(self.word(self.at));
            if !found.takes_type(place) || is_followed_by_macro {
                return None;
            }
        }
        found.is_certain |= is_builtin_type(&path.name);
        found.set(path.into_type(self.span_from(start)));
        found.guess = is_macro.then_some(word);
        Some(())
    }

    /// `ALIGN(16) float x`, or `VECTOR(float) x`.
    fn macro_among_specifiers(&mut self, found: &mut Specifiers<'a>, place: Place) -> Option<()> {
        let (start, word) = (self.at, self.word(self.at));
        self.at = self.past(start + 1, b"(");
        let next = self.word(self.at);
        if found.ty.is_some() {
            let is_trailer = is_qualifier(next)
                || looks_like_macro(next) && self.ends_at(self.at + 1, b";{")
                || matches!(next, "" | "noexcept" | "override" | "final" | "try" | "throw");
            found.meaning = found.meaning.max(meaning_of_name(word));
            return (!is_trailer && self.precedes_name(self.at)).then_some(());
        }
        let is_type = match place {
            Place::Local => !next.is_empty(),
            Place::Item => self.precedes_name(self.at) || self.is(self.at, b"~"),
            Place::Parameter | Place::Type => true,
        };
        is_type
            .then(|| (found.ty, found.guess) = (Some(unknown(self.span_from(start))), Some(word)))
            .map(drop)
    }

    fn is_operator_name(&self, segment: Span) -> bool {
        let rest = self.text[segment.range()].strip_prefix("operator");
        rest.is_some_and(|rest| !rest.starts_with(|it: char| it.is_alphanumeric() || it == '_'))
    }

    /// Whether a declaration has yet to give its name at this token.
    pub(super) fn precedes_name(&self, mut at: usize) -> bool {
        while let Some((_, next)) = self.decoration(at) {
            at = next;
        }
        match self.word(at) {
            "" => self.is(at, b"*&"),
            "asm" | "__asm" | "__asm__" => false,
            word => !is_named_as_decorator(word) || !self.ends_at(at + 1, b",;="),
        }
    }
}
