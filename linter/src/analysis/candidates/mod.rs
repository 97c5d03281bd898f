//! The places where a number can wrap, by types and proved bounds alone.

mod declared;
mod sinks;

pub(crate) use self::declared::declarations;
pub(crate) use self::sinks::{Address, Sinks, Track, Uses};
use super::resolve::File;
use super::value::Value;
use crate::Span;
use crate::domain::{Range, Width};
use crate::ir::{Body, Function, NodeId};

/// What is done to a number where it can wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Step {
    /// Also a shift.
    Product,
    /// Also a rounding up.
    Sum,
    Narrowing,
    /// A narrow field is read from a file or a message.
    Read,
    /// A narrow array is made, whose content comes later.
    Blank,
    /// A field, a parameter or an alias is declared narrow.
    Declaration,
    /// A variable is added to, round after round or call after call.
    Total,
    /// The extent of this axis of a grid.
    Grid(u8),
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub step: Step,
    pub file: &'a File<'a>,
    pub span: Span,
    pub node: Option<(&'a Body, NodeId)>,
    /// The one that it is written in.
    pub function: Option<&'a Function>,
    /// The call by which the analysed function gets there.
    pub call: Option<Span>,
    pub is_device: bool,
    /// In the narrow type, with the size that it would have in a wide one.
    pub result: Value<'a>,
    /// The two sides; a total and its step; or what is narrowed, twice.
    pub operands: [Value<'a>; 2],
    /// Its interval in unbounded integers.
    pub exact: Range,
    pub track: &'a Track<'a>,
}

impl<'a> Candidate<'a> {
    pub fn uses(&self) -> Uses<'a> {
        self.track.uses.get()
    }

    pub fn width(&self) -> Width {
        match self.result.width {
            // In a kernel, an unsigned id times a width is mostly kept in an `int`.
            Some(Width::U32)
                if self.is_device
                    && self.step == Step::Product
                    && self.uses().sinks.has(Sinks::SIGNED) =>
            {
                Width::I32
            }
            width => width.unwrap_or(Width::I32),
        }
    }

    /// The largest value that does no harm.
    pub fn limit(&self) -> i128 {
        match self.step {
            Step::Grid(1..) => crate::library::kernels::GRID_LIMIT,
            _ => self.width().max(),
        }
    }

    pub fn concerns_a_kernel(&self) -> bool {
        let is_tally = self.step == Step::Total && !self.uses().sinks.has(Sinks::ADDRESS);
        (self.is_device && !is_tally) || matches!(self.step, Step::Grid(_))
    }

    pub fn counts_by_one(&self) -> bool {
        self.step == Step::Total && self.operands[1].range.constant() == Some(1)
    }

    /// A functor's `operator()` is the body of a kernel, and no method.
    pub fn is_in_method(&self) -> bool {
        self.function.is_some_and(|it| it.owner.is_some() && !it.name.ends_with(')'))
    }

    /// A parameter is narrowed as it came, so the fault is in handing it over.
    pub fn narrows_an_argument(&self) -> bool {
        self.step == Step::Narrowing && self.call.is_some() && self.operands[0].trail.is_parameter
    }
}
