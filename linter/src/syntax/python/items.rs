//! Functions, classes, imports, aliases and constants.

use compact_str::format_compact;
use ruff_python_ast::{self as ast, Decorator, Expr, Stmt, TypeParams};
use ruff_text_size::Ranged;

use super::types::dotted_name;
use super::{Lowering, Scope, span_of};
use crate::ir::{Alias, Body, Constant, Field, Function, Import, Name, Param, Record};

impl Lowering<'_> {
    /// Records what a statement declares, if anything.
    pub(super) fn item(&mut self, node: &Stmt) {
        match node {
            Stmt::FunctionDef(it) => self.function(it),
            Stmt::ClassDef(it) => self.class(it),
            Stmt::TypeAlias(it) => self.alias(it),
            Stmt::Import(it) => it.names.iter().for_each(|name| self.import(None, name)),
            Stmt::ImportFrom(it) => {
                let module = it.module.as_ref().map_or("", |name| name.as_str());
                let source = format_compact!("{}{module}", ".".repeat(it.level as usize));
                if source != "__future__" {
                    it.names.iter().for_each(|name| self.import(Some(&source), name));
                }
            }
            _ => {}
        }
    }

    fn function(&mut self, node: &ast::StmtFunctionDef) {
        let (name, attributes) = (self.source(&node.name), attributes(&node.decorator_list));
        let owner = self.scope.class.map(|class| self.module.records[class].name.clone());
        let mut params = self.parameters(&node.parameters);
        let has_receiver = owner.is_some()
            && params.first().is_some_and(|first| !first.is_variadic)
            && attributes.iter().all(|attribute| attribute != "staticmethod");
        let receiver = match has_receiver {
            true => Some(params.remove(0).name),
            false => {
                self.scope.receiver.clone().filter(|outer| params.iter().all(|p| p.name != outer))
            }
        };
        let is_test = self.scope.is_test || name.starts_with("test_");
        let returns = node.returns.as_ref().map(|it| self.annotation(it));
        let index = self.module.functions.len();
        self.module.functions.push(Function {
            name: name.into(),
            name_span: span_of(&node.name),
            span: span_of(node),
            owner,
            is_public: !name.starts_with('_') || name.ends_with("__"),
            attributes,
            generics: type_parameters(&node.type_params),
            params,
            has_receiver,
            returns,
            is_test,
            ..Function::default()
        });
        let scope = Scope { function: Some(index), receiver, is_test, ..Scope::default() };
        let body = self.within(scope, |this| this.own_body(|this| this.suite(&node.body, node)));
        self.module.functions[index].body = Some(body);
    }

    /// `*args` and `**kwargs` keep their stars, so that no argument is mistaken for them.
    fn parameters(&mut self, all: &ast::Parameters) -> Vec<Param> {
        let mut params = Vec::with_capacity(all.len());
        for node in all {
            self.note_statement(node);
            let name = node.name().range().cover_offset(node.start());
            params.push(Param {
                name: self.source(name).into(),
                span: span_of(name),
                ty: node.annotation().map(|it| self.annotation(it)),
                default: self.value_body(node.default()),
                is_variadic: node.is_variadic(),
                ..Param::default()
            });
        }
        params
    }

    fn value_body(&mut self, value: Option<&Expr>) -> Option<Body> {
        value.map(|value| self.own_body(|this| this.expression(value)))
    }

    fn class(&mut self, node: &ast::StmtClassDef) {
        let name = self.source(&node.name);
        let scope = Scope {
            class: Some(self.module.records.len()),
            is_test: self.scope.is_test || is_test_class(name),
            ..self.scope.clone()
        };
        self.module.records.push(Record {
            name: name.into(),
            generics: type_parameters(&node.type_params),
            bases: node.bases().iter().filter_map(head_name).collect(),
            attributes: attributes(&node.decorator_list),
            ..Record::default()
        });
        // Of a class body, only the methods and fields are kept.
        self.within(scope, |this| this.own_body(|this| this.suite(&node.body, node)));
    }

    /// Records an assignment to one name as a field in a class, or a constant at the top level.
    pub(super) fn declare(&mut self, target: &Expr, ty: Option<&Expr>, value: Option<&Expr>) {
        let Scope { function, class, is_in_loop, .. } = self.scope;
        if class.is_none() && (function.is_some() || is_in_loop) || !target.is_name_expr() {
            return;
        }
        let (name, span) = (self.source(target).into(), span_of(target));
        let (ty, value) = (ty.map(|it| self.annotation(it)), self.value_body(value));
        match class {
            Some(class) => {
                let field = Field { name, span, ty, default: value, is_public: true };
                self.module.records[class].fields.push(field);
            }
            None => {
                let constant = Constant { name, span, owner: None, ty, value, is_mutable: false };
                self.module.constants.push(constant);
            }
        }
    }

    fn alias(&mut self, node: &ast::StmtTypeAlias) {
        let alias = Alias {
            name: self.source(&*node.name).into(),
            generics: type_parameters(&node.type_params),
            owner: self.scope.class.map(|class| self.module.records[class].name.clone()),
            scope: self.scope.function.map(|function| self.module.functions[function].span),
            ty: self.annotation(&node.value),
        };
        self.module.aliases.push(alias);
    }

    fn import(&mut self, source: Option<&str>, item: &ast::Alias) {
        let name = item.name.as_str();
        let head = name.split('.').next().unwrap_or_default();
        let path = match source {
            Some(source) if name == "*" => source.into(),
            Some(source) if source.ends_with('.') => format_compact!("{source}{name}"),
            Some(source) => format_compact!("{source}.{name}"),
            None if item.asname.is_some() => name.into(),
            None => head.into(),
        };
        let binding = item.asname.as_ref().map_or(head, |alias| alias.as_str());
        self.module.imports.push(Import { binding: (name != "*").then(|| binding.into()), path });
    }
}

/// `TestParser` and `Tests`, but not `Testimony`.
fn is_test_class(name: &str) -> bool {
    name.strip_prefix("Test")
        .is_some_and(|rest| rest == "s" || !rest.starts_with(char::is_lowercase))
}

fn attributes(decorators: &[Decorator]) -> Vec<Name> {
    decorators.iter().filter_map(|it| head_name(&it.expression)).collect()
}

/// The path of `a.b`, `a.b(...)` or `a.b[...]`.
fn head_name(mut node: &Expr) -> Option<Name> {
    loop {
        node = match node {
            Expr::Call(it) => &it.func,
            Expr::Subscript(it) => &it.value,
            _ => return dotted_name(node),
        };
    }
}

fn type_parameters(list: &Option<Box<TypeParams>>) -> Vec<Name> {
    list.iter().flat_map(|it| it.iter()).map(|it| it.name().as_str().into()).collect()
}
