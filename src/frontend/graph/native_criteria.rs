//! The native directives that implement `graphs.graph_theory`.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::native_directive::{Context, NativeDirective};
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::{Axis, Proposal};
use crate::grounding::paths::rules::get_fact_signature;
use crate::problem::graph::definition::GraphStructure;
use crate::problem::graph::path_encoding::PathEncoding;
use crate::problem::graph::path_fact::{PathFact, PathFactKind, list_state_sequences};
use crate::problem::graph::pattern::{OrderKind, WalkPattern};
use crate::solver::walks::analysis::SharedGraphAnalysis;
use crate::solver::walks::goal::PatternGoal;
use crate::solver::walks::search::WalkSearchResult;

/// Proposes one entity per candidate atom of the path fact that `path_criterion` assigns to the
/// predicate.
pub struct PathFactDirective;

/// Proposes tuples of inputs whose states occur in an order of the given `kind` and `size`. The
/// argument `fact` names that order's path fact.
pub struct PathAwareDirective;

impl PathFactDirective {
    pub const NAME: &str = "path_fact";
}

impl NativeDirective for PathFactDirective {
    fn propose(&self, context: &Context<'_>) -> Result<Proposal> {
        let (paths, fact) = (require_paths(context)?, find_criterion_fact(context)?);
        match get_visit_count(paths, fact) {
            Some(size) => propose_visit_tuples(&paths.graph, size),
            None => {
                let atoms = fact
                    .list_candidates(&paths.graph)?
                    .into_iter()
                    .map(|(atom, _)| atom)
                    .collect_vec();
                let blocks = if atoms.is_empty() { Vec::new() } else { vec![vec![0]] };
                Ok(Proposal { axes: vec![Axis { atoms, named: true }], blocks })
            }
        }
    }
}

impl NativeDirective for PathAwareDirective {
    fn propose(&self, context: &Context<'_>) -> Result<Proposal> {
        let (paths, fact) = (require_paths(context)?, context.argument("fact")?.text());
        let kind = context.argument("kind")?;
        let kind = OrderKind::from_term(kind).ok_or_else(|| {
            Error::new(format!("invalid value `{kind}` for the argument `kind`"))
                .help("expected one of any, consecutive, nonconsecutive")
        })?;
        let (graph, size, triple_count) = (
            &paths.graph,
            context.get_positive_argument("size")?,
            context.get_positive_argument("arity")?.div_ceil(3),
        );
        let mut products = InputProductBuilder::new(graph, context.atoms("declared_option", 3)?);
        for state_count in 1..=size.min(triple_count) {
            // Inputs of a single state need no order condition.
            let (kind, size) = if state_count == 1 { (OrderKind::Any, 1) } else { (kind, size) };
            for states in list_state_sequences(graph, kind, size, state_count, true)? {
                if states.windows(2).any(|pair| pair[0] == pair[1]) {
                    continue;
                }
                let condition =
                    (state_count > 1 && !is_implied(paths, kind, size, &states)).then(|| {
                        let arguments = states.iter().map(|&state| graph.get_state(state).clone());
                        products.add_axis(vec![Term::function(&fact, arguments)], false)
                    });
                // Each boundary is the index of the first triple of the next state.
                for boundaries in (1..triple_count).combinations(state_count - 1) {
                    let state_of_triple = |triple: usize| {
                        states[boundaries.partition_point(|&boundary| boundary <= triple)]
                    };
                    products.add_blocks(
                        &(0..triple_count).map(state_of_triple).collect_vec(),
                        &mut Vec::new(),
                        condition,
                    );
                }
            }
        }
        Ok(products.proposal)
    }
}

/// Returns an ASP rule to use instead of a proposal, if it is more efficient. On an acyclic graph
/// the path facts are ground in any case, and ground entities decompose into shared `visited`
/// features.
pub fn build_equivalent_rule(context: &Context<'_>) -> Result<Option<String>> {
    let is_acyclic = |paths: &&SharedGraphAnalysis| paths.encoding == PathEncoding::Acyclic;
    let Some(paths) =
        context.paths.filter(is_acyclic).filter(|_| context.name() == PathFactDirective::NAME)
    else {
        return Ok(None);
    };
    let (name, fact) = (context.argument("predicate")?.text(), find_criterion_fact(context)?);
    let variables = (0..get_fact_signature(fact).arity).map(|index| format!("X{index}")).join(",");
    let rule = format!("{name}({variables}) :- {}({variables}).", fact.predicate);
    Ok(get_visit_count(paths, fact).is_none().then_some(rule))
}

fn find_criterion_fact<'a>(context: &Context<'a>) -> Result<&'a PathFact> {
    let (name, arity) =
        (context.argument("predicate")?.text(), context.get_positive_argument("arity")?);
    let mut criteria = require_paths(context)?.criteria.iter();
    let criterion = criteria.find(|(criterion_name, fact)| {
        *criterion_name == name && get_fact_signature(fact).arity == arity
    });
    criterion
        .map(|(_, fact)| fact)
        .ok_or_else(|| Error::new(format!("no `path_criterion` describes `{name}`")))
}

/// Returns the number of states in `fact`, if it is equivalent to visiting each of two or more
/// states.
fn get_visit_count(paths: &SharedGraphAnalysis, fact: &PathFact) -> Option<usize> {
    match fact.semantics {
        PathFactKind::Order { kind: OrderKind::Any, size: size @ 2.., .. }
            if paths.encoding == PathEncoding::Acyclic =>
        {
            Some(size)
        }
        _ => None,
    }
}

fn require_paths<'a>(context: &Context<'a>) -> Result<&'a SharedGraphAnalysis> {
    context.paths.ok_or_else(|| Error::new("this native directive needs a graph directive"))
}

/// Proposes each chain of `size` visited states. On an acyclic graph, visits follow the topological
/// order.
fn propose_visit_tuples(graph: &GraphStructure, size: usize) -> Result<Proposal> {
    let visited = |&state: &u32| Term::function("visited", [graph.get_state(state).clone()]);
    let (states, reachable) = (graph.states.len() as u32, graph.compute_reachable_states());
    let lists = (0..states).map(|state| vec![state]).chain(reachable.iter().cloned());
    let axes =
        lists.map(|list| Axis { atoms: list.iter().map(visited).collect(), named: true }).collect();
    let prefixes =
        list_state_sequences(graph, OrderKind::Any, size - 1, size - 1, false)?.into_iter();
    let blocks = prefixes.filter(|prefix| !reachable[prefix[size - 2] as usize].is_empty());
    Ok(Proposal {
        axes,
        blocks: blocks.map(|prefix| [&prefix[..], &[states + prefix[size - 2]]].concat()).collect(),
    })
}

/// Returns whether every path that visits `states` has them in an order of this `kind` and `size`.
fn is_implied(paths: &SharedGraphAnalysis, kind: OrderKind, size: usize, states: &[u32]) -> bool {
    let (visits, order) = (
        WalkPattern::from_visits(states.to_vec()),
        WalkPattern::Order { kind, size, states: states.to_vec() },
    );
    let goals = [
        PatternGoal { pattern: &visits, must_match: true },
        PatternGoal { pattern: &order, must_match: false },
    ];
    paths.encoding == PathEncoding::Acyclic
        && (visits == order
            || matches!(
                paths.find_shortest_walk(&goals, &mut paths.get_quick_budget()),
                WalkSearchResult::Infeasible(_)
            ))
}

/// Builds products of inputs, with one axis for each range of options that is used.
struct InputProductBuilder {
    /// The `option/3` atoms by state and option. Options are in term order.
    inputs: Vec<Vec<Vec<Term>>>,
    /// Axis indices by state and range of options.
    axes: FxHashMap<(u32, usize, usize), u32>,
    proposal: Proposal,
}

impl InputProductBuilder {
    fn new(graph: &GraphStructure, declared: Vec<Term>) -> Self {
        let mut by_state: Vec<IndexMap<Term, Vec<Term>>> =
            vec![IndexMap::new(); graph.states.len()];
        for atom in declared {
            if let Some(state) = graph.find_state_index(&atom.arguments()[0]) {
                let values =
                    by_state[state as usize].entry(atom.arguments()[1].clone()).or_default();
                values.push(Term::function("option", atom.arguments().to_vec()));
            }
        }
        let sort_options = |mut options: IndexMap<Term, Vec<Term>>| {
            options.sort_keys();
            options.into_values().collect()
        };
        Self {
            inputs: by_state.into_iter().map(sort_options).collect(),
            axes: FxHashMap::default(),
            proposal: Proposal::default(),
        }
    }

    fn add_axis(&mut self, atoms: Vec<Term>, named: bool) -> u32 {
        self.proposal.axes.push(Axis { atoms, named });
        self.proposal.axes.len() as u32 - 1
    }

    /// Adds all tuples whose triples belong to `triple_states`. `chosen` contains the axis and the
    /// end of the option range of each earlier triple. Options ascend within a state, so only a
    /// state's last triple can range over several options.
    fn add_blocks(
        &mut self,
        triple_states: &[u32],
        chosen: &mut Vec<(u32, usize)>,
        condition: Option<u32>,
    ) {
        let Some((&state, rest)) = triple_states[chosen.len()..].split_first() else {
            return self
                .proposal
                .blocks
                .push(chosen.iter().map(|(axis, _)| *axis).chain(condition).collect());
        };
        let previous = chosen
            .iter()
            .zip(triple_states)
            .rfind(|(_, state_of_triple)| **state_of_triple == state);
        let (first_option, option_count) =
            (previous.map_or(0, |((_, end), _)| *end), self.inputs[state as usize].len());
        let is_last = !rest.contains(&state);
        for first in (first_option..option_count).take(if is_last { 1 } else { option_count }) {
            let end = if is_last { option_count } else { first + 1 };
            let axis = self.axes.get(&(state, first, end)).copied().unwrap_or_else(|| {
                self.add_axis(self.inputs[state as usize][first..end].concat(), true)
            });
            self.axes.insert((state, first, end), axis);
            chosen.push((axis, end));
            self.add_blocks(triple_states, chosen, condition);
            chosen.pop();
        }
    }
}
