//! The rules of widthlint: one file each, with its manual page beside it.

mod grid_limit;
mod ineffective_widening;
mod kernel_offset;
mod memory_budget;
mod narrow_accumulator;
mod narrow_counter;
mod narrow_format_field;
mod narrow_id;
mod narrow_product;
mod signatures;
mod truncated_size;
mod unbounded_spin;
mod unchecked_atomic;
mod unsigned_serialization;
mod unsigned_wrap;
mod unused_suppression;
mod wording;

use widthlint_linter::report::Rule;

/// Every rule, in the order of the manual.
pub static RULES: &[&Rule] = &[
    &narrow_accumulator::RULE,
    &narrow_counter::RULE,
    &truncated_size::RULE,
    &narrow_format_field::RULE,
    &narrow_product::RULE,
    &memory_budget::RULE,
    &narrow_id::RULE,
    &unsigned_serialization::RULE,
    &unsigned_wrap::RULE,
    &ineffective_widening::RULE,
    &kernel_offset::RULE,
    &grid_limit::RULE,
    &unused_suppression::RULE,
    &unbounded_spin::RULE,
    &unchecked_atomic::RULE,
];
