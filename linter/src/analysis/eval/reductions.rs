//! Calls of the array libraries that make one array or number of many: joins, sums and products.

use super::Evaluator;
use super::calls::Call;
use crate::analysis::candidates::Step;
use crate::analysis::value::{Form, Value};
use crate::domain::size::{Shape, Size};
use crate::domain::{Doubt, Library, Measure, Range, Width};
use crate::ir::{BinaryOp, Kind};
use crate::library::arrays::{self, Operation};

impl<'a> Evaluator<'_, 'a> {
    /// Several operands end up in one array, in the dtype of the one that has a dtype.
    pub(super) fn blend(
        &mut self,
        call: &Call<'a>,
        operation: Operation,
        library: Option<Library>,
    ) -> Value<'a> {
        let skipped = usize::from(operation == Operation::Where);
        let mut parts: Vec<_> =
            call.operands.iter().skip(skipped).map(|operand| operand.value).collect();
        if operation == Operation::Concatenate {
            parts = match self
                .body
                .kind(call.operands.first().map_or(call.node, |operand| operand.node))
            {
                Kind::List(items) | Kind::Tuple(items) => {
                    items.iter().map(|item| self.value(*item)).collect()
                }
                _ => vec![call.value(0)],
            };
        }
        let is_join = matches!(operation, Operation::Concatenate | Operation::Append);
        parts.truncate(if operation == Operation::Append { 2 } else { parts.len() });
        let main = parts
            .iter()
            .map(Value::core)
            .find(|part| !part.is_plain())
            .unwrap_or_else(Value::plain);
        let mut result = Value { library, has_axes: Some(true), axes: &[], ..main.unbounded() };
        for part in &parts {
            if is_join && part.core().is_plain() {
                // Python's numbers become an array of their own first, in the default dtype.
                self.note_mixing(call.node, BinaryOp::Add, &result, &Value::number(Width::I64));
                result.width = result
                    .width
                    .filter(|width| width.is_float() && library != Some(Library::NumPy));
                result = result.unbounded();
            } else if main.width.is_some()
                && part.trail.sentinel.is_some()
                && part.core().is_plain()
            {
                self.convert(call.node, *part, main);
            }
            let other = Value { has_axes: None, ..part.core() };
            if is_join {
                self.note_mixing(call.node, BinaryOp::Add, &result, &other);
            }
            if operation != Operation::Blend
                && other.width.is_some()
                && result.width.is_some()
                && let Some(width) = self.promoted(&result, &other).width
                && result.width != Some(width)
            {
                let decided = other.decided.filter(|_| other.width == Some(width));
                result = Value { width: Some(width), decided, ..result }.unbounded();
            }
            result = self.query.holding(result, part);
        }
        result
    }

    pub(super) fn product(
        &mut self,
        call: &Call<'a>,
        library: Option<Library>,
        dtype: Option<Value<'a>>,
    ) -> Value<'a> {
        let first = call.value(0);
        let is_default = dtype.is_none() && library == Some(Library::NumPy);
        let width = match (dtype, library) {
            (Some(dtype), _) => dtype.width,
            (None, Some(Library::Jax)) => {
                let element = first.core().width.unwrap_or(Width::I64);
                let x64 = self.query.assumptions.jax_x64;
                Some(arrays::reduction_dtype(library, call.name, element, x64))
            }
            _ => is_default.then_some(Width::I32),
        };
        let doubt = is_default.then_some(Doubt::Platform);
        let product = self.product_of_all(
            call.node,
            &first,
            Value { width, doubt, library, ..Value::unknown() },
        );
        if is_default { Value { width: None, doubt: None, ..product }.unbounded() } else { product }
    }

    /// How many of an array's elements meet a condition.
    pub(super) fn some_of(&self, items: &Value<'a>) -> Size<'a> {
        let all = self.query.own_size(&self.measure(Measure::Elements, items));
        self.query.term(Shape::Difference(all, all))
    }

    pub(super) fn sum(
        &mut self,
        call: &Call<'a>,
        library: Option<Library>,
        dtype: Option<Value<'a>>,
        is_running: bool,
    ) -> Value<'a> {
        let items = call.value(0);
        let mut element =
            if matches!(items.form, Form::Truth) { items } else { self.element(items).core() };
        let x64 = self.query.assumptions.jax_x64;
        if matches!(element.form, Form::Truth) {
            let size = Some(self.some_of(&items));
            let typed = match library {
                Some(Library::Jax) => {
                    self.defaulted(call.node, Library::Jax, false, Value::constant(0))
                }
                _ => Value { library, ..Value::unknown() },
            };
            return Value { size, ..typed }.unbounded();
        }
        element.trail.tracks = &[];
        let width =
            element.width.map(|width| arrays::reduction_dtype(library, call.name, width, x64));
        let total = match dtype.or(call.keyword("out").map(|out| out.value)) {
            Some(typed) => self.convert(call.node, Value::constant(0), Value { library, ..typed }),
            None if let Some(width) = width.filter(|_| width != element.width) => {
                Value { library, decided: element.decided, ..Value::number(width) }
            }
            // A plain sum of floats is a reduction, not a counter.
            None => Value {
                library,
                width: element.width.filter(|width| !width.is_float()),
                decided: element.decided,
                ..Value::unknown()
            },
        };
        let total = self.fold_total(
            call.node,
            &items,
            &element,
            Value { has_axes: has_axes_left(call, library, is_running), ..total },
        );
        if is_running
            && library == Some(Library::NumPy)
            && dtype.is_none()
            && element.width.is_none()
        {
            let as_on_windows =
                Value { width: Some(Width::I32), doubt: Some(Doubt::Platform), ..total };
            self.suspect(Step::Sum, call.node, as_on_windows, [items; 2], Range::ANY);
        }
        total
    }
}

/// A reduction that is given no axis leaves none.
pub(super) fn has_axes_left(
    call: &Call,
    library: Option<Library>,
    is_running: bool,
) -> Option<bool> {
    let is_whole =
        library.is_some() && call.operands.iter().skip(1).all(|it| it.name == Some("dtype"));
    (is_running || is_whole).then_some(is_running)
}
