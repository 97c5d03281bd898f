//! The arguments. Their doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use widthlint_linter::project::{Config, ScaleChoice, SettingsError, language_of};
use widthlint_linter::report::Confidence;

use crate::escape::printable;
use crate::paths::Origin;

#[derive(Parser)]
#[command(
    version,
    about,
    after_help = "Exit status: 0 nothing shown, 1 findings shown, 2 a bad argument or setting, or a \
                  file that could not be checked."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check files and folders
    Check(Box<CheckArgs>),
    /// List the lines that break as a size grows, the first to break first
    Forecast(ForecastArgs),
    /// Tell of every narrow integer on one line, and why it is or is not shown
    Explain(ExplainArgs),
    /// List the rules, or print one rule's page
    Rule {
        #[arg(value_name = "RULE")]
        name: Option<String>,
    },
    /// Explain the log of a failed run, and list the findings that can have caused it
    Triage(TriageArgs),
    /// Run the language server on standard input and output
    Server {
        /// Changes nothing; many editors pass it
        #[arg(long)]
        stdio: bool,
        /// Changes nothing: the server ends when its input does
        #[arg(long = "clientProcessId", value_name = "PID", hide = true)]
        client_process_id: Option<u32>,
        #[command(flatten)]
        scale: ScaleArgs,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct CheckArgs {
    /// Files and folders; `-` reads standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The path that standard input stands for, which decides its language and settings
    #[arg(long, value_name = "NAME")]
    pub stdin_filename: Option<PathBuf>,

    /// The lowest confidence to show [default: likely]
    #[arg(long, value_parser = confidence(), help_heading = "Rules and files")]
    pub confidence: Option<Confidence>,
    /// Run only these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', help_heading = "Rules and files")]
    pub select: Option<Vec<String>>,
    /// Leave these rules out
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', help_heading = "Rules and files")]
    pub ignore: Vec<String>,
    /// Leave out the paths that match this .gitignore pattern
    #[arg(long, value_name = "GLOB", help_heading = "Rules and files")]
    pub exclude: Vec<String>,
    /// Apply the excludes to paths that are named, too
    #[arg(long, help_heading = "Rules and files")]
    pub force_exclude: bool,
    #[command(flatten)]
    pub settings: SettingsArgs,

    /// Hide the findings that this file accepts
    #[arg(long, value_name = "FILE", help_heading = "Only new findings")]
    pub baseline: Option<PathBuf>,
    /// Accept today's findings into this file, which keeps those of other paths and rules
    #[arg(
        long,
        value_name = "FILE",
        value_parser = file_to_overwrite(),
        conflicts_with_all = ["baseline", "since", "diff"],
        help_heading = "Only new findings"
    )]
    pub write_baseline: Option<PathBuf>,
    /// Hide the findings that the merge base with this branch or commit had
    #[arg(long, value_name = "GIT_REF", value_hint = ValueHint::Other, help_heading = "Only new findings")]
    pub since: Option<String>,

    /// Apply the safe fixes
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,
    /// With --fix or --diff, add the fixes that other code, a stored format or speed may notice
    #[arg(long, help_heading = "Fixes")]
    pub unsafe_fixes: bool,
    /// Print the fixes as a patch, and change no file
    #[arg(long, conflicts_with_all = ["output_format", "statistics"], help_heading = "Fixes")]
    pub diff: bool,

    /// How to print the findings
    #[arg(long, value_name = "FORMAT", default_value = "full", help_heading = "Output")]
    pub output_format: Format,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE", value_parser = file_to_overwrite(), help_heading = "Output")]
    pub output_file: Option<PathBuf>,
    /// Count the findings of each rule, by confidence
    #[arg(long, help_heading = "Output")]
    pub statistics: bool,
    /// Exit with 0 even if there are findings
    #[arg(long, help_heading = "Output")]
    pub exit_zero: bool,
    /// Also list unresolved imports, callers past a limit, and kernel files that were not read
    #[arg(short, long, help_heading = "Output")]
    pub verbose: bool,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct ForecastArgs {
    /// Files and folders [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The key of [scale] that grows, or symbols.NAME
    #[arg(long, value_name = "KEY", default_value = "batch-tokens", value_hint = ValueHint::Other)]
    pub grow: String,
    /// How to print the forecast
    #[arg(long, value_name = "FORMAT", default_value = "full")]
    pub output_format: TextOrJson,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct ExplainArgs {
    /// A line as findings name it; in a notebook, "PATH:cell N:LINE"
    #[arg(value_name = "PATH:LINE", value_hint = ValueHint::FilePath)]
    pub place: String,
    /// How to print the explanation
    #[arg(long, value_name = "FORMAT", default_value = "full")]
    pub output_format: TextOrJson,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Args)]
pub struct TriageArgs {
    /// The log; `-` reads standard input
    pub log: PathBuf,
    /// The code that ran [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Args)]
pub struct SettingsArgs {
    /// Use this settings file for every path
    #[arg(long, value_name = "FILE", help_heading = "Settings")]
    config: Option<PathBuf>,
    /// Use no settings file
    #[arg(long, conflicts_with = "config", help_heading = "Settings")]
    isolated: bool,
    #[command(flatten)]
    pub scale: ScaleArgs,
}

#[derive(Args)]
pub struct ScaleArgs {
    /// Set a key of [scale], such as hidden=7168, batch-tokens=128Ki or model=config.json
    #[arg(long, value_name = "KEY=VALUE", value_hint = ValueHint::Other, help_heading = "Settings")]
    scale: Vec<String>,
}

impl ScaleArgs {
    pub fn choice(&self, cwd: &Origin) -> Result<ScaleChoice, SettingsError> {
        ScaleChoice::new(cwd.folder(), &self.scale)
    }
}

impl SettingsArgs {
    pub fn config(&self) -> Config {
        match &self.config {
            Some(path) => Config::File(path.clone()),
            None if self.isolated => Config::Isolated,
            None => Config::Nearest,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Full,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TextOrJson {
    Full,
    Json,
}

fn confidence() -> impl TypedValueParser<Value = Confidence> {
    PossibleValuesParser::new(["certain", "likely", "possible"])
        .try_map(|name| serde_json::from_value(name.into()))
}

/// A flag whose value was forgotten takes the first file to check instead.
fn file_to_overwrite() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match language_of(&path) {
        Some(_) => Err("it is named like source code, and would be overwritten"),
        None => Ok(path),
    })
}

/// Exits on a bad argument, `--help` and `--version`.
pub fn parse() -> Command {
    let parsed = Cli::try_parse().unwrap_or_else(|error| {
        // The message quotes the argument, which can be any file's name.
        let harmless = std::env::args_os().map(|argument| printable(&argument.to_string_lossy()));
        Cli::try_parse_from(harmless).err().unwrap_or(error).exit()
    });
    parsed.command
}
