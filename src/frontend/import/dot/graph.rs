//! Builds a graph from DOT statements, with Graphviz's rules for subgraphs, defaults and keys.

use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::attributes::{AttributeList, DotId, EdgeAttributes, NodeAttributes};
use crate::base::error::{Error, Result};
use crate::base::limits::{DRAWN_EDGES, MODEL_NESTING};
use crate::base::source::Source;

/// The graph that the grammar's actions build. Nodes are identified by their index in `nodes`.
pub struct DotGraph {
    pub source: Arc<Source>,
    pub is_strict: bool,
    /// The attributes of each node, and the byte range of its first occurrence.
    pub nodes: IndexMap<String, (NodeAttributes, Range<usize>)>,
    pub edges: Vec<DotEdge>,
    /// Indices in `edges` by tail, head and `key`. `None` is the one edge of a strict graph.
    edge_indices: FxHashMap<(usize, usize, Option<String>), usize>,
    /// The number of tail and head pairs in all edge statements, repetitions included.
    pair_count: usize,
    subgraphs: Vec<Subgraph>,
    /// Indices in `subgraphs` by parent index and name.
    subgraph_indices: FxHashMap<(usize, String), usize>,
    /// The indices of the subgraphs whose braces are open, outermost first.
    scope_stack: Vec<usize>,
}

pub struct DotEdge {
    pub tail: usize,
    pub head: usize,
    pub attributes: EdgeAttributes,
    pub range: Range<usize>,
}

/// An operand of `->`, or the subject of a node statement.
pub enum DotOperand {
    Nodes(Vec<usize>),
    Subgraph(usize),
}

/// A subgraph or the root graph. A named one keeps its nodes and defaults when it is reopened.
#[derive(Default)]
struct Subgraph {
    /// The defaults assigned in this subgraph itself, without inherited ones.
    node_defaults: NodeAttributes,
    edge_defaults: EdgeAttributes,
    /// The indices of the nodes of this subgraph and of its nested subgraphs.
    nodes: IndexSet<usize>,
}

impl DotGraph {
    pub fn new(source: &Arc<Source>) -> Self {
        Self {
            source: Arc::clone(source),
            is_strict: false,
            nodes: IndexMap::new(),
            edges: Vec::new(),
            edge_indices: FxHashMap::default(),
            pair_count: 0,
            subgraphs: Vec::new(),
            subgraph_indices: FxHashMap::default(),
            scope_stack: Vec::new(),
        }
    }

    pub fn build_undirected_error(&self, range: Range<usize>) -> Error {
        Error::new("a test path needs a directed graph")
            .with_label(&self.source.create_span(range), "undirected")
            .help("write `digraph`, and `->` for each edge")
    }

    /// Enters the current scope's child `name`, or a new subgraph, and returns its index.
    pub fn open_subgraph(&mut self, name: Option<DotId>, range: Range<usize>) -> Result<usize> {
        if self.scope_stack.len() > MODEL_NESTING {
            let message = format!("subgraphs nest deeper than the limit of {MODEL_NESTING}");
            let error = Error::new(message).with_label(&self.source.create_span(range), "here");
            return Err(error.help("this limit cannot be raised"));
        }
        let new_index = self.subgraphs.len();
        let index = match (self.scope_stack.last(), name) {
            (Some(&parent), Some((name, _))) => {
                *self.subgraph_indices.entry((parent, name)).or_insert(new_index)
            }
            _ => new_index,
        };
        if index == new_index {
            self.subgraphs.push(Subgraph::default());
        }
        self.scope_stack.push(index);
        Ok(index)
    }

    pub fn close_subgraph(&mut self) {
        self.scope_stack.pop();
    }

    pub fn set_node_defaults(&mut self, attributes: &AttributeList) -> Result<()> {
        let assigned = NodeAttributes::from_list(attributes, &self.source)?;
        let defaults = &mut self.get_current_subgraph().node_defaults;
        *defaults = assigned.with_defaults(defaults);
        Ok(())
    }

    pub fn set_edge_defaults(&mut self, attributes: &AttributeList) -> Result<()> {
        let assigned = EdgeAttributes::from_list(attributes, &self.source)?;
        let defaults = &mut self.get_current_subgraph().edge_defaults;
        *defaults = assigned.with_defaults(defaults);
        Ok(())
    }

    /// Adds the node `name` to every open subgraph and returns its index. Defaults apply only to
    /// a node that is new.
    pub fn add_node(&mut self, (name, range): DotId) -> usize {
        let index = self.nodes.get_index_of(&name).unwrap_or_else(|| {
            let defaults = self.iter_scopes().fold(NodeAttributes::default(), |inner, outer| {
                inner.with_defaults(&outer.node_defaults)
            });
            self.nodes.insert_full(name, (defaults, range)).0
        });
        for &scope in self.scope_stack.iter().rev() {
            if !self.subgraphs[scope].nodes.insert(index) {
                break;
            }
        }
        index
    }

    /// Applies a node statement (one operand) or an edge statement (several).
    pub fn add_statement(
        &mut self,
        operands: &[DotOperand],
        attributes: &AttributeList,
        range: Range<usize>,
    ) -> Result<()> {
        match operands {
            // Graphviz ignores an attribute list after a subgraph.
            [DotOperand::Subgraph(_)] => {}
            [DotOperand::Nodes(nodes)] => {
                let assigned = NodeAttributes::from_list(attributes, &self.source)?;
                for &node in nodes {
                    self.nodes[node].0 = assigned.with_defaults(&self.nodes[node].0);
                }
            }
            _ => self.add_edges(operands, attributes, range)?,
        }
        Ok(())
    }

    fn add_edges(
        &mut self,
        operands: &[DotOperand],
        attributes: &AttributeList,
        range: Range<usize>,
    ) -> Result<()> {
        let assigned = EdgeAttributes::from_list(attributes, &self.source)?;
        let initial = self
            .iter_scopes()
            .fold(assigned.clone(), |inner, outer| inner.with_defaults(&outer.edge_defaults));
        let key = attributes.iter().rfind(|(name, _)| name == "key").map(|(_, (key, _))| key);
        for (tails, heads) in operands.iter().tuple_windows() {
            let (tails, heads) = (self.list_nodes(tails), self.list_nodes(heads));
            self.pair_count += tails.len() * heads.len();
            if self.pair_count > DRAWN_EDGES.get() {
                let message =
                    format!("the graph has more than {DRAWN_EDGES} edges, which is the limit");
                return Err(DRAWN_EDGES
                    .build_error(message)
                    .with_label(&self.source.create_span(range), "with these"));
            }
            for (&tail, &head) in tails.iter().cartesian_product(&heads) {
                if let Some(&index) = self.edge_indices.get(&(tail, head, key.cloned())) {
                    let existing = &mut self.edges[index].attributes;
                    *existing = assigned.clone().with_defaults(existing);
                } else if !self.edge_indices.contains_key(&(tail, head, None)) {
                    // In a strict graph, an edge that already exists under another key is not added
                    // again.
                    let keys = key.cloned().map(Some).into_iter();
                    for key in keys.chain(self.is_strict.then_some(None)) {
                        self.edge_indices.insert((tail, head, key), self.edges.len());
                    }
                    let (attributes, range) = (initial.clone(), range.clone());
                    self.edges.push(DotEdge { tail, head, attributes, range });
                }
            }
        }
        Ok(())
    }

    fn list_nodes(&self, operand: &DotOperand) -> Vec<usize> {
        match operand {
            DotOperand::Nodes(nodes) => nodes.clone(),
            DotOperand::Subgraph(index) => self.subgraphs[*index].nodes.iter().copied().collect(),
        }
    }

    /// Iterates over the open subgraphs, innermost first.
    fn iter_scopes(&self) -> impl Iterator<Item = &Subgraph> {
        self.scope_stack.iter().rev().map(|&index| &self.subgraphs[index])
    }

    fn get_current_subgraph(&mut self) -> &mut Subgraph {
        &mut self.subgraphs[*self.scope_stack.last().expect("a statement is inside braces")]
    }
}
