//! Settings: from a file, those that it extends and the command line, to what holds for one path.

mod load;
mod patterns;
mod table;
mod values;

use std::path::{Path, PathBuf};

pub(super) use load::{FILE_NAMES, Loader};
pub(super) use patterns::Patterns;
use table::{Override, Table};
use values::RuleName;

use super::absolute;
use crate::analysis::Assumptions;
use crate::domain::Given;
use crate::report::{Confidence, Rule};

/// A fault in a settings file, a baseline or an option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingsError {
    pub path: Option<PathBuf>,
    pub line: Option<u32>,
    pub message: String,
}

impl SettingsError {
    pub(super) fn of(path: &Path, message: impl ToString) -> Self {
        Self { path: Some(path.into()), line: None, message: message.to_string() }
    }

    pub(super) fn of_option(message: String) -> Self {
        Self { path: None, line: None, message }
    }
}

impl std::fmt::Display for SettingsError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(path) = &self.path {
            let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
            write!(formatter, "{}{line}: ", path.display())?;
        }
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SettingsError {}

/// One settings file, after those that it extends.
#[derive(Default)]
pub(super) struct Settings {
    layers: Vec<Layer>,
}

struct Layer {
    folder: PathBuf,
    table: Table,
    exclude: Patterns,
    /// One for each of `table.overrides`.
    override_paths: Vec<Patterns>,
}

/// What holds for one file.
pub(super) struct FileSettings {
    pub rules: Vec<&'static Rule>,
    pub confidence: Confidence,
    pub is_test: Option<bool>,
    pub assumptions: Assumptions,
    pub given: Given,
}

impl Settings {
    /// `None` for a manifest that has no widthlint table.
    pub fn load(loader: Loader, path: &Path) -> Result<Option<Self>, SettingsError> {
        let layers = loader.layers(path, &[])?;
        Ok((!layers.is_empty()).then_some(Self { layers }))
    }

    pub fn for_file(&self, all: &[&'static Rule], root: &Path, file: &Path) -> FileSettings {
        let mut result = FileSettings {
            rules: all.to_vec(),
            confidence: Confidence::Likely,
            is_test: self.is_test(root, file),
            assumptions: Assumptions::default(),
            given: Given::default(),
        };
        for Layer { table, .. } in &self.layers {
            result.choose(all, &table.select, &table.ignore, table.confidence);
            table.apply(&mut result.assumptions);
        }
        for entry in self.overrides(root, file) {
            result.choose(all, &entry.select, &entry.ignore, entry.confidence);
            entry.scale.iter().for_each(|scale| scale.apply(&mut result.assumptions.scale));
        }
        result
    }

    /// What the overrides say, if anything.
    pub fn is_test(&self, root: &Path, file: &Path) -> Option<bool> {
        self.overrides(root, file).filter_map(|entry| entry.test).last()
    }

    fn overrides(&self, root: &Path, file: &Path) -> impl Iterator<Item = &Override> {
        let layers = self.layers.iter();
        let all = layers.flat_map(|it| it.table.overrides.iter().flatten().zip(&it.override_paths));
        all.filter(move |(_, paths)| paths.covers(root, file)).map(|(entry, _)| entry)
    }

    /// What the `exclude` patterns say of this very path.
    pub fn excludes(&self, root: &Path, path: &Path, is_folder: bool) -> Option<bool> {
        self.layers.iter().rev().find_map(|layer| layer.exclude.verdict(root, path, is_folder))
    }

    pub fn baseline(&self) -> Option<PathBuf> {
        self.paths(|table| table.baseline.as_slice()).next()
    }

    pub fn include_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.paths(|table| table.include_paths.as_deref().unwrap_or_default())
    }

    pub fn python_roots(&self) -> impl Iterator<Item = PathBuf> {
        self.paths(|table| table.python_roots.as_deref().unwrap_or_default())
    }

    /// Those of the extending file first.
    fn paths(&self, of: fn(&Table) -> &[PathBuf]) -> impl Iterator<Item = PathBuf> {
        let layers = self.layers.iter().rev();
        layers.flat_map(move |layer| {
            of(&layer.table).iter().map(|path| absolute(&layer.folder, path))
        })
    }
}

impl FileSettings {
    fn choose(
        &mut self,
        all: &[&'static Rule],
        select: &Option<Vec<RuleName>>,
        ignore: &Option<Vec<RuleName>>,
        confidence: Option<Confidence>,
    ) {
        let names = |list: &Vec<RuleName>| list.iter().map(|it| it.0.get_ref().clone()).collect();
        let (select, ignore) = (select.as_ref().map(names), ignore.as_ref().map(names));
        self.narrow(all, select.as_ref(), &ignore.unwrap_or_default(), confidence);
    }

    /// `select` starts the choice of rules afresh, and `ignore` takes away from it.
    pub fn narrow(
        &mut self,
        all: &[&'static Rule],
        select: Option<&Vec<String>>,
        ignore: &[String],
        confidence: Option<Confidence>,
    ) {
        let lists = |names: &[String], rule: &Rule| names.iter().any(|name| name == rule.name);
        if let Some(select) = select {
            self.rules = all.iter().copied().filter(|rule| lists(select, rule)).collect();
        }
        self.rules.retain(|rule| !lists(ignore, rule));
        self.confidence = confidence.unwrap_or(self.confidence);
    }
}

/// The JSON schema of the settings table.
pub fn settings_schema(rules: &[&Rule]) -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<Table>().to_value();
    let mut names: Vec<_> = rules.iter().map(|rule| rule.name).collect();
    names.sort_unstable();
    schema["definitions"]["RuleName"]["enum"] = names.into();
    schema.sort_all_objects();
    format!("{schema:#}\n")
}
