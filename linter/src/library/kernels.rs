//! What GPU code calls things: built-in ids, intrinsics, and the words for a tensor's axes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::{self, mentions};
use super::{Table, by_name};

type Lookup<T> = LazyLock<FxHashMap<&'static str, T>>;

/// What an index runs over, or a count counts. The larger come later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Axis {
    /// Ranks, taps, splits and the like.
    Few,
    Batch,
    Heads,
    HeadSize,
    Tile,
    /// The blocks along one axis of the grid.
    Blocks,
    Experts,
    Width,
    Pages,
    Sequence,
    Vocabulary,
    Rows,
    Elements,
}

const AXES: Table<Axis> = &[
    (
        "topk top rank ranks world pe peer split splits stage stages warp warps lane lanes vec pack \
         ilp layer layers bits sm sms ratio dstate taps streams bins",
        Axis::Few,
    ),
    ("batch batches bs bsz bidb req request requests seqs", Axis::Batch),
    ("head heads nheads nh hq hk hv hkv bidh group groups ngroups", Axis::Heads),
    ("headdim hdim dhead hd", Axis::HeadSize),
    ("expert experts", Axis::Experts),
    (
        "col cols column columns ncols hidden dim width channel channels feature features feat \
         intermediate inter emb embed embedding dmodel",
        Axis::Width,
    ),
    ("page pages", Axis::Pages),
    ("seq seqlen sequence ctx context time pos position keys queries", Axis::Sequence),
    ("vocab vocabulary classes", Axis::Vocabulary),
    (
        "row rows nrows token tokens tok ntokens slot slots loc bos eos cu samples pixels voxels hw \
         spatial points nodes edges",
        Axis::Rows,
    ),
    ("numel numels nelem nelems nelements elements elems el xnumel", Axis::Elements),
];

const TILE_WORDS: &str = "block xblock yblock rblock blk tile chunk threads thread cta";
/// A count of pieces of an axis, whose size is unknown.
const PIECE_WORDS: &str = "blocks tiles chunks nblocks nchunks partial";
const INDEX_WORDS: &str = "idx index id pid bid bidb bidh row token tok slot batch expert page";
const COUNT_WORDS: &str = "num size len seqlen length count dim width stride per max total";
/// Words that say nothing of the axis.
const FILLER_WORDS: &str = "pid offs off offset offsets idx index id i o start end begin cur curr \
                            num size len max total range base block tile dim";

/// How a name tells its axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    Word(Axis),
    /// By convention, as `B`, `pid_m`, or `i_bh` with two axes.
    Letters(Axis, Option<Axis>),
    /// `N`: mostly a width, but often a count of rows.
    Ambiguous,
}

/// Beside a count of heads, `K`, `V` and `D` are the size of one head.
pub(crate) fn naming(name: &str, is_index: bool, has_heads: bool) -> Option<Naming> {
    static WORDS: Lookup<Axis> = LazyLock::new(|| by_name(&[AXES]));
    let words: Vec<_> = words::split(name).map(str::to_ascii_lowercase).collect();
    let known = |words: &[String]| -> Vec<Axis> {
        words.iter().filter_map(|word| WORDS.get(word.as_str()).copied()).collect()
    };
    if let Some(per) = words.iter().position(|word| word == "per") {
        let is_row = known(&words[per..]).contains(&Axis::Rows);
        return match is_row {
            true => mentions(name, "experts").then_some(Naming::Word(Axis::Few)),
            false => Some(Naming::Word(Axis::Tile)),
        };
    }
    let is_tile_initials = matches!(name.as_bytes(), [b'B', b'C'..=b'W'] | [b'T', b'M' | b'N']);
    if !is_index && (mentions(name, TILE_WORDS) || is_tile_initials && name != "BH") {
        return Some(Naming::Word(Axis::Tile));
    }
    if mentions(name, PIECE_WORDS) || mentions(name, "block tile chunk") && is_index {
        return None;
    }
    let axes = known(&words);
    let has = |axis| axes.contains(&axis);
    if mentions(name, "head") && mentions(name, "dim size d") {
        return Some(Naming::Word(Axis::HeadSize));
    }
    if mentions(name, "row token") && mentions(name, "size len length elems elements bytes width") {
        return Some(Naming::Word(Axis::Width));
    }
    if mentions(name, "page group") && mentions(name, "size") {
        return Some(Naming::Word(Axis::Tile));
    }
    if is_index && has(Axis::Sequence) && mentions(name, "id idx") && mentions(name, "seq sequence")
    {
        // As often the number of a sequence as a position in one.
        return Some(Naming::Letters(Axis::Batch, None));
    }
    // A small thing qualifies a large one: `expert_token_rank`, `row_group`.
    if let Some(&last) = axes.last() {
        let is_packed = has(Axis::Batch) && has(Axis::Sequence) && !mentions(name, "len");
        return Some(Naming::Word(if is_packed { Axis::Rows } else { last }));
    }
    let mut telling = words.iter().filter(|word| !mentions(word, FILLER_WORDS));
    let only = telling.next().filter(|_| telling.next().is_none())?;
    let letter = |letter: u8| match letter {
        b'b' | b'z' | b'n' => Some(Axis::Batch),
        b'h' | b'g' => Some(Axis::Heads),
        b't' | b's' | b'l' => Some(Axis::Sequence),
        b'm' => Some(Axis::Rows),
        b'e' => Some(Axis::Experts),
        b'k' | b'v' | b'd' if has_heads => Some(Axis::HeadSize),
        b'k' | b'v' | b'd' | b'c' => Some(Axis::Width),
        _ => None,
    };
    match *only.as_bytes() {
        [b'n'] => Some(Naming::Ambiguous),
        [only] => Some(Naming::Letters(letter(only)?, None)),
        [b'b' | b'z', other @ (b'h' | b't')] | [other @ b'h', b'z' | b'b'] => {
            Some(Naming::Letters(Axis::Batch, letter(other)))
        }
        _ => None,
    }
}

pub(crate) fn is_stride(name: &str) -> bool {
    mentions(name, "stride strides pitch ld lda ldb ldc ldd ldx ldy")
}

pub(crate) fn is_batch_stride(name: &str) -> bool {
    words::split(name).skip(1).any(|word| mentions(word, "batch b")) || mentions(name, "batch")
}

pub(crate) fn is_count(name: &str) -> bool {
    mentions(name, COUNT_WORDS) || name.starts_with("n_")
}

/// A count that does not say of what.
pub(crate) fn is_bare_count(name: &str) -> bool {
    words::split(name)
        .all(|word| mentions(word, "n k num size len length count total input output"))
}

pub(crate) fn is_index(name: &str) -> bool {
    mentions(name, INDEX_WORDS) && !is_count(name)
}

/// A row of a cache if a table names it, and otherwise a place in a small ring.
pub(crate) fn is_slot(name: &str) -> bool {
    mentions(name, "slot")
}

/// A Triton parameter that cannot be a tensor.
pub(crate) fn is_scalar(name: &str) -> bool {
    (is_count(name) || mentions(name, "offset")) && !is_pointer(name)
}

pub(crate) fn is_pointer(name: &str) -> bool {
    mentions(name, "ptr ptrs pointer")
}

pub(crate) fn is_head_count(name: &str) -> bool {
    matches!(name, "H" | "HQ" | "NH") || mentions(name, "head heads nheads")
}

/// `BLOCK_SIZE`, `kWarps`.
pub(crate) fn is_constant(name: &str) -> bool {
    name.strip_prefix('k').is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || !name.contains(char::is_lowercase)
}

/// A tensor with a few values for each row, or one that lives on the chip.
pub(crate) fn is_small_tensor(name: &str) -> bool {
    mentions(
        name,
        "scale scales mean rstd invvar var lse delta offsets indices idx ids lengths lens cos sin \
         freqs table tables counts loss labels smem shared shmem partial workspace scratch staging ",
    )
}

/// An element type of 8 bytes or more, or the index type of a template.
pub(crate) fn is_bulky_element(name: &str) -> bool {
    matches!(name, "double" | "double2" | "float4" | "int4" | "uint4" | "index_t" | "offset_t")
}

/// PyTorch refuses to make one of these for a tensor of 2^31 elements.
pub(crate) fn is_32_bit_accessor(name: &str) -> bool {
    name.ends_with("Accessor32")
}

/// Tables that PyTorch makes int64 unless it is told otherwise. Serving and routing code tells it.
pub(crate) fn is_usually_int64(table: &str) -> bool {
    mentions(table, "label labels target targets indices index ids offsets offset y positions")
        && !mentions(table, "page kv slot expert token")
}

pub(crate) fn is_page_table(name: &str) -> bool {
    mentions(name, "block page") && mentions(name, "table tables")
}

/// A test or a limit by which a host keeps a tensor within 32-bit offsets.
pub(crate) fn is_32_bit_limit(name: &str) -> bool {
    let lower = name.to_ascii_lowercase().replace('_', "");
    ["32bitindex", "int32max", "maxint32", "intmax"].iter().any(|known| lower.contains(known))
}

pub(crate) fn is_grid_limit(name: &str) -> bool {
    mentions(name, "max limit") && mentions(name, "grid")
}

pub(crate) fn is_assertion(name: &str) -> bool {
    mentions(name, "assert check enforce") && !mentions(name, "eq ne ge gt")
}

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

/// What a function or method does, where a method's receiver is its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    ProgramId,
    ProgramCount,
    /// A vector from its first argument up to its second.
    Lanes,
    Range,
    Load,
    Store,
    /// Returns what was at the address.
    Atomic,
    /// Takes a base address and a shape.
    BlockPointer,
    /// To the dtype among its arguments.
    Convert,
    ToInt32,
    ToInt64,
    /// Returns its first argument, as far as offsets go.
    Same,
    Select,
    Minimum,
    Maximum,
    DivideUp,
    MatrixProduct,
    /// A new tensor, of the dtype among its arguments.
    Create,
    Stride,
    Shape,
    ElementCount,
    Grid,
}

const INTRINSICS: Table<Intrinsic> = &[
    ("program_id", Intrinsic::ProgramId),
    ("num_programs", Intrinsic::ProgramCount),
    ("arange", Intrinsic::Lanes),
    ("range static_range range_stepped", Intrinsic::Range),
    ("load __ldg __ldcs __ldcg read", Intrinsic::Load),
    ("store write", Intrinsic::Store),
    (
        "atomic_add atomic_max atomic_min atomic_cas atomic_xchg atomic_and atomic_or atomic_xor \
         atomicAdd",
        Intrinsic::Atomic,
    ),
    ("make_block_ptr make_tensor_descriptor", Intrinsic::BlockPointer),
    ("to cast type astype", Intrinsic::Convert),
    ("int", Intrinsic::ToInt32),
    ("long", Intrinsic::ToInt64),
    (
        "multiple_of max_contiguous max_constancy reshape view broadcast_to expand_dims trans ravel \
         constexpr contiguous flatten next_power_of_2 data data_ptr __shfl_sync __shfl tuple \
         wrap_triton capture_triton sum cumsum abs",
        Intrinsic::Same,
    ),
    ("where select", Intrinsic::Select),
    ("min minimum", Intrinsic::Minimum),
    ("max maximum", Intrinsic::Maximum),
    (
        "cdiv ceil_div div_ceil ceildiv div_up divup div_round_up ceil_divide CEIL_DIV DIVUP DIV_UP \
         CeilDiv ceilDiv divUp",
        Intrinsic::DivideUp,
    ),
    ("dot dot_scaled", Intrinsic::MatrixProduct),
    ("zeros ones empty full tensor zeros_like empty_like randint", Intrinsic::Create),
    ("stride", Intrinsic::Stride),
    ("size shape", Intrinsic::Shape),
    ("numel nelement", Intrinsic::ElementCount),
    ("dim3", Intrinsic::Grid),
];

pub(crate) fn intrinsic(name: &str) -> Option<Intrinsic> {
    static NAMES: Lookup<Intrinsic> = LazyLock::new(|| by_name(&[INTRINSICS]));
    NAMES.get(name).copied()
}

pub(crate) fn is_gradient(tensor: &str) -> bool {
    mentions(tensor, "grad grads gradient")
}

/// All the rows of a tensor, not those of a tile.
pub(crate) fn is_row_count(name: &str) -> bool {
    name == "M"
        || (mentions(name, "rows nrows") && !mentions(name, TILE_WORDS) && !mentions(name, "per"))
}
