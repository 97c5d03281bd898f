//! What GPU code is given: built-in ids, Triton's functions, and the ways to launch.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Table, by_name, words};
use crate::domain::Measure;

type Lookup<T> = LazyLock<FxHashMap<&'static str, T>>;

/// The most blocks on a grid's y or z axis.
pub(crate) const GRID_LIMIT: i128 = 65_535;
/// The most threads in a block.
pub(crate) const BLOCK_LIMIT: i128 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    BlockId,
    ThreadId,
    BlockSize,
    GridSize,
    /// The block's id times its size, plus the thread's id.
    GlobalId,
}

const BUILTINS: Table<Builtin> = &[
    ("blockIdx hipBlockIdx CUBE_POS", Builtin::BlockId),
    ("threadIdx hipThreadIdx UNIT_POS", Builtin::ThreadId),
    ("blockDim hipBlockDim CUBE_DIM", Builtin::BlockSize),
    ("gridDim hipGridDim CUBE_COUNT", Builtin::GridSize),
    ("ABSOLUTE_POS", Builtin::GlobalId),
];

/// The built-in, with the axis of `hipBlockIdx_y` or `CUBE_POS_Y`.
pub(crate) fn builtin(name: &str) -> Option<(Builtin, Option<usize>)> {
    static NAMES: Lookup<Builtin> = LazyLock::new(|| by_name(&[BUILTINS]));
    let suffixed = name.rsplit_once('_').and_then(|(head, axis)| Some((head, grid_axis(axis)?)));
    let (name, axis) = suffixed.map_or((name, None), |(head, axis)| (head, Some(axis)));
    Some((*NAMES.get(name)?, axis))
}

pub(crate) fn grid_axis(name: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|axis| axis.eq_ignore_ascii_case(name))
}

/// What a function of `triton.language` does. A method is the function with its receiver first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    ProgramId,
    ProgramCount,
    Range,
    /// Returns what is at the address.
    Load,
    Store,
    /// Takes a base address, and widens its own strides.
    BlockPointer,
    /// Returns its first argument, as far as offsets go.
    Same,
    Minimum,
    Maximum,
    DivideUp,
}

const INTRINSICS: Table<Intrinsic> = &[
    ("program_id", Intrinsic::ProgramId),
    ("num_programs", Intrinsic::ProgramCount),
    ("range static_range", Intrinsic::Range),
    (
        "load atomic_add atomic_max atomic_min atomic_cas atomic_xchg atomic_and atomic_or atomic_xor",
        Intrinsic::Load,
    ),
    ("store", Intrinsic::Store),
    ("make_block_ptr make_tensor_descriptor", Intrinsic::BlockPointer),
    (
        "multiple_of max_contiguous max_constancy broadcast_to expand_dims trans constexpr view",
        Intrinsic::Same,
    ),
    ("minimum", Intrinsic::Minimum),
    ("maximum", Intrinsic::Maximum),
    ("cdiv", Intrinsic::DivideUp),
];

pub(crate) fn intrinsic(name: &str) -> Option<Intrinsic> {
    static NAMES: Lookup<Intrinsic> = LazyLock::new(|| by_name(&[INTRINSICS]));
    NAMES.get(name).copied()
}

/// Where a call that launches has its grid. The kernel is its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Launcher {
    /// The grid and the block follow it, and the kernel's own arguments start here, if they are in sight.
    Dim3(Option<usize>),
    /// The grid's three extents follow it.
    Extents,
}

const LAUNCHERS: Table<Launcher> = &[
    ("hipLaunchKernelGGL", Launcher::Dim3(Some(5))),
    (
        "cudaLaunchKernel cudaLaunchCooperativeKernel hipLaunchKernel hipLaunchCooperativeKernel",
        Launcher::Dim3(None),
    ),
    ("cuLaunchKernel cuLaunchCooperativeKernel hipModuleLaunchKernel", Launcher::Extents),
];

pub(crate) fn launcher(name: &str) -> Option<Launcher> {
    static NAMES: Lookup<Launcher> = LazyLock::new(|| by_name(&[LAUNCHERS]));
    NAMES.get(name).copied()
}

pub(crate) fn is_hip(path: &std::path::Path, text: &str) -> bool {
    path.extension().is_some_and(|it| it == "hip") || text.contains("hipLaunch")
}

/// Fields of launch configurations that hold the grid.
pub(crate) const GRID_FIELDS: &[&str] = &["gridDim", "grid_dim"];
/// Calls that make a grid of their three arguments, and hand it to a launch.
pub(crate) const GRID_MAKERS: &[&str] =
    &["CubeCount.Static", "CubeCount.new_3d", "CubeCount.new_2d"];

/// Only code that runs on a device can name it.
pub(crate) fn is_thread_id(name: &str) -> bool {
    matches!(name, "threadIdx" | "blockIdx" | "hipThreadIdx_x" | "hipBlockIdx_x")
}

/// CUDA's `float4`, `__half2` and `__nv_bfloat162`, and a project's `VecType`.
pub(crate) fn is_vector_type(name: &str) -> bool {
    let is_element = |it| matches!(it, "half" | "bfloat16" | "float" | "double" | "int" | "uint");
    let element = name.trim_start_matches('_').trim_start_matches("nv_").strip_suffix(['2', '4']);
    element.is_some_and(is_element) || words::mentions(name, "vec")
}

/// What makes shared memory or registers in cubecl.
pub(crate) const SMALL_BUFFERS: &[&str] = &["SharedMemory.", "Shared.", "Array."];

/// Whether a tensor is named only as an input, an output or a gradient: `x`, `dY_ptr`, `grad_out`.
pub(crate) fn names_activations(tensor: &str) -> bool {
    const WORDS: &str = "in inp input inputs out output outputs src dst dest hidden residual res act \
        query key value gate up grad grads vals data ptr ptrs pointer base row dout dinput dresidual \
        dinp qkv activations logits recv send vec tgt target tensor matrix dense routed local fp bf";
    let is_letter =
        |word: &str| word.len() == 1 || (word.len() == 2 && word.starts_with(['d', 'D']));
    let is_plain = |word| is_letter(word) || words::mentions(word, WORDS);
    // Weights, such as a product's `B`, have no rows of tokens, and a state-space model's `dt` has one number for each head.
    // A row of fp4 is packed to half its width.
    words::split(tensor).all(is_plain)
        && !words::mentions(tensor, "w dw b dt")
        && !tensor.contains("fp4")
}

pub(crate) fn names_logits(tensor: &str) -> bool {
    words::mentions(tensor, "logit logits dlogits probs")
}

/// What a tensor that is not of the model's width holds for each token, by its name.
pub(crate) fn axes_per_token(tensor: &str) -> Option<&'static [Measure]> {
    let last = words::split(tensor).rfind(|word| !words::mentions(word, "ptr ptrs base"))?;
    let is = |names| words::mentions(last, names);
    match () {
        _ if is("tokens positions pos") => Some(&[]),
        _ if is("lse delta") => Some(&[Measure::Heads]),
        _ if is("attn qk") => Some(&[Measure::Heads, Measure::Sequence]),
        _ => None,
    }
}

/// The same, for the tensor in a stride's name, whose last letter may be the axis: `stride_deltab`.
pub(crate) fn axes_of_stride(stride: &str) -> Option<&'static [Measure]> {
    let stems = words::split(stride).flat_map(|word| [word, &word[..word.len() - 1]]);
    stems.filter_map(axes_per_token).find(|axes| *axes == [Measure::Heads])
}

/// Kernel languages within Python that are not read: the module, the name, and whether a kernel has
/// a decorator from that module. Without one, the import is the only sign.
const UNREAD_LANGUAGES: &[(&str, &str, bool)] = &[
    ("cutlass.cute", "CuTe DSL", true),
    ("cuda.tile", "cuTile", true),
    ("tilelang", "TileLang", true),
    ("flydsl", "FlyDSL", true),
    ("helion", "Helion", true),
    ("numba.cuda", "Numba CUDA", true),
    ("jax.experimental.pallas", "Pallas", false),
];

/// The language that a decorator, or else an import, with this path stands for.
pub(crate) fn unread_language(path: &str, is_decorator: bool) -> Option<&'static str> {
    let is_in =
        |module| path.strip_prefix(module).is_some_and(|it| it.is_empty() || it.starts_with('.'));
    UNREAD_LANGUAGES.iter().find(|row| row.2 == is_decorator && is_in(row.0)).map(|row| row.1)
}
