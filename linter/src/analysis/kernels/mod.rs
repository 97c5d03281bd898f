//! GPU kernels in Triton, CUDA, HIP and cubecl: offsets that wrap, and grids that do not launch.
//!
//! Host functions with a launch are walked first, for the grid and the arguments. Each kernel is
//! then walked with those, through its helpers. Narrow arithmetic on an index leaves a suspect in
//! the value, and a suspect that reaches a pointer is judged by the whole address.

mod arithmetic;
mod bounds;
mod calls;
mod control;
mod launches;
mod names;
mod offsets;
mod size;
mod value;
mod verdict;
mod walk;

use rustc_hash::{FxHashMap, FxHashSet};

pub use offsets::{BreakingShape, Offset, WrappingOffsets};
pub use value::Cause;

use super::Facts;
use super::query::Query;
use super::resolve::Found;
use super::width::Width;
use crate::ir::{BinaryOp, Function, FunctionRole, Kind, Param};
use crate::library::kernels::{self, Axis};
use crate::library::words::{last_segment, mentions};
use crate::report::Confidence;
use crate::{Language, Span};
use launches::Launch;
use size::{Basis, Size};
use value::{Bits, Form, Source, Value};
use walk::{Frame, Walk};

/// The most blocks on a grid's y or z axis.
const GRID_LIMIT: i128 = 65_535;
/// The launches of one kernel that it is walked with.
const MAX_LAUNCHES: usize = 3;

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

#[derive(Default)]
pub(super) struct Kernels {
    offsets: Vec<WrappingOffsets>,
    grids: Vec<OverfullGrid>,
}

impl Facts<'_> {
    /// At most one for each kernel.
    pub fn wrapping_offsets(&self) -> &[WrappingOffsets] {
        &self.kernels.get_or_init(|| analyse(&self.query)).offsets
    }

    /// At most one for each launching function.
    pub fn overfull_grids(&self) -> &[OverfullGrid] {
        &self.kernels.get_or_init(|| analyse(&self.query)).grids
    }
}

fn analyse(query: &Query) -> Kernels {
    let file = query.resolver.checked;
    let functions = file.module.functions.iter();
    let (mut device, host): (Vec<_>, Vec<_>) =
        functions.partition(|&item| query.runs_on_device(Found { file, item }));
    // Without Triton, `table[a, b](x)` is no launch.
    let has_triton = || file.module.imports.iter().any(|import| import.path.contains("triton"));
    if query.language == Language::Python && !has_triton() {
        return Kernels::default();
    }
    let mut study = Study {
        query,
        launches: FxHashMap::default(),
        followed: FxHashSet::default(),
        reported: FxHashSet::default(),
        found: Kernels::default(),
    };
    for function in host {
        study.host(function);
    }
    // Callers come after their helpers, and a helper that was followed is not walked alone.
    device.reverse();
    device.sort_by_key(|function| !study.is_launched(function));
    for function in device {
        study.device(function);
    }
    study.found
}

struct Study<'a, 'r> {
    query: &'r Query<'a>,
    launches: FxHashMap<&'a str, Vec<Launch<'a>>>,
    /// Where the helpers start that some kernel has followed.
    followed: FxHashSet<u32>,
    /// The offsets, and the names of the kernels, that have a finding.
    reported: FxHashSet<Span>,
    found: Kernels,
}

impl<'a, 'r> Study<'a, 'r> {
    fn is_launched(&self, function: &Function) -> bool {
        function.role == FunctionRole::Kernel || self.launches.contains_key(function.name.as_str())
    }

    fn walk(&self, function: &'a Function) -> Option<Walk<'a, 'r>> {
        let frame =
            Frame::new(self.query.resolver.checked, Some(function), function.body.as_ref()?);
        let mut walk = Walk::new(&self.query.resolver, self.query.assumptions, frame);
        walk.has_heads = function.params.iter().any(|param| kernels::is_head_count(&param.name));
        Some(walk)
    }

    fn host(&mut self, function: &'a Function) -> Option<()> {
        let language = self.query.language;
        let body = function
            .body
            .as_ref()
            .filter(|body| language != Language::Rust && launches::has_launch(body, language))?;
        let mut walk = self.walk(function)?;
        walk.is_host = true;
        for param in &function.params {
            let value =
                param.ty.as_ref().filter(|_| language == Language::Cpp).map(|ty| walk.declared(ty));
            walk.define(&param.name, value.unwrap_or_else(Value::unknown), param.span);
        }
        walk.eval(body.root());
        let minds_grid_limit = launches::minds_grid_limit(body);
        let mut names = body.nodes().filter_map(|(_, node)| node.kind.name());
        let knows_data =
            names.any(|name| mentions(name, "token tokens seq shape") || name == "size");
        let mut has_overfull_grid = false;
        for launch in walk.launches {
            if !minds_grid_limit
                && !has_overfull_grid
                && let Some(grid) = overfull_grid(&launch, knows_data)
            {
                has_overfull_grid = true;
                self.found.grids.push(grid);
            }
            self.launches
                .entry(launch.kernel)
                .or_default()
                .push(Launch { is_size_checked: walk.checks_size, ..launch });
        }
        Some(())
    }

    fn device(&mut self, function: &'a Function) {
        // A function that `#if` splits is lowered once for each branch.
        if self.reported.contains(&function.name_span)
            || !self.is_launched(function) && self.followed.contains(&function.span.start)
        {
            return;
        }
        let launches = self.launches.get(function.name.as_str()).map_or(&[][..], Vec::as_slice);
        let launches =
            launches.iter().take(MAX_LAUNCHES).map(Some).chain(launches.is_empty().then_some(None));
        let mut worst: Option<WrappingOffsets> = None;
        for launch in launches {
            let Some(walk) = self.walk_kernel(function, launch) else { return };
            self.followed.extend(&walk.followed);
            if launch.is_none_or(|launch| !launch.is_size_checked)
                && let Some(offsets) =
                    walk.wrapping_offsets(&function.name, self.query.text, &self.reported)
                && worst.as_ref().is_none_or(|known| offsets.confidence > known.confidence)
            {
                worst =
                    Some(WrappingOffsets { launch: launch.map(|launch| launch.span), ..offsets });
            }
        }
        if let Some(offsets) = worst {
            self.reported
                .extend(offsets.others.iter().chain([&offsets.first]).map(|offset| offset.span));
            self.reported.insert(function.name_span);
            self.found.offsets.push(offsets);
        }
    }

    fn walk_kernel(
        &self,
        function: &'a Function,
        launch: Option<&Launch<'a>>,
    ) -> Option<Walk<'a, 'r>> {
        let mut walk = self.walk(function)?;
        let body = walk.frame.body;
        walk.grid = launch.map_or(&[], |launch| launch.grid);
        walk.is_small_path = launch.is_some_and(|launch| launch.is_small_path);
        let is_kernel = self.is_launched(function)
            || body.nodes().any(
                |(_, node)| matches!(&node.kind, Kind::Field { name, .. } if name == "program_id"),
            );
        if walk.language() == Language::Rust
            && is_kernel
            && !function.attributes.iter().any(|name| name.ends_with("address_type"))
        {
            walk.address_bits = Bits::of(Width::U32, None);
        }
        for (position, param) in function.params.iter().enumerate() {
            let given =
                launch.and_then(|launch| calls::argument_for(&launch.args, position, &param.name));
            let value = parameter(&walk, param, given.map(|arg| arg.value), is_kernel);
            walk.define(&param.name, value, param.span);
        }
        walk.eval(body.root());
        Some(walk)
    }
}

/// The type comes from the parameter, and what it counts from the launch.
fn parameter<'a>(
    walk: &Walk<'a, '_>,
    param: &'a Param,
    given: Option<Value<'a>>,
    is_kernel: bool,
) -> Value<'a> {
    let mut value = match (&param.ty, walk.language()) {
        (ty, Language::Python) => {
            let bits = match ty.as_ref().and_then(|ty| ty.name()).map(last_segment) {
                Some("constexpr") => Bits::Weak,
                _ if !is_kernel => Bits::Unknown,
                Some("int64" | "uint64" | "i64" | "u64") => Bits::Wide,
                _ => walk.default_integer(None),
            };
            Value { bits, element: given.and_then(|given| given.element), ..Value::unknown() }
        }
        (Some(ty), _) => walk.declared(ty),
        (None, _) => Value::unknown(),
    };
    let is_integer = match walk.language() {
        Language::Python => matches!(value.bits, Bits::Weak) || kernels::is_scalar(&param.name),
        _ => matches!(value.form, Form::Number) && !matches!(value.bits, Bits::Unknown),
    };
    let is_bounded =
        param.ty.as_ref().and_then(|ty| ty.name()).is_some_and(kernels::is_32_bit_accessor);
    value.base = Some(param.name.as_str()).filter(|_| !is_integer && !is_bounded);
    if let Some(given) = given {
        value.whole = value::Term { source: None, is_scaled: false, ..given.whole };
        if given.whole.stride.is_none() {
            value = value.resized(launched_size(walk, &param.name, given.size()));
        }
    } else if !is_kernel && is_integer && kernels::is_index(&param.name) {
        let size = Size { utmost: walk.assumptions.scale.batch_tokens as f64, ..Size::UNKNOWN };
        value.whole = value::Term::new(size, Some(Source::Parameter));
    }
    value
}

/// Where the host and the kernel both say what a parameter counts, the more modest is believed.
fn launched_size<'a>(walk: &Walk<'a, '_>, name: &'a str, given: Size) -> Size {
    let body = walk.frame.body;
    let splits_an_id = || {
        body.nodes().any(|(_, node)| match node.kind {
            Kind::Binary { op: BinaryOp::Rem, right, .. } => body.kind(right).path() == Some(name),
            _ => false,
        })
    };
    match walk.size_by_name(name, false) {
        // `H` is a hidden size as often as a count of heads, but only heads are folded into an id.
        Some(own) if own.axis == Some(Axis::Heads) && splits_an_id() => own,
        Some(own) if own.basis == Basis::Word && given.basis == Basis::Word => given.smaller(own),
        // `num_labels` may be a tensor's element count, but not a large tensor's.
        None if given.axis == Some(Axis::Elements) && !kernels::is_bare_count(name) => {
            Size { usual: Size::UNKNOWN.usual, ..given }.resting_on(Basis::Convention)
        }
        _ if given.is_guess() && given.axis.is_none() => Size::UNKNOWN,
        _ => given,
    }
}

/// "Rows" are as often those of a small batch, unless the launching function `knows_data`: it
/// counts tokens, or reads a tensor's shape.
fn overfull_grid(launch: &Launch, knows_data: bool) -> Option<OverfullGrid> {
    let overfull = launch.grid.iter().zip(['x', 'y', 'z']).skip(1).filter_map(|(extent, axis)| {
        let (size, is_tiled) = (extent.size(), extent.whole.counts_tiles);
        let limit = GRID_LIMIT as f64;
        let confidence = match size.basis {
            _ if size.usual <= limit => return None,
            Basis::Constant if extent.constant.is_some() => Confidence::Certain,
            _ if !knows_data && size.axis != Some(Axis::Elements) => Confidence::Possible,
            Basis::Word if !is_tiled || size.usual > limit * 16.0 => Confidence::Likely,
            _ => Confidence::Possible,
        };
        let unit = match size.axis {
            Some(Axis::Elements) => "elements",
            Some(Axis::Sequence) => "positions",
            Some(Axis::Rows) => "rows",
            Some(Axis::Pages) => "pages",
            _ => "items",
        };
        Some(OverfullGrid {
            kernel: launch.kernel.to_owned(),
            span: launch.span,
            axis,
            unit,
            is_tiled,
            confidence,
        })
    });
    overfull.max_by_key(|grid| grid.confidence)
}
