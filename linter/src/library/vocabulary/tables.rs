//! The words that names are made of.

use crate::domain::Measure::{self, *};
use crate::library::Table;

/// The things that names count.
pub(super) const THINGS: Table<Measure> = &[
    (
        "rank ranks world pe peer peers split splits stage stages warp warps wave waves lane lanes  vec ilp bit \
         bits nbits sm sms ratio dstate taps streams bins device devices gpu gpus ndim ndims dims axis axes worker \
         workers epoch epochs retry retries attempts args argc fields tables shards align alignment cores plane \
         planes status error errors inputs outputs bindings registers beam beams level levels version kernel ksize \
         dilation factor type types kind kinds fd mode flags degree order children operands attrs options sections",
        Few,
    ),
    ("itemsize elemsize sizeof esize bpp", ItemSize),
    ("topk fanout routes", TopK),
    ("layer layers nlayers", Layers),
    ("head heads nheads nhead nh hq hk hv hkv  bidh ngroups", Heads),
    ("headdim hdim dhead hd dk dv", HeadDim),
    (
        "block xblock yblock rblock blk tile chunk thread threads tid cta smem page group groups unit fragment frag",
        Tile,
    ),
    ("expert experts", Experts),
    ("channel channels planes filters", Channels),
    (
        "col cols column columns ncols hidden dim width feature features feat embd emb embed embedding dmodel",
        Hidden,
    ),
    ("intermediate inter ffn ff", Intermediate),
    ("vocab vocabulary classes nvocab", Vocabulary),
    ("height depth", Side),
    (
        "name names key path tag prefix suffix header magic term symbol ident str string sep uuid line title \
         word pad padding",
        Item,
    ),
    ("batch batches bs bsz bidb req reqs request requests seqs sequences nbatch", Batch),
    ("seq seqlen seqlens sequence ctx context window keys queries", Sequence),
    ("pages blocks", Pages),
    (
        "row rows nrows token tokens tok toks ntokens slot slots loc bos eos pixels voxels hw spatial patches",
        BatchTokens,
    ),
    ("step steps iteration iterations iters iter updates", Steps),
    (
        "sample samples nsamples example examples doc docs document documents record records items images frames \
         observations reads sentences episodes transitions timesteps point points node nodes edge edges vertices \
         vectors entries dataset corpus",
        Samples,
    ),
    ("words bases ngrams", Tokens),
    (
        "numel numels xnumel nelem nelems nelements nelement nnz nparams elements elems elts el params parameters \
         nonzeros volume",
        Elements,
    ),
    ("bytes nbytes byte bytesize filesize", Bytes),
    (
        "loss time ms us ns sec secs seconds millis micros nanos duration timestamp elapsed rate fraction frac mean \
         avg average prob probs score scores weight scale mask masks flag norm logits lr hash seed salt crc \
         checksum digest rand random rng color colour pixel img image alpha dist distance code char ch flops operations",
        Content,
    ),
];

pub(super) type Roles = u64;

pub(super) const COUNT: Roles = 1;
pub(super) const EXTENT: Roles = 1 << 1;
pub(super) const POSITION: Roles = 1 << 2;
pub(super) const ID: Roles = 1 << 3;
pub(super) const STORAGE: Roles = 1 << 4;
pub(super) const BUFFER: Roles = 1 << 5;
pub(super) const LASTING: Roles = 1 << 6;
pub(super) const PASSING: Roles = 1 << 7;
pub(super) const LIMIT: Roles = 1 << 8;
pub(super) const STRIDE: Roles = 1 << 9;
pub(super) const PER: Roles = 1 << 10;
pub(super) const LABEL: Roles = 1 << 11;
pub(super) const INSTANCE: Roles = 1 << 12;
pub(super) const HASHED: Roles = 1 << 13;
pub(super) const TALLY: Roles = 1 << 14;
pub(super) const METADATA: Roles = 1 << 15;
pub(super) const WEIGHTS: Roles = 1 << 16;
pub(super) const FILLER: Roles = 1 << 17;
pub(super) const KILO: Roles = 1 << 18;
pub(super) const MEGA: Roles = 1 << 19;
pub(super) const GIGA: Roles = 1 << 20;
pub(super) const STREAM: Roles = 1 << 21;
pub(super) const PLURAL: Roles = 1 << 22;
pub(super) const DECODING: Roles = 1 << 23;
pub(super) const SCAFFOLD: Roles = 1 << 24;
pub(super) const PIECE: Roles = 1 << 25;
pub(super) const FILE: Roles = 1 << 26;
pub(super) const UNIT: Roles = 1 << 27;
pub(super) const ACTIVATION: Roles = 1 << 28;
pub(super) const PACKED: Roles = 1 << 29;
pub(super) const TOKEN: Roles = 1 << 30;
pub(super) const COLLECTION: Roles = 1 << 31;
pub(super) const PART: Roles = 1 << 32;
pub(super) const TOTAL: Roles = 1 << 33;
pub(super) const TENSOR: Roles = 1 << 34;
pub(super) const THREADS: Roles = 1 << 35;
pub(super) const PICTURE: Roles = 1 << 36;
pub(super) const MEMBER: Roles = 1 << 37;
pub(super) const SIZE: Roles = 1 << 38;
pub(super) const LENGTH: Roles = 1 << 39;
pub(super) const CONTENTS: Roles = 1 << 40;
pub(super) const SHAPE: Roles = 1 << 41;

/// What words say about those things.
pub(super) const ROLES: Table<Roles> = &[
    ("num nb nr number total tot count counts cnt counter", COUNT),
    ("size sz len length capacity usage used sizes lens lengths", EXTENT),
    ("sizes lens lengths ids tokens toks labels", PLURAL),
    (
        "offset offsets off offs pos position positions addr address pointers ends indptr cursor start end begin base \
         coords coordinates",
        POSITION,
    ),
    ("id ids idx index indices indexes ordinal pid bid i", ID),
    (
        "file mem memory payload blob compressed uncompressed decompressed encoded serialized pickled alloc \
         allocation allocated storage heap arena mmap disk archive shard download upload vram content",
        STORAGE,
    ),
    ("buf buffer data raw contents body text message msg", BUFFER),
    (
        "consumed seen processed trained cumulative far lifetime skipped overall ingested served written progress",
        LASTING,
    ),
    ("dataset corpus", COLLECTION),
    ("node nodes edge edges vertices point points frames entries images", PART),
    ("total tot", TOTAL),
    ("size", SIZE),
    ("len length", LENGTH),
    ("elements elems elts", CONTENTS),
    ("size sizes shape dims strides", SHAPE),
    ("seq sequence", MEMBER),
    ("mask masks img image seg", PICTURE),
    (
        "data grad grads gradient result res shape dims self param params parameters p t g b dest flat tensors lists weights buffer buf embeddings",
        TENSOR,
    ),
    ("thread threads nthreads kernels blocks", THREADS),
    (
        "batch microbatch buffered micro local prompt request req query cu active new cur prefill decode \
         generated seq seqs seqlen seqlens draft spec window queued",
        PASSING,
    ),
    ("max limit cap capacity budget threshold maximum", LIMIT),
    ("stride strides pitch ld lda ldb ldc ldd ldx ldy", STRIDE),
    ("per", PER),
    ("token tokens tok toks ntokens", TOKEN),
    ("vec vecs packed packs int4 float4 half2", PACKED),
    (
        "input inp src source dst out output gate up residual hidden logits dlogits cache kv query key value \
         activation activations",
        ACTIVATION,
    ),
    ("elem element dtype scalar", UNIT),
    ("decode decoding gemv", DECODING),
    (
        "test tests testutil testutils tutorial bench benchmark benchmarks debug mock fake dummy print dump reference ref naive demo example toy legacy",
        SCAFFOLD,
    ),
    (
        "smem shmem shared lds header footer chunk section tile page message msg frame line row vector vec tuple \
         entry item workspace slot stage ref refs fd segment info meta metadata",
        PIECE,
    ),
    ("file filesize fp path writer archive", FILE),
    (
        "label labels class cls category categories target targets segmentation labelmap clusters assignments",
        LABEL,
    ),
    ("instance instances inst object objects obj panoptic track", INSTANCE),
    ("hashed categorical sparse", HASHED),
    (
        "count counts cnt counter freq freqs frequency frequencies occurrences confmat confusion histogram hist \
         correct tp fp tn fn positives negatives tally total hits visits",
        TALLY,
    ),
    (
        "offsets lengths lens sizes shape shapes strides dims splits permute cumsum seqlens counts ids indices idx \
         bias gamma beta scale scales zeros mean rstd invvar var lse delta cos sin  freqs table tables loss labels \
         smem shared shmem partial indptr stats norm topk map seqlen seqstart starts index dloss sf amax dt rowptr",
        METADATA,
    ),
    ("w weight weights qweight filter", WEIGHTS),
    ("in of the so np arr array tensor list pt ptr ptrs cur curr val my this m_ u", FILLER),
    ("kb kib kilobytes", KILO),
    ("mb mib megabytes", MEGA),
    ("gb gib gigabytes", GIGA),
    (
        "dataset dataloader loader corpus shards files documents docs stream reader lines records",
        STREAM,
    ),
];
