//! Each finding with its code, drawn by miette.

use std::fmt;
use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, Severity,
    SourceCode, SourceSpan, SpanContents,
};
use widthlint_linter::report::{Confidence, Diagnostic, Location, Position, Safety};

use super::{Report, grounds, headline};
use crate::escape::printable;
use crate::paths::Origin;

const MAX_RELATED_PLACES: usize = 6;
/// Of a place with more lines, only the first is shown.
const MAX_LINES: usize = 4;
/// How many characters of a long line are shown before a place, in it, and after it.
const MAX_CHARACTERS: [usize; 3] = [100, 240, 100];

pub(super) fn render(report: &Report, has_colour: bool) -> String {
    let theme =
        if has_colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    // Wrapping could bring a `::` from the code to the start of a line, where CI obeys it.
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    let mut text = String::new();
    for finding in &report.findings {
        let drawing = Drawing::new(report, finding);
        handler.render_report(&mut text, &drawing).expect("every label lies in an excerpt");
        text.push('\n');
    }
    text
}

/// miette draws one source for each diagnostic. This one is the excerpts of all the places, laid
/// end to end, so that they can come from several files and keep their order of usefulness.
#[derive(Debug)]
struct Drawing<'a> {
    finding: &'a Diagnostic,
    grounds: Vec<(&'static str, String)>,
    code: String,
    excerpts: Vec<Excerpt>,
}

#[derive(Debug)]
struct Excerpt {
    name: String,
    position: Position,
    /// In `Drawing::code`, as is the label.
    range: Range<usize>,
    label: LabeledSpan,
}

impl<'a> Drawing<'a> {
    fn new(report: &Report, finding: &'a Diagnostic) -> Self {
        let cwd = report.cwd;
        let grounds = report.grounds(finding).map(|it| grounds::lines(cwd, it, &finding.location));
        let mut drawing = Self {
            finding,
            grounds: grounds.unwrap_or_default(),
            code: String::new(),
            excerpts: Vec::new(),
        };
        drawing.add(cwd, &finding.location, &finding.label);
        for related in finding.related.iter().take(MAX_RELATED_PLACES) {
            drawing.add(cwd, &related.location, &related.message);
        }
        drawing
    }

    fn add(&mut self, cwd: &Origin, location: &Location, label: &str) {
        let [before, marked, after] = surroundings(location);
        let start = self.code.len();
        let label = (!label.is_empty()).then(|| printable(label));
        let label = LabeledSpan::new(label, start + before.len(), marked.len());
        self.code.extend([&before, &marked, &after, "\n"]);
        let position = location.start();
        let name = cwd.name_and_cell(location.source.path(), position);
        self.excerpts.push(Excerpt { name, position, range: start..self.code.len(), label });
        // An empty label at the start of the next excerpt must not touch this one.
        self.code.push('\n');
    }
}

/// The printable text of a place's lines: before it, in it, and after it.
fn surroundings(location: &Location) -> [String; 3] {
    let Location { source, span, .. } = location;
    let (text, first_line) = (source.text(), source.line_span(span.start).range());
    let start = first_line.end.min(span.start as usize);
    let mut marked = text.get(start..span.end as usize).unwrap_or_default().trim_end();
    if marked.lines().nth(MAX_LINES).is_some() {
        marked = &text[start..first_line.end];
    }
    let rest = &text[start + marked.len()..];
    let after = rest.split(['\r', '\n']).next().unwrap_or_default();
    let before = &text[first_line.start..start];

    let [most_before, most_marked, most_after] = MAX_CHARACTERS;
    let before = match before.char_indices().nth_back(most_before) {
        Some((cut, _)) => format!("…{}", &before[cut..]),
        None => before.into(),
    };
    let (marked, after) = match marked.char_indices().nth(most_marked) {
        Some((cut, _)) => (&marked[..cut], "…".into()),
        None => match after.char_indices().nth(most_after) {
            Some((cut, _)) => (marked, format!("{}…", &after[..cut])),
            None => (marked, after.into()),
        },
    };
    // What could act may straddle two parts, so each is escaped together with those before it.
    let (mut whole, mut taken) = (String::new(), 0);
    [&before, marked, &after].map(|part| {
        whole += part;
        let escaped =
            whole.replace("\r\n", "\n").split('\n').map(printable).collect::<Vec<_>>().join("\n");
        escaped[std::mem::replace(&mut taken, escaped.len())..].into()
    })
}

impl SourceCode for Drawing<'_> {
    /// Refusing a span across two excerpts keeps miette from joining them.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let excerpt = self.excerpts.iter().find(|excerpt| excerpt.label.inner() == span);
        let Excerpt { name, position, range, .. } = excerpt.ok_or(MietteError::OutOfBounds)?;
        let code = &self.code[range.clone()];
        Ok(Box::new(MietteSpanContents::new_named(
            name.clone(),
            code.as_bytes(),
            range.clone().into(),
            position.line as usize - 1,
            position.column as usize - 1,
            code.lines().count(),
        )))
    }
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&headline(self.finding))
    }
}

impl std::error::Error for Drawing<'_> {}

impl miette::Diagnostic for Drawing<'_> {
    fn severity(&self) -> Option<Severity> {
        let is_doubtful = self.finding.confidence == Confidence::Possible;
        Some(if is_doubtful { Severity::Warning } else { Severity::Error })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        let Diagnostic { help, fix, related, .. } = self.finding;
        let mut lines = vec![help.clone()];
        lines.extend(fix.iter().map(|fix| match fix.safety {
            Safety::Safe => format!("with --fix: {}", fix.title),
            Safety::Unsafe => format!("with --fix --unsafe-fixes: {}", fix.title),
        }));
        lines.extend(self.grounds.iter().map(|(title, text)| format!("{title}: {text}")));
        if related.len() > MAX_RELATED_PLACES {
            lines.push(format!("--output-format json lists all {} related places", related.len()));
        }
        Some(Box::new(lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.iter().map(|excerpt| excerpt.label.clone())))
    }
}
