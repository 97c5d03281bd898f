//! Where tensors end up: serializers, saved state and embedding tables.

use super::Evaluator;
use super::calls::Call;
use super::drafts::SerializationDraft;
use super::state::Slot;
use crate::Language;
use crate::analysis::Quantity;
use crate::analysis::meaning::{Basis, Meaning};
use crate::analysis::value::{Form, Value, identify};
use crate::analysis::width::Library;
use crate::ir::NodeId;
use crate::library::calls::{STATE_METHODS, Serializer};

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn serialize(&mut self, node: NodeId, serializer: Serializer, value: &Value<'a>) {
        let value = self.forced(*value);
        let refused =
            if serializer == Serializer::FromNumPy { Library::NumPy } else { Library::Torch };
        for unsigned in value.trail.unsigned.iter().filter(|unsigned| unsigned.library == refused) {
            self.drafts.serializations.push(SerializationDraft {
                span: self.body.span(node),
                serializer,
                unsigned: *unsigned,
            });
        }
        if serializer != Serializer::FromNumPy {
            self.drafts.serialized_params.extend(value.trail.parameter.map(|at| (at, serializer)));
        }
    }

    pub(super) fn call_serializer(&mut self, call: &Call<'a>, serializer: Serializer) -> Value<'a> {
        let is_off = |keyword| {
            call.keyword(keyword).is_some_and(|flag| {
                matches!(self.body.kind(flag.node), crate::ir::Kind::Bool(false))
            })
        };
        let is_on = |keyword| call.keyword(keyword).is_some() && !is_off(keyword);
        let serializer = match serializer {
            Serializer::Checkpoint if is_off("_use_new_zipfile_serialization") => {
                Serializer::LegacySave
            }
            Serializer::TorchScriptOnnx if is_on("dynamo") => return Value::unknown(),
            Serializer::ObjectCollective if is_on("weights_only") => return Value::unknown(),
            other => other,
        };
        call.operands
            .iter()
            .for_each(|operand| self.serialize(call.node, serializer, &operand.value));
        if serializer == Serializer::Pickle { self.query.bytes() } else { Value::unknown() }
    }

    pub(super) fn note_returned(&mut self, node: NodeId, function: &str, value: &Value<'a>) {
        if self.language != Language::Python {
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
            self.note_name(&tensor.value, name);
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
        if let Some(draft) = self.narrowing_of(&ids.value) {
            draft.lookup = Some(span);
            let quantity = if is_bag { Quantity::EmbeddingId } else { Quantity::TokenId };
            if draft.meaning.is_none_or(Meaning::is_guess) {
                draft.meaning = Some(Meaning::new(quantity, Basis::Source));
            }
        }
    }
}
