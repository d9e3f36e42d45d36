//! Conflict-driven search for a valid test near a base test.
//!
//! An unassigned variable keeps its value from the base test. So only a clause that loses a true
//! literal can be falsified, and the search ends when none is. The cost is proportional to the size
//! of the change and not to the size of the model, unlike that of a general SAT solver.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::encoding::IndexedFormula;
use super::propagation::Trail;
use crate::base::bits::BitSlice;
use crate::base::call_context::check_interrupt;
use crate::base::circuit::Lit;
use crate::problem::{Feature, TestDelta};

pub struct RepairSearch<'a> {
    encoding: &'a IndexedFormula,
    trail: Trail,
    /// The assumptions of the trail's first decision levels. A search with the same prefix reuses
    /// those levels.
    assumed: Vec<Lit>,
    /// Clauses that were falsified when last checked. A gate's clauses precede those of the gates
    /// that read it.
    falsified_queue: BinaryHeap<Reverse<u32>>,
    /// For each clause, the literal that last satisfied it, which is checked first.
    supports: Vec<Lit>,
    /// The length of the trail prefix that has been scanned for falsified clauses.
    scanned: usize,
    /// For each variable, the number of the last conflict that involved it.
    last_conflict: Vec<u64>,
    conflict_count: u64,
    work: u64,
    random: fastrand::Rng,
}

/// The assignment to start from, and the features in `keep` that must remain true.
#[derive(Clone, Copy)]
pub struct BaseAssignment<'a> {
    pub bits: &'a [u64],
    /// Whether `bits` is a valid test. If it is not, every variable must be assigned.
    pub is_valid: bool,
    pub keep: &'a [u64],
}

pub enum RepairResult {
    Sat,
    /// Assumptions and kept literals that are jointly unsatisfiable.
    Unsat(Vec<Lit>),
    Unknown,
}

enum SearchAction {
    Decide(Lit),
    /// The search would falsify this kept literal, so it must become an assumption.
    Keep(Lit),
    Done,
}

impl<'a> RepairSearch<'a> {
    pub fn new(encoding: &'a IndexedFormula) -> Self {
        Self {
            encoding,
            trail: encoding.trail.clone(),
            assumed: Vec::new(),
            falsified_queue: BinaryHeap::new(),
            supports: vec![Lit::FALSE; encoding.clause_count()],
            scanned: 0,
            last_conflict: vec![0; encoding.variable_count()],
            conflict_count: 0,
            work: 0,
            random: fastrand::Rng::with_seed(0),
        }
    }

    /// Searches for a model under `assumptions`, and writes its difference from `base` to `delta`.
    /// A kept literal is appended to `assumptions` only when the search would falsify it.
    pub fn search(
        &mut self,
        base: BaseAssignment<'_>,
        assumptions: &mut Vec<Lit>,
        conflict_limit: u64,
        delta: &mut TestDelta,
    ) -> RepairResult {
        check_interrupt();
        let initial_conflicts = self.conflict_count;
        self.work += 80 + assumptions.len() as u64;
        let common_prefix =
            self.assumed.iter().zip(&*assumptions).take_while(|(old, new)| old == new);
        self.trail.restart(common_prefix.count());
        self.assumed.clone_from(assumptions);
        self.reset_scan(base);
        while !self.trail.is_contradictory {
            if let Some(conflict) = self.trail.propagate() {
                if self.trail.get_decision_level() == 0 {
                    self.trail.is_contradictory = true;
                    break;
                }
                check_interrupt();
                self.conflict_count += 1;
                self.trail
                    .learn_clause(conflict, |seen| self.last_conflict[seen] = self.conflict_count);
                self.reset_scan(base);
            } else if self.conflict_count - initial_conflicts > conflict_limit {
                return RepairResult::Unknown;
            } else if let Some(&assumed) = assumptions.get(self.trail.get_decision_level()) {
                if self.trail.is_true(!assumed) {
                    let mut core = self.trail.find_implying_decisions(!assumed);
                    core.push(assumed);
                    return RepairResult::Unsat(core);
                }
                self.trail.decide(assumed);
            } else {
                match self.select_action(base, initial_conflicts) {
                    SearchAction::Decide(lit) => self.trail.decide(lit),
                    SearchAction::Keep(lit) => {
                        if self.trail.get_decision_level() > assumptions.len() {
                            self.trail.backtrack(assumptions.len());
                            self.reset_scan(base);
                        }
                        assumptions.push(lit);
                    }
                    SearchAction::Done => {
                        self.write_delta(base, delta);
                        return RepairResult::Sat;
                    }
                }
            }
        }
        RepairResult::Unsat(Vec::new())
    }

    pub fn get_work(&self) -> u64 {
        self.work + 4 * self.trail.step_count + 600 * self.conflict_count
    }

    /// Inserts into `excluded` the features that unit propagation falsifies when `feature` is true.
    pub fn collect_exclusions(&mut self, feature: Feature, excluded: &mut [u64]) {
        check_interrupt();
        let lit = self.encoding.features[feature as usize];
        self.trail.restart(0);
        self.assumed.clear();
        self.trail.is_contradictory |= self.trail.propagate().is_some();
        self.trail.decide(lit);
        if !self.trail.is_true(lit) || self.trail.propagate().is_some() {
            excluded.insert(feature);
            return;
        }
        for &implied in &self.trail.lits[self.trail.get_first_decision_index()..] {
            self.encoding.get_features(!implied).iter().for_each(|&other| excluded.insert(other));
        }
    }

    fn reset_scan(&mut self, base: BaseAssignment<'_>) {
        self.falsified_queue.clear();
        self.scanned = if base.is_valid { self.trail.get_first_decision_index() } else { 0 };
    }

    fn select_action(&mut self, base: BaseAssignment<'_>, initial_conflicts: u64) -> SearchAction {
        let encoding = self.encoding;
        if !base.is_valid {
            let unset = |&variable: &usize| !self.trail.is_assigned(Lit::from_variable(variable));
            let Some(next) = (self.scanned..encoding.variable_count()).find(unset) else {
                return SearchAction::Done;
            };
            self.scanned = next;
            return SearchAction::Decide(!Lit::from_variable(next));
        }
        while let Some(&lit) = self.trail.lits.get(self.scanned) {
            if !encoding.is_true(base.bits, lit) {
                if self.is_kept(base, !lit) {
                    return SearchAction::Keep(!lit);
                }
                self.work += 10 + 10 * encoding.get_clauses_with(!lit).len() as u64;
                for &clause in encoding.get_clauses_with(!lit) {
                    if self.is_falsified(base, clause) {
                        self.falsified_queue.push(Reverse(clause));
                    }
                }
            }
            self.scanned += 1;
        }
        while let Some(&Reverse(clause)) = self.falsified_queue.peek() {
            if self.is_falsified(base, clause) {
                return self.pick_branch_literal(base, clause, initial_conflicts);
            }
            self.falsified_queue.pop();
        }
        SearchAction::Done
    }

    /// Selects a literal to satisfy `clause`: the gate output if there is one, else the variable
    /// with the most recent conflict in this search, with random tie-breaking.
    fn pick_branch_literal(
        &mut self,
        base: BaseAssignment<'_>,
        clause: u32,
        initial_conflicts: u64,
    ) -> SearchAction {
        let (lits, output) = self.encoding.get_clause(clause);
        let mut best = (0, 0, Lit::FALSE);
        for &lit in lits {
            if self.trail.is_assigned(lit) {
                continue;
            }
            let priority =
                match self.last_conflict[lit.variable()].saturating_sub(initial_conflicts) {
                    _ if self.is_kept(base, !lit) => 0,
                    _ if Some(lit) == output => u64::MAX,
                    recency => recency + 1,
                };
            best = best.max((priority, self.random.u32(1..), lit));
        }
        if best.0 == 0 { SearchAction::Keep(!best.2) } else { SearchAction::Decide(best.2) }
    }

    #[inline]
    fn is_falsified(&mut self, base: BaseAssignment<'_>, clause: u32) -> bool {
        let is_true = |&&lit: &&Lit| {
            self.trail.is_true(lit)
                | (!self.trail.is_true(!lit) & self.encoding.is_true(base.bits, lit))
        };
        let support = &mut self.supports[clause as usize];
        !is_true(&&*support)
            && self
                .encoding
                .get_clause(clause)
                .0
                .iter()
                .find(is_true)
                .map(|&lit| *support = lit)
                .is_none()
    }

    #[inline]
    fn is_kept(&self, base: BaseAssignment<'_>, lit: Lit) -> bool {
        !base.keep.is_empty()
            && self.encoding.get_features(lit).iter().any(|&feature| base.keep.has_bit(feature))
    }

    fn write_delta(&self, base: BaseAssignment<'_>, delta: &mut TestDelta) {
        delta.clear();
        let start = if base.is_valid { self.trail.get_first_decision_index() } else { 0 };
        for &lit in &self.trail.lits[start..] {
            if !self.encoding.is_true(base.bits, lit) {
                self.encoding.record_flip(lit, delta);
            }
        }
    }
}
