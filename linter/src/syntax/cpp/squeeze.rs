//! Shortens disguised text for the parser, whose lexer is compiled without optimisation and costs
//! as much for a blank or a letter as for anything else.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The grammar's shorter keywords are not all among the names of its tokens.
const MIN_SHORTENED_NAME: usize = 7;

static KEYWORDS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let language = tree_sitter::Language::from(tree_sitter_cuda::LANGUAGE);
    let kinds = 0..language.node_kind_count() as u16;
    kinds.filter_map(|kind| language.node_kind_for_id(kind)).map(String::from).collect()
});

/// The text with one space for each run of them and two letters for each long name, and the offset
/// that each of its bytes stands for.
pub(super) fn squeeze(text: &str) -> (String, Vec<u32>) {
    let (mut short, mut offsets) = (String::new(), Vec::new());
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let same_run = |&a: &u8, &b: &u8| (a == b' ' && b == b' ') || (is_in_name(a) && is_in_name(b));
    let mut start = 0;
    for run in text.as_bytes().chunk_by(same_run) {
        let end = start + run.len() as u32;
        if run[0] == b' ' {
            short.push(' ');
            offsets.push(start);
        } else if is_long_name(run) {
            short.push_str("zz");
            offsets.extend([start, end - 1]);
        } else {
            short.extend(run.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { '?' }));
            offsets.extend(start..end);
        }
        start = end;
    }
    (short, offsets)
}

fn is_long_name(word: &[u8]) -> bool {
    word.len() >= MIN_SHORTENED_NAME
        && word[0].is_ascii_alphabetic()
        && !word.ends_with(b"_t")
        && str::from_utf8(word).is_ok_and(|word| !KEYWORDS.contains(word))
}
