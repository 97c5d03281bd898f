//! Launch sites: the grid and the arguments that host code gives a kernel.

use super::calls::Argument;
use super::value::{Form, Value};
use super::walk::Walk;
use crate::ir::{Arg, Body, Kind, NodeId};
use crate::library::kernels;
use crate::library::words::{last_segment, mentions};
use crate::{Language, Span};

pub(super) struct Launch<'a> {
    pub kernel: &'a str,
    pub span: Span,
    pub grid: &'a [Value<'a>],
    pub args: Vec<Argument<'a>>,
    /// The function that launches it keeps its tensors within 32 bits.
    pub is_size_checked: bool,
    /// The host takes this path only for small inputs.
    pub is_small_path: bool,
}

/// The parts of a launch that is written as a call.
struct Spelling<'a> {
    kernel: NodeId,
    grid: NodeId,
    args: &'a [Arg],
}

/// Triton's `kernel[grid](...)`, and `hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...)`
/// with the functions and macros that copy it.
fn spelling<'a>(
    body: &'a Body,
    language: Language,
    callee: NodeId,
    args: &'a [Arg],
) -> Option<Spelling<'a>> {
    match (language, body.kind(callee)) {
        (Language::Python, Kind::Index { base, index }) => {
            Some(Spelling { kernel: *base, grid: *index, args })
        }
        (Language::Cpp, Kind::Path { name, .. })
            if args.len() >= 5 && mentions(name, "launch") && mentions(name, "kernel") =>
        {
            // The runtime's own functions take the arguments as one array.
            let rest =
                if name.starts_with("cuda") || name.ends_with("Kernel") { &[] } else { &args[5..] };
            Some(Spelling { kernel: args[0].value, grid: args[1].value, args: rest })
        }
        _ => None,
    }
}

pub(super) fn has_launch(body: &Body, language: Language) -> bool {
    body.nodes().any(|(_, node)| match &node.kind {
        Kind::Launch { .. } => true,
        Kind::Call { callee, args } => spelling(body, language, *callee, args).is_some(),
        _ => false,
    })
}

/// Whether the function names the limit of a grid's y and z axes: it clamps, checks or splits.
/// One that has a helper work the grid out is taken to have done so there.
pub(super) fn minds_grid_limit(body: &Body) -> bool {
    body.nodes().any(|(_, node)| match &node.kind {
        Kind::Int { value, .. } => *value == super::GRID_LIMIT,
        Kind::Call { callee, .. } => body.kind(*callee).path().is_some_and(|name| {
            mentions(name, "grid") && mentions(name, "compute get calc calculate pick")
        }),
        Kind::Path { name, .. } | Kind::Field { name, .. } => kernels::is_grid_limit(name),
        _ => false,
    })
}

fn kernel_name(body: &Body, id: NodeId) -> Option<&str> {
    match body.kind(id) {
        Kind::Path { name, .. } | Kind::Field { name, .. } => Some(last_segment(name)),
        Kind::Cast { value: inner, .. } | Kind::Unary { operand: inner, .. } => {
            kernel_name(body, *inner)
        }
        Kind::Call { args, .. } => kernel_name(body, args.first()?.value),
        _ => None,
    }
}

impl<'a> Walk<'a, '_> {
    pub fn launch_by_call(&mut self, callee: NodeId, args: &'a [Arg], id: NodeId) -> bool {
        let spelling = spelling(self.frame.body, self.language(), callee, args);
        spelling.map(|parts| self.launch(parts.kernel, Some(parts.grid), parts.args, id)).is_some()
    }

    pub fn launch(&mut self, kernel: NodeId, grid: Option<NodeId>, args: &'a [Arg], id: NodeId) {
        let Some(name) = kernel_name(self.frame.body, kernel) else { return };
        let span = self.frame.call.unwrap_or(self.span(grid.unwrap_or(id)));
        let grid = grid.map_or(&[][..], |grid| self.grid_of(grid));
        let args = self.arguments(args);
        self.launches.push(Launch {
            kernel: name,
            span,
            grid,
            args,
            is_size_checked: false,
            is_small_path: self.is_small_path,
        });
    }

    fn grid_of(&mut self, id: NodeId) -> &'a [Value<'a>] {
        let mut grid = self.eval(id);
        match grid.form {
            Form::Closure(body) => grid = self.eval(body),
            Form::Symbol(name) => grid = self.grid_function(name, id).unwrap_or(grid),
            _ => {}
        }
        match grid.form {
            Form::Tuple(extents) => extents,
            _ => self.keep([grid]),
        }
    }

    /// What a `def grid(meta)` inside the launching function returns.
    fn grid_function(&mut self, name: &str, id: NodeId) -> Option<Value<'a>> {
        let (file, around, span) = (self.frame.file, self.frame.function?.span, self.span(id));
        let functions = &file.module.functions;
        let before = &functions[..functions.partition_point(|function| {
            function.name_span.start < span.start && !function.name_span.range().is_empty()
        })];
        let mut nested = before.iter().rev().take_while(|function| around.contains(function.span));
        let function = nested.find(|function| function.name == name)?;
        let body = function.body.as_ref()?;
        let captured: Vec<_> = body
            .nodes()
            .filter_map(|(_, node)| match &node.kind {
                Kind::Path { name, .. } => {
                    Some((name.as_str(), *self.frame.variables.get(name.as_str())?))
                }
                _ => None,
            })
            .collect();
        self.inline((file, Some(function), body), span, |this| {
            this.frame.variables.extend(captured)
        })
    }

    /// `grid.y = rows`.
    pub fn set_grid_axis(&mut self, grid: NodeId, field: &str, value: Value<'a>) {
        let body = self.frame.body;
        let (Kind::Path { name, .. }, Some(axis)) = (body.kind(grid), kernels::grid_axis(field))
        else {
            return;
        };
        let mut extents = [Value::constant(1); 3];
        if let Form::Tuple(known) = self.eval(grid).form {
            extents.iter_mut().zip(known).for_each(|(extent, known)| *extent = *known);
        }
        extents[axis] = value;
        self.frame.set(name, Value::of(Form::Tuple(self.keep(extents))));
    }
}
