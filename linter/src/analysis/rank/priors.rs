//! What kind a dimension is of: by its origin first, and by its names second.

use super::estimate::{Estimate, Factor};
use super::sizing::Sizer;
use crate::domain::Measure::{self, *};
use crate::domain::measure::{Basis, Extent};
use crate::domain::size::{Dimension, Origin};
use crate::library::vocabulary::{Guess, Wording};
use crate::library::words::mentions;

/// How a name is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Count,
    Index,
    Element,
}

impl<'a> Sizer<'_, 'a> {
    pub fn factor(&self, measure: Measure, basis: Basis) -> Factor<'a> {
        let (usual, utmost) = measure.amounts(&self.query.assumptions.scale, self.query.given);
        Factor {
            measure,
            basis,
            name: "",
            of: "",
            stride: "",
            usual,
            utmost,
            ceiling: f64::INFINITY,
            share: 1.0,
            is_index: false,
            is_by_sequence: false,
            is_divisor: false,
            is_block: false,
            is_fixed: false,
            axis: None,
        }
    }

    /// The same dimension, found to be of another kind.
    pub fn rekind(&self, factor: Factor<'a>, measure: Measure, basis: Basis) -> Factor<'a> {
        let Factor { usual, utmost, .. } = self.factor(measure, basis);
        Factor { measure, basis, usual, utmost, share: 1.0, ..factor }
    }

    pub fn dimension(&self, Dimension { origin, of, .. }: Dimension<'a>) -> Estimate<'a> {
        let whose = Wording::of(of);
        let told = |guess: Option<Guess>| guess.map(|it| (it.measure, it.basis));
        let (measure, basis) = match origin {
            Origin::Unknown | Origin::Parameter | Origin::Field => (Unknown, Basis::Nothing),
            Origin::CompileTime => (Tile, Basis::Nothing),
            // A shape counts the elements of its tensor.
            Origin::Measured(Elements) if mentions(of, "shape") => (Elements, Basis::Origin),
            Origin::Measured(Elements | Bytes) if whose.is_metadata() || whose.is_per_batch() => {
                (Length, Basis::Guess)
            }
            Origin::Measured(measure @ (Item | Stride)) => (measure, Basis::Nothing),
            Origin::Measured(measure @ (ClassId | InstanceId)) => (measure, Basis::Guess),
            Origin::Measured(measure) => (measure, Basis::Origin),
            Origin::Axis { .. } if whose.is_weights() => (Hidden, Basis::Guess),
            Origin::Axis { at, rank } => (axis_kind(at, rank), Basis::Guess),
            Origin::Stride(_) => (Stride, Basis::Guess),
            Origin::Volume { is_part: true } => (Length, Basis::Guess),
            Origin::Volume { .. } => (Elements, Basis::Name),
            Origin::Distance => told(whose.length(None)).unwrap_or((Length, Basis::Nothing)),
            Origin::Length { holds_bytes, is_stored } => {
                match self.grown.get(of).filter(|_| is_stored) {
                    Some(true) if holds_bytes == Some(true) => (Bytes, Basis::Name),
                    _ if holds_bytes == Some(true) => told(whose.length(holds_bytes))
                        .map_or((ItemBytes, Basis::Name), |(measure, _)| (measure, Basis::Name)),
                    grown => told(whose.length(holds_bytes))
                        .or(grown.map(|_| (Length, Basis::Guess)))
                        .or(whose.is_stream().then_some((Samples, Basis::Guess)))
                        .unwrap_or((Length, Basis::Nothing)),
                }
            }
            Origin::Grid(_) => (Blocks, Basis::Nothing),
            Origin::Loaded => told(whose.loaded()).unwrap_or((Unknown, Basis::Nothing)),
            Origin::Trips => (Length, Basis::Nothing),
            Origin::Calls => (Steps, Basis::Guess),
        };
        let mut estimate = Estimate::from(Factor {
            of,
            is_index: origin == Origin::Loaded,
            is_block: matches!(origin, Origin::Grid(_)),
            is_fixed: origin == Origin::CompileTime,
            axis: match origin {
                Origin::Stride(_) if whose.is_weights() => None,
                Origin::Stride(0 | -2) => Some(BatchTokens),
                _ => None,
            },
            ..self.factor(measure, basis)
        });
        estimate.marks.is_loaded = origin == Origin::Loaded;
        estimate.marks.is_volume = origin == Origin::Volume { is_part: false };
        estimate.marks.is_lasting =
            matches!(origin, Origin::Length { is_stored: true, .. }) && self.grown.contains_key(of);
        (estimate.marks.has_batch_name, estimate.marks.has_piece_name) =
            (whose.is_per_batch(), whose.is_piece());
        estimate.marks.is_of_a_file = origin == Origin::Measured(Bytes)
            && (of.is_empty() || whose.is_file() || whose.is_stream());
        estimate.marks.is_length = matches!(origin, Origin::Length { .. } | Origin::Distance);
        estimate
    }

    pub(super) fn guess(&self, name: &str, reading: Reading) -> Option<Guess> {
        if let Some(quantity) = self.query.assumptions.names.get(name) {
            return Some(Guess {
                measure: (*quantity).into(),
                times: None,
                basis: Basis::Settings,
                halvings: 0,
            });
        }
        let wording = Wording::of(name);
        match reading {
            Reading::Count => wording.count(),
            Reading::Element => wording.element(),
            Reading::Index => {
                let counted = wording.count();
                let is_telling = |it: &Guess| {
                    it.measure.is_id()
                        || (it.measure.extent() == Extent::Whole && it.basis >= Basis::Name)
                };
                counted.filter(is_telling).or(wording.index())
            }
        }
    }

    /// The estimate of a value that goes by this name.
    pub(super) fn named(
        &self,
        mut own: Estimate<'a>,
        name: &'a str,
        reading: Reading,
    ) -> Estimate<'a> {
        let Some(lead) = own.lead().copied() else {
            // Ids are ids, even where their number is known.
            let ids = self
                .guess(name, Reading::Count)
                .filter(|it| it.measure.is_id() && it.basis >= Basis::Name);
            let (usual, utmost) = (own.coefficient, own.coefficient);
            return ids.map_or(own, |ids| {
                Factor { name, usual, utmost, ..self.factor(ids.measure, Basis::Origin) }.into()
            });
        };
        if let Some(amount) = self.query.given.symbol(name).map(|amount| amount as f64) {
            let given =
                Factor { name, basis: Basis::Settings, usual: amount, utmost: amount, ..lead };
            let measure = if lead.measure.extent() == Extent::Whole { lead.measure } else { Item };
            return Estimate {
                marks: own.marks,
                ..Factor { measure, is_block: false, ..given }.into()
            };
        }
        let wording = Wording::of(name);
        own.marks.has_size_name |= wording.is_size_or_position();
        own.marks.is_of_a_file |= wording.is_file();
        own.marks.has_lasting_name |= wording.is_lasting();
        own.marks.has_batch_name |= wording.is_per_batch();
        own.marks.has_piece_name |= wording.is_piece();
        own.marks.is_named_total |= wording.is_total();
        let is_alone = own.factors.len() == 1 && own.coefficient == 1.0;
        if is_alone
            && !matches!(name, "" | "_")
            && !(lead.is_index && lead.basis > Basis::Nothing && !lead.name.is_empty())
        {
            own.factors[0].name = name;
        }
        let guess = self.guess(name, reading);
        let guess = if own.marks.is_lasting && own.marks.is_total {
            over_a_run(guess, wording)
        } else {
            guess
        };
        let Some(mut guess) = guess else { return own };
        if guess.measure == Stride {
            let axis = wording.stride_axis().map(|it| it.measure);
            let is_open = is_alone && (lead.measure == Stride || lead.basis == Basis::Nothing);
            let stride = Factor {
                name,
                axis: axis.or(lead.axis),
                ..self.rekind(lead, Stride, Basis::Guess)
            };
            return if is_open { stride.into() } else { own };
        }
        let is_large = matches!(guess.measure, Length | Samples | Elements | Steps | Bytes);
        // Outside Python, capitals are for constants.
        let is_fixed = lead.is_fixed
            || (!self.query.dialect.is_dynamic
                && matches!(guess.measure, Elements | Steps)
                && !name.contains(char::is_lowercase));
        if (is_fixed && is_large)
            || (wording.is_constant() && guess.measure.extent() >= Extent::User)
        {
            guess.measure = if guess.measure == Length { Hidden } else { Tile };
        }
        let is_index = own.dimensions().any(|it| it.is_index);
        let first = Factor { name, is_index, ..self.rekind(lead, guess.measure, guess.basis) };
        let factors = std::iter::once(first)
            .chain(guess.times.map(|it| Factor { name, ..self.factor(it, guess.basis) }));
        let coefficient = 0.5_f64.powi(guess.halvings.into());
        let told =
            self.settled(Estimate { coefficient, factors: factors.collect(), marks: own.marks });
        let is_vague = matches!(guess.measure, Length | Tile) && guess.basis == Basis::Guess;
        let is_unknown = own.dimensions().all(|it| it.basis == Basis::Nothing);
        let is_better = match own.basis() {
            _ if guess.basis == Basis::Settings => true,
            Basis::Nothing if is_alone && own.factors[0].utmost >= own.factors[0].usual * 4.0 => {
                !(is_vague && guess.measure == Length && lead.measure != Unknown && !lead.is_fixed)
            }
            // A table with one entry for each of some things has few elements.
            _ if is_alone && lead.measure == Elements && !is_index && wording.counts_a_part() => {
                true
            }
            _ if is_vague => false,
            // Any width is a number of columns.
            _ if matches!(lead.measure, Vocabulary | Intermediate)
                && is_alone
                && mentions(name, "col cols columns ncols") =>
            {
                false
            }
            // The `bs` of `pid_bs` may be batch times sequence.
            _ if guess.measure == Batch && lead.name.contains(" * ") => false,
            // An offset is named for the axis that it steps along, not for how far it gets.
            _ if is_index && own.dimensions().count() > 1 && !own.marks.is_total => {
                is_unknown && guess.measure.extent() == Extent::Whole
            }
            _ if own.has(ItemBytes) && guess.measure == Bytes && wording.is_file() => true,
            // A count over a run stays one, wherever it is put.
            _ if matches!(lead.measure, Samples | Tokens)
                && own.basis() >= Basis::Name
                && guess.measure.extent() < Extent::Whole =>
            {
                false
            }
            _ if guess.measure.is_id()
                && own.extent() == Extent::Whole
                && own.basis() >= Basis::Name =>
            {
                false
            }
            // A total is of the kind that its name says.
            _ if own.marks.is_lasting
                && own.marks.is_total
                && guess.measure.extent() == Extent::Whole =>
            {
                guess.basis >= Basis::Name || own.extent() < Extent::Whole
            }
            basis if guess.basis > basis => guess.basis >= Basis::Name || is_unknown,
            basis => {
                guess.basis == Basis::Name
                    && (basis == Basis::Name || guess.measure.extent() == Extent::Model)
                    && told.usual() < own.usual()
                    && !is_index
            }
        };
        if !is_better {
            return own;
        }
        // A name makes a large size less likely, and does not rule it out.
        let mut told = told;
        if let ([only], false) =
            (&mut told.factors[..], is_unknown || guess.basis == Basis::Settings)
        {
            only.utmost = only.utmost.max(own.utmost());
        }
        told
    }

    /// Applies what its dimensions say of each other.
    pub(super) fn settled(&self, mut all: Estimate<'a>) -> Estimate<'a> {
        if all.dimensions().count() < 2 {
            return all;
        }
        // Beside a height, a width is that of an image.
        if all.has(Side)
            && let Some(width) = all.take(|it| it.measure == Hidden && mentions(it.name, "width"))
        {
            all.factors.push(self.rekind(width, Side, width.basis));
        }
        if all.has(Tile)
            && let Some(block) = all.take(|it| it.is_block && it.is_index)
        {
            let tile = all.take(|it| it.measure == Tile);
            all.marks.is_flat = block.basis == Basis::Nothing;
            let scale =
                tile.filter(|_| block.basis == Basis::Nothing).map_or(1.0, |tile| tile.usual);
            all.factors.push(Factor {
                usual: block.usual * scale,
                utmost: block.utmost * scale,
                ceiling: block.ceiling * tile.map_or(1.0, |tile| tile.usual),
                is_block: false,
                ..block
            });
        }
        if all.dimensions().any(|it| it.measure != Stride)
            && let Some(stride) = all.take(|it| it.measure == Stride)
        {
            self.resolve_stride(&mut all, stride);
        }
        // The sequences of a batch share its tokens.
        let is_given =
            |it: &Factor| it.measure.key().and_then(|key| self.query.given.size(key)).is_some();
        if (all.has(Sequence) || all.has(BatchTokens))
            && let Some(batch) = all.take(|it| it.measure == Batch)
        {
            let rows = all
                .take(|it| it.measure == BatchTokens)
                .or_else(|| all.take(|it| it.measure == Sequence));
            all.factors.extend(rows.map(|rows| {
                let name =
                    self.query.resolver.arena().alloc_str(&[batch.name, rows.name].join(" * "));
                let name =
                    if batch.name.is_empty() || rows.name.is_empty() || batch.name == rows.name {
                        ""
                    } else {
                        &*name
                    };
                let basis = if is_given(&rows) { rows.basis } else { rows.basis.min(batch.basis) };
                Factor {
                    name,
                    is_index: batch.is_index || rows.is_index,
                    is_by_sequence: batch.is_index
                        && !rows.is_index
                        && rows.measure == Sequence
                        && rows.stride.is_empty(),
                    ..self.rekind(rows, BatchTokens, basis)
                }
            }));
        }
        all
    }

    /// A stride spans the axes inside that of the index which it is multiplied by.
    fn resolve_stride(&self, all: &mut Estimate<'a>, stride: Factor<'a>) {
        // The rows of `numel / width`, times the stride of a row, are the elements again.
        if let [Factor { measure: Elements, .. }, Factor { is_divisor: true, .. }] = all.factors[..]
        {
            return all.factors.truncate(1);
        }
        // However its index is made up, it runs along a row.
        let is_of_rows =
            |it: &Factor| it.measure.extent() >= Extent::User && it.basis >= Basis::Name;
        if Wording::of(stride.name).is_column_stride() && !all.dimensions().any(is_of_rows) {
            let columns = Factor { is_index: true, ..self.factor(Hidden, Basis::Guess) };
            (all.coefficient, all.factors) = (1.0, vec![columns]);
        }
        let index = all
            .take(|it| it.is_index)
            .or_else(|| all.take(|it| it.measure.extent() >= Extent::Open));
        let Some(mut index) = index else {
            return all.factors.push(self.rekind(stride, Hidden, Basis::Guess));
        };
        if let Some(axis) = stride.axis.filter(|axis| {
            (index.basis == Basis::Nothing && index.measure != Tile)
                || (*axis == Pages && index.basis == Basis::Guess)
        }) {
            index = Factor { is_block: false, ..self.rekind(index, axis, Basis::Guess) };
        }
        let inner: &[Measure] = match index.measure {
            Batch => &[Sequence, Hidden],
            Heads => &[Sequence, HeadDim],
            Pages => &[Page],
            Experts | Layers => &[Hidden, Intermediate],
            Elements | Bytes | HeadDim => &[Few],
            Hidden | Tile | Channels | Few | Intermediate | TopK => &[Item],
            _ => &[Hidden],
        };
        all.factors.push(index);
        for measure in inner {
            let name = if inner.len() == 1 { stride.name } else { "" };
            all.factors.push(Factor {
                name,
                stride: stride.name,
                axis: Some(index.measure),
                ..self.rekind(stride, *measure, Basis::Guess)
            });
        }
    }
}

/// What the name of a batch's count says of a total that lasts for a run.
fn over_a_run(guess: Option<Guess>, wording: Wording) -> Option<Guess> {
    let tally = Guess { measure: Samples, times: None, basis: Basis::Guess, halvings: 0 };
    let measure = match guess.map(|it| it.measure) {
        None if let Some(measure @ (Samples | Tokens)) = wording.thing() => {
            return Some(Guess { measure, ..tally });
        }
        None | Some(Length) => return wording.is_tally().then_some(tally),
        Some(BatchTokens) if !wording.names_tokens() => return None,
        // A position or a length is that in one sequence.
        Some(BatchTokens | Sequence) if wording.is_place_or_length() && !wording.is_lasting() => {
            return guess;
        }
        Some(BatchTokens | TokenId) => Tokens,
        Some(ItemBytes) => Bytes,
        Some(Batch | Tile) => Steps,
        Some(measure) => measure,
    };
    guess.map(|guess| Guess {
        measure,
        basis: if measure.extent() == Extent::Whole && !wording.names_parts() {
            Basis::Name
        } else {
            guess.basis
        },
        ..guess
    })
}

/// By the usual layouts: `[rows, width]`, `[batch, sequence, width]`, `[batch, sequence, heads, width]`.
fn axis_kind(at: i8, rank: u8) -> Measure {
    match (if at < 0 && rank > 0 { at + rank as i8 } else { at }, rank) {
        (0, 0..=2) | (-2, _) => BatchTokens,
        (0, _) => Batch,
        (1, 3 | 4) => Sequence,
        (2, 4) => Heads,
        (3, _) | (2, 0) => HeadDim,
        (-1 | 1, 0..=2) | (2, 3) => Hidden,
        _ => Channels,
    }
}
