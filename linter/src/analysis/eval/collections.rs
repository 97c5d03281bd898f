//! Calls on collections and iterators.

use super::Evaluator;
use super::calls::Call;
use crate::Language;
use crate::analysis::meaning::Basis;
use crate::analysis::range::Range;
use crate::analysis::value::{Form, Value};
use crate::ir::BinaryOp;
use crate::library::calls::Behaviour;

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn call_collection(
        &mut self,
        call: &Call<'a>,
        behaviour: Behaviour,
        generic: Option<Value<'a>>,
    ) -> Value<'a> {
        let (first, second) = (call.value(0), call.value(1));
        let result = match behaviour {
            Behaviour::Part => Value { identity: 0, ..first },
            Behaviour::Map if self.language == Language::Python => {
                let element = self.iterated(second);
                let mapped = match first.form {
                    Form::Symbol("len") => self.length(Value { name: "", ..element }),
                    _ => self.apply(first, &[element], second.name),
                };
                return Value { name: second.name, ..self.query.sequence(mapped) };
            }
            // An `Option` is its value, so `map` on a number is no loop.
            Behaviour::Map
                if first.width.is_some()
                    && let Form::Closure(closure) = second.form =>
            {
                return self.closure(closure, &[first], None);
            }
            Behaviour::Map => {
                let mapped = self.apply(second, &[self.iterated(first)], first.name);
                let mut all = self.query.sequence(mapped);
                all.trail.open = None;
                all
            }
            Behaviour::Inspect
                if call.name == "and_modify"
                    && let Form::Closure(closure) = second.form =>
            {
                self.closure(closure, &[first], None);
                first
            }
            Behaviour::Inspect => {
                self.apply(second, &[self.iterated(first)], first.name);
                first
            }
            Behaviour::Fold => {
                let (element, step) = (self.iterated(first), call.value(2));
                let total = self.apply(step, &[second.unbounded(), element], first.name);
                let Form::Closure(closure) = step.form else { return total };
                let addition = self
                    .body
                    .nodes()
                    .rev()
                    .skip(self.body.len() - closure.index())
                    .take(2)
                    .find_map(|(_, node)| match node.kind {
                        crate::ir::Kind::Binary { op: BinaryOp::Add, right, .. } => {
                            Some(self.value(right))
                        }
                        _ => None,
                    });
                return addition.map_or(total.unbounded(), |amount| {
                    self.fold_total(call.node, &first, &amount, total)
                });
            }
            Behaviour::Reduce => {
                call.operands.iter().skip(1).for_each(|operand| {
                    _ = self.apply(operand.value, &[Value::unknown()], first.name)
                });
                return self.iterated(first);
            }
            Behaviour::Sum => {
                let element = self.iterated(first);
                let total = generic.filter(Value::is_typed).unwrap_or(Value {
                    trail: Default::default(),
                    identity: 0,
                    ..element
                });
                let is_open = self.language == Language::Rust && total.width.is_none();
                self.drafts.waits_for_types |= is_open;
                let total = if is_open { self.open(call.node, total) } else { total };
                return self.fold_total(call.node, &first, &element, total);
            }
            Behaviour::Accumulate => {
                let is_plain_sum = call.operands.len() == 3;
                let total = Value { identity: 0, ..call.value(2).unbounded() };
                return if is_plain_sum {
                    self.fold_total(call.node, &first, &self.element(first), total)
                } else if call.value(3).name == "multiplies" {
                    self.product_of_all(call.node, &first, total)
                } else {
                    total
                };
            }
            Behaviour::Product => {
                return self.product_of_all(
                    call.node,
                    &first,
                    generic.unwrap_or(self.element(first)),
                );
            }
            Behaviour::Enumerate => {
                let position = Value {
                    meaning: self
                        .length(first)
                        .meaning
                        .map(|meaning| meaning.at_most(Basis::Guess)),
                    ..self.pointer_sized()
                };
                self.query.sequence(self.pair(position, self.iterated(first)))
            }
            Behaviour::Zip => {
                self.query.sequence(self.pair(self.iterated(first), self.iterated(second)))
            }
            Behaviour::Items => {
                self.query.sequence(self.pair(Value::unknown(), self.element(first)))
            }
            Behaviour::Values if matches!(first.form, Form::Map(..)) => {
                self.query.sequence(self.element(first))
            }
            Behaviour::Windows => {
                let mut piece = first;
                piece.trail.is_piece = true;
                self.query.sequence(piece)
            }
            Behaviour::Range => {
                let (start, end) =
                    if call.operands.len() > 1 { (Some(first), second) } else { (None, first) };
                return if call.operands.len() > 2 {
                    self.query.sequence(Value::plain())
                } else {
                    self.counting(start, Some(end), false)
                };
            }
            Behaviour::Push | Behaviour::Extend => {
                self.add_to(call, behaviour == Behaviour::Extend);
                return Value::unknown();
            }
            _ => return Value::unknown(),
        };
        Value { name: first.name, ..result }
    }

    fn apply(&mut self, function: Value<'a>, args: &[Value<'a>], items: &'a str) -> Value<'a> {
        match function.form {
            Form::Closure(closure) if self.value(closure).identity == 0 => {
                self.closure(closure, args, Some(items))
            }
            _ if function.name == "len" => self.length(args[0]),
            _ => Value::unknown(),
        }
    }

    fn add_to(&mut self, call: &Call<'a>, is_many: bool) {
        let (Some(receiver), Some(added)) = (call.positional(0), call.positional(1)) else {
            return;
        };
        let mut list = receiver.value;
        let item = if is_many {
            self.query.holding(self.element(added.value), &added.value)
        } else {
            added.value
        };
        let stored = match self.language {
            Language::Python if list.width.is_some() => self.convert(call.node, item, list),
            Language::Python => item,
            _ => self.pass(added.node, item, self.element(list).unbounded()),
        };
        self.note_name(&stored, list.name);
        if let Form::Sequence(element) = list.form
            && self.language == Language::Python
        {
            let element = if element.is_plain() && element.range == Range::ANY && stored.is_typed()
            {
                stored
            } else {
                self.query.join(stored, *element)
            };
            list.form = self.query.sequence(element.unbounded()).form;
        }
        list.trail.is_growing |= is_many
            && self.runs_over_dataset()
            && !self.loops.iter().any(|context| context.resets.contains(list.name))
            && self.language == Language::Python;
        if list.width.is_none() {
            self.update(receiver.node, self.query.holding(list, &stored));
        }
    }
}
