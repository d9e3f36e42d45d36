//! Collects the ground atoms that the built-in tuple criteria combine.

use itertools::Itertools;

use super::atoms::AtomTable;
use super::features::FeatureTable;
use crate::base::term::Term;
use crate::frontend::program::{Program, Signature, TupleProduct};
use crate::problem::{PathAwareDomain, ProductDomain, TestLayout, TupleDomains, TupleMember};

/// `path_aware_criterion(Name, T1, T2)`, which the graph libraries state for each such criterion.
const PATH_AWARE_FACT: &str = "path_aware_criterion";

/// Adds a feature to `features` for each member that has none yet.
pub fn collect_tuple_domains(
    program: &Program,
    atoms: &AtomTable,
    features: &mut FeatureTable,
    layout: &TestLayout,
) -> TupleDomains {
    let products = program.tuple_criteria.iter().map(|(criterion, product)| {
        let groups = collect_groups(product, atoms, features);
        ProductDomain {
            criterion: *criterion,
            tag: program.criteria[*criterion].tag.clone(),
            strength: product.strength.min(groups.len()),
            leads: product.lead.as_ref().map(|lead| collect_leads(lead, atoms, features, layout)),
            groups,
        }
    });
    let products = products.collect();
    let facts = atoms.list_arguments(PATH_AWARE_FACT, 3);
    let path_aware = facts
        .iter()
        .filter_map(|(arguments, _)| parse_path_aware_fact(program, arguments))
        .collect_vec();
    let literals = features.literals.iter().filter(|_| !path_aware.is_empty());
    let canonical_features =
        literals.filter_map(|&literal| features.find_feature(literal)).collect();
    TupleDomains { products, path_aware, sequences: Vec::new(), canonical_features }
}

fn collect_members(
    name: &str,
    arity: usize,
    atoms: &AtomTable,
    features: &mut FeatureTable,
) -> Vec<TupleMember> {
    let members = atoms.iter_atoms(name, arity).map(|(symbol, literal)| TupleMember {
        atom: symbol.to_term(),
        feature: features.intern_literal(atoms.resolve_aliases(literal)),
    });
    members.collect()
}

fn collect_groups(
    product: &TupleProduct,
    atoms: &AtomTable,
    features: &mut FeatureTable,
) -> Vec<Vec<TupleMember>> {
    let members = collect_members(&product.member, 2, atoms, features).into_iter().sorted();
    let groups = members.chunk_by(|member| member.atom.arguments()[0].clone());
    groups.into_iter().map(|(_, group)| group.collect()).collect()
}

fn collect_leads(
    lead: &Signature,
    atoms: &AtomTable,
    features: &mut FeatureTable,
    layout: &TestLayout,
) -> Vec<TupleMember> {
    if *lead != Signature::new("test", 1) {
        return collect_members(&lead.name, lead.arity, atoms, features);
    }
    // Test cases that always run share a literal, but a suite lists each one separately.
    let runs = layout.test_cases.iter().map(|(name, feature)| TupleMember {
        atom: Term::function(&lead.name, [name.clone()]),
        feature: *feature,
    });
    runs.collect()
}

/// Parses the `arguments` of a `path_aware_criterion` fact. Returns `None` if a user-defined rule
/// consumes the criterion.
fn parse_path_aware_fact(program: &Program, arguments: &[Term]) -> Option<PathAwareDomain> {
    let [name, Term::Number(state_count), Term::Number(strength)] = arguments else { return None };
    let tag = vec![Term::from_text(&name.text())];
    Some(PathAwareDomain {
        criterion: program.criteria.iter().position(|criterion| criterion.tag == tag)?,
        tag,
        strength: usize::try_from(*strength).ok()?,
        spans_states: *state_count > 1,
    })
}
