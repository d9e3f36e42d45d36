//! Reads the XML form of ACTS models, in which the ACTS GUI saves a system.

use std::num::NonZeroUsize;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::acts_type::ActsType;
use super::parameter::{ImportedValue, ParameterGroup};
use super::parameter_model::ParameterModel;
use super::source_slice::SourceSlice;
use super::xml::{XmlElement, parse_xml};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::expr::{self, ExprDialect};

pub const ROOT_TAG: &str = "System";
const SECTIONS: [&str; 4] = ["Parameters", "OutputParameters", "Relations", "Constraints"];
/// The output of the last ACTS run, which is saved with the model.
const OUTPUT_SECTIONS: [&str; 3] = ["Testset", "Header", "Stat-Data"];

pub fn read_acts_xml_model(source: &Arc<Source>, builder: &mut ProgramBuilder) -> Result<()> {
    let document = parse_xml(source)?;
    let root = XmlElement::from_root(&document, source).require_tag(&[ROOT_TAG])?;
    let sections = root.select_children(&SECTIONS, &OUTPUT_SECTIONS)?;
    let list_items = |section_tag: &str, item_tag: &str| -> Result<Vec<_>> {
        let matching = sections.iter().filter(|section| section.get_tag() == section_tag);
        matching.map(|section| section.select_children(&[item_tag], &[])).flatten_ok().collect()
    };
    let (mut model, mut default_strength) = (ParameterModel::default(), None);
    for parameter in list_items("Parameters", "Parameter")? {
        declare_parameter(&mut model, parameter)?;
    }
    if let Some(output) = list_items("OutputParameters", "Parameter")?.first() {
        let error = output.build_error("output parameters are not supported");
        return Err(error.help("remove it; ACTS generates no values for it either"));
    }
    for relation in list_items("Relations", "Relation")? {
        let group = read_relation(&model, relation)?;
        if relation.read_flag("Default")? && default_strength.is_none() {
            default_strength = group.strength;
        } else {
            model.groups.push(group);
        }
    }
    let constraints = list_items("Constraints", "Constraint")?.into_iter().map(|constraint| {
        // <Parameters> only repeats the names in the text.
        constraint.select_children(&[], &["Parameters"])?;
        let (text, span) = constraint.require_attribute("text")?;
        Ok((expr::parse_dialect_expr(ExprDialect::Acts, text, &span)?, span))
    });
    model.add_expression_constraints(constraints)?;
    builder.annotations.default_strength =
        default_strength.or(builder.annotations.default_strength);
    model.add_to(builder, source)
}

fn declare_parameter(model: &mut ParameterModel, element: XmlElement) -> Result<()> {
    let (name, _) = element.require_attribute("name")?;
    let value_type = match element.require_attribute("type")? {
        ("0", _) => ActsType::Integer,
        ("1", _) => ActsType::Enum,
        ("2", _) => ActsType::Boolean,
        (other, span) => {
            return Err(Error::new(format!("the type `{other}` is not supported"))
                .with_label(&span, "here")
                .help("the types are 0 (integer), 1 (enum) and 2 (Boolean)"));
        }
    };
    let (mut valid_values, mut invalid_values) = (Vec::new(), Vec::new());
    for list in element.select_children(&["values", "invalidValues"], &["basechoices"])? {
        let is_invalid = list.get_tag() == "invalidValues";
        for item in list.iter_children() {
            match (item.read_text()?.as_str(), is_invalid) {
                // An empty item is a placeholder, as in `<basechoice />`.
                ("", true) => {}
                ("", false) => return Err(item.build_error(format!("`{name}` has an empty value"))),
                (text, _) => {
                    let value = value_type.parse_value(text, &item.to_span())?;
                    let values = if is_invalid { &mut invalid_values } else { &mut valid_values };
                    values.push(ImportedValue { is_invalid, ..value });
                }
            }
        }
    }
    let invalid_terms: FxHashSet<_> = invalid_values.iter().map(|value| &value.term).collect();
    valid_values.retain(|value| !invalid_terms.contains(&value.term));
    valid_values.append(&mut invalid_values);
    model.declare_parameter(name.trim(), valid_values, element.get_start_tag_span()).map(drop)
}

fn read_relation(model: &ParameterModel, element: XmlElement) -> Result<ParameterGroup> {
    let (text, span) = element.require_attribute("Strength")?;
    let strength: NonZeroUsize = text.trim().parse().map_err(|_| {
        Error::new(format!("expected a strength of at least 1, found `{text}`"))
            .with_label(&span, "here")
    })?;
    let find_member = |member: XmlElement| {
        let (name, span) = member.require_attribute("name")?;
        model.find_parameter_index(name.trim()).ok_or_else(|| {
            model.build_unknown_parameter_error(
                SourceSlice::new(&span.source).with_text(span.text()),
            )
        })
    };
    let members = element.select_children(&["Parameter"], &[])?;
    Ok(ParameterGroup {
        parameter_indices: members.into_iter().map(find_member).try_collect()?,
        strength: Some(strength.get()),
        span: element.get_start_tag_span(),
    })
}
