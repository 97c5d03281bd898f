//! Replaces a file's contents, all at once or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Fails, and changes nothing, unless the file still holds `before`.
pub fn replace(path: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
    // A symbolic link stays one: its target is replaced.
    let target = path.canonicalize()?;
    // Renaming would get round a file's being read-only, so ask first.
    let metadata = File::options().write(true).open(&target)?.metadata()?;
    let mut replacement = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        if metadata.nlink() > 1 {
            return Err(io::Error::other(
                "replacing it would break its hard link; --diff prints the fix",
            ));
        }
        // Only root can give a file away, but any member can keep it in its group.
        let group = Some(metadata.gid());
        let _ = fchown(&replacement, Some(metadata.uid()), group)
            .or_else(|_| fchown(&replacement, None, group));
    }
    replacement.write_all(after)?;
    replacement.as_file().set_permissions(metadata.permissions())?;
    replacement.as_file().sync_all()?;
    match fs::read(&target)? {
        current if current == before => replacement.persist(&target).map(drop).map_err(Into::into),
        // It was fixed a moment ago, under another of its names.
        current if current == after => Ok(()),
        _ => Err(io::Error::other("it changed since it was read")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.rs");
        fs::write(&path, "edited meanwhile").unwrap();
        let error = replace(&path, b"as read", b"fixed").unwrap_err();
        assert_eq!(error.to_string(), "it changed since it was read");
        assert_eq!(fs::read_to_string(&path).unwrap(), "edited meanwhile");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
