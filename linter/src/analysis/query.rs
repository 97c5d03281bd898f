//! The analysis of one file: what it has worked out so far, of that file and of others.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::effort::Effort;
use super::eval::{Analysis, Evaluator};
use super::meaning::{Basis, Meaning};
use super::resolve::{File, Found, Resolver};
use super::value::Value;
use super::{Assumptions, Subject};
use crate::Language;
use crate::ir::{Body, Function, FunctionRole, Kind};
use crate::library::vocabulary::Wording;

/// How many callees and constants deep a query follows.
const MAX_NESTING: u8 = 4;

pub(crate) struct Query<'a> {
    pub resolver: Resolver<'a>,
    pub assumptions: &'a Assumptions,
    pub text: &'a str,
    pub language: Language,
    pub effort: Effort,
    /// For working out fixes. Once it is spent, findings come without one.
    pub fix_effort: Effort,
    /// Python attributes by class and name, as far as the file has assigned them.
    pub attributes: RefCell<FxHashMap<(&'a str, &'a str), Value<'a>>>,
    /// `None` while under way, which ends recursion.
    analyses: RefCell<FxHashMap<*const Function, Option<Rc<Analysis<'a>>>>>,
    initializers: RefCell<FxHashMap<*const Body, Value<'a>>>,
    nesting: Cell<u8>,
}

impl<'a> Query<'a> {
    pub fn new(subject: Subject<'a>, resolver: Resolver<'a>) -> Self {
        Self {
            resolver,
            assumptions: subject.assumptions,
            text: subject.text,
            language: subject.module.language,
            effort: Effort::new(subject.module),
            fix_effort: Effort::new(subject.module),
            attributes: RefCell::default(),
            analyses: RefCell::default(),
            initializers: RefCell::default(),
            nesting: Cell::new(0),
        }
    }

    pub fn alloc<T: Copy>(&self, value: T) -> &'a T {
        self.resolver.arena().alloc(value)
    }

    pub fn alloc_all<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.resolver.arena().alloc_slice_copy(values)
    }

    /// The facts of a function of any file, if its body is at hand. They do not depend on a caller.
    pub fn analysis(&self, function: Found<'a, Function>) -> Option<Rc<Analysis<'a>>> {
        let (key, body) = (std::ptr::from_ref(function.item), function.item.body.as_ref()?);
        if let Some(known) = self.analyses.borrow().get(&key) {
            return known.clone();
        }
        if !function.file.is_checked() && !super::summary::is_helper(function.item) {
            return None;
        }
        self.nested(|| {
            self.analyses.borrow_mut().insert(key, None);
            let analysis = Rc::new(Evaluator::analyse(self, function, body));
            self.analyses.borrow_mut().insert(key, Some(analysis.clone()));
            analysis
        })
    }

    /// The value of a constant's initialiser, or of a default.
    pub fn initializer(
        &self,
        file: &'a File<'a>,
        owner: Option<&'a str>,
        body: &'a Body,
    ) -> Value<'a> {
        let key = std::ptr::from_ref(body);
        if let Some(known) = self.initializers.borrow().get(&key) {
            return *known;
        }
        let value = self.nested(|| {
            self.initializers.borrow_mut().insert(key, Value::unknown());
            let value = Evaluator::initializer(self, file, owner, body).detached();
            self.initializers.borrow_mut().insert(key, value);
            value
        });
        value.unwrap_or_else(Value::unknown)
    }

    fn nested<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let nesting = self.nesting.get();
        (nesting <= MAX_NESTING).then(|| {
            self.nesting.set(nesting + 1);
            let result = work();
            self.nesting.set(nesting);
            result
        })
    }

    /// What a name says that its bearer counts. The project's own vocabulary comes first.
    pub fn name_meaning(&self, name: &str) -> Option<Meaning> {
        match self.assumptions.names.get(name) {
            Some(quantity) => Some(Meaning::new(*quantity, Basis::Source).lasting()),
            None => Wording::of(name).meaning(),
        }
    }

    /// Under `@triton.jit`, or with a `constexpr` parameter, as one that is jitted by a call has.
    pub fn is_triton(&self, function: Found<'a, Function>) -> bool {
        let Found { file, item } = function;
        self.language == Language::Python
            && (item.attributes.iter().any(|name| {
                let path = self.resolver.expand(file, name);
                path.starts_with("triton") && path.ends_with(".jit")
            }) || item.params.iter().any(|param| {
                param
                    .ty
                    .as_ref()
                    .and_then(|ty| ty.name())
                    .is_some_and(|name| name.ends_with("constexpr"))
            }))
    }

    pub fn runs_on_device(&self, function: Found<'a, Function>) -> bool {
        let mut nodes = function.item.body.iter().flat_map(Body::nodes);
        let is_thread_id = |kind: &Kind| matches!(kind.path(), Some("threadIdx" | "blockIdx"));
        matches!(function.item.role, FunctionRole::Kernel | FunctionRole::Device)
            || self.is_triton(function)
            || (self.language == Language::Cpp && nodes.any(|(_, node)| is_thread_id(&node.kind)))
    }
}
