//! What the analysis knows of the integer under the pointer.

use std::path::Path;

use gen_lsp_types::{Hover, MarkupContent, MarkupKind, Position};
use widthlint_linter::analysis::Insight;
use widthlint_linter::project::Project;

use crate::client::Client;

pub(crate) fn hover(
    client: &Client,
    project: &Project,
    path: &Path,
    at: Position,
) -> Option<Hover> {
    let source = project.source(path).ok()?;
    let Insight { span, width, counts, reach, breaks_at } =
        project.describe(path, client.offset(&source, at))?;
    let facts = [("Width", width), ("Counts", counts), ("Reach", reach), ("Breaks at", breaks_at)];
    let line = |(title, fact): (&str, Option<String>)| match client.shows_markdown {
        true => Some(format!("- **{title}:** {}", inert(&fact?))),
        false => Some(format!("{title}: {}", fact?)),
    };
    let value = facts.into_iter().filter_map(line).collect::<Vec<_>>().join("\n");
    let kind = if client.shows_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let range = Some(client.range(&source, span));
    (!value.is_empty()).then(|| Hover { contents: MarkupContent { kind, value }.into(), range })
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
