//! How many findings each rule has, the most first, and how sure they are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use widthlint_linter::report::Confidence;

use super::Report;

pub fn render(report: &Report) -> String {
    let mut by_rule = BTreeMap::<_, Vec<_>>::new();
    for finding in &report.findings {
        by_rule.entry(finding.rule.name).or_default().push(finding.confidence);
    }
    let mut rows = Vec::from_iter(by_rule);
    rows.sort_by_key(|(_, all)| Reverse(all.len()));
    let width = rows.first().map_or(0, |(_, most)| most.len().to_string().len());
    let rule_width = rows.iter().map(|(rule, _)| rule.len()).max().unwrap_or(0);
    let row = |(rule, all): &(&str, Vec<Confidence>)| {
        format!("{:width$}  {rule:rule_width$}  {}\n", all.len(), by_confidence(all).join(", "))
    };
    rows.iter().map(row).collect()
}

/// `2 likely`, `1 possible`: the surest first.
pub fn by_confidence(all: &[Confidence]) -> Vec<String> {
    let mut sorted = all.to_vec();
    sorted.sort_by_key(|&confidence| Reverse(confidence));
    sorted.chunk_by(PartialEq::eq).map(|run| format!("{} {}", run.len(), name_of(run[0]))).collect()
}

pub fn name_of(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::Certain => "certain",
        Confidence::Likely => "likely",
        Confidence::Possible => "possible",
    }
}
