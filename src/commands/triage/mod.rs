//! `widthlint triage`: from the log of a run that died to the findings that can explain it.

mod frames;
mod kernels;
mod log;

use std::cmp::Reverse;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use widthlint_linter::project::{Disk, FileReport, Options};
use widthlint_linter::report::{Diagnostic, HiddenBy, Rule, Signature};
use widthlint_rules::RULES;

use super::session::Session;
use crate::args::TriageArgs;
use crate::escape::printable;
use crate::output::concise;
use crate::paths::Origin;
use crate::{Status, streams};
use frames::Nearness;
use log::Failure;

pub fn run(args: &TriageArgs) -> Result<Status> {
    let cwd = Origin::working_directory()?;
    let scale = args.settings.scale.choice(&cwd)?;
    let failures =
        read(&args.log).with_context(|| format!("cannot read {}", args.log.display()))?;
    if failures.is_empty() {
        streams::print("Failure not recognised: the log has no message that widthlint knows.\n")?;
        return Ok(Status::Clean);
    }

    let suspects = failures.iter().flat_map(|failure| causes_of(failure.signature));
    let options = Options {
        config: args.settings.config(),
        select: Some(suspects.map(|rule| rule.name.into()).collect()),
        everything: true,
        ..Options::default()
    };
    let session = Session::new(&cwd, Arc::new(Disk), options, &scale)?;
    let discovery = session.discover(&args.paths)?;
    let reports = session.check_all(&discovery, |path| session.project.check(path));

    let sections =
        failures.iter().map(|it| explanation(it) + &candidates(&session.cwd, it, &reports));
    streams::print(sections.collect::<Vec<_>>().join("\n"))?;
    let has_failed = session.tell_of_gaps(&discovery, &reports);
    let mut findings = reports.iter().flat_map(|report| &report.findings);
    Ok(Status::of(has_failed, findings.any(|finding| !finding.rule.signatures.is_empty())))
}

fn read(log: &Path) -> io::Result<Vec<Failure>> {
    if log.as_os_str() == "-" { log::scan(io::stdin().lock()) } else { log::scan(File::open(log)?) }
}

fn causes_of(signature: &Signature) -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied().filter(|rule| rule.signatures.contains(signature))
}

fn explanation(failure: &Failure) -> String {
    let Signature { title, meaning, other_causes, next_step, .. } = failure.signature;
    format!(
        "Line {} of the log: {title}.\n  {meaning}\n  Not about width: {other_causes}\n  Next step: {next_step}\n\n",
        failure.line
    )
}

fn candidates(cwd: &Origin, failure: &Failure, reports: &[FileReport]) -> String {
    let signature = failure.signature;
    let files: Vec<_> = reports.iter().map(|report| &*report.path).collect();
    let frames = failure.stack.frames_in(&files);
    let findings = reports.iter().flat_map(|report| &report.findings);
    let findings = findings.filter(|finding| finding.rule.signatures.contains(signature));
    let mut ranked: Vec<_> =
        findings.map(|it| (Nearness::of(it, &failure.stack, &frames), it)).collect();
    ranked.sort_by_key(|&(nearness, finding)| (nearness, Reverse(finding.confidence)));

    if ranked.is_empty() {
        let rules: Vec<_> = causes_of(signature).map(|rule| rule.name).collect();
        return format!("No finding here can cause it. Looked for: {}.\n", rules.join(", "));
    }
    let order = match ranked[0].0 {
        Nearness::Elsewhere if signature.surfaces_late => {
            "the surest first (it surfaces in a later call, so the stack says little)"
        }
        Nearness::Elsewhere => "the surest first (none is on the log's stack)",
        _ if signature.surfaces_late => "the nearest to the kernel that the log names first",
        _ => "the nearest to the log's stack first",
    };
    let entries = ranked.iter().map(|&(nearness, finding)| entry(cwd, finding, nearness));
    format!("Findings that can cause it, {order}:\n") + &entries.collect::<String>()
}

fn entry(cwd: &Origin, finding: &Diagnostic, nearness: Nearness) -> String {
    let hidden = match finding.hidden_by {
        Some(HiddenBy::Suppression) => " [suppressed]",
        Some(HiddenBy::Baseline) => " [in the baseline]",
        None => "",
    };
    let place = match nearness {
        Nearness::OnStack { .. } => {
            format!(" [on the stack]\n  help: {}", printable(&finding.help))
        }
        Nearness::InNamedKernel => {
            format!(" [in the kernel that the log names]\n  help: {}", printable(&finding.help))
        }
        Nearness::SameFile { .. } => " [in a file on the stack]".into(),
        Nearness::Elsewhere => String::new(),
    };
    format!("{}{hidden}{place}\n", concise::line(cwd, finding))
}
