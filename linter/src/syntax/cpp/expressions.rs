//! Operators.

use super::declarators::Place;
use super::names::Among;
use super::parser::Parser;
use super::tokens::Class;
use super::words::is_operator;
use crate::ir::{BinaryOp, Kind, NodeId, Type, TypeKind, UnaryOp};

/// A binary operator, or the assignment that it makes with a `=`.
#[derive(Clone, Copy)]
struct Operator {
    /// `None` where the IR has no form for it.
    op: Option<BinaryOp>,
    /// Higher binds tighter.
    precedence: u8,
    tokens: usize,
}

const ASSIGNMENT: u8 = 0;

impl Parser<'_> {
    fn operator(&self) -> Option<Operator> {
        use BinaryOp::*;
        let marks = self.marks(self.at);
        let (op, precedence, tokens) = match marks {
            [b'-', b'>', b'*', ..] => (None, 12, 3),
            [b'.', b'*', ..] => (None, 12, 2),
            [b'*', ..] => (Some(Mul), 11, 1),
            [b'/', ..] => (Some(Div), 11, 1),
            [b'%', ..] => (Some(Rem), 11, 1),
            [b'+', ..] => (Some(Add), 10, 1),
            [b'-', ..] => (Some(Sub), 10, 1),
            [b'<', b'<', ..] => (Some(Shl), 9, 2),
            [b'>', b'>', ..] => (Some(Shr), 9, 2),
            [b'<', b'=', b'>', ..] => (None, 8, 3),
            [b'<', b'=', ..] => (Some(Le), 7, 2),
            [b'>', b'=', ..] => (Some(Ge), 7, 2),
            [b'<', ..] => (Some(Lt), 7, 1),
            [b'>', ..] => (Some(Gt), 7, 1),
            [b'=', b'=', ..] => (Some(Eq), 6, 2),
            [b'!', b'=', ..] => (Some(Ne), 6, 2),
            [b'&', b'&', ..] => (Some(And), 2, 2),
            [b'|', b'|', ..] => (Some(Or), 1, 2),
            [b'&', ..] => (Some(BitAnd), 5, 1),
            [b'^', ..] => (Some(BitXor), 4, 1),
            [b'|', ..] => (Some(BitOr), 3, 1),
            [b'=', ..] => (None, ASSIGNMENT, 1),
            [_, ..] => return None,
            [] => match self.word(self.at) {
                "not_eq" => (Some(Ne), 6, 1),
                "bitand" => (Some(BitAnd), 5, 1),
                "xor" => (Some(BitXor), 4, 1),
                "bitor" => (Some(BitOr), 3, 1),
                "and" => (Some(And), 2, 1),
                "or" => (Some(Or), 1, 1),
                _ => return None,
            },
        };
        Some(match marks.get(tokens) {
            Some(b'=') => Operator { op, precedence: ASSIGNMENT, tokens: tokens + 1 },
            _ => Operator { op, precedence, tokens },
        })
    }

    /// With the comma operator.
    pub(super) fn expression(&mut self) -> Option<NodeId> {
        let start = self.at;
        let (mut value, mut statements) = (self.assignment()?, Vec::new());
        while self.eat(b',') {
            statements.push(value);
            value = self.assignment()?;
        }
        if statements.is_empty() {
            return Some(value);
        }
        Some(self.push(Kind::Block { statements, value: Some(value) }, start))
    }

    /// Anything up to a comma.
    pub(super) fn assignment(&mut self) -> Option<NodeId> {
        let start = self.at;
        let left = self.binary(ASSIGNMENT)?;
        let kind = if self.eat(b'?') {
            let is_elided = self.is_colon(self.at);
            let then =
                if is_elided { self.opaque(self.at) } else { self.nested(Self::expression)? };
            self.eat(b':').then_some(())?;
            Kind::If { condition: left, then, otherwise: Some(self.nested(Self::assignment)?) }
        } else if let Some(Operator { op, tokens, .. }) = self.operator() {
            self.at += tokens;
            Kind::Assign { op, target: left, value: self.nested(Self::assignment)? }
        } else {
            return Some(left);
        };
        Some(self.push(kind, start))
    }

    /// Operands and the operators between them that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Option<NodeId> {
        let start = self.at;
        let mut left = self.unary()?;
        while let Some(operator) = self.operator().filter(|it| it.precedence > floor) {
            self.at += operator.tokens;
            let right = self.binary(operator.precedence)?;
            let kind = match operator.op {
                Some(op) => Kind::Binary { op, left, right },
                None => Kind::Opaque(vec![left, right]),
            };
            left = self.push(kind, start);
        }
        Some(left)
    }

    pub(super) fn unary(&mut self) -> Option<NodeId> {
        self.nested(Self::prefixed)
    }

    fn prefixed(&mut self) -> Option<NodeId> {
        self.skip_decorations();
        let start = self.at;
        let op = match self.marks(start) {
            [b'+', b'+', ..] | [b'-', b'-', ..] => {
                let (op, value) = self.step();
                let target = self.unary()?;
                return Some(self.push(Kind::Assign { op, target, value }, start));
            }
            [b'+', ..] => {
                self.at += 1;
                return self.unary();
            }
            [b'(', ..] if let Some(ty) = self.attempt(Self::cast_type) => {
                return self.cast(ty, start);
            }
            [b'-', ..] => UnaryOp::Negate,
            [b'!', ..] => UnaryOp::Not,
            [b'~', ..] => UnaryOp::Invert,
            [b'*', ..] => UnaryOp::Deref,
            [b'&', ..] => UnaryOp::AddressOf,
            _ => match self.word(start) {
                "not" => UnaryOp::Not,
                "compl" => UnaryOp::Invert,
                "co_await" => UnaryOp::Await,
                _ => return self.operand().and_then(|operand| self.postfixed(operand, start)),
            },
        };
        self.at += 1;
        let operand = self.unary()?;
        Some(self.push(Kind::Unary { op, operand }, start))
    }

    /// `++` or `--`, as what is added or taken away.
    fn step(&mut self) -> (Option<BinaryOp>, NodeId) {
        let op = if self.is(self.at, b"+") { BinaryOp::Add } else { BinaryOp::Sub };
        self.at += 2;
        (Some(op), self.push(Kind::Int { value: 1, suffix: None }, self.at - 2))
    }

    fn cast(&mut self, ty: Type, start: usize) -> Option<NodeId> {
        if self.is(self.at, b"{") {
            let kind = self.construction(ty)?;
            let literal = self.push(kind, start);
            return self.postfixed(literal, start);
        }
        let value = self.unary()?;
        Some(self.push(Kind::Cast { value, ty }, start))
    }

    /// A type in parentheses. Whether a lone name is one shows in what follows: `(a) b`, `(a) - b`.
    fn cast_type(&mut self) -> Option<Type> {
        let (open, next) = (self.at, self.closer(self.at, b"(")? + 1);
        let is_also_binary = match self.class(next)? {
            Class::Word if is_operator(self.word(next)) => return None,
            Class::Mark(b'!') if self.spells(next, "!=") => return None,
            Class::Mark(b':') if self.is_colon(next) => return None,
            Class::Mark(b'+' | b'-') if self.spells(next, "++") || self.spells(next, "--") => {
                !self.is_name(next + 2)
            }
            Class::Mark(b'+' | b'-' | b'*' | b'&' | b'[') => true,
            // `(std::max)(a, b)`
            Class::Mark(b'(') => {
                self.is(next + 1, b")") || self.find(next + 1, b",)") + 1 < self.past(next, b"(")
            }
            Class::Mark(b'!' | b'~' | b'{' | b':') => false,
            Class::Mark(_) => return None,
            _ => false,
        };
        let (ty, is_certain) = self.inside(b"(", |this| {
            let specifiers = this.specifiers(Place::Type);
            let is_pointer = this.is(this.at, b"*&") || this.opens_declarator(this.at);
            specifiers.ty.as_ref()?;
            let declared = this.declarator(&specifiers, Place::Type)?;
            declared
                .parameters
                .is_none()
                .then_some((declared.ty, specifiers.is_certain || is_pointer))
        })?;
        if matches!(ty.kind, TypeKind::Sequence(_)) {
            return self.is(next, b"{").then_some(ty);
        }
        let is_type_name = || {
            let name = self.word(next - 2);
            let is_tight = !self.follows_blank(next + 1) && !self.is(next + 1, b"(");
            let is_generic = next == open + 3 && self.is_type_parameter(name);
            is_tight && !self.is(next, b"[") && (name.ends_with("_t") || is_generic)
        };
        (is_certain || !is_also_binary || is_type_name()).then_some(ty)
    }

    /// That of a value has the type of the value as its bound.
    fn is_type_parameter(&self, name: &str) -> bool {
        let generics = &self.scope.generics;
        generics.names.iter().any(|it| it == name) && generics.bounds.iter().all(|it| it.0 != name)
    }

    fn postfixed(&mut self, mut base: NodeId, start: usize) -> Option<NodeId> {
        loop {
            let kind = match self.marks(self.at) {
                [b'(', ..] => Kind::Call { callee: base, args: self.arguments()? },
                [b'[', ..] => Kind::Index { base, index: self.index()? },
                [b'<', ..] if self.is(self.at + 1, b"<") && self.is(self.at + 2, b"<") => {
                    self.launch(base)?
                }
                [b'+', b'+', ..] | [b'-', b'-', ..] => {
                    let (op, value) = self.step();
                    Kind::Assign { op, target: base, value }
                }
                [b'.', b'.', ..] | [b'.', b'*', ..] | [b'-', b'>', b'*', ..] => return Some(base),
                [b'.', ..] | [b'-', b'>', ..] => {
                    self.at += if self.is(self.at, b".") { 1 } else { 2 };
                    let is_template = self.eat_word("template");
                    let path = self.path(if is_template { Among::Types } else { Among::Values })?;
                    Kind::Field { base, name: path.name, generics: path.generics }
                }
                _ => return Some(base),
            };
            base = self.push(kind, start);
        }
    }

    fn index(&mut self) -> Option<NodeId> {
        let start = self.at;
        let indices = self.values()?;
        Some(match indices[..] {
            [only] => only,
            _ => self.push(Kind::Tuple(indices), start),
        })
    }

    fn launch(&mut self, callee: NodeId) -> Option<Kind> {
        let closer = self.closer(self.at, b"<")?;
        self.at += 3;
        let config = self.until(closer, |this| Some(this.list()))?;
        self.at = self.end.min(closer + 3);
        let args = if self.is(self.at, b"(") { self.arguments()? } else { Vec::new() };
        Some(Kind::Launch { callee, config: config.iter().map(|it| it.value).collect(), args })
    }
}
