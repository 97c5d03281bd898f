use widthlint_linter::analysis::waits::{Pause, Polling, Processor, Ranked, Spin};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Role, Rule};

use crate::signatures;

pub(crate) static RULE: Rule = Rule {
    name: "unbounded-spin",
    summary: "A loop waits for another thread with no bound and no back-off",
    python_cues: &[Cues::WHILE_LOOP, Cues::TRITON],
    page: include_str!("unbounded_spin.md"),
    signatures: &[signatures::COLLECTIVE_TIMEOUT, signatures::STACK_DUMP],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    facts.ranked_spins().iter().filter(|it| !is_accepted(&it.site)).map(finding).collect()
}

/// Spinning politely is what a spin lock is for.
fn is_accepted(spin: &Spin) -> bool {
    spin.is_in_lock && spin.pause > Pause::None && spin.processor == Processor::Host
}

fn finding(ranked: &Ranked<Spin>) -> Finding {
    let spin = &ranked.site;
    let subject =
        if spin.subject.is_empty() { "shared state".into() } else { format!("`{}`", spin.subject) };
    let action = match spin.polling {
        _ if ranked.is_on_closed_channel() => format!("polls {subject}, once it is closed,"),
        _ if ranked.is_stale_retry() => format!("retries a compare-and-swap on {subject}"),
        _ if spin.is_worker => format!("polls {subject}, while it has nothing to do,"),
        Polling::Modify => format!("polls {subject} by read-modify-write"),
        Polling::TryLock => format!("retries {subject}"),
        Polling::Read | Polling::Call | Polling::Load | Polling::Transfer => {
            format!("waits on {subject}")
        }
    };
    let lack = match spin.pause {
        Pause::None => "no bound and no back-off",
        Pause::Hint => "no bound and only a CPU hint",
        Pause::Yield => "no bound, and only yields",
        Pause::Sleep | Pause::Block => "no deadline",
    };
    let (cost, help) = match (spin.processor, spin.pause) {
        _ if ranked.is_on_closed_channel() => (
            "it holds a whole core for ever after the last sender is dropped",
            "leave the loop when the receive fails",
        ),
        _ if ranked.is_stale_retry() => (
            "it never refreshes the expected value, so one lost race can keep it spinning for ever",
            "take the value that the failed attempt found as the next expected value",
        ),
        (Processor::Device, _) => (
            "the GPU hangs if the write never comes",
            "give up after a number of tries or of `clock64()` cycles, or test an abort flag",
        ),
        (Processor::Host, Pause::Sleep | Pause::Block) => (
            "it never ends if the other side fails",
            "give up after a deadline, or block on a condition variable or a channel with a timeout",
        ),
        (Processor::Host, _) => (
            "it holds a whole core for as long as it waits",
            "block on a condition variable, a channel or a poller, or sleep after a few rounds",
        ),
    };
    let message = format!("this loop {action} with {lack}: {cost}");
    let finding = Finding::new(ranked.confidence(), spin.span, message)
        .label("only another thread can end this")
        .help(help)
        .relate(Role::Note, spin.poll_span, "read again on every round")
        .with_sites(spin.repeats.iter().copied(), "waits in the same way");
    match spin.pause_span {
        Some(span) if spin.pause < Pause::Sleep => {
            finding.relate(Role::Note, span, "this keeps the thread running")
        }
        _ => finding,
    }
}
