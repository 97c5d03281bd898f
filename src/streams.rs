//! Standard output, standard error and output files. A reader that has gone away is no failure.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

use crate::escape::printable;

/// Whether standard output takes colour: it is a terminal, and `NO_COLOR` is not set.
pub fn takes_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    // This turns escape sequences on in a Windows console, and strips nothing.
    let mut stdout = AutoStream::always_ansi(io::stdout().lock());
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

pub fn write_file(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let folder_made = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder_made
        .and_then(|()| fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes text that is printable already to standard error.
pub fn print_aside(text: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn note(message: impl Display) {
    print_aside(&(printable(&message.to_string()) + "\n"));
}

pub fn warning(message: impl Display) {
    note(format_args!("warning: {message}"));
}

pub fn error(message: impl Display) {
    note(format_args!("error: {message}"));
}
