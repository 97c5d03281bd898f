//! The one table of what speaks for and against a finding. `accuracy/fit.py` fits its numbers.

/// Host code, kernels with their grids, and waits are weighed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Host,
    Kernel,
    Wait,
}

/// The least sums of weights that are shown, in each column. Every wait is `possible`.
pub(super) const POSSIBLE: [i32; 3] = [-72, -65, i32::MIN];
pub(super) const LIKELY: [i32; 3] = [3, 17, 16];

macro_rules! signs {
    ($($sign:ident $kind:literal $weights:tt $sentence:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Sign { $($sign),* }

        /// By sign: its name in reports, its weight in each column, and its sentence for the user.
        pub(super) const ROWS: &[(&str, [i32; 3], &str)] = &[$(($kind, $weights, $sentence)),*];
    };
}

signs! {
    Witness "witness" [0, 0, 0] "constants or lower bounds take it past the limit";
    BreaksAsGiven "breaks-as-given" [0, 0, 0] "it passes the limit at the sizes that you gave";
    Passes "passes-limit" [17, 9, 0] "it passes the limit at sizes within the scale";
    Near "near-limit" [0, -3, 0] "it comes near the limit at sizes within the scale";
    Far "far-from-limit" [-12, -2, 0] "it passes the limit only at unusual sizes";
    WholeTensor "whole-tensor" [5, 13, 0] "it spans a whole tensor";
    WholeFile "whole-file" [17, 3, 0] "it spans a whole file or buffer";
    WholeRun "whole-run" [13, 0, 0] "it spans a whole dataset or run";
    RowsTimesWidth "rows-times-width" [0, 6, 0] "it multiplies a count that the user sets by a width";
    Ids "ids" [30, 9, 0] "it holds ids into a table";
    FixedByModel "fixed-by-model" [-21, -17, 0] "it spans one item, tile or weight, which the user does not size";
    ByName "by-name" [-2, 0, 0] "only names tell its size";
    Guessed "guessed-size" [-7, -5, 0] "its size is a guess";
    Unsized "unknown-size" [-19, -13, 0] "the size of one of its dimensions is unknown";
    Part "part" [-10, -12, 0] "it is the distance between two positions";
    Capped "capped" [-45, -15, 0] "another value keeps it down";
    Address "address" [0, 5, 0] "it is used as an offset or an index";
    KernelAddress "kernel-address" [10, 11, 0] "a kernel adds it to a pointer";
    Allocation "allocation" [23, 5, 0] "it is the size of an allocation or a copy";
    WidenedLate "widened-late" [10, 2, 0] "it is made 64 bits wide after it has wrapped";
    SiblingWidened "sibling-widened" [0, 0, 0] "other offsets beside it are 64 bits wide";
    Stored "stored-format" [15, 5, 0] "it is a field of a file, a message or a checkpoint";
    Lookup "lookup" [12, 10, 0] "it reaches an embedding lookup";
    GridAxis "grid-axis" [10, 23, 0] "it is the extent of a grid's y or z axis";
    Implicit "implicit-conversion" [-6, 0, 0] "it is narrowed in passing, without a cast";
    Addition "addition" [-10, -15, 0] "a sum passes the limit only from near it";
    Unfilled "unfilled" [-6, -10, 0] "what it will hold is out of sight";
    WidthInDoubt "width-in-doubt" [-21, -25, 0] "its type may be a wider one";
    LoadedIndex "loaded-index" [0, 0, 0] "its index is loaded from a table";
    FlatIndex "flat-index" [0, 3, 0] "it is a flat index over a launch's threads";
    SmallTensor "small-tensor" [-15, -19, 0] "it points into statistics, offsets or weights";
    InnerTerm "inner-term" [-10, -7, 0] "another term of the same address is larger";
    SetBack "set-back" [-22, -26, 0] "it is set back or counted down";
    Beyond "beyond-plausible" [-18, -24, 0] "no plausible size takes it past the limit";
    OneItem "one-item" [-7, -17, 0] "it spans one item, message or image plane";
    OneBatch "one-batch" [-8, -7, 0] "it is one count of one batch";
    Pool "pool" [0, 12, 0] "it spans a pool of pages or a stack of experts";
    OneFactor "one-factor" [-5, -16, 0] "it is one dimension times a constant";
    OuterStride "outer-stride" [0, 0, 0] "it multiplies an index by an outer stride";
    CollectionLength "length" [9, 0, 0] "it comes from the length of a collection";
    Content "content" [-10, -15, 0] "it is named or made as content, such as a hash or a pixel, and not as a count";
    Lasting "lasting" [0, 0, 0] "it grows for as long as a run or a dataset lasts";
    Accumulated "accumulated" [14, 0, 0] "it is a running total";
    FromWide "from-wide" [0, 14, 0] "it had 64 bits before";
    FewBits "few-bits" [9, -17, 0] "its type has 16 bits or fewer";
    Mixed "mixed" [-11, -11, 0] "its bits are masked or mixed afterwards";
    BelowNarrow "below-narrow" [0, -18, 0] "it is tested against an extent that has 32 bits itself";
    BelowWide "below-wide" [6, 0, 0] "it is tested against an extent of 64 bits";
    Barely "barely-past" [-7, -8, 0] "it passes the limit only at the largest sizes within the scale";
    BatchName "batch-name" [-22, 0, 0] "it is named as something of one batch or sequence";
    PieceName "piece-name" [-11, 0, 0] "it is named as a piece, such as a header or a chunk";
    ByOne "by-one" [-23, 0, 0] "it grows by a constant";
    Cell "cell" [-13, 0, 0] "it is one cell of an array";
    MapEntry "map-entry" [14, 0, 0] "it is an entry of a map";
    ArrayContent "array-content" [-9, 0, 0] "it is the content of an array, which only names describe";
    ObjectNumber "object-number" [7, 0, 0] "the number of an object in a loop is stored in a small array";
    ExpectsMore "expects-more" [47, 40, 0] "it is tested against a limit that its type does not reach";
    Declared "declared" [-15, -15, 0] "only its declaration is in sight";
    TritonInteger "triton-integer" [0, 15, 0] "Triton makes an integer 32 bits wide whenever it fits";
    Decoding "decoding" [0, 0, 0] "its function or file is named for a decoding step, which has few rows";
    Scaffold "scaffold" [-10, -16, 0] "its function or file is named as a test, a benchmark or a reference";
    OnlyStart "only-start" [0, -31, 0] "a counter of 64 bits only starts from it";
    OneEntry "one-entry" [0, -30, 0] "it addresses one entry at a time, so no axis may lie inside its stride";
    RunCount "run-count" [27, 0, 0] "its name or its origin says that it counts over a run";
    FileSize "file-size" [13, 0, 0] "it is the size of a file, or a position in one";
    Logits "logits" [19, 7, 0] "it multiplies rows by a vocabulary";
    FewClasses "few-classes" [-20, 0, 0] "labels are unsigned bytes by convention, and few tasks have more classes";
    Position "position" [7, 0, 0] "it is named as a position, which runs over all that it points into";
    OnlyNamed "only-named" [-1, 0, 0] "no count or measurement in sight makes it large";
    GuessedIds "guessed-ids" [-8, 0, 0] "it may hold flags or a few kinds instead of ids";
    FloatCount "float-count" [14, 0, 0] "a float stops counting long before an integer would";
    ReadBack "read-back" [-17, 0, 0] "it is read back, and its writer decides how large it gets";
    Packed "packed" [-11, -15, 0] "it counts vectors or packed words, which are fewer than the elements";
    MainTensor "main-tensor" [0, 11, 0] "it points into activations, logits or a cache";
    TableInDoubt "table-in-doubt" [-8, -10, 0] "the table that it is loaded from may be 64 bits wide";
    Unsigned "unsigned" [-6, -5, 0] "an unsigned type holds twice as much";
    Measured "measured" [8, 2, 0] "it is measured from the thing itself";
    Rounded "rounded" [0, 0, 0] "a float rounds it, which matters only where it must be exact";
    Divided "divided" [-29, -11, 0] "it is divided before it gets here";
    OneByte "one-byte" [0, 0, 0] "eight bits are mostly taken on purpose";
    Volume "volume" [8, 0, 0] "it is the product of a whole shape";
    Launched "launched" [12, 0, 0] "it is handed to a kernel";
    ArrowOffsets "arrow-offsets" [0, 0, 0] "only one array's values share these offsets, and most arrays are one batch";
    BorrowedDtype "borrowed-dtype" [0, 0, 0] "it has the dtype of another array, which may be a wide one";
    WholeLayer "whole-layer" [0, 9, 0] "its function or file is named for a layer that takes every token at once";
    Routing "routing" [-27, -17, 0] "its function or file is named for routing or an exchange, whose buffers are set up ahead";
    Packing "packing" [-15, -8, 0] "its function or file is named for packed weights";
    Accessor "accessor" [0, -24, 0] "it is in a method, as of a view or a tile's iterator";
    NamedConstant "named-constant" [0, -13, 0] "one of its factors is named as a constant";
    NoPointer "no-pointer" [0, -12, 0] "no pointer that it is added to is in sight";
    VectorPointer "vector-pointer" [0, -13, 0] "its pointer steps by vectors of several elements";
    Ungrounded "no-whole-in-sight" [0, 0, 0] "nothing in sight shows that it spans a whole tensor, file, dataset or run";
    Regions "regions" [0, 0, 0] "its function or file is named for regions of interest, of which an image has few";
    RouterScores "router-scores" [0, -20, 0] "it points into a router's scores, which have few columns";
    Matrix "matrix" [0, 9, 0] "it multiplies the rows of a matrix by its columns or channels";
    Narrowed "narrowed" [0, 11, 0] "it is made in 64 bits and then stored in fewer";
    FewBitsForRun "few-bits-for-run" [11, 0, 0] "16 bits or fewer count something that goes on growing";
    CountsRows "counts-rows" [0, -15, 0] "it is widened before it is multiplied by a width, so it only counts rows";
    IndexTensor "index-tensor" [0, -19, 0] "it points into 64-bit integers, which fill the memory first";
    FreeAxis "free-axis" [0, 35, 0] "the grid's x axis, which holds far more, is unused";
    ClampedAxis "clamped-axis" [0, 31, 0] "another axis of the grid is clamped, so large sizes are expected";
    ThreadEach "thread-each" [0, -24, 0] "it takes 2^32 threads, one for each element";
    HeadStride "head-stride" [0, -22, 0] "it steps from head to head, which spans one sequence at most";
    Templated "templated" [0, 0, 0] "its type is a parameter, which a caller may make 64 bits wide";
    Sampling "sampling" [0, -21, 0] "its function or file is named for sampling, which has one row for each sequence";
    Printed "printed" [0, 0, 0] "it is narrowed only for a log or an error's text";
    Chosen "chosen-dtype" [0, 0, 0] "a narrow dtype is written for an array whose content may grow";
    LargeCaller "large-caller" [0, 0, 0] "this caller makes it large";
    Renamed "large-by-its-new-name" [-12, 0, 0] "only the name that it is given says that it is large";
    Checked "checked" [-10, -10, 0] "its size is tested against a limit";
    Dispatched "dispatched" [-10, -10, 0] "a test or a flag picks a 64-bit type where it is needed";
    SmallCallers "small-callers" [0, 0, 0] "every caller in sight keeps it small";
    Unused "unused" [-14, -17, 0] "nothing in the project but tests uses or exports it";
    Unreachable "unreachable" [0, 0, 0] "neither users nor the project's own code can reach it";
    Aside "example-or-vendored" [0, 0, 0] "it is in an example or a vendored copy";
    OldPlatform "old-platform" [0, 0, 0] "it is narrow only on Windows before NumPy 2";

    HoldsCore "holds-core" [0, 0, 23] "the thread keeps its core while it waits";
    OnlyYields "only-yields" [0, 0, 0] "a yield returns at once when nothing else wants the core";
    Sleeps "sleeps" [0, 0, 0] "it sleeps between polls";
    Escalates "escalates" [0, 0, -33] "it backs off after some rounds";
    Idle "idle" [0, 0, 32] "it spins whenever there is no work";
    Complains "complains" [0, 0, 32] "it logs when it has waited long, and then waits on";
    OtherStage "other-stage" [0, 0, 34] "it waits for another stage, process or device";
    OtherDevice "other-device" [0, 0, 29] "it waits for another device or the host, which may fail";
    ReadsByWriting "reads-by-writing" [0, 0, 28] "this only reads, yet contends with the awaited write";
    StaleExpectation "stale-expectation" [0, 0, 60] "the expected value is read once, before the loop";
    ClosedChannel "closed-channel" [0, 0, 0] "this fails at once when every sender is gone";
    Barrier "barrier" [0, 0, -38] "it is a barrier, at which the others soon arrive";
    Handshake "handshake" [0, 0, -47] "it is a handshake between peers that run in step";
    TakesLock "takes-lock" [0, 0, 0] "it takes a lock, which its holder soon releases";
    Primitive "primitive" [0, 0, -35] "it is inside a lock or a channel, which spins on purpose";
    Turn "turn" [0, 0, -22] "it waits for its turn in a sequence";
    UnseenCall "unseen-call" [0, 0, 0] "a call that cannot be seen into may block or do work";
    MayNotIdle "may-not-idle" [0, 0, 0] "the path that does nothing may never be taken";
    Races "races" [0, 0, 35] "it goes wrong when two threads meet here";
    MayBeRetried "may-be-retried" [0, 0, -21] "a caller may retry it";
    HasFallback "has-fallback" [0, 0, -21] "a failure leads to a slow path, or is handed on";
}

/// With one of these, nothing is more than `possible`.
pub(super) const DOUBTS: &[Sign] = {
    use Sign::*;
    &[
        Ungrounded,
        Printed,
        Templated,
        CountsRows,
        Regions,
        Declared,
        BorrowedDtype,
        Decoding,
        ArrowOffsets,
        Rounded,
        OneByte,
        Capped,
        FewClasses,
        Checked,
        Dispatched,
        SmallCallers,
        Unreachable,
        Aside,
        OldPlatform,
        UnseenCall,
        MayNotIdle,
        Sleeps,
        TakesLock,
    ]
};
