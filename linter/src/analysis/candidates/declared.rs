//! Fields, parameters and aliases that are declared narrow, whatever the code does with them.

use std::rc::Rc;

use super::{Candidate, Sinks, Step, Track};
use crate::Span;
use crate::analysis::eval::Analysis;
use crate::analysis::query::Query;
use crate::analysis::resolve::Found;
use crate::analysis::value::{DecidedBy, Form, Value};
use crate::domain::{Doubt, Library, Range};
use crate::ir::Function;
use crate::library::calls::is_serialized;
use crate::library::struct_format::ctypes_fields;

pub(crate) fn declarations<'a>(
    query: &Query<'a>,
    functions: &[Rc<Analysis<'a>>],
) -> Vec<Candidate<'a>> {
    let file = query.resolver.checked;
    let mut found = Vec::new();
    let mut add = |value: Value<'a>, name, span: Span, function: Option<&'a Function>, sinks| {
        let core = value.core();
        // Eight bits are the bytes of a text.
        if !core.is_narrow()
            || core.doubt > Some(Doubt::Choice)
            || (core.width.is_some_and(|it| it.bits() == 8) && !matches!(value.form, Form::Dtype))
        {
            return;
        }
        let track = query.alloc(Track::new(Step::Declaration, 0));
        track.sink(sinks);
        let result = Value { name, size: None, ..core };
        found.push(Candidate {
            step: Step::Declaration,
            file,
            span,
            node: None,
            function,
            call: None,
            is_device: false,
            result,
            operands: [value; 2],
            exact: Range::ANY,
            track,
        });
    };
    if query.dialect.is_dynamic {
        for (name, width, span) in file.module.records.iter().flat_map(ctypes_fields) {
            let field = Value { library: Some(Library::Standard), ..Value::number(width) };
            add(field, name, span, None, Sinks::FORMAT);
        }
    }
    for item in file.module.records.iter().filter(|_| !query.dialect.is_dynamic) {
        let sinks = if is_serialized(&item.attributes) { Sinks::FORMAT } else { Sinks::FIELD };
        for (field, ty) in item.fields.iter().filter_map(|it| Some((it, it.ty.as_ref()?))) {
            let value = query.field_type(Found { file, item }, field, &[]);
            add(value, &field.name, field.span.to(ty.span), None, sinks);
        }
    }
    for alias in file.module.aliases.iter().filter(|_| !query.dialect.is_dynamic) {
        let value = query.declared(&alias.ty, query.context(file, DecidedBy::Field, &alias.name));
        let is_own = value.decided.is_some_and(|it| it.span == alias.ty.span);
        if value.is_scalar() && is_own {
            add(value, &alias.name, alias.ty.span, None, Sinks::ALIAS);
        }
    }
    for analysis in functions {
        let function = analysis.function.item;
        let sinks =
            if query.is_kernel(analysis.function) { Sinks::LAUNCH } else { Sinks::ARGUMENT };
        // What Python declares is a dtype's default.
        let is_declared = |(_, value): &(_, &Value)| {
            !query.dialect.is_dynamic || matches!(value.form, Form::Dtype)
        };
        for (param, value) in function.params.iter().zip(&analysis.params).filter(is_declared) {
            add(*value, &param.name, param.span, Some(function), sinks);
        }
    }
    found
}
