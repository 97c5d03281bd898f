//! The formats that refuse unsigned values, and the calls that make or carry such values.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::{last_segment, last_two};
use super::{Table, by_name};
use crate::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    MessagePack,
    Yaml,
    Bson,
    Sqlite,
    Sql,
    Toml,
    TfRecord,
    Spark,
    Orc,
    Safetensors,
}

use Format::*;

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Json => "JSON",
            MessagePack => "MessagePack",
            Yaml => "YAML",
            Bson => "BSON",
            Sqlite => "SQLite",
            Sql => "SQL",
            Toml => "TOML",
            TfRecord => "TFRecord",
            Spark => "Spark",
            Orc => "ORC",
            Safetensors => "safetensors",
        }
    }

    /// Its writers take Python's own types, and no value of NumPy or Arrow.
    pub fn takes_only_builtins(self) -> bool {
        matches!(self, Json | MessagePack | Yaml | Bson | Toml)
    }

    /// Its integers end at 2^63 - 1.
    pub fn is_signed(self) -> bool {
        matches!(self, Bson | Sqlite | Sql | Toml | TfRecord | Spark)
    }

    /// Where its calls have everyday names, the libraries of which a file must import one.
    pub fn drivers(self) -> &'static [&'static str] {
        if self == Sqlite { &["sqlite3", "aiosqlite", "rusqlite"] } else { &[] }
    }
}

/// Keywords by which a writer is taught further types.
pub(crate) const ENCODERS: &[&str] = &["default", "cls", "option", "codec_options"];
/// Words by which a file has values converted on their way out.
pub(crate) const ADAPTERS: &[&str] = &[
    "register_adapter",
    "add_representer",
    "add_multi_representer",
    "TypeRegistry",
    "serialize_with",
    "serde(with",
    "serde(skip",
    "serde_as",
];

/// What a call does with unsigned values. A method's receiver is its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Writes(Format),
    /// Gives a number that is spread over all 64 bits.
    Hashes,
    /// The same, in a NumPy array.
    HashesRows,
    /// The same, if its operand asks for 64 bits or more.
    DrawsBits,
    /// The same, if its bounds or its type allow that.
    Draws,
    /// The same in Rust, in the type that is written or that a later use asks for.
    DrawsAny,
    /// Gives so many bytes of a hash, or a hasher for them. 0 stands for its first operand.
    Digests(u8),
    /// Gives the bytes of a hasher.
    Digest,
    /// Gives the number of a hasher.
    Finish,
    /// Reads one number from all the bytes of its operand.
    FromBytes,
    /// Reads numbers of a fixed width from bytes.
    Decodes,
    /// Gives the same numbers as Python ints.
    Unboxes,
    /// Gives the elements of its operand.
    Iterates,
    /// Gives a container of its operands.
    Holds,
    /// Asks for the type of its operand, as code does that converts it.
    Inspects,
}

use Effect::*;

const PYTHON_FUNCTIONS: Table<Effect> = &[
    ("json.dump json.dumps orjson.dumps", Writes(Json)),
    ("msgpack.pack msgpack.packb msgpack.dump msgpack.dumps", Writes(MessagePack)),
    ("yaml.safe_dump yaml.safe_dump_all", Writes(Yaml)),
    ("bson.encode", Writes(Bson)),
    ("tomli_w.dump tomli_w.dumps", Writes(Toml)),
    ("tensorflow.train.Int64List", Writes(TfRecord)),
    ("pyarrow.orc.write_table", Writes(Orc)),
    ("safetensors.torch.save safetensors.torch.save_file", Writes(Safetensors)),
    ("xxhash.xxh64_intdigest xxhash.xxh3_64_intdigest torch.seed", Hashes),
    ("pandas.util.hash_pandas_object pandas.util.hash_array", HashesRows),
    ("random.getrandbits secrets.randbits", DrawsBits),
    ("random.randint random.randrange secrets.randbelow numpy.random.randint", Draws),
    ("os.urandom secrets.token_bytes random.randbytes", Digests(0)),
    ("xxhash.xxh64 xxhash.xxh3_64", Digests(8)),
    (
        "hashlib.md5 hashlib.sha1 hashlib.sha256 hashlib.sha512 hashlib.sha3_256 hashlib.blake2b hashlib.blake2s \
      xxhash.xxh128 xxhash.xxh3_128",
        Digests(16),
    ),
    ("int.from_bytes", FromBytes),
    ("numpy.frombuffer struct.unpack struct.unpack_from", Decodes),
    ("int round math.ceil math.floor", Unboxes),
    ("list tuple sorted", Iterates),
    (
        "pyarrow.table pyarrow.record_batch pyarrow.Table.from_pydict pyarrow.Table.from_arrays \
      pyarrow.Table.from_pandas dataclasses.asdict",
        Holds,
    ),
    ("isinstance hasattr type", Inspects),
];

const PYTHON_METHODS: Table<Effect> = &[
    ("insert_one insert_many replace_one update_one update_many", Writes(Bson)),
    ("execute executemany", Writes(Sqlite)),
    ("to_sql", Writes(Sql)),
    ("createDataFrame", Writes(Spark)),
    ("to_orc", Writes(Orc)),
    ("integers generate_state", Draws),
    ("digest hexdigest", Digest),
    ("intdigest", Finish),
    ("item tolist", Unboxes),
];

/// By their last two segments, or their last.
const RUST_FUNCTIONS: Table<Effect> = &[
    (
        "bson.to_bson bson.to_document bson.to_vec bson.serialize_to_bson bson.serialize_to_document \
      bson.serialize_to_vec",
        Writes(Bson),
    ),
    ("toml.to_string toml.to_string_pretty", Writes(Toml)),
    ("xxh3_64 xxh3_64_with_seed xxh64 seahash.hash", Hashes),
    ("rand.random", DrawsAny),
    ("DefaultHasher.new DefaultHasher.default FxHasher.default AHasher.default", Digests(8)),
    ("params!", Holds),
];

const RUST_METHODS: Table<Effect> = &[
    ("insert_one insert_many replace_one", Writes(Bson)),
    ("execute query_row query_map", Writes(Sqlite)),
    ("hash_one next_u64", Hashes),
    ("gen random", DrawsAny),
    ("build_hasher", Digests(8)),
    ("finish", Finish),
];

/// `path` is a method's name, or a function's path with its import alias expanded.
pub(crate) fn effect(language: Language, is_method: bool, path: &str) -> Option<Effect> {
    static NAMES: LazyLock<[FxHashMap<&str, Effect>; 4]> = LazyLock::new(|| {
        [PYTHON_FUNCTIONS, PYTHON_METHODS, RUST_FUNCTIONS, RUST_METHODS].map(|it| by_name(&[it]))
    });
    match language {
        Language::Python => NAMES[usize::from(is_method)].get(path),
        Language::Rust => {
            let table = &NAMES[2 + usize::from(is_method)];
            table.get(last_two(path)).or_else(|| table.get(last_segment(path)))
        }
        Language::Cpp => None,
    }
    .copied()
}
