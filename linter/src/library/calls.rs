//! What the functions and methods of standard libraries, CUDA, ATen and serializers do.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(crate) use super::behaviours::Behaviour;
use super::behaviours::Behaviour::*;
pub use super::behaviours::Serializer;
use super::words::{last_segment, last_two, mentions};
use super::{Table, by_name};
use crate::Language;
use crate::domain::{Measure, Width};
use crate::ir::Name;

const RUST_METHODS: Table<Behaviour> = &[
    (
        "clone copied cloned unwrap expect unwrap_or unwrap_or_default unwrap_or_else ok ok_or ok_or_else map_err context \
      with_context as_ref as_mut as_slice as_mut_slice as_deref borrow borrow_mut deref to_vec to_owned iter iter_mut \
      into_iter par_iter par_iter_mut into_par_iter par_bridge rev collect chain skip step_by peekable or_insert \
      or_default or_insert_with lock into_inner abs unsigned_abs as_ptr as_mut_ptr cast \
      into_boxed_slice flatten sorted",
        Same,
    ),
    ("take drain", Part),
    (
        "get get_mut get_unchecked get_unchecked_mut first last next pop pop_front remove load",
        Element,
    ),
    ("len capacity", Length),
    ("count", Count),
    ("metadata", Stats),
    ("num_rows nrows", Measures(Measure::Length)),
    ("add offset byte_add", Offset),
    ("read write read_to_end read_at write_at copy", Transfers),
    (
        "numel elem_count num_elements num_elems element_count nelements",
        Measures(Measure::Elements),
    ),
    ("nbytes stream_position stream_len get_array_memory_size", Measures(Measure::Bytes)),
    ("seek", Seeks),
    ("rank ndim num_dims", Measures(Measure::Few)),
    ("leading_zeros trailing_zeros count_ones count_zeros ilog2 ilog10", CountsBits),
    ("min", Min),
    ("max", Max),
    ("clamp", Clamp),
    ("div_ceil div_euclid", Divide),
    ("pow isqrt", Power),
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
    ("fold try_fold", Fold),
    ("scan", Scan),
    ("reduce try_reduce", Reduce),
    ("fetch_add", AtomicAdd),
    ("store", AtomicStore),
    ("map filter_map and_then map_while", Map),
    ("flat_map", FlatMap),
    ("for_each try_for_each filter inspect and_modify take_while retain any all find", Inspect),
    ("enumerate", Enumerate),
    ("zip", Zip),
    ("values values_mut into_values", Values),
    ("entry", Entry),
    ("windows chunks chunks_exact chunks_mut", Windows),
    ("push push_back insert", Push),
    ("extend extend_from_slice append push_str write_all", Extend),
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
    ("size_of_val", Measures(Measure::ItemBytes)),
    ("min", Min),
    ("max", Max),
    ("try_from", CheckedConversion),
    ("process.exit process.abort", Exit),
    (
        "Vec.new HashMap.new BTreeMap.new AHashMap.new HashMap.default FxHashMap.default HashMap.with_capacity \
      AHashMap.with_capacity Default.default",
        Fresh,
    ),
    ("Vec.with_capacity from_raw_parts from_raw_parts_mut", TakesLength),
    ("Layout.from_size_align SeekFrom.Start", TakesBytes),
    ("io.copy", Measures(Measure::Bytes)),
    ("fs.metadata", Stats),
    ("fs.read bincode.serialize serde_json.to_vec", Encodes),
    ("Atomic.new", NewAtomic),
    (
        "StringBuilder.new StringBuilder.with_capacity BinaryBuilder.new BinaryBuilder.with_capacity",
        KeepsOffsets(Measure::Bytes),
    ),
    ("ListBuilder.new ListBuilder.with_capacity", KeepsOffsets(Measure::Elements)),
];

const CPP_METHODS: Table<Behaviour> = &[
    ("contiguous clone value get begin cbegin end cend data flatten view reshape", Same),
    ("at front back top load", Element),
    ("length", Length),
    ("size sizes dim_size", Extent),
    ("stride strides", Stride),
    ("numel NumElements num_elements getNumElements", Measures(Measure::Elements)),
    ("nbytes tellg tellp ByteSizeLong TotalBytes", Measures(Measure::Bytes)),
    ("dim ndimension get_device", Measures(Measure::Few)),
    ("element_size itemsize", SizeOf),
    ("fetch_add", AtomicAdd),
    ("store", AtomicStore),
    ("push_back emplace_back", Push),
    ("ParseFromArray SerializeToArray", TakesInts(&[2])),
    ("reserve resize assign seekg seekp", TakesLength),
    ("data_ptr mutable_data_ptr const_data_ptr", DataPointer),
];

const CPP_FUNCTIONS: Table<Behaviour> = &[
    ("std.move std.forward std.abs __shfl __builtin_amdgcn_readfirstlane likely unlikely", Same),
    ("ftell ftello lseek file_size ggml_nbytes", Measures(Measure::Bytes)),
    ("__ldg __ldcs __ldcg __ldca __ldlu __ldcv", Element),
    ("atoi stoi", ParsesInt),
    ("ggml_nelements", Measures(Measure::Elements)),
    ("canUse32BitIndexMath", TestsSize),
    ("dim3", Grid),
    ("strlen", Measures(Measure::Item)),
    ("min MIN", Min),
    ("max MAX", Max),
    ("clamp", Clamp),
    (
        "ceil_div div_up divUp div_round_up cdiv CEIL_DIV DIVUP DIV_UP ceildiv divup div_ceil CeilDiv ceilDiv",
        Divide,
    ),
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
    ("std.accumulate std.reduce thrust.reduce", Accumulate(2)),
    (
        "std.exclusive_scan thrust.exclusive_scan std.inner_product thrust.inner_product",
        Accumulate(3),
    ),
    ("MPI_Bcast MPI_Ibcast MPI_Send MPI_Isend MPI_Ssend MPI_Recv MPI_Irecv", TakesInts(&[1])),
    ("MPI_Reduce MPI_Ireduce MPI_Allreduce MPI_Iallreduce MPI_Scan MPI_Exscan", TakesInts(&[2])),
    (
        "MPI_Gather MPI_Allgather MPI_Iallgather MPI_Scatter MPI_Alltoall MPI_Ialltoall",
        TakesInts(&[1, 4]),
    ),
    ("MPI_Sendrecv", TakesInts(&[1, 6])),
    (
        "atomicAdd atomicAdd_system gpuAtomicAdd atomic_fetch_add __sync_fetch_and_add __atomic_fetch_add",
        AtomicAdd,
    ),
    (
        "malloc realloc aligned_alloc memcpy memmove memset mmap fseek pread cudaMalloc cudaMallocHost \
      cudaMallocManaged cudaMallocAsync cudaHostAlloc cudaMemcpy cudaMemcpyAsync cudaMemset cudaMemsetAsync hipMalloc \
      hipMemcpy hipMemcpyAsync hipMemset hipMemsetAsync",
        TakesBytes,
    ),
    ("calloc fread", TakesLength),
    ("fwrite", WritesRaw),
    ("htonl htole32 htobe32", WritesIn(Width::U32)),
    ("htons htole16 htobe16", WritesIn(Width::Unsigned(16))),
    (
        "LZ4_compress_default LZ4_compress_fast LZ4_compress_HC LZ4_decompress_safe",
        TakesInts(&[2, 3]),
    ),
    (
        "LZ4_compressBound cblas_sdot cblas_saxpy cblas_sscal cblas_scopy cblas_ddot cblas_daxpy cblas_dscal cblas_dcopy",
        TakesInts(&[0]),
    ),
    (
        "cublasSdot cublasSaxpy cublasSscal cublasScopy cublasSnrm2 ArrayInputStream CodedInputStream",
        TakesInts(&[1]),
    ),
];

pub(super) const PYTHON_METHODS: Table<Behaviour> = &[
    ("get pop", Element),
    ("numel nelement count_nonzero", Measures(Measure::Elements)),
    ("nbytes tell", Measures(Measure::Bytes)),
    ("size", Extent),
    ("stride", Stride),
    ("dim ndimension bit_length", Measures(Measure::Few)),
    ("element_size", SizeOf),
    ("parameters named_parameters", Parameters),
    ("items", Items),
    ("values", Values),
    ("append add put", Push),
    ("extend update", Extend),
    ("read getvalue getbuffer SerializeToString", Encodes),
    ("encode encode_ordinary tokenize text_to_ids convert_tokens_to_ids encode_as_ids", Tokenizes),
    ("tobytes tofile", WritesRaw),
    ("to_bytes", ToBytes),
    ("item tolist to_list to_pylist as_py", PlainInt),
    ("pack", Pack(1)),
    ("pack_into", Pack(3)),
    ("unpack unpack_from", Unpack),
    ("format", Same),
    ("Value RawValue Array RawArray", TypeCoded),
];

pub(super) const PYTHON_FUNCTIONS: Table<Behaviour> = &[
    ("list tuple sorted reversed iter abs copy.copy copy.deepcopy tqdm.tqdm tqdm.auto.tqdm", Same),
    ("next", Element),
    ("len", Length),
    (
        "os.path.getsize sys.getsizeof torch.cuda.memory_allocated torch.cuda.max_memory_allocated \
      torch.cuda.memory_reserved torch.cuda.max_memory_reserved torch.cuda.mem_get_info",
        Measures(Measure::Bytes),
    ),
    ("torch.numel torch.count_nonzero numpy.count_nonzero", Measures(Measure::Elements)),
    ("struct.calcsize ctypes.sizeof", SizeOf),
    ("min", Min),
    ("max", Max),
    ("triton.cdiv", Divide),
    (
        "triton.next_power_of_2 math.ceil math.floor round torch.library.wrap_triton torch.library.capture_triton",
        Same,
    ),
    ("sys.exit exit", Exit),
    ("torch._assert torch._check", Assert),
    ("sum", Sum),
    ("itertools.accumulate", RunningSum),
    ("math.prod", Product),
    ("map", Map),
    ("enumerate", Enumerate),
    ("zip", Zip),
    ("jax.tree_util.tree_leaves jax.tree.leaves jax.tree_leaves", Parameters),
    ("range", Range),
    ("bytes bytearray zlib.compress gzip.compress msgpack.packb", Encodes),
    ("int", PlainInt),
    ("pyarrow.string pyarrow.utf8 pyarrow.binary", KeepsOffsets(Measure::Bytes)),
    (
        "scipy.ndimage.label scipy.sparse.csgraph.connected_components skimage.measure.label skimage.morphology.label \
      skimage.segmentation.watershed skimage.segmentation.slic skimage.segmentation.felzenszwalb \
      skimage.segmentation.quickshift",
        NumbersObjects,
    ),
    ("struct.pack", Pack(1)),
    ("struct.pack_into", Pack(3)),
    ("struct.unpack struct.unpack_from", Unpack),
    ("struct.Struct", CompileFormat),
    (
        "array.array multiprocessing.Value multiprocessing.RawValue multiprocessing.Array multiprocessing.RawArray \
      multiprocessing.sharedctypes.Value multiprocessing.sharedctypes.RawValue multiprocessing.sharedctypes.Array \
      multiprocessing.sharedctypes.RawArray torch.multiprocessing.Value torch.multiprocessing.RawValue \
      torch.multiprocessing.Array torch.multiprocessing.RawArray",
        TypeCoded,
    ),
    ("multiprocessing.get_context torch.multiprocessing.get_context", ProcessContext),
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
      torch.distributed.all_gather_into_tensor torch.distributed.gather torch.distributed.scatter \
      torch.distributed.reduce_scatter torch.distributed.reduce_scatter_tensor torch.distributed.all_to_all \
      torch.distributed.all_to_all_single",
        Serializes(Serializer::TensorCollective),
    ),
    ("torch.onnx.export", Serializes(Serializer::TorchScriptOnnx)),
    ("torch.save torch.distributed.checkpoint.save", Serializes(Serializer::Checkpoint)),
];

/// The torch release from which `onnx.export` uses TorchScript only when it is told to.
pub(crate) const ONNX_BY_DYNAMO: (u32, u32) = (2, 9);
/// What may come before the range of an algorithm, to say where it runs.
pub(crate) const EXECUTION_POLICIES: &[&str] =
    &["device", "host", "seq", "par", "par_unseq", "par_nosync", "on", "policy", "exec_policy"];
/// Methods whose result is saved in checkpoints.
pub(crate) const STATE_METHODS: &[&str] = &["state_dict", "__getstate__", "get_extra_state"];
/// Methods that make their second argument an attribute, named by the first, and part of the state.
pub(crate) const STATE_REGISTRARS: &[&str] = &["register_buffer", "add_state"];

/// Whether a record with these derives and attributes is written to a file or a message.
pub(crate) fn is_serialized(attributes: &[Name]) -> bool {
    let writers = ["Serialize", "Deserialize", "Message", "Encode", "BorshSerialize", "Archive"];
    attributes.iter().any(|attribute| writers.contains(&last_segment(attribute)))
}

/// Whether a decorator is known to return its function to the module alone.
pub(crate) fn only_wraps(decorator: &str) -> bool {
    ["no_grad", "inference_mode", "compile", "cache", "lru_cache"]
        .contains(&last_segment(decorator))
}

/// Whether a record of this name is part of a file or a message.
pub(crate) fn is_message(name: &str) -> bool {
    mentions(name, "header msg message proto footer")
}

/// `can_use_32bit_indexing`, `fitsInInt32`: libraries spell this question in many ways.
pub(crate) fn tests_size(name: &str) -> bool {
    (name.contains("32") || name.contains("64")) && mentions(name, "can use fit fits need needs")
}

/// Whether a call of this name looks rows up in an embedding table.
pub(crate) fn embeds(name: &str) -> bool {
    mentions(name, "emb embed embedding embeddings")
}

/// Whether `encode` on a receiver of this name gives token ids.
pub(crate) fn is_tokenizer(name: &str) -> bool {
    mentions(name, "tokenizer tokeniser tok enc sp spm tiktoken")
}

/// Calls that give another value each time, for the same operands.
pub(crate) fn advances(name: &str) -> bool {
    ["next", "pop", "read", "recv", "rand", "gen", "fetch_"]
        .iter()
        .any(|verb| name.starts_with(verb))
}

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
    table.get(last_two(path)).or_else(|| table.get(last_segment(path))).copied()
}
