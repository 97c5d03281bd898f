//! Findings in the protocol's terms.

use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Range,
};
use widthlint_linter::project::{FileReport, Skip};
use widthlint_linter::report::{self, Confidence};

use crate::client::Client;
use crate::workspace::Workspace;

pub(crate) fn all(client: &Client, workspace: &Workspace, report: &FileReport) -> Vec<Diagnostic> {
    if let Some(Skip::File(reason)) = &report.skipped {
        let message = format!("this file is not checked: {reason}");
        return vec![plain(Range::default(), DiagnosticSeverity::Information, message)];
    }
    report.findings.iter().map(|finding| one(client, workspace, finding)).collect()
}

pub(crate) fn one(
    client: &Client,
    workspace: &Workspace,
    finding: &report::Diagnostic,
) -> Diagnostic {
    let range = |place: &report::Location| client.range(&place.source, place.span);
    let severity = match finding.confidence {
        Confidence::Certain | Confidence::Likely => DiagnosticSeverity::Warning,
        Confidence::Possible => DiagnosticSeverity::Information,
    };
    let message = match finding.help.as_str() {
        "" => finding.message.clone(),
        help => format!("{}\nhelp: {help}", finding.message),
    };
    let related = finding.related.iter().filter_map(|related| {
        let uri = workspace.uri_of(related.location.source.path())?;
        let location = Location::new(uri, range(&related.location));
        Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
    });
    Diagnostic {
        code: Some(Code::String(finding.rule.name.into())),
        related_information: Some(related.collect()),
        ..plain(range(&finding.location), severity, message)
    }
}

fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity),
        code: None,
        code_description: None,
        source: Some("widthlint".into()),
        message: message.into(),
        tags: None,
        related_information: None,
        data: None,
    }
}
