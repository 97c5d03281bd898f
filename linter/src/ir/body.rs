//! Function bodies. As in Rust, statements are expressions too.

use super::{Name, Span, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A tree of nodes in one vector. Children come before their parent, so the root is last.
#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    /// Parentheses leave no node. They are outside the span of the expression that they hold,
    /// and inside that of its parent.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// `suffix` is the type that the spelling asks for: `u64` for `1u64`, `unsigned long` for `1ULL`.
    Int {
        value: i128,
        suffix: Option<Name>,
    },
    Float(f64),
    Bool(bool),
    /// The text of a string, cut to 64 bytes. Each hole of an f-string stands as `{}`.
    Str(Name),
    /// `None`, `nullptr`, `NULL`.
    Null,
    /// A name. Rust and C++ paths are whole (`u32.MAX`, `std.numeric_limits.max`), with the type
    /// arguments of all their segments. Python's `a.b` is a `Field`.
    Path {
        name: Name,
        generics: Vec<Type>,
    },
    /// `a.b`, `a->b`, `a.0`. As a callee, a method, with the `generics` of `a.sum::<u32>()`.
    Field {
        base: NodeId,
        name: Name,
        generics: Vec<Type>,
    },
    /// `a[i]`. Python's `a[i, j]` has a `Tuple` as its index.
    Index {
        base: NodeId,
        index: NodeId,
    },
    /// Also a macro whose arguments parse (its name ends in `!` in Rust), `new T(...)`, and the
    /// initialiser of `T x(a, b)`.
    Call {
        callee: NodeId,
        args: Vec<Arg>,
    },
    /// `kernel<<<grid, block>>>(...)`. Triton's launch is a `Call` of an `Index`.
    Launch {
        callee: NodeId,
        config: Vec<NodeId>,
        args: Vec<Arg>,
    },
    Unary {
        op: UnaryOp,
        operand: NodeId,
    },
    /// Python's `a < b < c` is `a < b && b < c`, with `b` lowered twice.
    Binary {
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
    },
    /// Also `x++` (as `x += 1`) and `:=`. A Python target may be a `Tuple`, and `a = b = v` nests.
    Assign {
        op: Option<BinaryOp>,
        target: NodeId,
        value: NodeId,
    },
    /// `as`, a C cast, `static_cast` and its kin, and `int(x)` with a keyword type in C++.
    Cast {
        value: NodeId,
        ty: Type,
    },
    /// C's `sizeof` and `alignof`.
    SizeOf,
    /// `a..b`, `a..=b`, or a Python slice.
    Range {
        start: Option<NodeId>,
        end: Option<NodeId>,
        inclusive: bool,
    },
    Tuple(Vec<NodeId>),
    /// A list, set, array, `vec![a, b]` or C initialiser list. Here and in a `Tuple` or a `Dict`,
    /// a long run of literals is abridged: it keeps its types and its range, but not its length.
    List(Vec<NodeId>),
    /// `[value; count]`, `vec![value; count]`.
    Repeat {
        value: NodeId,
        count: NodeId,
    },
    /// A `**spread` has no key.
    Dict(Vec<(Option<NodeId>, NodeId)>),
    /// `T { a: x }`, `T{x, y}`, `T{.a = x}`. Rust's `..rest` is a spread argument.
    Construct {
        ty: Type,
        fields: Vec<Arg>,
    },
    /// A comprehension or generator: nested `ForEach` and `If` nodes around one `Yield`, whose
    /// value is a one-entry `Dict` in a dict comprehension.
    Collect(NodeId),
    /// A closure or lambda.
    Closure {
        params: Vec<(Pattern, Option<Type>)>,
        body: NodeId,
    },
    /// A Rust or C++ declaration (one for each declarator), Python's `x: T = v`, and `with v as x`
    /// (followed by the statements under it, in one `Block`). Also the condition of `if let`,
    /// `while let` and `if (T x = v)`. `otherwise` is the block of `let ... else`.
    Let {
        pattern: Pattern,
        /// Boxed, since the largest kind sets the size of every node.
        ty: Option<Box<Type>>,
        value: Option<NodeId>,
        otherwise: Option<NodeId>,
        is_shared_memory: bool,
    },
    /// `value` is Rust's trailing expression.
    Block {
        statements: Vec<NodeId>,
        value: Option<NodeId>,
    },
    /// Also the conditional operator.
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
    },
    /// The branches of an `#if` among statements, each a `Block` that opens no scope. Without an
    /// `#else` the last one is empty.
    Variants(Vec<NodeId>),
    /// `match` and `switch`. A `break` that leaves the `switch` is dropped.
    Match {
        value: NodeId,
        arms: Vec<Arm>,
    },
    /// `while`, `loop`, `do`, and C's `for`, whose initialiser precedes it in a `Block`.
    Loop {
        condition: Option<NodeId>,
        step: Option<NodeId>,
        body: NodeId,
        tests_last: bool,
        label: Option<Name>,
    },
    ForEach {
        pattern: Pattern,
        items: NodeId,
        body: NodeId,
        label: Option<Name>,
    },
    /// `try`. The `else` clause ends the body; `finally` follows the node in a `Block`.
    Try {
        body: NodeId,
        handlers: Vec<NodeId>,
    },
    Return(Option<NodeId>),
    Yield(Option<NodeId>),
    /// `goto` is a `Break` with its label.
    Break {
        label: Option<Name>,
        value: Option<NodeId>,
    },
    Continue {
        label: Option<Name>,
    },
    /// `raise`, `throw`, `panic!`, `unreachable!`, `bail!` and their kin.
    Abort,
    /// Python's `assert`, and `assert!`, `debug_assert!`, `ensure!`, `assert_eq!` (as `a == b`) and
    /// their kin. C's assertion macros are calls, known to the library tables.
    Assert(NodeId),
    /// Inline assembly, with its whole template.
    Asm {
        template: String,
        outputs: Vec<NodeId>,
        inputs: Vec<NodeId>,
    },
    /// Anything else, with the expressions inside it.
    Opaque(Vec<NodeId>),
}

#[derive(Clone, Debug)]
pub(crate) struct Arg {
    pub name: Option<Name>,
    pub value: NodeId,
    /// `*args` or `**kwargs`.
    pub is_spread: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub pattern: Pattern,
    pub guard: Option<NodeId>,
    pub body: NodeId,
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Bind {
        name: Name,
        span: Span,
    },
    /// Also slices and structured bindings.
    Tuple(Vec<Pattern>),
    /// `Some(x)`, `Err(Empty)`, `None`, `T { a, b: c }`. Positional fields are named `0`, `1`, ...
    Variant {
        name: Name,
        fields: Vec<(Name, Pattern)>,
    },
    /// A literal or a range, with both ends included, and the name of `n @ 0..=9`.
    Range {
        low: Option<NodeId>,
        high: Option<NodeId>,
        binding: Option<(Name, Span)>,
    },
    Either(Vec<Pattern>),
    Wildcard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    /// `!`, `not`.
    Not,
    /// `~`.
    Invert,
    Deref,
    AddressOf,
    /// Rust's `?`.
    Propagate,
    Await,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// Integer division in Rust and C++, and Python's `//`.
    Div,
    /// Python's `/`.
    TrueDiv,
    Rem,
    Pow,
    MatMul,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    /// Also `is`.
    Eq,
    /// Also `is not`.
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// `not in` is `Not` around it.
    In,
}

impl Body {
    pub fn push(&mut self, kind: Kind, span: Span) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node { kind, span });
        id
    }

    /// Takes back the latest nodes, to which nothing may refer.
    pub fn truncate(&mut self, length: usize) {
        self.nodes.truncate(length);
    }

    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Front ends never leave a body empty.
    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn kind(&self, id: NodeId) -> &Kind {
        &self.nodes[id.index()].kind
    }

    pub fn span(&self, id: NodeId) -> Span {
        self.nodes[id.index()].span
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    /// Those at these indices, found in constant time.
    pub fn nodes_in(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = (NodeId, &Node)> {
        let nodes = self.nodes.iter().enumerate().take(range.end).skip(range.start);
        nodes.map(|(index, node)| (NodeId(index as u32), node))
    }

    /// The node and all later ones, its ancestors among them.
    pub fn nodes_from(&self, id: NodeId) -> &[Node] {
        &self.nodes[id.index()..]
    }

    /// Whether `test` holds for the node or for one below it.
    pub fn any(&self, id: NodeId, test: &mut impl FnMut(NodeId) -> bool) -> bool {
        let mut found = test(id);
        self.kind(id).for_each_child(|child| found = found || self.any(child, test));
        found
    }
}

impl Kind {
    /// The name of a `Path`.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Path { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The name of a `Path` or a `Field`.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Path { name, .. } | Self::Field { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Visits the children in the order of evaluation. The bounds of patterns are not among them.
    pub fn for_each_child(&self, mut visit: impl FnMut(NodeId)) {
        let mut all = |ids: &[NodeId]| ids.iter().copied().for_each(&mut visit);
        match self {
            Self::Int { .. }
            | Self::Float(_)
            | Self::Bool(_)
            | Self::Str(_)
            | Self::Null
            | Self::Path { .. }
            | Self::SizeOf
            | Self::Continue { .. }
            | Self::Abort => {}
            Self::Field { base: only, .. }
            | Self::Unary { operand: only, .. }
            | Self::Cast { value: only, .. }
            | Self::Collect(only)
            | Self::Closure { body: only, .. }
            | Self::Assert(only) => all(&[*only]),
            Self::Index { base: first, index: second }
            | Self::Binary { left: first, right: second, .. }
            | Self::Assign { value: first, target: second, .. }
            | Self::Repeat { value: first, count: second }
            | Self::ForEach { items: first, body: second, .. } => all(&[*first, *second]),
            Self::Tuple(ids) | Self::List(ids) | Self::Variants(ids) | Self::Opaque(ids) => {
                all(ids)
            }
            Self::Return(value) | Self::Yield(value) | Self::Break { value, .. } => {
                all(value.as_slice())
            }
            Self::Range { start: first, end: second, .. }
            | Self::Let { value: first, otherwise: second, .. } => {
                all(first.as_slice());
                all(second.as_slice());
            }
            Self::Call { callee, args } => {
                all(&[*callee]);
                args.iter().for_each(|arg| all(&[arg.value]));
            }
            Self::Launch { callee, config, args } => {
                all(&[*callee]);
                all(config);
                args.iter().for_each(|arg| all(&[arg.value]));
            }
            Self::Construct { fields, .. } => fields.iter().for_each(|arg| all(&[arg.value])),
            Self::Dict(entries) => entries.iter().for_each(|(key, value)| {
                all(key.as_slice());
                all(&[*value]);
            }),
            Self::Block { statements, value } => {
                all(statements);
                all(value.as_slice());
            }
            Self::If { condition, then, otherwise } => {
                all(&[*condition, *then]);
                all(otherwise.as_slice());
            }
            Self::Match { value, arms } => {
                all(&[*value]);
                for arm in arms {
                    all(arm.guard.as_slice());
                    all(&[arm.body]);
                }
            }
            Self::Loop { condition, step, body, .. } => {
                all(condition.as_slice());
                all(&[*body]);
                all(step.as_slice());
            }
            Self::Try { body, handlers } => {
                all(&[*body]);
                all(handlers);
            }
            Self::Asm { outputs, inputs, .. } => {
                all(inputs);
                all(outputs);
            }
        }
    }
}
