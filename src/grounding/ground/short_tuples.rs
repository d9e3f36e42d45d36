//! Completes tuple criteria with their short tuples.
//!
//! A test with fewer than t options contains no t-tuple. A *short tuple* is a testable combination
//! of fewer than t values that no test extends by a further value. Covering the t-tuples and the
//! short tuples therefore covers every testable combination of up to t values.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::entities;
use super::short_inputs::find_short_input_tuples;
use super::short_search::{IncrementalSolver, find_short_combinations};
use crate::base::error::Result;
use crate::base::term::Term;
use crate::grounding::asp::Symbol;
use crate::problem::{
    EntityFamily, Problem, ProductDomain, SequenceDomain, SolveResult, TupleMember,
};

/// The short tuples of a problem, by their `entity` atoms.
#[derive(Default)]
pub struct ShortTuples(IndexMap<Term, ShortTuple>);

struct ShortTuple {
    criterion: usize,
    /// The lead, if the criterion has one, and then the values.
    members: Vec<TupleMember>,
}

impl ShortTuples {
    /// Finds the short tuples of `problem`, which must have its final space, with the graph
    /// attached.
    pub fn find(problem: &Problem) -> Result<Self> {
        let (mut tuples, domains) = (Self::default(), &problem.tuple_domains);
        for domain in &domains.products {
            tuples.add_product(problem, domain)?;
        }
        for domain in domains.path_aware.iter().filter(|domain| domain.strength > 1) {
            for members in find_short_input_tuples(problem, domain, &domains.canonical_features)? {
                tuples.insert(domain.criterion, &domain.tag, members);
            }
        }
        for domain in &domains.sequences {
            for member in find_short_sequences(problem, domain) {
                tuples.insert(domain.criterion, &domain.tag, vec![member]);
            }
        }
        Ok(tuples)
    }

    /// Appends one supplementary family to `problem` for each criterion that has short tuples.
    pub fn add_to(self, problem: &mut Problem) {
        for (criterion, tuples) in &self.0.iter().chunk_by(|(_, tuple)| tuple.criterion) {
            let (names, tuples): (Vec<_>, Vec<_>) = tuples.unzip();
            let conjunctions = tuples.iter().map(|tuple| {
                tuple.members.iter().map(|member| member.feature).sorted_unstable().dedup()
            });
            let names = names.into_iter().map(Symbol::new).collect::<Option<_>>();
            let names = names.expect("the terms came from clingo");
            let family =
                entities::build_family(criterion, conjunctions.collect(), names, &problem.layout);
            problem.families.push(EntityFamily { is_supplementary: true, ..family });
        }
        problem.tuple_domains = Default::default();
    }

    /// Returns one ASP rule per short tuple, each followed by a line break.
    pub fn to_asp(&self) -> String {
        let rules = self.0.iter().map(|(name, tuple)| {
            let body = tuple.members.iter().map(|member| &member.atom);
            format!("{name} :- {}.\n", body.format(", "))
        });
        rules.collect()
    }

    fn add_product(&mut self, problem: &Problem, domain: &ProductDomain) -> Result<()> {
        let ProductDomain { criterion, tag, strength, leads, groups } = domain;
        if (*strength == 1 && leads.is_none()) || has_tuple_in_every_test(problem, domain) {
            return Ok(());
        }
        let mut solver = IncrementalSolver::new(problem);
        let leads = leads.as_ref().map_or(vec![None], |leads| leads.iter().map(Some).collect());
        for lead in leads {
            let feature = lead.map(|lead| lead.feature);
            for members in find_short_combinations(&mut solver, groups, feature, *strength)? {
                let mut products = problem.tuple_domains.products.iter();
                if !products.any(|other| other.tag == *tag && has_tuple(other, lead, &members)) {
                    self.insert(
                        *criterion,
                        tag,
                        lead.into_iter().chain(members).cloned().collect(),
                    );
                }
            }
        }
        Ok(())
    }

    fn insert(&mut self, criterion: usize, tag: &[Term], members: Vec<TupleMember>) {
        let arguments = tag.iter().chain(members.iter().flat_map(|member| member.atom.arguments()));
        let name = Term::function("entity", arguments.cloned());
        self.0.entry(name).or_insert(ShortTuple { criterion, members });
    }
}

/// Returns whether at least `domain.strength` groups have a member in every test.
fn has_tuple_in_every_test(problem: &Problem, domain: &ProductDomain) -> bool {
    let is_mandatory_column = |group: &&Vec<TupleMember>| {
        let features = group.iter().map(|member| member.feature).sorted_unstable();
        let column = problem.layout.find_column(group[0].feature);
        column.is_some_and(|column| !column.is_optional && column.features.clone().eq(features))
    };
    // The layout decides this for unconditional options, without a solver.
    if domain.groups.iter().filter(is_mandatory_column).count() >= domain.strength {
        return true;
    }
    let mut solver = IncrementalSolver::new(problem);
    let mandatory = domain.groups.iter().filter(|group| solver.is_mandatory(group));
    mandatory.take(domain.strength).count() == domain.strength
}

/// Returns whether `lead` and `members` form a full tuple of `domain`, as under mixed strength.
fn has_tuple(domain: &ProductDomain, lead: Option<&TupleMember>, members: &[&TupleMember]) -> bool {
    let has_member = |member: &&TupleMember| {
        let mut candidates = domain.groups.iter().flatten();
        candidates.any(|candidate| candidate.atom.arguments() == member.atom.arguments())
    };
    let has_lead = match (&domain.leads, lead) {
        (Some(leads), Some(lead)) => leads.contains(lead),
        (leads, lead) => leads.is_none() && lead.is_none(),
    };
    domain.strength == members.len() && has_lead && members.iter().all(has_member)
}

/// Returns the testable candidates of `domain` that neither a testable entity of the criterion nor
/// a longer candidate contains. A candidate that the solver leaves undecided is included.
fn find_short_sequences(problem: &Problem, domain: &SequenceDomain) -> Vec<TupleMember> {
    let mut solver = IncrementalSolver::new(problem);
    let candidates = domain.candidates.iter().filter(|&&(_, feature)| {
        !matches!(solver.solve_features(&[feature]), SolveResult::Unsat(_))
    });
    let candidates = candidates.collect_vec();
    let mut pending: FxHashSet<&[Term]> =
        candidates.iter().map(|(atom, _)| atom.arguments()).collect();
    for sequence in candidates.iter().map(|(atom, _)| atom.arguments()) {
        for part in domain.list_parts(sequence) {
            pending.remove(&part[..]);
        }
    }
    let name = &problem.criteria[domain.criterion];
    let families = problem.families.iter().enumerate();
    let mut entities = families
        .filter(|(_, family)| problem.criteria[family.criterion] == *name)
        .flat_map(|(index, family)| family.shape.iter_entities(index));
    while !pending.is_empty()
        && let Some(entity) = entities.next()
    {
        let term = problem.build_entity_term(&entity);
        let mut parts = domain.list_parts(&term.arguments()[domain.tag.len()..]);
        parts.retain(|part| pending.contains(&part[..]));
        if !parts.is_empty() && solver.solve_features(&entity.features) == SolveResult::Sat {
            for part in parts {
                pending.remove(&part[..]);
            }
        }
    }
    let short_tuples = candidates.iter().filter(|(atom, _)| pending.contains(atom.arguments()));
    short_tuples
        .map(|(atom, feature)| TupleMember { atom: atom.clone(), feature: *feature })
        .collect()
}
