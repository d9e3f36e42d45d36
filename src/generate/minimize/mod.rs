//! Minimizes a complete suite, for every kind of model.
//!
//! It removes the test with the fewest critical entities, covers those entities again by changing
//! other tests to their nearest valid neighbors, and repeats. The smallest complete suite found is
//! available at all times.

mod context;
mod search;
mod state;
mod tuning;

use std::sync::Mutex;

use rayon::prelude::*;

use self::context::SearchContext;
use self::search::LocalSearch;
use self::state::CoverageState;
use self::tuning::{
    DEFAULT_WORK_BUDGET, MAX_LOSS_TABLE_CELLS, MIN_STALL_WORK, RESTART_WORK_FACTOR,
    STALL_WORK_FACTOR, STEPS_PER_ROUND,
};
use crate::base::call_context::{check_interrupt, suspend_call};
use crate::generate::cover::CoverageMatrix;
use crate::generate::settings::{Effort, Monitor, Progress, Settings};
use crate::problem::{Problem, TestAssignment};
use crate::solver::testability::ExclusionTable;

pub struct Minimizer<'a> {
    context: SearchContext<'a>,
    settings: &'a Settings,
    monitor: &'a Monitor,
}

impl<'a> Minimizer<'a> {
    pub fn new(
        problem: &'a Problem,
        exclusions: &'a ExclusionTable,
        settings: &'a Settings,
        monitor: &'a Monitor,
    ) -> Self {
        Self { context: SearchContext::new(problem, exclusions, settings), settings, monitor }
    }

    /// Returns a suite with the coverage of `tests` and at most as many tests. The search stops at
    /// `target_size` tests.
    pub fn minimize_suite(
        &self,
        tests: Vec<TestAssignment>,
        target_size: usize,
    ) -> Vec<TestAssignment> {
        let best = Mutex::new(tests);
        // A search with a work budget must give the same result for any number of threads.
        let is_timed = matches!(self.settings.effort, Effort::Until(_));
        let search_count = if is_timed { rayon::current_num_threads() as u64 } else { 1 };
        let call = suspend_call();
        (0..search_count).into_par_iter().for_each(|search_index| {
            let mut seed = self.settings.seed.wrapping_add(search_index << 32);
            while call.run_job(|| self.run_local_search(&best, target_size, seed)) {
                seed = seed.wrapping_add(1);
            }
        });
        best.into_inner().expect(LOCK_NOT_POISONED)
    }

    /// Returns `max_tests` tests that cover as many of the entities covered by `tests` as the
    /// search achieves.
    pub fn maximize_coverage(
        &self,
        mut tests: Vec<TestAssignment>,
        max_tests: usize,
    ) -> Vec<TestAssignment> {
        let search = self.start_search(tests.clone(), self.settings.seed);
        let slot_count = tests.len();
        tests.truncate(max_tests);
        let Some(mut search) = search else { return tests };
        let initialization_work = search.state.get_work();
        for slot in max_tests..slot_count {
            search.state.remove_test(slot);
            if self.is_budget_exhausted(search.state.get_work()) {
                return tests;
            }
        }
        let mut min_undercovered = search.state.count_undercovered();
        let mut last_improvement_work = search.state.get_work();
        while min_undercovered > 0
            && !self.is_budget_exhausted(search.state.get_work())
            && !self
                .is_stalled(search.state.get_work() - last_improvement_work, initialization_work)
        {
            search.run_step();
            if search.state.count_undercovered() < min_undercovered {
                min_undercovered = search.state.count_undercovered();
                tests = search.copy_suite();
                last_improvement_work = search.state.get_work();
            }
        }
        tests
    }

    fn start_search(&self, tests: Vec<TestAssignment>, seed: u64) -> Option<LocalSearch<'_>> {
        let dimensions = (tests.len(), self.context.problem.feature_count);
        if dimensions.0 * dimensions.1 > MAX_LOSS_TABLE_CELLS {
            return None;
        }
        let matrix = CoverageMatrix::new(dimensions.1, self.context.index, &tests);
        let state = CoverageState::new(&self.context.entity_index, matrix, dimensions, |work| {
            !self.is_budget_exhausted(work)
        })?;
        Some(LocalSearch::new(&self.context, state, tests, seed))
    }

    /// Runs one search from the suite in `best`. Returns `true` if another thread found a smaller
    /// suite and the search should restart from it.
    fn run_local_search(
        &self,
        best: &Mutex<Vec<TestAssignment>>,
        target_size: usize,
        seed: u64,
    ) -> bool {
        let best_size = || best.lock().expect(LOCK_NOT_POISONED).len();
        let tests = best.lock().expect(LOCK_NOT_POISONED).clone();
        let Some(mut search) = self.start_search(tests, seed) else { return false };
        let initialization_work = search.state.get_work();
        let mut last_improvement_work = initialization_work;
        loop {
            if search.state.count_undercovered() == 0 {
                let removable =
                    search.find_least_critical_test().filter(|_| search.len() > target_size);
                // A test with no critical entities is removed without copying the suite first.
                if removable.is_none_or(|slot| search.state.get_critical_count(slot) > 0) {
                    self.publish_suite(best, &mut search, target_size);
                }
                let Some(removable) = removable else { return false };
                search.state.remove_test(removable);
                search.state.scanner.work += search.len() as u64 * 2;
                last_improvement_work = search.state.get_work();
            }
            for _ in 0..STEPS_PER_ROUND {
                if search.state.count_undercovered() > 0 {
                    search.run_step();
                }
            }
            let (work, best_size) = (search.state.get_work(), best_size());
            let work_since_improvement = work - last_improvement_work;
            if self.is_budget_exhausted(work)
                || best_size <= target_size
                || self.is_stalled(work_since_improvement, initialization_work)
            {
                if search.state.count_undercovered() == 0 {
                    self.publish_suite(best, &mut search, target_size);
                }
                return false;
            }
            if best_size <= search.len()
                && work_since_improvement > RESTART_WORK_FACTOR * initialization_work
                && search.state.count_undercovered() > 0
            {
                return true;
            }
        }
    }

    fn publish_suite(
        &self,
        best: &Mutex<Vec<TestAssignment>>,
        search: &mut LocalSearch,
        lower_bound: usize,
    ) {
        let mut best = best.lock().expect(LOCK_NOT_POISONED);
        if search.len() < best.len() {
            *best = search.copy_suite();
            self.monitor.report_progress(Progress::Complete { tests: best.len(), lower_bound });
        }
    }

    /// Returns whether a search with a work budget has run too long without improvement.
    fn is_stalled(&self, work_since_improvement: u64, initialization_work: u64) -> bool {
        self.settings.effort == Effort::Counted
            && work_since_improvement > STALL_WORK_FACTOR * initialization_work + MIN_STALL_WORK
    }

    fn is_budget_exhausted(&self, work: u64) -> bool {
        check_interrupt();
        self.monitor.is_stopped()
            || match self.settings.effort {
                Effort::Until(deadline) => std::time::Instant::now() >= deadline,
                Effort::Counted | Effort::Fast => {
                    work >= self.settings.work_budget.unwrap_or(DEFAULT_WORK_BUDGET)
                }
            }
    }
}

const LOCK_NOT_POISONED: &str = "no search panics while it holds the best suite";
