//! What the editor can do, and its way of naming files and positions.

use std::path::{Path, PathBuf};

use gen_lsp_types::{Position, Range, Uri};
use serde_json::{Value, json};
use url::Url;
use widthlint_linter::Span;
use widthlint_linter::project::absolute;
use widthlint_linter::report::{ColumnUnit, Source};

use crate::actions::{FIX_ALL, QUICK_FIX};

const UTF_16: (&str, ColumnUnit) = ("utf-16", ColumnUnit::Utf16);
const ENCODINGS: [(&str, ColumnUnit); 3] =
    [("utf-8", ColumnUnit::Utf8), UTF_16, ("utf-32", ColumnUnit::Character)];

pub(crate) struct Client {
    encoding: (&'static str, ColumnUnit),
    takes_action_literals: bool,
    pub pulls_diagnostics: bool,
    pub takes_refresh: bool,
    pub takes_versioned_edits: bool,
    pub shows_markdown: bool,
}

impl Client {
    /// Reads only what matters here, so that an oddity in another capability cannot stop the server.
    pub fn new(capabilities: &Value) -> Self {
        let (document, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        let offered = capabilities["general"]["positionEncodings"].as_array().into_iter().flatten();
        let mut known = offered.filter_map(|name| ENCODINGS.into_iter().find(|it| name == it.0));
        Self {
            encoding: known.next().unwrap_or(UTF_16),
            takes_action_literals: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            pulls_diagnostics: document["diagnostic"].is_object(),
            takes_refresh: workspace["diagnostics"]["refreshSupport"] == true,
            takes_versioned_edits: workspace["workspaceEdit"]["documentChanges"] == true,
            shows_markdown: document["hover"]["contentFormat"][0] == "markdown",
        }
    }

    /// The reply to `initialize`.
    pub fn offer(&self) -> Value {
        let mut capabilities = json!({
            "positionEncoding": self.encoding.0,
            // Every change brings the whole text, so the two sides cannot drift apart.
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "hoverProvider": true,
            "codeActionProvider": true,
            "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        });
        if self.takes_action_literals {
            capabilities["codeActionProvider"] = json!({"codeActionKinds": [QUICK_FIX, FIX_ALL]});
        }
        if self.pulls_diagnostics {
            capabilities["diagnosticProvider"] = json!({
                "identifier": "widthlint",
                "interFileDependencies": true,
                "workspaceDiagnostics": false,
            });
        }
        let about = json!({"name": "widthlint", "version": env!("CARGO_PKG_VERSION")});
        json!({"capabilities": capabilities, "serverInfo": about})
    }

    pub fn range(&self, source: &Source, span: Span) -> Range {
        let position = |offset| {
            let at = source.position_in(offset, self.encoding.1);
            Position::new(at.line - 1, at.column - 1 + self.bom_width(source, at.line - 1))
        };
        Range::new(position(span.start), position(span.end))
    }

    pub fn offset(&self, source: &Source, Position { line, character }: Position) -> u32 {
        let column = character.saturating_sub(self.bom_width(source, line));
        source.offset(line.saturating_add(1), column.saturating_add(1), self.encoding.1)
    }

    /// The engine drops a byte order mark. An editor that sends one counts it.
    fn bom_width(&self, source: &Source, line: u32) -> u32 {
        match self.encoding.1 {
            _ if line > 0 || !source.bytes().starts_with("\u{feff}".as_bytes()) => 0,
            ColumnUnit::Utf8 => 3,
            ColumnUnit::Utf16 | ColumnUnit::Character => 1,
        }
    }
}

/// `None` for what is not a file, such as an untitled buffer.
pub(crate) fn file_path(uri: &Uri) -> Option<PathBuf> {
    let url = Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?;
    url.to_file_path().ok().map(|path| absolute(&path, &path))
}

pub(crate) fn file_uri(path: &Path) -> Option<Uri> {
    Url::from_file_path(path).ok().map(|url| Uri(url.into()))
}
