use widthlint_linter::analysis::waits::{AtomicMisuse, Misuse, Ranked};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Role, Rule};

use crate::signatures;

pub(crate) static RULE: Rule = Rule {
    name: "unchecked-atomic",
    summary: "A compare-and-swap's result is dropped or misread, or a spin lock is relaxed",
    python_cues: &[Cues::TRITON, Cues::POLL],
    page: include_str!("unchecked_atomic.md"),
    signatures: &[signatures::COLLECTIVE_TIMEOUT, signatures::STACK_DUMP],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    facts.ranked_misuses().iter().map(finding).collect()
}

fn finding(ranked: &Ranked<AtomicMisuse>) -> Finding {
    let found = &ranked.site;
    let subject = &found.subject;
    let (message, label, note, help) = match found.misuse {
        Misuse::AssumedOwnership => (
            format!(
                "the result of the compare-and-swap on `{subject}` is dropped, so a thread that loses goes on as if it had won"
            ),
            "this may fail",
            "runs whether or not it won",
            "test the result, and retry or skip what follows when another thread got there first",
        ),
        Misuse::LostUpdate => (
            format!(
                "the result of the compare-and-swap on `{subject}` is dropped, so the update is lost when two threads race"
            ),
            "this may fail",
            "",
            "retry in a loop with the value that it found, or use one atomic operation such as an add",
        ),
        Misuse::ComparedWithNew => (
            format!(
                "the retry on `{subject}` compares the result with the new value, so it repeats after a success and can stop after a failure"
            ),
            "returns the value that was there before",
            "compared with the new value",
            "keep the expected value in a variable of its own, and compare the result with that",
        ),
        Misuse::WeakWithoutLoop => (
            format!(
                "the weak compare-exchange on `{subject}` is outside any loop, and can fail although the values are equal"
            ),
            "may fail spuriously",
            "",
            "use the strong compare-exchange, or retry in a loop",
        ),
        Misuse::RelaxedAcquire => (
            format!(
                "the lock `{subject}` is taken with relaxed ordering, so the new holder may not see what the last one wrote"
            ),
            "takes the lock",
            "orders nothing",
            "take the lock with acquire ordering",
        ),
        Misuse::RelaxedRelease => (
            format!(
                "the lock `{subject}` is released with relaxed ordering, so writes made under it can move past the release"
            ),
            "releases the lock",
            "orders nothing",
            "release the lock with release ordering",
        ),
    };
    let finding = Finding::new(ranked.confidence(), found.span, message).label(label).help(help);
    found.evidence.into_iter().fold(finding, |finding, span| finding.relate(Role::Note, span, note))
}
