#![no_main]

libfuzzer_sys::fuzz_target!(|format: &str| {
    let code = format!(
        "import struct\ndef f(data, n):\n    \
         file_size, offset = struct.unpack(f'{format}', data)\n    \
         return struct.pack('{format}' % n, data.nbytes, file_size, *data)\n"
    );
    widthlint_fuzz::check("input.py", code.as_bytes());
});
