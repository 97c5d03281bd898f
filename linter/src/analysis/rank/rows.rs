//! What the code around a matrix says of its rows and their width.

use super::Sizer;
use super::estimate::{Estimate, Factor};
use super::priors::Reading;
use crate::analysis::candidates::{Address, Candidate, Sinks, Step, Uses};
use crate::analysis::eval::Notes;
use crate::domain::Measure::{self, *};
use crate::domain::measure::Basis;
use crate::domain::size::{Dimension, Origin, Shape, Size};
use crate::library::kernels::{names_activations, names_logits};
use crate::library::words::mentions;

/// How many of a kernel's products are asked what an index runs over.
const MAX_NEIGHBOURS: usize = 64;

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

    /// What is split into sequences is a batch's tokens, even if it is called `pid_bs`.
    pub(super) fn fit_dividend(&self, mut own: Estimate<'a>, by: &Estimate) -> Estimate<'a> {
        if let ([only], [Factor { measure: Sequence, .. }]) =
            (&mut own.factors[..], &by.factors[..])
            && only.measure == Batch
            && only.is_index
        {
            *only = self.rekind(*only, BatchTokens, only.basis);
        }
        own
    }

    /// Whether it counts Triton's tiles, laid end to end and scaled no further.
    fn covers_a_tensor(&self, own: &Factor, at: &Candidate<'a>) -> bool {
        let Uses { sinks, addresses, .. } = at.uses();
        let is_whole_offset = |it: &Address<'a>| match self.estimate(it.offset).factors[..] {
            [only] => only.measure == Length && only.name == own.name,
            _ => false,
        };
        self.query.dialect.is_dynamic
            && at.step == Step::Product
            && own.measure == Length
            && own.is_index
            && sinks.has(Sinks::TILE)
            && !sinks.has(Sinks::SCALED.and(Sinks::DIVIDED).and(Sinks::BESIDE_WIDE))
            && addresses.iter().all(|it| names_activations(it.tensor) && is_whole_offset(it))
    }

    pub(super) fn fit_rows(&self, all: &mut Estimate<'a>, at: &Candidate<'a>, notes: &Notes<'a>) {
        // What is multiplied by the width of a row is a row, whatever its count is called.
        let is_count = |it: &Factor| it.is_index && matches!(it.measure, Elements | Tokens);
        let is_row_elsewhere = |own: &Factor| {
            let sizes =
                notes.candidates.iter().take(MAX_NEIGHBOURS).filter_map(|it| it.result.size);
            sizes.map(|size| self.estimate(size)).any(|other| {
                other.factors.len() == 2
                    && other.has(Hidden)
                    && other.dimensions().any(|it| is_count(it) && it.name == own.name)
            })
        };
        let is_row = all.has(Hidden)
            || all
                .only()
                .is_some_and(|it| is_count(it) && !it.name.is_empty() && is_row_elsewhere(it));
        if is_row && let Some(rows) = all.take(is_count) {
            all.factors.push(self.rekind(rows, BatchTokens, rows.basis));
        }
        if let [only] = all.factors[..]
            && self.covers_a_tensor(&only, at)
        {
            all.factors = vec![self.rekind(only, Elements, Basis::Guess)];
        }
        // No thread walks a whole tensor one element at a time.
        if let Some(only) = all.only().filter(|it| at.counts_by_one() && it.measure == Elements) {
            all.factors = vec![self.rekind(*only, Length, Basis::Guess)];
        }
        // A table hands each block a chunk of a tensor.
        let is_chunk = |it: &Factor| mentions(it.name, "chunk");
        if all.marks.is_loaded
            && all.has(Tile)
            && let [one, other] = all.factors[..]
            && is_chunk(&one)
            && is_chunk(&other)
        {
            all.factors = vec![Factor { is_index: true, ..self.factor(Elements, Basis::Name) }];
        }
        // One block for each row is the commonest launch.
        if all.has(Hidden)
            && all.dimensions().count() == 2
            && let Some(block) = all.take(|it| {
                it.is_block && it.is_index && it.measure == Blocks && it.ceiling.is_infinite()
            })
        {
            all.factors.push(self.rekind(block, BatchTokens, Basis::Guess));
        }
        // Attention's `V` is a tensor.
        let is_tensor = |name| {
            let neighbours = notes.candidates.iter().take(MAX_NEIGHBOURS);
            neighbours.flat_map(|it| it.uses().addresses).any(|it| it.tensor == name)
        };
        let is_handed = |some: &[Measure]| {
            let mut arguments = notes.arguments.iter().map(|size| self.estimate(size));
            arguments.any(|it| {
                it.only().is_some_and(|only| some.contains(&only.measure) && !is_tensor(only.name))
            })
        };
        let is_of_logits = || {
            at.uses().addresses.iter().any(|it| names_logits(it.tensor))
                || (is_handed(&[Vocabulary]) && !is_handed(&[Hidden, Heads, HeadDim]))
        };
        let mut strides = all.factors.iter_mut().filter(|it| it.axis.is_some());
        let guessed = strides.find(|it| it.measure == Hidden && it.basis == Basis::Guess);
        if let Some(stride) = guessed.filter(|_| is_of_logits()) {
            *stride = self.rekind(*stride, Vocabulary, Basis::Guess);
        }
    }
}
