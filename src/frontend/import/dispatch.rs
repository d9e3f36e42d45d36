//! Calls the importer of each model format.

use std::path::Path;
use std::sync::Arc;

use super::format::ModelFormat;
use super::options::ImportOptions;
use super::{
    acts, acts_xml, cargo, casa, ctwedge, dimacs, dot, featureide, graphwalker, pict, uvl,
    workflow, xml,
};
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::source::Source;
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::program::Program;

/// Converts `source`, which is a whole model in another tool's `format`, to a program.
pub fn import_model(
    source: &Arc<Source>,
    format: ModelFormat,
    options: ImportOptions,
) -> Result<Program> {
    let strength = options.strength;
    let read_graph = match format {
        ModelFormat::Dot => dot::read_graph,
        ModelFormat::Graphwalker => graphwalker::read_graph,
        _ => {
            let mut builder = ProgramBuilder::new(strength);
            add_option_model(source, format, options, &mut builder)?;
            return builder.finish();
        }
    };
    file::reject_nul(source)?;
    read_graph(source)?.into_model(source, strength)
}

/// Adds the options and constraints of `source` to `builder`. Fails if `format` has none.
pub fn add_option_model(
    source: &Arc<Source>,
    format: ModelFormat,
    options: ImportOptions,
    builder: &mut ProgramBuilder,
) -> Result<()> {
    file::reject_nul(source)?;
    let name = &source.name;
    match format {
        ModelFormat::Pict => pict::read_pict_model(source, options, builder),
        ModelFormat::Acts if xml::is_xml(source) => acts_xml::read_acts_xml_model(source, builder),
        ModelFormat::Acts => acts::read_acts_model(source, builder),
        ModelFormat::Ctwedge => ctwedge::read_ctwedge_model(source, builder),
        ModelFormat::Casa => casa::read_casa_model(source, Path::new(name), builder),
        ModelFormat::Dimacs => dimacs::read_dimacs_model(source, builder),
        ModelFormat::Uvl => uvl::read_uvl_model(source)?.add_to(builder, source),
        ModelFormat::FeatureIde => {
            featureide::read_featureide_model(source)?.add_to(builder, source)
        }
        ModelFormat::Cargo => cargo::read_cargo_model(source, options.package, builder),
        ModelFormat::Github => workflow::read_workflow_model(source, options.job, builder),
        ModelFormat::Ucit => Err(Error::new(format!("{name} is not in another tool's format"))
            .help("read a file in ucit's language with `#include`")),
        ModelFormat::Dot | ModelFormat::Graphwalker => {
            Err(Error::new(format!("{name} is a graph, not a model of options"))
                .help("read it with `graphs.load`"))
        }
    }
}
