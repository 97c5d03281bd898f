//! What a variable is compared with: masks, guards and loop conditions tell what it runs over.

use rustc_hash::FxHashMap;

use super::GRID_LIMIT;
use super::size::{Basis, Size};
use super::value::{Bits, Source, Term, Value};
use super::walk::Walk;
use crate::ir::{BinaryOp, Body, Kind, NodeId, UnaryOp};
use crate::library::kernels::{self, Axis, Naming};
use crate::{Language, Span};

/// The largest bound that is evaluated ahead of its place, in bytes of source.
const LONGEST_BOUND: u32 = 80;
/// Thresholds at which a host switches between a kernel for small inputs and one for large ones.
const SMALL_PATH_LIMITS: std::ops::RangeInclusive<i128> = 256..=4096;
const INT32_MAX: f64 = i32::MAX as f64;

/// For each variable, the expressions that it is kept below, in source order.
pub(super) struct Bounds<'a>(FxHashMap<&'a str, Vec<(u32, NodeId)>>);

impl<'a> Bounds<'a> {
    pub fn new(body: &'a Body) -> Self {
        let mut bounds = Self(FxHashMap::default());
        for (id, node) in body.nodes() {
            match node.kind {
                Kind::Binary { op: BinaryOp::Lt | BinaryOp::Le, .. } => bounds.add(body, id, true),
                Kind::If { condition, then, .. } if leaves(body, then) => {
                    bounds.add(body, condition, false);
                }
                _ => {}
            }
        }
        bounds.0.values_mut().for_each(|list| list.sort_unstable());
        bounds
    }

    fn add(&mut self, body: &'a Body, condition: NodeId, holds: bool) {
        for_each_ordering(body, condition, holds, &mut |low, high| {
            let span = body.span(high);
            let is_plain = |id| !matches!(body.kind(id), Kind::Assign { .. } | Kind::Let { .. });
            if span.end - span.start <= LONGEST_BOUND && !body.any(high, &mut |id| !is_plain(id)) {
                self.add_summands(body, low, (span.start, high));
            }
        });
    }

    fn add_summands(&mut self, body: &'a Body, sum: NodeId, bound: (u32, NodeId)) {
        match body.kind(sum) {
            Kind::Path { name, .. } => self.0.entry(name).or_default().push(bound),
            Kind::Index { base, index } if matches!(body.kind(*index), Kind::Tuple(_)) => {
                self.add_summands(body, *base, bound);
            }
            Kind::Binary { op: BinaryOp::Add, left, right } => {
                self.add_summands(body, *left, bound);
                self.add_summands(body, *right, bound);
            }
            _ => {}
        }
    }

    fn nearest(&self, name: &str, position: u32, is_before: bool) -> Option<NodeId> {
        let list = self.0.get(name)?;
        let next = list.partition_point(|&(start, _)| start < position);
        Some(list.get(next.checked_sub(is_before.into())?)?.1)
    }
}

/// Visits each `low <= high` that follows when the condition holds, or fails.
fn for_each_ordering(body: &Body, id: NodeId, holds: bool, visit: &mut impl FnMut(NodeId, NodeId)) {
    match *body.kind(id) {
        Kind::Unary { op: UnaryOp::Not, operand } => {
            for_each_ordering(body, operand, !holds, visit)
        }
        Kind::Binary { op, left, right } => match (op, holds) {
            (BinaryOp::Lt | BinaryOp::Le, true) | (BinaryOp::Gt | BinaryOp::Ge, false) => {
                visit(left, right);
            }
            (BinaryOp::Gt | BinaryOp::Ge, true) => visit(right, left),
            (BinaryOp::Eq, true) | (BinaryOp::Ne, false) => visit(left, right),
            (BinaryOp::And, true) | (BinaryOp::Or, false) => {
                for_each_ordering(body, left, holds, visit);
                for_each_ordering(body, right, holds, visit);
            }
            _ => {}
        },
        _ => {}
    }
}

/// Whether control never gets past the statement.
pub(super) fn leaves(body: &Body, id: NodeId) -> bool {
    match body.kind(id) {
        Kind::Block { statements, value } => {
            value.or(statements.last().copied()).is_some_and(|last| leaves(body, last))
        }
        Kind::Return(_) | Kind::Break { .. } | Kind::Continue { .. } | Kind::Abort => true,
        _ => false,
    }
}

impl<'a> Walk<'a, '_> {
    /// The size of the bound on `name` that is nearest to a position.
    pub fn bound_of(
        &mut self,
        name: &str,
        value: Value<'a>,
        position: u32,
        is_before: bool,
    ) -> Option<Size> {
        let id = self.frame.bounds.nearest(name, position, is_before)?;
        let bound = self.eval(id);
        if let Kind::Path { name, .. } = self.frame.body.kind(id)
            && kernels::is_bare_count(name)
            && bound.size().basis <= Basis::Convention
        {
            value.suspects.iter().for_each(|&at| self.suspects[at].bare_bound = Some(bound.bits));
        }
        if bound.constant.is_some_and(|limit| limit < 2) || bound.whole.stride.is_some() {
            return None;
        }
        // Triton types an integer argument by its value, so only the others' types are limits.
        let is_limited = self.language() != Language::Python && bound.bits.narrow().is_some();
        match bound.size() {
            size if size.is_guess() => is_limited.then(|| value.size().at_most(INT32_MAX)),
            // The end of a segment is named after the segment, not after what it counts.
            size if bound.whole.source == Some(Source::Loaded) => {
                Some(size.resting_on(Basis::Convention))
            }
            // A C++ loop with a compile-time bound is unrolled over one tile.
            size if is_before && matches!(bound.bits, Bits::Weak) => Some(size.at_most(1024.0)),
            // A product can wrap by itself, but then the index is not the first thing to break.
            size if is_limited && bound.whole.is_scaled => {
                Some(Size { utmost: size.utmost, ..size.at_most(INT32_MAX) })
            }
            size if is_limited => Some(size.at_most(INT32_MAX)),
            size => Some(size),
        }
    }

    fn naming(&self, name: &'a str, is_index: bool) -> Option<Naming> {
        let mut known = self.namings.borrow_mut();
        *known
            .entry((name, is_index))
            .or_insert_with(|| kernels::naming(name, is_index, self.has_heads))
    }

    pub fn size_by_name(&self, name: &'a str, is_index: bool) -> Option<Size> {
        Some(Size::named(self.naming(name, is_index)?, &self.assumptions.scale))
    }

    /// What a value is once it has a name: its bound and its name may know more than its origin.
    pub fn refined(&mut self, value: Value<'a>, name: &'a str, span: Span) -> Value<'a> {
        let Some(source) = value.whole.source else { return self.named(value, name, span) };
        if source == Source::Loaded && kernels::is_count(name) {
            let whole = Term { is_loaded_count: true, ..Term::new(Size::UNKNOWN, None) };
            return self.named(Value { whole, terms: &[], ..value }, name, span);
        }
        if value.whole.stride.is_some() || value.base.is_some() && !value.terms.is_empty() {
            return value;
        }
        let own = value.size();
        let bound = self.bound_of(name, value, span.start, false);
        let by_name = || {
            let is_open = value.whole.is_position() && source != Source::Lane;
            let naming = self.naming(name, true).filter(|_| is_open)?;
            let size = Size::named(naming, &self.assumptions.scale);
            let is_telling = match naming {
                Naming::Ambiguous => false,
                Naming::Letters(..) => source != Source::Loop,
                Naming::Word(_) => source == Source::Loaded || !kernels::is_slot(name),
            };
            (is_telling && size.basis > own.basis).then_some(size)
        };
        let telling =
            bound.filter(|size| size.basis >= own.basis.min(Basis::Word) || source == Source::Lane);
        let size = match (telling, by_name()) {
            (Some(bound), Some(named)) if named.basis > bound.basis => named,
            (Some(size), _) | (None, Some(size)) => size,
            (None, None) => return value,
        };
        let size = if value.is_minor_id { size.at_most(GRID_LIMIT as f64) } else { size };
        for &position in value.suspects {
            let term = &mut self.suspects[position].term;
            if term.is_position() || term.stride.is_none() && size.usual < term.size.usual {
                term.size = size;
            }
        }
        let mut refined = value.resized(size);
        refined.whole.counts_tiles = false;
        refined
    }

    /// A count or a stride, as its name describes it where nothing better does.
    pub fn named(&self, mut value: Value<'a>, name: &'a str, span: Span) -> Value<'a> {
        if let Some(stride) = &mut value.whole.stride {
            // A helper's parameters must not reorder its kernel's strides.
            if stride.name.is_empty() || self.frame.depth == 0 {
                (stride.name, stride.declared) = (name, span.start);
            }
            return value;
        }
        let own = value.size().basis;
        if own >= Basis::Word {
            return value;
        }
        if kernels::is_stride(name) {
            let stride = self.stride_of(None, span).whole;
            return self.named(Value { whole: stride, ..value }, name, span);
        }
        let is_ambiguous = |size: &Size| size.axis.is_none() && value.size().axis.is_some();
        let size = self.size_by_name(name, false);
        size.filter(|size| size.basis > own && !is_ambiguous(size))
            .map_or(value, |size| value.resized(size))
    }

    /// Narrows the host's variables by a check that it has passed.
    pub fn assume(&mut self, condition: NodeId, holds: bool) {
        let body = self.frame.body;
        for_each_ordering(body, condition, holds, &mut |low, high| {
            if let Kind::Path { name, .. } = body.kind(low)
                && let Some(limit) = self.eval(high).constant.filter(|&limit| limit > 0)
                && let Some(&value) = self.frame.variables.get(name.as_str())
            {
                // A tight limit says more than any name can.
                let size = match limit <= GRID_LIMIT + 1 {
                    true => Size::exactly(limit.min(GRID_LIMIT) as f64),
                    false => value.size().at_most(limit as f64),
                };
                self.frame.set(name, value.resized(size));
            }
        });
    }

    /// Marks the launches that an `if` reaches only while some size is below a small constant.
    pub fn note_small_paths(&mut self, id: NodeId, first_launch: usize) {
        let body = self.frame.body;
        let Kind::If { condition, then, otherwise } = *body.kind(id) else { return };
        for (branch, holds) in [(Some(then), true), (otherwise, false)] {
            let mut is_small = false;
            for_each_ordering(body, self.flag_source(condition), holds, &mut |_, high| {
                is_small |= self
                    .eval(high)
                    .constant
                    .is_some_and(|limit| SMALL_PATH_LIMITS.contains(&limit));
            });
            match branch.map(|branch| body.span(branch)) {
                Some(span) if is_small => self.launches[first_launch..]
                    .iter_mut()
                    .filter(|launch| span.contains(launch.span))
                    .for_each(|launch| launch.is_small_path = true),
                None if is_small => {
                    self.is_small_path |= body
                        .any(then, &mut |id| matches!(body.kind(id), Kind::Return(_)))
                        && leaves(body, then)
                }
                _ => {}
            }
        }
    }

    /// The test that a flag was last set to, if the condition is such a flag.
    fn flag_source(&self, condition: NodeId) -> NodeId {
        const NODES_BACK: usize = 200;
        let body = self.frame.body;
        let Kind::Path { name, .. } = body.kind(condition) else { return condition };
        let before = body.nodes().rev().skip(body.len() - condition.index()).take(NODES_BACK);
        let mut assignments = before.filter_map(|(_, node)| match &node.kind {
            Kind::Assign { op: None, target, value } if body.kind(*target).path() == Some(name) => {
                Some(*value)
            }
            _ => None,
        });
        assignments.next().unwrap_or(condition)
    }

    /// Notes a comparison by which the host keeps a whole tensor within 32 bits.
    pub fn note_comparison(&mut self, [left, right]: [Value<'a>; 2]) {
        let is_limit =
            |value: Value| value.constant.is_some_and(|limit| (1 << 30..=1 << 32).contains(&limit));
        let is_total = |value: Value| {
            value.whole.is_scaled
                || value.whole.stride.is_some()
                || value.size().axis.is_none_or(|axis| axis == Axis::Elements)
        };
        self.checks_size |= is_limit(left) && is_total(right) || is_limit(right) && is_total(left);
    }
}
