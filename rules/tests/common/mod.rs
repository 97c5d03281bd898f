//! Finding the fixtures and the examples on the rules' pages.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use widthlint_linter::STACK_BYTES;
use widthlint_linter::project::{Config, Disk, Options, Project};
use widthlint_linter::report::{Confidence, Rule, find_rule};
use widthlint_rules::RULES;

/// One file of `fixtures/<rule>/`, or one folder there.
pub struct Case {
    pub files: Vec<PathBuf>,
    config: Config,
}

impl Case {
    pub fn all_of(rule: &Rule) -> Vec<Self> {
        let folder = repository().join("fixtures").join(rule.name);
        let entries = folder.read_dir().unwrap_or_else(|_| panic!("{} has no fixtures", rule.name));
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        let finder = project(Config::Isolated);
        let case = |path: PathBuf| {
            let settings = path.join("widthlint.toml");
            let config = if settings.is_file() { Config::File(settings) } else { Config::Isolated };
            Self { files: finder.discover(&[path]).unwrap().files, config }
        };
        paths.into_iter().map(case).collect()
    }

    pub fn project(&self) -> Project {
        project(self.config.clone())
    }
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Shows findings of every rule at every confidence.
pub fn project(config: Config) -> Project {
    let confidence = Some(Confidence::Possible);
    let options = Options { cwd: repository().into(), config, confidence, ..Options::default() };
    Project::new(Arc::new(Disk), RULES, options).unwrap()
}

/// All rules, or the one that `RULE` names.
pub fn chosen_rules() -> Vec<&'static Rule> {
    std::env::var("RULE").map_or(RULES.to_vec(), |name| vec![find_rule(RULES, &name).unwrap()])
}

/// A file name for the first fenced block under a heading of the rule's page, and its code.
pub fn fenced_example(rule: &Rule, heading: &str) -> (&'static str, String) {
    let section = rule.page.lines().skip_while(|&line| line != heading).skip(1);
    let mut lines = section.skip_while(|line| !line.starts_with("```") && !line.starts_with("## "));
    let file = match lines.next() {
        Some("```rust") => "example.rs",
        Some("```python") => "example.py",
        Some("```cpp") => "example.cpp",
        Some("```cuda") => "example.cu",
        _ => panic!("{} has no tagged fence under `{heading}`", rule.name),
    };
    (file, lines.take_while(|&line| line != "```").flat_map(|line| [line, "\n"]).collect())
}

pub fn on_large_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, test).unwrap();
    });
}
