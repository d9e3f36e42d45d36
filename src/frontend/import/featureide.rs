//! Reads FeatureIDE's XML form of a feature model.

use std::sync::Arc;

use itertools::Itertools;

use super::feature_model::{FeatureGroupKind, FeatureModel, add_at_least};
use super::parameter_model::ParameterModel;
use super::xml::{XmlElement, parse_xml};
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::base::source::Source;

pub const ROOT_TAGS: [&str; 2] = ["featureModel", "extendedFeatureModel"];
const FEATURE_TAGS: [&str; 4] = ["feature", "and", "or", "alt"];
const FEATURE_ATTRIBUTES: [&str; 5] = ["name", "mandatory", "abstract", "hidden", "coordinates"];
const FORMULA_TAGS: [&str; 7] = ["var", "not", "conj", "disj", "imp", "eq", "atmost1"];
/// Sections and annotations that do not affect which configurations are valid.
const IGNORED_SECTIONS: [&str; 4] = ["properties", "calculations", "comments", "featureOrder"];
const ANNOTATION_TAGS: [&str; 5] = ["description", "graphics", "property", "attribute", "tags"];

pub fn read_featureide_model(source: &Arc<Source>) -> Result<ParameterModel> {
    let document = parse_xml(source)?;
    let root = XmlElement::from_root(&document, source).require_tag(&ROOT_TAGS)?;
    let sections = root.select_children(&["struct", "constraints"], &IGNORED_SECTIONS)?;
    let (mut trees, mut rules) = (Vec::new(), Vec::new());
    for section in sections {
        match section.get_tag() {
            "struct" => trees.extend(section.select_children(&FEATURE_TAGS, &[])?),
            _ => rules.extend(section.select_children(&["rule"], &[])?),
        }
    }
    let [tree] = trees[..] else {
        let message = format!("expected one root feature in <struct>, found {}", trees.len());
        return Err(trees.get(1).unwrap_or(&root).build_error(message));
    };
    let mut model = FeatureModel::default();
    add_tree(&mut model, tree)?;
    for rule in rules {
        let formulas = rule.select_children(&FORMULA_TAGS, &ANNOTATION_TAGS)?;
        let [formula] = formulas[..] else {
            return Err(build_arity_error(rule, 1, formulas.len()));
        };
        let literal = translate_formula(&mut model, formula)?;
        model.parameters.add_constraint(literal, formula.to_span());
    }
    model.into_parameter_model(0)
}

/// Declares the features in document order, and then adds their groups.
fn add_tree(model: &mut FeatureModel, root: XmlElement) -> Result<()> {
    // For each feature, its element and the indices of its children.
    let mut features: Vec<(XmlElement, Vec<usize>)> = Vec::new();
    let mut pending = vec![(root, None::<usize>)];
    while let Some((element, parent)) = pending.pop() {
        element.check_attributes(&FEATURE_ATTRIBUTES)?;
        let name = element.require_attribute("name")?.0.trim();
        let index = model.declare_feature(name, element.get_start_tag_span())?;
        if element.read_flag("abstract")? {
            model.parameters.exclude_from_tuples(index);
        }
        features.push((element, Vec::new()));
        if let Some(parent) = parent {
            features[parent].1.push(index);
        }
        let children = element.select_children(&FEATURE_TAGS, &ANNOTATION_TAGS)?;
        pending.extend(children.into_iter().rev().map(|child| (child, Some(index))));
    }
    for (parent, (element, children)) in features.iter().enumerate() {
        let with_span = |&child: &usize| (child, features[child].0.get_start_tag_span());
        let (children, span) =
            (children.iter().map(with_span).collect_vec(), element.get_start_tag_span());
        // FeatureIDE ignores `mandatory` in these two groups, and reads an empty one as a leaf.
        match element.get_tag() {
            _ if children.is_empty() => {}
            "or" => model.add_group(parent, FeatureGroupKind::OR, &children, &span)?,
            "alt" => model.add_group(parent, FeatureGroupKind::ALTERNATIVE, &children, &span)?,
            _ => {
                for child in children {
                    let kind = match features[child.0].0.read_flag("mandatory")? {
                        true => FeatureGroupKind::Mandatory,
                        false => FeatureGroupKind::OPTIONAL,
                    };
                    model.add_group(parent, kind, &[child], &span)?;
                }
            }
        }
    }
    Ok(())
}

/// Translates without recursion, because generated models nest one element per operand.
fn translate_formula(model: &mut FeatureModel, formula: XmlElement) -> Result<Lit> {
    let (mut preorder, mut pending) = (Vec::new(), vec![formula]);
    while let Some(element) = pending.pop() {
        let operands = element.select_children(&FORMULA_TAGS, &[])?;
        preorder.push((element, operands.len()));
        pending.extend(operands);
    }
    // The traversal visits the last operand first, so its reverse is postfix order.
    let mut stack = Vec::new();
    for (element, operand_count) in preorder.into_iter().rev() {
        let operands = stack.split_off(stack.len() - operand_count);
        let circuit = &mut model.parameters.circuit;
        stack.push(match (element.get_tag(), &operands[..]) {
            ("var", _) => model.resolve_reference(&element.read_text()?, &element.to_span())?,
            ("conj", _) => circuit.add_and(operands),
            ("disj", _) => circuit.add_or(operands),
            ("atmost1", _) => !add_at_least(circuit, &operands, 2, &element.to_span())?,
            ("not", &[operand]) => !operand,
            ("imp", &[left, right]) => circuit.add_or([!left, right]),
            ("eq", &[left, right]) => circuit.add_equivalence(left, right),
            ("not", _) => return Err(build_arity_error(element, 1, operand_count)),
            _ => return Err(build_arity_error(element, 2, operand_count)),
        });
    }
    Ok(stack[0])
}

fn build_arity_error(element: XmlElement, expected: usize, actual: usize) -> Error {
    let (tag, expected) = (element.get_tag(), format_count(expected, "operand"));
    element.build_error(format!("<{tag}> needs {expected}, found {actual}"))
}
