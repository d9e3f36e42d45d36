//! Plans walks for the graph criteria, and converts them to tests.

use itertools::Itertools;

use super::exact::find_optimal_walks;
use super::postman::find_postman_tours;
use super::tuning::MAX_EXACT_PATTERNS;
use crate::problem::graph::definition::GraphStructure;
use crate::problem::graph::path_fact::{PathFact, PathFactKind};
use crate::problem::graph::pattern::{IndexedWalk, WalkPattern};
use crate::problem::{Problem, SolveResult, TestAssignment, TestDelta, TestSpace, Walk};
use crate::solver::walks::analysis::SharedGraphAnalysis;
use crate::solver::walks::goal::PatternGoal;
use crate::solver::walks::path_space::PathSpace;
use crate::solver::walks::search::{WalkSearch, WalkSearchResult};

/// Returns the patterns of `criteria` that can be planned: all of them on a small graph, and
/// otherwise all but the non-contiguous orders.
pub fn list_plannable_patterns(
    graph: &GraphStructure,
    criteria: &[(String, PathFact)],
) -> Vec<WalkPattern> {
    let is_plannable = |fact: &&PathFact| match fact.semantics {
        PathFactKind::Order { kind, size, count, .. } => {
            kind.is_contiguous(size, count)
                || graph.states.len().saturating_pow(count as u32)
                    <= MAX_EXACT_PATTERNS * MAX_EXACT_PATTERNS
        }
        _ => true,
    };
    let facts = criteria.iter().map(|(_, fact)| fact).filter(is_plannable);
    let candidates = facts.flat_map(|fact| fact.list_candidates(graph).unwrap_or_default());
    candidates.map(|(_, pattern)| pattern).unique().collect()
}

/// Returns tests for the planned patterns that `seeds` do not match. A general engine covers the
/// remaining entities. Returns `None` if planning fails or the model's constraints forbid a planned
/// walk.
pub fn plan_tests(
    space: &PathSpace,
    problem: &Problem,
    seeds: &[TestAssignment],
) -> Option<Vec<TestAssignment>> {
    let seeds: Vec<Walk> =
        seeds.iter().map(|test| space.decode_walk(test)).collect::<Option<_>>()?;
    let walks = match seeds.is_empty() {
        true => space.initial_plan.get_or_init(|| plan_walks(&space.paths, &[])).clone()?,
        false => plan_walks(&space.paths, &seeds)?,
    };
    let mut solver = space.create_solver();
    let build_test = |walk: &Walk| {
        let (mut test, mut delta) = (problem.initial_test.clone(), TestDelta::default());
        (solver.solve_on_walk(&test, walk, &[], &mut delta) == SolveResult::Sat).then(|| {
            test.apply_delta(&delta);
            test
        })
    };
    walks.iter().map(build_test).collect()
}

fn plan_walks(paths: &SharedGraphAnalysis, seeds: &[Walk]) -> Option<Vec<Walk>> {
    let (search, mut unmatched) =
        (paths.create_search(), paths.planned_patterns.iter().collect_vec());
    seeds.iter().for_each(|walk| _ = remove_matched_patterns(&paths.graph, walk, &mut unmatched));
    if unmatched.is_empty() {
        return None;
    }
    let is_feasible = |pattern: &&WalkPattern| {
        let goal = PatternGoal { pattern, must_match: true };
        matches!(
            paths.find_shortest_walk(&[goal], &mut paths.get_quick_budget()),
            WalkSearchResult::Found(_)
        )
    };
    let find_optimal =
        || find_optimal_walks(search, &unmatched.iter().copied().filter(is_feasible).collect_vec());
    let optimal = (unmatched.len() <= MAX_EXACT_PATTERNS).then(find_optimal).flatten();
    if optimal.as_ref().is_some_and(|walks| walks.iter().all(|walk| search.is_walk_allowed(walk))) {
        return optimal;
    }
    let (tours, overlap) = find_postman_tours(search, &unmatched)?;
    let segments = tours.iter().flat_map(|tour| split_tour(search, tour, overlap));
    Some(
        segments
            .filter(|segment| remove_matched_patterns(&paths.graph, segment, &mut unmatched))
            .collect(),
    )
}

/// Removes from `unmatched` the patterns that `walk` matches. Returns false if there are none.
fn remove_matched_patterns(
    graph: &GraphStructure,
    walk: &Walk,
    unmatched: &mut Vec<&WalkPattern>,
) -> bool {
    let (indexed_walk, initial_count) = (IndexedWalk::new(graph, walk), unmatched.len());
    unmatched.retain(|pattern| !indexed_walk.matches_pattern(pattern));
    unmatched.len() < initial_count
}

/// Splits `tour` into segments that satisfy the bounds, each extended by shortest walks from a
/// start and to an end. Consecutive segments share `overlap` edges, so that no pattern is split.
fn split_tour(search: WalkSearch<'_>, tour: &Walk, overlap: usize) -> Vec<Walk> {
    if search.is_walk_allowed(tour) {
        return vec![tour.clone()];
    }
    let extended_states = search.state_graph.trace_walk(tour);
    let (mut segments, mut first) = (Vec::new(), 0);
    while first + overlap < tour.edges.len() {
        let Walk { start, edges: prefix } = search.state_graph.find_walk_to(extended_states[first]);
        let segment = |last: usize| {
            let suffix = search.state_graph.find_edges_to_end(extended_states[last]);
            (last, Walk { start, edges: [&prefix, &tour.edges[first..last], &suffix].concat() })
        };
        let candidates = (first + overlap + 1..extended_states.len()).map(segment);
        let longest_valid =
            candidates.take_while(|(_, segment)| search.is_walk_allowed(segment)).last();
        first = longest_valid.as_ref().map_or(first + 1, |(last, _)| last - overlap);
        segments.extend(longest_valid.map(|(_, segment)| segment));
    }
    segments
}
