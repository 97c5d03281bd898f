//! Calls on collections and iterators.

use super::Evaluator;
use super::calls::Call;
use crate::analysis::candidates::{Sinks, Step};
use crate::analysis::value::{Form, Trail, Value};
use crate::domain::size::{Origin, Shape};
use crate::domain::{Library, Measure, Range};
use crate::ir::{BinaryOp, Kind, NodeId};
use crate::library::calls::{Behaviour, EXECUTION_POLICIES};

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn call_collection(
        &mut self,
        call: &Call<'a>,
        behaviour: Behaviour,
        generic: Option<Value<'a>>,
    ) -> Value<'a> {
        let (query, first, second) = (self.query, call.value(0), call.value(1));
        let element = match behaviour {
            Behaviour::Part => {
                let all = query.own_size(&self.length(first));
                let part = if second.size.is_some() || second.is_constant() {
                    query.term(Shape::Least(all, query.size(&second)))
                } else {
                    all
                };
                let trail = Trail { is_slice: true, ..first.trail };
                return Value { identity: 0, axes: query.alloc_all(&[part]), trail, ..first };
            }
            Behaviour::Map if self.dialect.is_dynamic => {
                let mapped = self.apply(first, &[self.iterated(second)], second);
                return Value {
                    name: second.name,
                    axes: self.length_as_axis(second),
                    ..query.sequence(mapped)
                };
            }
            // An `Option` is its value, so `map` on a number is no loop.
            Behaviour::Map | Behaviour::Inspect
                if (first.width.is_some() || call.name == "and_modify")
                    && let Some(closure) = self.own_closure(&second) =>
            {
                let result = self.closure(closure, &[first], None);
                return if behaviour == Behaviour::Map { result } else { first };
            }
            Behaviour::Map => self.apply(second, &[self.iterated(first)], first),
            Behaviour::FlatMap => {
                let each = self.apply(second, &[self.iterated(first)], first);
                let lengths = [first, each].map(|all| query.own_size(&self.length(all)));
                return Value {
                    axes: query.alloc_all(&[query.product(lengths)]),
                    ..query.sequence(self.iterated(each))
                };
            }
            Behaviour::Inspect => {
                self.apply(second, &[self.iterated(first)], first);
                return first;
            }
            Behaviour::Scan => {
                let mut state = second.blank();
                state.trail.is_stored = true;
                self.apply(call.value(2), &[state, self.iterated(first)], first)
            }
            Behaviour::Fold => return self.fold(call),
            Behaviour::Reduce => {
                call.operands
                    .iter()
                    .skip(1)
                    .for_each(|it| _ = self.apply(it.value, &[Value::unknown()], first));
                return self.iterated(first);
            }
            Behaviour::RunningSum => {
                let element = self.summand(first);
                let is_sum = call.argument(1, "func").is_none();
                if is_sum {
                    self.fold_total(call.node, &first, &element, element.blank())
                } else {
                    Value::unknown()
                }
            }
            Behaviour::Sum => {
                let element = self.summand(first);
                let total = generic.filter(Value::is_typed).unwrap_or(element.blank());
                let is_open = self.dialect.infers_from_use && total.width.is_none();
                self.waits_for_types |= is_open;
                let total = if is_open { self.open(call.node, total) } else { total };
                return self.fold_total(call.node, &first, &element, total);
            }
            Behaviour::Accumulate(start) => {
                let skipped = usize::from(EXECUTION_POLICIES.contains(&first.name));
                let (items, start) = (call.value(skipped), skipped + usize::from(start));
                let element = self.element(items);
                let total = call.positional(start).map_or(element, |it| it.value).blank();
                return match call.positional(start + 1).map(|it| it.value.name) {
                    None | Some("plus") => self.fold_total(call.node, &items, &element, total),
                    Some("multiplies") => self.product_of_all(call.node, &items, total),
                    Some(_) => total,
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
                let size = query.term(Shape::Index(query.own_size(&self.length(first))));
                self.pair(Value { size: Some(size), ..self.pointer_sized() }, self.iterated(first))
            }
            Behaviour::Parameters => {
                let all = query.dimension(Origin::Measured(Measure::Item), call.name, 0);
                return Value { axes: query.alloc_all(&[all]), ..query.sequence(Value::unknown()) };
            }
            Behaviour::Zip => self.pair(self.iterated(first), self.iterated(second)),
            Behaviour::Items => self.pair(Value::unknown(), self.element(first)),
            Behaviour::Values if matches!(first.form, Form::Map(..)) => self.element(first),
            Behaviour::Windows => {
                let piece =
                    query.term(Shape::Least(query.size(&second), query.measured(Measure::Item)));
                Value { axes: query.alloc_all(&[piece]), identity: 0, ..first }
            }
            Behaviour::Range => return self.call_range(call),
            Behaviour::Push | Behaviour::Extend => {
                self.add_to(call, behaviour == Behaviour::Extend);
                return Value::unknown();
            }
            _ => return Value::unknown(),
        };
        let mut all =
            Value { name: first.name, axes: self.length_as_axis(first), ..query.sequence(element) };
        all.trail.is_slice = first.trail.is_slice;
        all
    }

    /// NumPy's scalars keep their dtype in a sum, and an `array.array` hands out Python ints.
    fn summand(&self, items: Value<'a>) -> Value<'a> {
        let element = self.iterated(items);
        match element.library {
            Some(Library::Standard) => {
                Value { has_axes: Some(false), ..element.typed_as(&Value::plain()) }
            }
            _ => element,
        }
    }

    pub(super) fn call_range(&mut self, call: &Call<'a>) -> Value<'a> {
        let [first, second, step] = [0, 1, 2].map(|at| call.positional(at).map(|it| it.value));
        let (start, end) = if second.is_some() { (first, second) } else { (None, first) };
        self.counting(start, end, step, false)
    }

    fn fold(&mut self, call: &Call<'a>) -> Value<'a> {
        let (items, step) = (call.value(0), call.value(2));
        let start = Value { trail: call.value(1).trail, ..call.value(1).blank() };
        let total = self.apply(step, &[start, self.iterated(items)], items);
        let Some(closure) = self.own_closure(&step) else { return total };
        let before = self.body.nodes().rev().skip(self.body.len() - closure.index());
        let last = before.take(2).find_map(|(_, node)| match node.kind {
            Kind::Binary { op: op @ (BinaryOp::Add | BinaryOp::Mul), right, .. } => {
                Some((op, self.value(right)))
            }
            _ => None,
        });
        let Some((op, amount)) = last else { return total.unbounded() };
        let single = total
            .tracks()
            .filter(|it| matches!((it.step, op), (Step::Sum, _) | (Step::Product, BinaryOp::Mul)));
        single.for_each(|single| single.sink(Sinks::ABSORBED));
        match op {
            BinaryOp::Add => self.fold_total(call.node, &items, &amount, total),
            _ => self.product_of_all(call.node, &items, total),
        }
    }

    /// A closure that was handed in is a node of another body.
    pub(super) fn own_closure(&self, value: &Value<'a>) -> Option<NodeId> {
        match value.form {
            Form::Closure(body, closure) if std::ptr::eq(body, self.body) => Some(closure),
            _ => None,
        }
    }

    fn apply(&mut self, function: Value<'a>, args: &[Value<'a>], items: Value<'a>) -> Value<'a> {
        match function.form {
            _ if let Some(closure) = self.own_closure(&function)
                && self.closures < 8 =>
            {
                self.closure(closure, args, Some(items))
            }
            _ if function.name == "len" => self.length(Value { name: "", ..args[0] }),
            _ => Value::unknown(),
        }
    }

    fn add_to(&mut self, call: &Call<'a>, is_many: bool) {
        let (Some(receiver), Some(added)) =
            (call.positional(0), call.operands.last().filter(|_| call.operands.len() > 1))
        else {
            return;
        };
        let mut list = receiver.value;
        let item = if is_many {
            self.query.holding(self.element(added.value), &added.value)
        } else {
            added.value
        };
        let stored = match self.dialect.is_dynamic {
            true if list.width.is_some() => self.convert(call.node, item, list),
            true => item,
            false => self.pass(added.node, item, self.element(list).unbounded()),
        };
        stored.christen(list.name);
        stored.sink(Sinks::FIELD);
        if let Form::Sequence(element) = list.form
            && self.dialect.is_dynamic
        {
            let is_empty =
                element.is_plain() && element.range == Range::ANY && element.size.is_none();
            let element = if is_empty { stored } else { self.query.join(stored, *element) };
            list.form = self.query.sequence(element.unbounded()).form;
        }
        let rounds =
            self.loops.iter().rev().take_while(|context| !context.resets.contains(list.name));
        let trips: Vec<_> = rounds.map(|context| context.rounds.trips).collect();
        if list.trail.is_stored {
            *self.notes.grown.entry(list.name).or_default() |= is_many;
            list.axes = &[];
        } else if !trips.is_empty() {
            let step = if is_many {
                self.query.own_size(&self.length(added.value))
            } else {
                self.query.product([])
            };
            list.axes = self.query.alloc_all(&[self.grown(step, self.query.product(trips))]);
        }
        self.state.set(super::state::Slot::Bound(super::names::length_of(list.identity)), None);
        if list.width.is_none() {
            self.update(receiver.node, self.query.holding(list, &stored));
        }
    }
}
