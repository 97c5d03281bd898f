//! Reads a log of any size, and keeps only the failures that it shows.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::LazyLock;

use encoding_rs_io::DecodeReaderBytes;
use regex::bytes::{Regex, RegexSet};
use widthlint_linter::report::Signature;
use widthlint_rules::RULES;

use super::frames::Stack;

/// How far from a failure's message its frames may be. Ranks interleave their tracebacks.
const NEARBY_LINES: usize = 300;
/// Progress bars make endless lines, which are read in overlapping pieces.
const PIECE_BYTES: u64 = 32 << 10;
const OVERLAP_BYTES: usize = 512;

pub(super) struct Failure {
    pub signature: &'static Signature,
    /// The line of the log where it first shows, from 1.
    pub line: u64,
    pub stack: Stack,
    /// The piece of the log that last showed it, from 1.
    last_seen: u64,
}

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("a valid pattern"));

/// Every rule's signatures, each once, and their patterns in the same order.
static KNOWN: LazyLock<(Vec<&Signature>, RegexSet)> = LazyLock::new(|| {
    let mut signatures = Vec::new();
    for signature in RULES.iter().flat_map(|rule| rule.signatures) {
        if !signatures.contains(&signature) {
            signatures.push(signature);
        }
    }
    let patterns = signatures.iter().map(|it| format!("(?-u:{})", it.patterns.join("|")));
    let patterns = RegexSet::new(patterns).expect("signatures are valid patterns");
    (signatures, patterns)
});

/// The failures in the order in which they first show.
pub(super) fn scan(log: impl Read) -> io::Result<Vec<Failure>> {
    let (signatures, patterns) = &*KNOWN;
    let mut log = BufReader::new(DecodeReaderBytes::new(log));
    let mut failures: Vec<Failure> = Vec::new();
    let mut recent: VecDeque<Vec<u8>> = VecDeque::new();
    let mut piece = Vec::new();
    let mut line = 1;
    for position in 1u64.. {
        if log.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut piece)? == 0 {
            break;
        }
        if let Cow::Owned(plain) = COLOUR.replace_all(&piece, &b""[..]) {
            piece = plain;
        }
        if patterns.is_match(&piece) {
            for signature in patterns.matches(&piece).into_iter().map(|index| signatures[index]) {
                let known = failures.iter().position(|failure| failure.signature == signature);
                let index = known.unwrap_or_else(|| {
                    failures.push(Failure {
                        signature,
                        line,
                        stack: Stack::default(),
                        last_seen: 0,
                    });
                    failures.len() - 1
                });
                let failure = &mut failures[index];
                let since_last = position - failure.last_seen;
                for (earlier, distance) in recent.iter().rev().zip(1..since_last) {
                    failure.stack.read(earlier, distance, signature.surfaces_late);
                }
                failure.last_seen = position;
            }
        }
        for failure in &mut failures {
            let distance = position - failure.last_seen;
            if distance <= NEARBY_LINES as u64 {
                failure.stack.read(&piece, distance, failure.signature.surfaces_late);
            }
        }

        let mut next = if recent.len() == NEARBY_LINES { recent.pop_front() } else { None }
            .unwrap_or_default();
        next.clear();
        if piece.ends_with(b"\n") {
            line += 1;
        } else {
            next.extend(&piece[piece.len().saturating_sub(OVERLAP_BYTES)..]);
        }
        recent.push_back(std::mem::replace(&mut piece, next));
    }
    Ok(failures)
}
