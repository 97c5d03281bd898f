//! A device's capacity computed as dedicated plus shared memory.

use widthlint_linter::analysis::sites::Budget;
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Confidence, Finding, Rule};

use crate::signatures;
use crate::wording::subject;

pub static RULE: Rule = Rule {
    name: "memory-budget",
    summary: "A device's capacity computed as dedicated plus shared memory",
    python_cues: &[Cues::DEDICATED_MEMORY.and(Cues::BORROWED_MEMORY)],
    page: include_str!("memory_budget.md"),
    signatures: &[signatures::OUT_OF_MEMORY],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    let report = |site: Budget| {
        let borrowed = subject(&site.borrowed, "shared memory");
        let message = format!(
            "{borrowed} is added to a device's own memory, so the budget breaks once allocations pass what the card really has"
        );
        Finding::new(Confidence::Likely, site.span, message)
            .label("counts bytes that a discrete card lacks")
            .help("add shared or host memory only under a test for unified memory")
    };
    facts.budgets().into_iter().map(report).collect()
}
