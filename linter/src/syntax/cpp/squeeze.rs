//! Shortens disguised text for the parser, whose lexer is compiled without optimisation and costs
//! as much for a blank or a letter as for anything else.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::syntax::squeezed::Squeezed;

/// The grammar's shorter keywords are not all among the names of its tokens.
const MIN_SHORTENED_NAME: usize = 7;

static KEYWORDS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let language = tree_sitter::Language::from(tree_sitter_cuda::LANGUAGE);
    let kinds = 0..language.node_kind_count() as u16;
    kinds.filter_map(|kind| language.node_kind_for_id(kind)).map(String::from).collect()
});

/// Text for which the file has no room, between two of its tokens.
pub(super) struct Insertion {
    pub offset: usize,
    pub text: &'static str,
    /// Whether it counts as part of the token before it, and not of the one after.
    pub is_suffix: bool,
}

/// The text with one space for each run of them, and two letters for each long name.
pub(super) fn squeeze(text: &str, mut insertions: Vec<Insertion>) -> Squeezed {
    insertions.sort_by_key(|insertion| (insertion.offset, !insertion.is_suffix));
    let mut insertions = insertions.into_iter().peekable();
    let mut insert_up_to = |short: &mut Squeezed, offset: usize| {
        while let Some(next) = insertions.next_if(|next| next.offset <= offset) {
            let place = next.offset - usize::from(next.is_suffix);
            next.text.chars().for_each(|character| short.stand_in(character, place));
        }
    };
    let mut short = Squeezed::with_capacity(text.len() / 2);
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let same_run = |&a: &u8, &b: &u8| (a == b' ' && b == b' ') || (is_in_name(a) && is_in_name(b));
    let mut start = 0;
    for run in text.as_bytes().chunk_by(same_run) {
        let end = start + run.len();
        insert_up_to(&mut short, start);
        match run[0] {
            b' ' => short.stand_in(' ', start),
            0x80.. => short.stand_in('?', start),
            _ if is_long_name(run) => short.abridge(start..end),
            _ => short.copy(text, start..end),
        }
        start = end;
    }
    insert_up_to(&mut short, start);
    short
}

fn is_long_name(word: &[u8]) -> bool {
    word.len() >= MIN_SHORTENED_NAME
        && word[0].is_ascii_alphabetic()
        && !word.ends_with(b"_t")
        && str::from_utf8(word).is_ok_and(|word| !KEYWORDS.contains(word))
}
