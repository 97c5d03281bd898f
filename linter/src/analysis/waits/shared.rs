//! Whether a plain-looking C++ read is of a volatile or atomic object.

use super::{Frame, Walker};
use crate::Language;
use crate::analysis::resolve::Definition;
use crate::ir::{BinaryOp, Kind, NodeId, Type, TypeKind, UnaryOp};
use crate::library::words::{last_segment, mentions};

impl<'a> Walker<'a, '_> {
    pub(super) fn is_shared(&self, frame: Frame<'a>, node: NodeId) -> bool {
        frame.language() == Language::Cpp
            && self.declared_type(frame, node).is_some_and(|ty| match &ty.kind {
                TypeKind::Volatile(_) => true,
                TypeKind::Named { name, .. } => mentions(last_segment(name), "atomic"),
                _ => false,
            })
    }

    fn declared_type(&self, frame: Frame<'a>, node: NodeId) -> Option<&'a Type> {
        match frame.body.kind(node) {
            Kind::Cast { ty, .. } => Some(ty),
            Kind::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, .. } => self
                .declared_type(frame, *left)
                .filter(|ty| matches!(ty.kind, TypeKind::Pointer(_))),
            Kind::Index { base, .. } | Kind::Unary { op: UnaryOp::Deref, operand: base } => {
                pointee(self.declared_type(frame, *base)?)
            }
            Kind::Field { base, name, .. } => {
                let is_own =
                    matches!(frame.body.kind(*base), Kind::Path { name, .. } if name == "self");
                let holder =
                    || self.declared_type(frame, *base).map(|ty| pointee(ty).unwrap_or(ty))?.name();
                self.field_type(frame, if is_own { frame.owner() } else { holder()? }, name)
            }
            Kind::Path { name, .. } => {
                if let Some((ty, value)) = frame.local(name, node) {
                    return ty.or_else(|| {
                        self.declared_type(frame, value?).filter(|ty| pointee(ty).is_some())
                    });
                }
                match frame.parameter(name) {
                    Some(param) => param.ty.as_ref(),
                    None => self
                        .field_type(frame, frame.owner(), name)
                        .or_else(|| self.global_type(frame, name)),
                }
            }
            _ => None,
        }
    }

    fn field_type(&self, frame: Frame<'a>, record: &'a str, field: &str) -> Option<&'a Type> {
        let record = self
            .context
            .resolver
            .record(frame.file, Some(record).filter(|name| !name.is_empty())?)?;
        self.context.resolver.field(record, field)?.1.ty.as_ref()
    }

    fn global_type(&self, frame: Frame<'a>, name: &'a str) -> Option<&'a Type> {
        self.context.resolver.lookup(frame.file, name).iter().find_map(
            |definition| match definition {
                Definition::Constant(global) => global.item.ty.as_ref(),
                _ => None,
            },
        )
    }
}

/// Whether a place is in a block's shared memory, which nothing outside the block can write.
pub(super) fn is_in_block_memory(frame: Frame, node: NodeId) -> bool {
    frame.body.any(node, &mut |part| {
        let Some(name) = frame.body.kind(part).path() else { return false };
        mentions(name, "smem")
            || matches!(
                frame.declaration(name, part),
                Some(Kind::Let { is_shared_memory: true, .. })
            )
    })
}

/// What a pointer, a smart pointer, an array or a vector holds.
fn pointee(ty: &Type) -> Option<&Type> {
    match &ty.kind {
        TypeKind::Pointer(inner) | TypeKind::Sequence(inner) => Some(inner),
        TypeKind::Named { name, args } if mentions(last_segment(name), "ptr array vector") => {
            args.first()
        }
        _ => None,
    }
}
