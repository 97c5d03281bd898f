//! Spans that lie within one another, such as statements or functions.

use std::cmp::Reverse;

use crate::Span;

pub(crate) struct Nesting<T> {
    /// By start, outer before inner.
    items: Vec<(Span, T)>,
    parents: Vec<Option<usize>>,
}

impl<T> Nesting<T> {
    pub fn new(items: impl IntoIterator<Item = (Span, T)>) -> Self {
        let mut nesting = Self { items: items.into_iter().collect(), parents: Vec::new() };
        nesting.items.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        for index in 0..nesting.items.len() {
            let parent = nesting.around(index.checked_sub(1), nesting.items[index].0.start);
            nesting.parents.push(parent);
        }
        nesting
    }

    pub fn innermost(&self, offset: u32) -> Option<&(Span, T)> {
        let last = self.items.partition_point(|(span, _)| span.start <= offset).checked_sub(1);
        self.around(last, offset).map(|index| &self.items[index])
    }

    /// Outer before inner.
    pub fn starting_in(&self, range: std::ops::Range<u32>) -> impl Iterator<Item = Span> {
        let first = self.items.partition_point(|(span, _)| span.start < range.start);
        let spans = self.items[first..].iter().map(|(span, _)| *span);
        spans.take_while(move |span| span.start < range.end)
    }

    fn around(&self, from: Option<usize>, offset: u32) -> Option<usize> {
        std::iter::successors(from, |&index| self.parents[index])
            .find(|&index| offset < self.items[index].0.end)
    }
}
