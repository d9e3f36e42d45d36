//! Converts a directive argument of type `data`, whose scalars have types as in YAML.

use std::ops::Range;

use minijinja::value::Object;

use crate::base::data_node::{DataNode, NodeContent};
use crate::base::source::Span;
use crate::base::typed_value::format_value_name;
use crate::frontend::syntax::{ArgumentValue, ArgumentWord};

/// The template value of a parameter of type `data`.
#[derive(Debug)]
pub struct DataArgument(pub DataNode);

impl Object for DataArgument {}

/// Converts `argument` to a data node. `get_span` returns the source location of a byte range in
/// `argument`.
pub fn convert_to_node(
    argument: &ArgumentValue,
    get_span: &dyn Fn(Range<usize>) -> Span,
) -> DataNode {
    let convert_entry = |(key, value): &(ArgumentWord, ArgumentValue)| {
        let content = NodeContent::from_string(&key.text);
        (DataNode { content, span: get_span(key.range.clone()) }, convert_to_node(value, get_span))
    };
    let content = match argument {
        ArgumentValue::Word(word) => convert_word(word),
        ArgumentValue::List(_, items) => {
            NodeContent::List(items.iter().map(|item| convert_to_node(item, get_span)).collect())
        }
        ArgumentValue::Map(_, entries) => {
            NodeContent::Map(entries.iter().map(convert_entry).collect())
        }
    };
    DataNode { content, span: get_span(argument.range()) }
}

/// Converts `word` to a scalar. An unquoted word has its YAML type only if it prints unchanged, so
/// `3.10` stays a string.
fn convert_word(word: &ArgumentWord) -> NodeContent {
    let content = NodeContent::from_plain_scalar(&word.text);
    let keeps_spelling = content
        .as_scalar()
        .is_some_and(|value| value.is_boolean() || format_value_name(value) == word.text);
    if keeps_spelling && !word.is_quoted { content } else { NodeContent::from_string(&word.text) }
}
