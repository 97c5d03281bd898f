//! The public items of version 0.1.0, used as another crate may use them. It passes by compiling.
//!
//! Add to the crates freely. A change that needs an edit here breaks their users.

/// Builds a struct from exactly these fields, so it may neither gain nor lose one.
macro_rules! fields {
    ($name:ident { $($field:ident: $type:ty),* $(,)? }) => {
        const _: fn($($type),*) -> $name = |$($field),*| $name { $($field),* };
    };
}

/// Matches exactly these variants.
macro_rules! variants {
    ($name:ident { $($variant:ident $(($type:ty))?),* $(,)? }) => {
        const _: fn($name) = |value| match value {
            $($name::$variant { .. } => {})*
        };
        $(const _: () = {
            let _ $(: fn($type) -> $name)? = $name::$variant;
        };)*
    };
}

macro_rules! signatures {
    ($($item:expr => $type:ty;)*) => {
        $(const _: $type = $item;)*
    };
}

/// Each of the types has all of the traits.
macro_rules! traits {
    ([$($bounds:tt)*] for $($type:ty),* $(,)?) => {
        const _: () = {
            const fn has<T: $($bounds)*>() {}
            $(has::<$type>();)*
        };
    };
}

mod analysis;
mod project;
mod report;

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;
use std::process::ExitCode;

use widthlint_linter::report::Rule;
use widthlint_linter::{Language, STACK_BYTES, Span};

variants!(Language { Rust, Python, Cpp });
fields!(Span { start: u32, end: u32 });
traits!([Copy + Debug + Eq + Hash] for Language);
traits!([Copy + Debug + Default + Ord + Hash] for Span);
signatures! {
    STACK_BYTES => usize;
    Span::new => fn(Range<usize>) -> Span;
    Span::range => fn(Span) -> Range<usize>;
    Span::contains => fn(Span, Span) -> bool;
    Span::to => fn(Span, Span) -> Span;
    || widthlint_rules::RULES => fn() -> &'static [&'static Rule];
    widthlint_lsp::serve => fn() -> std::io::Result<ExitCode>;
}

#[test]
fn every_released_rule_keeps_its_name() {
    let released = "narrow-accumulator narrow-counter truncated-size narrow-format-field \
                    narrow-product memory-budget narrow-id unsigned-serialization unsigned-wrap \
                    ineffective-widening kernel-offset grid-limit unused-suppression \
                    unbounded-spin unchecked-atomic";
    for name in released.split(' ') {
        widthlint_linter::report::find_rule(widthlint_rules::RULES, name).unwrap();
    }
}
