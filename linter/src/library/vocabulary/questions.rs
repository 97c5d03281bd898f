//! What a name says of its bearer, besides what that counts.

use super::Wording;
use super::tables::*;
use crate::domain::Measure::{self, *};

impl Wording {
    /// A loop over it runs as long as the data does.
    pub fn is_stream(self) -> bool {
        self.has(STREAM)
    }

    /// Offsets, lengths, statistics, biases: a tensor with a few entries for each row or channel.
    pub fn is_metadata(self) -> bool {
        self.has(METADATA | PER)
    }

    /// What flows through a model, as against what is kept beside it. A lone letter is such an operand.
    pub fn is_activation(self) -> bool {
        let is_letter = self.words == 1
            && matches!(
                self.letters,
                [0 | b'd', b'a' | b'c' | b'k' | b'o' | b'q' | b'v' | b'x' | b'y']
            );
        (is_letter || self.is(ACTIVATION)) && !self.is_metadata()
    }

    /// It names no tensor in particular, or one that flows through a model.
    pub fn is_any_tensor(self) -> bool {
        let is_special = self.has(WEIGHTS) || self.names(Content);
        self.words == 0 || self.is(TENSOR) || (self.is_activation() && !is_special)
    }

    /// `num_groups`, `total_tokens`, `batch_size`. A launch has a thread for each element.
    pub fn counts_a_part(self) -> bool {
        let is_part =
            matches!(self.thing, Some(Tile | Batch | BatchTokens | Hidden | Experts | Few));
        is_part && self.has(COUNT | EXTENT) && !self.has(THREADS)
    }

    /// Nodes, frames and the like, which are as often those of one tree or clip as of a dataset.
    pub fn names_parts(self) -> bool {
        self.has(PART) && !self.is_lasting()
    }

    pub fn is_place_or_length(self) -> bool {
        self.has(EXTENT | POSITION) || self.is(ID) || self.names(Sequence)
    }

    /// `num_tokens` or `samples`, as against a position or a length among them.
    pub fn is_count_of(self, measure: Measure) -> bool {
        let is_named = self.names(measure) || self.names(Samples) || self.names_tokens();
        is_named && !self.is_place_or_length()
    }

    pub fn is_total(self) -> bool {
        self.has(TOTAL) || self.is_lasting()
    }

    pub fn is_packed(self) -> bool {
        self.has(PACKED)
    }

    pub fn is_position(self) -> bool {
        self.is(POSITION) && !self.has(PASSING)
    }

    pub fn names_tokens(self) -> bool {
        self.has(TOKEN)
    }

    pub fn is_weights(self) -> bool {
        self.has(WEIGHTS)
    }

    /// A count of occurrences, whatever they are.
    pub fn is_tally(self) -> bool {
        self.is(TALLY) || (self.has(TALLY) && self.head == 0 && self.thing.is_none())
    }

    /// `num_correct`, `n`, `counts`. A total may as well be one of losses.
    pub fn is_count_of_something(self) -> bool {
        (self.has(COUNT) || self.is_tally() || self.letters == [0, b'n']) && !self.names(Content)
    }

    /// Of a type: `index_t`, `IdxSize`, `RowId`.
    pub fn is_type_of_positions(self) -> bool {
        self.has(EXTENT | POSITION | ID | COUNT | STRIDE)
    }

    /// A place in a buffer, or a size.
    pub fn is_size_or_position(self) -> bool {
        self.is(EXTENT | POSITION | ID | COUNT) || self.names(Bytes) || self.names(Elements)
    }

    /// `page_num`, `index`.
    pub fn counts_other_than_bytes(self) -> bool {
        self.is(COUNT | ID) && !self.is(TOTAL) && !self.names(Bytes)
    }

    /// The thing that it names, counted or not.
    pub fn thing(self) -> Option<Measure> {
        self.thing
    }

    pub fn is_constant(self) -> bool {
        self.is_constant
    }

    pub fn is_per_batch(self) -> bool {
        self.has(PASSING | PER)
    }

    /// `cu_seqlens`, `max_seq_len`: places in the sequences of one batch.
    pub fn is_of_sequences(self) -> bool {
        self.has(PASSING) && self.names(Sequence)
    }

    /// A header, a chunk, a tile of shared memory.
    pub fn is_piece(self) -> bool {
        self.has(PIECE)
    }

    /// Of a function or a file: it handles one token for each sequence.
    pub fn is_decoding(self) -> bool {
        self.has(DECODING)
    }

    /// Of a function or a file: it is there to try other code.
    pub fn is_scaffold(self) -> bool {
        self.has(SCAFFOLD)
    }

    pub fn is_file(self) -> bool {
        self.has(FILE)
    }

    pub fn is_limit(self) -> bool {
        self.has(LIMIT)
    }
}
