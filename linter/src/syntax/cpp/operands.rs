//! What stands between operators: names, literals, lambdas, and the keywords that give a value.

use std::mem;

use super::declarators::Place;
use super::literals;
use super::names::{Among, Path};
use super::parser::Parser;
use super::tokens::Class;
use super::types::{known, unknown};
use super::words::{is_builtin_type, is_keyword_type, is_specifier, looks_like_macro};
use crate::ir::{Kind, NodeId};

/// `hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, arguments...)`.
const HIP_LAUNCH: &str = "hipLaunchKernelGGL";
const HIP_LAUNCH_SETTINGS: usize = 4;

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Option<NodeId> {
        let start = self.at;
        let kind = match self.class(start)? {
            Class::Number | Class::Character => {
                self.at += 1;
                literals::number(self.source_from(start)).unwrap_or(Kind::Opaque(Vec::new()))
            }
            Class::String => literals::string(&self.string()),
            Class::Mark(b'(') if self.is_lambda_without_captures(start) => self.lambda()?,
            Class::Mark(b'(') => return self.inside(b"(", Self::expression),
            Class::Mark(b'{') if self.holds_statements(start) => return self.block(),
            Class::Mark(b'{') => Kind::List(self.values()?),
            Class::Mark(b'[') => self.skip(b"[").then(|| self.lambda())??,
            // The pack in a fold.
            Class::Mark(b'.') => self.eat_marks("...").then(|| Kind::Opaque(Vec::new()))?,
            Class::Mark(b':') => self.named()?,
            Class::Mark(_) => return None,
            Class::Word => {
                if let Some(block) = self.macro_block() {
                    return Some(block);
                }
                if self.precedes_operand(start) {
                    self.at += 1;
                    return self.unary();
                }
                self.word_operand()?
            }
        };
        Some(self.push(kind, start))
    }

    /// `typename`, or a macro that qualifies a name, as in `OUTER_NAMESPACE cub::Sum`.
    fn precedes_operand(&self, at: usize) -> bool {
        let word = self.word(at);
        word == "typename"
            || self.is_name(at + 1) && self.spells(at + 2, "::") && looks_like_macro(word)
    }

    fn word_operand(&mut self) -> Option<Kind> {
        let (start, word) = (self.at, self.word(self.at));
        self.at += 1;
        Some(match word {
            "true" | "TRUE" | "false" | "FALSE" => Kind::Bool(word.len() == "true".len()),
            "nullptr" | "NULL" => Kind::Null,
            "this" => Kind::Path { name: "self".into(), generics: Vec::new() },
            "sizeof" | "alignof" | "__alignof" | "__alignof__" | "_Alignof" | "offsetof" => {
                self.eat_marks("...");
                if !self.skip(b"(") {
                    self.detached(Self::unary)?;
                }
                Kind::SizeOf
            }
            "typeid" | "noexcept" | "requires" => {
                self.skip(b"(");
                self.skip(b"{");
                Kind::Opaque(Vec::new())
            }
            "decltype" if !self.spells(self.past(self.at, b"("), "::") => {
                self.skip(b"(");
                match self.is(self.at, b"{") {
                    true => self.construction(unknown(self.span_from(start)))?,
                    false => Kind::Opaque(Vec::new()),
                }
            }
            "new" => self.allocation()?,
            "delete" => {
                self.skip(b"[");
                Kind::Opaque(vec![self.unary()?])
            }
            "throw" | "co_yield" => Kind::Opaque(Vec::from_iter(self.assignment())),
            "asm" | "__asm" | "__asm__" => self.assembly()?,
            _ => {
                self.at = start;
                if self.opens_string(start) {
                    return Some(literals::string(&self.string()));
                }
                self.named()?
            }
        })
    }

    /// A name, with what makes it a conversion, a construction or a launch.
    fn named(&mut self) -> Option<Kind> {
        if self.spells(self.at, "::") && matches!(self.word(self.at + 2), "new" | "delete") {
            self.at += 2;
            return self.word_operand();
        }
        let start = self.at;
        if is_keyword_type(self.word(start)) {
            let ty = self.keyword_type();
            return match self.is(self.at, b"({") {
                true => self.construction(ty),
                false => {
                    Some(Kind::Path { name: self.source_from(start).into(), generics: vec![] })
                }
            };
        }
        let mut path = self.path(Among::Values)?;
        let span = self.span_from(start);
        if self.is(self.at, b"{") && !self.holds_statements(self.at) {
            return self.construction(path.into_type(span));
        }
        if self.is(self.at, b"(") {
            match &*path.name {
                "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast" => {
                    let ty = path.generics.pop().unwrap_or(unknown(span));
                    return Some(Kind::Cast { value: self.inside(b"(", Self::expression)?, ty });
                }
                HIP_LAUNCH => return self.hip_launch(path),
                name if is_builtin_type(name) => return self.construction(path.into_type(span)),
                _ => {}
            }
        }
        Some(Kind::Path { name: path.name, generics: path.generics })
    }

    fn hip_launch(&mut self, path: Path) -> Option<Kind> {
        let mut settings = self.arguments()?;
        if settings.len() <= HIP_LAUNCH_SETTINGS {
            let callee =
                self.body.push(Kind::Path { name: path.name, generics: vec![] }, path.last);
            return Some(Kind::Call { callee, args: settings });
        }
        let args = settings.split_off(1 + HIP_LAUNCH_SETTINGS);
        let config = settings[1..].iter().map(|setting| setting.value).collect();
        Some(Kind::Launch { callee: settings[0].value, config, args })
    }

    /// Whether a macro here stands for the first part of a string.
    fn opens_string(&self, at: usize) -> bool {
        self.is_name(at)
            && (self.class(at + 1) == Some(Class::String)
                || self.is_macro_call(at)
                    && self.class(self.past(at + 1, b"(")) == Some(Class::String))
    }

    /// Strings in a row, without the macros among them.
    fn string(&mut self) -> String {
        let mut content = String::new();
        loop {
            let start = self.at;
            if self.class(start) == Some(Class::String) {
                self.at += 1;
                content += &literals::string_content(self.source_from(start));
            } else if self.is_name(start) {
                self.at = self.past(start + 1, b"(");
            } else {
                return content;
            }
        }
    }

    /// `new T(...)`, and `new T[n]` with the length as its argument.
    fn allocation(&mut self) -> Option<Kind> {
        let placement = self.past(self.at, b"(");
        if !self.word(placement).is_empty() || self.spells(placement, "::") {
            self.at = placement;
        }
        let start = self.at;
        let mut ty = match () {
            () if self.skip(b"(") => unknown(self.span_from(start)),
            () if self.is_macro_call(start) => {
                self.path(Among::Types)?.into_type(self.span_from(start))
            }
            () => self.specifiers(Place::Type).ty?,
        };
        while self.eat(b'*') || self.eat_word("const") {
            ty = unknown(self.span_from(start));
        }
        if self.is(self.at, b"[") {
            let count = self.inside(b"[", Self::expression)?;
            while self.skip(b"([{") {}
            return Some(Kind::Repeat {
                value: self.body.push(Kind::Opaque(vec![]), ty.span),
                count,
            });
        }
        let callee = self.constructor(ty);
        let args = if self.is(self.at, b"({") { self.arguments()? } else { Vec::new() };
        Some(Kind::Call { callee, args })
    }

    /// As a macro's argument: `EVAL(n, (int i) -> void { ... })`.
    fn is_lambda_without_captures(&self, open: usize) -> bool {
        self.scope.is_in_macro && {
            let after = self.past(open, b"(");
            self.holds_statements(after)
                || self.spells(after, "->") && self.holds_statements(self.find(after, b"{,("))
        }
    }

    /// From after its captures.
    fn lambda(&mut self) -> Option<Kind> {
        self.skip(b"<");
        while self.skip_lambda_specifier() {}
        let mut params = Vec::new();
        self.each_part(b"(", |this| {
            let specifiers = this.specifiers(Place::Parameter);
            if let Some(mut declared) = this.declarator(&specifiers, Place::Parameter) {
                params.push((declared.pattern(), known(declared.ty)));
            }
        });
        self.trailers();
        let was_in_switch = mem::take(&mut self.scope.is_in_switch);
        let body = self.block();
        self.scope.is_in_switch = was_in_switch;
        Some(Kind::Closure { params, body: body? })
    }

    fn skip_lambda_specifier(&mut self) -> bool {
        self.skip_decorations();
        let word = self.word(self.at);
        let is_specifier = looks_like_macro(word) || is_specifier(word);
        self.at += usize::from(is_specifier);
        is_specifier
    }

    /// From after `asm`.
    fn assembly(&mut self) -> Option<Kind> {
        while !self.word(self.at).is_empty() {
            self.at += 1;
        }
        self.inside(b"(", |this| {
            let template = this.string();
            let mut sections = [Vec::new(), Vec::new()];
            for operands in &mut sections {
                this.eat(b':');
                while !this.ends_at(this.at, b":") {
                    match this.is(this.at, b"(") {
                        true => operands.push(this.parenthesized()?),
                        false => this.at += this.token(this.at).map(|_| 1)?,
                    }
                }
            }
            this.at = this.end;
            let [outputs, inputs] = sections;
            Some(Kind::Asm { template, outputs, inputs })
        })
    }
}
