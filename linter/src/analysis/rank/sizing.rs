//! From a symbolic size to an estimate.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::estimate::{Estimate, Factor, Marks};
use super::priors::Reading;
use crate::analysis::eval::Analysis;
use crate::analysis::query::Query;
use crate::domain::Measure::{self, *};
use crate::domain::measure::{Basis, Extent};
use crate::domain::size::{Carried, Origin, Shape, Size, Term};
use crate::library::vocabulary::Wording;

/// How deep a size is followed, and how many dimensions one may have.
const MAX_DEPTH: u8 = 64;
const MAX_FACTORS: usize = 10;

pub(crate) struct Sizer<'q, 'a> {
    pub(super) query: &'q Query<'a>,
    /// The collections that the file adds to again and again, and whether by many at a time.
    pub(super) grown: FxHashMap<&'a str, bool>,
    /// The fields that it adds to call after call.
    summed: FxHashMap<&'a str, Size<'a>>,
    /// `None` while it is under way: a total may be part of its own step.
    known: RefCell<FxHashMap<*const Term<'a>, Option<Estimate<'a>>>>,
    depth: Cell<u8>,
}

impl<'q, 'a> Sizer<'q, 'a> {
    pub fn new(query: &'q Query<'a>, functions: &[Rc<Analysis<'a>>]) -> Self {
        let (mut grown, mut summed) = (FxHashMap::<&str, bool>::default(), FxHashMap::default());
        for notes in
            functions.iter().filter(|it| !it.function.item.is_test).map(|function| &function.notes)
        {
            notes
                .grown
                .iter()
                .for_each(|(name, is_many)| *grown.entry(name).or_default() |= is_many);
            summed.extend(notes.summed.iter().filter(|(name, _)| !notes.shrunk.contains(*name)));
        }
        Self { query, grown, summed, known: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn estimate(&self, size: Size<'a>) -> Estimate<'a> {
        let unknown = || self.factor(Unknown, Basis::Nothing).into();
        let key = std::ptr::from_ref(size);
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone().unwrap_or_else(unknown);
        }
        if self.depth.get() == MAX_DEPTH {
            return unknown();
        }
        self.known.borrow_mut().insert(key, None);
        self.depth.set(self.depth.get() + 1);
        let mut estimate = self.of_form(size);
        if let Some(below) = size.below.get() {
            estimate = kept_below(estimate, self.estimate(below));
        }
        estimate.factors.truncate(MAX_FACTORS);
        self.depth.set(self.depth.get() - 1);
        self.known.borrow_mut().insert(key, Some(estimate.clone()));
        estimate
    }

    /// As a value that is then given these names.
    pub fn estimate_as(&self, size: Size<'a>, names: &[&'a str], function: &str) -> Estimate<'a> {
        names.iter().filter(|name| !name.is_empty()).fold(self.estimate(size), |own, name| {
            // A function's name tells of its result only what nothing else does.
            let is_told = *name == function && own.basis() >= Basis::Name;
            if is_told { own } else { self.named_number(own, name, size) }
        })
    }

    fn named_number(&self, own: Estimate<'a>, name: &'a str, size: Size<'a>) -> Estimate<'a> {
        let reading =
            if size.is_index && !own.marks.is_total { Reading::Index } else { Reading::Count };
        let own = self.fit_columns(own, name, size);
        // The lesser of a chunk and the rest is a chunk, whatever it is called.
        let is_chunk = matches!(size.form, Shape::Least(..))
            && own.lead().is_some_and(|it| it.measure.extent() == Extent::Model);
        if !is_chunk {
            return self.named(own, name, reading);
        }
        let named = self.named(own.clone(), name, reading);
        if named.basis() < Basis::Settings { own.smaller(named) } else { named }
    }

    fn of_form(&self, size: Size<'a>) -> Estimate<'a> {
        let of = |size| self.estimate(size);
        match size.form {
            Shape::Constant(value) => Estimate::constant(value.unsigned_abs() as f64),
            Shape::Dimension(dimension) => self.dimension(dimension),
            Shape::Named(name, Term { form: Shape::Dimension(field), .. })
                if field.origin == Origin::Field
                    && let Some(total) = self.summed.get(name) =>
            {
                self.named(of(total), name, Reading::Count)
            }
            Shape::Named(name, inner) => self.named_number(of(inner), name, inner),
            Shape::Element(name, inner) if inner.is_index => {
                let is_size = Wording::of(name).element().is_some_and(|it| it.measure == Bytes);
                if is_size { self.named(of(inner), name, Reading::Element) } else { of(inner) }
            }
            Shape::Element(name, inner) => self.named(of(inner), name, Reading::Element),
            Shape::Index(bound) => as_index(of(bound)),
            Shape::Sum(left, right) | Shape::Either(left, right) => of(left).larger(of(right)),
            // Those of a collection's elements that pass a test.
            Shape::Difference(left, right) if std::ptr::eq(left, right) => {
                let mut some = of(left);
                some.factors.iter_mut().for_each(|it| it.basis = it.basis.min(Basis::Guess));
                Estimate { marks: Marks { is_part: true, ..some.marks }, ..some }
            }
            Shape::Difference(left, right) => {
                self.difference(of(left), &of(right), left.is_index == right.is_index)
            }
            Shape::Product(left, right) => self.settled(of(left).times(of(right))),
            Shape::Quotient(left, right) => {
                let quotient = self.fit_dividend(of(left), &of(right)).times(of(right).inverse());
                if left.is_index { as_index(quotient) } else { quotient }
            }
            Shape::Least(left, right) => least(of(left), of(right), size.is_index),
            Shape::Carried(carried) => self.carried(carried, size.below.get().is_some()),
        }
    }

    /// Two positions in one thing are an item apart.
    fn difference(
        &self,
        mut left: Estimate<'a>,
        right: &Estimate<'a>,
        are_alike: bool,
    ) -> Estimate<'a> {
        let (Some(first), Some(second)) = (left.only().copied(), right.only()) else { return left };
        let part = match first.measure {
            _ if first.measure != second.measure || !are_alike => return left,
            Bytes => ItemBytes,
            BatchTokens => Sequence,
            measure if measure.extent() == Extent::Whole => Length,
            measure => measure,
        };
        left.marks.is_part = true;
        left.factors = vec![self.rekind(first, part, first.basis.min(Basis::Guess))];
        left
    }

    fn carried(&self, carried: &Carried<'a>, is_bounded: bool) -> Estimate<'a> {
        let start = self.estimate(carried.start);
        let Some(growth) = carried.growth.get() else { return start };
        let (step, trips) = (self.estimate(growth.step), self.estimate(growth.trips));
        if is_bounded {
            return as_index(start.larger(self.settled(trips.times(step))));
        }
        let mut total = self
            .over_a_run(&step, &trips)
            .unwrap_or_else(|| self.settled(trips.clone().times(step)));
        total.marks.is_total = true;
        total.marks.is_lasting |=
            trips.dimensions().any(|it| matches!(it.measure, Steps | Samples | Tokens));
        // The pieces that it adds up say nothing of its own size.
        total.marks.has_piece_name = false;
        total.marks.has_batch_name &= !total.marks.is_lasting;
        start.larger(total)
    }

    /// What is added up over a dataset or a run is its bytes, tokens or samples.
    fn over_a_run(&self, step: &Estimate<'a>, trips: &Estimate<'a>) -> Option<Estimate<'a>> {
        let rounds = trips.dimensions().find(|it| it.measure == Steps).or(trips.lead())?;
        let is_lasting = matches!(rounds.measure, Steps | Samples | Tokens);
        let each = step.lead().filter(|_| {
            is_lasting || matches!(rounds.measure, Length | Unknown | Item | Elements)
        })?;
        let measure: Measure = match each.measure {
            _ if step.has_bytes() => Bytes,
            Elements | Length if rounds.of == "parameters" || rounds.measure == Elements => {
                Elements
            }
            Elements | Tokens | BatchTokens | Sequence if is_lasting => {
                if each.measure == Elements { Elements } else { Tokens }
            }
            Batch | Samples if is_lasting => Samples,
            _ => return None,
        };
        let basis = match each.measure {
            Bytes | Elements => each.basis,
            _ if is_lasting => Basis::Name.min(each.basis.max(rounds.basis)).max(Basis::Guess),
            _ => Basis::Guess,
        };
        let whole = Factor { of: each.of, ..self.factor(measure, basis) };
        Some(Estimate { marks: step.marks, ..whole.into() })
    }
}

fn as_index(mut bound: Estimate) -> Estimate {
    let lead = bound.lead().map(|lead| lead.measure);
    if !bound.dimensions().any(|it| it.is_index) {
        let lead = bound.factors.iter_mut().find(|it| !it.is_divisor && Some(it.measure) == lead);
        lead.into_iter().for_each(|lead| lead.is_index = true);
    }
    bound
}

fn kept_below<'a>(own: Estimate<'a>, bound: Estimate<'a>) -> Estimate<'a> {
    let marks = Marks { is_total: false, is_lasting: false, ..own.marks };
    let tighter = match (own.basis(), bound.basis()) {
        (_, Basis::Settings) if own.factors.is_empty() => own.smaller(as_index(bound)),
        _ if own.factors.is_empty() => own,
        _ if bound.factors.is_empty() => own.at_most(bound.coefficient),
        (_, Basis::Nothing) => own,
        // A tile stays a tile, however far its mask would let it go.
        _ if own.extent() == Extent::Model && own.usual() < bound.usual() => own,
        (known, told) if told > known && !(bound.has(Length) && known > Basis::Nothing) => {
            as_index(bound)
        }
        _ if bound.has(Length) => own,
        _ => own.smaller(as_index(bound)),
    };
    Estimate { marks, ..tighter }
}

fn least<'a>(own: Estimate<'a>, cap: Estimate<'a>, is_index: bool) -> Estimate<'a> {
    let is_vague = |it: &Estimate| it.basis() == Basis::Nothing || it.has(Length);
    match (own, cap) {
        (own, cap) if cap.factors.is_empty() => own.at_most(cap.coefficient),
        (own, cap) if own.factors.is_empty() => cap.at_most(own.coefficient),
        (own, cap) if is_vague(&own) && is_vague(&cap) => own.smaller(cap),
        (own, cap) => {
            let mut least = match (is_vague(&own), is_vague(&cap)) {
                (true, _) => cap,
                (_, true) => own,
                _ => own.smaller(cap),
            };
            least.marks.is_capped |= !is_index;
            if is_index { as_index(least) } else { least }
        }
    }
}
