//! What the functions of NumPy, torch, JAX, TensorFlow and Arrow do to a dtype. A method is the
//! function of the same name, with its receiver first.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Table, by_name};
use crate::analysis::width::Library;
use crate::analysis::width::Width::{self, BFloat16, Float, Signed, Unsigned};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    /// From the values of the first operand.
    FromData,
    /// From a shape, in the library's default float type.
    FromShape,
    /// From a shape and the value that is the second operand.
    Filled,
    /// Shaped and typed as the first operand.
    Like,
    /// Reads a file or reinterprets a buffer.
    FromStorage,
    Arange,
    Convert,
    /// To this width, by a method or a legacy constructor. The text is the 64-bit twin's name.
    ConvertTo(Width, &'static str),
    /// Keeps dtype and values.
    Keep,
    /// Keeps the dtype, and adds its further operands to the values.
    Blend,
    Where,
    Concatenate,
    Clamp,
    Sum,
    RunningSum,
    Product,
    AddInPlace,
    StoreInPlace,
    ToNumPy,
    /// The limits of a dtype.
    Info,
    /// Looks rows up by the ids among its operands.
    Lookup,
}

use Operation::*;

pub(crate) const FUNCTIONS: Table<Operation> = &[
    (
        "tensor as_tensor from_numpy array asarray asanyarray ascontiguousarray fromiter constant convert_to_tensor \
      Variable device_put scalar",
        FromData,
    ),
    ("zeros ones empty", FromShape),
    ("full fill", Filled),
    ("zeros_like ones_like empty_like full_like", Like),
    ("frombuffer fromfile memmap", FromStorage),
    ("arange", Arange),
    ("cast dtype convert_element_type", Convert),
    ("IntTensor", ConvertTo(Signed(32), "LongTensor")),
    ("ShortTensor", ConvertTo(Signed(16), "LongTensor")),
    ("CharTensor", ConvertTo(Signed(8), "LongTensor")),
    ("LongTensor", ConvertTo(Signed(64), "")),
    ("Tensor FloatTensor", ConvertTo(Float(32), "")),
    ("Parameter Buffer psum", Keep),
    ("pad append", Blend),
    ("where", Where),
    ("cat concat concatenate stack hstack vstack", Concatenate),
    ("iinfo", Info),
    ("embedding embedding_bag embedding_lookup", Lookup),
];

pub(super) const METHODS: Table<Operation> = &[
    ("to astype type cast view", Convert),
    ("int", ConvertTo(Signed(32), "long")),
    ("short", ConvertTo(Signed(16), "long")),
    ("char", ConvertTo(Signed(8), "long")),
    ("byte", ConvertTo(Unsigned(8), "long")),
    ("long", ConvertTo(Signed(64), "")),
    ("half", ConvertTo(Float(16), "")),
    ("bfloat16", ConvertTo(BFloat16, "")),
    ("float", ConvertTo(Float(32), "")),
    ("double", ConvertTo(Float(64), "")),
    ("cpu cuda detach contiguous pin_memory share_memory_ expand", Keep),
    ("add_ assign_add", AddInPlace),
    ("fill_ copy_ assign", StoreInPlace),
    ("numpy", ToNumPy),
];

const BOTH: Table<Operation> = &[
    (
        "clone copy reshape flatten ravel squeeze unsqueeze transpose permute repeat tile unique max min",
        Keep,
    ),
    ("masked_fill masked_fill_", Blend),
    ("clamp clip", Clamp),
    ("sum reduce_sum", Sum),
    ("cumsum cumsum_ cumulative_sum", RunningSum),
    ("prod reduce_prod", Product),
];

type Lookup = LazyLock<FxHashMap<&'static str, Operation>>;

pub(crate) fn function(name: &str) -> Option<Operation> {
    static NAMES: Lookup = LazyLock::new(|| by_name(&[FUNCTIONS, BOTH]));
    NAMES.get(name).copied()
}

pub(crate) fn method(name: &str) -> Option<Operation> {
    static NAMES: Lookup = LazyLock::new(|| by_name(&[METHODS, BOTH]));
    NAMES.get(name).copied()
}

/// The dtype that a library gives to Python floats, or to Python ints.
pub(crate) fn default_dtype(library: Library, is_float: bool, jax_x64: bool) -> Width {
    let bits = match library {
        Library::Jax if !jax_x64 => 32,
        Library::Torch | Library::TensorFlow | Library::Triton if is_float => 32,
        Library::Triton => 32,
        _ => 64,
    };
    if is_float { Float(bits) } else { Signed(bits) }
}

/// Without x64, JAX gives 32 bits wherever 64 were due.
pub(crate) fn available_dtype(library: Option<Library>, width: Width, jax_x64: bool) -> Width {
    match width {
        _ if library != Some(Library::Jax) || jax_x64 => width,
        Signed(64) => Signed(32),
        Unsigned(64) => Unsigned(32),
        Float(64) => Float(32),
        _ => width,
    }
}

/// The dtype in which the function `name` adds up or multiplies elements, when none is written.
pub(crate) fn reduction_dtype(
    library: Option<Library>,
    name: &str,
    element: Width,
    jax_x64: bool,
) -> Width {
    let widened = match (library, name) {
        _ if !element.is_narrow() => element,
        (_, "cumsum_")
        | (Some(Library::Jax), "cumsum")
        | (Some(Library::Arrow), "cumulative_sum")
        | (Some(Library::TensorFlow | Library::Triton | Library::Standard), _) => element,
        (Some(Library::NumPy | Library::Jax | Library::Arrow), _) if element.is_unsigned() => {
            Unsigned(64)
        }
        _ => Signed(64),
    };
    available_dtype(library, widened, jax_x64)
}
