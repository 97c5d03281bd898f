#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| widthlint_fuzz::check("input.cu", bytes));
