//! Converts ground `entity` atoms to conjunctions of features, and merges those into products.
//!
//! A user-written criterion therefore reaches the engines in the same form as a built-in one.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;

use super::atoms::AtomTable;
use super::features::FeatureTable;
use super::slice;
use crate::base::call_context::suspend_call;
use crate::base::jagged_array::JaggedArray;
use crate::base::term::Term;
use crate::frontend::program::{EntitySource, Program};
use crate::grounding::asp::{AspLiteral, AspRule, Symbol};
use crate::problem::{
    Entity, EntityFamily, FamilyShape, Feature, FeatureRange, ProductBlocks, TestLayout,
};

/// An atom is replaced by its rule body only while the conjunction has at most this many literals.
const MAX_CONJUNCTS: usize = 12;
/// The maximum depth of replacement, which also terminates on cyclic rules.
const MAX_FLATTEN_DEPTH: usize = 6;

/// Returns one family per criterion with ground entities. Entities that match no tag get a new
/// entry in `criteria`.
pub fn build_families(
    program: &Program,
    atoms: &mut AtomTable,
    features: &mut FeatureTable,
    layout: &TestLayout,
    criteria: &mut Vec<String>,
) -> Vec<EntityFamily> {
    let ground = program.criteria.iter().enumerate();
    let ground = ground.filter(|(_, criterion)| matches!(criterion.entities, EntitySource::Ground));
    let tags = ground
        .map(|(index, criterion)| (index, criterion.tag.iter().flat_map(Symbol::new).collect()));
    let tags: Vec<(usize, Vec<Symbol>)> =
        tags.sorted_by_key(|(_, tag): &(_, Vec<_>)| std::cmp::Reverse(tag.len())).collect();
    let predicates =
        atoms.grounding.list_predicates().into_iter().filter(|(name, _)| name == "entity");
    let entities =
        predicates.flat_map(|(name, arity)| atoms.iter_atoms(&name, arity)).collect_vec();
    let mut flattener = EntityFlattener {
        readers: slice::count_readers(&atoms.rules),
        base_feature_count: features.literals.len() as Feature,
        disjunctions: FxHashMap::default(),
        atoms,
        features,
    };
    let mut by_criterion = IndexMap::<usize, (JaggedArray<Feature>, Vec<Symbol>)>::new();
    for (symbol, atom) in entities {
        let arguments = symbol.get_arguments();
        let matching_tag = tags.iter().find(|(_, tag)| arguments.starts_with(tag));
        let (conjunctions, names) =
            by_criterion.entry(matching_tag.map_or(criteria.len(), |tag| tag.0)).or_default();
        conjunctions.push(flattener.build_conjunction(atom));
        names.push(symbol);
    }
    if by_criterion.contains_key(&criteria.len()) {
        criteria.push("entity".to_owned());
    }
    by_criterion
        .into_iter()
        .map(|(criterion, (conjunctions, names))| {
            build_family(criterion, conjunctions, names, layout)
        })
        .collect()
}

struct EntityFlattener<'a, 'g> {
    atoms: &'a mut AtomTable<'g>,
    features: &'a mut FeatureTable,
    readers: Vec<u32>,
    /// The number of features that exist independently of the entities, such as option values.
    base_feature_count: Feature,
    disjunctions: FxHashMap<Vec<Vec<AspLiteral>>, AspLiteral>,
}

impl EntityFlattener<'_, '_> {
    /// Returns the sorted features whose conjunction is equivalent to `atom`.
    fn build_conjunction(&mut self, atom: AspLiteral) -> Vec<Feature> {
        let mut literals = Vec::with_capacity(MAX_CONJUNCTS);
        self.flatten_literal(atom, 0, &mut literals);
        if literals.is_empty() {
            literals.push(self.atoms.true_literal);
        }
        let mut features =
            literals.into_iter().map(|literal| self.features.intern_literal(literal)).collect_vec();
        features.sort_unstable();
        features.dedup();
        features
    }

    fn flatten_literal(
        &mut self,
        literal: AspLiteral,
        depth: usize,
        conjuncts: &mut Vec<AspLiteral>,
    ) {
        let initial_length = conjuncts.len();
        if self.flatten_to_base_features(literal, depth, conjuncts) {
            return;
        }
        conjuncts.truncate(initial_length);
        // An atom that many entities share is cheaper to keep as one feature.
        let has_one_reader = literal > 0 && (depth == 0 || self.readers[literal as usize] == 1);
        let is_plain = |rule: AspRule| rule.is_definite() && rule.sum.is_none();
        let rules = self.atoms.iter_defining_rules(literal.unsigned_abs());
        if !has_one_reader || depth == MAX_FLATTEN_DEPTH || !rules.clone().all(is_plain) {
            return conjuncts.push(literal);
        }
        let mut bodies = rules.map(|rule| rule.body.to_vec()).collect_vec();
        let mut common = bodies.first().cloned().unwrap_or_default();
        common.retain(|shared| bodies[1..].iter().all(|body| body.contains(shared)));
        if common.is_empty() || initial_length + common.len() > MAX_CONJUNCTS {
            return conjuncts.push(literal);
        }
        bodies.iter_mut().for_each(|body| body.retain(|rest| !common.contains(rest)));
        if !bodies.iter().any(Vec::is_empty) {
            bodies.sort_unstable();
            let entry = self.disjunctions.entry(bodies);
            conjuncts.push(*entry.or_insert_with_key(|bodies| self.atoms.add_disjunction(bodies)));
        }
        common.into_iter().for_each(|part| self.flatten_literal(part, depth + 1, conjuncts));
    }

    /// Returns whether `literal` reduces to a conjunction of base features, which are appended to
    /// `conjuncts`.
    fn flatten_to_base_features(
        &self,
        literal: AspLiteral,
        depth: usize,
        conjuncts: &mut Vec<AspLiteral>,
    ) -> bool {
        if literal == self.atoms.true_literal {
            return true;
        }
        if self
            .features
            .find_feature(literal)
            .is_some_and(|feature| feature < self.base_feature_count)
        {
            conjuncts.push(literal);
            return conjuncts.len() <= MAX_CONJUNCTS;
        }
        let Ok(rule) = self.atoms.iter_defining_rules(literal.unsigned_abs()).exactly_one() else {
            return false;
        };
        (literal > 0 && depth < MAX_FLATTEN_DEPTH && rule.is_definite() && rule.sum.is_none())
            && rule
                .body
                .iter()
                .all(|&part| self.flatten_to_base_features(part, depth + 1, conjuncts))
    }
}

pub fn build_family(
    criterion: usize,
    conjunctions: JaggedArray<Feature>,
    names: Vec<Symbol>,
    layout: &TestLayout,
) -> EntityFamily {
    let mut order = (0..names.len()).collect_vec();
    // Names are converted on demand, by methods that cannot return an error.
    names.iter().for_each(|name| name.check_size());
    let _call = suspend_call();
    order.par_sort_by_key(|&entity| &conjunctions[entity]);
    let (shape, block_layers) = match detect_tuples(&conjunctions, &order, layout) {
        Some(tuples) => (tuples, vec![0]),
        None => build_blocks(&conjunctions, &order),
    };
    let names = move |entity: &Entity, emit_argument: &mut dyn FnMut(&Term)| {
        let first = order.partition_point(|&other| conjunctions[other] < entity.features[..]);
        names[order[first + block_layers[entity.block]]]
            .to_term()
            .arguments()
            .iter()
            .for_each(emit_argument);
    };
    EntityFamily { criterion, shape, namer: Arc::new(names), is_supplementary: false }
}

/// Returns the tuple shape if the entities are exactly the t-tuples of all columns, for which there
/// are faster engines.
fn detect_tuples(
    conjunctions: &JaggedArray<Feature>,
    order: &[usize],
    layout: &TestLayout,
) -> Option<FamilyShape> {
    let (groups, strength) = (
        layout.iter_columns_by_feature().map(|column| column.features.clone()).collect(),
        conjunctions[0].len(),
    );
    let shape = FamilyShape::Tuples { groups, strength };
    let is_tuple = |features: &[Feature]| {
        let value_count = layout.count_values() as Feature;
        let column_starts = features.iter().map(|&feature| {
            layout.find_column(feature).map_or(value_count, |column| column.features.start)
        });
        features.len() == strength
            && column_starts.chain([value_count]).is_sorted_by(|earlier, later| earlier < later)
    };
    let is_complete = shape.count_entities() == order.len() as u128
        && conjunctions.iter().all(is_tuple)
        && order.windows(2).all(|pair| conjunctions[pair[0]] != conjunctions[pair[1]]);
    is_complete.then_some(shape)
}

/// Returns the blocks, and the layer index of each block.
fn build_blocks(conjunctions: &JaggedArray<Feature>, order: &[usize]) -> (FamilyShape, Vec<usize>) {
    // Entities with the same features go to different layers, and each layer is merged separately.
    let mut layers = IndexMap::<(usize, usize), ProductBlocks>::new();
    for equal in order.chunk_by(|&first, &second| conjunctions[first] == conjunctions[second]) {
        let features = &conjunctions[equal[0]];
        for layer in 0..equal.len() {
            let axes = features.iter().map(|&feature| feature..feature + 1);
            layers.entry((layer, features.len())).or_default().push(axes);
        }
    }
    let (mut blocks, mut block_layers) = (ProductBlocks::default(), Vec::new());
    for ((layer, width), layered) in layers {
        for block in (0..width).rev().fold(layered, merge_adjacent_blocks).iter() {
            blocks.push(block.iter().cloned());
            block_layers.push(layer);
        }
    }
    (FamilyShape::Blocks(blocks), block_layers)
}

/// Merges blocks that differ only in the range at index `axis` and are adjacent in it.
fn merge_adjacent_blocks(blocks: ProductBlocks, axis: usize) -> ProductBlocks {
    fn list_other_ranges(
        block: &[FeatureRange],
        axis: usize,
    ) -> impl Iterator<Item = (Feature, Feature)> {
        block[..axis].iter().chain(&block[axis + 1..]).map(|other| (other.start, other.end))
    }
    let mut sorted = blocks.iter().collect_vec();
    let _call = suspend_call();
    sorted.par_sort_by(|first, second| {
        let by_others = list_other_ranges(first, axis).cmp(list_other_ranges(second, axis));
        by_others.then(first[axis].start.cmp(&second[axis].start))
    });
    let runs = sorted.chunk_by(|first, second| {
        first[axis].end == second[axis].start
            && list_other_ranges(first, axis).eq(list_other_ranges(second, axis))
    });
    runs.map(|run| {
        let mut merged = run[0].to_vec();
        merged[axis].end = run[run.len() - 1][axis].end;
        merged
    })
    .collect()
}
