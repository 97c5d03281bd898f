//! Rust modules that `#[path]` moves. Only the file that declares one knows where it is, so they
//! are looked for once the usual place has failed.

use std::path::Path;
use std::sync::Arc;

use super::Lowered;
use crate::Language;
use crate::analysis::Imports;
use crate::project::absolute;

impl Lowered<'_> {
    /// Follows a module's path from file to file.
    pub(super) fn placed_module(&self, from: &Path, name: &str) -> Option<Arc<Path>> {
        if self.project.imported_language(from) != Language::Rust {
            return None;
        }
        let (mut file, mut start) = (Arc::<Path>::from(from), 0);
        for end in name.match_indices('.').map(|(at, _)| at).chain([name.len()]) {
            // Several segments, after an inline module.
            let step = &name[start..end];
            let usual = match step {
                "self" => Some(file.clone()),
                _ if start == 0 || step == "super" => self.project.resolve(&file, step),
                _ => self.project.resolve(&file, &format!("self.{step}")),
            };
            if let Some(next) = usual.or_else(|| self.declared_in(&file, step)) {
                (file, start) = (next, end + 1);
            }
        }
        (start > name.len()).then_some(file)
    }

    fn declared_in(&self, file: &Arc<Path>, name: &str) -> Option<Arc<Path>> {
        let (summary, folder) = (self.file(file)?, file.parent()?);
        let module = &summary.module;
        let placed = module.placed_modules.iter().filter(|placed| placed.path == name);
        let mut candidates = Vec::new();
        for placed in placed {
            let inline = name.rsplit_once('.').map(|(inline, _)| inline.replace('.', "/"));
            let bases = match inline {
                Some(inline) => vec![file.with_extension("").join(&inline), folder.join(inline)],
                None => vec![folder.into()],
            };
            candidates.extend(bases.iter().map(|base| absolute(base, Path::new(&placed.file))));
        }
        // The children of a file that was itself moved lie beside it.
        if module.imports.iter().any(|import| import.path.strip_prefix("self.") == Some(name)) {
            let child = folder.join(name.replace('.', "/"));
            candidates.extend([child.with_extension("rs"), child.join("mod.rs")]);
        }
        self.project.first_file(candidates).map(Arc::from)
    }
}
