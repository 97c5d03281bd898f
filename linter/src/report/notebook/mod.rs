//! A Jupyter notebook's code cells as one Python module, and the way back into its JSON.

mod ipython;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Span;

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
            notebook.code += &ipython::as_python(&notebook.text[start..]);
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

pub(crate) fn is_notebook(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}
