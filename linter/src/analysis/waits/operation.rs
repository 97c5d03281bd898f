//! A call as an operation on shared state, whether it is written as a method or as a function.

use super::Frame;
use crate::Language;
use crate::ir::{Arg, BinaryOp, Body, Kind, NodeId, UnaryOp};
use crate::library::waits::{
    self, Effect, Exchange, Failure, LOCK_WORDS, NO_WAIT_WORDS, POLLER_WORDS, Pause,
};
use crate::library::words::{last_segment, mentions};

/// Python's modules whose functions are written like methods.
const MODULES: &str = "tl triton language os path osp time select asyncio ray";

pub(super) struct Operation<'a> {
    pub body: &'a Body,
    pub node: NodeId,
    pub callee: NodeId,
    /// Without its path or receiver.
    pub name: &'a str,
    pub receiver: Option<NodeId>,
    pub args: &'a [Arg],
}

impl<'a> Operation<'a> {
    pub fn at(body: &'a Body, node: NodeId, language: Language) -> Option<Self> {
        let Kind::Call { callee, args } = body.kind(node) else { return None };
        let (name, receiver) = match body.kind(*callee) {
            Kind::Path { name, .. } => (last_segment(name), None),
            Kind::Field { base, name, .. } => {
                let is_module = language == Language::Python
                    && MODULES.split(' ').any(|module| module == place_name(body, *base));
                (name.as_str(), (!is_module).then_some(*base))
            }
            _ => ("", None),
        };
        Some(Self { body, node, callee: *callee, name, receiver, args })
    }

    /// The receiver, then the arguments.
    pub fn operands(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        self.receiver.into_iter().chain(self.args.iter().map(|arg| arg.value))
    }

    /// What the operation is on.
    pub fn target(&self) -> Option<NodeId> {
        self.operands().next()
    }

    /// An operand, counted after the target.
    pub fn operand(&self, index: usize) -> Option<NodeId> {
        self.operands().nth(index + 1)
    }

    /// A channel's plain receive, which blocks until the channel is closed.
    pub fn is_receive(&self) -> bool {
        let is_of_stream = || {
            self.receiver
                .is_some_and(|it| mentions(place_name(self.body, it), "stream rx receiver"))
        };
        self.args.is_empty()
            && (matches!(self.name, "recv" | "blocking_recv" | "recv_async")
                || (self.name == "next" && is_of_stream()))
    }

    /// Whether it adds, subtracts or merges in a zero, and so only reads.
    pub fn adds_nothing(&self) -> bool {
        mentions(self.name, "add sub or xor")
            && self.operand(0).is_some_and(|amount| is_zero(self.body, amount))
    }

    pub fn is_assembly(&self) -> bool {
        self.name == waits::TRITON_ASSEMBLY
    }

    fn keyword(&self, names: &str) -> Option<NodeId> {
        let is_named = |arg: &&Arg| arg.name.as_ref().is_some_and(|name| mentions(name, names));
        self.args.iter().find(is_named).map(|arg| arg.value)
    }

    /// The first memory order among the arguments, which is the one for success.
    pub fn ordering(&self) -> Option<(NodeId, &'a str)> {
        self.args.iter().find_map(|arg| {
            let name = match self.body.kind(arg.value) {
                Kind::Path { name, .. } | Kind::Str(name) => last_segment(name),
                _ => return None,
            };
            mentions(name, "relaxed acquire release acq seq consume").then_some((arg.value, name))
        })
    }

    /// The effect that the library gives it, with these arguments.
    pub fn effect(&self, language: Language) -> Option<Effect> {
        let (count, is_method) = (self.args.len(), self.receiver.is_some());
        let listed = waits::effect(language, self.name);
        match (language, self.name, listed) {
            (Language::Python, "load", _) => {
                let is_triton =
                    !is_method && matches!(self.body.kind(self.callee), Kind::Field { .. });
                is_triton.then_some(Effect::Load)
            }
            (Language::Python, _, Some(Effect::Status))
                if is_method && count > 0 && !self.name.ends_with("probe") =>
            {
                None
            }
            _ if self.is_assembly() => {
                match self.body.kind(self.keyword("asm").or(self.target())?) {
                    Kind::Str(template) => waits::effect_of_assembly(template),
                    _ => None,
                }
            }
            // Without orderings it is cubecl's, which is the GPU's own instruction.
            (Language::Rust, _, Some(Effect::CompareAndSwap(exchange))) if count == 2 => {
                Some(Effect::CompareAndSwap(Exchange {
                    returns_found: true,
                    is_weak: false,
                    ..exchange
                }))
            }
            (Language::Rust, "recv_timeout", _) if self.last_is_zero() => {
                Some(Effect::TryTransfer(Failure::Falsy))
            }
            // A future's; the `poll` of an event loop also takes a timeout.
            (Language::Rust, "poll", _)
                if count == 1
                    && mentions(place_name(self.body, self.args[0].value), "cx ctx context") =>
            {
                Some(Effect::TryTransfer(Failure::Falsy))
            }
            // wgpu's, told not to wait.
            (Language::Rust, "poll", _)
                if count == 1 && place_name(self.body, self.args[0].value) == "Poll" =>
            {
                Some(Effect::Status)
            }
            (Language::Rust, "read" | "write", _) if is_method && count == 0 => Some(Effect::Lock),
            (Language::Rust, "swap", _) | (_, "store" | "clear" | "exchange", _) if !is_method => {
                None
            }
            (Language::Rust, "swap" | "store", _) if self.ordering().is_none() && count != 1 => {
                None
            }
            (_, "load", _) if !is_method || !self.has_only_ordering() => None,
            (Language::Cpp, "test" | "query" | "clear", _)
                if !is_method || !self.has_only_ordering() =>
            {
                None
            }
            (_, _, Some(Effect::Pause(Pause::Sleep))) if self.last_is_zero() => {
                Some(Effect::Pause(Pause::Yield))
            }
            // C's `sleep` takes whole seconds.
            (Language::Cpp, "sleep", _)
                if !is_method
                    && matches!(self.args, [only] if matches!(self.body.kind(only.value), Kind::Float(..1.0))) =>
            {
                Some(Effect::Pause(Pause::Yield))
            }
            (Language::Python, _, Some(Effect::Lock)) if self.is_told_not_to_wait() => {
                Some(Effect::TryLock(Failure::Falsy))
            }
            // A semaphore holds its taker until there is something to do.
            (Language::Python, "acquire", _) if count > 0 || !self.is_on_a_lock() => {
                Some(Effect::Pause(Pause::Block))
            }
            // A lock's is a method, and `Header::try_read(bytes)` is a parser's.
            (Language::Rust, "try_read" | "try_write", _) if !is_method => None,
            (_, _, Some(Effect::Pause(Pause::Block))) => Some(self.transfer(language)),
            (Language::Cpp, "wait", _) => None,
            // The logarithm.
            (_, "log", _)
                if matches!(self.args, [only] if !matches!(self.body.kind(only.value), Kind::Str(_)))
                    && self.receiver.is_none_or(|it| {
                        mentions(place_name(self.body, it), "math np numpy torch")
                    }) =>
            {
                Some(Effect::Pure)
            }
            (_, "wait" | "wait_for", _) if self.has_zero_timeout() => Some(Effect::Status),
            // A c10d store's counter.
            (Language::Python, "add", _) if count == 2 && self.last_is_zero() => {
                Some(Effect::Status)
            }
            (_, "waitpid", _) if self.is_told_not_to_wait() => Some(Effect::Status),
            _ => listed,
        }
    }

    fn is_on_a_lock(&self) -> bool {
        let name = self.receiver.map(|it| place_name(self.body, it));
        name.is_none_or(|it| mentions(it, LOCK_WORDS) || mentions(it, "cond condition cv"))
    }

    fn has_only_ordering(&self) -> bool {
        match self.args {
            [] => true,
            [only] => {
                self.ordering().is_some()
                    || mentions(place_name(self.body, only.value), "ord order ordering mo")
            }
            _ => false,
        }
    }

    fn last_is_zero(&self) -> bool {
        self.args.last().is_some_and(|arg| is_zero(self.body, arg.value))
    }

    fn has_zero_timeout(&self) -> bool {
        self.keyword("timeout").map_or(self.last_is_zero(), |it| is_zero(self.body, it))
    }

    fn is_told_not_to_wait(&self) -> bool {
        let is_false = |node| matches!(self.body.kind(node), Kind::Bool(false));
        let is_flag = |node| mentions(place_name(self.body, node), NO_WAIT_WORDS);
        self.keyword("block blocking").is_some_and(is_false)
            || self.args.first().is_some_and(|first| first.name.is_none() && is_false(first.value))
            || self.keyword("timeout").is_some_and(|timeout| is_zero(self.body, timeout))
            || self.args.iter().any(|arg| self.body.any(arg.value, &mut { is_flag }))
    }

    /// A receive, send or poll that blocks unless its arguments say otherwise.
    fn transfer(&self, language: Language) -> Effect {
        let is_python = language == Language::Python;
        let is_on_poller =
            self.receiver.is_some_and(|base| mentions(place_name(self.body, base), POLLER_WORDS));
        let has_key = self.args.first().is_some_and(|first| {
            first.name.is_none() && !matches!(self.body.kind(first.value), Kind::Bool(_))
        });
        match self.name {
            "get" if has_key => Effect::Pure,
            "poll" if self.has_zero_timeout() => Effect::TryTransfer(Failure::Falsy),
            "select" | "epoll_wait" | "zmq_poll" if self.has_zero_timeout() => {
                Effect::TryTransfer(if is_python { Failure::Unknown } else { Failure::Falsy })
            }
            "poll" if is_python && self.args.is_empty() && !is_on_poller => {
                Effect::TryTransfer(Failure::Falsy)
            }
            _ if !self.is_told_not_to_wait() => Effect::Pause(Pause::Block),
            _ => Effect::TryTransfer(if is_python { Failure::Raises } else { Failure::Unknown }),
        }
    }
}

/// What a call or a piece of assembly does, as far as the tables or its name tell.
pub(super) fn effect_at(frame: Frame, node: NodeId) -> Option<Effect> {
    if let Kind::Asm { template, .. } = frame.body.kind(node) {
        return waits::effect_of_assembly(template);
    }
    let call = Operation::at(frame.body, node, frame.language())?;
    call.effect(frame.language()).or_else(|| waits::effect_by_name(call.name))
}

/// Whether anything below the node is known to sleep or to block.
pub(super) fn sleeps(frame: Frame, node: NodeId) -> bool {
    frame.body.any(node, &mut |part| {
        matches!(effect_at(frame, part), Some(Effect::Pause(Pause::Sleep | Pause::Block)))
    })
}

/// Whether two expressions are the same name or literal, casts aside.
pub(super) fn are_alike(body: &Body, first: NodeId, second: NodeId) -> bool {
    match (body.kind(first), body.kind(second)) {
        (Kind::Cast { value, .. }, _) => are_alike(body, *value, second),
        (_, Kind::Cast { value, .. }) => are_alike(body, first, *value),
        (Kind::Path { name: first, .. }, Kind::Path { name: second, .. }) => first == second,
        (Kind::Int { value: first, .. }, Kind::Int { value: second, .. }) => first == second,
        (Kind::Unary { op, operand }, Kind::Unary { op: other, operand: a }) => {
            op == other && are_alike(body, *operand, *a)
        }
        (Kind::Binary { op, left, right }, Kind::Binary { op: other, left: a, right: b }) => {
            op == other && are_alike(body, *left, *a) && are_alike(body, *right, *b)
        }
        _ => false,
    }
}

/// Whether two expressions are the same variable, field or call without arguments.
pub(super) fn is_same_look(body: &Body, first: NodeId, second: NodeId) -> bool {
    match (body.kind(first), body.kind(second)) {
        (Kind::Path { name, .. }, Kind::Path { name: other, .. }) => name == other,
        (Kind::Field { base, name, .. }, Kind::Field { base: a, name: other, .. }) => {
            name == other && is_same_look(body, *base, *a)
        }
        (Kind::Call { callee, args }, Kind::Call { callee: a, args: others }) => {
            args.is_empty() && others.is_empty() && is_same_look(body, *callee, *a)
        }
        _ => false,
    }
}

/// Zero, or a duration of zero.
pub(super) fn is_zero(body: &Body, node: NodeId) -> bool {
    match body.kind(node) {
        Kind::Int { value, .. } => *value == 0,
        Kind::Float(value) => *value == 0.0,
        Kind::Path { name, .. } => last_segment(name) == "ZERO",
        Kind::Cast { value, .. } => is_zero(body, *value),
        Kind::Call { callee, args } => {
            mentions(
                place_name(body, *callee),
                "seconds milliseconds microseconds nanoseconds secs millis micros nanos",
            ) && matches!(&args[..], [only] if is_zero(body, only.value))
        }
        _ => false,
    }
}

/// The variable or field that an expression addresses: `flags` for `&self.flags[i]` and `flags + i`.
pub(super) fn place_name(body: &Body, node: NodeId) -> &str {
    match body.kind(node) {
        Kind::Path { name, .. } => last_segment(name),
        Kind::Field { name, base, .. }
            if name.starts_with(|first: char| first.is_ascii_digit()) =>
        {
            place_name(body, *base)
        }
        Kind::Field { name, .. } => name,
        Kind::Index { base: inner, .. }
        | Kind::Cast { value: inner, .. }
        | Kind::Unary {
            op: UnaryOp::AddressOf | UnaryOp::Deref | UnaryOp::Propagate,
            operand: inner,
        }
        | Kind::Binary { op: BinaryOp::Add | BinaryOp::Sub, left: inner, .. } => {
            place_name(body, *inner)
        }
        Kind::Call { callee, args } => match (body.kind(*callee), &args[..]) {
            (Kind::Field { base, name, .. }, _) => match place_name(body, *base) {
                "self" => name,
                place => place,
            },
            (Kind::Path { .. }, [only]) => place_name(body, only.value),
            _ => place_name(body, *callee),
        },
        _ => "",
    }
}

/// Whether a name is spelled like a constant: `LIMIT`, `kLimit`, `State::Idle`.
pub(super) fn is_fixed_name(name: &str) -> bool {
    last_segment(name).trim_start_matches('k').starts_with(char::is_uppercase)
        || (name.contains('.') && !name.starts_with("self."))
}

/// Whether the expression is made of literals and constants.
pub(super) fn is_constant(body: &Body, node: NodeId) -> bool {
    !body.any(
        node,
        &mut |part| matches!(body.kind(part), Kind::Path { name, .. } if !is_fixed_name(name)),
    )
}

/// Whether the expression holds a variable or field of this name.
pub(super) fn refers_to(body: &Body, node: NodeId, wanted: &str) -> bool {
    body.any(node, &mut |part| body.kind(part).name() == Some(wanted))
}

/// Whether a statement always leaves by a `return`, a `break` or an abort.
pub(super) fn always_leaves(body: &Body, node: NodeId) -> bool {
    match body.kind(node) {
        Kind::Return(_) | Kind::Break { .. } | Kind::Abort => true,
        Kind::Block { statements, value } => {
            statements.iter().chain(value).any(|&part| always_leaves(body, part))
        }
        Kind::Variants(branches) => branches.iter().any(|&branch| always_leaves(body, branch)),
        Kind::If { then, otherwise: Some(otherwise), .. } => {
            always_leaves(body, *then) && always_leaves(body, *otherwise)
        }
        Kind::Call { callee, .. } => {
            waits::effect(Language::Cpp, place_name(body, *callee)) == Some(Effect::Abort)
        }
        Kind::Asm { template, .. } => waits::effect_of_assembly(template) == Some(Effect::Abort),
        _ => false,
    }
}

/// Whether evaluating it moves a position on, as `argv[next++]` does.
pub(super) fn steps_an_index(body: &Body, node: NodeId) -> bool {
    body.any(node, &mut |part| {
        let Kind::Index { index, .. } = *body.kind(part) else { return false };
        matches!(body.kind(index), Kind::Assign { .. })
    })
}
