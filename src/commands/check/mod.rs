//! `widthlint check`.

mod accept;
mod fix;
mod git;
mod overlay;
mod patch;
mod replace;
mod since;
mod summary;

use std::collections::HashMap;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use widthlint_linter::project::{BaselineChoice, Discovery, FileReport, Options, absolute};
use widthlint_linter::report::{Confidence, Details};

use super::session::Session;
use crate::args::{CheckArgs, Format};
use crate::output::{self, Report};
use crate::paths::Origin;
use crate::{Status, streams};
use overlay::Overlay;
use since::MergeBase;

const UNPOISONED: &str = "nothing panics under this lock";

/// One run of the command.
struct Check<'a> {
    args: &'a CheckArgs,
    session: Session,
    files: Arc<Overlay>,
    merge_base: Option<MergeBase>,
    /// For each file, the confidence of each finding that was too low to show.
    left_out: Mutex<HashMap<PathBuf, Vec<Confidence>>>,
    /// For each file with findings.
    details: Mutex<HashMap<PathBuf, Details>>,
}

pub fn run(args: &CheckArgs) -> Result<Status> {
    let check = Check::new(args)?;
    let discovery = check.discover()?;
    let mut reports = check.session.check_all(&discovery, |path| check.file(path));
    let mut changes = Vec::new();
    if args.fix || args.diff {
        changes = check.fix_in_memory(&mut reports);
    }
    if args.fix && !args.diff {
        check.save(&mut changes, &mut reports)?;
    }

    let details = std::mem::take(&mut *check.details.lock().expect(UNPOISONED));
    let report = Report::new(&check.session.cwd, &reports, &details);
    let has_findings = if args.diff {
        let is_read_by_eye = args.output_file.is_none() && io::stdout().is_terminal();
        check.emit(patch::render(&check.session.cwd, &changes, is_read_by_eye))?;
        !changes.is_empty()
    } else if let Some(path) = &args.write_baseline {
        check.write_baseline(path, &reports)?;
        false
    } else {
        check.show(&report)?;
        !report.findings.is_empty()
    };
    let has_failed = check.session.tell_of_gaps(&discovery, &reports);
    check.summarise(&discovery, &reports, &changes);
    // The process is about to end, and freeing every summary first would only delay that.
    std::mem::forget(check.session);
    Ok(Status::of(has_failed, has_findings && !args.exit_zero))
}

impl<'a> Check<'a> {
    fn new(args: &'a CheckArgs) -> Result<Self> {
        let baseline = match (&args.baseline, &args.write_baseline) {
            (_, Some(_)) => BaselineChoice::Ignore,
            (Some(path), None) => BaselineChoice::File(path.clone()),
            (None, None) => BaselineChoice::FromSettings,
        };
        let options = Options {
            config: args.settings.config(),
            select: args.select.clone(),
            ignore: args.ignore.clone(),
            confidence: args.confidence,
            exclude: args.exclude.clone(),
            force_exclude: args.force_exclude,
            baseline,
            ..Options::default()
        };
        let (cwd, files) = (Origin::working_directory()?, Arc::new(Overlay::default()));
        let scale = &args.settings.scale.choice(&cwd)?;
        let session = Session::new(&cwd, files.clone(), options.clone(), scale)?;
        let merge_base =
            args.since.as_ref().map(|since| MergeBase::new(&cwd, since, options, scale));
        Ok(Self {
            args,
            session,
            files,
            merge_base: merge_base.transpose()?,
            left_out: Mutex::default(),
            details: Mutex::default(),
        })
    }

    fn discover(&self) -> Result<Discovery> {
        let CheckArgs { paths, stdin_filename, force_exclude, .. } = self.args;
        let dashes = paths.iter().filter(|path| path.as_os_str() == "-").count();
        let Some(name) = stdin_filename else {
            if dashes > 0 {
                bail!("`-` needs --stdin-filename NAME, which tells the language");
            }
            return self.session.discover(paths);
        };
        if dashes < paths.len() {
            bail!("--stdin-filename checks standard input alone: name no path but `-`");
        }
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
        let path = self.stdin_path(name);
        self.files.set(&path, bytes);
        let is_excluded = *force_exclude && self.session.project.is_excluded(&path);
        Ok(Discovery {
            files: Vec::from_iter((!is_excluded).then_some(path)),
            ..Discovery::default()
        })
    }

    fn stdin_path(&self, name: &Path) -> PathBuf {
        self.session.cwd.as_own(&absolute(self.session.cwd.folder(), name))
    }

    fn file(&self, path: &Path) -> FileReport {
        let (mut report, mut details) = self.session.project.check_in_detail(path);
        let mut left_out = std::mem::take(&mut details.left_out);
        if let Some(merge_base) = &self.merge_base {
            merge_base.hide_what_it_had(&mut report, &mut left_out);
        }
        let confidences = left_out.iter().map(|finding| finding.confidence).collect();
        self.left_out.lock().expect(UNPOISONED).insert(path.into(), confidences);
        if !report.findings.is_empty() {
            self.details.lock().expect(UNPOISONED).insert(path.into(), details);
        }
        report
    }

    fn show(&self, report: &Report) -> Result<()> {
        let CheckArgs { output_format, output_file, statistics, fix, stdin_filename, .. } =
            self.args;
        // Standard output then holds the fixed code.
        let is_displaced = *fix && stdin_filename.is_some() && output_file.is_none();
        let is_for_people = matches!(output_format, Format::Full | Format::Concise);
        let text = if *statistics && is_for_people {
            output::statistics::render(report)
        } else {
            let has_colour = output_file.is_none() && !is_displaced && streams::takes_colour();
            output::render(*output_format, report, has_colour)
        };
        if is_displaced {
            streams::print_aside(&text);
        } else {
            self.emit(text)?;
        }
        if *statistics && !is_for_people {
            streams::print_aside(&output::statistics::render(report));
        }
        Ok(())
    }

    fn emit(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        match &self.args.output_file {
            Some(path) => streams::write_file(path, bytes),
            None => streams::print(bytes),
        }
    }
}
