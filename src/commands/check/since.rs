//! `--since`: checks the merge base's code at its own scale, under today's other settings, and
//! hides what it had.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use widthlint_linter::project::{
    BaselineChoice, Disk, FileReport, Listing, Options, Project, ScaleChoice, SourceProvider,
    language_of,
};
use widthlint_linter::report::{Baseline, Diagnostic};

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

/// The same, with the settings and the models that they name put back too.
struct OldSettings(Arc<OldFiles>);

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
        let as_it_was = Options { baseline: BaselineChoice::Ignore, ..options.clone() };
        // If its settings cannot be used, as when it lacks the `--config` file, today's scale holds.
        let as_it_was = Session::new(cwd, Arc::new(OldSettings(files.clone())), as_it_was, scale);
        let as_it_was = as_it_was.ok().map(|session| Arc::new(session.project));
        let project = |options| {
            let Session { project, .. } = Session::new(cwd, files.clone(), options, scale)?;
            anyhow::Ok(as_it_was.iter().cloned().fold(project, Project::with_scale_of))
        };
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
    /// What is left out is not worth that, and is taken to be old there.
    pub fn hide_what_it_had(&self, report: &mut FileReport, left_out: &mut Vec<Diagnostic>) {
        if report.findings.is_empty() && left_out.is_empty() {
            return;
        }
        let (root, key) = (self.files.root.folder(), self.files.key(&report.path));
        if report.findings.is_empty() && !self.files.differing.contains(&key) {
            return left_out.clear();
        }
        let (old, old_details) = match self.renames.get(&key) {
            Some(old_key) => self.without_baseline.check_in_detail(&root.join(old_key)),
            None if self.files.had(&key) => self.with_baseline.check_in_detail(&report.path),
            None => return,
        };
        let known = |also: &[Diagnostic]| {
            let mut known = Baseline::new(root, old.findings.iter().chain(also));
            known.rename([(&*old.path, &*report.path)]);
            known
        };
        known(&old_details.left_out).filter(left_out);
        report.baselined += known(&[]).filter(&mut report.findings);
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
        let key = self.key(path);
        self.differing.contains(&key).then(|| self.tree.get(&key))
    }

    fn read_old(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.old_version(path) {
            Some(id) => self.checkout.blob(id.ok_or(io::ErrorKind::NotFound)?),
            None => Disk.read(path),
        }
    }

    fn was_file(&self, path: &Path) -> bool {
        self.old_version(path).map_or_else(|| Disk.is_file(path), |id| id.is_some())
    }
}

/// Settings stay today's. Only a manifest that is gone is brought back.
fn stays_todays(path: &Path) -> bool {
    language_of(path).is_none() && Disk.is_file(path)
}

impl SourceProvider for OldSettings {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read_old(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.was_file(path)
    }
}

impl SourceProvider for OldFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if stays_todays(path) { Disk.read(path) } else { self.read_old(path) }
    }

    fn is_file(&self, path: &Path) -> bool {
        stays_todays(path) || self.was_file(path)
    }

    /// A file that is new since is listed too, and then found to be absent.
    fn list(&self, listing: &Listing) -> bool {
        let had = self.differing.iter().filter(|key| self.tree.contains_key(*key));
        had.for_each(|key| listing.add(&self.root.folder().join(key)));
        Disk.list(listing)
    }
}
