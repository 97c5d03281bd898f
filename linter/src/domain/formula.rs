//! A size as users see it: a product of the keys of `[scale]` and of the code's own symbols.

use std::fmt::{self, Display};

use super::Measure;
use super::meaning::grouped;
use super::measure::Basis;

/// Stands for a dimension that has no name in the code.
const NAMELESS: &str = "unknown";

/// The largest term of a value, with the limit of its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(crate) coefficient: f64,
    pub(crate) factors: Vec<Symbol>,
    /// Inner indices are added to it, so it ends one short of the whole product.
    pub(crate) is_filled: bool,
    /// A test of its size, a cap or a path in 64 bits may keep it from the limit.
    pub(crate) is_guarded: bool,
    pub(crate) limit: i128,
}

/// One dimension of a formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// The key of `[scale]` that it is taken for.
    pub(crate) key: Option<&'static str>,
    /// The code's own name for it. May be empty.
    pub(crate) spelling: String,
    pub(crate) amount: f64,
    /// The code keeps it at or below this, whatever its amount.
    pub(crate) ceiling: f64,
    /// The keys that it grows in step with, each with its amount.
    pub(crate) follows: Vec<(&'static str, f64)>,
    pub(crate) basis: Basis,
    pub(crate) is_given: bool,
    /// It runs up to one less than its amount.
    pub(crate) is_index: bool,
    /// As an index, it is a multiple of this length of a sequence.
    pub(crate) step: Option<f64>,
    pub(crate) is_divisor: bool,
}

/// What a forecast lets grow: a key of `[scale]`, or `symbols.NAME`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Growing(String);

impl Growing {
    /// `Err` has the keys that can grow.
    pub(crate) fn of(key: &str) -> Result<Self, Vec<&'static str>> {
        let is_symbol = key.strip_prefix("symbols.").is_some_and(|name| !name.is_empty());
        let keys: Vec<_> = Measure::KEYED.iter().filter_map(|it| it.key()).collect();
        if is_symbol || keys.contains(&key) { Ok(Self(key.into())) } else { Err(keys) }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Symbol {
    /// As a formula spells it.
    pub fn name(&self) -> &str {
        self.key.or(self.spelling()).unwrap_or(NAMELESS)
    }

    pub fn key(&self) -> Option<&'static str> {
        self.key
    }

    /// The code's own name for it, by which `symbols` sets it.
    pub fn spelling(&self) -> Option<&str> {
        Some(&*self.spelling).filter(|it| !it.is_empty())
    }

    /// `None` if it is neither set nor has a default.
    pub fn amount(&self) -> Option<u64> {
        (self.key.is_some() || self.is_given).then_some(self.amount as u64)
    }

    /// Whether the user set it, as against a default.
    pub fn is_given(&self) -> bool {
        self.is_given
    }

    /// Why it is taken for its key.
    pub fn basis(&self) -> &'static str {
        self.basis.in_words()
    }

    /// Its amount when what grows has that one. No sequence is longer than its batch.
    fn amount_at(&self, grown: &Growing, amount: f64) -> f64 {
        let is_part = self.key == Measure::Sequence.key()
            && Some(grown.as_str()) == Measure::BatchTokens.key()
            && !self.is_divisor;
        match self.pace(grown) {
            Some(now) => self.amount / now * amount,
            None if is_part => self.amount.min(amount),
            None => self.amount,
        }
    }

    /// The amount of what grows, if this grows with it.
    fn pace(&self, Growing(grown): &Growing) -> Option<f64> {
        let is_own = self.key == Some(grown)
            || grown.strip_prefix("symbols.").is_some_and(|name| name == self.spelling);
        let followed = self.follows.iter().find(|(key, _)| key == grown);
        is_own.then_some(self.amount).or(followed.map(|(_, amount)| *amount))
    }
}

impl Formula {
    /// The largest value that the type holds.
    pub fn limit(&self) -> i128 {
        self.limit
    }

    /// The largest value at the project's scale. A dimension of unknown size has a stand-in.
    pub fn reach(&self) -> i128 {
        self.value(|symbol| symbol.amount) as i128
    }

    pub fn symbols(&self) -> &[Symbol] {
        &self.factors
    }

    pub fn is_guarded(&self) -> bool {
        self.is_guarded
    }

    /// Whether it passes the limit at the project's scale. `None` if a size is not known, or it is guarded.
    pub fn breaks(&self) -> Option<bool> {
        (!self.is_guarded && self.unknowns().next().is_none()).then(|| self.reach() > self.limit)
    }

    /// The symbols to set. A dimension without a name is not among them.
    pub fn missing(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.unknowns().filter_map(Symbol::spelling).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The present amount of what grows, if the size depends on it and it has one.
    pub fn amount_of(&self, grown: &Growing) -> Option<u64> {
        let mut known = self.factors.iter().filter(|symbol| symbol.amount().is_some());
        known.find_map(|symbol| symbol.pace(grown)).map(|amount| amount as u64)
    }

    /// The least amount of what grows at which the size passes the limit. `None` if it does not
    /// grow with it, never gets there, is guarded, or has another dimension of unknown size.
    pub fn breaks_at(&self, grown: &Growing) -> Option<u64> {
        let at = |amount: u64| {
            let is_step = Some(grown.as_str()) == Measure::Sequence.key();
            self.stepped_value(
                |it| it.amount_at(grown, amount as f64),
                is_step.then_some(amount as f64),
            )
        };
        let breaks = |amount| at(amount) as i128 > self.limit;
        let (mut low, mut high) = (0, 1_u64 << 62);
        let is_open = self.unknowns().any(|symbol| symbol.pace(grown).is_none());
        let grows = self.factors.iter().any(|symbol| symbol.pace(grown).is_some());
        if self.is_guarded || is_open || !grows || at(high) <= at(1) || !breaks(high) {
            return None;
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if breaks(middle) { &mut high } else { &mut low }) = middle;
        }
        Some(high)
    }

    /// `` `batch-tokens * hidden`, up to 30,064,771,072 ``.
    pub fn in_words(&self) -> String {
        match self.missing().join("`, `") {
            _ if self.factors.is_empty() => grouped(self.reach()),
            _ if self.breaks().is_some() => format!("`{self}`, up to {}", grouped(self.reach())),
            names if names.is_empty() => format!("`{self}`"),
            names => format!("`{self}`, with no size known for `{names}`"),
        }
    }

    /// False if it is only a number of which not even a name is known.
    pub(crate) fn says_anything(&self) -> bool {
        !matches!(&self.factors[..], [only] if only.key.is_none() && only.spelling.is_empty())
    }

    /// Whether the symbol's ceiling comes before its amount does, or before the limit.
    fn is_held_down(&self, symbol: &Symbol) -> bool {
        let at_ceiling =
            |it: &Symbol| if std::ptr::eq(it, symbol) { it.ceiling } else { it.amount };
        symbol.ceiling < symbol.amount
            || (!symbol.is_divisor && self.value(at_ceiling) <= self.limit as f64)
    }

    fn unknowns(&self) -> impl Iterator<Item = &Symbol> {
        self.factors.iter().filter(|symbol| symbol.amount().is_none())
    }

    pub(crate) fn value(&self, amount_of: impl Fn(&Symbol) -> f64) -> f64 {
        self.stepped_value(amount_of, None)
    }

    fn stepped_value(&self, amount_of: impl Fn(&Symbol) -> f64, sequence: Option<f64>) -> f64 {
        let (mut above, mut below) = (self.coefficient, 1.0);
        for symbol in &self.factors {
            let amount = amount_of(symbol).min(symbol.ceiling);
            match symbol.is_divisor {
                true => below *= amount.max(1.0),
                false if symbol.is_index && !self.is_filled => {
                    above *= match symbol.step.map(|own| sequence.unwrap_or(own)) {
                        Some(step) => (amount / step).ceil() * step - step,
                        None => amount - 1.0,
                    }
                    .max(0.0)
                }
                false => above *= amount,
            }
        }
        (above / below).ceil() - f64::from(u8::from(self.is_filled))
    }
}

/// `batch-tokens * hidden * 2 / BLOCK`.
impl Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let number = |value: f64| grouped(value.round() as i128).replace(',', "_");
        let term = |symbol: &Symbol| match symbol.key {
            Some(key) if self.is_held_down(symbol) => {
                format!("min({key}, {})", number(symbol.ceiling))
            }
            _ => symbol.name().into(),
        };
        let terms = |is_divisor| {
            self.factors.iter().filter(move |it| it.is_divisor == is_divisor).map(term)
        };
        let mut above: Vec<_> = terms(false).collect();
        if self.coefficient.round() > 1.0 || above.is_empty() {
            above.push(number(self.coefficient));
        }
        let divisor = self.coefficient.recip();
        let is_divided = divisor.is_finite() && divisor.round() > 1.0;
        let below = terms(true).chain(is_divided.then(|| number(divisor)));
        let parts: Vec<_> = std::iter::once(above.join(" * ")).chain(below).collect();
        formatter.write_str(&parts.join(" / "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn symbol(key: &'static str, amount: f64) -> Symbol {
        Symbol {
            key: Some(key),
            spelling: "n".into(),
            amount,
            ceiling: f64::INFINITY,
            follows: Vec::new(),
            basis: Basis::Name,
            is_given: true,
            is_index: key == "batch-tokens",
            step: None,
            is_divisor: false,
        }
    }

    fn logits() -> Formula {
        let factors = vec![symbol("batch-tokens", 8192.0), symbol("vocabulary", 151_936.0)];
        Formula {
            coefficient: 1.0,
            factors,
            is_filled: false,
            is_guarded: false,
            limit: i32::MAX.into(),
        }
    }

    fn point(formula: &Formula, key: &str) -> Option<u64> {
        formula.breaks_at(&Growing::of(key).unwrap())
    }

    #[test]
    fn a_break_point_comes_from_the_last_index() {
        assert_eq!(logits().to_string(), "batch-tokens * vocabulary");
        assert_eq!(logits().reach(), 8191 * 151_936);
        assert_eq!(point(&logits(), "batch-tokens"), Some(14_136));
        assert_eq!(point(&Formula { is_filled: true, ..logits() }, "batch-tokens"), Some(14_135));
        assert_eq!(point(&logits(), "hidden"), None);
    }

    #[test]
    fn an_offset_by_whole_sequences_breaks_with_the_first_token_of_one() {
        let mut formula = logits();
        (formula.factors[0].step, formula.factors[0].follows) =
            (Some(4096.0), vec![("sequence", 4096.0)]);
        assert_eq!(formula.reach(), 4096 * 151_936);
        assert_eq!(point(&formula, "batch-tokens"), Some(4 * 4096 + 1));
        assert_eq!(point(&formula, "sequence"), Some(14_135));
    }

    #[test]
    fn a_ceiling_ends_the_growth() {
        let mut formula = logits();
        formula.factors[0].ceiling = 14_135.0;
        assert_eq!(formula.to_string(), "min(batch-tokens, 14_135) * vocabulary");
        assert_eq!(point(&formula, "batch-tokens"), None);
        formula.factors[0].ceiling += 1.0;
        assert_eq!(point(&formula, "batch-tokens"), Some(14_136));
    }

    #[test]
    fn only_the_unknown_symbol_itself_can_grow() {
        let mut formula = logits();
        formula.factors[0].spelling = "rows".into();
        formula.factors[1] = Symbol { key: None, is_given: false, ..symbol("", 256.0) };
        assert_eq!((formula.breaks(), formula.missing()), (None, vec!["n"]));
        assert_eq!(point(&formula, "batch-tokens"), None);
        assert_eq!(point(&formula, "symbols.n"), Some(262_177));
    }
}
