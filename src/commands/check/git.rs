//! What `--since` asks of git. Paths are relative to the checkout's root, with `/`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};
use widthlint_linter::project::{absolute, language_of};

use crate::signals;

pub struct Checkout {
    pub root: PathBuf,
}

/// A path that may differ between a commit and the working tree.
pub struct Difference {
    pub old_path: String,
    /// Differs from `old_path` after a rename.
    pub new_path: String,
}

impl Checkout {
    pub fn around(folder: &Path) -> Result<Self> {
        let way_up = Self { root: folder.into() }.ask(&["rev-parse", "--show-cdup"]);
        let way_up = way_up.context("--since needs a git checkout")?;
        Ok(Self { root: absolute(folder, Path::new(&way_up)) })
    }

    pub fn merge_base(&self, reference: &str) -> Result<String> {
        let peeled = format!("{reference}^{{commit}}");
        let commit = self.ask(&["rev-parse", "--verify", "--end-of-options", &peeled]);
        let problem = match commit.map(|commit| self.ask(&["merge-base", &commit, "HEAD"])) {
            Ok(Ok(base)) => return Ok(base),
            Ok(Err(_)) => format!("`{reference}` and HEAD have no merge base"),
            Err(_) => format!("git knows no commit `{reference}`"),
        };
        if self.ask(&["rev-parse", "--is-shallow-repository"])? == "true" {
            bail!(
                "{problem} in this shallow clone. Fetch the history of every branch with `git fetch \
                 --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or set `fetch-depth: 0` \
                 (GitHub) or `GIT_DEPTH: 0` (GitLab)"
            );
        }
        bail!("{problem}")
    }

    /// The object id of each file and submodule of a commit.
    pub fn tree(&self, commit: &str) -> Result<HashMap<String, String>> {
        let listing = self.ask(&["ls-tree", "-r", "-z", commit])?;
        let entries = listing.split_terminator('\0').filter_map(|entry| {
            let (mode_type_id, path) = entry.split_once('\t')?;
            Some((path.into(), mode_type_id.rsplit(' ').next()?.into()))
        });
        Ok(entries.collect())
    }

    pub fn blob(&self, id: &str) -> io::Result<Vec<u8>> {
        output_of(self.git().args(["cat-file", "blob", id])).map_err(io::Error::other)
    }

    /// Uncommitted work counts, and so do files that git has not been told of or does not look at.
    pub fn differences(&self, commit: &str) -> Result<Vec<Difference>> {
        let mut differences = signals::deferred(|| self.diff(commit))?;
        let listing =
            self.ask(&["ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard"])?;
        let unwatched = listing.split_terminator('\0').filter_map(|entry| {
            let (tag, path) = entry.split_once(' ')?;
            let may_differ = match tag {
                // Untracked, or assumed to be unchanged.
                "?" | "h" => true,
                // To be skipped. A sparse checkout does not have it at all.
                "S" | "s" => self.root.join(path).exists(),
                _ => false,
            };
            may_differ.then(|| Difference { old_path: path.into(), new_path: path.into() })
        });
        differences.extend(unwatched);
        Ok(differences)
    }

    fn diff(&self, commit: &str) -> Result<Vec<Difference>> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let index = scratch.path().join("index");
        self.copy_index(&index).context("cannot copy git's index")?;
        let with_copy = |arguments: &[&str]| {
            let mut git = self.git();
            git.env("GIT_INDEX_FILE", &index).args(arguments);
            git
        };

        // git sees a rename only if the index lists the new name.
        let untracked =
            output_of(&mut with_copy(&["ls-files", "-z", "--others", "--exclude-standard"]))?;
        let sources = untracked.split_inclusive(|&byte| byte == 0).filter(|name| {
            language_of(Path::new(String::from_utf8_lossy(name).trim_end_matches('\0'))).is_some()
        });
        let sources = sources.collect::<Vec<_>>().concat();
        if !sources.is_empty() {
            let list = scratch.path().join("untracked");
            fs::write(&list, sources)?;
            let mut add = with_copy(&[
                "add",
                "--intent-to-add",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
            ]);
            // Where the repository is read-only this fails, and those files count as new.
            let _ = output_of(add.stdin(File::open(&list)?));
        }

        let diff = ["diff", "-z", "--name-status", "--find-renames", "-l0", commit, "--"];
        let listing = output_of(&mut with_copy(&diff))?;
        let listing = String::from_utf8_lossy(&listing);
        let mut fields = listing.split_terminator('\0');
        let entries = std::iter::from_fn(|| {
            let (status, old_path) = (fields.next()?, fields.next()?);
            let new_path = if status.starts_with('R') { fields.next()? } else { old_path };
            Some(Difference { old_path: old_path.into(), new_path: new_path.into() })
        });
        Ok(entries.collect())
    }

    fn copy_index(&self, copy: &Path) -> Result<()> {
        let index = self.root.join(self.ask(&["rev-parse", "--git-path", "index"])?);
        let written = index.metadata()?.modified()?;
        fs::write(copy, fs::read(&index)?)?;
        // git compares the contents of only those files that are as new as the index.
        Ok(File::options().write(true).open(copy)?.set_modified(written)?)
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        let answer = output_of(self.git().args(arguments))?;
        Ok(String::from_utf8_lossy(&answer).trim_end_matches('\n').into())
    }

    fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).arg("--literal-pathspecs");
        git
    }
}

fn output_of(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("cannot run git")?;
    if !output.status.success() {
        return Err(anyhow!("git: {}", String::from_utf8_lossy(&output.stderr).trim_end()));
    }
    Ok(output.stdout)
}
