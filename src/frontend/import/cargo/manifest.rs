//! Parses a `Cargo.toml`, and gives typed access to its values with their source locations.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};

/// The tables that declare dependencies, at the top level and under `[target.CFG]`.
const DEPENDENCY_TABLES: [&str; 5] = [
    "dependencies",
    "build-dependencies",
    "build_dependencies",
    "dev-dependencies",
    "dev_dependencies",
];

pub struct CargoManifest {
    pub source: Arc<Source>,
    document: Spanned<DeValue<'static>>,
}

/// A value in a manifest.
#[derive(Clone, Copy)]
pub struct ManifestValue<'a> {
    value: &'a Spanned<DeValue<'static>>,
    source: &'a Arc<Source>,
}

/// A key of a table, with its value.
pub struct ManifestEntry<'a> {
    pub key: &'a str,
    pub key_span: Span,
    pub value: ManifestValue<'a>,
}

impl CargoManifest {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let table = DeTable::parse(&source.text).map_err(|cause| {
            Error::new(format!("invalid TOML: {}", cause.message()))
                .with_label(&source.create_span(cause.span().unwrap_or_default()), "here")
        })?;
        let document = copy_value(&Spanned::new(0..0, DeValue::Table(table.into_inner())));
        Ok(Self { source: Arc::clone(source), document })
    }

    /// Returns the value at the dotted key `keys`, if there is one.
    pub fn find_value(&self, keys: &[&str]) -> Option<ManifestValue<'_>> {
        let root = ManifestValue { value: &self.document, source: &self.source };
        keys.iter().try_fold(root, |table, key| table.find_value(key))
    }

    pub fn find_package_name(&self) -> Result<Option<&str>> {
        self.find_value(&["package", "name"]).map(ManifestValue::require_string).transpose()
    }

    /// Resolves `relative_path` against the directory of the manifest.
    pub fn resolve_path(&self, relative_path: impl AsRef<Path>) -> PathBuf {
        Path::new(&self.source.name).with_file_name("").join(relative_path)
    }

    /// Returns the dependencies of every kind and target, in source order.
    pub fn list_dependencies(&self) -> Result<Vec<ManifestEntry<'_>>> {
        let targets = list_entries(self.find_value(&["target"]))?;
        let scopes =
            self.find_value(&[]).into_iter().chain(targets.iter().map(|entry| entry.value));
        let mut dependencies = Vec::new();
        for (scope, table_name) in scopes.cartesian_product(DEPENDENCY_TABLES) {
            dependencies.extend(list_entries(scope.find_value(table_name))?);
        }
        dependencies.sort_by_key(|entry| entry.key_span.range.start);
        Ok(dependencies)
    }
}

impl<'a> ManifestValue<'a> {
    /// Returns the value of `key`, or `None` if this is not a table that has it.
    pub fn find_value(self, key: &str) -> Option<Self> {
        Some(Self { value: self.value.get_ref().get(key)?, ..self })
    }

    pub fn find_boolean(self, key: &str) -> Result<Option<bool>> {
        let convert = |value: Self| value.require_type("true or false", DeValue::as_bool);
        self.find_value(key).map(convert).transpose()
    }

    pub fn find_string(self, key: &str) -> Result<Option<&'a str>> {
        self.find_value(key).map(Self::require_string).transpose()
    }

    pub fn require_string(self) -> Result<&'a str> {
        self.require_type("a string", DeValue::as_str)
    }

    pub fn as_toml(self) -> &'a DeValue<'static> {
        self.value.get_ref()
    }

    pub fn to_span(self) -> Span {
        self.source.create_span(self.value.span())
    }

    fn require_type<T>(
        self,
        expected: &str,
        convert: impl FnOnce(&'a DeValue<'static>) -> Option<T>,
    ) -> Result<T> {
        convert(self.as_toml()).ok_or_else(|| {
            let actual = self.as_toml().type_str();
            Error::new(format!("expected {expected}, found a value of type {actual}"))
                .with_label(&self.to_span(), "here")
        })
    }
}

/// Returns a copy of `value` that does not borrow the source. A number keeps only its type.
fn copy_value(value: &Spanned<DeValue>) -> Spanned<DeValue<'static>> {
    let copy = match value.get_ref() {
        DeValue::String(text) => DeValue::String(text.to_string().into()),
        DeValue::Integer(_) => DeValue::Integer(Default::default()),
        DeValue::Float(_) => DeValue::Float(Default::default()),
        DeValue::Boolean(flag) => DeValue::Boolean(*flag),
        DeValue::Datetime(time) => DeValue::Datetime(*time),
        DeValue::Array(elements) => DeValue::Array(elements.iter().map(copy_value).collect()),
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, value)| {
                (Spanned::new(key.span(), key.get_ref().to_string().into()), copy_value(value))
            });
            DeValue::Table(entries.collect())
        }
    };
    Spanned::new(value.span(), copy)
}

/// Returns the entries of `table` in source order. A missing table has none.
pub fn list_entries(table: Option<ManifestValue<'_>>) -> Result<Vec<ManifestEntry<'_>>> {
    let Some(table) = table else { return Ok(Vec::new()) };
    let entries = table.require_type("a table", DeValue::as_table)?.iter().map(|(key, value)| {
        let key_span = table.source.create_span(key.span());
        ManifestEntry { key: key.get_ref(), key_span, value: ManifestValue { value, ..table } }
    });
    Ok(entries.sorted_by_key(|entry| entry.key_span.range.start).collect())
}

/// Returns the elements of `array`. A missing array has none.
pub fn list_elements(array: Option<ManifestValue<'_>>) -> Result<Vec<ManifestValue<'_>>> {
    let Some(array) = array else { return Ok(Vec::new()) };
    let elements = array.require_type("an array", DeValue::as_array)?;
    Ok(elements.iter().map(|value| ManifestValue { value, ..array }).collect())
}
