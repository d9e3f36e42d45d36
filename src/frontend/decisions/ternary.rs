//! Three-valued logic over circuit wires, for conditions whose value is unknown in some tests.

use std::ops::Not;

use crate::base::circuit::{Circuit, Lit};

/// A truth value that is unknown in the tests where `possible` holds and `certain` does not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ternary {
    pub certain: Lit,
    pub possible: Lit,
}

impl Ternary {
    pub const TRUE: Self = Self { certain: Lit::TRUE, possible: Lit::TRUE };
    pub const FALSE: Self = Self { certain: Lit::FALSE, possible: Lit::FALSE };
    pub const UNKNOWN: Self = Self { certain: Lit::FALSE, possible: Lit::TRUE };

    pub fn and(self, other: Self, circuit: &mut Circuit) -> Self {
        let certain = circuit.add_and([self.certain, other.certain]);
        if self.is_known() && other.is_known() {
            return certain.into();
        }
        Self { certain, possible: circuit.add_and([self.possible, other.possible]) }
    }

    pub fn or(self, other: Self, circuit: &mut Circuit) -> Self {
        !(!self).and(!other, circuit)
    }

    pub fn from_disjunction(terms: &[Self], circuit: &mut Circuit) -> Self {
        Self {
            certain: circuit.add_or(terms.iter().map(|term| term.certain)),
            possible: circuit.add_or(terms.iter().map(|term| term.possible)),
        }
    }

    pub fn is_known(self) -> bool {
        self.certain == self.possible
    }

    /// Returns the wire that holds where the value is unknown.
    pub fn build_unknown_wire(self, circuit: &mut Circuit) -> Lit {
        circuit.add_and([self.possible, !self.certain])
    }
}

impl From<Lit> for Ternary {
    fn from(wire: Lit) -> Self {
        Self { certain: wire, possible: wire }
    }
}

impl Not for Ternary {
    type Output = Self;

    fn not(self) -> Self {
        Self { certain: !self.possible, possible: !self.certain }
    }
}
