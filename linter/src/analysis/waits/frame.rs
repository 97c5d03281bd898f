//! A body that is being run or searched, with what surrounds it.

use std::cell::OnceCell;

use bumpalo::Bump;

use super::operation::{Operation, place_name};
use crate::analysis::resolve::{File, Resolver};
use crate::ir::{Body, Function, FunctionRole, Kind, NodeId, Param, Pattern, Type};
use crate::library::waits::is_device_name;
use crate::library::words::{last_segment, mentions};
use crate::{Language, Span};

/// How many nodes may lie between a call and the statement whose condition holds it.
const CONDITION_REACH: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub file: &'a File<'a>,
    /// `None` in a macro.
    pub function: Option<&'a Function>,
    pub body: &'a Body,
    /// How many calls below the loop.
    pub depth: u8,
    /// The call in the loop that has led here, and the name of what it is made on.
    pub call: Option<(Span, &'a str)>,
    arena: &'a Bump,
    /// The declarations of single names, sorted.
    locals: &'a OnceCell<&'a [(&'a str, NodeId)]>,
}

impl<'a> Frame<'a> {
    pub fn new(
        arena: &'a Bump,
        file: &'a File<'a>,
        function: Option<&'a Function>,
        body: &'a Body,
    ) -> Self {
        Self {
            file,
            function,
            body,
            depth: 0,
            call: None,
            arena,
            locals: arena.alloc(OnceCell::new()),
        }
    }

    /// The checked file's functions and macros that hold a node of the wanted kind.
    pub fn all_with(
        resolver: &Resolver<'a>,
        is_wanted: fn(&Kind) -> bool,
    ) -> impl Iterator<Item = Self> {
        let (file, arena) = (resolver.checked, resolver.arena());
        let functions = file
            .module
            .functions
            .iter()
            .filter_map(|function| Some((Some(function), function.body.as_ref()?)));
        let macros = file.module.macros.iter().map(|found| (None, &found.body));
        let wanted = functions
            .chain(macros)
            .filter(move |(_, body)| body.nodes().any(|(_, node)| is_wanted(&node.kind)));
        wanted.map(move |(function, body)| Self::new(arena, file, function, body))
    }

    /// This frame, as entered by a call from `caller`.
    pub fn called_by(self, caller: Self, call: &Operation<'a>) -> Self {
        let subject = Some(caller.subject(call)).filter(|&name| name != "self");
        let site = (caller.body.span(call.node), subject.unwrap_or_default());
        Self { depth: caller.depth + 1, call: caller.call.or(Some(site)), ..self }
    }

    pub fn language(self) -> Language {
        self.file.module.language
    }

    pub fn name(self) -> &'a str {
        self.function.map_or("", |function| &function.name)
    }

    pub fn owner(self) -> &'a str {
        self.function.and_then(|function| function.owner.as_deref()).unwrap_or_default()
    }

    pub fn is_device(self) -> bool {
        let Some(function) = self.function else {
            // A macro has no qualifier, so what it uses must tell.
            return self.body.nodes().any(|(_, node)| node.kind.name().is_some_and(is_device_name));
        };
        let is_triton = self.language() == Language::Python
            && function.attributes.iter().any(|name| name.ends_with("jit"));
        is_triton || matches!(function.role, FunctionRole::Kernel | FunctionRole::Device)
    }

    /// Python on the host, where no wait is short enough to spin for.
    pub fn is_interpreted(self) -> bool {
        self.language() == Language::Python && !self.is_device()
    }

    pub fn parameter(self, name: &str) -> Option<&'a Param> {
        self.function?.params.iter().find(|param| param.name == name)
    }

    /// The type and the value in the last declaration of a name before a node.
    pub fn local(self, name: &str, before: NodeId) -> Option<(Option<&'a Type>, Option<NodeId>)> {
        match self.declaration(name, before)? {
            Kind::Let { ty, value, .. } => Some((ty.as_deref(), *value)),
            _ => None,
        }
    }

    pub fn declaration(self, name: &str, before: NodeId) -> Option<&'a Kind> {
        let locals = self.locals.get_or_init(|| {
            let declared = self.body.nodes().filter_map(|(id, node)| match &node.kind {
                Kind::Let { pattern: Pattern::Bind { name, .. }, .. } => Some((name.as_str(), id)),
                _ => None,
            });
            let locals = self.arena.alloc_slice_copy(&declared.collect::<Vec<_>>());
            locals.sort_unstable();
            locals
        });
        let &(found, id) =
            locals[..locals.partition_point(|&local| local < (name, before))].last()?;
        (found == name).then(|| self.body.kind(id))
    }

    /// The name of an operation's target, seen through an `atomic_ref` that wraps it.
    pub fn subject(self, call: &Operation) -> &'a str {
        let name = call.target().map_or("", |target| place_name(self.body, target));
        let wrapper = self
            .local(name, call.node)
            .filter(|(ty, _)| ty.and_then(Type::name).map(last_segment) == Some("atomic_ref"));
        match wrapper.and_then(|(_, value)| value).map(|value| self.body.kind(value)) {
            Some(Kind::Call { args, .. } | Kind::Construct { fields: args, .. })
                if !args.is_empty() =>
            {
                place_name(self.body, args[0].value)
            }
            _ => name,
        }
    }

    /// Whether an argument gives the operation the scope of the whole system.
    pub fn is_system_wide(self, call: &Operation) -> bool {
        call.args.iter().any(|arg| match self.body.kind(arg.value) {
            Kind::Path { name, .. } | Kind::Str(name) => mentions(name, "sys system"),
            _ => false,
        })
    }

    pub fn operations(self) -> impl Iterator<Item = Operation<'a>> {
        self.body
            .nodes()
            .filter_map(move |(node, _)| Operation::at(self.body, node, self.language()))
    }

    /// The `if` or the loop whose condition holds the node.
    pub fn tester(self, wanted: NodeId) -> Option<&'a Kind> {
        let span = self.body.span(wanted);
        let later = self.body.nodes_from(wanted).iter().take(CONDITION_REACH);
        later.map(|node| &node.kind).find(|kind| match kind {
            Kind::If { condition, .. } | Kind::Loop { condition: Some(condition), .. } => {
                self.body.span(*condition).contains(span)
            }
            _ => false,
        })
    }
}
