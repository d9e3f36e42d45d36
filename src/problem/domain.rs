//! The values that tuple criteria combine, from which their short tuples are derived.

use itertools::Itertools;

use super::Feature;
use crate::base::term::Term;

/// The input of the search for short tuples, which runs once the space is complete.
#[derive(Debug, Clone, Default)]
pub struct TupleDomains {
    pub products: Vec<ProductDomain>,
    pub path_aware: Vec<PathAwareDomain>,
    pub sequences: Vec<SequenceDomain>,
    /// For each feature, the lowest feature with the same literal. Empty if `path_aware` is.
    pub canonical_features: Vec<Feature>,
}

/// The atoms of a criterion that combines members of `strength` different groups.
#[derive(Debug, Clone)]
pub struct ProductDomain {
    /// An index into `Problem::criteria`.
    pub criterion: usize,
    pub tag: Vec<Term>,
    /// The number of members per tuple, which is at most the number of groups.
    pub strength: usize,
    /// The atoms that multiply the product, such as test cases. `None` if it has no lead predicate.
    pub leads: Option<Vec<TupleMember>>,
    pub groups: Vec<Vec<TupleMember>>,
}

/// A criterion that combines `strength` input values of states.
#[derive(Debug, Clone)]
pub struct PathAwareDomain {
    /// An index into `Problem::criteria`.
    pub criterion: usize,
    pub tag: Vec<Term>,
    pub strength: usize,
    /// Whether one tuple may contain inputs of different states.
    pub spans_states: bool,
}

/// A ground atom, whose arguments are part of an entity's name, and its feature.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TupleMember {
    pub atom: Term,
    pub feature: Feature,
}

/// The sequences of edges or states from which a graph criterion's short tuples are selected.
#[derive(Debug, Clone)]
pub struct SequenceDomain {
    /// An index into `Problem::criteria`.
    pub criterion: usize,
    pub tag: Vec<Term>,
    /// The number of arguments per element: 1 for a state, and 3 for an edge.
    pub element_arity: usize,
    /// Whether a sequence contains another only if the elements of that one are adjacent in it.
    pub is_contiguous: bool,
    /// Atoms whose arguments are a sequence, with their features.
    pub candidates: Vec<(Term, Feature)>,
}

impl SequenceDomain {
    /// Returns the shorter sequences that `sequence` contains.
    pub fn list_parts(&self, sequence: &[Term]) -> Vec<Vec<Term>> {
        let elements = sequence.chunks(self.element_arity).collect_vec();
        let list_by_length = |length| match self.is_contiguous {
            true => elements.windows(length).map(|part| part.concat()).collect_vec(),
            false => {
                elements.iter().copied().combinations(length).map(|part| part.concat()).collect()
            }
        };
        (1..elements.len()).flat_map(list_by_length).collect()
    }
}
