//! What the functions and methods of standard libraries, CUDA, ATen and serializers do.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::last_segment;
use super::{Table, by_name};
use crate::Language;
use crate::analysis::Quantity;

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
    /// Returns this quantity, whatever its operands.
    Measures(Quantity),
    SizeOf,
    Min,
    Max,
    Clamp,
    /// Divides, rounding either way.
    Divide,
    RoundUp,
    /// Checked, saturating or deliberately wrapping arithmetic.
    CheckedArithmetic,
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
    /// Combines the elements into one of the same type.
    Reduce,
    /// `accumulate(first, last, start)`.
    Accumulate,
    AtomicAdd,
    AtomicStore,
    /// Calls a closure on each element, and yields its results.
    Map,
    /// Calls a closure on each element, and returns the collection.
    Inspect,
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
    /// Takes a size in elements.
    TakesLength,
    /// Returns bytes.
    Encodes,
    /// Returns token ids if its receiver is a tokenizer, and the bytes of a text if not.
    Tokenizes,
    /// Writes a number as its bytes.
    WritesRaw,
    /// `value.to_bytes(length)`.
    ToBytes,
    Pack,
    Unpack,
    /// `struct.Struct(format)`.
    CompileFormat,
    /// A Python int.
    PlainInt,
    /// `array.array(code, items)`, `multiprocessing.Value(code, start)`.
    TypeCoded,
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
    /// `torch.save`, safetensors and distributed checkpoints.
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

const RUST_METHODS: Table<Behaviour> = &[
    (
        "clone copied cloned unwrap expect unwrap_or unwrap_or_default unwrap_or_else ok ok_or ok_or_else map_err context \
      with_context as_ref as_mut as_slice as_mut_slice as_deref borrow borrow_mut deref to_vec to_owned iter iter_mut \
      into_iter par_iter par_iter_mut into_par_iter par_bridge rev collect chain skip step_by peekable or_insert \
      or_default or_insert_with lock into_inner abs",
        Same,
    ),
    ("take drain", Part),
    (
        "get get_mut get_unchecked get_unchecked_mut first last next pop pop_front remove load",
        Element,
    ),
    ("len", Length),
    (
        "numel elem_count num_elements num_elems element_count nelements",
        Measures(Quantity::Elements),
    ),
    ("nbytes stream_position stream_len seek offset_from", Measures(Quantity::Bytes)),
    ("rank ndim num_dims leading_zeros trailing_zeros count_ones ilog2", Measures(Quantity::Small)),
    ("min", Min),
    ("max", Max),
    ("clamp", Clamp),
    ("div_ceil div_euclid", Divide),
    ("next_multiple_of next_power_of_two", RoundUp),
    (
        "checked_add checked_sub checked_mul saturating_add saturating_sub saturating_mul wrapping_add wrapping_sub \
      wrapping_mul overflowing_add overflowing_mul abs_diff",
        CheckedArithmetic,
    ),
    ("try_into", CheckedConversion),
    ("into", Into),
    ("sum", Sum),
    ("product", Product),
    ("fold", Fold),
    ("reduce try_reduce", Reduce),
    ("fetch_add", AtomicAdd),
    ("store", AtomicStore),
    ("map filter_map and_then", Map),
    ("for_each try_for_each filter inspect and_modify take_while retain", Inspect),
    ("enumerate", Enumerate),
    ("zip", Zip),
    ("values values_mut into_values", Values),
    ("entry", Entry),
    ("windows chunks chunks_exact chunks_mut", Windows),
    ("push push_back", Push),
    ("extend extend_from_slice", Extend),
    ("reserve reserve_exact resize set_len", TakesLength),
    ("as_bytes into_bytes encode_to_vec", Encodes),
    ("get_ids token_to_id", Tokenizes),
    ("to_le_bytes to_be_bytes to_ne_bytes", WritesRaw),
];

/// By their last two segments, or their last.
const RUST_FUNCTIONS: Table<Behaviour> = &[
    (
        "Some Ok Box.new Rc.new Arc.new Arc.clone Mutex.new RwLock.new Cell.new RefCell.new mem.take",
        Same,
    ),
    ("size_of align_of", SizeOf),
    ("size_of_val", Measures(Quantity::Bytes)),
    ("min", Min),
    ("max", Max),
    ("try_from", CheckedConversion),
    ("process.exit process.abort", Exit),
    (
        "Vec.new HashMap.new BTreeMap.new AHashMap.new HashMap.default FxHashMap.default HashMap.with_capacity \
      AHashMap.with_capacity Default.default",
        Fresh,
    ),
    ("Vec.with_capacity", TakesLength),
    ("Layout.from_size_align", TakesBytes),
    ("fs.read bincode.serialize serde_json.to_vec", Encodes),
    ("Atomic.new", NewAtomic),
];

const CPP_METHODS: Table<Behaviour> = &[
    ("contiguous clone value get begin cbegin end cend data flatten view reshape", Same),
    ("at front back load", Element),
    ("size length", Length),
    ("numel NumElements num_elements", Measures(Quantity::Elements)),
    ("nbytes tellg tellp ByteSizeLong TotalBytes", Measures(Quantity::Bytes)),
    ("stride dim_size", Measures(Quantity::Dimension)),
    ("dim ndimension get_device", Measures(Quantity::Small)),
    ("element_size itemsize", SizeOf),
    ("fetch_add", AtomicAdd),
    ("store", AtomicStore),
    ("push_back emplace_back", Push),
    ("reserve resize", TakesLength),
    ("data_ptr mutable_data_ptr const_data_ptr", DataPointer),
];

const CPP_FUNCTIONS: Table<Behaviour> = &[
    ("std.move std.forward std.abs __ldg likely unlikely", Same),
    ("ftell ftello lseek file_size ggml_nbytes", Measures(Quantity::Bytes)),
    ("ggml_nelements", Measures(Quantity::Elements)),
    ("strlen", Measures(Quantity::Dimension)),
    ("min MIN", Min),
    ("max MAX", Max),
    ("clamp", Clamp),
    ("ceil_div div_up divUp div_round_up cdiv CEIL_DIV DIVUP", Divide),
    ("round_up roundUp align_up alignUp ROUND_UP", RoundUp),
    ("narrow checked_cast numeric_cast checked_convert safe_downcast", CheckedConversion),
    (
        "assert TORCH_CHECK TORCH_CHECK_VALUE TORCH_INTERNAL_ASSERT AT_ASSERT AT_ASSERTM CHECK DCHECK CUDA_KERNEL_ASSERT \
      CAFFE_ENFORCE ORT_ENFORCE GGML_ASSERT ASSERT",
        Assert,
    ),
    (
        "CHECK_LE CHECK_LT DCHECK_LE DCHECK_LT TORCH_CHECK_LE TORCH_CHECK_LT CAFFE_ENFORCE_LE CAFFE_ENFORCE_LT",
        AssertAtMost,
    ),
    ("exit abort terminate __trap AT_ERROR", Exit),
    ("std.accumulate std.reduce", Accumulate),
    (
        "atomicAdd atomicAdd_system gpuAtomicAdd atomic_fetch_add __sync_fetch_and_add __atomic_fetch_add",
        AtomicAdd,
    ),
    (
        "malloc calloc realloc aligned_alloc memcpy memmove memset mmap fseek fread pread cudaMalloc cudaMallocHost \
      cudaMallocManaged cudaMallocAsync cudaHostAlloc cudaMemcpy cudaMemcpyAsync cudaMemset cudaMemsetAsync hipMalloc \
      hipMemcpy hipMemcpyAsync hipMemset hipMemsetAsync",
        TakesBytes,
    ),
    ("fwrite htonl htons htole32 htobe32", WritesRaw),
];

pub(super) const PYTHON_METHODS: Table<Behaviour> = &[
    ("get pop", Element),
    ("numel nelement count_nonzero", Measures(Quantity::Elements)),
    ("nbytes tell", Measures(Quantity::Bytes)),
    ("size stride", Measures(Quantity::Dimension)),
    ("dim ndimension bit_length", Measures(Quantity::Small)),
    ("element_size", SizeOf),
    ("items", Items),
    ("values", Values),
    ("append add put", Push),
    ("extend update", Extend),
    ("read getvalue getbuffer SerializeToString", Encodes),
    ("encode encode_ordinary tokenize text_to_ids convert_tokens_to_ids encode_as_ids", Tokenizes),
    ("tobytes tofile", WritesRaw),
    ("to_bytes", ToBytes),
    ("item tolist", PlainInt),
    ("pack", Pack),
    ("unpack unpack_from", Unpack),
    ("format", Same),
];

pub(super) const PYTHON_FUNCTIONS: Table<Behaviour> = &[
    ("list tuple sorted reversed iter abs copy.copy copy.deepcopy tqdm.tqdm tqdm.auto.tqdm", Same),
    ("next", Element),
    ("len", Length),
    (
        "os.path.getsize sys.getsizeof torch.cuda.memory_allocated torch.cuda.max_memory_allocated \
      torch.cuda.memory_reserved torch.cuda.max_memory_reserved torch.cuda.mem_get_info",
        Measures(Quantity::Bytes),
    ),
    ("torch.numel torch.count_nonzero numpy.count_nonzero", Measures(Quantity::Elements)),
    ("struct.calcsize ctypes.sizeof", SizeOf),
    ("min", Min),
    ("max", Max),
    ("triton.cdiv", Divide),
    ("sys.exit exit", Exit),
    ("torch._assert torch._check", Assert),
    ("sum", Sum),
    ("math.prod", Product),
    ("map", Map),
    ("enumerate", Enumerate),
    ("zip", Zip),
    ("range", Range),
    ("bytes bytearray zlib.compress gzip.compress msgpack.packb", Encodes),
    ("int", PlainInt),
    ("struct.pack", Pack),
    ("struct.unpack struct.unpack_from", Unpack),
    ("struct.Struct", CompileFormat),
    (
        "array.array multiprocessing.Value multiprocessing.RawValue multiprocessing.Array multiprocessing.RawArray \
      torch.multiprocessing.Value",
        TypeCoded,
    ),
    (
        "pickle.dumps pickle.dump cloudpickle.dumps cloudpickle.dump dill.dumps dill.dump",
        Serializes(Serializer::Pickle),
    ),
    (
        "torch.distributed.broadcast_object_list torch.distributed.all_gather_object torch.distributed.gather_object \
      torch.distributed.scatter_object_list torch.distributed.send_object_list",
        Serializes(Serializer::ObjectCollective),
    ),
    (
        "torch.distributed.all_reduce torch.distributed.broadcast torch.distributed.all_gather torch.distributed.reduce \
      torch.distributed.all_gather_into_tensor",
        Serializes(Serializer::TensorCollective),
    ),
    ("torch.onnx.export", Serializes(Serializer::TorchScriptOnnx)),
    (
        "torch.save safetensors.torch.save safetensors.torch.save_file torch.distributed.checkpoint.save",
        Serializes(Serializer::Checkpoint),
    ),
];

/// Methods whose result is saved in checkpoints.
pub(crate) const STATE_METHODS: &[&str] = &["state_dict", "__getstate__", "get_extra_state"];
/// Methods that make their second argument an attribute, named by the first, and part of the state.
pub(crate) const STATE_REGISTRARS: &[&str] = &["register_buffer", "add_state"];
/// Calls that yield every parameter of a model.
pub(crate) const PARAMETER_LISTS: &[&str] =
    &["parameters", "named_parameters", "tree_leaves", "leaves"];
/// Derives and attributes of a record that is written to a file or message.
pub(crate) const SERIALIZED_RECORDS: &[&str] =
    &["Serialize", "Deserialize", "Message", "Encode", "BorshSerialize", "Archive"];

type Lookup = LazyLock<[FxHashMap<&'static str, Behaviour>; 3]>;

pub(crate) fn method(language: Language, name: &str) -> Option<Behaviour> {
    static METHODS: Lookup = LazyLock::new(|| {
        [RUST_METHODS, PYTHON_METHODS, CPP_METHODS].map(|table| by_name(&[table]))
    });
    METHODS[language as usize].get(name).copied()
}

/// `path` has its import alias expanded.
pub(crate) fn function(language: Language, path: &str) -> Option<Behaviour> {
    static FUNCTIONS: Lookup = LazyLock::new(|| {
        [RUST_FUNCTIONS, PYTHON_FUNCTIONS, CPP_FUNCTIONS].map(|table| by_name(&[table]))
    });
    let table = &FUNCTIONS[language as usize];
    if language == Language::Python {
        return table.get(path).copied();
    }
    let last_two = path.rmatch_indices('.').nth(1).map_or(path, |(at, _)| &path[at + 1..]);
    table.get(last_two).or_else(|| table.get(last_segment(path))).copied()
}
