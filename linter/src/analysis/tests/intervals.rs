//! An interval is proof: whatever a program computes lies within it.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::programs::{Target, VARIABLES, statements};
use super::with_facts;
use crate::Language;
use crate::analysis::Facts;
use crate::domain::{Range, Width};
use crate::ir::{Kind, Pattern};

/// Those of `w0`, `w1` and so on.
fn watched_ranges(facts: &Facts) -> Vec<Range> {
    let function = facts.functions.iter().find(|it| it.function.item.name == "f").unwrap();
    let mut watched = Vec::new();
    for (_, node) in function.body.nodes() {
        let (name, value) = match &node.kind {
            Kind::Let { pattern: Pattern::Bind { name, .. }, value: Some(value), .. } => {
                (Some(name.as_str()), value)
            }
            Kind::Assign { target, value, .. } => (function.body.kind(*target).path(), value),
            _ => continue,
        };
        watched.extend(name.filter(|it| it.starts_with('w')).map(|_| function.value(*value).range));
    }
    watched
}

#[test]
fn every_value_of_a_run_lies_within_its_interval() {
    let language = prop_oneof![Just(Language::Rust), Just(Language::Cpp), Just(Language::Python)];
    let width = prop_oneof![Just(Width::I32), Just(Width::U32), Just(Width::I64)];
    let input = prop_oneof![3 => -3..10_i128, 2 => -300..300_i128, 1 => -70_000..70_000_i128];
    let strategy = (language, width, statements(), vec(vec(input, VARIABLES), 24));
    let cases = std::env::var("PROPTEST_CASES").map_or(1500, |it| it.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let bounded = Cell::new(0);
    let outcome = TestRunner::new(config).run(&strategy, |(language, width, body, inputs)| {
        let target = Target { language, width };
        let (text, watched) = target.write(&body);
        let ranges = with_facts(language, &text, watched_ranges);
        prop_assert_eq!(ranges.len(), watched.len(), "{}", text);
        for input in inputs {
            let input: Vec<_> =
                input.iter().map(|it| if width.is_unsigned() { it.abs() } else { *it }).collect();
            let mut seen = Vec::new();
            target.run(&body, &mut input.clone(), &mut seen);
            for (statement, value) in seen {
                let at = watched.iter().position(|it| *it == statement).unwrap();
                prop_assert!(
                    Range::exactly(value).fits(ranges[at]),
                    "w{at} = {value} is outside {:?} for {input:?} in\n{text}",
                    ranges[at]
                );
                bounded.set(bounded.get() + usize::from(ranges[at].high < Width::I32.max()));
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| {
        panic!("{}", failure.to_string().split("minimal failing").next().unwrap())
    });
    assert!(bounded.get() > 5000, "only {} values had a bound", bounded.get());
}
