//! Calls of the project's own functions and macros, which are followed with their arguments.

use super::Evaluator;
use super::calls::Call;
use super::context::Arguments;
use super::state::Slot;
use crate::analysis::candidates::Sinks;
use crate::analysis::resolve::{Definition, File, Found};
use crate::analysis::sites::IdleWideningKind;
use crate::analysis::types::Context;
use crate::analysis::value::{DecidedBy, Form, Value};
use crate::domain::size::{Origin, Shape};
use crate::domain::{Measure, Width};
use crate::ir::{Body, Function, Kind, Macro, NodeId, Record};

/// The largest bodies that are followed, in nodes.
pub(crate) const HELPER_NODES: usize = 150;
/// For code that runs on a device, fills in a record or has no declared types.
pub(crate) const ROUTINE_NODES: usize = 800;
const MAX_DEPTH: u8 = 3;

impl<'a> Evaluator<'_, 'a> {
    /// The one function among `definitions` that takes these arguments.
    pub(super) fn overload(
        &self,
        definitions: &[Definition<'a>],
        arguments: usize,
    ) -> Option<Found<'a, Function>> {
        let functions = definitions.iter().filter_map(|definition| match definition {
            Definition::Function(function) => Some(*function),
            _ => None,
        });
        let fitting: Vec<_> = functions
            .filter(|it| !self.dialect.has_overloads || takes(it.item, arguments))
            .collect();
        let signature = |function: &Found<'a, Function>| {
            function.item.params.iter().map(|param| param.ty.as_ref().and_then(|ty| ty.name()))
        };
        let first = fitting.first()?;
        let is_one = fitting.iter().all(|other| signature(other).eq(signature(first)));
        fitting
            .iter()
            .find(|function| function.item.body.is_some())
            .or(Some(first))
            .copied()
            .filter(|_| is_one)
    }

    pub(super) fn is_on_self(&self, call: &Call<'a>) -> bool {
        call.positional(0).is_some_and(|it| self.body.kind(it.node).path() == Some("self"))
    }

    /// What a method call may run. A trait is no record, but its methods are known.
    pub(super) fn methods(&self, call: &Call<'a>) -> Vec<Definition<'a>> {
        match call.value(0).core().form {
            Form::Record(record, _) => self.query.resolver.members(record, call.name),
            _ if self.owner.is_some() && self.is_on_self(call) => {
                self.file.definitions(call.name, self.owner).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The class of `self.Index(path)`.
    fn inner_class(&self, call: &Call<'a>) -> Option<Found<'a, Record>> {
        let is_class = self.dialect.is_dynamic
            && call.is_method
            && self.is_on_self(call)
            && call.name.starts_with(char::is_uppercase);
        self.query.resolver.record(self.file, Some(call.name).filter(|_| is_class)?)
    }

    /// Finds what is called among the project's own definitions.
    pub(super) fn call_defined(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let definitions = match call.target.form {
            _ if let Some(class) = self.inner_class(call) => vec![Definition::Record(class)],
            _ if call.is_method => self.methods(call),
            _ if let Some(node) = self.own_closure(&call.target) => {
                return self.call_closure(call, node);
            }
            Form::Function(function) => vec![Definition::Function(function)],
            Form::Record(record, _) if self.dialect.is_dynamic => {
                vec![Definition::Record(record)]
            }
            Form::Symbol(path)
                if self.is_device || call.operands.iter().any(|it| matters(&it.value)) =>
            {
                self.query.resolver.lookup_expanded(self.file, path)
            }
            _ if self.dialect.is_dynamic || self.local(call.path).is_some() => return None,
            _ => self.definitions(call.path),
        };
        match definitions.first()? {
            Definition::Record(record) => return Some(self.instantiate(call, *record)),
            Definition::Macro(found) => return self.expand(call, *found),
            _ => {}
        }
        let function =
            self.overload(&definitions, call.operands.len() - usize::from(call.is_method))?;
        self.values[call.callee.index()].form = Form::Function(function);
        Some(self.call_function(call, function))
    }

    /// The result of a Python property of the checked file.
    pub(super) fn read_property(
        &mut self,
        node: NodeId,
        record: Found<'a, Record>,
        receiver: Value<'a>,
        name: &'a str,
    ) -> Option<Value<'a>> {
        let own = record.file.functions(name).filter(|_| self.dialect.is_dynamic);
        let mut own = own.filter(|it| it.item.owner.as_ref() == Some(&record.item.name));
        let getter = own.find(|it| it.item.attributes.iter().any(|it| it.ends_with("property")))?;
        let mut arguments = Arguments::default();
        arguments.receiver = Some(receiver);
        let value = self.follow(node, getter, Some(&arguments)).filter(|it| it.is_typed())?;
        Some(self.named(value, name))
    }

    fn call_closure(&mut self, call: &Call<'a>, closure: NodeId) -> Option<Value<'a>> {
        let span = self.body.span(closure);
        // Its nodes are not counted, but they are fewer than its bytes.
        self.budget =
            self.budget.checked_sub(span.range().len() / 4).filter(|_| self.closures < 2)?;
        let args: Vec<_> = call.operands.iter().map(|operand| operand.value).collect();
        Some(self.closure(closure, &args, None))
    }

    /// Hands each argument to its parameter, which is where C narrows it.
    pub(super) fn hand_over(
        &mut self,
        call: &Call<'a>,
        callee: Found<'a, Function>,
        has_receiver: bool,
    ) -> Arguments<'a> {
        let mut arguments = self.arguments(call, has_receiver);
        let context =
            self.context_of(callee, self.query.alloc_all(&arguments.generics_for(callee.item)));
        for (at, param) in callee.item.params.iter().enumerate() {
            let Some(operand) = arguments.given_mut(at, param) else { continue };
            if let Some(ty) = &param.ty {
                let declared = self.query.declared(ty, Context { name: &param.name, ..context });
                let is_wide = declared.width.is_some_and(Width::is_wide);
                if !self.dialect.is_dynamic {
                    let is_number =
                        operand.value.is_scalar() || matches!(operand.value.form, Form::Tuple(_));
                    let passed = self.pass(operand.node, operand.value, declared);
                    operand.value =
                        if is_number && declared.is_scalar() { passed } else { operand.value };
                } else if self.is_device
                    && callee.file.is_checked()
                    && is_wide
                    && operand.value.is_narrow()
                    && operand.value.doubt.is_none()
                {
                    self.notes
                        .idle_widenings
                        .push((ty.span, IdleWideningKind::TritonHelperParameter));
                }
            }
            operand.value.christen(&param.name);
            operand.value.sink(Sinks::ARGUMENT);
            if param.is_mutable_reference && operand.value.is_scalar() {
                self.forget(operand.node, call.node);
            }
        }
        arguments
    }

    fn call_function(&mut self, call: &Call<'a>, callee: Found<'a, Function>) -> Value<'a> {
        let item = callee.item;
        let has_receiver =
            call.is_method || (item.has_receiver && self.dialect.passes_receiver_first);
        let arguments = self.hand_over(call, callee, has_receiver);
        let context = self.context_of(callee, self.query.alloc_all(&arguments.generics_for(item)));
        let context = Context { by: DecidedBy::Return, name: &item.name, ..context };
        let declared = item
            .returns
            .as_ref()
            .map_or_else(Value::unknown, |ty| self.query.declared(ty, context));
        self.note_call(
            self.body.span(call.node),
            &item.name,
            Some(callee),
            arguments.clone(),
            None,
        );
        let gives_number =
            declared.core().is_scalar() && !matches!(declared.core().form, Form::Named(_));
        let is_wanted = gives_number
            || matches!(declared.form, Form::Tuple(_) | Form::Grid(_) | Form::Truth)
            || arguments
                .values()
                .any(|value| value.size.is_some() || !value.trail.unsigned.is_empty());
        let result =
            match is_wanted.then(|| self.follow(call.node, callee, Some(&arguments))).flatten() {
                Some(returned)
                    if self.dialect.is_dynamic || returned.is_typed() || !declared.is_typed() =>
                {
                    returned
                }
                _ => declared,
            };
        let is_fresh = result.is_narrow() && !result.is_constant() && moves_a_field(item);
        if is_fresh { Value { identity: self.identity(call.node), ..result } } else { result }
    }

    /// Evaluates a callee as it runs from here, if it is small enough, and returns its result.
    pub(super) fn follow(
        &mut self,
        node: NodeId,
        callee: Found<'a, Function>,
        arguments: Option<&Arguments<'a>>,
    ) -> Option<Value<'a>> {
        let Found { file, item } = callee;
        let body = item.body.as_ref()?;
        let fills_record = item.params.iter().any(|it| it.is_mutable_reference)
            && self.dialect.converts_implicitly;
        let is_routine = self.is_device || self.dialect.is_dynamic || fills_record;
        let is_recursive = [self.function, self.root.map(|root| root.item)]
            .into_iter()
            .flatten()
            .any(|it| std::ptr::eq(it, item));
        if body.len() > if is_routine { ROUTINE_NODES } else { HELPER_NODES }
            || is_recursive
            || self.query.is_kernel(callee) && !self.is_device
        {
            return None;
        }
        let is_nested = std::ptr::eq(file, self.file)
            && self.function.is_some_and(|it| it.span.contains(item.span));
        let generics = arguments.map_or(&[][..], |it| self.query.alloc_all(&it.generics_for(item)));
        let shares_scope = is_nested && self.dialect.is_dynamic;
        let returned = self.inline(node, file, body, shares_scope, |callee| {
            (callee.function, callee.owner, callee.generics) =
                (Some(item), item.owner.as_deref(), generics);
            callee.bind_parameters(item, arguments);
            callee.run();
            callee.returns
        })?;
        if file.is_checked() {
            self.notes.followed.insert(item.span.start);
        }
        Some(returned.unwrap_or_else(Value::unknown).handed_over())
    }

    fn expand(
        &mut self,
        call: &Call<'a>,
        Found { file, item }: Found<'a, Macro>,
    ) -> Option<Value<'a>> {
        let (owner, generics) = (self.owner, self.generics);
        let (result, counter) = self.inline(call.node, file, &item.body, true, |inside| {
            (inside.owner, inside.generics) = (owner, generics);
            for (name, operand) in item.params.iter().zip(&call.operands) {
                inside.state.declare(inside.variable(name), operand.value.handed_over());
            }
            (inside.eval(item.body.root()), inside.counter)
        })?;
        self.counter = counter;
        Some(result.handed_over())
    }

    /// Runs `work` on an evaluator of `body`, which goes on from this one's state.
    fn inline<T>(
        &mut self,
        node: NodeId,
        file: &'a File<'a>,
        body: &'a Body,
        shares_scope: bool,
        work: impl FnOnce(&mut Evaluator<'_, 'a>) -> T,
    ) -> Option<T> {
        if self.depth >= MAX_DEPTH || !self.query.side_effort.spend(0) {
            return None;
        }
        let budget = self.budget.checked_sub(body.len())?;
        let (mark, block) = (self.state.mark(), self.state.open_block());
        let mut inside = Evaluator {
            root: self.root,
            call: self.call.or(Some(self.body.span(node))),
            depth: self.depth + 1,
            scope: if shares_scope { self.scope } else { self.depth + 1 },
            salt: self.identity(node),
            budget,
            is_device: self.is_device,
            is_launched: self.is_launched,
            has_narrow_addresses: self.has_narrow_addresses,
            device: std::mem::take(&mut self.device),
            state: std::mem::take(&mut self.state),
            notes: std::mem::take(&mut self.notes),
            ..Evaluator::new(self.query, file, None, body)
        };
        let result = work(&mut inside);
        let Evaluator { budget, device, state, notes, has_returned_early, has_ordered, .. } =
            inside;
        (self.budget, self.device, self.state, self.notes) = (budget, device, state, notes);
        self.has_ordered |= has_ordered;
        self.state.close_block(block);
        for (slot, held) in self.state.rewind(mark) {
            match slot {
                Slot::Bound(_) | Slot::Member(_) if !has_returned_early => {
                    self.state.set_held(slot, held);
                }
                Slot::Member(_) => self.state.set(slot, None),
                _ => {}
            }
        }
        Some(result)
    }

    /// A Python class or a Rust tuple struct is called.
    fn instantiate(&mut self, call: &Call<'a>, record: Found<'a, Record>) -> Value<'a> {
        let mut instance = Value::of(Form::Record(record, &[]));
        for (at, operand) in call.operands.iter().enumerate() {
            let field = record.item.fields.get(at).filter(|_| record.item.bases.is_empty());
            let name = operand.name.or(field.map(|field| field.name.as_str()));
            if let Some(name) = name.filter(|_| !self.dialect.has_overloads) {
                let member = self.member(record, &[], name);
                self.infer(&operand.value, &member);
                self.note_carried_total(operand.node, name, Some(member));
                self.note_field(
                    record,
                    name,
                    Value { definition: Some(operand.node), ..operand.value },
                );
            }
            operand.value.sink(Sinks::ARGUMENT);
            instance = self.query.holding(instance, &operand.value);
        }
        instance
    }
}

/// A short reader that steps its cursor gives another number on each call.
fn moves_a_field(function: &Function) -> bool {
    function.body.as_ref().filter(|body| body.len() <= HELPER_NODES).is_some_and(|body| {
        body.nodes().any(|(_, node)| match node.kind {
            Kind::Assign { op: Some(_), target, .. } => {
                matches!(body.kind(target), Kind::Field { .. })
            }
            _ => false,
        })
    })
}

/// Whether a C++ function can be called with so many arguments.
pub(crate) fn takes(function: &Function, arguments: usize) -> bool {
    let required =
        function.params.iter().filter(|it| it.default.is_none() && !it.is_variadic).count();
    arguments >= required
        && (arguments <= function.params.len() || function.params.iter().any(|it| it.is_variadic))
}

/// Whether another Python file is worth reading to learn what it does with this argument.
fn matters(value: &Value) -> bool {
    let is_whole = |origin| {
        matches!(origin, Origin::Measured(Measure::Bytes | Measure::Elements | Measure::TokenId))
    };
    let is_large = value.core().size.is_some_and(|size| match size.bare().form {
        Shape::Dimension(dimension) => is_whole(dimension.origin),
        other => matches!(other, Shape::Carried(_)),
    });
    is_large || !value.trail.unsigned.is_empty()
}
