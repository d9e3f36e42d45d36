//! A problem and its space of valid tests, which refer to each other.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Column, Entity, EntityFamily, FamilyShape, Feature, FeatureRange, TestAssignment, TestLayout,
    TestSolver, TupleDomains, Walk,
};
use crate::base::call_context::suspend_call;
use crate::base::term::Term;
use crate::grounding::asp::{AspLiteral, AspProgram};

const ENTITY_PREDICATE: &str = "entity";

#[derive(Clone)]
pub struct Problem {
    pub feature_count: usize,
    pub space: Arc<dyn TestSpace>,
    /// One valid test, the default starting point of a solver.
    pub initial_test: TestAssignment,
    pub families: Vec<EntityFamily>,
    /// The name of each criterion, which owns one or more families.
    pub criteria: Vec<String>,
    /// The criterion whose entities take priority in a suite of limited size.
    pub requirement_criterion: Option<usize>,
    pub layout: TestLayout,
    /// The features of the program's watched atoms. An atom that no rule can derive has no entry.
    pub watched_features: FxHashMap<Term, Feature>,
    /// The inputs of the search for short tuples. It is empty once those have been added to
    /// `families`.
    pub tuple_domains: TupleDomains,
}

/// The set of valid tests.
pub trait TestSpace: Send + Sync {
    /// Creates a solver for one thread. Its results depend only on the sequence of its queries.
    fn create_solver(&self) -> Box<dyn TestSolver + '_>;

    /// Returns whether `test` is valid and has the correct features, independently of the solver's
    /// encoding.
    fn is_valid_test(&self, test: &TestAssignment) -> bool;

    /// Returns the index of the first invalid test in `tests`.
    fn find_invalid_test(&self, tests: &[TestAssignment]) -> Option<usize> {
        let call = suspend_call();
        tests.par_iter().position_first(|test| !call.run_job(|| self.is_valid_test(test)))
    }

    /// Returns the constraint component of `feature`. Features of different components are
    /// independent. `None` marks a value of an unconstrained column, whose value may be changed
    /// without a solver.
    fn get_component(&self, feature: Feature) -> Option<u32>;

    /// Returns a ground program whose answer sets are the tests, and the literal of each feature.
    fn get_ground_program(&self) -> Option<(&AspProgram, &[AspLiteral])> {
        None
    }

    /// Returns the path of the test, if the model has a graph.
    fn decode_walk(&self, _test: &TestAssignment) -> Option<Walk> {
        None
    }

    /// Returns tests that complete the seed tests, if the space has a specialized planner.
    fn plan_tests(
        &self,
        _problem: &Problem,
        _seed_tests: &[TestAssignment],
        _seed: u64,
    ) -> Option<Vec<TestAssignment>> {
        None
    }

    /// Shortens the paths of the tests after the seed tests, without losing coverage.
    fn shorten_walks(
        &self,
        _problem: &Problem,
        _tests: &mut [TestAssignment],
        _seed_test_count: usize,
    ) {
    }
}

impl Problem {
    /// Returns the strength if the entities are the t-tuples of all columns, apart from
    /// supplementary ones.
    pub fn get_array_strength(&self) -> Option<usize> {
        let (groups, strength) = self.get_primary_tuples()?;
        let columns = self.layout.columns.iter().map(|column| &column.features);
        groups.iter().eq(columns).then_some(strength)
    }

    /// Returns the problem in the form that the array engines use. If its tuples combine a subset
    /// of the columns, the layout has only those, and the values of the others are ordinary
    /// features. Both problems have the same tests and entities.
    pub fn to_array_problem(&self) -> Cow<'_, Self> {
        let Some((groups, _)) = self.get_primary_tuples() else { return Cow::Borrowed(self) };
        let subset = || self.layout.iter_columns_by_feature().take(groups.len());
        if groups.len() == self.layout.columns.len()
            || !subset().map(|column| &column.features).eq(groups)
        {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self { layout: TestLayout::new(subset().cloned().collect()), ..self.clone() })
    }

    /// Returns the groups and strength if the model has no graph, and its only family that is not
    /// supplementary consists of tuples.
    fn get_primary_tuples(&self) -> Option<(&[FeatureRange], usize)> {
        let primary_families = self.families.iter().filter(|family| !family.is_supplementary);
        match (&primary_families.exactly_one().ok()?.shape, &self.layout.graph) {
            (FamilyShape::Tuples { groups, strength }, None) => Some((groups, *strength)),
            _ => None,
        }
    }

    /// Returns this problem with only its supplementary families, or `None` if it has none.
    pub fn to_supplement(&self) -> Option<Self> {
        let families = self.families.iter().filter(|family| family.is_supplementary);
        let families = families.cloned().collect_vec();
        (!families.is_empty()).then(|| Self { families, ..self.clone() })
    }

    /// Returns this problem with only the entities of its requirements, or `None` if it has none.
    pub fn to_requirements(&self) -> Option<Self> {
        let criterion = self.requirement_criterion?;
        let families = self.families.iter().filter(|family| family.criterion == criterion);
        Some(Self {
            families: families.cloned().collect(),
            requirement_criterion: None,
            ..self.clone()
        })
    }

    /// Returns whether every choice of one value per column is a test, and tests have no other
    /// features.
    pub fn is_unconstrained(&self) -> bool {
        (0..self.feature_count as Feature)
            .all(|feature| self.space.get_component(feature).is_none())
    }

    /// Returns the levels and strength if the problem is a covering array without constraints.
    pub fn as_unconstrained_array(&self) -> Option<(Vec<usize>, usize)> {
        let strength = self.get_array_strength().filter(|_| self.is_unconstrained())?;
        Some((self.layout.iter_levels().collect(), strength))
    }

    /// Returns whether every test stays valid when its value in `column` is replaced by another.
    pub fn is_column_unconstrained(&self, column: &Column) -> bool {
        column.features.clone().all(|feature| self.space.get_component(feature).is_none())
    }

    /// Returns the number of entities, testable or not.
    pub fn count_entities(&self) -> u128 {
        self.families
            .iter()
            .map(|family| family.shape.count_entities())
            .fold(0, u128::saturating_add)
    }

    /// Returns, for each feature, the range of its column's values, or an empty range if it is not
    /// an option value.
    pub fn build_sibling_values(&self) -> Vec<FeatureRange> {
        let columns = self.layout.iter_columns_by_feature().map(|column| &column.features);
        let mut siblings: Vec<_> =
            columns.flat_map(|values| values.clone().map(|_| values.clone())).collect();
        siblings.resize(self.feature_count, 0..0);
        siblings
    }

    /// Returns the `entity(...)` atom of `entity`.
    pub fn build_entity_term(&self, entity: &Entity) -> Term {
        let mut arguments = Vec::new();
        (self.families[entity.family].namer)(entity, &mut |term| arguments.push(term.clone()));
        Term::function(ENTITY_PREDICATE, arguments)
    }

    /// Appends the text of the atom of `entity` to `text`, without building a term.
    pub fn format_entity(&self, entity: &Entity, text: &mut String) {
        text.push_str(ENTITY_PREDICATE);
        let mut separator = '(';
        (self.families[entity.family].namer)(entity, &mut |term| {
            text.push(std::mem::replace(&mut separator, ','));
            write!(text, "{term}").expect("a string takes any text");
        });
        text.extend((separator == ',').then_some(')'));
    }
}
