//! The analysis of one file: what it has worked out so far, of that file and of others.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::effort::Effort;
use super::eval::{Analysis, Evaluator};
use super::resolve::{File, Found, Resolver};
use super::value::Value;
use super::{Assumptions, Imports, Subject};
use crate::Language;
use crate::domain::Given;
use crate::ir::{Body, Field, Function, FunctionRole, Record};
use crate::library::dialect::Dialect;
use crate::library::kernels;

/// How many constants deep a query follows.
const MAX_NESTING: u8 = 6;

pub(crate) struct Query<'a> {
    pub resolver: Resolver<'a>,
    pub imports: &'a dyn Imports,
    pub assumptions: &'a Assumptions,
    pub given: &'a Given,
    pub text: &'a str,
    pub language: Language,
    pub dialect: &'static Dialect,
    pub effort: Effort,
    /// For callees and callers. Once it is spent, no more of them are followed.
    pub side_effort: Effort,
    /// For working out fixes. Once it is spent, findings come without one.
    pub fix_effort: Effort,
    /// Python attributes by class and name, as far as the file has assigned them.
    pub attributes: RefCell<FxHashMap<(&'a str, &'a str), Value<'a>>>,
    /// The dtypes that the file has declared for the columns of its tables and records.
    pub columns: RefCell<FxHashMap<&'a str, Value<'a>>>,
    analyses: RefCell<FxHashMap<*const Function, Rc<Analysis<'a>>>>,
    /// By the nesting too, since that may cut a value short.
    initializers: RefCell<FxHashMap<(*const Body, u8), Value<'a>>>,
    nesting: Cell<u8>,
    /// The checked file's fields by name. `None` where two have one name.
    fields: OnceCell<FxHashMap<&'a str, Option<(&'a Record, &'a Field)>>>,
}

impl<'a> Query<'a> {
    pub fn new(subject: Subject<'a>, resolver: Resolver<'a>) -> Self {
        Self {
            resolver,
            imports: subject.imports,
            assumptions: subject.assumptions,
            given: subject.given,
            text: subject.text,
            language: subject.module.language,
            dialect: Dialect::of(subject.module.language),
            effort: Effort::new(subject.module),
            side_effort: Effort::new(subject.module),

            fix_effort: Effort::new(subject.module),
            attributes: RefCell::default(),
            columns: RefCell::default(),
            analyses: RefCell::default(),
            initializers: RefCell::default(),
            nesting: Cell::new(0),
            fields: OnceCell::new(),
        }
    }

    /// The arena drops nothing, so `T` owns nothing.
    pub fn alloc<T>(&self, value: T) -> &'a T {
        const { assert!(!std::mem::needs_drop::<T>()) };
        self.resolver.arena().alloc(value)
    }

    pub fn alloc_all<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.resolver.arena().alloc_slice_copy(values)
    }

    /// The facts of a function of any file, whoever calls it.
    pub fn analysis(&self, function: Found<'a, Function>) -> Option<Rc<Analysis<'a>>> {
        let (key, body) = (std::ptr::from_ref(function.item), function.item.body.as_ref()?);
        if let Some(known) = self.analyses.borrow().get(&key) {
            return Some(known.clone());
        }
        let analysis = Rc::new(Evaluator::analyse(self, function, body, None));
        self.analyses.borrow_mut().insert(key, analysis.clone());
        Some(analysis)
    }

    /// The checked file's only field of this name.
    pub fn only_field(&self, name: &str) -> Option<(Found<'a, Record>, &'a Field)> {
        let file = self.resolver.checked;
        let fields = self.fields.get_or_init(|| {
            let mut fields = FxHashMap::<_, Option<_>>::default();
            for record in &file.module.records {
                for field in &record.fields {
                    fields
                        .entry(field.name.as_str())
                        .and_modify(|known| *known = None)
                        .or_insert(Some((record, field)));
                }
            }
            fields
        });
        let (item, field) = (*fields.get(name)?)?;
        Some((Found { file, item }, field))
    }

    /// The value of a constant's initialiser, or of a default.
    pub fn initializer(
        &self,
        file: &'a File<'a>,
        owner: Option<&'a str>,
        body: &'a Body,
    ) -> Value<'a> {
        let nesting = self.nesting.get();
        let key = (std::ptr::from_ref(body), nesting);
        if let Some(known) = self.initializers.borrow().get(&key) {
            return *known;
        }
        if nesting > MAX_NESTING {
            return Value::unknown();
        }
        self.nesting.set(nesting + 1);
        let value = Evaluator::initializer(self, file, owner, body).detached();
        self.nesting.set(nesting);
        self.initializers.borrow_mut().insert(key, value);
        value
    }

    /// Under `@triton.jit`, or with a `constexpr` parameter, as one that is jitted by a call has.
    pub fn is_triton(&self, function: Found<'a, Function>) -> bool {
        let Found { file, item } = function;
        self.language == Language::Python
            && (item.attributes.iter().any(|name| {
                let path = self.resolver.expand(file, name);
                path.contains("triton") && path.ends_with(".jit")
            }) || item.params.iter().any(|param| {
                param
                    .ty
                    .as_ref()
                    .and_then(|ty| ty.name())
                    .is_some_and(|name| name.ends_with("constexpr"))
            }))
    }

    /// Whether a cubecl kernel has an `address_type`. A helper may get it from any kernel beside it.
    pub fn picks_address_type(&self, function: Found<'a, Function>) -> bool {
        let before = self
            .text
            .get(..function.item.name_span.start as usize)
            .filter(|_| function.file.is_checked());
        match before.and_then(|text| text.rsplit_once("#[cube")) {
            Some((_, attribute)) if function.item.role == FunctionRole::Kernel => {
                attribute.contains("address_type")
            }
            _ => self.text.contains("address_type"),
        }
    }

    /// Only a kernel can ask for its program's id without being told where it runs.
    pub fn is_kernel(&self, function: Found<'a, Function>) -> bool {
        let mut nodes = function.item.body.iter().flat_map(Body::nodes);
        function.item.role == FunctionRole::Kernel
            || (self.is_triton(function)
                && nodes.any(|(_, node)| node.kind.name() == Some("program_id")))
    }

    pub fn runs_on_device(&self, function: Found<'a, Function>) -> bool {
        let nodes = function.item.body.iter().flat_map(Body::nodes);
        let mut paths = nodes.filter_map(|(_, node)| node.kind.path());
        matches!(function.item.role, FunctionRole::Kernel | FunctionRole::Device)
            || self.is_triton(function)
            || (self.language == Language::Cpp && paths.any(kernels::is_thread_id))
    }
}
