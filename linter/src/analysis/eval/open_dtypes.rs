//! Dtypes that the code leaves to something else: to another array, or to the platform.

use super::Evaluator;
use super::calls::Call;
use crate::analysis::candidates::Step;
use crate::analysis::value::{Form, Value};
use crate::domain::{Doubt, Library, Range, Width};
use crate::ir::Kind;
use crate::library::arrays::{Operation, PLATFORM_INTEGERS};

impl<'a> Evaluator<'_, 'a> {
    /// Notes the array that a call makes as it would be in the narrowest dtype that it may well get.
    pub(super) fn note_open_dtype(
        &mut self,
        call: &Call<'a>,
        operation: Operation,
        dtype: Option<Value<'a>>,
        made: &mut Value<'a>,
    ) {
        let by_position = call.positional(1).filter(|_| operation == Operation::Convert);
        let Some(operand) = call.keyword("dtype").or(by_position).filter(|_| !self.is_device)
        else {
            return;
        };
        let lender = match self.body.kind(operand.node) {
            _ if dtype.is_none_or(|it| it.width.is_some()) => None,
            Kind::Field { base, name, .. } if name == "dtype" => Some(self.value(*base)),
            _ => Some(operand.value).filter(|_| call.name == "type_as"),
        };
        let is_of_numpy = made.library.map_or(call.name == "astype", |it| it == Library::NumPy);
        let doubt = match operand.value.form {
            _ if lender.is_some() => Doubt::Borrowed,
            Form::Symbol(path) if is_of_numpy && PLATFORM_INTEGERS.contains(&path) => {
                Doubt::Platform
            }
            _ => return,
        };
        let decided = self.written_dtype(self.body.span(operand.node), None);
        let typed = |width| Value {
            library: made.library.or(is_of_numpy.then_some(Library::NumPy)),
            doubt: Some(doubt),
            decided,
            ..Value::number(width)
        };
        if lender.is_some() && !is_of_numpy {
            // Its dtype follows the model into half precision.
            self.note_halved(call.node, *made, &typed(Width::BFloat16));
        }
        let step = match operation {
            Operation::FromShape | Operation::FromStorage | Operation::Filled => Step::Blank,
            Operation::FromData | Operation::Convert | Operation::RunningSum => Step::Narrowing,
            _ => return,
        };
        let narrow = made.typed_as(&typed(Width::I32));
        made.trail.tracks =
            self.suspect(step, call.node, narrow, [*made; 2], Range::ANY).trail.tracks;
    }
}
