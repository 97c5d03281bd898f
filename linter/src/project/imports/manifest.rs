//! What `Cargo.toml` says about where crates are, and their editions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toml::Value;

use crate::project::{Project, absolute};

const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

pub(super) struct Manifest {
    pub folder: PathBuf,
    /// The root of its library, which need not exist.
    pub library: PathBuf,
    library_name: Option<String>,
    edition: Option<u16>,
    inherits_edition: bool,
    workspace_edition: Option<u16>,
    dependencies: FxHashMap<String, Dependency>,
    workspace_dependencies: FxHashMap<String, Dependency>,
}

#[derive(Clone)]
enum Dependency {
    Folder(PathBuf),
    Inherited,
}

impl Manifest {
    fn parse(folder: &Path, bytes: &[u8]) -> Option<Self> {
        let root = Value::Table(encoding_rs::UTF_8.decode(bytes).0.parse().ok()?);
        let text = |table: &str, key: &str| root.get(table)?.get(key)?.as_str();
        let targets = root.get("target").and_then(Value::as_table).into_iter();
        let targets = targets.flat_map(|targets| targets.values());
        let edition = |holder: &Value| holder.get("package")?.get("edition").cloned();
        let year = |edition: Value| edition.as_str()?.parse().ok();
        Some(Self {
            edition: edition(&root).and_then(year),
            inherits_edition: edition(&root).is_some_and(|it| it.is_table()),
            workspace_edition: root.get("workspace").and_then(edition).and_then(year),
            folder: folder.into(),
            library: absolute(folder, Path::new(text("lib", "path").unwrap_or("src/lib.rs"))),
            library_name: text("lib", "name").or(text("package", "name")).map(identifier),
            dependencies: dependencies(folder, targets.chain([&root])),
            workspace_dependencies: dependencies(folder, root.get("workspace")),
        })
    }
}

fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

/// Those that are in the tree, by the name that code uses.
fn dependencies<'a>(
    folder: &Path,
    holders: impl IntoIterator<Item = &'a Value>,
) -> FxHashMap<String, Dependency> {
    let tables = holders.into_iter().flat_map(|it| DEPENDENCY_TABLES.map(|key| it.get(key)));
    let entries = tables.filter_map(|table| table?.as_table()).flatten();
    let dependency = |value: &Value| match value.get("path").and_then(Value::as_str) {
        Some(path) => Some(Dependency::Folder(absolute(folder, Path::new(path)))),
        None => value.get("workspace").map(|_| Dependency::Inherited),
    };
    entries.filter_map(|(name, value)| Some((identifier(name), dependency(value)?))).collect()
}

impl Project {
    pub(super) fn package_of(&self, file: &Path) -> Option<Arc<Manifest>> {
        file.ancestors().skip(1).find_map(|above| self.manifest(above))
    }

    pub(super) fn rust_edition(&self, file: &Path) -> Option<u16> {
        let package = self.package_of(file)?;
        match package.inherits_edition {
            true => package.folder.ancestors().find_map(|it| self.manifest(it)?.workspace_edition),
            false => package.edition,
        }
    }

    /// The root of the library that `file` knows by a name: a dependency, or its own package's.
    pub(super) fn dependency(&self, file: &Path, name: &str) -> Option<PathBuf> {
        let package = self.package_of(file)?;
        if package.library_name.as_deref() == Some(name) {
            return Some(package.library.clone());
        }
        let dependency = match package.dependencies.get(name)? {
            Dependency::Inherited => package.folder.ancestors().find_map(|above| {
                self.manifest(above)?.workspace_dependencies.get(name).cloned()
            })?,
            own => own.clone(),
        };
        let Dependency::Folder(folder) = dependency else { return None };
        Some(self.manifest(&folder)?.library.clone())
    }

    fn manifest(&self, folder: &Path) -> Option<Arc<Manifest>> {
        self.imports.manifests.get(folder.as_os_str(), || {
            let bytes = self.provider.read(&folder.join("Cargo.toml")).ok()?;
            Manifest::parse(folder, &bytes).map(Arc::new)
        })
    }
}
