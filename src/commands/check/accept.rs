//! `--write-baseline`: today's findings take the place of the entries that were checked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use widthlint_linter::project::{Disk, FileReport, SourceProvider, absolute};
use widthlint_linter::report::Baseline;

use super::Check;
use super::replace::replace;
use crate::commands::session::counted;
use crate::streams;

impl Check<'_> {
    pub(super) fn write_baseline(&self, path: &Path, reports: &[FileReport]) -> Result<()> {
        let cwd = &self.session.cwd;
        let path = cwd.as_own(&absolute(cwd.folder(), path));
        let (root, name) = (path.parent().unwrap_or(&path), cwd.name(&path));
        let stored = Disk.is_file(&path).then(|| Disk.read(&path)).transpose();
        let stored = stored.with_context(|| format!("cannot read {name}"))?;
        let earlier = stored.as_ref().filter(|bytes| !bytes.trim_ascii().is_empty());
        let earlier = match earlier.map(|bytes| Baseline::parse(root, bytes)) {
            Some(Ok(earlier)) => earlier,
            // Writing it again is how a merge conflict in it is resolved.
            Some(Err(why)) if self.judges_all_under(root) => {
                streams::warning(format!("{name}: written afresh: {why}"));
                Baseline::new(root, [])
            }
            Some(Err(why)) => bail!(
                "{name}: {why}. Its entries for other paths and rules would be lost: mend it, or \
                 delete it to start afresh"
            ),
            None => Baseline::new(root, []),
        };

        let baseline = self.session.project.renewed(&earlier, reports, &self.named_paths());
        let json = baseline.to_json();
        match stored {
            Some(stored) => replace(&path, &stored, json.as_bytes())
                .with_context(|| format!("cannot write {name}, which is left as it was"))?,
            None => streams::write_file(&path, json)?,
        }
        let findings = reports.iter().flat_map(|report| &report.findings);
        let accepted: usize = findings.map(|finding| finding.sites().count()).sum();
        let others = match baseline.sites().saturating_sub(accepted) {
            0 => String::new(),
            kept => format!(", and kept {kept} of other paths and rules"),
        };
        streams::note(format!("Accepted {} in {name}{others}.", counted(accepted, "site")));
        Ok(())
    }

    fn named_paths(&self) -> Vec<PathBuf> {
        let named = self.args.stdin_filename.as_ref().map(std::slice::from_ref);
        self.session.own_paths(named.unwrap_or(&self.args.paths))
    }

    fn judges_all_under(&self, folder: &Path) -> bool {
        self.args.select.is_none()
            && self.args.ignore.is_empty()
            && self.args.exclude.is_empty()
            && self.named_paths().iter().any(|named| folder.starts_with(named))
    }
}
