//! `widthlint explain`: all that is known of the narrow integers on one line.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use regex::Regex;
use serde_json::{Value, json};
use widthlint_linter::Span;
use widthlint_linter::analysis::grouped;
use widthlint_linter::analysis::hazard::{Formula, Growing};
use widthlint_linter::report::{Location, Showing, Site, Source};

use super::session::{Session, counted};
use crate::args::{ExplainArgs, TextOrJson};
use crate::escape::printable;
use crate::output::grounds::{self, Fields, Place, Term};
use crate::output::json_document;
use crate::paths::Origin;
use crate::{Status, streams};

/// How many characters of a line, or of an expression, are quoted.
const MAX_QUOTED: usize = 200;

struct Asked {
    path: PathBuf,
    cell: Option<u32>,
    line: u32,
}

pub fn run(args: &ExplainArgs) -> Result<Status> {
    let asked = Asked::parse(&args.place)?;
    let session = Session::plain(&args.settings)?;
    let (cwd, project) = (&session.cwd, &session.project);
    let paths = session.own_paths(std::slice::from_ref(&asked.path));
    let (path, name) = (&paths[0], cwd.text(&paths[0]));
    if path.is_dir() {
        bail!("{name}: it is a folder; name a line of a file");
    }
    let source = project.source(path).map_err(|reason| anyhow!("{name}: {reason}"))?;
    let span = asked.line_in(&source).map_err(|reason| anyhow!("{name}: {reason}"))?;
    let discovery = session.discover(&paths)?;
    let (report, mut details) = project.explain(path, span);
    if session.tell_of_gaps(&discovery, &[report]) {
        return Ok(Status::Failure);
    }
    for language in &details.unread_kernels {
        streams::warning(format!("{name}: its {language} kernels are not read"));
    }
    // What is shown comes first, and what is only held or read last.
    details.sites.sort_by_key(|site| (site.showing != Showing::Shown, site.rule.is_none()));
    let line = Location { source: source.into(), span, function: None };
    streams::print(match args.output_format {
        TextOrJson::Full => in_words(cwd, &line, &details.sites),
        TextOrJson::Json => {
            let mut document = json!(Place::new(cwd, &line));
            document["version"] = 1.into();
            document["code"] = code(&line).into();
            document["sites"] = details.sites.iter().map(|site| as_json(cwd, site)).collect();
            json_document(&document)
        }
    })?;
    Ok(Status::Clean)
}

impl Asked {
    /// A column is passed over, so that a finding's place can be pasted.
    fn parse(text: &str) -> Result<Self> {
        let form = Regex::new(r"(?s)^(.+?)(?::cell ([0-9]+))?:([0-9]+)(?::[0-9]+)?:?$")?;
        let Some(parts) = form.captures(text) else {
            bail!("`{text}` names no line; write PATH:LINE, as in ops.py:40");
        };
        let number = |digits: &str| digits.parse().map_err(|_| anyhow!("{digits} is too large"));
        let cell = parts.get(2).map(|cell| number(cell.as_str())).transpose()?;
        Ok(Self { path: parts[1].into(), cell, line: number(&parts[3])? })
    }

    fn line_in(&self, source: &Source) -> Result<Span, String> {
        let starts = source.text().match_indices(['\n', '\r']).map(|(at, _)| at as u32 + 1);
        let starts =
            std::iter::once(0).chain(starts).filter(|&at| (at as usize) < source.text().len());
        let in_cell = |line: &Span| source.position(line.start).cell == self.cell;
        let mut lines: Vec<_> = starts.map(|at| source.line_span(at)).filter(in_cell).collect();
        lines.dedup();
        let (line, count) = (self.line, counted(lines.len(), "line"));
        let found = line.checked_sub(1).and_then(|index| lines.get(index as usize));
        found.copied().ok_or_else(|| match self.cell {
            None if source.is_notebook() => "name a notebook's line as \"PATH:cell N:LINE\"".into(),
            Some(_) if !source.is_notebook() => "it is no notebook, so it has no cells".into(),
            _ if line == 0 => "there is no line 0: lines start at 1".into(),
            Some(cell) if lines.is_empty() => format!("there is no code in a cell {cell}"),
            Some(cell) => format!("there is no line {line}: cell {cell} has {count}"),
            None => format!("there is no line {line}: the file has {count}"),
        })
    }
}

/// On one line, and cut short.
fn code(location: &Location) -> String {
    let text = location.source.text().get(location.span.range()).unwrap_or_default();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(MAX_QUOTED) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

fn in_words(cwd: &Origin, line: &Location, sites: &[Site]) -> String {
    let function = sites.iter().find_map(|site| site.location.function.as_ref());
    let function = function.map(|name| format!(", in `{name}`")).unwrap_or_default();
    let mut lines = vec![cwd.line(line) + &function, format!("  | {}", code(line))];
    if sites.is_empty() {
        lines.extend(["".into(), "No integer on this line is known to be narrow.".into()]);
    }
    for site in sites {
        lines.extend(["".into(), format!("`{}`", code(&site.location))]);
        lines.extend(facts(cwd, site).iter().map(|(title, text)| format!("  {title:<9}{text}")));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn facts(cwd: &Origin, site: &Site) -> Vec<(&'static str, String)> {
    let mut facts = vec![("verdict", site.verdict())];
    let decided =
        site.decided.as_ref().map(|it| format!(", decided by `{}` ({})", code(it), cwd.line(it)));
    facts.extend(site.width.clone().map(|width| ("width", width + &decided.unwrap_or_default())));
    facts.extend(site.launch.iter().map(|launch| ("launch", cwd.line(launch))));
    let mut grounds = grounds::lines(cwd, &site.grounds, &site.location).into_iter();
    if let Some(formula) = &site.grounds.size {
        facts.extend(grounds.next());
        if site.rule.is_some() {
            facts.extend(formula.symbols().iter().map(|it| ("with", grounds::term_in_words(it))));
            facts.push(("limit", limit(formula)));
        }
    }
    if site.rule.and(site.width.as_ref()).is_some() {
        facts.push(("callers", callers(cwd, site)));
    }
    facts.extend(grounds);
    facts
}

/// With the break point in its first dimension, which is the one that grows most.
fn limit(formula: &Formula) -> String {
    let point = formula.symbols().first().and_then(|lead| {
        let key = lead.key().map_or_else(|| format!("symbols.{}", lead.name()), String::from);
        let amount = formula.breaks_at(&Growing::new(&key).ok()?)?;
        Some(format!(", which it passes from {} = {}", lead.name(), grouped(amount.into())))
    });
    grouped(formula.limit()) + &point.unwrap_or_default()
}

fn callers(cwd: &Origin, site: &Site) -> String {
    let places = site.callers.iter().map(|it| cwd.line(it)).collect::<Vec<_>>().join(", ");
    match (places.is_empty(), site.has_all_callers) {
        (true, true) => "none in the project".into(),
        (true, false) => "none in sight".into(),
        (false, true) => places + ", and no other in the project",
        (false, false) => places + ", and there may be others",
    }
}

fn as_json(cwd: &Origin, site: &Site) -> Value {
    let place = |location| Place::new(cwd, location);
    let mut object = json!({
        "code": code(&site.location),
        "line": site.location.start().line,
        "column": site.location.start().column,
        "rule": site.rule,
        "confidence": site.confidence,
        "shown": site.showing == Showing::Shown,
        "verdict": site.verdict(),
        "width": site.width,
        "decided": site.decided.as_ref().map(place),
        "terms": Term::all_of(site.grounds.size.as_ref()),
        "callers": Vec::from_iter(site.callers.iter().map(place)),
        "all_callers": site.has_all_callers,
    });
    let mut grounds = json!(Fields::new(cwd, &site.grounds));
    for key in ["size", "evidence"] {
        object[key] = grounds[key].take();
    }
    object
}
