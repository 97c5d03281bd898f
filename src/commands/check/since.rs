//! `--since`: checks the merge base's code under today's settings, and hides what it had.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use widthlint_linter::project::{
    BaselineChoice, Disk, FileReport, Listing, Options, Project, ScaleChoice, SourceProvider,
    language_of,
};
use widthlint_linter::report::Baseline;

use super::git::Checkout;
use crate::commands::session::Session;
use crate::paths::Origin;

pub struct MergeBase {
    files: Arc<OldFiles>,
    /// From today's path to the merge base's.
    renames: HashMap<String, String>,
    /// A site that the baseline hides today must not hide a second copy of itself from here.
    with_baseline: Project,
    /// For renamed files, which the baseline knows by only one of their names.
    without_baseline: Project,
}

/// The disk, with the source files that differ put back as they were. So generated headers and
/// submodules, which the commit does not hold, are the same on both sides.
struct OldFiles {
    checkout: Checkout,
    root: Origin,
    real_root: Origin,
    tree: HashMap<String, String>,
    differing: HashSet<String>,
}

impl MergeBase {
    pub fn new(
        cwd: &Origin,
        reference: &str,
        options: Options,
        scale: &ScaleChoice,
    ) -> Result<Self> {
        let checkout = Checkout::around(cwd.folder())?;
        let commit = checkout.merge_base(reference)?;
        let (mut differing, mut renames) = (HashSet::new(), HashMap::new());
        for difference in checkout.differences(&commit)? {
            differing.extend([difference.old_path.clone(), difference.new_path.clone()]);
            if difference.old_path != difference.new_path {
                renames.insert(difference.new_path, difference.old_path);
            }
        }
        let (root, tree) = (Origin::new(checkout.root.clone()), checkout.tree(&commit)?);
        let files =
            Arc::new(OldFiles { checkout, real_root: root.canonical(), root, tree, differing });
        let project =
            |options| Session::new(cwd, files.clone(), options, scale).map(|it| it.project);
        Ok(Self {
            without_baseline: project(Options {
                baseline: BaselineChoice::Ignore,
                ..options.clone()
            })?,
            with_baseline: project(options)?,
            renames,
            files,
        })
    }

    /// An unchanged file is checked too: what it imports, or its callers, may have changed.
    pub fn hide_what_it_had(&self, report: &mut FileReport) {
        if report.findings.is_empty() {
            return;
        }
        let (root, key) = (self.files.root.folder(), self.files.key(&report.path));
        let old = match self.renames.get(&key) {
            Some(old_key) => self.without_baseline.check(&root.join(old_key)),
            None if self.files.had(&key) => self.with_baseline.check(&report.path),
            None => return,
        };
        let mut known = Baseline::new(root, &old.findings);
        known.rename([(&*old.path, &*report.path)]);
        report.baselined += known.filter(&mut report.findings);
    }
}

impl OldFiles {
    /// The name that git has for a file, behind any links.
    fn key(&self, path: &Path) -> String {
        path.canonicalize().map_or_else(|_| self.root.text(path), |real| self.real_root.text(&real))
    }

    /// Whether the commit has the file, or the submodule that it is in.
    fn had(&self, key: &str) -> bool {
        let folders = key.match_indices('/').map(|(slash, _)| &key[..slash]);
        folders.chain([key]).any(|path| self.tree.contains_key(path))
    }

    /// `None` if the disk will do. Otherwise the file's object id, if it existed.
    fn old_version(&self, path: &Path) -> Option<Option<&String>> {
        // Settings stay today's. Only a manifest that is gone is brought back.
        if language_of(path).is_none() && Disk.is_file(path) {
            return None;
        }
        let key = self.key(path);
        self.differing.contains(&key).then(|| self.tree.get(&key))
    }
}

impl SourceProvider for OldFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.old_version(path) {
            Some(id) => self.checkout.blob(id.ok_or(io::ErrorKind::NotFound)?),
            None => Disk.read(path),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.old_version(path).map_or_else(|| Disk.is_file(path), |id| id.is_some())
    }

    /// A file that is new since is listed too, and then found to be absent.
    fn list(&self, listing: &Listing) -> bool {
        let had = self.differing.iter().filter(|key| self.tree.contains_key(*key));
        had.for_each(|key| listing.add(&self.root.folder().join(key)));
        Disk.list(listing)
    }
}
