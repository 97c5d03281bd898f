//! Blocks, branches and loops.

use rustc_hash::FxHashMap;

use super::bounds::leaves;
use super::size::{Basis, Size};
use super::value::{Bits, Cause, Form, Source, Term, Value};
use super::walk::Walk;
use crate::Language;
use crate::ir::{Kind, NodeId, Pattern};
use crate::library::kernels::Axis;

type Changes<'a> = FxHashMap<&'a str, Value<'a>>;

impl<'a> Walk<'a, '_> {
    pub fn control(&mut self, id: NodeId) -> Value<'a> {
        let body = self.frame.body;
        match body.kind(id) {
            Kind::Block { statements, value } => return self.block(statements, *value),
            Kind::If { condition, then, otherwise } => {
                self.eval(*condition);
                if self.is_host && leaves(body, *then) {
                    self.assume(*condition, false);
                }
                let first_launch = self.launches.len();
                let value = self.branches([Some(*then), *otherwise].into_iter(), Self::eval);
                if self.is_host {
                    self.note_small_paths(id, first_launch);
                }
                return value;
            }
            Kind::Variants(variants) => {
                return self.branches(variants.iter().copied().map(Some), Self::unscoped);
            }
            Kind::Match { value, arms } => {
                self.eval(*value);
                return self.branches(arms.iter().map(|arm| Some(arm.body)), Self::eval);
            }
            Kind::ForEach { pattern, items, body, .. } => {
                let item = self.eval(*items);
                let is_counter = item.whole.source.is_some() && matches!(item.form, Form::Number);
                self.bind(pattern, if is_counter { item } else { Value::unknown() });
                let trips = self.trips_over(item, *items);
                self.repeat(*body, trips);
            }
            Kind::Loop { condition, step, body, .. } => {
                let trips = step.and_then(|step| self.stepped(step));
                condition.map(|condition| self.eval(condition));
                self.repeat(*body, trips.unwrap_or(Size::UNKNOWN));
            }
            Kind::Assert(condition) if self.is_host => {
                self.eval(*condition);
                self.assume(*condition, true);
            }
            other => other.for_each_child(|child| {
                self.eval(child);
            }),
        }
        Value::unknown()
    }

    fn block(&mut self, statements: &[NodeId], value: Option<NodeId>) -> Value<'a> {
        let (body, has_scopes) = (self.frame.body, self.language() != Language::Python);
        let mut shadowed = Vec::new();
        for &statement in statements {
            if let Kind::Let { pattern: Pattern::Bind { name, .. }, .. } = body.kind(statement)
                && let Some(&outer) = self.frame.variables.get(name.as_str()).filter(|_| has_scopes)
            {
                shadowed.push((name.as_str(), outer));
            }
            self.eval(statement);
        }
        let value = value.map_or_else(Value::unknown, |value| self.eval(value));
        shadowed.into_iter().rev().for_each(|(name, outer)| self.frame.set(name, outer));
        value
    }

    fn unscoped(&mut self, block: NodeId) -> Value<'a> {
        self.frame.body.kind(block).for_each_child(|statement| {
            self.eval(statement);
        });
        Value::unknown()
    }

    /// Takes back the assignments since `mark`, and returns where they had led.
    fn undo(&mut self, mark: usize) -> Changes<'a> {
        let mut changes = Changes::default();
        for (name, replaced) in self.frame.history.drain(mark..).rev() {
            let undone = match replaced {
                Some(replaced) => self.frame.variables.insert(name, replaced),
                None => self.frame.variables.remove(name),
            };
            changes.entry(name).or_insert(undone.unwrap_or_else(Value::unknown));
        }
        changes
    }

    /// `None` is a branch that does nothing.
    fn branches(
        &mut self,
        branches: impl Iterator<Item = Option<NodeId>>,
        run: fn(&mut Self, NodeId) -> Value<'a>,
    ) -> Value<'a> {
        let mut merged = FxHashMap::<&str, (Value, usize)>::default();
        let (mut result, mut count) = (None, 0);
        for branch in branches {
            let mark = self.frame.history.len();
            let value = branch.map(|branch| run(self, branch));
            let changes = self.undo(mark);
            if branch.is_some_and(|branch| leaves(self.frame.body, branch)) {
                continue;
            }
            count += 1;
            result = match (result, value) {
                (Some(known), Some(value)) => Some(self.either(known, value)),
                _ => result.or(value),
            };
            for (name, value) in changes {
                let joined =
                    merged.get(name).map(|&(known, seen)| (self.either(known, value), seen + 1));
                merged.insert(name, joined.unwrap_or((value, 1)));
            }
        }
        for (name, (value, seen)) in merged {
            let untouched = self.frame.variables.get(name).copied().filter(|_| seen < count);
            let value = untouched.map_or(value, |old| self.either(old, value));
            self.frame.set(name, value);
        }
        result.unwrap_or_else(Value::unknown)
    }

    /// One value for two paths: the more dangerous, unless one path widens what the other has.
    pub fn either(&mut self, first: Value<'a>, second: Value<'a>) -> Value<'a> {
        if let (Form::Tuple(left), Form::Tuple(right)) = (first.form, second.form) {
            let pairs: Vec<_> = left.iter().zip(right).map(|(&a, &b)| self.either(a, b)).collect();
            return Value::of(Form::Tuple(self.keep(pairs)));
        }
        let is_same_index =
            first.whole.source == second.whole.source && first.size() == second.size();
        match (first.bits, second.bits) {
            _ if !is_same_index || first.base.is_some() && !first.terms.is_empty() => {}
            (Bits::Wide, Bits::Narrow(_)) => return first,
            (Bits::Narrow(_), Bits::Wide) => return second,
            _ => {}
        }
        let danger = |value: &Value| {
            (value.whole.outgrows_tile(), value.bits.narrow().is_some(), value.size().usual)
        };
        let (worse, other) =
            if danger(&second) > danger(&first) { (second, first) } else { (first, second) };
        self.pin_type(worse, other);
        let constant = worse.constant.filter(|_| worse.constant == other.constant);
        Value { constant, suspects: self.joined(worse.suspects, other.suspects), ..worse }
    }

    /// Triton refuses a variable whose type differs between two paths, so neither may be widened.
    fn pin_type(&mut self, first: Value<'a>, second: Value<'a>) {
        if self.language() == Language::Cpp || first.base.or(second.base).is_some() {
            return;
        }
        for (own, other) in [(first.suspects, second.suspects), (second.suspects, first.suspects)] {
            for &suspect in own.iter().filter(|suspect| !other.contains(suspect)) {
                self.suspects[suspect].operand = None;
            }
        }
    }

    /// The outermost loop is run twice, so that what it carries reaches the top of its body.
    fn repeat(&mut self, body: NodeId, trips: Size) {
        let outer = self.frame.trips.replace(trips);
        let mark = self.frame.history.len();
        self.eval(body);
        for (name, value) in self.undo(mark) {
            let carried =
                self.frame.variables.get(name).copied().map(|old| self.carried(old, value));
            self.frame.set(name, carried.unwrap_or(value));
        }
        if outer.is_none() && !self.is_host {
            let mark = self.frame.history.len();
            self.eval(body);
            self.undo(mark);
        }
        self.frame.trips = outer;
    }

    fn carried(&mut self, before: Value<'a>, after: Value<'a>) -> Value<'a> {
        self.pin_type(before, after);
        let running = if after.whole.is_loaded_count { Source::Loaded } else { Source::Loop };
        let source = after.whole.source.or(before.constant.map(|_| running));
        let bits = before.bits.with(after.bits);
        let bits = if let Bits::Weak = bits { self.default_integer(None) } else { bits };
        Value { bits, constant: None, whole: Term { source, ..after.whole }, ..after }
    }

    fn trips_over(&mut self, item: Value<'a>, items: NodeId) -> Size {
        match self.frame.body.kind(items) {
            Kind::Call { args, .. } if args.get(2).is_some_and(|step| step.name.is_none()) => {
                item.size().over(self.eval(args[2].value).size())
            }
            _ => item.size(),
        }
    }

    /// Turns the variable that C's `for` steps into a counter, and tells the number of trips.
    fn stepped(&mut self, step: NodeId) -> Option<Size> {
        let body = self.frame.body;
        let Kind::Assign { target, value, .. } = body.kind(step) else { return None };
        let Kind::Path { name, .. } = body.kind(*target) else { return None };
        let start = *self.frame.variables.get(name.as_str())?;
        if matches!(start.form, Form::Pointer) {
            return None;
        }
        let end = self.bound_of(name, start, self.span(step).start, true);
        let end = end.unwrap_or(Size::UNKNOWN.larger(start.size()).resting_on(Basis::Guess));
        let counter = self.counter(start, Value::new(start.bits, end, None), None);
        let mut counter = Value { bits: start.bits, ..counter };
        if matches!(start.bits, Bits::Wide) {
            counter.suspects = self.without_flat_indices(counter.suspects);
        }
        if counter.suspects.is_empty() && end.axis == Some(Axis::Elements) {
            counter = self.suspect(counter, counter.whole, Cause::Running, self.span(step));
        }
        self.frame.set(name, counter);
        Some(end.over(self.eval(*value).size()))
    }
}
