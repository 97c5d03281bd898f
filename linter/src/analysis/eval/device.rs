//! What code on a GPU is given, and the addresses that any code computes.

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::calls::Call;
use super::conversions::MAX_PLACES;
use crate::Span;
use crate::analysis::candidates::{Address, Sinks};
use crate::analysis::value::{DecidedBy, Decision, Form, Trail, Value, identify};
use crate::domain::size::{Origin, Shape};
use crate::domain::{Doubt, Library, Measure, Range, Width};
use crate::ir::NodeId;
use crate::library::kernels::{self, BLOCK_LIMIT, Builtin, GRID_LIMIT, Intrinsic};
use crate::library::numbers;

/// The blocks and the threads on each axis.
pub(crate) type Launch<'a> = [[Value<'a>; 3]; 2];

#[derive(Default)]
pub(super) struct Device<'a> {
    launch: Option<Box<Launch<'a>>>,
    /// Kept so that a bound on one mention of an id holds for the others.
    ids: FxHashMap<(u8, usize), Value<'a>>,
}

impl<'a> Device<'a> {
    pub fn launched(launch: Option<Launch<'a>>) -> Self {
        Self { launch: launch.map(Box::new), ids: FxHashMap::default() }
    }
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn pointer_width(&self) -> u8 {
        if self.has_narrow_addresses { 32 } else { self.query.assumptions.scale.pointer_width }
    }

    /// The type of a kernel's own integers, where none is written.
    pub(super) fn device_integer(&self, span: Span) -> Value<'a> {
        let by = DecidedBy::LibraryDefault;
        let decided = Some(self.query.alloc(Decision {
            file: self.file,
            span,
            by,
            name: "",
            widening: None,
        }));
        match self.dialect.is_dynamic {
            true => Value { decided, library: Some(Library::Triton), ..Value::number(Width::I32) },
            false => Value { decided, ..Value::number(Width::U32) },
        }
    }

    pub(super) fn builtin(
        &mut self,
        node: NodeId,
        builtin: Builtin,
        axis: Option<usize>,
    ) -> Value<'a> {
        match axis {
            None if self.dialect.has_pointer_arithmetic => {
                let axes = [0, 1, 2].map(|axis| self.id(node, builtin, axis));
                Value::of(Form::Grid(self.query.alloc(axes)))
            }
            None if matches!(builtin, Builtin::GlobalId | Builtin::BlockId) => {
                self.id(node, builtin, 0).typed_as(&self.pointer_sized()).unbounded()
            }
            _ => self.id(node, builtin, axis.unwrap_or(0)),
        }
    }

    fn id(&mut self, node: NodeId, builtin: Builtin, axis: usize) -> Value<'a> {
        let (query, typed) = (self.query, self.device_integer(self.body.span(node)));
        if let Some(known) = self.device.ids.get(&(builtin as u8, axis)) {
            return known.typed_as(&typed);
        }
        let identity = identify(("builtin", builtin as u8, axis));
        let extent = |of_threads: bool| {
            let given = self.device.launch.as_ref().map(|it| it[usize::from(of_threads)][axis]);
            let most = match (of_threads, axis) {
                (true, _) => BLOCK_LIMIT,
                (false, 0) => Width::I32.max(),
                (false, _) => GRID_LIMIT,
            };
            let size = match given.filter(|it| it.size.is_some() || it.is_constant()) {
                Some(given) => query.size(&given),
                None if of_threads => query.measured(Measure::Tile),
                None => query.dimension(Origin::Grid(axis as u8), "", identify(("grid", axis))),
            };
            let size = if axis > 0 || of_threads {
                query.term(Shape::Least(size, query.term(Shape::Constant(most))))
            } else {
                size
            };
            (size, Range::new(1, most.min(given.map_or(most, |it| it.range.high.max(1)))))
        };
        let (size, range) = match builtin {
            Builtin::GridSize | Builtin::BlockSize => extent(builtin == Builtin::BlockSize),
            Builtin::BlockId | Builtin::ThreadId => {
                let (size, range) = extent(builtin == Builtin::ThreadId);
                (query.term(Shape::Index(size)), Range::new(0, range.high - 1))
            }
            Builtin::GlobalId => (
                query.term(Shape::Index(query.product([extent(false).0, extent(true).0]))),
                typed.range,
            ),
        };
        let id = Value { size: Some(size), range, identity, has_axes: Some(false), ..typed };
        self.device.ids.insert((builtin as u8, axis), id);
        id
    }

    pub(super) fn call_intrinsic(&mut self, call: &Call<'a>) -> Option<Value<'a>> {
        let name = match call.target.form {
            Form::Symbol(path) if self.is_device => match numbers::library_member(path) {
                Some((Library::Triton, name)) => name,
                _ => ["range", "min", "max"].into_iter().find(|name| *name == path)?,
            },
            _ => return None,
        };
        let (query, first, second) = (self.query, call.value(0), call.value(1));
        let own = self.device_integer(self.body.span(call.node));

        Some(match name {
            "arange" => {
                let element = self.element(self.counting_quietly(first, second));
                let size = element
                    .size
                    .map(|it| query.term(Shape::Least(it, query.measured(Measure::Tile))));
                // Triton's largest tile.
                let range = element.range.meet(Range::new(0, 1 << 20));
                Value { range, size, has_axes: Some(true), ..own }
            }
            "where" => self.either(second, call.value(2)),
            "min" | "max"
                if call.operands.len() == 2
                    && call.keyword("axis").is_none()
                    && !second.is_constant()
                    || matches!(call.target.form, Form::Symbol("min" | "max")) =>
            {
                if name == "min" {
                    self.least(first, second)
                } else {
                    self.greatest(first, second)
                }
            }
            _ => match kernels::intrinsic(name)? {
                intrinsic @ (Intrinsic::ProgramId | Intrinsic::ProgramCount) => {
                    let axis = first
                        .range
                        .constant()
                        .and_then(|axis| usize::try_from(axis).ok())
                        .unwrap_or(0);
                    let builtin = if intrinsic == Intrinsic::ProgramId {
                        Builtin::BlockId
                    } else {
                        Builtin::GridSize
                    };
                    self.id(call.node, builtin, axis.min(2))
                }
                Intrinsic::Range => {
                    let all = self.call_range(call);
                    query.map_core(all, |index| {
                        if index.width.is_some() { index } else { index.typed_as(&own) }
                    })
                }
                Intrinsic::Load => {
                    let first = call.keyword("pointer").map_or(first, |it| it.value);
                    self.note_address(&first, &first);
                    let held =
                        if let Form::Pointer(held) = first.form { *held } else { Value::unknown() };
                    let typed = match held.width {
                        Some(_) => Value { library: own.library, ..held },
                        None => Value { doubt: Some(Doubt::Table), ..own },
                    };
                    let loaded =
                        query.dimension(Origin::Loaded, first.trail.base, self.identity(call.node));
                    Value {
                        size: Some(loaded),
                        has_axes: first.has_axes,
                        identity: self.identity(call.node),
                        ..Value::unknown().typed_as(&typed).unbounded()
                    }
                }
                Intrinsic::Store | Intrinsic::BlockPointer => {
                    let pointer = call
                        .keyword("pointer")
                        .or(call.argument(0, "base"))
                        .map_or(first, |it| it.value);
                    let has_axes = if name == "store" { pointer.has_axes } else { Some(true) };
                    self.note_address(&Value { has_axes, ..pointer }, &pointer);
                    Value::unknown()
                }
                Intrinsic::Same => first,
                Intrinsic::Minimum => self.least(first, second),
                Intrinsic::Maximum => self.greatest(first, second),
                Intrinsic::DivideUp => self.divide_up(call),
            },
        })
    }

    fn counting_quietly(&self, start: Value<'a>, end: Value<'a>) -> Value<'a> {
        let range =
            Range::new(start.range.low, end.range.high.saturating_sub(1).max(start.range.low));
        let size = Some(self.query.term(Shape::Index(self.query.size(&end))));
        self.query.sequence(Value { range, size, ..Value::plain() })
    }

    /// The pointer, further on by `offset`.
    pub(super) fn moved(
        &mut self,
        node: NodeId,
        pointer: Value<'a>,
        offset: &Value<'a>,
    ) -> Value<'a> {
        let (query, step) = (self.query, self.query.size(offset));
        let size = Some(pointer.size.map_or(step, |so_far| query.term(Shape::Sum(so_far, step))));
        let has_wide_product = pointer.trail.has_wide_product || offset.trail.has_wide_product;
        let has_axes = [pointer.has_axes, offset.has_axes].contains(&Some(true)).then_some(true);
        let moved = Value {
            size,
            has_axes,
            trail: Trail { has_wide_product, shape: pointer.shape(), ..pointer.trail },
            ..pointer
        };
        if pointer.trail.has_wide_product && offset.is_narrow() {
            offset.sink(Sinks::BESIDE_WIDE);
        }
        if !self.is_device {
            self.note_widening(node, offset, Width::I64);
        }
        self.note_address(&moved, offset);
        moved
    }

    pub(super) fn use_as_position(
        &mut self,
        node: NodeId,
        container: &Value<'a>,
        position: &Value<'a>,
    ) {
        let is_buffer = match container.form {
            Form::Map(..) | Form::Tuple(_) => false,
            Form::Pointer(_) => true,
            _ => self.is_device,
        };
        if is_buffer && position.is_scalar() {
            self.moved(node, *container, position);
        } else if !matches!(container.form, Form::Map(..)) {
            position.sink(Sinks::INDEX);
        }
    }

    /// `offset` is the last step of the way to `pointer`.
    fn note_address(&self, pointer: &Value<'a>, offset: &Value<'a>) {
        if pointer.trail.is_small_buffer {
            return;
        }
        let tensor = if pointer.trail.base.is_empty() { pointer.name } else { pointer.trail.base };
        let is_of_vectors = pointer.inner().is_some_and(|it| it.trail.is_vector);
        // The 8 bits that one caller gives a template are those of an element.
        let is_byte = |held: &Value| {
            let is_own = |it: &Decision| {
                std::ptr::eq(it.file, self.file)
                    && self.function.is_some_and(|own| own.span.contains(it.span))
            };
            held.width.is_some_and(|it| it.bits() == 8) && held.decided.is_some_and(is_own)
        };
        let address = Address {
            tensor,
            pointer: pointer.name,
            is_of_vectors,
            is_of_bytes: pointer.inner().is_some_and(is_byte),
            is_of_wide_integers: pointer
                .inner()
                .and_then(|it| it.width)
                .is_some_and(|it| it.is_wide() && !it.is_float()),
            shape: pointer.shape(),
            offset: self.query.own_size(pointer),
        };
        for track in offset.trail.tracks {
            track.note(|uses| {
                uses.sinks = uses.sinks.and(Sinks::ADDRESS);
                if pointer.has_axes == Some(true) {
                    uses.sinks = uses.sinks.and(Sinks::TILE);
                }
                if uses.addresses.len() < MAX_PLACES
                    && uses.addresses.iter().all(|it| it.tensor != tensor)
                {
                    uses.addresses = self.query.alloc_all(&[uses.addresses, &[address]].concat());
                }
            });
        }
    }
}
