//! Where tensors end up: serializers, saved state and embedding tables.

use super::Evaluator;
use super::calls::{Call, Operand};
use super::notes::{Serialized, Written};
use super::state::Slot;
use crate::analysis::candidates::Sinks;
use crate::analysis::value::{Form, Unsigned, Value, identify};
use crate::domain::{Library, Measure};
use crate::ir::NodeId;
use crate::library::calls::{ONNX_BY_DYNAMO, STATE_METHODS, Serializer};
use crate::library::serializers::{ENCODERS, Format};

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn serialize(&mut self, node: NodeId, serializer: Serializer, value: &Value<'a>) {
        self.serialize_before(node, serializer, serializer.works_from(), value);
    }

    fn serialize_before(
        &mut self,
        node: NodeId,
        serializer: Serializer,
        works_from: Option<(u32, u32)>,
        value: &Value<'a>,
    ) {
        let value = self.forced(node, *value);
        let refused =
            if serializer == Serializer::FromNumPy { Library::NumPy } else { Library::Torch };
        let span = self.call.unwrap_or(self.body.span(node));
        for &unsigned in value.trail.unsigned.iter().filter(|it| it.library == Some(refused)) {
            if !self.is_callees_own(&unsigned) {
                self.notes.serializations.push(Serialized {
                    span,
                    serializer,
                    works_from,
                    unsigned,
                });
            }
        }
        if serializer == Serializer::State {
            value.sink(Sinks::STATE);
        }
    }

    /// A callee's own values are reported where it is analysed itself.
    fn is_callees_own(&self, unsigned: &Unsigned) -> bool {
        self.call.is_some()
            && self.function.is_some_and(|it| it.span.contains(unsigned.decided.span))
    }

    /// A keyword's truth, where it is written out.
    pub(super) fn flag(&self, call: &Call<'a>, keyword: &str) -> Option<bool> {
        call.keyword(keyword)?.value.range.constant().map(|it| it != 0)
    }

    pub(super) fn call_serializer(&mut self, call: &Call<'a>, serializer: Serializer) -> Value<'a> {
        let is_off = |keyword| self.flag(call, keyword) == Some(false);
        let is_on = |keyword| call.keyword(keyword).is_some() && !is_off(keyword);
        let (serializer, works_from) = match serializer {
            Serializer::Checkpoint if is_off("_use_new_zipfile_serialization") => {
                (Serializer::LegacySave, None)
            }
            Serializer::TorchScriptOnnx if is_on("dynamo") => return Value::unknown(),
            Serializer::TorchScriptOnnx if !is_off("dynamo") => (serializer, Some(ONNX_BY_DYNAMO)),
            Serializer::ObjectCollective if is_on("weights_only") => return Value::unknown(),
            other => (other, other.works_from()),
        };
        for operand in &call.operands {
            self.serialize_before(call.node, serializer, works_from, &operand.value);
        }
        if serializer == Serializer::Pickle { self.query.bytes() } else { Value::unknown() }
    }

    pub(super) fn imports_any(&self, libraries: &[&str]) -> bool {
        let mut roots = self.file.module.imports.iter().filter_map(|it| it.path.split('.').next());
        roots.any(|root| libraries.contains(&root))
    }

    /// The call writes its operands in this format.
    pub(super) fn write(&mut self, call: &Call<'a>, format: Format) {
        let is_other = !format.drivers().is_empty() && !self.imports_any(format.drivers());
        let is_taught =
            |it: &Operand| it.is_spread || it.name.is_some_and(|it| ENCODERS.contains(&it));
        if is_other || call.operands.iter().any(is_taught) {
            return;
        }
        let span = self.call.unwrap_or(self.body.span(call.node));
        for Operand { node, value, .. } in &call.operands {
            let mut all = match self.dialect.is_dynamic {
                true => value.trail.unsigned.to_vec(),
                false => self.wide_numbers(*node, *value, 4),
            };
            all.retain(|it| !self.is_callees_own(it));
            self.notes.writes.extend(all.into_iter().map(|unsigned| Written {
                span,
                format,
                unsigned,
            }));
        }
    }

    pub(super) fn note_returned(&mut self, node: NodeId, function: &str, value: &Value<'a>) {
        if !self.dialect.is_dynamic || self.call.is_some() {
            return;
        }
        if STATE_METHODS.contains(&function) {
            self.serialize(node, Serializer::State, value);
        } else if function == "__getitem__"
            && self.file.module.imports.iter().any(|import| import.path.starts_with("torch"))
        {
            // A data loader collates what its dataset returns into tensors.
            self.serialize(node, Serializer::FromNumPy, value);
        }
    }

    /// `self.register_buffer("name", tensor)` and its kin.
    pub(super) fn register_state(&mut self, call: &Call<'a>) {
        let (Some(owner), Some(name), Some(tensor)) = (
            call.positional(0),
            call.argument(1, "name"),
            call.argument(2, "default").or(call.keyword("tensor")),
        ) else {
            return;
        };
        if call.keyword("persistent").is_none() {
            self.serialize(call.node, Serializer::State, &tensor.value);
        }
        if let (Form::Record(record, _), Form::Text(name)) = (owner.value.form, name.value.form) {
            tensor.value.christen(name);
            self.note_field(record, name, tensor.value);
            self.state.set(Slot::Member(identify((owner.value.identity, name))), None);
        }
    }

    /// Ids that are looked up by bags, with offsets, are sparse features rather than tokens.
    pub(super) fn note_lookup(&mut self, call: &Call<'a>) {
        let is_bag = call.keyword("offsets").is_some() || call.name.ends_with("bag");
        let ids = call.keyword("indices").or(call.keyword("input")).or(call.keyword("ids"));
        let Some(ids) = ids.or(call.positional(usize::from(call.is_method))) else { return };
        let span = self.body.span(call.node);
        let ids_of = if is_bag { Measure::EmbeddingId } else { Measure::TokenId };
        for track in ids.value.tracks().filter(|track| track.salt == self.salt) {
            track.note(|uses| uses.lookup = Some((span, ids_of)));
        }
    }
}
