//! Replaces a file's contents, all at once or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::signals;

/// Fails, and changes nothing, unless the file still holds `before`.
pub fn replace(path: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
    signals::deferred(|| write_and_rename(path, before, after))
}

/// The file's other names would keep the old contents.
pub fn refuse_hard_link(path: &Path) -> io::Result<()> {
    let metadata = path.metadata()?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
        return Err(io::Error::other(
            "replacing it would break its hard link; --diff prints the fix",
        ));
    }
    Ok(())
}

fn write_and_rename(path: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
    // A symbolic link stays one: its target is replaced.
    let target = path.canonicalize()?;
    // Renaming would get round a file's being read-only, and so would being root.
    if target.metadata()?.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let original = File::options().write(true).open(&target)?;
    let metadata = original.metadata()?;
    let mut replacement = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    replacement.write_all(after)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root can give a file away, but any member can keep it in its group.
        let group = Some(metadata.gid());
        let _ = fchown(&replacement, Some(metadata.uid()), group)
            .or_else(|_| fchown(&replacement, None, group));
        copy_attributes(&original, replacement.as_file())?;
    }
    replacement.as_file().set_permissions(metadata.permissions())?;
    replacement.as_file().sync_all()?;
    match fs::read(&target)? {
        current if current == before => replacement.persist(&target).map(drop).map_err(Into::into),
        // It was fixed a moment ago, under another of its names.
        current if current == after => Ok(()),
        _ => Err(io::Error::other("it changed since it was read")),
    }
}

/// Extended attributes, among which Linux keeps access lists and security labels.
#[cfg(unix)]
fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    use xattr::FileExt;
    // Listing fails on a file system that has none. A new file may have inherited some.
    for name in [from, to].into_iter().flat_map(|file| file.list_xattr().into_iter().flatten()) {
        let outcome = match from.get_xattr(&name)? {
            value if value == to.get_xattr(&name)? => Ok(()),
            Some(value) => to.set_xattr(&name, &value),
            // macOS gives new files some that cannot be removed.
            None => to.remove_xattr(&name).or(Ok(())),
        };
        outcome.map_err(|error| {
            io::Error::other(format!("its attribute {} would be lost: {error}", name.display()))
        })?;
    }
    Ok(())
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
