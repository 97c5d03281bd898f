//! Making sizes, and carrying candidates along with the values that they go into.

use super::candidates::Track;
use super::query::Query;
use super::value::Value;
use crate::domain::size::{Dimension, Origin, Shape, Size, Term};
use crate::domain::{Measure, Width};

/// How many candidates one value is followed for. The latest are kept.
const MAX_TRACKS: usize = 10;

impl<'a> Query<'a> {
    pub fn term(&self, shape: Shape<'a>) -> Size<'a> {
        self.alloc(Term::new(shape))
    }

    pub fn dimension(&self, origin: Origin, of: &'a str, identity: u64) -> Size<'a> {
        self.term(Shape::Dimension(Dimension { origin, of, identity }))
    }

    pub fn measured(&self, measure: Measure) -> Size<'a> {
        self.dimension(Origin::Measured(measure), "", 0)
    }

    /// Without the bound that its interval adds.
    pub fn own_size(&self, value: &Value<'a>) -> Size<'a> {
        value.size.unwrap_or_else(|| {
            let unknown = self.dimension(Origin::Unknown, "", value.identity);
            if value.name.is_empty() {
                unknown
            } else {
                self.term(Shape::Named(value.name, unknown))
            }
        })
    }

    pub fn size(&self, value: &Value<'a>) -> Size<'a> {
        if let Some(constant) = value.range.constant() {
            return self.term(Shape::Constant(constant));
        }
        let (own, high) = (self.own_size(value), value.range.high);
        // The end of a 32-bit type is where the value breaks, not how far it wants to go.
        let is_of_type = value.width.is_some_and(|width| width.bits() > 8 && high == width.max());
        match high < Width::I32.max() / 2 && !is_of_type {
            true => self.term(Shape::Least(own, self.term(Shape::Constant(high)))),
            false => own,
        }
    }

    pub fn product(&self, sizes: impl IntoIterator<Item = Size<'a>>) -> Size<'a> {
        let product = sizes.into_iter().reduce(|all, next| self.term(Shape::Product(all, next)));
        product.unwrap_or_else(|| self.term(Shape::Constant(1)))
    }

    pub fn tracks_of_both(&self, first: &Value<'a>, second: &Value<'a>) -> &'a [&'a Track<'a>] {
        self.with_tracks(first.trail.tracks, second.trail.tracks)
    }

    pub fn with_tracks(
        &self,
        known: &'a [&'a Track<'a>],
        more: &'a [&'a Track<'a>],
    ) -> &'a [&'a Track<'a>] {
        if known.is_empty() || more.is_empty() || std::ptr::eq(known, more) {
            return if known.is_empty() { more } else { known };
        }
        let is_new = |track: &&&Track<'a>| !known.iter().any(|old| std::ptr::eq(*old, **track));
        let all: Vec<_> = known.iter().chain(more.iter().filter(is_new)).copied().collect();
        self.alloc_all(&all[all.len().saturating_sub(MAX_TRACKS)..])
    }
}
