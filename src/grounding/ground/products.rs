//! Builds the families whose entities are never ground: implicit products and native proposals.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::atoms::AtomTable;
use super::features::FeatureTable;
use crate::base::call_context::check_interrupt;
use crate::base::error::Result;
use crate::base::jagged_array::JaggedArray;
use crate::base::limits::OPTION_SETS;
use crate::base::term::Term;
use crate::frontend::program::{
    Criterion, EntitySource, Program, Proposal, Signature, TupleProduct,
};
use crate::grounding::asp::AspLiteral;
use crate::problem::{
    Column, Entity, EntityFamily, FamilyShape, Feature, FeatureRange, ProductBlocks,
};

/// The arguments that each feature contributes to the name of an entity.
type NameArguments = FxHashMap<Feature, Vec<Term>>;
/// The atoms `member(Group, Value)` of one group.
type MemberGroup = Vec<(Vec<Term>, AspLiteral)>;

/// Returns the families of all implicit criteria. `runs` are the features of `test/1`, which
/// products with that lead reuse.
pub fn build_families(
    program: &Program,
    atoms: &mut AtomTable,
    features: &mut FeatureTable,
    runs: &FeatureRange,
) -> Result<Vec<EntityFamily>> {
    let mut products = Vec::new();
    let mut families = Vec::new();
    for (index, criterion) in program.criteria.iter().enumerate() {
        match &criterion.entities {
            EntitySource::Ground => {}
            EntitySource::TestCases => {
                families.extend(build_test_case_family(index, criterion, atoms, runs));
            }
            EntitySource::Product(product) => {
                products.push(GroundProduct::new(index, criterion, product, atoms));
            }
            EntitySource::Proposed(proposal) => {
                families.push(build_proposed_family(index, criterion, proposal, atoms, features));
            }
        }
    }
    // Products with more groups come first, so that a product over a subset omits the tuples they
    // already contain.
    products.sort_by_key(|members| std::cmp::Reverse(members.groups.len()));
    for (index, members) in products.iter().enumerate() {
        families.extend(members.build_family(&products[..index], atoms, features, runs)?);
    }
    Ok(families)
}

/// Returns the member literals of the product without a lead that has the most members. The set is
/// empty if that product combines all options.
pub fn find_largest_member_set(program: &Program, atoms: &AtomTable) -> FxHashSet<AspLiteral> {
    let predicates = program.criteria.iter().filter_map(|criterion| match &criterion.entities {
        EntitySource::Product(TupleProduct { member, lead: None, .. }) => Some(member.as_str()),
        _ => None,
    });
    if predicates.clone().contains("option") {
        return FxHashSet::default();
    }
    let collect_members = |predicate| {
        atoms.iter_atoms(predicate, 2).map(|(_, atom)| atoms.resolve_aliases(atom)).collect()
    };
    predicates.map(collect_members).max_by_key(FxHashSet::len).unwrap_or_default()
}

/// Returns the family of all `strength`-tuples over `columns`, or `None` if there is no column.
pub fn build_column_tuples(columns: &[Column], strength: usize) -> Option<EntityFamily> {
    let parts = columns.iter().flat_map(|column| {
        let values = column.features.clone().zip(&column.values);
        values.map(|(feature, value)| (feature, vec![column.option.clone(), value.clone()]))
    });
    let groups = columns.iter().map(|column| column.features.clone()).collect();
    let shape = FamilyShape::Tuples { groups, strength: strength.min(columns.len()) };
    let tag = vec![Term::constant("t_tuple")];
    (!columns.is_empty()).then(|| build_named_family(0, shape, tag, parts.collect(), 0))
}

/// Returns a family with one entity per test case. `runs` are the features of the `test/1` atoms.
fn build_test_case_family(
    index: usize,
    criterion: &Criterion,
    atoms: &AtomTable,
    runs: &FeatureRange,
) -> Option<EntityFamily> {
    let names = atoms.list_arguments("test", 1).into_iter().map(|(arguments, _)| arguments);
    let shape = FamilyShape::Blocks([[runs.clone()]].into_iter().collect());
    let family = build_named_family(
        index,
        shape,
        criterion.tag.clone(),
        runs.clone().zip(names).collect(),
        1,
    );
    (!runs.is_empty()).then_some(EntityFamily { is_supplementary: true, ..family })
}

struct GroundProduct<'a> {
    index: usize,
    criterion: &'a Criterion,
    product: &'a TupleProduct,
    groups: Vec<MemberGroup>,
}

impl<'a> GroundProduct<'a> {
    fn new(
        index: usize,
        criterion: &'a Criterion,
        product: &'a TupleProduct,
        atoms: &AtomTable,
    ) -> Self {
        let mut groups = IndexMap::<Term, MemberGroup>::new();
        for (arguments, atom) in atoms.list_arguments(&product.member, 2) {
            groups
                .entry(arguments[0].clone())
                .or_default()
                .push((arguments, atoms.resolve_aliases(atom)));
        }
        groups.values_mut().for_each(|group| group.sort());
        Self { index, criterion, product, groups: groups.into_values().collect() }
    }

    fn get_strength(&self) -> usize {
        self.product.strength.min(self.groups.len())
    }

    fn build_family(
        &self,
        earlier: &[Self],
        atoms: &AtomTable,
        features: &mut FeatureTable,
        runs: &FeatureRange,
    ) -> Result<Option<EntityFamily>> {
        let has_same_names = |other: &&Self| {
            (&other.criterion.tag, &other.product.lead, other.get_strength())
                == (&self.criterion.tag, &self.product.lead, self.get_strength())
        };
        let overlaps =
            earlier.iter().filter(has_same_names).map(|overlap| overlap.groups.iter().collect());
        let mut overlaps: Vec<FxHashSet<&MemberGroup>> = overlaps.collect();
        let count_shared_groups = |overlap: &FxHashSet<_>| {
            self.groups.iter().filter(|group| overlap.contains(group)).count()
        };
        if self.get_strength() == 0
            || overlaps.iter().any(|overlap| count_shared_groups(overlap) == self.groups.len())
        {
            return Ok(None);
        }
        overlaps.retain(|overlap| count_shared_groups(overlap) >= self.get_strength());

        let mut parts = NameArguments::default();
        let groups = self.allocate_features(features, &mut parts);
        let lead = self.product.lead.as_ref().map(|lead| {
            let leads = atoms.list_arguments(&lead.name, lead.arity);
            let axis = if *lead == Signature::new("test", 1) {
                runs.clone()
            } else {
                features.add_range(leads.iter().map(|lead| lead.1))
            };
            parts.extend(axis.clone().zip(leads.into_iter().map(|lead| lead.0)));
            axis
        });
        let is_contiguous = groups.windows(2).all(|pair| pair[0].0.end == pair[1].0.start);
        let shape = if is_contiguous && lead.is_none() && overlaps.is_empty() {
            let groups = groups.into_iter().map(|group| group.0).collect();
            FamilyShape::Tuples { groups, strength: self.get_strength() }
        } else {
            FamilyShape::Blocks(self.build_blocks(lead.as_ref(), &groups, &overlaps)?)
        };
        let (tag, lead_count) = (self.criterion.tag.clone(), usize::from(lead.is_some()));
        Ok(Some(build_named_family(self.index, shape, tag, parts, lead_count)))
    }

    /// Returns one feature range per group. Existing features are reused if their ranges are
    /// disjoint.
    fn allocate_features(
        &self,
        features: &mut FeatureTable,
        parts: &mut NameArguments,
    ) -> Vec<(FeatureRange, &MemberGroup)> {
        let mut ordered = self.groups.clone();
        let existing: Option<Vec<_>> =
            ordered.iter_mut().map(|group| features.find_range(group)).collect();
        let is_disjoint = |axes: &Vec<FeatureRange>| axes.iter().cloned().flatten().all_unique();
        let axes = existing.filter(is_disjoint).unwrap_or_else(|| {
            ordered
                .iter()
                .map(|group| features.add_range(group.iter().map(|member| member.1)))
                .collect()
        });
        for (axis, group) in axes.iter().zip(ordered) {
            parts.extend(axis.clone().zip(group.into_iter().map(|member| member.0)));
        }
        axes.into_iter().zip(&self.groups).sorted_by_key(|(axis, _)| axis.start).collect()
    }

    fn build_blocks(
        &self,
        lead: Option<&FeatureRange>,
        groups: &[(FeatureRange, &MemberGroup)],
        overlaps: &[FxHashSet<&MemberGroup>],
    ) -> Result<ProductBlocks> {
        let mut blocks = ProductBlocks::default();
        if lead.is_some_and(FeatureRange::is_empty) {
            return Ok(blocks);
        }
        for prefix in (0..groups.len()).combinations(self.get_strength() - 1) {
            let has_prefix = |overlap: &&FxHashSet<_>| {
                prefix.iter().all(|&index| overlap.contains(groups[index].1))
            };
            let overlaps = overlaps.iter().filter(has_prefix).collect_vec();
            let later = groups[prefix.last().map_or(0, |last| last + 1)..].iter();
            let uncovered_groups =
                later.filter(|group| !overlaps.iter().any(|overlap| overlap.contains(group.1)));
            let runs = uncovered_groups.map(|group| group.0.clone()).coalesce(|run, next| {
                if run.end == next.start { Ok(run.start..next.end) } else { Err((run, next)) }
            });
            for run in runs {
                let prefix = prefix.iter().map(|&index| groups[index].0.clone());
                blocks.push(lead.cloned().into_iter().chain(prefix).chain([run]));
            }
            check_interrupt();
            if blocks.len() > OPTION_SETS.get() {
                let message = format!(
                    "this criterion combines more than the limit of {OPTION_SETS} sets of options"
                );
                let help = "lower the strength, or cover fewer options at this strength";
                let (error, origin) =
                    (OPTION_SETS.build_error_with_advice(message, help), &self.criterion.origin);
                return Err(origin
                    .iter()
                    .fold(error, |error, origin| origin.locate_error(error, "")));
            }
        }
        Ok(blocks)
    }
}

/// Builds a family whose names are `tag`, the arguments of the first `lead_count` features, and
/// then the other features' arguments in sorted order.
fn build_named_family(
    criterion: usize,
    shape: FamilyShape,
    tag: Vec<Term>,
    parts: NameArguments,
    lead_count: usize,
) -> EntityFamily {
    let (features, parts): (Vec<_>, Vec<_>) =
        parts.into_iter().sorted_by(|left, right| left.1.cmp(&right.1)).unzip();
    let ranks: FxHashMap<Feature, usize> = features.into_iter().zip(0..).collect();
    let names = move |entity: &Entity, emit_argument: &mut dyn FnMut(&Term)| {
        let mut order: SmallVec<[usize; 8]> =
            entity.features.iter().map(|feature| ranks[feature]).collect();
        order[lead_count..].sort_unstable();
        tag.iter().chain(order.iter().flat_map(|&rank| &parts[rank])).for_each(emit_argument);
    };
    EntityFamily { criterion, shape, namer: Arc::new(names), is_supplementary: false }
}

fn build_proposed_family(
    index: usize,
    criterion: &Criterion,
    proposal: &Proposal,
    atoms: &mut AtomTable,
    features: &mut FeatureTable,
) -> EntityFamily {
    let (mut axes, mut parts) = (Vec::new(), Vec::new());
    for axis in &proposal.axes {
        let with_literal = |atom: &Term| {
            let part = if axis.named { atom.arguments().to_vec() } else { Vec::new() };
            Some((part, atoms.find_literal(atom)?))
        };
        let mut items = axis.atoms.iter().filter_map(with_literal).collect_vec();
        // All facts share one literal, but the ranges of a block must be disjoint.
        let has_fact = items.iter().any(|item| item.1 == atoms.true_literal);
        let existing = features.find_range(&mut items).filter(|_| !has_fact);
        axes.push(existing.unwrap_or_else(|| features.add_range(items.iter().map(|item| item.1))));
        parts.push(items.into_iter().map(|item| item.0).collect_vec());
    }
    let is_possible =
        |block: &&Vec<u32>| block.iter().all(|&axis_index| !axes[axis_index as usize].is_empty());
    let nonempty_blocks: JaggedArray<u32> =
        proposal.blocks.iter().filter(is_possible).map(|block| block.iter().copied()).collect();
    let blocks = nonempty_blocks
        .iter()
        .map(|block| block.iter().map(|&axis_index| axes[axis_index as usize].clone()));
    let shape = FamilyShape::Blocks(blocks.collect());
    let tag = criterion.tag.clone();
    let names = move |entity: &Entity, emit_argument: &mut dyn FnMut(&Term)| {
        let parts = nonempty_blocks[entity.block].iter().zip(&entity.features).flat_map(
            |(&axis_index, feature)| {
                &parts[axis_index as usize][(feature - axes[axis_index as usize].start) as usize]
            },
        );
        tag.iter().chain(parts).for_each(emit_argument);
    };
    EntityFamily { criterion: index, shape, namer: Arc::new(names), is_supplementary: false }
}
