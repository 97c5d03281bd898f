//! What a number counts, how sure that is, and how far such a count goes.

use super::{Quantity, Scale};

/// Ordered from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// A word that often means something else: `size`, `offset`, `count`.
    Guess,
    /// A name that says it: `file_size`, `num_tokens`.
    Name,
    /// Where the value came from or goes, or the project's settings.
    Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub quantity: Quantity,
    pub(crate) basis: Basis,
    /// Over a run, a file or a dataset, not one batch. It matters for samples and tokens.
    pub(crate) is_lasting: bool,
    /// The count was divided by 2 to this power.
    pub(crate) halvings: u8,
}

/// What heads, layers, devices and the like plausibly reach.
const SMALL: u64 = 127;

impl Meaning {
    /// Bounded by a limit whose value is not known.
    pub(crate) const CAPPED: Self = Self::new(Quantity::Small, Basis::Source);

    pub(crate) const fn new(quantity: Quantity, basis: Basis) -> Self {
        Self { quantity, basis, is_lasting: false, halvings: 0 }
    }

    pub(crate) const fn lasting(self) -> Self {
        Self { is_lasting: true, ..self }
    }

    pub(crate) fn at_most(self, basis: Basis) -> Self {
        Self { basis: self.basis.min(basis), ..self }
    }

    pub(crate) fn at_least(self, basis: Basis) -> Self {
        Self { basis: self.basis.max(basis), ..self }
    }

    pub fn is_guess(self) -> bool {
        self.basis == Basis::Guess
    }

    pub fn is_size(self) -> bool {
        matches!(self.quantity, Quantity::Bytes | Quantity::Elements)
    }

    pub fn is_count(self) -> bool {
        matches!(self.quantity, Quantity::Samples | Quantity::Tokens | Quantity::Steps)
    }

    pub fn is_id(self) -> bool {
        matches!(self.quantity, Quantity::TokenId | Quantity::ClassId | Quantity::EmbeddingId)
    }

    pub(crate) fn is_small(self) -> bool {
        self.quantity == Quantity::Small
    }

    /// A size, or a count over a whole run or dataset.
    pub(crate) fn is_large(self) -> bool {
        self.is_size() || (self.is_count() && self.is_lasting)
    }

    /// The `[scale]` key that bounds it, and the bound.
    pub(crate) fn scale(self, scale: &Scale) -> (Option<&'static str>, u64) {
        let (key, bound) = match self.quantity {
            Quantity::Bytes => ("bytes", scale.bytes),
            Quantity::Elements => ("tensor-elements", scale.tensor_elements),
            Quantity::Samples if self.is_lasting => ("samples", scale.samples),
            Quantity::Tokens if self.is_lasting => ("tokens", scale.tokens),
            Quantity::Samples | Quantity::Tokens | Quantity::BatchTokens => {
                ("batch-tokens", scale.batch_tokens)
            }
            Quantity::Steps => ("steps", scale.steps),
            Quantity::Dimension => ("dimension", scale.dimension),
            Quantity::TokenId => ("vocabulary", scale.vocabulary),
            Quantity::ClassId => ("classes", scale.classes),
            Quantity::EmbeddingId => ("embedding-rows", scale.embedding_rows),
            Quantity::Small => return (None, SMALL),
        };
        (Some(key), bound)
    }

    /// The highest value that it plausibly takes.
    pub(crate) fn reach(self, scale: &Scale) -> i128 {
        (i128::from(self.scale(scale).1) - i128::from(self.is_id())) >> self.halvings.min(64)
    }

    /// What is counted, in the plural.
    pub fn noun(self) -> &'static str {
        match self.quantity {
            Quantity::Bytes => "bytes",
            Quantity::Elements => "elements",
            Quantity::Samples => "samples",
            Quantity::Tokens | Quantity::BatchTokens => "tokens",
            Quantity::Steps => "steps",
            Quantity::Dimension | Quantity::Small => "entries",
            Quantity::TokenId => "token ids",
            Quantity::ClassId => "labels",
            Quantity::EmbeddingId => "embedding ids",
        }
    }

    /// So many of it, in words: `4 GiB`, `2,147,483,648 samples`.
    pub fn amount(self, count: i128) -> String {
        let unit =
            [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(bits, _)| {
                self.quantity == Quantity::Bytes && count > 0 && count % (1 << bits) == 0
            });
        match unit {
            Some((bits, unit)) => format!("{} {unit}", grouped(count >> bits)),
            None => format!("{} {}", grouped(count), self.noun()),
        }
    }
}

/// A number with commas between its thousands.
pub fn grouped(number: i128) -> String {
    let mut text = number.to_string();
    let first_digit = usize::from(number < 0);
    for at in (first_digit + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_read_well() {
        assert_eq!(Meaning::new(Quantity::Bytes, Basis::Name).amount(1 << 32), "4 GiB");
        assert_eq!(Meaning::new(Quantity::Bytes, Basis::Name).amount(256), "256 bytes");
        assert_eq!(
            Meaning::new(Quantity::Samples, Basis::Name).amount(1 << 31),
            "2,147,483,648 samples"
        );
        assert_eq!([grouped(-100), grouped(-1000), grouped(65536)], ["-100", "-1,000", "65,536"]);
    }
}
