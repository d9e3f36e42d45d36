//! A partial assignment with unit propagation and conflict-driven clause learning.

use super::formula::CnfFormula;
use super::tuning::MAX_LEARNED_CLAUSES;
use crate::base::circuit::Lit;
use crate::base::jagged_array::JaggedArray;

#[derive(Clone)]
pub struct Trail {
    /// The true literals, in assignment order.
    pub lits: Vec<Lit>,
    /// The index in `lits` of each decision.
    decisions: Vec<usize>,
    propagated: usize,
    is_true: Vec<bool>,
    assignments: Vec<AssignmentInfo>,
    /// For each literal, the literals that it implies through binary clauses.
    implied: Vec<Vec<Lit>>,
    groups: JaggedArray<Lit>,
    groups_by_lit: JaggedArray<u32>,
    /// Clauses of three or more literals. The first two are watched.
    clauses: JaggedArray<Lit>,
    original_clause_count: usize,
    /// For each clause, the position of the last replacement watch. Resuming there keeps the cost
    /// of long clauses linear.
    resume_at: Vec<u32>,
    watches: Vec<Vec<Watch>>,
    is_seen: Vec<bool>,
    pub is_contradictory: bool,
    /// The number of literals and watches that propagation has visited.
    pub step_count: u64,
}

/// A clause whose literals are all false.
pub type ConflictClause = Vec<Lit>;

#[derive(Clone, Copy, Default)]
struct AssignmentInfo {
    level: u32,
    reason: PropagationReason,
}

#[derive(Clone, Copy, Default)]
enum PropagationReason {
    #[default]
    Decision,
    /// The other, false literal of a binary clause.
    Binary(Lit),
    Clause(u32),
}

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// A literal of the clause: while it is true, the clause need not be read.
    blocker: Lit,
}

impl Trail {
    pub fn new(formula: &CnfFormula) -> Self {
        let lit_count = formula.variable_count * 2;
        let memberships = || {
            let groups = formula.at_most_one.iter().enumerate();
            groups.flat_map(|(group, lits)| lits.iter().map(move |lit| (lit.index(), group as u32)))
        };
        let mut trail = Self {
            lits: Vec::new(),
            decisions: Vec::new(),
            propagated: 0,
            is_true: vec![false; lit_count],
            assignments: vec![AssignmentInfo::default(); formula.variable_count],
            implied: vec![Vec::new(); lit_count],
            groups: formula.at_most_one.clone(),
            groups_by_lit: JaggedArray::from_pairs(lit_count, memberships),
            clauses: JaggedArray::default(),
            original_clause_count: 0,
            resume_at: Vec::new(),
            watches: vec![Vec::new(); lit_count],
            is_seen: vec![false; formula.variable_count],
            is_contradictory: false,
            step_count: 0,
        };
        trail.assign(Lit::TRUE, PropagationReason::Decision);
        for clause in formula.clauses.iter() {
            match *clause {
                [] => trail.is_contradictory = true,
                [only] => {
                    trail.is_contradictory |=
                        !trail.enqueue_literal(only, PropagationReason::Decision)
                }
                _ => _ = trail.attach_clause(clause),
            }
        }
        trail.original_clause_count = trail.clauses.len();
        trail.is_contradictory |= trail.propagate().is_some();
        trail
    }

    #[inline]
    pub fn is_true(&self, lit: Lit) -> bool {
        self.is_true[lit.index()]
    }

    #[inline]
    pub fn is_assigned(&self, lit: Lit) -> bool {
        self.is_true(lit) || self.is_true(!lit)
    }

    pub fn get_decision_level(&self) -> usize {
        self.decisions.len()
    }

    /// Returns the index in `lits` of the first literal above decision level 0.
    pub fn get_first_decision_index(&self) -> usize {
        self.decisions.first().copied().unwrap_or(self.lits.len())
    }

    /// Starts a decision level with `lit`. The level is empty if `lit` is already true.
    pub fn decide(&mut self, lit: Lit) {
        self.decisions.push(self.lits.len());
        self.enqueue_literal(lit, PropagationReason::Decision);
    }

    pub fn backtrack(&mut self, level: usize) {
        if let Some(&start) = self.decisions.get(level) {
            self.lits.drain(start..).for_each(|lit| self.is_true[lit.index()] = false);
            self.decisions.truncate(level);
            self.propagated = start;
        }
    }

    /// Backtracks to `level`, or to level 0 if the learned clauses exceed their limit and are
    /// deleted.
    pub fn restart(&mut self, level: usize) {
        self.backtrack(level);
        if self.clauses.len() > self.original_clause_count + MAX_LEARNED_CLAUSES {
            self.backtrack(0);
            let original_count = self.original_clause_count;
            self.clauses.truncate(original_count);
            self.resume_at.truncate(original_count);
            self.watches.iter_mut().for_each(|watches| {
                watches.retain(|watch| (watch.clause as usize) < original_count)
            });
        }
    }

    pub fn propagate(&mut self) -> Option<ConflictClause> {
        while let Some(&lit) = self.lits.get(self.propagated) {
            self.propagated += 1;
            let watches = self.watches[(!lit).index()].len();
            self.step_count += (4 + self.implied[lit.index()].len() / 2 + watches) as u64;
            for index in 0..self.implied[lit.index()].len() {
                let implied = self.implied[lit.index()][index];
                if !self.enqueue_literal(implied, PropagationReason::Binary(!lit)) {
                    return Some(vec![!lit, implied]);
                }
            }
            for index in 0..self.groups_by_lit[lit.index()].len() {
                let group = self.groups_by_lit[lit.index()][index] as usize;
                for position in 0..self.groups[group].len() {
                    let other = self.groups[group][position];
                    if other != lit
                        && !self.enqueue_literal(!other, PropagationReason::Binary(!lit))
                    {
                        return Some(vec![!lit, !other]);
                    }
                }
            }
            if watches > 0
                && let Some(conflict) = self.visit_watches(!lit)
            {
                return Some(conflict);
            }
        }
        None
    }

    /// Learns the first-UIP clause of `conflict` and backjumps to its assertion level. Calls
    /// `on_seen` with each variable involved.
    pub fn learn_clause(&mut self, conflict: ConflictClause, mut on_seen: impl FnMut(usize)) {
        let level = self.get_decision_level() as u32;
        let mut learned = vec![Lit::FALSE];
        let (mut unresolved_count, mut position, mut reason) = (0, self.lits.len(), conflict);
        loop {
            for lit in reason.drain(..) {
                let lit_level = self.assignments[lit.variable()].level;
                if lit_level > 0 && !std::mem::replace(&mut self.is_seen[lit.variable()], true) {
                    on_seen(lit.variable());
                    if lit_level == level { unresolved_count += 1 } else { learned.push(lit) }
                }
            }
            position = self
                .take_previous_seen_index(position)
                .expect("a conflict has a literal of its own level");
            unresolved_count -= 1;
            if unresolved_count == 0 {
                break;
            }
            self.collect_reason(self.lits[position], &mut reason);
        }
        learned[0] = !self.lits[position];
        learned.iter().for_each(|lit| self.is_seen[lit.variable()] = false);
        learned[1..].sort_by_key(|lit| std::cmp::Reverse(self.assignments[lit.variable()].level));
        self.backtrack(
            learned.get(1).map_or(0, |lit| self.assignments[lit.variable()].level as usize),
        );
        let reason = if learned.len() == 1 {
            PropagationReason::Decision
        } else {
            self.attach_clause(&learned)
        };
        self.assign(learned[0], reason);
    }

    /// Returns the decisions that imply the true literal `lit`.
    pub fn find_implying_decisions(&mut self, lit: Lit) -> Vec<Lit> {
        let (mut decisions, mut reason, mut position) = (Vec::new(), vec![lit], self.lits.len());
        loop {
            for lit in reason.drain(..) {
                self.is_seen[lit.variable()] = self.assignments[lit.variable()].level > 0;
            }
            let Some(found) = self.take_previous_seen_index(position) else { return decisions };
            position = found;
            self.collect_reason(self.lits[position], &mut reason);
            if reason.is_empty() {
                decisions.push(self.lits[position]);
            }
        }
    }

    /// Finds the last marked literal before index `end`, unmarks it, and returns its index.
    fn take_previous_seen_index(&mut self, end: usize) -> Option<usize> {
        let position = (self.get_first_decision_index()..end)
            .rfind(|&position| self.is_seen[self.lits[position].variable()])?;
        self.is_seen[self.lits[position].variable()] = false;
        Some(position)
    }

    fn collect_reason(&self, lit: Lit, reason: &mut Vec<Lit>) {
        match self.assignments[lit.variable()].reason {
            PropagationReason::Decision => {}
            PropagationReason::Binary(other) => reason.push(other),
            PropagationReason::Clause(clause) => reason.extend(&self.clauses[clause as usize][1..]),
        }
    }

    /// Stores `clause`, and returns the reason to record for its first literal.
    fn attach_clause(&mut self, clause: &[Lit]) -> PropagationReason {
        let (first, second) = (clause[0], clause[1]);
        if clause.len() == 2 {
            self.implied[(!first).index()].push(second);
            self.implied[(!second).index()].push(first);
            return PropagationReason::Binary(second);
        }
        let index = self.clauses.len() as u32;
        self.clauses.push(clause.iter().copied());
        self.resume_at.push(2);
        self.watches[first.index()].push(Watch { clause: index, blocker: second });
        self.watches[second.index()].push(Watch { clause: index, blocker: first });
        PropagationReason::Clause(index)
    }

    /// Assigns `lit` if it is unassigned. Returns `false` if it is already false.
    #[inline(always)]
    fn enqueue_literal(&mut self, lit: Lit, reason: PropagationReason) -> bool {
        if self.is_true(lit) {
            return true;
        }
        let is_unassigned = !self.is_true(!lit);
        if is_unassigned {
            self.assign(lit, reason);
        }
        is_unassigned
    }

    #[inline(always)]
    fn assign(&mut self, lit: Lit, reason: PropagationReason) {
        self.is_true[lit.index()] = true;
        self.assignments[lit.variable()] =
            AssignmentInfo { level: self.decisions.len() as u32, reason };
        self.lits.push(lit);
    }

    fn visit_watches(&mut self, falsified: Lit) -> Option<ConflictClause> {
        let mut watches = std::mem::take(&mut self.watches[falsified.index()]);
        let (mut position, mut conflict) = (0, None);
        while let Some(watch) = watches.get_mut(position) {
            if self.is_true(watch.blocker) {
                position += 1;
            } else if self.move_watch(falsified, watch) {
                watches.swap_remove(position);
            } else if self.enqueue_literal(watch.blocker, PropagationReason::Clause(watch.clause)) {
                position += 1;
            } else {
                conflict = Some(self.clauses[watch.clause as usize].to_vec());
                break;
            }
        }
        self.watches[falsified.index()] = watches;
        conflict
    }

    /// Moves `watch` to another literal that is not false, if the clause is not satisfied and has
    /// one, and returns whether it moved. In either case the blocker becomes the other watched
    /// literal, which is first in the clause.
    #[inline(always)]
    fn move_watch(&mut self, falsified: Lit, watch: &mut Watch) -> bool {
        let clause = &mut self.clauses[watch.clause as usize];
        watch.blocker = Lit(clause[0].0 ^ clause[1].0 ^ falsified.0);
        (clause[0], clause[1]) = (watch.blocker, falsified);
        if self.is_true[watch.blocker.index()] {
            return false;
        }
        let resume_at = &mut self.resume_at[watch.clause as usize];
        let start = *resume_at as usize;
        let is_not_false = |&position: &usize| !self.is_true[(!clause[position]).index()];
        let replacement =
            (start..clause.len()).find(is_not_false).or_else(|| (2..start).find(is_not_false));
        let Some(position) = replacement else { return false };
        *resume_at = position as u32;
        clause.swap(1, position);
        self.watches[clause[1].index()].push(*watch);
        true
    }
}
