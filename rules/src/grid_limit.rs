use widthlint_linter::analysis::hazard::{Hazard, HazardKind, Step};
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{Finding, Role, Rule};

use crate::signatures;
use crate::wording::{example, of_kind, subject};

pub(crate) static RULE: Rule = Rule {
    name: "grid-limit",
    summary: "A count of tokens, rows or elements is launched on a grid's y or z axis",
    python_cues: &[Cues::TRITON],
    page: include_str!("grid_limit.md"),
    signatures: &[signatures::INVALID_LAUNCH],
    check,
};

fn check(facts: &Facts) -> Vec<Finding> {
    of_kind(facts, HazardKind::Grid).map(report).collect()
}

fn report(grid: &Hazard) -> Finding {
    let (kernel, axis) =
        (subject(&grid.function, "a kernel"), if grid.step == Step::Grid(1) { 'y' } else { 'z' });
    if grid.step == Step::Grid(0) {
        let message = format!(
            "{kernel} is launched with 2^32 threads or more along the grid's x axis, which HIP refuses"
        );
        return Finding::new(grid.confidence, grid.span, message)
            .label("blocks times threads must stay below 4,294,967,296")
            .help("launch fewer blocks, and loop in the kernel");
    }
    let is_counted =
        !grid.unit.is_empty() && grid.example.is_none() && !grid.size.to_string().contains('/');
    let unit = if is_counted { grid.unit } else { "blocks" };
    let count = match grid.expression.as_str() {
        "" if is_counted => format!("a count of {unit}"),
        "" => "a growing count".into(),
        extent => format!("`{extent}` blocks"),
    };
    let message = format!(
        "{kernel} is launched with {count} on the grid's {axis} axis, so the launch fails past 65,535 {unit}{}",
        example(grid)
    );
    let finding = Finding::new(grid.confidence, grid.span, message)
        .label(format!("the {axis} axis holds 65,535 blocks at most"))
        .help(
            "put this count on the x axis, which holds 2^31 - 1 blocks, or clamp the axis to \
             65,535 and loop in the kernel",
        )
        .with_sites(grid.further.iter().map(|(span, _)| *span), "here too");
    let extents =
        grid.declarations.iter().filter(|it| it.file.is_some() || !grid.span.contains(it.span));
    extents.fold(finding, |finding, place| {
        finding.relate(Role::Declaration, place.clone(), "the extent is set here")
    })
}
