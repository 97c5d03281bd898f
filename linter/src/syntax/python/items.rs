//! Functions, classes, imports, aliases and constants.

use super::grammar::{Node, Slot, Syntax, dotted_name, first_named};
use super::types::annotation;
use super::{Lowering, Scope};
use crate::ir::{Alias, Body, Constant, Field, Function, Import, Name, Param, Record};

impl Lowering {
    pub(super) fn definition(&mut self, whole: Node) {
        let node = whole.field(Slot::Definition).unwrap_or(whole);
        let Some(name) = node.field(Slot::Name) else { return };
        let decorators = whole.children().filter(|child| child.kind() == Syntax::Decorator);
        let attributes = decorators.filter_map(first_named).filter_map(head_name).collect();
        if node.kind() == Syntax::Class {
            self.class(node, name, attributes);
        } else {
            self.function(whole, node, name, attributes);
        }
    }

    fn function(&mut self, whole: Node, node: Node, name: Node, attributes: Vec<Name>) {
        let owner = self.scope.class.map(|class| self.module.records[class].name.clone());
        let mut params = self.parameters(node);
        let has_receiver = owner.is_some()
            && params.first().is_some_and(|first| !first.name.starts_with('*'))
            && attributes.iter().all(|attribute| attribute != "staticmethod");
        let receiver = match has_receiver {
            true => Some(params.remove(0).name),
            false => {
                self.scope.receiver.clone().filter(|outer| params.iter().all(|p| p.name != outer))
            }
        };
        let is_test = self.scope.is_test || name.text().starts_with("test_");
        let index = self.module.functions.len();
        self.module.functions.push(Function {
            name: name.text().into(),
            name_span: name.span(),
            span: whole.span(),
            owner,
            is_public: !name.text().starts_with('_') || name.text().ends_with("__"),
            attributes,
            generics: type_parameters(node),
            params,
            has_receiver,
            returns: node.field(Slot::ReturnType).map(annotation),
            is_test,
            ..Function::default()
        });
        let scope = Scope { function: Some(index), receiver, is_test, ..Scope::default() };
        let body = self.within(scope, |this| this.own_body(|this| this.suite(node, Slot::Body)));
        self.module.functions[index].body = Some(body);
    }

    /// `*args` and `**kwargs` keep their stars, so that no argument is mistaken for them.
    fn parameters(&mut self, function: Node) -> Vec<Param> {
        let mut params = Vec::new();
        for node in parameter_nodes(function) {
            self.note_statement(node);
            let name = parameter_name(node);
            params.push(Param {
                name: name.text().into(),
                span: name.span(),
                ty: node.field(Slot::Type).map(annotation),
                default: self.value_body(node.field(Slot::Value)),
                is_variadic: name.text().starts_with('*'),
                ..Param::default()
            });
        }
        params
    }

    fn value_body(&mut self, value: Option<Node>) -> Option<Body> {
        value.map(|value| self.own_body(|this| this.expression(value)))
    }

    fn class(&mut self, node: Node, name: Node, attributes: Vec<Name>) {
        let bases = node.field(Slot::Superclasses).into_iter().flat_map(Node::named_children);
        let scope = Scope {
            class: Some(self.module.records.len()),
            is_test: self.scope.is_test || is_test_class(name.text()),
            ..self.scope.clone()
        };
        self.module.records.push(Record {
            name: name.text().into(),
            generics: type_parameters(node),
            bases: bases.filter_map(head_name).collect(),
            attributes,
            ..Record::default()
        });
        // Of a class body, only the methods and fields are kept.
        self.within(scope, |this| this.own_body(|this| this.suite(node, Slot::Body)));
    }

    /// Records an assignment to one name as a field in a class, or a constant at the top level.
    pub(super) fn declare(&mut self, assignment: Node) {
        let Scope { function, class, is_in_loop, .. } = self.scope;
        if class.is_none() && (function.is_some() || is_in_loop) {
            return;
        }
        let Some(target) = assignment.field(Slot::Left) else { return };
        if target.kind() != Syntax::Identifier {
            return;
        }
        let (name, span) = (target.text().into(), target.span());
        let ty = assignment.field(Slot::Type).map(annotation);
        let values = std::iter::successors(assignment.field(Slot::Right), |right| {
            right.field(Slot::Right).filter(|_| right.kind() == Syntax::Assignment)
        });
        let value = self.value_body(values.last());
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

    pub(super) fn alias(&mut self, node: Node) -> Option<()> {
        let left = first_named(node.field(Slot::Left)?)?;
        let name = head_name(left)?;
        self.module.aliases.push(Alias {
            name,
            generics: parameter_names(left.named_children().nth(1)),
            owner: self.scope.class.map(|class| self.module.records[class].name.clone()),
            scope: self.scope.function.map(|function| self.module.functions[function].span),
            ty: annotation(node.field(Slot::Right)?),
        });
        Some(())
    }

    pub(super) fn import(&mut self, node: Node) {
        let source = node.field(Slot::ModuleName).map(import_path);
        if let Some(path) = source.clone().filter(|_| node.child(Syntax::Wildcard).is_some()) {
            self.module.imports.push(Import { binding: None, path });
        }
        for item in node.fields(Slot::Name) {
            let name = import_path(item.field(Slot::Name).unwrap_or(item));
            let alias = item.field(Slot::Alias).map(|alias| Name::from(alias.text()));
            let head = Name::from(name.split('.').next().unwrap_or_default());
            let path = match &source {
                Some(source) if source.ends_with('.') => source.clone() + &name,
                Some(source) => source.clone() + "." + &name,
                None if item.kind() == Syntax::AliasedImport => name,
                None => head.clone(),
            };
            self.module.imports.push(Import { binding: alias.or(Some(head)), path });
        }
    }
}

pub(super) fn parameter_nodes(function: Node) -> impl Iterator<Item = Node> {
    function.field(Slot::Parameters).into_iter().flat_map(Node::named_children).filter(|node| {
        !matches!(
            node.kind(),
            Syntax::KeywordSeparator | Syntax::PositionalSeparator | Syntax::Error
        )
    })
}

pub(super) fn parameter_name(parameter: Node) -> Node {
    let is_wrapped = parameter.field(Slot::Type).or(parameter.field(Slot::Value)).is_some();
    first_named(parameter).filter(|_| is_wrapped).unwrap_or(parameter)
}

/// `TestParser` and `Tests`, but not `Testimony`.
fn is_test_class(name: &str) -> bool {
    name.strip_prefix("Test")
        .is_some_and(|rest| rest == "s" || !rest.starts_with(char::is_lowercase))
}

fn import_path(node: Node) -> Name {
    node.text().chars().filter(|&letter| !letter.is_whitespace() && letter != '\\').collect()
}

/// The path of `a.b`, `a.b(...)` or `a.b[...]`.
fn head_name(node: Node) -> Option<Name> {
    match node.kind() {
        Syntax::Call | Syntax::Subscript | Syntax::GenericType => head_name(first_named(node)?),
        _ => dotted_name(node),
    }
}

fn type_parameters(definition: Node) -> Vec<Name> {
    parameter_names(definition.field(Slot::TypeParameters))
}

fn parameter_names(list: Option<Node>) -> Vec<Name> {
    list.into_iter()
        .flat_map(Node::named_children)
        .filter_map(|node| node.descendants().find(|part| part.kind() == Syntax::Identifier))
        .map(|name| name.text().into())
        .collect()
}
