//! `widthlint triage`. The messages are those that the libraries print.

use crate::scratch::{COUNTER, Outcome, Scratch, TOTAL};

const TORCH_ERROR: &str = "RuntimeError: value cannot be converted to type int32 without overflow";

/// A message, and words of the failure's title.
const MESSAGES: &[(&str, &str)] = &[
    ("attempt to add with overflow", "addition"),
    ("thread 'main' panicked at 'attempt to multiply with overflow', src/a.rs:2:5", "product"),
    ("attempt to subtract with overflow", "below zero"),
    (TORCH_ERROR, "torch refused"),
    ("RuntimeError: value cannot be converted to type int without overflow", "torch refused"),
    (
        "AttributeError: type object 'torch.storage.UntypedStorage' has no attribute 'dtype'",
        "unsigned",
    ),
    ("KeyError: 'dtype torch.uint64 is not recognized'", "unsigned"),
    ("OverflowError: Python integer 2147483648 out of bounds for int32", "NumPy"),
    ("a.py:3: RuntimeWarning: overflow encountered in scalar multiply", "NumPy"),
    (
        "Explicitly requested dtype int64 requested in array is not available, and will be truncated to dtype int32.",
        "JAX gave",
    ),
    ("struct.error: 'I' format requires 0 <= number <= 4294967295", "packed field"),
    ("struct.error: argument out of range", "packed field"),
    ("OverflowError: int too big to convert", "packed field"),
    ("OverflowError: signed integer is greater than maximum", "packed field"),
    ("pyarrow.lib.ArrowInvalid: offset overflow while concatenating arrays", "Arrow"),
    ("ArrowInvalid: Integer value 2147483648 not in range: -2147483648 to 2147483647", "Arrow"),
    ("RuntimeError: CUDA error: device-side assert triggered", "assertion"),
    ("main.cpp:6: void f(): Device-side assertion `false' failed.", "assertion"),
    ("torch.AcceleratorError: HIP error: an illegal memory access was encountered", "not its own"),
    (
        "Memory access fault by GPU node-4 (Agent handle: 0x1c93d70) on address (nil).",
        "not its own",
    ),
    ("c10::Error: CUDA error: invalid configuration argument", "launched"),
    ("RuntimeError: Triton Error [CUDA]: invalid argument", "launched"),
    ("[Rank 2] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=7)", "timed out"),
    ("Thread 7370 (active+gil): \"MainThread\"", "hang"),
    ("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB", "out of memory"),
    ("RuntimeError: Invalid scalar type", "unsigned"),
    (
        "TypeError: Input tensor data type is not supported for NCCL process group: UInt32",
        "unsigned",
    ),
    ("RuntimeError: ScalarType UInt64 is an unexpected tensor scalar type", "unsigned"),
    (
        "OverflowError: An overflow was encountered while parsing an argument to a jitted computation",
        "NumPy",
    ),
    ("ValueError: Overflow when unpacking long long", "torch refused"),
    ("RuntimeError: CUDA error: invalid argument", "launched"),
    ("ResourceExhaustedError: OOM when allocating tensor with shape[8,4096]", "out of memory"),
    ("RESOURCE_EXHAUSTED: Allocation (size=68719476736) would exceed memory", "out of memory"),
    ("Ran out of memory in memory space hbm. Used 20.1G of 15.75G hbm.", "out of memory"),
    ("RuntimeError: Trying to create tensor with negative dimension -5: [-5]", "absurd size"),
    ("RuntimeError: zeros: Dimension size must be non-negative.", "absurd size"),
    ("RuntimeError: invalid shape dimension -2147483648", "absurd size"),
    ("ValueError: negative dimensions are not allowed", "absurd size"),
    ("terminate called after throwing an instance of 'std::length_error'", "absurd size"),
    ("capacity overflow", "absurd size"),
    ("range end index 18446744071562067968 out of range for slice of length 16", "huge index"),
    ("index out of bounds: the len is 5000000000 but the index is 5000000001", "huge index"),
    ("RuntimeError: numel: integer multiplication overflow", "absurd size"),
    (
        "alloc_cpu() seems to have been called with negative number: 18446744071562067968",
        "absurd size",
    ),
    ("ValueError: Maximum allowed dimension exceeded", "absurd size"),
    ("MemoryError: Unable to allocate 4.00 EiB for an array", "absurd size"),
    ("memory allocation of 36028797018963968 bytes failed", "absurd size"),
    ("IndexError: index -2147483648 is out of bounds for axis 0 with size 3", "huge index"),
    ("a.cpp:1:47: runtime error: signed integer overflow: 70000 * 70000 cannot be", "sanitizer"),
    ("TypeError: Object of type uint32 is not JSON serializable", "serializer"),
    ("TypeError: Type is not JSON serializable: numpy.uint32", "serializer"),
    ("TypeError: can not serialize 'numpy.uint32' object", "serializer"),
    ("cannot encode object: np.uint32(1), of type: <class 'numpy.uint32'>", "serializer"),
    ("OverflowError: MongoDB can only handle up to 8-byte ints", "serializer"),
    ("OverflowError: Python int too large to convert to SQLite INTEGER", "serializer"),
];

fn triage(project: &Scratch, log: impl AsRef<[u8]>) -> Outcome {
    Outcome::of(&mut project.command("triage -"), log.as_ref())
}

/// The listed findings, as `path:line`.
fn listed(outcome: &Outcome) -> Vec<String> {
    let findings = outcome.stdout.lines().filter(|line| line.contains(": narrow-"));
    findings.map(|line| line.splitn(3, ':').take(2).collect::<Vec<_>>().join(":")).collect()
}

#[test]
fn each_message_is_recognised_as_one_failure() {
    let project = Scratch::with(&[]);
    for (message, title) in MESSAGES {
        let outcome = triage(&project, format!("starting\n{message}\n"));
        outcome.exits(0).prints("Not about width: ").prints("No finding here can cause it");
        let headings: Vec<_> =
            outcome.stdout.lines().filter(|it| it.starts_with("Line 2 of")).collect();
        assert!(matches!(headings[..], [only] if only.contains(title)), "{message}: {headings:?}");
    }
}

#[test]
fn other_failures_are_not_recognised() {
    let project = Scratch::with(&[("a.rs", TOTAL)]);
    for log in [
        "",
        "KeyError: 'labels'",
        "RuntimeError: value cannot be converted to type at::Half without overflow",
        "RuntimeWarning: overflow encountered in exp",
        "thread 'main' has overflowed its stack",
        "index out of bounds: the len is 3 but the index is 3",
        "IndexError: index 3 is out of bounds for axis 0 with size 3",
        "memory allocation of 34359738368 bytes failed",
        "TypeError: Object of type Tensor is not JSON serializable",
        "Compile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.",
    ] {
        triage(&project, log).exits(0).prints("not recognised");
    }
    project.run("triage gone.log").exits(2).tells("cannot read gone.log");
}

#[test]
fn the_line_that_panicked_comes_first_then_its_file() {
    let twice = format!("{TOTAL}{}", TOTAL.replace("Upload", "Download"));
    let project = Scratch::with(&[("a/policy.rs", TOTAL), ("z/policy.rs", &twice)]);
    for path in ["/home/else where/repo/z/policy.rs", r"C:\repo\z\policy.rs"] {
        let log = format!("thread 'main' panicked at {path}:16:9:\nattempt to add with overflow\n");
        let outcome = triage(&project, log);
        assert_eq!(listed(outcome.exits(1)), ["z/policy.rs:16", "z/policy.rs:7", "a/policy.rs:7"]);
    }
}

#[test]
fn frames_are_read_through_ranks_timestamps_and_colours() {
    let names = ["a/utils.py", "logger.py", "outer.py", "pkg/state.py"];
    let project = Scratch::with(&names.map(|name| (name, COUNTER)));
    let prefix = "2026-01-02T03:04:05Z \x1b[36m[rank3]:\x1b[0m [logger.py:4]";
    let log = format!(
        "{prefix}   File \"/job/outer.py\", line 4, in main\n\
         {prefix}   File \x1b[35m\"/venv/site-packages/pkg/state.py\"\x1b[0m, line \x1b[35m4\x1b[0m, in f\n\
         {prefix}   File \"/venv/site-packages/torch/utils.py\", line 4, in g\n\
         {prefix} {TORCH_ERROR}\r\n"
    );
    let order = ["pkg/state.py:4", "outer.py:4", "a/utils.py:4", "logger.py:4"];
    assert_eq!(listed(&triage(&project, &log)), order);
    let utf16: Vec<_> =
        format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(listed(&triage(&project, utf16)), order);
}

#[test]
fn baselined_suppressed_and_possible_findings_are_listed() {
    let suppressed = format!("// widthlint: ignore-file[narrow-accumulator] small\n{TOTAL}");
    let project =
        Scratch::with(&[("known.rs", TOTAL), ("quiet.rs", &suppressed), ("tests/a.rs", TOTAL)]);
    project.run("check --write-baseline known.json").exits(0);
    project.write("widthlint.toml", "baseline = 'known.json'");
    project.run("check").exits(0);
    let outcome = triage(&project, "attempt to add with overflow");
    outcome.exits(1).prints("[in the baseline]").prints("[suppressed]").prints("(possible)");
    assert_eq!(listed(&outcome), ["known.rs:7", "quiet.rs:8", "tests/a.rs:7"]);
}

#[test]
fn the_stack_of_a_gpu_fault_is_not_trusted() {
    let ids = "import numpy as np\ndef store(token_ids):\n    \
               return np.array(token_ids, dtype=np.uint16)\n";
    let project = Scratch::with(&[("a.py", ids), ("z.py", ids)]);
    let outcome =
        triage(&project, "File \"z.py\", line 3\nCUDA error: device-side assert triggered");
    outcome.prints("CUDA_LAUNCH_BLOCKING=1").prints("mends nothing").prints("label");
    assert_eq!(listed(&outcome), ["a.py:3", "z.py:3"]);
}

#[test]
fn a_failure_is_found_after_endless_lines_and_far_frames_are_forgotten() {
    let project = Scratch::with(&[("a.py", COUNTER), ("z.py", COUNTER)]);
    let mut log = b"File \"z.py\", line 4\n".to_vec();
    log.extend(b"step \xff\n".repeat(1000));
    // The message straddles a multiple of every likely buffer size.
    log.extend(b"\r".repeat((1 << 20) - 30));
    log.extend(TORCH_ERROR.bytes());
    project.write("run.log", log);
    let outcome = project.run("triage run.log");
    assert_eq!(listed(outcome.prints("Line 1002 of the log")), ["a.py:4", "z.py:4"]);
}

#[test]
fn the_kernel_that_a_device_names_comes_first() {
    let kernel = |name| {
        format!(
            "__global__ void {name}(float* x, int hidden_size) {{\n  int token_idx = blockIdx.x;\n  \
             x[token_idx * hidden_size + threadIdx.x] = 0;\n}}\n"
        )
    };
    let project = Scratch::with(&[("a.cu", &kernel("clear_rows")), ("z.cu", &kernel("zero_rows"))]);
    let sanitizer = "========= Invalid __global__ write of size 4 bytes\n=========    ";
    for (log, first) in [
        (format!("{sanitizer} at zero_rows(float *, int)+0x70"), "z.cu"),
        (format!("{sanitizer} at 0x70 in void ml::zero_rows<float>(T1 *, int)"), "z.cu"),
        (format!("{sanitizer} at helper(int)+0x70 in /build/z.cu:3"), "z.cu"),
        ("ShaderName : _ZN2ml9zero_rowsEPfi\nMemory access fault by GPU node-4".into(), "z.cu"),
        (format!("{sanitizer} Host Frame: zero_rows(float *, int) in z.cu:3"), "a.cu"),
    ] {
        let outcome = triage(&project, &log);
        let listed = outcome.stdout.lines().find(|line| line.contains(": kernel-offset: "));
        assert!(listed.is_some_and(|line| line.starts_with(first)), "{log}\n{}", outcome.stdout);
    }
}
