//! GPU kernels in Triton, CUDA, HIP and cubecl: offsets that wrap, and grids that do not launch.

use crate::analysis::hazard::{Hazard, HazardKind, Remedy, Step};
use crate::analysis::{Facts, Width};
use crate::report::{Confidence, Edit, Place};
use crate::{Language, Span};

/// The offsets of one kernel that are computed in 32 bits and can pass them.
#[derive(Clone, Debug)]
pub struct WrappingOffsets {
    /// The kernel, or the helper that holds the first offset.
    pub function: String,
    pub language: Language,
    pub confidence: Confidence,
    pub first: Offset,
    pub others: Vec<Offset>,
    /// Where the index, and the stride or width, got their types.
    pub declarations: Vec<Place>,
    pub launch: Option<Span>,
    /// Widens every one of the offsets. Empty where no cast is enough.
    pub widening: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct Offset {
    pub cause: Cause,
    /// The arithmetic, or the call that leads to it.
    pub span: Span,
    /// The arithmetic, if it is in a macro or in another file.
    pub inside: Option<Place>,
    pub tensor: String,
    pub width: Width,
    /// The index is loaded from a table whose dtype is out of sight.
    pub assumes_dtype: bool,
    /// `None` for a flat index.
    pub shape: Option<BreakingShape>,
}

/// A shape at which an offset wraps: `count` of `unit`, with `elements` each.
#[derive(Clone, Copy, Debug)]
pub struct BreakingShape {
    pub count: u64,
    pub unit: &'static str,
    pub elements: u64,
}

/// How an offset comes to be narrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An index times a stride or a width.
    Product,
    /// A block id times the block's size, over a whole tensor.
    FlatIndex,
    /// A variable that a loop keeps adding to.
    Running,
    /// A 64-bit offset put into a narrow type.
    Downcast,
}

/// A grid's y or z axis that can be given more blocks than it holds.
#[derive(Clone, Debug)]
pub struct OverfullGrid {
    pub kernel: String,
    pub span: Span,
    pub axis: char,
    pub unit: &'static str,
    /// Whether each block takes a tile of them, not one.
    pub is_tiled: bool,
    pub confidence: Confidence,
}

impl Facts<'_> {
    fn of_kind(&self, kind: HazardKind) -> impl Iterator<Item = &Hazard> {
        self.hazards().iter().filter(move |hazard| hazard.kind == kind)
    }

    /// At most one for each kernel.
    pub fn wrapping_offsets(&self) -> &[WrappingOffsets] {
        let view = |it: &Hazard| WrappingOffsets {
            function: it.function.clone(),
            language: self.language(),
            confidence: it.confidence,
            first: offset(it, it.span, &it.name),
            others: it.further.iter().map(|(span, tensor)| offset(it, *span, tensor)).collect(),
            declarations: it.declarations.clone(),
            launch: it.launch,
            widening: match &it.remedy {
                Remedy::Operands(edits) | Remedy::Types(edits) => edits.clone(),
                _ => Vec::new(),
            },
        };
        self.offsets.get_or_init(|| self.of_kind(HazardKind::KernelOffset).map(view).collect())
    }

    /// At most one for each launching function.
    pub fn overfull_grids(&self) -> &[OverfullGrid] {
        let view = |it: &Hazard| OverfullGrid {
            kernel: it.function.clone(),
            span: it.span,
            axis: match it.step {
                Step::Grid(0) => 'x',
                Step::Grid(1) => 'y',
                _ => 'z',
            },
            unit: it.meaning.map_or("entries", |meaning| meaning.noun()),
            is_tiled: it.size.coefficient < 1.0 || it.size.factors.iter().any(|it| it.is_divisor),
            confidence: it.confidence,
        };
        self.grids.get_or_init(|| self.of_kind(HazardKind::Grid).map(view).collect())
    }
}

impl Hazard {
    /// How an offset comes to be narrow.
    pub fn cause(&self) -> Cause {
        match self.step {
            Step::Total => Cause::Running,
            Step::Narrowing => Cause::Downcast,
            _ if self.shows("flat-index").is_some() && self.size.factors.len() < 2 => {
                Cause::FlatIndex
            }
            _ => Cause::Product,
        }
    }
}

fn offset(hazard: &Hazard, span: Span, tensor: &str) -> Offset {
    let rows = hazard.size.factors.first().filter(|_| hazard.size.factors.len() > 1);
    let shape = rows.map(|rows| {
        let elements = ((hazard.size.reach() as f64 / rows.amount).round() as u64).max(1);
        BreakingShape {
            count: (hazard.storage.width.limit() as u64).div_ceil(elements),
            unit: "rows",
            elements,
        }
    });
    Offset {
        cause: hazard.cause(),
        span,
        inside: hazard.inside.clone().filter(|_| span == hazard.span),
        tensor: tensor.into(),
        width: hazard.storage.width,
        assumes_dtype: hazard.shows("loaded-index").and(hazard.shows("width-in-doubt")).is_some(),
        shape,
    }
}
