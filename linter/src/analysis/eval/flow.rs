//! Branches, closures and the ways out of them.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Evaluator;
use super::state::{Changes, Held, Slot};
use crate::analysis::value::{DecidedBy, Form, Value};
use crate::domain::Doubt;
use crate::ir::{Arm, Kind, NodeId, Pattern};

/// How a branch ended.
pub(super) struct Outcome<'a> {
    pub changes: Changes<'a>,
    pub value: Value<'a>,
    pub is_unreachable: bool,
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn control(&mut self, node: NodeId) -> Value<'a> {
        let body = self.body;
        match body.kind(node) {
            Kind::Block { .. } => return self.scoped(|this| this.statements(node)),
            Kind::If { condition, then, otherwise } => {
                return self.scoped(|this| this.choose(*condition, *then, *otherwise));
            }
            Kind::Match { value, arms } => return self.match_arms(*value, arms),
            Kind::Closure { .. } => {
                self.closure(node, &[], None);
                return Value::of(Form::Closure(body, node));
            }
            Kind::Collect(inner) => return self.comprehension(*inner),
            Kind::Variants(branches) => {
                let each = branches.iter().map(|it| self.branch(|this| this.statements(*it)));
                let outcomes = each.collect();
                self.merge(outcomes);
            }
            Kind::Try { body, handlers } => {
                let parts = [body].into_iter().chain(handlers);
                let outcomes = parts.map(|part| self.branch(|this| this.eval(*part))).collect();
                self.merge(outcomes);
            }
            Kind::Loop { .. } => self.conditional_loop(node),
            Kind::ForEach { pattern, items, body, .. } => {
                self.for_each(node, pattern, *items, *body)
            }
            Kind::Assert(condition) => self.require(*condition),
            Kind::Yield(value) | Kind::Return(value) => {
                if let Some(value) = value {
                    let result = self.eval(*value);
                    self.give_back(result, *value);
                }
                let is_return = matches!(body.kind(node), Kind::Return(_));
                let is_last = body.span(node).end + 4 >= body.span(body.root()).end;
                self.has_returned_early |= is_return && !is_last && self.closures == 0;
                self.is_unreachable |= is_return;
            }
            kind => {
                kind.for_each_child(|child| _ = self.eval(child));
                if let Kind::Asm { outputs, .. } = kind {
                    outputs.iter().for_each(|output| self.forget(*output, node));
                }
                self.is_unreachable |=
                    matches!(kind, Kind::Break { .. } | Kind::Continue { .. } | Kind::Abort);
            }
        }
        Value::unknown()
    }

    fn comprehension(&mut self, inner: NodeId) -> Value<'a> {
        let outer = self.returns.take();
        self.closures += 1;
        self.eval(inner);
        self.closures -= 1;
        let element = std::mem::replace(&mut self.returns, outer).unwrap_or_else(Value::unknown);
        let all = self.query.sequence(element);
        let Kind::ForEach { items, .. } = self.body.kind(inner) else { return all };
        Value { axes: self.length_as_axis(self.value(*items)), ..all }
    }

    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.state.open_block();
        let result = work(self);
        self.state.close_block(block);
        result
    }

    pub(super) fn statements(&mut self, block: NodeId) -> Value<'a> {
        let Kind::Block { statements, value } = self.body.kind(block) else {
            return self.eval(block);
        };
        for statement in statements {
            // What follows a certain return does not run for this caller.
            if self.is_unreachable && self.depth > 0 {
                return Value::unknown();
            }
            self.eval(*statement);
        }
        value.map_or_else(Value::unknown, |value| self.eval(value))
    }

    pub(super) fn branch(&mut self, work: impl FnOnce(&mut Self) -> Value<'a>) -> Outcome<'a> {
        let (mark, before) = (self.state.mark(), std::mem::take(&mut self.is_unreachable));
        let value = work(self);
        Outcome {
            changes: self.state.rewind(mark),
            value,
            is_unreachable: std::mem::replace(&mut self.is_unreachable, before),
        }
    }

    /// Runs code that leaves no trace, such as the `else` of a `let`.
    pub(super) fn aside(&mut self, work: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        self.branch(work).value
    }

    pub(super) fn join(&self, first: Value<'a>, second: Value<'a>) -> Value<'a> {
        let is_by_size = self.has_ordered || self.is_device;
        self.query.join_as(first, second, if is_by_size { Doubt::Dispatch } else { Doubt::Choice })
    }

    /// Goes on from the branches that come back.
    pub(super) fn merge(&mut self, mut outcomes: Vec<Outcome<'a>>) -> Value<'a> {
        outcomes.retain(|outcome| !outcome.is_unreachable);
        self.is_unreachable |= outcomes.is_empty();
        let changes = outcomes.iter().map(|outcome| outcome.changes.len()).sum();
        if !self.spend(changes) {
            return Value::unknown();
        }
        // Each slot's joined value, and in how many branches it changed.
        let mut merged = FxHashMap::<Slot, (Option<Held>, usize)>::with_capacity_and_hasher(
            changes,
            FxBuildHasher,
        );
        for (slot, value) in outcomes.iter().flat_map(|outcome| &outcome.changes) {
            merged
                .entry(*slot)
                .and_modify(|(all, count)| {
                    (*all, *count) = (self.join_slot(*slot, *all, *value), *count + 1)
                })
                .or_insert((*value, 1));
        }
        for (slot, (value, count)) in merged {
            let before = self.state.held(slot);
            let is_undecided = slot == Slot::Flags && outcomes.len() > 1;
            if !is_undecided && (value.is_some() || before.is_some()) {
                let is_partial = count < outcomes.len();
                let after = if is_partial { self.join_slot(slot, value, before) } else { value };
                self.state.set_held(slot, after);
            }
        }
        let values = outcomes.iter().map(|outcome| outcome.value);
        if let Some(typed) = values.clone().find(|it| it.width.is_some()) {
            values.clone().for_each(|it| self.infer(&it, &typed));
        }
        values.reduce(|all, value| self.join(all, value)).unwrap_or_else(Value::unknown)
    }

    fn join_slot(&mut self, slot: Slot, first: Option<Held>, second: Option<Held>) -> Option<Held> {
        let (Some(first), Some(second)) = (first, second) else {
            return first.or(second).filter(|_| matches!(slot, Slot::Variable(..)));
        };
        let (first, second) = (self.state.value(first), self.state.value(second));
        let joined = match slot {
            Slot::Bound(_) => Value {
                range: first.range.hull(second.range),
                size: first.size.and(second.size),
                ..first
            },
            _ => self.join(first, second),
        };
        Some(self.state.hold(joined))
    }

    fn choose(&mut self, condition: NodeId, then: NodeId, otherwise: Option<NodeId>) -> Value<'a> {
        let test = self.eval(condition);
        let known = test.range.constant().filter(|_| matches!(test.form, Form::Truth));
        let outcomes = [(true, Some(then)), (false, otherwise)].map(|(truth, branch)| {
            self.branch(|this| {
                this.is_unreachable = known == Some(i128::from(!truth));
                if this.is_unreachable && !this.is_charged {
                    return Value::unknown();
                }
                this.assume(condition, truth);
                branch.map_or_else(Value::unknown, |branch| this.eval(branch))
            })
        });
        self.merge(outcomes.into())
    }

    fn match_arms(&mut self, subject: NodeId, arms: &'a [Arm]) -> Value<'a> {
        let subject = self.eval(subject);
        let arm = |this: &mut Self, arm: &'a Arm| {
            this.bind(&arm.pattern, subject);
            arm.guard.inspect(|guard| this.require(*guard));
            this.eval(arm.body)
        };
        let mut outcomes: Vec<_> = arms
            .iter()
            .map(|each| self.branch(|this| this.scoped(|this| arm(this, each))))
            .collect();
        let has_default = arms.iter().any(|arm| matches!(arm.pattern, Pattern::Wildcard));
        if !self.dialect.matches_exhaustively && !has_default {
            outcomes.push(self.branch(|_| Value::unknown()));
        }
        self.merge(outcomes)
    }

    /// Runs a closure on these arguments, in a loop if it is given `items`, and returns its result.
    pub(super) fn closure(
        &mut self,
        node: NodeId,
        args: &[Value<'a>],
        items: Option<Value<'a>>,
    ) -> Value<'a> {
        let Kind::Closure { params, body } = self.body.kind(node) else { return Value::unknown() };
        let outer = self.returns.take();
        self.closures += 1;
        let run = |this: &mut Self| {
            for (at, (pattern, ty)) in params.iter().enumerate() {
                let mut arg = args.get(at).map_or_else(Value::unknown, |arg| arg.handed_over());
                if arg.identity == 0 || items.is_some() {
                    arg.identity = this.identity((node, at));
                }
                let declared = ty.as_ref().map(|ty| this.declared(ty, DecidedBy::Parameter, ""));
                this.bind(
                    pattern,
                    declared.map_or(arg, |declared| this.pass_quietly(arg, declared)),
                );
            }
            this.eval(*body)
        };
        let last = match items {
            Some(items) => self.repeat(*body, self.rounds_over(items), run),
            None => {
                // It may run at any later time, so what it assigns is anything from here on.
                self.forget_assigned(*body);
                self.aside(|this| this.scoped(run))
            }
        };
        self.closures -= 1;
        std::mem::replace(&mut self.returns, outer)
            .map_or(last, |returned| self.join(returned, last))
    }
}
