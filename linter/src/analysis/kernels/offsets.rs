//! What rules are told about a kernel's offsets, and the edit that widens them.

use rustc_hash::FxHashSet;

use super::value::{At, Cause, Source, Suspect, Term};
use super::verdict::Harm;
use super::walk::Walk;
use crate::analysis::width::Width;
use crate::library::kernels::{Axis, is_batch_stride, is_small_tensor};
use crate::report::{Confidence, Edit, Place};
use crate::{Language, Span};

/// The offsets of one kernel that are computed in 32 bits and can pass them.
#[derive(Clone, Debug)]
pub struct WrappingOffsets {
    /// The kernel, or the helper that holds the first offset.
    pub function: String,
    pub language: Language,
    pub confidence: Confidence,
    pub first: Offset,
    pub others: Vec<Offset>,
    /// Where the index, and the stride or width, got their types.
    pub declarations: Vec<Place>,
    pub launch: Option<Span>,
    /// Widens every one of the offsets. Empty where no cast is enough.
    pub widening: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct Offset {
    pub cause: Cause,
    /// The arithmetic, or the call that leads to it.
    pub span: Span,
    /// The arithmetic, if it is in a macro or in another file.
    pub inside: Option<Place>,
    pub tensor: String,
    pub width: Width,
    /// The index is loaded from a table whose dtype is out of sight.
    pub assumes_dtype: bool,
    /// `None` for a flat index.
    pub shape: Option<BreakingShape>,
}

/// A shape at which an offset wraps: `count` of `unit`, with `elements` each.
#[derive(Clone, Copy, Debug)]
pub struct BreakingShape {
    pub count: u64,
    pub unit: &'static str,
    pub elements: u64,
}

fn place(at: At) -> Place {
    at.file.place(at.span)
}

impl<'a> Walk<'a, '_> {
    /// Leaves out the places in `reported`, which belong to the findings of other kernels.
    pub fn wrapping_offsets(
        &self,
        kernel: &str,
        text: &str,
        reported: &FxHashSet<Span>,
    ) -> Option<WrappingOffsets> {
        let mut harms = self.harms();
        harms.retain(|harm| !reported.contains(&self.offset(harm).span));
        let first = *harms.first()?;
        // A kernel that is handed one huge tensor is handed its siblings too.
        let table = |harm: &Harm| {
            let Suspect { term, narrow, .. } = self.suspects[harm.suspect];
            narrow.decided.filter(|_| term.source == Some(Source::Loaded)).map(|at| at.span)
        };
        let all = harms.clone();
        harms.retain(|harm| {
            harm.confidence == first.confidence
                || harm.is_borderline
                || table(harm).is_some()
                    && table(harm) == table(&first)
                    && !is_small_tensor(harm.tensor)
        });
        let mut tensors = FxHashSet::default();
        let (each_tensor, again): (Vec<_>, Vec<_>) =
            harms.into_iter().partition(|harm| tensors.insert(harm.tensor));
        let harms = [each_tensor, again].concat();
        // Widening one term of an address would silence the finding while its sibling still wraps.
        let to_widen: Vec<_> =
            all.into_iter().filter(|harm| tensors.contains(harm.tensor)).collect();
        let suspect = &self.suspects[first.suspect];
        let declarations = [suspect.narrow.decided, suspect.factor_decided];
        Some(WrappingOffsets {
            function: suspect.function.map_or(kernel, |function| &function.name).to_owned(),
            language: self.language(),
            confidence: first.confidence,
            first: self.offset(&first),
            others: harms[1..].iter().map(|harm| self.offset(harm)).collect(),
            declarations: declarations.into_iter().flatten().map(place).collect(),
            launch: None,
            widening: self.widening(&to_widen, text).unwrap_or_default(),
        })
    }

    fn offset(&self, harm: &Harm) -> Offset {
        let suspect = &self.suspects[harm.suspect];
        Offset {
            cause: suspect.cause,
            span: suspect.call.unwrap_or(suspect.at.span),
            inside: suspect.call.map(|_| place(suspect.at)),
            tensor: harm.tensor.to_owned(),
            width: suspect.narrow.width,
            assumes_dtype: suspect.narrow.is_doubtful,
            shape: (!suspect.term.is_position()).then(|| breaking_shape(suspect, harm.reach)),
        }
    }

    fn widening(&self, harms: &[Harm], text: &str) -> Option<Vec<Edit>> {
        let wide = if text.contains("int64_t") { "int64_t" } else { "long long" };
        let (open, close) = match self.language() {
            Language::Cpp => (format!("static_cast<{wide}>("), ")".to_owned()),
            Language::Python => {
                let module = self.triton_language()?;
                (format!("{module}.cast("), format!(", {module}.int64)"))
            }
            Language::Rust => return None,
        };
        let harmful: FxHashSet<_> =
            harms.iter().map(|harm| self.suspects[harm.suspect].at.span).collect();
        let mut edits = Vec::new();
        // A loop's second run, or a second call, makes further suspects of the same place.
        for suspect in self.suspects.iter().filter(|suspect| harmful.contains(&suspect.at.span)) {
            let operand = suspect.operand.filter(|_| suspect.call.is_none())?;
            edits.extend(
                suspect
                    .holders
                    .iter()
                    .map(|&span| Edit { span, text: retyped(&text[span.range()], wide) }),
            );
            let is_widened = |&inner: &usize| harmful.contains(&self.suspects[inner].at.span);
            if !suspect.inner.iter().any(is_widened) {
                edits.push(Edit {
                    span: operand,
                    text: [&open, &text[operand.range()], &close].concat(),
                });
            }
        }
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        edits.is_sorted_by(|before, after| before.span.end <= after.span.start).then_some(edits)
    }

    /// The file's own name for `triton.language`.
    fn triton_language(&self) -> Option<String> {
        let imports = &self.frame.file.module.imports;
        let bound_to = |test: fn(&str) -> bool| {
            imports.iter().find(|import| test(&import.path))?.binding.as_deref()
        };
        let direct = bound_to(|path| {
            path == "triton.language" || path.contains("triton") && path.ends_with(".tl")
        });
        direct
            .map(str::to_owned)
            .or_else(|| Some(format!("{}.language", bound_to(|path| path == "triton")?)))
    }
}

/// Keeps the qualifiers that a type's span may take in.
fn retyped(written: &str, wide: &str) -> String {
    let qualifiers =
        written.split_whitespace().filter(|word| matches!(*word, "const" | "volatile"));
    qualifiers.chain([wide]).collect::<Vec<_>>().join(" ")
}

/// Rows are given the width that was estimated for them. Of anything else there are few.
fn breaking_shape(suspect: &Suspect, reach: f64) -> BreakingShape {
    const WIDTHS: std::ops::RangeInclusive<u64> = 4096..=131_072;
    let Term { index, stride, .. } = suspect.term;
    let limit = suspect.limit();
    let few = |count, unit| BreakingShape { count, unit, elements: limit / count };
    match index.axis {
        Some(Axis::Heads) => few(64, "heads"),
        Some(Axis::Experts) => few(256, "experts"),
        Some(Axis::Pages) => few(131_072, "pages"),
        Some(Axis::Batch) => few(32, "batch entries"),
        _ if index.usual < 4096.0 && stride.is_some_and(|stride| is_batch_stride(stride.name)) => {
            few(32, "batch entries")
        }
        _ if index.usual < 4096.0 && !index.is_guess() => few(64, "slices"),
        _ => {
            let estimate = ((reach / index.usual) as u64).min(limit).next_power_of_two();
            let elements = if WIDTHS.contains(&estimate) { estimate } else { 8192 };
            BreakingShape { count: limit / elements, unit: "rows", elements }
        }
    }
}
