//! A running session: answers requests, heeds notifications and keeps diagnostics up to date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gen_lsp_types::{
    CodeActionParams, Diagnostic, DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DocumentDiagnosticParams, HoverParams,
    MessageType, TextDocumentContentChangeEvent, Uri, WorkspaceFolder,
};
use lsp_server::{ErrorCode, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use widthlint_linter::project::{ScaleChoice, Skip};

use crate::client::Client;
use crate::transport::{Inbox, Reply, error, notify, send};
use crate::workspace::Workspace;
use crate::{actions, diagnostics, hover};

/// How often settings, baselines and the code that was read are compared with the disk.
const DISK_INTERVAL: Duration = Duration::from_secs(1);
/// In a large project it is less often: the pause is this many times as long as the comparison.
const DISK_PAUSE_FACTOR: u32 = 30;

pub(crate) struct Session {
    client: Client,
    workspace: Workspace,
    disk_due: Instant,
    /// By open document, so that each fault is shown once for as long as it lasts.
    settings_errors: BTreeMap<PathBuf, String>,
    requests_sent: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Initialize {
    capabilities: Value,
    root_uri: Option<Uri>,
    workspace_folders: Option<Vec<WorkspaceFolder>>,
}

impl Session {
    /// Also gives the reply to `initialize`.
    pub fn new(params: Value, scale: &ScaleChoice) -> Reply<(Self, Value)> {
        let Initialize { capabilities, root_uri, workspace_folders } = parse(params)?;
        let folders =
            workspace_folders.filter(|it| !it.is_empty()).map_or(Vec::from_iter(root_uri), uris);
        let client = Client::new(&capabilities);
        let offer = client.offer();
        let session = Self {
            client,
            workspace: Workspace::new(&folders, scale.clone()),
            disk_due: Instant::now(),
            settings_errors: BTreeMap::new(),
            requests_sent: 0,
        };
        Ok((session, offer))
    }

    /// A document that is not open, or is in another language, gets an empty answer.
    pub fn answer(&mut self, method: &str, params: Value) -> Reply {
        let Self { client, workspace, .. } = self;
        Ok(match method {
            "textDocument/diagnostic" => {
                let params: DocumentDiagnosticParams = parse(params)?;
                let path = workspace.path_of(&params.text_document.uri);
                json!({"kind": "full", "items": path.map_or(Vec::new(), |path| self.pull(&path))})
            }
            "textDocument/hover" => {
                let place = parse::<HoverParams>(params)?.text_document_position_params;
                json!(workspace.path_of(&place.text_document.uri).and_then(|path| {
                    let report = workspace.report(&path);
                    hover::hover(client, workspace.project(&path), &report, &path, place.position)
                }))
            }
            "textDocument/codeAction" => {
                let params: CodeActionParams = parse(params)?;
                let path = workspace.path_of(&params.text_document.uri);
                json!(path.map_or(Vec::new(), |it| actions::offer(client, workspace, &it, &params)))
            }
            _ => return Err(error(ErrorCode::MethodNotFound, format!("unknown method {method}"))),
        })
    }

    pub fn heed(&mut self, method: &str, params: Value) -> Reply<()> {
        match method {
            "textDocument/didOpen" => {
                self.workspace.open(parse::<DidOpenTextDocumentParams>(params)?.text_document);
            }
            "textDocument/didChange" => self.change(parse(params)?)?,
            "textDocument/didClose" => self.close(parse(params)?),
            "textDocument/didSave" => self.workspace.follow_disk(),
            "workspace/didChangeWatchedFiles" => self.workspace.reload(),
            "workspace/didChangeWorkspaceFolders" => {
                let event = parse::<DidChangeWorkspaceFoldersParams>(params)?.event;
                self.workspace.change_folders(&uris(event.added), &uris(event.removed));
            }
            _ => {}
        }
        Ok(())
    }

    fn change(&mut self, mut params: DidChangeTextDocumentParams) -> Reply<()> {
        use TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as Whole;
        let document = params.text_document;
        let path = self.workspace.path_of(&document.text_document_identifier.uri);
        match path.zip(params.content_changes.pop()) {
            Some((path, Whole(whole))) => self.workspace.edit(&path, document.version, whole.text),
            Some(_) => return Err(error(ErrorCode::InvalidParams, "expected the whole text")),
            None => {}
        }
        Ok(())
    }

    fn close(&mut self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        let Some(path) = self.workspace.path_of(&uri) else { return };
        self.workspace.close(&path);
        self.settings_errors.remove(&path);
        if !self.client.pulls_diagnostics {
            notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}));
        }
    }

    /// How long to wait for a message before there is something to catch up on.
    pub fn patience(&self) -> Duration {
        let due = self.workspace.next_due().map_or(self.disk_due, |it| it.0.min(self.disk_due));
        due.saturating_duration_since(Instant::now())
    }

    /// Does one piece of the work that nobody asked for, so that a new message never waits long.
    pub fn catch_up(&mut self, inbox: &mut Inbox) {
        let now = Instant::now();
        match self.workspace.next_due() {
            Some((due, path)) if due <= now => self.bring_up_to_date(&path, inbox),
            _ if self.disk_due <= now => {
                self.workspace.follow_disk();
                self.disk_due = now + DISK_INTERVAL.max(now.elapsed() * DISK_PAUSE_FACTOR);
            }
            _ => {}
        }
    }

    fn bring_up_to_date(&mut self, path: &Path, inbox: &mut Inbox) {
        let document = self.workspace.document(path);
        let due = document.due.take();
        if self.client.pulls_diagnostics && document.delivered.is_none() {
            return;
        }
        let diagnostics = self.diagnostics(path);
        let document = self.workspace.document(path);
        if !inbox.is_empty() {
            // What came meanwhile may make these stale. If not, the report is still there.
            document.due = due;
        } else if document.delivered.as_ref() != Some(&diagnostics) {
            if !self.client.pulls_diagnostics {
                let (uri, version) = (&document.uri, document.version);
                let params = json!({"uri": uri, "version": version, "diagnostics": diagnostics});
                notify("textDocument/publishDiagnostics", params);
            } else if self.client.takes_refresh {
                self.requests_sent += 1;
                let method = "workspace/diagnostic/refresh".into();
                send(Request::new(self.requests_sent.into(), method, ()));
            }
            document.delivered = Some(diagnostics);
        }
    }

    fn pull(&mut self, path: &Path) -> Vec<Diagnostic> {
        let diagnostics = self.diagnostics(path);
        if self.client.pulls_diagnostics {
            self.workspace.document(path).delivered = Some(diagnostics.clone());
        }
        diagnostics
    }

    fn diagnostics(&mut self, path: &Path) -> Vec<Diagnostic> {
        let report = self.workspace.report(path);
        if let Some(Skip::Settings(fault)) = &report.skipped {
            let message = format!("widthlint cannot use its settings: {fault}");
            if self.settings_errors.values().all(|shown| *shown != message) {
                notify(
                    "window/showMessage",
                    json!({"type": MessageType::Error, "message": message}),
                );
            }
            self.settings_errors.insert(path.into(), message);
        } else {
            self.settings_errors.remove(path);
        }
        diagnostics::all(&self.client, &self.workspace, &report)
    }
}

fn parse<T: DeserializeOwned>(mut params: Value) -> Reply<T> {
    crate::lenient::mend(&mut params);
    serde_json::from_value(params).map_err(|cause| error(ErrorCode::InvalidParams, cause))
}

fn uris(folders: Vec<WorkspaceFolder>) -> Vec<Uri> {
    folders.into_iter().map(|folder| folder.uri).collect()
}
