//! What lets a baseline or a suppression outlast a change in how its hazard is reported.

use super::Facts;
use super::candidates::{Candidate, Step, declarations};
use super::eval::{Analysis, ROUTINE_NODES};
use super::rank::Site;
use super::value::{DecidedBy, Form, Value, identify};
use crate::Span;
use crate::ir::{BinaryOp, Body, Kind, NodeId};
use crate::report::{Ties, Trace, TraceKind};

impl Facts<'_> {
    /// For the sites of the findings that rules have asked for.
    pub(super) fn ties(&self) -> Ties {
        let mut ties = Ties::default();
        let sites = self.sites.get().map_or(&[][..], Vec::as_slice);
        for site in sites.iter().filter(|it| it.verdict.is_shown()) {
            let (candidate, tie) = (&site.verdict.candidate, ties.entry(site.span).or_default());
            if candidate.file.is_checked() && candidate.span != site.span {
                tie.inside = Some(candidate.span);
            }
            if candidate.step == Step::Sum {
                let first = sites.partition_point(|it| it.span.start < site.span.start);
                let mut terms =
                    sites[first..].iter().take_while(|it| it.span.start < site.span.end);
                let is_narrowed = |it: &&Site| {
                    it.verdict.candidate.step == Step::Narrowing && site.span.contains(it.span)
                };
                tie.narrowed = terms.find(is_narrowed).map(|it| (it.kind().rule(), it.span));
            }
            let kernel = site.root.filter(|_| candidate.concerns_a_kernel()).map(|it| it.span);
            let addresses = candidate.uses().addresses.iter().filter(|it| !it.tensor.is_empty());
            tie.tensors.extend(addresses.filter_map(|it| Some(identify((kernel?, it.tensor)))));
        }
        ties
    }

    /// Sorted. Callers only add to them, so that no change to a caller makes a comment unused.
    pub(super) fn traces(&self) -> Vec<Trace> {
        let declared = declarations(&self.query, &self.functions);
        let alone = self.functions.iter().flat_map(|it| &it.notes.candidates).chain(&declared);
        let called = self.sites().iter().map(|site| (&site.verdict.candidate, Some(site.span)));
        let mut traces = Vec::new();
        for (candidate, place) in alone.map(|it| (it, it.call)).chain(called) {
            let kind = match candidate.step {
                Step::Grid(_) => TraceKind::Grid,
                Step::Declaration if candidate.function.is_some() => TraceKind::Narrow,
                _ if candidate.is_device => TraceKind::Kernel,
                _ => TraceKind::Host,
            };
            let places = places(candidate).chain(place);
            traces.extend(places.map(|span| Trace { kind, offset: span.start }));
        }
        for function in &self.functions {
            let is_device = self.query.runs_on_device(function.function);
            let nodes = function.body.nodes().filter(|(id, _)| is_narrow(function, *id, is_device));
            traces.extend(
                nodes.map(|(_, it)| Trace { kind: TraceKind::Narrow, offset: it.span.start }),
            );
        }
        traces.sort_unstable();
        traces
    }
}

/// Its own, that of its launch and that of the declaration which makes it narrow.
fn places(candidate: &Candidate) -> impl Iterator<Item = Span> + use<> {
    let launch = candidate.uses().launch.map(|(span, _)| span);
    let own = [Some(candidate.span), launch].map(|it| it.filter(|_| candidate.file.is_checked()));
    let decided = candidate.result.decided.filter(|it| it.file.is_checked()).map(|it| it.span);
    own.into_iter().chain([decided]).flatten()
}

fn is_narrow(function: &Analysis, node: NodeId, is_device: bool) -> bool {
    let varies = |value: &Value| value.is_scalar() && value.is_narrow() && !value.is_constant();
    let is_integer = |value: &Value| varies(value) && value.width.is_some_and(|it| !it.is_float());
    let grows = |op| matches!(op, BinaryOp::Mul | BinaryOp::Shl);
    match *function.body.kind(node) {
        Kind::Binary { op, .. } => grows(op) && is_integer(function.value(node)),
        Kind::Cast { .. } => is_integer(function.value(node)),
        Kind::Assign { op: Some(op), target, .. } => {
            (grows(op) || op == BinaryOp::Add) && is_integer(function.value(target))
        }
        Kind::Call { callee, .. } => {
            let is_long = |it: &Body| it.len() > ROUTINE_NODES;
            let is_unread = matches!(function.value(callee).form,
                Form::Function(it) if it.item.body.as_ref().is_some_and(is_long));
            let result = function.value(node);
            let in_signature = |by| matches!(by, DecidedBy::Return | DecidedBy::Parameter);
            let is_declared = result.decided.is_some_and(|it| in_signature(it.by));
            (is_device && is_unread) || (is_declared && is_integer(result))
        }
        _ => false,
    }
}
