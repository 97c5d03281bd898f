//! Unsigned arrays, hashes and seeds, from where they are made to where they are written.

use super::Evaluator;
use super::calls::{Call, Operand};
use crate::analysis::sites::WrapKind;
use crate::analysis::value::{Content, Decision, Form, Unsigned, Value};
use crate::domain::{Library, Range, Width};
use crate::ir::{BinaryOp, Kind, NodeId};
use crate::library::serializers::{self, Effect};

const SIGN_BIT: i128 = 1 << 63;

impl Value<'_> {
    pub(super) fn is_full_range(&self) -> bool {
        self.trail.unsigned.iter().any(|it| it.content == Content::FullRange)
    }
}

impl<'a> Evaluator<'_, 'a> {
    fn only(&self, value: &Value<'a>, keeps: impl Fn(&Unsigned) -> bool) -> Vec<Unsigned<'a>> {
        value.trail.unsigned.iter().copied().filter(|it| keeps(it)).collect()
    }

    fn carrying(&self, mut value: Value<'a>, unsigned: &[Unsigned<'a>]) -> Value<'a> {
        value.trail.unsigned = self.query.alloc_all(unsigned);
        value
    }

    /// The value with a content that it gets at `node`.
    fn marked(&self, node: NodeId, value: Value<'a>, content: Content) -> Value<'a> {
        let made = self.written_dtype(self.body.span(node), None).map(|decided| Unsigned {
            width: Width::U64,
            library: None,
            decided,
            content,
            key: "",
        });
        self.carrying(value, &[value.trail.unsigned, made.as_slice()].concat())
    }

    /// What a number or an array is, now that it has its type.
    pub(super) fn unsigned_tensor(&self, value: &Value<'a>) -> &'a [Unsigned<'a>] {
        let Value { width, library, decided, .. } = *value;
        let mut all = self.only(value, |it| match it.content {
            Content::FullRange => width.is_none_or(|width| width.max() > SIGN_BIT),
            content => content == Content::Chosen && width.is_none(),
        });
        if let (Some(width @ Width::Unsigned(16..)), Some(decided)) = (width, decided)
            && matches!(library, Some(Library::Torch | Library::NumPy | Library::Arrow))
        {
            all.push(Unsigned { width, library, decided, content: Content::Array, key: "" });
        }
        self.query.alloc_all(&all)
    }

    /// The same for the result of an operator.
    pub(super) fn unsigned_result(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        [left, right]: [Value<'a>; 2],
        result: &Value<'a>,
    ) -> &'a [Unsigned<'a>] {
        let mut result = *result;
        for (one, other) in [(left, right), (right, left)] {
            let is_unsigned = one.library.is_some() && one.width.is_some_and(Width::is_unsigned);
            match (op, other.range.constant()) {
                (BinaryOp::Mul, Some(..0)) if is_unsigned && other.is_plain() => {
                    self.note_wrap(node, WrapKind::Negation, one, [one, other]);
                }
                (BinaryOp::Sub, _) => self.note_sign_handling(&one, &other),
                (BinaryOp::BitXor, _) => result = self.query.holding(result, &one),
                _ => {}
            }
        }
        // Python's ints are cut to 64 bits only where they had more.
        let is_cut = matches!(op, BinaryOp::BitAnd | BinaryOp::Rem)
            && self.dialect.is_dynamic
            && right.is_constant()
            && result.range.high == Width::U64.max();
        self.unsigned_tensor(&if is_cut {
            self.marked(node, result, Content::FullRange)
        } else {
            result
        })
    }

    /// Code that holds a number against 2^63 or 2^64 knows of its sign bit.
    pub(super) fn note_sign_handling(&mut self, number: &Value<'a>, other: &Value<'a>) {
        if other.range.constant().is_some_and(|it| it >= SIGN_BIT - 1) {
            self.notes.inspected.extend(number.trail.unsigned);
        }
    }

    /// A container with `held` under a key, in place of what it had there. The key may be unknown.
    pub(super) fn keyed(&self, container: Value<'a>, key: &'a str, held: &Value<'a>) -> Value<'a> {
        let rest = self.only(&container, |it| key.is_empty() || it.key != key);
        let added: Vec<_> = held.trail.unsigned.iter().map(|it| Unsigned { key, ..*it }).collect();
        self.query.holding(self.carrying(container, &rest), &self.carrying(*held, &added))
    }

    /// An element of a container, without what that holds under other keys.
    pub(super) fn at_key(&self, element: Value<'a>, key: &str) -> Value<'a> {
        let own = self.only(&element, |it| it.key.is_empty() || it.key == key);
        self.carrying(
            element,
            &own.iter().map(|it| Unsigned { key: "", ..*it }).collect::<Vec<_>>(),
        )
    }

    /// A loop over a pandas column gives Python ints, and a column cannot be told from an array.
    pub(super) fn handed_out(&self, items: &Value<'a>, element: Value<'a>) -> Value<'a> {
        let is_array = items.library == Some(Library::NumPy) && !items.trail.unsigned.is_empty();
        match is_array && self.imports_any(&["pandas"]) {
            true => self.carrying(element, &self.only(&element, |it| it.content != Content::Array)),
            false => element,
        }
    }

    /// A dict of NumPy's dtypes, from which any may be picked.
    pub(super) fn table_of_dtypes(
        &self,
        entries: &[(Option<NodeId>, NodeId)],
    ) -> Option<Value<'a>> {
        let dtypes = entries.iter().map(|(_, value)| self.value(*value));
        let dtypes = dtypes.map(|it| matches!(it.form, Form::Dtype).then_some(it));
        let chosen: Vec<_> = (dtypes.collect::<Option<Vec<_>>>()?.iter())
            .flat_map(|dtype| self.unsigned_tensor(dtype))
            .filter(|it| it.library == Some(Library::NumPy))
            .map(|it| Unsigned { content: Content::Chosen, ..*it })
            .collect();
        let dtype = self.query.alloc(self.carrying(Value::of(Form::Dtype), &chosen));
        (!chosen.is_empty())
            .then(|| Value::of(Form::Map(self.query.alloc(Value::unknown()), dtype)))
    }

    /// The result of a call, with what the call has made of unsigned values.
    pub(super) fn follow_unsigned(&mut self, call: &Call<'a>, result: Value<'a>) -> Value<'a> {
        let (language, first) = (self.query.language, call.value(0));
        let effect = match call.target.form {
            _ if call.is_method && matches!(first.form, Form::Symbol("int")) => {
                serializers::effect(language, false, self.query.resolver.join("int", call.name))
            }
            _ if call.is_method => serializers::effect(language, true, call.name),
            // What looks like a module's function may be the method of an imported object.
            Form::Symbol(path) => serializers::effect(language, false, path).or_else(|| {
                serializers::effect(language, true, call.name)
                    .filter(|it| path.contains('.') && matches!(it, Effect::Writes(_)))
            }),
            _ => serializers::effect(
                language,
                false,
                self.query.resolver.expand(self.file, call.path),
            ),
        };
        let Some(effect) = effect else { return result };
        let own = call.positional(usize::from(call.is_method));
        let number =
            if self.dialect.is_dynamic { Value::plain() } else { Value::number(Width::U64) };
        let number = Value { name: result.name, ..number };
        let full = |this: &Self, value| this.marked(call.node, value, Content::FullRange);
        let array = |this: &Self, width, decided| {
            let array = Value { library: Some(Library::NumPy), decided, ..Value::number(width) };
            this.carrying(array, this.unsigned_tensor(&array))
        };
        match effect {
            Effect::Writes(format) => {
                self.write(call, format);
                result
            }
            Effect::Hashes => full(self, number),
            Effect::HashesRows => full(
                self,
                array(self, Width::U64, self.written_dtype(self.body.span(call.node), None)),
            ),
            Effect::DrawsBits if first.range.low >= 64 => full(self, number),
            Effect::DrawsAny => match call.generics.first().map(|ty| ty.name()) {
                Some(Some("u64")) => full(self, number),
                None => full(self, result),
                Some(_) => result,
            },
            Effect::Draws => {
                let dtype = call
                    .operands
                    .iter()
                    .map(|it| it.value)
                    .find(|it| matches!(it.form, Form::Dtype));
                let drawn = match dtype.map(|it| (it.width, it.decided)) {
                    Some((Some(width @ Width::Unsigned(16..)), decided)) => {
                        array(self, width, decided)
                    }
                    _ => result,
                };
                let is_full = call.operands.iter().any(|it| it.value.range.low > SIGN_BIT)
                    || (call.name == "generate_state" && drawn.width == Some(Width::U64));
                if is_full { full(self, drawn) } else { drawn }
            }
            Effect::Digests(usual) => {
                let asked = call.keyword("digest_size").or(own.filter(|_| usual == 0));
                let bytes = asked.map_or(usual.into(), |it| it.value.range.low.clamp(0, 16));
                self.marked(call.node, result, Content::RandomBytes(bytes as u8))
            }
            Effect::Digest => self.query.holding(result, &first),
            Effect::Finish if self.random_bytes(call.positional(0), 1) >= 8 => full(self, number),
            Effect::FromBytes
                if call.keyword("signed").is_none() || self.flag(call, "signed") == Some(false) =>
            {
                if self.random_bytes(own, 1) >= 8 {
                    full(self, number)
                } else {
                    result
                }
            }
            Effect::Decodes
                if call.operands.iter().any(|it| self.random_bytes(Some(*it), 1) >= 8) =>
            {
                let each = |it: Value<'a>| {
                    if it.range == Width::U64.range() { full(self, it) } else { it }
                };
                let Form::Tuple(parts) = result.form else { return each(result) };
                let parts: Vec<_> = parts.iter().copied().map(each).collect();
                Value::of(Form::Tuple(self.query.alloc_all(&parts)))
            }
            Effect::Unboxes if call.value(1).range == Range::exactly(16) => {
                if self.random_bytes(own, 2) >= 8 { full(self, result) } else { result }
            }
            Effect::Unboxes => {
                // What is taken out of a container to be converted may well be put back.
                if first.core().width.is_none() {
                    self.notes
                        .inspected
                        .extend(self.only(&first, |it| it.content == Content::Array));
                }
                let kept = self
                    .carrying(result, &self.only(&first, |it| it.content == Content::FullRange));
                let wide = self.wide_numbers(call.node, first, 1);
                self.query.holding(kept, &self.carrying(first, &wide))
            }
            Effect::Holds if !self.dialect.is_dynamic => {
                let parts: Vec<_> = call.operands.iter().map(|it| it.value).collect();
                Value::of(Form::Tuple(self.query.alloc_all(&parts)))
            }
            Effect::Holds => {
                call.operands.iter().fold(result, |all, it| self.query.holding(all, &it.value))
            }
            Effect::Iterates => self.handed_out(&first, result),
            Effect::Inspects => {
                self.notes.inspected.extend(self.only(&first, |it| it.content == Content::Array));
                result
            }
            Effect::DrawsBits | Effect::Finish | Effect::FromBytes | Effect::Decodes => result,
        }
    }

    /// How many random bytes an operand is known to have, where each takes so many of its places.
    fn random_bytes(&self, operand: Option<Operand<'a>>, places: i128) -> i128 {
        let Some(Operand { node, value, .. }) = operand else { return 0 };
        let all = value.trail.unsigned.iter().find_map(|it| match it.content {
            Content::RandomBytes(count) => Some(i128::from(count) * places),
            _ => None,
        });
        let Some(all) = all else { return 0 };
        let Kind::Index { index, .. } = self.body.kind(self.definition(&value).unwrap_or(node))
        else {
            return if value.trail.is_slice { 0 } else { all / places };
        };
        let Kind::Range { start, end, .. } = *self.body.kind(*index) else { return 0 };
        let at = |bound: Option<NodeId>, unwritten| {
            let at = bound.map_or(Some(unwritten), |bound| self.value(bound).range.constant())?;
            Some(if at < 0 { all.saturating_add(at).max(0) } else { at })
        };
        at(end, all).zip(at(start, 0)).map_or(0, |(end, start)| (end - start).min(all) / places)
    }

    /// The unsigned 64-bit numbers that a value is or holds, by their types.
    pub(super) fn wide_numbers(
        &self,
        node: NodeId,
        value: Value<'a>,
        depth: u8,
    ) -> Vec<Unsigned<'a>> {
        let Some(depth) = depth.checked_sub(1) else { return Vec::new() };
        let within = |part: &Value<'a>| self.wide_numbers(node, *part, depth);
        match value.form {
            Form::Tuple(parts) => parts.iter().flat_map(within).collect(),
            Form::Record(record, arguments) => {
                let field = |it: &'a crate::ir::Field| {
                    let own = self.at_key(value, &it.name).trail.unsigned;
                    let member = self.carrying(self.member(record, arguments, &it.name), own);
                    within(&Value { name: &it.name, ..member })
                };
                // A record that is made in sight shows what its numbers are.
                let is_given = |it: &Unsigned| {
                    it.content != Content::Wide || value.trail.is_parameter || value.name == "self"
                };
                record.item.fields.iter().take(32).flat_map(field).filter(is_given).collect()
            }
            _ if let Some(inner) = value.inner() => {
                within(&self.query.holding(Value { name: value.name, ..*inner }, &value))
            }
            _ if value.width != Some(Width::U64) || value.range.high < SIGN_BIT => Vec::new(),
            _ if value.is_full_range() => self.only(&value, |it| it.content == Content::FullRange),
            _ => {
                let decided = value.decided.or(self.written_dtype(self.body.span(node), None));
                let wide = |decided| Unsigned {
                    width: Width::U64,
                    library: None,
                    decided: self.query.alloc(Decision { name: value.name, ..decided }),
                    content: Content::Wide,
                    key: "",
                };
                decided.copied().map(wide).into_iter().collect()
            }
        }
    }
}
