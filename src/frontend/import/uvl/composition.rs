//! Composes a UVL file and its imports into one feature model.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::document::{UvlFormulaItem, UvlReference};
use super::loader::{UvlLoader, UvlModule};
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::import::feature_model::FeatureModel;
use crate::frontend::import::parameter_model::ParameterModel;

/// The imports that the tree has not referenced yet, by qualifier.
type UnattachedImports<'a> = IndexMap<&'a str, (&'a UvlReference, &'a UvlModule)>;

pub fn read_uvl_model(source: &Arc<Source>) -> Result<ParameterModel> {
    let module = UvlLoader::default().load_module(source, 0)?;
    let mut model = FeatureModel::default();
    let root = add_module(&mut model, &module, "")?;
    model.into_parameter_model(root)
}

/// Adds the features of `module` with `prefix` before their names, and returns the root's index.
fn add_module(model: &mut FeatureModel, module: &UvlModule, prefix: &str) -> Result<usize> {
    let document = &module.document;
    let mut imports = index_imports(module)?;
    let mut indices = Vec::new();
    for feature in &document.features {
        let UvlReference { name, span, .. } = &feature.reference;
        let index = match feature.reference.split_qualifier() {
            None => model.declare_feature(&format!("{prefix}{name}"), span.clone())?,
            Some((qualifier, root_name)) => {
                let submodule = take_import(&mut imports, qualifier, root_name)
                    .map_err(|error| error.with_label(span, "here"))?;
                add_module(model, submodule, &format!("{prefix}{qualifier}."))?
            }
        };
        if feature.is_abstract {
            model.parameters.exclude_from_tuples(index);
        }
        indices.push(index);
    }
    if let Some((qualifier, (reference, submodule))) = imports.first() {
        let root_name = &submodule.document.features[0].reference.name;
        return Err(Error::new(format!("the import `{qualifier}` is not in the feature tree"))
            .with_label(&reference.span, "here")
            .help(format!("add `{qualifier}.{root_name}` to a group, or remove the import")));
    }
    for group in &document.groups {
        let with_span =
            |&child: &usize| (indices[child], document.features[child].reference.span.clone());
        let children = group.children.iter().map(with_span).collect_vec();
        model.add_group(indices[group.parent], group.kind, &children, &group.span)?;
    }
    for (formula, span) in &document.constraints {
        let literal = translate_formula(model, formula, prefix)?;
        model.parameters.add_constraint(literal, span.clone());
    }
    Ok(indices[0])
}

fn index_imports(module: &UvlModule) -> Result<UnattachedImports<'_>> {
    let mut imports = UnattachedImports::new();
    for (import, submodule) in module.document.imports.iter().zip(&module.submodules) {
        let qualifier = import.get_qualifier();
        if let Some((earlier, _)) = imports.insert(&qualifier.name, (qualifier, submodule)) {
            return Err(Error::new(format!("two imports are named `{}`", qualifier.name))
                .with_label(&qualifier.span, "again here")
                .with_label(&earlier.span, "first here"));
        }
    }
    Ok(imports)
}

/// Removes and returns the import `qualifier`, whose root must be named `root_name`.
fn take_import<'a>(
    imports: &mut UnattachedImports<'a>,
    qualifier: &str,
    root_name: &str,
) -> Result<&'a UvlModule> {
    let Some((_, submodule)) = imports.swap_remove(qualifier) else {
        return Err(Error::new(format!(
            "`{qualifier}` is not an import, or is already in the tree"
        ))
        .help("import a model once for each use, with a different `as NAME` each time")
        .with_suggestion(qualifier, imports.keys()));
    };
    let expected = &submodule.document.features[0].reference.name;
    if root_name != expected {
        return Err(Error::new(format!("`{root_name}` is not the root of `{qualifier}`"))
            .help(format!("only the root of an import, here `{expected}`, can be in the tree")));
    }
    Ok(submodule)
}

fn translate_formula(
    model: &mut FeatureModel,
    formula: &[UvlFormulaItem],
    prefix: &str,
) -> Result<Lit> {
    let mut stack: Vec<Lit> = Vec::new();
    for item in formula {
        let mut pop = || stack.pop().expect("the formula is in postfix order");
        let circuit = &mut model.parameters.circuit;
        let literal = match item {
            UvlFormulaItem::Feature(UvlReference { name, span, .. }) => {
                model.resolve_reference(&format!("{prefix}{name}"), span)?
            }
            UvlFormulaItem::Not => !pop(),
            UvlFormulaItem::And => circuit.add_and([pop(), pop()]),
            UvlFormulaItem::Or => circuit.add_or([pop(), pop()]),
            // The consequent is on top of the stack.
            UvlFormulaItem::Implies => circuit.add_or([pop(), !pop()]),
            UvlFormulaItem::Iff => circuit.add_equivalence(pop(), pop()),
        };
        stack.push(literal);
    }
    Ok(stack[0])
}
