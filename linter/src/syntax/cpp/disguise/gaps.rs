//! Valid C++ that the grammar lacks or misreads.

use super::angles::Angle;
use super::{Contents, Respelling, Writer};
use crate::syntax::cpp::tokens::Class;

/// In tokens. Keeps each search short.
const LONGEST_NAME: usize = 16;

impl Writer<'_> {
    /// What to show for such code, if it starts here.
    pub(super) fn gap(&self, at: usize) -> Option<Respelling> {
        match self.tokens[at].class {
            Class::Word => self.gap_at_word(at),
            Class::Mark(mark) => self.gap_at_mark(at, mark),
            _ => None,
        }
    }

    fn gap_at_word(&self, at: usize) -> Option<Respelling> {
        let is_member = self.follows(b".") || self.spells(at.wrapping_sub(2), "->");
        match self.word(at) {
            "decltype" | "typeid" | "_BitInt" if self.is(at + 1, b"(") => {
                Some(Respelling::Hidden(self.closers[at + 1]))
            }
            "operator" => self.operator_name(at, is_member).map(Respelling::Name),
            "template" if is_member && !self.is(at + 2, b"<") => Some(Respelling::LeftOut(at)),
            // `struct { ... } typedef Name;`
            "typedef" if self.follows(b"}") && self.is(at + 2, b";") => {
                Some(Respelling::LeftOut(at))
            }
            // Without it, the grammar loses its way among the comparisons that each `<` could be.
            _ if self.starts_nested_template(at) => Some(Respelling::Prefixed(" const ")),
            _ => self.member_pointer_owner(at).or_else(|| self.misplaced_pointer_type(at)),
        }
    }

    fn gap_at_mark(&self, at: usize, mark: u8) -> Option<Respelling> {
        let is_in_parentheses = || self.opener(at).is_some_and(|open| self.is(open, b"("));
        match mark {
            b'<' if self.compares(at) => Some(Respelling::Suffixed("=")),
            // In a template's arguments, the grammar takes its `>` for their end.
            b'>' if self.spells(at, ">=") && !self.touches_previous(at) => {
                Some(Respelling::Marks("<="))
            }
            // The grammar would take the three for the end of a launch.
            b'>' if self.spells(at, ">>>") && !self.ends_launch(at)
                || self.spells(at.wrapping_sub(1), ">>>") && !self.ends_launch(at - 1)
                || self.spells(at.wrapping_sub(2), ">>>") && !self.ends_launch(at - 2) =>
            {
                Some(Respelling::Prefixed(" "))
            }
            b'-' if self.spells(at, "->*") => Some(Respelling::Marks("<=>")),
            // A pointer without a name and with a default, or a pack of pointers.
            b'*' | b'&' if self.previous_word() != "operator" => {
                let after = at + 1 + usize::from(self.is(at + 1, b"*&"));
                let has_default = self.is(after, b"=")
                    && (!self.touches_previous(after) || self.word(after + 1) == "nullptr");
                let is_pack =
                    mark == b'*' && self.spells(after, "...") && !self.is(after + 3, b")");
                (has_default || is_pack).then_some(Respelling::LeftOut(at))
            }
            // A parameter's default.
            b'{' if self.follows(b"=") && self.is_among_declarations() && is_in_parentheses() => {
                Some(Respelling::Hidden(self.closers[at]))
            }
            _ => None,
        }
    }

    /// Whether `name<...>` starts here, and is a whole argument of another template.
    fn starts_nested_template(&self, at: usize) -> bool {
        if !self.is(at.wrapping_sub(1), b"<,") {
            return false;
        }
        let name = self.after_owners(at);
        self.angles.get(&(name + 1)) == Some(&Angle::Nested)
    }

    /// The index after each `name::` that starts here.
    fn after_owners(&self, mut at: usize) -> usize {
        while !self.word(at).is_empty() && self.spells(at + 1, "::") {
            at += 3;
        }
        at
    }

    fn compares(&self, angle: usize) -> bool {
        match self.angles.get(&angle) {
            Some(Angle::Comparison) => self.previous_word() != "operator",
            Some(Angle::LikelyComparison) => !self.is_among_declarations(),
            Some(Angle::Nested) | None => false,
        }
    }

    fn ends_launch(&self, first: usize) -> bool {
        self.is_in_launch && self.is(first + 3, b"(")
    }

    /// The last token of an operator's name, where it is not simply being declared.
    fn operator_name(&self, at: usize, is_member: bool) -> Option<usize> {
        let is_call = self.is(at + 1, b"(");
        let end = match is_call {
            true => at + 3,
            false => (at + 1..at + LONGEST_NAME).find(|&end| self.is(end, b"(;)"))?,
        };
        let is_declared = self.contents() == Contents::Declarations && self.is(end, b"(");
        (end <= self.tokens.len() && (is_member || !is_declared)).then_some(end - 1)
    }

    /// The `Owner::` of `Owner::*`.
    fn member_pointer_owner(&self, at: usize) -> Option<Respelling> {
        if self.follows(b":") {
            return None;
        }
        let next = self.after_owners(at);
        (next > at && self.is(next, b"*")).then(|| Respelling::LeftOut(next - 1))
    }

    /// The type in `new T*[n]`, and in a template's `typename P = T*` or `typename F = T (*)(U)`.
    fn misplaced_pointer_type(&self, at: usize) -> Option<Respelling> {
        let is_new = self.previous_word() == "new";
        let is_default =
            self.follows(b"=") && matches!(self.word(at.wrapping_sub(3)), "typename" | "class");
        if !is_new && !is_default {
            return None;
        }
        let rest = self.tokens[at..].iter().take(LONGEST_NAME);
        let after = at + rest.take_while(|it| it.class == Class::Word || it.is_any(b":*")).count();
        if is_default && self.spells(after, "(*)") && self.is(after + 3, b"(") {
            return Some(Respelling::Hidden(self.closers[after + 3]));
        }
        self.is(after - 1, b"*").then_some(Respelling::Hidden(after - 1))
    }
}
