//! Unsigned values, and the serializers and formats that refuse them.

use rustc_hash::FxHashSet;

use crate::analysis::Facts;
use crate::analysis::eval::{Analysis, Written};
use crate::analysis::resolve::Definition;
use crate::analysis::sites::{Objection, Rejection, Serialization};
use crate::analysis::value::{Content, Form, Unsigned};
use crate::domain::{Library, Width};
use crate::ir::{Kind, NodeId};
use crate::library::serializers::{ADAPTERS, Format};
use crate::library::words::mentions;
use crate::report::Place;

impl<'a> Facts<'a> {
    /// What torch's own serializers and collectives refuse.
    pub fn serializations(&self) -> Vec<Serialization> {
        let mut noted: Vec<_> =
            self.functions.iter().flat_map(|it| &it.notes.serializations).collect();
        noted.sort_by_key(|it| it.works_from.is_some());
        let (mut sites, mut reported) = (Vec::<Serialization>::new(), FxHashSet::default());
        for it in noted {
            let (unsigned, oldest) = (it.unsigned, self.query.assumptions.oldest_torch);
            let is_supported =
                it.works_from.zip(oldest).is_some_and(|(mended, oldest)| oldest >= mended);
            if is_supported || !reported.insert(unsigned.decided.file.place(unsigned.decided.span))
            {
                continue;
            }
            let tensor = self.tensor_storage(unsigned.width, unsigned.library, unsigned.decided);
            match sites.last_mut().filter(|site| site.sink == it.span) {
                Some(site) => site.tensors.push(tensor),
                None => sites.push(Serialization {
                    sink: it.span,
                    serializer: it.serializer,
                    tensors: vec![tensor],
                    needs_older_torch: it.works_from.is_some() && oldest.is_none(),
                }),
            }
        }
        sites
    }

    /// What other formats refuse, one for each call.
    pub fn rejections(&self) -> Vec<Rejection> {
        let mut sites = Vec::<Rejection>::new();
        for function in &self.functions {
            for written @ Written { span, format, unsigned } in &function.notes.writes {
                let is_own = |it: &Unsigned| std::ptr::eq(it.decided, unsigned.decided);
                let Some((objection, is_sure)) = objection(written) else { continue };
                let is_inspected = function.notes.inspected.iter().any(is_own);
                if is_inspected && objection != Objection::OldRelease {
                    continue;
                }
                let is_adapted = || ADAPTERS.iter().any(|it| self.query.text.contains(it));
                sites.push(Rejection {
                    span: *span,
                    format: format.name(),
                    objection,
                    storage: self.tensor_storage(
                        unsigned.width,
                        unsigned.library,
                        unsigned.decided,
                    ),
                    is_doubtful: !is_sure || is_adapted(),
                });
            }
            sites.extend(self.lookup_without_unsigned(function));
        }
        sites.sort_by_key(|it| (it.span, it.is_doubtful, it.objection));
        sites.dedup_by_key(|it| it.span);
        sites
    }

    /// A function that saves tensors looks their dtype up in a table without the unsigned ones.
    fn lookup_without_unsigned(&self, function: &Analysis<'a>) -> Option<Rejection> {
        let item = function.function.item;
        let mut names =
            item.params.iter().map(|it| &it.name).chain([&item.name]).chain(&item.owner);
        if !self.query.dialect.is_dynamic
            || !names.any(|it| {
                mentions(it, "save saver state checkpoint ckpt serialize serializer shard shards")
            })
        {
            return None;
        }
        let (span, table) = function.body.nodes().find_map(|(_, node)| {
            let Kind::Index { base, index } = node.kind else { return None };
            let key = function.value(index);
            let is_any_dtype = matches!(key.form, Form::Dtype) && key.width.is_none();
            Some((node.span, is_any_dtype.then(|| self.signed_table(function, base))??))
        })?;
        let mut storage = self.storage(Width::U32, Some(Library::Torch), None);
        storage.decided = Some((table, "the table is here".into()));
        // The table may be filled in further where torch has these dtypes.
        let is_completed =
            ["uint16", "uint32", "uint64"].iter().any(|it| self.query.text.contains(it));
        let objection = Objection::MissingFromTable;
        (!is_completed).then_some(Rejection {
            span,
            format: "",
            objection,
            storage,
            is_doubtful: true,
        })
    }

    /// The place of a dict whose keys are all of torch's integer dtypes but the wide unsigned ones.
    fn signed_table(&self, function: &Analysis<'a>, table: NodeId) -> Option<Place> {
        let checked = self.query.resolver.checked;
        let (file, body, dict) =
            match function.value(table).definition.filter(|it| it.index() < function.body.len()) {
                Some(local) if local.index() < function.body.len() => {
                    (checked, function.body, local)
                }
                _ => match self.query.resolver.lookup(checked, function.body.kind(table).path()?) {
                    [Definition::Constant(it)] => {
                        it.file.value_of(it.item).map(|body| (it.file, body, body.root()))?
                    }
                    _ => return None,
                },
            };
        let Kind::Dict(entries) = body.kind(dict) else { return None };
        let has = |dtype| {
            entries.iter().filter_map(|(key, _)| *key).any(|key| match body.kind(key) {
                Kind::Field { base, name, .. } => {
                    name == dtype && body.kind(*base).path() == Some("torch")
                }
                _ => false,
            })
        };
        (has("uint8") && has("int16") && !has("uint16") && !has("uint32"))
            .then(|| file.place(body.span(dict)))
    }
}

/// Why the format refuses the value, and whether that is sure.
fn objection(Written { format, unsigned, .. }: &Written) -> Option<(Objection, bool)> {
    let (is_tensor, name) = (unsigned.library == Some(Library::Torch), unsigned.decided.name);
    // Some writers of TOML pass any integer on, to the readers that keep to its limit.
    let is_strict = *format != Format::Toml;
    match unsigned.content {
        Content::Array if is_tensor => {
            (*format == Format::Safetensors).then_some((Objection::OldRelease, false))
        }
        Content::Array if format.takes_only_builtins() => Some((Objection::NoBuiltin, true)),
        Content::Array if *format == Format::Orc => Some((Objection::UnsignedType, true)),
        Content::FullRange if format.is_signed() => Some((Objection::SignBit, is_strict)),
        Content::Wide
            if format.is_signed() && !mentions(name, "num count len size bytes bits index") =>
        {
            let is_hash = mentions(name, "hash hashes fingerprint fingerprints checksum digest");
            (is_hash || mentions(name, "seed"))
                .then_some((Objection::SignBit, is_hash && is_strict))
        }
        _ => None,
    }
}
