//! Path patterns, as in `.gitignore`.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// A name without a slash matches at any depth, any other pattern starts at `base`, and a folder
/// stands for all that is in it.
pub(in crate::project) struct Patterns {
    base: PathBuf,
    matcher: Gitignore,
}

impl Patterns {
    /// The error has the index of the pattern at fault.
    pub fn new<'a>(
        base: &Path,
        patterns: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, (usize, String)> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for (index, pattern) in patterns.into_iter().enumerate() {
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            let line = anchored.as_deref().unwrap_or(pattern);
            builder.add_line(None, line).map_err(|error| (index, error.to_string()))?;
        }
        let matcher = builder.build().map_err(|error| (0, error.to_string()))?;
        Ok(Self { base: base.into(), matcher })
    }

    /// What the last matching pattern says of this very path: `false` if it starts with `!`.
    /// Outside `base`, as for a shared settings file, patterns start at `root`.
    pub fn verdict(&self, root: &Path, path: &Path, is_folder: bool) -> Option<bool> {
        let relative = path.strip_prefix(&self.base).or(path.strip_prefix(root)).ok()?;
        if relative.as_os_str().is_empty() {
            return None;
        }
        let found = self.matcher.matched(relative, is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    }

    /// Whether the file, or a folder above it, matches.
    pub fn covers(&self, root: &Path, file: &Path) -> bool {
        file.ancestors().find_map(|path| self.verdict(root, path, path != file)).unwrap_or(false)
    }
}
