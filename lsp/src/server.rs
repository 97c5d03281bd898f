//! The life of the server, from `initialize` to `exit`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Request, Response, ResponseError};
use serde_json::Value;
use widthlint_linter::project::ScaleChoice;

use crate::session::Session;
use crate::transport::{Event, Inbox, Reply, error, send};

enum Phase {
    Starting,
    Running(Box<Session>),
    ShutDown,
}

pub(crate) fn run(scale: &ScaleChoice) -> ExitCode {
    let mut inbox = Inbox::from_stdin();
    let mut phase = Phase::Starting;
    loop {
        let patience = match &phase {
            Phase::Running(session) => session.patience(),
            _ => Duration::MAX,
        };
        match (inbox.next(patience), &mut phase) {
            (Event::Closed, _) => break,
            (Event::Message(Message::Notification(note)), _) if note.method == "exit" => break,
            (Event::Message(Message::Request(Request { id, method, params })), phase) => {
                let reply = contain(|| phase.answer(&method, params, scale)).flatten();
                send(Response { id, response_result: reply });
            }
            (Event::Message(Message::Notification(note)), Phase::Running(session)) => {
                if let Err(error) = contain(|| session.heed(&note.method, note.params)).flatten() {
                    eprintln!("widthlint: {} was not applied: {}", note.method, error.message);
                }
            }
            // A panic here has been printed, and nobody waits for a reply.
            (Event::Quiet, Phase::Running(session)) => {
                drop(contain(|| session.catch_up(&mut inbox)))
            }
            _ => {}
        }
    }
    if matches!(phase, Phase::ShutDown) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Phase {
    fn answer(&mut self, method: &str, params: Value, scale: &ScaleChoice) -> Reply {
        match (&mut *self, method) {
            (Self::Starting, "initialize") => {
                let (session, offer) = Session::new(params, scale)?;
                *self = Self::Running(session.into());
                Ok(offer)
            }
            (Self::Starting, _) => Err(error(ErrorCode::ServerNotInitialized, "initialize first")),
            (Self::Running(_), "initialize") => {
                Err(error(ErrorCode::InvalidRequest, "the server is already initialized"))
            }
            (Self::Running(_), "shutdown") => {
                *self = Self::ShutDown;
                Ok(Value::Null)
            }
            (Self::Running(session), _) => session.answer(method, params),
            (Self::ShutDown, _) => {
                Err(error(ErrorCode::InvalidRequest, "the server has shut down"))
            }
        }
    }
}

/// Makes a panic cost one message.
fn contain<T>(work: impl FnOnce() -> T) -> Result<T, ResponseError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        error(ErrorCode::InternalError, "a bug in widthlint; the server's log says where")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        assert_eq!(contain(|| panic!("a bug")).unwrap_err().code, ErrorCode::InternalError as i32);
    }
}
