//! The expression that wraps, as the code has it.

use super::{Sign, Verdict};
use crate::analysis::candidates::{Sinks, Step};
use crate::domain::measure::Basis;
use crate::ir::{BinaryOp, Body, Kind, NodeId};

/// A longer one is read better in the code than in a sentence.
const MAX_LENGTH: usize = 72;
/// How far after a product the sum that holds it is looked for.
const MAX_SUM_NODES: usize = 128;

/// On one line. `text` is that of the checked file.
pub(super) fn quote(verdict: &Verdict, text: &str) -> Option<String> {
    let candidate = &verdict.candidate;
    let (file, span) = match candidate.step {
        Step::Grid(_) => candidate.result.decided.map(|it| (it.file, it.span))?,
        _ => {
            let (body, node) = candidate.node?;
            // Which of an offset's terms is the outer one depends on the tensor's layout.
            let is_guess = candidate.is_device
                && verdict.estimate.basis() < Basis::Name
                && !candidate.uses().sinks.has(Sinks::BESIDE_WIDE);
            let node = match (candidate.step, body.kind(node)) {
                _ if verdict.has(Sign::InnerTerm) => return None,
                (Step::Product, _) if is_guess && has_rival(body, node) => return None,
                (Step::Product | Step::Sum, Kind::Binary { .. }) => node,
                (Step::Narrowing, Kind::Assign { op: None, value, .. }) => *value,
                (Step::Narrowing, Kind::Cast { value, .. }) => *value,
                // A conversion in Python is a call, whose result is narrow already.
                (Step::Narrowing, _) if candidate.result.library.is_none() => node,
                _ => return None,
            };
            (candidate.file, body.span(node))
        }
    };
    let written = text.get(span.range()).filter(|_| file.is_checked())?;
    let is_plain = |it: char| {
        it.is_ascii_alphanumeric() || it.is_ascii_whitespace() || "_.,:()[]*+-/%<>'\"".contains(it)
    };
    let has_comment = written.contains("/*") || (written.contains("//") && written.contains('\n'));
    let line = written.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line.replace("( ", "(").replace(" )", ")").replace(" .", ".");
    (line.len() <= MAX_LENGTH && line.chars().all(is_plain) && !has_comment).then_some(line)
}

/// Whether another product is a term of the same sum.
fn has_rival(body: &Body, product: NodeId) -> bool {
    let (mut sum, mut products) = (product, 0);
    for (id, node) in body.nodes_in(product.index()..product.index() + MAX_SUM_NODES) {
        if let Kind::Binary { op: BinaryOp::Add, left, right } = node.kind
            && [left, right].contains(&sum)
        {
            sum = id;
        }
    }
    let mut terms = vec![sum];
    while let Some(term) = terms.pop() {
        match *body.kind(term) {
            Kind::Binary { op: BinaryOp::Add, left, right } => terms.extend([left, right]),
            Kind::Binary { op: BinaryOp::Mul, .. } => products += 1,
            _ => {}
        }
    }
    products > 1
}
