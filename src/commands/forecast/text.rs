//! The forecast for people: plain ASCII in 80 columns. Only a long path passes them.

use std::collections::{BTreeMap, BTreeSet};

use widthlint_linter::analysis::grouped;
use widthlint_linter::report::{Confidence, Showing};

use super::bar::Axis;
use super::{Forecast, Outlook, Row};
use crate::commands::session::counted;
use crate::escape::printable;

const COLUMNS: usize = 80;

pub(super) fn render(forecast: &Forecast) -> String {
    let Forecast { rows, grown, .. } = forecast;
    let key = grown.as_str();
    let drawn = rows.iter().filter(|row| row.breaks_at.is_some());
    let amounts = drawn.flat_map(|row| [row.breaks_at, row.formula.amount_of(grown)]).flatten();
    let digits = rows.iter().filter_map(|row| row.breaks_at).max().map_or(0, |it| number(it).len());
    let mut page = Page { forecast, axis: Axis::around(amounts), digits, lines: Vec::new() };

    page.sizes();
    for (outlook, has_point, title) in [
        (Outlook::Breaks, true, format!("Breaks as {key} grows")),
        (Outlook::Breaks, false, format!("Breaks whatever {key} is")),
        (Outlook::Holds, true, format!("Holds until {key} grows")),
        (Outlook::Holds, false, format!("Holds whatever {key} is")),
        (Outlook::Unknown, true, format!("Unknown until {key} is set")),
        (Outlook::Unknown, false, "Unknown".into()),
    ] {
        let is_in = |row: &&Row| row.outlook == outlook && row.breaks_at.is_some() == has_point;
        page.section(&title, &rows.iter().filter(is_in).collect::<Vec<_>>());
    }
    page.not_read();
    page.totals();
    page.lines.iter().map(|line| printable(line) + "\n").collect()
}

fn number(amount: u64) -> String {
    grouped(amount.into())
}

struct Page<'a> {
    forecast: &'a Forecast<'a>,
    axis: Axis,
    /// The width of the longest break point.
    digits: usize,
    lines: Vec<String>,
}

impl Page<'_> {
    /// The sizes that the formulas use. An override can give one of them several values.
    fn sizes(&mut self) {
        for (is_given, title) in [(true, "Your sizes:"), (false, "Defaults:  ")] {
            let symbols = self.forecast.rows.iter().flat_map(|row| row.formula.symbols());
            let symbols = symbols.filter(|symbol| symbol.is_given() == is_given);
            let sizes: BTreeSet<_> =
                symbols.filter_map(|it| Some((it.name(), it.amount()?))).collect();
            let size = |(name, amount): &(&str, u64)| format!("{name} = {};", number(*amount));
            let mut sizes: Vec<_> = sizes.iter().map(size).collect();
            if sizes.last_mut().and_then(String::pop).is_some() {
                self.wrap(title.into(), title.len(), sizes);
            }
        }
    }

    fn section(&mut self, title: &str, rows: &[&Row]) {
        let Some(first) = rows.first() else { return };
        self.heading(title, rows.len());
        if first.breaks_at.is_some() {
            self.lines.push(format!("  {}  = holds, x breaks, | your run", self.axis.labels()));
        }
        rows.iter().for_each(|row| self.row(row));
    }

    fn row(&mut self, row: &Row) {
        let (Row { site, formula, .. }, cwd) = (row, self.forecast.cwd);
        let mut marks = Vec::from_iter(site.rule.map(String::from));
        let launch = site.launch.iter().filter(|launch| !launch.shares_line(&site.location));
        marks.extend(launch.map(|launch| format!("(launch on line {})", launch.start().line)));
        marks.extend(
            match site.showing {
                Showing::Accepted(_) => Some("(accepted)"),
                Showing::InTest => Some("(test)"),
                _ if site.confidence == Some(Confidence::Possible) => Some("(possible)"),
                _ => None,
            }
            .map(String::from),
        );
        self.wrap(cwd.line(&site.location) + " ", 3, marks);

        let mut words: Vec<_> = formula.to_string().split(' ').map(String::from).collect();
        let start = match row.breaks_at {
            Some(point) => {
                let bar = self.axis.bar(point, formula.amount_of(&self.forecast.grown));
                format!("  {bar}  {:>width$} ", number(point), width = self.digits)
            }
            None => " ".into(),
        };
        let missing: Vec<_> = formula.missing().iter().map(|it| format!("symbols.{it}")).collect();
        words.extend(match row.outlook {
            _ if row.breaks_at.is_some() => Vec::new(),
            _ if formula.is_guarded() => vec!["(a test or a cap may guard it)".into()],
            Outlook::Unknown if missing.is_empty() => vec!["(it has no name to set)".into()],
            Outlook::Unknown => {
                format!("(set {})", missing.join(", ")).split(' ').map(String::from).collect()
            }
            _ => vec![
                format!("reaches {}", grouped(formula.reach())),
                format!("of {}", grouped(formula.limit())),
            ],
        });
        let indent = start.len();
        self.wrap(start, indent, words);
    }

    fn not_read(&mut self) {
        let Forecast { not_read, cwd, .. } = self.forecast;
        let mut by_reason = BTreeMap::<&str, Vec<String>>::new();
        for (path, reason) in not_read {
            by_reason.entry(reason).or_default().push(cwd.name(path));
        }
        if !not_read.is_empty() {
            self.heading("Not read, so not known to be safe", not_read.len());
        }
        for (reason, names) in by_reason {
            self.wrap(" ".into(), 1, format!("{reason}:").split(' ').map(String::from));
            self.lines.extend(names.iter().map(|name| format!("    {name}")));
        }
    }

    fn totals(&mut self) {
        let Forecast { rows, not_read, .. } = self.forecast;
        let count = |outlook| rows.iter().filter(|row| row.outlook == outlook).count();
        let totals = format!(
            "{}: {} break ({} that `check` shows), {} hold, {} unknown. {} not read.",
            counted(rows.len(), "site"),
            count(Outlook::Breaks),
            rows.iter().filter(|row| row.fails_the_run()).count(),
            count(Outlook::Holds),
            count(Outlook::Unknown),
            counted(not_read.iter().map(|(path, _)| path).collect::<BTreeSet<_>>().len(), "file"),
        );
        self.gap();
        let (first, rest) = totals.split_once(' ').unwrap_or_default();
        self.wrap(first.into(), 1, rest.split(' ').map(String::from));
    }

    fn heading(&mut self, title: &str, count: usize) {
        self.gap();
        self.lines.push(format!("{title} ({count})"));
    }

    fn gap(&mut self) {
        self.lines.extend((!self.lines.is_empty()).then(String::new));
    }

    /// Puts a space before each word, and goes on after `indent` spaces where a line is full.
    fn wrap(&mut self, mut line: String, indent: usize, words: impl IntoIterator<Item = String>) {
        for word in words {
            let is_full = line.chars().count() + 1 + word.chars().count() > COLUMNS;
            // GitHub's runner obeys a line that starts with `::`.
            if is_full && line.len() > indent && !word.starts_with("::") {
                self.lines.push(line.trim_end().into());
                line = " ".repeat(indent);
            }
            line += &format!(" {word}");
        }
        self.lines.push(line);
    }
}
