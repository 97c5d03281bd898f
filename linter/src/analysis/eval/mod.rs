//! One flow-sensitive pass over a function, for host and device code. It gives every node a value
//! and notes the candidates. It carries the project's names along, and reads none.

mod arithmetic;
mod arrays;
mod behaviours;
mod callees;
mod calls;
mod collections;
mod context;
mod conversions;
mod device;
mod dtypes;
mod flow;
mod formats;
mod guards;
mod launches;
mod loops;
mod names;
mod notes;
mod open_dtypes;
mod reductions;
mod serializers;
mod state;
mod stores;
mod tensors;
mod totals;
mod training;
mod unsigned;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::callees::{HELPER_NODES, ROUTINE_NODES, takes};
pub(crate) use self::context::CallSite;
use self::device::Device;
use self::loops::LoopContext;
pub(crate) use self::notes::{Addition, Check, Notes, UnsignedStep, Written};
use self::state::{Slot, State};
use super::candidates::{Candidate, Sinks, Step, Track};
use super::query::Query;
use super::resolve::{File, Found};
use super::types::Context;
use super::value::{DecidedBy, Form, Value, identify};
use crate::Span;
use crate::domain::{Measure, Range, Width};
use crate::ir::{Body, Function, Kind, NodeId, Type};
use crate::library::dialect::Dialect;
use crate::library::numbers;

/// The name of a value that is a float literal.
const FLOAT_LITERAL: &str = "0.0";
/// A function may follow calls through this many nodes for each of its own, and `SPARE_NODES` more.
const FOLLOWED_PER_NODE: usize = 6;
const SPARE_NODES: usize = 1500;

/// The facts of one function.
pub(crate) struct Analysis<'a> {
    pub function: Found<'a, Function>,
    pub body: &'a Body,
    values: Vec<Value<'a>>,
    /// As they are on entry.
    pub params: Vec<Value<'a>>,
    /// Names where they are declared.
    pub bindings: Vec<(Span, Value<'a>)>,
    pub notes: Notes<'a>,
}

impl<'a> Analysis<'a> {
    pub fn value(&self, node: NodeId) -> &Value<'a> {
        &self.values[node.index()]
    }
}

pub(super) struct Evaluator<'q, 'a> {
    query: &'q Query<'a>,
    dialect: &'static Dialect,
    file: &'a File<'a>,
    function: Option<&'a Function>,
    owner: Option<&'a str>,
    body: &'a Body,
    /// The function that is analysed, and its call that led here.
    root: Option<Found<'a, Function>>,
    call: Option<Span>,
    /// How many calls deep this is, and whose variables it sees.
    depth: u8,
    scope: u8,
    /// Tells this evaluation's unknowns from those of any other.
    salt: u64,
    /// How many more nodes of callees may be followed.
    budget: usize,
    /// Only the checked file's own functions can make it too much to analyse.
    is_charged: bool,
    generics: &'a [Value<'a>],
    is_device: bool,
    is_launched: bool,
    /// cubecl computes `usize` in 32 bits, unless a kernel is given another address type.
    has_narrow_addresses: bool,
    device: Device<'a>,
    values: Vec<Value<'a>>,
    state: State<'a>,
    /// After a `return`, `break` or the like.
    is_unreachable: bool,
    has_returned_early: bool,
    /// It has compared sizes, so a choice of types may be a choice by size.
    has_ordered: bool,
    loops: Vec<LoopContext<'a>>,
    /// The counter of the last loop with a condition, as its body saw it.
    counter: Option<Value<'a>>,
    /// What the function, or the closure or comprehension under way, gives back.
    returns: Option<Value<'a>>,
    closures: u16,
    /// Types that later uses gave to Rust literals and empty containers.
    inferred: FxHashMap<NodeId, Value<'a>>,
    waits_for_types: bool,
    /// Names that the function sets back, worked out when first wanted.
    resets: Option<FxHashSet<&'a str>>,
    bindings: Vec<(Span, Value<'a>)>,
    notes: Notes<'a>,
}

impl<'q, 'a> Evaluator<'q, 'a> {
    fn new(
        query: &'q Query<'a>,
        file: &'a File<'a>,
        owner: Option<&'a str>,
        body: &'a Body,
    ) -> Self {
        Self {
            query,
            dialect: query.dialect,
            file,
            function: None,
            owner,
            body,
            root: None,
            call: None,
            depth: 0,
            scope: 0,
            salt: identify((file.path, body.span(body.root()))),
            budget: 0,
            is_charged: false,
            generics: &[],
            is_device: false,
            is_launched: false,
            has_narrow_addresses: false,
            device: Device::default(),
            values: vec![Value::unknown(); body.len()],
            state: State::default(),
            is_unreachable: false,
            has_returned_early: false,
            has_ordered: false,
            loops: Vec::new(),
            counter: None,
            returns: None,
            closures: 0,
            inferred: FxHashMap::default(),
            waits_for_types: false,
            resets: None,
            bindings: Vec::new(),
            notes: Notes::default(),
        }
    }

    pub fn initializer(
        query: &'q Query<'a>,
        file: &'a File<'a>,
        owner: Option<&'a str>,
        body: &'a Body,
    ) -> Value<'a> {
        Self { budget: SPARE_NODES / 4, ..Self::new(query, file, owner, body) }.eval(body.root())
    }

    /// As it runs when called from `site`, or else from anywhere.
    pub fn analyse(
        query: &'q Query<'a>,
        function: Found<'a, Function>,
        body: &'a Body,
        site: Option<&CallSite<'a>>,
    ) -> Analysis<'a> {
        let Found { file, item } = function;
        let is_device = query.runs_on_device(function);
        let pass = |inferred| {
            let mut this = Self {
                function: Some(item),
                root: Some(function),
                budget: body.len() * FOLLOWED_PER_NODE + SPARE_NODES,
                is_charged: file.is_checked() && site.is_none(),
                is_device,
                is_launched: site
                    .map_or_else(|| query.is_kernel(function), |it| it.launch.is_some()),
                has_narrow_addresses: is_device
                    && query.dialect.infers_from_use
                    && !query.picks_address_type(function),
                device: Device::launched(site.and_then(|site| site.launch)),
                inferred,
                ..Self::new(query, file, item.owner.as_deref(), body)
            };
            site.inspect(|site| this.enter(item, site));
            let params = this.bind_parameters(item, site.map(|site| &site.arguments));
            this.run();
            (this, params)
        };
        let (mut last, mut params) = pass(FxHashMap::default());
        // A container's type may in turn decide that of a cast which goes into it.
        let mut known = 0;
        for _ in 0..2 {
            if last.waits_for_types && last.inferred.len() > known {
                known = last.inferred.len();
                (last, params) = pass(last.inferred);
            }
        }
        let Self { values, bindings, mut notes, .. } = last;
        notes.arguments = params.iter().filter_map(|param| param.size).collect();
        Analysis { function, body, values, params, bindings, notes }
    }

    fn run(&mut self) {
        let root = self.body.root();
        let result = self.statements(root);
        if let Kind::Block { value: Some(last), .. } = self.body.kind(root) {
            self.give_back(result, *last);
        }
    }

    fn spend(&self, steps: usize) -> bool {
        if self.is_charged { &self.query.effort } else { &self.query.side_effort }.spend(steps)
    }

    fn value(&self, node: NodeId) -> Value<'a> {
        self.values[node.index()]
    }

    fn identity(&self, parts: impl std::hash::Hash) -> u64 {
        identify((self.salt, parts))
    }

    fn variable(&self, name: &'a str) -> Slot<'a> {
        Slot::Variable(self.scope, name)
    }

    fn local(&self, name: &'a str) -> Option<Value<'a>> {
        self.state.get(self.variable(name))
    }

    /// A macro or a nested function sees variables whose definitions are nodes of another body.
    fn definition(&self, value: &Value) -> Option<NodeId> {
        value.definition.filter(|node| self.scope == self.depth && node.index() < self.body.len())
    }

    fn context(&self, by: DecidedBy, name: &'a str) -> Context<'a> {
        let generics = self.function.map_or(&[][..], |function| &function.generics);
        Context {
            owner: self.owner,
            generics,
            arguments: self.generics,
            pointer_width: self.pointer_width(),
            ..self.query.context(self.file, by, name)
        }
    }

    fn declared(&self, ty: &'a Type, by: DecidedBy, name: &'a str) -> Value<'a> {
        self.query.declared(ty, self.context(by, name))
    }

    fn pointer_sized(&self) -> Value<'a> {
        match self.dialect.is_dynamic {
            true => Value { range: Range::NATURAL, ..Value::plain() },
            false => Value::number(Width::Unsigned(self.pointer_width())),
        }
    }

    /// No type that code takes the size of is larger than this.
    fn size_of(&self) -> Value<'a> {
        let size = Some(self.query.measured(Measure::ItemSize));
        Value { range: Range::new(1, 4096), size, ..self.pointer_sized() }
    }

    /// Notes a candidate, and returns its result with the track by which it is followed.
    fn suspect(
        &mut self,
        step: Step,
        node: NodeId,
        mut result: Value<'a>,
        operands: [Value<'a>; 2],
        exact: Range,
    ) -> Value<'a> {
        let track = self.query.alloc(Track::new(step, self.salt));
        self.suspect_on(track, node, result, operands, exact);
        let own = self.query.alloc_all(&[track]);
        result.trail.tracks = self.query.with_tracks(result.trail.tracks, own);
        result
    }

    fn suspect_on(
        &mut self,
        track: &'a Track<'a>,
        node: NodeId,
        result: Value<'a>,
        operands: [Value<'a>; 2],
        exact: Range,
    ) {
        self.notes.candidates.push(Candidate {
            step: track.step,
            file: self.file,
            span: self.body.span(node),
            node: Some((self.body, node)),
            function: self.function,
            call: self.call,
            is_device: self.is_device,
            result,
            operands,
            exact,
            track,
        });
    }

    fn eval(&mut self, node: NodeId) -> Value<'a> {
        if !self.spend(1) {
            return Value::unknown();
        }
        let value = self.eval_kind(node);
        self.record(node, value)
    }

    fn record(&mut self, node: NodeId, mut value: Value<'a>) -> Value<'a> {
        if value.identity == 0 {
            value.identity = self.identity(node);
        }
        // Most values have no guard, and are spared a copy.
        if self.state.held(Slot::Bound(value.identity)).is_some() {
            value = self.guarded(value);
        }
        self.values[node.index()] = value;
        value
    }

    fn eval_kind(&mut self, node: NodeId) -> Value<'a> {
        let body = self.body;
        match body.kind(node) {
            Kind::Int { value, suffix } => self.literal(node, *value, suffix.as_deref()),
            // `2e9` is a common way to write a limit.
            Kind::Float(value) => Value {
                width: self.dialect.float_literal,
                range: Range::new(value.floor() as i128, value.ceil() as i128),
                name: FLOAT_LITERAL,
                ..Value::plain()
            },
            Kind::Bool(truth) => {
                Value { range: Range::exactly((*truth).into()), ..Value::of(Form::Truth) }
            }
            Kind::Str(text) => {
                // It may be a dtype or a format, which a constant hands on.
                let is_short =
                    self.dialect.is_dynamic && self.function.is_none() && text.len() <= 16;
                let decided = is_short.then(|| self.written_dtype(body.span(node), None)).flatten();
                Value { identity: identify(text), decided, ..Value::of(Form::Text(text)) }
            }
            Kind::Null => Value::plain(),
            Kind::SizeOf => self.size_of(),
            Kind::Path { name, .. } => self.path(node, name),
            Kind::Field { base, name, .. } => {
                let base = self.eval(*base);
                self.field(node, base, name)
            }
            Kind::Index { base, index } => self.index(node, *base, *index),
            Kind::Call { callee, args } => self.call(node, *callee, args),
            Kind::Launch { callee, config, args } => self.chevrons(node, *callee, config, args),
            Kind::Unary { op, operand } => self.unary(node, *op, *operand),
            Kind::Binary { op, left, right } => self.binary(node, *op, *left, *right),
            Kind::Cast { value, ty } => self.cast(node, *value, ty),
            Kind::Assign { op, target, value } => self.assign(node, *op, *target, *value),
            Kind::Let { .. } => self.declare(node),
            Kind::Construct { ty, fields } => self.construct(ty, fields),
            Kind::Range { start, end, inclusive } => {
                let [start, end] = [start, end].map(|bound| bound.map(|bound| self.eval(bound)));
                self.counting(start, end, None, *inclusive)
            }
            Kind::Tuple(_) | Kind::List(_) | Kind::Repeat { .. } | Kind::Dict(_) => {
                self.collection(node)
            }
            _ => self.control(node),
        }
    }

    fn literal(&mut self, node: NodeId, value: i128, suffix: Option<&str>) -> Value<'a> {
        let written = suffix.and_then(|suffix| {
            numbers::scalar_type(self.query.language, suffix, self.pointer_width())
        });
        let constant = Value::constant(value);
        match written.or(self.dialect.integer_literal) {
            // C gives a literal the first type that holds it.
            Some(width) if value > width.max() && width.is_narrow() => {
                Value { width: Some(Width::I64), ..constant }
            }
            None if self.dialect.infers_from_use => self.open(node, constant),
            width => Value { width, ..constant },
        }
    }

    fn collection(&mut self, node: NodeId) -> Value<'a> {
        let (body, query) = (self.body, self.query);
        match body.kind(node) {
            Kind::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.eval(*part)).collect();
                // It may be a grid, whose extents are reported where they are written.
                let may_be_grid = self.dialect.is_dynamic || parts.len() == 3;
                let decided =
                    may_be_grid.then(|| self.written_dtype(body.span(node), None)).flatten();
                let tuple = Value { decided, ..Value::of(Form::Tuple(query.alloc_all(&parts))) };
                parts.iter().fold(tuple, |tuple, part| query.holding(tuple, part))
            }
            Kind::List(items) => {
                let each = items.iter().map(|item| self.eval(*item));
                let element = each.reduce(|all, item| query.join(all, item));
                query.sequence(element.unwrap_or_else(Value::plain))
            }
            Kind::Repeat { value, count } => {
                let (value, count) = (self.eval(*value), self.eval(*count));
                count.sink(Sinks::ALLOCATION);
                self.note_widening(node, &count, Width::I64);
                let axes = query.alloc_all(&[query.size(&count)]);
                Value { axes, ..query.sequence(value.unbounded()) }
            }
            Kind::Dict(entries) => {
                let unknown = query.alloc(Value::unknown());
                let dict = entries.iter().fold(
                    Value::of(Form::Map(unknown, unknown)),
                    |dict, (key, value)| {
                        let name = match key.map(|key| self.eval(key).form) {
                            Some(Form::Text(name)) => name,
                            _ => "",
                        };
                        let value = self.eval_for(name, *value);
                        self.keyed(dict, name, &value)
                    },
                );
                self.table_of_dtypes(entries).unwrap_or(dict)
            }
            _ => Value::unknown(),
        }
    }
}
