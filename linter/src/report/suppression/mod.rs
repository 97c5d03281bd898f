//! Suppression comments: what they hide, and which of them hide nothing.

mod directive;
mod moved;
mod scope;

use directive::{Directive, directives_in};
use rustc_hash::FxHashSet;
use scope::{Layout, Scope, has_blank_line};

use super::{
    Confidence, Diagnostic, Edit, Finding, Fix, HiddenBy, Role, Rule, Safety, Source, Ties, Trace,
    TraceKind, find_rule, is_width_rule,
};
use crate::Span;
use crate::ir::Module;

/// The rule that faulty suppressions are reported under.
pub const UNUSED_SUPPRESSION: &str = "unused-suppression";

pub(crate) struct Suppressions<'a> {
    source: &'a Source,
    module: &'a Module,
    ties: &'a Ties,
    all: Vec<Suppression>,
}

struct Suppression {
    directive: Directive,
    scope: Scope,
    /// Whether its comment is the last of its block, so that its reason does not run on.
    ends_block: bool,
    /// One for each of the directive's rules.
    is_used: Vec<bool>,
}

/// A place at which a finding can be suppressed.
struct Anchor {
    rule: &'static str,
    offset: u32,
    finding: usize,
    /// `None` for a declaration, which stands for every site.
    site: Option<Span>,
}

impl Anchor {
    fn all_of((index, finding): (usize, &Diagnostic), ties: &Ties) -> impl Iterator<Item = Self> {
        let declarations = (finding.related_here().filter(|it| it.role == Role::Declaration))
            .map(|related| (related.location.span.start, None));
        let sites = finding.sites().map(|site| (site.span.start, Some(site.span)));
        let insides = (finding.sites())
            .filter_map(|site| Some((ties.get(&site.span)?.inside?.start, Some(site.span))));
        let own = sites.chain(insides).chain(declarations).map(|it| (finding.rule.name, it));
        let terms = finding.sites().filter_map(|site| {
            let (rule, term) = ties.get(&site.span)?.narrowed?;
            Some((rule, (term.start, Some(site.span))))
        });
        own.chain(terms).map(move |(rule, (offset, site))| Self {
            rule,
            offset,
            finding: index,
            site,
        })
    }
}

impl<'a> Suppressions<'a> {
    pub fn new(source: &'a Source, module: &'a Module, ties: &'a Ties) -> Self {
        let text = source.text();
        let layout = Layout::new(source, module);
        // A front end may count the line end as part of a comment.
        let trim = |span: &Span| Span {
            end: span.start + text[span.range()].trim_end().len() as u32,
            ..*span
        };
        let mut comments: Vec<_> = module.comments.iter().map(trim).collect();
        comments.sort_unstable();
        let adjoin = |above: &Span, below: &Span| {
            let gap = text.get(above.end as usize..below.start as usize);
            gap.is_some_and(|gap| gap.trim_start().is_empty() && !has_blank_line(gap))
                && source.cell_span(above.start).contains(*below)
        };
        let mut all = Vec::new();
        for block in comments.chunk_by(adjoin) {
            let whole = block[0].to(block[block.len() - 1]);
            for directive in directives_in(text, block) {
                let scope = if directive.is_for_file {
                    Scope { owners: vec![Span::new(0..text.len())], header: None }
                } else {
                    layout.scope(directive.comment, whole)
                };
                let is_used = vec![false; directive.rules.len()];
                let ends_block = directive.comment.end == whole.end;
                all.push(Suppression { directive, scope, ends_block, is_used });
            }
        }
        Self { source, module, ties, all }
    }

    /// Hides the findings, or those of their sites, that are covered.
    pub fn cover(&mut self, findings: &mut [Diagnostic]) {
        let anchors = findings.iter().enumerate().flat_map(|it| Anchor::all_of(it, self.ties));
        let mut anchors: Vec<_> = anchors.collect();
        anchors.sort_unstable_by_key(|anchor| (anchor.rule, anchor.offset));
        let mut covered = FxHashSet::default();
        for Suppression { directive, scope, is_used, .. } in &mut self.all {
            for (name, is_used) in directive.rules.iter().zip(is_used) {
                let rule = &self.source.text()[name.range()];
                let index =
                    |offset| anchors.partition_point(|it| (it.rule, it.offset) < (rule, offset));
                let within = |span: &Span| &anchors[index(span.start)..index(span.end)];
                let owned = scope.owners.iter().chain([&directive.comment]).flat_map(within);
                let in_header = scope.header.iter().flat_map(within).filter(|it| it.site.is_some());
                for anchor in owned.chain(in_header) {
                    covered.insert((anchor.finding, anchor.site));
                    *is_used = true;
                }
            }
        }
        self.follow_moved(findings, &mut covered);
        for (index, finding) in findings.iter_mut().enumerate() {
            let is_covered =
                |site| [None, Some(site)].iter().any(|&it| covered.contains(&(index, it)));
            finding.cover(HiddenBy::Suppression, is_covered);
        }
    }

    /// A suppression stays in use while its code is as narrow as it was, whatever is shown of that.
    /// One for a whole file would then never go, so it needs something of its kind that can wrap.
    pub fn excuse(&mut self, traces: &[Trace]) {
        use TraceKind::*;
        let holds = |kind, span: &Span| {
            let index = |offset| traces.partition_point(|it| *it < Trace { kind, offset });
            index(span.start) < index(span.end)
        };
        for Suppression { directive, scope, is_used, .. } in &mut self.all {
            for (name, is_used) in directive.rules.iter().zip(is_used) {
                let kinds: &[_] = match &self.source.text()[name.range()] {
                    "grid-limit" => &[Grid],
                    rule if !is_width_rule(rule) => &[],
                    _ if !directive.is_for_file => &[Host, Kernel, Narrow],
                    "kernel-offset" => &[Kernel],
                    _ => &[Host],
                };
                let mut reach = scope.owners.iter().chain(&scope.header);
                *is_used |= reach.any(|span| kinds.iter().any(|&kind| holds(kind, span)));
            }
        }
    }

    /// The suppressions that are malformed, name no rule, or hid nothing from a rule that ran.
    pub fn faults(&self, known: &[&'static Rule], ran: &[&'static Rule]) -> Vec<Finding> {
        let mut faults = Vec::new();
        for suppression in &self.all {
            let Suppression { directive, is_used, .. } = suppression;
            if directive.rules.is_empty() {
                let message = "this comment names no rule, so it suppresses nothing".into();
                let finding = Finding::new(Confidence::Certain, directive.span, message);
                faults.push(finding.help("write `widthlint: ignore[RULE] reason`"));
            }
            for (&span, &is_used) in directive.rules.iter().zip(is_used) {
                let name = &self.source.text()[span.range()];
                if let Err(message) = find_rule(known, name) {
                    let finding = Finding::new(Confidence::Certain, span, message);
                    faults.push(finding.help("`widthlint rule` lists the rules"));
                } else if !is_used
                    && name != UNUSED_SUPPRESSION
                    && ran.iter().any(|rule| rule.name == name)
                    && self.was_all_read(suppression)
                {
                    faults.push(self.unused(suppression, span));
                }
            }
        }
        faults
    }

    /// Code that is half typed may still hold the finding.
    fn was_all_read(&self, Suppression { directive, scope, .. }: &Suppression) -> bool {
        let reach = scope.owners.iter().fold(directive.comment, |reach, &owner| reach.to(owner));
        self.module.unparsed.iter().all(|lost| lost.end < reach.start || reach.end < lost.start)
    }

    fn unused(&self, suppression: &Suppression, name: Span) -> Finding {
        let rule = &self.source.text()[name.range()];
        let place = if suppression.directive.is_for_file { "in this file" } else { "here" };
        let help = if suppression.scope.owners.is_empty() {
            "remove it, or put it right above the statement that it is for"
        } else {
            "remove it, so that it cannot hide a later finding"
        };
        Finding::new(
            Confidence::Likely,
            name,
            format!("`{rule}` finds nothing to suppress {place}"),
        )
        .help(help)
        .fix(self.removal(suppression))
    }

    /// Offered only where the comment is this one suppression and its reason.
    fn removal(&self, Suppression { directive, ends_block, .. }: &Suppression) -> Option<Fix> {
        let (text, comment) = (self.source.text(), directive.comment);
        let line = self.source.line_span(comment.start);
        let reason = text.get(directive.span.end as usize..comment.end as usize)?;
        let is_alone = directive.starts_comment
            && *ends_block
            && directive.rules.len() == 1
            && !reason.contains(crate::syntax::DIRECTIVE)
            // Another tool's directive may follow.
            && !reason.contains("# ")
            && !reason.contains("// ")
            && text.get(comment.end as usize..line.end as usize)?.trim().is_empty();
        let code = text[line.start as usize..comment.start as usize].trim_end();
        let span = if code.is_empty() {
            let line_end = if text[line.end as usize..].starts_with("\r\n") { 2 } else { 1 };
            let end = (line.end + line_end).min(self.source.cell_span(line.start).end);
            Span { start: line.start, end }
        } else {
            Span { start: line.start + code.len() as u32, end: line.end }
        };
        is_alone.then(|| Fix {
            safety: Safety::Unsafe,
            title: "remove the comment; its reason is lost, and other settings may need it".into(),
            edits: vec![Edit { span, text: String::new() }],
        })
    }
}
