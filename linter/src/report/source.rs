//! A file's text, and positions in it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::notebook::Notebook;
use super::statements::Statements;
use crate::{Language, Span};

/// A file as it was read. Spans are offsets into its `text`.
pub struct Source {
    path: Arc<Path>,
    language: Language,
    decoded: String,
    /// The file's bytes, where they differ from `decoded`.
    original: Option<Vec<u8>>,
    decoded_cleanly: bool,
    notebook: Option<Notebook>,
    line_starts: OnceLock<Vec<u32>>,
    statements: OnceLock<Statements>,
}

/// Everything counts from 1. In a notebook, `line` counts within the cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Among all the notebook's cells, prose included.
    pub cell: Option<u32>,
    pub line: u32,
    pub column: u32,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnUnit {
    Character,
    Utf16,
    Utf8,
}

impl ColumnUnit {
    fn length(self, text: &str) -> usize {
        match self {
            Self::Character => text.chars().count(),
            Self::Utf16 => text.encode_utf16().count(),
            Self::Utf8 => text.len(),
        }
    }
}

impl Source {
    /// Decodes a file. The error says why it is not source text.
    pub fn new(path: Arc<Path>, language: Language, bytes: Vec<u8>) -> Result<Self, String> {
        let (decoded, _, had_errors) = encoding_rs::UTF_8.decode(&bytes);
        if decoded.contains('\0') {
            return Err("it holds NUL bytes, so it is binary or UTF-16 without a BOM".into());
        }
        let decoded = decoded.into_owned();
        let is_notebook = super::is_notebook(&path);
        Ok(Self {
            notebook: is_notebook.then(|| Notebook::parse(&decoded)).transpose()?,
            original: (bytes != decoded.as_bytes()).then_some(bytes),
            decoded_cleanly: !had_errors,
            line_starts: OnceLock::new(),
            statements: OnceLock::new(),
            path,
            language,
            decoded,
        })
    }

    /// Absolute, when it comes from a `Project`.
    pub fn path(&self) -> &Arc<Path> {
        &self.path
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// The decoded text without its BOM; of a notebook, the code cells one after another.
    pub fn text(&self) -> &str {
        self.notebook.as_ref().map_or(&self.decoded, |notebook| &notebook.text)
    }

    /// The file, byte for byte.
    pub fn bytes(&self) -> &[u8] {
        self.original.as_deref().unwrap_or(self.decoded.as_bytes())
    }

    pub fn is_notebook(&self) -> bool {
        self.notebook.is_some()
    }

    /// What a front end reads: `text`, offset for offset, without a notebook's magics and with
    /// every line ending in a line feed.
    pub(crate) fn code(&self) -> Cow<'_, str> {
        let code = self.notebook.as_ref().map_or(&self.decoded, |notebook| &notebook.code);
        let mut code = Cow::from(code);
        let bare_returns: Vec<usize> = code
            .match_indices('\r')
            .map(|(at, _)| at)
            .filter(|&at| !code[at..].starts_with("\r\n"))
            .collect();
        for at in bare_returns {
            code.to_mut().replace_range(at..=at, "\n");
        }
        code
    }

    pub(super) fn statements(&self) -> &Statements {
        self.statements.get_or_init(|| Statements::new(&self.code(), self.language))
    }

    pub(super) fn decoded(&self) -> Option<&str> {
        self.decoded_cleanly.then_some(&self.decoded)
    }

    pub(super) fn notebook(&self) -> Option<&Notebook> {
        self.notebook.as_ref()
    }

    /// The position of an offset, with its column in characters.
    pub fn position(&self, offset: u32) -> Position {
        self.position_in(offset, ColumnUnit::Character)
    }

    pub fn position_in(&self, offset: u32, unit: ColumnUnit) -> Position {
        let line = self.line_index(offset);
        let end = (0..=self.text().len().min(offset as usize))
            .rfind(|&end| self.text().is_char_boundary(end))
            .unwrap_or(0);
        let before = &self.text()[self.line_starts()[line] as usize..end];
        let cell = self.notebook.as_ref().and_then(|notebook| notebook.cell_at(offset));
        let first_line = cell.map_or(0, |cell| self.line_index(cell.span.start));
        Position {
            cell: cell.map(|cell| cell.number),
            line: (line - first_line) as u32 + 1,
            column: unit.length(before) as u32 + 1,
        }
    }

    /// The offset of a line and column of `text`, counted from 1 and clamped to what is there.
    pub fn offset(&self, line: u32, column: u32, unit: ColumnUnit) -> u32 {
        let Some(&start) = self.line_starts().get(line.saturating_sub(1) as usize) else {
            return self.text().len() as u32;
        };
        let line = self.line_span(start);
        let mut units = 0;
        let reached = self.text()[line.range()].char_indices().find(|&(_, character)| {
            units += unit.length(character.encode_utf8(&mut [0; 4]));
            units >= column as usize
        });
        reached.map_or(line.end, |(at, _)| start + at as u32)
    }

    /// The line that holds an offset, without its line end.
    pub fn line_span(&self, offset: u32) -> Span {
        let (starts, line) = (self.line_starts(), self.line_index(offset));
        let start = starts[line] as usize;
        let next = starts.get(line + 1).map_or(self.text().len(), |&next| next as usize);
        Span::new(start..start + self.text()[start..next].trim_end_matches(['\r', '\n']).len())
    }

    /// The notebook cell that holds an offset, or else the whole text.
    pub fn cell_span(&self, offset: u32) -> Span {
        let cell = self.notebook.as_ref().and_then(|notebook| notebook.cell_at(offset));
        cell.map_or(Span::new(0..self.text().len()), |cell| cell.span)
    }

    /// The line of the file itself: in a notebook, the line of its JSON that holds the offset.
    pub fn file_line(&self, offset: u32) -> u32 {
        let Some(notebook) = &self.notebook else { return self.position(offset).line };
        let at = notebook.json_offset(&self.decoded, offset).unwrap_or(0);
        self.decoded[..at].matches('\n').count() as u32 + 1
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let code = self.code();
            let after_line_feeds = code.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_line_feeds).collect()
        })
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.path.fmt(formatter)
    }
}
