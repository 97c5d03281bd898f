//! What every layer says about numbers: widths, intervals, symbolic sizes and the project's scale.

pub(crate) mod assumptions;
pub(crate) mod formula;
pub(crate) mod given;
pub(crate) mod meaning;
pub(crate) mod measure;
pub(crate) mod range;
pub(crate) mod size;
pub(crate) mod width;

pub(crate) use assumptions::{Quantity, Scale};
pub(crate) use given::Given;
pub(crate) use measure::Measure;
pub(crate) use range::Range;
pub(crate) use width::{Doubt, Library, Width};
