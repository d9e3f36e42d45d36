//! Parses one YAML document into `DataNode`s, and formats strings for YAML output.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Tag};

use super::data_node::{DataNode, NodeContent};
use super::error::{Error, Result};
use super::limits::{ALIAS_NODES, STACK_LIMIT_HELP, YAML_NESTING};
use super::source::{Source, Span};
use super::typed_value::TypedValue;

/// For the limit [`ALIAS_NODES`], a scalar counts as one additional node per this many bytes.
const SCALAR_BYTES_PER_NODE: usize = 100;

pub struct YamlDocument {
    pub root: DataNode,
    /// The span of the `#` that starts the first comment.
    pub first_comment: Option<Span>,
}

/// A node with its node count and nesting depth after the expansion of aliases.
#[derive(Clone)]
struct MeasuredNode {
    node: DataNode,
    size: usize,
    depth: usize,
}

/// A list or map whose end has not been parsed yet.
struct OpenCollection {
    anchor_id: usize,
    start: usize,
    /// The keys and values of a map alternate.
    children: Vec<MeasuredNode>,
}

pub fn parse_yaml(source: &Arc<Source>) -> Result<YamlDocument> {
    let text = &source.text;
    // The parser counts characters, and a span counts bytes.
    let offsets = (!text.is_ascii()).then(|| text.char_indices().map(|pair| pair.0).collect_vec());
    let get_offset = |marker: &Marker| match &offsets {
        Some(offsets) => offsets.get(marker.index()).copied().unwrap_or(text.len()),
        None => marker.index().min(text.len()),
    };
    let mut builder = DocumentBuilder::default();
    for result in Parser::new_from_str(text) {
        let (event, range) = result.map_err(|cause| {
            let offset = get_offset(cause.marker()).min(text.trim_end().len());
            let error = Error::new(format!("{} is not valid YAML: {}", source.name, cause.info()))
                .with_label(&source.create_span(offset..offset), "here");
            match text[..offset].rmatch_indices('\u{a0}').next() {
                Some((_, space)) => error.with_label(
                    &source.find_span(space),
                    "a no-break space, which YAML reads as text",
                ),
                None => error,
            }
        })?;
        let start = get_offset(&range.start);
        builder.add_event(event, source.create_span(start..get_offset(&range.end).max(start)))?;
    }
    builder.record_first_comment(&source.create_span(text.len()..text.len()));
    let root = builder.root.ok_or_else(|| Error::new(format!("{} is empty", source.name)))?;
    Ok(YamlDocument { root, first_comment: builder.first_comment })
}

#[derive(Default)]
struct DocumentBuilder {
    root: Option<DataNode>,
    open_collections: Vec<OpenCollection>,
    anchors: FxHashMap<usize, MeasuredNode>,
    alias_node_count: usize,
    last_scalar_end: usize,
    first_comment: Option<Span>,
}

impl DocumentBuilder {
    fn add_event(&mut self, event: Event, span: Span) -> Result<()> {
        let (measured, anchor_id) = match event {
            Event::DocumentStart(_) if self.root.is_some() => {
                return Err(
                    Error::new("expected one YAML document").with_label(&span, "a second one")
                );
            }
            Event::SequenceStart(anchor_id, _) | Event::MappingStart(anchor_id, _) => {
                self.check_depth(1, &span)?;
                let (start, children) = (span.range.start, Vec::new());
                self.open_collections.push(OpenCollection { anchor_id, start, children });
                return Ok(());
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let collection = self.open_collections.pop().expect("events are balanced");
                let anchor_id = collection.anchor_id;
                (collection.into_node(&event, span), anchor_id)
            }
            Event::Scalar(text, style, anchor_id, tag) => {
                // The span of an omitted value is that of a neighbouring token.
                if !text.is_empty() {
                    self.record_first_comment(&span);
                }
                let content = resolve_scalar(&text, style, tag.as_deref(), &span)?;
                let size = 1 + text.len() / SCALAR_BYTES_PER_NODE;
                (MeasuredNode { node: DataNode { content, span }, size, depth: 0 }, anchor_id)
            }
            Event::Alias(anchor_id) => (self.resolve_alias(anchor_id, span)?, 0),
            _ => return Ok(()),
        };
        if anchor_id != 0 {
            self.anchors.insert(anchor_id, measured.clone());
        }
        match self.open_collections.last_mut() {
            Some(parent) => parent.children.push(measured),
            None => self.root = Some(measured.node),
        }
        Ok(())
    }

    fn resolve_alias(&mut self, anchor_id: usize, span: Span) -> Result<MeasuredNode> {
        let mut measured = self.anchors.get(&anchor_id).cloned().ok_or_else(|| {
            Error::new("this alias is inside the node that it refers to").with_label(&span, "here")
        })?;
        self.check_depth(measured.depth, &span)?;
        self.alias_node_count = self.alias_node_count.saturating_add(measured.size);
        if self.alias_node_count > ALIAS_NODES.get() {
            let message = format!("aliases expand to more nodes than the limit of {ALIAS_NODES}");
            return Err(ALIAS_NODES.build_error(message).with_label(&span, "exceeded here"));
        }
        measured.node.span = span;
        Ok(measured)
    }

    fn check_depth(&self, added_depth: usize, span: &Span) -> Result<()> {
        if self.open_collections.len() + added_depth <= YAML_NESTING {
            return Ok(());
        }
        let message = format!("lists and maps nest deeper than the limit of {YAML_NESTING}");
        Err(Error::new(message).with_label(span, "here").help(STACK_LIMIT_HELP))
    }

    /// Records a comment between the previous scalar and `span`, if it is the first.
    fn record_first_comment(&mut self, span: &Span) {
        let start = std::mem::replace(&mut self.last_scalar_end, span.range.end);
        let gap = span.source.text.get(start..span.range.start).unwrap_or_default();
        if let (None, Some(index)) = (&self.first_comment, gap.find('#')) {
            self.first_comment = Some(span.source.create_span(start + index..start + index + 1));
        }
    }
}

impl OpenCollection {
    fn into_node(self, end_event: &Event, mut span: Span) -> MeasuredNode {
        // In block style the end event is at the next token, which may be lines below.
        let end = match span.text().starts_with([']', '}']) {
            true => span.range.start + 1,
            false => self.children.last().map_or(self.start, |child| child.node.span.range.end),
        };
        span.range = self.start..end.max(self.start);
        let size = self.children.iter().map(|child| child.size).fold(1, usize::saturating_add);
        let depth = 1 + self.children.iter().map(|child| child.depth).max().unwrap_or(0);
        let children = self.children.into_iter().map(|child| child.node);
        let content = match end_event {
            Event::MappingEnd => NodeContent::Map(children.tuples().collect()),
            _ => NodeContent::List(children.collect()),
        };
        MeasuredNode { node: DataNode { content, span }, size, depth }
    }
}

fn resolve_scalar(
    text: &str,
    style: ScalarStyle,
    tag: Option<&Tag>,
    span: &Span,
) -> Result<NodeContent> {
    if text.contains('\0') {
        return Err(Error::new("a string cannot contain a NUL character").with_label(span, "here"));
    }
    let content = match style {
        ScalarStyle::Plain => NodeContent::from_plain_scalar(text),
        _ => NodeContent::from_string(text),
    };
    let Some(tag) = tag else { return Ok(content) };
    let has_type: fn(&TypedValue) -> bool = match tag.suffix.as_str() {
        _ if !tag.is_yaml_core_schema() => |_| false,
        "str" => return Ok(NodeContent::from_string(text)),
        "null" => TypedValue::is_null,
        "bool" => TypedValue::is_boolean,
        "int" => TypedValue::is_i64,
        "float" => TypedValue::is_number,
        _ => |_| false,
    };
    if content.as_scalar().is_some_and(has_type) {
        return Ok(content);
    }
    Err(Error::new(format!("the tag `{}` does not apply to this value", tag.suffix))
        .with_label(span, "here")
        .help("the tags are !!str, and for unquoted values !!null, !!bool, !!int and !!float"))
}

/// Formats `text` so that YAML 1.1 and 1.2 both read it as that string, also in flow style.
pub fn format_yaml_string(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte))
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword));
    if is_plain {
        return text.to_owned();
    }
    // JSON leaves these characters unescaped, but YAML forbids them or reads them as line breaks.
    let escape = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    TypedValue::from(text).to_string().chars().map(escape).collect()
}
