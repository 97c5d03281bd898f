#![no_main]

use std::path::Path;

// The command line is a binary, so its reader of logs is compiled in. The rest of it is unused here.
#[expect(dead_code)]
#[path = "../../src/commands/triage/frames.rs"]
mod frames;
#[path = "../../src/commands/triage/kernels.rs"]
mod kernels;
#[expect(dead_code)]
#[path = "../../src/commands/triage/log.rs"]
mod log;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for failure in log::scan(bytes).unwrap() {
        failure.stack.frames_in(&[Path::new("/fuzz/src/train.py"), Path::new("/fuzz/src/lib.rs")]);
    }
});
