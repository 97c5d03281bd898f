//! Settings: from a file, those that it extends and the command line, to what holds for one path.

mod load;
mod model;
mod patterns;
mod scale;
mod size;
mod table;
mod values;

use std::path::{Path, PathBuf};

pub(super) use load::{FILE_NAMES, Loader};
pub(super) use patterns::Patterns;
pub(super) use scale::ScaleTable;
use table::{Override, Table};
use values::RuleName;

use super::absolute;
use crate::analysis::{Assumptions, grouped};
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
    path: PathBuf,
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
    /// The file that was found or named.
    pub fn path(&self) -> Option<&Path> {
        self.layers.last().map(|layer| &*layer.path)
    }

    /// `None` for a manifest that has no widthlint table.
    pub fn load(loader: Loader, path: &Path) -> Result<Option<Self>, SettingsError> {
        let layers = loader.layers(path, &[])?;
        Ok((!layers.is_empty()).then_some(Self { layers }))
    }

    /// `asked` is the scale that the command line gives.
    pub fn for_file(
        &self,
        all: &[&'static Rule],
        asked: &ScaleTable,
        root: &Path,
        file: &Path,
    ) -> FileSettings {
        let overrides: Vec<_> = self.overrides(root, file).collect();
        FileSettings { is_test: self.is_test(root, file), ..self.under(&overrides, all, asked) }
    }

    /// What holds where no override does.
    pub fn in_general(&self, all: &[&'static Rule], asked: &ScaleTable) -> FileSettings {
        self.under(&[], all, asked)
    }

    fn under(
        &self,
        overrides: &[&Override],
        all: &[&'static Rule],
        asked: &ScaleTable,
    ) -> FileSettings {
        let general = self.layers.iter().flat_map(|layer| &layer.table.scale);
        let local = overrides.iter().flat_map(|entry| &entry.scale);
        let given = scale::given(general.chain(local).chain([asked]));
        let mut result = FileSettings {
            rules: all.to_vec(),
            confidence: Confidence::Likely,
            is_test: None,
            assumptions: Assumptions { scale: scale::scale(&given), ..Assumptions::default() },
            given,
        };
        for Layer { table, .. } in &self.layers {
            result.choose(all, &table.select, &table.ignore, table.confidence);
            table.apply(&mut result.assumptions);
        }
        for entry in overrides {
            result.choose(all, &entry.select, &entry.ignore, entry.confidence);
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
    /// Says which chosen rule has nothing to find at this scale, and why.
    pub fn scale_warning(&self) -> Option<String> {
        let elements = self.assumptions.scale.tensor_elements;
        let rule = self.rules.iter().find(|rule| rule.name == "kernel-offset")?;
        (elements <= 1 << 31).then(|| {
            format!(
                "`tensor-elements` is {}, so every offset fits in 32 bits and `{}` finds nothing; \
                 raise it, or ignore the rule",
                grouped(elements.into()),
                rule.name
            )
        })
    }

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
