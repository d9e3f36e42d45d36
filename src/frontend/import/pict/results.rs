//! Defines each PICT result parameter, `$name`, as a function of the input parameters.
//!
//! A result has the value `v` if the constraints allow only `v` for the test's inputs, and `?` if
//! they allow several values. Inputs for which they allow none are invalid.

use itertools::Itertools;

use super::constraints::PictConstraint;
use super::parameter::PictParameters;
use crate::base::circuit::Lit;
use crate::base::error::Result;
use crate::base::limits::IMPORTED_VALUES;
use crate::base::term::Term;
use crate::frontend::import::parameter_model::ParameterModel;
use crate::frontend::program::UNDETERMINED_RESULT;

/// Result parameters that constraints connect, with those constraints.
#[derive(Default)]
struct ResultComponent<'a> {
    parameter_indices: Vec<usize>,
    constraints: Vec<&'a PictConstraint>,
}

/// Defines the result parameters. `constraints` contains each constraint that refers to a result
/// parameter, with its translation.
pub fn define_results(
    model: &mut ParameterModel,
    mut parameters: PictParameters,
    constraints: &[(PictConstraint, Lit)],
) -> Result<()> {
    let result_indices = parameters.values().positions(|parameter| parameter.is_result());
    let mut components = result_indices
        .map(|index| ResultComponent { parameter_indices: vec![index], constraints: Vec::new() })
        .collect_vec();
    for (constraint, wire) in constraints {
        let indices = constraint.find_result_indices(&parameters);
        // The definitions imply this constraint. It is added so that an explanation can cite its
        // source line.
        let undetermined = indices.iter().map(|&index| get_undetermined_wire(model, index));
        let disjuncts = undetermined.chain([*wire]).collect_vec();
        let implied = model.circuit.add_or(disjuncts);
        model.add_constraint(implied, constraint.span.clone());

        let is_connected = |component: &mut ResultComponent| {
            indices.iter().any(|index| component.parameter_indices.contains(index))
        };
        let connected = components.extract_if(.., is_connected).reduce(|mut merged, component| {
            merged.parameter_indices.extend(component.parameter_indices);
            merged.constraints.extend(component.constraints);
            merged
        });
        let mut merged = connected.unwrap_or_default();
        merged.constraints.push(constraint);
        components.push(merged);
    }
    components.iter().try_for_each(|component| define_component(model, &mut parameters, component))
}

/// Evaluates the constraints of `component` under every assignment of its result parameters, whose
/// wires in `parameters` are overwritten with constants.
fn define_component(
    model: &mut ParameterModel,
    parameters: &mut PictParameters,
    component: &ResultComponent,
) -> Result<()> {
    let indices = &component.parameter_indices;
    let value_counts = indices.iter().map(|&index| parameters[index].values.len()).collect_vec();
    let span = model.get_parameter(indices[0]).span.clone();
    let evaluation_count =
        value_counts.iter().copied().fold(component.constraints.len(), usize::saturating_mul);
    if evaluation_count > IMPORTED_VALUES.get() {
        let message = format!(
            "the result parameters that share constraints with `{}` need {evaluation_count} \
             constraint evaluations, which exceeds the limit of {IMPORTED_VALUES}",
            parameters[indices[0]].name
        );
        return Err(IMPORTED_VALUES.build_error(message).with_label(&span, "here"));
    }

    // For each result and value, one wire per assignment: whether it satisfies the constraints.
    let mut supports = value_counts.iter().map(|&count| vec![Vec::new(); count]).collect_vec();
    for assignment in value_counts.iter().map(|&count| 0..count).multi_cartesian_product() {
        for (&index, &value_index) in indices.iter().zip(&assignment) {
            parameters[index].wires.fill(Lit::FALSE);
            parameters[index].wires[value_index] = Lit::TRUE;
        }
        let wires: Vec<_> = (component.constraints.iter())
            .map(|constraint| {
                constraint.translate_constraint(parameters, &mut model.circuit, &mut Vec::new())
            })
            .try_collect()?;
        let is_satisfied = model.circuit.add_and(wires);
        for (support, &value_index) in supports.iter_mut().zip(&assignment) {
            support[value_index].push(is_satisfied);
        }
    }
    for (&index, support) in indices.iter().zip(supports) {
        let allowed_wires =
            support.into_iter().map(|wires| model.circuit.add_or(wires)).collect_vec();
        define_result(model, index, &allowed_wires);
    }
    Ok(())
}

/// Defines one result parameter. `allowed_wires[i]` is true when the constraints allow value `i` of
/// the parameter at `index`.
fn define_result(model: &mut ParameterModel, index: usize, allowed_wires: &[Lit]) {
    let undetermined_wire = get_undetermined_wire(model, index);
    let parameter = model.get_parameter(index);
    let (value_wires, span) = (parameter.wires.clone(), parameter.span.clone());
    let circuit = &mut model.circuit;
    let (mut allows_any, mut allows_several) = (Lit::FALSE, Lit::FALSE);
    for &is_allowed in allowed_wires {
        let is_second = circuit.add_and([allows_any, is_allowed]);
        allows_several = circuit.add_or([allows_several, is_second]);
        allows_any = circuit.add_or([allows_any, is_allowed]);
    }
    let mut conjuncts = vec![allows_any];
    for (&value_wire, &is_allowed) in value_wires.iter().zip(allowed_wires) {
        if value_wire != undetermined_wire {
            let is_unique = circuit.add_and([is_allowed, !allows_several]);
            conjuncts.push(circuit.add_equivalence(value_wire, is_unique));
        }
    }
    let definition = circuit.add_and(conjuncts);
    model.add_constraint(definition, span);
}

fn get_undetermined_wire(model: &ParameterModel, index: usize) -> Lit {
    let (parameter, term) = (model.get_parameter(index), Term::from_text(UNDETERMINED_RESULT));
    let value_index = parameter.values.iter().position(|value| value.term == term);
    parameter.wires[value_index.expect("a result parameter is declared with the value `?`")]
}
