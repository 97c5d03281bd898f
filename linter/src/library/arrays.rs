//! What the functions of NumPy, torch, JAX, TensorFlow and Arrow do to a dtype. A method is the
//! function of the same name, with its receiver first.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Table, by_name};
use crate::domain::Measure;
use crate::domain::width::Library;
use crate::domain::width::Width::{self, BFloat16, Float, Signed, Unsigned};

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
    /// Gives the dtype that is its operand, or that of a list's elements.
    Dtype,
    /// The function of the same name without `new_`, in the receiver's dtype unless one is written.
    New,
    /// To this width, by a method or a legacy constructor. The text is the 64-bit twin's name.
    ConvertTo(Width, &'static str),
    /// Keeps dtype and values.
    Keep,
    /// Keeps dtype and values, and gives an array with axes.
    Spread,
    /// Picks the largest or the smallest values.
    Extreme,
    /// Keeps the dtype, and adds its further operands to the values.
    Blend,
    Where,
    /// Joins the arrays of a list.
    Concatenate,
    /// Joins two arrays.
    Append,
    Clamp,
    Sum,
    RunningSum,
    Product,
    /// Gives numbers of this kind.
    Numbering(Measure),
    /// Counts how often each value occurs.
    Tally,
    AddInPlace,
    StoreInPlace,
    ToNumPy,
    /// Counts the elements, in int32 in TensorFlow.
    Size,
    /// The limits of a dtype.
    Info,
    /// Looks rows up by the ids among its operands.
    Lookup,
}

use Operation::*;

/// What the libraries call the first parameter of their array functions.
pub(crate) const DATA_KEYWORDS: &[&str] = &["object", "data", "a", "input", "x", "obj"];

pub(crate) const FUNCTIONS: Table<Operation> = &[
    (
        "tensor as_tensor from_numpy array asarray asanyarray ascontiguousarray require fromiter constant convert_to_tensor \
      Variable device_put scalar Series Index Param BatchStat",
        FromData,
    ),
    ("zeros ones empty", FromShape),
    ("full fill", Filled),
    ("zeros_like ones_like empty_like full_like", Like),
    ("frombuffer fromfile memmap ndarray", FromStorage),
    ("size", Size),
    ("arange randperm", Arange),
    ("product", Product),
    ("cast convert_element_type", Convert),
    ("dtype list_ large_list", Dtype),
    ("IntTensor", ConvertTo(Signed(32), "LongTensor")),
    ("ShortTensor", ConvertTo(Signed(16), "LongTensor")),
    ("CharTensor", ConvertTo(Signed(8), "LongTensor")),
    ("LongTensor", ConvertTo(Signed(64), "")),
    ("Tensor FloatTensor", ConvertTo(Float(32), "")),
    ("Parameter Buffer psum", Keep),
    ("pad", Blend),
    ("append", Append),
    ("where", Where),
    ("cat concat concatenate stack hstack vstack dstack column_stack", Concatenate),
    ("iinfo", Info),
    ("add_n", Sum),
    ("embedding embedding_bag embedding_lookup", Lookup),
];

pub(super) const METHODS: Table<Operation> = &[
    ("to astype type type_as cast view to_numpy", Convert),
    ("new_tensor new_zeros new_ones new_empty new_full", New),
    ("int", ConvertTo(Signed(32), "long")),
    ("short", ConvertTo(Signed(16), "long")),
    ("char", ConvertTo(Signed(8), "long")),
    ("byte", ConvertTo(Unsigned(8), "long")),
    ("long", ConvertTo(Signed(64), "")),
    ("half", ConvertTo(Float(16), "")),
    ("bfloat16", ConvertTo(BFloat16, "")),
    ("float", ConvertTo(Float(32), "")),
    ("double", ConvertTo(Float(64), "")),
    ("cpu cuda detach contiguous pin_memory share_memory_", Keep),
    ("expand", Spread),
    ("add_ assign_add index_add_ scatter_add_", AddInPlace),
    ("fill_ copy_ assign", StoreInPlace),
    ("numpy", ToNumPy),
];

const BOTH: Table<Operation> = &[
    ("clone copy reshape squeeze transpose permute", Keep),
    ("flatten ravel unsqueeze expand_dims atleast_1d repeat tile unique", Spread),
    ("max min amax amin", Extreme),
    ("masked_fill masked_fill_", Blend),
    ("clamp clip", Clamp),
    ("sum reduce_sum", Sum),
    ("cumsum cumsum_ cumulative_sum cum_sum", RunningSum),
    ("prod cumprod reduce_prod", Product),
    ("argmax argmin", Numbering(Measure::ClassId)),
    ("bincount", Tally),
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

/// Of the operations that keep dtype and values, those that keep the shape too.
pub(crate) fn keeps_axes(name: &str) -> bool {
    matches!(
        name,
        "cpu" | "cuda" | "detach" | "contiguous" | "pin_memory" | "clone" | "copy" | "Parameter"
    )
}

/// Calls whose operands name the fields of a table or a record, each with its dtype.
pub(crate) const SCHEMA_MAKERS: &[&str] =
    &["pyarrow.schema", "pyarrow.struct", "pyarrow.field", "numpy.dtype"];
/// Context managers under which torch multiplies matrices in half precision.
pub(crate) const AUTOCASTS: &[&str] =
    &["torch.autocast", "torch.amp.autocast", "torch.cuda.amp.autocast", "torch.cpu.amp.autocast"];
/// Words in the names of tensors that keep their dtype when a model is cast.
pub(crate) const INTEGER_TENSORS: &str = "id ids idx index indices len lens length lengths seqlens offsets position positions tokens mask";
/// Dtypes that have 32 bits on Windows before NumPy 2.
pub(crate) const PLATFORM_INTEGERS: &[&str] = &["int", "numpy.int"];
pub(crate) const MATRIX_PRODUCTS: &[&str] = &["matmul", "mm", "bmm"];
/// Methods that make the next state of a flax or JAX program from keywords.
pub(crate) const STATE_MAKERS: &[&str] = &["create", "replace", "_replace", "apply_gradients"];

/// Whether a file turns JAX's x64 on for itself.
pub(crate) fn enables_x64(text: &str) -> bool {
    const OPTION: &str = "jax_enable_x64";
    memchr::memmem::find_iter(text.as_bytes(), OPTION)
        .map(|at| &text[at + OPTION.len()..])
        .any(|rest| rest.trim_start_matches(['"', '\'', ',']).trim_start().starts_with("True"))
}

/// Whether a tensor of this name holds positions in a sequence, by the convention of model libraries.
pub(crate) fn holds_positions(name: &str) -> bool {
    name.starts_with("position_ids")
}

/// Whether an argument of this name, of which nothing else is known, is taken for a dtype.
pub(crate) fn may_name_dtype(name: &str) -> bool {
    super::words::mentions(name, "dtype")
}

/// Whether a call of this name, of code out of sight, makes an array in a dtype that it is handed.
pub(crate) fn makes_array(name: &str) -> bool {
    super::words::mentions(name, "dataset variable array memmap value")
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
        (_, "cum_sum") if element.bits() == 32 => element,
        (_, "cum_sum") => Signed(64),
        // That of Keras and MLX. TensorFlow's own is `reduce_sum`.
        (Some(Library::TensorFlow), "sum") if element.is_unsigned() => Unsigned(32),
        (Some(Library::TensorFlow), "sum") => Signed(32),
        (_, "cumsum_")
        | (Some(Library::Jax), "cumsum" | "cumprod")
        | (Some(Library::Arrow), "cumulative_sum")
        | (Some(Library::TensorFlow | Library::Triton | Library::Standard), _) => element,
        (Some(Library::NumPy | Library::Jax | Library::Arrow), _) if element.is_unsigned() => {
            Unsigned(64)
        }
        _ => Signed(64),
    };
    available_dtype(library, widened, jax_x64)
}
