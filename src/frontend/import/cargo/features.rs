//! Builds the graph of a package's features, in which an edge means "enables".

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::manifest::{CargoManifest, ManifestValue, list_elements, list_entries};
use crate::base::error::{Error, Result};
use crate::base::source::Span;

pub const DEFAULT_FEATURE: &str = "default";

/// The entries of `[features]` in source order, and then the implicit feature of each optional
/// dependency.
pub struct CargoFeatureGraph<'a> {
    pub features: IndexMap<&'a str, CargoFeature>,
}

pub struct CargoFeature {
    pub span: Span,
    /// The index of each feature that this one enables directly, with the array element that does.
    pub enabled_features: Vec<(usize, Span)>,
}

/// Whether each dependency is optional in any of its declarations, by its key. The key of a renamed
/// dependency is its new name, and `optional` is never inherited from a workspace.
type DependencyTable<'a> = IndexMap<&'a str, bool>;

impl<'a> CargoFeatureGraph<'a> {
    pub fn new(manifest: &'a CargoManifest) -> Result<Self> {
        let mut graph = Self { features: IndexMap::new() };
        let (mut definitions, mut hidden_dependencies) = (Vec::new(), FxHashSet::default());
        for entry in list_entries(manifest.find_value(&["features"]))? {
            let elements = list_elements(Some(entry.value))?;
            for element in &elements {
                hidden_dependencies.extend(element.require_string()?.strip_prefix("dep:"));
            }
            graph.declare_feature(entry.key, entry.key_span)?;
            definitions.push(elements);
        }
        let mut dependencies = DependencyTable::new();
        for entry in manifest.list_dependencies()? {
            let is_optional = entry.value.find_boolean("optional")? == Some(true);
            *dependencies.entry(entry.key).or_default() |= is_optional;
            if is_optional && !hidden_dependencies.contains(entry.key) {
                graph.declare_feature(entry.key, entry.key_span)?;
            }
        }
        for (index, elements) in definitions.into_iter().enumerate() {
            for element in elements {
                if let Some(target) = graph.resolve_element(element, &dependencies)? {
                    graph.features[index].enabled_features.push((target, element.to_span()));
                }
            }
        }
        Ok(graph)
    }

    /// Returns the indices of the features that `default` enables, transitively.
    pub fn compute_default_features(&self) -> FxHashSet<usize> {
        let mut pending = Vec::from_iter(self.features.get_index_of(DEFAULT_FEATURE));
        let mut enabled = FxHashSet::default();
        while let Some(index) = pending.pop() {
            if enabled.insert(index) {
                pending.extend(self.features[index].enabled_features.iter().map(|edge| edge.0));
            }
        }
        enabled
    }

    /// Checks `name` as Cargo does, so that it is safe in a comma-separated command argument.
    fn declare_feature(&mut self, name: &'a str, span: Span) -> Result<()> {
        let is_allowed = |character: char| {
            character.is_alphanumeric()
                || "_-+.".contains(character)
                || unicode_normalization::char::is_combining_mark(character)
        };
        if name.is_empty() || name.starts_with(['-', '+', '.']) || !name.chars().all(is_allowed) {
            return Err(Error::new(format!("`{name}` is not a valid feature name"))
                .with_label(&span, "here")
                .help(
                    "a name has letters, digits and `_`, and after its start also `-`, `+` and `.`",
                ));
        }
        self.features.entry(name).or_insert(CargoFeature { span, enabled_features: Vec::new() });
        Ok(())
    }

    /// Returns the index of the feature that an `element` of a feature's array enables, or `None`
    /// if it affects only a dependency.
    fn resolve_element(
        &self,
        element: ManifestValue,
        dependencies: &DependencyTable,
    ) -> Result<Option<usize>> {
        let text = element.require_string()?;
        let build_error =
            |message: String| Error::new(message).with_label(&element.to_span(), "here");
        let is_optional = |name: &str| {
            dependencies.get(name).copied().ok_or_else(|| {
                build_error(format!("`{name}` is not a dependency"))
                    .with_suggestion(name, dependencies.keys())
            })
        };
        let require_optional = |name: &str| match is_optional(name)? {
            true => Ok(None),
            false => Err(build_error(format!("`{text}` requires `{name}` to be optional"))
                .help("add `optional = true` to the dependency")),
        };
        if let Some((dependency, _)) = text.split_once('/') {
            // `x/y` also enables the feature `x` of an optional dependency `x`; `x?/y` does not.
            return match dependency.strip_suffix('?') {
                Some(dependency) => require_optional(dependency),
                None if is_optional(dependency)? => Ok(self.features.get_index_of(dependency)),
                None => Ok(None),
            };
        } else if let Some(dependency) = text.strip_prefix("dep:") {
            return require_optional(dependency);
        } else if let Some(index) = self.features.get_index_of(text) {
            return Ok(Some(index));
        }
        let error = build_error(format!("`{text}` is not a feature"));
        Err(match dependencies.get(text) {
            Some(true) => error.help(format!("write `dep:{text}`, as another feature does")),
            Some(false) => error.help("add `optional = true` to the dependency"),
            None => error.with_suggestion(text, self.features.keys()),
        })
    }
}
