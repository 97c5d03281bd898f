//! Types, qualified names and declarators.

use super::disguise::HIDDEN;
use super::grammar::{Node, Slot, Syntax};
use super::{Lowerer, literals};
use crate::ir::{Kind, Name, Pattern, Type, TypeKind};

/// What one declarator of a declaration declares.
pub(super) struct Declared<'t> {
    pub name: Option<Node<'t>>,
    /// For a function, what it returns.
    pub ty: Type,
    pub value: Option<Node<'t>>,
    /// The declarator with the parameters, when a function is declared.
    pub function: Option<Node<'t>>,
    /// Of the variable or what it refers to, not of what it points to.
    pub is_const: bool,
    pub is_reference: bool,
}

fn has_qualifier(holder: Node, word: &str) -> bool {
    holder.children().any(|child| child.kind() == Syntax::Qualifier && child.text() == word)
}

/// The one spelling of a type made of C's keywords.
fn keyword_type(source: &str) -> &str {
    let has = |keyword: &str| source.split_whitespace().any(|word| word == keyword);
    let (signed, unsigned) = match () {
        () if has("double") => return "double",
        () if has("char") => ("char", "unsigned char"),
        () if has("short") => ("short", "unsigned short"),
        () if has("long") => ("long", "unsigned long"),
        () if has("__int128") => ("__int128", "unsigned __int128"),
        () => ("int", "unsigned int"),
    };
    if has("unsigned") { unsigned } else { signed }
}

/// `None` for `auto` and for what has no form.
pub(super) fn known(ty: Type) -> Option<Type> {
    (ty.kind != TypeKind::Unknown).then_some(ty)
}

impl Lowerer<'_> {
    /// A name with `.` between its segments, and the type arguments of all of them.
    pub(super) fn path(&self, node: Node) -> (Name, Vec<Type>) {
        let mut path = Default::default();
        self.extend_path(node, &mut path);
        path
    }

    fn extend_path(&self, node: Node, path: &mut (Name, Vec<Type>)) {
        match node.kind() {
            Syntax::QualifiedName
            | Syntax::NestedNamespace
            | Syntax::DependentName
            | Syntax::DependentType => {
                node.named_children().for_each(|part| self.extend_path(part, path));
            }
            Syntax::TemplateType | Syntax::TemplateFunction | Syntax::TemplateMethod => {
                node.fields(Slot::Name).for_each(|name| self.extend_path(name, path));
                let arguments = node.fields(Slot::Arguments).flat_map(Node::named_children);
                path.1.extend(arguments.map(|argument| self.ty(argument)));
            }
            Syntax::Error => {}
            _ => {
                if !path.0.is_empty() {
                    path.0.push('.');
                }
                path.0.push_str(self.source(node));
            }
        }
    }

    /// A type specifier or a whole type. A template's value argument is unknown, unless a number.
    pub(super) fn ty(&self, node: Node) -> Type {
        let span = self.span(node);
        let kind = match node.kind() {
            Syntax::TypeName | Syntax::Identifier if node.text().starts_with(HIDDEN) => {
                TypeKind::Unknown
            }
            Syntax::TypeDescriptor => return self.declared(node, node.field(Slot::Declarator)).ty,
            Syntax::Number => match literals::number(self.source(node)) {
                Some(Kind::Int { value, .. }) => return Type::number(value, span),
                _ => TypeKind::Unknown,
            },
            Syntax::SizedType => return Type::named(keyword_type(self.source(node)), span),
            Syntax::Struct | Syntax::Class | Syntax::Union | Syntax::Enum => {
                node.field(Slot::Name).map_or(TypeKind::Unknown, |name| self.ty(name).kind)
            }
            Syntax::TypeName if matches!(self.source(node), "unsigned" | "signed") => {
                return Type::named(keyword_type(self.source(node)), span);
            }
            Syntax::PrimitiveType
            | Syntax::TypeName
            | Syntax::Identifier
            | Syntax::QualifiedName
            | Syntax::TemplateType
            | Syntax::TemplateFunction
            | Syntax::DependentType => {
                let (name, args) = self.path(node);
                TypeKind::Named { name, args }
            }
            _ => TypeKind::Unknown,
        };
        Type { kind, span }
    }

    fn with_qualifiers_of(&self, holder: Node, ty: Type) -> Type {
        if has_qualifier(holder, "volatile") {
            return Type { span: ty.span, kind: TypeKind::Volatile(Box::new(ty)) };
        }
        ty
    }

    /// Applies a declarator to the type specifier of its declaration.
    pub(super) fn declared<'t>(
        &self,
        declaration: Node<'t>,
        declarator: Option<Node<'t>>,
    ) -> Declared<'t> {
        let unknown = Type { kind: TypeKind::Unknown, span: self.span(declaration) };
        let ty = declaration
            .field(Slot::Type)
            .map_or(unknown, |specifier| self.with_qualifiers_of(specifier, self.ty(specifier)));
        let ty = self.with_qualifiers_of(declaration, ty);
        let is_constexpr = has_qualifier(declaration, "constexpr");
        let mut holders = declaration.fields(Slot::Type).chain([declaration]);
        let is_const = is_constexpr || holders.any(|holder| has_qualifier(holder, "const"));
        let mut found =
            Declared { name: None, ty, value: None, function: None, is_const, is_reference: false };
        let mut next = declarator;
        while let Some(node) = next {
            next = node.field(Slot::Declarator);
            let span = found.ty.span;
            match node.kind() {
                Syntax::InitDeclarator => found.value = node.field(Slot::Value),
                Syntax::FunctionDeclarator | Syntax::AbstractFunction => {
                    found.function = Some(node)
                }
                Syntax::PointerDeclarator
                | Syntax::PointerTypeDeclarator
                | Syntax::AbstractPointer => {
                    let is_to_function = found.function.take().is_some();
                    let kind = if is_to_function {
                        TypeKind::Unknown
                    } else {
                        TypeKind::Pointer(Box::new(found.ty))
                    };
                    found.ty = self.with_qualifiers_of(node, Type { kind, span });
                    found.is_const = is_constexpr || has_qualifier(node, "const");
                }
                Syntax::ArrayDeclarator | Syntax::AbstractArray => {
                    found.ty = Type { kind: TypeKind::Sequence(Box::new(found.ty)), span };
                }
                Syntax::ReferenceDeclarator | Syntax::AbstractReference => {
                    found.is_reference = true;
                    next = node.named_children().last();
                }
                Syntax::ParenthesizedDeclarator | Syntax::VariadicDeclarator => {
                    next = node.named_children().last()
                }
                Syntax::OperatorCast => found.name = Some(node),
                _ => found.name = Some(node).filter(|name| !name.text().is_empty()),
            }
        }
        found
    }

    pub(super) fn pattern(&self, name: Option<Node>) -> Pattern {
        match name {
            Some(list) if list.kind() == Syntax::Bindings => {
                Pattern::Tuple(list.named_children().map(|name| self.pattern(Some(name))).collect())
            }
            Some(name) => Pattern::Bind { name: self.source(name).into(), span: self.span(name) },
            None => Pattern::Wildcard,
        }
    }
}
