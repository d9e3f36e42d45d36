//! Every integration test, in one binary so that clingo is linked once.

mod api;
mod architecture;
mod clingo_workarounds;
mod conformance;
mod decisions;
mod docs;
mod engines;
mod explain;
mod expressions;
mod extend;
mod graph_files;
mod graphs;
mod hard_programs;
mod importing;
mod language;
mod libraries;
mod limits;
mod model_errors;
mod model_mutations;
mod process;
mod random;
mod report;
mod short_tuples;
mod suite_cells;
mod suite_files;
mod support;
