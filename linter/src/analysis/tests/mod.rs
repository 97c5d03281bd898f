//! Properties of the interpreter that no finding shows.

mod intervals;
mod programs;
mod renaming;

use std::path::Path;

use super::summary::Index;
use super::*;
use crate::Language;
use crate::syntax::{self, Tests};

struct Alone;

impl Imports for Alone {
    fn summary(&self, _: &Path, _: &str) -> Option<Arc<Summary>> {
        None
    }

    fn mentions(&self, _: &str) -> Mentions {
        Mentions::default()
    }

    fn file(&self, _: &Arc<Path>) -> Option<Arc<Summary>> {
        None
    }

    fn rust_edition(&self) -> Option<u16> {
        Default::default()
    }

    fn is_hidden(&self) -> bool {
        false
    }

    fn standing(&self, _: &Path) -> Standing {
        Standing::Product
    }
}

fn with_facts<T: Send>(language: Language, text: &str, work: impl FnOnce(&Facts) -> T + Send) -> T {
    let run = || {
        let module =
            syntax::lower(text, language, Tests::Wanted).unwrap_or_else(|it| panic!("{}", it.0));
        let subject = Subject {
            path: Path::new("case"),
            text,
            module: &module,
            index: &Index::new(&module),
            imports: &Alone,
            assumptions: &Assumptions::default(),
            given: &Given::default(),
        };
        Facts::with(subject, work)
    };
    let thread = std::thread::Builder::new().stack_size(crate::STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap())
}
