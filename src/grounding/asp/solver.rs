//! Runs clingo's solver on a ground program.

use std::fmt::Write;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::time::Duration;

use clingo::{
    ClingoError, Control, Model, Part, SolveHandle, SolveMode, SolveResult, SolverLiteral,
};
use clingo_sys::{clingo_control, clingo_control_interrupt};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::disjunctions::isolate_disjunctions;
use super::failure::UnwrapOrUnwind;
use super::{AspLiteral, AspProgram, lock_clingo};
use crate::base::call_context::{check_interrupt, is_interrupted, register_interrupt_handler};

pub struct ClingoSolver {
    /// The control, or `None` during a search, when clingo's solve handle owns it.
    control: Option<Control>,
    /// clingo's literal for each atom.
    atoms: Vec<SolverLiteral>,
}

pub enum ClingoResult {
    /// The truth value of each atom.
    Model(Vec<bool>),
    /// An unsatisfiable subset of the assumptions.
    Core(Vec<AspLiteral>),
    Unknown,
}

/// The interval at which `maximize_goals` calls `should_continue`.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

impl ClingoSolver {
    /// Creates a solver for `rules`. Each call to `solve` returns `Unknown` after `max_conflicts`
    /// conflicts.
    pub fn new(rules: &AspProgram, max_conflicts: u32) -> Self {
        let arguments = vec![format!("--solve-limit={max_conflicts}")];
        Self::load_program(rules, &[], arguments).unwrap_or_unwind()
    }

    pub fn solve(&mut self, assumptions: &[AspLiteral]) -> ClingoResult {
        let result = self.try_solve(assumptions).unwrap_or_unwind();
        check_interrupt();
        result
    }

    /// Returns the answer set with the most true `goals` that `#maximize` finds before
    /// `max_conflicts` is reached or `should_continue` returns `false`.
    pub fn maximize_goals(
        rules: &AspProgram,
        goals: &[Vec<AspLiteral>],
        max_conflicts: Option<u32>,
        seed: u32,
        should_continue: &dyn Fn() -> bool,
    ) -> Option<Vec<bool>> {
        let mut arguments =
            vec!["--models=0".to_owned(), "--sign-def=rnd".to_owned(), format!("--seed={seed}")];
        arguments.extend(max_conflicts.map(|limit| format!("--solve-limit={limit}")));
        let search = || -> Result<Option<Vec<bool>>, ClingoError> {
            let Self { control, atoms } = Self::load_program(rules, goals, arguments)?;
            let mut search = start_search(control, SolveMode::ASYNC | SolveMode::YIELD, &[])?;
            let mut best = None;
            while !is_interrupted() && should_continue() {
                if search.wait(POLL_INTERVAL) {
                    let Some(model) = search.model()? else { break };
                    best = Some(read_assignment(model, &atoms)?);
                    search.resume()?;
                }
            }
            search.close()?;
            Ok(best)
        };
        let best = search().unwrap_or_unwind();
        check_interrupt();
        best
    }

    fn load_program(
        rules: &AspProgram,
        goals: &[Vec<AspLiteral>],
        mut arguments: Vec<String>,
    ) -> Result<Self, ClingoError> {
        let _symbols = lock_clingo();
        // clingo's equivalence preprocessing can drop the condition of an `#edge`, and accept
        // unfounded sets.
        arguments.extend(["--eq=0", "--warn=none"].map(str::to_owned));
        // The redundant "gamma" rules that clasp derives from a disjunction can be wrong.
        arguments.push("--no-gamma".to_owned());
        let (atom_count, isolated) = (rules.atom_limit(), isolate_disjunctions(rules));
        let rules = isolated.as_ref().unwrap_or(rules);
        let mut control = clingo::control(arguments)?;
        // The crate cannot create weighted literals, so sums and the objective are added as text.
        let mut text = String::from("#show. #maximize { 1, N : goal(N) }.\n");
        let mut backend = control.backend()?;
        let create_symbol = |name, number: usize| {
            let number = clingo::Symbol::create_number(number as i32);
            clingo::Symbol::create_function(name, &[number], true).map(Some)
        };
        let mut atoms: Vec<SolverLiteral> = (0..rules.atom_limit())
            .map(|atom| Ok(backend.add_atom(create_symbol("atom", atom)?)?.into()))
            .collect::<Result<_, ClingoError>>()?;
        let translate_all = |literals: &[AspLiteral]| translate_literals(&atoms, literals);
        for (index, rule) in rules.iter().enumerate() {
            check_interrupt();
            let head = translate_all(rule.head).into_iter().map(clingo::Atom::from).collect_vec();
            let Some((bound, weights)) = rule.sum else {
                backend.rule(rule.choice, &head, &translate_all(rule.body))?;
                continue;
            };
            let terms =
                rule.body.iter().zip(weights).enumerate().map(|(position, (literal, weight))| {
                    let sign = if *literal < 0 { "not " } else { "" };
                    format!("{weight}, {position} : {sign}atom({})", literal.unsigned_abs())
                });
            let _ = writeln!(text, "sum({index}) :- {bound} <= #sum {{ {} }}.", terms.format("; "));
            let sum_atom = backend.add_atom(create_symbol("sum", index)?)?;
            backend.rule(rule.choice, &head, &[sum_atom.into()])?;
        }
        for (from, to, condition) in &rules.acyclic_edges {
            backend.acyc_edge(*from, *to, &translate_all(condition))?;
        }
        for (index, goal) in goals.iter().enumerate() {
            check_interrupt();
            let goal_atom = backend.add_atom(create_symbol("goal", index)?)?;
            backend.rule(false, &[goal_atom], &translate_all(goal))?;
        }
        drop(backend);
        control.add("base", &[], &text)?;
        control.ground(&[Part::new("base", Vec::new())?])?;
        control.set_enable_cleanup(false);
        atoms.truncate(atom_count);
        Ok(Self { control: Some(control), atoms })
    }

    fn try_solve(&mut self, assumptions: &[AspLiteral]) -> Result<ClingoResult, ClingoError> {
        let solver_assumptions = translate_literals(&self.atoms, assumptions);
        let control_pointer = self.control.as_mut().map(NonNull::<clingo_control>::from);
        let control_pointer = AtomicPtr::new(control_pointer.map_or(null_mut(), NonNull::as_ptr));
        let mut search = start_search(self.control.take(), SolveMode::YIELD, &solver_assumptions)?;
        // SAFETY: the function is thread-safe, and `search` owns the control and outlives `registration`.
        let interrupt_search =
            move || unsafe { clingo_control_interrupt(control_pointer.load(Relaxed)) };
        let registration = register_interrupt_handler(Arc::new(interrupt_search));
        let answer = if let Some(model) = search.model()? {
            ClingoResult::Model(read_assignment(model, &self.atoms)?)
        } else if search.get()?.contains(SolveResult::UNSATISFIABLE) {
            let original_literals: FxHashMap<_, _> =
                solver_assumptions.iter().zip(assumptions).collect();
            ClingoResult::Core(
                search.core()?.iter().map(|literal| *original_literals[literal]).collect(),
            )
        } else {
            ClingoResult::Unknown
        };
        drop(registration);
        self.control = Some(search.close()?);
        Ok(answer)
    }
}

/// Starts a search. Only this step can create symbols, so the search itself runs without the lock.
fn start_search(
    control: Option<Control>,
    mode: SolveMode,
    solver_assumptions: &[SolverLiteral],
) -> Result<SolveHandle, ClingoError> {
    let _symbols = lock_clingo();
    control.expect("no search is under way").solve(mode, solver_assumptions)
}

fn translate_literals(atoms: &[SolverLiteral], literals: &[AspLiteral]) -> Vec<SolverLiteral> {
    let translate_literal = |&literal: &AspLiteral| {
        let atom = atoms[literal.unsigned_abs() as usize];
        if literal < 0 { atom.negate() } else { atom }
    };
    literals.iter().map(translate_literal).collect()
}

fn read_assignment(model: &Model, atoms: &[SolverLiteral]) -> Result<Vec<bool>, ClingoError> {
    atoms.iter().map(|&atom| model.is_true(atom)).collect()
}
