//! What the words in a name say about the number or the collection that bears it.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Table, words};
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::value::Memory;
use crate::ir::Name;

type Classes = u64;

const BYTES: Classes = 1;
const EXTENT: Classes = 1 << 1;
const POSITION: Classes = 1 << 2;
const STORAGE: Classes = 1 << 3;
const BUFFER: Classes = 1 << 4;
const NUMEL: Classes = 1 << 5;
const ELEMENTS: Classes = 1 << 6;
const COUNT: Classes = 1 << 7;
const LASTING: Classes = 1 << 8;
const SAMPLES: Classes = 1 << 9;
const TOKENS: Classes = 1 << 10;
const STEPS: Classes = 1 << 11;
const SMALL: Classes = 1 << 12;
const PIECE: Classes = 1 << 13;
const AXIS: Classes = 1 << 14;
const ID: Classes = 1 << 15;
const LABEL: Classes = 1 << 16;
const HASHED: Classes = 1 << 17;
const TALLY: Classes = 1 << 18;
const DATASET: Classes = 1 << 19;
const BATCH: Classes = 1 << 20;
const MEASURE: Classes = 1 << 21;
const LIMIT: Classes = 1 << 22;
const SHORT_TEXT: Classes = 1 << 23;
const METADATA: Classes = 1 << 24;
const SEQUENCE: Classes = 1 << 25;
const FILLER: Classes = 1 << 26;
const ENVIRONMENT: Classes = 1 << 27;
const PLURAL_EXTENT: Classes = 1 << 28;
const MEMORY: Classes = 1 << 29;
const DEDICATED: Classes = 1 << 30;
const BORROWED: Classes = 1 << 31;
const LOCAL: Classes = 1 << 32;
const NEGATION: Classes = 1 << 33;
const UNIFIED: Classes = 1 << 34;
const INSTANCE: Classes = 1 << 35;
const DOCUMENT: Classes = 1 << 36;
const RATE: Classes = 1 << 37;
const TRANSIENT: Classes = 1 << 38;
const DEVICE: Classes = 1 << 39;
const IN_USE: Classes = 1 << 40;
const CONVERSION: Classes = 1 << 41;
const ONE_VALUE: Classes = 1 << 42;
const WHOLE: Classes = 1 << 43;
const KILO: Classes = 1 << 44;
const MEGA: Classes = 1 << 45;
const GIGA: Classes = 1 << 46;
const ROW: Classes = 1 << 47;

const WORDS: Table<Classes> = &[
    ("bytes nbytes byte bytesize filesize", BYTES),
    ("size sz len length capacity usage used sizes lens lengths", EXTENT),
    ("sizes lens lengths", PLURAL_EXTENT),
    ("offset offsets pos position addr address pointers ends indptr cursor", POSITION),
    (
        "file mem memory payload blob compressed uncompressed decompressed encoded serialized pickled alloc \
      allocation allocated storage heap arena mmap disk archive shard download upload vram workspace content",
        STORAGE,
    ),
    ("buf buffer data slice raw contents body text stream message msg", BUFFER),
    ("numel numels nelem nelems nelements nelement nnz nparams", NUMEL),
    (
        "elements elems elem el element elts param params parameter parameters pixels voxels nonzeros",
        ELEMENTS,
    ),
    ("num n nb nr number total tot count counts cnt counter", COUNT),
    ("consumed seen processed trained cumulative far lifetime skipped overall ingested", LASTING),
    (
        "samples sample examples example rows docs doc documents document records items images frames \
      observations obs reads sentences episodes transitions nsamples nrows",
        SAMPLES,
    ),
    ("tokens token toks tok words word bases ngrams ntokens", TOKENS),
    ("steps step iteration iterations iters iter updates", STEPS),
    (
        "layers layer heads head devices device gpus gpu ranks rank ndim ndims dims axes axis threads thread warps \
      warp lanes lane experts expert workers streams stages epochs epoch retry retries attempts args fields tables \
      features shards world topk kernel align alignment itemsize smem shared sm sms cores planes plane cube \
      groups status error tensors inputs outputs bindings registers",
        SMALL,
    ),
    (
        "block tile chunk page vec vector line header magic prefix pad padding dtype type scalar item elem element \
      word pack packet slot entry stride bit unit fragment frag cache small min",
        PIECE,
    ),
    ("width height depth w h embd dim hidden cols columns channels vocab stride pitch", AXIS),
    ("id ids idx index indices indexes ordinal", ID),
    ("label labels class classes category categories", LABEL),
    ("instance instances", INSTANCE),
    ("hashed categorical sparse", HASHED),
    (
        "count counts cnt counter freq freqs frequency frequencies occurrences confmat confusion histogram \
      hist correct tp fp tn fn positives negatives tally",
        TALLY,
    ),
    ("dataset corpus", DATASET),
    ("doc docs document documents read reads record", DOCUMENT),
    ("batch batches microbatch", BATCH),
    (
        "buffered micro local prompt request req query cu active new cur prefill decode generated",
        TRANSIENT,
    ),
    (
        "loss time ms us ns sec secs seconds ratio rate fraction frac mean avg average prob probs score scores \
      weight weights scale mask masks flag flags norm logits lr smoothing map",
        MEASURE,
    ),
    ("max limit cap capacity budget threshold maximum", LIMIT),
    (
        "name names key keys path label id tag prefix suffix header magic word token term symbol ident \
      str string s field sep version uuid hash digest",
        SHORT_TEXT,
    ),
    (
        "offsets lengths lens sizes shape shapes strides dims splits permute cumsum seqlens counts ids indices \
      index idx bias gamma beta scale scales mask map table perm ranks lengths length offset",
        METADATA,
    ),
    ("seq sequence seqlen seqlens context ctx", SEQUENCE),
    ("in of the so np arr array tensor list t u i pt ptr", FILLER),
    ("env environment agent", ENVIRONMENT),
    ("timesteps", SAMPLES),
    ("bias gamma beta scale scales shape strides row", PIECE),
    ("progress", COUNT | LASTING),
    ("mem memory ram vram heap", MEMORY),
    ("dedicated vram", DEDICATED),
    ("shared host system sys nonlocal gtt", BORROWED),
    ("local nonlocal", LOCAL),
    ("non nonlocal", NEGATION),
    ("device gpu video", DEVICE),
    ("used usage allocated peak reserved required", IN_USE),
    ("uma unified integrated apu igpu", UNIFIED),
    ("per", RATE),
    ("kib kilobytes", KILO),
    ("mb mib megabytes", MEGA),
    ("gb gib gigabytes", GIGA),
    ("row", ROW),
    ("from to as into", CONVERSION),
    ("value val element item entry signature", ONE_VALUE),
    ("file total mem memory alloc allocated weights model", WHOLE),
];

static CLASSES: LazyLock<FxHashMap<&str, Classes>> = LazyLock::new(|| {
    let mut classes = FxHashMap::default();
    for (row, class) in WORDS {
        row.split_ascii_whitespace().for_each(|word| *classes.entry(word).or_default() |= class);
    }
    classes
});

/// The classes of a name's words.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wording {
    all: Classes,
    /// Of the last word that is no filler: what the name is.
    head: Classes,
    /// Of the words before it: what kind.
    modifiers: Classes,
    first: Classes,
    words: u8,
    is_input_ids: bool,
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
        let mut wording = Self { is_input_ids: name.contains("input_ids"), ..Self::default() };
        let name = if name.ends_with("top_k") { "topk" } else { name };
        let mut lower = [0; 16];
        for word in words::split(name) {
            let classes = lower.get_mut(..word.len()).and_then(|lower| {
                lower.copy_from_slice(word.as_bytes());
                lower.make_ascii_lowercase();
                CLASSES.get(std::str::from_utf8(lower).ok()?).copied()
            });
            let classes = classes.unwrap_or(0);
            if classes & FILLER == 0 {
                if wording.words == 0 {
                    wording.first = classes;
                }
                wording.modifiers |= wording.head;
                wording.head = classes;
                wording.all |= classes;
                wording.words = wording.words.saturating_add(1);
            }
        }
        wording
    }

    fn has(self, classes: Classes) -> bool {
        self.all & classes != 0
    }

    fn is(self, classes: Classes) -> bool {
        self.head & classes != 0
    }

    fn is_of(self, classes: Classes) -> bool {
        self.modifiers & classes != 0
    }

    /// What a number of this name counts.
    pub fn meaning(self) -> Option<Meaning> {
        if let Some((_, halvings)) =
            [(KILO, 10), (MEGA, 20), (GIGA, 30)].into_iter().find(|(unit, _)| self.is(*unit))
        {
            // Alone, `mb` is as often a mini-batch.
            let basis = if self.words > 1 { Basis::Name } else { Basis::Guess };
            return Some(Meaning { halvings, ..Meaning::new(Quantity::Bytes, basis) });
        }
        if self.is_of(INSTANCE) && self.is(MEASURE | LABEL) && self.is(METADATA | LABEL) {
            return Some(Meaning::new(Quantity::ClassId, Basis::Name));
        }
        if self.all == 0
            || self.is(MEASURE)
            || (self.has(CONVERSION)
                && self.has(BYTES)
                && !self.is_of(COUNT)
                && self.words > 2
                && !self.is(EXTENT))
        {
            return None;
        }
        self.id().or_else(|| self.size()).or_else(|| self.count()).or_else(|| self.extent())
    }

    fn id(self) -> Option<Meaning> {
        if self.has(COUNT | EXTENT | POSITION | LASTING | LIMIT | RATE) {
            return None;
        }
        let is_id = |class| self.is(class) || (self.is(ID) && self.is_of(class));
        Some(if self.is_input_ids || (is_id(TOKENS) && !self.is_of(PIECE | SMALL)) {
            Meaning::new(Quantity::TokenId, Basis::Name)
        } else if is_id(LABEL) || (self.is(ID) && self.is_of(INSTANCE)) {
            Meaning::new(Quantity::ClassId, Basis::Name)
        } else if is_id(HASHED) {
            Meaning::new(
                Quantity::EmbeddingId,
                if self.is(ID) { Basis::Name } else { Basis::Guess },
            )
        } else {
            return None;
        })
    }

    fn size(self) -> Option<Meaning> {
        let is_measured = self.is(EXTENT | POSITION | COUNT);
        let quantity = if self.has(BYTES)
            || (self.has(STORAGE) && self.is(EXTENT | POSITION))
            || (self.is(MEMORY) && self.is_of(COUNT | EXTENT))
        {
            Quantity::Bytes
        } else if self.has(NUMEL)
            || (self.has(ELEMENTS) && self.has(COUNT) && self.words <= 3)
            || (self.is(ELEMENTS) && self.is_of(ELEMENTS) && self.words == 2)
        {
            Quantity::Elements
        } else {
            return None;
        };
        let pieces = if quantity == Quantity::Bytes {
            self.all
        } else {
            self.all & !(if self.has(COUNT) && is_measured { PIECE } else { 0 })
        };
        Some(if self.has(RATE) || (self.has(SMALL) && !self.has(MEMORY)) || self.has(BORROWED) {
            Meaning::new(Quantity::Small, Basis::Name)
        } else if (pieces & PIECE != 0 && !self.has(STORAGE)) || self.has(SHORT_TEXT | AXIS) {
            Meaning::new(Quantity::Dimension, Basis::Guess)
        } else if self.has(BATCH) && quantity == Quantity::Bytes {
            Meaning::new(quantity, Basis::Guess)
        } else {
            Meaning::new(quantity, Basis::Name)
        })
    }

    fn count(self) -> Option<Meaning> {
        let named = |quantity| Meaning::new(quantity, Basis::Name);
        let is_counted =
            self.has(COUNT | LASTING) && self.is(COUNT | LASTING | SAMPLES | TOKENS | STEPS);
        let is_counted = is_counted || (self.has(RATE) && self.first & (SAMPLES | TOKENS) != 0);
        let meaning = if (self.is(STEPS) && self.is_of(ENVIRONMENT))
            || (self.is_of(DATASET) && self.is(EXTENT | COUNT | POSITION))
        {
            named(Quantity::Samples).lasting()
        } else if self.is_of(DOCUMENT) && self.is(PLURAL_EXTENT | POSITION) {
            named(Quantity::Tokens).lasting()
        } else if is_counted && self.has(TOKENS) {
            named(Quantity::Tokens)
        } else if is_counted && self.has(SAMPLES) {
            named(Quantity::Samples)
        } else if self.is(STEPS) || (is_counted && self.has(STEPS)) {
            named(Quantity::Steps).lasting()
        } else {
            return None;
        };
        let is_lasting =
            (meaning.is_lasting || self.has(LASTING | DATASET)) && !self.is_per_batch();
        Some(Meaning { is_lasting, ..meaning })
    }

    fn extent(self) -> Option<Meaning> {
        let named = |quantity| Meaning::new(quantity, Basis::Name);
        let is_measured = self.is(EXTENT | COUNT) || self.is_of(COUNT);
        Some(
            if self.is(SMALL)
                || (self.has(SMALL) && (is_measured || self.is(ID)))
                || (self.is(EXTENT) && self.is_of(PIECE))
            {
                named(Quantity::Small)
            } else if self.has(SEQUENCE) && (is_measured || self.is(SEQUENCE)) {
                named(Quantity::Tokens)
            } else if (self.has(BATCH) && is_measured) || (self.is(SAMPLES) && self.words == 1) {
                named(Quantity::Samples)
            } else if self.is(AXIS) || (self.has(AXIS) && is_measured) {
                named(Quantity::Dimension)
            } else if self.is(ID)
                && self.is_of(DOCUMENT | DATASET | SAMPLES)
                && !self.is_per_batch()
            {
                Meaning::new(Quantity::Samples, Basis::Guess).lasting()
            } else if self.is_tally() {
                Meaning::new(Quantity::Samples, Basis::Guess)
            } else if self.is(EXTENT | POSITION) && self.has(SHORT_TEXT) {
                Meaning::new(Quantity::Dimension, Basis::Guess)
            } else if self.is(EXTENT) || self.is_position() {
                Meaning::new(Quantity::Bytes, Basis::Guess)
            } else {
                return None;
            },
        )
    }

    /// What the length of a collection of this name counts. `holds_bytes` is known from its type.
    pub fn length(self, holds_bytes: Option<bool>) -> Option<Meaning> {
        let is_short = self.is(SHORT_TEXT | ONE_VALUE)
            || (self.is(BYTES | BUFFER) && self.is_of(SHORT_TEXT | PIECE | METADATA));
        Some(match holds_bytes {
            // A key or a chunk is a millionth of what a file may be.
            Some(true) if is_short || self.is(PIECE) => {
                Meaning { halvings: 20, ..Meaning::new(Quantity::Bytes, Basis::Source) }
            }
            Some(true) => Meaning::new(Quantity::Bytes, Basis::Source),
            _ if self.is(SMALL) => Meaning::new(Quantity::Small, Basis::Name),
            _ if self.is(DATASET) => Meaning::new(Quantity::Samples, Basis::Name).lasting(),
            _ if self.is_input_ids || self.is(TOKENS) || (self.is(ID) && self.is_of(TOKENS)) => {
                Meaning::new(Quantity::Tokens, Basis::Name)
            }
            None if !is_short && (self.is(BYTES) || (self.has(STORAGE) && !self.is(METADATA))) => {
                Meaning::new(Quantity::Bytes, Basis::Name)
            }
            _ if self.is(SAMPLES | BATCH | LABEL) || (self.is(ID) && self.is_of(SAMPLES)) => {
                Meaning::new(Quantity::Samples, Basis::Name)
            }
            None if !is_short && self.is(BUFFER) => Meaning::new(Quantity::Bytes, Basis::Guess),
            _ => Meaning::new(Quantity::Dimension, Basis::Guess),
        })
    }

    /// Offsets, lengths, shapes, biases: a tensor with an entry for each row or channel.
    pub fn is_metadata(self) -> bool {
        self.has(METADATA | RATE | SMALL)
    }

    /// A count of occurrences, whatever they are.
    pub fn is_tally(self) -> bool {
        (self.is(TALLY)
            || (self.is_of(TALLY) && self.head == 0)
            || (self.is(COUNT) && self.words == 1))
            && !self.has(SMALL)
    }

    pub fn is_count(self) -> bool {
        (self.has(COUNT | STEPS) || (self.is(SAMPLES) && self.words == 1)) && !self.has(SMALL)
    }

    pub fn is_per_batch(self) -> bool {
        self.has(BATCH | TRANSIENT | SEQUENCE | RATE)
    }

    /// Of a file, a model or a memory, rather than of some part.
    pub fn is_whole(self) -> bool {
        self.has(WHOLE)
    }

    /// A place in a buffer, or how far something has come.
    pub fn is_position(self) -> bool {
        self.is(POSITION) || (self.is(LASTING) && self.is_of(EXTENT))
    }

    pub fn is_limit(self) -> bool {
        self.has(LIMIT)
    }

    pub fn is_index(self) -> bool {
        self.is(ID | POSITION | ROW)
    }

    pub fn is_size_or_address(self) -> bool {
        self.has(BYTES | NUMEL) || self.is(EXTENT | POSITION | ELEMENTS) || self.is_of(POSITION)
    }

    pub fn is_about_bytes(self) -> bool {
        self.has(BYTES) && !self.has(SMALL | PIECE | RATE)
    }

    /// An instance number, of which an image may hold far more than it has classes.
    pub fn is_instance(self) -> bool {
        self.has(INSTANCE)
    }

    pub fn is_word_or_token(self) -> bool {
        self.is(TOKENS)
    }

    pub fn is_unified_memory(self) -> bool {
        self.has(UNIFIED)
    }

    pub fn memory(self) -> Option<Memory> {
        if !self.has(MEMORY | DEDICATED) || self.has(IN_USE) {
            None
        } else if self.has(LOCAL) {
            Some(if self.has(NEGATION) { Memory::NonLocal } else { Memory::Local })
        } else if self.has(BORROWED) {
            Some(Memory::Borrowed)
        } else {
            (self.has(DEDICATED) || (self.has(DEVICE) && self.has(COUNT | LIMIT)))
                .then_some(Memory::Dedicated)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_say_what_they_count() {
        let quantity = |name| Wording::of(name).meaning().map(|meaning| meaning.quantity);
        assert_eq!(quantity("fileSize"), Some(Quantity::Bytes));
        assert_eq!(quantity("bytes_per_pixel"), Some(Quantity::Small));
        assert_eq!(quantity("elem_count"), Some(Quantity::Elements));
        assert_eq!(quantity("tokens_seen"), Some(Quantity::Tokens));
        assert_eq!(quantity("token_ids"), Some(Quantity::TokenId));
        assert_eq!(quantity("num_layers"), Some(Quantity::Small));
        assert_eq!(quantity("total_loss"), None);
    }
}
