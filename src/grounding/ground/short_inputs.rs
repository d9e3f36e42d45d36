//! Finds the short tuples of a path-aware criterion.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::short_search::{IncrementalSolver, find_short_combinations};
use crate::base::error::Result;
use crate::base::term::Term;
use crate::problem::{Feature, FeatureRange, PathAwareDomain, Problem, SolveResult, TupleMember};

/// Returns the testable combinations of fewer than `domain.strength` input values that no testable
/// entity of the criterion contains: all the inputs of one state, or all the inputs of a path.
pub fn find_short_input_tuples(
    problem: &Problem,
    domain: &PathAwareDomain,
    canonical_features: &[Feature],
) -> Result<Vec<Vec<TupleMember>>> {
    let (mut solver, groups) = (IncrementalSolver::new(problem), collect_input_groups(problem));
    let mut search = |groups| find_short_combinations(&mut solver, groups, None, domain.strength);
    // Below strength 3, a short combination has one value and so lies in one state.
    let mut candidates =
        if domain.spans_states && domain.strength > 2 { search(&groups)? } else { Vec::new() };
    let path_subsets = candidates.iter().flat_map(|members| members.iter().copied().powerset());
    let path_subsets: FxHashSet<_> = path_subsets.collect();
    let get_state = |group: &[TupleMember]| group[0].atom.arguments()[0].clone();
    for state_groups in groups.chunk_by(|left, right| get_state(left) == get_state(right)) {
        let combinations = search(state_groups)?.into_iter();
        candidates.extend(combinations.filter(|members| !path_subsets.contains(members)));
    }

    let mut is_contained = vec![false; candidates.len()];
    let mut pending = FxHashMap::<Feature, Vec<usize>>::default();
    for (index, members) in candidates.iter().enumerate() {
        pending.entry(members[0].feature).or_default().push(index);
    }
    let families = problem.families.iter().filter(|family| family.criterion == domain.criterion);
    for axes in families.flat_map(|family| family.shape.iter_blocks()) {
        if pending.is_empty() {
            break;
        }
        for feature in axes.iter().cloned().flatten() {
            let feature = canonical_features[feature as usize];
            let Some(indices) = pending.get_mut(&feature) else { continue };
            indices.retain(|&index| {
                is_contained[index] = restrict_block(&axes, &candidates[index], canonical_features)
                    .is_some_and(|block| has_testable_entity(&mut solver, block));
                !is_contained[index]
            });
            if indices.is_empty() {
                pending.remove(&feature);
            }
        }
    }
    let short_tuples = candidates.into_iter().zip(is_contained).filter(|candidate| !candidate.1);
    Ok(short_tuples.map(|(members, _)| members.into_iter().cloned().collect()).collect())
}

/// Returns the values of each input, sorted by state and option.
fn collect_input_groups(problem: &Problem) -> Vec<Vec<TupleMember>> {
    let inputs = problem.layout.iter_value_keys().filter(|(arguments, _)| arguments.len() == 3);
    let members = inputs.map(|(arguments, feature)| TupleMember {
        atom: Term::function("option", arguments),
        feature,
    });
    let groups = members.sorted().chunk_by(|member| member.atom.arguments()[..2].to_vec());
    groups.into_iter().map(|(_, group)| group.collect()).collect()
}

/// Returns the part of the block `axes` whose entities contain all `members`, if there is one.
fn restrict_block(
    axes: &[FeatureRange],
    members: &[&TupleMember],
    canonical_features: &[Feature],
) -> Option<Vec<FeatureRange>> {
    let mut axes = axes.to_vec();
    for member in members {
        let is_member = |&feature: &Feature| canonical_features[feature as usize] == member.feature;
        let (axis, feature) = axes.iter_mut().find_map(|axis| {
            let feature = axis.clone().find(is_member)?;
            Some((axis, feature))
        })?;
        *axis = feature..feature + 1;
    }
    Some(axes)
}

fn has_testable_entity(solver: &mut IncrementalSolver, axes: Vec<FeatureRange>) -> bool {
    let mut entities = axes.into_iter().multi_cartesian_product();
    entities.any(|features| solver.solve_features(&features) == SolveResult::Sat)
}
