//! What C++ does with a widened value, and how its edits are spelt.

use std::collections::BTreeSet;

use super::is_listed;
use super::spread::{Level, MAX_DEPTH, Spread};
use super::tree::Tree;
use crate::analysis::resolve::{Definition, Found};
use crate::analysis::types::Context;
use crate::analysis::value::{DecidedBy, Form, Value};
use crate::domain::{Doubt, Width};
use crate::ir::{Arg, Function, FunctionRole, Kind, NodeId, Pattern, Type, TypeKind};
use crate::library::calls::{self, Behaviour};
use crate::library::words::{last_segment, mentions};
use crate::report::Edit;
use crate::{Language, Span};

/// They take 64 bits, or any integer, and return no offset.
const TAKE_WIDE: &str = "curand_init hiprand_init resize reserve assert TORCH_CHECK";
/// ATen takes a list of extents as `int64_t`.
const TAKE_EXTENTS: &str = "empty zeros ones full view reshape resize_ new_empty new_zeros";

impl<'a> Spread<'_, 'a> {
    pub(super) fn step_in_cpp(&mut self, node: NodeId, parent: NodeId, level: Level) -> Option<()> {
        let (tree, body) = (self.tree, self.tree.body);
        match body.kind(parent) {
            Kind::Index { .. } | Kind::Field { .. } => {}
            Kind::If { .. } => self.mark(parent, level),
            Kind::Cast { .. } if self.retyped.contains(&parent) => self.mark(parent, level),
            Kind::Cast { .. } => self.convert(node, tree.value(parent), level)?,
            Kind::Let { .. } => self.initialise(node, parent, level)?,
            Kind::Assign { target, .. } if *target == node => self.mark(parent, level),
            Kind::Assign { target, .. } => self.assign(*target, level)?,
            Kind::Call { callee, args } => self.hand_over(node, parent, *callee, args, level)?,
            // The comma operator, in the head of a loop.
            Kind::Opaque(_) if matches!(body.kind(node), Kind::Assign { .. }) => {}
            Kind::Return(_) => {
                let Found { file, item } = tree.function.function;
                let is_lambda = |it| matches!(body.kind(it), Kind::Closure { .. });
                let ty = item.returns.as_ref().filter(|_| !tree.ancestors(parent).any(is_lambda));
                let declared = ty.map(|ty| declared_in(tree, Found { file, item }, ty));
                self.convert(node, &declared.filter(|it| it.is_typed())?, level)?
            }
            Kind::List(_) if self.wide == Width::I64 && is_list_of_extents(tree, parent) => {}
            Kind::List(_) | Kind::Construct { .. } | Kind::Launch { .. } => {
                (level == Level::Changed).then_some(())?
            }
            _ => return None,
        }
        Some(())
    }

    /// The value becomes one of a type that stays as it is.
    fn convert(&self, node: NodeId, target: &Value, level: Level) -> Option<()> {
        let before = self.tree.text(Span { start: 0, end: self.tree.body.span(node).start });
        let is_braced = before.trim_end_matches([' ', '\t', '\r', '\n', '(']).ends_with('{');
        let may_narrow = target.width.is_some_and(|width| width != self.wide);
        let is_refused = is_braced && may_narrow && level > Level::Changed;
        let is_lost = target.is_narrow() && level == Level::Needed;
        (!is_refused && !is_lost).then_some(())
    }

    fn initialise(&mut self, node: NodeId, declaration: NodeId, level: Level) -> Option<()> {
        let tree = self.tree;
        let (variable, (ty, name)) = (tree.variable(declaration)?, declarator(tree, declaration)?);
        let declared = declared_at(tree, name)?;
        let before = tree.text(Span { start: tree.body.span(declaration).start, end: name.start });
        match ty {
            _ if before.trim_end().ends_with('&') => return None,
            None if before.trim_end().ends_with('*') => {}
            None if tree.variables[variable].definitions.len() > 1 => return None,
            None => self.mark_variable(variable, level),
            Some(_) if declared.is_narrow() && level == Level::Needed => {
                self.retype(variable, level)?
            }
            Some(_) if self.retyped.contains(&declaration) => {}
            Some(_) => self.convert(node, &declared, level)?,
        }
        Some(())
    }

    fn assign(&mut self, target: NodeId, level: Level) -> Option<()> {
        let tree = self.tree;
        if level < Level::Needed || !tree.value(target).is_narrow() {
            return Some(());
        }
        match tree.body.kind(target) {
            // A kernel that writes an index out has promised its type to the host.
            Kind::Index { .. } => tree.query.runs_on_device(tree.function.function).then_some(()),
            _ => self.retype(tree.variable(target)?, level),
        }
    }

    /// Declares a local variable wide.
    pub(super) fn retype(&mut self, variable: usize, level: Level) -> Option<()> {
        let tree = self.tree;
        if self.variables.get(&variable) >= Some(&level) && tree.variables[variable].is_parameter {
            return Some(());
        }
        let is_local = !tree.variables[variable].is_parameter;
        (is_local && is_read_whole(tree.function.function)).then_some(())?;
        for &declaration in &tree.variables[variable].definitions {
            match declarator(tree, declaration)? {
                (Some(ty), name) => {
                    // A template's `T` may be a float.
                    let is_integer = declared_at(tree, name)?.doubt.is_none()
                        || mentions(ty.name()?, "index idx offset size int");
                    (is_integer && matches!(ty.kind, TypeKind::Named { .. })).then_some(())?;
                    self.retyped.insert(declaration);
                }
                (None, _) => self.partners.push(tree.initial(declaration)?),
            }
        }
        self.mark_variable(variable, level);
        Some(())
    }

    fn hand_over(
        &mut self,
        node: NodeId,
        call: NodeId,
        callee: NodeId,
        args: &[Arg],
        level: Level,
    ) -> Option<()> {
        let tree = self.tree;
        let at = args.iter().position(|arg| arg.value == node)?;
        let path = tree.body.kind(callee).name()?;
        let is_macro = || match tree.query.resolver.lookup(tree.function.function.file, path) {
            [Definition::Macro(found)] => found.item.body.nodes().all(|(_, it)| {
                use Kind::{Binary, If, Index, Int, Path};
                matches!(
                    it.kind,
                    Binary { .. } | If { .. } | Index { .. } | Int { .. } | Path { .. }
                )
            }),
            _ => false,
        };
        let has_generics =
            matches!(tree.body.kind(callee), Kind::Path { generics, .. } if !generics.is_empty());
        if let Form::Function(function) = tree.value(callee).form {
            let param = function.item.params.get(at).filter(|it| !it.is_mutable_reference)?;
            let declared = declared_in(tree, function, param.ty.as_ref()?);
            if declared.doubt != Some(Doubt::Generic) {
                if declared.is_narrow() && level == Level::Needed {
                    self.parameters.entry(own_helper(tree, function)?).or_default().insert(at);
                    return Some(());
                }
                return self.convert(node, &declared, level);
            }
        }
        match calls::function(Language::Cpp, path) {
            // A template wants one type for all its arguments, and CUDA's overloads nearly so.
            _ if is_listed("min max clamp", last_segment(path)) && !has_generics => {
                (level > Level::Changed).then_some(())?;
                if tree.value(node).width.is_none_or(|it| it.is_unsigned()) {
                    self.casts.insert(node);
                }
                self.partners.extend(args.iter().map(|arg| arg.value));
                self.mark(call, level);
            }
            Some(Behaviour::TakesBytes | Behaviour::TakesLength) => {}
            _ if is_listed(TAKE_WIDE, last_segment(path)) => {}
            _ if is_macro() => self.mark(call, level),
            // `int64_t(x)`.
            _ if args.len() == 1 && is_type_name(path) => {
                self.convert(node, tree.value(call), level)?
            }
            _ if matches!(tree.value(callee).form, Form::Function(_)) => return None,
            _ => (level == Level::Changed).then_some(())?,
        }
        Some(())
    }

    pub(super) fn edits_in_cpp(&self) -> Option<Vec<Edit>> {
        let (tree, body) = (self.tree, self.tree.body);
        let has_fixed_widths = has_fixed_widths(tree);
        let spell = |is_unsigned| wide_name(is_unsigned, has_fixed_widths);
        let (wide, mut edits) = (spell(self.wide.is_unsigned()), Vec::new());
        let is_device = tree.query.runs_on_device(tree.function.function);
        for &node in &self.casts {
            let is_tight = !matches!(
                body.kind(node),
                Kind::Binary { .. } | Kind::If { .. } | Kind::Assign { .. } | Kind::Opaque(_)
            );
            // Host code may be C.
            let (open, close) = match (is_device, is_tight) {
                (true, _) => (format!("static_cast<{wide}>("), ")"),
                (false, true) => (format!("({wide})"), ""),
                (false, false) => (format!("({wide})("), ")"),
            };
            edits.extend(super::terms::wrapped(tree, node, &open, close));
        }
        let mut specifiers = Vec::new();
        for &node in &self.retyped {
            match body.kind(node) {
                Kind::Cast { ty, .. } => edits.push(recast(tree, node, ty.span, wide)?),
                _ => specifiers.push(declarator(tree, node)?.0?.span),
            }
        }
        for (helper, parameters) in &self.parameters {
            edits.extend(self.widened_helper(*helper, parameters)?);
        }
        specifiers.dedup();
        for specifier in specifiers {
            edits.extend(self.redeclared(specifier, spell)?);
        }
        Some(edits)
    }

    fn widened_helper(&self, helper: usize, parameters: &BTreeSet<usize>) -> Option<Vec<Edit>> {
        let (query, file) = (self.tree.query, self.tree.function.function.file);
        let item = &file.module.functions[helper];
        (self.depth < MAX_DEPTH && is_read_whole(Found { file, item })).then_some(())?;
        let analysis = query.analysis(Found { file, item })?;
        let tree = Tree::new(query, &analysis)?;
        let mut inside = Spread::new(&tree, self.pointers, self.wide);
        inside.depth = self.depth + 1;
        let mut edits = Vec::new();
        for &at in parameters {
            let ty = item.params[at]
                .ty
                .as_ref()
                .filter(|it| matches!(it.kind, TypeKind::Named { .. }))?;
            analysis.params[at].doubt.is_none().then_some(())?;
            let is_unsigned = analysis.params[at].width.is_some_and(Width::is_unsigned);
            edits.push(retyped(&tree, ty.span, wide_name(is_unsigned, has_fixed_widths(&tree))));
            inside.mark_variable(at, Level::Needed);
        }
        Some([edits, inside.finish()?.edits_in_cpp()?].concat())
    }

    /// Splits `int a = 0, b = 1;` where only some of its variables become wide.
    fn redeclared(
        &self,
        specifier: Span,
        spell: impl Fn(bool) -> &'static str,
    ) -> Option<Vec<Edit>> {
        let (tree, body) = (self.tree, self.tree.body);
        tree.query.fix_effort.spend(body.len()).then_some(())?;
        let declarators = body.nodes().filter_map(|(id, node)| match &node.kind {
            Kind::Let { ty: Some(ty), .. } if ty.span.contains(specifier) => Some(id),
            _ => None,
        });
        let (mut edits, mut last) = (Vec::new(), None);
        for declaration in declarators {
            let (start, name) = (body.span(declaration).start, declarator(tree, declaration)?.1);
            let declared = declared_at(tree, name)?;
            // An unsigned variable stays so, since `i < n` may rest on it.
            let wide = spell(declared.width.is_some_and(Width::is_unsigned));
            let is_wide = self.retyped.contains(&declaration);
            let before = tree.text(Span { start, end: name.start }).trim_end();
            (!is_wide || !before.ends_with('&')).then_some(())?;
            match last.replace(is_wide) {
                None => edits.extend(is_wide.then(|| retyped(tree, specifier, wide))),
                Some(was_wide) if was_wide == is_wide => {}
                Some(_) => {
                    let head = tree.text(Span { start, end: specifier.start });
                    let after = tree.text(Span { start: specifier.end, end: name.start });
                    let is_in_loop_head =
                        tree.text(Span { start: 0, end: start }).trim_end().ends_with('(');
                    let is_plain = matches!(head.trim(), "" | "const")
                        && !matches!(after.split_whitespace().next(), Some("const" | "volatile"));
                    (before.ends_with(',') && is_plain && !is_in_loop_head).then_some(())?;
                    let ty = match is_wide {
                        true => retyped(tree, specifier, wide).text,
                        false => tree.text(specifier).into(),
                    };
                    let end = start + before.len() as u32;
                    let gap = if end == name.start { " " } else { "" };
                    let text = format!("; {head}{ty}{gap}");
                    edits.push(Edit { span: Span { start: end - 1, end }, text });
                }
            }
        }
        Some(edits)
    }
}

/// Its type, unless that is `auto`, and its name.
fn declarator<'a>(tree: &Tree<'_, 'a>, declaration: NodeId) -> Option<(Option<&'a Type>, Span)> {
    match tree.body.kind(declaration) {
        Kind::Let { pattern: Pattern::Bind { span, .. }, ty, is_shared_memory: false, .. } => {
            Some((ty.as_deref(), *span))
        }
        _ => None,
    }
}

fn declared_at<'a>(tree: &Tree<'_, 'a>, name: Span) -> Option<Value<'a>> {
    let bindings = &tree.function.bindings;
    tree.query.fix_effort.spend(bindings.len() / 16).then_some(())?;
    bindings.iter().find(|(span, _)| *span == name).map(|(_, value)| *value)
}

fn declared_in<'a>(tree: &Tree<'_, 'a>, function: Found<'a, Function>, ty: &'a Type) -> Value<'a> {
    let outside = tree.query.context(function.file, DecidedBy::Parameter, "");
    let (owner, generics) = (function.item.owner.as_deref(), &function.item.generics);
    tree.query.declared(ty, Context { owner, generics, ..outside })
}

fn is_read_whole(Found { file, item }: Found<Function>) -> bool {
    !file.module.unparsed.iter().any(|it| item.span.contains(*it))
}

/// The place of a device function that this file declares once. Other callers convert by themselves,
/// but a prototype, an overload or a base class would no longer match.
fn own_helper<'a>(tree: &Tree<'_, 'a>, Found { file, item }: Found<'a, Function>) -> Option<usize> {
    let is_alone = file.is_checked() && file.functions(&item.name).count() == 1;
    (is_alone && item.role == FunctionRole::Device && item.owner.is_none()).then_some(())?;
    tree.query.fix_effort.spend(file.module.functions.len()).then_some(())?;
    file.module.functions.iter().position(|other| std::ptr::eq(other, item))
}

fn wide_name(is_unsigned: bool, has_fixed_widths: bool) -> &'static str {
    match (is_unsigned, has_fixed_widths) {
        (false, true) => "int64_t",
        (true, true) => "uint64_t",
        (false, false) => "long long",
        (true, false) => "unsigned long long",
    }
}

fn is_type_name(path: &str) -> bool {
    crate::library::numbers::scalar_type(Language::Cpp, path, 64).is_some()
}

fn is_list_of_extents(tree: &Tree, list: NodeId) -> bool {
    tree.parent(list).is_some_and(|call| match tree.body.kind(call) {
        Kind::Call { callee, .. } => tree
            .body
            .kind(*callee)
            .name()
            .is_some_and(|it| is_listed(TAKE_EXTENTS, last_segment(it))),
        _ => false,
    })
}

/// Whether `int64_t` is declared: by a header, or as code up to this function shows.
fn has_fixed_widths(tree: &Tree) -> bool {
    let Found { file, item } = tree.function.function;
    let is_fixed = |ty: &Type| {
        let ty = if let TypeKind::Pointer(to) = &ty.kind { to } else { ty };
        matches!(ty.name(), Some("int64_t" | "uint64_t"))
    };
    let headers = "cstdint stdint.h cinttypes inttypes.h torch/extension.h ATen/ATen.h";
    let earlier = file.module.functions.iter().take_while(|it| it.span.start <= item.span.start);
    file.module.imports.iter().any(|import| is_listed(headers, &import.path))
        || earlier.flat_map(|it| &it.params).filter_map(|it| it.ty.as_ref()).any(is_fixed)
        || tree.body.nodes().any(|(_, node)| match &node.kind {
            Kind::Let { ty: Some(ty), .. } => is_fixed(ty),
            Kind::Cast { ty, .. } => is_fixed(ty),
            _ => false,
        })
}

/// `int(x)` and `int{x}` take only a type of one word.
fn recast(tree: &Tree, cast: NodeId, ty: Span, wide: &str) -> Option<Edit> {
    let rest = tree.text(Span { start: ty.end, end: tree.body.span(cast).end }).trim_start();
    match rest.chars().next().filter(|_| wide.contains(' ')) {
        Some('(') => Some(Edit { span: ty, text: format!("static_cast<{wide}>") }),
        Some('{') => None,
        _ => Some(retyped(tree, ty, wide)),
    }
}

/// Keeps the qualifiers that a type's span may take in.
fn retyped(tree: &Tree, span: Span, wide: &str) -> Edit {
    let words = tree.text(span).split_whitespace();
    let qualifiers = words.filter(|word| matches!(*word, "const" | "volatile"));
    Edit { span, text: qualifiers.chain([wide]).collect::<Vec<_>>().join(" ") }
}
