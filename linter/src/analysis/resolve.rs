//! Finds what a name means, in its own file or in the files that it imports.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::sync::Arc;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::{CONSTANT_NODES, GLOB, Index, Item, Summary};
use super::{Imports, Subject};
use crate::ir::{Alias, Body, Constant, Field, Function, Macro, Module, Record};
use crate::library;
use crate::library::words::first_segment;
use crate::report::Place;
use crate::{Language, Span};

/// A query's budgets: re-exports or base classes followed, and headers searched.
const MAX_HOPS: u8 = 6;
const MAX_HEADERS: usize = 96;
/// Items of one name, and glob imports, that are looked at in one file.
const MAX_NAMESAKES: usize = 64;
const MAX_GLOBS: usize = 128;

/// Owns what a query allocates or borrows from other files.
#[derive(Default)]
pub(crate) struct Arenas {
    values: Bump,
    summaries: typed_arena::Arena<Arc<Summary>>,
}

pub(crate) struct File<'a> {
    pub path: &'a Path,
    /// `None` for the checked file.
    other: Option<&'a Arc<Path>>,
    pub module: &'a Module,
    index: &'a Index,
}

impl<'a> File<'a> {
    pub fn is_checked(&self) -> bool {
        self.other.is_none()
    }

    /// The value of one of its constants, unless that is a large table in another file.
    pub fn value_of(&self, constant: &'a Constant) -> Option<&'a Body> {
        constant.value.as_ref().filter(|body| self.is_checked() || body.len() <= CONSTANT_NODES)
    }

    pub fn place(&self, span: Span) -> Place {
        Place { file: self.other.cloned(), span }
    }

    fn items(&self, name: &str) -> impl Iterator<Item = Item> + use<'a> {
        self.index.get(name).iter().copied().take(MAX_NAMESAKES)
    }

    /// The path that `name` was imported from.
    pub fn import(&self, name: &str) -> Option<&'a str> {
        self.items(name).find_map(|item| match item {
            Item::Import(at) => Some(self.module.imports[at].path.as_str()),
            _ => None,
        })
    }

    /// The paths that it imports everything from.
    fn globs(&self) -> impl Iterator<Item = &'a str> {
        self.index.get(&GLOB).iter().take(MAX_GLOBS).filter_map(|item| match *item {
            Item::Import(at) => Some(self.module.imports[at].path.as_str()),
            _ => None,
        })
    }

    /// Its functions of that name, of any owner.
    pub fn functions(&'a self, name: &str) -> impl Iterator<Item = Found<'a, Function>> + use<'a> {
        self.items(name).filter_map(move |item| match item {
            Item::Function(at) => Some(Found { file: self, item: &self.module.functions[at] }),
            _ => None,
        })
    }

    /// The same without the limit on namesakes.
    pub fn all_functions(&self, name: &str) -> impl Iterator<Item = &'a Function> + use<'a> {
        let functions = &self.module.functions;
        self.index.get(name).iter().filter_map(move |item| match item {
            Item::Function(at) => Some(&functions[*at]),
            _ => None,
        })
    }

    /// Whether the file itself defines the name, outside any type.
    pub fn defines(&'a self, name: &str) -> bool {
        self.definitions(name, None).next().is_some()
    }

    pub fn definitions(
        &'a self,
        name: &str,
        owner: Option<&str>,
    ) -> impl Iterator<Item = Definition<'a>> {
        let (file, module) = (self, self.module);
        self.items(name).filter_map(move |item| {
            let (own, definition) = match item {
                Item::Function(at) => {
                    let item = &module.functions[at];
                    (&item.owner, Definition::Function(Found { file, item }))
                }
                Item::Alias(at) => {
                    let item = &module.aliases[at];
                    item.scope
                        .is_none()
                        .then_some((&item.owner, Definition::Alias(Found { file, item })))?
                }
                Item::Constant(at) => {
                    let item = &module.constants[at];
                    (&item.owner, Definition::Constant(Found { file, item }))
                }
                Item::Record(at) => {
                    (&None, Definition::Record(Found { file, item: &module.records[at] }))
                }
                Item::Macro(at) => {
                    (&None, Definition::Macro(Found { file, item: &module.macros[at] }))
                }
                Item::Import(_) => return None,
            };
            (own.as_deref() == owner).then_some(definition)
        })
    }

    /// The alias of that name which holds inside the function around `at`.
    pub fn local_alias(&'a self, name: &str, at: Span) -> Option<Found<'a, Alias>> {
        let in_scope = self.index.get(name).iter().filter_map(|item| match item {
            Item::Alias(index) => {
                let item = &self.module.aliases[*index];
                item.scope?.contains(at).then_some(Found { file: self, item })
            }
            _ => None,
        });
        // Each branch of a dispatch may declare it anew.
        in_scope.reduce(
            |earlier, later| if later.item.ty.span.start < at.start { later } else { earlier },
        )
    }
}

/// An item with the file that it is in.
pub(crate) struct Found<'a, T> {
    pub file: &'a File<'a>,
    pub item: &'a T,
}

impl<T> Clone for Found<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Found<'_, T> {}

#[derive(Clone, Copy)]
pub(crate) enum Definition<'a> {
    Function(Found<'a, Function>),
    Record(Found<'a, Record>),
    Alias(Found<'a, Alias>),
    Constant(Found<'a, Constant>),
    Macro(Found<'a, Macro>),
}

type ByName<'a, T> = RefCell<FxHashMap<(*const File<'a>, &'a str), T>>;

pub(crate) struct Resolver<'a> {
    pub checked: &'a File<'a>,
    arenas: &'a Arenas,
    imports: &'a dyn Imports,
    files: RefCell<FxHashMap<&'a Path, &'a File<'a>>>,
    modules: ByName<'a, Option<&'a File<'a>>>,
    answers: ByName<'a, &'a [Definition<'a>]>,
    headers: OnceCell<Vec<&'a File<'a>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(subject: Subject<'a>, arenas: &'a Arenas) -> Self {
        let checked = &*arenas.values.alloc(File {
            path: subject.path,
            other: None,
            module: subject.module,
            index: subject.index,
        });
        Self {
            checked,
            arenas,
            imports: subject.imports,
            files: RefCell::new([(subject.path, checked)].into_iter().collect()),
            modules: RefCell::default(),
            answers: RefCell::default(),
            headers: OnceCell::new(),
        }
    }

    pub fn arena(&self) -> &'a Bump {
        &self.arenas.values
    }

    pub fn join(&self, head: &str, tail: &str) -> &'a str {
        let dot = if head.ends_with('.') { "" } else { "." };
        self.arena().alloc_str(&[head, dot, tail].concat())
    }

    /// The path with its first segment replaced by what was imported under that name.
    pub fn expand(&self, file: &File<'a>, path: &'a str) -> &'a str {
        let head = first_segment(path);
        match (file.import(head), path.get(head.len() + 1..)) {
            (Some(full), Some(tail)) => self.join(full, tail),
            (full, _) => full.unwrap_or(path),
        }
    }

    /// Everything that the path, as written in `file`, may mean: several for C++ overloads and
    /// for definitions under different `#if` or `cfg` branches.
    pub fn lookup(&self, file: &'a File<'a>, path: &'a str) -> &'a [Definition<'a>] {
        let key = (std::ptr::from_ref(file), path);
        if let Some(known) = self.answers.borrow().get(&key) {
            return known;
        }
        let found = match file.module.language {
            Language::Cpp => self.in_headers(file, path),
            _ => self.in_scope(file, path, &mut FxHashSet::default(), MAX_HOPS),
        };
        let found = &*self.arena().alloc_slice_copy(&found);
        self.answers.borrow_mut().insert(key, found);
        found
    }

    /// The same for a path whose import alias is already expanded.
    pub fn lookup_expanded(&self, file: &'a File<'a>, path: &'a str) -> Vec<Definition<'a>> {
        self.in_module(file, path, &mut FxHashSet::default(), MAX_HOPS)
    }

    pub fn record(&self, file: &'a File<'a>, path: &'a str) -> Option<Found<'a, Record>> {
        self.lookup(file, path).iter().find_map(|definition| match definition {
            Definition::Record(record) => Some(*record),
            _ => None,
        })
    }

    /// The record and its bases, nearest first.
    pub fn lineage(&self, record: Found<'a, Record>) -> impl Iterator<Item = Found<'a, Record>> {
        let (mut known, mut bases) = (Some(record), Vec::new());
        std::iter::from_fn(move || {
            let next = known.take().or_else(|| {
                std::iter::from_fn(|| bases.pop()).find_map(|(file, name)| self.record(file, name))
            })?;
            bases.extend(next.item.bases.iter().rev().map(|base| (next.file, base.as_str())));
            Some(next)
        })
        .take(MAX_HOPS.into())
    }

    pub fn field(
        &self,
        record: Found<'a, Record>,
        name: &str,
    ) -> Option<(Found<'a, Record>, &'a Field)> {
        self.lineage(record).find_map(|record| {
            Some((record, record.item.fields.iter().find(|field| field.name == name)?))
        })
    }

    /// Methods, constants and aliases of a record or its bases.
    pub fn members(&self, record: Found<'a, Record>, name: &str) -> Vec<Definition<'a>> {
        let of = |record: Found<'a, Record>| {
            [self.checked, record.file].into_iter().find_map(|file| {
                nonempty(file.definitions(name, Some(&record.item.name)).collect())
            })
        };
        // A Python method is seldom worth reading the file of a base class for.
        match record.file.module.language {
            Language::Cpp => self.lineage(record).find_map(of),
            _ => of(record),
        }
        .unwrap_or_default()
    }

    fn module(&self, from: &'a File<'a>, name: &'a str) -> Option<&'a File<'a>> {
        *self
            .modules
            .borrow_mut()
            .entry((std::ptr::from_ref(from), name))
            .or_insert_with(|| Some(self.adopt(self.imports.summary(from.path, name)?)))
    }

    /// Keeps another file for as long as the query lasts.
    pub fn adopt(&self, summary: Arc<Summary>) -> &'a File<'a> {
        let summary: &'a Summary = self.arenas.summaries.alloc(summary);
        let Summary { path, module, index } = summary;
        self.files
            .borrow_mut()
            .entry(path)
            .or_insert_with(|| self.arena().alloc(File { path, other: Some(path), module, index }))
    }

    fn in_scope(
        &self,
        file: &'a File<'a>,
        path: &'a str,
        seen: &mut Seen<'a>,
        hops: u8,
    ) -> Vec<Definition<'a>> {
        if !seen.insert((file, path)) {
            return Vec::new();
        }
        let own: Vec<_> = match path.rsplit_once('.') {
            None => file.definitions(path, None).collect(),
            Some((owner, name)) => file.definitions(name, Some(owner)).collect(),
        };
        if !own.is_empty() || hops == 0 {
            return own;
        }
        let head = first_segment(path);
        if file.import(head).is_some() || (head != path && file.module.language == Language::Rust) {
            return self.in_module(file, self.expand(file, path), seen, hops);
        }
        file.globs()
            .filter_map(|glob| {
                nonempty(self.in_module(file, self.join(self.expand(file, glob), path), seen, hops))
            })
            .next()
            .unwrap_or_default()
    }

    /// Splits the path into a module and a name inside it, trying the longest module first.
    fn in_module(
        &self,
        from: &'a File<'a>,
        path: &'a str,
        seen: &mut Seen<'a>,
        hops: u8,
    ) -> Vec<Definition<'a>> {
        if library::is_external(from.module.language, path) {
            return Vec::new();
        }
        let leading_dots = path.len() - path.trim_start_matches('.').len();
        let splits = path.rmatch_indices('.').map(|(at, _)| at).filter(|at| at + 1 >= leading_dots);
        splits
            .filter_map(|at| {
                Some((self.module(from, &path[..at.max(leading_dots)])?, &path[at + 1..]))
            })
            .next()
            .map(|(file, rest)| self.in_scope(file, rest, seen, hops - 1))
            .unwrap_or_default()
    }

    /// C has one scope for a whole translation unit, so every header searches the checked file's.
    fn in_headers(&self, from: &'a File<'a>, path: &'a str) -> Vec<Definition<'a>> {
        if library::is_external(Language::Cpp, path) {
            return Vec::new();
        }
        let mut segments = path.rsplit('.');
        let (name, qualifier) = (segments.next().unwrap_or(path), segments.next());
        let search = |file: &'a File<'a>| {
            let member =
                qualifier.and_then(|owner| nonempty(file.definitions(name, Some(owner)).collect()));
            // A capitalised qualifier is a type, whose members are not those of the namespace.
            let is_namespace = qualifier.is_none_or(|owner| !owner.starts_with(char::is_uppercase));
            member.or_else(|| {
                nonempty(file.definitions(name, None).filter(|_| is_namespace).collect())
            })
        };
        search(from)
            .or_else(|| search(self.checked))
            .or_else(|| self.headers().iter().copied().find_map(search))
            .unwrap_or_default()
    }

    /// Nearest first.
    fn headers(&self) -> &[&'a File<'a>] {
        let files = self.headers.get_or_init(|| {
            let (mut files, mut next) = (vec![self.checked], 0);
            while let Some(&file) = files.get(next) {
                for import in &file.module.imports {
                    if files.len() < MAX_HEADERS
                        && let Some(header) = self.module(file, &import.path)
                        && !files.iter().any(|known| std::ptr::eq(*known, header))
                    {
                        files.push(header);
                    }
                }
                next += 1;
            }
            files
        });
        &files[1..]
    }
}

type Seen<'a> = FxHashSet<(*const File<'a>, &'a str)>;

fn nonempty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
