//! `widthlint forecast`: what breaks as one size grows, and what breaks first.

mod bar;
mod json;
mod text;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result};
use serde::Serialize;
use widthlint_linter::analysis::hazard::{Formula, Growing};
use widthlint_linter::project::{Discovery, FileReport};
use widthlint_linter::report::{Confidence, Showing, Site};

use super::session::Session;
use crate::args::{ForecastArgs, TextOrJson};
use crate::paths::Origin;
use crate::{Status, streams};

struct Forecast<'a> {
    cwd: &'a Origin,
    grown: Growing,
    /// The first to break comes first.
    rows: Vec<Row>,
    /// Each file with the reason, sorted.
    not_read: Vec<(PathBuf, String)>,
}

struct Row {
    site: Site,
    formula: Formula,
    outlook: Outlook,
    breaks_at: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outlook {
    Breaks,
    Holds,
    Unknown,
}

pub fn run(args: &ForecastArgs) -> Result<Status> {
    let grown = Growing::new(&args.grow).context("--grow")?;
    let session = Session::plain(&args.settings)?;
    let discovery = session.discover(&args.paths)?;
    let (sender, receiver) = mpsc::channel();
    let reports = session.check_all(&discovery, |path| {
        let (report, details) = session.project.forecast(path);
        let found = (report.path.clone(), rows(details.sites, &grown), details.unread_kernels);
        sender.send(found).expect("the receiver outlives the check");
        FileReport { findings: Vec::new(), ..report }
    });

    let not_read = not_read(&discovery, &reports);
    let mut forecast = Forecast { cwd: &session.cwd, grown, rows: Vec::new(), not_read };
    for (path, rows, languages) in receiver.try_iter() {
        forecast.rows.extend(rows);
        let reason = |language| (path.clone(), format!("{language} kernels are not read"));
        forecast.not_read.extend(languages.into_iter().map(reason));
    }
    forecast.not_read.sort();
    forecast.rows.sort_by_cached_key(|row| {
        let place = &row.site.location;
        (row.urgency(), place.source.path().clone(), place.span, row.site.rule)
    });

    streams::print(match args.output_format {
        TextOrJson::Full => text::render(&forecast),
        TextOrJson::Json => json::render(&forecast),
    })?;
    let has_failed = session.tell_of_gaps(&discovery, &reports);
    if reports.iter().all(|report| report.skipped.is_some()) {
        streams::warning("no file was checked");
    }
    let status = Status::of(has_failed, forecast.rows.iter().any(Row::fails_the_run));
    // The process is about to end, and freeing every summary first would only delay that.
    std::mem::forget(session.project);
    Ok(status)
}

/// Of one rule's sites on one line, only the most pressing.
fn rows(sites: Vec<Site>, grown: &Growing) -> Vec<Row> {
    let row = |mut site: Site| {
        let formula = site.grounds.size.take()?;
        let outlook = match formula.breaks() {
            Some(true) => Outlook::Breaks,
            Some(false) => Outlook::Holds,
            None => Outlook::Unknown,
        };
        Some(Row { breaks_at: formula.breaks_at(grown), site, formula, outlook })
    };
    let in_use = sites.into_iter().filter(|site| site.showing != Showing::RuleIsOff);
    let mut rows: Vec<_> = in_use.filter_map(row).collect();
    // One that holds must not hide one beside it that may break, unless that is both unknown and unsure.
    rows.sort_by_key(|row| {
        let is_minor =
            row.outlook == Outlook::Unknown && row.site.confidence < Some(Confidence::Likely);
        (!row.fails_the_run(), is_minor, row.outlook == Outlook::Holds, row.urgency())
    });
    let mut seen = HashSet::new();
    rows.retain(|Row { site, .. }| {
        seen.insert((site.rule, site.location.source.line_span(site.location.span.start)))
    });
    rows
}

fn not_read(discovery: &Discovery, reports: &[FileReport]) -> Vec<(PathBuf, String)> {
    let kernels = discovery.unread_kernels.iter().map(|path| {
        let is_metal = path.extension().is_some_and(|it| it == "metal");
        (path.clone(), format!("{} kernels are not read", if is_metal { "Metal" } else { "WGSL" }))
    });
    let foreign = discovery.unsupported.iter();
    let foreign = foreign.map(|path| (path.clone(), "not a language that widthlint reads".into()));
    let faulty = reports.iter().filter_map(|report| {
        let partly = report.unparsed.map(|_| "only partly read: some of it does not parse".into());
        let reason = report.skipped.as_ref().map(|reason| format!("not checked: {reason}"));
        Some((report.path.clone(), reason.or(partly)?))
    });
    kernels.chain(foreign).chain(faulty).collect()
}

impl Row {
    fn urgency(&self) -> (Outlook, u64) {
        (self.outlook, self.breaks_at.unwrap_or(u64::MAX))
    }

    fn fails_the_run(&self) -> bool {
        self.outlook == Outlook::Breaks && self.site.showing == Showing::Shown
    }

    fn is_accepted(&self) -> bool {
        matches!(self.site.showing, Showing::Accepted(_))
    }
}
