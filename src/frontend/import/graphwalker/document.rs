//! The fields of a GraphWalker JSON file that determine which walks are valid.

use std::sync::Arc;

use serde::Deserialize;

use crate::base::error::Result;
use crate::base::json::{self, SpannedString};
use crate::base::source::Source;

#[derive(Deserialize)]
#[serde(expecting = "a GraphWalker file: an object with a list `models`")]
struct GraphWalkerFile<'a> {
    #[serde(borrow)]
    models: Vec<GraphWalkerModel<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a model")]
pub struct GraphWalkerModel<'a> {
    #[serde(borrow)]
    pub name: Option<SpannedString<'a>>,
    pub start_element_id: Option<SpannedString<'a>>,
    pub actions: Option<Vec<SpannedString<'a>>>,
    pub vertices: Option<Vec<GraphWalkerElement<'a>>>,
    pub edges: Option<Vec<GraphWalkerElement<'a>>>,
}

/// A vertex or an edge.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a vertex or an edge")]
pub struct GraphWalkerElement<'a> {
    #[serde(borrow)]
    pub id: SpannedString<'a>,
    pub name: Option<SpannedString<'a>>,
    pub shared_state: Option<SpannedString<'a>>,
    pub source_vertex_id: Option<SpannedString<'a>>,
    pub target_vertex_id: Option<SpannedString<'a>>,
    pub guard: Option<SpannedString<'a>>,
    pub actions: Option<Vec<SpannedString<'a>>>,
    #[serde(default)]
    properties: serde_json::Value,
}

pub fn parse_models(source: &Arc<Source>) -> Result<Vec<GraphWalkerModel<'_>>> {
    // GraphWalker's own files may begin with a licence comment, which is not valid JSON.
    let comment_end =
        source.text.trim_start().starts_with("/*").then(|| source.text.find("*/")).flatten();
    let json_start = comment_end.map_or(0, |end| end + 2);
    let file: GraphWalkerFile =
        json::parse_json(source, json_start, "this is not a GraphWalker model")?;
    Ok(file.models)
}

impl GraphWalkerModel<'_> {
    pub fn has_element(&self, id: &str) -> bool {
        self.vertices.iter().chain(&self.edges).flatten().any(|element| element.id.value == id)
    }

    pub fn has_shared_state(&self) -> bool {
        self.vertices
            .iter()
            .flatten()
            .any(|vertex| get_non_blank_text(&vertex.shared_state).is_some())
    }
}

impl GraphWalkerElement<'_> {
    pub fn is_blocked(&self) -> bool {
        let blocked = &self.properties["blocked"];
        blocked == true || blocked == "true"
    }
}

/// Returns `None` if `text` is absent or only whitespace.
pub fn get_non_blank_text<'a>(
    text: &'a Option<SpannedString<'a>>,
) -> Option<&'a SpannedString<'a>> {
    text.as_ref().filter(|text| !text.value.trim().is_empty())
}
