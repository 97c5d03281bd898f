//! What the code around a matrix says of its rows and their width.

use super::Sizer;
use super::estimate::Estimate;
use super::priors::Reading;
use crate::analysis::candidates::Candidate;
use crate::analysis::eval::Notes;
use crate::domain::Measure::{self, *};
use crate::domain::measure::Basis;
use crate::domain::size::{Dimension, Origin, Shape, Size};
use crate::library::words::mentions;

impl<'a> Sizer<'_, 'a> {
    /// The `V` of `rows, V = x.shape` says more than the usual layout of a matrix does.
    pub(super) fn fit_columns(
        &self,
        own: Estimate<'a>,
        name: &str,
        size: Size<'a>,
    ) -> Estimate<'a> {
        let Shape::Dimension(Dimension { origin: Origin::Axis { at: 1, rank: 2 }, .. }) = size.form
        else {
            return own;
        };
        match (own.only(), self.guess(name, Reading::Count)) {
            (Some(only), Some(guess)) if guess.measure == Vocabulary => {
                self.rekind(*only, Vocabulary, guess.basis).into()
            }
            _ => own,
        }
    }

    pub(super) fn fit_rows(&self, all: &mut Estimate<'a>, at: &Candidate<'a>, notes: &Notes<'a>) {
        // What is multiplied by the width of a row is a row, whatever its count is called.
        if all.has(Hidden)
            && let Some(rows) =
                all.take(|it| it.is_index && matches!(it.measure, Elements | Tokens))
        {
            all.factors.push(self.rekind(rows, BatchTokens, rows.basis));
        }
        let is_handed = |some: &[Measure]| {
            let mut arguments = notes.arguments.iter().map(|size| self.estimate(size));
            arguments.any(|it| it.only().is_some_and(|only| some.contains(&only.measure)))
        };
        let is_of_logits = || {
            at.uses().addresses.iter().any(|it| mentions(it.tensor, "logit logits dlogits"))
                || (is_handed(&[Vocabulary]) && !is_handed(&[Hidden, Heads, HeadDim]))
        };
        let mut strides = all.factors.iter_mut().filter(|it| it.axis.is_some());
        let guessed = strides.find(|it| it.measure == Hidden && it.basis == Basis::Guess);
        if let Some(stride) = guessed.filter(|_| is_of_logits()) {
            *stride = self.rekind(*stride, Vocabulary, Basis::Guess);
        }
    }
}
