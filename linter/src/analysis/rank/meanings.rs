//! The sites of the rules about meaning: unsigned wraps, idle widenings and budgets.

use super::Sizer;
use crate::Span;
use crate::analysis::Facts;
use crate::analysis::callers::Callers;
use crate::analysis::eval::{Addition, Analysis, UnsignedStep};
use crate::analysis::sites::{Budget, IdleWideningKind, Wrap, WrapKind};
use crate::analysis::value::{DecidedBy, Value};
use crate::domain::measure::{Basis, Extent};
use crate::domain::size::{Shape, Size};
use crate::domain::{Measure, Width};
use crate::ir::{BinaryOp, Body, Kind, Pattern};
use crate::library::memory::{Memory, is_unified_memory};
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

impl<'a> Facts<'a> {
    pub fn wraps(&self) -> Vec<Wrap> {
        let (sizer, callers, mut sites) = (self.sizer(), Callers::new(&self.query), Vec::new());
        for function in &self.functions {
            for step in &function.notes.wraps {
                let (Value { width, library, decided, .. }, [left, right]) =
                    (step.unsigned, step.operands);
                let is_guarded = step.kind == WrapKind::Difference
                    && (function.notes.compared.contains(&(left.name, right.name))
                        || right.size.is_some_and(|it| is_clamped_to(it, left.name)));
                if let Some(is_sure) =
                    self.is_sure_wrap(&sizer, function, step).filter(|_| !is_guarded)
                {
                    let storage = self.storage(width.unwrap_or(Width::U32), library, decided);
                    sites.push(Wrap {
                        span: step.span,
                        kind: step.kind,
                        storage,
                        is_doubtful: !is_sure || callers.is_aside(),
                    });
                }
            }
        }
        sites.sort_by_key(|it| (it.span, it.is_doubtful));
        sites.dedup_by_key(|it| it.span);
        sites
    }

    /// `None` if it is of no size, count or id.
    fn is_sure_wrap(
        &self,
        sizer: &Sizer<'_, 'a>,
        function: &Analysis<'a>,
        step: &UnsignedStep<'a>,
    ) -> Option<bool> {
        let ([left, right], is_array) = (&step.operands, self.query.dialect.is_dynamic);
        let lead = |value: &Value<'a>| sizer.estimate(self.query.size(value)).only().copied();
        let size = |value: &Value<'a>| {
            lead(value).filter(|it| it.basis > Basis::Nothing && !it.measure.is_id()).filter(|it| {
                it.measure.extent() >= Extent::User
                    || matches!(it.measure, Measure::Length | Measure::ItemBytes)
            })
        };
        match step.kind {
            WrapKind::MixedWithSigned => Some(true),
            // NumPy 2 refuses a negative factor, whatever the array holds. Packing wraps on purpose.
            // In C, negating a negative number's bits gives its magnitude.
            WrapKind::Negation if right.range.high < 0 => {
                is_array.then(|| !shifts_left(function.body))
            }
            // In C, the negation of a size is also how alignment padding is worked out.
            WrapKind::Negation => size(left).map(|_| is_array),
            // In Rust and C, -1 as an unsigned number is the usual way to write all ones.
            WrapKind::Sentinel(sentinel) => {
                let is_id =
                    |name: &&str| Wording::of(name).count().is_some_and(|it| it.measure.is_id());
                let is_id = [step.unsigned.name, step.destination].iter().any(is_id);
                let is_cast = step.unsigned.decided.is_some_and(|it| it.by == DecidedBy::Cast);
                let is_all_ones = sentinel == -1 && (!is_id || (is_cast && left.is_constant()));
                (is_array || is_id).then_some(!is_all_ones)
            }
            // A limit that the function is handed, less an amount that nothing ties to it.
            WrapKind::Difference => {
                let named = size(&Value { size: None, ..*right });
                named.or_else(|| size(right)).filter(|_| !left.is_constant())?;
                let is_room = Wording::of(left.name).is_limit()
                    && !Wording::of(right.name).is_limit()
                    && !mentions(right.name, "min base");
                let is_supply = size(left).is_some()
                    && (is_array || mentions(left.name, "free available total"));
                let is_given =
                    (left.trail.is_parameter || left.trail.is_stored) && !right.trail.is_stored;
                // A maximum less one of its members is padding. Only a new limit can be switched off.
                let is_new_limit = || {
                    let name = destination(function, step.span);
                    Wording::of(name).is_limit() || mentions(name, "room remaining left available")
                };
                (is_room || is_supply).then(|| {
                    is_room
                        && is_given
                        && named.is_some()
                        && is_new_limit()
                        && !is_bookkeeping(function.body, step.span)
                })
            }
        }
    }

    /// Widenings that do nothing.
    pub fn idle_widenings(&self) -> Vec<(Span, IdleWideningKind)> {
        let mut sites: Vec<_> =
            self.functions.iter().flat_map(|it| &it.notes.idle_widenings).copied().collect();
        // A file that turns x64 on, or asks whether it is, knows of the matter.
        if self.query.text.contains("enable_x64") {
            sites.retain(|(_, kind)| *kind != IdleWideningKind::JaxWithoutX64);
        }
        sites.sort_unstable();
        sites.dedup();
        sites
    }

    pub fn budgets(&self) -> Vec<Budget> {
        self.functions.iter().flat_map(|it| &it.notes.additions).filter_map(budget).collect()
    }
}

/// Whether the size is the least of several, of which one has this name.
fn is_clamped_to(size: Size, limit: &str) -> bool {
    let is_limit = |it: Size| matches!(it.form, Shape::Named(name, _) if name == limit);
    match size.form {
        Shape::Named(_, inner) => is_clamped_to(inner, limit),
        Shape::Least(first, second) => is_limit(first) || is_limit(second),
        _ => false,
    }
}

/// Whether the difference counts a limit down, or is between two parts of the function's own object.
/// Other code keeps those in order.
fn is_bookkeeping(body: &Body, span: Span) -> bool {
    let is_own = |side| body.any(side, &mut |part| body.kind(part).path() == Some("self"));
    body.nodes().filter(|(_, node)| node.span == span).any(|(_, node)| match node.kind {
        Kind::Assign { .. } => true,
        Kind::Binary { left, right, .. } => is_own(left) && is_own(right),
        _ => false,
    })
}

fn shifts_left(body: &Body) -> bool {
    body.nodes().any(|(_, node)| matches!(node.kind, Kind::Binary { op: BinaryOp::Shl, .. }))
}

/// The name of the variable, the field or else the function that the expression here goes into.
fn destination<'a>(function: &Analysis<'a>, span: Span) -> &'a str {
    let body = function.body;
    let mut around = body.nodes().filter(|(_, node)| node.span.contains(span));
    let name = around.find_map(|(_, node)| match &node.kind {
        Kind::Let { pattern: Pattern::Bind { name, .. }, .. } => Some(name.as_str()),
        Kind::Assign { target, .. } => Some(body.kind(*target).name().unwrap_or("")),
        Kind::Construct { fields, .. } => {
            fields.iter().find(|it| body.span(it.value).contains(span))?.name.as_deref()
        }
        Kind::ForEach { .. } | Kind::Loop { .. } | Kind::Index { .. } | Kind::Range { .. } => {
            Some("")
        }
        _ => None,
    });
    name.unwrap_or(&function.function.item.name)
}

fn budget(addition: &Addition) -> Option<Budget> {
    use Memory::{Borrowed, Dedicated, Local, NonLocal};
    let [left, right] = addition.terms;
    let borrowed = match (memory(left, 8)?, memory(right, 8)?) {
        ((Dedicated, _), (Borrowed, name)) | ((Dedicated | Local, _), (NonLocal, name)) => name,
        ((Borrowed, name), (Dedicated, _)) | ((NonLocal, name), (Dedicated | Local, _)) => name,
        _ => return None,
    };
    let mut flags = std::iter::successors(addition.flags, |flag| match flag.form {
        Shape::Named(_, rest) => Some(rest),
        _ => None,
    });
    let is_unified =
        flags.any(|flag| matches!(flag.form, Shape::Named(name, _) if is_unified_memory(name)));
    (!is_unified).then(|| Budget { span: addition.span, borrowed: borrowed.into() })
}

/// Which memory a size belongs to, and the name that says so.
fn memory<'a>(size: Size<'a>, depth: u8) -> Option<(Memory, &'a str)> {
    let within = |part| memory(part, depth.checked_sub(1)?);
    match size.form {
        Shape::Named(name, inner) | Shape::Element(name, inner) => {
            Memory::named(name).map(|memory| (memory, name)).or_else(|| within(inner))
        }
        Shape::Sum(left, right)
        | Shape::Either(left, right)
        | Shape::Least(left, right)
        | Shape::Product(left, right) => within(left).or_else(|| within(right)),
        Shape::Difference(first, _) | Shape::Quotient(first, _) => within(first),
        _ => None,
    }
}
