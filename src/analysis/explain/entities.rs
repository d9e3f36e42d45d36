//! Iterates over a problem's entities without checking testability, for lookup by name.

use crate::problem::{Entity, FamilyShape, Problem};

/// Iterates over the entities of the criteria whose names satisfy `filter`.
pub fn iter_criteria_entities(
    problem: &Problem,
    filter: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Entity> {
    let is_selected =
        move |&family: &usize| filter(&problem.criteria[problem.families[family].criterion]);
    (0..problem.families.len())
        .filter(is_selected)
        .flat_map(|family| problem.families[family].shape.iter_entities(family))
}

/// Returns whether the family, block and feature indices of `entity`, from another problem, are
/// valid in `problem`.
pub fn contains_entity(problem: &Problem, entity: &Entity) -> bool {
    let features = &entity.features;
    problem.families.get(entity.family).is_some_and(|family| match &family.shape {
        FamilyShape::Tuples { groups, strength } => {
            let is_member = |feature| groups.iter().any(|group| group.contains(feature));
            features.len() == *strength && features.iter().all(is_member)
        }
        FamilyShape::Blocks(blocks) => {
            entity.block < blocks.len() && {
                let axes = &blocks[entity.block];
                axes.len() == features.len()
                    && axes.iter().zip(features).all(|(axis, feature)| axis.contains(feature))
            }
        }
    })
}
