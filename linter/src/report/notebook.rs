//! A Jupyter notebook's code cells as one Python module, and the way back into its JSON.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Span;

/// Cell magics under which the cell is still Python.
const PYTHON_CELL_MAGICS: &[&str] = &["capture", "debug", "prun", "px", "time", "timeit"];

#[derive(Default)]
pub(super) struct Notebook {
    /// The code cells, each followed by a line feed.
    pub text: String,
    /// The same, with what is IPython's and not Python's blanked in place.
    pub code: String,
    cells: Vec<Cell>,
    strings: Vec<JsonString>,
}

pub(super) struct Cell {
    pub number: u32,
    pub span: Span,
}

/// One of the strings that make up a cell.
struct JsonString {
    text_start: u32,
    /// Just inside the opening quote.
    json_start: usize,
}

#[derive(Deserialize)]
struct StoredNotebook<'a> {
    #[serde(borrow)]
    cells: Vec<StoredCell<'a>>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct StoredCell<'a> {
    cell_type: String,
    #[serde(borrow)]
    source: Option<&'a RawValue>,
}

impl Notebook {
    pub fn parse(json: &str) -> Result<Self, String> {
        // Jupyter creates a notebook as an empty file.
        if json.trim().is_empty() {
            return Ok(Self::default());
        }
        Self::from_json(json).map_err(|error| format!("it is not a version 4 notebook: {error}"))
    }

    fn from_json(json: &str) -> serde_json::Result<Self> {
        let stored: StoredNotebook = serde_json::from_str(json)?;
        let mut notebook = Self::default();
        let language = ["/language_info/name", "/kernelspec/language"]
            .iter()
            .find_map(|key| stored.metadata.pointer(key)?.as_str());
        if language.is_some_and(|language| !language.to_lowercase().contains("python")) {
            return Ok(notebook);
        }
        for (number, cell) in (1..).zip(&stored.cells) {
            let Some(source) = cell.source.filter(|_| cell.cell_type == "code") else { continue };
            let is_list = source.get().starts_with('[');
            let strings = if is_list { serde_json::from_str(source.get())? } else { vec![source] };
            let start = notebook.text.len();
            for string in strings {
                notebook.strings.push(JsonString {
                    text_start: notebook.text.len() as u32,
                    json_start: string.get().as_ptr().addr() - json.as_ptr().addr() + 1,
                });
                notebook.text += &serde_json::from_str::<String>(string.get())?;
            }
            notebook.cells.push(Cell { number, span: Span::new(start..notebook.text.len()) });
            notebook.text.push('\n');
            push_python(&notebook.text[start..], &mut notebook.code);
        }
        Ok(notebook)
    }

    pub fn cell_at(&self, offset: u32) -> Option<&Cell> {
        self.cells[..self.cells.partition_point(|cell| cell.span.start <= offset)].last()
    }

    /// Where an offset of the text is in the JSON.
    pub fn json_offset(&self, json: &str, offset: u32) -> Option<usize> {
        let before = self.strings.partition_point(|string| string.text_start <= offset);
        let string = self.strings[..before].last()?;
        let mut at = string.json_start;
        for character in self.text.get(string.text_start as usize..offset as usize)?.chars() {
            at += match json.as_bytes().get(at..)? {
                [b'\\', b'u', ..] => r"\u0000".len() * character.len_utf16(),
                [b'\\', ..] => 2,
                [b'"', ..] => return None,
                _ => character.len_utf8(),
            };
        }
        Some(at)
    }
}

/// Appends a cell, with a name in the place of each magic or shell command.
fn push_python(cell: &str, code: &mut String) {
    let first_word = cell.split_whitespace().next().unwrap_or_default();
    let is_foreign =
        first_word.strip_prefix("%%").is_some_and(|magic| !PYTHON_CELL_MAGICS.contains(&magic));
    let mut is_continued = false;
    for line in cell.split_inclusive('\n') {
        let content = line.trim_end();
        let is_blanked = is_foreign || is_continued;
        let start = if is_blanked { Some(0) } else { command_start(content) };
        is_continued = start.is_some() && content.ends_with('\\');
        let start = start.unwrap_or(content.len());
        let filler = std::iter::once(if is_blanked { ' ' } else { '_' });
        code.push_str(&content[..start]);
        code.extend(filler.chain(std::iter::repeat(' ')).take(content.len() - start));
        code.push_str(&line[content.len()..]);
    }
}

/// Where a line stops being Python: `%magic`, `!shell`, `name?`, `?name` or `x = !shell`.
fn command_start(line: &str) -> Option<usize> {
    // Such a line is more likely the end of a long string.
    if line.matches("\"\"\"").count() % 2 == 1 {
        return None;
    }
    // A wrapped expression can start a line with `% x` or `!= x`.
    let is_command = |text: &str| match text.as_bytes() {
        [b'%', next, ..] => next.is_ascii_alphabetic() || *next == b'%',
        [b'!', next, ..] => *next != b'=',
        [first, ..] => *first == b'?',
        [] => false,
    };
    let is_names = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_., ".contains(c));
    let statement = line.trim_start();
    let asks_for_help = statement.ends_with('?') && is_names(statement.trim_end_matches('?'));
    let is_bare_install =
        ["pip install ", "conda install "].iter().any(|c| statement.starts_with(c));
    if is_command(statement) || asks_for_help || is_bare_install {
        return Some(line.len() - statement.len());
    }
    let (targets, value) = statement.split_once('=')?;
    let value = value.trim_start();
    (is_names(targets) && is_command(value)).then(|| line.len() - value.len())
}

pub(crate) fn is_notebook(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}
