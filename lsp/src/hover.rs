//! What the analysis knows of the integer under the pointer.

use std::path::Path;

use gen_lsp_types::{Hover, MarkupContent, MarkupKind, Position};
use widthlint_linter::Span;
use widthlint_linter::analysis::Insight;
use widthlint_linter::project::{FileReport, Project};
use widthlint_linter::report::{LocatedEvidence, Showing, Site};

use crate::client::Client;

type Fact = (&'static str, Option<String>);

pub(crate) fn hover(
    client: &Client,
    project: &Project,
    report: &FileReport,
    path: &Path,
    at: Position,
) -> Option<Hover> {
    let source = project.source(path).ok()?;
    let offset = client.offset(&source, at);
    let (insight, point) =
        (project.describe(path, offset), Span { start: offset, end: offset + 1 });
    let mut sites = report.findings.iter().flat_map(|finding| finding.sites());
    // Judging takes a search for callers, which a wide integer is not worth.
    let is_of_interest = insight.as_ref().is_some_and(|it| it.breaks_at.is_some())
        || sites.any(|site| site.span.contains(point));
    let sites = if is_of_interest { project.explain(path, point).1.sites } else { Vec::new() };
    let judged = sites.iter().filter(|site| site.rule.is_some());
    let site =
        judged.min_by_key(|it| (it.showing != Showing::Shown, it.location.span.range().len()));

    let span = insight.as_ref().map(|it| it.span).or(site.map(|it| it.location.span))?;
    let of_integer =
        insight.into_iter().flat_map(|Insight { width, counts, reach, breaks_at, .. }| {
            [("Width", width), ("Counts", counts), ("Reach", reach), ("Breaks at", breaks_at)]
        });
    let line = |(title, fact): Fact| match client.shows_markdown {
        true => Some(format!("- **{title}:** {}", inert(&fact?))),
        false => Some(format!("{title}: {}", fact?)),
    };
    let facts = of_integer.chain(site.into_iter().flat_map(judgement));
    let value = facts.filter_map(line).collect::<Vec<_>>().join("\n");
    let kind = if client.shows_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let range = Some(client.range(&source, span));
    (!value.is_empty()).then(|| Hover { contents: MarkupContent { kind, value }.into(), range })
}

/// The short form of `widthlint explain`.
fn judgement(site: &Site) -> [Fact; 4] {
    let item = |LocatedEvidence { message, location, .. }: &LocatedEvidence| {
        let name = location.source.path().file_name().unwrap_or_default().display();
        match location.shares_line(&site.location) {
            true => (*message).into(),
            false => format!("{message} ({name}:{})", location.start().line),
        }
    };
    let evidence = |is_against| {
        let items = site.grounds.evidence.iter().filter(|it| it.is_against == is_against);
        Some(items.map(item).collect::<Vec<_>>().join("; ")).filter(|all| !all.is_empty())
    };
    [
        ("Verdict", Some(site.verdict())),
        ("Size", site.grounds.size.as_ref().map(|formula| formula.in_words())),
        ("For", evidence(false)),
        ("Against", evidence(true)),
    ]
}

/// One line of Markdown in which backticks still quote code, and nothing else has any effect.
fn inert(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let parts: Vec<_> = text.split('`').collect();
    // A stray or doubled backtick would make Markdown pair them differently.
    let is_paired = parts.len() % 2 == 1 && !text.contains("``");
    let escape = |prose: &str| {
        let backslash = |character| "\\*_[]<&~".contains(character).then_some('\\');
        prose.chars().flat_map(|it| backslash(it).into_iter().chain([it])).collect::<String>()
    };
    let written = parts.iter().enumerate().map(|(index, &part)| {
        if is_paired && index % 2 == 1 { part.to_owned() } else { escape(part) }
    });
    written.collect::<Vec<_>>().join(if is_paired { "`" } else { "\\`" })
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn linted_text_cannot_become_markup() {
        assert_eq!(inert("`a * b[0]` is 2 * [x](y)"), r"`a * b[0]` is 2 \* \[x\](y)");
        assert_eq!(inert("`a\n\n# <b>`"), "`a # <b>`");
        assert_eq!(inert("`a`![x](y)`"), r"\`a\`!\[x\](y)\`");
        assert_eq!(inert("``<b>`x`"), r"\`\`\<b>\`x\`");
    }
}
