//! Interval arithmetic: the one place that works out how far a value can go.

use crate::ir::BinaryOp;

/// Both ends included. The ends of `i128` stand for no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

/// Ends past this are treated as no bound, so that dividing "no bound" cannot make one.
const FAR: i128 = 1 << 100;

impl Range {
    pub const ANY: Self = Self { low: i128::MIN, high: i128::MAX };
    pub const NATURAL: Self = Self { low: 0, high: i128::MAX };

    pub fn new(low: i128, high: i128) -> Self {
        Self {
            low: if low < -FAR { i128::MIN } else { low.min(FAR) },
            high: if high > FAR { i128::MAX } else { high.max(-FAR) },
        }
    }

    pub fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn at_most(high: i128) -> Self {
        Self::new(i128::MIN, high)
    }

    pub fn at_least(low: i128) -> Self {
        Self::new(low, i128::MAX)
    }

    pub fn constant(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn fits(self, outer: Self) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Where they do not meet the code cannot run, and `other` serves.
    pub fn meet(self, other: Self) -> Self {
        let both = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if both.low <= both.high { both } else { other }
    }

    pub fn min(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    pub fn max(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    pub fn negated(self) -> Self {
        Self::new(self.high.saturating_neg(), self.low.saturating_neg())
    }

    /// The result in unbounded integers, whether division truncates or floors.
    pub fn apply(self, op: BinaryOp, other: Self) -> Self {
        match op {
            BinaryOp::Add => {
                Self::new(self.low.saturating_add(other.low), self.high.saturating_add(other.high))
            }
            BinaryOp::Sub => self.apply(BinaryOp::Add, other.negated()),
            BinaryOp::Mul => {
                let corners = [self.low, self.high]
                    .map(|end| [end.saturating_mul(other.low), end.saturating_mul(other.high)]);
                let corners = corners.as_flattened().iter().copied();
                Self::new(
                    corners.clone().fold(i128::MAX, i128::min),
                    corners.fold(i128::MIN, i128::max),
                )
            }
            BinaryOp::Div if other.low >= 0 => self.divided(other),
            BinaryOp::Rem if other.low >= 0 && other.high > 0 => {
                match (self.constant(), other.constant()) {
                    (Some(left @ 0..), Some(right)) => Self::exactly(left % right),
                    _ if self.low >= 0 => Self::new(0, self.high.min(other.high - 1)),
                    _ => Self::new(1 - other.high, other.high - 1),
                }
            }
            BinaryOp::Shl if other.low >= 0 => self.apply(BinaryOp::Mul, other.powers_of_two()),
            BinaryOp::Shr if other.low >= 0 => self.divided(other.powers_of_two()),
            BinaryOp::Pow => match (self.constant(), other.constant()) {
                (Some(base @ 0..), Some(power @ 0..=127)) => {
                    Self::exactly(base.saturating_pow(power as u32))
                }
                _ => Self::ANY,
            },
            BinaryOp::BitAnd => match (self.low >= 0, other.low >= 0) {
                (true, true) => Self::new(0, self.high.min(other.high)),
                (true, false) => Self::new(0, self.high),
                (false, true) => Self::new(0, other.high),
                (false, false) => Self::ANY,
            },
            BinaryOp::BitOr | BinaryOp::BitXor if self.low >= 0 && other.low >= 0 => {
                Self::new(0, i128::MAX >> (self.high.max(other.high).leading_zeros() - 1))
            }
            _ => Self::ANY,
        }
    }

    fn divided(self, divisor: Self) -> Self {
        let (least, most) = (divisor.low.max(1), divisor.high.max(1));
        let low = match self.low {
            i128::MIN => i128::MIN,
            low => low.div_euclid(if low < 0 { least } else { most }),
        };
        let high = match self.high {
            i128::MAX => i128::MAX,
            high => high / if high < 0 { most } else { least },
        };
        Self::new(low, high)
    }

    fn powers_of_two(self) -> Self {
        let power = |bits: i128| 1_i128 << bits.min(126);
        Self::new(power(self.low), power(self.high))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A range with a number in it.
    fn sample() -> impl Strategy<Value = (Range, i128)> {
        let number = prop_oneof![
            -40_i128..40,
            any::<i32>().prop_map(i128::from),
            any::<i64>().prop_map(i128::from)
        ];
        let slack = || prop_oneof![Just(0_i128), 0_i128..70, Just(i128::MAX)];
        (number, slack(), slack()).prop_map(|(number, below, above)| {
            (Range::new(number.saturating_sub(below), number.saturating_add(above)), number)
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn intervals_hold_the_real_result((left, a) in sample(), (right, b) in sample()) {
            let shift = u32::try_from(b).ok().filter(|bits| *bits < 60);
            let results = [
                (BinaryOp::Add, Some(a + b)),
                (BinaryOp::Sub, Some(a - b)),
                (BinaryOp::Mul, Some(a * b)),
                (BinaryOp::Div, a.checked_div(b)),
                (BinaryOp::Div, a.checked_div_euclid(b)),
                (BinaryOp::Rem, a.checked_rem(b)),
                (BinaryOp::Rem, a.checked_rem_euclid(b)),
                (BinaryOp::Shl, shift.map(|bits| a << bits)),
                (BinaryOp::Shr, shift.map(|bits| a >> bits)),
                (BinaryOp::Pow, shift.and_then(|power| a.checked_pow(power))),
                (BinaryOp::BitAnd, Some(a & b)),
                (BinaryOp::BitOr, Some(a | b)),
                (BinaryOp::BitXor, Some(a ^ b)),
            ];
            for (op, real) in results {
                let range = left.apply(op, right);
                prop_assert!(real.is_none_or(|real| range.low <= real && real <= range.high), "{op:?} gave {range:?}");
            }
            prop_assert!(Range::exactly(a.min(b)).fits(left.min(right)));
            prop_assert!(Range::exactly(a.max(b)).fits(left.max(right)));
        }
    }
}
