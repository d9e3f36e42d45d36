//! Checks a printed suite against its case: each row is valid, and the reported coverage is
//! correct.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::case::{EntityKey, JsonRow, RandomCase};
use super::runner::{JsonEntityCounts, JsonSuite};

pub struct SuiteChecker<'a> {
    case: &'a RandomCase,
    /// The atoms that a complete suite prints.
    printed_atoms: BTreeSet<String>,
}

impl<'a> SuiteChecker<'a> {
    pub fn new(case: &'a RandomCase, complete: &JsonSuite) -> Self {
        let atoms = complete.tests.iter().flat_map(|row| row.atoms.iter().flatten());
        Self { case, printed_atoms: atoms.cloned().collect() }
    }

    /// Asserts that `index` distinct tests cover each entity, or all tests that can cover it if
    /// those are fewer. Returns the covered entities.
    #[track_caller]
    pub fn assert_complete(&self, suite: &JsonSuite, index: usize) -> BTreeSet<EntityKey> {
        let command = &suite.command;
        let cover_counts =
            self.collect_entities(suite.tests.iter().unique(), command).into_iter().counts();
        for (entity, max_count) in self.case.tests.iter().flatten().counts() {
            let cover_count = cover_counts.get(entity).copied().unwrap_or(0);
            assert!(
                cover_count >= index.min(max_count),
                "{command}: {cover_count} tests cover {entity}"
            );
        }
        let entity_count = cover_counts.len();
        assert_eq!(
            suite.entities,
            JsonEntityCounts { testable: entity_count, covered: entity_count, undecided: 0 },
            "{command}"
        );
        assert!(suite.lower_bound <= suite.tests.len(), "{command}: the bound is too high");
        cover_counts.into_keys().collect()
    }

    /// Returns the concatenated entities of `rows`. Panics if a row is invalid.
    #[track_caller]
    pub fn collect_entities<'r>(
        &self,
        rows: impl IntoIterator<Item = &'r JsonRow>,
        command: &str,
    ) -> Vec<EntityKey> {
        let check_row = |row| {
            self.compute_entities(row).unwrap_or_else(|| panic!("{command}: invalid {row:?}"))
        };
        rows.into_iter().flat_map(check_row).collect()
    }

    /// Returns the entities that `row` covers under every completion of its don't-care cells, or
    /// `None` if a completion is invalid.
    pub fn compute_entities(&self, row: &JsonRow) -> Option<Vec<EntityKey>> {
        let mut completions = self.list_completions(row).into_iter();
        let compute_coverage =
            |row: JsonRow| (self.case.compute_coverage)(&row, &self.printed_atoms);
        let mut guaranteed = compute_coverage(completions.next()?)?;
        for completion in completions {
            let covered = BTreeSet::from_iter(compute_coverage(completion)?);
            guaranteed.retain(|entity| covered.contains(entity));
        }
        Some(guaranteed)
    }

    /// Returns `true` if `*` means don't-care for `option`, rather than being one of its values.
    pub fn allows_dont_care(&self, option: &str) -> bool {
        self.case.values.get(option).is_some_and(|values| !values.iter().any(|value| value == "*"))
    }

    fn list_completions(&self, row: &JsonRow) -> Vec<JsonRow> {
        let is_dont_care =
            |(option, value): &(&String, &String)| *value == "*" && self.allows_dont_care(option);
        let dont_care_cells = row.options.iter().filter(is_dont_care).map(|(option, _)| {
            self.case.values[option].iter().map(move |value| (option.clone(), value.clone()))
        });
        let dont_care_cells = dont_care_cells.map(Itertools::collect_vec).collect_vec();
        let complete_row = |cells: Vec<(String, String)>| {
            let mut row = row.clone();
            row.options.extend(cells);
            row
        };
        if dont_care_cells.iter().map(Vec::len).fold(1, usize::saturating_mul) <= 256 {
            return dont_care_cells
                .into_iter()
                .multi_cartesian_product()
                .map(complete_row)
                .collect();
        }
        // There are too many completions to enumerate, so these only give each cell each of its
        // values.
        let build_rotation = |rotation: usize| {
            dont_care_cells.iter().map(|cells| cells[rotation % cells.len()].clone()).collect()
        };
        (0..dont_care_cells.iter().map(Vec::len).max().unwrap())
            .map(build_rotation)
            .map(complete_row)
            .collect()
    }
}
