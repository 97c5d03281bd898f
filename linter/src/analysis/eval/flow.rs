//! Branches, loops, closures and the ways out of them.

use rustc_hash::FxHashSet;

use super::Evaluator;
use super::state::{Changes, Slot};
use crate::Language;
use crate::analysis::meaning::Basis;
use crate::analysis::range::Range;
use crate::analysis::value::{DecidedBy, Form, Trail, Value, identify};
use crate::ir::{Arm, BinaryOp, Kind, NodeId, Pattern};

pub(super) struct LoopContext<'a> {
    /// The name of what it runs over.
    pub items: &'a str,
    /// Names that it declares, sets back or counts down.
    pub resets: FxHashSet<&'a str>,
}

/// How a branch ended.
struct Outcome<'a> {
    changes: Changes<'a>,
    value: Value<'a>,
    is_unreachable: bool,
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
            Kind::Closure { .. } => return self.closure(node, &[], None),
            Kind::Collect(inner) => {
                let outer = self.returns.take();
                self.closures += 1;
                self.eval(*inner);
                self.closures -= 1;
                let element = std::mem::replace(&mut self.returns, outer);
                let name = match body.kind(*inner) {
                    Kind::ForEach { items, .. } => self.value(*items).name,
                    _ => "",
                };
                return Value {
                    name,
                    ..self.query.sequence(element.unwrap_or_else(Value::unknown))
                };
            }
            Kind::Variants(branches) => {
                let outcomes = branches
                    .iter()
                    .map(|branch| self.branch(|this| this.statements(*branch)))
                    .collect();
                self.merge(outcomes);
            }
            Kind::Try { body, handlers } => {
                let outcomes = [body]
                    .into_iter()
                    .chain(handlers)
                    .map(|part| self.branch(|this| this.eval(*part)))
                    .collect();
                self.merge(outcomes);
            }
            Kind::Loop { condition, step, body, tests_last, .. } => {
                self.repeat(node, "", |this| {
                    condition.filter(|_| !tests_last).inspect(|condition| this.require(*condition));
                    this.eval(*body);
                    step.iter()
                        .chain(condition.iter().filter(|_| *tests_last))
                        .for_each(|last| _ = this.eval(*last));
                    Value::unknown()
                });
            }
            Kind::ForEach { pattern, items, body, .. } => {
                let items = self.eval(*items);
                self.repeat(*body, items.name, |this| {
                    let element = Value {
                        identity: identify(node),
                        definition: Some(node),
                        ..this.iterated(items)
                    };
                    this.bind(pattern, element);
                    this.eval(*body)
                });
            }
            Kind::Assert(condition) => self.require(*condition),
            Kind::Yield(value) | Kind::Return(value) => {
                if let Some(value) = value {
                    let result = self.eval(*value);
                    self.give_back(result, *value);
                }
                self.is_unreachable |= matches!(body.kind(node), Kind::Return(_));
            }
            kind => {
                kind.for_each_child(|child| _ = self.eval(child));
                self.is_unreachable |=
                    matches!(kind, Kind::Break { .. } | Kind::Continue { .. } | Kind::Abort);
            }
        }
        Value::unknown()
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.state.open_block();
        let result = work(self);
        self.state.close_block(block);
        result
    }

    fn statements(&mut self, block: NodeId) -> Value<'a> {
        let Kind::Block { statements, value } = self.body.kind(block) else {
            return self.eval(block);
        };
        let destination = std::mem::take(&mut self.destination);
        statements.iter().for_each(|statement| _ = self.eval(*statement));
        self.destination = destination;
        value.map_or_else(Value::unknown, |value| self.eval(value))
    }

    fn branch(&mut self, work: impl FnOnce(&mut Self) -> Value<'a>) -> Outcome<'a> {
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

    /// Goes on from the branches that come back.
    fn merge(&mut self, mut outcomes: Vec<Outcome<'a>>) -> Value<'a> {
        outcomes.retain(|outcome| !outcome.is_unreachable);
        self.is_unreachable |= outcomes.is_empty();
        let query = self.query;
        if !query.effort.spend(outcomes.iter().map(|outcome| outcome.changes.len()).sum()) {
            return Value::unknown();
        }
        // Each slot's joined value, and in how many branches it changed.
        let mut merged = rustc_hash::FxHashMap::<Slot, (Option<Value>, usize)>::default();
        let join =
            |slot: Slot, first: Option<Value<'a>>, second: Option<Value<'a>>| match (first, second)
            {
                (Some(first), Some(second)) if matches!(slot, Slot::Bound(_)) => Some(Value {
                    meaning: first.meaning.and(second.meaning),
                    ..query.join(first, second)
                }),
                (Some(first), Some(second)) => Some(query.join(first, second)),
                _ if matches!(slot, Slot::Variable(_)) => first.or(second),
                _ => None,
            };
        for (slot, value) in outcomes.iter().flat_map(|outcome| &outcome.changes) {
            merged
                .entry(*slot)
                .and_modify(|(all, count)| (*all, *count) = (join(*slot, *all, *value), *count + 1))
                .or_insert((*value, 1));
        }
        for (slot, (value, count)) in merged {
            let before = self.state.get(slot);
            if value.is_some() || before.is_some() {
                self.state.set(
                    slot,
                    if count < outcomes.len() { join(slot, value, before) } else { value },
                );
            }
        }
        outcomes
            .iter()
            .map(|outcome| outcome.value)
            .reduce(|all, value| query.join(all, value))
            .unwrap_or_else(Value::unknown)
    }

    fn choose(&mut self, condition: NodeId, then: NodeId, otherwise: Option<NodeId>) -> Value<'a> {
        let test = self.test(condition);
        let known = test.range.constant().filter(|_| matches!(test.form, Form::Truth));
        let outcomes = [(true, Some(then)), (false, otherwise)].map(|(truth, branch)| {
            self.branch(|this| {
                this.assume(condition, truth);
                let value = branch.map_or_else(Value::unknown, |branch| this.eval(branch));
                this.is_unreachable |= known == Some(i128::from(!truth));
                value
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
        if self.language != Language::Rust
            && !arms.iter().any(|arm| matches!(arm.pattern, Pattern::Wildcard))
        {
            outcomes.push(self.branch(|_| Value::unknown()));
        }
        self.merge(outcomes)
    }

    /// Runs a loop's body once, for any round: what the loop assigns may be anything of its type.
    fn repeat(
        &mut self,
        extent: NodeId,
        items: &'a str,
        round: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let (body, mut resets) = (self.body, FxHashSet::default());
        body.any(extent, &mut |node| {
            resets.extend(self.reset_name(node));
            if let Kind::Assign { target, op, .. } = body.kind(node) {
                self.forget(*target, *op == Some(BinaryOp::Add), extent);
            }
            !self.query.effort.spend(1)
        });
        self.loops.push(LoopContext { items, resets });
        let mut outcome = self.branch(|this| this.scoped(round));
        self.loops.pop();
        outcome.is_unreachable = false;
        let (value, skipped) = (outcome.value, self.branch(|_| Value::unknown()));
        self.merge(vec![outcome, skipped]);
        value
    }

    fn forget(&mut self, target: NodeId, only_grows: bool, extent: NodeId) {
        match self.body.kind(target) {
            Kind::Path { name, .. } => {
                if let Some(before) = self.state.get(Slot::Variable(name)) {
                    let floor =
                        if only_grows { Range::at_least(before.range.low) } else { Range::ANY };
                    let range = before.unbounded().range.meet(floor);
                    let after = Value {
                        range,
                        identity: identify((extent, name)),
                        definition: None,
                        ..before
                    };
                    self.state.set(Slot::Variable(name), Some(after));
                }
            }
            Kind::Field { base, name, .. } => {
                if let Kind::Path { name: base, .. } = self.body.kind(*base)
                    && let Some(base) = self.state.get(Slot::Variable(base))
                {
                    self.state.set(Slot::Member(identify((base.identity, name.as_str()))), None);
                }
            }
            Kind::Tuple(parts) => parts.iter().for_each(|part| self.forget(*part, false, extent)),
            _ => {}
        }
    }

    /// Runs a closure on these arguments, in a loop if it is given `items`, and returns its result.
    pub(super) fn closure(
        &mut self,
        node: NodeId,
        args: &[Value<'a>],
        items: Option<&'a str>,
    ) -> Value<'a> {
        let Kind::Closure { params, body } = self.body.kind(node) else { return Value::unknown() };
        let (outer, destination) = (self.returns.take(), std::mem::take(&mut self.destination));
        self.closures += 1;
        let run = |this: &mut Self| {
            for (at, (pattern, ty)) in params.iter().enumerate() {
                let arg = Value {
                    identity: identify((node, at)),
                    ..args.get(at).copied().unwrap_or_else(Value::unknown)
                };
                let declared = ty
                    .as_ref()
                    .map(|ty| this.declared(ty, DecidedBy::Parameter, ""))
                    .filter(Value::is_typed);
                this.bind(
                    pattern,
                    declared.map_or(arg, |declared| Value { identity: arg.identity, ..declared }),
                );
            }
            this.eval(*body)
        };
        let last = match items {
            Some(items) => self.repeat(*body, items, run),
            None => self.aside(|this| this.scoped(run)),
        };
        self.closures -= 1;
        self.destination = destination;
        let result = std::mem::replace(&mut self.returns, outer)
            .map_or(last, |returned| self.query.join(returned, last));
        if items.is_some() || !args.is_empty() { result } else { Value::of(Form::Closure(node)) }
    }

    /// The numbers from `start` up to `end`.
    pub(super) fn counting(
        &mut self,
        start: Option<Value<'a>>,
        end: Option<Value<'a>>,
        inclusive: bool,
    ) -> Value<'a> {
        let (first, last) =
            (start.unwrap_or_else(|| Value::constant(0)), end.unwrap_or_else(Value::unknown));
        [first, last].iter().for_each(|bound| self.use_as_size(bound));
        let high = last.range.high.saturating_sub(i128::from(!inclusive)).max(first.range.low);
        let trail = Trail { narrowing: first.trail.narrowing, ..Trail::default() };
        let element = Value {
            trail,
            width: last.width.or(first.width),
            range: Range::new(first.range.low, high),
            meaning: last.meaning.map(|meaning| {
                if meaning.is_large() { meaning.at_most(Basis::Guess) } else { meaning }
            }),
            ..Value::plain()
        };
        self.query.sequence(element)
    }
}
