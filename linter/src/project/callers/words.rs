//! Which files have which words, in eight bytes for each distinct word of a file.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A posting is a word's hash above a file's number.
const FILE_BITS: u32 = 20;
const FILE_MASK: u64 = (1 << FILE_BITS) - 1;
pub(super) const MAX_FILES: usize = 1 << FILE_BITS;

/// How many edited files are kept apart, so that a keystroke need not move the whole table.
const MAX_EDITED: usize = 32;

/// Without branches, so that many bytes are tested at once.
fn is_word_byte(&byte: &u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26)
        | (byte.wrapping_sub(b'0') < 10)
        | (byte == b'_')
        | (byte >= 0x80)
}

/// A bit for each of up to 64 bytes.
fn word_bits(block: &[u8]) -> u64 {
    /// Moves the lowest bit of each of eight bytes into the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, byte)| *flag = u8::from(is_word_byte(byte)));
    let eights = flags.as_chunks::<8>().0.iter().map(|it| u64::from_le_bytes(*it));
    eights.rev().fold(0, |bits, eight| bits << 8 | eight.wrapping_mul(GATHER) >> 56)
}

/// Visits each run of letters, digits and underscores.
fn for_each_run<'a>(text: &'a [u8], mut visit: impl FnMut(&'a [u8])) {
    let mut start = None;
    for (number, block) in text.chunks(64).enumerate() {
        let bits = word_bits(block);
        let mut edges = bits ^ (bits << 1 | u64::from(start.is_some()));
        while edges != 0 {
            let at = 64 * number + edges.trailing_zeros() as usize;
            match start.take() {
                Some(start) => visit(&text[start..at]),
                None => start = Some(at),
            }
            edges &= edges - 1;
        }
    }
    start.inspect(|&start| visit(&text[start..]));
}

/// Numbers are no words: tables of them would fill the index.
pub(super) fn is_word(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit()) && text.iter().all(is_word_byte)
}

fn hash(word: &[u8]) -> u64 {
    FxBuildHasher.hash_one(word) << FILE_BITS
}

/// One for each distinct word of the text, sorted.
pub(super) fn postings(file: usize, text: &[u8]) -> Vec<u64> {
    // Most words are repeats, which this keeps out of the sort.
    let mut lately = [0; 1024];
    let mut postings = Vec::new();
    for_each_run(text, |word| {
        if word.first().is_some_and(|first| !first.is_ascii_digit()) {
            let hash = hash(word);
            if std::mem::replace(&mut lately[(hash >> 54) as usize], hash) != hash {
                postings.push(hash | file as u64);
            }
        }
    });
    postings.sort_unstable();
    postings.dedup();
    postings
}

#[derive(Default)]
pub(super) struct Words {
    sorted: Vec<u64>,
    /// By file. These stand in for the file's postings in `sorted`.
    edited: FxHashMap<usize, Vec<u64>>,
}

impl Words {
    pub fn new(mut postings: Vec<u64>) -> Self {
        postings.sort_unstable();
        postings.shrink_to_fit();
        Self { sorted: postings, edited: FxHashMap::default() }
    }

    pub fn replace(&mut self, files: impl IntoIterator<Item = (usize, Vec<u64>)>) {
        self.edited.extend(files);
        if self.edited.len() > MAX_EDITED {
            let Self { mut sorted, edited } = std::mem::take(self);
            sorted.retain(|&posting| !edited.contains_key(&file_of(posting)));
            sorted.extend(edited.into_values().flatten());
            *self = Self::new(sorted);
        }
    }

    /// In no order.
    pub fn files_with(&self, word: &str) -> impl Iterator<Item = usize> {
        let hash = hash(word.as_bytes());
        let unedited = files_in(&self.sorted, hash).filter(|file| !self.edited.contains_key(file));
        unedited.chain(self.edited.values().flat_map(move |postings| files_in(postings, hash)))
    }
}

fn files_in(postings: &[u64], hash: u64) -> impl Iterator<Item = usize> {
    let from_first = postings[postings.partition_point(|&posting| posting < hash)..].iter();
    from_first.copied().take_while(move |posting| posting & !FILE_MASK == hash).map(file_of)
}

fn file_of(posting: u64) -> usize {
    (posting & FILE_MASK) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_found_across_blocks_and_at_the_end() {
        let all_bytes = (0..=u8::MAX).flat_map(|byte| [b'a', byte]);
        let text: Vec<u8> = all_bytes.chain(b"x = y_1;  ".repeat(30)).collect();
        let ends_run =
            |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
        for text in (0..text.len()).map(|end| &text[..end]) {
            let mut runs = Vec::new();
            for_each_run(text, |run| runs.push(run));
            assert_eq!(runs, Vec::from_iter(text.split(ends_run).filter(|it| !it.is_empty())));
        }
    }
}
