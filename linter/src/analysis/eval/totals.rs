//! Totals: what is added up, in which type, and for how long.

use super::Evaluator;
use super::drafts::TotalDraft;
use crate::Language;
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::value::Value;
use crate::analysis::width::{Library, Width};
use crate::ir::{BinaryOp, Kind, NodeId, Pattern};
use crate::library::calls::PARAMETER_LISTS;
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

impl<'a> Evaluator<'_, 'a> {
    /// The name that a node declares, sets back or counts down.
    pub(super) fn reset_name(&self, node: NodeId) -> Option<&'a str> {
        match self.body.kind(node) {
            Kind::Let { pattern: Pattern::Bind { name, .. }, .. } => Some(name),
            Kind::Assign { op: None, target, value } => {
                self.written_name(*target).filter(|_| self.own_operand(*target, *value).is_none())
            }
            Kind::Assign { op: Some(BinaryOp::Rem | BinaryOp::BitAnd), target, .. } => {
                self.written_name(*target)
            }
            _ => None,
        }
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
        let (own, amount) = self.own_operand(target, value)?;
        let old = self.eval(target);
        (old.identity == self.value(own).identity)
            .then(|| self.accumulate(node, old, self.value(amount), self.value(value)))
    }

    /// JAX state is immutable, so a total grows as `count = state.count + n`.
    /// `field` is what the name is known to hold where the state's own type is not known.
    pub(super) fn note_carried_total(&mut self, sum: NodeId, name: &str, field: Option<Value<'a>>) {
        if let Some((own, amount)) = self.operand_named(name, sum)
            && matches!(self.body.kind(own), Kind::Field { .. })
            && let Some(old) = field
                .filter(|_| self.value(own).library.is_none())
                .or(field.is_none().then(|| self.value(own)))
            && old.library == Some(Library::Jax)
        {
            let old = Value {
                width: old.width,
                library: old.library,
                decided: old.decided,
                ..self.value(own)
            };
            self.accumulate(sum, old, self.value(amount), self.value(sum));
        }
    }

    fn is_reset(&mut self, name: &'a str) -> bool {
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
        let is_repeated = old.trail.is_stored || !self.loops.is_empty();
        if !is_repeated || !old.is_scalar() || self.is_reset(old.name) {
            return sum;
        }
        let is_guarded = self.guarded(sum).range != sum.range
            || [old, self.guarded(sum)].iter().any(|value| value.meaning == Some(Meaning::CAPPED));
        let meaning = self.total_meaning(&old, &amount).filter(|_| !is_guarded);
        let mut after = Value { meaning: meaning.or(sum.meaning), ..sum }.unbounded();
        after.trail.is_total = true;
        let Some(meaning) = meaning.filter(|_| !self.is_device) else { return after };
        self.drafts.waits_for_types |= old.trail.open.is_some() && old.decided.is_none();
        let takes_amounts_type = match self.language {
            Language::Rust => true,
            Language::Python => old.is_plain() && amount.library.is_some(),
            Language::Cpp => false,
        };
        let typed = if old.width.is_none() && takes_amounts_type && !old.trail.is_generic {
            amount
        } else {
            old
        };
        self.draft_total(node, Value { name: old.name, ..typed }, meaning, &amount);
        after
    }

    /// The sum of a collection's elements, in the type of `total`.
    pub(super) fn fold_total(
        &mut self,
        node: NodeId,
        items: &Value<'a>,
        element: &Value<'a>,
        total: Value<'a>,
    ) -> Value<'a> {
        self.loops.push(super::flow::LoopContext { items: items.name, resets: Default::default() });
        let name = if self.destination.is_empty() { items.name } else { self.destination };
        let meaning = self.total_meaning(&Value { name, ..Value::unknown() }, element);
        self.loops.pop();
        let mut total = Value {
            meaning: meaning.or(element.meaning.filter(|meaning| !meaning.is_id())),
            name,
            ..total
        }
        .unbounded();
        total.trail.is_total = true;
        if let Some(meaning) = meaning.filter(|_| !self.is_device) {
            self.draft_total(node, total, meaning, element);
        }
        total
    }

    pub(super) fn draft_total(
        &mut self,
        node: NodeId,
        total: Value<'a>,
        meaning: Meaning,
        amount: &Value<'a>,
    ) {
        if total.trail.is_generic
            || total
                .width
                .is_some_and(|width| width.max() < Width::I64.max() && !self.is_limit_tested(width))
        {
            if let Some(narrowing) = self.narrowing_of(amount) {
                narrowing.is_absorbed = true;
            }
            if let Some(narrowing) = self.narrowing_of(&total) {
                narrowing.is_absorbed = true;
            }
            self.drafts.totals.push(TotalDraft {
                span: self.body.span(node),
                total,
                meaning,
                is_by_constant: amount.is_constant(),
            });
        }
    }

    pub(super) fn runs_over_dataset(&self) -> bool {
        self.loops.iter().any(|context| {
            mentions(context.items, "dataset dataloader loader corpus shards files documents docs")
        })
    }

    /// What the total comes to count, judged from the amount, the total's name and its lifetime.
    pub(super) fn total_meaning(
        &mut self,
        total: &Value<'a>,
        amount: &Value<'a>,
    ) -> Option<Meaning> {
        let wording = Wording::of(total.name);
        let by_name = self.query.name_meaning(total.name).filter(|meaning| !meaning.is_id());
        if by_name
            .is_some_and(|meaning| !meaning.is_guess() && !meaning.is_size() && !meaning.is_count())
        {
            return None;
        }

        let is_lasting =
            !wording.is_per_batch() && (total.trail.is_stored || self.runs_over_dataset());
        // Short pieces add up to a whole, but a total in megabytes stays in megabytes.
        let over_time = |meaning: Meaning| match meaning.quantity {
            Quantity::BatchTokens if is_lasting => {
                Meaning { quantity: Quantity::Tokens, ..meaning.lasting() }
            }
            _ => Meaning {
                is_lasting: meaning.is_lasting || is_lasting,
                halvings: if meaning.basis == Basis::Name { meaning.halvings } else { 0 },
                ..meaning
            },
        };
        let is_float = total.width.or(amount.width).is_some_and(Width::is_float);
        if amount.is_constant() {
            let is_word_count = total.trail.is_stored
                && self
                    .loops
                    .last()
                    .is_some_and(|context| Wording::of(context.items).is_word_or_token());
            let stops_early = total.width.is_some_and(|width| width.bits() <= 16)
                && wording.is_count()
                && is_lasting;
            return match by_name.filter(|meaning| meaning.is_count() && !meaning.is_guess()) {
                // One at a time, only a count that is said to span the run gets far.
                Some(meaning) if meaning.is_lasting && is_lasting => Some(meaning),
                Some(meaning) => Some(over_time(meaning).at_most(if stops_early {
                    Basis::Name
                } else {
                    Basis::Guess
                })),
                None if is_word_count => {
                    Some(Meaning::new(Quantity::Tokens, Basis::Name).lasting())
                }
                None if stops_early || (is_float && wording.is_tally() && is_lasting) => Some(
                    Meaning::new(
                        Quantity::Steps,
                        if is_float && stops_early { Basis::Name } else { Basis::Guess },
                    )
                    .lasting(),
                ),
                None => None,
            };
        }
        let by_amount = amount.meaning.filter(|meaning| !meaning.is_id());
        let is_slight = by_amount.is_some_and(Meaning::is_small)
            || (amount.range.high <= 255 && by_name.is_none_or(Meaning::is_guess));
        if is_slight && by_name.is_none_or(|meaning| !meaning.is_lasting) {
            return None;
        }
        let candidates = [by_amount, by_name]
            .into_iter()
            .flatten()
            .filter(|meaning| meaning.is_size() || meaning.is_count());
        let was_wide = self
            .narrowing_of(amount)
            .is_some_and(|draft| draft.from.width.is_some_and(Width::is_wide));
        let best = candidates.rev().max_by_key(|meaning| {
            (!meaning.is_guess(), over_time(*meaning).is_large(), meaning.is_lasting, meaning.basis)
        });
        let of_lengths = by_amount
            .filter(|_| was_wide && is_lasting)
            .map(|_| Meaning::new(Quantity::Elements, Basis::Guess));
        let best = best.or(of_lengths)?;
        let is_every_parameter = best.quantity == Quantity::Elements
            && self.loops.iter().any(|context| PARAMETER_LISTS.contains(&context.items));
        // A stored size that grows by lengths which had to be narrowed for it.
        let is_stored_size =
            (is_lasting || wording.is_position()) && was_wide && best.quantity == Quantity::Bytes;
        let is_backed = is_every_parameter
            || is_stored_size
            || (wording.is_tally() && is_lasting && (is_float || was_wide));
        let best = if is_backed { best.at_least(Basis::Name) } else { best };
        // A float that adds up anything but a count is a measurement.
        let is_measurement = is_float
            && !is_backed
            && by_amount.is_none_or(Meaning::is_guess)
            && by_name.is_none_or(Meaning::is_guess);
        (!is_measurement).then(|| over_time(best))
    }
}
