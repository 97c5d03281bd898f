//! What training frameworks do out of sight: autocast, and the state that flax hands from step to step.

use super::Evaluator;
use super::calls::Call;
use super::state::Slot;
use crate::analysis::candidates::Step;
use crate::analysis::value::{Form, Value};
use crate::domain::size::Shape;
use crate::domain::{Library, Measure, Width};
use crate::ir::NodeId;
use crate::library::arrays::{AUTOCASTS, MATRIX_PRODUCTS, STATE_MAKERS, holds_positions};

/// Holds the dtype of the innermost autocast, for callees too, until its `with` block closes.
const AUTOCAST: Slot = Slot::Variable(u8::MAX, "");

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn note_python_call(&mut self, call: &Call<'a>) {
        self.note_schema(call);
        match call.target.form {
            Form::Symbol(path) if AUTOCASTS.contains(&path) => self.enter_autocast(call, path),
            _ if MATRIX_PRODUCTS.contains(&call.name) => {
                self.note_autocast(call.node, [call.value(0), call.value(1)]);
            }
            _ if STATE_MAKERS.contains(&call.name) => self.carry_state(call),
            _ => {}
        }
    }

    fn enter_autocast(&mut self, call: &Call<'a>, path: &str) {
        let has_device = !path.contains(".cuda.") && !path.contains(".cpu.");
        let enabled = call.argument(if has_device { 2 } else { 0 }, "enabled");
        let is_on = enabled.is_none_or(|it| it.value.range.constant() == Some(1));
        let is_cpu = path.contains(".cpu.") || matches!(call.value(0).form, Form::Text("cpu"));
        let width = match call.argument(1, "dtype") {
            Some(dtype) => dtype.value.width,
            None => Some(if is_cpu { Width::BFloat16 } else { Width::Float(16) }),
        };
        let dtype = Value {
            width: width.filter(|width| is_on && width.bits() == 16),
            library: Some(Library::Torch),
            decided: self.written_dtype(self.body.span(call.node), None),
            ..Value::unknown()
        };
        self.state.declare(AUTOCAST, dtype);
    }

    /// Under autocast a product of matrices rounds its operands, float32 ones too.
    pub(super) fn note_autocast(&mut self, node: NodeId, operands: [Value<'a>; 2]) {
        let Some(dtype) = self.state.get(AUTOCAST).filter(|it| it.width.is_some()) else { return };
        // The arguments of a decorator are not known, and it is there to turn autocast off.
        let decorators = self.function.into_iter().flat_map(|it| &it.attributes);
        if decorators.into_iter().any(|it| it.ends_with("autocast") || it.ends_with("custom_fwd")) {
            return;
        }
        for mut operand in operands.into_iter().filter(|it| it.width == Some(Width::Float(32))) {
            // Whatever they run over, indices that are multiplied as matrices are positions,
            // which torch makes in int64.
            if operand.size.is_some_and(|size| size.is_position) || holds_positions(operand.name) {
                operand.width = Some(Width::I64);
                operand.size =
                    Some(self.query.term(Shape::Index(self.query.measured(Measure::Sequence))));
            }
            self.note_halved(node, Value { library: dtype.library, ..operand }, &dtype);
        }
    }

    /// An array of positions goes into the type of `typed`, which may be a float of 16 bits.
    pub(super) fn note_halved(&mut self, node: NodeId, mut array: Value<'a>, typed: &Value<'a>) {
        let is_lossy =
            |half: Width| half.is_float() && half.bits() == 16 && array.range.high > half.max();
        let is_array = array.library.is_some() && !self.is_device;
        if is_array
            && array.size.is_some_and(|size| size.is_position)
            && typed.width.is_some_and(is_lossy)
        {
            array.trail.is_parameter = false;
            self.suspect(Step::Narrowing, node, array.typed_as(typed), [array; 2], array.range);
        }
    }

    /// `state.replace(count=state.count + n)`. A step seldom says what class its state has, so a
    /// field is known by its name.
    fn carry_state(&mut self, call: &Call<'a>) {
        for (name, operand) in call.operands.iter().filter_map(|it| Some((it.name?, it))) {
            if let Form::Record(record, _) = call.value(0).form {
                self.note_field(
                    record,
                    name,
                    Value { definition: Some(operand.node), ..operand.value },
                );
            }
            let attributes = self.query.attributes.borrow();
            let mut fields = attributes.iter().filter(|((_, field), _)| *field == name);
            let field = fields.next().map(|(_, it)| *it).filter(|_| fields.next().is_none());
            drop(attributes);
            field.inspect(|field| self.note_carried_total(operand.node, name, Some(*field)));
        }
    }
}
