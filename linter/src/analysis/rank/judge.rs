//! The evidence on one candidate, as one evaluation of its function saw it.

use super::dtypes::{is_chosen, is_one_byte, is_rounded};
use super::estimate::{Estimate, Factor};
use super::evidence::{Column, Sign};
use super::setting::Setting;
use super::sizing::Sizer;
use super::uses::{is_tested, weigh_uses};
use super::weights::{self, Rank};
use crate::analysis::candidates::{Candidate, Sinks, Step};
use crate::analysis::eval::Notes;
use crate::domain::Measure::{self, *};
use crate::domain::measure::{Basis, Extent};
use crate::domain::size::{Shape, Size};
use crate::domain::{Doubt, Width};
use crate::library::layers::Layer;
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;

use crate::report::{Confidence, Place};

/// Within this factor of the limit, a size is near it.
pub(super) const NEAR: f64 = 64.0;

const LOWER_HALF: &str = "it is the lower half of a number whose upper half is taken too";
pub(super) const HOLDS_AS_GIVEN: &str = "it stays within its type at the sizes that you gave";

#[derive(Clone)]
pub(crate) struct Verdict<'a> {
    pub candidate: Candidate<'a>,
    pub estimate: Estimate<'a>,
    /// Each with its place, where that is not the candidate's own.
    pub signs: Vec<(Sign, Option<Place>)>,
    /// Why it is not shown, whatever its evidence.
    pub dismissal: Option<&'static str>,
    /// What its kernel or its launcher is named for.
    pub layer: Option<Layer>,
    /// It is in a test or a benchmark, which has sizes of its own.
    pub is_tried: bool,
}

impl<'a> Verdict<'a> {
    pub fn column(&self) -> Column {
        if self.candidate.concerns_a_kernel() { Column::Kernel } else { Column::Host }
    }

    pub fn rank(&self) -> Rank {
        let rank = weights::rank(self.signs.iter().map(|(sign, _)| *sign), self.column());
        match self.dismissal {
            Some(_) => Rank { confidence: None, score: rank.score - 1000 },
            None => rank,
        }
    }

    /// Its confidence if it were live product code.
    pub fn merit(&self) -> Option<Confidence> {
        let signs = self.signs.iter().map(|(sign, _)| *sign);
        let own =
            signs.filter(|sign| !matches!(sign, Sign::Aside | Sign::Unreachable | Sign::Scaffold));
        weights::rank(own, self.column()).confidence
    }

    pub fn is_shown(&self) -> bool {
        self.rank().confidence.is_some()
    }

    /// Whether only its size keeps it from being shown, and a caller may know that better.
    pub fn may_grow(&self) -> bool {
        let sinks = self.candidate.uses().sinks;
        let is_harmful = sinks.has(
            Sinks::ADDRESS
                .and(Sinks::ALLOCATION)
                .and(Sinks::WIDENING)
                .and(Sinks::FORMAT)
                .and(Sinks::LAUNCH),
        );
        is_harmful
            && self.candidate.step != Step::Sum
            && (self.estimate.basis() == Basis::Nothing || self.holds_as_given())
            && !sinks.has(Sinks::ABSORBED)
    }

    pub fn holds_as_given(&self) -> bool {
        self.dismissal == Some(HOLDS_AS_GIVEN)
    }

    pub fn has(&self, sign: Sign) -> bool {
        self.signs.iter().any(|(known, _)| *known == sign)
    }

    pub fn has_any(&self, signs: &[Sign]) -> bool {
        signs.iter().any(|it| self.has(*it))
    }

    pub fn has_all(&self, signs: &[Sign]) -> bool {
        signs.iter().all(|it| self.has(*it))
    }

    pub fn add(&mut self, sign: Sign, holds: bool) {
        self.signs.extend((holds && !self.has(sign)).then_some((sign, None)));
    }

    /// What the names of its function and its file say.
    pub fn weigh_setting(&mut self, setting: &Setting) {
        self.layer = setting.layer;
        // On the host, `pack` and `dispatch` are as often said of other things.
        let is_of_model = self.candidate.concerns_a_kernel() || self.estimate.has(BatchTokens);

        match self.layer.filter(|_| is_of_model) {
            Some(Layer::Packing) => self.add(Sign::Packing, true),
            // A `topk` over a vocabulary samples a token.
            Some(Layer::Routing) => self.add(Sign::Routing, !self.estimate.has(Vocabulary)),
            Some(Layer::Rowwise(_)) => self.add(Sign::WholeLayer, self.candidate.is_device),
            _ => {}
        }
        self.add(Sign::Accessor, self.candidate.is_device && self.candidate.is_in_method());
        let tensors = self.candidate.uses().addresses;
        let is_of_queries = !tensors.is_empty()
            && tensors.iter().all(|it| mentions(it.tensor, "q query o out output"));
        // A decoding step has few tokens, but reads a cache of any size.
        let is_by_tokens = self.candidate.concerns_a_kernel()
            && !self.has(Sign::Pool)
            && (!self.has(Sign::OuterStride) || self.has(Sign::LoadedIndex) || is_of_queries)
            && self.estimate.has(BatchTokens);
        self.add(Sign::Decoding, setting.is_decoding && is_by_tokens);
        self.add(Sign::Scaffold, setting.is_scaffold);
        self.add(Sign::Regions, setting.is_of_regions);
        self.add(Sign::Sampling, setting.is_sampling && self.candidate.concerns_a_kernel());
        self.is_tried = setting.is_test || setting.is_scaffold;
    }

    /// Whether it is named as places in the sequences of one batch.
    pub fn is_of_sequences(&self) -> bool {
        self.candidate.uses().names.iter().any(|it| Wording::of(it).is_of_sequences())
    }

    /// Whether it counts what a whole run goes through.
    pub fn is_count(&self) -> bool {
        matches!(self.measure(), Some(Samples | Tokens | Steps))
            || (self.candidate.step == Step::Total && self.estimate.has(Elements))
    }

    /// What it counts, if that is one kind of thing.
    pub fn measure(&self) -> Option<Measure> {
        let Self { estimate, candidate, .. } = self;
        let sinks = candidate.uses().sinks;
        match estimate.only() {
            // What is divided counts tiles or vectors of the thing.
            _ if estimate.is_divided() && !sinks.has(Sinks::ADDRESS) => None,
            _ if estimate.has_bytes() || (sinks.has(Sinks::BYTES) && !sinks.has(Sinks::SCALED)) => {
                Some(Bytes)
            }
            Some(only) if estimate.coefficient <= 1.0 => Some(only.measure),
            _ => sinks.has(Sinks::ADDRESS.and(Sinks::INDEX)).then_some(Elements),
        }
    }
}

impl<'a> Sizer<'_, 'a> {
    pub fn judge(&self, candidate: &Candidate<'a>, notes: &Notes<'a>) -> Verdict<'a> {
        let (size, uses) = (self.query.own_size(&candidate.result), candidate.uses());
        let function = candidate.function.map_or("", |it| it.name.as_str());
        let mut estimate = match candidate.exact.constant() {
            Some(value) => Estimate::constant(value as f64),
            None if matches!(candidate.step, Step::Grid(_)) => self.as_grid(self.estimate(size)),
            // A total's interval is that of one addition.
            None if candidate.step == Step::Total => self.estimate_as(size, &uses.names, function),
            None => {
                self.estimate_as(size, &uses.names, function).at_most(candidate.exact.high as f64)
            }
        };
        if let (Some((_, ids)), Some(only)) =
            (uses.lookup, estimate.only().filter(|it| it.basis < Basis::Origin))
        {
            let ids = if only.measure.is_id() && ids == TokenId { only.measure } else { ids };
            estimate = self.rekind(*only, ids, Basis::Name).into();
        }
        if candidate.is_device {
            self.fit_rows(&mut estimate, candidate, notes);
        }
        // What goes up by one counts calls, even if it is named for the buffers that they bring.
        if let Some(only) = estimate.only().filter(|it| {
            candidate.counts_by_one() && it.measure == Bytes && it.basis < Basis::Settings
        }) {
            estimate.factors = vec![self.rekind(*only, Steps, Basis::Guess)];
        }
        let is_numbering = candidate.step == Step::Narrowing
            && candidate.result.library.is_some()
            && uses.sinks.has(Sinks::FIELD)
            && candidate.width().bits() <= 16
            && !candidate.width().is_float();
        let number = estimate
            .only()
            .filter(|it| is_numbering && it.is_index && matches!(it.measure, Length | InstanceId))
            .copied();
        if let Some(number) = number {
            estimate = self.rekind(number, InstanceId, Basis::Name).into();
        }
        let mut verdict = Verdict {
            candidate: *candidate,
            estimate,
            signs: Vec::new(),
            dismissal: None,
            layer: None,
            is_tried: false,
        };
        self.weigh_size(&mut verdict);
        verdict.add(Sign::ObjectNumber, number.is_some());
        let is_arithmetic = matches!(candidate.step, Step::Product | Step::Sum | Step::Narrowing)
            && !verdict.has(Sign::Ids);
        let was_small = self.estimate(size).usual() <= candidate.limit() as f64;
        verdict.add(
            Sign::Renamed,
            is_arithmetic && was_small && verdict.has(Sign::Passes) && !verdict.has(Sign::Witness),
        );
        weigh_uses(&mut verdict, notes);
        if candidate.is_device {
            self.weigh_addresses(&mut verdict, notes);
        }
        if let Some(check) = notes.checks.iter().find(|check| is_tested(candidate, size, check)) {
            verdict.signs.push((Sign::Checked, Some(check.file.place(check.span))));
        }
        verdict.add(Sign::OneByte, is_one_byte(&verdict));
        verdict.add(Sign::Rounded, is_rounded(&verdict));
        verdict.add(Sign::Chosen, is_chosen(&verdict));
        verdict
            .add(Sign::Ungrounded, verdict.column() == Column::Host && !self.is_grounded(&verdict));
        let is_half = candidate.step == Step::Narrowing
            && notes
                .shifted
                .contains(&(candidate.operands[0].identity, candidate.width().bits().into()));
        verdict.dismissal = is_half.then_some(LOWER_HALF).or_else(|| self.dismissal(&verdict));
        verdict
    }

    fn weigh_size(&self, verdict: &mut Verdict<'a>) {
        let (estimate, limit) = (verdict.estimate.clone(), verdict.candidate.limit() as f64);
        let usual = estimate.usual();
        let is_given = |it: &Factor| {
            it.basis == Basis::Settings
                || it.measure.key().is_some_and(|key| self.query.given.size(key).is_some())
        };
        // An index takes every value up to its bound. Choices may never be at their largest together.
        let is_reached = |size: Size| match size.bare().form {
            Shape::Constant(_) => true,
            Shape::Either(..) => false,
            _ => size.is_position,
        };
        // A total need not get its largest step every time.
        let Candidate { step, result, operands: [from, by], .. } = verdict.candidate;
        let is_reached =
            result.size.is_some_and(is_reached) && (step != Step::Total || by.is_constant());
        let is_certain = verdict.candidate.exact.low as f64 > limit
            || (estimate.factors.is_empty() && is_reached);
        let is_as_given = estimate
            .lead()
            .is_some_and(|lead| is_given(lead) && lead.measure.extent() != Extent::Whole)
            && estimate.dimensions().all(|it| is_given(it) || it.measure.extent() == Extent::Model);
        let is_witness = is_certain && usual.max(verdict.candidate.exact.low as f64) > limit;
        verdict
            .add(Sign::Witness, is_witness && verdict.candidate.result.doubt < Some(Doubt::Table));
        verdict.add(
            Sign::BreaksAsGiven,
            is_as_given && usual > limit && estimate.basis() > Basis::Nothing,
        );
        verdict.add(Sign::Passes, usual > limit || is_witness);
        let Some(lead) = estimate.lead().filter(|_| !is_witness) else { return };
        let is_in_reach = estimate.utmost() > limit;
        let distance = match is_in_reach {
            true if usual * NEAR > limit => Sign::Near,
            true => Sign::Far,
            false => Sign::Beyond,
        };
        verdict.add(distance, usual <= limit);
        let kind = match lead.measure {
            Elements => Some(Sign::WholeTensor),
            Bytes => Some(Sign::WholeFile),
            Samples | Tokens => Some(Sign::WholeRun),
            measure if measure.is_id() && estimate.only().is_some() => Some(Sign::Ids),
            Content => Some(Sign::Content),
            Sequence if lead.is_index && verdict.candidate.width().is_float() => Some(Sign::Ids),
            Item | ItemBytes | Side => Some(Sign::OneItem),
            measure if measure.extent() == Extent::User => {
                Some(if estimate.only().is_none() { Sign::RowsTimesWidth } else { Sign::OneBatch })
            }
            measure => (measure.extent() == Extent::Model).then_some(Sign::FixedByModel),
        };
        let (marks, is_product) = (estimate.marks, verdict.candidate.step == Step::Product);
        verdict.add(
            Sign::Pool,
            (estimate.has(Pages) || estimate.has(Experts)) && estimate.only().is_none(),
        );
        verdict.add(
            Sign::OneFactor,
            is_product
                && estimate.only().is_some()
                && verdict.candidate.operands.iter().any(|it| it.is_constant()),
        );
        verdict.add(
            Sign::OuterStride,
            estimate
                .dimensions()
                .any(|it| it.axis.is_some_and(|axis| axis.extent() >= Extent::Open)),
        );
        verdict.add(Sign::CollectionLength, marks.is_length);
        verdict.add(
            Sign::FewBitsForRun,
            verdict.candidate.width().bits() == 16
                && !verdict.candidate.width().is_float()
                && estimate.only().is_some()
                && marks.is_lasting
                && !estimate.is_divided()
                && !lead.measure.is_id()
                && lead.measure != Unknown,
        );
        verdict.add(Sign::Lasting, marks.is_lasting);
        verdict.add(
            Sign::FewClasses,
            lead.measure == ClassId
                && (verdict.candidate.width() != Width::Signed(8)
                    || verdict.candidate.step == Step::Blank),
        );
        verdict.add(
            Sign::RunCount,
            matches!(lead.measure, Samples | Tokens) && marks.has_lasting_name,
        );
        verdict.add(Sign::FileSize, lead.measure == Bytes && marks.is_of_a_file);
        verdict.add(
            Sign::Logits,
            estimate.has(Vocabulary)
                && lead.measure.extent() == Extent::User
                && estimate.basis() >= Basis::Name,
        );
        let margin = if matches!(step, Step::Grid(_)) { NEAR / 2.0 } else { 3.0 };
        verdict.add(Sign::Barely, usual > limit && usual < limit * margin);
        verdict.add(
            Sign::BatchName,
            marks.has_batch_name
                && kind != Some(Sign::Ids)
                && !(lead.measure == Elements
                    && lead.basis == Basis::Origin
                    && !verdict.is_of_sequences())
                && !verdict.candidate.concerns_a_kernel(),
        );
        verdict
            .add(Sign::PieceName, marks.has_piece_name && !verdict.candidate.concerns_a_kernel());
        let is_array =
            from.has_axes != Some(false) && self.query.dialect.is_dynamic && !marks.is_total;
        verdict.add(
            Sign::ArrayContent,
            step == Step::Narrowing
                && is_array
                && !lead.measure.is_id()
                && estimate.basis() < Basis::Name,
        );
        verdict.add(Sign::Accumulated, marks.is_total);
        let is_made = marks.is_total || marks.is_lasting || step == Step::Total;
        let is_bare = !is_made
            && !marks.is_volume
            && estimate.only().is_some()
            && !verdict.candidate.is_device;
        verdict.add(
            Sign::OnlyNamed,
            is_bare && estimate.basis() < Basis::Origin && lead.measure.extent() == Extent::Whole,
        );
        verdict.add(
            Sign::Measured,
            lead.basis == Basis::Origin
                && lead.measure.extent() == Extent::Whole
                && !marks.is_length,
        );
        verdict.add(Sign::Divided, estimate.is_divided() && estimate.basis() > Basis::Nothing);
        verdict.add(Sign::Volume, marks.is_volume && estimate.only().is_some());
        verdict.add(Sign::GuessedIds, kind == Some(Sign::Ids) && estimate.basis() < Basis::Name);
        verdict.add(
            Sign::FloatCount,
            step == Step::Total
                && verdict.candidate.width().is_float()
                && verdict.candidate.result.trail.is_stored,
        );
        verdict.add(Sign::Packed, estimate.dimensions().any(|it| Wording::of(it.name).is_packed()));
        kind.into_iter().for_each(|kind| verdict.add(kind, true));
        verdict.add(Sign::ByName, estimate.basis() == Basis::Name);
        verdict.add(Sign::Guessed, estimate.basis() == Basis::Guess);
        verdict.add(Sign::Unsized, estimate.basis() == Basis::Nothing);
        verdict.add(Sign::Part, estimate.marks.is_part);
        // A grid is clamped to what the device tells of its limit.
        let is_clamped = matches!(step, Step::Grid(_))
            && result.size.is_some_and(
                |it| matches!(it.bare().form, Shape::Least(_, cap) if names_grid_limit(cap)),
            );
        verdict.add(Sign::Capped, estimate.marks.is_capped || is_clamped);
    }
}

fn names_grid_limit(size: Size) -> bool {
    matches!(size.form, Shape::Named(name, _) | Shape::Element(name, _) if mentions(name, "grid"))
}
