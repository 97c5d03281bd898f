//! A logarithmic bar in ASCII: `=` while a site holds, `x` where it breaks, `|` at the user's run.

pub const CELLS: usize = 24;

/// The powers of two at the bar's ends.
pub struct Axis {
    low: u32,
    high: u32,
}

impl Axis {
    /// With a power of two to spare on each side.
    pub fn around(amounts: impl Iterator<Item = u64> + Clone) -> Self {
        let powers = amounts.map(|amount| amount.max(1).ilog2());
        let (low, high) = (powers.clone().min().unwrap_or(0), powers.max().unwrap_or(0));
        Self { low: low.saturating_sub(1), high: high + 2 }
    }

    pub fn labels(&self) -> String {
        let label = |power: u32| {
            let unit = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"][power as usize / 10];
            format!("{}{unit}", 1 << (power % 10))
        };
        let first = label(self.low);
        format!("{first}{:>room$}", label(self.high), room = CELLS - first.len())
    }

    pub fn bar(&self, breaks_at: u64, run: Option<u64>) -> String {
        let mut at = self.cell(breaks_at);
        // In one cell, the two must still be in their order.
        if run.is_some_and(|run| self.cell(run) == at) {
            at = if run >= Some(breaks_at) { at - 1 } else { at + 1 };
        }
        let run = run.map(|run| self.cell(run));
        let sign = |cell: usize| match cell.cmp(&at) {
            _ if run == Some(cell) => '|',
            std::cmp::Ordering::Less => '=',
            std::cmp::Ordering::Equal => 'x',
            std::cmp::Ordering::Greater => '.',
        };
        (0..CELLS).map(sign).collect()
    }

    fn cell(&self, amount: u64) -> usize {
        let share =
            ((amount as f64).log2() - f64::from(self.low)) / f64::from(self.high - self.low);
        ((share * CELLS as f64) as usize).clamp(1, CELLS - 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_run_is_on_the_right_side_of_the_break() {
        let axis = Axis::around([1 << 11, 1 << 20].into_iter());
        assert_eq!(axis.labels(), "1Ki                  4Mi");
        assert_eq!(axis.bar(1 << 12, Some(1 << 16)), "====x.......|...........");
        assert_eq!(axis.bar(1 << 20, Some(1 << 16)), "============|=======x...");
        assert_eq!(axis.bar(1 << 16, Some(1 << 16)), "===========x|...........");
        assert_eq!(axis.bar(65_537, Some(1 << 16)), "============|x..........");
    }

    #[test]
    fn the_least_and_the_largest_amounts_fit() {
        let axis = Axis::around([1, u64::MAX].into_iter());
        assert!(axis.labels().ends_with("32Ei"));
        assert!(axis.bar(1, Some(1)).starts_with("x|"));
        assert!(axis.bar(u64::MAX, Some(u64::MAX - 1)).ends_with("|x"));
    }
}
