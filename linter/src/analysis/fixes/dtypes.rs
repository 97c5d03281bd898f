//! Widens a written dtype, unless something else depends on the bytes that it describes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{for_each_binding, is_comparison, parents};
use super::{Remedy, is_listed};
use crate::analysis::Facts;
use crate::analysis::candidates::Candidate;
use crate::analysis::eval::Analysis;
use crate::analysis::value::{Decision, Form};
use crate::domain::{Library, Width};
use crate::ir::{Arg, Body, FunctionRole, Kind, NodeId};
use crate::library::arrays::may_name_dtype;
use crate::library::calls::{self, Behaviour, Serializer};
use crate::library::is_external;
use crate::library::vocabulary::Wording;
use crate::library::words::mentions;
use crate::report::Edit;
use crate::{Language, Span};

/// Attributes and methods that give or take an array's bytes.
const BYTES_OF: &str = "tofile tobytes tostring fromfile frombytes byteswap ctypes data_ptr \
    storage untyped_storage get_obj buffer_info buffers";
/// Functions and methods that read, write or send bytes without their type.
const TAKE_BYTES: &str = "frombuffer fromfile fromstring memmap open_memmap ndarray from_file \
    from_buffer from_buffers py_buffer decode_raw bitcast memoryview bytes bytearray write \
    writelines pwrite readinto send sendall isend recv irecv recv_into P2POp broadcast \
    Send Recv Isend Irecv Bcast Reduce Allreduce Gather Allgather Scatter Alltoall";
const COLLECTIVES: &[&str] = &["all_gather", "all_to_all", "reduce_scatter", "broadcast_"];
/// Their result has nothing of the dtype.
const PLAIN_OF: &str = "item tolist shape size numel ndim dim device";
const GIVE_PLAIN: &str = "len int float bool str print range";
/// Modules whose functions take any dtype.
const TAKE_ANY: &str = "array collections copy dataclasses functools itertools json logging \
    multiprocessing pickle cloudpickle dill safetensors cupy einops pandas scipy";
/// The only places where a `ctypes` type or a type code has no C code on its other side.
const OWN_CELLS: &str = "Value RawValue Array RawArray array";

pub(super) fn widen_all<'a>(facts: &Facts<'a>, sites: &[&Candidate<'a>]) -> Remedy {
    let mut seen = FxHashSet::default();
    let each = sites.iter().filter_map(|site| match site.result.decided {
        Some(decided) => seen
            .insert(decided.span)
            .then(|| widen(facts, site.width(), site.result.library, decided)),
        None => Some(Remedy::Unknown),
    });
    each.reduce(Remedy::and).unwrap_or(Remedy::Unknown)
}

pub(super) fn widen<'a>(
    facts: &Facts<'a>,
    width: Width,
    library: Option<Library>,
    decided: &Decision<'a>,
) -> Remedy {
    let can_widen = library != Some(Library::Jax) && !width.is_float() && decided.file.is_checked();
    let Some((span, text)) = decided.widening.filter(|_| can_widen) else { return Remedy::Unknown };
    let mut flow = Flow {
        facts,
        loses_range: width == Width::U64,
        is_c_type: library == Some(Library::Standard),
        parents: FxHashMap::default(),
        names: FxHashSet::default(),
        pending: Vec::new(),
        is_reduced: false,
        has_rival: false,
    };
    match flow.follow(decided.span) {
        Ok(()) => Remedy::Types(vec![Edit { span, text: text.into() }]),
        Err(obstacle) => obstacle,
    }
}

/// Where a dtype and the arrays made with it may get to in the file, judged by names.
struct Flow<'f, 'a> {
    facts: &'f Facts<'a>,
    /// int64 does not hold all that the old type did.
    loses_range: bool,
    is_c_type: bool,
    /// By the function's position among all.
    parents: FxHashMap<usize, Vec<Option<NodeId>>>,
    /// A local name has its function.
    names: FxHashSet<(Option<usize>, &'a str)>,
    pending: Vec<(usize, NodeId)>,
    /// It reaches `all_reduce`, where each rank gives what it made in the same way...
    is_reduced: bool,
    /// ...unless a name that holds it may hold something else.
    has_rival: bool,
}

type Outcome<T = ()> = Result<T, Remedy>;

impl<'f, 'a> Flow<'f, 'a> {
    fn function(&self, at: usize) -> &'f Analysis<'a> {
        &self.facts.functions[at]
    }

    fn spend(&self, steps: usize) -> Outcome {
        self.facts.query.fix_effort.spend(steps).then_some(()).ok_or(Remedy::Unknown)
    }

    fn parent(&mut self, at: usize, node: NodeId) -> Option<NodeId> {
        let body = self.function(at).body;
        self.parents.entry(at).or_insert_with(|| parents(body))[node.index()]
    }

    fn follow(&mut self, dtype: Span) -> Outcome {
        self.start(dtype)?;
        while let Some((at, mut node)) = self.pending.pop() {
            while let Some(parent) = self.parent(at, node) {
                self.spend(1)?;
                if !self.step(at, node, parent)? {
                    break;
                }
                node = parent;
            }
        }
        if self.is_reduced && self.has_rival { Err(Remedy::BothSides) } else { Ok(()) }
    }

    fn start(&mut self, dtype: Span) -> Outcome {
        let holds = |body: &Body| body.span(body.root()).contains(dtype);
        for (at, function) in self.facts.functions.iter().enumerate() {
            let body = function.body;
            self.spend(if holds(body) { body.len() } else { 1 })?;
            let is_dtype = |span: Span| span.contains(dtype) && span.end == dtype.end;
            let mut nodes = body.nodes().take(if holds(body) { usize::MAX } else { 0 });
            if let Some((node, _)) = nodes.find(|(_, node)| is_dtype(node.span)) {
                self.pending.push((at, node));
                return self.check_origin(at, node);
            }
        }
        // A default, of a parameter or a class, whose content is not in sight.
        if self.is_c_type || self.loses_range {
            return Err(if self.is_c_type { Remedy::BothSides } else { Remedy::Unknown });
        }
        for (at, function) in self.facts.functions.iter().enumerate() {
            let mut params = function.function.item.params.iter();
            if let Some(param) = params.find(|it| it.default.as_ref().is_some_and(holds)) {
                return self.name(Some(at), &param.name);
            }
        }
        let records = &self.facts.query.resolver.checked.module.records;
        let mut fields = records.iter().flat_map(|it| &it.fields);
        let field = fields.find(|it| it.default.as_ref().is_some_and(holds));
        self.name(None, &field.ok_or(Remedy::Unknown)?.name)
    }

    /// Looks at the call that the dtype is written in.
    fn check_origin(&mut self, at: usize, dtype: NodeId) -> Outcome {
        let body = self.function(at).body;
        let call = self.parent(at, dtype);
        let name = call.and_then(|call| match body.kind(call) {
            Kind::Call { callee, .. } if *callee != dtype => body.kind(*callee).name(),
            _ => None,
        });
        if self.is_c_type && !name.is_some_and(|name| is_listed(OWN_CELLS, name)) {
            return Err(Remedy::BothSides);
        }
        let is_lost = self.loses_range && !call.is_some_and(|it| fits(self.function(at), it));
        if is_lost { Err(Remedy::Unknown) } else { Ok(()) }
    }

    /// Whether the parent's value depends on the dtype too.
    fn step(&mut self, at: usize, node: NodeId, parent: NodeId) -> Outcome<bool> {
        let function = self.function(at);
        Ok(match function.body.kind(parent) {
            Kind::Field { name, .. } if is_listed(BYTES_OF, name) => return Err(Remedy::BothSides),
            Kind::Field { name, .. } => !is_listed(PLAIN_OF, name),
            Kind::Call { callee, args } => self.call(at, node, *callee, args)?,
            Kind::Index { base, .. } => *base == node,
            Kind::Binary { op, .. } => !is_comparison(*op),
            Kind::Assign { op, target, value } if *target == node => {
                let is_element = matches!(function.body.kind(node), Kind::Index { .. });
                if self.loses_range && (is_element || op.is_some()) && !fits(function, *value) {
                    return Err(Remedy::Unknown);
                }
                false
            }
            Kind::Assign { target, .. } => {
                self.store(at, *target)?;
                true
            }
            Kind::ForEach { body, .. } if *body == node => true,
            Kind::Let { pattern, .. } | Kind::ForEach { pattern, .. } => {
                let mut names = Vec::new();
                for_each_binding(pattern, &mut |name, _| names.push(name));
                names.into_iter().try_for_each(|name| self.name(Some(at), name))?;
                false
            }
            Kind::Return(_) | Kind::Yield(_) => {
                self.name(None, &function.function.item.name)?;
                true
            }
            Kind::If { condition, otherwise, .. } => {
                self.has_rival |= *condition != node && otherwise.is_some();
                *condition != node
            }
            Kind::Block { .. } => false,
            _ => true,
        })
    }

    fn call(&mut self, at: usize, node: NodeId, callee: NodeId, args: &'a [Arg]) -> Outcome<bool> {
        let function = self.function(at);
        let (body, name) = (function.body, function.body.kind(callee).name().unwrap_or(""));
        let path = if let Form::Symbol(path) = function.value(callee).form { path } else { "" };
        let has_dtype = args.iter().any(|arg| {
            let value = function.value(arg.value);
            matches!(value.form, Form::Dtype | Form::Text(_))
                || body.kind(arg.value).name().is_some_and(may_name_dtype)
        });
        let is_native = ["ctypes.", "torch.ops."].iter().any(|it| path.starts_with(it))
            || path.split('.').any(|segment| segment == "_C");
        let is_collective = COLLECTIVES.iter().any(|it| name.starts_with(it))
            && !matches!(name, "broadcast_to" | "broadcast_arrays" | "broadcast_tensors")
            || is_listed("gather scatter reduce", name) && mentions(path, "distributed");
        let is_raw = is_listed(TAKE_BYTES, name) || is_collective && !name.contains("object");
        if is_raw || is_native || name == "view" && has_dtype {
            return Err(Remedy::BothSides);
        }
        self.is_reduced |= name == "all_reduce";
        let Some(position) = args.iter().position(|arg| arg.value == node) else {
            let stores = self.loses_range && name.ends_with('_');
            if stores && !args.iter().all(|arg| fits(function, arg.value)) {
                return Err(Remedy::Unknown);
            }
            return Ok(!(has_dtype && is_listed("to astype type", name)));
        };
        if self.is_foreign(path) {
            return Err(Remedy::BothSides);
        }
        match (body.kind(callee), args.first().map(|first| body.kind(first.value))) {
            (_, Some(Kind::Str(key))) if is_listed("register_buffer add_state", name) => {
                self.name(None, key)?
            }
            (Kind::Field { base, .. }, _) if is_listed("append extend insert add update", name) => {
                self.store(at, *base)?
            }
            _ => {}
        }
        self.spend(self.facts.functions.len())?;
        for (other, callee) in self.facts.functions.iter().enumerate() {
            let item = callee.function.item;
            let is_called =
                item.name == name || item.name == "__init__" && item.owner.as_deref() == Some(name);
            let param = match &args[position].name {
                Some(keyword) => item.params.iter().find(|param| param.name == *keyword),
                None => item.params.get(position),
            };
            if let Some(param) = param.filter(|_| is_called) {
                self.name(Some(other), &param.name)?;
            }
        }
        // A pickle names its own dtypes.
        let pickles = calls::function(Language::Python, path)
            == Some(Behaviour::Serializes(Serializer::Pickle));
        Ok(!is_listed(GIVE_PLAIN, name) && !pickles)
    }

    /// An imported function with no Python source in sight may be an extension's, which takes the
    /// array's bytes for the type that it was written for.
    fn is_foreign(&self, path: &'a str) -> bool {
        let resolver = &self.facts.query.resolver;
        path.split_once('.').is_some_and(|(root, _)| !is_listed(TAKE_ANY, root))
            && !is_external(Language::Python, path)
            && calls::function(Language::Python, path).is_none()
            && resolver.lookup_expanded(resolver.checked, path).is_empty()
    }

    fn store(&mut self, at: usize, target: NodeId) -> Outcome {
        match self.function(at).body.kind(target) {
            Kind::Path { name, .. } => self.name(Some(at), name),
            Kind::Field { name, .. } => self.name(None, name),
            Kind::Index { base, .. } => self.store(at, *base),
            Kind::Tuple(parts) | Kind::List(parts) => {
                parts.iter().try_for_each(|part| self.store(at, *part))
            }
            _ => Ok(()),
        }
    }

    /// Follows every mention: of a local name in its function and those inside it, or else anywhere.
    fn name(&mut self, owner: Option<usize>, name: &'a str) -> Outcome {
        let item = |at: usize| self.facts.functions[at].function.item;
        let owner = owner.filter(|at| item(*at).role != FunctionRole::Script);
        if !self.names.insert((owner, name)) {
            return Ok(());
        }
        let mut origins = 0;
        for (at, function) in self.facts.functions.iter().enumerate() {
            if owner.is_some_and(|owner| !item(owner).span.contains(item(at).span)) {
                continue;
            }
            let body = function.body;
            self.spend(body.len())?;
            let is_named = |node| match owner {
                Some(_) => body.kind(node).path() == Some(name),
                None => body.kind(node).name() == Some(name),
            };
            for (id, node) in body.nodes() {
                self.pending.extend(is_named(id).then_some((at, id)));
                if let Kind::Assign { op: None, target, value } = node.kind {
                    origins += usize::from(is_named(target) && !body.any(value, &mut &is_named));
                }
            }
        }
        self.has_rival |= origins > 1;
        Ok(())
    }
}

/// Whether it is made of constants below 2^63, and of counts. A seed or a hash may use every bit.
fn fits(function: &Analysis, node: NodeId) -> bool {
    let body = function.body;
    match body.kind(node) {
        Kind::List(parts) | Kind::Tuple(parts) => parts.iter().all(|part| fits(function, *part)),
        Kind::Call { callee, args } => match (body.kind(*callee).name(), body.kind(*callee)) {
            (Some("zeros" | "ones" | "zeros_like" | "ones_like" | "arange"), _) => true,
            (Some("len" | "numel" | "size"), _) => true,
            (Some("to" | "type" | "astype"), Kind::Field { base, .. }) => fits(function, *base),
            (Some("full"), _) => args.get(1).is_some_and(|arg| fits(function, arg.value)),
            (Some("tensor" | "as_tensor" | "array" | "asarray"), _) => {
                args.first().is_some_and(|arg| fits(function, arg.value))
            }
            _ => false,
        },
        kind => match function.value(node).range.constant() {
            Some(constant) => constant <= Width::I64.max(),
            None => kind.name().is_some_and(|name| {
                Wording::of(name)
                    .count()
                    .is_some_and(|it| !it.measure.is_id() && !it.measure.noun().is_empty())
            }),
        },
    }
}
