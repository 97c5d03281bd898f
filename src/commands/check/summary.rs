//! The closing lines on standard error.

use std::collections::BTreeSet;

use widthlint_linter::project::{Discovery, FileReport};
use widthlint_linter::report::{Confidence, Safety};

use super::fix::Change;
use super::{Check, UNPOISONED};
use crate::commands::session::counted;
use crate::output::statistics::{by_confidence, name_of};
use crate::streams::{note, warning};

impl Check<'_> {
    pub(super) fn summarise(
        &self,
        discovery: &Discovery,
        reports: &[FileReport],
        changes: &[Change],
    ) {
        if self.args.verbose {
            self.tell_details(discovery, reports);
        }
        self.tell_changes(changes);
        self.tell_totals(reports);
        self.tell_left_out();
        self.tell_fixes_on_offer(reports);

        let stale = reports.iter().map(|report| report.stale_baseline_sites);
        let stale =
            stale.fold(self.session.project.baseline_sites_without_file(), usize::saturating_add);
        if stale > 0 {
            note(format!(
                "The baseline has {}, which --write-baseline drops.",
                counted(stale, "stale site")
            ));
        }
        if !discovery.unread_kernels.is_empty() {
            let files = counted(discovery.unread_kernels.len(), "kernel file");
            note(format!("Not checked: {files} in Metal or WGSL, which widthlint does not read."));
        }
    }

    fn tell_details(&self, discovery: &Discovery, reports: &[FileReport]) {
        let cwd = &self.session.cwd;
        for report in reports.iter().filter(|report| !report.unresolved.is_empty()) {
            note(format!(
                "{}: unresolved: {}",
                cwd.name(&report.path),
                report.unresolved.join(", ")
            ));
        }
        for FileReport { path, .. } in reports {
            for reason in self.session.project.unknown_callers(path) {
                note(format!("{}: callers unknown: {reason}", cwd.name(path)));
            }
        }
        for path in &discovery.unread_kernels {
            note(format!("{}: not read", cwd.name(path)));
        }
    }

    fn tell_changes(&self, changes: &[Change]) {
        for change in changes {
            let unsafe_fixes = change.fixes.iter().filter(|fix| fix.safety == Safety::Unsafe);
            for title in unsafe_fixes.map(|fix| &fix.title).collect::<BTreeSet<_>>() {
                note(format!("{}: unsafe fix: {title}", self.session.cwd.name(&change.path)));
            }
        }
        if !changes.is_empty() {
            let verb = if self.args.diff { "Would apply" } else { "Applied" };
            let fixes = counted(changes.iter().map(|change| change.fixes.len()).sum(), "fix");
            note(format!("{verb} {fixes} in {}.", counted(changes.len(), "file")));
        }
    }

    fn tell_totals(&self, reports: &[FileReport]) {
        let checked = reports.iter().filter(|report| report.skipped.is_none()).count();
        if checked == 0 {
            return warning("no file was checked");
        }
        let mut totals = match reports.iter().map(|report| report.findings.len()).sum() {
            0 => "no findings".into(),
            count => counted(count, "finding"),
        };
        if self.args.diff {
            totals += " outside the patch";
        }
        let known: usize = reports.iter().map(|report| report.baselined).sum();
        if known > 0 {
            let reason = match &self.args.since {
                Some(reference) => format!("not new since {reference}"),
                None => "in the baseline".into(),
            };
            totals += &format!(" ({known} hidden: {reason})");
        }
        note(format!("Checked {}: {totals}.", counted(checked, "file")));
    }

    fn tell_left_out(&self) {
        let by_file = self.left_out.lock().expect(UNPOISONED);
        let all: Vec<_> = by_file.values().flatten().copied().collect();
        let Some(&lowest) = all.iter().min() else { return };
        let (noun, them) = if all.len() == 1 { ("finding", "it") } else { ("findings", "them") };
        let tests = if lowest == Confidence::Possible { ", and checks tests too" } else { "" };
        note(format!(
            "Left out: {} {noun}. --confidence {} shows {them}{tests}.",
            by_confidence(&all).join(" and "),
            name_of(lowest)
        ));
    }

    fn tell_fixes_on_offer(&self, reports: &[FileReport]) {
        let fixes = reports.iter().flat_map(|report| &report.findings).flat_map(|it| &it.fix);
        let offers = [
            (Safety::Safe, "safe fix", "--fix"),
            (Safety::Unsafe, "unsafe fix", "--fix --unsafe-fixes"),
        ];
        let offers = offers.into_iter().filter_map(|(safety, noun, flags)| {
            let count = fixes.clone().filter(|fix| fix.safety == safety).count();
            (count > 0).then(|| format!("{} ({flags})", counted(count, noun)))
        });
        let offers: Vec<_> = offers.collect();
        if !offers.is_empty() {
            note(format!("On offer: {}.", offers.join(" and ")));
        }
    }
}
