//! The command line of widthlint.

mod args;
mod commands;
mod escape;
mod output;
mod paths;
mod streams;

use std::process::ExitCode;

use args::Command;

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

fn main() -> ExitCode {
    // A panic's message can quote the linted code.
    std::panic::set_hook(Box::new(|panic| streams::error(panic)));
    let status = run(args::parse()).unwrap_or_else(|error| {
        streams::error(format!("{error:#}"));
        Status::Failure
    });
    ExitCode::from(status as u8)
}

fn run(command: Command) -> anyhow::Result<Status> {
    let workers =
        || rayon::ThreadPoolBuilder::new().stack_size(widthlint_linter::STACK_BYTES).build();
    match command {
        Command::Check(args) => workers()?.install(|| commands::check::run(&args)),
        Command::Rule { name } => commands::rule::run(name.as_deref()),
        Command::Completions { shell } => commands::completions::run(shell),
    }
}
