//! Applies fixes in memory until none is left, and only then saves each file, once.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use widthlint_linter::project::{FileReport, SourceProvider};
use widthlint_linter::report::{Fix, Safety, apply_fixes};

use super::Check;
use super::replace::{refuse_hard_link, replace};
use crate::streams;

/// Fixes that overlap, or that bring another finding to light, take a round each.
const MAX_ROUNDS: usize = 32;

pub struct Change {
    pub path: PathBuf,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// Each fix that went in.
    pub fixes: Vec<Fix>,
}

impl Check<'_> {
    /// Leaves the reports as they are for the fixed code. The changes are sorted by path.
    pub(super) fn fix_in_memory(&self, reports: &mut [FileReport]) -> Vec<Change> {
        let mut changes = BTreeMap::<PathBuf, Change>::new();
        let mut refused = BTreeSet::new();
        for round in 0.. {
            let open = reports.par_iter().filter(|report| !refused.contains(&report.path));
            let steps: Vec<_> =
                open.filter_map(|report| Some((report.path.clone(), self.step(report)?))).collect();
            if steps.is_empty() {
                break;
            }
            let mut touched = BTreeSet::new();
            for (path, step) in steps {
                match step {
                    Ok(mut step) if round < MAX_ROUNDS => {
                        self.files.set(&path, step.after.clone());
                        if let Some(earlier) = changes.remove(&path) {
                            step.before = earlier.before;
                            step.fixes.splice(..0, earlier.fixes);
                        }
                        changes.insert(path.clone(), step);
                    }
                    failed => {
                        let reason = failed.err().unwrap_or("its fixes never settle".into());
                        self.tell_left_alone(&path, reason);
                        if let Some(earlier) = changes.remove(&path) {
                            self.files.set(&path, earlier.before);
                        }
                        refused.insert(path.clone());
                    }
                }
                touched.insert(path);
            }
            self.check_again(&touched, reports);
        }
        changes.into_values().collect()
    }

    /// One round on one file. `None` if it has no fix to apply.
    fn step(&self, report: &FileReport) -> Option<Result<Change, String>> {
        let offered = report.findings.iter().filter_map(|finding| finding.fix.as_ref());
        let wanted: Vec<_> =
            offered.filter(|fix| self.args.unsafe_fixes || fix.safety == Safety::Safe).collect();
        let source = &report.findings.first().filter(|_| !wanted.is_empty())?.location.source;
        Some(apply_fixes(source, &wanted).map(|fixed| Change {
            path: report.path.clone(),
            before: source.bytes().into(),
            after: fixed.bytes,
            fixes: fixed.applied.iter().map(|&index| wanted[index].clone()).collect(),
        }))
    }

    /// Drops the changes that cannot be saved, and brings their findings back.
    pub(super) fn save(&self, changes: &mut Vec<Change>, reports: &mut [FileReport]) -> Result<()> {
        if let Some(name) = &self.args.stdin_filename {
            return streams::print(self.files.read(&self.stdin_path(name))?);
        }
        let mut unsaved = BTreeSet::new();
        for Change { path, before, after, .. } in changes.iter() {
            if let Err(error) = refuse_hard_link(path).and_then(|()| replace(path, before, after)) {
                self.tell_left_alone(path, error);
                self.files.remove(path);
                unsaved.insert(path.clone());
            }
        }
        changes.retain(|change| !unsaved.contains(&change.path));
        self.check_again(&unsaved, reports);
        Ok(())
    }

    fn check_again(&self, touched: &BTreeSet<PathBuf>, reports: &mut [FileReport]) {
        touched.iter().for_each(|path| self.session.project.invalidate_file(path));
        reports.par_iter_mut().for_each(|report| {
            if touched.contains(&report.path)
                || report.consulted.iter().any(|other| touched.contains(&**other))
                || self.session.project.has_other_callers(&report.path)
            {
                *report = self.file(&report.path);
            }
        });
    }

    fn tell_left_alone(&self, path: &Path, reason: impl Display) {
        streams::warning(format!("{}: not fixed: {reason}", self.session.cwd.name(path)));
    }
}
