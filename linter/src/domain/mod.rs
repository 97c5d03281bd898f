//! What the analysis and the library tables both speak of.

mod given;

pub(crate) use given::Given;
