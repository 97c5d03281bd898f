//! Paths as they are shown.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use widthlint_linter::report::{Location, Position};

use crate::escape::printable;

/// The absolute folder that shown paths are relative to.
#[derive(Clone)]
pub struct Origin(PathBuf);

impl Origin {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn working_directory() -> Result<Self> {
        std::env::current_dir().map(Self).context("cannot find the working directory")
    }

    /// CI services want paths from the root of the checkout, wherever the command ran.
    pub fn checkout(&self) -> Self {
        let root = self.0.ancestors().find(|folder| folder.join(".git").exists());
        Self(root.unwrap_or(&self.0).into())
    }

    pub fn canonical(&self) -> Self {
        self.0.canonicalize().map_or_else(|_| self.clone(), Self)
    }

    /// Spells an absolute path by way of this folder's own ancestors, if a link leads to one of
    /// them, as `$PWD` may.
    pub fn as_own(&self, path: &Path) -> PathBuf {
        if path.starts_with(&self.0) {
            return path.into();
        }
        let real = |folder: &Path| folder.canonicalize().ok();
        let ours: Vec<_> = self.0.ancestors().map(|folder| (real(folder), folder)).collect();
        let respelt = path.ancestors().find_map(|above| {
            let real = real(above)?;
            let (_, own) = ours.iter().find(|(ours, _)| ours.as_ref() == Some(&real))?;
            Some(own.iter().chain(path.strip_prefix(above).ok()?).collect())
        });
        respelt.unwrap_or_else(|| path.into())
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// The relative path, byte for byte, with `/` on every system.
    pub fn bytes(&self, path: &Path) -> Vec<u8> {
        let shared = self.0.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        if shared == 0 {
            // It is on another drive.
            return path.as_os_str().as_encoded_bytes().into();
        }
        let up = self.0.components().skip(shared).map(|_| Component::ParentDir);
        let parts = up.chain(path.components().skip(shared));
        let parts: Vec<_> = parts.map(|part| part.as_os_str().as_encoded_bytes()).collect();
        if parts.is_empty() { b".".into() } else { parts.join(&b'/') }
    }

    /// For a format that does its own escaping.
    pub fn text(&self, path: &Path) -> String {
        String::from_utf8_lossy(&self.bytes(path)).into_owned()
    }

    /// For people, and fit to start a line.
    pub fn name(&self, path: &Path) -> String {
        let name = printable(&self.text(path));
        // GitHub's runner obeys a line that starts with `::`.
        if name.trim_start().starts_with("::") { format!("./{name}") } else { name }
    }

    /// The name, and in a notebook the cell.
    pub fn name_and_cell(&self, path: &Path, position: Position) -> String {
        let cell = position.cell.map(|cell| format!(":cell {cell}")).unwrap_or_default();
        self.name(path) + &cell
    }

    /// `path:line`.
    pub fn line(&self, location: &Location) -> String {
        let position = location.start();
        format!("{}:{}", self.name_and_cell(location.source.path(), position), position.line)
    }

    /// `path:line:column`.
    pub fn place(&self, path: &Path, position: Position) -> String {
        format!("{}:{}:{}", self.name_and_cell(path, position), position.line, position.column)
    }
}
