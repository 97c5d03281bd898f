//! Products in a narrow type, and what becomes of them.

use super::Evaluator;
use super::drafts::ProductDraft;
use crate::Language;
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::range::Range;
use crate::analysis::value::Value;
use crate::analysis::width::Width;
use crate::ir::{BinaryOp, Kind, NodeId};
use crate::library::words::{is_constant_name, mentions};

/// Factors kept of one product.
const MAX_FACTORS: usize = 12;

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn product_of(&mut self, value: &Value<'a>) -> Option<&mut ProductDraft<'a>> {
        self.drafts.products.get_mut(value.trail.product? as usize)
    }

    /// Returns the draft of the product that the result is, or has as a term.
    pub(super) fn note_product(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        operands: [Value<'a>; 2],
        result: &Value<'a>,
        exact: Range,
    ) -> Option<u32> {
        let width = result.width.filter(|_| !self.is_device)?;
        operands.iter().for_each(|operand| self.note_widening(node, operand, width));
        let carried = operands[0].trail.product.or(operands[1].trail.product);
        match op {
            BinaryOp::Mul | BinaryOp::Shl if width.is_narrow() && exact.high > width.max() => {}
            BinaryOp::Mul | BinaryOp::Add | BinaryOp::Sub => return carried,
            BinaryOp::Div | BinaryOp::Shr => return operands[0].trail.product,
            _ => return None,
        }
        let mut factors = Vec::new();
        for (at, operand) in operands.into_iter().enumerate() {
            let span = self.body.span(node);
            let body = self.body;
            let side = match *body.kind(node) {
                Kind::Binary { left, right, .. } => Some([left, right][at]),
                _ => None,
            };
            match self.product_of(&operand) {
                Some(inner) => {
                    // A sum that holds a product, or a variable that does, counts as one factor of that size.
                    if side == Some(inner.node) {
                        factors.extend(inner.factors.iter().take(MAX_FACTORS - 1));
                    } else {
                        factors.push(operand);
                    }
                    if span.contains(body.span(inner.node)) {
                        inner.factors.clear();
                    }
                }
                None if op == BinaryOp::Shl && at == 1 => {
                    factors.push(Value {
                        range: Range::exactly(1).apply(op, operand.range),
                        ..operand
                    });
                }
                None => factors.push(operand),
            }
        }
        // `1 << 31` is a mask, and Rust refuses to compile a constant that overflows.
        let constant = exact.constant().filter(|value| {
            self.language == Language::Cpp
                && (op == BinaryOp::Mul || *value > Width::U32.max())
                && factors
                    .iter()
                    .all(|factor| factor.name.is_empty() || is_constant_name(factor.name))
        });
        Some(self.draft_product(node, result, factors, |draft| draft.constant = constant))
    }

    pub(super) fn draft_product(
        &mut self,
        node: NodeId,
        result: &Value<'a>,
        factors: Vec<Value<'a>>,
        finish: impl FnOnce(&mut ProductDraft<'a>),
    ) -> u32 {
        let width = result.width.unwrap_or(Width::I32);
        let mut draft = ProductDraft {
            node,
            width,
            decided: result.decided,
            factors,
            widened: None,
            is_used_as_size: false,
            is_pointer_offset: false,
            name: "",
            constant: None,
            is_rounding: false,
            is_platform_default: false,
            is_limit_tested: self.is_limit_tested(width),
        };
        finish(&mut draft);
        self.drafts.products.push(draft);
        self.drafts.products.len() as u32 - 1
    }

    /// The product of a collection's elements, in the type of `typed`.
    pub(super) fn product_of_all(
        &mut self,
        node: NodeId,
        items: &Value<'a>,
        typed: Value<'a>,
    ) -> Value<'a> {
        let is_shape = mentions(items.name, "shape shapes dims dimensions sizes");
        let is_part = items.trail.is_slice
            || mentions(items.name, "normalized kernel window block tile inner");
        let basis = if is_part { Basis::Guess } else { Basis::Name };
        let meaning = is_shape.then_some(Meaning::new(Quantity::Elements, basis));
        let mut product =
            Value { meaning, name: items.name, identity: 0, trail: Default::default(), ..typed }
                .unbounded();
        if is_shape && !self.is_device && product.width.is_some_and(Width::is_narrow) {
            let all_axes = Value {
                meaning: meaning
                    .map(|meaning| if is_part { meaning } else { meaning.at_least(Basis::Source) }),
                range: Range::NATURAL,
                ..product
            };
            product.trail.product =
                Some(self.draft_product(node, &product, vec![all_axes], |draft| {
                    draft.is_used_as_size = true
                }));
        }
        product
    }

    pub(super) fn note_widening(&mut self, node: NodeId, value: &Value<'a>, to: Width) {
        if to.is_wide()
            && value.width.is_some_and(Width::is_narrow)
            && let Some(product) = self.product_of(value)
        {
            product.widened.get_or_insert((node, to));
        }
    }

    /// The value is an index, a length or the size of an allocation.
    pub(super) fn use_as_size(&mut self, value: &Value<'a>) {
        if let Some(product) = self.product_of(value) {
            product.is_used_as_size = true;
        }
    }

    /// The value is added to a pointer, or passed as a `size_t`.
    pub(super) fn use_as_offset(&mut self, node: NodeId, value: &Value<'a>) {
        self.use_as_size(value);
        self.note_widening(node, value, Width::I64);
    }
}
