//! How many bits a number has, and which library's rules it follows.

use super::range::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Signed(u8),
    Unsigned(u8),
    Float(u8),
    BFloat16,
}

impl Width {
    pub(crate) const I32: Self = Self::Signed(32);
    pub(crate) const I64: Self = Self::Signed(64);
    pub(crate) const U8: Self = Self::Unsigned(8);
    pub(crate) const U32: Self = Self::Unsigned(32);
    pub(crate) const U64: Self = Self::Unsigned(64);

    pub fn bits(self) -> u8 {
        match self {
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => bits,
            Self::BFloat16 => 16,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_) | Self::BFloat16)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Unsigned(_))
    }

    /// An integer of 32 bits or fewer.
    pub(crate) fn is_narrow(self) -> bool {
        !self.is_float() && self.bits() <= 32
    }

    /// An integer of 64 bits or more.
    pub(crate) fn is_wide(self) -> bool {
        !self.is_float() && self.bits() >= 64
    }

    /// The highest count that it holds, with every count below it.
    pub fn max(self) -> i128 {
        match self {
            Self::Signed(128) | Self::Unsigned(128) => i128::MAX,
            Self::Signed(bits) => (1 << (bits - 1)) - 1,
            Self::Unsigned(bits) => (1 << bits) - 1,
            Self::BFloat16 => 1 << 8,
            Self::Float(16) => 1 << 11,
            Self::Float(32) => 1 << 24,
            Self::Float(_) => 1 << 53,
        }
    }

    /// The count at which it overflows or, for a float, stops counting.
    pub fn limit(self) -> i128 {
        self.max().saturating_add(i128::from(!self.is_float()))
    }

    pub(crate) fn range(self) -> Range {
        match self {
            Self::Signed(_) => Range::new(-self.max() - 1, self.max()),
            Self::Unsigned(_) => Range::new(0, self.max()),
            Self::Float(_) | Self::BFloat16 => Range::ANY,
        }
    }

    /// As array libraries spell it: `uint16`, `float32`.
    pub(crate) fn dtype_name(self) -> String {
        match self {
            Self::Signed(bits) => format!("int{bits}"),
            Self::Unsigned(bits) => format!("uint{bits}"),
            Self::Float(bits) => format!("float{bits}"),
            Self::BFloat16 => "bfloat16".into(),
        }
    }
}

/// The Python library that owns a value. A Python int has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Library {
    Torch,
    NumPy,
    Jax,
    TensorFlow,
    Arrow,
    Triton,
    /// `struct`, `array`, `ctypes` and `multiprocessing`.
    Standard,
}

/// Why a number may be wider than its `Width`, which is then the narrowest of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    /// A parameter's default dtype, or one of two at a join.
    Choice,
    /// It is loaded from a tensor whose dtype is out of sight.
    Table,
    /// An operand's type is out of sight.
    Operand,
    /// Its type is a parameter that the caller picks.
    Generic,
    /// It has the dtype of another array.
    Borrowed,
    /// It is narrow only where NumPy's default integer is.
    Platform,
    /// A test or a flag picks the wide type where it is needed.
    Dispatch,
}
