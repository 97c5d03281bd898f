//! The language server: the only code that knows the protocol.

mod actions;
mod client;
mod diagnostics;
mod files;
mod framing;
mod hover;
mod lenient;
mod server;
mod session;
mod transport;
mod workspace;

use std::process::ExitCode;
use std::{io, thread};

use widthlint_linter::project::ScaleChoice;

/// Serves one editor over standard input and output. The status is success only if the editor
/// asked for a shutdown before it left.
pub fn serve() -> io::Result<ExitCode> {
    serve_at(ScaleChoice::default())
}

/// As `serve`, with `[scale]` keys that win over the settings.
pub fn serve_at(scale: ScaleChoice) -> io::Result<ExitCode> {
    let thread = thread::Builder::new().stack_size(widthlint_linter::STACK_BYTES);
    Ok(thread.spawn(move || server::run(&scale))?.join().unwrap_or(ExitCode::FAILURE))
}
