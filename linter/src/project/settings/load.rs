//! Reading a settings file and those that it extends, with errors that say where and what.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::patterns::Patterns;
use super::table::Table;
use super::{Layer, SettingsError};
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
        let Some(table) = document.table()? else { return Ok(Vec::new()) };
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
            folder: folder.into(),
            table,
        });
        Ok(layers)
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
        let message = with_nearest(error.message()).unwrap_or_else(|| error.message().into());
        self.error(error.span().unwrap_or_default(), message)
    }

    fn error(&self, span: Range<usize>, message: String) -> SettingsError {
        let line = self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        SettingsError { path: Some(PathBuf::from(self.path)), line: Some(line as u32), message }
    }
}

/// Rewords serde's "unknown field `x`, expected one of `a`, `b`".
fn with_nearest(message: &str) -> Option<String> {
    let (kind, rest) = [("unknown field `", "key"), ("unknown variant `", "value")]
        .into_iter()
        .find_map(|(start, kind)| Some((kind, message.strip_prefix(start)?)))?;
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    let nearest = nearest(word, expected.split('`').skip(1).step_by(2))?;
    Some(format!("unknown {kind} `{word}`; did you mean `{nearest}`? Expected {expected}"))
}
