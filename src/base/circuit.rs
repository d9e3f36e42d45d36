//! A Boolean circuit with structural hashing: equal gates are shared, and each gate's inputs have
//! lower indices than the gate. Expression lowering and clause generation both build on it.

use std::ops::Not;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

/// A variable, which is the output of a gate, or its negation. Variable 0 is always true.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(pub u32);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Gate {
    /// A free variable. Its index distinguishes it from other inputs.
    Input(usize),
    And(Box<[Lit]>),
    /// True if at least two of the literals are true. It is not decomposed into gates, because it
    /// is nearly always asserted to be false, which requires no gates.
    AtLeastTwo(Box<[Lit]>),
}

#[derive(Debug, Clone)]
pub struct Circuit {
    gates: IndexSet<Gate, FxBuildHasher>,
}

impl Lit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn from_variable(variable: usize) -> Self {
        Self(variable as u32 * 2)
    }

    pub fn variable(self) -> usize {
        self.0 as usize / 2
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Returns this literal if `is_positive`, and otherwise its negation.
    pub fn with_polarity(self, is_positive: bool) -> Self {
        self.negate_if(!is_positive)
    }

    pub fn negate_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        self.negate_if(true)
    }
}

impl Default for Circuit {
    fn default() -> Self {
        Self { gates: IndexSet::from_iter([Gate::And(Box::default())]) }
    }
}

impl Circuit {
    pub fn count_gates(&self) -> usize {
        self.gates.len()
    }

    pub fn get_gate(&self, variable: usize) -> &Gate {
        &self.gates[variable]
    }

    /// Returns the output of `gate`, reusing an equal gate if there is one.
    pub fn add_gate(&mut self, gate: Gate) -> Lit {
        Lit::from_variable(self.gates.insert_full(gate).0)
    }

    pub fn add_input(&mut self) -> Lit {
        self.add_gate(Gate::Input(self.gates.len()))
    }

    pub fn add_and(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let mut inputs = inputs.into_iter().filter(|&input| input != Lit::TRUE).collect_vec();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [] => Lit::TRUE,
            [only] => only,
            [Lit::FALSE, ..] => Lit::FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => Lit::FALSE,
            _ => self.add_gate(Gate::And(inputs.into())),
        }
    }

    pub fn add_or(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        !self.add_and(inputs.into_iter().map(Lit::not))
    }

    pub fn add_equivalence(&mut self, left: Lit, right: Lit) -> Lit {
        let implications = [self.add_or([!left, right]), self.add_or([left, !right])];
        self.add_and(implications)
    }
}
