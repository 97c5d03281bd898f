//! What the tree-sitter front ends share: parsing into a flat tree whose kinds and fields are enums.
//!
//! One cursor pass copies tree-sitter's tree into a vector. After that a node is two words, and
//! reading its kind, its fields or its children allocates nothing and compares no strings.

use tree_sitter::Language;

use super::parse::Parse;
use super::squeezed::Squeezed;
use super::{MAX_DEPTH, Refusal, too_deep};
use crate::ir::Span;

/// Declares the node kinds and fields that a front end reads, as two enums and a `Grammar`.
///
/// ```text
/// grammar! {
///     static GRAMMAR = tree_sitter_cuda::LANGUAGE;
///     enum Syntax { Call = "call_expression", Plus = "+" }
///     enum Slot { Function = "function" }
/// }
/// ```
///
/// A kind stands for the named node and for the token of that spelling: `Node::is_named` tells
/// them apart. `ERROR` is a kind too. Both enums gain `Other`, for all that is not listed.
macro_rules! grammar {
    (
        static $grammar:ident = $language:expr;
        enum $kinds:ident { $($kind:ident = $kind_name:literal),* $(,)? }
        enum $fields:ident { $($field:ident = $field_name:literal),* $(,)? }
    ) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(super) enum $kinds { #[default] Other, $($kind),* }

        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(super) enum $fields { #[default] Other, $($field),* }

        pub(super) static $grammar: std::sync::LazyLock<
            $crate::syntax::tree::Grammar<$kinds, $fields>,
        > = std::sync::LazyLock::new(|| {
            $crate::syntax::tree::Grammar::new(
                $language.into(),
                |name| match name { $($kind_name => $kinds::$kind,)* _ => $kinds::Other },
                |name| match name { $($field_name => $fields::$field,)* _ => $fields::Other },
            )
        });
    };
}
pub(super) use grammar;

/// A language, with the enum value of each of its numeric kinds and fields.
pub(super) struct Grammar<K, F> {
    language: Language,
    kinds: Vec<K>,
    error_kind: K,
    is_comment: Vec<bool>,
    fields: Vec<F>,
}

impl<K: Copy + PartialEq, F: Copy + PartialEq> Grammar<K, F> {
    pub fn new(language: Language, kind: fn(&str) -> K, field: fn(&str) -> F) -> Self {
        let kind_names = (0..language.node_kind_count() as u16)
            .map(|id| language.node_kind_for_id(id).unwrap_or_default());
        let field_names = (0..=language.field_count() as u16)
            .map(|id| language.field_name_for_id(id).unwrap_or_default());
        Self {
            kinds: kind_names.clone().map(kind).collect(),
            error_kind: kind("ERROR"),
            is_comment: kind_names
                .map(|name| matches!(name, "comment" | "line_comment" | "block_comment"))
                .collect(),
            fields: field_names.map(field).collect(),
            language,
        }
    }

    /// Refuses a tree deeper than `MAX_DEPTH`, so that recursion over a `Tree` needs no guard.
    pub fn parse<'a>(&self, text: &'a str) -> Result<Tree<'a, K, F>, Refusal> {
        let Parse { tree: parsed, end } = Parse::new(&self.language, text)?;
        let entries = Vec::with_capacity(parsed.root_node().descendant_count());
        let mut tree = Tree { text, entries, comments: Vec::new() };
        let has_errors = parsed.root_node().has_error();
        let mut cursor = parsed.walk();
        let mut open: Vec<usize> = Vec::new();
        loop {
            let node = cursor.node();
            let span = Span::new(node.byte_range());
            let kind = usize::from(node.kind_id());
            if self.is_comment.get(kind) == Some(&true) {
                tree.comments.push(span);
            } else if !node.is_extra() || node.is_error() || open.is_empty() {
                let index = tree.entries.len();
                tree.entries.push(Entry {
                    span,
                    after: index as u32 + 1,
                    kind: self.kinds.get(kind).copied().unwrap_or(self.error_kind),
                    field: self.fields[usize::from(cursor.field_id().map_or(0, |id| id.get()))],
                    is_named: node.is_named(),
                    is_error: has_errors && (node.is_error() || node.is_missing()),
                    has_error: has_errors && node.has_error(),
                });
                if cursor.goto_first_child() {
                    open.push(index);
                    if open.len() >= MAX_DEPTH {
                        return Err(too_deep());
                    }
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    tree.give_up_from(end, self.error_kind, self.fields[0]);
                    return Ok(tree);
                };
                tree.entries[parent].after = tree.entries.len() as u32;
                cursor.goto_parent();
            }
        }
    }
}

struct Entry<K, F> {
    span: Span,
    /// The index just past this node's descendants.
    after: u32,
    kind: K,
    field: F,
    is_named: bool,
    is_error: bool,
    has_error: bool,
}

/// The nodes in source order, parents first. Comments and line continuations are not among them.
pub(super) struct Tree<'a, K, F> {
    text: &'a str,
    entries: Vec<Entry<K, F>>,
    pub comments: Vec<Span>,
}

impl<K: Copy + PartialEq, F: Copy + PartialEq> Tree<'_, K, F> {
    pub fn root(&self) -> Node<'_, K, F> {
        Node { tree: self, index: 0 }
    }

    /// The same tree over the whole text, of which the `short` one was parsed.
    pub fn stretched<'b>(mut self, text: &'b str, short: &Squeezed) -> Tree<'b, K, F> {
        let spans = self.entries.iter_mut().map(|entry| &mut entry.span);
        spans.chain(&mut self.comments).for_each(|span| *span = short.stretch(*span));
        Tree { text, entries: self.entries, comments: self.comments }
    }

    /// Adds the text that the parser never saw, if there is any, as an error under the root.
    fn give_up_from(&mut self, offset: usize, kind: K, field: F) {
        if offset < self.text.len() {
            let (span, after) = (Span::new(offset..self.text.len()), self.entries.len() as u32 + 1);
            let rest =
                Entry { span, after, kind, field, is_named: true, is_error: true, has_error: true };
            self.entries.push(rest);
            let root = &mut self.entries[0];
            (root.span.end, root.after, root.has_error) = (span.end, after, true);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'t, K, F> {
    tree: &'t Tree<'t, K, F>,
    index: u32,
}

impl<'t, K: Copy + PartialEq, F: Copy + PartialEq> Node<'t, K, F> {
    fn entry(self) -> &'t Entry<K, F> {
        &self.tree.entries[self.index as usize]
    }

    pub fn kind(self) -> K {
        self.entry().kind
    }

    /// The field of its parent that this node fills.
    pub fn slot(self) -> F {
        self.entry().field
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn text(self) -> &'t str {
        self.tree.text.get(self.span().range()).unwrap_or_default()
    }

    /// False for punctuation and keywords.
    pub fn is_named(self) -> bool {
        self.entry().is_named
    }

    /// Whether this is an error node or a missing token, or has one below it.
    pub fn has_error(self) -> bool {
        self.entry().has_error || self.entry().is_error
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.entry().after;
        let at = move |index: u32| (index < end).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.entry().after))
    }

    pub fn named_children(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.is_named())
    }

    /// This node and all below it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> + Clone {
        (self.index..self.entry().after).map(move |index| Self { index, ..self })
    }

    pub fn field(self, field: F) -> Option<Self> {
        self.fields(field).next()
    }

    pub fn fields(self, field: F) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.slot() == field)
    }

    /// The first child of a kind.
    pub fn child(self, kind: K) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }
}

/// Refuses a body deeper than `MAX_DEPTH`. Needed where a flat list lowers to nested nodes, as
/// `elif` clauses do.
pub(super) fn check_depth(body: &crate::ir::Body) -> Result<(), Refusal> {
    if body.len() <= MAX_DEPTH {
        return Ok(());
    }
    let mut depths = Vec::with_capacity(body.len());
    for (_, node) in body.nodes() {
        let mut depth = 1;
        node.kind.for_each_child(|child| depth = depth.max(depths[child.index()] + 1));
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        depths.push(depth);
    }
    Ok(())
}
