//! The macro table of one translation unit, for all builds at once.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::definition::{MacroCases, MacroState};
use super::domain::MacroTest;
use super::integer::CInteger;
use super::options::BuildOptions;
use super::paths::CLanguage;
use super::platform::{self, PlatformDump};
use crate::base::circuit::Lit;
use crate::frontend::decisions::ternary::Ternary;
use crate::frontend::expr::ExprLowering;

/// The platforms for which the sources are evaluated.
#[derive(Clone, Copy)]
pub enum TargetPlatforms<'a> {
    /// Each dump, with the wire that selects it. The slice may be empty.
    Given(&'a [(PlatformDump, Lit)]),
    /// Every macro that these dumps define, or that is reserved, is unknown.
    Any(&'a [(PlatformDump, Lit)]),
}

pub struct MacroTable<'a, 'u> {
    pub options: &'a mut BuildOptions<'u>,
    pub lowering: &'a mut ExprLowering,
    pub platforms: TargetPlatforms<'a>,
    /// The number of evaluation steps so far, which the caller limits.
    pub step_count: usize,
    /// The platform macros that were tested although there is no dump.
    pub undescribed_names: IndexSet<Rc<str>>,
    /// The reason for the first unknown value in the current condition.
    pub unknown_reason: Option<String>,
    language: Option<CLanguage>,
    /// The assignments to each slot, in order.
    history: FxHashMap<MacroSlot, Vec<MacroAssignment>>,
    /// The blocks that enclose the current line, outermost first.
    scopes: Vec<BlockScope>,
    open_scope_ids: FxHashSet<usize>,
    /// For each wire, the number of `scopes` that have it as their exact condition.
    true_wires: FxHashMap<Lit, usize>,
    /// A counter that assigns sequence numbers to scopes and assignments.
    clock: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum MacroSlot {
    /// A macro at depth 0, or its state that `push_macro` saved at a greater depth.
    Macro(Rc<str>, usize),
    /// A slot that is defined once an external header with this name has been included.
    Header(Rc<str>),
    /// A slot that is defined once the file with this index has executed `#pragma once`.
    Once(usize),
}

#[derive(Clone, Copy)]
struct BlockScope {
    id: usize,
    reached: Ternary,
}

#[derive(Clone)]
struct MacroAssignment {
    time: usize,
    scope: BlockScope,
    /// The assignment applies where `scope` is reached and this wire holds.
    condition: Lit,
    state: MacroState,
}

impl<'a, 'u> MacroTable<'a, 'u> {
    pub fn new(
        options: &'a mut BuildOptions<'u>,
        lowering: &'a mut ExprLowering,
        platforms: TargetPlatforms<'a>,
    ) -> Self {
        Self {
            options,
            lowering,
            platforms,
            step_count: 0,
            undescribed_names: IndexSet::new(),
            unknown_reason: None,
            language: None,
            history: FxHashMap::default(),
            scopes: Vec::new(),
            open_scope_ids: FxHashSet::default(),
            true_wires: FxHashMap::default(),
            clock: 0,
        }
    }

    pub fn start_translation_unit(&mut self, language: Option<CLanguage>) {
        self.language = language;
        self.history.clear();
    }

    /// Returns the condition under which the current line is reached.
    pub fn get_reachability(&self) -> Ternary {
        self.scopes.last().map_or(Ternary::TRUE, |scope| scope.reached)
    }

    /// Enters a block that is reached where the current line is reached and `condition` holds.
    pub fn enter_scope(&mut self, condition: Ternary) {
        let reached = self.get_reachability().and(condition, &mut self.lowering.circuit);
        self.clock += 1;
        self.scopes.push(BlockScope { id: self.clock, reached });
        self.open_scope_ids.insert(self.clock);
        *self.true_wires.entry(reached.possible).or_default() += 1;
    }

    pub fn leave_scope(&mut self) {
        let scope = self.scopes.pop().expect("each scope is left once");
        self.open_scope_ids.remove(&scope.id);
        *self.true_wires.entry(scope.reached.possible).or_default() -= 1;
    }

    /// Sets `slot` to `state` where the current line is reached and `condition` holds.
    pub fn assign_state(&mut self, slot: MacroSlot, state: MacroState, condition: Lit) {
        let scope = *self.scopes.last().expect("a translation unit is a scope");
        if scope.reached != Ternary::FALSE && condition != Lit::FALSE {
            self.clock += 1;
            let assignment = MacroAssignment { time: self.clock, scope, condition, state };
            self.history.entry(slot).or_default().push(assignment);
        }
    }

    /// Executes `#pragma push_macro("name")`.
    pub fn push_macro(&mut self, name: &Rc<str>) {
        for depth in (0..=self.get_stack_depth(name)).rev() {
            for (state, wire) in self.look_up_slot(&MacroSlot::Macro(name.clone(), depth)) {
                self.assign_state(MacroSlot::Macro(name.clone(), depth + 1), state, wire);
            }
        }
    }

    /// Executes `#pragma pop_macro("name")`, which does nothing if the stack is empty.
    pub fn pop_macro(&mut self, name: &Rc<str>) {
        for depth in 0..=self.get_stack_depth(name) {
            for (state, wire) in self.look_up_slot(&MacroSlot::Macro(name.clone(), depth + 1)) {
                let is_empty = matches!(state, MacroState::EmptySlot);
                let slot = MacroSlot::Macro(name.clone(), depth);
                if !is_empty || (depth > 0 && self.history.contains_key(&slot)) {
                    self.assign_state(slot, state, wire);
                }
            }
        }
    }

    pub fn look_up_macro(&mut self, name: &Rc<str>) -> MacroCases {
        self.look_up_slot(&MacroSlot::Macro(name.clone(), 0))
    }

    pub fn evaluate_defined_operator(&mut self, slot: &MacroSlot) -> Ternary {
        let mut terms = Vec::new();
        for (state, wire) in self.look_up_slot(slot) {
            let is_defined = match (state, slot) {
                (MacroState::Undefined | MacroState::EmptySlot, _) => Ternary::FALSE,
                (MacroState::Defined(_) | MacroState::Builtin, _) => Ternary::TRUE,
                (MacroState::Free, MacroSlot::Macro(name, _)) => {
                    self.options.evaluate_test(name, MacroTest::IsDefined, self.lowering)
                }
                (MacroState::Unknown, MacroSlot::Macro(name, _)) => {
                    self.record_unknown_macro(name);
                    Ternary::UNKNOWN
                }
                (MacroState::Free | MacroState::Unknown, _) => Ternary::UNKNOWN,
            };
            terms.push(is_defined.and(wire.into(), &mut self.lowering.circuit));
        }
        Ternary::from_disjunction(&terms, &mut self.lowering.circuit)
    }

    /// Records the reason that `build_reason` returns, unless the current condition has one.
    pub fn record_unknown_reason(&mut self, build_reason: impl FnOnce() -> String) {
        self.unknown_reason.get_or_insert_with(build_reason);
    }

    /// Records that the state of the macro `name` is `MacroState::Unknown`.
    pub fn record_unknown_macro(&mut self, name: &str) {
        let is_assigned = self.history.contains_key(&MacroSlot::Macro(name.into(), 0));
        self.record_unknown_reason(|| match is_assigned {
            true => format!("`{name}` is defined or undefined in an undecided block"),
            false => {
                format!("no platform dump determines `{name}`, so `macros` must give its value")
            }
        });
    }

    /// Returns the result of a compiler query, such as `__has_builtin(x)`, on each platform.
    pub fn look_up_query(&self, query: &str) -> Vec<(Option<CInteger>, Lit)> {
        match self.platforms {
            TargetPlatforms::Given(dumps @ [_, ..]) => dumps
                .iter()
                .map(|(dump, wire)| (dump.query_results.get(query).copied(), *wire))
                .collect(),
            _ => vec![(None, Lit::TRUE)],
        }
    }

    /// Returns the value of the identifier `true` where it is not a macro.
    pub fn evaluate_true_keyword(&mut self) -> Ternary {
        let has_stdbool = self.evaluate_defined_operator(&MacroSlot::Header("stdbool.h".into()));
        let is_keyword = match (self.language, self.platforms) {
            (Some(CLanguage::Cpp), _) => Ternary::TRUE,
            (Some(CLanguage::C), TargetPlatforms::Given(dumps)) => {
                let dumps = dumps.iter().filter(|(dump, _)| dump.has_boolean_keywords());
                self.lowering.circuit.add_or(dumps.map(|&(_, wire)| wire)).into()
            }
            _ => {
                self.record_unknown_reason(|| {
                    "the value of `true` depends on the language version".to_owned()
                });
                Ternary::UNKNOWN
            }
        };
        has_stdbool.or(is_keyword, &mut self.lowering.circuit)
    }

    fn get_stack_depth(&self, name: &Rc<str>) -> usize {
        let is_used =
            |&depth: &usize| self.history.contains_key(&MacroSlot::Macro(name.clone(), depth));
        (1..).take_while(is_used).count()
    }

    /// Returns the states of `slot`. The last assignment that is reached determines the state. If
    /// none is reached, the initial state of the build applies.
    fn look_up_slot(&mut self, slot: &MacroSlot) -> MacroCases {
        let header_assignments = self.find_header_assignments(slot);
        let own_assignments = self.history.get(slot).into_iter().flatten().rev();
        let assignments = own_assignments.merge_by(&header_assignments, |a, b| a.time > b.time);
        let (mut cases, mut unassigned) = (Vec::new(), Lit::TRUE);
        for MacroAssignment { scope, condition, state, .. } in assignments {
            self.step_count += 1;
            let is_implied = self.open_scope_ids.contains(&scope.id)
                || self.true_wires.get(&scope.reached.certain).is_some_and(|&count| count > 0);
            let reached = if is_implied { Ternary::TRUE } else { scope.reached };
            let circuit = &mut self.lowering.circuit;
            let applies = reached.and((*condition).into(), circuit);
            let unknown = applies.build_unknown_wire(circuit);
            cases.push((state.clone(), circuit.add_and([unassigned, applies.certain])));
            cases.push((MacroState::Unknown, circuit.add_and([unassigned, unknown])));
            unassigned = circuit.add_and([unassigned, !applies.possible]);
            if unassigned == Lit::FALSE {
                break;
            }
        }
        if unassigned != Lit::FALSE {
            for (state, wire) in self.get_initial_cases(slot) {
                cases.push((state, self.lowering.circuit.add_and([unassigned, wire])));
            }
        }
        cases.retain(|&(_, wire)| wire != Lit::FALSE);
        cases
    }

    /// Returns the assignments to `slot` by the external headers included so far, latest first.
    fn find_header_assignments(&self, slot: &MacroSlot) -> Vec<MacroAssignment> {
        let (MacroSlot::Macro(name, 0), TargetPlatforms::Given(dumps)) = (slot, self.platforms)
        else {
            return Vec::new();
        };
        let mut assignments = Vec::new();
        for (dump, wire) in dumps.iter().filter(|_| !self.options.is_given(name)) {
            for (header, state) in dump.get_header_definitions(name) {
                let inclusions = self.history.get(&MacroSlot::Header(header.clone()));
                assignments.extend(inclusions.into_iter().flatten().map(|inclusion| {
                    MacroAssignment { condition: *wire, state: state.clone(), ..*inclusion }
                }));
            }
        }
        assignments.sort_by_key(|assignment| std::cmp::Reverse(assignment.time));
        assignments
    }

    fn get_initial_cases(&mut self, slot: &MacroSlot) -> MacroCases {
        let MacroSlot::Macro(name, 0) = slot else {
            return vec![(MacroState::EmptySlot, Lit::TRUE)];
        };
        if let Some(cases) = self.options.get_given_cases(name, self.lowering) {
            return cases;
        }
        let (TargetPlatforms::Given(dumps) | TargetPlatforms::Any(dumps)) = self.platforms;
        let is_platform_name = platform::is_reserved_name(name)
            || dumps.iter().any(|(dump, _)| dump.has_macro(name))
            || platform::is_standard_name(name);
        let state = match self.platforms {
            _ if matches!(&**name, "true" | "false") => MacroState::Undefined,
            _ if !is_platform_name => MacroState::Free,
            TargetPlatforms::Any(_) => MacroState::Unknown,
            TargetPlatforms::Given([]) => {
                if !platform::is_builtin_name(name) {
                    self.undescribed_names.insert(name.clone());
                }
                MacroState::Unknown
            }
            TargetPlatforms::Given(dumps) => {
                let get_state = |dump: &PlatformDump| dump.get_initial_state(name, self.language);
                return dumps.iter().map(|(dump, wire)| (get_state(dump), *wire)).collect();
            }
        };
        vec![(state, Lit::TRUE)]
    }
}
