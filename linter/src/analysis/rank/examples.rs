//! When a value breaks, in the code's own terms. Nothing is said that rests on a guess.

use super::activations::HIDDEN_WORDS;
use super::estimate::Factor;
use super::{Sign, Verdict};
use crate::analysis::candidates::Step;
use crate::analysis::grouped;
use crate::domain::Measure;
use crate::domain::measure::{Basis, Extent};
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

/// `quoted` is the expression that the message shows already.
pub(super) fn example(verdict: &Verdict, quoted: &str) -> Option<String> {
    let (estimate, candidate) = (&verdict.estimate, &verdict.candidate);
    let mut factors: Vec<_> = estimate.dimensions().copied().collect();
    factors.sort_by_key(|factor| std::cmp::Reverse((factor.measure.extent(), factor.usual as u64)));
    if verdict.has(Sign::BreaksAsGiven) {
        return shape(&factors);
    }
    if candidate.step == Step::Total && !candidate.is_device {
        return None;
    }
    breaking_shape(verdict, &factors).or_else(|| growing_pair(verdict, &factors, quoted))
}

/// The one dimension that the user sets grows, and the model's keep their usual sizes.
fn breaking_shape(verdict: &Verdict, factors: &[Factor]) -> Option<String> {
    let (estimate, [lead, rest @ ..]) = (&verdict.estimate, factors) else { return None };
    let is_vague = |it: &Factor| {
        it.basis < Basis::Name
            || Wording::of(it.name).is_packed()
            || (it.measure == Measure::Hidden && !mentions(it.name, HIDDEN_WORDS))
            || matches!(
                it.measure,
                Measure::Tile | Measure::ItemSize | Measure::Few | Measure::Channels
            )
    };
    let is_models = |it: &Factor| it.measure.extent() == Extent::Model && !it.is_index;
    let is_known = lead.measure.extent() == Extent::User
        && !factors.iter().any(is_vague)
        && rest.iter().all(is_models)
        && matches!(rest, [_] | [_, _])
        && !matches!(rest, [one, other] if one.measure == other.measure || one.name == other.name)
        && !verdict.has_any(&[Sign::VectorPointer, Sign::CountsRows])
        && estimate.coefficient == 1.0
        && factors.len() == estimate.factors.len();
    let limit = verdict.candidate.limit() as f64 + 1.0;
    let grown = Factor { usual: (lead.usual * limit / estimate.usual()).ceil().max(2.0), ..*lead };
    (is_known && grown.usual <= lead.utmost).then(|| shape(&[&[grown], rest].concat()))?
}

fn shape(factors: &[Factor]) -> Option<String> {
    let term = |factor: &Factor| {
        let amount = grouped(factor.usual.ceil() as i128);
        // An index that runs over the tokens of a batch is no id of the vocabulary.
        let noun = if factor.measure.is_id() { "" } else { factor.measure.noun() };
        let is_counted = factor.basis > Basis::Nothing && !matches!(noun, "" | "elements");
        match factor.name {
            name if !name.is_empty() && !factor.is_index => Some(format!("`{name}` = {amount}")),
            _ if is_counted => Some(format!("{amount} {noun}")),
            "" => Some(format!("{} = {amount}", factor.measure.key()?)),
            name => Some(format!("`{name}` up to {amount}")),
        }
    };
    let mut terms: Vec<_> = factors.iter().map(term).collect::<Option<_>>()?;
    let last = terms.pop()?;
    let and = if terms.is_empty() { "" } else { " and " };
    Some(format!("as with {}{and}{last}", terms.join(", ")))
}

/// Among more factors than two, one is often counted twice.
fn growing_pair(verdict: &Verdict, factors: &[Factor], quoted: &str) -> Option<String> {
    let [one, other] = factors else { return None };
    let is_named = |it: &Factor| {
        !it.name.is_empty()
            && !matches!(it.measure, Measure::Tile | Measure::Few | Measure::ItemSize)
    };
    let is_quoted = |it: &Factor| {
        quoted.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == it.name)
    };
    let is_told = one.name != other.name
        && factors.iter().all(is_named)
        && !factors.iter().all(is_quoted)
        && verdict.estimate.coefficient == 1.0
        && !verdict.estimate.is_divided()
        && !verdict.estimate.marks.is_loaded
        && !verdict.has_any(&[Sign::CountsRows, Sign::InnerTerm, Sign::Near]);
    is_told.then(|| format!("once `{}` times `{}` grows that far", one.name, other.name))
}
