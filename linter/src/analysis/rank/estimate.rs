//! A plausible size: the largest term of a value, as a product of dimensions of known kinds.

use crate::domain::Measure;
use crate::domain::measure::{Basis, Extent};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Factor<'a> {
    pub measure: Measure,
    pub basis: Basis,
    /// What the code calls it, and the tensor or collection that it measures.
    pub name: &'a str,
    pub of: &'a str,
    /// The stride that it is taken to be an inner axis of.
    pub stride: &'a str,
    /// A large but common size, and the most that is heard of.
    pub usual: f64,
    pub utmost: f64,
    /// The code keeps it at or below this, at any scale.
    pub ceiling: f64,
    /// The constant that was folded into it when it was capped, as in `min(rows / 128, 65535)`.
    pub share: f64,
    pub is_index: bool,
    /// It is a sequence's index times its length, so it goes up by whole sequences.
    pub is_by_sequence: bool,
    pub is_divisor: bool,
    /// A block's id, which counts either what it is named for or tiles of that.
    pub is_block: bool,
    /// It is fixed when the code is compiled.
    pub is_fixed: bool,
    /// For a stride, what its own axis runs over.
    pub axis: Option<Measure>,
}

/// What was met on the way to an estimate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    pub is_total: bool,
    /// It is added up for as long as a run or a dataset lasts.
    pub is_lasting: bool,
    /// One of its names is that of a size or a position.
    pub has_size_name: bool,
    /// One of its names is that of a count over a run.
    pub has_lasting_name: bool,
    /// One of its names is that of a total.
    pub is_named_total: bool,
    /// It is the product of a whole shape.
    pub is_volume: bool,
    pub is_of_a_file: bool,
    /// One of its names is that of something in one batch, or of a piece of something.
    pub has_batch_name: bool,
    pub has_piece_name: bool,
    /// It is the length of a collection.
    pub is_length: bool,
    /// A difference of two positions.
    pub is_part: bool,
    /// Something of unknown size keeps it down.
    pub is_capped: bool,
    pub is_loaded: bool,
    /// A block's id times the block's size.
    pub is_flat: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Estimate<'a> {
    pub coefficient: f64,
    pub factors: Vec<Factor<'a>>,
    pub marks: Marks,
}

impl Marks {
    pub fn and(self, other: Self) -> Self {
        Self {
            is_total: self.is_total || other.is_total,
            has_lasting_name: self.has_lasting_name || other.has_lasting_name,
            is_volume: self.is_volume || other.is_volume,
            is_named_total: self.is_named_total || other.is_named_total,
            is_lasting: self.is_lasting || other.is_lasting,
            has_size_name: self.has_size_name || other.has_size_name,
            is_of_a_file: self.is_of_a_file || other.is_of_a_file,
            is_length: self.is_length || other.is_length,
            has_batch_name: self.has_batch_name || other.has_batch_name,
            has_piece_name: self.has_piece_name || other.has_piece_name,
            is_part: self.is_part || other.is_part,
            is_capped: self.is_capped || other.is_capped,
            is_loaded: self.is_loaded || other.is_loaded,
            is_flat: self.is_flat || other.is_flat,
        }
    }
}

impl<'a> From<Factor<'a>> for Estimate<'a> {
    fn from(factor: Factor<'a>) -> Self {
        Self { factors: vec![factor], ..Self::constant(1.0) }
    }
}

impl<'a> Estimate<'a> {
    pub fn constant(coefficient: f64) -> Self {
        Self { coefficient, factors: Vec::new(), marks: Marks::default() }
    }

    /// Without the divisors.
    pub fn dimensions(&self) -> impl Iterator<Item = &Factor<'a>> + Clone {
        self.factors.iter().filter(|factor| !factor.is_divisor)
    }

    pub fn only(&self) -> Option<&Factor<'a>> {
        self.dimensions().next().filter(|_| self.dimensions().count() == 1)
    }

    /// The dimension that grows most.
    pub fn lead(&self) -> Option<&Factor<'a>> {
        let key = |it: &Factor| (it.measure.extent(), it.usual as u64);
        self.dimensions().reduce(|lead, next| if key(next) > key(lead) { next } else { lead })
    }

    pub fn has(&self, measure: Measure) -> bool {
        self.dimensions().any(|factor| factor.measure == measure)
    }

    pub fn has_bytes(&self) -> bool {
        [Measure::Bytes, Measure::ItemBytes, Measure::ItemSize].into_iter().any(|it| self.has(it))
    }

    pub fn is_divided(&self) -> bool {
        self.coefficient < 1.0 || self.factors.iter().any(|it| it.is_divisor)
    }

    pub fn extent(&self) -> Extent {
        self.lead().map_or(Extent::Model, |lead| lead.measure.extent())
    }

    /// That of its least known dimension. A whole thing is large whatever it is multiplied by.
    pub fn basis(&self) -> Basis {
        match self.lead() {
            Some(lead) if lead.measure.extent() == Extent::Whole => lead.basis,
            _ => self.dimensions().map(|it| it.basis).min().unwrap_or(Basis::Origin),
        }
    }

    pub fn usual(&self) -> f64 {
        let each = |it: &Factor| if it.is_divisor { it.usual.recip() } else { it.usual };
        self.coefficient * self.factors.iter().map(each).product::<f64>()
    }

    /// With its two most elastic dimensions at their largest: maxima seldom all come together.
    pub fn utmost(&self) -> f64 {
        let mut room: Vec<_> = self.dimensions().map(|it| it.utmost / it.usual.max(1.0)).collect();
        room.sort_by(|one, other| other.total_cmp(one));
        self.usual() * room.iter().take(2).product::<f64>()
    }

    pub fn larger(self, other: Self) -> Self {
        // A batch may be one sequence, and then only the batch's term goes on growing.
        let key = |it: &Self| (it.usual() * it.utmost().sqrt(), it.has(Measure::BatchTokens));
        if key(&other) > key(&self) { other } else { self }
    }

    pub fn smaller(self, other: Self) -> Self {
        if other.usual() < self.usual() { other } else { self }
    }

    pub fn at_most(mut self, ceiling: f64) -> Self {
        let (usual, utmost) = (self.usual(), self.utmost());
        match self.lead().copied() {
            // The end of a wide type is no estimate.
            _ if ceiling >= f64::from(i32::MAX) => self,
            _ if utmost <= ceiling => {
                if let [only] = &mut self.factors[..] {
                    only.ceiling = only
                        .ceiling
                        .min((ceiling + f64::from(u8::from(only.is_index))) / self.coefficient);
                }
                self
            }
            None => Self::constant(ceiling.min(usual)),
            Some(lead) => {
                let is_reached = usual >= ceiling;
                let basis = if is_reached { lead.basis } else { self.basis() };
                let measure = match lead.measure {
                    Measure::Bytes | Measure::ItemBytes => Measure::ItemBytes,
                    measure if measure.extent() == Extent::Whole || self.only().is_none() => {
                        Measure::Item
                    }
                    measure => measure,
                };
                self.factors = vec![Factor {
                    measure,
                    basis,
                    usual: usual.min(ceiling),
                    utmost: ceiling,
                    ceiling: ceiling + f64::from(u8::from(lead.is_index)),
                    share: lead.share * usual / lead.usual,
                    ..lead
                }];
                Self { coefficient: 1.0, ..self }
            }
        }
    }

    pub fn inverse(mut self) -> Self {
        self.factors.iter_mut().for_each(|factor| factor.is_divisor ^= true);
        Self { coefficient: self.coefficient.max(1.0).recip(), marks: Marks::default(), ..self }
    }

    pub fn times(mut self, other: Self) -> Self {
        for factor in other.factors {
            let is_same = |it: &Factor| {
                let by_kind = it.measure == factor.measure && it.measure != Measure::Unknown;
                it.is_divisor != factor.is_divisor
                    && (by_kind || (it.name == factor.name && !it.name.is_empty()))
            };
            match self.factors.iter().position(is_same) {
                Some(at) => _ = self.factors.remove(at),
                None => self.factors.push(factor),
            }
        }
        Self {
            coefficient: self.coefficient * other.coefficient,
            marks: self.marks.and(other.marks),
            ..self
        }
    }

    pub fn take(&mut self, test: impl Fn(&Factor) -> bool) -> Option<Factor<'a>> {
        let at = self.factors.iter().position(|factor| !factor.is_divisor && test(factor))?;
        Some(self.factors.remove(at))
    }
}
