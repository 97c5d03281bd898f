//! Totals: what is added up, in which type, and how often.

use super::Evaluator;
use crate::analysis::candidates::{Sinks, Step, Track};
use crate::analysis::value::{Form, Trail, Value};
use crate::domain::size::{Carried, Growth, Origin, Shape, Size};
use crate::domain::{Library, Range, Width};
use crate::ir::{BinaryOp, Kind, NodeId, Pattern};

impl<'a> Evaluator<'_, 'a> {
    /// The name that a node declares or sets back.
    pub(super) fn reset_name(&self, node: NodeId) -> Option<&'a str> {
        match self.body.kind(node) {
            Kind::Let { pattern: Pattern::Bind { name, .. }, .. } => Some(name),
            Kind::Assign { op: None | Some(BinaryOp::Rem | BinaryOp::BitAnd), target, .. } => self
                .written_name(*target)
                .filter(|_| !self.is_addition(node) && self.own_factors(node).is_none()),
            _ => None,
        }
    }

    pub(super) fn is_addition(&self, node: NodeId) -> bool {
        match *self.body.kind(node) {
            Kind::Assign { op: None, target, value } => self.own_operand(target, value).is_some(),
            Kind::Assign { op, .. } => op == Some(BinaryOp::Add),
            _ => false,
        }
    }

    /// In `x = x * n`, the nodes of the second `x` and of `n`.
    pub(super) fn own_factors(&self, assignment: NodeId) -> Option<(NodeId, NodeId)> {
        let Kind::Assign { op: None, target, value } = *self.body.kind(assignment) else {
            return None;
        };
        let Kind::Binary { op: BinaryOp::Mul, left, right } = *self.body.kind(value) else {
            return None;
        };
        (self.written_name(left)? == self.written_name(target)?).then_some((left, right))
    }

    /// In `x = x + n`, the nodes of the second `x` and of `n`.
    fn own_operand(&self, target: NodeId, value: NodeId) -> Option<(NodeId, NodeId)> {
        self.operand_named(self.written_name(target)?, value)
    }

    fn operand_named(&self, name: &str, sum: NodeId) -> Option<(NodeId, NodeId)> {
        let Kind::Binary { op: BinaryOp::Add, left, right } = *self.body.kind(sum) else {
            return None;
        };
        [(left, right), (right, left)]
            .into_iter()
            .find(|(own, _)| self.written_name(*own) == Some(name))
    }

    pub(super) fn note_self_addition(
        &mut self,
        node: NodeId,
        target: NodeId,
        value: NodeId,
    ) -> Option<Value<'a>> {
        // The sum may have passed through a variable.
        let defined =
            self.body.kind(value).path().and_then(|_| self.definition(&self.value(value)));
        let value = defined.unwrap_or(value);
        let (own, amount) = self.own_operand(target, value)?;
        let old = self.eval(target);
        (old.identity == self.value(own).identity)
            .then(|| self.accumulate(node, old, self.value(amount), self.value(value)))
    }

    /// JAX state is immutable, so a total grows as `count = state.count + n`.
    /// `field` is what the name is known to hold where the state's own type is not known.
    pub(super) fn note_carried_total(&mut self, sum: NodeId, name: &str, field: Option<Value<'a>>) {
        let Some((own, amount)) = self.operand_named(name, sum) else { return };
        let old = self.value(own);
        let typed = match field {
            Some(field) if old.library.is_none() => field,
            Some(_) => return,
            None => old,
        };
        if matches!(self.body.kind(own), Kind::Field { .. }) && typed.library == Some(Library::Jax)
        {
            self.accumulate(sum, old.typed_as(&typed), self.value(amount), self.value(sum));
        }
    }

    fn is_set_back(&mut self, name: &'a str) -> bool {
        if let Some(innermost) = self.loops.last() {
            return innermost.resets.contains(name);
        }
        if self.resets.is_none() {
            let assignments = self.body.nodes().filter(|(_, node)| match node.kind {
                Kind::Assign { value, .. } => matches!(self.body.kind(value), Kind::Int { .. }),
                _ => false,
            });
            self.resets = Some(assignments.filter_map(|(node, _)| self.reset_name(node)).collect());
        }
        self.resets.as_ref().is_some_and(|names| names.contains(name))
    }

    /// `amount` is added to `old`, giving `sum`. Returns the total as it is afterwards.
    pub(super) fn accumulate(
        &mut self,
        node: NodeId,
        old: Value<'a>,
        amount: Value<'a>,
        sum: Value<'a>,
    ) -> Value<'a> {
        let query = self.query;
        // What a Triton kernel loads from is a pointer, which has 64 bits.
        let is_pointer = self.dialect.is_dynamic && self.is_device && !old.trail.base.is_empty();
        if !old.is_scalar() || is_pointer {
            return sum;
        }
        let (step, mut trips) = (query.size(&amount), None::<Size<'a>>);
        let mut total = None;
        // An array's cell is added to for as long as the array lives.
        let is_cell = !self.is_device
            && matches!(*self.body.kind(node), Kind::Assign { target, .. } if matches!(self.body.kind(target), Kind::Index { .. }));
        let outlives_rounds = old.trail.is_stored || is_cell;
        for context in self.loops.iter().rev() {
            let carried = context.carried.get(old.name).filter(|_| !outlives_rounds);
            if carried.is_none() && (!outlives_rounds || context.resets.contains(old.name)) {
                break;
            }
            let all = query.product(trips.into_iter().chain([context.rounds.trips]));
            trips = Some(all);
            if let Some((carried, track)) = carried {
                let step = carried
                    .growth
                    .get()
                    .map_or(step, |earlier| query.term(Shape::Sum(earlier.step, step)));
                carried.growth.set(Some(Growth { step, trips: all }));
                total = Some((query.term(Shape::Carried(carried)), *track));
                if context.resets.contains(old.name) {
                    break;
                }
            }
        }
        if old.trail.is_stored {
            // On the host, each call starts from what the last one left, unless it has just set it.
            let is_set_back = self.is_set_back(old.name);
            let calls =
                (!is_set_back && !self.is_device).then(|| query.dimension(Origin::Calls, "", 0));
            let track = query.alloc(Track::new(Step::Total, self.salt));
            track.sink(if is_set_back { Sinks::RESET } else { Sinks::FIELD });
            total = Some((self.grown(step, query.product(trips.into_iter().chain(calls))), track));
        } else if let Some(trips) = trips.filter(|_| is_cell) {
            total =
                Some((self.grown(step, trips), query.alloc(Track::new(Step::Total, self.salt))));
        }
        let Some((mut size, track)) = total else { return sum };
        // A test of the total, before the addition, holds it near what it is tested against.
        let tested = [old, self.guarded(sum)].into_iter().filter_map(|it| it.size);
        for tested in tested {
            match (tested.form, tested.below.get()) {
                (Shape::Least(_, cap), _) | (_, Some(cap)) => size.keep_below(cap),
                _ => {}
            }
        }
        size = query.term(Shape::Named(old.name, size));
        if track.uses.get().sinks.has(Sinks::FIELD) && self.call.is_none() {
            self.notes.summed.entry(old.name).or_insert(size);
        }
        for made in self
            .notes
            .candidates
            .last()
            .filter(|it| {
                it.step == Step::Sum && sum.tracks().any(|own| std::ptr::eq(own, it.track))
            })
            .into_iter()
        {
            made.track.sink(Sinks::ABSORBED);
        }
        let mut after = Value { size: Some(size), name: old.name, ..sum };
        after.trail.is_total = true;
        after.trail.tracks = query.with_tracks(sum.trail.tracks, query.alloc_all(&[track]));
        self.waits_for_types |= old.trail.open.is_some() && old.decided.is_none();
        let takes_amounts_type =
            self.dialect.infers_from_use || (old.is_plain() && amount.library.is_some());
        let typed = match old.width {
            None if takes_amounts_type => amount,
            Some(_) if self.dialect.is_dynamic && self.is_device => sum,
            _ => old,
        };
        let exact = old
            .range
            .apply(BinaryOp::Add, amount.range)
            .meet(self.guarded(Value { range: Range::ANY, ..sum }).range);
        let mut result = after.typed_as(&typed);
        result.trail.is_stored = old.trail.is_stored;
        self.suspect_total(track, node, result, [old, amount], exact);
        after
    }

    pub(super) fn grown(&self, step: Size<'a>, trips: Size<'a>) -> Size<'a> {
        let carried = Carried {
            start: self.query.term(Shape::Constant(0)),
            growth: Some(Growth { step, trips }).into(),
        };
        self.query.term(Shape::Carried(self.query.alloc(carried)))
    }

    fn suspect_total(
        &mut self,
        track: &'a Track<'a>,
        node: NodeId,
        total: Value<'a>,
        operands: [Value<'a>; 2],
        exact: Range,
    ) {
        let can_wrap = |width: Width| {
            width.max() < Width::Float(64).max()
                && exact.high > width.max()
                && !(width.is_float() && self.is_device)
        };
        if total.width.is_some_and(can_wrap) {
            let narrowed = operands.iter().flat_map(Value::tracks);
            let narrowed = narrowed.filter(|it| matches!(it.step, Step::Narrowing | Step::Blank));
            narrowed.for_each(|narrowed| narrowed.note(|uses| uses.total = Some(track)));
            self.suspect_on(track, node, total, operands, exact);
        }
    }

    /// Every thread of a launch adds to the cell.
    pub(super) fn accumulate_across_threads(
        &mut self,
        node: NodeId,
        cell: Value<'a>,
        amount: Value<'a>,
    ) {
        let size =
            self.grown(self.query.size(&amount), self.query.dimension(Origin::Grid(0), "", 0));
        let total = Value { size: Some(self.query.term(Shape::Named(cell.name, size))), ..cell };
        let track = self.query.alloc(Track::new(Step::Total, self.salt));
        track.sink(Sinks::FIELD);
        self.suspect_total(track, node, total, [cell, amount], Range::ANY);
    }

    /// The sum of a collection's elements, in the type of `typed`.
    pub(super) fn fold_total(
        &mut self,
        node: NodeId,
        items: &Value<'a>,
        element: &Value<'a>,
        typed: Value<'a>,
    ) -> Value<'a> {
        let query = self.query;
        let size = self.grown(query.size(element), self.rounds_over(*items).trips);
        let track = query.alloc(Track::new(Step::Total, self.salt));
        let trail = Trail {
            is_total: true,
            tracks: query.alloc_all(&[track]),
            open: typed.trail.open,
            ..Trail::default()
        };
        let total =
            Value { size: Some(size), name: items.name, identity: 0, trail, ..typed }.unbounded();
        if !self.is_device {
            self.suspect_total(track, node, total, [*items, *element], Range::ANY);
        }
        total
    }

    /// `count *= extent`, in a loop over extents.
    pub(super) fn multiply_up(
        &mut self,
        node: NodeId,
        old: Value<'a>,
        amount: Value<'a>,
        product: Value<'a>,
    ) -> Value<'a> {
        let context =
            self.loops.last().filter(|it| !it.resets.contains(old.name) && !amount.is_constant());
        let Some(rounds) = context.map(|context| context.rounds) else { return product };
        let items = match (amount.size.map(|size| size.bare().form), rounds.trips.bare().form) {
            (Some(Shape::Dimension(it)), _) if matches!(it.origin, Origin::Measured(_)) => "shape",
            (Some(Shape::Dimension(it)), _) | (_, Shape::Dimension(it)) if !it.of.is_empty() => {
                it.of
            }
            _ => amount.name,
        };
        let size = Some(self.volume(&Value { name: items, ..Value::unknown() }, !rounds.is_whole));
        if let Some(made) =
            self.notes.candidates.last_mut().filter(|it| it.node.is_some_and(|it| it.1 == node))
        {
            made.result.size = size;
        }
        Value { size, ..product }
    }

    /// The product of a collection's elements, in the type of `typed`.
    pub(super) fn product_of_all(
        &mut self,
        node: NodeId,
        items: &Value<'a>,
        typed: Value<'a>,
    ) -> Value<'a> {
        let size = Some(self.volume(items, false));
        let product = Value { form: Form::Scalar, size, name: "", ..typed.blank() };
        match product.is_narrow() && !self.is_device {
            true => self.suspect(Step::Product, node, product, [*items; 2], Range::ANY),
            false => product,
        }
    }
}
