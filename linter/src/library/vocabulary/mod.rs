//! What the words in a name say about the number or the collection that bears it.

mod questions;
mod tables;

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use self::tables::*;
use super::{by_name, rows, words};
use crate::domain::Measure::{self, *};
use crate::domain::measure::Basis;
use crate::ir::Name;

/// What a name suggests: a product of one or two measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Guess {
    pub measure: Measure,
    pub times: Option<Measure>,
    pub basis: Basis,
    /// It is kept in units of 2 to this power.
    pub halvings: u8,
}

fn sure(measure: Measure) -> Option<Guess> {
    Some(Guess { measure, times: None, basis: Basis::Name, halvings: 0 })
}

fn maybe(measure: Measure) -> Option<Guess> {
    Some(Guess { measure, times: None, basis: Basis::Guess, halvings: 0 })
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Wording {
    roles: Roles,
    /// Of the last word that is no filler: what the name is.
    head: Roles,
    /// A bit for each measure that a word names.
    things: u64,
    /// The last thing named, before any `per`.
    thing: Option<Measure>,
    is_thing_last: bool,
    /// The one or two letters that are all it has besides words of roles.
    letters: [u8; 2],
    words: u8,
    is_pointer: bool,
    is_singular_byte: bool,
    /// As in `kRows`.
    is_constant: bool,
}

impl Wording {
    /// A few names make up most of a file, so each thread remembers those that it saw last.
    pub fn of(name: &str) -> Self {
        const MAX_REMEMBERED: usize = 8192;
        thread_local! {
            static KNOWN: RefCell<FxHashMap<Name, Wording>> = RefCell::default();
        }
        KNOWN.with_borrow_mut(|known| {
            known.get(name).copied().unwrap_or_else(|| {
                if known.len() == MAX_REMEMBERED {
                    known.clear();
                }
                *known.entry(name.into()).or_insert(Self::of_new(name))
            })
        })
    }

    fn of_new(name: &str) -> Self {
        static THING_OF: LazyLock<FxHashMap<&str, Measure>> = LazyLock::new(|| by_name(&[THINGS]));
        static ROLES_OF: LazyLock<FxHashMap<&str, Roles>> = LazyLock::new(|| {
            let mut all = FxHashMap::default();
            rows(ROLES).for_each(|(word, roles)| *all.entry(word).or_default() |= roles);
            all
        });
        let name = name
            .replace("top_k", "topk")
            .replace("TOP_K", "topk")
            .replace("topK", "topk")
            .replace("TopK", "topk")
            .replace("input_ids", "token_ids")
            .replace("hidden_states", "hidden")
            .replace("hidden_state", "hidden")
            .replace("hidden_units", "hidden");
        let words: Vec<_> = words::split(&name).map(str::to_ascii_lowercase).collect();
        let is_pointer = words.last().is_some_and(|last| matches!(last.as_str(), "ptr" | "ptrs"));
        let mut wording = Self {
            is_pointer,
            is_singular_byte: words.last().is_some_and(|it| it == "byte") && words.len() < 3,
            is_constant: name
                .strip_prefix('k')
                .is_some_and(|it| it.starts_with(char::is_uppercase)),
            ..Self::default()
        };
        for (at, word) in words.iter().enumerate() {
            let is_prefix = word == "n" && at == 0 && words.len() > 1;
            let roles =
                if is_prefix { COUNT } else { ROLES_OF.get(word.as_str()).copied().unwrap_or(0) };
            if roles & FILLER != 0 {
                continue;
            }
            let thing = THING_OF.get(word.as_str()).copied();
            if !wording.has(PER) {
                wording.thing = thing.or(wording.thing);
            }
            wording.things |= thing.map_or(0, |thing| 1 << thing as u8);
            wording.is_thing_last = thing.is_some();
            (wording.head, wording.roles) = (roles, wording.roles | roles);
            wording.words = wording.words.saturating_add(1);
            match *word.as_bytes() {
                _ if thing.is_some() || roles & !(WEIGHTS | TENSOR) != 0 => {}
                [only] => wording.letters = [0, only],
                [.., first, second] if word.len() <= 3 => wording.letters = [first, second],
                _ => wording.letters = [0; 2],
            }
        }
        // A `dataset` is no number, but its size is one.
        if wording.has(COLLECTION)
            && (wording.has(COUNT | EXTENT | POSITION)
                || wording.names(Bytes)
                || wording.has(TOKEN))
        {
            wording.roles |= LASTING;
        }
        wording
    }

    fn has(self, roles: Roles) -> bool {
        self.roles & roles != 0
    }

    fn is(self, roles: Roles) -> bool {
        self.head & roles != 0
    }

    fn names(self, thing: Measure) -> bool {
        self.things & (1 << thing as u8) != 0
    }

    pub fn is_lasting(self) -> bool {
        self.has(LASTING) && !self.has(PASSING | PER) && !self.is(ID)
    }

    /// What a number of this name counts.
    pub fn count(self) -> Option<Guess> {
        if self.is_pointer {
            return None;
        }
        if self.has(STRIDE) {
            return sure(Stride);
        }
        if self.has(UNIT)
            && !self.has(PER)
            && (self.names(Bytes) || self.is(EXTENT) || self.has(COUNT))
            && self.thing.is_none_or(|it| it == Bytes)
        {
            return sure(if self.has(COUNT) && !self.names(Bytes) { Elements } else { ItemSize });
        }
        // Alone, `mb` is as often a mini-batch.
        let units = [(KILO, 10), (MEGA, 20), (GIGA, 30)].into_iter();
        if let Some((_, halvings)) =
            units.filter(|_| self.words > 1).find(|(unit, _)| self.is(*unit))
        {
            return sure(Bytes).map(|guess| Guess { halvings, ..guess });
        }
        // `head_size_padded`, `size_per_head`.
        if self.has(SIZE)
            && self.things & !(1 << Item as u8) == 1 << Heads as u8
            && !self.has(COUNT)
        {
            return sure(HeadDim);
        }
        self.id().or_else(|| self.bytes()).or_else(|| self.things()).or_else(|| self.bare())
    }

    fn id(self) -> Option<Guess> {
        if self.has(COUNT | EXTENT | POSITION | LASTING | LIMIT | PER) {
            return None;
        }
        let is_token = self.thing == Some(BatchTokens)
            && self.is(PLURAL)
            && (self.is(ID) || !(self.has(PASSING) || self.names(Hidden)));
        let is_map = self.is(ID | LABEL | METADATA | PICTURE);
        match () {
            _ if self.has(INSTANCE) && self.words > 1 && self.is(ID | LABEL) => sure(InstanceId),
            _ if self.has(INSTANCE)
                && is_map
                && self.words > 1
                && (self.letters == [0; 2] || self.is(METADATA)) =>
            {
                maybe(InstanceId)
            }
            _ if self.is(LABEL) || (self.is(ID) && self.has(LABEL)) => maybe(ClassId),
            _ if is_token || (self.is(ID) && self.names(Vocabulary)) => sure(TokenId),
            _ if self.is(ID) && self.has(HASHED) => maybe(EmbeddingId),
            _ => None,
        }
    }

    fn bytes(self) -> Option<Guess> {
        let is_stored = self.has(STORAGE) && self.is(EXTENT | POSITION);
        if !self.names(Bytes)
            && (!is_stored || self.thing.is_some_and(|thing| !matches!(thing, Content | Tile)))
        {
            return None;
        }
        // A `byte` is a value, and `bytes` are a number of them.
        if self.is_singular_byte {
            return sure(Content);
        }
        let parts = [Few, Tile, Item, Heads, Hidden, HeadDim, BatchTokens, Content];
        match () {
            _ if self.has(PER) && self.names(Elements) || self.names(ItemSize) => sure(ItemSize),
            _ if self.has(PER) || parts.into_iter().any(|part| self.names(part)) => sure(ItemBytes),
            _ if self.has(PIECE) && !self.has(POSITION | COUNT | LASTING) => sure(ItemBytes),
            _ if self.has(LIMIT | PASSING) => maybe(Bytes),
            _ => sure(Bytes),
        }
    }

    fn things(self) -> Option<Guess> {
        let thing = self.thing?;
        let is_measured = self.has(COUNT | EXTENT | LIMIT | LASTING);
        let is_size = self.is(EXTENT) && !self.has(COUNT);
        match thing {
            Content if !self.is_thing_last => None,
            Heads if is_size && self.is(EXTENT) && self.words == 2 => sure(HeadDim),
            Hidden if self.names(Heads) => sure(HeadDim),
            Hidden if self.names(Batch) && self.words == 2 && !self.has(COUNT) => sure(Batch),
            Elements | Few if is_size && !self.has(PLURAL) => {
                sure(if thing == Few { Tile } else { ItemSize })
            }
            Tile if self.has(STORAGE) => None,
            _ if self.names(Tile) && thing != Bytes && !(self.has(COUNT) && thing == Tile) => {
                sure(Tile)
            }
            Tile => maybe(Tile),
            Experts if self.has(PER) && self.has(TOKEN) => sure(TopK),
            Few | TopK | Layers | Heads | Experts => sure(thing),
            BatchTokens if self.has(PER) && self.has(COUNT) => maybe(Sequence),
            _ if self.has(PER) => maybe(if thing == Elements { Length } else { Item }),
            BatchTokens | Samples | Batch if is_size && thing != Batch && !self.is_lasting() => {
                sure(if thing == BatchTokens { Hidden } else { Item })
            }
            BatchTokens if self.is_lasting() => sure(Tokens),
            Batch if !is_measured && self.words > 1 && self.is_thing_last => None,
            Sequence if self.names(Batch) && !self.has(EXTENT) => sure(BatchTokens),
            Sequence if self.has(COUNT) && self.has(MEMBER) && self.words == 2 => sure(Batch),
            Samples | Tokens if self.has(PASSING) => sure(BatchTokens),
            Samples | Tokens | Steps if self.is_lasting() => sure(thing),
            // Without a word for a count, `samples` are the things themselves.
            Samples | Tokens if !is_measured => self.is(ID).then_some(BatchTokens).and_then(maybe),
            Samples | Tokens | Steps | Pages => maybe(thing),
            Elements if is_measured || self.words == 1 => sure(Elements),
            Elements => None,
            _ if is_measured || self.is_thing_last || self.is(ID) => sure(thing),
            _ => maybe(thing),
        }
    }

    /// Names with no word for a thing.
    fn bare(self) -> Option<Guess> {
        match self.letters {
            [b'b', b'c'..=b'w'] if self.words == 1 && self.letters[1] != b'h' => maybe(Tile),
            [0, b'q' | b'k'] if self.is(LENGTH) => maybe(Sequence),
            [0, b'n'] => maybe(Length),
            [0, b'w'] => maybe(Side),
            [0, b'h'] => maybe(Channels),
            [0, 1..=255] | [b'b', b'h'] => self.lettered(),
            _ if self.is(EXTENT | POSITION | COUNT) || self.has(COUNT) => maybe(Length),
            _ => None,
        }
    }

    /// The conventions of einsum strings and matrix products.
    fn lettered(self) -> Option<Guess> {
        let measure = |letter| match letter {
            b'b' | b'z' => Some(Batch),
            b'h' | b'g' => Some(Heads),
            b't' | b's' | b'l' => Some(Sequence),
            b'm' => Some(BatchTokens),
            b'e' => Some(Experts),
            b'c' => Some(Channels),
            b'k' | b'd' | b'n' => Some(Hidden),
            b'v' => Some(Vocabulary),
            _ => None,
        };
        match self.letters {
            [b'b' | b'z' | b'n', second @ (b'h' | b't')] | [second @ b'h', b'z' | b'b'] => {
                maybe(Batch).map(|guess| Guess { times: measure(second), ..guess })
            }
            [0, only] => maybe(measure(only)?),
            _ => None,
        }
    }

    /// What a position of this name runs over.
    pub fn index(self) -> Option<Guess> {
        match self.thing {
            _ if self.is_pointer => None,
            Some(Sequence) if self.has(ID) && self.has(PASSING) => maybe(Batch),
            Some(Tile) if self.has(ID) && self.names(Batch) => maybe(Batch),
            Some(Samples) => maybe(BatchTokens),
            Some(Tile | Content | Item | Steps | Bytes | Elements) => None,
            Some(thing) if self.names(Tile) => maybe(thing),
            Some(thing) if self.is(POSITION) && self.words > 1 && thing != BatchTokens => None,
            Some(thing) => sure(thing),
            None if self.letters == [0, b'n'] => maybe(Length),
            None => self.lettered(),
        }
    }

    /// The axis that a stride of this name steps along.
    pub fn stride_axis(self) -> Option<Guess> {
        match self.thing {
            Some(Tile) => maybe(Pages),
            Some(Content | Item) | None => {
                Self { letters: [0, self.letters[1]], ..self }.lettered()
            }
            Some(thing) => sure(thing),
        }
    }

    /// The `stride_ak` and `stride_cn` of a matrix product.
    pub fn is_column_stride(self) -> bool {
        self.thing.is_none()
            && self.words > 1
            && matches!(self.letters, [b'a' | b'x', b'k'] | [b'c', b'n'])
    }

    /// What a kernel reads from a table of this name.
    pub fn loaded(self) -> Option<Guess> {
        match self.thing {
            _ if self.names(Tile) && self.has(METADATA) => maybe(Pages),
            Some(Sequence) if self.has(EXTENT) => maybe(Sequence),
            Some(thing @ (Experts | Pages | Batch | Heads)) => maybe(thing),
            _ if self.has(LABEL) => maybe(Vocabulary),
            // Extents, or what a letter stands for, are no numbers of rows.
            _ if self.is(SHAPE) || (self.words == 1 && matches!(self.letters, [0, 1..=255])) => {
                None
            }
            _ => maybe(BatchTokens),
        }
    }

    /// What each element of a collection of this name counts.
    pub fn element(self) -> Option<Guess> {
        match self.thing {
            Some(Bytes) if self.words == 1 => sure(Content),
            Some(Elements) if self.words == 1 && self.has(CONTENTS) => None,
            Some(Samples) if self.is(EXTENT) => sure(Item),
            Some(Samples) if self.is(POSITION) => sure(Tokens),
            _ if self.is(BUFFER) => None,
            // There are few `dims`, and each is an extent.
            Some(Few) if self.is(METADATA) => None,
            _ => self.count(),
        }
    }

    /// What the length of a collection of this name counts. `holds_bytes` is known from its type.
    pub fn length(self, holds_bytes: Option<bool>) -> Option<Guess> {
        let thing = self.thing.filter(|_| self.is_thing_last || self.is(ID));
        match (holds_bytes, thing) {
            (Some(true), Some(Item)) => sure(Item),
            (Some(true) | None, _) if self.is(STORAGE) => maybe(Bytes),
            (Some(true), _) | (None, Some(Bytes)) => maybe(ItemBytes),
            (_, Some(Samples)) if self.is_lasting() => sure(Samples),
            (_, Some(Samples | Tokens | Elements)) => maybe(thing?),
            (_, Some(Content | Steps | Tile | Bytes)) => None,
            (_, Some(thing)) => sure(thing),
            _ if self.is(METADATA) && !self.is(ID | POSITION | EXTENT) => maybe(Item),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_say_what_they_count() {
        let measure = |name| Wording::of(name).count().map(|guess| guess.measure);
        assert_eq!(measure("fileSize"), Some(Bytes));
        assert_eq!(measure("bytes_per_pixel"), Some(ItemBytes));
        assert_eq!(measure("num_elements"), Some(Elements));
        assert_eq!(measure("tokens_seen"), Some(Tokens));
        assert_eq!(measure("n_tokens"), Some(BatchTokens));
        assert_eq!(measure("token_ids"), Some(TokenId));
        assert_eq!(measure("num_layers"), Some(Layers));
        assert_eq!(measure("head_dim"), Some(HeadDim));
        assert_eq!(measure("total_loss"), Some(Content));
        assert_eq!(measure("size"), Some(Length));
        assert_eq!([measure("B"), measure("T")], [Some(Batch), Some(Sequence)]);
        assert_eq!(measure("k_length"), Some(Sequence));
        assert_eq!([measure("size_per_head"), measure("HEAD_SIZE_PADDED")], [Some(HeadDim); 2]);
        assert_eq!([measure("n_seq"), measure("batch_dim")], [Some(Batch); 2]);
    }
}
