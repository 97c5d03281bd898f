//! Follows a widened value through C++ or Triton, where arithmetic takes the wider type by itself.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Tree, is_comparison};
use crate::analysis::value::Form;
use crate::domain::Width;
use crate::ir::{BinaryOp, Kind, NodeId, UnaryOp};

/// How many calls deep a value is followed.
pub(super) const MAX_DEPTH: u8 = 3;

/// How much rests on a value's new type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    /// Its type may differ from before, if only as `long long` does from `long`.
    Changed,
    /// It is wide, but would still fit its old type.
    Wide,
    /// It holds what did not fit, so nothing may narrow it.
    Needed,
}

/// A plan of edits in one function, and all that they make wide.
#[derive(Clone)]
pub(super) struct Spread<'t, 'a> {
    pub tree: &'t Tree<'t, 'a>,
    /// The names of what the function adds offsets to.
    pub pointers: &'t FxHashSet<&'a str>,
    /// What it casts to.
    pub wide: Width,
    /// How many calls deep the function is.
    pub depth: u8,
    pub casts: BTreeSet<NodeId>,
    /// Declarations and casts whose type is rewritten.
    pub retyped: BTreeSet<NodeId>,
    /// Those of C++ helpers that become wide, by the helper's place in the file and their own.
    pub parameters: BTreeMap<usize, BTreeSet<usize>>,
    /// Values that must have the type of a wide one.
    pub partners: Vec<NodeId>,
    pub variables: FxHashMap<usize, Level>,
    pub is_returned: bool,
    nodes: FxHashMap<NodeId, Level>,
    pending: Vec<NodeId>,
}

impl<'t, 'a> Spread<'t, 'a> {
    pub fn new(tree: &'t Tree<'t, 'a>, pointers: &'t FxHashSet<&'a str>, wide: Width) -> Self {
        Self {
            tree,
            pointers,
            wide,
            depth: 0,
            casts: BTreeSet::new(),
            retyped: BTreeSet::new(),
            parameters: BTreeMap::new(),
            partners: Vec::new(),
            variables: FxHashMap::default(),
            is_returned: false,
            nodes: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    pub fn cost(&self) -> usize {
        self.casts.len() + self.retyped.len()
    }

    pub fn is_triton(&self) -> bool {
        self.tree.query.dialect.is_dynamic
    }

    pub fn is_wide(&self, node: NodeId) -> bool {
        self.nodes.get(&node) >= Some(&Level::Wide)
    }

    pub fn is_pointer(&self, node: NodeId) -> bool {
        let value = self.tree.value(node);
        matches!(value.form, Form::Pointer(_) | Form::Sequence(_))
            || self.is_triton() && self.pointers.contains(value.trail.base)
    }

    pub fn mark(&mut self, node: NodeId, level: Level) {
        if self.nodes.get(&node) < Some(&level) {
            self.nodes.insert(node, level);
            self.pending.push(node);
        }
    }

    pub fn mark_variable(&mut self, variable: usize, level: Level) {
        if self.variables.get(&variable) < Some(&level) {
            self.variables.insert(variable, level);
            self.tree.variables[variable].mentions.iter().for_each(|it| self.mark(*it, level));
        }
    }

    pub fn cast(&mut self, node: NodeId) {
        self.casts.insert(node);
        self.mark(node, Level::Wide);
    }

    /// Takes what is marked to its uses. `None` at one that the new type may break or undo.
    pub fn follow(&mut self) -> Option<()> {
        while let Some(node) = self.pending.pop() {
            self.tree.query.fix_effort.spend(1).then_some(())?;
            if let Some(parent) = self.tree.parent(node) {
                self.step(node, parent, self.nodes[&node])?;
            }
        }
        Some(())
    }

    /// Also casts the partners that nothing else has made wide.
    pub fn finish(mut self) -> Option<Self> {
        self.follow()?;
        while let Some(partner) = self.partners.pop() {
            let value = self.tree.value(partner);
            let was_wide = value.width.is_some_and(Width::is_wide);
            if self.is_wide(partner) || was_wide && self.is_triton() {
                continue;
            }
            let is_integer = value.is_narrow() || value.width.is_none() && value.is_plain();
            (is_integer && !self.is_pointer(partner)).then_some(())?;
            self.cast(partner);
            self.follow()?;
        }
        Some(self)
    }

    fn step(&mut self, node: NodeId, parent: NodeId, level: Level) -> Option<()> {
        match *self.tree.body.kind(parent) {
            Kind::Binary { op, left, right } => {
                self.operand(node, parent, op, [left, right], level)?
            }
            Kind::Unary { op: UnaryOp::Negate | UnaryOp::Invert, .. } => self.mark(parent, level),
            Kind::Unary { op: UnaryOp::Not | UnaryOp::Deref, .. } => {}
            Kind::If { condition, .. } if condition == node => {}
            Kind::Block { .. } | Kind::Loop { .. } | Kind::Match { .. } | Kind::Assert(_) => {}
            _ if self.is_triton() => self.step_in_triton(node, parent, level)?,
            _ => self.step_in_cpp(node, parent, level)?,
        }
        Some(())
    }

    fn operand(
        &mut self,
        node: NodeId,
        parent: NodeId,
        op: BinaryOp,
        [left, right]: [NodeId; 2],
        level: Level,
    ) -> Option<()> {
        use BinaryOp::{Add, And, BitOr, BitXor, Div, Mul, Or, Shl, Shr, Sub, TrueDiv};
        let tree = self.tree;
        let other = tree.value(if node == left { right } else { left });
        let is_constant_part = tree.query.runs_on_device(tree.function.function)
            && matches!(op, Div | Shr)
            && other.is_constant();
        match op {
            // `i - 1 < n` tests both ends only while it is unsigned.
            _ if is_comparison(op) => {
                let loses_sign = tree.value(node).width == Some(Width::U32)
                    && !self.wide.is_unsigned()
                    && matches!(tree.body.kind(node), Kind::Binary { op: Sub, .. });
                (!loses_sign).then_some(())?
            }
            And | Or | TrueDiv => {}
            Shl | Shr if node == right && !self.is_triton() => {}
            _ if self.is_pointer(parent) || other.width.is_some_and(Width::is_float) => {}
            _ if other.width.is_some_and(Width::is_wide) && !matches!(op, Shl | Shr) => {
                if !self.is_triton() {
                    self.mark(parent, Level::Changed);
                }
            }
            Add | Sub | Mul | Shl | BitOr | BitXor => self.mark(parent, level),
            _ if is_constant_part => self.mark(parent, level),
            _ => self.mark(parent, level.min(Level::Wide)),
        }
        Some(())
    }
}
