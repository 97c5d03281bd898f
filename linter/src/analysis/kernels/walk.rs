//! Runs through a function once, keeping a value for each variable.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::Bounds;
use super::launches::Launch;
use super::size::Size;
use super::value::{Access, At, Bits, Cause, Form, Source, Suspect, Term, Value};
use crate::analysis::Assumptions;
use crate::analysis::resolve::{File, Resolver};
use crate::ir::{BinaryOp, Body, Function, Kind, NodeId, Pattern, Type, UnaryOp};
use crate::library::kernels::{self, Axis, Intrinsic, Naming};
use crate::{Language, Span};

/// The nodes that one walk may evaluate: so many for each of its function's, and so many more for
/// helpers, macros and constants. The rest is unknown.
const VISITS_PER_NODE: usize = 8;
const INLINED_NODES: usize = 100_000;
const MAX_CALL_DEPTH: usize = 6;

pub(super) struct Walk<'a, 'w> {
    pub resolver: &'w Resolver<'a>,
    pub assumptions: &'a Assumptions,
    pub frame: Frame<'a>,
    pub is_host: bool,
    /// The extents that the kernel is launched with.
    pub grid: &'a [Value<'a>],
    /// cubecl's `usize`.
    pub address_bits: Bits<'a>,
    pub has_heads: bool,
    pub has_matrix_product: bool,
    pub uses_minor_axis: bool,
    /// The host compares a tensor's size with a 32-bit limit.
    pub checks_size: bool,
    /// From here on, or in this launch, the inputs are known to be small.
    pub is_small_path: bool,
    pub suspects: Vec<Suspect<'a>>,
    pub accesses: Vec<Access<'a>>,
    pub launches: Vec<Launch<'a>>,
    /// Where the helpers that were followed start, in the checked file.
    pub followed: FxHashSet<u32>,
    pub namings: RefCell<FxHashMap<(&'a str, bool), Option<Naming>>>,
    budget: usize,
}

pub(super) struct Frame<'a> {
    pub file: &'a File<'a>,
    pub function: Option<&'a Function>,
    pub body: &'a Body,
    pub bounds: Bounds<'a>,
    /// The call in the checked file that led into another file, or into a macro.
    pub call: Option<Span>,
    /// How often the innermost loop goes round.
    pub trips: Option<Size>,
    pub returned: Option<Value<'a>>,
    pub variables: FxHashMap<&'a str, Value<'a>>,
    /// Every assignment with what it replaced, so that a branch can be undone.
    pub history: Vec<(&'a str, Option<Value<'a>>)>,
    pub depth: usize,
}

impl<'a> Frame<'a> {
    pub fn new(file: &'a File<'a>, function: Option<&'a Function>, body: &'a Body) -> Self {
        Self {
            file,
            function,
            body,
            bounds: Bounds::new(body),
            call: None,
            trips: None,
            returned: None,
            variables: FxHashMap::default(),
            history: Vec::new(),
            depth: 0,
        }
    }

    pub fn set(&mut self, name: &'a str, value: Value<'a>) {
        let replaced = self.variables.insert(name, value);
        self.history.push((name, replaced));
    }
}

impl<'a, 'w> Walk<'a, 'w> {
    pub fn new(resolver: &'w Resolver<'a>, assumptions: &'a Assumptions, frame: Frame<'a>) -> Self {
        Self {
            resolver,
            assumptions,
            budget: VISITS_PER_NODE * frame.body.len() + INLINED_NODES,
            frame,
            is_host: false,
            grid: &[],
            address_bits: Bits::Unknown,
            has_heads: false,
            has_matrix_product: false,
            uses_minor_axis: false,
            checks_size: false,
            is_small_path: false,
            suspects: Vec::new(),
            accesses: Vec::new(),
            launches: Vec::new(),
            followed: FxHashSet::default(),
            namings: RefCell::default(),
        }
    }

    pub fn language(&self) -> Language {
        self.frame.file.module.language
    }

    pub fn at(&self, span: Span) -> At<'a> {
        At { file: self.frame.file, span }
    }

    pub fn span(&self, id: NodeId) -> Span {
        self.frame.body.span(id)
    }

    pub fn keep<T: Copy>(&self, items: impl IntoIterator<Item = T>) -> &'a [T] {
        self.resolver.arena().alloc_slice_copy(&items.into_iter().collect::<Vec<_>>())
    }

    /// Evaluates another body, after `bind` has given it its variables. `None` past the budgets.
    pub fn inline(
        &mut self,
        (file, function, body): (&'a File<'a>, Option<&'a Function>, &'a Body),
        call: Span,
        bind: impl FnOnce(&mut Self),
    ) -> Option<Value<'a>> {
        let depth = Some(self.frame.depth + 1).filter(|&depth| depth <= MAX_CALL_DEPTH)?;
        self.budget = self.budget.checked_sub(body.len())?;
        let is_elsewhere = !file.is_checked() || function.is_none();
        let call = self.frame.call.or(is_elsewhere.then_some(call));
        let frame = Frame { call, depth, ..Frame::new(file, function, body) };
        let outer = std::mem::replace(&mut self.frame, frame);
        bind(self);
        let last = self.eval(body.root());
        Some(std::mem::replace(&mut self.frame, outer).returned.unwrap_or(last))
    }

    pub fn eval(&mut self, id: NodeId) -> Value<'a> {
        let Some(budget) = self.budget.checked_sub(1) else { return Value::unknown() };
        self.budget = budget;
        let body = self.frame.body;
        match body.kind(id) {
            Kind::Int { value, suffix } => self.literal(*value, suffix.as_deref()),
            Kind::Path { name, .. } => self.path(name, id),
            Kind::Field { base, name, .. } => {
                let owner = self.eval(*base);
                self.member(owner, name, id)
            }
            Kind::Index { base, index } => self.subscript(*base, *index, true),
            Kind::Call { callee, args } => self.call(*callee, args, id),
            Kind::Launch { callee, config, args } => {
                self.launch(*callee, config.first().copied(), args, id);
                Value::unknown()
            }
            Kind::Unary { op, operand } => self.unary(*op, *operand),
            Kind::Binary { op, left, right } => {
                let operands = [self.eval(*left), self.eval(*right)];
                self.binary(*op, operands, id)
            }
            Kind::Assign { op, target, value } => self.assignment(*op, *target, *value, id),
            Kind::Cast { value, ty } => {
                let (value, ty) = (self.eval(*value), self.declared(ty));
                self.convert(value, ty, self.span(id), None)
            }
            Kind::SizeOf => Value::new(Bits::Wide, Size::exactly(4.0), None),
            Kind::Range { start, end: Some(end), .. } => {
                let start = start.map_or(Value::constant(0), |start| self.eval(start));
                let end = self.eval(*end);
                self.counter(start, end, None)
            }
            Kind::Tuple(items) | Kind::List(items) => self.tuple(items.iter().copied()),
            Kind::Construct { fields, .. } => self.tuple(fields.iter().map(|field| field.value)),
            Kind::Closure { body, .. } if self.is_host => {
                // In C++ it is as likely to be a dispatch macro's body, with launches of its own.
                self.eval(*body);
                Value::of(Form::Closure(*body))
            }
            Kind::Let { pattern, ty, value, is_shared_memory, .. } => {
                self.declaration(pattern, ty.as_deref(), *value, *is_shared_memory, id);
                Value::unknown()
            }
            Kind::Return(Some(value)) => {
                let value = self.eval(*value);
                let known = self.frame.returned.map_or(value, |known| self.either(known, value));
                self.frame.returned = Some(known);
                if self.frame.depth == 0 {
                    self.hand_on(value);
                }
                Value::unknown()
            }
            _ => self.control(id),
        }
    }

    fn tuple(&mut self, items: impl Iterator<Item = NodeId>) -> Value<'a> {
        let items: Vec<_> = items.map(|item| self.eval(item)).collect();
        // A braced list refuses to narrow.
        if self.language() == Language::Cpp {
            items.iter().for_each(|item| self.pin(item.suspects));
        }
        Value::of(Form::Tuple(self.keep(items)))
    }

    /// Gives up the fix for suspects whose type something else relies on.
    pub fn pin(&mut self, suspects: &[usize]) {
        suspects.iter().for_each(|&position| self.suspects[position].operand = None);
    }

    fn unary(&mut self, op: UnaryOp, operand: NodeId) -> Value<'a> {
        if let (UnaryOp::AddressOf, Kind::Index { base, index }) =
            (op, self.frame.body.kind(operand))
        {
            return self.subscript(*base, *index, false);
        }
        let value = self.eval(operand);
        match op {
            UnaryOp::Negate => {
                Value { constant: value.constant.and_then(i128::checked_neg), ..value }
            }
            UnaryOp::Deref if self.language() == Language::Cpp => self.load(value, operand),
            UnaryOp::Deref => value,
            UnaryOp::AddressOf if self.language() == Language::Rust => value,
            _ => Value::unknown(),
        }
    }

    fn subscript(&mut self, base: NodeId, index: NodeId, is_read: bool) -> Value<'a> {
        let owner = self.eval(base);
        if let Kind::Str(key) = self.frame.body.kind(index) {
            return self.named(Value::unknown(), key, self.span(index));
        }
        let position = self.eval(index);
        match owner.form {
            Form::Tuple(items) => {
                let item = position.constant.and_then(|at| items.get(usize::try_from(at).ok()?));
                item.copied().unwrap_or_else(Value::unknown)
            }
            Form::Shape => self.extent(position.constant, None),
            Form::Strides => self.stride_of(position.constant, self.span(index)),
            // Broadcasting, or a slice of a host tensor.
            _ if self.language() == Language::Python => owner,
            _ => {
                let address = self.sum(Value { form: Form::Pointer, ..owner }, position);
                if is_read { self.load(address, base) } else { address }
            }
        }
    }

    pub fn access(&mut self, address: Value<'a>, escapes: bool) {
        if address.base.is_some() && !address.suspects.is_empty() {
            self.accesses.push(Access { address, escapes });
        }
    }

    /// Notes an address that goes where it cannot be followed.
    pub fn hand_on(&mut self, value: Value<'a>) {
        if value.base.is_some_and(kernels::is_pointer) || matches!(value.form, Form::Pointer) {
            self.access(value, true);
        }
    }

    fn declaration(
        &mut self,
        pattern: &'a Pattern,
        ty: Option<&'a Type>,
        value: Option<NodeId>,
        is_shared: bool,
        id: NodeId,
    ) {
        let mut result = value.map_or_else(Value::unknown, |value| self.eval(value));
        match ty {
            // A grid keeps its extents.
            Some(ty) if ty.name().and_then(kernels::intrinsic) == Some(Intrinsic::Grid) => {}
            // Triton ignores the annotation of a local.
            Some(ty) if self.language() != Language::Python => {
                let declared = self.declared(ty);
                let span = value.map_or(self.span(id), |value| self.span(value));
                result = self.convert(result, declared, span, Some(ty.span));
            }
            _ => {}
        }
        if is_shared {
            result.base = None;
        }
        self.bind(pattern, result);
    }

    pub fn bind(&mut self, pattern: &'a Pattern, value: Value<'a>) {
        match pattern {
            Pattern::Bind { name, span } => self.define(name, value, *span),
            Pattern::Tuple(parts) => {
                for (position, part) in parts.iter().enumerate() {
                    self.bind(part, self.unpacked(value, position, parts.len()));
                }
            }
            _ => {}
        }
    }

    pub fn define(&mut self, name: &'a str, value: Value<'a>, span: Span) {
        let value = self.refined(value, name, span);
        self.frame.set(name, value);
    }

    fn unpacked(&self, value: Value<'a>, position: usize, count: usize) -> Value<'a> {
        match value.form {
            Form::Tuple(items) if items.len() == count => items[position],
            Form::Shape => self.extent(Some(position as i128), Some(count)),
            Form::Strides => self.stride_of(Some(position as i128), Span::default()),
            _ => Value::unknown(),
        }
    }

    fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: NodeId,
        value: NodeId,
        id: NodeId,
    ) -> Value<'a> {
        let mut result = self.eval(value);
        if let Some(op) = op {
            let old = self.eval(target);
            result = match (op, self.frame.trips) {
                (BinaryOp::Add, Some(trips)) => self.advance(old, result, trips, id),
                _ => self.binary(op, [old, result], id),
            };
        }
        self.store(target, result, self.span(value));
        result
    }

    fn store(&mut self, target: NodeId, value: Value<'a>, span: Span) {
        let body = self.frame.body;
        match body.kind(target) {
            Kind::Path { name, .. } => {
                let value = match self.frame.variables.get(name.as_str()) {
                    _ if self.language() != Language::Cpp => value,
                    Some(&old) => self.convert(value, old, span, None),
                    None => return self.hand_on(value),
                };
                self.define(name, value, self.span(target));
            }
            Kind::Tuple(parts) => {
                for (position, part) in parts.iter().enumerate() {
                    self.store(*part, self.unpacked(value, position, parts.len()), span);
                }
            }
            Kind::Field { base, name, .. } if self.is_host => {
                self.set_grid_axis(*base, name, value)
            }
            _ => {
                self.eval(target);
                self.hand_on(value);
            }
        }
    }

    /// The variable of a loop from `start` up to `end`.
    pub fn counter(&self, start: Value<'a>, end: Value<'a>, step: Option<Value<'a>>) -> Value<'a> {
        let bits = start.bits.with(end.bits).with(step.map_or(Bits::Weak, |step| step.bits));
        let size = match end.size().is_guess() && start.whole.outgrows_tile() {
            true => start.size(),
            false => end.size(),
        };
        // A sequence that is taken one position at a time is a few decoding steps, not a context.
        let is_stepwise =
            step.is_none() && !end.whole.counts_tiles && size.axis == Some(Axis::Sequence);
        let size = if is_stepwise && self.language() == Language::Python {
            Size { usual: Size::UNKNOWN.usual, ..size }
        } else {
            size
        };
        let source = start.whole.source.max(Some(Source::Loop));
        let whole = Term {
            is_scaled: start.whole.is_scaled,
            counts_tiles: end.whole.counts_tiles,
            ..Term::new(size, source)
        };
        let bits = if let Bits::Weak = bits { self.default_integer(None) } else { bits };
        // Triton gives a counter the type of its bound, and passes a large bound as int64.
        let follows_bound = self.language() == Language::Python
            && step.is_some()
            && !matches!(end.bits, Bits::Weak);
        let suspects =
            if follows_bound { self.without_flat_indices(start.suspects) } else { start.suspects };
        Value { whole, suspects, ..Value::new(bits, size, source) }
    }

    /// The start of a grid-stride loop stays within one sweep of the grid.
    pub fn without_flat_indices(&self, suspects: &'a [usize]) -> &'a [usize] {
        self.keep(
            suspects.iter().copied().filter(|&at| self.suspects[at].cause != Cause::FlatIndex),
        )
    }
}
