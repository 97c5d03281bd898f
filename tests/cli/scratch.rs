//! A project in a temporary folder, and code to put in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// `narrow-accumulator` at 7:9, declared on line 2, with an unsafe fix.
pub const TOTAL: &str = "\
pub struct Upload {
    sent_bytes: u32,
}

impl Upload {
    pub fn send(&mut self, chunk: &[u8]) {
        self.sent_bytes += chunk.len() as u32;
    }
}
";

/// `narrow-product` on line 2, with a safe fix.
pub const PRODUCT: &str = "\
pub fn tensor_bytes(rows: u32, cols: u32) -> Vec<u8> {
    let size_bytes = (rows * cols * 4) as usize;
    vec![0u8; size_bytes]
}
";

/// `narrow-counter` on line 4.
pub const COUNTER: &str = "\
import torch
class Progress:
    def state_dict(self):
        return {'tokens': torch.tensor(self.consumed_tokens, dtype=torch.int32)}
";

/// A header, and code whose line 3 is a `narrow-accumulator` once the header says `uint32_t`.
pub const HEADER: &str = "#include <cstdint>\nstruct Stats {\n  uint64_t total_bytes;\n};\n";
pub const HEADER_USER: &str = "\
#include \"stats.h\"
void record(Stats& stats, const at::Tensor& tensor) {
  stats.total_bytes += tensor.nbytes();
}
";

/// Offsets by the vocabulary on line 8, by the hidden width on 9 and by `n_slabs` on 10.
pub const KERNEL: &str = "\
import triton
import triton.language as tl


@triton.jit
def clear(logits_ptr, x_ptr, y_ptr, vocab_size, hidden_size, n_slabs):
    row = tl.program_id(0)
    tl.store(logits_ptr + row * vocab_size, 0)
    tl.store(x_ptr + row * hidden_size, 0)
    tl.store(y_ptr + row * n_slabs * hidden_size, 0)


def launch(logits, x, y, num_tokens, vocab_size, hidden_size, n_slabs):
    clear[(num_tokens,)](logits, x, y, vocab_size, hidden_size, n_slabs)
";
pub const MODEL: &str = "--scale hidden=7168 --scale vocabulary=151,936";

/// `COUNTER` in the second cell of a notebook, its line 4 on line 6 of the file.
pub fn notebook() -> String {
    let lines: Vec<_> =
        COUNTER.split_inclusive('\n').map(|it| Value::from(it).to_string()).collect();
    format!(
        "{{\"cells\": [{{\"cell_type\": \"markdown\", \"metadata\": {{}}, \"source\": [\"# Notes\"]}},\n\
         {{\"cell_type\": \"code\", \"metadata\": {{\"a\": 1}}, \"outputs\": [{{\"text\": \"kept\"}}], \"source\": [\n\
         {}\n]}}], \"metadata\": {{}}, \"nbformat\": 4, \"nbformat_minor\": 5}}\n",
        lines.join(",\n")
    )
}

pub struct Scratch(TempDir);

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_widthlint"), arguments)
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments), b"")
    }

    /// The main places, as `path:line`, of what `check` shows.
    pub fn places(&self, arguments: &str) -> Vec<String> {
        let outcome = self.run(&format!("check --output-format json {arguments}"));
        let places = outcome.places();
        assert_eq!(outcome.status, i32::from(!places.is_empty()), "{outcome:?}");
        places
    }

    pub fn git(&self, arguments: &str) -> String {
        let identity = "-c user.name=Test -c user.email=test@example.invalid";
        let outcome =
            Outcome::of(&mut self.program("git", &format!("{identity} {arguments}")), b"");
        assert_eq!(outcome.status, 0, "git {arguments}: {}", outcome.stderr);
        outcome.stdout
    }

    fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        // The tests may run from a git hook, or in a terminal that forces colour.
        for (name, _) in std::env::vars_os() {
            if ["GIT_", "CLICOLOR", "NO_COLOR"]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
            {
                command.env_remove(name);
            }
        }
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", self.path("no-such-file"));
        command
    }
}

impl Outcome {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        // A command that refuses its arguments does not read its input.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().expect("it was not ended by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn places(&self) -> Vec<String> {
        let place = |it: &Value| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]);
        self.json()["findings"].as_array().unwrap().iter().map(place).collect()
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }

    /// On standard error.
    #[track_caller]
    pub fn tells(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }
}

/// A child would otherwise inherit what a shell has chosen for its background jobs.
#[cfg(unix)]
pub fn set_signal(command: &mut Command, signal: i32, action: libc::sighandler_t) {
    use std::os::unix::process::CommandExt;
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, action);
            Ok(())
        })
    };
}

pub const FORMATS: [&str; 6] = ["full", "concise", "json", "sarif", "github", "gitlab"];
pub const NONE: [&str; 0] = [];
