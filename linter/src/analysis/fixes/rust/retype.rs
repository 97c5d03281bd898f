//! Widens a local variable or a private field, with all that it is assigned or compared with.

use rustc_hash::FxHashSet;

use super::references::may_be_reference;
use super::{is_const, leaves, typed_operands};
use crate::analysis::Facts;
use crate::analysis::fixes::tree::{Tree, for_each_binding, is_comparison};
use crate::analysis::fixes::{Remedy, is_listed};
use crate::analysis::value::{DecidedBy, Decision, Form};
use crate::domain::Width;
use crate::ir::{BinaryOp, Kind, NodeId, Pattern, Record, UnaryOp};
use crate::library::numbers::spell;
use crate::library::words::last_segment;
use crate::report::Edit;
use crate::{Language, Span};

/// Attributes and derived traits to which a field's type means nothing. Any other, such as `repr`,
/// `Serialize` or `Pod`, may tie it to bytes.
const NEUTRAL: &str = "Debug Clone Copy Default PartialEq Eq PartialOrd Ord Hash allow expect cfg \
    must_use non_exhaustive";
const FORMATTERS: &str = "format! print! println! eprint! eprintln! write! writeln! trace! debug! \
    info! warn! error!";
/// What a search of the text costs, beside one of the nodes.
const BYTES_PER_STEP: usize = 256;

struct Retyping<'t, 'a> {
    tree: &'t Tree<'t, 'a>,
    narrow: Width,
    /// The places that have the new type.
    own: FxHashSet<NodeId>,
    /// The values that they are made with.
    initial: Vec<NodeId>,
    /// Where the old type is written, if it is.
    declared: Option<Span>,
}

fn wide_name(narrow: Width) -> &'static str {
    if narrow.is_unsigned() { "u64" } else { "i64" }
}

pub(super) fn local(tree: &Tree, variable: usize, narrow: Width) -> Option<Vec<Edit>> {
    let variable = &tree.variables[variable];
    let [declaration] = variable.definitions[..] else { return None };
    let Kind::Let { pattern: Pattern::Bind { span, .. }, ty, value, .. } =
        tree.body.kind(declaration)
    else {
        return None;
    };
    let wide = wide_name(narrow);
    let annotation = match ty {
        Some(ty) if tree.text(ty.span) == spell(Language::Rust, None, narrow) => {
            Edit { span: ty.span, text: wide.into() }
        }
        Some(_) => return None,
        None => Edit { span: *span, text: format!("{}: {wide}", variable.name) },
    };
    let is_statement = matches!(tree.body.kind(tree.parent(declaration)?), Kind::Block { .. });
    let mut understood = Understood::default();
    understood.add(tree, variable.name)?;
    let function = tree.function.function.item.span;
    let is_plain = !tree
        .text(Span { start: tree.body.span(declaration).start, end: span.end })
        .contains(['&', '(']);
    (is_statement && is_plain && understood.covers(tree.query.text, function, variable.name))
        .then_some(())?;
    let retyping = Retyping {
        tree,
        narrow,
        own: variable.mentions.iter().copied().collect(),
        initial: value.iter().copied().collect(),
        declared: ty.as_ref().map(|ty| ty.span),
    };
    Some([vec![annotation], retyping.edits()?].concat())
}

pub(super) fn field(facts: &Facts, field: &Decision, narrow: Width) -> Remedy {
    let holds = |record: &&Record| {
        record.fields.iter().any(|it| it.ty.as_ref().is_some_and(|ty| ty.span.contains(field.span)))
    };
    let record = field.file.module.records.iter().find(holds);
    match record.map(|it| it.attributes.iter().all(|name| is_listed(NEUTRAL, last_segment(name)))) {
        Some(true) => field_edits(facts, field, narrow).map_or(Remedy::Unknown, Remedy::Types),
        Some(false) => Remedy::BothSides,
        None => Remedy::Unknown,
    }
}

fn field_edits(facts: &Facts, field: &Decision, narrow: Width) -> Option<Vec<Edit>> {
    let (module, text, name) = (field.file.module, facts.query.text, field.name);
    (field.file.is_checked() && facts.query.fix_effort.spend(text.len() / BYTES_PER_STEP))
        .then_some(())?;
    let fields = module.records.iter().flat_map(|it| it.fields.iter().map(move |one| (it, one)));
    let mut namesakes = fields.filter(|(_, other)| other.name == name);
    let ((record, declaration), is_alone) = (namesakes.next()?, namesakes.next().is_none());
    // A module in another file may use a private field of its parent.
    let has_submodules = module
        .imports
        .iter()
        .any(|import| import.path.strip_prefix("self.").is_some_and(|rest| !rest.contains('.')));
    let is_plain = declaration.ty.as_ref()?.span == field.span
        && text.get(field.span.range())? == spell(Language::Rust, None, narrow);
    let is_private = !declaration.is_public
        && !text[..declaration.span.start as usize].trim_end().ends_with(')');
    let is_positional = name.starts_with(|first: char| first.is_ascii_digit());
    let is_reinterpreted = text.contains("transmute") || text.contains("include!");
    if !is_alone || !is_plain || !is_private || has_submodules || is_positional || is_reinterpreted
    {
        return None;
    }
    let mut edits = vec![Edit { span: field.span, text: wide_name(narrow).into() }];
    let mut understood = Understood::default();
    understood.starts.insert(declaration.span.start);
    for function in &facts.functions {
        if !text.get(function.function.item.span.range())?.contains(name) {
            continue;
        }
        let tree = Tree::new(&facts.query, function)?;
        understood.add(&tree, name)?;
        let (own, initial) = Default::default();
        let mut retyping =
            Retyping { tree: &tree, narrow, own, initial, declared: Some(field.span) };
        for (id, node) in tree.body.nodes() {
            match &node.kind {
                Kind::Field { base, name: accessed, .. } if accessed == name => {
                    // A type from another file may have a field of this name.
                    let owner = tree.value(*base).core().form;
                    matches!(owner, Form::Record(found, _) if std::ptr::eq(found.item, record))
                        .then_some(())?;
                    retyping.own.insert(id);
                }
                Kind::Construct { ty, fields } => {
                    let built = ty.name().map(last_segment).filter(|it| *it != "Self");
                    let built = built.or(function.function.item.owner.as_deref());
                    for init in fields.iter().filter(|it| it.name.as_deref() == Some(name)) {
                        let before =
                            Span { start: node.span.start, end: tree.body.span(init.value).start };
                        // The shorthand `T { name }` has no room for a conversion.
                        let label = tree.text(before).trim_end_matches([' ', '(']).trim_end();
                        let label = label.strip_suffix(':')?.trim_end().strip_suffix(name)?;
                        (built == Some(&record.name)).then_some(())?;
                        understood.starts.insert(before.start + label.len() as u32);
                        retyping.initial.push(init.value);
                    }
                }
                _ => {}
            }
        }
        edits.extend(retyping.edits()?);
    }
    let is_destructured = understood.is_in_pattern;
    (!is_destructured && understood.covers(text, Span::new(0..text.len()), name)).then_some(edits)
}

/// The mentions of a name that the IR accounts for. Those in constants, macros, patterns and test
/// modules that were skipped are not among them.
#[derive(Default)]
struct Understood {
    starts: FxHashSet<u32>,
    /// Strings and parameters.
    spans: Vec<Span>,
    /// A struct's pattern names it as a field.
    is_in_pattern: bool,
}

impl Understood {
    fn add(&mut self, tree: &Tree, wanted: &str) -> Option<()> {
        tree.query.fix_effort.spend(tree.body.len()).then_some(())?;
        let item = tree.function.function.item;
        self.spans.extend(item.params.iter().filter(|it| it.name == wanted).map(|it| it.span));
        self.starts.insert(item.name_span.start);
        for (_, node) in tree.body.nodes() {
            match &node.kind {
                Kind::Path { name, .. } if name == wanted => {
                    _ = self.starts.insert(node.span.start)
                }
                Kind::Field { name, .. } if name == wanted => {
                    self.starts.insert(node.span.last_bytes(name.len()).start);
                }
                Kind::Str(_) => self.spans.push(node.span),
                Kind::Let { pattern, .. } | Kind::ForEach { pattern, .. } => {
                    self.bind(pattern, wanted)
                }
                Kind::Closure { params, .. } => {
                    params.iter().for_each(|it| self.bind(&it.0, wanted))
                }
                Kind::Match { arms, .. } => {
                    arms.iter().for_each(|it| self.bind(&it.pattern, wanted))
                }
                _ => {}
            }
        }
        Some(())
    }

    fn bind(&mut self, pattern: &Pattern, wanted: &str) {
        self.is_in_pattern |= names_field(pattern, wanted);
        for_each_binding(pattern, &mut |_, span| _ = self.starts.insert(span.start));
    }

    fn covers(&self, text: &str, within: Span, name: &str) -> bool {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let searched = text.get(within.range()).unwrap_or("");
        searched.match_indices(name).map(|(at, _)| at + within.start as usize).all(|at| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let line = before.rsplit('\n').next().unwrap_or("");
            // `name: 0` takes any type.
            let digits = after
                .strip_prefix(':')
                .map(str::trim_start)
                .filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
            let is_literal = digits.is_some_and(|it| {
                it.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_')
                    .trim_start()
                    .starts_with([',', '}'])
            });
            is_literal
                || before.ends_with(is_word)
                || after.starts_with(is_word)
                || self.starts.contains(&(at as u32))
                || line.split_once("//").is_some_and(|(code, _)| !code.contains('"'))
                || self.spans.iter().any(|span| span.range().contains(&at))
        })
    }
}

fn names_field(pattern: &Pattern, wanted: &str) -> bool {
    match pattern {
        Pattern::Tuple(parts) | Pattern::Either(parts) => {
            parts.iter().any(|part| names_field(part, wanted))
        }
        Pattern::Variant { fields, .. } => {
            fields.iter().any(|(name, part)| name == wanted || names_field(part, wanted))
        }
        _ => false,
    }
}

impl Retyping<'_, '_> {
    fn edits(&self) -> Option<Vec<Edit>> {
        let mut supplied = self.initial.clone();
        for &place in &self.own {
            self.follow(place, &mut supplied)?;
        }
        let mut edits = Vec::new();
        for leaf in supplied.into_iter().flat_map(|node| leaves(self.tree, node)) {
            edits.extend(self.converted(leaf)?);
        }
        Some(edits)
    }

    /// Checks the use of a wide value, and notes what has to be as wide.
    fn follow(&self, node: NodeId, supplied: &mut Vec<NodeId>) -> Option<()> {
        let (tree, body) = (self.tree, self.tree.body);
        let parent = tree.parent(node)?;
        match *body.kind(parent) {
            _ if self.initial.contains(&node) => {}
            Kind::Assign { op: Some(BinaryOp::Shl | BinaryOp::Shr), .. } => {}
            Kind::Assign { target, value, .. } if self.own.contains(&target) => {
                supplied.push(value)
            }
            Kind::Binary { op, left, right } if is_comparison(op) => supplied.extend([left, right]),
            ref kind @ Kind::Binary { .. } => {
                let operands = typed_operands(kind).filter(|it| it.contains(&node))?;
                supplied.extend(operands);
                self.follow(parent, supplied)?
            }
            Kind::Cast { ref ty, .. } => {
                let target = tree.value(parent).width.filter(|_| ty.name().is_some())?;
                (target.is_wide() || target.is_float()).then_some(())?
            }
            Kind::Call { callee, .. } => {
                let path = body.kind(callee).path()?;
                let is_same = path.strip_suffix(".from") == Some(wide_name(self.narrow));
                (is_same || is_listed(FORMATTERS, last_segment(path))).then_some(())?
            }
            _ => return None,
        }
        Some(())
    }

    /// The edit that an operand needs, if it needs one.
    fn converted(&self, leaf: NodeId) -> Option<Option<Edit>> {
        let (tree, wide) = (self.tree, wide_name(self.narrow));
        let (span, value) = (tree.body.span(leaf), tree.value(leaf));
        let narrow = spell(Language::Rust, None, self.narrow);
        // `From` infers no type, so the operand must have its own.
        let decided = value.decided.filter(|it| Some(it.span) != self.declared);
        let has_own_type = match tree.body.kind(leaf) {
            _ if self.own.contains(&leaf) => return Some(None),
            Kind::Int { suffix: None, .. } => return Some(None),
            Kind::Unary { op: UnaryOp::Negate, operand }
                if matches!(tree.body.kind(*operand), Kind::Int { suffix: None, .. }) =>
            {
                return Some(None);
            }
            Kind::Int { .. } if tree.text(span).ends_with(&narrow) => {
                return Some(Some(Edit { span: span.last_bytes(narrow.len()), text: wide.into() }));
            }
            Kind::Cast { ty, .. } if ty.name() == Some(&narrow) => {
                return Some(Some(Edit { span: ty.span, text: wide.into() }));
            }
            Kind::Field { .. } => true,
            Kind::Path { .. } if tree.variable(leaf).is_none() => true,
            Kind::Path { .. } | Kind::Index { .. } | Kind::Unary { op: UnaryOp::Deref, .. } => {
                decided.is_some()
            }
            Kind::Call { .. } | Kind::Unary { op: UnaryOp::Propagate, .. } => {
                decided.is_some_and(|it| it.by == DecidedBy::Return) && value.doubt.is_none()
            }
            _ => false,
        };
        let is_barred = is_const(tree, leaf) || may_be_reference(tree.query, tree.function, leaf);
        let edit = Edit { span, text: format!("{wide}::from({})", tree.text(span)) };
        (has_own_type && !is_barred).then_some(Some(edit))
    }
}
