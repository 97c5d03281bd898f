//! The names of number types and of containers.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::last_segment;
use super::{Table, by_name};
use crate::Language;
use crate::domain::width::Library;
use crate::domain::width::Width::{self, BFloat16, Float, Signed, Unsigned};

/// Stands for the pointer width in the tables.
const POINTER: u8 = 0;

const RUST: Table<Width> = &[
    ("i8 AtomicI8", Signed(8)),
    ("i16 AtomicI16 c_short", Signed(16)),
    ("i32 AtomicI32 c_int", Signed(32)),
    ("i64 AtomicI64 c_long c_longlong", Signed(64)),
    ("i128", Signed(128)),
    ("isize AtomicIsize", Signed(POINTER)),
    ("u8 AtomicU8", Unsigned(8)),
    ("u16 AtomicU16 c_ushort NonZeroU16", Unsigned(16)),
    ("u32 AtomicU32 c_uint NonZeroU32", Unsigned(32)),
    ("u64 AtomicU64 c_ulong c_ulonglong NonZeroU64", Unsigned(64)),
    ("u128", Unsigned(128)),
    ("usize AtomicUsize NonZeroUsize", Unsigned(POINTER)),
    ("f16", Float(16)),
    ("bf16", BFloat16),
    ("f32", Float(32)),
    ("f64", Float(64)),
];

/// `long` as on Linux and macOS. `unsigned` is stripped before the look-up.
const CPP: Table<Width> = &[
    ("char int8_t", Signed(8)),
    ("short int16_t cl_short", Signed(16)),
    ("int int32_t int32 atomic_int cl_int jint jsize GLint GLsizei", Signed(32)),
    (
        "long int64_t int64 off_t streamoff streampos streamsize INT64 atomic_long cl_long jlong npy_intp",
        Signed(64),
    ),
    ("ssize_t ptrdiff_t intptr_t Py_ssize_t", Signed(POINTER)),
    ("uint8_t uint8 uchar byte", Unsigned(8)),
    ("uint16_t uint16 ushort", Unsigned(16)),
    ("uint32_t uint32 uint UINT DWORD atomic_uint cl_uint uInt GLuint", Unsigned(32)),
    ("uint64_t uint64 ulong UINT64 cl_ulong VkDeviceSize", Unsigned(64)),
    ("size_t uintptr_t SIZE_T", Unsigned(POINTER)),
    ("half __half", Float(16)),
    ("__nv_bfloat16 nv_bfloat16", BFloat16),
    ("float", Float(32)),
    ("double", Float(64)),
];

/// Attributes of the array libraries and of `ctypes`, and the strings that NumPy takes for them.
pub(crate) const DTYPES: Table<Width> = &[
    ("int8 c_int8 c_byte i1", Signed(8)),
    ("int16 short c_int16 c_short i2", Signed(16)),
    ("int32 intc c_int c_int32 i4", Signed(32)),
    ("int64 long longlong intp int_ c_long c_int64 c_longlong c_ssize_t i8", Signed(64)),
    ("uint8 ubyte c_uint8 c_ubyte u1", Unsigned(8)),
    ("uint16 ushort c_uint16 c_ushort u2", Unsigned(16)),
    ("uint32 uintc c_uint c_uint32 u4", Unsigned(32)),
    ("uint64 ulonglong uintp c_ulong c_uint64 c_ulonglong c_size_t u8", Unsigned(64)),
    ("float16 half f2", Float(16)),
    ("bfloat16", BFloat16),
    ("float32 single c_float f4", Float(32)),
    ("float64 double c_double f8", Float(64)),
];

/// Constants that C's headers define, as the type whose maximum they are.
const C_MAXIMA: Table<Width> = &[
    ("INT8_MAX CHAR_MAX", Signed(8)),
    ("UINT8_MAX UCHAR_MAX", Unsigned(8)),
    ("INT16_MAX SHRT_MAX", Signed(16)),
    ("UINT16_MAX USHRT_MAX", Unsigned(16)),
    ("INT32_MAX INT_MAX", Signed(32)),
    ("UINT32_MAX UINT_MAX", Unsigned(32)),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    /// Behaves as its first argument.
    Wrapper,
    Sequence,
    Map,
    Tuple,
    Grid,
    /// Its second or its third argument, as its first decides.
    Choice,
    /// PyTorch refuses to make one for a tensor of 2^31 elements.
    SmallBuffer,
    Atomic,
    Pointer,
    Bytes,
    Text,
    Truth,
}

const CONTAINERS: Table<Container> = &[
    (
        "Option Result Box Rc Arc Cell RefCell Mutex RwLock MutexGuard Cow Pin CachePadded AsRef Into \
      optional Optional Final ClassVar",
        Container::Wrapper,
    ),
    (
        "Vec VecDeque SmallVec HashSet BTreeSet Iterator IntoIterator ExactSizeIterator Stream Range vector array deque stack queue span \
      ArrayRef SmallVector list List Sequence Iterable set Set",
        Container::Sequence,
    ),
    (
        "HashMap BTreeMap AHashMap FxHashMap FnvHashMap IndexMap DashMap map unordered_map dict Dict Mapping",
        Container::Map,
    ),
    ("pair tuple Tuple", Container::Tuple),
    ("dim3", Container::Grid),
    ("conditional_t", Container::Choice),
    ("PackedTensorAccessor32 PackedTensorAccessor32_t", Container::SmallBuffer),
    ("Atomic atomic atomic_ref", Container::Atomic),
    ("unique_ptr shared_ptr", Container::Pointer),
    ("Bytes BytesMut Mmap MmapMut bytes bytearray memoryview", Container::Bytes),
    ("String str string string_view", Container::Text),
    ("bool", Container::Truth),
];

pub(super) const MODULES: Table<Library> = &[
    ("torch torch.cuda torch.nn torch.nn.functional", Library::Torch),
    ("numpy cupy numpy.random pandas", Library::NumPy),
    ("jax jax.numpy jax.lax flax.nnx", Library::Jax),
    ("tensorflow tensorflow.math tensorflow.dtypes tensorflow.nn", Library::TensorFlow),
    ("pyarrow pyarrow.compute", Library::Arrow),
    // These follow the rules of the library that they are listed as, in all that the tables hold.
    ("mlx.core keras.ops", Library::TensorFlow),
    ("polars", Library::Arrow),
    ("triton.language triton.experimental.gluon.language", Library::Triton),
    ("ctypes", Library::Standard),
];

type Lookup<T> = LazyLock<FxHashMap<&'static str, T>>;

pub(crate) fn scalar_type(language: Language, path: &str, pointer_width: u8) -> Option<Width> {
    static RUST_TYPES: Lookup<Width> = LazyLock::new(|| by_name(&[RUST]));
    static CPP_TYPES: Lookup<Width> = LazyLock::new(|| by_name(&[CPP]));
    let name = last_segment(path);
    let width = match (language, name.strip_prefix("unsigned ")) {
        (Language::Rust, _) => *RUST_TYPES.get(name)?,
        (Language::Cpp, None) => *CPP_TYPES.get(name)?,
        (Language::Cpp, Some(signed)) => Unsigned(CPP_TYPES.get(signed)?.bits()),
        (Language::Python, _) => return None,
    };
    Some(match width {
        Signed(POINTER) => Signed(pointer_width),
        Unsigned(POINTER) => Unsigned(pointer_width),
        width => width,
    })
}

pub(crate) fn c_maximum(name: &str) -> Option<Width> {
    static MAXIMA: Lookup<Width> = LazyLock::new(|| by_name(&[C_MAXIMA]));
    MAXIMA.get(name).copied()
}

pub(crate) fn container(path: &str) -> Option<Container> {
    static NAMES: Lookup<Container> = LazyLock::new(|| by_name(&[CONTAINERS]));
    NAMES.get(last_segment(path)).copied()
}

/// Splits `jax.numpy.zeros` into its library and `zeros`.
pub(crate) fn library_member(path: &str) -> Option<(Library, &str)> {
    static LIBRARIES: Lookup<Library> = LazyLock::new(|| by_name(&[MODULES]));
    let (module, name) = path.rsplit_once('.')?;
    // Projects that run without Triton too import it through a module of their own.
    let is_passed_on = || module.ends_with(".tl") && module.contains("triton");
    let library =
        LIBRARIES.get(module).copied().or_else(|| is_passed_on().then_some(Library::Triton));
    Some((library?, name))
}

pub(crate) fn dtype(library: Option<Library>, name: &str) -> Option<Width> {
    static NAMES: Lookup<Width> = LazyLock::new(|| by_name(&[DTYPES]));
    match (library, name) {
        (Some(Library::Torch), "int") => Some(Signed(32)),
        (Some(Library::Torch), "float") => Some(Float(32)),
        // Polars writes `UInt16`.
        (Some(Library::Arrow), _) if name.starts_with(char::is_uppercase) => dtype_of_text(name),
        (Some(Library::NumPy), _) if name.ends_with("Dtype") => {
            dtype_of_text(name.trim_end_matches("Dtype"))
        }
        _ => NAMES.get(name).copied(),
    }
}

/// A dtype that is written as a string: `"<u2"`, `"H"`, and pandas' `"UInt16"` or `"uint16[pyarrow]"`.
pub(crate) fn dtype_of_text(text: &str) -> Option<Width> {
    let name = text.trim_start_matches(['<', '>', '=', '|']).trim_end_matches("[pyarrow]");
    match name.as_bytes() {
        [code] => super::struct_format::type_code(char::from(*code), true),
        [_, _] => dtype(None, name),
        _ => dtype(None, &name.to_ascii_lowercase()),
    }
}

/// Whether it names a dtype that has no `Width`.
pub(crate) fn is_other_dtype(path: &str) -> bool {
    let name = library_member(path).map_or(path, |(_, name)| name);
    ["bool", "complex", "cfloat", "cdouble", "float8", "float4"]
        .iter()
        .any(|it| name.starts_with(it))
}

/// Whether a file uses the library itself, and not one that is listed as it.
pub(crate) fn is_named_in(library: Library, text: &str) -> bool {
    match library {
        Library::TensorFlow => text.contains("tensorflow"),
        Library::Arrow => text.contains("pyarrow"),
        _ => true,
    }
}

/// The width as the language spells it.
pub(crate) fn spell(language: Language, library: Option<Library>, width: Width) -> String {
    match (language, width) {
        (Language::Rust, Signed(bits)) => format!("i{bits}"),
        (Language::Rust, Unsigned(bits)) => format!("u{bits}"),
        (Language::Rust, Float(bits)) => format!("f{bits}"),
        (Language::Cpp, Signed(32)) => "int".into(),
        (Language::Cpp, Signed(_) | Unsigned(_)) => format!("{}_t", width.dtype_name()),
        (Language::Cpp, Float(32)) => "float".into(),
        (Language::Python, _) => {
            let prefix = match library {
                Some(Library::Torch) => "torch.",
                Some(Library::NumPy) => "np.",
                Some(Library::Jax) => "jnp.",
                Some(Library::TensorFlow) => "tf.",
                Some(Library::Arrow) => "pa.",
                Some(Library::Triton) => "tl.",
                Some(Library::Standard) | None => "",
            };
            format!("{prefix}{}", width.dtype_name())
        }
        _ => width.dtype_name(),
    }
}
