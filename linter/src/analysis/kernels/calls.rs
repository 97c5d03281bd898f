//! Intrinsics, helpers and macros.

use super::size::Size;
use super::value::{Bits, Form, Source, Term, Value};
use super::walk::Walk;
use crate::analysis::resolve::{Definition, Found};
use crate::analysis::width::Width;
use crate::ir::{Arg, Function, Kind, NodeId, Param, Type};
use crate::library::kernels::{self, Axis, Builtin, Intrinsic};
use crate::library::words::last_segment;
use crate::{Language, Span};

#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub name: Option<&'a str>,
    pub value: Value<'a>,
}

/// The argument for the parameter at a position.
pub(super) fn argument_for<'a>(
    args: &[Argument<'a>],
    position: usize,
    name: &str,
) -> Option<Argument<'a>> {
    let by_position = args.get(position).filter(|arg| arg.name.is_none());
    by_position.or_else(|| args.iter().find(|arg| arg.name == Some(name))).copied()
}

impl<'a> Walk<'a, '_> {
    /// Positions are lost after a spread, so only keywords are kept from there on.
    pub fn arguments(&mut self, args: &'a [Arg]) -> Vec<Argument<'a>> {
        let mut has_spread = false;
        let mut known = Vec::new();
        for arg in args {
            let value = self.eval(arg.value);
            has_spread |= arg.is_spread;
            if !has_spread || arg.name.is_some() {
                known.push(Argument { name: arg.name.as_deref(), value });
            }
        }
        known
    }

    pub fn call(&mut self, callee: NodeId, args: &'a [Arg], id: NodeId) -> Value<'a> {
        if self.is_host && self.launch_by_call(callee, args, id) {
            return Value::unknown();
        }
        let (path, receiver) = match self.frame.body.kind(callee) {
            Kind::Path { name, .. } => (name.as_str(), None),
            Kind::Field { base, name, .. } => match self.eval(*base) {
                Value { form: Form::Symbol(module), .. } if self.is_module(module) => {
                    (self.resolver.join(module, name), None)
                }
                value => (name.as_str(), Some(Argument { name: None, value })),
            },
            _ => ("", Some(Argument { name: None, value: self.eval(callee) })),
        };
        let name = last_segment(self.resolver.expand(self.frame.file, path));
        let mut values: Vec<_> = receiver.into_iter().collect();
        values.extend(self.arguments(args));
        if self.is_host {
            self.checks_size |= kernels::is_32_bit_limit(name);
            if let Some(first) = args.first().filter(|_| kernels::is_assertion(name)) {
                self.assume(first.value, true);
            }
        }
        for arg in &values {
            // Triton wants the offsets of block pointers and descriptors in int32.
            if let Form::Tuple(items) = arg.value.form {
                items.iter().for_each(|item| self.pin(item.suspects));
            }
        }
        let first = values.first().map(|first| first.value);
        if let Some(first) = first.filter(|_| {
            self.assumptions.widening_functions.iter().any(|known| last_segment(known) == name)
        }) {
            return Value { bits: Bits::Wide, ..first };
        }
        let known =
            kernels::intrinsic(name).and_then(|intrinsic| self.intrinsic(intrinsic, &values, id));
        let known = known.or_else(|| match receiver {
            _ if self.is_host && self.language() == Language::Python => None,
            None => self.cast(path, &values, id).or_else(|| self.helper(path, &values, id)),
            Some(_) => None,
        });
        known.unwrap_or_else(|| {
            values.iter().for_each(|arg| self.hand_on(arg.value));
            let is_limit =
                name == "iinfo" && first.is_some_and(|dtype| dtype.bits.narrow().is_some());
            self.checks_size |= is_limit;
            Value::unknown()
        })
    }

    fn is_module(&self, path: &str) -> bool {
        self.language() == Language::Python
            && path.split('.').next().is_some_and(|head| self.frame.file.import(head).is_some())
    }

    /// C++'s `int64_t(x)`, and cubecl's `u64::cast_from(x)`.
    fn cast(&mut self, path: &'a str, args: &[Argument<'a>], id: NodeId) -> Option<Value<'a>> {
        let [only] = args else { return None };
        let name = match self.language() {
            Language::Cpp => path,
            Language::Rust => path.strip_suffix(".cast_from").or(path.strip_suffix(".from"))?,
            Language::Python => return None,
        };
        let target = self.cast_target(name, self.span(id))?;
        Some(self.convert(only.value, target, self.span(id), None))
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Argument<'a>],
        id: NodeId,
    ) -> Option<Value<'a>> {
        let positional = |position: usize| {
            args.get(position).filter(|arg| arg.name.is_none()).map(|arg| arg.value)
        };
        let (first, second) = (args.first().map(|arg| arg.value), positional(1));
        let dtype =
            args.iter().map(|arg| arg.value).find(|value| matches!(value.form, Form::Dtype));
        let (scale, span) = (&self.assumptions.scale, self.span(id));
        let is_triton = self.language() == Language::Python && !self.is_host;
        Some(match intrinsic {
            Intrinsic::ProgramId | Intrinsic::ProgramCount => {
                let axis = first?.constant.and_then(|axis| usize::try_from(axis).ok());
                let is_id = intrinsic == Intrinsic::ProgramId;
                self.builtin(if is_id { Builtin::BlockId } else { Builtin::GridSize }, axis, id)
            }
            Intrinsic::Lanes if is_triton => {
                Value::new(self.default_integer(None), second?.size(), Some(Source::Lane))
            }
            Intrinsic::Range => match second {
                Some(end) => self.counter(first?, end, positional(2)),
                None => self.counter(Value::constant(0), first?, None),
            },
            Intrinsic::Load | Intrinsic::Store | Intrinsic::Atomic
                if self.language() == Language::Rust =>
            {
                self.load(self.sum(first?, second?), id)
            }
            Intrinsic::Load | Intrinsic::Store | Intrinsic::Atomic => self.load(first?, id),
            Intrinsic::BlockPointer => self.block_pointer(args)?,
            Intrinsic::ToInt32 | Intrinsic::ToInt64 if self.is_host => {
                let width = if intrinsic == Intrinsic::ToInt32 { Width::I32 } else { Width::I64 };
                Value { element: Some(Bits::of(width, Some(self.at(span)))), ..first? }
            }
            Intrinsic::Convert if self.is_host => {
                Value { element: dtype.map(|dtype| dtype.bits).or(first?.element), ..first? }
            }
            Intrinsic::Convert => {
                self.convert(first?, dtype.unwrap_or_else(Value::unknown), span, None)
            }
            Intrinsic::Create | Intrinsic::Lanes if self.is_host => {
                Value { element: dtype.map(|dtype| dtype.bits), ..Value::unknown() }
            }
            Intrinsic::Create => {
                let filler = second.filter(|_| args.len() > 2).unwrap_or(Value::constant(0));
                self.convert(filler, dtype?, span, None)
            }
            Intrinsic::Same => {
                Value { element: dtype.map(|dtype| dtype.bits).or(first?.element), ..first? }
            }
            Intrinsic::Select => self.blend(second?, positional(2)?),
            Intrinsic::Maximum => self.blend(first?, second?),
            Intrinsic::Minimum => {
                let (left, right) = (first?, second?);
                let (blend, size) = (self.blend(left, right), left.size().smaller(right.size()));
                if blend.whole.is_position() || size.usual < blend.size().usual {
                    blend.resized(size)
                } else {
                    blend
                }
            }
            Intrinsic::DivideUp => self.quotient(first?, second?),
            Intrinsic::MatrixProduct => {
                self.has_matrix_product = true;
                Value::unknown()
            }
            Intrinsic::Stride => {
                second.map_or(Value::of(Form::Strides), |axis| self.stride_of(axis.constant, span))
            }
            Intrinsic::Shape => {
                second.map_or(Value::of(Form::Shape), |axis| self.extent(axis.constant, None))
            }
            Intrinsic::ElementCount => {
                Value::new(Bits::Wide, Size::of(Axis::Elements, scale), None)
            }
            Intrinsic::Grid => Value::of(Form::Tuple(self.keep(args.iter().map(|arg| arg.value)))),
            Intrinsic::ToInt32 | Intrinsic::ToInt64 | Intrinsic::Lanes => return None,
        })
    }

    /// One of two values, in the type of both.
    fn blend(&mut self, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        let rank = |value: &Value| (value.whole.source, value.size().usual);
        let main = if rank(&right) > rank(&left) { right } else { left };
        let suspects = self.joined(left.suspects, right.suspects);
        if self.language() == Language::Cpp {
            // `min` has no overload for two widths.
            self.pin(suspects);
        }
        Value { bits: left.bits.with(right.bits), constant: None, suspects, ..main }
    }

    /// Its strides are widened for it, so only its base can wrap. Its shape tells the inner axes.
    fn block_pointer(&mut self, args: &[Argument<'a>]) -> Option<Value<'a>> {
        let mut address = argument_for(args, 0, "base")?.value;
        if let Some(Form::Tuple(shape)) = argument_for(args, 1, "shape").map(|arg| arg.value.form) {
            let size = shape.iter().fold(Size::ONE, |size, extent| size.times(extent.size()));
            let inner = Term::new(size, Some(Source::Lane));
            address.terms = self.keep(address.varying_terms().chain([inner]));
        }
        self.access(address, false);
        Some(Value::unknown())
    }

    fn helper(&mut self, path: &'a str, args: &[Argument<'a>], id: NodeId) -> Option<Value<'a>> {
        let span = self.span(id);
        self.resolver.lookup(self.frame.file, path).iter().find_map(
            |definition| match *definition {
                Definition::Function(function)
                    if !self.is_host && takes(function.item, args.len()) =>
                {
                    self.follow(function, args, span)
                }
                Definition::Macro(Found { file, item }) if item.params.len() == args.len() => {
                    let outer = self.frame.function;
                    self.inline((file, None, &item.body), span, |this| {
                        this.frame.function = outer;
                        item.params
                            .iter()
                            .zip(args)
                            .for_each(|(name, arg)| this.frame.set(name, arg.value));
                    })
                }
                _ => None,
            },
        )
    }

    fn follow(
        &mut self,
        Found { file, item }: Found<'a, Function>,
        args: &[Argument<'a>],
        call: Span,
    ) -> Option<Value<'a>> {
        // A helper of another file that finds its own indices is judged with its own file.
        let stands_alone =
            !file.is_checked() && !args.iter().any(|arg| arg.value.whole.outgrows_tile());
        if stands_alone && item.returns.as_ref().and_then(Type::name) == Some("void") {
            return item.body.as_ref().map(|_| Value::unknown());
        }
        let (mut returns, accesses) = (None, self.accesses.len());
        let value = self.inline((file, Some(item), item.body.as_ref()?), call, |this| {
            for (position, param) in item.params.iter().enumerate() {
                let given = argument_for(args, position, &param.name);
                let value = this.passed(param, given.map_or_else(Value::unknown, |arg| arg.value));
                this.define(&param.name, value, param.span);
            }
            returns = item.returns.as_ref().map(|ty| (this.declared(ty), ty.span));
        })?;
        if file.is_checked() {
            self.followed.insert(item.span.start);
        } else if stands_alone {
            self.accesses.truncate(accesses);
        }
        Some(match returns.filter(|_| self.language() != Language::Python) {
            Some((ty, _)) => self.convert(value, ty, call, None),
            None => value,
        })
    }

    /// Triton ignores the annotations of a helper's parameters.
    fn passed(&mut self, param: &'a Param, value: Value<'a>) -> Value<'a> {
        match param.ty.as_ref().filter(|_| self.language() != Language::Python) {
            Some(ty) => {
                let declared = self.declared(ty);
                self.convert(value, declared, param.span, None)
            }
            None => value,
        }
    }
}

fn takes(function: &Function, count: usize) -> bool {
    let required = function.params.iter().filter(|param| param.default.is_none()).count();
    (required..=function.params.len()).contains(&count)
}
