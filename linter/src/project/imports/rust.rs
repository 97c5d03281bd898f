//! From a Rust module's path to its file.

use std::path::{Path, PathBuf};

use super::within_project;
use crate::project::Project;

/// Folders of a package in which each file is a crate of its own.
const TARGET_FOLDERS: &[&str] = &["src/bin", "examples", "tests", "benches", ""];

impl Project {
    pub(super) fn rust_module(&self, from: &Path, name: &str) -> Option<PathBuf> {
        let mut root = self.imports.crate_roots.get(from.as_os_str(), || self.crate_root(from))?;
        // A module stands for the folder that holds its children.
        let owns_folder = from == root || from.ends_with("mod.rs");
        let mut module = if owns_folder { from.parent()?.into() } else { from.with_extension("") };
        for (index, segment) in name.split('.').enumerate() {
            match segment {
                "crate" => module = root.parent()?.into(),
                "self" => {}
                "super" if module == root.parent()? => return None,
                "super" => drop(module.pop()),
                _ => {
                    module.push(segment);
                    if index == 0 && self.module_file(&module).is_none() {
                        root = self.dependency(from, segment)?;
                        module = root.parent()?.into();
                    }
                }
            }
        }
        if module == root.parent()? { self.first_file([root]) } else { self.module_file(&module) }
    }

    fn module_file(&self, module: &Path) -> Option<PathBuf> {
        let look = || self.first_file([module.with_extension("rs"), module.join("mod.rs")]);
        self.imports.module_files.get(module.as_os_str(), look)
    }

    /// The file at the root of the crate that `file` is in. It need not exist.
    fn crate_root(&self, file: &Path) -> Option<PathBuf> {
        let (parent, folder) = (file.parent()?, self.folder_of(file));
        if file.ends_with("lib.rs") || file.ends_with("main.rs") {
            return Some(file.into());
        }
        let package = self.package_of(file);
        let library = package.as_ref().map(|package| &package.library);
        for above in within_project(parent, &folder) {
            if let Some(library) = library.filter(|library| library.parent() == Some(above))
                && self.provider.is_file(library)
            {
                return Some(library.clone());
            }
            if let Some(root) = self.first_file([above.join("lib.rs"), above.join("main.rs")]) {
                return Some(root);
            }
            if let Some(package) = &package
                && TARGET_FOLDERS.iter().any(|targets| package.folder.join(targets) == above)
            {
                // Deeper down it is a module of a crate whose root cannot be told.
                let is_root =
                    above == parent || !file.ends_with("mod.rs") && above == package.folder;
                return Some(if is_root { file.into() } else { above.join("main.rs") });
            }
            if above.ends_with("src") {
                return Some(above.join("lib.rs"));
            }
        }
        Some(file.into())
    }
}
