//! Parses an XML model, and gives its elements source locations.

use std::sync::Arc;

use roxmltree::{Document, Node, TextPos};

use crate::base::error::{Error, Result};
use crate::base::limits::XML_NESTING;
use crate::base::source::{Source, Span};

#[derive(Clone, Copy)]
pub struct XmlElement<'a> {
    node: Node<'a, 'a>,
    source: &'a Arc<Source>,
}

pub fn is_xml(source: &Source) -> bool {
    source.text.trim_start().starts_with('<')
}

pub fn parse_xml(source: &Arc<Source>) -> Result<Document<'_>> {
    let text = &source.text;
    Document::parse(text).map_err(|cause| {
        let (error, offset) = match cause {
            roxmltree::Error::DtdDetected => (
                Error::new("a DTD is not supported: the limit on declared XML entities is 0")
                    .help("remove the DOCTYPE, and replace each of its entities by its text"),
                text.find("<!DOCTYPE").unwrap_or(0),
            ),
            roxmltree::Error::NodesLimitReached => {
                (Error::new(format!("XML elements nest deeper than the limit of {XML_NESTING}")), 0)
            }
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
                (Error::new("invalid XML: unexpected end of file"), text.trim_end().len())
            }
            _ => (Error::new(format!("invalid XML: {cause}")), find_offset(text, cause.pos())),
        };
        error.with_label(&source.create_span(offset..offset), "here")
    })
}

/// Converts a line and a character column, both counted from 1, to a byte offset in `text`.
fn find_offset(text: &str, position: TextPos) -> usize {
    let earlier_lines = text.split_inclusive('\n').take(position.row as usize - 1);
    let line_start: usize = earlier_lines.map(str::len).sum();
    let earlier_characters = text[line_start..].chars().take(position.col as usize - 1);
    line_start + earlier_characters.map(char::len_utf8).sum::<usize>()
}

impl<'a> XmlElement<'a> {
    pub fn from_root(document: &'a Document<'a>, source: &'a Arc<Source>) -> Self {
        Self { node: document.root_element(), source }
    }

    pub fn get_tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn iter_children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    /// Returns the children whose tag is in `tags`. Any other child must be in `ignored_tags`.
    pub fn select_children(self, tags: &[&str], ignored_tags: &[&str]) -> Result<Vec<Self>> {
        let children = self.iter_children();
        let children = children.filter(|child| !ignored_tags.contains(&child.get_tag()));
        children.map(|child| child.require_tag(tags)).collect()
    }

    pub fn require_tag(self, tags: &[&str]) -> Result<Self> {
        let tag = self.get_tag();
        if tags.contains(&tag) {
            return Ok(self);
        }
        let error = self.build_error(format!("the element <{tag}> is not supported here"));
        Err(match tags {
            [] => error,
            _ => error.help(format!("expected <{}>", tags.join(">, <"))),
        })
    }

    /// Returns the trimmed text of an element that may contain only text and comments.
    pub fn read_text(self) -> Result<String> {
        self.select_children(&[], &[])?;
        let parts = self.node.children().filter(Node::is_text).filter_map(|node| node.text());
        Ok(parts.collect::<String>().trim().to_owned())
    }

    /// Returns the value of the attribute `name`, which must not be blank, and the value's span.
    pub fn require_attribute(self, name: &str) -> Result<(&'a str, Span)> {
        self.find_attribute(name).filter(|(value, _)| !value.trim().is_empty()).ok_or_else(|| {
            self.build_error(format!("<{}> needs the attribute `{name}`", self.get_tag()))
        })
    }

    /// Returns the value of the Boolean attribute `name`, which defaults to `false`.
    pub fn read_flag(self, name: &str) -> Result<bool> {
        let Some((value, span)) = self.find_attribute(name) else { return Ok(false) };
        value.parse().map_err(|_| {
            Error::new(format!("invalid value `{value}` for `{name}`; expected true or false"))
                .with_label(&span, "here")
        })
    }

    /// Fails if the element has an attribute that is not in `names`.
    pub fn check_attributes(self, names: &[&str]) -> Result<()> {
        let mut attributes = self.node.attributes();
        let Some(unknown) = attributes.find(|attribute| !names.contains(&attribute.name())) else {
            return Ok(());
        };
        let (name, tag) = (unknown.name(), self.get_tag());
        Err(Error::new(format!("the attribute `{name}` of <{tag}> is not supported"))
            .with_label(&self.source.create_span(unknown.range()), "here")
            .with_suggestion(name, names))
    }

    /// Returns the span of the whole element, including its content.
    pub fn to_span(self) -> Span {
        self.source.create_span(self.node.range())
    }

    pub fn get_start_tag_span(self) -> Span {
        let range = self.node.range();
        let end = self.node.first_child().map_or(range.end, |child| child.range().start);
        self.source.create_span(range.start..end)
    }

    pub fn build_error(self, message: impl Into<String>) -> Error {
        Error::new(message).with_label(&self.get_start_tag_span(), "here")
    }

    fn find_attribute(self, name: &str) -> Option<(&'a str, Span)> {
        let attribute = self.node.attribute_node(name)?;
        Some((attribute.value(), self.source.create_span(attribute.range_value())))
    }
}
