//! Expressions.

use std::mem;

use super::disguise::HIDDEN;
use super::grammar::{Node, Slot, Syntax};
use super::types::known;
use super::{Lowerer, literals};
use crate::ir::{Arg, BinaryOp, Kind, Name, NodeId, Span, Type, TypeKind, UnaryOp};

/// `hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, arguments...)`.
const HIP_LAUNCH: &str = "hipLaunchKernelGGL";
const HIP_LAUNCH_SETTINGS: usize = 4;

fn binary_op(spelling: &str) -> Option<BinaryOp> {
    Some(match spelling {
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Sub,
        "*" => BinaryOp::Mul,
        "/" => BinaryOp::Div,
        "%" => BinaryOp::Rem,
        "<<" => BinaryOp::Shl,
        ">>" => BinaryOp::Shr,
        "&" | "bitand" => BinaryOp::BitAnd,
        "|" | "bitor" => BinaryOp::BitOr,
        "^" | "xor" => BinaryOp::BitXor,
        "&&" | "and" => BinaryOp::And,
        "||" | "or" => BinaryOp::Or,
        "==" => BinaryOp::Eq,
        "!=" | "not_eq" => BinaryOp::Ne,
        "<" => BinaryOp::Lt,
        "<=" => BinaryOp::Le,
        ">" => BinaryOp::Gt,
        ">=" => BinaryOp::Ge,
        _ => return None,
    })
}

fn unary_op(spelling: &str) -> Option<UnaryOp> {
    Some(match spelling {
        "-" => UnaryOp::Negate,
        "!" | "not" => UnaryOp::Not,
        "~" | "compl" => UnaryOp::Invert,
        "*" => UnaryOp::Deref,
        "&" => UnaryOp::AddressOf,
        "co_await" => UnaryOp::Await,
        _ => return None,
    })
}

fn operator(node: Node<'_>) -> &str {
    node.field(Slot::Operator).map_or("", Node::text)
}

fn positional(value: NodeId) -> Arg {
    Arg { name: None, value, is_spread: false }
}

fn intact_children(node: Node) -> impl Iterator<Item = Node> {
    node.named_children().filter(|child| child.kind() != Syntax::Error)
}

impl Lowerer<'_> {
    /// The expression in a field, or an opaque node where the syntax lacks one.
    pub(super) fn operand(&mut self, node: Node, slot: Slot) -> NodeId {
        match node.field(slot) {
            Some(child) => self.expression(child),
            None => self.push(Kind::Opaque(Vec::new()), node),
        }
    }

    fn expressions(&mut self, list: Node) -> Vec<NodeId> {
        intact_children(list).map(|child| self.expression(child)).collect()
    }

    pub(super) fn expression(&mut self, node: Node) -> NodeId {
        if node.kind() == Syntax::Parenthesized
            || (node.kind() == Syntax::Unary && operator(node) == "+")
        {
            if let Some(inner) = intact_children(node).next() {
                return self.expression(inner);
            }
        } else if node.kind() == Syntax::Block {
            return self.statement(node);
        } else if let Some((kind, literal)) = self.signed_number(node) {
            let operand = self.body.push(kind, literal);
            return self.push(Kind::Unary { op: UnaryOp::Negate, operand }, node);
        }
        let kind = self.expression_kind(node);
        self.push(kind, node)
    }

    /// The grammar reads the sign of `-1` as a part of the number.
    fn signed_number(&self, node: Node) -> Option<(Kind, Span)> {
        let digits =
            self.source(node).strip_prefix('-').filter(|_| node.kind() == Syntax::Number)?;
        let mut span = self.span(node);
        span.start += 1;
        Some((literals::number(digits)?, span))
    }

    fn expression_kind(&mut self, node: Node) -> Kind {
        match node.kind() {
            Syntax::Number => literals::number(self.source(node).trim_start_matches('+'))
                .unwrap_or(Kind::Opaque(Vec::new())),
            Syntax::String | Syntax::ConcatenatedString => literals::string(&self.string(node)),
            Syntax::True | Syntax::False => Kind::Bool(node.kind() == Syntax::True),
            Syntax::Null => Kind::Null,
            Syntax::This => Kind::Path { name: "self".into(), generics: Vec::new() },
            Syntax::SizeOf | Syntax::AlignOf | Syntax::OffsetOf => Kind::SizeOf,
            Syntax::Identifier if node.text().starts_with(HIDDEN) => Kind::Opaque(Vec::new()),
            Syntax::Identifier
            | Syntax::QualifiedName
            | Syntax::TemplateFunction
            | Syntax::TemplateType
            | Syntax::TypeName
            | Syntax::PrimitiveType => {
                let (name, generics) = self.path(node);
                Kind::Path { name, generics }
            }
            Syntax::FieldAccess => {
                let base = self.operand(node, Slot::Argument);
                let (name, generics) =
                    node.field(Slot::Field).map(|name| self.path(name)).unwrap_or_default();
                Kind::Field { base, name, generics }
            }
            Syntax::Subscript => self.subscript(node),
            Syntax::Call => self.call(node),
            Syntax::New => self.allocation(node),
            Syntax::Cast => {
                let value = self.operand(node, Slot::Value);
                self.cast(value, node.field(Slot::Type))
            }
            Syntax::Unary | Syntax::PointerOperation | Syntax::Await => {
                let operand = self.operand(node, Slot::Argument);
                unary_op(operator(node))
                    .map_or_else(|| Kind::Opaque(vec![operand]), |op| Kind::Unary { op, operand })
            }
            Syntax::Binary => {
                let (left, right) =
                    (self.operand(node, Slot::Left), self.operand(node, Slot::Right));
                // Some operators are disguised as others.
                let spelling = node.field(Slot::Operator).map_or("", |it| self.source(it));
                binary_op(spelling).map_or_else(
                    || Kind::Opaque(vec![left, right]),
                    |op| Kind::Binary { op, left, right },
                )
            }
            Syntax::Assignment => {
                let (value, target) =
                    (self.operand(node, Slot::Right), self.operand(node, Slot::Left));
                Kind::Assign { op: binary_op(operator(node).trim_end_matches('=')), target, value }
            }
            Syntax::Update => {
                let one = Kind::Int { value: 1, suffix: None };
                let value = self.push(one, node.field(Slot::Operator).unwrap_or(node));
                let op = if operator(node) == "++" { BinaryOp::Add } else { BinaryOp::Sub };
                Kind::Assign { op: Some(op), target: self.operand(node, Slot::Argument), value }
            }
            Syntax::Conditional => Kind::If {
                condition: self.operand(node, Slot::Condition),
                then: self.operand(node, Slot::Consequence),
                otherwise: Some(self.operand(node, Slot::Alternative)),
            },
            Syntax::Comma => Kind::Block {
                statements: vec![self.operand(node, Slot::Left)],
                value: Some(self.operand(node, Slot::Right)),
            },
            Syntax::InitializerList => Kind::List(self.expressions(node)),
            Syntax::InitializerPair => Kind::Opaque(vec![self.operand(node, Slot::Value)]),
            Syntax::CompoundLiteral => {
                match (node.fields(Slot::Type).last(), node.field(Slot::Value)) {
                    (Some(ty), Some(list)) => self.construction(self.ty(ty), list),
                    _ => Kind::Opaque(Vec::new()),
                }
            }
            Syntax::Lambda => self.lambda(node),
            Syntax::Asm => self.assembly(node),
            _ => Kind::Opaque(self.expressions(node)),
        }
    }

    fn string(&self, node: Node) -> String {
        let parts = node.descendants().filter(|part| part.kind() == Syntax::String);
        parts.map(|part| literals::string_content(self.source(part))).collect()
    }

    fn cast(&self, value: NodeId, ty: Option<Node>) -> Kind {
        ty.map_or_else(|| Kind::Opaque(vec![value]), |ty| Kind::Cast { value, ty: self.ty(ty) })
    }

    fn subscript(&mut self, node: Node) -> Kind {
        let base = self.operand(node, Slot::Argument);
        let list = node.field(Slot::Indices);
        let indices = list.map(|list| self.expressions(list)).unwrap_or_default();
        let index = match indices[..] {
            [only] => only,
            _ => self.push(Kind::Tuple(indices), list.unwrap_or(node)),
        };
        Kind::Index { base, index }
    }

    /// The values in parentheses or braces.
    fn arguments(&mut self, list: Option<Node>) -> Vec<Arg> {
        list.into_iter().flat_map(intact_children).map(|node| self.argument(node)).collect()
    }

    fn argument(&mut self, node: Node) -> Arg {
        if node.kind() == Syntax::InitializerPair {
            let name = node
                .field(Slot::Designator)
                .map(|name| self.source(name).trim_start_matches('.').into());
            return Arg { name, value: self.operand(node, Slot::Value), is_spread: false };
        }
        Arg { is_spread: node.kind() == Syntax::PackExpansion, ..positional(self.expression(node)) }
    }

    /// The type that a call of this callee converts its argument to.
    fn conversion(&self, callee: Node) -> Option<Type> {
        if callee.kind() == Syntax::PrimitiveType {
            return Some(self.ty(callee));
        }
        let name =
            callee.field(Slot::Name).filter(|_| callee.kind() == Syntax::TemplateFunction)?;
        let is_cast = matches!(
            name.text(),
            "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast"
        );
        let ty = callee.field(Slot::Arguments).filter(|_| is_cast)?.named_children().next()?;
        Some(self.ty(ty))
    }

    fn call(&mut self, node: Node) -> Kind {
        let list = node.field(Slot::Arguments);
        let Some(function) = node.fields(Slot::Function).last() else {
            return Kind::Opaque(self.expressions(node));
        };
        let values = || list.into_iter().flat_map(intact_children);
        if let Some(ty) = self.conversion(function)
            && values().count() == 1
        {
            return Kind::Cast { value: self.arguments(list)[0].value, ty };
        }
        if function.text() == HIP_LAUNCH && values().count() > HIP_LAUNCH_SETTINGS {
            let mut settings = self.arguments(list);
            let args = settings.split_off(1 + HIP_LAUNCH_SETTINGS);
            let config = settings[1..].iter().map(|setting| setting.value).collect();
            return Kind::Launch { callee: settings[0].value, config, args };
        }
        let callee = self.expression(function);
        let config = node.child(Syntax::LaunchConfig).map(|config| self.expressions(config));
        let args = self.arguments(list);
        match config {
            Some(config) => Kind::Launch { callee, config, args },
            None => Kind::Call { callee, args },
        }
    }

    /// `new T(...)`, and `new T[n]` with the length as its argument.
    fn allocation(&mut self, node: Node) -> Kind {
        let Some(ty) = node.field(Slot::Type) else { return Kind::Opaque(Vec::new()) };
        if let Some(array) = node.field(Slot::Declarator) {
            let count = self.operand(array, Slot::Length);
            return Kind::Repeat { value: self.push(Kind::Opaque(Vec::new()), ty), count };
        }
        let callee = self.constructor(self.ty(ty));
        Kind::Call { callee, args: self.arguments(node.field(Slot::Arguments)) }
    }

    fn constructor(&mut self, ty: Type) -> NodeId {
        let kind = match ty.kind {
            TypeKind::Named { name, args } => Kind::Path { name, generics: args },
            _ => Kind::Opaque(Vec::new()),
        };
        self.body.push(kind, ty.span)
    }

    /// `T{...}` or `T(...)`. With a keyword type and one value, it is a cast.
    fn construction(&mut self, ty: Type, list: Node) -> Kind {
        if is_scalar(&ty) && intact_children(list).count() == 1 {
            Kind::Cast { value: self.arguments(Some(list))[0].value, ty }
        } else if list.kind() == Syntax::Arguments {
            Kind::Call { callee: self.constructor(ty), args: self.arguments(Some(list)) }
        } else {
            Kind::Construct { ty, fields: self.arguments(Some(list)) }
        }
    }

    /// What follows a declarator: `= value`, `(arguments)` or `{fields}`.
    pub(super) fn initializer(&mut self, ty: Option<&Type>, value: Node) -> NodeId {
        if !matches!(value.kind(), Syntax::Arguments | Syntax::InitializerList) {
            return self.expression(value);
        }
        let mut values = intact_children(value);
        let only = values
            .next()
            .filter(|only| values.next().is_none() && only.kind() != Syntax::InitializerPair);
        let kind = match (ty, only) {
            (Some(Type { kind: TypeKind::Sequence(_), .. }), _) | (None, None) => {
                Kind::List(self.expressions(value))
            }
            (None, Some(only)) => return self.expression(only),
            (Some(ty), Some(only)) if is_scalar(ty) => return self.expression(only),
            (Some(ty), _) => self.construction(ty.clone(), value),
        };
        self.push(kind, value)
    }

    /// The grammar reads `dim3 grid(rows, n * heads)` as a prototype. In a body it is a construction.
    pub(super) fn misread_construction(&mut self, function: Node, ty: Type) -> NodeId {
        let args = self.misread_arguments(function);
        match &args[..] {
            [only] if is_scalar(&ty) => only.value,
            _ => {
                let callee = self.constructor(ty);
                self.push(
                    Kind::Call { callee, args },
                    function.field(Slot::Parameters).unwrap_or(function),
                )
            }
        }
    }

    pub(super) fn misread_arguments(&mut self, function: Node) -> Vec<Arg> {
        let parameters = function.fields(Slot::Parameters).flat_map(intact_children);
        parameters.map(|parameter| positional(self.misread_argument(parameter))).collect()
    }

    fn misread_argument(&mut self, parameter: Node) -> NodeId {
        let left = self.operand(parameter, Slot::Type);
        let Some(rest) = parameter.field(Slot::Declarator) else { return left };
        let kind = match (rest.kind(), rest.field(Slot::Declarator)) {
            (Syntax::PointerDeclarator, Some(right)) => {
                Kind::Binary { op: BinaryOp::Mul, left, right: self.expression(right) }
            }
            (Syntax::AbstractFunction, None) => {
                Kind::Call { callee: left, args: self.misread_arguments(rest) }
            }
            (Syntax::AbstractArray, None) => {
                Kind::Index { base: left, index: self.operand(rest, Slot::Size) }
            }
            _ => Kind::Opaque(vec![left]),
        };
        self.push(kind, parameter)
    }

    fn lambda(&mut self, node: Node) -> Kind {
        let list =
            node.field(Slot::Declarator).and_then(|declarator| declarator.field(Slot::Parameters));
        let params = list.into_iter().flat_map(intact_children).map(|parameter| {
            let declared = self.declared(parameter, parameter.field(Slot::Declarator));
            (self.pattern(declared.name), known(declared.ty))
        });
        let params = params.collect();
        let was_in_switch = mem::take(&mut self.scope.is_in_switch);
        let body = self.operand(node, Slot::Body);
        self.scope.is_in_switch = was_in_switch;
        Kind::Closure { params, body }
    }

    fn assembly(&mut self, node: Node) -> Kind {
        let template =
            node.field(Slot::AssemblyCode).map(|code| self.string(code)).unwrap_or_default();
        let mut operands = |slot| {
            let all = node.fields(slot).flat_map(intact_children);
            all.map(|operand| self.operand(operand, Slot::Value)).collect()
        };
        Kind::Asm { template, inputs: operands(Slot::Inputs), outputs: operands(Slot::Outputs) }
    }

    /// A constructor's `member(value)`, as `self.member = value`.
    pub(super) fn member_initializer(&mut self, node: Node) -> Option<NodeId> {
        let (member, list) = (node.named_children().next()?, node.named_children().nth(1)?);
        let value = self.initializer(None, list);
        let base = self.push(Kind::Path { name: "self".into(), generics: Vec::new() }, member);
        let (name, generics): (Name, _) = self.path(member);
        let target = self.push(Kind::Field { base, name, generics }, member);
        Some(self.push(Kind::Assign { op: None, target, value }, node))
    }
}

/// Whether the type is a pointer or a number, whatever the file declares.
fn is_scalar(ty: &Type) -> bool {
    let last_word = ty.name().and_then(|name| name.rsplit([' ', '.']).next());
    matches!(ty.kind, TypeKind::Pointer(_)) || last_word.is_some_and(super::words::is_builtin_type)
}
