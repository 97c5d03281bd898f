//! What a call means to a loop that waits: whether it reads shared state, pauses, or does nothing.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::{mentions, split};
use super::{Table, by_name};
use crate::Language;

/// How a thread gives way while it waits, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    #[default]
    None,
    /// A CPU instruction that keeps the core.
    Hint,
    Yield,
    Sleep,
    /// Until something happens.
    Block,
}

/// What a poll gives while there is nothing to get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// `false`, `None`, `Err` or zero.
    Falsy,
    /// An error number.
    Truthy,
    Raises,
    Unknown,
}

/// Where a compare-and-swap has its expected and its new value, counted after the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exchange {
    pub expected: usize,
    pub desired: usize,
    /// It returns the value that it found, not whether it won.
    pub returns_found: bool,
    /// It may fail although the values are equal.
    pub is_weak: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Load,
    Store,
    /// A swap, or another read-modify-write that can leave the value as it was.
    Swap,
    /// Adds or subtracts.
    Count,
    CompareAndSwap(Exchange),
    TryLock(Failure),
    /// A receive or a send that does not block.
    TryTransfer(Failure),
    /// Asks whether another thread, process or device has finished.
    Status,
    /// Whether a container has nothing to take, or no room to put.
    IsEmpty,
    Length,
    /// Takes from a container, or gives nothing.
    Pop,
    Lock,
    Pause(Pause),
    Clock,
    Fence,
    /// Does nothing, and its value says nothing.
    Inert,
    /// Only reports: its arguments do not matter.
    Log,
    /// A function of its operands.
    Pure,
    /// Wraps its operand as a success or as a failure.
    Wrap(bool),
    /// True when its operand is.
    Same,
    /// True when its operand is not.
    Opposite,
    /// Ends the thread unless its operand holds.
    Require,
    Abort,
}

const fn exchange(expected: usize, desired: usize, returns_found: bool, is_weak: bool) -> Effect {
    Effect::CompareAndSwap(Exchange { expected, desired, returns_found, is_weak })
}

/// Methods and functions, by the last segment of their name.
pub(super) const COMMON: Table<Effect> = &[
    ("fetch_add fetch_sub atomic_add atomic_sub", Effect::Count),
    ("fetch_or fetch_and fetch_xor fetch_max fetch_min", Effect::Swap),
    ("compare_exchange compare_exchange_strong compare_and_set", exchange(0, 1, false, false)),
    ("compare_exchange_weak", exchange(0, 1, false, true)),
    ("compare_and_swap atomic_cas", exchange(0, 1, true, false)),
    ("try_lock try_lock_shared try_read try_write try_acquire", Effect::TryLock(Failure::Falsy)),
    (
        "try_recv try_receive try_pop try_get try_take try_dequeue try_dequeue_bulk try_next \
         try_send try_push try_put try_enqueue",
        Effect::TryTransfer(Failure::Falsy),
    ),
    ("lock", Effect::Lock),
    ("unlock", Effect::Inert),
    ("sched_yield", Effect::Pause(Pause::Yield)),
    ("_mm_pause", Effect::Pause(Pause::Hint)),
    ("sleep usleep nanosleep", Effect::Pause(Pause::Sleep)),
    ("min max abs", Effect::Pure),
    ("exit _exit abort", Effect::Abort),
];

const RUST: Table<Effect> = &[
    ("load read_volatile volatile_load atomic_load load_consume", Effect::Load),
    ("store write_volatile", Effect::Store),
    ("swap", Effect::Swap),
    (
        "try_iter steal steal_batch steal_batch_and_pop now_or_never try_select try_join_next",
        Effect::TryTransfer(Failure::Falsy),
    ),
    ("is_finished is_locked is_completed strong_count exists try_exists try_wait", Effect::Status),
    ("is_empty is_full", Effect::IsEmpty),
    ("len", Effect::Length),
    ("pop pop_front pop_back", Effect::Pop),
    ("spin_loop spin_loop_hint spin", Effect::Pause(Pause::Hint)),
    ("yield_now snooze", Effect::Pause(Pause::Yield)),
    ("recv recv_timeout recv_deadline blocking_recv join", Effect::Pause(Pause::Block)),
    ("now elapsed", Effect::Clock),
    ("fence compiler_fence", Effect::Fence),
    ("drop", Effect::Inert),
    ("error!", Effect::Log),
    (
        "get clone as_ref as_mut deref borrow into from matches! addr_of! addr_of_mut! cast as_ptr black_box add offset contains \
         wrapping_add wrapping_sub saturating_add saturating_sub saturating_mul duration_since \
         from_secs from_millis from_micros from_nanos as_secs as_millis as_micros as_nanos \
         as_secs_f32 as_secs_f64 iter iter_mut enumerate all any kind raw_os_error",
        Effect::Pure,
    ),
    ("Ok Some", Effect::Wrap(true)),
    ("Err", Effect::Wrap(false)),
    ("is_ok is_some ok transpose likely unlikely", Effect::Same),
    ("is_err is_none", Effect::Opposite),
    ("unwrap expect", Effect::Require),
];

pub(super) const PYTHON: Table<Effect> = &[
    ("cmpxchg_strong", exchange(0, 1, false, false)),
    ("cmpxchg_weak", exchange(0, 1, false, true)),
    ("atomic_xchg atomic_or atomic_and atomic_max atomic_min", Effect::Swap),
    (
        "get_nowait put_nowait recv_nowait receive_nowait send_nowait",
        Effect::TryTransfer(Failure::Raises),
    ),
    (
        "is_set is_alive done ready locked query is_completed exists isfile isdir is_file is_dir \
         iprobe Iprobe Test",
        Effect::Status,
    ),
    ("empty full", Effect::IsEmpty),
    ("len qsize", Effect::Length),
    ("acquire get_lock", Effect::Lock),
    ("release", Effect::Inert),
    (
        "get put poll select join result recv recv_json recv_pyobj recv_string recv_multipart \
         recv_bytes recv_into recvfrom accept input",
        Effect::Pause(Pause::Block),
    ),
    ("time time_ns monotonic monotonic_ns perf_counter perf_counter_ns now utcnow", Effect::Clock),
    ("debug_barrier", Effect::Fence),
    ("error exception", Effect::Log),
    (
        "int float all any sum range enumerate isinstance item to total_seconds list tuple set str \
         bytes values items keys getattr hasattr unpack unpack_from from_bytes",
        Effect::Pure,
    ),
    ("bool", Effect::Same),
];

const CPP: Table<Effect> = &[
    (
        "load atomic_load atomic_load_explicit __atomic_load_n __hip_atomic_load \
         __nv_atomic_load_n __ldcv __builtin_nontemporal_load __ldcg ThreadLoad READ_ONCE ACCESS_ONCE",
        Effect::Load,
    ),
    (
        "store atomic_store atomic_store_explicit __atomic_store_n __hip_atomic_store clear \
         atomic_flag_clear_explicit __atomic_clear",
        Effect::Store,
    ),
    (
        "exchange test_and_set atomic_exchange atomic_exchange_explicit atomic_flag_test_and_set \
         atomic_flag_test_and_set_explicit __atomic_exchange_n __atomic_test_and_set \
         __sync_lock_test_and_set __hip_atomic_exchange InterlockedExchange _InterlockedExchange \
         atomicExch atomicOr atomicAnd atomicMax atomicMin",
        Effect::Swap,
    ),
    (
        "atomicAdd atomicSub atomicInc atomicDec atomic_fetch_add atomic_fetch_add_explicit \
         __atomic_fetch_add __atomic_add_fetch __sync_fetch_and_add __sync_add_and_fetch \
         __hip_atomic_fetch_add",
        Effect::Count,
    ),
    ("atomicCAS __sync_val_compare_and_swap", exchange(0, 1, true, false)),
    ("InterlockedCompareExchange _InterlockedCompareExchange", exchange(1, 0, true, false)),
    (
        "__sync_bool_compare_and_swap __atomic_compare_exchange_n atomic_compare_exchange_strong \
         atomic_compare_exchange_strong_explicit __hip_atomic_compare_exchange_strong",
        exchange(0, 1, false, false),
    ),
    (
        "atomic_compare_exchange_weak atomic_compare_exchange_weak_explicit",
        exchange(0, 1, false, true),
    ),
    ("pthread_mutex_trylock pthread_spin_trylock sem_trywait", Effect::TryLock(Failure::Truthy)),
    (
        "ibv_poll_cq fi_cq_read ucp_worker_progress rte_ring_dequeue_burst rte_eth_rx_burst",
        Effect::TryTransfer(Failure::Falsy),
    ),
    (
        "cudaEventQuery cudaStreamQuery cuEventQuery cuStreamQuery hipEventQuery hipStreamQuery query test",
        Effect::Status,
    ),
    (
        "sem_getvalue MPI_Test MPI_Testall MPI_Testany MPI_Iprobe ncclCommGetAsyncError vkGetFenceStatus vkGetEventStatus zeEventQueryStatus isCompleted use_count \
         exists",
        Effect::Status,
    ),
    ("empty isEmpty", Effect::IsEmpty),
    ("size size_approx", Effect::Length),
    ("lock_guard unique_lock scoped_lock shared_lock pthread_mutex_lock", Effect::Lock),
    ("pthread_mutex_unlock", Effect::Inert),
    ("__builtin_ia32_pause YieldProcessor __yield", Effect::Pause(Pause::Hint)),
    ("yield pthread_yield SwitchToThread thrd_yield", Effect::Pause(Pause::Yield)),
    ("Sleep __nanosleep", Effect::Pause(Pause::Sleep)),
    (
        "poll select epoll_wait zmq_poll pause futex recv recvfrom zmq_recv join",
        Effect::Pause(Pause::Block),
    ),
    ("clock clock64 wall_clock64 now time __rdtsc rdtsc MPI_Wtime omp_get_wtime", Effect::Clock),
    (
        "__threadfence __threadfence_block __threadfence_system __syncthreads __syncwarp \
         atomic_thread_fence atomic_signal_fence __atomic_thread_fence __sync_synchronize \
         _mm_mfence _mm_lfence _mm_sfence",
        Effect::Fence,
    ),
    (
        "__shfl_sync __ballot_sync __all_sync __any_sync __all __any __syncthreads_and \
         __syncthreads_or __syncthreads_count atomic_ref duration_cast count data seconds milliseconds \
         microseconds nanoseconds",
        Effect::Pure,
    ),
    ("has_value __builtin_expect likely unlikely LIKELY UNLIKELY", Effect::Same),
    ("__trap trap __builtin_trap terminate", Effect::Abort),
];

/// The effect of a library's function or method.
pub(crate) fn effect(language: Language, name: &str) -> Option<Effect> {
    static TABLES: LazyLock<[FxHashMap<&str, Effect>; 3]> =
        LazyLock::new(|| [RUST, PYTHON, CPP].map(|own| by_name(&[COMMON, own])));
    let [rust, python, cpp] = &*TABLES;
    match language {
        Language::Rust => rust.get(name),
        Language::Python => python.get(name),
        Language::Cpp => cpp.get(name.trim_end_matches("_system").trim_end_matches("_block")),
    }
    .copied()
}

pub(crate) fn starts_with_any(name: &str, words: &str) -> bool {
    split(name).next().is_some_and(|first| mentions(first, words))
}

pub(crate) fn ends_with_any(name: &str, words: &str) -> bool {
    split(name).next_back().is_some_and(|last| mentions(last, words))
}

/// The effect of a project's function whose name says more than its body would.
pub(crate) fn effect_by_purpose(name: &str, is_in_wait: bool) -> Option<Effect> {
    // `log_progress` in a wait only reports, but `trace_ray` may be all that a loop does.
    let is_plain =
        split(name).count() == 1 || name.ends_with('!') || !name.contains(char::is_lowercase);
    if (is_plain || is_in_wait)
        && starts_with_any(
            name,
            "log trace debug dbg info warn warning print println eprintln printf fprintf",
        )
    {
        Some(Effect::Log)
    } else {
        let is_check = name.ends_with("CHECK") || name.ends_with("ENFORCE");
        (is_check || mentions(name, "assert")).then_some(Effect::Require)
    }
}

/// The effect of a project's function whose body cannot be seen.
pub(crate) fn effect_by_name(name: &str) -> Option<Effect> {
    let is_ordered = mentions(name, "atomic acquire acq relaxed volatile");
    Some(match () {
        () if starts_with_any(name, "try") => return effect_of_test(name),
        () if mentions(name, "ld load read") && is_ordered => Effect::Load,
        () if is_ordered && ends_with_any(name, "fetch") && mentions(name, "nvshmem") => {
            Effect::Load
        }
        () if mentions(name, "st store")
            && mentions(name, "atomic release rel relaxed volatile") =>
        {
            Effect::Store
        }
        () if mentions(name, "atomic red") && mentions(name, "add inc") => Effect::Count,
        () if mentions(name, "cas") => exchange(0, 1, true, false),
        () if mentions(name, "fence membar") => Effect::Fence,
        () if mentions(name, "sleep delay") => Effect::Pause(Pause::Sleep),
        () if mentions(name, "wait park backoff") => Effect::Pause(Pause::Block),
        () if mentions(name, "yield") => Effect::Pause(Pause::Yield),
        () if mentions(name, "relax pause")
            && (split(name).count() == 1 || mentions(name, "cpu spin mm")) =>
        {
            Effect::Pause(Pause::Hint)
        }
        () if mentions(name, TIME_WORDS) => Effect::Clock,
        () if starts_with_any(name, "is has should") => Effect::Pure,
        () => return None,
    })
}

/// The same for a function whose result is tested, and so tells whether it succeeded.
pub(crate) fn effect_of_test(name: &str) -> Option<Effect> {
    Some(match () {
        () if mentions(name, "wait until for timed timeout blocking") => return None,
        () if mentions(name, "pop push dequeue enqueue") => Effect::TryTransfer(Failure::Falsy),
        () if starts_with_any(name, "try") && mentions(name, "recv receive send") => {
            Effect::TryTransfer(Failure::Falsy)
        }
        () if starts_with_any(name, "try") && mentions(name, "lock acquire") => {
            Effect::TryLock(Failure::Falsy)
        }
        () if ends_with_any(name, "ready done finished completed full")
            && !mentions(name, "set mark notify signal process handle step") =>
        {
            Effect::Pure
        }
        () => return None,
    })
}

/// Whether a function's name says that it only asks for a state.
pub(crate) fn is_question(name: &str) -> bool {
    mentions(
        name,
        "ready done finished complete completed status state exists available busy pending alive \
         running empty full query check",
    ) && !mentions(name, "next step advance run process update set read consume skip pop take")
}

/// Whether only GPU code has the name.
pub(crate) fn is_device_name(name: &str) -> bool {
    const STARTS: &str = "threadIdx blockIdx atomicCAS atomicAdd atomicExch __sync __threadfence";
    STARTS.split(' ').any(|start| name.starts_with(start)) && !name.starts_with("__sync_")
}

/// Whether the call makes the threads of a block or a warp wait for one another.
pub(crate) fn is_block_barrier(name: &str) -> bool {
    matches!(name, "__syncthreads" | "__syncwarp" | "debug_barrier" | "sync_cube")
}

pub(crate) fn is_stop_name(name: &str) -> bool {
    mentions(name, ABORT_WORDS) || mentions(name, STOP_WORDS)
}

/// The effect of an inline assembly template: that of its most telling instruction.
pub(crate) fn effect_of_assembly(template: &str) -> Option<Effect> {
    let has = |words| mentions(template, words);
    Some(match () {
        () if has("trap") => Effect::Abort,
        () if has("nanosleep sleep") => Effect::Pause(Pause::Sleep),
        () if has("wait wfe") => Effect::Pause(Pause::Block),
        () if has("clock globaltimer rdtsc") => Effect::Clock,
        () if has("atom") => {
            let adds_zero = template.trim_end_matches([';', ' ']).ends_with(" 0");
            if has("cas exch") || adds_zero { Effect::Swap } else { Effect::Count }
        }
        () if has("st red") => Effect::Store,
        () if has("ld") && has("acquire relaxed volatile cv cg") => Effect::Load,
        () if has("pause yield nop isb") => Effect::Pause(Pause::Hint),
        () if has("fence membar bar mfence") || template.trim().is_empty() => Effect::Fence,
        () => return None,
    })
}

/// Words of names and flags.
pub(crate) const TIME_WORDS: &str =
    "clock time gettime gettimeofday timer now elapsed deadline timeout timed expired";
pub(crate) const ABORT_WORDS: &str = "abort aborted cancel cancelled canceled error failed poisoned stop exit quit kill shutdown terminate terminated halt";
pub(crate) const STOP_WORDS: &str =
    "stopped stopping done running run alive active closed interrupted";
/// Calls that ask a task whether it has finished.
pub(crate) const TASK_WORDS: &str = "done finished completed ready alive wait query test";
pub(crate) const HOLD_WORDS: &str = "paused suspended";
pub(crate) const TALLY_WORDS: &str =
    "spin spins retry retries tries attempts polls waits idle stalls";
pub(crate) const QUEUE_WORDS: &str =
    "queue q inbox mailbox ring channel injector backlog tasks jobs requests";
pub(crate) const LOCK_WORDS: &str = "lock locks locked mutex spinlock latch";
pub(crate) const BARRIER_WORDS: &str = "barrier barriers bar arrive arrived arrival rendezvous";
pub(crate) const COLLECTIVE_WORDS: &str = "allreduce allgather alltoall reduce gather scatter broadcast collective lamport handshake fifo";
/// Types that threads meet in, and their methods.
pub(crate) const PRIMITIVE_WORDS: &str =
    "channel chan queue deque ring buffer slot block list stack cell sender receiver";
pub(crate) const PRIMITIVE_METHODS: &str =
    "push pop send recv read write wait enqueue dequeue steal insert get drop next";
/// Python's views of memory that another process writes.
pub(crate) const MAPPED_WORDS: &str = "buf buffer shm shared mmap value";
/// Calls that are likely to block, or to move on through their input.
pub(crate) const BLOCKING_WORDS: &str =
    "wait sleep pop take read readline getline input prompt accept next random rand sample";
/// Calls that ask whether there is anything, and return without waiting for it.
pub(crate) const ASKING_WORDS: &str = "dequeue retrieve fetch claim peek try";

pub(crate) const TRANSFER_WORDS: &str = "recv recvfrom receive read accept send sendto write";
/// What has a `recv` that is no channel's.
pub(crate) const SOCKET_WORDS: &str = "conn connection socket sock server listener";
/// Calls that ask whether the other end of a channel has gone.
pub(crate) const CLOSURE_WORDS: &str = "connected disconnected closed terminated";
/// Methods that hand a `None` or an `Err` on as it is.
pub(crate) const ADAPTOR_WORDS: &str = "map and filter inspect context instrument cloned copied";
/// Errors by which a poll says that there is nothing to get yet.
pub(crate) const NOT_YET_WORDS: &str = "empty full would timeout again busy insufficient";
/// The same for input and output, as they are written.
pub(crate) const REFUSALS: &str = "WouldBlock BlockingIOError EAGAIN EWOULDBLOCK";
pub(crate) const TRITON_ASSEMBLY: &str = "inline_asm_elementwise";
pub(crate) const REMOTE_WORDS: &str = "sys system remote peer peers host rdma nvshmem";
pub(crate) const WRITE_WORDS: &str = "atomic exchange swap xchg cmpxchg set store write update put";
pub(crate) const REPORT_WORDS: &str = "bar emit report show print log update set";
pub(crate) const NO_WAIT_WORDS: &str = "noblock dontwait nonblock nowait wnohang";
/// Receivers whose `poll()` blocks unless told otherwise.
pub(crate) const POLLER_WORDS: &str = "poller sock socket epoll selector watcher";
