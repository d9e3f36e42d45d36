//! Finds the options of a ground program, in the order of their declaration.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atoms::AtomTable;
use super::features::FeatureTable;
use crate::base::term::Term;
use crate::grounding::asp::{AspLiteral, Symbol};
use crate::problem::{Column, TestLayout};

pub struct GroundColumn {
    /// The state, if there is one, and the option.
    key: Vec<Symbol>,
    values: Vec<(Symbol, AspLiteral)>,
    /// Whether ucit's own rules select the value, so that a test has at most one.
    pub is_declared: bool,
}

pub fn find_columns(atoms: &AtomTable) -> Vec<GroundColumn> {
    let mut declaration_order = FxHashMap::<Vec<Symbol>, (Term, usize)>::default();
    let offers = [3, 4].into_iter().flat_map(|arity| atoms.iter_atoms("__ucit_offer", arity));
    for (index, (offer, _)) in offers.enumerate() {
        let mut arguments = offer.get_arguments();
        let order = (arguments.remove(0).to_term(), index);
        let earliest = declaration_order.entry(arguments).or_insert_with(|| order.clone());
        *earliest = order.min(earliest.clone());
    }
    let picks = [2, 3].into_iter().flat_map(|arity| atoms.iter_atoms("option", arity));
    let picks = picks.map(|(symbol, literal)| (symbol.get_arguments(), literal));
    let mut columns = IndexMap::<Vec<Symbol>, GroundColumn>::new();
    let get_order = |key: &Vec<Symbol>| {
        declaration_order.get(key).map_or((true, None), |position| (false, Some(position)))
    };
    for (mut key, literal) in picks.sorted_by_cached_key(|(key, _)| get_order(key)) {
        let is_offered = declaration_order.contains_key(&key);
        let value = key.pop().expect("an option atom has a value");
        let create_column =
            || GroundColumn { key: key.clone(), values: Vec::new(), is_declared: is_offered };
        let column = columns.entry(key.clone()).or_insert_with(create_column);
        column.values.push((value, literal));
        column.is_declared &= is_offered;
    }
    columns.into_values().collect()
}

/// Allocates the features of `columns`. The columns whose values are all in `tuple_members` get the
/// lowest ones, because the engines and the check are fastest on tuples of contiguous features.
pub fn build_layout(
    columns: &[GroundColumn],
    tuple_members: &FxHashSet<AspLiteral>,
    features: &mut FeatureTable,
) -> TestLayout {
    let is_in_tuples =
        |column: &GroundColumn| column.values.iter().all(|value| tuple_members.contains(&value.1));
    let allocated = (columns.iter().enumerate())
        .sorted_by_cached_key(|(_, column)| !is_in_tuples(column))
        .map(|(index, column)| (index, column.allocate_features(features)));
    TestLayout::new(
        allocated.sorted_by_key(|(index, _)| *index).map(|(_, column)| column).collect(),
    )
}

impl GroundColumn {
    fn allocate_features(&self, features: &mut FeatureTable) -> Column {
        let mut key = self.key.iter().rev().map(|part| part.to_term());
        Column {
            option: key.next().expect("an option atom names its option"),
            state: key.next(),
            values: self.values.iter().map(|value| value.0.to_term()).collect(),
            features: features.add_range(self.values.iter().map(|value| value.1)),
            is_optional: false,
        }
    }
}
