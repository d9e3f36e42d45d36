//! The coverage criteria of a program.

use itertools::Itertools;

use super::{Origin, Signature};
use crate::base::term::Term;

#[derive(Debug, Clone)]
pub struct Criterion {
    /// The name that the summary prints.
    pub name: String,
    /// The arguments of `entity` that precede those of the criterion's own predicate.
    pub tag: Vec<Term>,
    pub entities: EntitySource,
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone)]
pub enum EntitySource {
    /// The ground `entity` atoms whose longest matching tag is this criterion's.
    Ground,
    /// An implicit product, which no statement defines.
    Product(TupleProduct),
    /// Entities that native code listed, which no statement defines.
    Proposed(Proposal),
    /// One implicit entity per `test/1` atom.
    TestCases,
}

/// All combinations of `strength` atoms `member(Group, Value)` from different groups, ordered by
/// group.
#[derive(Debug, Clone)]
pub struct TupleProduct {
    pub member: String,
    /// A strength above the number of groups is reduced to that number.
    pub strength: usize,
    /// A predicate whose every atom multiplies the product, as `test/1` does.
    pub lead: Option<Signature>,
}

/// Candidate entities, as products of lists of atoms. The solver determines which are testable.
#[derive(Debug, Clone, Default)]
pub struct Proposal {
    /// The lists of atoms.
    pub axes: Vec<Axis>,
    /// Each block lists axes by index. An entity is one atom from each, and its name is their
    /// arguments in that order. No two blocks may yield the same name.
    pub blocks: Vec<Vec<u32>>,
}

/// The alternatives for one part of an entity.
#[derive(Debug, Clone)]
pub struct Axis {
    /// Ground atoms of the model, such as `option(os, mac)`.
    pub atoms: Vec<Term>,
    /// Whether the atom's arguments are part of the entity's name. If false, the atom is only a
    /// condition.
    pub named: bool,
}

impl TupleProduct {
    /// Returns the predicates that the product reads.
    pub fn list_read_predicates(&self) -> impl Iterator<Item = Signature> {
        self.lead.iter().cloned().chain([Signature::new(&self.member, 2)])
    }

    /// Returns the ASP rule that defines the product as `head(tag..., lead..., G1, V1, ...)`.
    pub fn format_rule(&self, head: &str, tag: &[Term]) -> String {
        let mut arguments = tag.iter().map(Term::to_string).collect_vec();
        let mut body = Vec::new();
        if let Some(Signature { name, arity }) = &self.lead {
            let variables = (1..=*arity).map(|index| format!("L{index}")).collect_vec();
            body.push(format!("{name}({})", variables.join(", ")));
            arguments.extend(variables);
        }
        for index in 1..=self.strength {
            arguments.push(format!("G{index}, V{index}"));
            body.push(format!("{}(G{index}, V{index})", self.member));
            if index > 1 {
                body.push(format!("G{} < G{index}", index - 1));
            }
        }
        format!("{head}({}) :- {}.", arguments.join(", "), body.join(", "))
    }
}
