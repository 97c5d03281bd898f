//! The failures that `widthlint triage` recognises. A rule lists those that it can cause.

use widthlint_linter::report::Signature;

pub(crate) const RUST_ADDITION: Signature = Signature {
    title: "Rust panicked on an addition that overflowed",
    patterns: &["attempt to add with overflow"],
    meaning: "A total or a counter outgrew its integer type. A build without overflow checks wraps \
              at the same place, silently.",
    other_causes: "A hash or a random number generator that is meant to wrap.",
    next_step: "Widen the type on the line that panicked. RUST_BACKTRACE=1 shows its callers.",
    surfaces_late: false,
};

pub(crate) const RUST_PRODUCT: Signature = Signature {
    title: "Rust panicked on a product that overflowed",
    patterns: &["attempt to (multiply|shift left) with overflow"],
    meaning: "Sizes were multiplied in a type that holds each of them, but not their product.",
    other_causes: "A hash that is meant to wrap, or a shift by the type's width or more.",
    next_step: "Widen a factor before multiplying: widening the result is too late.",
    surfaces_late: false,
};

pub(crate) const RUST_SUBTRACTION: Signature = Signature {
    title: "Rust panicked on a subtraction that went below zero",
    patterns: &["attempt to (subtract|negate) with overflow"],
    meaning: "An unsigned size was reduced by a larger one, perhaps after one of them had wrapped \
              or been truncated.",
    other_causes: "An empty collection, as in `len() - 1`, or something released twice.",
    next_step: "Print both operands. Use `checked_sub` if either may be the larger.",
    surfaces_late: false,
};

pub(crate) const RUST_INDEX: Signature = Signature {
    title: "Rust panicked on an index into a huge slice, or on a huge index",
    patterns: &[
        r"range (start|end) index (\d{10,} out of range|\d+ out of range for slice of length \d{10})",
        r"slice index starts at \d{10,} but ends at",
        r"index out of bounds: the len is (\d{10}|\d+ but the index is \d{10})",
    ],
    meaning: "An offset wrapped. One near 2^64 was a negative 32-bit number before it became a usize.",
    other_causes: "A length read from damaged data, or a subtraction that went below zero.",
    next_step: "Follow the index back to its last cast or product, and keep it in usize throughout.",
    surfaces_late: false,
};

pub(crate) const SANITIZED_OVERFLOW: Signature = Signature {
    title: "a sanitizer saw C++ arithmetic overflow",
    patterns: &["runtime error: (un)?signed integer overflow: "],
    meaning: "A sum or a product outgrew its type. Without the sanitizer it goes on with a wrong value.",
    other_causes: "A hash or a random number generator that is meant to wrap.",
    next_step: "Widen an operand on the line that it names: widening the result is too late.",
    surfaces_late: false,
};

pub(crate) const HUGE_INDEX: Signature = Signature {
    title: "NumPy or torch refused a huge index",
    patterns: &[r"index (-\d{9,}|\d{10,}) is out of bounds for (axis|dimension)"],
    meaning: "An offset wrapped: past 2^31 an int32 turns negative, and below zero a uint32 turns huge.",
    other_causes: "An index read from damaged or uninitialised data.",
    next_step: "Follow the index back to its last product or sum, and compute that in int64.",
    surfaces_late: false,
};

pub(crate) const IMPOSSIBLE_SIZE: Signature = Signature {
    title: "a tensor or a buffer was asked for with a negative or an absurd size",
    patterns: &[
        "Trying to create tensor with negative dimension",
        "Dimension size must be non-negative",
        r"invalid shape dimension -\d+",
        "negative dimensions are not allowed",
        "Storage size calculation overflowed",
        "numel: integer multiplication overflow",
        "seems to have been called with negative number",
        "Maximum allowed dimension exceeded|ValueError: array is too big",
        // From a petabyte up. Less may only be more than the machine has.
        r"Unable to allocate [\d.]+ [PE]iB",
        r"(memory allocation of|you tried to allocate) \d{16,} bytes",
        "std::(length_error|bad_array_new_length)",
        r"cannot create std::vector larger than max_size\(\)",
        r"^\s*capacity overflow|panicked at 'capacity overflow",
    ],
    meaning: "A size from 2^31 up turns negative in a 32-bit int, and that turns into almost 2^64 as a \
              size_t or a usize.",
    other_causes: "A small negative size is more often a wrong difference, such as a padding or a window \
                   that exceeds its input.",
    next_step: "Print the size. If adding 2^32 to it gives what you expected, widen it where it is computed.",
    surfaces_late: false,
};

pub(crate) const TORCH_CONVERSION: Signature = Signature {
    title: "torch refused a number that does not fit a tensor's dtype",
    patterns: &[
        r"cannot be converted to type (u?int\d*(_t)?|short|unsigned \w+) without overflow",
        "Overflow when unpacking long",
    ],
    meaning: "A count, size or id passed the limit of its dtype. In a long run this is often a \
              sample or token counter, at the moment that it is saved in a checkpoint.",
    other_causes: "A NaN, an infinity or a garbage value from an earlier fault.",
    next_step: "Use torch.int64. Not torch.uint64, which pickle and collectives refuse.",
    surfaces_late: false,
};

pub(crate) const UNSIGNED_TENSOR: Signature = Signature {
    title: "an unsigned tensor could not be saved, loaded or sent",
    patterns: &[
        "UntypedStorage'? has no attribute '?dtype",
        r"dtype torch\.uint(16|32|64) is not recognized",
        r"KeyError: torch\.uint(16|32|64)",
        r"can't convert np\.ndarray of type numpy\.uint(16|32|64)",
        "RuntimeError: Invalid scalar type",
        r"not supported for NCCL process group: UInt(16|32|64)",
        r"ScalarType UInt(16|32|64) is an unexpected tensor scalar type",
    ],
    meaning: "A torch.uint16, uint32 or uint64 tensor went through pickle, a collective, ONNX \
              export or a checkpoint. The sender may succeed, so the rank that failed may not be the one \
              that made the tensor.",
    other_causes: "Other recent dtypes, such as float8, fail in the same way.",
    next_step: "Make the tensor torch.int64, or send `.item()` or `.tolist()` instead.",
    surfaces_late: false,
};

pub(crate) const REFUSED_INTEGER: Signature = Signature {
    title: "a serializer refused an integer",
    patterns: &[
        r"Object of type u?int\d+ is not JSON serializable",
        r"Type is not JSON serializable: numpy\.u?int\d+",
        r"can not serialize 'numpy\.u?int\d+' object",
        r"cannot encode object: .*numpy\.u?int\d+",
        "MongoDB can only handle up to 8-byte ints",
        "too large to convert to SQLite INTEGER",
    ],
    meaning: "JSON, MessagePack and BSON take no NumPy integer. BSON and SQLite hold signed 64-bit \
              integers, so they refuse half of all 64-bit hashes and seeds.",
    other_causes: "Signed NumPy integers are refused too, whatever their size.",
    next_step: "Pass `int(x)`. Store a full 64-bit value as text or bytes.",
    surfaces_late: false,
};

pub(crate) const NUMPY_OVERFLOW: Signature = Signature {
    title: "a number did not fit a NumPy or JAX integer",
    patterns: &[
        r"Python integer -?\d+ out of bounds for u?int\d+",
        "Python int too large to convert to C long",
        r"Python int -?\d+ too large to convert to u?int\d+",
        "conversion of out-of-bound Python integers",
        r"overflow encountered in (scalar (add|subtract|multiply|negative)|u?(long|int|short|byte)_scalars)",
        "could not cast 'same_value'",
        "An overflow was encountered while parsing an argument to a jitted computation",
    ],
    meaning: "A total, product or id passed its dtype's limit, or a negative number met an unsigned \
              dtype. After a mere warning the run went on with a wrapped value.",
    other_causes: "Floats that overflow to infinity give the same warning.",
    next_step: "Use int64 (JAX needs x64 for that), or `int(x)` before the arithmetic. \
                `python -W error::RuntimeWarning` turns the warning into a traceback.",
    surfaces_late: false,
};

pub(crate) const JAX_WITHOUT_X64: Signature = Signature {
    title: "JAX gave 32 bits where 64 were asked for",
    patterns: &[r"requested dtype .*int64.* will be truncated to dtype u?int32"],
    meaning: "Without x64, JAX's int64 is int32, which wraps past 2^31.",
    other_causes: "The warning is harmless if the values stay small.",
    next_step: "Enable `jax_enable_x64`, or keep the count in a Python int outside the jitted code.",
    surfaces_late: false,
};

pub(crate) const PACKED_FIELD: Signature = Signature {
    title: "a number did not fit a packed field",
    patterns: &[
        r"format requires .* <= number <= ",
        r"struct\.error: (argument out of range|int too large to convert)",
        "OverflowError: int too big to convert",
        r"OverflowError: (un)?signed \w+( integer)? is (greater than maximum|less than minimum)",
        "can't convert negative (int|value) to unsigned",
    ],
    meaning: "`struct`, `to_bytes` or `array` was given a length, offset or id past its field's \
              limit, which is 4 GiB for four unsigned bytes.",
    other_causes: "A negative value, or arguments in the wrong order.",
    next_step: "Widen the field in a new version of the format, or split the data below the limit.",
    surfaces_late: false,
};

pub(crate) const ARROW_OVERFLOW: Signature = Signature {
    title: "an Arrow array passed a 32-bit limit",
    patterns: &[
        "offset overflow",
        "array cannot contain more than",
        "ArrowCapacityError",
        "ArrowInvalid: overflow",
        r"Integer value -?\d+ not in range",
        "too large to fit in C integer type",
        "input array too large",
    ],
    meaning: "A value did not fit an int32 column, or one array passed 2 GiB of strings or 2^31 list \
              elements, which its 32-bit offsets cannot address.",
    other_causes: "Plain `string`, `binary` and `list` columns have this limit without any narrow type in \
                   your code, and `take` or `combine_chunks` can reach it.",
    next_step: "Use int64, `large_string`, `large_binary` or `large_list`, or write smaller batches.",
    surfaces_late: false,
};

pub(crate) const DEVICE_ASSERT: Signature = Signature {
    title: "an assertion failed in a GPU kernel",
    patterns: &[
        "[Dd]evice-side assert(ion `| triggered)",
        r"thread: \[\d+,\d+,\d+\] Assertion",
        "cudaErrorAssert|CUDA_ERROR_ASSERT|hipErrorAssert",
        r"HSA_STATUS_ERROR_EXCEPTION\b",
    ],
    meaning: "An index was out of range. An id that wrapped in a narrow type, or a -100 stored in an \
              unsigned one, ends like this.",
    other_causes: "More often a label is not below the number of classes, the tokenizer has more tokens than \
                   the embedding has rows, or a sequence is longer than the position table.",
    next_step: "Run again with CUDA_LAUNCH_BLOCKING=1 (HIP_LAUNCH_BLOCKING=1 on AMD). That mends \
                nothing, but the traceback will name the call: print the least and greatest index \
                that goes into it.",
    surfaces_late: true,
};

pub(crate) const ILLEGAL_ACCESS: Signature = Signature {
    title: "a GPU kernel touched memory that is not its own",
    patterns: &[
        "an illegal memory access",
        "cudaErrorIllegalAddress|CUDA_ERROR_ILLEGAL_ADDRESS|hipErrorIllegalAddress",
        "Memory access fault by GPU",
        "Invalid __global__ (read|write) of size",
    ],
    meaning: "If it began when a batch, sequence or vocabulary grew, an offset computed in 32 bits \
              has probably wrapped: look for a tensor of 2^31 elements or more.",
    other_causes: "At small sizes: a missing mask or bounds check, a tensor on another device, or memory that \
                   was freed while a stream still used it.",
    next_step: "Run again with CUDA_LAUNCH_BLOCKING=1 (HIP_LAUNCH_BLOCKING=1 on AMD), or under \
                compute-sanitizer. That mends nothing, but names the kernel.",
    surfaces_late: true,
};

pub(crate) const INVALID_LAUNCH: Signature = Signature {
    title: "a GPU kernel could not be launched",
    patterns: &[
        "invalid configuration argument",
        "(cuda|hip)ErrorInvalidConfiguration",
        r"Triton Error \[(CUDA|HIP)\]:.*invalid argument",
        "LaunchKernel failed: invalid argument",
        "(CUDA|HIP) error: invalid argument",
    ],
    meaning: "A grid's y and z axes hold 65,535 blocks at most, so a count of tokens or rows there \
              fails once the batch is large. A grid size that wrapped fails too.",
    other_causes: "An empty tensor, which gives a grid of zero; more than 1,024 threads in a block; too much \
                   shared memory. `invalid argument` also comes from calls that launch nothing.",
    next_step: "Print the grid and the block. Put the large count on the x axis.",
    surfaces_late: true,
};

pub(crate) const COLLECTIVE_TIMEOUT: Signature = Signature {
    title: "a collective timed out",
    patterns: &[
        "Watchdog caught collective operation timeout",
        "watchdog got stuck for",
        r"Timed out waiting \d+ms for (recv|send) operation",
    ],
    meaning: "One rank never arrived. It may be waiting on an atomic for ever, in a kernel or on the \
              host, or have failed to pickle an unsigned tensor. The ranks that report the time-out \
              are only waiting for it.",
    other_causes: "More often ranks took different branches, one died or is slow to read its data, or the \
                   network failed.",
    next_step: "Look for an earlier error in every rank's log. While it hangs, run `py-spy dump \
                --native --pid PID` on each rank, and triage the dump that differs.",
    surfaces_late: true,
};

pub(crate) const STACK_DUMP: Signature = Signature {
    title: "a stack dump of a process that seems to hang",
    patterns: &[r"Thread (0x[0-9A-Fa-f]+|\d+) \((active|idle)(\+gil)?\)"],
    meaning: "A thread that is `active` on the same line in every dump is spinning. One that sits in \
              a synchronize or a copy may be waiting for a kernel that spins.",
    other_causes: "A deadlock, a wait for another rank, or work that is merely slow.",
    next_step: "Take a few more dumps with `--native`, and compare them over time and across ranks.",
    surfaces_late: false,
};

pub(crate) const OUT_OF_MEMORY: Signature = Signature {
    title: "a device ran out of memory",
    patterns: &[
        r"(CUDA|HIP|XPU|MPS backend)( error:|\]:)? out of memory",
        r"(torch|cuda)\.OutOfMemoryError",
        "cudaErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY|hipErrorOutOfMemory",
        "(cuda|hip)Malloc failed: out of memory",
        "OutOfDeviceMemory|OUT_OF_DEVICE_MEMORY",
        "RESOURCE_EXHAUSTED: Out of memory",
        r"Allocation \(size=\d+\) would exceed memory",
        "Ran out of memory in memory space",
        "OOM when allocating tensor",
        "(?i)wgpu error: out of memory",
    ],
    meaning: "A budget that counts shared or host memory plans for memory that the card lacks. A byte \
              total that wrapped stops triggering a flush, and a size that wrapped asks for an \
              absurd amount.",
    other_causes: "Far more often the model or the batch is too big, another process holds the card, or \
                   memory is leaked or fragmented.",
    next_step: "Compare the size asked for with the card's. If it is plausible, try a smaller batch.",
    surfaces_late: false,
};
