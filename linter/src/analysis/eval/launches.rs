//! Launches of kernels, however they are written, and their grids.

use super::Evaluator;
use super::calls::{Call, Operand};
use super::context::Arguments;
use super::state::Slot;
use crate::analysis::candidates::{Sinks, Step, Track};
use crate::analysis::resolve::{Definition, Found};
use crate::analysis::value::{DecidedBy, Decision, Form, Value, identify};
use crate::domain::{Range, Width};
use crate::ir::{Arg, Function, FunctionRole, Kind, NodeId};
use crate::library::kernels::{self, GRID_LIMIT, Launcher};
use crate::library::words::last_segment;

impl<'a> Evaluator<'_, 'a> {
    /// A `dim3` of these extents.
    pub(super) fn grid(&mut self, extents: &[(NodeId, Value<'a>)]) -> Value<'a> {
        if let [(_, whole @ Value { form: Form::Grid(_), .. })] = extents {
            return *whole;
        }
        let axes = [0, 1, 2].map(|axis| match extents.get(axis) {
            Some((node, extent)) => self.grid_extent(*node, *extent),
            None => Value::constant(1).typed_as(&Value::number(Width::U32)),
        });
        Value::of(Form::Grid(self.query.alloc(axes)))
    }

    /// Its decision is where it is written. A grid's own limit comes before that of its type.
    pub(super) fn grid_extent(&self, node: NodeId, extent: Value<'a>) -> Value<'a> {
        let written = if let Kind::Assign { op: None, value, .. } = *self.body.kind(node) {
            value
        } else {
            node
        };
        let (file, span) = (self.file, self.body.span(written));
        let decided = self.query.alloc(Decision {
            file,
            span,
            by: DecidedBy::Cast,
            name: "",
            widening: None,
        });
        let unsigned = self
            .pass_quietly(extent, Value { decided: Some(decided), ..Value::number(Width::U32) });
        // A negative extent is another fault than one that is too large.
        Value { range: unsigned.range.meet(Range::at_most(extent.range.high.max(0))), ..unsigned }
    }

    /// Notes the y and z extents as candidates, and returns all three.
    pub(super) fn note_grid(
        &mut self,
        node: NodeId,
        kernel: &'a str,
        grid: &Value<'a>,
    ) -> [Value<'a>; 3] {
        let given = match grid.form {
            Form::Grid(axes) => axes.as_slice(),
            Form::Tuple(axes) => axes,
            _ if grid.is_scalar() && (grid.width.is_some() || grid.is_constant()) => {
                std::slice::from_ref(grid)
            }
            _ => return [Value::unknown(); 3],
        };
        let axes = [0, 1, 2]
            .map(|axis| given.get(axis).map_or_else(|| Value::constant(1), |it| it.handed_over()));
        for (axis, extent) in axes.iter().enumerate() {
            extent.sink(Sinks::LAUNCH);
            if axis > 0 && extent.range.high > GRID_LIMIT {
                let track = self.query.alloc(Track::new(Step::Grid(axis as u8), self.salt));
                track.note(|uses| {
                    (uses.sinks, uses.launch) = (
                        Sinks::LAUNCH.and(beside(&axes, axis)),
                        Some((self.body.span(node), kernel)),
                    )
                });
                let extent =
                    Value { doubt: None, decided: self.written_extent(grid, axis), ..*extent };
                self.suspect_on(track, node, extent, [extent; 2], extent.range);
            }
        }
        axes
    }

    fn written_extent(&self, grid: &Value<'a>, axis: usize) -> Option<&'a Decision<'a>> {
        if let Form::Grid(axes) = grid.form {
            return axes[axis].decided;
        }
        let written = grid.decided?;
        // The grid may come from a function of its own.
        let functions =
            written.file.module.functions.iter().filter(|it| it.span.contains(written.span));
        let own = Some(self.body).filter(|_| std::ptr::eq(written.file, self.file));
        let part =
            own.into_iter().chain(functions.filter_map(|it| it.body.as_ref())).find_map(|body| {
                body.nodes().find_map(|(_, node)| match &node.kind {
                    Kind::Tuple(parts) if node.span == written.span => {
                        Some(body.span(*parts.get(axis)?))
                    }
                    _ => None,
                })
            });
        Some(self.query.alloc(Decision { span: part?, ..*written }))
    }

    /// `kernel<<<grid, block>>>(...)`.
    pub(super) fn chevrons(
        &mut self,
        node: NodeId,
        callee: NodeId,
        config: &[NodeId],
        args: &'a [Arg],
    ) -> Value<'a> {
        let mut call = self.callee(node, callee);
        let config: Vec<_> = config.iter().map(|part| (*part, self.eval(*part))).collect();
        self.add_operands(&mut call, args, false);
        if let [grid, block, ..] = config[..] {
            let kernel = self.overload(&self.definitions(call.path), call.operands.len());
            self.launch(&call, kernel, grid, block.1);
        }
        Value::unknown()
    }

    fn launch(
        &mut self,
        call: &Call<'a>,
        kernel: Option<Found<'a, Function>>,
        grid: (NodeId, Value<'a>),
        block: Value<'a>,
    ) {
        let blocks = self.note_grid(grid.0, call.name, &grid.1);
        let threads = match block.form {
            Form::Grid(axes) => *axes,
            _ if block.is_scalar() && block.width.is_some() => {
                [block, Value::constant(1), Value::constant(1)]
            }
            _ => [Value::unknown(); 3],
        };
        self.note_hip_threads(grid.0, call.name, [blocks[0], threads[0]]);
        let arguments = match kernel {
            Some(kernel) => self.hand_over(call, kernel, false),
            None => self.arguments(call, false),
        };
        arguments.values().for_each(|value| value.sink(Sinks::LAUNCH));
        self.note_call(
            self.body.span(call.node),
            call.name,
            kernel,
            arguments,
            Some([blocks, threads]),
        );
    }

    /// A function or a macro that is handed a kernel and then a grid.
    pub(super) fn call_launcher(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let extents = |from: usize| {
            call.operands
                .iter()
                .skip(from)
                .take(3)
                .map(|it| (it.node, it.value))
                .collect::<Vec<_>>()
        };
        if kernels::GRID_MAKERS.iter().any(|maker| call.path.ends_with(maker)) {
            let grid = self.grid(&extents(0));
            self.note_grid(call.node, "", &grid);
            return Some(Value::unknown());
        }
        let [kernel, grid, block, ..] = call.operands[..] else { return None };
        let (path, generics) = self.kernel_path(kernel.node).unwrap_or(("", &[]));
        let launcher = kernels::launcher(call.name);
        let is_kernel = |it: &Definition| matches!(it, Definition::Function(it) if it.item.role == FunctionRole::Kernel);
        let named = (!path.is_empty()
            && (launcher.is_some() || matches!(kernel.value.form, Form::Function(_))))
        .then(|| self.definitions(path))
        .filter(|all| all.iter().any(is_kernel));
        let first_own = match (launcher, &named) {
            (Some(Launcher::Extents), _) => {
                let grid = self.grid(&extents(1));
                self.note_grid(call.node, last_segment(path), &grid);
                return Some(Value::unknown());
            }
            (Some(Launcher::Dim3(first)), _) => first,
            // The kernel's own arguments come last.
            (None, Some(all)) => all.iter().find_map(|it| match it {
                Definition::Function(it) => call
                    .operands
                    .len()
                    .checked_sub(it.item.params.len())
                    .filter(|first| *first >= 3),
                _ => None,
            }),
            (None, None)
                if matches!(
                    (grid.value.form, block.value.form),
                    (Form::Grid(_), Form::Grid(_))
                ) && !path.is_empty() =>
            {
                None
            }
            (None, None) => return None,
        };
        let hidden = Operand { is_spread: true, value: Value::unknown(), ..kernel };
        let operands = first_own
            .map_or(vec![hidden], |first| call.operands.iter().skip(first).copied().collect());
        let target = named.and_then(|all| self.overload(&all, operands.len()));
        let own =
            Call { path, name: last_segment(path), generics, is_method: false, operands, ..*call };
        self.launch(&own, target, (grid.node, grid.value), block.value);
        Some(Value::unknown())
    }

    /// HIP counts the threads along an axis in 32 bits.
    fn note_hip_threads(&mut self, node: NodeId, kernel: &'a str, sides: [Value<'a>; 2]) {
        let exact = sides[0].range.apply(crate::ir::BinaryOp::Mul, sides[1].range);
        if exact.low > Width::U32.max() && kernels::is_hip(self.file.path, self.query.text) {
            let track = self.query.alloc(Track::new(Step::Grid(0), self.salt));
            track.note(|uses| uses.launch = Some((self.body.span(node), kernel)));
            self.suspect_on(track, node, Value::number(Width::U32), sides, exact);
        }
    }

    fn kernel_path(&self, node: NodeId) -> Option<(&'a str, &'a [crate::ir::Type])> {
        match self.body.kind(node) {
            Kind::Path { name, generics } => Some((name, generics)),
            Kind::Cast { value: inner, .. } | Kind::Unary { operand: inner, .. } => {
                self.kernel_path(*inner)
            }
            Kind::Call { args, .. } if args.len() == 1 => self.kernel_path(args[0].value),
            _ => None,
        }
    }

    /// Triton's `kernel[grid](...)`, or a call of something that is looked up in a table.
    pub(super) fn subscripted_call(
        &mut self,
        node: NodeId,
        base: NodeId,
        index: NodeId,
        args: &'a [Arg],
    ) -> Value<'a> {
        let mut call = self.callee(node, base);
        call.operands.clear();
        let mut grid = self.eval(index);
        self.add_operands(&mut call, args, false);
        let kernel = match call.target.form {
            Form::Function(kernel) => Some(kernel),
            _ => None,
        };
        call.name = match call.target.form {
            Form::Function(kernel) => &kernel.item.name,
            Form::Symbol(path) => last_segment(path),
            _ => call.name,
        };
        // A grid may be a function of the keyword arguments.
        let meta = Value { identity: self.identity((node, "meta")), ..Value::unknown() };
        let params = kernel
            .iter()
            .flat_map(|kernel| &kernel.item.params)
            .map(|param| Some(param.name.as_str()));
        for (operand, param) in call.operands.iter().zip(params.chain(std::iter::repeat(None))) {
            if let Some(name) = operand.name.or(param) {
                let slot = Slot::Member(identify((meta.identity, identify(name))));
                self.state.set(slot, Some(self.named(operand.value, name)));
            }
        }
        match grid.form {
            _ if let Some(closure) = self.own_closure(&grid) => {
                grid = self.closure(closure, &[meta], None)
            }
            Form::Function(function) => {
                let given = Arguments::new(
                    &[Operand { name: None, node, value: meta, is_spread: false }],
                    Vec::new(),
                );
                grid = self.follow(index, function, Some(&given)).unwrap_or_else(Value::unknown);
            }
            _ => {}
        }
        if matches!(grid.form, Form::Tuple(_)) || kernel.is_some() || self.is_wanted(call.name) {
            self.launch(&call, kernel, (index, grid), Value::unknown());
        }
        Value::unknown()
    }
}

/// What the other extents of a grid say of the one on y or z.
fn beside(axes: &[Value; 3], axis: usize) -> Sinks {
    let other = axes[3 - axis];
    match () {
        _ if other.range.high == GRID_LIMIT && !other.is_constant() => Sinks::BESIDE_CLAMPED_AXIS,
        _ if axes[0].range.constant() == Some(1) => Sinks::BESIDE_FREE_AXIS,
        _ => Sinks::default(),
    }
}
