use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hash;

use serde::de::DeserializeOwned;
use widthlint_linter::analysis::kernels::{
    BreakingShape, Cause, Offset, OverfullGrid, WrappingOffsets,
};
use widthlint_linter::analysis::sites::{
    Budget, IdleWideningKind, Narrowing, Product, Serialization, Serializer, Storage, Total, Wrap,
    WrapKind,
};
use widthlint_linter::analysis::waits::{AtomicMisuse, Misuse, Pause, Polling, Processor, Spin};
use widthlint_linter::analysis::{
    Assumptions, Cues, Facts, Insight, Library, Meaning, Quantity, Scale, Width, grouped,
};
use widthlint_linter::report::{Confidence, Edit, Place};
use widthlint_linter::{Language, Span};

fields!(Assumptions {
    scale: Scale, oldest_torch: Option<(u32, u32)>, oldest_numpy: Option<(u32, u32)>, jax_x64: bool,
    names: BTreeMap<String, Quantity>, backoff_functions: Vec<String>,
    widening_functions: Vec<String>,
});
fields! { Scale {
    bytes: u64, tensor_elements: u64, samples: u64, tokens: u64, steps: u64, vocabulary: u64,
    classes: u64, batch_tokens: u64, dimension: u64, embedding_rows: u64, pointer_width: u8,
} }
fields!(Insight {
    span: Span, width: Option<String>, counts: Option<String>, reach: Option<String>,
    breaks_at: Option<String>,
});
variants! { Quantity {
    Bytes, Elements, Samples, Tokens, Steps, BatchTokens, Dimension, TokenId, ClassId, EmbeddingId,
    Small,
} }
variants!(Width { Signed(u8), Unsigned(u8), Float(u8), BFloat16 });
variants!(Library { Torch, NumPy, Jax, TensorFlow, Arrow, Triton, Standard });

fields!(Storage {
    width: Width, library: Option<Library>, type_name: String, wide_name: String,
    decided: Option<(Place, String)>, is_unwritten: bool, widening: Vec<Edit>,
});
fields!(Total {
    span: Span, name: String, storage: Storage, meaning: Meaning, is_counter: bool,
    is_by_constant: bool, is_doubtful: bool, further: Vec<Span>,
});
fields!(Narrowing {
    span: Span, name: String, storage: Storage, meaning: Meaning, is_total: bool,
    is_format_field: bool, is_read: bool, is_instance: bool, is_doubtful: bool,
    lookup: Option<Span>, further: Vec<Span>,
});
fields!(Product {
    span: Span, storage: Storage, meaning: Meaning, constant: Option<i128>, is_rounding: bool,
    is_platform_default: bool, is_doubtful: bool, widened: Option<Span>, widening: Vec<Edit>,
    further: Vec<Span>,
});
fields!(Serialization {
    sink: Span, serializer: Serializer, tensors: Vec<Storage>, needs_older_torch: bool,
});
fields!(Wrap { span: Span, kind: WrapKind, storage: Storage, is_doubtful: bool });
fields!(Budget { span: Span, borrowed: String });
variants! { Serializer {
    Pickle, ObjectCollective, TensorCollective, LegacySave, TorchScriptOnnx, State, Checkpoint,
    FromNumPy,
} }
variants!(WrapKind { Sentinel(i8), Negation, Difference, MixedWithSigned });
variants! { IdleWideningKind {
    JaxWithoutX64, ZeroDimensionalTensor, TritonLocal, TritonHelperParameter,
} }

fields!(WrappingOffsets {
    function: String, language: Language, confidence: Confidence, first: Offset,
    others: Vec<Offset>, declarations: Vec<Place>, launch: Option<Span>, widening: Vec<Edit>,
});
fields!(Offset {
    cause: Cause, span: Span, inside: Option<Place>, tensor: String, width: Width,
    assumes_dtype: bool, shape: Option<BreakingShape>,
});
fields!(BreakingShape { count: u64, unit: &'static str, elements: u64 });
fields! { OverfullGrid {
    kernel: String, span: Span, axis: char, unit: &'static str, is_tiled: bool,
    confidence: Confidence,
} }
variants!(Cause { Product, FlatIndex, Running, Downcast });

fields!(Spin {
    span: Span, repeats: Vec<Span>, processor: Processor, polling: Polling, poll_span: Span,
    subject: String, pause: Pause, pause_span: Option<Span>, is_worker: bool, is_remote: bool,
    is_barrier: bool, is_in_lock: bool, is_doubtful: bool,
});
fields!(AtomicMisuse {
    misuse: Misuse, span: Span, subject: String, evidence: Option<Span>, is_doubtful: bool,
});
variants!(Processor { Host, Device });
variants!(Polling { Read, Call, Load, Modify, TryLock, Transfer });
variants!(Pause { None, Hint, Yield, Sleep, Block });
variants! { Misuse {
    AssumedOwnership, LostUpdate, ComparedWithNew, WeakWithoutLoop, RelaxedAcquire, RelaxedRelease,
} }

signatures! {
    |it| it.language() => fn(&Facts) -> Language;
    |it| it.totals() => fn(&Facts) -> Vec<Total>;
    |it| it.narrowings() => fn(&Facts) -> Vec<Narrowing>;
    |it| it.products() => fn(&Facts) -> Vec<Product>;
    |it| it.serializations() => fn(&Facts) -> Vec<Serialization>;
    |it| it.wraps() => fn(&Facts) -> Vec<Wrap>;
    |it| it.idle_widenings() => fn(&Facts) -> Vec<(Span, IdleWideningKind)>;
    |it| it.budgets() => fn(&Facts) -> Vec<Budget>;
    |it| it.wrapping_offsets() => for<'a> fn(&'a Facts) -> &'a [WrappingOffsets];
    |it| it.overfull_grids() => for<'a> fn(&'a Facts) -> &'a [OverfullGrid];
    |it| it.spins() => fn(&Facts) -> Vec<Spin>;
    |it| it.atomic_misuses() => fn(&Facts) -> Vec<AtomicMisuse>;

    |it| it.quantity => fn(Meaning) -> Quantity;
    [Meaning::is_guess, Meaning::is_size, Meaning::is_count, Meaning::is_id]
        => [fn(Meaning) -> bool; 4];
    Meaning::noun => fn(Meaning) -> &'static str;
    Meaning::amount => fn(Meaning, i128) -> String;
    grouped => fn(i128) -> String;

    Width::bits => fn(Width) -> u8;
    [Width::is_float, Width::is_unsigned] => [fn(Width) -> bool; 2];
    [Width::max, Width::limit] => [fn(Width) -> i128; 2];
    Serializer::works_from => fn(Serializer) -> Option<(u32, u32)>;

    [
        Cues::NARROW_INTEGER, Cues::NARROW_FLOAT, Cues::ADDITION, Cues::LASTING_COUNT,
        Cues::BYTE_SIZE, Cues::PICKLE, Cues::TRITON, Cues::WHILE_LOOP, Cues::POLL,
        Cues::DEDICATED_MEMORY, Cues::BORROWED_MEMORY, Cues::NONE,
    ] => [Cues; 12];
    Cues::NONE.and(Cues::POLL) => Cues;
}

traits!([Clone + Debug + Send + Sync] for Storage, Total, Narrowing, Product, Serialization, Wrap);
traits!([Clone + Debug + Send + Sync] for Budget, WrappingOffsets, Offset, OverfullGrid);
traits!([Clone + Debug + PartialEq] for Insight, Spin, AtomicMisuse, Assumptions);
traits!([Copy + Debug] for BreakingShape);
traits!([Copy + Debug + Eq] for Scale, Meaning, Serializer, WrapKind, Cause, Misuse, Processor, Cues);
traits!([Copy + Debug + Eq + Hash] for Quantity, Width, Library);
traits!([Copy + Debug + Ord] for IdleWideningKind, Polling, Pause);
traits!([Default] for Assumptions, Scale, Pause, Cues);
traits!([DeserializeOwned] for Quantity);
