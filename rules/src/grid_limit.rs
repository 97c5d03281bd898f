use widthlint_linter::analysis::kernels::OverfullGrid;
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Rule};

use crate::signatures;

pub(crate) static RULE: Rule = Rule {
    name: "grid-limit",
    summary: "A count of tokens, rows or elements is launched on a grid's y or z axis",
    python_cues: &[Cues::TRITON],
    page: include_str!("grid_limit.md"),
    signatures: &[signatures::INVALID_LAUNCH],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    facts.overfull_grids().iter().map(finding).collect()
}

fn finding(grid: &OverfullGrid) -> Finding {
    let OverfullGrid { kernel, axis, unit, .. } = grid;
    let unit = if grid.is_tiled { format!("tiles of {unit}") } else { (*unit).to_owned() };
    let message = format!(
        "`{kernel}` is launched with a count of {unit} on the grid's {axis} axis, so the launch \
         fails past 65,535 {unit}"
    );
    Finding::new(grid.confidence, grid.span, message)
        .label(format!("the {axis} axis holds 65,535 blocks at most"))
        .help(
            "put this count on the x axis, which holds 2^31 - 1 blocks, or clamp the axis to \
             65,535 and loop in the kernel",
        )
}
