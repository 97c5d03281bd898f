//! `widthlint completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use widthlint_rules::RULES;

use crate::args::Cli;
use crate::{Status, streams};

pub fn run(shell: Shell) -> Result<Status> {
    // Parsing takes any name, so that a misspelt one gets the same message as in the settings.
    let with_rules = |argument: clap::Arg| match argument.get_value_names() {
        Some([name]) if name.starts_with("RULE") => {
            argument.value_parser(PossibleValuesParser::new(RULES.iter().map(|rule| rule.name)))
        }
        _ => argument,
    };
    let mut command = Cli::command().mut_subcommands(|command| command.mut_args(with_rules));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    streams::print(script)?;
    Ok(Status::Clean)
}
