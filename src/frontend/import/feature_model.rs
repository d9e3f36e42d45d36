//! Converts a feature tree to Boolean parameters and constraints, for UVL and FeatureIDE.

use itertools::Itertools;

use super::parameter::ImportedValue;
use super::parameter_model::ParameterModel;
use crate::base::circuit::{Circuit, Lit};
use crate::base::error::{Error, Result};
use crate::base::limits::GROUND_RULES;
use crate::base::source::Span;

/// A feature is identified by the index of its parameter.
#[derive(Default)]
pub struct FeatureModel {
    pub parameters: ParameterModel,
    /// The mandatory children of each feature.
    mandatory_children: Vec<Vec<usize>>,
}

/// The constraint that a selected parent puts on a group of its children.
#[derive(Debug, Clone, Copy)]
pub enum FeatureGroupKind {
    Mandatory,
    /// Inclusive bounds on the number of selected children.
    Cardinality {
        min: usize,
        max: usize,
    },
}

impl FeatureGroupKind {
    pub const OPTIONAL: Self = Self::Cardinality { min: 0, max: usize::MAX };
    pub const OR: Self = Self::Cardinality { min: 1, max: usize::MAX };
    pub const ALTERNATIVE: Self = Self::Cardinality { min: 1, max: 1 };
}

impl FeatureModel {
    /// Declares a concrete feature, and returns its index.
    pub fn declare_feature(&mut self, name: &str, span: Span) -> Result<usize> {
        if let Some(earlier) = self.parameters.find_parameter_index(name) {
            let earlier = &self.parameters.get_parameter(earlier).span;
            let error = Error::new(format!("the feature `{name}` is declared twice"));
            return Err(error.with_label(&span, "again here").with_label(earlier, "first here"));
        }
        let values = ["false", "true"].map(ImportedValue::new).into();
        self.parameters.declare_parameter(name, values, span)?;
        self.mandatory_children.push(Vec::new());
        Ok(self.mandatory_children.len() - 1)
    }

    /// Returns the literal that is true when the feature `name`, referenced at `span`, is selected.
    pub fn resolve_reference(&self, name: &str, span: &Span) -> Result<Lit> {
        let index = self.parameters.find_parameter_index(name).ok_or_else(|| {
            let indices = 0..self.parameters.count_parameters();
            let names = indices.map(|index| self.parameters.get_parameter(index).name.text());
            Error::new(format!("unknown feature `{name}`"))
                .with_label(span, "here")
                .with_suggestion(name, names)
        })?;
        Ok(self.get_literal(index))
    }

    /// Constrains `children`, each with the span of its line in the tree, as a group of `parent`.
    pub fn add_group(
        &mut self,
        parent: usize,
        kind: FeatureGroupKind,
        children: &[(usize, Span)],
        span: &Span,
    ) -> Result<()> {
        let parent_literal = self.get_literal(parent);
        let literals = children.iter().map(|child| self.get_literal(child.0)).collect_vec();
        for (&literal, (_, child_span)) in literals.iter().zip(children) {
            let circuit = &mut self.parameters.circuit;
            let constraint = match kind {
                FeatureGroupKind::Mandatory => circuit.add_equivalence(literal, parent_literal),
                FeatureGroupKind::Cardinality { .. } => circuit.add_or([!literal, parent_literal]),
            };
            self.parameters.add_constraint(constraint, child_span.clone());
        }
        let FeatureGroupKind::Cardinality { min, max } = kind else {
            self.mandatory_children[parent].extend(children.iter().map(|child| child.0));
            return Ok(());
        };
        let circuit = &mut self.parameters.circuit;
        let reaches_min = add_at_least(circuit, &literals, min, span)?;
        let exceeds_max = add_at_least(circuit, &literals, max.saturating_add(1), span)?;
        // The upper bound needs no condition, because no child is selected without its parent.
        for constraint in [circuit.add_or([!parent_literal, reaches_min]), !exceeds_max] {
            self.parameters.add_constraint(constraint, span.clone());
        }
        Ok(())
    }

    /// Requires `root` in every test, and returns the parameters.
    pub fn into_parameter_model(mut self, root: usize) -> Result<ParameterModel> {
        let span = self.parameters.get_parameter(root).span.clone();
        let mut indices = 0..self.parameters.count_parameters();
        if indices.all(|index| self.parameters.get_parameter(index).is_excluded_from_tuples) {
            let error = Error::new("every feature is abstract, so there is no tuple to cover");
            return Err(error.with_label(&span, "the root"));
        }
        self.parameters.add_constraint(self.get_literal(root), span);
        // The tree itself implies that these features are always selected, so their `false` is not
        // reported as a value that can never appear.
        let mut pending = vec![root];
        while let Some(index) = pending.pop() {
            let parameter = self.parameters.get_parameter(index);
            let deselected = (parameter.name.clone(), parameter.values[0].term.clone());
            self.parameters.hints.implicit_values.push(deselected);
            pending.extend(&self.mandatory_children[index]);
        }
        Ok(self.parameters)
    }

    fn get_literal(&self, index: usize) -> Lit {
        self.parameters.get_parameter(index).wires[1]
    }
}

/// Returns a literal that is true when at least `threshold` of `literals` are. `span` locates an error.
pub fn add_at_least(
    circuit: &mut Circuit,
    literals: &[Lit],
    threshold: usize,
    span: &Span,
) -> Result<Lit> {
    if threshold == 0 {
        return Ok(Lit::TRUE);
    } else if threshold > literals.len() {
        return Ok(Lit::FALSE);
    } else if threshold == 1 {
        return Ok(circuit.add_or(literals.iter().copied()));
    }
    let complement_threshold = literals.len() - threshold + 1;
    if complement_threshold < threshold {
        let negated = literals.iter().map(|&literal| !literal).collect_vec();
        return Ok(!add_at_least(circuit, &negated, complement_threshold, span)?);
    }
    // A totalizer has up to 2 * n * threshold gates.
    if 2 * literals.len() * threshold > GROUND_RULES.get() {
        let message = format!(
            "the cardinality of this group of {} features needs more than the limit of \
             {GROUND_RULES} rules",
            literals.len()
        );
        return Err(GROUND_RULES.build_error(message).with_label(span, "here"));
    }
    Ok(add_totalizer(circuit, literals, threshold)[threshold])
}

/// Returns a vector whose element `k` is true when at least `k` of `literals` are, for `k` up to
/// `max_count`. The tree is balanced, so a change of one input affects O(log n) of its nodes.
fn add_totalizer(circuit: &mut Circuit, literals: &[Lit], max_count: usize) -> Vec<Lit> {
    if let [literal] = literals {
        return vec![Lit::TRUE, *literal];
    }
    let (left, right) = literals.split_at(literals.len() / 2);
    let [left, right] = [left, right].map(|half| add_totalizer(circuit, half, max_count));
    let build_output = |count: usize| {
        let left_counts = count.saturating_sub(right.len() - 1)..=count.min(left.len() - 1);
        let cases = left_counts
            .map(|left_count| circuit.add_and([left[left_count], right[count - left_count]]))
            .collect_vec();
        circuit.add_or(cases)
    };
    (0..=max_count.min(literals.len())).map(build_output).collect()
}
