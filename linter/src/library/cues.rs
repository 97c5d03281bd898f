//! Which kinds of table words a Python file mentions, so that one which no rule can react to need
//! not be parsed. Only words and the characters beside them are read, outside of prose.
//!
//! Rust and C++ have no such filter: nearly every file there names a narrow type or imports one.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::arrays::{self, Operation};
use super::calls::{self, Behaviour, Serializer};
use super::vocabulary::Wording;
use super::waits::{self, Effect, Pause};
use super::words::{last_segment, mentions};
use super::{numbers, rows};
use crate::analysis::value::Memory;
use crate::analysis::{Assumptions, Library, Meaning, Quantity, Width};
use crate::syntax::{DIRECTIVE, MAX_DEPTH, python_without_prose};

/// A set of kinds of words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cues(u16);

impl Cues {
    /// An integer of 32 bits or fewer or without a sign: its dtype, a dtype that may be imported,
    /// a format or type code, or a library whose integers are narrow by default.
    pub const NARROW_INTEGER: Self = Self(1);
    /// A float dtype of 32 bits or fewer, or a way to make a tensor that has one by default.
    pub const NARROW_FLOAT: Self = Self(1 << 1);
    /// A line that adds in place and names a count or a size, or a registered piece of state.
    pub const ADDITION: Self = Self(1 << 2);
    /// A name that says it counts samples or tokens over a run, or one from the settings.
    pub const LASTING_COUNT: Self = Self(1 << 3);
    /// A measure of bytes, which a function of another file may narrow.
    pub const BYTE_SIZE: Self = Self(1 << 4);
    /// A call that pickles, perhaps what a function of another file made.
    pub const PICKLE: Self = Self(1 << 5);
    pub const TRITON: Self = Self(1 << 6);
    pub const WHILE_LOOP: Self = Self(1 << 7);
    /// A call that polls or pauses, a queue, or the `value` of a shared variable.
    pub const POLL: Self = Self(1 << 10);
    pub const DEDICATED_MEMORY: Self = Self(1 << 8);
    pub const BORROWED_MEMORY: Self = Self(1 << 9);
    /// What every file has.
    pub const NONE: Self = Self(0);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn contains(self, other: Self) -> bool {
        self.and(other) == self
    }

    fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }
}

/// Passing over a smaller file saves no time worth having.
const MIN_FILTERED_BYTES: usize = 2048;

/// Whether the text has all the cues of one of `wanted`, or must be parsed for another reason: it
/// has suppressions to check, or looks generated and may be past the limit on nesting.
pub(crate) fn is_worth_parsing(text: &str, wanted: &[Cues], assumptions: &Assumptions) -> bool {
    if text.len() < MIN_FILTERED_BYTES || wanted.contains(&Cues::NONE) || text.contains(DIRECTIVE) {
        return true;
    }
    let text = &python_without_prose(text);
    let is_generated = |(number, line): (usize, &str)| number.max(line.len()) > 4 * MAX_DEPTH;
    let is_named = assumptions.names.keys().any(|name| text.contains(&**name));
    let has_queue = text.contains("queue") || text.contains("Queue");
    let mut seen =
        Cues::LASTING_COUNT.and(Cues::ADDITION).when(is_named).and(Cues::POLL.when(has_queue));
    words(text).map(Word::cues).chain(additions(text)).filter(|&cues| cues != Cues::NONE).any(
        |cues| {
            seen = seen.and(cues);
            wanted.iter().any(|&all| seen.contains(all))
        },
    ) || text.lines().enumerate().any(is_generated)
}

/// The cue of each line with `+=`, or with a `+` and the same name on both sides of `=`.
fn additions(text: &str) -> impl Iterator<Item = Cues> {
    text.lines().filter(|line| line.contains('+')).map(|line| {
        let (target, value) = line.split_once('=').unwrap_or_default();
        let is_text = value.trim_start().trim_start_matches('f').starts_with(['"', '\'']);
        let recurs = || {
            let name = words(target).last();
            name.is_some_and(|name| words(value).any(|word| word.text == name.text))
        };
        let adds = !is_text && (target.ends_with('+') || recurs());
        Cues::ADDITION.when(adds && words(line).any(Word::may_count))
    })
}

#[derive(Clone, Copy)]
struct Word<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_outside_word(letter: char) -> bool {
    !u8::try_from(letter).is_ok_and(is_in_word)
}

fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| is_in_word(byte))?;
        end = start + bytes[start..].iter().take_while(|&&byte| is_in_word(byte)).count();
        Some(Word { before: &text[..start], text: &text[start..end], after: &text[end..] })
    })
}

/// Where a word must stand to be the library's, since many are English or builtins too.
#[derive(Clone, Copy)]
enum Position {
    Anywhere,
    /// After this, such as a dot or `pickle.`.
    After(&'static str),
    /// The end of a string, as in `"<i4"`.
    Quoted,
    /// A call that starts with a string of one letter.
    BeforeTypeCode,
    /// Before a dtype that may be imported: `dtype=`, `.astype(`.
    BeforeDtype,
    /// A call that names no dtype, and is not NumPy's, whose defaults are wide.
    MakingDefaultDtype,
    StartOfLine,
    Before(&'static str),
    /// On a line that starts with `import` or `from`.
    Imported,
}

const CALLED: Position = Position::Before("(");

impl Word<'_> {
    fn cues(self) -> Cues {
        static TABLE: LazyLock<Table> = LazyLock::new(Table::new);
        let Some(uses) = TABLE.0.get(self.text) else { return self.cues_as_name() };
        let fitting = uses.iter().filter(|(position, _)| self.stands(*position));
        fitting.fold(Cues::NONE, |all, (_, cues)| all.and(*cues))
    }

    fn stands(self, position: Position) -> bool {
        match position {
            Position::Anywhere => true,
            Position::After(prefix) => self.before.ends_with(prefix),
            Position::Quoted => self.after.starts_with(['"', '\'']) && !self.before.ends_with(' '),
            Position::BeforeTypeCode => self.after.strip_prefix('(').is_some_and(|arguments| {
                matches!(arguments.trim_start().as_bytes(), [b'"' | b'\'', _, b'"' | b'\'', ..])
            }),
            Position::Before(suffix) => self.after.starts_with(suffix),
            Position::BeforeDtype => self.may_precede_imported_dtype(),
            Position::MakingDefaultDtype => {
                let owner = self.before.strip_suffix('.').map(|it| it.rsplit(is_outside_word));
                let is_numpy = matches!(owner.and_then(|mut it| it.next()), Some("np" | "numpy"));
                self.after.starts_with('(') && !is_numpy && !self.is_given_dtype()
            }
            Position::Imported => self.is_on_import_line(),
            Position::StartOfLine => self.before.trim_end_matches([' ', '\t']).ends_with('\n'),
        }
    }

    /// Whether the call that follows has the keyword `dtype`.
    fn is_given_dtype(self) -> bool {
        let after = self.after.as_bytes();
        let depths = after.iter().take(NEARBY_BYTES).scan(0, |depth, byte| {
            *depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
            (*depth > 0).then_some(*depth)
        });
        depths.enumerate().any(|(at, depth)| depth == 1 && after[at..].starts_with(b" dtype="))
    }

    fn may_count(self) -> bool {
        let wording = Wording::of(self.text);
        let is_amount = |it: Meaning| (it.is_count() || it.is_size()) && !it.is_guess();
        wording.is_tally() || wording.is_count() || wording.meaning().is_some_and(is_amount)
    }

    fn is_on_import_line(self) -> bool {
        let before = self.before.as_bytes();
        let nearby = &before[before.len().saturating_sub(NEARBY_BYTES)..];
        let line = nearby.rsplit(|&byte| byte == b'\n').next().unwrap_or(nearby).trim_ascii_start();
        line.starts_with(b"import ") || line.starts_with(b"from ")
    }

    /// The name that follows is no dtype of the tables, and is a constant or is imported.
    fn may_precede_imported_dtype(self) -> bool {
        let after = self.after.trim_start();
        let Some(rest) = after.strip_prefix(['=', '(']).map(str::trim_start) else { return false };
        let length = rest.bytes().take_while(|&byte| is_in_word(byte) || byte == b'.').count();
        let path = &rest[..length];
        let head = path.split('.').next().unwrap_or(path);
        let name = last_segment(path);
        let takes_dtype = match (self.text, after.starts_with('=')) {
            ("dtype", _) => true,
            // Arrow's keyword, and argparse's.
            ("type", true) => words(self.before).take(IMPORT_WORDS).any(|it| it.text == "pyarrow"),
            (_, true) => false,
            // These take a device or a shape too, so the analysis goes by the argument's name.
            ("to" | "view", false) => mentions(name, "dtype"),
            // `type` is a builtin too, and `cast` is `typing`'s.
            (_, false) => self.before.ends_with('.'),
        };
        let is_known = name == "bool" || numbers::dtype(Some(Library::Torch), name).is_some();
        if !takes_dtype || head == "self" || is_known || name.len() <= 2 {
            return false;
        }
        let mut opening = words(self.before).take(IMPORT_WORDS);
        !name.contains(char::is_lowercase)
            || head != "torch" && opening.any(|word| word.text == head && word.is_on_import_line())
    }

    fn cues_as_name(self) -> Cues {
        let is_compound = self.text.bytes().skip(1).any(|it| it == b'_' || it.is_ascii_uppercase());
        if !is_compound && self.text != "vram" {
            return Cues::NONE;
        }
        let wording = Wording::of(self.text);
        let is_lasting = |it: Meaning| it.is_lasting && it.quantity != Quantity::Steps;
        Cues::LASTING_COUNT.when(wording.meaning().is_some_and(is_lasting)).and(
            match wording.memory() {
                Some(Memory::Dedicated | Memory::Local) => Cues::DEDICATED_MEMORY,
                Some(Memory::Borrowed | Memory::NonLocal) => Cues::BORROWED_MEMORY,
                None => Cues::NONE,
            },
        )
    }
}

/// How far into a file its imports are looked for, and how far from a word its line or call goes.
const IMPORT_WORDS: usize = 600;
const NEARBY_BYTES: usize = 200;

#[derive(Default)]
struct Table(FxHashMap<&'static str, Vec<(Position, Cues)>>);

impl Table {
    fn new() -> Self {
        let mut table = Self::default();
        for (name, width) in rows(numbers::DTYPES) {
            let is_distinct = name.len() > 2 && name.contains(|it: char| !it.is_ascii_lowercase());
            let position = if is_distinct { Position::Anywhere } else { Position::After(".") };
            table.add(name, position, of_width(width));
            table.add(name, Position::Quoted, of_width(width));
        }
        for (name, operation) in rows(arrays::FUNCTIONS).chain(rows(arrays::METHODS)) {
            let (position, cues) = match operation {
                Operation::ConvertTo(width, _) if name.starts_with(char::is_uppercase) => {
                    (CALLED, of_width(width))
                }
                Operation::ConvertTo(width, _) => (Position::After("."), of_width(width)),
                Operation::FromData | Operation::FromShape | Operation::Filled => {
                    (Position::MakingDefaultDtype, Cues::NARROW_FLOAT)
                }
                Operation::Convert => (Position::BeforeDtype, Cues::NARROW_INTEGER),
                Operation::AddInPlace => (CALLED, Cues::ADDITION),
                _ => continue,
            };
            table.add(name, position, cues);
        }
        for (path, behaviour) in rows(calls::PYTHON_FUNCTIONS).chain(rows(calls::PYTHON_METHODS)) {
            let (position, cues) = match behaviour {
                Behaviour::Pack
                | Behaviour::Unpack
                | Behaviour::CompileFormat
                | Behaviour::ToBytes => (CALLED, Cues::NARROW_INTEGER),
                Behaviour::TypeCoded => (Position::BeforeTypeCode, Cues::NARROW_INTEGER),
                Behaviour::Measures(Quantity::Bytes) => (Position::After("."), Cues::BYTE_SIZE),
                Behaviour::Serializes(Serializer::Pickle) => {
                    (Position::After(path.trim_end_matches(|it| it != '.')), Cues::PICKLE)
                }
                _ => continue,
            };
            table.add(last_segment(path), position, cues);
        }
        for (name, effect) in rows(waits::COMMON).chain(rows(waits::PYTHON)) {
            let polls = match effect {
                // These poll only when told not to block, which the words below say.
                Effect::Pause(Pause::Block) => name == "poll" || name == "select",
                Effect::Length => name != "len",
                Effect::IsEmpty => {
                    table.add(name, Position::Before("()"), Cues::POLL);
                    continue;
                }
                Effect::Pause(_) | Effect::Swap | Effect::Count | Effect::CompareAndSwap(_) => true,
                Effect::Status => name != "exists",
                _ => matches!(effect, Effect::TryLock(_) | Effect::TryTransfer(_) | Effect::Lock),
            };
            table.add(name, CALLED, Cues::POLL.when(polls));
        }
        for word in ["block", "blocking", "timeout", "volatile"] {
            table.add(word, Position::Before("="), Cues::POLL);
        }
        for word in ["value", "NOBLOCK", "DONTWAIT", "MSG_DONTWAIT", "wait"] {
            table.add(word, Position::After("."), Cues::POLL);
        }
        for (module, library) in rows(numbers::MODULES) {
            let cues = match library {
                Library::Triton => Cues::TRITON,
                Library::Jax | Library::TensorFlow => Cues::NARROW_INTEGER,
                _ => continue,
            };
            table.add(module.split('.').next().unwrap_or(module), Position::Imported, cues);
        }
        calls::STATE_REGISTRARS.iter().for_each(|it| table.add(it, CALLED, Cues::ADDITION));
        table.add("constexpr", Position::Anywhere, Cues::TRITON);
        table.add("while", Position::StartOfLine, Cues::WHILE_LOOP);
        table
    }

    fn add(&mut self, word: &'static str, position: Position, cues: Cues) {
        self.0.entry(word).or_default().push((position, cues));
    }
}

fn of_width(width: Width) -> Cues {
    match width {
        Width::Signed(64..) | Width::Float(64..) => Cues::NONE,
        Width::Signed(_) | Width::Unsigned(_) => Cues::NARROW_INTEGER,
        Width::Float(_) | Width::BFloat16 => Cues::NARROW_FLOAT,
    }
}
