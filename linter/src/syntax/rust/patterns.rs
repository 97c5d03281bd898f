//! Patterns.

use syn::Pat;

use super::{Lowered, Lowering, member_name, name, path_name, position_name};
use crate::ir::{BinaryOp, Kind, NodeId, Pattern, Type};

impl Lowering<'_> {
    /// Splits `pattern: Type`.
    pub(super) fn typed_pattern(&mut self, pattern: &Pat) -> Lowered<(Pattern, Option<Type>)> {
        match pattern {
            Pat::Type(typed) => Ok((self.pattern(&typed.pat)?, Some(self.ty(&typed.ty)?))),
            _ => Ok((self.pattern(pattern)?, None)),
        }
    }

    pub(super) fn pattern(&mut self, pattern: &Pat) -> Lowered<Pattern> {
        self.nested(|this| this.unnested_pattern(pattern))
    }

    fn unnested_pattern(&mut self, pattern: &Pat) -> Lowered<Pattern> {
        Ok(match pattern {
            Pat::Ident(binding) => self.binding(binding)?,
            Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. })
            | Pat::Guard(syn::PatGuard { pat, .. })
            | Pat::Type(syn::PatType { pat, .. }) => self.pattern(pat)?,
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. }) => {
                Pattern::Tuple(self.patterns(elems)?)
            }
            Pat::Or(either) => Pattern::Either(self.patterns(&either.cases)?),
            Pat::Path(path) => Pattern::Variant { name: path_name(&path.path), fields: Vec::new() },
            Pat::TupleStruct(variant) => {
                let fields = (0..).map(position_name).zip(self.patterns(&variant.elems)?).collect();
                Pattern::Variant { name: path_name(&variant.path), fields }
            }
            Pat::Struct(record) => {
                let fields = record.fields.iter();
                let fields =
                    fields.map(|field| Ok((member_name(&field.member), self.pattern(&field.pat)?)));
                let fields = fields.collect::<Lowered<_>>()?;
                Pattern::Variant { name: path_name(&record.path), fields }
            }
            Pat::Lit(literal) => {
                let value = Some(self.literal(&literal.lit));
                Pattern::Range { low: value, high: value, binding: None }
            }
            Pat::Range(range) => {
                let low = self.optional(range.start.as_deref())?;
                let mut high = self.optional(range.end.as_deref())?;
                if let syn::RangeLimits::HalfOpen(_) = range.limits {
                    high = high.map(|end| self.predecessor(end));
                }
                Pattern::Range { low, high, binding: None }
            }
            _ => Pattern::Wildcard,
        })
    }

    fn patterns<'p>(&mut self, all: impl IntoIterator<Item = &'p Pat>) -> Lowered<Vec<Pattern>> {
        all.into_iter().map(|pattern| self.pattern(pattern)).collect()
    }

    fn binding(&mut self, binding: &syn::PatIdent) -> Lowered<Pattern> {
        let (name, span) = (name(&binding.ident), self.span(binding.ident.span()));
        let inner = binding.subpat.as_ref().map(|(_, inner)| self.pattern(inner)).transpose()?;
        Ok(match inner {
            Some(Pattern::Range { low, high, .. }) => {
                Pattern::Range { low, high, binding: Some((name, span)) }
            }
            // Only naming conventions tell `None` or a constant from a new variable.
            None if name.starts_with(char::is_uppercase) && binding.mutability.is_none() => {
                Pattern::Variant { name, fields: Vec::new() }
            }
            _ => Pattern::Bind { name, span },
        })
    }

    fn predecessor(&mut self, value: NodeId) -> NodeId {
        let span = self.body.span(value);
        let one = self.push(Kind::Int { value: 1, suffix: None }, span);
        self.push(Kind::Binary { op: BinaryOp::Sub, left: value, right: one }, span)
    }
}
