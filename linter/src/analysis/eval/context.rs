//! What a call or a launch hands to the function that it runs.

use std::rc::Rc;

use super::Evaluator;
use super::calls::{Call, Operand};
use super::device::Launch;
use super::notes::Check;
use super::state::Slot;
use crate::Span;
use crate::analysis::resolve::Found;
use crate::analysis::types::{Context, open_generic};
use crate::analysis::value::{DecidedBy, Form, Value, identify};
use crate::domain::size::{Origin, Shape};
use crate::domain::{Doubt, Width};
use crate::ir::{Function, Param, TypeKind};
use crate::library::arrays::may_name_dtype;

/// One list of arguments.
#[derive(Clone, Default)]
pub(crate) struct Arguments<'a> {
    pub receiver: Option<Value<'a>>,
    operands: Vec<Operand<'a>>,
    /// The type and constant arguments that are written.
    generics: Vec<Value<'a>>,
}

pub(crate) struct CallSite<'a> {
    pub caller: Found<'a, Function>,
    pub span: Span,
    pub name: &'a str,
    /// `None` where only the name is known.
    pub target: Option<Found<'a, Function>>,
    pub arguments: Arguments<'a>,
    /// For a launch, the blocks and the threads on each axis.
    pub launch: Option<Launch<'a>>,
    /// The tests of sizes that come before it.
    pub checks: Vec<Check<'a>>,
    /// The fields that the caller has assigned, and the bounds that hold.
    slots: Vec<(Slot<'a>, Value<'a>)>,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(operands: &[Operand<'a>], generics: Vec<Value<'a>>) -> Self {
        Self { receiver: None, operands: operands.to_vec(), generics }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        self.operands.iter().map(|operand| &operand.value)
    }

    /// What is given for the parameter at this position.
    fn given(&self, at: usize, param: &Param) -> Option<Operand<'a>> {
        Some(self.operands[self.position(at, param)?])
    }

    pub(super) fn given_mut(&mut self, at: usize, param: &Param) -> Option<&mut Operand<'a>> {
        self.position(at, param).map(|at| &mut self.operands[at])
    }

    fn position(&self, at: usize, param: &Param) -> Option<usize> {
        let keyword = self.operands.iter().position(|it| it.name == Some(param.name.as_str()));
        let plain =
            self.operands.iter().take_while(|it| it.name.is_none() && !it.is_spread).count();
        keyword.or((at < plain).then_some(at)).filter(|_| !param.is_variadic)
    }

    pub fn len(&self) -> Option<usize> {
        Some(self.operands.len()).filter(|_| !self.may_hide_some())
    }

    fn may_hide_some(&self) -> bool {
        self.operands.iter().any(|operand| operand.is_spread)
    }

    /// The callee's type parameters: those of its receiver, those written, and those that an
    /// argument shows.
    pub(super) fn generics_for(&self, callee: &Function) -> Vec<Value<'a>> {
        let of_receiver = match self.receiver.map(|receiver| receiver.core().form) {
            Some(Form::Record(_, arguments)) => arguments,
            _ => &[],
        };
        let mut known = of_receiver.iter().chain(&self.generics).copied();
        let deduced = |generic: &str| {
            callee.params.iter().enumerate().find_map(|(at, param)| {
                let (ty, given) = (param.ty.as_ref()?, self.given(at, param)?.value);
                match &ty.kind {
                    TypeKind::Pointer(inner) | TypeKind::Sequence(inner) => {
                        (inner.name()? == generic).then(|| given.core().blank())
                    }
                    _ => (ty.name()? == generic).then(|| given.blank()),
                }
            })
        };
        let each = |generic: &crate::ir::Name| {
            known.next().or_else(|| deduced(generic)).unwrap_or_else(open_generic)
        };
        callee.generics.iter().map(each).collect()
    }
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn arguments(&mut self, call: &Call<'a>, has_receiver: bool) -> Arguments<'a> {
        let generics =
            call.generics.iter().map(|ty| match ty.name().and_then(|it| self.local(it)) {
                Some(constant) => constant,
                None => Value {
                    name: ty.name().unwrap_or(""),
                    ..self.declared(ty, DecidedBy::Cast, "")
                },
            });
        let skipped = usize::from(has_receiver).min(call.operands.len());
        let own = self.local("self").filter(|_| self.dialect.has_implicit_receiver);
        Arguments {
            receiver: if has_receiver { Some(call.value(0)) } else { own },
            ..Arguments::new(&call.operands[skipped..], generics.collect())
        }
    }

    /// Whether the checked file has a function that a call of this name may run.
    pub(super) fn is_wanted(&self, name: &str) -> bool {
        self.query.resolver.checked.functions(name).any(|it| it.item.body.is_some())
    }

    pub(super) fn note_call(
        &mut self,
        span: Span,
        name: &'a str,
        target: Option<Found<'a, Function>>,
        arguments: Arguments<'a>,
        launch: Option<Launch<'a>>,
    ) {
        /// A function that calls more often than this is a table of cases.
        const MOST_CALLS: usize = 64;
        let Some(caller) = self.root.filter(|_| self.is_wanted(name)) else { return };
        let calls = self.notes.calls.iter().filter(|call| call.name == name).count();
        let is_own_code = self.function.is_some_and(|it| std::ptr::eq(it, caller.item));
        if calls < MOST_CALLS && (is_own_code || launch.is_some()) {
            let (checks, slots) = (self.notes.checks.clone(), self.state.lasting());
            let span = self.call.unwrap_or(span);
            let site = CallSite { caller, span, name, target, arguments, launch, checks, slots };
            self.notes.calls.push(Rc::new(site));
        }
    }

    /// Starts as the function is called there.
    pub(super) fn enter(&mut self, function: &'a Function, site: &CallSite<'a>) {
        self.generics = self.query.alloc_all(&site.arguments.generics_for(function));
        self.notes.checks.clone_from(&site.checks);
        let fresh = |value| self.query.map_core(value, without_tracks);
        for (slot, value) in &site.slots {
            self.state.set(*slot, Some(fresh(*value)));
        }
    }

    pub(super) fn context_of(
        &self,
        callee: Found<'a, Function>,
        generics: &'a [Value<'a>],
    ) -> Context<'a> {
        let Found { file, item } = callee;
        let outside = self.context(DecidedBy::Parameter, "");
        Context {
            file,
            owner: item.owner.as_deref(),
            generics: &item.generics,
            arguments: generics,
            ..outside
        }
    }

    pub(super) fn bind_parameters(
        &mut self,
        function: &'a Function,
        arguments: Option<&Arguments<'a>>,
    ) -> Vec<Value<'a>> {
        if let Some(owner) = self.owner {
            let context = self.context(DecidedBy::Parameter, "self");
            let own = Value {
                identity: identify((self.salt, "self")),
                ..self.query.named_type(owner, function.span, context)
            };
            let given = arguments.and_then(|arguments| arguments.receiver);
            let receiver = given.map_or(own, |given| match (own.form, given.core().form) {
                (Form::Record(record, _), Form::Record(_, arguments)) => {
                    Value { form: Form::Record(record, arguments), identity: given.identity, ..own }
                }
                _ => Value { size: given.size, ..own },
            });
            self.state.declare(self.variable("self"), receiver);
        }
        let params = function.params.iter().enumerate().map(|(at, param)| {
            let given = arguments.and_then(|arguments| match arguments.given(at, param) {
                Some(operand) if self.depth == 0 => {
                    Some(self.query.map_core(without_tracks(operand.value), without_tracks))
                }
                Some(operand) => Some(operand.value.handed_over()),
                None if arguments.may_hide_some() => None,
                None => {
                    Some(self.query.initializer(self.file, self.owner, param.default.as_ref()?))
                }
            });
            let mut value = self.parameter(param, given);
            if value.identity == 0 {
                value.identity = identify((self.salt, "parameter", at));
            }
            (value.trail.is_parameter, value.trail.is_stored) = (true, param.is_mutable_reference);
            let value = self.named(value, &param.name);
            self.state.declare(self.variable(&param.name), value);
            self.bindings.push((param.span, value));
            value
        });
        params.collect()
    }

    /// The type comes from the parameter, and the size from what is given.
    fn parameter(&mut self, param: &'a Param, given: Option<Value<'a>>) -> Value<'a> {
        let ty = param.ty.as_ref();
        let mut declared = ty
            .map_or_else(Value::unknown, |ty| self.declared(ty, DecidedBy::Parameter, &param.name));
        let is_compile_time = param.is_compile_time
            || ty.and_then(|ty| ty.name()).is_some_and(|name| name.ends_with("constexpr"));
        let is_jitted = self.dialect.is_dynamic && self.is_device;
        if is_jitted && is_compile_time {
            declared = Value::plain();
        } else if is_jitted && self.depth == 0 && declared.core().width.is_none() {
            // Triton passes an integer as int32 whenever it fits. A helper takes what it is given.
            let doubt = (!self.is_launched).then_some(Doubt::Operand);
            declared = Value { doubt, ..self.device_integer(param.span) }.unbounded();
        } else if self.dialect.is_dynamic && given.is_none() {
            let default = param.default.as_ref();
            let default = default.map(|it| self.query.initializer(self.file, self.owner, it));
            let spelled = |it: Value<'a>| {
                self.spelled_dtype(param.span, it).filter(|_| may_name_dtype(&param.name))
            };
            if let Some(dtype) =
                default.filter(|it| matches!(it.form, Form::Dtype)).or_else(|| spelled(default?))
            {
                declared = Value { doubt: Some(Doubt::Choice), ..dtype };
            }
        }
        let origin = if is_compile_time { Origin::CompileTime } else { Origin::Parameter };
        let own = self.query.dimension(origin, "", identify((self.salt, param.span)));
        let Some(given) = given else {
            let base = if is_compile_time { "" } else { param.name.as_str() };
            declared.trail.base = if self.is_device || !declared.is_scalar() { base } else { "" };
            return Value { size: declared.is_scalar().then_some(own), ..declared };
        };
        if is_jitted && self.depth == 0 {
            return self.launched(param, declared, given, is_compile_time);
        }
        if self.dialect.is_dynamic || !declared.is_typed() {
            return if given.is_typed() || given.library.is_some() || !declared.is_typed() {
                given
            } else {
                Value { form: declared.form, ..given }
            };
        }
        let mut value = self.pass_quietly(given, declared);
        if value.trail.base.is_empty() || self.depth == 0 {
            value.trail.base = if declared.is_scalar() { "" } else { &param.name };
        }
        value
    }

    /// A tensor becomes a pointer, and a Python int the type that Triton picks for it.
    fn launched(
        &self,
        param: &'a Param,
        declared: Value<'a>,
        given: Value<'a>,
        is_compile_time: bool,
    ) -> Value<'a> {
        if is_compile_time {
            let size = match given.size.map(|size| size.bare().form) {
                Some(Shape::Dimension(it)) if it.origin == Origin::Unknown => {
                    Some(self.query.dimension(Origin::CompileTime, "", it.identity))
                }
                _ => given.size,
            };
            return if given.is_scalar() {
                Value { size, ..given.typed_as(&declared) }
            } else {
                given
            }
            .with_axes(false);
        }
        let mut value = if matches!(declared.form, Form::Pointer(_)) {
            Value { axes: given.axes, ..declared }
        } else if given.library.is_some() || !given.axes.is_empty() {
            let element = Value {
                width: given.width,
                doubt: given.doubt,
                decided: given.decided,
                ..Value::unknown()
            };
            Value {
                axes: given.axes,
                ..Value::of(Form::Pointer(self.query.alloc(element.unbounded())))
            }
        } else if given.range.low > Width::I32.max() {
            Value { range: given.range, ..Value::number(Width::I64) }
        } else {
            let size = Some(self.query.size(&given));
            Value { size, range: given.range.meet(declared.range), ..declared }
        };
        value.identity = given.identity;
        (value.trail.base, value.trail.shape) = (&param.name, given.shape());
        value
    }
}

/// What a callee does with a value is no use of the caller's candidates: they are judged already.
fn without_tracks(mut value: Value) -> Value {
    value.trail.tracks = &[];
    value.handed_over()
}
