//! Messages in from standard input and out to standard output.
//!
//! A write fails only when the editor has gone. Its input then ends too, which stops the server.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, RequestId, Response, ResponseError};
use serde_json::{Value, json};

pub(crate) type Reply<T = Value> = Result<T, ResponseError>;

pub(crate) enum Event {
    Message(Message),
    Quiet,
    Closed,
}

/// The messages that wait their turn. Looking ahead in them is what lets a request be cancelled.
pub(crate) struct Inbox {
    arriving: Receiver<Message>,
    waiting: VecDeque<Message>,
}

impl Inbox {
    pub fn from_stdin() -> Self {
        let (sender, arriving) = mpsc::channel();
        // `Connection::stdio` would end the session at the first message that is not JSON.
        thread::spawn(move || {
            loop {
                match crate::framing::read(&mut io::stdin().lock()) {
                    Ok(Some(message)) => drop(sender.send(message)),
                    Err(cause) if cause.kind() == ErrorKind::InvalidData => reject(&cause),
                    Ok(None) | Err(_) => break,
                }
            }
        });
        Self { arriving, waiting: VecDeque::new() }
    }

    /// The next message, if one comes within `patience`.
    pub fn next(&mut self, patience: Duration) -> Event {
        while self.is_empty() {
            match self.arriving.recv_timeout(patience) {
                Ok(message) => self.admit(message),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return Event::Closed,
            }
        }
        self.waiting.pop_front().map_or(Event::Quiet, Event::Message)
    }

    pub fn is_empty(&mut self) -> bool {
        while let Ok(message) = self.arriving.try_recv() {
            self.admit(message);
        }
        self.waiting.is_empty()
    }

    fn admit(&mut self, message: Message) {
        match message {
            Message::Notification(note) if note.method == "$/cancelRequest" => {
                if let Ok(id) = serde_json::from_value(note.params["id"].clone()) {
                    self.cancel(id);
                }
            }
            other => self.waiting.push_back(other),
        }
    }

    /// A request that is no longer waiting has had its answer.
    fn cancel(&mut self, id: RequestId) {
        let is_it = |message: &_| matches!(message, Message::Request(request) if request.id == id);
        if let Some(place) = self.waiting.iter().position(is_it) {
            self.waiting.remove(place);
            send(Response::new_err(id, ErrorCode::RequestCanceled as i32, "cancelled".into()));
        }
    }
}

pub(crate) fn error(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}

pub(crate) fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

pub(crate) fn notify(method: &str, params: Value) {
    send(Notification { method: method.into(), params });
}

/// Answers a message that cannot be read. The reply has a null id, which `Response` cannot hold.
fn reject(cause: &io::Error) {
    let error = error(ErrorCode::ParseError, cause);
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    let mut stdout = io::stdout().lock();
    let _ = write!(stdout, "Content-Length: {}\r\n\r\n{body}", body.len());
    let _ = stdout.flush();
}
