#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let code = format!(
        "// widthlint:{text}\nfn f(data: &[u8]) -> u32 {{\n    data.len() as u32 /* widthlint:{text} */\n}}\n"
    );
    widthlint_fuzz::check("input.rs", code.as_bytes());
});
