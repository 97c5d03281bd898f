//! Who calls the checked file's functions, and whether anything that users can reach does.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Standing;
use super::eval::{Analysis, CallSite, Evaluator, takes};
use super::query::Query;
use super::resolve::{File, Found};
use crate::ir::{Body, Function, FunctionRole, Kind};
use crate::library::calls::only_wraps;
use crate::library::vocabulary::Wording;
use crate::library::words::last_segment;

/// The calls that one function is evaluated for, and how many levels up they are traced.
const MAX_CONTEXTS: usize = 6;
const MAX_LEVELS: u8 = 2;
/// The functions that are looked at on the way from one to a user.
const MAX_REACHED: usize = 16;

/// A function as it runs for one call.
pub(crate) struct Context<'a> {
    pub site: Rc<CallSite<'a>>,
    pub analysis: Analysis<'a>,
}

#[derive(Default)]
pub(crate) struct Contexts<'a> {
    pub all: Vec<Context<'a>>,
    /// No call of the project was left out.
    pub is_complete: bool,
}

/// The places that name one function.
#[derive(Default)]
struct Users<'a> {
    functions: Vec<Found<'a, Function>>,
    /// Another file imports it.
    is_exported: bool,
    /// It is named where no call can be followed.
    is_open: bool,
    /// Files may have been left out of the search.
    is_partial: bool,
}

type Key = *const Function;
/// For each name, the functions that have it. `None` stands for a macro or a constant.
type Names<'a> = FxHashMap<&'a str, Vec<Option<&'a Function>>>;

pub(crate) struct Callers<'q, 'a> {
    query: &'q Query<'a>,
    own_names: OnceCell<Names<'a>>,
    users: RefCell<FxHashMap<Key, Rc<Users<'a>>>>,
    contexts: RefCell<FxHashMap<(Key, u8), Rc<Contexts<'a>>>>,
}

impl<'q, 'a> Callers<'q, 'a> {
    pub fn new(query: &'q Query<'a>) -> Self {
        Self {
            query,
            own_names: OnceCell::new(),
            users: RefCell::default(),
            contexts: RefCell::default(),
        }
    }

    fn users(&self, function: &'a Function) -> Rc<Users<'a>> {
        let mut known = self.users.borrow_mut();
        known.entry(function).or_insert_with(|| Rc::new(self.search(function))).clone()
    }

    fn search(&self, function: &'a Function) -> Users<'a> {
        let (query, name, own) = (self.query, function.name.as_str(), self.query.resolver.checked);
        let mut users = Users { is_open: !own.module.unparsed.is_empty(), ..Users::default() };
        let add = |users: &mut Users<'a>, file, user: Option<&'a Function>| match user {
            Some(item) if !item.is_test && !std::ptr::eq(item, function) => {
                users.functions.push(Found { file, item })
            }
            Some(_) => {}
            None => users.is_open = true,
        };
        let names = self
            .own_names
            .get_or_init(|| names_in(own, |name| own.functions(name).next().is_some()));
        names.get(name).into_iter().flatten().for_each(|user| add(&mut users, own, *user));
        // A `static` function of a source file, as against one of a header.
        if !function.is_public
            && query.dialect.has_overloads
            && !is_header(own)
            && function.owner.is_none()
        {
            return users;
        }
        let mentions = query.imports.mentions(name);
        users.is_open |= mentions.is_elsewhere;
        users.is_partial = !mentions.is_complete;
        for path in &mentions.files {
            let Some(file) = query.imports.file(path).map(|it| query.resolver.adopt(it)) else {
                users.is_open = true;
                continue;
            };
            // Its uses are of its own namesake.
            if function.owner.is_none()
                && file.functions(name).any(|it| it.item.body.is_some() && it.item.owner.is_none())
            {
                continue;
            }
            users.is_exported |= file.import(name).is_some();
            users.is_open |= !file.module.unparsed.is_empty();
            names_in(file, |other| other == name)
                .into_values()
                .flatten()
                .for_each(|user| add(&mut users, file, user));
        }
        users
    }

    /// Whether the checked file is an example or a vendored copy.
    pub fn is_aside(&self) -> bool {
        matches!(
            self.query.imports.standing(self.query.resolver.checked.path),
            Standing::Example | Standing::Vendored
        )
    }

    /// Whether users can get there. What is in doubt is reachable.
    pub fn is_reachable(&self, function: &'a Function) -> bool {
        self.is_reachable_besides(function, &mut FxHashSet::default())
    }

    fn is_reachable_besides(&self, function: &'a Function, seen: &mut FxHashSet<Key>) -> bool {
        let (query, file) = (self.query, self.query.resolver.checked);
        let found = Found { file, item: function };
        // A kernel runs only if some host code launches it.
        let needs_launch =
            !query.dialect.infers_from_use && (query.is_kernel(found) || query.is_triton(found));
        let is_offered = (function.is_public
            && (function.owner.is_some() || !query.imports.is_hidden()))
            || self.is_registered(function)
            || function.role == FunctionRole::Script
            || is_header(file) && query.dialect.has_overloads;
        if !seen.insert(function) {
            return false;
        }
        if (is_offered && !needs_launch) || seen.len() > MAX_REACHED {
            return true;
        }
        self.has_live_user(function, |user| self.is_reachable_besides(user, seen))
    }

    /// Whether the project itself runs it, or imports it to offer it. What is in doubt is used.
    pub fn is_used(&self, function: &'a Function) -> bool {
        self.is_used_besides(function, &mut FxHashSet::default())
    }

    fn is_used_besides(&self, function: &'a Function, seen: &mut FxHashSet<Key>) -> bool {
        let (query, file) = (self.query, self.query.resolver.checked);
        let found = Found { file, item: function };
        let is_registered = self.is_registered(function) && !query.is_triton(found);
        if !seen.insert(function) || Wording::of(&function.name).is_scaffold() {
            return false;
        }
        let is_entry = function.role == FunctionRole::Script || function.name == "main";
        // A crate says what it offers. Elsewhere, every function is public unless it is hidden.
        let is_offered = function.is_public && query.dialect.infers_from_use;
        if is_registered
            || is_offered
            || is_entry
            || function.owner.is_some()
            || seen.len() > MAX_REACHED
        {
            return true;
        }
        self.has_live_user(function, |user| self.is_used_besides(user, seen))
    }

    /// A Python decorator may hand the function to anyone.
    fn is_registered(&self, function: &Function) -> bool {
        self.query.dialect.is_dynamic && !function.attributes.iter().all(|it| only_wraps(it))
    }

    /// Users out of sight or in other files count. `is_live` decides for those in the checked file.
    fn has_live_user(
        &self,
        function: &'a Function,
        mut is_live: impl FnMut(&'a Function) -> bool,
    ) -> bool {
        let users = self.users(function);
        users.is_open
            || users.is_partial
            || users.is_exported
            || users.functions.iter().any(|user| !user.file.is_checked() || is_live(user.item))
    }

    pub fn contexts(&self, function: Found<'a, Function>) -> Rc<Contexts<'a>> {
        self.contexts_within(function, MAX_LEVELS)
    }

    fn contexts_within(&self, function: Found<'a, Function>, levels: u8) -> Rc<Contexts<'a>> {
        let key = (std::ptr::from_ref(function.item), levels);
        if let Some(known) = self.contexts.borrow().get(&key) {
            return known.clone();
        }
        let (sites, mut is_complete) = self.sites(function, levels);
        is_complete &= sites.len() <= MAX_CONTEXTS;
        let evaluate = |site: Rc<CallSite<'a>>| {
            let analysis =
                Evaluator::analyse(self.query, function, function.item.body.as_ref()?, Some(&site));
            Some(Context { site, analysis })
        };
        let all = sites.into_iter().take(MAX_CONTEXTS).filter_map(evaluate).collect();
        let contexts =
            Rc::new(Contexts { all, is_complete: is_complete && self.query.side_effort.spend(0) });
        self.contexts.borrow_mut().insert(key, contexts.clone());
        contexts
    }

    /// The first of each caller come first, and whether they are all.
    fn sites(&self, function: Found<'a, Function>, levels: u8) -> (Vec<Rc<CallSite<'a>>>, bool) {
        let users = self.users(function.item);
        let (mut sites, mut is_complete) =
            (Vec::new(), !users.is_open && users.functions.len() <= MAX_CONTEXTS);
        // A kernel is launched by the wrappers beside it, if it has any.
        let is_wrapped =
            self.query.is_kernel(function) && users.functions.iter().all(|it| it.file.is_checked());
        is_complete &= !users.is_partial || is_wrapped;
        let is_aside = |file: &File| {
            !file.is_checked() && self.query.imports.standing(file.path) != Standing::Product
        };
        for user in users.functions.iter().filter(|user| !is_aside(user.file)).take(MAX_CONTEXTS) {
            let Some(alone) = self.query.analysis(*user) else { continue };
            let calls = |analysis: &Analysis<'a>| {
                analysis
                    .notes
                    .calls
                    .iter()
                    .filter(|call| self.runs(call, function))
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let own = calls(&alone);
            // It is handed on as a value, or the call is of a namesake.
            is_complete &= !own.is_empty();
            let has_inputs = !user.item.params.is_empty()
                && user.file.is_checked()
                && levels > 1
                && !own.is_empty();
            let above = has_inputs.then(|| self.contexts_within(*user, levels - 1));
            let traced: Vec<_> =
                above.iter().flat_map(|it| &it.all).flat_map(|it| calls(&it.analysis)).collect();
            let is_traced = above.is_some_and(|it| it.is_complete)
                && !traced.is_empty()
                && traced.len() <= MAX_CONTEXTS;
            sites.extend(own.into_iter().filter(|_| !is_traced).chain(traced).enumerate());
        }
        sites.sort_by_key(|(at, _)| *at);
        (sites.into_iter().map(|(_, site)| site).collect(), is_complete)
    }

    fn runs(&self, call: &CallSite<'a>, function: Found<'a, Function>) -> bool {
        let Found { file, item } = function;
        let fits = |count| !self.query.dialect.has_overloads || takes(item, count);
        call.name == item.name
            && match call.target {
                Some(target) if target.item.body.is_some() => std::ptr::eq(target.item, item),
                Some(prototype) => {
                    prototype.item.owner == item.owner
                        && prototype.item.params.len() == item.params.len()
                }
                // `T::f(x)` may run the function of any type that `T` stands for.
                None if item.owner.is_some() && self.query.dialect.infers_from_use => {
                    let is_static = !item.has_receiver && call.arguments.receiver.is_none();
                    is_static
                        && call.caller.file.is_checked()
                        && !call.caller.item.generics.is_empty()
                        && call.arguments.len() == Some(item.params.len())
                        && !item.params.is_empty()
                }
                // A method of an object whose type is out of sight may be any type's.
                None => {
                    let namesakes = file.functions(call.name).filter(|it| it.item.body.is_some());
                    item.owner.is_none()
                        && call.arguments.len().is_none_or(fits)
                        && namesakes.count() == 1
                }
            }
    }
}

fn is_header(file: &File) -> bool {
    let extension = file.path.extension().and_then(|it| it.to_str());
    !matches!(extension, Some("c" | "cc" | "cpp" | "cxx" | "cu" | "hip"))
}

fn names_in<'a>(file: &'a File<'a>, is_wanted: impl Fn(&str) -> bool) -> Names<'a> {
    let module = file.module;
    let functions = module.functions.iter().filter_map(|it| Some((Some(it), it.body.as_ref()?)));
    let macros = module.macros.iter().map(|it| &it.body);
    let others = macros.chain(module.constants.iter().filter_map(|it| file.value_of(it)));
    let mut names = Names::default();
    let mut add = |(user, body): (Option<&'a Function>, &'a Body)| {
        for (_, node) in body.nodes() {
            let name = match &node.kind {
                Kind::Str(text) => Some(&**text),
                kind => kind.name().map(last_segment),
            };
            let name = name.filter(|name| is_wanted(name));
            let Some(name) =
                name.or_else(|| instantiated_in(&node.kind).find(|name| is_wanted(name)))
            else {
                continue;
            };
            let users = names.entry(name).or_default();
            if users
                .last()
                .is_none_or(|last| last.map(std::ptr::from_ref) != user.map(std::ptr::from_ref))
            {
                users.push(user);
            }
        }
    };
    functions.chain(others.map(|body| (None, body))).for_each(&mut add);
    names
}

/// The templates that a text instantiates, as the source of a kernel that is compiled at run time does.
fn instantiated_in(kind: &Kind) -> impl Iterator<Item = &str> {
    let text = if let Kind::Str(text) = kind { &**text } else { "" };
    let ends = text.match_indices('<').map(|(at, _)| &text[..at]);
    ends.filter_map(|it| it.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next())
}
