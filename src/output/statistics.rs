//! How many findings each rule has, the most first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Report;

pub fn render(report: &Report) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for finding in &report.findings {
        *counts.entry(finding.rule.name).or_default() += 1;
    }
    let mut rows = Vec::from_iter(counts);
    rows.sort_by_key(|&(_, count)| Reverse(count));
    let width = rows.first().map_or(0, |(_, most)| most.to_string().len());
    rows.iter().map(|(rule, count)| format!("{count:width$}  {rule}\n")).collect()
}
