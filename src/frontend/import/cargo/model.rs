//! Converts a package's features to options, constraints and the two builds that every suite has.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cfg::{CfgCondition, CfgTranslator};
use super::features::{CargoFeatureGraph, DEFAULT_FEATURE};
use super::manifest::CargoManifest;
use super::scanner::CompileErrorScanner;
use super::targets::{find_build_script, list_targets};
use super::workspace::select_package;
use crate::base::circuit::{Circuit, Lit};
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::import::parameter::ImportedValue;
use crate::frontend::import::parameter_model::ParameterModel;
use crate::frontend::program::SeedRow;

pub fn read_cargo_model(
    source: &Arc<Source>,
    package_name: Option<&str>,
    builder: &mut ProgramBuilder,
) -> Result<()> {
    let manifest = select_package(CargoManifest::parse(source)?, package_name)?;
    let graph = CargoFeatureGraph::new(&manifest)?;
    let name_span =
        manifest.find_value(&["package", "name"]).expect("a package has a name").to_span();
    let mut model = ParameterModel::default();
    let literals = declare_features(&graph, &mut model)?;
    if model.count_parameters() == 0 {
        let error = Error::new(format!("the package {} has no feature to vary", name_span.text()));
        return Err(error.with_label(&name_span, "here").help(
            "select another package of its workspace with `--package NAME`, or add a `[features]` table",
        ));
    }
    for (feature, &literal) in graph.features.values().zip(&literals) {
        for (target, span) in &feature.enabled_features {
            let implication = model.circuit.add_or([!literal, literals[*target]]);
            model.add_constraint(implication, span.clone());
        }
    }
    let data_files = &mut builder.program.data_files;
    let compile_errors =
        scan_sources(&manifest, &graph, &literals, &mut model.circuit, data_files)?;
    for (is_reached, span) in &compile_errors {
        model.add_constraint(!*is_reached, span.clone());
    }

    let default_span =
        graph.features.get(DEFAULT_FEATURE).map_or(&name_span, |feature| &feature.span);
    let options = graph.features.keys().enumerate().filter(|(_, name)| **name != DEFAULT_FEATURE);
    let options = options.map(|(index, name)| (index, Term::from_text(name))).collect_vec();
    let builds =
        [(FxHashSet::default(), &name_span), (graph.compute_default_features(), default_span)];
    for (enabled, span) in builds {
        let cells = options.iter().map(|(index, name)| {
            (name.clone(), Term::constant(if enabled.contains(index) { "true" } else { "false" }))
        });
        let row = SeedRow { cells: cells.collect(), span: span.clone() };
        // A crate that requires a choice, such as a backend, rejects one or both of these builds.
        if model.hints.optional_seed_rows.iter().all(|other| other.cells != row.cells) {
            model.hints.optional_seed_rows.push(row);
        }
    }
    model.hints.cargo_features = options.into_iter().map(|(_, name)| name).collect();
    model.add_to(builder, &manifest.source)
}

/// Declares an option for each feature except `default`. Returns the literal of each feature.
fn declare_features(graph: &CargoFeatureGraph, model: &mut ParameterModel) -> Result<Vec<Lit>> {
    let mut literals = Vec::new();
    for (&name, feature) in &graph.features {
        let values = ["false", "true"].map(ImportedValue::new).into();
        literals.push(match name {
            DEFAULT_FEATURE => Lit::FALSE,
            _ => model.declare_parameter(name, values, feature.span.clone())?.wires[1],
        });
    }
    // Builds use `--no-default-features`, so only another feature can enable `default`.
    if let Some(default_index) = graph.features.get_index_of(DEFAULT_FEATURE) {
        let enablers = graph.features.values().positions(|feature| {
            feature.enabled_features.iter().any(|&(target, _)| target == default_index)
        });
        literals[default_index] = model.circuit.add_or(enablers.map(|index| literals[index]));
    }
    Ok(literals)
}

/// Returns each `compile_error!` that features alone can reach, with the literal that is true when
/// they do. Appends the paths of the scanned files to `data_files`.
fn scan_sources(
    manifest: &CargoManifest,
    graph: &CargoFeatureGraph,
    literals: &[Lit],
    circuit: &mut Circuit,
    data_files: &mut Vec<PathBuf>,
) -> Result<Vec<(Lit, Span)>> {
    let build_script = find_build_script(manifest).filter(|path| path.is_file());
    let build_script = build_script.map(|path| file::read_model_file(&path)).transpose()?;
    let mut scanner = CompileErrorScanner::new(CfgTranslator {
        circuit,
        feature_literals: graph.features.keys().copied().zip(literals.iter().copied()).collect(),
        has_injected_features: build_script
            .is_some_and(|script| script.text.contains("rustc-cfg=feature")),
    });
    for target in list_targets(manifest)? {
        let required =
            target.required_features.iter().map(|name| scanner.translator.translate_feature(name));
        let required: Vec<CfgCondition> = required.collect();
        let condition = scanner.translator.add_and(&required);
        scanner.scan_crate(target.root_path, condition)?;
    }
    data_files.extend(scanner.scan_counts.into_keys());
    Ok(scanner.compile_errors)
}
