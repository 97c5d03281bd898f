//! Candidates are found without reading the project's own names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::with_facts;
use crate::Language;
use crate::analysis::Facts;
use crate::analysis::candidates::{Step, declarations};
use crate::ir::Kind;

const WIDTH_RULES: &str = "narrow-accumulator narrow-counter narrow-format-field narrow-id \
                           narrow-product truncated-size kernel-offset grid-limit";

/// What the file declares, less what it also uses as a library's word.
fn own_names(facts: &Facts) -> BTreeSet<String> {
    let module = facts.query.resolver.checked.module;
    let written = |span: crate::Span| facts.query.text[span.range()].to_owned();
    let fields =
        module.records.iter().flat_map(|record| &record.fields).map(|it| it.name.to_string());
    let mut names: BTreeSet<_> =
        fields.chain(module.constants.iter().map(|it| it.name.to_string())).collect();
    let mut foreign = BTreeSet::new();
    for function in &facts.functions {
        names.insert(function.function.item.name.to_string());
        names.extend(function.function.item.params.iter().map(|it| it.name.to_string()));
        names.extend(function.bindings.iter().map(|(span, _)| written(*span)));
        for (_, node) in function.body.nodes() {
            match &node.kind {
                Kind::Assign { target, .. } => {
                    names.extend(function.body.kind(*target).path().map(str::to_owned))
                }
                Kind::Call { callee, args } => {
                    let callee = function.body.kind(*callee).name().unwrap_or("");
                    foreign.extend(
                        callee
                            .split('.')
                            .filter(|it| !facts.query.resolver.checked.defines(it))
                            .map(str::to_owned),
                    );
                    foreign.extend(
                        args.iter().filter_map(|arg| arg.name.as_deref()).map(str::to_owned),
                    );
                }
                Kind::Field { name, .. } if facts.query.dialect.is_dynamic || name.len() == 1 => {
                    _ = foreign.insert(name.to_string())
                }
                _ => {}
            }
        }
    }
    foreign.extend(module.imports.iter().flat_map(|it| it.path.split('.')).map(str::to_owned));
    names.retain(|name| !foreign.contains(name) && !name.starts_with('_') && name != "self");
    names
}

fn renamed(text: &str, names: &BTreeSet<String>) -> String {
    let neutral: BTreeMap<_, _> =
        names.iter().enumerate().map(|(at, name)| (name.as_str(), format!("zq{at}"))).collect();
    let words = regex::Regex::new(r"\b[A-Za-z_]\w*").unwrap();
    let each =
        |word: &regex::Captures| neutral.get(&word[0]).cloned().unwrap_or_else(|| word[0].into());
    words.replace_all(text, each).into()
}

/// By line.
fn candidates(facts: &Facts) -> Vec<(usize, Step)> {
    let noted =
        facts.functions.iter().flat_map(|function| function.notes.candidates.iter().copied());
    let all = noted.chain(declarations(&facts.query, &facts.functions));
    let mut all: Vec<_> = all
        .map(|it| (facts.query.text[..it.span.start as usize].lines().count(), it.step))
        .collect();
    all.sort();
    all
}

#[test]
fn every_candidate_of_the_fixtures_survives_neutral_names() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
    let (mut compared, mut names_changed) = (0, 0);
    for entry in
        WIDTH_RULES.split_whitespace().flat_map(|rule| fixtures.join(rule).read_dir().unwrap())
    {
        let path = entry.unwrap().path();
        let language = match path.extension().and_then(|it| it.to_str()) {
            Some("rs") => Language::Rust,
            Some("py") => Language::Python,
            Some("cpp" | "cu") => Language::Cpp,
            _ => continue,
        };
        let text = std::fs::read_to_string(&path).unwrap();
        let (names, before) =
            with_facts(language, &text, |facts| (own_names(facts), candidates(facts)));
        let after = with_facts(language, &renamed(&text, &names), candidates);
        assert_eq!(before, after, "{}", path.display());
        (compared, names_changed) = (compared + before.len(), names_changed + names.len());
    }
    assert!(compared > 200 && names_changed > 300, "{compared} candidates, {names_changed} names");
}
