//! Calls of the project's own functions: what they return, narrow, check and serialize.

use super::Evaluator;
use super::calls::{Call, Operand};
use super::state::Slot;
use crate::Language;
use crate::analysis::resolve::{Definition, Found};
use crate::analysis::sites::IdleWideningKind;
use crate::analysis::types::Context;
use crate::analysis::value::{DecidedBy, Form, Value};
use crate::analysis::width::Width;
use crate::ir::{Function, Record};

/// The largest body, in nodes, that is read only to learn the range of its result.
const ACCESSOR_NODES: usize = 40;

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
            .filter(|Found { item, .. }| {
                let required = item.params.iter().filter(|param| param.default.is_none()).count();
                self.language != Language::Cpp
                    || (required..=item.params.len()).contains(&arguments)
            })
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

    pub(super) fn call_function(
        &mut self,
        call: &Call<'a>,
        callee: Found<'a, Function>,
    ) -> Value<'a> {
        let Found { file, item } = callee;
        let arguments = match call.positional(0).map(|receiver| receiver.value.form) {
            Some(Form::Record(_, arguments)) if call.is_method => arguments,
            _ => &[],
        };
        let context = |by, name| Context {
            file,
            owner: item.owner.as_deref(),
            generics: &item.generics,
            arguments,
            by,
            name,
        };
        let skipped =
            usize::from(call.is_method || (item.has_receiver && self.language == Language::Rust));
        let mut passed: Vec<(usize, Operand<'a>)> = Vec::new();
        for (at, param) in item.params.iter().enumerate() {
            let Some(operand) = call.argument(at + skipped, &param.name) else { continue };
            let mut value = operand.value;
            if let Some(ty) =
                param.ty.as_ref().filter(|_| self.language != Language::Python && value.is_scalar())
            {
                value = self.pass(
                    operand.node,
                    value,
                    self.query.declared(ty, context(DecidedBy::Parameter, &param.name)),
                );
            }
            if let Some(ty) = param.ty.as_ref().filter(|_| {
                self.language == Language::Python && self.is_device && file.is_checked()
            }) {
                let declared = self.query.declared(ty, context(DecidedBy::Parameter, &param.name));
                if declared.width.is_some_and(Width::is_wide)
                    && value.width.is_some_and(Width::is_narrow)
                {
                    self.drafts
                        .idle_widenings
                        .push((ty.span, IdleWideningKind::TritonHelperParameter));
                }
            }
            self.note_name(&value, &param.name);
            passed.push((at, Operand { value, ..operand }));
        }
        let declared = item.returns.as_ref().map_or_else(Value::unknown, |ty| {
            self.query.declared(ty, context(DecidedBy::Return, &item.name))
        });
        let is_accessor = declared.width.is_some()
            && item.body.as_ref().is_some_and(|body| body.len() <= ACCESSOR_NODES);
        let is_wanted = is_accessor
            || self.language == Language::Python
            || passed.iter().any(|(_, operand)| matters(&operand.value));
        let Some(analysis) = is_wanted.then(|| self.query.analysis(callee)).flatten() else {
            return declared;
        };
        for (at, operand) in &passed {
            let serializers = analysis
                .drafts
                .serialized_params
                .iter()
                .filter(|(param, _)| usize::from(*param) == *at);
            serializers
                .for_each(|(_, serializer)| self.serialize(call.node, *serializer, &operand.value));
            if let Some(checked) = analysis.checked_params[*at] {
                self.bound(operand.value.identity, checked.range, checked.meaning);
            }
            // Where the callee's own names tell what is narrowed, it is reported there.
            let narrowed = analysis.drafts.narrowings.iter().find(|draft| {
                draft.from.trail.parameter.map(usize::from) == Some(*at)
                    && !draft.is_limit_tested
                    && draft.meaning.is_none_or(|meaning| meaning.is_guess())
            });
            if let Some(inside) = narrowed.filter(|_| matters(&operand.value)) {
                let converted = self.convert(operand.node, operand.value, inside.to);
                if inside.is_format_field {
                    self.note_written(&converted);
                }
            }
        }
        let Some(returned) = analysis.returns else { return declared };
        let echoed = passed
            .iter()
            .find(|(at, _)| analysis.params[*at].identity == returned.identity)
            .map(|(_, operand)| operand.value);
        let returned = self.query.map_core(returned.detached(), Value::detached);
        match echoed {
            Some(argument) if self.language == Language::Python && returned.width.is_none() => {
                argument
            }
            Some(argument) => Value { meaning: argument.meaning.or(returned.meaning), ..returned },
            None if declared.is_typed()
                && !(declared.is_scalar() || self.language == Language::Python) =>
            {
                declared
            }
            None => returned,
        }
    }

    /// A Python class or a Rust tuple struct is called.
    pub(super) fn instantiate(&mut self, call: &Call<'a>, record: Found<'a, Record>) -> Value<'a> {
        let mut instance = Value::of(Form::Record(record, &[]));
        for (at, operand) in call.operands.iter().enumerate() {
            let positional = record
                .item
                .fields
                .get(at)
                .filter(|_| record.item.bases.is_empty())
                .map(|field| field.name.as_str());
            if let Some(name) =
                operand.name.or(positional).filter(|_| self.language != Language::Cpp)
            {
                self.note_carried_total(operand.node, name, Some(self.member(record, &[], name)));
                self.note_field(
                    record,
                    name,
                    Value { definition: Some(operand.node), ..operand.value },
                );
            }
            instance = self.query.holding(instance, &operand.value);
        }
        instance
    }

    /// Finds what is called among the project's own definitions.
    pub(super) fn call_defined(
        &mut self,
        call: &Call<'a>,
        path: &'a str,
        callee: Value<'a>,
    ) -> Option<Value<'a>> {
        let count = call.operands.len() - usize::from(call.is_method);
        let definitions =
            match (callee.form, call.positional(0).map(|receiver| receiver.value.core().form)) {
                (_, Some(Form::Record(record, _))) if call.is_method => {
                    self.query.resolver.members(record, call.name)
                }
                _ if call.is_method => return None,
                (Form::Function(function), _) if self.language == Language::Python => {
                    vec![Definition::Function(function)]
                }
                (Form::Record(record, _), _) if self.language == Language::Python => {
                    vec![Definition::Record(record)]
                }
                (Form::Symbol(path), _)
                    if call.operands.iter().any(|operand| matters(&operand.value)) =>
                {
                    self.query.resolver.lookup_expanded(self.file, path)
                }
                _ if self.language == Language::Python
                    || self.state.get(Slot::Variable(path)).is_some() =>
                {
                    return None;
                }
                _ => {
                    let member = path
                        .strip_prefix("Self.")
                        .or((self.language == Language::Cpp).then_some(path));
                    let members = member
                        .map(|name| self.query.own_members(self.file, self.owner, name))
                        .unwrap_or_default();
                    if members.is_empty() {
                        self.query.resolver.lookup(self.file, path).to_vec()
                    } else {
                        members
                    }
                }
            };
        if let Some(Definition::Record(record)) = definitions.first() {
            return Some(self.instantiate(call, *record));
        }
        let function = self.overload(&definitions, count)?;
        self.values[call.callee.index()].form = Form::Function(function);
        Some(self.call_function(call, function))
    }
}

/// Whether what a callee does with this argument could make a finding.
fn matters(value: &Value) -> bool {
    let core = value.core();
    let is_large = core.meaning.is_some_and(|meaning| meaning.is_large() && !meaning.is_guess());
    !value.trail.unsigned.is_empty()
        || (is_large && !core.is_constant() && !core.width.is_some_and(Width::is_narrow))
}
