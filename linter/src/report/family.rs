//! The rules between which a hazard can move as the analysis learns more about it.

/// A number outgrows its type. Which of these reports that depends on what it is taken to count.
const WIDTH_RULES: &[&str] = &[
    "kernel-offset",
    "narrow-accumulator",
    "narrow-counter",
    "narrow-format-field",
    "narrow-id",
    "narrow-product",
    "truncated-size",
];

pub(crate) fn is_width_rule(rule: &str) -> bool {
    WIDTH_RULES.contains(&rule)
}

/// One name for all the width rules, and any other rule's own.
pub(super) fn family_of(rule: &str) -> &str {
    if is_width_rule(rule) { WIDTH_RULES[0] } else { rule }
}
