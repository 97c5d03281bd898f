//! What the fuzz targets share: checking one file that exists only in memory.

use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use widthlint_linter::STACK_BYTES;
use widthlint_linter::project::{Config, Options, Project, SourceProvider};
use widthlint_linter::report::{Confidence, apply_fixes};
use widthlint_rules::RULES;

const FOLDER: &str = "/fuzz";

struct OneFile {
    name: &'static str,
    bytes: Vec<u8>,
}

impl SourceProvider for OneFile {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.is_file(path).then(|| self.bytes.clone()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn is_file(&self, path: &Path) -> bool {
        path == Path::new(FOLDER).join(self.name)
    }
}

/// Checks the file with every rule, applies the fixes, and asks about the integer in its middle.
/// libFuzzer stops at any panic, even one that the linter would catch.
pub fn check(name: &'static str, bytes: &[u8]) {
    static WORKER: LazyLock<ThreadPool> = LazyLock::new(|| {
        ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().unwrap()
    });
    WORKER.install(|| exercise(OneFile { name, bytes: bytes.to_vec() }));
}

fn exercise(file: OneFile) {
    let (path, middle) = (Path::new(file.name), file.bytes.len() / 2);
    let options = Options {
        cwd: FOLDER.into(),
        config: Config::Isolated,
        // Only the default takes the shortcuts.
        confidence: file.bytes.len().is_multiple_of(2).then_some(Confidence::Possible),
        ..Options::default()
    };
    let project = Project::new(Arc::new(file), RULES, options).unwrap();
    for finding in project.check(path).findings {
        let related = finding.related.iter().map(|related| &related.location);
        for place in related.chain([&finding.location]) {
            assert!(place.source.text().get(place.span.range()).is_some(), "{finding:?}");
            assert!(place.start() <= place.end());
            place.source.file_line(place.span.start);
        }
        if let Some(fix) = &finding.fix {
            // Refusing, as for bytes that are no text, is a fine answer.
            drop(apply_fixes(&finding.location.source, &[fix]));
        }
    }
    project.describe(path, middle as u32);
    project.explain(path, widthlint_linter::Span { start: 0, end: middle as u32 });
}
