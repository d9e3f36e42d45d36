//! Lists the options that a ground program declares, with their values in declaration order.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::base::circuit::Circuit;
use crate::base::term::Term;
use crate::frontend::expr::{DECLARED_FIELD_PREDICATE, OptionDomains, is_dotted_number};
use crate::frontend::program::Program;
use crate::grounding::asp::Grounding;

/// The options, each keyed by its name or by its state and name.
pub struct DeclaredOptions(pub IndexMap<Vec<Term>, DeclaredOption>);

#[derive(Default)]
pub struct DeclaredOption {
    /// Each value with the index of its first declaration, or `None` if it comes from a choice rule.
    pub values: IndexMap<Term, Option<usize>>,
    /// The indices of all declarations of the option.
    pub declaration_indices: Vec<usize>,
    /// Whether some value is declared unconditionally.
    pub is_always_present: bool,
}

impl DeclaredOption {
    /// Returns the values, in source order if that order can decide between versions and decimals.
    /// The grounder may reverse the values of a conditional declaration.
    fn list_values_as_written(&self, program: &Program) -> Vec<&Term> {
        let mut values = self.values.keys().collect_vec();
        if self.is_always_present || !values.iter().any(|value| is_dotted_number(&value.text())) {
            return values;
        }
        let is_separator =
            |character: char| !character.is_alphanumeric() && !".-_".contains(character);
        values.sort_by_cached_key(|&value| {
            let (index, text) = (self.values[value], value.text());
            let origin = index.and_then(|index| program.declaration_origins.get(index));
            // A value that the declaration reads from a fact is written in another statement.
            let statements = program.statements.iter().map(|statement| &statement.text[..]);
            let sources = origin.map(|origin| origin.span.text()).into_iter().chain(statements);
            let position =
                sources.flat_map(|source| source.split(is_separator)).position(|word| word == text);
            (index.is_none(), index, position)
        });
        values
    }
}

impl DeclaredOptions {
    pub fn collect(grounding: &Grounding) -> Self {
        let mut options = IndexMap::<Vec<Term>, DeclaredOption>::new();
        let atoms = [3, 4].into_iter().flat_map(|arity| grounding.get_atoms("__ucit_offer", arity));
        let offers = atoms.map(|atom| (atom.symbol.to_term(), atom.is_fact));
        for (offer, is_fact) in offers.sorted_by(|a, b| a.0.arguments()[0].cmp(&b.0.arguments()[0]))
        {
            if let [Term::Number(number), key @ .., value] = offer.arguments() {
                let (option, index) = (options.entry(key.to_vec()).or_default(), *number as usize);
                option.values.entry(value.clone()).or_insert(Some(index));
                if option.declaration_indices.last() != Some(&index) {
                    option.declaration_indices.push(index);
                }
                option.is_always_present |= is_fact;
            }
        }
        let atoms =
            [2, 3].into_iter().flat_map(|arity| grounding.get_atoms("declared_option", arity));
        for atom in atoms {
            if let [key @ .., value] = atom.symbol.to_term().arguments() {
                options.entry(key.to_vec()).or_default().values.entry(value.clone()).or_default();
            }
        }
        Self(options)
    }

    pub fn get_option(&self, name: &Term) -> Option<&DeclaredOption> {
        self.0.get(std::slice::from_ref(name))
    }

    /// Returns the domains for the expressions of `program`, with an input of `circuit` per value.
    /// They include the fields of the records in `grounding`.
    pub fn to_domains(
        &self,
        program: &Program,
        grounding: &Grounding,
        circuit: &mut Circuit,
    ) -> OptionDomains {
        let mut domains = OptionDomains::default();
        for (key, option) in &self.0 {
            let values = option.list_values_as_written(program).into_iter();
            let values = values.map(|value| (value.clone(), circuit.add_input()));
            domains.options.insert(key.clone(), values.collect());
        }
        for atom in grounding.get_atoms(DECLARED_FIELD_PREDICATE, 3) {
            if let [key @ .., value] = atom.symbol.to_term().arguments() {
                domains
                    .options
                    .entry(key.to_vec())
                    .or_default()
                    .insert(value.clone(), circuit.add_input());
            }
        }
        let invalid_wires = program.invalid_values.iter().filter_map(|(option, value)| {
            domains.options.get(std::slice::from_ref(option))?.get(value).copied()
        });
        domains.invalid_wires = invalid_wires.collect();
        domains
    }
}
