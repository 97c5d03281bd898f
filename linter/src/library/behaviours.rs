//! The kinds of thing that a library's call can do.

use crate::domain::{Measure, Width};

/// A method's receiver counts as its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Behaviour {
    /// Returns its first operand, or a view of it.
    Same,
    /// Returns a part of a collection: one that is no longer.
    Part,
    /// Returns an element of it, or the value in an atomic.
    Element,
    Length,
    /// Returns this measure, whatever its operands.
    Measures(Measure),
    /// Returns a position in a file, unless it is an iterator that seeks to a number.
    Seeks,
    /// The extent of the axis that is its second operand, or else the shape.
    Extent,
    Stride,
    /// Asks whether 32-bit offsets are enough for its operand.
    TestsSize,
    /// The same pointer, moved by its second operand.
    Offset,
    /// Makes a grid of its operands.
    Grid,
    /// How many of a collection's elements meet a condition.
    Count,
    SizeOf,
    Min,
    Max,
    Clamp,
    /// Divides, rounding either way.
    Divide,
    RoundUp,
    Power,
    /// Checked, saturating or deliberately wrapping arithmetic.
    CheckedArithmetic,
    /// Returns a `u32` of at most 128.
    CountsBits,
    CheckedConversion,
    /// Converts to the type that a later use asks for, without loss.
    Into,
    /// Stops the program unless its first operand is true.
    Assert,
    /// Stops it unless its two operands compare so.
    AssertAtMost,
    Exit,
    Sum,
    Product,
    /// `fold(items, start, closure)`.
    Fold,
    /// `scan(items, start, closure)`.
    Scan,
    /// Combines the elements into one of the same type.
    Reduce,
    /// Adds up a range, from the operand at this position: `accumulate(first, last, start)`.
    Accumulate(u8),
    /// Yields the sums so far.
    RunningSum,
    AtomicAdd,
    AtomicStore,
    /// Calls a closure on each element, and yields its results.
    Map,
    /// The same, where each result is a collection.
    FlatMap,
    /// Calls a closure on each element, and returns the collection.
    Inspect,
    /// Yields every parameter of a model.
    Parameters,
    Enumerate,
    Zip,
    Items,
    Values,
    /// A map's place for a key.
    Entry,
    /// Yields slices of a slice.
    Windows,
    Range,
    Push,
    Extend,
    /// An empty container or a zero, typed by a later use.
    Fresh,
    NewAtomic,
    /// Takes a size in bytes.
    TakesBytes,
    /// Takes a count as an `int`, at each of these positions.
    TakesInts(&'static [u8]),
    /// Returns how many bytes it read or wrote.
    Transfers,
    /// Gives something whose length is that of a file.
    Stats,
    /// Takes a size in elements.
    TakesLength,
    /// Returns bytes.
    Encodes,
    /// Returns token ids if its receiver is a tokenizer, and the bytes of a text if not.
    Tokenizes,
    /// Writes a number as its bytes.
    WritesRaw,
    /// Narrows a number to this width, for a file or a message.
    WritesIn(Width),
    /// Reads an `int` from a text.
    ParsesInt,
    /// Makes an Arrow array whose offsets have 32 bits, and count this.
    KeepsOffsets(Measure),
    /// `value.to_bytes(length)`.
    ToBytes,
    /// Its values start at this operand.
    Pack(u8),
    Unpack,
    /// `struct.Struct(format)`.
    CompileFormat,
    /// A Python int.
    PlainInt,
    /// Gives each connected region of an image a number.
    NumbersObjects,
    /// `array.array(code, items)`, `multiprocessing.Value(code, start)`.
    TypeCoded,
    /// Gives an object with the functions of `multiprocessing`.
    ProcessContext,
    /// A pointer to the elements of its type argument.
    DataPointer,
    Serializes(Serializer),
}

/// What refuses torch's uint16, uint32 and uint64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serializer {
    Pickle,
    ObjectCollective,
    TensorCollective,
    LegacySave,
    TorchScriptOnnx,
    /// The value of `state_dict` and its kin, or a registered buffer.
    State,
    /// `torch.save` and distributed checkpoints.
    Checkpoint,
    /// An unsigned NumPy array entering torch.
    FromNumPy,
}

impl Serializer {
    /// The torch release from which it is known to work, if there is one.
    pub fn works_from(self) -> Option<(u32, u32)> {
        match self {
            Self::Checkpoint => Some((2, 6)),
            Self::FromNumPy => Some((2, 3)),
            _ => None,
        }
    }
}

use Behaviour::*;

impl Behaviour {
    pub fn runs_closures(self) -> bool {
        matches!(self, Map | FlatMap | Inspect | Fold | Scan | Reduce)
    }

    pub fn measures(self) -> bool {
        matches!(self, Length | Measures(_) | Extent | Stride)
    }
}
