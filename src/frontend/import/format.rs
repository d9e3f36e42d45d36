//! The model formats: selection by file extension, and the error for a file in another format.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::xml::{XmlElement, is_xml, parse_xml};
use super::{acts, acts_xml, featureide, uvl, workflow};
use crate::base::error::Error;
use crate::base::source::Source;

/// The format of a model file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelFormat {
    /// ucit's own language: `.ucit` or `.lp`.
    Ucit,
    /// PICT: `.pict` or `.txt`.
    Pict,
    /// ACTS: `.acts`, a `.txt` file that has ACTS section headers, or XML with the root `System`.
    Acts,
    /// CTWedge: `.ctw`.
    Ctwedge,
    /// CASA: `.model` or `.citmodel`, with a constraints file in the same directory.
    Casa,
    /// DIMACS CNF: `.cnf` or `.dimacs`.
    Dimacs,
    /// The Universal Variability Language: `.uvl`.
    Uvl,
    /// FeatureIDE: an `.xml` file with the root `featureModel`.
    FeatureIde,
    /// Graphviz: `.dot` or `.gv`.
    Dot,
    /// GraphWalker: `.json`.
    Graphwalker,
    /// A Cargo manifest: `.toml`.
    Cargo,
    /// A GitHub Actions workflow, or only its matrix: `.yml` or `.yaml`.
    Github,
}

impl ModelFormat {
    /// All model formats.
    pub const ALL: &[Self] = &[
        Self::Ucit,
        Self::Pict,
        Self::Acts,
        Self::Ctwedge,
        Self::Casa,
        Self::Dimacs,
        Self::Uvl,
        Self::FeatureIde,
        Self::Dot,
        Self::Graphwalker,
        Self::Cargo,
        Self::Github,
    ];

    /// Returns the name that `--from` accepts.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Ucit => "ucit",
            Self::Pict => "pict",
            Self::Acts => "acts",
            Self::Ctwedge => "ctwedge",
            Self::Casa => "casa",
            Self::Dimacs => "dimacs",
            Self::Uvl => "uvl",
            Self::FeatureIde => "featureide",
            Self::Dot => "dot",
            Self::Graphwalker => "graphwalker",
            Self::Cargo => "cargo",
            Self::Github => "github",
        }
    }

    fn get_extensions(self) -> &'static [&'static str] {
        match self {
            Self::Ucit => &["ucit", "lp"],
            Self::Pict => &["pict", "txt"],
            Self::Acts => &["acts", "xml"],
            Self::Ctwedge => &["ctw"],
            Self::Casa => &["model", "citmodel"],
            Self::Dimacs => &["cnf", "dimacs"],
            Self::Uvl => &["uvl"],
            Self::FeatureIde => &["xml"],
            Self::Dot => &["dot", "gv"],
            Self::Graphwalker => &["json"],
            Self::Cargo => &["toml"],
            Self::Github => &["yml", "yaml"],
        }
    }

    /// Returns the format that the extension of `path` selects, if any.
    pub(crate) fn from_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        Self::ALL.iter().copied().find(|format| format.get_extensions().contains(&&*extension))
    }

    /// Returns the format in which to parse `source` when the caller gives none.
    ///
    /// PICT's grammar accepts almost any text, so a `.txt` file that has the signature of another
    /// format is an error before it is parsed.
    pub(crate) fn select(source: &Arc<Source>) -> Result<Self, Error> {
        let path = Path::new(&source.name);
        let extension = path.extension().unwrap_or_default();
        if extension.eq_ignore_ascii_case("xml") {
            return select_by_root_element(source);
        } else if !extension.eq_ignore_ascii_case("txt") {
            return Ok(Self::from_extension(path).unwrap_or(Self::Ucit));
        }
        match detect_signature(source) {
            None | Some(Self::Pict) => Ok(Self::Pict),
            Some(Self::Acts) => Ok(Self::Acts),
            Some(detected) => Err(build_mismatch_error(source, Self::Pict, detected)),
        }
    }

    /// Returns the error to report after parsing `source` in the selected format failed with `error`.
    pub(crate) fn diagnose_failure(self, source: &Arc<Source>, error: Error) -> Error {
        let has_known_extension = Self::from_extension(Path::new(&source.name)).is_some();
        let format_error = match detect_signature(source) {
            Some(detected) if detected == self => return error,
            // A line of YAML can also be a PICT parameter.
            Some(Self::Pict) if self == Self::Github => return error,
            Some(detected) => build_mismatch_error(source, self, detected),
            None if has_known_extension => return error,
            None => build_unknown_format_error(&source.name),
        };
        // The detection can be wrong, so the parser's own message is reported as well.
        let label = format!("as `{}`: {error}", self.get_name());
        match error.get_primary_span() {
            Some(span) => format_error.with_label(span, label),
            None => format_error.with_label(&source.create_span(0..0), label),
        }
    }
}

fn select_by_root_element(source: &Arc<Source>) -> Result<ModelFormat, Error> {
    let document = parse_xml(source)?;
    let root = XmlElement::from_root(&document, source);
    match root.get_tag() {
        acts_xml::ROOT_TAG => Ok(ModelFormat::Acts),
        tag if featureide::ROOT_TAGS.contains(&tag) => Ok(ModelFormat::FeatureIde),
        tag => Err(root
            .build_error(format!("XML with the root element <{tag}> is not a supported model"))
            .help("expected <featureModel> for FeatureIDE, or <System> for ACTS")),
    }
}

pub fn build_unknown_format_error(file_name: &str) -> Error {
    Error::new(format!("cannot determine the model format of {file_name}"))
        .help(format!("specify the format with `--from FORMAT`\n{}", list_formats()))
}

fn build_mismatch_error(source: &Source, selected: ModelFormat, detected: ModelFormat) -> Error {
    let (file_name, selected, detected) = (&source.name, selected.get_name(), detected.get_name());
    Error::new(format!("{file_name} appears to be in format `{detected}`, not `{selected}`"))
        .help(format!("specify the format with `--from {detected}`\n{}", list_formats()))
}

fn list_formats() -> String {
    let mut entries = ModelFormat::ALL
        .iter()
        .map(|format| format!("{} (.{})", format.get_name(), format.get_extensions().join(", .")));
    format!("supported formats: {}", entries.join(", "))
}

/// Returns the format whose characteristic syntax `source` has. Except for distinguishing ACTS from
/// PICT, the result only selects an error message.
fn detect_signature(source: &Arc<Source>) -> Option<ModelFormat> {
    let lines = || source.text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_comment =
        |line: &&str| ["#", "%", "//", "/*", "*"].iter().any(|prefix| line.starts_with(prefix));
    let is_ucit_statement = |line: &str| {
        let is_directive = line.starts_with("##") && line.contains("$<");
        is_directive
            || line.contains('.')
                && ["option(", "state(", ":-"].iter().any(|prefix| line.starts_with(prefix))
    };
    if is_xml(source)
        && let Ok(format) = select_by_root_element(source)
    {
        return Some(format);
    } else if lines().any(|line| line == "features") && lines().any(uvl::is_group_keyword) {
        return Some(ModelFormat::Uvl);
    } else if lines().any(|line| line == "[package]" || line == "[workspace]") {
        return Some(ModelFormat::Cargo);
    } else if acts::has_sections(source) {
        return Some(ModelFormat::Acts);
    } else if workflow::is_workflow(&source.text) {
        return Some(ModelFormat::Github);
    } else if lines().any(is_ucit_statement) {
        return Some(ModelFormat::Ucit);
    } else if lines().any(|line| line.starts_with("p cnf ")) {
        return Some(ModelFormat::Dimacs);
    }
    let first_line = lines().find(|line| !is_comment(line))?;
    let first_word = first_line.split([' ', '\t', '{']).next()?.to_ascii_lowercase();
    let is_parameter = first_line.split_once(':').is_some_and(|(name, values)| {
        !name.contains(['{', '"', '<', '(']) && !values.starts_with('-') && !values.ends_with('.')
    });
    let is_ctwedge = source.text.split_whitespace().take(3).any(|word| word == "Parameters:")
        && (first_word == "model" || source.text.contains(['{', '[']));
    match first_word.as_str() {
        "" if source.text.contains("\"models\"") => Some(ModelFormat::Graphwalker),
        "model" if first_line.split_whitespace().count() == 2 && !is_parameter => {
            source.text.contains("Parameters:").then_some(ModelFormat::Ctwedge)
        }
        _ if is_ctwedge => Some(ModelFormat::Ctwedge),
        _ if is_parameter => {
            (first_line.contains(',') && !first_line.ends_with(']')).then_some(ModelFormat::Pict)
        }
        "digraph" | "graph" | "strict" if source.text.contains('{') => Some(ModelFormat::Dot),
        _ => is_casa_model(&source.text).then_some(ModelFormat::Casa),
    }
}

/// Returns whether `text` consists of a strength, a column count and that many column sizes.
fn is_casa_model(text: &str) -> bool {
    let numbers: Result<Vec<usize>, _> = text.split_whitespace().map(str::parse).collect();
    matches!(numbers.as_deref(), Ok([_, column_count, sizes @ ..]) if sizes.len() == *column_count)
}
