//! Which files have which words, in eight bytes for each distinct word of a file.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A posting is a word's hash above a file's number.
const FILE_BITS: u32 = 20;
const FILE_MASK: u64 = (1 << FILE_BITS) - 1;
pub(super) const MAX_FILES: usize = 1 << FILE_BITS;

/// How many edited files are kept apart, so that a keystroke need not move the whole table.
const MAX_EDITED: usize = 32;

static IS_WORD_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn is_word_byte(byte: &u8) -> bool {
    IS_WORD_BYTE[usize::from(*byte)]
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
    for word in text.split(|byte| !is_word_byte(byte)) {
        if word.first().is_some_and(|first| !first.is_ascii_digit()) {
            let hash = hash(word);
            if std::mem::replace(&mut lately[(hash >> 54) as usize], hash) != hash {
                postings.push(hash | file as u64);
            }
        }
    }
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
