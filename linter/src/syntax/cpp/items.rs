//! What a file, a namespace or a record holds: templates, aliases, variables and macros' calls.

use std::mem;

use super::declarators::{Declared, Place};
use super::names::{Among, Path};
use super::overlaps_any;
use super::parser::{Parser, Scope};
use super::tokens::Class;
use super::types::{Specifiers, known};
use super::words::{Meaning, is_qualifier, starts_statement};
use crate::ir::{Alias, Constant, Field, Import, Name, Span, Type};
use crate::library::words::last_segment;

impl<'a> Parser<'a> {
    pub(super) fn items(&mut self) {
        while !self.is_done() {
            let start = self.at;
            let (constants, aliases) = (self.module.constants.len(), self.module.aliases.len());
            let (imports, fields) = (self.module.imports.len(), self.fields.len());
            if self.item().is_none() {
                self.recover(start);
                if self.is(self.at, b"{") {
                    self.macro_function(start, self.past(self.at, b"{"), Self::block);
                }
            }
            if !self.is_wanted(self.span_from(start)) {
                self.module.constants.truncate(constants);
                self.module.aliases.truncate(aliases);
                self.module.imports.truncate(imports);
                self.fields.truncate(fields);
            }
        }
    }

    pub(super) fn braced_items(&mut self) -> Option<()> {
        self.inside(b"{", |this| {
            this.items();
            Some(())
        })
    }

    /// Whether no earlier pass has lowered a declaration with this span.
    pub(super) fn is_wanted(&self, span: Span) -> bool {
        self.scope.function.is_some() || self.only_around.is_none_or(|it| overlaps_any(span, it))
    }

    /// Of the tokens from `start` to `end`, with the `template` before them.
    pub(super) fn full_span(&self, start: usize, end: usize) -> Span {
        let span = self.span(start, end);
        Span { start: self.scope.template_start.unwrap_or(span.start), ..span }
    }

    fn item(&mut self) -> Option<()> {
        let start = self.at;
        let meaning = self.skip_leading_macros(Place::Item);
        self.nested(|this| this.read_item(start, meaning))
    }

    /// From after its leading decorations, which have this meaning.
    pub(super) fn read_item(&mut self, start: usize, meaning: Meaning) -> Option<()> {
        let (at, word, next) = (self.at, self.word(self.at), self.word(self.at + 1));
        match word {
            "" if self.is_done() || self.eat(b';') => {}
            "" if self.is(at, b"{") => self.braced_items()?,
            "namespace" | "inline" if word == "namespace" || next == "namespace" => {
                self.namespace()?;
                self.note_statement(self.span_from(start));
            }
            "extern" if self.class(at + 1) == Some(Class::String) && self.is(at + 2, b"{") => {
                self.at += 2;
                self.braced_items()?;
                self.note_statement(self.span_from(start));
            }
            "template" if self.is(at + 1, b"<") => self.template(start)?,
            "extern" if next == "template" => self.skip_statement(),
            "template" | "concept" | "asm" | "__asm__" => self.skip_statement(),
            "static_assert" | "_Static_assert" => self.at = self.past(at + 1, b"("),
            "using" => {
                self.using()?;
                self.note_statement(self.full_span(start, self.at));
            }
            // As in a file that is included within a function.
            _ if starts_statement(word) => drop(self.detached(|this| Some(this.statement()))),
            _ if self.is_colon(at + 1)
                && (matches!(word, "public" | "protected" | "private")
                    || self.is_name(at) && self.starts_line(at + 2)) =>
            {
                self.scope.is_private = word == "private";
                self.at += 2;
            }
            _ if self.is_call_statement(at) => self.call_statement(start),
            _ => match self.attempt(|this| this.declaration(meaning)) {
                Some((specifiers, first)) => self.declarations(start, specifiers, first)?,
                None => self.stray_expression(start)?,
            },
        }
        Some(())
    }

    /// The type and the first declarator, if a declaration starts here. A record may have none.
    fn declaration(&mut self, meaning: Meaning) -> Option<(Specifiers<'a>, Option<Declared>)> {
        let mut specifiers = self.specifiers(Place::Item);
        specifiers.meaning = specifiers.meaning.max(meaning);
        if specifiers.ty.is_some() && self.ends_at(self.at, b";") {
            return Some((specifiers, None));
        }
        let declared = self.declarator(&specifiers, Place::Item)?;
        let goes_on = self.ends_at(self.at, b";,=:({") || self.word(self.at) == "try";
        goes_on.then_some((specifiers, Some(declared)))
    }

    fn stray_expression(&mut self, start: usize) -> Option<()> {
        let end = self.find(self.at, b";{");
        if self.is(end, b";") && self.has_semicolon(self.at, end) {
            self.macro_function(start, end, Self::expression);
        } else {
            self.detached(Self::expression)?;
        }
        self.eat(b';').then_some(())
    }

    fn namespace(&mut self) -> Option<()> {
        self.eat_word("inline");
        self.at += 1;
        self.skip_decorations();
        if self.is(self.at + 1, b"=") {
            let binding = Some(self.word(self.at).into());
            self.at += 2;
            let path = self.path(Among::Types)?.name;
            self.module.imports.push(Import { binding, path });
            return self.semicolon();
        }
        let is_anonymous = self.is(self.at, b"{");
        self.at = self.find(self.at, b"{;");
        self.scoped(|scope| scope.is_in_anonymous_namespace |= is_anonymous, Self::braced_items)
    }

    fn template(&mut self, start: usize) -> Option<()> {
        self.at += 1;
        let mut generics = self.scope.generics.clone();
        self.each_part(b"<", |this| {
            if let Some((name, bound)) = this.template_parameter() {
                generics.add(name, bound.and_then(known));
            }
        })?;
        if self.eat_word("requires") {
            self.skip_constraint();
        }
        let start = self.full_span(start, self.at).start;
        let enter = |scope: &mut Scope| {
            scope.outer_generics = mem::replace(&mut scope.generics, generics).names.len();
            scope.template_start = Some(start);
        };
        self.scoped(enter, Self::item)
    }

    /// Its name, and the default of a type or the type of a value.
    fn template_parameter(&mut self) -> Option<(Name, Option<Type>)> {
        if self.eat_word("template") {
            self.skip(b"<");
        }
        let type_name = self.attempt(|this| {
            (this.eat_word("typename") || this.eat_word("class")).then_some(())?;
            this.eat_marks("...");
            let name = this.word(this.at);
            this.at += usize::from(!name.is_empty());
            this.ends_at(this.at, b"=").then_some(name)
        });
        if let Some(name) = type_name {
            let default = self.eat(b'=').then(|| self.until(self.end, Self::type_id)).flatten();
            return (!name.is_empty()).then(|| (name.into(), default));
        }
        let specifiers = self.specifiers(Place::Parameter);
        let declared = self.declarator(&specifiers, Place::Parameter)?;
        Some((declared.name?.name, Some(declared.ty)))
    }

    /// `using a::b` names no file, so its import has a binding.
    fn using(&mut self) -> Option<()> {
        self.at += 1;
        if matches!(self.word(self.at), "namespace" | "enum") {
            self.skip_statement();
            return Some(());
        }
        self.eat_word("typename");
        let path = self.path(Among::Types)?.name;
        self.skip_decorations();
        if self.eat(b'=') {
            let ty = self.until(self.find(self.at, b";"), Self::type_id)?;
            self.alias(path, ty);
        } else if self.scope.owner.is_none() {
            self.module.imports.push(Import { binding: Some(last_segment(&path).into()), path });
        }
        self.skip_statement();
        Some(())
    }

    pub(super) fn alias(&mut self, name: Name, ty: Type) {
        let Scope { owner, function, generics, outer_generics, template_start, .. } = &self.scope;
        let own = template_start.map(|_| &generics.names[*outer_generics..]);
        let (owner, generics) = (owner.clone(), own.unwrap_or_default().to_vec());
        self.module.aliases.push(Alias { name, owner, generics, scope: *function, ty });
    }

    /// Whether `name(...)` here is neither a constructor nor the start of a declaration.
    fn is_call_statement(&self, at: usize) -> bool {
        let Some(close) = self.closer(at + 1, b"(") else { return false };
        let (word, after) = (self.word(at), close + 1);
        let goes_on = match self.word(after) {
            "" => self.is(after, b"{(:*&["),
            next if is_qualifier(next) && !self.starts_line(after) => true,
            _ => self.scope.template_start.is_some() || !self.is_whole_macro_call(at),
        };
        let is_own_line = self.starts_line(after) && !self.word(after).is_empty();
        self.is_name(at)
            && !matches!(word, "operator" | "decltype")
            && self.scope.owner.as_deref() != Some(word)
            && (!goes_on || is_own_line && self.scope.template_start.is_none())
    }

    /// A macro's call holds nothing that can be read, unless it has statements, as in
    /// `REGISTER("name").body([](Args args) { ... });`.
    fn call_statement(&mut self, start: usize) {
        let mut end = self.past(self.at + 1, b"(");
        if self.is(end, b".-=<,") {
            end = self.find(end, b";");
        }
        if self.has_semicolon(self.at, end) {
            self.macro_function(start, end, Self::expression);
        }
        self.at = end;
    }

    /// From after the first declarator, if there is one.
    pub(super) fn declarations(
        &mut self,
        start: usize,
        mut specifiers: Specifiers,
        mut next: Option<Declared>,
    ) -> Option<()> {
        self.define_type(&mut specifiers, next.as_ref());
        while let Some(declared) = next {
            if specifiers.is_typedef {
                let name = declared.name?.name;
                if let Some(ty) = known(declared.ty).filter(|ty| ty.name() != Some(&name)) {
                    self.alias(name, ty);
                }
            } else if declared.parameters.is_none() {
                self.variable(&specifiers, declared)?;
            } else if self.function(start, &specifiers, declared)? {
                self.note_statement(self.full_span(start, self.at));
                return Some(());
            }
            next = match self.eat(b',') {
                true => Some(self.declarator(&specifiers, Place::Item)?),
                false => None,
            };
        }
        self.semicolon()?;
        self.note_statement(self.full_span(start, self.at));
        Some(())
    }

    fn variable(&mut self, specifiers: &Specifiers, declared: Declared) -> Option<()> {
        specifiers.ty.as_ref()?;
        // The width of a bit field.
        if self.eat(b':') {
            self.at = self.find(self.at, b",;={");
        }
        let ty = known(declared.ty);
        let value = match self.starts_initializer() {
            true => Some(self.detached(|this| this.initializer(ty.as_ref()))?),
            false => None,
        };
        let Some(path) = declared.name else { return Some(()) };
        let span = path.last;
        let (owner, name) = self.owner_and_name(path);
        if self.scope.owner.is_some() && !specifiers.is_static {
            self.fields.push(Field { name, span, ty, default: value, is_public: true });
        } else {
            let is_mutable = !declared.is_const;
            self.module.constants.push(Constant { name, span, owner, ty, value, is_mutable });
        }
        Some(())
    }

    /// Splits `Owner<T>::name`. A plain name belongs to the record around it.
    pub(super) fn owner_and_name(&self, path: Path) -> (Option<Name>, Name) {
        let name = &self.text[path.last.range()];
        match path.name.strip_suffix(name).and_then(|owners| owners.strip_suffix('.')) {
            Some(owners) => (Some(last_segment(owners).into()), name.into()),
            None => (self.scope.owner.clone(), path.name),
        }
    }
}
