//! What Triton does with a widened value, and how its edits are spelt.

use rustc_hash::FxHashSet;

use super::is_listed;
use super::spread::{Level, MAX_DEPTH, Spread};
use super::tree::Tree;
use crate::analysis::eval::Analysis;
use crate::analysis::resolve::Found;
use crate::analysis::value::Form;
use crate::ir::{Arg, BinaryOp, Function, Kind, NodeId};
use crate::library::kernels::{self, Intrinsic};
use crate::library::words::last_segment;
use crate::report::Edit;

/// Their result has the widest type among their operands. `rand` is not here: it would draw other
/// numbers than the kernel that has to repeat them.
const PROMOTE: &str = "where min max minimum maximum cdiv abs reshape ravel sum multiple_of \
    max_contiguous max_constancy broadcast_to expand_dims trans view range zeros_like";
/// They convert their operands, or take any integer.
const ACCEPT: &str = "load store atomic_add atomic_max atomic_min atomic_xchg full assume \
    device_assert device_print";

/// The parameters that a function loads from or stores to.
pub(in crate::analysis) fn pointers<'a>(function: &Analysis<'a>) -> FxHashSet<&'a str> {
    let accessed = function.body.nodes().filter_map(|(_, node)| {
        let Kind::Call { callee, args } = &node.kind else { return None };
        let intrinsic = kernels::intrinsic(function.body.kind(*callee).name()?)?;
        let is_named = |arg: &&Arg| matches!(arg.name.as_deref(), Some("base" | "pointer"));
        let pointer = args.iter().find(is_named).or(args.first())?;
        matches!(intrinsic, Intrinsic::Load | Intrinsic::Store | Intrinsic::BlockPointer)
            .then(|| function.value(pointer.value).trail.base)
    });
    let addresses = function.notes.candidates.iter().flat_map(|it| it.uses().addresses);
    accessed.chain(addresses.map(|it| it.tensor)).filter(|name| !name.is_empty()).collect()
}

impl<'a> Spread<'_, 'a> {
    pub(super) fn step_in_triton(
        &mut self,
        node: NodeId,
        parent: NodeId,
        level: Level,
    ) -> Option<()> {
        let (tree, body) = (self.tree, self.tree.body);
        match body.kind(parent) {
            Kind::Index { base, .. } if *base == node => self.mark(parent, level),
            Kind::Field { name, .. } if name == "shape" => {}
            Kind::Field { name, .. } if name == "T" => self.mark(parent, level),
            Kind::Field { name, .. } => {
                let call = tree.parent(parent)?;
                matches!(body.kind(call), Kind::Call { callee, .. } if *callee == parent)
                    .then_some(())?;
                self.built_in(call, name, level)?
            }
            Kind::If { condition, .. } if level < Level::Needed => {
                self.is_compile_time(*condition).then_some(())?;
                self.mark(parent, Level::Changed)
            }
            Kind::If { then, otherwise, .. } => {
                self.partners.extend(otherwise.iter().chain([then]));
                self.mark(parent, level)
            }
            Kind::Assign { target, .. } => {
                self.write(*target, level)?;
                self.mark(parent, level)
            }
            Kind::Let { ty: Some(ty), .. } if ty.name()?.ends_with("constexpr") => return None,
            Kind::Let { .. } | Kind::ForEach { .. } => self.write(parent, level)?,
            Kind::Tuple(parts) | Kind::List(parts) => {
                let at = parts.iter().position(|part| *part == node)?;
                self.part(parent, at, level)?
            }
            Kind::Call { callee, args } => {
                let at = args.iter().position(|arg| arg.value == node)?;
                match tree.value(*callee).form {
                    Form::Function(function) => self.helper(parent, function, at, &args[at])?,
                    Form::Symbol(path) if path.starts_with("triton.") || !path.contains('.') => {
                        self.built_in(parent, last_segment(path), level)?
                    }
                    _ => return None,
                }
            }
            Kind::Return(_) if self.depth > 0 => self.is_returned = true,
            _ => return None,
        }
        Some(())
    }

    fn built_in(&mut self, call: NodeId, name: &str, level: Level) -> Option<()> {
        match name {
            "to" | "cast" => {
                let is_bitcast = matches!(self.tree.body.kind(call), Kind::Call { args, .. }
                    if args.iter().any(|arg| arg.name.as_deref() == Some("bitcast")));
                let is_lost = level == Level::Needed && self.tree.value(call).is_narrow();
                (!is_bitcast && !is_lost).then_some(())?
            }
            // Outside its tuples, only the base can be wide.
            "make_block_ptr" => {}
            "cdiv" => self.mark(call, level.min(Level::Wide)),
            _ if is_listed(PROMOTE, name) => self.mark(call, level),
            _ => is_listed(ACCEPT, name).then_some(())?,
        }
        Some(())
    }

    /// One part of a tuple.
    fn part(&mut self, tuple: NodeId, at: usize, level: Level) -> Option<()> {
        let (tree, body) = (self.tree, self.tree.body);
        match body.kind(tree.parent(tuple)?) {
            Kind::Assign { op: None, target, .. } => match body.kind(*target) {
                Kind::Tuple(targets) => self.write(*targets.get(at)?, level),
                _ => None,
            },
            // A block pointer widens its shape and strides, and refuses offsets of 64 bits.
            Kind::Call { callee, args } if body.kind(*callee).name() == Some("make_block_ptr") => {
                let at = args.iter().position(|arg| arg.value == tuple)?;
                let name = args[at].name.as_deref();
                matches!((name, at), (Some("shape" | "strides"), _) | (None, 1 | 2)).then_some(())
            }
            Kind::Return(_) if self.depth > 0 => {
                self.is_returned = true;
                Some(())
            }
            _ => None,
        }
    }

    /// A helper is compiled for the types that it is given, so it must bear them without an edit.
    fn helper(
        &mut self,
        call: NodeId,
        function: Found<'a, Function>,
        at: usize,
        arg: &Arg,
    ) -> Option<()> {
        let (query, params) = (self.tree.query, &function.item.params);
        (self.depth < MAX_DEPTH && !arg.is_spread).then_some(())?;
        let at = match &arg.name {
            Some(name) => params.iter().position(|param| param.name == *name)?,
            None => Some(at).filter(|at| *at < params.len())?,
        };
        let analysis = query.analysis(function)?;
        let tree = Tree::new(query, &analysis)?;
        let pointers = pointers(&analysis);
        let mut inside = Spread::new(&tree, &pointers, self.wide);
        inside.depth = self.depth + 1;
        inside.mark_variable(at, Level::Changed);
        inside.follow()?;
        if inside.is_returned {
            self.mark(call, Level::Changed);
        }
        Some(())
    }

    /// A loop or a branch that carries a variable wants one type from all its assignments.
    pub(super) fn write(&mut self, target: NodeId, level: Level) -> Option<()> {
        let tree = self.tree;
        if let Kind::Tuple(parts) = tree.body.kind(target) {
            return parts.iter().try_for_each(|part| self.write(*part, Level::Changed));
        }
        if tree.is_update(target) && self.is_pointer(target) {
            return Some(());
        }
        let index = tree.variable(target)?;
        let variable = &tree.variables[index];
        let others = variable.definitions.iter().copied().filter(|it| *it != target);
        let is_first = !variable.is_parameter && variable.definitions.first() == Some(&target);
        let mut rivals = others.filter(|it| !tree.is_update(*it)).peekable();
        if self.variables.get(&index) >= Some(&level) {
            return Some(());
        } else if is_first && rivals.peek().is_none() {
            self.mark_variable(index, level);
        } else if level == Level::Needed && !variable.is_parameter {
            for rival in rivals {
                self.partners.push(tree.initial(rival)?);
            }
            // Where it is first made by `+=`, its earlier self decides.
            let first = *variable.definitions.first()?;
            (first == target || !tree.is_update(first)).then_some(())?;
            self.mark_variable(index, level);
        } else {
            let is_unconditional = |definition: &NodeId| {
                let outside = variable.definitions.first().filter(|_| !variable.is_parameter);
                let is_shared = |it: &NodeId| {
                    let is_branch = matches!(tree.body.kind(*it), Kind::If { .. });
                    let span = tree.body.span(*it);
                    !is_branch && outside.is_some_and(|first| span.contains(tree.body.span(*first)))
                };
                tree.ancestors(*definition).take_while(|it| !is_shared(it)).all(|it| {
                    match tree.body.kind(it) {
                        Kind::If { condition, .. } => self.is_compile_time(*condition),
                        kind => !matches!(kind, Kind::Loop { .. } | Kind::ForEach { .. }),
                    }
                })
            };
            let first = variable.definitions.first();
            first.into_iter().chain([&target]).all(is_unconditional).then_some(())?;
            self.mark_variable(index, Level::Changed);
        }
        Some(())
    }

    /// Only one branch of such a test is compiled.
    fn is_compile_time(&self, condition: NodeId) -> bool {
        let (tree, body) = (self.tree, self.tree.body);
        match *body.kind(condition) {
            Kind::Binary { op: BinaryOp::Eq | BinaryOp::Ne, right, .. }
                if matches!(body.kind(right), Kind::Null) =>
            {
                true
            }
            Kind::Binary { left, right, .. } => {
                self.is_compile_time(left) && self.is_compile_time(right)
            }
            Kind::Unary { operand, .. } => self.is_compile_time(operand),
            Kind::Int { .. } | Kind::Bool(_) | Kind::Str(_) => true,
            _ => is_constexpr(tree, condition),
        }
    }

    pub(super) fn edits_in_triton(&self) -> Option<Vec<Edit>> {
        let module = language_module(self.tree)?;
        let (open, close) = (format!("{module}.cast("), format!(", {module}.int64)"));
        let each = self.casts.iter().map(|it| super::terms::wrapped(self.tree, *it, &open, &close));
        Some(each.flatten().collect())
    }
}

/// A `constexpr` parameter, or a template's value.
pub(super) fn is_constexpr(tree: &Tree, node: NodeId) -> bool {
    let function = tree.function.function.item;
    let param = tree.variable(node).and_then(|variable| function.params.get(variable));
    param.and_then(|it| it.ty.as_ref()?.name()).is_some_and(|name| name.ends_with("constexpr"))
        || tree
            .body
            .kind(node)
            .path()
            .is_some_and(|name| function.generics.iter().any(|it| it == name))
}

/// The file's own name for `triton.language`.
fn language_module(tree: &Tree) -> Option<String> {
    let imports = &tree.function.function.file.module.imports;
    let bound_to = |test: fn(&str) -> bool| {
        imports.iter().find(|import| test(&import.path))?.binding.as_deref()
    };
    let direct = bound_to(|path| {
        path == "triton.language" || path.contains("triton") && path.ends_with(".tl")
    });
    direct
        .map(str::to_owned)
        .or_else(|| Some(format!("{}.language", bound_to(|path| path == "triton")?)))
}
