//! Loops. A body is run once, for any round.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use super::state::Slot;
use crate::analysis::candidates::{Sinks, Step, Track};
use crate::analysis::value::{Form, Trail, Value, identify};
use crate::domain::size::{Carried, Origin, Shape, Size};
use crate::domain::{Measure, Range};
use crate::ir::{BinaryOp, Kind, NodeId, Pattern, UnaryOp};

#[derive(Clone, Copy)]
pub(super) struct Rounds<'a> {
    pub trips: Size<'a>,
    /// It runs over all of a collection.
    pub is_whole: bool,
}

pub(super) struct LoopContext<'a> {
    pub rounds: Rounds<'a>,
    /// Names that it declares or sets back.
    pub resets: FxHashSet<&'a str>,
    /// The variables from outside that it adds to.
    pub carried: FxHashMap<&'a str, (&'a Carried<'a>, &'a Track<'a>)>,
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn rounds_over(&self, items: Value<'a>) -> Rounds<'a> {
        let trips = self.query.own_size(&self.length(items));
        let is_range = matches!(items.form, Form::Sequence(element) if element.is_index());
        let is_length =
            |origin| matches!(origin, Origin::Length { .. } | Origin::Measured(Measure::Few));
        let counts_all = trips.origin().is_some_and(is_length);
        Rounds { trips, is_whole: !items.trail.is_slice && (!is_range || counts_all) }
    }

    pub(super) fn length_as_axis(&self, items: Value<'a>) -> &'a [Size<'a>] {
        self.query.alloc_all(&[self.query.own_size(&self.length(items))])
    }

    pub(super) fn for_each(
        &mut self,
        node: NodeId,
        pattern: &'a Pattern,
        items: NodeId,
        body: NodeId,
    ) {
        let is_macro = self.dialect.has_pointer_arithmetic
            && matches!(self.body.kind(items), Kind::Call { args, .. } if args.first().is_some_and(|first| {
                matches!(pattern, Pattern::Bind { span, .. } if *span == self.body.span(first.value))
            }));
        let items = if is_macro { self.macro_loop(items) } else { self.eval(items) };
        self.repeat(body, self.rounds_over(items), |this| {
            let element = this.iterated(items);
            this.bind(
                pattern,
                Value { identity: this.identity(node), definition: Some(node), ..element },
            );
            this.eval(body)
        });
    }

    /// `EACH(i, n) { ... }`, as the positions that it runs through.
    fn macro_loop(&mut self, call: NodeId) -> Value<'a> {
        self.counter = None;
        self.eval(call);
        let Kind::Call { args, .. } = self.body.kind(call) else { return Value::unknown() };
        let all = self.counting(None, args.get(1).map(|end| self.value(end.value)), None, false);
        match self.counter.take() {
            Some(counter) => Value { axes: all.axes, ..self.query.sequence(counter.handed_over()) },
            // Its counter's type is out of sight.
            None => self.query.map_core(all, |index| {
                index.typed_as(&Value {
                    doubt: Some(crate::domain::Doubt::Operand),
                    ..Value::number(crate::domain::Width::I32)
                })
            }),
        }
    }

    pub(super) fn conditional_loop(&mut self, node: NodeId) {
        let Kind::Loop { condition, step, body, tests_last, .. } = *self.body.kind(node) else {
            return;
        };
        let rounds = self.rounds_until(node, condition, step);
        self.repeat(node, rounds, |this| {
            let mut counter = None;
            if let Some(condition) = condition.filter(|_| !tests_last) {
                this.require(condition);
                if let Kind::Binary { left, .. } = this.body.kind(condition) {
                    counter = Some(this.guarded(this.value(*left)));
                }
            }
            this.eval(body);
            // A `continue` gets here too.
            this.is_unreachable = false;
            step.iter()
                .chain(condition.iter().filter(|_| tests_last))
                .for_each(|last| _ = this.eval(*last));
            this.counter = counter;
            Value::unknown()
        });
    }

    /// For `i < end; i += step`.
    fn rounds_until(
        &mut self,
        node: NodeId,
        condition: Option<NodeId>,
        step: Option<NodeId>,
    ) -> Rounds<'a> {
        use BinaryOp::{Add, Le, Lt, Mul, Ne, Shl};
        let (body, query) = (self.body, self.query);
        let (Some(Kind::Binary { op: Lt | Le | Ne, left, right }), Some(step)) =
            (condition.map(|condition| body.kind(condition)), step)
        else {
            return Rounds {
                trips: query.dimension(Origin::Trips, "", self.identity(node)),
                is_whole: false,
            };
        };
        let mut doubles = |node| {
            matches!(*body.kind(node), Kind::Assign { op: Some(Mul | Shl), target, .. }
                if body.kind(target).path() == body.kind(*left).path())
        };
        if body.any(step, &mut doubles) {
            return Rounds { trips: query.measured(Measure::Few), is_whole: false };
        }
        let [start, end] = [*left, *right].map(|bound| self.preview(bound));
        let step = match *body.kind(step) {
            Kind::Assign { op: Some(Add), value, .. } => Some(self.preview(value)),
            _ => None,
        };
        let all = self.counting(Some(start), Some(end), step, false);
        let rounds = self.rounds_over(all);
        let stops_short = matches!(body.kind(*right), Kind::Binary { op: BinaryOp::Sub, .. });
        Rounds {
            is_whole: rounds.is_whole && start.range.constant() == Some(0) && !stops_short,
            ..rounds
        }
    }

    /// The value that an expression would have here, with nothing noted.
    fn preview(&mut self, node: NodeId) -> Value<'a> {
        let notes = std::mem::take(&mut self.notes);
        let value = self.aside(|this| this.eval(node));
        self.notes = notes;
        Value { trail: Trail::default(), ..value }
    }

    pub(super) fn repeat(
        &mut self,
        extent: NodeId,
        rounds: Rounds<'a>,
        round: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let (body, mut resets) = (self.body, FxHashSet::default());
        let (mut added, mut changed) = (Vec::new(), FxHashSet::default());
        body.any(extent, &mut |node| {
            resets.extend(self.reset_name(node));
            if let Some(target) = self.changed_by(node) {
                let name = body.kind(target).path();
                match name.filter(|_| self.is_addition(node)) {
                    Some(name) => added.push((name, target)),
                    None => {
                        changed.extend(name);
                        self.forget(target, extent);
                    }
                }
            }
            !self.spend(1)
        });
        let mut carried = FxHashMap::default();
        for (name, target) in added {
            if let Some(before) = self.local(name).filter(|_| !carried.contains_key(name)) {
                self.forget(target, extent);
                carried.insert(name, self.carry(name, before, !changed.contains(name), extent));
            }
        }
        self.loops.push(LoopContext { rounds, resets, carried });
        let mut outcome = self.branch(|this| this.scoped(round));
        self.loops.pop();
        outcome.is_unreachable = false;
        let (value, skipped) = (outcome.value, self.branch(|_| Value::unknown()));
        self.merge(vec![outcome, skipped]);
        value
    }

    /// Starts a variable's total, which is read before the addition to it is met.
    fn carry(
        &mut self,
        name: &'a str,
        before: Value<'a>,
        only_added: bool,
        extent: NodeId,
    ) -> (&'a Carried<'a>, &'a Track<'a>) {
        let query = self.query;
        let carried = query.alloc(Carried { start: query.size(&before), growth: Cell::new(None) });
        before.sink(Sinks::START);
        let outer = self.loops.last().and_then(|context| context.carried.get(name));
        let is_same =
            |track: &&Track<'a>| before.trail.tracks.iter().any(|it| std::ptr::eq(*it, *track));
        let track = outer.map(|(_, track)| *track).filter(is_same);
        let track = track.unwrap_or_else(|| query.alloc(Track::new(Step::Total, self.salt)));
        if !only_added {
            track.sink(Sinks::RESET);
        }
        // Only a literal or an unsigned step is known, before it is evaluated, not to lower it.
        let only_grows = only_added && !self.body.any(extent, &mut |node| {
            matches!(self.body.kind(node), Kind::Assign { target, value, .. }
                if self.body.kind(*target).path() == Some(name) && !matches!(self.body.kind(*value), Kind::Int { .. }))
        });
        let mut after = self.local(name).unwrap_or(before);
        if only_grows {
            after.range = after.range.meet(Range::at_least(before.range.low));
        }
        if after.is_scalar() {
            after.size = Some(query.term(Shape::Named(name, query.term(Shape::Carried(carried)))));
            after.trail.tracks = query.with_tracks(before.trail.tracks, query.alloc_all(&[track]));
        }
        self.state.set(self.variable(name), Some(after));
        (carried, track)
    }

    /// What a node assigns, or hands out to be assigned.
    fn changed_by(&self, node: NodeId) -> Option<NodeId> {
        match *self.body.kind(node) {
            Kind::Assign { target, .. } => Some(target),
            Kind::Unary { op: UnaryOp::AddressOf, operand }
                if self.dialect.has_pointer_arithmetic
                    || self
                        .body
                        .kind(operand)
                        .path()
                        .and_then(|it| self.local(it))
                        .is_some_and(|it| it.width.is_some() || it.is_constant()) =>
            {
                Some(operand)
            }
            _ => None,
        }
    }

    pub(super) fn forget_assigned(&mut self, extent: NodeId) {
        let body = self.body;
        body.any(extent, &mut |node| {
            if let Some(target) = self.changed_by(node) {
                self.forget(target, extent);
            }
            !self.spend(1)
        });
    }

    /// From here on it may be anything of its type.
    pub(super) fn forget(&mut self, target: NodeId, extent: NodeId) {
        match self.body.kind(target) {
            Kind::Path { name, .. } => {
                if let Some(before) = self.local(name) {
                    let identity = self.identity((extent, name));
                    let after = Value { identity, definition: None, ..before.unbounded() };
                    self.state.set(self.variable(name), Some(after));
                }
            }
            Kind::Field { base, name, .. } => {
                if let Some(base) = self.body.kind(*base).path().and_then(|base| self.local(base)) {
                    let identity = identify((base.identity, name.as_str()));
                    self.state.set(Slot::Member(identity), None);
                    self.state.set(Slot::Bound(identity), None);
                }
            }
            Kind::Tuple(parts) => parts.iter().for_each(|part| self.forget(*part, extent)),
            _ => {}
        }
    }

    /// The numbers from `start` up to `end`.
    pub(super) fn counting(
        &mut self,
        start: Option<Value<'a>>,
        end: Option<Value<'a>>,
        step: Option<Value<'a>>,
        inclusive: bool,
    ) -> Value<'a> {
        let query = self.query;
        let (mut first, mut last) =
            (start.unwrap_or_else(|| Value::constant(0)), end.unwrap_or_else(Value::unknown));
        self.infer(&first, &last);
        [first, last].iter().for_each(|bound| bound.sink(Sinks::TEST));
        let range = match step {
            Some(step) if step.range.low < 0 => first.range.hull(last.range),
            _ => Range::new(
                first.range.low,
                last.range.high.saturating_sub(i128::from(!inclusive)).max(first.range.low),
            ),
        };
        if step.is_some_and(|step| step.range.high < 0) {
            (first, last) = (last, first);
        }
        let end = query.size(&last);
        let mut count = match first.is_constant() {
            true => end,
            false => query.term(Shape::Difference(end, query.size(&first))),
        };
        if let Some(step) = step.filter(|step| step.range.constant().is_none_or(|it| it > 1)) {
            count = query.term(Shape::Quotient(count, query.size(&step)));
        }
        // A range in a kernel has the widest type of its three numbers.
        let typed = [Some(last), Some(first), step]
            .into_iter()
            .flatten()
            .rev()
            .max_by_key(|it| it.width.map(|width| width.bits()));
        let typed = typed.filter(|it| self.is_device || !self.dialect.is_dynamic || it.is_plain());
        let mut element =
            Value { range, size: Some(query.term(Shape::Index(end))), ..Value::plain() }
                .typed_as(&typed.unwrap_or_else(Value::plain));
        element.trail.tracks = query.tracks_of_both(&first, &last);
        Value { axes: query.alloc_all(&[count]), ..query.sequence(element) }
    }
}
