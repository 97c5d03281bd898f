//! The evidence on one candidate, as one evaluation of its function saw it.

use std::path::Path;

use super::estimate::{Estimate, Factor};
use super::evidence::Sign;
use super::sizing::Sizer;
use super::weights::{self, Rank};
use crate::analysis::candidates::{Candidate, Sinks, Step};
use crate::analysis::eval::{Check, Notes};
use crate::analysis::value::DecidedBy;
use crate::domain::Measure::{self, *};
use crate::domain::measure::{Basis, Extent};
use crate::domain::size::{Dimension, Origin, Size};
use crate::domain::{Doubt, Library, Width};
use crate::ir::{Function, Kind};
use crate::library::vocabulary::Wording;
use crate::report::{Confidence, Place};

/// Within this factor of the limit, a size is near it.
const NEAR: f64 = 64.0;

pub(super) const HOLDS_AS_GIVEN: &str = "it stays within its type at the sizes that you gave";

#[derive(Clone)]
pub(crate) struct Verdict<'a> {
    pub candidate: Candidate<'a>,
    pub estimate: Estimate<'a>,
    /// Each with its place, where that is not the candidate's own.
    pub signs: Vec<(Sign, Option<Place>)>,
    /// Why it is not shown, whatever its evidence.
    pub dismissal: Option<&'static str>,
}

impl<'a> Verdict<'a> {
    pub fn rank(&self) -> Rank {
        let rank = weights::rank(
            self.signs.iter().map(|(sign, _)| *sign),
            self.candidate.concerns_a_kernel(),
        );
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
        weights::rank(own, self.candidate.concerns_a_kernel()).confidence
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

    pub fn add(&mut self, sign: Sign, holds: bool) {
        self.signs.extend((holds && !self.has(sign)).then_some((sign, None)));
    }

    /// What the names of its function and its file say.
    pub fn weigh_setting(&mut self, function: &Function, path: &Path) {
        let own = Wording::of(&function.name);
        let file = Wording::of(path.file_stem().and_then(|it| it.to_str()).unwrap_or(""));
        self.add(Sign::Decoding, own.is_decoding() && self.candidate.concerns_a_kernel());
        self.add(Sign::Scaffold, own.is_scaffold() || file.is_scaffold());
    }

    /// What it counts, if that is one kind of thing.
    pub fn measure(&self) -> Option<Measure> {
        let Self { estimate, candidate, .. } = self;
        let is_bytes = [Bytes, ItemBytes, ItemSize].into_iter().any(|it| estimate.has(it));
        match estimate.only() {
            _ if is_bytes || candidate.uses().sinks.has(Sinks::BYTES) => Some(Bytes),
            Some(only) if estimate.coefficient <= 1.0 => Some(only.measure),
            _ => candidate.uses().sinks.has(Sinks::ADDRESS.and(Sinks::INDEX)).then_some(Elements),
        }
    }
}

impl<'a> Sizer<'_, 'a> {
    pub fn judge(&self, candidate: &Candidate<'a>, notes: &Notes<'a>) -> Verdict<'a> {
        let (size, uses) = (self.query.own_size(&candidate.result), candidate.uses());
        let function = candidate.function.map_or("", |it| it.name.as_str());
        let mut estimate = match candidate.exact.constant() {
            Some(value) => Estimate::constant(value as f64),
            None if matches!(candidate.step, Step::Grid(_)) => self.estimate(size),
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
        let is_by_one =
            candidate.step == Step::Total && candidate.operands[1].range.constant() == Some(1);
        if let Some(only) = estimate
            .only()
            .filter(|it| is_by_one && it.measure == Bytes && it.basis < Basis::Settings)
        {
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
        let mut verdict =
            Verdict { candidate: *candidate, estimate, signs: Vec::new(), dismissal: None };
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
        verdict.add(Sign::Chosen, super::dismissals::is_chosen(&verdict));
        verdict.dismissal = self.dismissal(&verdict);
        verdict
    }

    fn weigh_size(&self, verdict: &mut Verdict<'a>) {
        let (estimate, limit) = (verdict.estimate.clone(), verdict.candidate.limit() as f64);
        let usual = estimate.usual();
        let is_given = |it: &Factor| {
            it.basis == Basis::Settings
                || it.measure.key().is_some_and(|key| self.query.given.size(key).is_some())
        };
        let is_certain = verdict.candidate.exact.low as f64 > limit || estimate.factors.is_empty();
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
        verdict.add(Sign::Lasting, marks.is_lasting);
        verdict.add(
            Sign::FewClasses,
            lead.measure == ClassId && verdict.candidate.width() != Width::Signed(8),
        );
        verdict.add(
            Sign::RunCount,
            matches!(lead.measure, Samples | Tokens) && Wording::of(lead.name).is_lasting(),
        );
        verdict.add(Sign::FileSize, lead.measure == Bytes && marks.is_of_a_file);
        verdict.add(
            Sign::Logits,
            estimate.has(Vocabulary)
                && lead.measure.extent() == Extent::User
                && estimate.basis() >= Basis::Name,
        );
        verdict.add(Sign::Barely, usual > limit && usual < limit * 3.0);
        verdict.add(
            Sign::BatchName,
            marks.has_batch_name
                && kind != Some(Sign::Ids)
                && !verdict.candidate.concerns_a_kernel(),
        );
        verdict
            .add(Sign::PieceName, marks.has_piece_name && !verdict.candidate.concerns_a_kernel());
        let Candidate { step, operands: [from, _], .. } = verdict.candidate;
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
        kind.into_iter().for_each(|kind| verdict.add(kind, true));
        verdict.add(Sign::ByName, estimate.basis() == Basis::Name);
        verdict.add(Sign::Guessed, estimate.basis() == Basis::Guess);
        verdict.add(Sign::Unsized, estimate.basis() == Basis::Nothing);
        verdict.add(Sign::Part, estimate.marks.is_part);
        verdict.add(Sign::Capped, estimate.marks.is_capped);
    }

    fn weigh_addresses(&self, verdict: &mut Verdict<'a>, notes: &Notes<'a>) {
        let (addresses, marks) = (verdict.candidate.uses().addresses, verdict.estimate.marks);
        let is_small = |name| {
            let wording = Wording::of(name);
            wording.is_metadata() || (wording.is_weights() && !verdict.estimate.has(Experts))
        };
        let is_small = !addresses.is_empty() && addresses.iter().all(|it| is_small(it.tensor));
        let own = verdict.estimate.usual();
        let is_inner = !addresses.is_empty()
            && addresses.iter().all(|it| self.estimate(it.offset).usual() > own * NEAR);
        verdict.add(Sign::SmallTensor, is_small);
        verdict.add(Sign::InnerTerm, is_inner);
        verdict.add(Sign::LoadedIndex, marks.is_loaded);
        let (sinks, result) = (verdict.candidate.uses().sinks, verdict.candidate.result);
        verdict.add(
            Sign::OnlyStart,
            marks.is_flat
                && sinks.has(Sinks::START)
                && sinks.has(Sinks::WIDENING)
                && verdict.candidate.step != Step::Total,
        );
        verdict.add(
            Sign::OneEntry,
            result.library == Some(Library::Triton)
                && !sinks.has(Sinks::TILE)
                && verdict.has(Sign::OuterStride),
        );
        verdict.add(Sign::FlatIndex, marks.is_flat);
        verdict.add(Sign::SiblingWidened, notes.widens_an_index);
    }
}

fn weigh_uses<'a>(verdict: &mut Verdict<'a>, notes: &Notes<'a>) {
    let candidate = verdict.candidate;
    let (uses, result) = (candidate.uses(), candidate.result);
    let has = |sinks| uses.sinks.has(sinks);
    let is_offset = has(Sinks::ADDRESS.and(Sinks::INDEX));
    verdict.add(if candidate.is_device { Sign::KernelAddress } else { Sign::Address }, is_offset);
    verdict.add(Sign::Allocation, has(Sinks::ALLOCATION));
    if has(Sinks::WIDENING) && (candidate.is_device || !has(Sinks::ADDRESS)) {
        verdict
            .signs
            .push((Sign::WidenedLate, uses.widened.map(|(_, span, _)| candidate.file.place(span))));
    }
    verdict.add(Sign::SiblingWidened, has(Sinks::BESIDE_WIDE));
    verdict.add(Sign::Stored, has(Sinks::FORMAT.and(Sinks::STATE)));
    verdict
        .signs
        .extend(uses.lookup.map(|(span, _)| (Sign::Lookup, Some(candidate.file.place(span)))));
    verdict.add(Sign::GridAxis, matches!(candidate.step, Step::Grid(_)));
    let is_written =
        |by| matches!(by, DecidedBy::Cast | DecidedBy::Dtype | DecidedBy::LibraryDefault);
    let is_implicit =
        result.decided.is_none_or(|it| !is_written(it.by)) && result.library.is_none();
    verdict.add(Sign::Implicit, candidate.step == Step::Narrowing && is_implicit);
    let from = candidate.operands[0].width.filter(|_| candidate.step == Step::Narrowing);
    verdict.add(Sign::FromWide, from.is_some_and(Width::is_wide));
    verdict.add(Sign::FewBits, candidate.width().bits() <= 16);
    verdict.add(Sign::Mixed, has(Sinks::MIXED));
    verdict.add(Sign::BelowNarrow, has(Sinks::BELOW_NARROW));
    verdict.add(Sign::BelowWide, has(Sinks::BELOW_WIDE));
    let target = candidate.node.and_then(|(body, node)| match *body.kind(node) {
        Kind::Assign { target, .. } if candidate.step == Step::Total => Some(body.kind(target)),
        _ => None,
    });
    let is_entry = |kind: &Kind| matches!((kind, candidate.node), (Kind::Unary { operand, .. }, Some((body, _))) if matches!(body.kind(*operand), Kind::Call { .. }));
    verdict.add(Sign::Cell, matches!(target, Some(Kind::Index { .. })));
    verdict.add(Sign::MapEntry, target.is_some_and(is_entry));
    verdict.add(Sign::ByOne, candidate.step == Step::Total && candidate.operands[1].is_constant());
    verdict.add(Sign::ExpectsMore, has(Sinks::EXPECTS_MORE) && !has(Sinks::SCALED));
    verdict.add(
        Sign::Declared,
        candidate.step == Step::Declaration && !verdict.has(Sign::Ids) && !has(Sinks::FORMAT),
    );
    verdict.add(Sign::TritonInteger, result.library == Some(Library::Triton));
    verdict
        .add(Sign::Addition, candidate.step == Step::Sum && result.library != Some(Library::NumPy));
    verdict.add(
        Sign::Unfilled,
        matches!(candidate.step, Step::Blank | Step::Read)
            || (candidate.step == Step::Declaration && has(Sinks::FORMAT)),
    );
    verdict.add(
        Sign::WidthInDoubt,
        matches!(
            result.doubt,
            Some(Doubt::Choice | Doubt::Operand | Doubt::Generic | Doubt::Table)
        ),
    );
    verdict.add(Sign::Dispatched, result.doubt == Some(Doubt::Dispatch));
    verdict.add(Sign::OldPlatform, result.doubt == Some(Doubt::Platform));
    let is_lowered = has(Sinks::RESET) || notes.shrunk.contains(result.name);
    verdict.add(Sign::SetBack, candidate.step == Step::Total && is_lowered);
}

/// Whether the test is of the candidate's own dimensions, or of the tensor that it points into.
fn is_tested<'a>(candidate: &Candidate<'a>, size: Size<'a>, check: &Check<'a>) -> bool {
    let limit = candidate.limit();
    if !(limit / 4..=limit.saturating_mul(2).saturating_add(2)).contains(&check.limit) {
        return false;
    }
    let is_telling = |it: &Dimension| it.identity != 0 && it.origin != Origin::CompileTime;
    let tested: Vec<_> = check.size.dimensions().into_iter().filter(is_telling).collect();
    let own = size.dimensions();
    // How far a loaded index goes shows in no size but that of its tensor.
    let is_loaded = own.iter().any(|it| it.origin == Origin::Loaded);
    let own = own.into_iter().filter(|it| is_telling(it) && !is_loaded).map(|it| it.identity);
    let mut own = own.chain(candidate.uses().addresses.iter().map(|it| it.shape));
    own.any(|identity| tested.iter().any(|it| it.identity == identity))
}
