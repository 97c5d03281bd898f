//! Expressions and assignments.

use super::Lowering;
use super::grammar::{Node, Slot, Syntax, first_named};
use super::items::{parameter_name, parameter_nodes};
use super::literals::has_holes;
use super::patterns::target;
use super::types::annotation;
use crate::ir::{Arg, BinaryOp, Kind, Name, NodeId, Pattern, Type, UnaryOp};

const LONGEST_STRING: usize = 64;

/// The middle of `a < b < c` is lowered twice only up to this many syntax nodes. Without a limit,
/// chains inside chains would grow exponentially.
const LARGEST_REPEATED_OPERAND: usize = 32;

impl Lowering {
    pub(super) fn expression(&mut self, node: Node) -> NodeId {
        let kind = match node.kind() {
            Syntax::Identifier => {
                let is_receiver = self.scope.receiver.as_deref() == Some(node.text());
                let name = if is_receiver { "self" } else { node.text() };
                Kind::Path { name: name.into(), generics: Vec::new() }
            }
            Syntax::Attribute => Kind::Field {
                base: self.slot(node, Slot::Object),
                name: node.field(Slot::Attribute).map_or("", Node::text).into(),
                generics: Vec::new(),
            },
            Syntax::Call => self.call(node),
            Syntax::Subscript => Kind::Index {
                base: self.slot(node, Slot::Value),
                index: self.one_or_tuple(node.fields(Slot::Subscript), node),
            },
            Syntax::Integer => integer(node.text()).unwrap_or(Kind::Opaque(Vec::new())),
            Syntax::Float => {
                node.text().replace('_', "").parse().map_or(Kind::Opaque(Vec::new()), Kind::Float)
            }
            Syntax::True => Kind::Bool(true),
            Syntax::False => Kind::Bool(false),
            Syntax::None => Kind::Null,
            Syntax::String | Syntax::ConcatenatedString => Kind::Str(string(node)),
            Syntax::Parenthesized => return self.required(first_named(node), node),
            Syntax::Binary | Syntax::Boolean => {
                let (left, right) = (self.slot(node, Slot::Left), self.slot(node, Slot::Right));
                binary(operator(node), left, right)
            }
            Syntax::Comparison => return self.comparison(node),
            Syntax::Unary => match operator(node) {
                "-" => self.unary(UnaryOp::Negate, node),
                "~" => self.unary(UnaryOp::Invert, node),
                _ => return self.slot(node, Slot::Argument),
            },
            Syntax::Not if !node.text().starts_with('*') => self.unary(UnaryOp::Not, node),
            Syntax::Await => self.unary(UnaryOp::Await, node),
            Syntax::Assignment | Syntax::AugmentedAssignment => self.assignment(node),
            Syntax::NamedExpression => {
                let value = self.slot(node, Slot::Value);
                Kind::Assign { op: None, target: self.slot(node, Slot::Name), value }
            }
            Syntax::AsPattern => {
                let pattern = node.field(Slot::Alias).and_then(first_named).map(target);
                let value = self.required(first_named(node), node);
                declaration(pattern.unwrap_or(Pattern::Wildcard), None, Some(value))
            }
            Syntax::Conditional => {
                let part = |position| node.named_children().nth(position);
                let condition = self.required(part(1), node);
                let then = self.required(part(0), node);
                Kind::If { condition, then, otherwise: Some(self.required(part(2), node)) }
            }
            Syntax::Slice => self.slice(node),
            Syntax::Tuple
            | Syntax::ExpressionList
            | Syntax::PatternList
            | Syntax::TuplePattern
            | Syntax::ListPattern => Kind::Tuple(self.expressions(node.named_children())),
            Syntax::List | Syntax::Set => Kind::List(self.expressions(node.named_children())),
            Syntax::Dictionary => {
                Kind::Dict(node.named_children().map(|entry| self.entry(entry)).collect())
            }
            Syntax::Pair => Kind::Dict(vec![self.entry(node)]),
            Syntax::ListComprehension
            | Syntax::SetComprehension
            | Syntax::DictionaryComprehension
            | Syntax::Generator => self.comprehension(node),
            Syntax::Lambda => Kind::Closure {
                params: parameter_nodes(node).map(|p| (target(parameter_name(p)), None)).collect(),
                body: self.slot(node, Slot::Body),
            },
            Syntax::Yield => Kind::Yield(first_named(node).map(|value| self.expression(value))),
            _ => Kind::Opaque(self.expressions(node.named_children())),
        };
        self.push(kind, node)
    }

    pub(super) fn expressions<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Vec<NodeId> {
        nodes.map(|node| self.expression(node)).collect()
    }

    /// A part that only a syntax error can leave out.
    pub(super) fn required(&mut self, node: Option<Node>, parent: Node) -> NodeId {
        match node {
            Some(node) => self.expression(node),
            None => self.push(Kind::Opaque(Vec::new()), parent),
        }
    }

    pub(super) fn slot(&mut self, parent: Node, slot: Slot) -> NodeId {
        self.required(parent.field(slot), parent)
    }

    pub(super) fn one_or_tuple<'t>(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>> + Clone,
        parent: Node,
    ) -> NodeId {
        if nodes.clone().nth(1).is_none() {
            return self.required(nodes.last(), parent);
        }
        let span = nodes.clone().map(Node::span).reduce(|first, next| first.to(next));
        let items = self.expressions(nodes);
        self.body.push(Kind::Tuple(items), span.unwrap_or(parent.span()))
    }

    fn unary(&mut self, op: UnaryOp, node: Node) -> Kind {
        Kind::Unary { op, operand: self.required(first_named(node), node) }
    }

    fn call(&mut self, node: Node) -> Kind {
        let callee = self.slot(node, Slot::Function);
        let args = match node.field(Slot::Arguments) {
            Some(list) if list.kind() == Syntax::ArgumentList => {
                list.named_children().map(|arg| self.argument(arg)).collect()
            }
            generator => generator.map(|arg| self.argument(arg)).into_iter().collect(),
        };
        Kind::Call { callee, args }
    }

    fn argument(&mut self, node: Node) -> Arg {
        let (name, value) = match node.kind() {
            Syntax::KeywordArgument => (node.field(Slot::Name), node.field(Slot::Value)),
            Syntax::ListSplat | Syntax::DictionarySplat => (None, first_named(node)),
            _ => (None, Some(node)),
        };
        Arg {
            name: name.map(|name| name.text().into()),
            value: self.required(value, node),
            is_spread: node.text().starts_with('*'),
        }
    }

    fn assignment(&mut self, node: Node) -> Kind {
        let value = node.field(Slot::Right).map(|right| self.expression(right));
        let name = node.field(Slot::Left).filter(|left| left.kind() == Syntax::Identifier);
        match (name, node.field(Slot::Type), value) {
            (Some(name), Some(ty), _) => declaration(target(name), Some(annotation(ty)), value),
            (_, _, Some(value)) => {
                let op = operator(node).strip_suffix('=').and_then(binary_op);
                Kind::Assign { op, target: self.slot(node, Slot::Left), value }
            }
            _ => Kind::Opaque(Vec::new()),
        }
    }

    fn comparison(&mut self, node: Node) -> NodeId {
        let mut operands = node.named_children();
        let Some(mut previous) = operands.next() else { return self.required(None, node) };
        let mut chain = None;
        for (sign, next) in node.fields(Slot::Operators).zip(operands) {
            let is_too_large = || previous.descendants().nth(LARGEST_REPEATED_OPERAND).is_some();
            let left = Some(previous).filter(|_| chain.is_none() || !is_too_large());
            let (left, right) = (self.required(left, previous), self.expression(next));
            let span = previous.span().to(next.span());
            let is_absence = sign.text().starts_with("not");
            let spelling = match sign.text() {
                _ if is_absence => "in",
                text if text.starts_with("is") && text.ends_with("not") => "!=",
                text => text,
            };
            let mut link = self.body.push(binary(spelling, left, right), span);
            if is_absence {
                link = self.body.push(Kind::Unary { op: UnaryOp::Not, operand: link }, span);
            }
            if let Some(left) = chain {
                link = self.body.push(binary("and", left, link), self.body.span(left).to(span));
            }
            chain = Some(link);
            previous = next;
        }
        chain.unwrap_or_else(|| self.expression(previous))
    }

    /// The step is dropped.
    fn slice(&mut self, node: Node) -> Kind {
        let mut bounds = [None, None];
        let mut colons = 0;
        for child in node.children() {
            if child.kind() == Syntax::Colon {
                colons += 1;
            } else if let Some(bound) = bounds.get_mut(colons) {
                *bound = Some(self.expression(child));
            }
        }
        Kind::Range { start: bounds[0], end: bounds[1], inclusive: false }
    }

    fn entry(&mut self, node: Node) -> (Option<NodeId>, NodeId) {
        let key = node.field(Slot::Key).map(|key| self.expression(key));
        (key, self.required(node.field(Slot::Value).or_else(|| first_named(node)), node))
    }

    fn comprehension(&mut self, node: Node) -> Kind {
        let mut clauses = Vec::new();
        for clause in node.children() {
            match clause.kind() {
                Syntax::ForClause => {
                    let pattern = clause.field(Slot::Left).map_or(Pattern::Wildcard, target);
                    clauses.push((Some(pattern), self.slot(clause, Slot::Right)));
                }
                Syntax::IfClause => clauses.push((None, self.required(first_named(clause), node))),
                _ => {}
            }
        }
        let element = self.slot(node, Slot::Body);
        let element = self.body.push(Kind::Yield(Some(element)), self.body.span(element));
        Kind::Collect(clauses.into_iter().rev().fold(element, |body, (pattern, head)| {
            let kind = match pattern {
                Some(pattern) => Kind::ForEach { pattern, items: head, body, label: None },
                None => Kind::If { condition: head, then: body, otherwise: None },
            };
            self.push(kind, node)
        }))
    }
}

fn declaration(pattern: Pattern, ty: Option<Type>, value: Option<NodeId>) -> Kind {
    Kind::Let { pattern, ty: ty.map(Box::new), value, otherwise: None, is_shared_memory: false }
}

fn operator<'t>(node: Node<'t>) -> &'t str {
    node.field(Slot::Operator).map_or("", Node::text)
}

fn binary(spelling: &str, left: NodeId, right: NodeId) -> Kind {
    match binary_op(spelling) {
        Some(op) => Kind::Binary { op, left, right },
        None => Kind::Opaque(vec![left, right]),
    }
}

fn binary_op(spelling: &str) -> Option<BinaryOp> {
    Some(match spelling {
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Sub,
        "*" => BinaryOp::Mul,
        "//" => BinaryOp::Div,
        "/" => BinaryOp::TrueDiv,
        "%" => BinaryOp::Rem,
        "**" => BinaryOp::Pow,
        "@" => BinaryOp::MatMul,
        "<<" => BinaryOp::Shl,
        ">>" => BinaryOp::Shr,
        "&" => BinaryOp::BitAnd,
        "|" => BinaryOp::BitOr,
        "^" => BinaryOp::BitXor,
        "and" => BinaryOp::And,
        "or" => BinaryOp::Or,
        "==" | "is" => BinaryOp::Eq,
        "!=" | "<>" => BinaryOp::Ne,
        "<" => BinaryOp::Lt,
        "<=" => BinaryOp::Le,
        ">" => BinaryOp::Gt,
        ">=" => BinaryOp::Ge,
        "in" => BinaryOp::In,
        _ => return None,
    })
}

/// `None` for an imaginary number, and for one past 128 bits.
fn integer(text: &str) -> Option<Kind> {
    let digits: Name = text.chars().filter(|&digit| digit != '_').collect();
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", rest)) => (16, rest),
        Some(("0o" | "0O", rest)) => (8, rest),
        Some(("0b" | "0B", rest)) => (2, rest),
        _ => (10, digits.as_str()),
    };
    Some(Kind::Int { value: i128::from_str_radix(digits, radix).ok()?, suffix: None })
}

/// Escapes stay as they are written.
fn string(node: Node) -> Name {
    let literals = std::iter::once(node).chain(node.children());
    let pieces = literals.filter(|part| part.kind() == Syntax::String).flat_map(|literal| {
        let prefix = literal.text().split(['"', '\'']).next().unwrap_or_default();
        let holes = has_holes(prefix);
        literal.children().flat_map(move |part| match part.kind() {
            Syntax::StringContent => with_empty_holes(part.text(), holes),
            Syntax::Interpolation => with_empty_holes("{}", false),
            _ => with_empty_holes("", false),
        })
    });
    let mut length = 0;
    let fits = |letter: &char| {
        length += letter.len_utf8();
        length <= LONGEST_STRING
    };
    pieces.take_while(fits).collect()
}

/// The parser finds no holes in a string that was shortened for it.
fn with_empty_holes(content: &str, has_holes: bool) -> impl Iterator<Item = char> {
    let (mut depth, mut previous) = (0_usize, ' ');
    content.chars().filter(move |&letter| {
        let before = depth;
        depth = match (std::mem::replace(&mut previous, letter), letter) {
            _ if !has_holes => 0,
            // Two braces stand for one.
            ('{', '{') if depth == 1 => return std::mem::take(&mut depth) > 0,
            (_, '{') => depth + 1,
            (_, '}') => depth.saturating_sub(1),
            _ => depth,
        };
        before == 0 || depth == 0
    })
}
