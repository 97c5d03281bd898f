//! Turns a cell into plain Python, offset for offset, as IPython's input transformers would.
//!
//! A form feed sets Python's indentation back to nothing, so it stands in for what IPython strips
//! from the start of a line.

use std::ops::Range;

use crate::Language;
use crate::report::tokens::{Kind, Tokens, line_length};

/// Cell magics under which the cell is still Python.
const PYTHON_CELL_MAGICS: &[&str] =
    &["capture", "debug", "memit", "mprun", "prun", "px", "time", "timeit"];

/// Magics that run the rest of their line, with the letters of their options that take a value.
const RUNNING_MAGICS: &[(&str, &str)] = &[
    ("debug", "b"),
    ("lprun", "fmDTu"),
    ("memit", "irt"),
    ("mprun", "fT"),
    ("prun", "DlsT"),
    ("time", ""),
    ("timeit", "nprv"),
];

const STRIPPED: char = '\x0c';

/// `cell` ends in a line feed.
pub(super) fn as_python(cell: &str) -> String {
    let mut cell = Cell { code: cell.into(), has_prompts: false };
    cell.strip_margin();
    let (mut at, mut is_at_top) = (0, true);
    while let Some(token) = Tokens::new(&cell.code, Language::Python, at).next() {
        let start = token.span.start as usize;
        if token.kind == Kind::LineEnd {
            at = start + 1;
            continue;
        }
        if let Some(magic) = cell.code[start..].strip_prefix("%%").filter(|_| is_at_top) {
            let name = magic.split(char::is_whitespace).next().unwrap_or_default();
            if !PYTHON_CELL_MAGICS.contains(&name) {
                cell.fill(start..cell.code.len(), ' ');
                break;
            }
        } else {
            is_at_top = false;
        }
        at = cell.take_statement(at, start);
    }
    cell.code
}

struct Cell {
    code: String,
    has_prompts: bool,
}

impl Cell {
    /// A cell may be indented as a whole.
    fn strip_margin(&mut self) {
        let lines = self.code.lines().filter(|line| !line.trim().is_empty());
        let margin =
            lines.map(|line| line.len() - line.trim_ascii_start().len()).min().unwrap_or(0);
        self.strip_from_lines(0, |line| (!line.trim().is_empty()).then_some(margin));
    }

    /// Takes the statement that starts at `start`, and says where to read on.
    fn take_statement(&mut self, line_start: usize, start: usize) -> usize {
        let rest = &self.code[start..];
        if !self.has_prompts && first_prompt(rest).is_some() {
            self.has_prompts = true;
            self.strip_from_lines(line_start, |line| {
                let bare = line.trim_ascii_start();
                let prompt = first_prompt(bare).or_else(|| further_prompt(bare))?;
                Some(
                    line.len() - bare.len() + prompt + usize::from(bare[prompt..].starts_with(' ')),
                )
            });
            return line_start;
        }
        if let Some(length) = running_magic(rest) {
            let blanks = &self.code[line_start..start];
            let indent = blanks.rsplit(STRIPPED).next().unwrap_or_default().to_owned();
            let stripped = STRIPPED.to_string().repeat(blanks.len() + length - indent.len());
            self.code.replace_range(line_start..start + length, &(stripped + &indent));
            return line_start;
        }
        let is_bare_install =
            ["pip install ", "conda install "].iter().any(|it| rest.starts_with(it));
        if rest.starts_with(['%', '!', '?', ',', ';', '/']) || is_bare_install {
            return self.replace_command(start);
        }
        self.take_python(start)
    }

    /// A statement may still assign what a command gives, or end in `?` to ask for help.
    fn take_python(&mut self, start: usize) -> usize {
        let (mut depth, mut previous, mut at) = (0_usize, Kind::LineEnd, start);
        while let Some(token) = Tokens::new(&self.code, Language::Python, at).next() {
            let here = token.span.start as usize;
            let is_value = depth == 0 && previous == Kind::Symbol(b'=');
            at = token.span.end as usize;
            match token.kind {
                Kind::Symbol(b'(' | b'[' | b'{') => depth += 1,
                Kind::Symbol(b')' | b']' | b'}') => depth = depth.saturating_sub(1),
                Kind::Symbol(b'%' | b'!') if is_value => match running_magic(&self.code[here..]) {
                    Some(length) => {
                        self.fill(here..here + length, ' ');
                        continue;
                    }
                    None => return self.replace_command(here),
                },
                Kind::LineEnd if depth == 0 && previous == Kind::Symbol(b'?') => {
                    self.name_in_place_of(start..here);
                    return at;
                }
                Kind::LineEnd if depth == 0 => return at,
                _ => {}
            }
            previous = token.kind;
        }
        self.code.len()
    }

    /// Says where the next line starts.
    fn replace_command(&mut self, start: usize) -> usize {
        let mut end = start + line_length(&self.code[start..]);
        while self.code[start..end].trim_end().ends_with('\\') && end + 1 < self.code.len() {
            end += 1 + line_length(&self.code[end + 1..]);
        }
        self.name_in_place_of(start..end);
        end + 1
    }

    fn name_in_place_of(&mut self, range: Range<usize>) {
        self.fill(range.clone(), ' ');
        self.code.replace_range(range.start..=range.start, "_");
    }

    fn strip_from_lines(&mut self, mut at: usize, length_in: impl Fn(&str) -> Option<usize>) {
        while at < self.code.len() {
            let end = at + line_length(&self.code[at..]);
            self.fill(at..at + length_in(&self.code[at..end]).unwrap_or(0), STRIPPED);
            at = end + 1;
        }
    }

    /// Line ends stay.
    fn fill(&mut self, range: Range<usize>, filler: char) {
        let replace = |byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { filler };
        let filled: String = self.code[range.clone()].bytes().map(replace).collect();
        self.code.replace_range(range, &filled);
    }
}

/// The length of `>>>` or `In [3]:`.
fn first_prompt(line: &str) -> Option<usize> {
    let numbered = || {
        line.strip_prefix("In [")?
            .trim_start_matches(|it: char| it.is_ascii_digit())
            .strip_prefix("]:")
    };
    line.strip_prefix(">>>").or_else(numbered).map(|rest| line.len() - rest.len())
}

/// The length of `...` or `...:`.
fn further_prompt(line: &str) -> Option<usize> {
    let rest = line.strip_prefix("...")?.trim_start_matches('.');
    Some(line.len() - rest.strip_prefix(':').unwrap_or(rest).len())
}

/// The length of a magic and its options, if code follows that it runs.
fn running_magic(text: &str) -> Option<usize> {
    let line = &text.strip_prefix('%')?[..line_length(text) - 1];
    let (name, mut rest) = line.trim_start_matches('%').split_once([' ', '\t'])?;
    let (_, with_value) = RUNNING_MAGICS.iter().find(|(known, _)| *known == name)?;
    let mut is_value = false;
    loop {
        rest = rest.trim_ascii_start();
        let word = rest.split_ascii_whitespace().next().filter(|word| !word.starts_with('#'))?;
        if !is_value && !word.starts_with('-') {
            return Some(1 + line.len() - rest.len());
        }
        let takes_value = |letter| with_value.contains(letter);
        is_value = !is_value && word.find(takes_value) == Some(word.len() - 1);
        rest = &rest[word.len()..];
    }
}
