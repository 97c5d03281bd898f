//! The words of a name: `maxFileSize` and `MAX_FILE_SIZE` are both `max`, `file`, `size`.

/// In the case in which they are written. Digits separate words.
pub(crate) fn split(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    let bytes = name.as_bytes();
    let starts_word = move |at: usize| {
        let before = at.checked_sub(1).map(|before| bytes[before]).filter(u8::is_ascii_alphabetic);
        bytes[at].is_ascii_alphabetic()
            && before.is_none_or(|before| {
                bytes[at].is_ascii_uppercase()
                    && (before.is_ascii_lowercase()
                        || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
            })
    };
    (0..bytes.len()).filter(move |&at| starts_word(at)).map(move |start| {
        let end = (start + 1..bytes.len())
            .find(|&at| !bytes[at].is_ascii_alphabetic() || starts_word(at));
        &name[start..end.unwrap_or(bytes.len())]
    })
}

/// Whether one of the name's words is among `words`, which are separated by spaces.
pub(crate) fn mentions(name: &str, words: &str) -> bool {
    // Most known words have a letter that the name lacks, which spares splitting it.
    let letters = |text: &str| text.bytes().fold(0_u32, |set, byte| set | 1 << (byte % 32));
    let absent = !letters(name);
    let mut candidates = words.split_ascii_whitespace().filter(|it| letters(it) & absent == 0);
    candidates.any(|known| split(name).any(|word| known.eq_ignore_ascii_case(word)))
}

pub(crate) fn first_segment(path: &str) -> &str {
    path.bytes().position(|byte| byte == b'.').map_or(path, |dot| &path[..dot])
}

/// The last segment of a dotted path.
pub(crate) fn last_segment(path: &str) -> &str {
    path.bytes().rposition(|byte| byte == b'.').map_or(path, |dot| &path[dot + 1..])
}

pub(crate) fn last_two(path: &str) -> &str {
    let mut dots = path.bytes().enumerate().rev().filter(|(_, byte)| *byte == b'.');
    dots.nth(1).map_or(path, |(at, _)| &path[at + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_in_every_convention() {
        let words = |name| split(name).collect::<Vec<_>>();
        assert_eq!(words("_max_file2size"), ["max", "file", "size"]);
        assert_eq!(words("GetGPUMemory"), ["Get", "GPU", "Memory"]);
        assert_eq!(words("größe_N"), ["gr", "e", "N"]);
    }
}
