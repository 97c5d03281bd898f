//! The language server: the only code that knows the protocol.

mod actions;
mod client;
mod diagnostics;
mod files;
mod hover;
mod server;
mod session;
mod transport;
mod workspace;

use std::process::ExitCode;
use std::{io, thread};

/// Serves one editor over standard input and output. The status is success only if the editor
/// asked for a shutdown before it left.
pub fn serve() -> io::Result<ExitCode> {
    let thread = thread::Builder::new().stack_size(widthlint_linter::STACK_BYTES);
    Ok(thread.spawn(server::run)?.join().unwrap_or(ExitCode::FAILURE))
}
