//! A small editor: a project folder, a server process, and the messages between them.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

/// Only so that a test fails instead of hanging.
const GIVE_UP: Duration = Duration::from_secs(60);

pub const PUBLISH: &str = "textDocument/publishDiagnostics";

pub struct Editor {
    folder: TempDir,
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// Received, and not yet asked for.
    pub unread: Vec<Value>,
    last_id: i64,
    last_version: i64,
}

impl Editor {
    /// A server that has been sent nothing.
    pub fn spawn() -> Self {
        Self::spawn_with(&[])
    }

    pub fn spawn_with(arguments: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_widthlint"));
        command.arg("server").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            while let Some(message) = read_message(&mut stdout) {
                let _ = sender.send(message);
            }
        });
        let input = server.stdin.take();
        Self { folder, server, input, output, unread: Vec::new(), last_id: 0, last_version: 0 }
    }

    /// An editor with one workspace folder and no special abilities.
    pub fn new() -> Self {
        Self::with(json!({})).0
    }

    /// Also gives the server's capabilities.
    pub fn with(capabilities: Value) -> (Self, Value) {
        let mut editor = Self::spawn();
        let params = json!({"capabilities": capabilities, "rootUri": editor.uri("")});
        let offered = editor.initialize(params);
        (editor, offered)
    }

    pub fn initialize(&mut self, params: Value) -> Value {
        let reply = self.request("initialize", params);
        self.notify("initialized", json!({}));
        reply["result"]["capabilities"].clone()
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// A name with a scheme is a URI already.
    pub fn uri(&self, name: &str) -> String {
        let url = Url::parse(name).or_else(|_| Url::from_file_path(self.root().join(name)));
        url.unwrap().into()
    }

    pub fn save(&self, name: &str, text: &str) {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Renamed into place, so that the server never sees half of it.
        let draft = path.with_extension("draft");
        fs::write(&draft, text).unwrap();
        fs::rename(draft, path).unwrap();
    }

    pub fn open_as(&mut self, name: &str, language: &str, text: &str) {
        self.last_version += 1;
        let (uri, version) = (self.uri(name), self.last_version);
        let item = json!({"uri": uri, "languageId": language, "version": version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    /// Saves a file, opens it, and gives its diagnostics.
    pub fn open(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.save(name, text);
        self.open_as(name, "plaintext", text);
        self.published(name)
    }

    /// Gives the new version.
    pub fn change(&mut self, name: &str, text: &str) -> i64 {
        self.last_version += 1;
        let document = json!({"uri": self.uri(name), "version": self.last_version});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
        self.last_version
    }

    /// Changes the buffer only, and gives its diagnostics.
    pub fn edit(&mut self, name: &str, text: &str) -> Vec<Value> {
        let version = self.change(name, text);
        list(
            &self.wait_for(|message| message["params"]["version"] == version)["params"]["diagnostics"],
        )
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// The next diagnostics pushed for a document.
    pub fn published(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        let message = self.wait_for(|it| it["method"] == PUBLISH && it["params"]["uri"] == uri);
        list(&message["params"]["diagnostics"])
    }

    pub fn pull(&mut self, name: &str) -> Vec<Value> {
        list(&self.ask("textDocument/diagnostic", name, json!({}))["items"])
    }

    /// The result of a request about a document.
    pub fn ask(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri(name)});
        let reply = self.request(method, params);
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start_request(method, params);
        self.reply_to(id)
    }

    pub fn start_request(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.send(request.to_string());
        self.last_id
    }

    pub fn reply_to(&mut self, id: i64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn send(&mut self, body: impl AsRef<[u8]>) {
        self.send_after("Content-Length", body.as_ref());
    }

    /// `headers` ends in the name of the one that gives the length.
    pub fn send_after(&mut self, headers: &str, body: &[u8]) {
        let head = format!("{headers}: {}\r\n\r\n", body.len());
        self.input.as_ref().unwrap().write_all(&[head.as_bytes(), body].concat()).unwrap();
    }

    pub fn wait_for(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(place) = self.unread.iter().position(&is_it) {
                return self.unread.remove(place);
            }
            let message = self.output.recv_timeout(GIVE_UP);
            self.unread.push(message.unwrap_or_else(|why| panic!("{why} after {:?}", self.unread)));
        }
    }

    pub fn hang_up(&mut self) {
        self.input = None;
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// Anything on standard output that is not a message fails the test.
fn read_message(stdout: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        (stdout.read_line(&mut header).unwrap() > 0).then_some(())?;
    }
    let length = header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
    let mut body = vec![0; length];
    stdout.read_exact(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}")).clone()
}

/// Each diagnostic as `rule:line`.
pub fn brief(diagnostics: &[Value]) -> Vec<String> {
    let brief = |it: &Value| {
        format!("{}:{}", it["code"].as_str().unwrap_or("none"), it["range"]["start"]["line"])
    };
    diagnostics.iter().map(brief).collect()
}

/// The UTF-16 position at which `part` first starts.
pub fn position_of(text: &str, part: &str) -> Value {
    let before = &text[..text.find(part).unwrap()];
    let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
    json!({"line": before.matches('\n').count(), "character": character})
}

/// The bytes of `text` that a UTF-16 range stands for.
pub fn bytes_of(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |position: &Value| {
        let [line, character] =
            ["line", "character"].map(|it| position[it].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let units: Vec<u16> = text[start..].encode_utf16().take(character).collect();
        start + String::from_utf16(&units).unwrap().len()
    };
    offset(&range["start"])..offset(&range["end"])
}
