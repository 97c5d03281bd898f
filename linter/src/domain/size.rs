//! How large a number gets, in terms of where it comes from. A size is evidence, never proof.

use std::cell::Cell;

use super::Measure;

pub(crate) type Size<'a> = &'a Term<'a>;

pub(crate) struct Term<'a> {
    pub form: Shape<'a>,
    /// It runs over positions, as a loop counter, a thread's id or a loaded number does.
    pub is_index: bool,
    /// It is an index, and not only by being loaded.
    pub is_position: bool,
    /// For an index, what a loop condition, an early return or a mask keeps it below.
    pub below: Cell<Option<Size<'a>>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    Constant(i128),
    Dimension(Dimension<'a>),
    /// The name is carried for the ranking. Nothing before it reads one.
    Named(&'a str, Size<'a>),
    /// An element of the collection with this name.
    Element(&'a str, Size<'a>),
    /// A position below the size.
    Index(Size<'a>),
    Sum(Size<'a>, Size<'a>),
    Difference(Size<'a>, Size<'a>),
    Product(Size<'a>, Size<'a>),
    Quotient(Size<'a>, Size<'a>),
    Least(Size<'a>, Size<'a>),
    Either(Size<'a>, Size<'a>),
    Carried(&'a Carried<'a>),
}

/// A variable that a loop changes. It is read before the change is met, so that is filled in later.
pub(crate) struct Carried<'a> {
    pub start: Size<'a>,
    pub growth: Cell<Option<Growth<'a>>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Growth<'a> {
    pub step: Size<'a>,
    pub trips: Size<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Dimension<'a> {
    pub origin: Origin,
    /// The name of the tensor or collection that it measures, if any.
    pub of: &'a str,
    /// The identity of that, or else of the value itself.
    pub identity: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Unknown,
    Parameter,
    Field,
    /// A `constexpr`, or a template or constant parameter.
    CompileTime,
    /// A library says what it is.
    Measured(Measure),
    /// The extent of one axis. Negative ones count from the end. `rank` is 0 where it is not known.
    Axis {
        at: i8,
        rank: u8,
    },
    Stride(i8),
    /// The product of a collection's elements, or of only some.
    Volume {
        is_part: bool,
    },
    /// The distance between two pointers into a buffer.
    Distance,
    Length {
        holds_bytes: Option<bool>,
        is_stored: bool,
    },
    /// The blocks on one axis of a grid that is out of sight.
    Grid(u8),
    /// Read from a tensor by a kernel.
    Loaded,
    /// The rounds of a loop with no count in sight.
    Trips,
    /// The calls that an object or a global lives through.
    Calls,
}

/// How many terms of one size are looked at.
const MAX_VISITS: usize = 200;

impl<'a> Term<'a> {
    pub fn new(form: Shape<'a>) -> Self {
        let (is_index, is_position) = match form {
            Shape::Constant(_) => (false, false),
            Shape::Dimension(dimension) => (dimension.origin == Origin::Loaded, false),
            Shape::Index(_) | Shape::Carried(_) => (true, true),
            Shape::Named(_, inner) | Shape::Element(_, inner) | Shape::Quotient(inner, _) => {
                (inner.is_index, inner.is_position)
            }
            Shape::Sum(left, right)
            | Shape::Difference(left, right)
            | Shape::Product(left, right)
            | Shape::Least(left, right)
            | Shape::Either(left, right) => {
                (left.is_index || right.is_index, left.is_position || right.is_position)
            }
        };
        Self { form, is_index, is_position, below: Cell::new(None) }
    }

    /// Without the names around it.
    pub fn bare(&'a self) -> Size<'a> {
        match self.form {
            Shape::Named(_, inner) | Shape::Element(_, inner) => inner.bare(),
            _ => self,
        }
    }

    /// Where it came from, if it is one dimension.
    pub fn origin(&'a self) -> Option<Origin> {
        match self.bare().form {
            Shape::Dimension(dimension) => Some(dimension.origin),
            _ => None,
        }
    }

    /// Sizes are not negative, so what bounds a sum bounds each of its terms.
    pub fn keep_below(&'a self, bound: Size<'a>) {
        let mut open = vec![self];
        for _ in 0..MAX_VISITS {
            let Some(term) = open.pop() else { break };
            if !term.is_index || term.below.get().is_some() {
                continue;
            }
            term.below.set(Some(bound));
            match term.form {
                Shape::Named(_, inner) | Shape::Element(_, inner) | Shape::Least(inner, _) => {
                    open.push(inner)
                }
                Shape::Sum(left, right) => open.extend([left, right]),
                Shape::Carried(carried) => open.push(carried.start),
                _ => {}
            }
        }
    }

    /// The dimensions that it is made of.
    pub fn dimensions(&'a self) -> Vec<Dimension<'a>> {
        let (mut found, mut open) = (Vec::new(), vec![self]);
        for _ in 0..MAX_VISITS {
            let Some(term) = open.pop() else { break };
            open.extend(term.below.get());
            match term.form {
                Shape::Constant(_) => {}
                Shape::Dimension(dimension) => found.push(dimension),
                Shape::Named(_, inner) | Shape::Element(_, inner) | Shape::Index(inner) => {
                    open.push(inner)
                }
                Shape::Sum(left, right)
                | Shape::Difference(left, right)
                | Shape::Product(left, right)
                | Shape::Quotient(left, right)
                | Shape::Least(left, right)
                | Shape::Either(left, right) => open.extend([right, left]),
                Shape::Carried(carried) => {
                    open.push(carried.start);
                    open.extend(carried.growth.get().iter().flat_map(|it| [it.trips, it.step]));
                }
            }
        }
        found
    }
}
