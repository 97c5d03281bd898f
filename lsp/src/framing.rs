//! Cuts the input into messages, and mends the text that editors send and JSON parsers refuse.

use std::io::{self, BufRead, ErrorKind, Read};

use lsp_server::Message;

/// `None` at the end of the input. After an `InvalidData` error the next message can be read.
pub(crate) fn read(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // What is left of a message whose length was wrong may come before the header's name.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length =
                Some(value.trim().parse().map_err(|_| invalid("Content-Length is no number"))?);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            if input.take(length).read_to_end(&mut body)? as u64 != length {
                return Ok(None);
            }
            return serde_json::from_slice(&mended(body)).map(Some).map_err(invalid);
        }
    }
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

/// A buffer can hold bytes that are no UTF-8, or half of a surrogate pair. Each gives way to a
/// character of the same length, so that no column moves.
fn mended(body: Vec<u8>) -> Vec<u8> {
    let mut json = String::from_utf8(body).map(String::into_bytes).unwrap_or_else(|error| {
        let chunks = error.as_bytes().utf8_chunks();
        chunks.flat_map(|it| it.valid().bytes().chain(it.invalid().iter().map(|_| b'?'))).collect()
    });
    const ESCAPE: usize = r"\ud83d".len();
    let mut at = 0;
    while let Some(skipped) =
        json.get(at..).and_then(|rest| rest.iter().position(|&it| it == b'\\'))
    {
        at += skipped;
        at += match (unit_at(&json, at), unit_at(&json, at + ESCAPE)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 2 * ESCAPE,
            (Some(0xd800..0xe000), _) => {
                json[at..at + ESCAPE].copy_from_slice(br"\ufffd");
                ESCAPE
            }
            _ => 2,
        };
    }
    json
}

fn unit_at(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..)?.strip_prefix(br"\u")?.get(..4)?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
