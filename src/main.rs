//! The command line of widthlint.

mod args;
mod commands;
mod escape;
mod output;
mod paths;
mod signals;
mod streams;

use std::process::ExitCode;

use anyhow::Result;
use rayon::ThreadPoolBuilder;
use widthlint_linter::STACK_BYTES;

use args::{Command, ScaleArgs};
use paths::Origin;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status.
#[derive(Clone, Copy)]
enum Status {
    Clean = 0,
    Findings = 1,
    Failure = 2,
}

impl Status {
    fn of(has_failed: bool, has_findings: bool) -> Self {
        match (has_failed, has_findings) {
            (true, _) => Self::Failure,
            (false, true) => Self::Findings,
            (false, false) => Self::Clean,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

fn main() -> ExitCode {
    // A panic's message can quote the linted code.
    std::panic::set_hook(Box::new(|panic| streams::error(panic)));
    let outcome = match args::parse() {
        Command::Check(args) => on_workers(|| commands::check::run(&args)),
        Command::Forecast(args) => on_workers(|| commands::forecast::run(&args)),
        Command::Explain(args) => on_workers(|| commands::explain::run(&args)),
        Command::Rule { name } => commands::rule::run(name.as_deref()).map(Into::into),
        Command::Triage(args) => on_workers(|| commands::triage::run(&args)),
        Command::Server { scale, .. } => serve(&scale),
        Command::Completions { shell } => commands::completions::run(shell).map(Into::into),
    };
    outcome.unwrap_or_else(|error| {
        streams::error(format!("{error:#}"));
        Status::Failure.into()
    })
}

fn serve(scale: &ScaleArgs) -> Result<ExitCode> {
    // An editor may start it in a folder that is gone, which matters only to a model's path.
    let cwd = Origin::working_directory().unwrap_or_else(|_| Origin::new("/".into()));
    Ok(widthlint_lsp::serve_at(scale.choice(&cwd)?)?)
}

/// Runs a command on threads whose stacks are deep enough to check any file.
fn on_workers(command: impl FnOnce() -> Result<Status> + Send) -> Result<ExitCode> {
    let workers = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    workers.install(command).map(Into::into)
}
