//! Splits an argument of a test command into literal text and `{name}` placeholders.

use indexmap::IndexMap;

use crate::api::model::Model;
use crate::base::error::{Error, Result};
use crate::output::suite::ListKind;

/// The part of a test that a placeholder refers to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Placeholder {
    /// The value of the option with this column index.
    Option(usize),
    /// A field of the record that is the value of the option with this column index.
    Field(usize, String),
    List(ListKind),
    Id,
    Features,
    Defines,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ArgumentSegment {
    Literal(String),
    Placeholder(Placeholder),
}

/// The placeholders of one model, by the name between the braces.
pub struct PlaceholderTable(IndexMap<String, Placeholder>);

impl PlaceholderTable {
    pub fn new(model: &Model) -> Self {
        let options = model.spellings.headers.iter().cloned().zip((0..).map(Placeholder::Option));
        let mut table: IndexMap<_, _> = options.collect();
        let columns = model.problem.layout.columns.iter().zip(&model.spellings.headers);
        for (index, (column, header)) in columns.enumerate() {
            let values = column
                .features
                .clone()
                .filter_map(|feature| model.spellings.get_typed_value(feature));
            for key in values.filter_map(|value| value.as_object()).flat_map(|record| record.keys())
            {
                table
                    .entry(format!("{header}.{key}"))
                    .or_insert_with(|| Placeholder::Field(index, key.clone()));
            }
        }
        let lists = ListKind::for_layout(&model.problem.layout).into_iter();
        let lists = lists.map(|list| (list.as_str(), Placeholder::List(list)));
        for (name, placeholder) in
            lists.chain([("id", Placeholder::Id), ("defines", Placeholder::Defines)])
        {
            // An option takes precedence, so `@` selects the built-in meaning.
            table.entry(name.to_owned()).or_insert(placeholder.clone());
            table.entry(format!("@{name}")).or_insert(placeholder);
        }
        if model.has_cargo_features() {
            table.insert("features".to_owned(), Placeholder::Features);
        }
        Self(table)
    }

    /// Braces are literal after `$`, and around text that is not a name, as in `{}` or `{a,b}`.
    /// `{{name}}` is the literal `{name}`. An unknown name is an error.
    pub fn parse_argument(&self, argument: &str) -> Result<Vec<ArgumentSegment>> {
        let (mut segments, mut literal_start) = (Vec::new(), 0);
        for (open, _) in argument.match_indices('{') {
            let Some(length) = argument[open + 1..].find(['{', '}']) else { break };
            let close = open + 1 + length;
            let (before, name, after) =
                (&argument[..open], &argument[open + 1..close], &argument[close + 1..]);
            if !argument[close..].starts_with('}') || before.ends_with('$') || !self.is_name(name) {
                continue;
            }
            let (start, end, segment) = if before.ends_with('{') && after.starts_with('}') {
                (open - 1, close + 2, ArgumentSegment::Literal(format!("{{{name}}}")))
            } else {
                (open, close + 1, ArgumentSegment::Placeholder(self.resolve_name(name)?))
            };
            segments.extend([
                ArgumentSegment::Literal(argument[literal_start..start].to_owned()),
                segment,
            ]);
            literal_start = end;
        }
        segments.push(ArgumentSegment::Literal(argument[literal_start..].to_owned()));
        segments.retain(
            |segment| !matches!(segment, ArgumentSegment::Literal(text) if text.is_empty()),
        );
        Ok(segments)
    }

    /// Whether `text` is a placeholder's name, an identifier, or a misspelling of a longer name.
    fn is_name(&self, text: &str) -> bool {
        let word = text.strip_prefix('@').unwrap_or(text);
        let is_identifier = word.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && word
                .chars()
                .all(|character| character.is_alphanumeric() || "_-.".contains(character))
            && !word.contains("..");
        let is_similar = |name: &String| {
            strsim::osa_distance(&name.to_lowercase(), &text.to_lowercase())
                <= name.chars().count() / 4
        };
        is_identifier || self.0.keys().any(is_similar)
    }

    fn resolve_name(&self, name: &str) -> Result<Placeholder> {
        self.0.get(name).cloned().ok_or_else(|| {
            let reason = match name {
                "features" => "the model is not a Cargo manifest".to_owned(),
                _ => format!("the model has no option `{name}`"),
            };
            let error = Error::new(format!("the command has `{{{name}}}`, but {reason}"));
            let error = error.with_suggestion(name, self.0.keys());
            let suggestion = miette::Diagnostic::help(&error).map(|help| format!("{help}\n"));
            error.help(format!(
                "{}for literal braces, write `{{{{{name}}}}}`",
                suggestion.unwrap_or_default()
            ))
        })
    }
}
