//! Reading a settings file and those that it extends, with errors that say where and what.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::patterns::Patterns;
use super::table::Table;
use super::{Layer, ScaleTable, SettingsError, model};
use crate::project::{SourceProvider, absolute};
use crate::report::{Rule, find_rule, nearest};

/// In the order in which they are tried in one folder.
pub(in crate::project) const FILE_NAMES: [&str; 3] =
    ["widthlint.toml", "pyproject.toml", "Cargo.toml"];

#[derive(Clone, Copy)]
pub(in crate::project) struct Loader<'a> {
    pub provider: &'a dyn SourceProvider,
    pub rules: &'a [&'static Rule],
}

struct Document<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Loader<'_> {
    /// The file's table after those that it extends, or nothing if it is a manifest without one.
    pub(super) fn layers(
        self,
        path: &Path,
        extenders: &[&Path],
    ) -> Result<Vec<Layer>, SettingsError> {
        let bytes = self.provider.read(path).map_err(|error| SettingsError::of(path, error))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let document = Document { path, text: &text };
        let Some(mut table) = document.table()? else { return Ok(Vec::new()) };
        let folder = path.parent().unwrap_or(path);

        let mut layers = Vec::new();
        if let Some(extend) = &table.extend {
            let base = absolute(folder, extend.get_ref());
            let refuse = |why| {
                Err(document
                    .error(extend.span(), format!("`{}` {why}", extend.get_ref().display())))
            };
            let extenders = [extenders, &[path]].concat();
            if extenders.contains(&base.as_path()) {
                return refuse("extends this file in turn");
            }
            if !self.provider.is_file(&base) {
                return refuse("does not exist");
            }
            layers = self.layers(&base, &extenders)?;
            if layers.is_empty() {
                return refuse("has no widthlint table");
            }
        }

        let local = table.overrides.iter_mut().flatten().flat_map(|entry| &mut entry.scale);
        for scale in table.scale.iter_mut().chain(local) {
            self.read_model(folder, scale).map_err(|(span, why)| document.error(span, why))?;
        }

        let overrides = table.overrides.iter().flatten();
        let lists = overrides.clone().flat_map(|entry| [&entry.select, &entry.ignore]);
        for name in [&table.select, &table.ignore].into_iter().chain(lists).flatten().flatten() {
            find_rule(self.rules, name.0.get_ref())
                .map_err(|message| document.error(name.0.span(), message))?;
        }
        layers.push(Layer {
            exclude: document.patterns(folder, table.exclude.as_deref().unwrap_or_default())?,
            override_paths: overrides
                .map(|entry| document.patterns(folder, &entry.paths))
                .collect::<Result<_, _>>()?,
            path: path.into(),
            folder: folder.into(),
            table,
        });
        Ok(layers)
    }

    /// The table that `KEY=VALUE` arguments stand for. Of two for one key, the last holds.
    pub fn scale(self, cwd: &Path, assignments: &[String]) -> Result<ScaleTable, String> {
        let (mut table, mut symbols) = (toml::Table::new(), toml::Table::new());
        for assignment in assignments {
            let Some((key, text)) = assignment.split_once('=') else {
                return Err(format!("`{assignment}` has no value; write KEY=VALUE"));
            };
            let (key, text) = (key.trim(), text.trim());
            let number = text.parse().ok().filter(|_| key != "model");
            let value = number.map_or_else(|| text.into(), toml::Value::Integer);
            match key.strip_prefix("symbols.") {
                Some("") => return Err("`symbols.` needs a name, as in symbols.n_blocks=8".into()),
                Some(name) => symbols.insert(name.into(), value),
                None => table.insert(key.into(), value),
            };
        }
        if table.insert("symbols".into(), symbols.into()).is_some() {
            return Err("`symbols` needs a name, as in symbols.n_blocks=8".into());
        }
        // Through text, since `model` wants to know its place.
        let mut scale = toml::from_str(&table.to_string()).map_err(|error| reworded(&error))?;
        self.read_model(cwd, &mut scale).map_err(|(_, why)| why)?;
        Ok(scale)
    }

    /// The error has the place of the model's path.
    fn read_model(self, base: &Path, scale: &mut ScaleTable) -> Result<(), (Range<usize>, String)> {
        let Some(written) = &scale.model else { return Ok(()) };
        let path = absolute(base, written.get_ref());
        let in_folder = Some(path.join("config.json")).filter(|it| self.provider.is_file(it));
        let path = in_folder.unwrap_or(path);
        let axes = match self.provider.read(&path) {
            Ok(bytes) => model::axes(&bytes),
            Err(_) if path.is_dir() => Err("has no config.json".into()),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err("does not exist; name a config.json on this machine".into())
            }
            Err(error) => Err(format!("cannot be read: {error}")),
        };
        let name = written.get_ref().display();
        scale.axes = axes.map_err(|why| (written.span(), format!("the model `{name}` {why}")))?;
        Ok(())
    }
}

impl Document<'_> {
    fn table(&self) -> Result<Option<Table>, SettingsError> {
        let homes: &[&[&str]] = match self.path.file_name().and_then(|name| name.to_str()) {
            Some("pyproject.toml") => &[&["tool", "widthlint"]],
            Some("Cargo.toml") => {
                &[&["package", "metadata", "widthlint"], &["workspace", "metadata", "widthlint"]]
            }
            _ => &[&["tool", "widthlint"], &[]],
        };
        // Another tool's manifest is not ours to find fault with.
        if homes.iter().all(|keys| !keys.is_empty()) && !self.text.contains("widthlint") {
            return Ok(None);
        }
        let root = DeTable::parse(self.text).map_err(|error| self.toml_error(&error))?;
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        let found = homes
            .iter()
            .find_map(|keys| keys.iter().try_fold(&root, |value, key| value.get_ref().get(*key)));
        let table = found.map(|value| Table::deserialize(ValueDeserializer::from(value.clone())));
        table.transpose().map_err(|error| self.toml_error(&error))
    }

    fn patterns(&self, base: &Path, list: &[Spanned<String>]) -> Result<Patterns, SettingsError> {
        Patterns::new(base, list.iter().map(|pattern| pattern.get_ref().as_str()))
            .map_err(|(index, message)| self.error(list[index].span(), message))
    }

    fn toml_error(&self, error: &toml::de::Error) -> SettingsError {
        self.error(error.span().unwrap_or_default(), reworded(error))
    }

    fn error(&self, span: Range<usize>, message: String) -> SettingsError {
        let line = self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        SettingsError { path: Some(PathBuf::from(self.path)), line: Some(line as u32), message }
    }
}

fn reworded(error: &toml::de::Error) -> String {
    with_nearest(error.message()).unwrap_or_else(|| error.message().into())
}

/// Rewords serde's "unknown field `x`, expected one of `a`, `b`".
fn with_nearest(message: &str) -> Option<String> {
    let (kind, rest) = [("unknown field `", "key"), ("unknown variant `", "value")]
        .into_iter()
        .find_map(|(start, kind)| Some((kind, message.strip_prefix(start)?)))?;
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    Some(match nearest(word, expected.split('`').skip(1).step_by(2)) {
        Some(it) => format!("unknown {kind} `{word}`; did you mean `{it}`? Expected {expected}"),
        None => format!("unknown {kind} `{word}`; expected {expected}"),
    })
}
