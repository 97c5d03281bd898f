//! Code actions: a finding's fix, a suppression, and all the safe fixes at once.

use std::path::Path;

use gen_lsp_types::{CodeActionParams, TextEdit};
use serde_json::{Value, json};
use widthlint_linter::report::{Edit, Fix, Location, Safety, Source, compatible_edits};
use widthlint_linter::{Language, Span};

use crate::client::Client;
use crate::diagnostics;
use crate::workspace::Workspace;

pub(crate) const QUICK_FIX: &str = "quickfix";
pub(crate) const FIX_ALL: &str = "source.fixAll.widthlint";

pub(crate) fn offer(
    client: &Client,
    workspace: &mut Workspace,
    path: &Path,
    params: &CodeActionParams,
) -> Vec<Value> {
    let report = workspace.report(path);
    let Some(source) = report.findings.first().map(|it| &*it.location.source) else {
        return Vec::new();
    };
    let document = workspace.document(path);
    let (uri, version) = (document.uri.clone(), document.version);
    let action = |kind: &str, title: String, edits: &[&Edit]| {
        let edits: Vec<_> = edits.iter().map(|edit| text_edit(client, source, edit)).collect();
        // With the version, an editor refuses edits that were meant for an older text.
        let edit = if client.takes_versioned_edits {
            let document = json!({"uri": uri, "version": version});
            json!({"documentChanges": [{"textDocument": document, "edits": edits}]})
        } else {
            json!({"changes": {&uri.0: edits}})
        };
        json!({"kind": kind, "title": title, "edit": edit})
    };

    let mut actions = Vec::new();
    let start = client.offset(source, params.range.start);
    let end = client.offset(source, params.range.end);
    for finding in report.findings.iter().filter(|_| wants(params, QUICK_FIX)) {
        let is_asked = |site: &&Location| site.span.start <= end && start <= site.span.end;
        let Some(site) = finding.sites().find(is_asked) else { continue };
        let diagnostic = diagnostics::one(client, workspace, finding);
        let mut add = |title, edits: &[&Edit], is_preferred: bool| {
            let mut action = action(QUICK_FIX, title, edits);
            action["diagnostics"] = json!([diagnostic]);
            action["isPreferred"] = is_preferred.into();
            actions.push(action);
        };
        if let Some(fix) = &finding.fix {
            let is_safe = fix.safety == Safety::Safe;
            let title = format!("{}: {}", if is_safe { "Fix" } else { "Unsafe fix" }, fix.title);
            add(title, &Vec::from_iter(&fix.edits), is_safe);
        }
        let rule = finding.rule.name;
        add(format!("Suppress {rule} here"), &[&suppression(rule, site)], false);
    }

    let fixes = report.findings.iter().filter_map(|finding| finding.fix.as_ref());
    let safe: Vec<&Fix> = fixes.filter(|fix| fix.safety == Safety::Safe).collect();
    if !safe.is_empty() && wants(params, FIX_ALL) {
        let title = "Apply all safe widthlint fixes".into();
        actions.push(action(FIX_ALL, title, &compatible_edits(&safe).0));
    }
    actions
}

/// Kinds form a hierarchy: `source` asks for `source.fixAll.widthlint` too.
fn wants(params: &CodeActionParams, kind: &str) -> bool {
    let covers =
        |asked: &str| asked.is_empty() || format!("{kind}.").starts_with(&format!("{asked}."));
    params.context.only.as_ref().is_none_or(|only| only.iter().any(|it| covers(it.as_str())))
}

fn text_edit(client: &Client, source: &Source, edit: &Edit) -> TextEdit {
    let after_first_line = &source.text()[source.line_span(0).end as usize..];
    let line_end = if after_first_line.starts_with("\r\n") { "\r\n" } else { "\n" };
    let text = edit.text.replace("\r\n", "\n").replace('\n', line_end);
    TextEdit::new(client.range(source, edit.span), text)
}

/// A comment on a line of its own, above the site.
fn suppression(rule: &str, site: &Location) -> Edit {
    let source = &site.source;
    let text = source.text();
    let mut line = source.line_span(site.span.start);
    // No comment may follow a line that ends in a backslash.
    while let Some(above) = line.start.checked_sub(1).map(|end| source.line_span(end))
        && text[above.range()].ends_with('\\')
    {
        line = above;
    }
    let indent: String = text[line.range()].chars().take_while(|it| it.is_whitespace()).collect();
    let marker = if source.language() == Language::Python { "#" } else { "//" };
    Edit {
        span: Span { start: line.start, end: line.start },
        text: format!("{indent}{marker} widthlint: ignore[{rule}]\n"),
    }
}
