//! Applies invalid values and excluded options to the criteria that combine option values.
//!
//! An invalid value masks the other values of its test. A test therefore has at most one invalid
//! value, and then covers only the tuples that contain it.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::criteria::{CriteriaBuilder, CriterionRegistration};
use super::plain::parse_statements;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::base::term::Term;
use crate::frontend::program::{Origin, Program, Signature, TupleProduct};
use crate::grounding::asp::Grounding;
use crate::grounding::ground::DeclaredOptions;

/// The name and tag of the criterion for tuples that contain an invalid value.
const INVALID_TUPLE: &str = "invalid_tuple";
const MASKING_RULES: &str = ":- 2 { __ucit_masked(P) }.
__ucit_masked :- __ucit_masked(P).
__ucit_unmasked(O, V) :- __ucit_valid(O, V), not __ucit_masked.";
/// The text that an explanation cites for the masking rule, which has no line in the model.
const MASKING_DESCRIPTION: &str =
    "A test contains at most one invalid value, because one would mask another.";

/// For each option that has invalid values, each of them with the origin of its declaration.
pub type InvalidValues = IndexMap<Term, IndexMap<Term, Origin>>;

/// Removes the `excluded` options from every criterion that combines option values.
pub fn exclude_options(
    excluded: &IndexSet<Term>,
    criteria: &mut CriteriaBuilder,
    program: &mut Program,
) -> Result<()> {
    if excluded.is_empty() {
        return Ok(());
    }
    let mut rules = vec![format!("__ucit_excluded({}).", excluded.iter().format("; "))];
    for product in criteria.registrations.iter_mut().filter_map(|one| one.find_option_product()) {
        let member = format!("__ucit_included_{}", product.member);
        rules.push(format!("{member}(O, V) :- {}(O, V), not __ucit_excluded(O).", product.member));
        product.member = member;
    }
    program.statements.extend(parse_statements(&rules.iter().unique().join("\n"), None)?);
    Ok(())
}

/// Returns the atom that holds when a test has an invalid value of `option`.
pub fn format_masked_atom(option: &Term) -> String {
    format!("__ucit_masked({option})")
}

/// Writes the rules and criteria for the invalid values of a program.
pub struct MaskingWriter<'a> {
    pub invalid_values: &'a InvalidValues,
    pub options: &'a DeclaredOptions,
    /// A grounding in which the member predicate of each criterion is defined.
    pub grounding: &'a Grounding,
    pub program: &'a mut Program,
}

impl MaskingWriter<'_> {
    pub fn apply_masking(mut self, criteria: &mut CriteriaBuilder) -> Result<()> {
        self.add_masking_rules()?;
        for mut registration in std::mem::take(&mut criteria.registrations) {
            let invalid_criteria = self.split_criterion(&mut registration)?;
            criteria.registrations.push(registration);
            criteria.registrations.extend(invalid_criteria);
        }
        Ok(())
    }

    fn add_masking_rules(&mut self) -> Result<()> {
        for (index, (key, option)) in self.options.0.iter().enumerate() {
            let [name] = &key[..] else { continue };
            let (invalid_values, masked) =
                (self.invalid_values.get(name), format_masked_atom(name));
            let mut rules = option.values.keys().map(|value| {
                let pair = format!("{name}, {value}");
                if invalid_values.is_some_and(|values| values.contains_key(value)) {
                    format!(
                        "__ucit_invalid_{index}({pair}) :- option({pair}). {masked} :- option({pair})."
                    )
                } else {
                    format!("__ucit_valid({pair}) :- option({pair}).")
                }
            });
            self.add_rules(&rules.join("\n"), None)?;
        }
        let description = Source::new("<built-in>/invalid values", MASKING_DESCRIPTION);
        self.add_rules(
            MASKING_RULES,
            Some(description.create_span(0..MASKING_DESCRIPTION.len()).into()),
        )
    }

    /// Restricts `registration` to the tests without an invalid value. Returns one criterion per
    /// option with invalid values, for the tuples that contain one of them.
    fn split_criterion(
        &mut self,
        registration: &mut CriterionRegistration,
    ) -> Result<Vec<CriterionRegistration>> {
        let Some(product) = registration.find_option_product() else { return Ok(Vec::new()) };
        let members = self.grounding.get_atoms(&product.member, 2);
        let member_names: IndexSet<Term> =
            members.iter().map(|atom| atom.symbol.get_arguments()[0].to_term()).collect();
        let options = self.options.0.iter().enumerate();
        let options = options.filter_map(|(index, (key, option))| match &key[..] {
            [name] if member_names.contains(name) => Some((index, name, option)),
            _ => None,
        });
        let options = options.collect_vec();
        if options.is_empty() {
            return Ok(Vec::new());
        }
        let names = || options.iter().map(|(_, name, _)| *name);
        // The search for short tuples cannot determine efficiently that only masking removes
        // members.
        let has_short_tuples = options.iter().any(|(_, _, option)| !option.is_always_present);
        let (strength, lead) = (product.strength.min(options.len()), product.lead.clone());
        product.member = self.restrict_predicate("__ucit_unmasked", names())?;
        registration.has_short_tuples = has_short_tuples;

        let mut criteria = Vec::new();
        for &(index, name, _) in &options {
            let Some(invalid_values) = self.invalid_values.get(name) else { continue };
            let invalid_predicate = format!("__ucit_invalid_{index}");
            let product = if strength == 1 {
                TupleProduct { member: invalid_predicate, strength, lead: lead.clone() }
            } else {
                let other_names = names().filter(|&other| other != name);
                TupleProduct {
                    member: self.restrict_predicate("__ucit_valid", other_names)?,
                    strength: strength - 1,
                    lead: Some(self.extend_lead_predicate(lead.as_ref(), invalid_predicate)?),
                }
            };
            let origin = Some(invalid_values[0].clone());
            let mut criterion =
                CriterionRegistration::from_product(INVALID_TUPLE, INVALID_TUPLE, product, origin);
            criterion.has_short_tuples = has_short_tuples;
            criteria.push(criterion);
        }
        Ok(criteria)
    }

    /// Defines a predicate that restricts `predicate` to the options in `names`, and returns its name.
    fn restrict_predicate<'t>(
        &mut self,
        predicate: &str,
        names: impl Iterator<Item = &'t Term>,
    ) -> Result<String> {
        let member = format!("{predicate}_{}", self.program.statements.len());
        let rule = format!("{member}(O, V) :- {predicate}(O, V), O = ({}).", names.format("; "));
        self.add_rules(&rule, None)?;
        Ok(member)
    }

    /// Returns a predicate for each combination of an atom of `lead` and one of `invalid_predicate`.
    fn extend_lead_predicate(
        &mut self,
        lead: Option<&Signature>,
        invalid_predicate: String,
    ) -> Result<Signature> {
        let Some(Signature { name, arity }) = lead else {
            return Ok(Signature { name: invalid_predicate, arity: 2 });
        };
        let variables = (0..*arity).map(|index| format!("L{index}")).collect_vec();
        let arguments = variables.iter().map(String::as_str).chain(["O", "V"]).join(", ");
        let (head, variables) = (format!("{invalid_predicate}_{name}"), variables.join(", "));
        let rule =
            format!("{head}({arguments}) :- {name}({variables}), {invalid_predicate}(O, V).");
        self.add_rules(&rule, None)?;
        Ok(Signature { name: head, arity: arity + 2 })
    }

    fn add_rules(&mut self, rules: &str, origin: Option<Origin>) -> Result<()> {
        self.program.statements.extend(parse_statements(rules, origin)?);
        Ok(())
    }
}
