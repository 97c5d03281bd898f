//! The engine of widthlint. Data flows one way: text, IR, facts, findings. It knows no rule.

pub mod analysis;
mod domain;
mod ir;
mod library;
pub mod project;
pub mod report;
mod syntax;

pub use ir::{Language, Span};
pub use syntax::STACK_BYTES;
