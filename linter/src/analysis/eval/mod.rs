//! One flow-sensitive pass over a function. It gives every node a value, and drafts the sites.

mod arithmetic;
mod arrays;
mod callees;
mod calls;
mod collections;
mod conversions;
pub(super) mod drafts;
mod flow;
mod formats;
mod guards;
mod names;
mod products;
mod sinks;
mod state;
mod stores;
mod totals;

use rustc_hash::{FxHashMap, FxHashSet};

use self::drafts::Drafts;
use self::flow::LoopContext;
use self::state::{Slot, State};
use super::query::Query;
use super::range::Range;
use super::resolve::{File, Found};
use super::types::Context;
use super::value::{DecidedBy, Form, Value, identify};
use super::width::Width;
use super::{
    Quantity,
    meaning::{Basis, Meaning},
};
use crate::Language;
use crate::ir::{Body, Function, Kind, NodeId, Type};
use crate::library::numbers;

/// The facts of one function.
pub(crate) struct Analysis<'a> {
    pub function: Found<'a, Function>,
    pub body: &'a Body,
    values: Vec<Value<'a>>,
    /// As they are on entry.
    pub params: Vec<Value<'a>>,
    /// What a parameter is known to be in once the function has returned.
    pub checked_params: Vec<Option<Value<'a>>>,
    pub returns: Option<Value<'a>>,
    /// Names where they are declared.
    pub bindings: Vec<(crate::Span, Value<'a>)>,
    pub(super) drafts: Drafts<'a>,
}

impl<'a> Analysis<'a> {
    pub fn value(&self, node: NodeId) -> &Value<'a> {
        &self.values[node.index()]
    }
}

pub(super) struct Evaluator<'q, 'a> {
    query: &'q Query<'a>,
    file: &'a File<'a>,
    function: Option<&'a Function>,
    owner: Option<&'a str>,
    language: Language,
    is_device: bool,
    body: &'a Body,
    values: Vec<Value<'a>>,
    state: State<'a>,
    /// After a `return`, `break` or the like.
    is_unreachable: bool,
    loops: Vec<LoopContext<'a>>,
    /// What the function, or the closure or comprehension under way, gives back.
    returns: Option<Value<'a>>,
    closures: u16,
    /// The name that the expression under way is about to be given.
    destination: &'a str,
    /// Types that later uses gave to Rust literals and empty containers.
    inferred: FxHashMap<NodeId, Value<'a>>,
    /// Widths, in bits, against whose limit something has been tested.
    tested_bits: u8,
    /// Names that the function sets back, worked out when first wanted.
    resets: Option<FxHashSet<&'a str>>,
    bindings: Vec<(crate::Span, Value<'a>)>,
    drafts: Drafts<'a>,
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
            file,
            function: None,
            owner,
            language: query.language,
            is_device: false,
            body,
            values: vec![Value::unknown(); body.len()],
            state: State::default(),
            is_unreachable: false,
            loops: Vec::new(),
            returns: None,
            closures: 0,
            destination: "",
            inferred: FxHashMap::default(),
            tested_bits: 0,
            resets: None,
            bindings: Vec::new(),
            drafts: Drafts::default(),
        }
    }

    pub fn initializer(
        query: &'q Query<'a>,
        file: &'a File<'a>,
        owner: Option<&'a str>,
        body: &'a Body,
    ) -> Value<'a> {
        Self::new(query, file, owner, body).eval(body.root())
    }

    pub fn analyse(
        query: &'q Query<'a>,
        function: Found<'a, Function>,
        body: &'a Body,
    ) -> Analysis<'a> {
        let start = |inferred| Self {
            function: Some(function.item),
            is_device: query.runs_on_device(function),
            inferred,
            ..Self::new(query, function.file, function.item.owner.as_deref(), body)
        };
        let mut pass = start(FxHashMap::default());
        let mut params = pass.run(function.item);
        if pass.drafts.waits_for_types && !pass.inferred.is_empty() {
            pass = start(pass.inferred);
            params = pass.run(function.item);
        }
        Analysis {
            function,
            body,
            checked_params: params
                .iter()
                .map(|param| pass.state.get(Slot::Bound(param.identity)))
                .collect(),
            params,
            values: pass.values,
            returns: pass.returns,
            bindings: pass.bindings,
            drafts: pass.drafts,
        }
    }

    fn run(&mut self, function: &'a Function) -> Vec<Value<'a>> {
        let params = self.bind_parameters(function);
        let result = self.eval(self.body.root());
        if let Kind::Block { value: Some(last), .. } = self.body.kind(self.body.root()) {
            self.give_back(result, *last);
        }
        // A later test of the wide value still stops the function, though only after the narrowing.
        for draft in &mut self.drafts.narrowings {
            let bound = self.state.get(Slot::Bound(draft.from.identity));
            draft.is_limit_tested |= bound
                .zip(draft.to.width)
                .is_some_and(|(bound, width)| bound.range.high <= width.max());
        }
        params
    }

    fn value(&self, node: NodeId) -> Value<'a> {
        self.values[node.index()]
    }

    fn context(&self, by: DecidedBy, name: &'a str) -> Context<'a> {
        let generics = self.function.map_or(&[][..], |function| &function.generics);
        Context { file: self.file, owner: self.owner, generics, arguments: &[], by, name }
    }

    fn declared(&self, ty: &'a Type, by: DecidedBy, name: &'a str) -> Value<'a> {
        self.query.declared(ty, self.context(by, name))
    }

    fn pointer_sized(&self) -> Value<'a> {
        match self.language {
            Language::Python => Value { range: Range::NATURAL, ..Value::plain() },
            _ => Value::number(Width::Unsigned(self.query.assumptions.scale.pointer_width)),
        }
    }

    /// No type that code takes the size of is larger than this.
    fn size_of(&self) -> Value<'a> {
        Value {
            range: Range::new(1, 4096),
            meaning: Some(Meaning::new(Quantity::Small, Basis::Source)),
            name: ELEMENT_SIZE,
            ..self.pointer_sized()
        }
    }

    fn eval(&mut self, node: NodeId) -> Value<'a> {
        if !self.query.effort.spend(1) {
            return Value::unknown();
        }
        let value = self.eval_kind(node);
        self.record(node, value)
    }

    fn record(&mut self, node: NodeId, mut value: Value<'a>) -> Value<'a> {
        if value.identity == 0 {
            value.identity = identify(node);
        }
        let value = self.guarded(value);
        self.values[node.index()] = value;
        value
    }

    fn eval_kind(&mut self, node: NodeId) -> Value<'a> {
        let body = self.body;
        match body.kind(node) {
            Kind::Int { value, suffix } => self.literal(node, *value, suffix.as_deref()),
            Kind::Float(value) => self.float(*value),
            Kind::Bool(_) => Value::of(Form::Truth),
            Kind::Str(text) => Value::of(Form::Text(text)),
            Kind::Null => Value::plain(),
            Kind::SizeOf => self.size_of(),
            Kind::Path { name, .. } => self.path(node, name),
            Kind::Field { base, name, .. } => {
                let base = self.eval(*base);
                self.field(node, base, name)
            }
            Kind::Index { base, index } => self.index(*base, *index),
            Kind::Call { callee, args } => self.call(node, *callee, args),
            Kind::Launch { callee, config, args } => {
                config.iter().for_each(|part| _ = self.eval(*part));
                self.call(node, *callee, args)
            }
            Kind::Unary { op, operand } => self.unary(node, *op, *operand),
            Kind::Binary { op, left, right } => self.binary(node, *op, *left, *right),
            Kind::Cast { value, ty } => {
                let (value, target) = (self.eval(*value), self.declared(ty, DecidedBy::Cast, ""));
                self.convert(node, value, target)
            }
            Kind::Assign { op, target, value } => self.assign(node, *op, *target, *value),
            Kind::Let { .. } => self.declare(node),
            Kind::Construct { ty, fields } => self.construct(ty, fields),
            Kind::Range { start, end, inclusive } => {
                let [start, end] = [start, end].map(|bound| bound.map(|bound| self.eval(bound)));
                self.counting(start, end, *inclusive)
            }
            Kind::Tuple(_) | Kind::List(_) | Kind::Repeat { .. } | Kind::Dict(_) => {
                self.collection(node)
            }
            _ => self.control(node),
        }
    }

    fn literal(&mut self, node: NodeId, value: i128, suffix: Option<&str>) -> Value<'a> {
        let pointer_width = self.query.assumptions.scale.pointer_width;
        let written =
            suffix.and_then(|suffix| numbers::scalar_type(self.language, suffix, pointer_width));
        let constant = Value::constant(value);
        match self.language {
            Language::Cpp => {
                let width = written.unwrap_or(Width::I32);
                Value {
                    width: Some(if value > width.max() && width.is_narrow() {
                        Width::I64
                    } else {
                        width
                    }),
                    ..constant
                }
            }
            Language::Rust if written.is_none() => self.open(node, constant),
            _ => Value { width: written, ..constant },
        }
    }

    /// `2e9` is a common way to write a limit.
    fn float(&self, value: f64) -> Value<'a> {
        let width = (self.language == Language::Cpp).then_some(Width::Float(64));
        let range = Range::new(value.floor() as i128, value.ceil() as i128);
        Value { width, range, name: FLOAT_LITERAL, ..Value::plain() }
    }

    fn collection(&mut self, node: NodeId) -> Value<'a> {
        let body = self.body;
        match body.kind(node) {
            Kind::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.eval(*part)).collect();
                let tuple = Value::of(Form::Tuple(self.query.alloc_all(&parts)));
                parts.iter().fold(tuple, |tuple, part| self.query.holding(tuple, part))
            }
            Kind::List(items) => {
                let query = self.query;
                let element = items
                    .iter()
                    .map(|item| self.eval(*item))
                    .reduce(|all, item| query.join(all, item));
                query.sequence(element.unwrap_or_else(Value::plain))
            }
            Kind::Repeat { value, count } => {
                let (value, count) = (self.eval(*value), self.eval(*count));
                self.use_as_size(&count);
                self.query.sequence(value.unbounded())
            }
            Kind::Dict(entries) => {
                let unknown = self.query.alloc(Value::unknown());
                entries.iter().fold(Value::of(Form::Map(unknown, unknown)), |dict, (key, value)| {
                    let name = match key.map(|key| self.eval(key).form) {
                        Some(Form::Text(name)) => name,
                        _ => "",
                    };
                    let value = self.eval_for(name, *value);
                    self.query.holding(dict, &value)
                })
            }
            _ => Value::unknown(),
        }
    }
}

/// The name of a value that is a float literal.
const FLOAT_LITERAL: &str = "0.0";
/// The name of the size of a type.
const ELEMENT_SIZE: &str = "itemsize";
