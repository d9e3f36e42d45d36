//! Describes the directives, for `ucit libraries` and for the reference page.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::library::{LibraryIndex, TemplateDefinition, build_search_path, has_name_suffix};
use crate::base::error::{Error, Result};

#[derive(Debug, Clone)]
pub struct DirectiveHelp {
    pub full_name: String,
    /// A call with each parameter's type and default.
    pub usage: String,
    /// The comment above the definition, as Markdown.
    pub documentation: String,
}

/// Returns the directives that a model in `model_directory` can call, except those whose name
/// starts with `_`.
pub fn list_directives(
    model_directory: &Path,
    directories: &[PathBuf],
) -> Result<Vec<DirectiveHelp>> {
    let definitions =
        LibraryIndex::new(&build_search_path(model_directory, directories))?.list_definitions()?;
    let listed =
        definitions.iter().filter(|definition| !definition.get_short_name().starts_with('_'));
    let build_help = |definition: &TemplateDefinition| DirectiveHelp {
        full_name: definition.full_name.clone(),
        usage: definition.format_usage(),
        documentation: definition.extract_documentation(),
    };
    Ok(listed.map(|definition| build_help(definition)).collect())
}

/// Formats each library with one line per directive.
pub fn format_listing(directives: &[DirectiveHelp]) -> String {
    let libraries = directives.iter().chunk_by(|directive| directive.get_library_name());
    let sections = libraries.into_iter().map(|(library, directives)| {
        let directives = directives.collect_vec();
        let width = directives
            .iter()
            .map(|directive| directive.get_short_name().chars().count())
            .max()
            .unwrap_or(0);
        let format_line = |directive: &&DirectiveHelp| {
            format!("  {:width$}  {}", directive.get_short_name(), directive.get_summary())
                .trim_end()
                .to_owned()
        };
        format!("{library}\n{}\n", directives.iter().map(format_line).format("\n"))
    });
    sections.format("\n").to_string()
}

/// Formats the help of each directive that matches `name`, or the listing of the library `name`.
pub fn format_help(directives: &[DirectiveHelp], name: &str) -> Result<String> {
    let matching =
        directives.iter().filter(|directive| has_name_suffix(&directive.full_name, name));
    let pages = matching
        .map(|directive| format!("{}\n\n{}\n", directive.usage, directive.documentation))
        .join("\n");
    if !pages.is_empty() {
        return Ok(pages);
    }
    let is_in_library = |directive: &&DirectiveHelp| {
        format!(".{}.", directive.get_library_name()).contains(&format!(".{name}."))
    };
    match &directives.iter().filter(is_in_library).cloned().collect_vec()[..] {
        [] => {
            let known = directives.iter().flat_map(|directive| {
                directive.full_name.split('.').chain([directive.full_name.as_str()])
            });
            Err(Error::new(format!("no directive or library is called `{name}`"))
                .help("`ucit libraries` lists them")
                .with_suggestion(name, known))
        }
        library => Ok(format_listing(library)),
    }
}

impl DirectiveHelp {
    pub fn get_library_name(&self) -> &str {
        self.full_name.rsplit_once('.').map_or("", |(library, _)| library)
    }

    pub fn get_short_name(&self) -> &str {
        self.full_name.rsplit('.').next().unwrap_or_default()
    }

    /// Returns the first sentence of the documentation.
    pub fn get_summary(&self) -> String {
        let paragraph =
            self.documentation.lines().take_while(|format_line| !format_line.is_empty()).join(" ");
        paragraph.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_page_is_up_to_date() {
        let empty_directory = tempfile::tempdir().unwrap();
        let built_in_directives = list_directives(empty_directory.path(), &[]).unwrap();
        for directive in &built_in_directives {
            assert!(!directive.documentation.is_empty(), "{} has no comment", directive.full_name);
        }
        let (page, path) = (
            format_reference_page(&built_in_directives),
            concat!(env!("CARGO_MANIFEST_DIR"), "/docs/libraries.md"),
        );
        if std::env::var_os("UCIT_UPDATE_DOCS").is_some() {
            std::fs::write(path, &page).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == page,
            "run this test with UCIT_UPDATE_DOCS=1"
        );
    }

    /// Formats `directives` as a Markdown page.
    fn format_reference_page(directives: &[DirectiveHelp]) -> String {
        let mut page = String::from(
            "# Directive reference\n\n\
         This page is generated from the comments in `libraries/`; `ucit libraries NAME` prints the same text.\n\
         Any unambiguous suffix of a name calls the directive. [The language](language.md) explains calls and types.\n",
        );
        for (library, directives) in
            &directives.iter().chunk_by(|directive| directive.get_library_name())
        {
            page += &format!("\n## {library}\n");
            for directive in directives {
                page += &format!(
                    "\n### {}\n\n    {}\n\n{}\n",
                    directive.get_short_name(),
                    directive.usage,
                    directive.documentation
                );
            }
        }
        page
    }
}
