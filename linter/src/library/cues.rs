//! Kinds of words that a Python file may mention. Every file is parsed, whatever its cues: a
//! helper in another file can make a finding in a file that has none.

/// A set of kinds of words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cues(u16);

impl Cues {
    /// An integer of 32 bits or fewer or without a sign: its dtype, a dtype that may be imported,
    /// a format or type code, or a library whose integers are narrow by default.
    pub const NARROW_INTEGER: Self = Self(1);
    /// A float dtype of 32 bits or fewer, or a way to make a tensor that has one by default.
    pub const NARROW_FLOAT: Self = Self(1 << 1);
    /// A line that adds in place and names a count or a size, or a registered piece of state.
    pub const ADDITION: Self = Self(1 << 2);
    /// A name that says it counts samples or tokens over a run, or one from the settings.
    pub const LASTING_COUNT: Self = Self(1 << 3);
    /// A measure of bytes, which a function of another file may narrow.
    pub const BYTE_SIZE: Self = Self(1 << 4);
    /// A call that pickles, perhaps what a function of another file made.
    pub const PICKLE: Self = Self(1 << 5);
    pub const TRITON: Self = Self(1 << 6);
    pub const WHILE_LOOP: Self = Self(1 << 7);
    /// A call that polls or pauses, a queue, or the `value` of a shared variable.
    pub const POLL: Self = Self(1 << 10);
    pub const DEDICATED_MEMORY: Self = Self(1 << 8);
    pub const BORROWED_MEMORY: Self = Self(1 << 9);
    /// What every file has.
    pub const NONE: Self = Self(0);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
