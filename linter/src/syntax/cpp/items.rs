//! Functions, records, aliases and constants.

use std::mem;

use rustc_hash::FxHashMap;

use super::grammar::{Node, Slot, Syntax};
use super::types::{Declared, known};
use super::words::Meaning;
use super::{Lowerer, Scope, overlaps_any};
use crate::ir::{
    Alias, BinaryOp, Body, Constant, Field, Function, FunctionRole, Import, Kind, Name, NodeId,
    Param, Record, Span, Type,
};
use crate::library::words::last_segment;

/// Macros of GoogleTest, Catch2, doctest and Boost.Test that open a test's body.
fn opens_test(name: &str) -> bool {
    matches!(name, "TEST" | "TEST_F" | "TEST_P" | "TYPED_TEST" | "TYPED_TEST_P")
        || name.ends_with("TEST_CASE")
}

fn is_static(declaration: Node) -> bool {
    declaration
        .children()
        .any(|child| child.kind() == Syntax::StorageClass && child.text() == "static")
}

/// A definition says neither `private` nor, always, `static`: its prototypes do.
pub(super) fn hide_as_declared(functions: &mut [Function]) {
    let key = |function: &Function| (function.owner.clone(), function.name.clone());
    let mut is_public = FxHashMap::<_, bool>::default();
    for prototype in functions.iter().filter(|function| function.body.is_none()) {
        *is_public.entry(key(prototype)).or_default() |= prototype.is_public;
    }
    for function in functions {
        function.is_public &= is_public.get(&key(function)) != Some(&false);
    }
}

impl Lowerer<'_> {
    pub(super) fn items(&mut self, list: Node) {
        let mut previous = None;
        for node in list.named_children() {
            match previous.filter(|_| node.kind() == Syntax::Block) {
                Some(header) => self.macro_function(header, node),
                None => self.item(node),
            }
            previous = Some(node);
        }
    }

    fn is_wanted(&self, node: Node) -> bool {
        self.only_around.is_none_or(|branches| overlaps_any(self.full_span(node), branches))
    }

    /// Lowers within a changed scope.
    fn scoped<T>(
        &mut self,
        change: impl FnOnce(&mut Scope),
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.scope.clone();
        change(&mut self.scope);
        let result = lower(self);
        self.scope = outer;
        result
    }

    pub(super) fn item(&mut self, node: Node) {
        if self.scope.function.is_none() && !self.is_wanted(node) {
            return;
        }
        match node.kind() {
            Syntax::Error | Syntax::DeclarationList | Syntax::Block | Syntax::Labeled => {
                return self.items(node);
            }
            Syntax::Namespace | Syntax::Linkage => {
                let is_anonymous =
                    node.kind() == Syntax::Namespace && node.field(Slot::Name).is_none();
                self.scoped(
                    |scope| scope.is_in_anonymous_namespace |= is_anonymous,
                    |lowerer| node.fields(Slot::Body).for_each(|body| lowerer.item(body)),
                )
            }
            Syntax::Friend => {
                return self
                    .scoped(|scope| scope.is_private = false, |lowerer| lowerer.items(node));
            }
            Syntax::Template => return self.template(node),
            Syntax::FunctionDefinition => {
                let declared = self.declared(node, node.field(Slot::Declarator));
                self.function(node, declared);
            }
            Syntax::Declaration | Syntax::FieldDeclaration => drop(self.declaration(node, false)),
            Syntax::Struct | Syntax::Class | Syntax::Union => return self.record(node, None),
            Syntax::Enum => return self.enumeration(node),
            Syntax::Typedef => self.typedef(node),
            Syntax::AliasDeclaration => {
                if let (Some(name), Some(ty)) = (node.field(Slot::Name), node.field(Slot::Type)) {
                    self.alias(name, self.ty(ty));
                }
            }
            Syntax::Using | Syntax::NamespaceAlias => self.using(node),
            // `REGISTER("name").body([](Args args) { ... });`
            Syntax::ExpressionStatement
                if node.descendants().any(|it| it.kind() == Syntax::Block) =>
            {
                return self.macro_function(node, node);
            }
            _ => return,
        }
        self.note_statement(node);
    }

    fn template(&mut self, node: Node) {
        let parameters = node.fields(Slot::Parameters).flat_map(Node::named_children);
        let mut generics = self.scope.generics.clone();
        for parameter in parameters {
            if let Some(declarator) = parameter.field(Slot::Declarator) {
                let Declared { name, ty, .. } = self.declared(parameter, Some(declarator));
                if let Some(name) = name {
                    generics.add(self.source(name).into(), known(ty));
                }
            } else if parameter.field(Slot::Type).is_none()
                && let Some(name) =
                    parameter.child(Syntax::TypeName).filter(|it| it.slot() != Slot::DefaultType)
            {
                let default = parameter.field(Slot::DefaultType).and_then(|ty| known(self.ty(ty)));
                generics.add(self.source(name).into(), default);
            }
        }
        let start = self.full_span(node).start;
        let enter = |scope: &mut Scope| {
            scope.outer_generics = mem::replace(&mut scope.generics, generics).names.len();
            scope.template_start = Some(start);
        };
        self.scoped(enter, |lowerer| lowerer.items(node));
    }

    /// `using a::b` and `namespace c = a::b`. They name no file, so an import of theirs has a binding.
    fn using(&mut self, node: Node) {
        let Some(target) = node.named_children().last() else { return };
        let path = self.path(target).0;
        let binding = node.field(Slot::Name).map_or(last_segment(&path), |name| self.source(name));
        let opens_namespace = node.children().skip(1).any(|word| word.text() == "namespace");
        if self.scope.owner.is_none() && !opens_namespace {
            self.module.imports.push(Import { binding: Some(binding.into()), path });
        }
    }

    fn alias(&mut self, name: Node, ty: Type) {
        let (owner, scope) = (self.scope.owner.clone(), self.scope.function);
        let own = self
            .scope
            .template_start
            .map(|_| &self.scope.generics.names[self.scope.outer_generics..]);
        let (name, generics) = (self.source(name).into(), own.unwrap_or_default().to_vec());
        self.module.aliases.push(Alias { name, owner, generics, scope, ty });
    }

    fn typedef(&mut self, node: Node) {
        for (index, declarator) in node.fields(Slot::Declarator).enumerate() {
            let Declared { name: Some(name), ty, .. } = self.declared(node, Some(declarator))
            else {
                continue;
            };
            let specifier = node.field(Slot::Type).filter(|_| index == 0);
            match specifier {
                Some(record)
                    if record.kind() != Syntax::Enum && record.field(Slot::Name).is_none() =>
                {
                    self.record(record, Some(name))
                }
                Some(specifier) => self.item(specifier),
                None => {}
            }
            if let Some(ty) = known(ty).filter(|ty| ty.name() != Some(self.source(name))) {
                self.alias(name, ty);
            }
        }
    }

    /// Lowers prototypes and variables. In a record, returns those that are its fields.
    fn declaration(&mut self, node: Node, is_member: bool) -> Vec<Field> {
        node.fields(Slot::Type).for_each(|specifier| self.item(specifier));
        let mut fields = Vec::new();
        let mut parts = node.children().filter(|part| part.is_named()).peekable();
        while let Some(declarator) = parts.find(|part| part.slot() == Slot::Declarator) {
            let declared = self.declared(node, Some(declarator));
            if declared.function.is_some() {
                self.function(node, declared);
                continue;
            }
            let Some(name) = declared.name else { continue };
            let value = declared.value.or(parts.next_if(|part| part.slot() == Slot::DefaultValue));
            let ty = known(declared.ty);
            let value =
                value.map(|value| self.detached(|lowerer| lowerer.initializer(ty.as_ref(), value)));
            let (owner, name, span) = self.owner_and_name(name);
            if is_member && !is_static(node) {
                fields.push(Field { name, span, ty, default: value, is_public: true });
            } else {
                let is_mutable = !declared.is_const;
                self.module.constants.push(Constant { name, span, owner, ty, value, is_mutable });
            }
        }
        fields
    }

    /// Splits `Owner<T>::name`. A plain name belongs to the record around it.
    fn owner_and_name(&self, node: Node) -> (Option<Name>, Name, Span) {
        let path = self.path(node).0;
        let mut last = node;
        while let Some(name) = last.fields(Slot::Name).last() {
            last = name;
        }
        match path.rsplit_once('.') {
            Some((owner, name)) => (Some(last_segment(owner).into()), name.into(), self.span(last)),
            None => (self.scope.owner.clone(), path, self.span(last)),
        }
    }

    /// `alias` names a record that has no name of its own.
    fn record(&mut self, node: Node, alias: Option<Node>) {
        let Some(body) = node.field(Slot::Body) else { return };
        let name = node
            .field(Slot::Name)
            .or(alias)
            .map(|name| self.owner_and_name(name).1)
            .unwrap_or_default();
        let bases = node.child(Syntax::BaseClause).into_iter().flat_map(Node::named_children);
        let bases = bases.filter_map(|base| self.ty(base).name().map(Name::from)).collect();
        let generics = self.scope.generics.names.clone();
        let mut record = Record { name, generics, bases, ..Record::default() };
        self.note_statement(node);
        let owner = Some(record.name.clone());
        let enter = |scope: &mut Scope| {
            (scope.owner, scope.template_start) = (owner, None);
            scope.is_private = node.kind() == Syntax::Class;
        };
        self.scoped(enter, |lowerer| lowerer.members(body, &mut record.fields));
        if !record.name.is_empty() && (self.only_around.is_none() || !record.fields.is_empty()) {
            self.module.records.push(record);
        }
    }

    fn members(&mut self, list: Node, fields: &mut Vec<Field>) {
        for member in list.named_children() {
            match member.kind() {
                Syntax::FieldDeclaration if self.is_wanted(member) => {
                    self.note_statement(member);
                    let inner = member.field(Slot::Type).filter(|ty| {
                        matches!(ty.kind(), Syntax::Union | Syntax::Struct)
                            && ty.field(Slot::Name).or(member.field(Slot::Declarator)).is_none()
                    });
                    match inner.and_then(|anonymous| anonymous.field(Slot::Body)) {
                        Some(body) => self.members(body, fields),
                        None => fields.extend(self.declaration(member, true)),
                    }
                }
                Syntax::Access => self.scope.is_private = member.text() == "private",
                Syntax::Error => self.members(member, fields),
                _ => self.item(member),
            }
        }
    }

    fn enumeration(&mut self, node: Node) {
        let Some(list) = node.field(Slot::Body) else { return };
        let ty = node.field(Slot::Base).map(|base| self.ty(base));
        let is_scoped = node.children().any(|child| matches!(child.text(), "class" | "struct"));
        let name = node.field(Slot::Name);
        let owner = name
            .filter(|_| is_scoped)
            .map(|name| self.source(name).into())
            .or(self.scope.owner.clone());
        if let (Some(name), Some(ty)) = (name, &ty) {
            self.alias(name, ty.clone());
        }
        // The last written value, and how many enumerators have followed it.
        let (mut written, mut count) = (None, -1);
        for enumerator in list.named_children() {
            let Some(name) = enumerator.field(Slot::Name) else { continue };
            (written, count) = enumerator
                .field(Slot::Value)
                .map_or((written, count + 1), |value| (Some(value), 0));
            let value = Some(self.detached(|lowerer| lowerer.successor(written, count, name)));
            let (name, span) = (self.source(name).into(), self.span(name));
            self.module.constants.push(Constant {
                name,
                span,
                owner: owner.clone(),
                ty: ty.clone(),
                value,
                is_mutable: false,
            });
        }
    }

    /// `written + count`.
    fn successor(&mut self, written: Option<Node>, count: i128, name: Node) -> NodeId {
        let left = written.map(|value| self.expression(value));
        if let (Some(only), 0) = (left, count) {
            return only;
        }
        let right = self.push(Kind::Int { value: count, suffix: None }, name);
        left.map_or(right, |left| self.push(Kind::Binary { op: BinaryOp::Add, left, right }, name))
    }

    fn function(&mut self, node: Node, declared: Declared) {
        let Some(name) = declared.name else { return self.items(node) };
        let (owner, name, name_span) = self.owner_and_name(name);
        let role = match self.meaning(node, name_span) {
            Meaning::Kernel => FunctionRole::Kernel,
            Meaning::Device => FunctionRole::Device,
            Meaning::Nothing | Meaning::Shared => FunctionRole::Host,
        };
        let trailing =
            declared.function.and_then(|function| function.child(Syntax::TrailingReturn));
        let trailing = trailing.and_then(|arrow| arrow.named_children().next());
        let list = declared.function.and_then(|function| function.field(Slot::Parameters));
        let function = Function {
            is_test: opens_test(&name),
            is_public: !self.scope.is_in_anonymous_namespace
                && !self.scope.is_private
                && (owner.is_some() || !is_static(node)),
            name,
            name_span,
            span: self.full_span(node),
            has_receiver: owner.is_some() && role != FunctionRole::Kernel && !is_static(node),
            owner,
            role,
            generics: self.scope.generics.names.clone(),
            bounds: self.scope.generics.bounds.clone(),
            params: list.map(|list| self.parameters(list)).unwrap_or_default(),
            returns: known(trailing.map_or(declared.ty, |ty| self.ty(ty))),
            ..Function::default()
        };
        self.define(function, node.field(Slot::Body), node.child(Syntax::FieldInitializers));
    }

    /// A block after a macro, such as `TEST_CASE("name") { ... }`, or after a header that did not parse.
    fn macro_function(&mut self, header: Node, body: Node) {
        let name =
            header.descendants().find(|node| node.kind() == Syntax::Identifier).unwrap_or(header);
        let function = Function {
            name: self.source(name).into(),
            name_span: self.span(name),
            span: self.span(header).to(self.span(body)),
            is_test: opens_test(name.text()),
            is_public: !self.scope.is_in_anonymous_namespace,
            ..Function::default()
        };
        if self.is_wanted(body) {
            self.define(function, Some(body), None);
        }
    }

    fn define(&mut self, function: Function, body: Option<Node>, initializers: Option<Node>) {
        let (index, span) = (self.module.functions.len(), function.span);
        self.module.functions.push(function);
        let Some(body) = body else { return };
        let outer = mem::take(&mut self.scope);
        self.scope =
            Scope { generics: outer.generics.clone(), function: Some(span), ..Scope::default() };
        self.module.functions[index].body = Some(self.function_body(body, initializers));
        self.scope = outer;
    }

    fn function_body(&mut self, body: Node, initializers: Option<Node>) -> Body {
        self.detached(|lowerer| {
            let Some(list) = initializers else { return lowerer.statement(body) };
            let mut statements: Vec<_> = list
                .named_children()
                .filter_map(|member| lowerer.member_initializer(member))
                .collect();
            statements.push(lowerer.statement(body));
            let span = lowerer.span(list).to(lowerer.span(body));
            lowerer.body.push(Kind::Block { statements, value: None }, span)
        })
    }

    fn parameters(&mut self, list: Node) -> Vec<Param> {
        let nodes = list
            .named_children()
            .filter(|node| node.kind() != Syntax::Error && node.text() != "void");
        let params = nodes.map(|node| {
            if !self.module.comments.is_empty() {
                self.module.statements.push(self.span(node));
            }
            let declared = self.declared(node, node.field(Slot::Declarator));
            let default = node.field(Slot::DefaultValue);
            Param {
                name: declared.name.map(|name| self.source(name).into()).unwrap_or_default(),
                span: self.span(declared.name.unwrap_or(node)),
                ty: known(declared.ty),
                default: default.map(|value| self.detached(|lowerer| lowerer.expression(value))),
                is_compile_time: false,
                is_mutable_reference: declared.is_reference && !declared.is_const,
                is_variadic: node.kind() == Syntax::VariadicParameter,
            }
        });
        params.collect()
    }
}
