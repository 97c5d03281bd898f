//! What a number counts, in the terms of the project's settings.

use super::Quantity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub quantity: Quantity,
    pub(crate) is_guess: bool,
}

impl Meaning {
    pub fn is_guess(self) -> bool {
        self.is_guess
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
        amount(count, self.noun())
    }
}

/// So many of what `noun` names, which may be nothing.
pub(crate) fn amount(count: i128, noun: &str) -> String {
    let units = [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
    let is_whole = |bits: u8| noun == "bytes" && count > 0 && count % (1 << bits) == 0;
    match units.into_iter().find(|(bits, _)| is_whole(*bits)) {
        Some((bits, unit)) => format!("{} {unit}", grouped(count >> bits)),
        None => format!("{} {noun}", grouped(count)).trim_end().into(),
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
        assert_eq!(Meaning { quantity: Quantity::Bytes, is_guess: false }.amount(1 << 32), "4 GiB");
        assert_eq!(Meaning { quantity: Quantity::Bytes, is_guess: false }.amount(256), "256 bytes");
        assert_eq!(
            Meaning { quantity: Quantity::Samples, is_guess: false }.amount(1 << 31),
            "2,147,483,648 samples"
        );
        assert_eq!([grouped(-100), grouped(-1000), grouped(65536)], ["-100", "-1,000", "65,536"]);
    }
}
