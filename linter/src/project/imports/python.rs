//! From a Python module's name to its file.

use std::path::{Path, PathBuf};

use super::within_project;
use crate::project::Project;

/// Where packages are looked for in each folder above the importing file.
const PACKAGE_FOLDERS: &[&str] = &["", "src", "python"];

impl Project {
    pub(super) fn python_module(&self, path: &Path, name: &str) -> Option<PathBuf> {
        let dotted = name.trim_start_matches('.');
        if let Some(levels_up) = (name.len() - dotted.len()).checked_sub(1) {
            return self.python_module_in(path.ancestors().nth(levels_up)?, dotted);
        }
        let folder = self.folder(path);
        let configured = folder.settings.iter().flat_map(|settings| settings.python_roots());
        // A package is no root: its `torch.py` is not what `import torch` means.
        let is_root = |root: &PathBuf| !self.provider.is_file(&root.join("__init__.py"));
        let defaults = within_project(path, &folder)
            .flat_map(|above| PACKAGE_FOLDERS.iter().map(|inner| above.join(inner)))
            // The project may itself be a package.
            .chain(path.ancestors().map(PathBuf::from).find(is_root))
            .filter(is_root);
        configured.chain(defaults).find_map(|root| self.python_module_in(&root, dotted))
    }

    fn python_module_in(&self, root: &Path, dotted: &str) -> Option<PathBuf> {
        if dotted.is_empty() {
            return self.first_file([root.join("__init__.py")]);
        }
        let module: PathBuf = root.iter().chain(dotted.split('.').map(AsRef::as_ref)).collect();
        self.first_file([module.join("__init__.py"), module.with_extension("py")])
    }
}
