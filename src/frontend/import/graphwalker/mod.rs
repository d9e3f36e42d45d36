//! Reads GraphWalker's JSON models as one graph, following GraphWalker's `SimpleMachine`.

mod document;
mod graph;
mod reader;
mod script;

use std::sync::Arc;

use itertools::Itertools;

use super::graph_file::facts::GraphFacts;
use crate::base::error::Result;
use crate::base::source::Source;

pub(super) fn read_graph(source: &Arc<Source>) -> Result<GraphFacts> {
    read_files(std::slice::from_ref(source))
}

/// Reads the models of all `sources` as if one file contained them. A repeated file counts once.
pub(super) fn read_files(sources: &[Arc<Source>]) -> Result<GraphFacts> {
    let mut models = Vec::new();
    for source in sources.iter().unique_by(|source| &source.text) {
        models.extend(document::parse_models(source)?.into_iter().map(|model| (source, model)));
    }
    Ok(reader::build_graph(&models)?.into_facts())
}
