//! Where files come from.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::Listing;
use crate::Language;
use crate::ir::Name;

/// The largest source file that is checked; for a notebook, the most code.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The most that is read of any file. A notebook's outputs can dwarf its code.
const MAX_READ_BYTES: usize = 128 << 20;

/// The files of a project, by absolute path.
pub trait SourceProvider: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    fn is_file(&self, path: &Path) -> bool;

    /// The language to check a file in. An editor may know better than its name does.
    fn language(&self, path: &Path) -> Option<Language> {
        language_of(path)
    }

    /// Adds a project's files, among which callers are looked for, and says whether that is all of
    /// them. By default it adds none, and callers are unknown.
    fn list(&self, _listing: &Listing) -> bool {
        false
    }
}

pub struct Disk;

impl SourceProvider for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Asked before opening, which would wait for ever on a named pipe.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        if metadata.len() > MAX_READ_BYTES as u64 {
            let limit =
                if crate::report::is_notebook(path) { MAX_READ_BYTES } else { MAX_FILE_BYTES };
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, too_large(limit)));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        std::fs::File::open(path)?.take(MAX_READ_BYTES as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn list(&self, listing: &Listing) -> bool {
        listing.add_from_disk(|_| {})
    }
}

pub(super) fn too_large(limit: usize) -> String {
    format!("it is larger than the limit of {} MiB", limit >> 20)
}

/// The language that a file's extension stands for.
pub fn language_of(path: &Path) -> Option<Language> {
    match Name::from(path.extension()?.to_str()?).to_ascii_lowercase().as_str() {
        "rs" => Some(Language::Rust),
        "py" | "pyw" | "ipynb" => Some(Language::Python),
        "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp"
        | "tpp" | "cu" | "cuh" | "hip" => Some(Language::Cpp),
        _ => None,
    }
}

/// `path` from `base`, without `.` and `..`. Links are not followed, so names stay as people gave them.
pub fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}
