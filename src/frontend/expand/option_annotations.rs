//! The annotations of a model's options, other than their values and constraints. Directives and
//! importers record them, and they are resolved once all declarations are known.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::masking::{InvalidValues, format_masked_atom};
use super::plain::parse_statements;
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::{
    Criterion, EntitySource, Origin, Program, REQUIREMENT_CRITERION, Requirement,
};
use crate::grounding::ground::DeclaredOptions;

#[derive(Default)]
pub struct OptionAnnotations {
    pub invalid_values: InvalidValues,
    /// The options that are in no tuple, such as results.
    pub excluded_options: IndexSet<Term>,
    /// The options whose constraints assume their exact values, with those values and their origin.
    pub closed_options: IndexMap<Term, (IndexSet<Term>, Origin)>,
    pub sub_models: Vec<SubModel>,
    /// The strength of the default criterion if the command line sets none.
    pub default_strength: Option<usize>,
    /// The predicate that replaces `option/2` as the values that the default criterion combines.
    pub default_member: Option<String>,
    /// The options that a directive gives aliases, with the origin of that directive.
    pub(super) aliased_options: IndexMap<Term, Origin>,
    /// The options that the cases of the results so far read, with the origin of the first reader.
    pub(super) result_inputs: IndexMap<Term, Origin>,
    /// The requirements, by their text.
    pub(super) requirements: IndexMap<String, RequirementCondition>,
}

/// Options whose tuples are covered in addition to the model's criteria.
pub struct SubModel {
    pub options: Vec<Term>,
    /// The strength of the tuples, or `None` for the strength of the model.
    pub strength: Option<usize>,
    pub origin: Origin,
}

pub(super) struct RequirementCondition {
    /// The atom that holds when the expression does.
    pub atom: String,
    /// The names in the expression that may be options.
    pub option_names: Vec<Term>,
    pub origin: Origin,
}

impl OptionAnnotations {
    pub fn get_default_member(&self) -> &str {
        self.default_member.as_deref().unwrap_or("option")
    }

    /// Records that `value` of `option` is invalid.
    pub fn mark_invalid(&mut self, option: Term, value: Term, origin: Origin) {
        self.invalid_values.entry(option).or_default().entry(value).or_insert(origin);
    }

    /// Returns whether the annotations must be checked against the ground declarations of
    /// `program`.
    pub(super) fn needs_declarations(&self, program: &Program) -> bool {
        let closed_count = self.closed_options.len();
        !self.invalid_values.is_empty()
            || !self.aliased_options.is_empty()
            || (1..program.declaration_origins.len()).contains(&closed_count)
    }

    /// Adds each undeclared invalid value to `options`, and returns the rules that declare them.
    pub(super) fn declare_invalid_values(
        &self,
        options: &mut DeclaredOptions,
    ) -> Result<Vec<(String, Origin)>> {
        let mut rules = Vec::new();
        for (name, values) in &self.invalid_values {
            let (text, origin) = (name.text(), values[0].narrow_to_word(&name.text()));
            let Some(option) = options.0.get_mut(std::slice::from_ref(name)) else {
                let error = Error::new(format!("the option `{text}` is not declared"))
                    .help("declare it with its valid values, as in `configs.options`")
                    .with_suggestion(&text, options.0.keys().map(|key| key[0].text()));
                return Err(error.with_label(&origin.span, "not declared"));
            };
            let message = if self.excluded_options.contains(name) {
                Some(format!("`{text}` is in no tuple, so it cannot have an invalid value"))
            } else {
                (option.values.keys().all(|value| values.contains_key(value)))
                    .then(|| format!("`{text}` needs a value that is not marked as invalid"))
            };
            if let Some(message) = message {
                return Err(Error::new(message).with_label(&origin.span, "here"));
            }
            for (value, origin) in values {
                if option.values.contains_key(value) {
                    continue;
                } else if option.declaration_indices.is_empty() {
                    let error = Error::new(format!("`{text}` has no value `{}`", value.text()))
                        .help("add the value to the choice rule that defines the option");
                    return Err(
                        error.with_label(&origin.narrow_to_word(&value.text()).span, "here")
                    );
                }
                option.values.insert(value.clone(), None);
                // A conditional option has the value only in the tests in which it is present.
                let indices = option.declaration_indices.iter().format("; ");
                let body = match option.is_always_present {
                    true => String::new(),
                    false => format!(" :- __ucit_offer(N, {name}, _), N = ({indices})"),
                };
                rules.push((format!("option({name}, {value}){body}."), origin.clone()));
            }
        }
        Ok(rules)
    }

    /// Fails if a closed option has a value from another declaration.
    pub(super) fn check_closed_options(
        &self,
        options: &DeclaredOptions,
        program: &Program,
    ) -> Result<()> {
        for (name, (values, origin)) in &self.closed_options {
            let mut declared = options.get_option(name).into_iter().flat_map(|one| &one.values);
            let Some((value, index)) = declared.find(|(value, _)| !values.contains(*value)) else {
                continue;
            };
            let invalid_origin = || self.invalid_values.get(name)?.get(value);
            let other =
                index.map(|index| &program.declaration_origins[index]).or_else(invalid_origin);
            return Err(build_closed_option_error(name, value, other, origin));
        }
        Ok(())
    }

    /// Fails if two values of an option with aliases have a name in common.
    pub(super) fn check_aliases(&self, options: &DeclaredOptions, program: &Program) -> Result<()> {
        for (name, origin) in &self.aliased_options {
            let values = options.get_option(name).into_iter().flat_map(|one| one.values.keys());
            let entries = program.hints.aliases.iter().filter(|(option, ..)| option == name);
            let aliases = entries.flat_map(|(.., names)| names[1..].iter().cloned());
            if let Some(duplicate) = values.map(Term::text).chain(aliases).duplicates().next() {
                let error =
                    Error::new(format!("`{}` has the name `{duplicate}` twice", name.text()));
                return Err(error.with_label(&origin.narrow_to_word(&duplicate).span, "here"));
            }
        }
        Ok(())
    }

    /// Adds one entity per requirement to `program`, whose other criteria must be complete.
    pub(super) fn add_requirements(&self, program: &mut Program) -> Result<()> {
        let Some((_, first)) = self.requirements.first() else { return Ok(()) };
        for (text, RequirementCondition { atom, option_names, origin }) in &self.requirements {
            // An invalid value masks a requirement about other options. A result can depend on any
            // option.
            let reads_result = option_names.iter().any(|name| self.excluded_options.contains(name));
            let masking_options = (self.invalid_values.keys())
                .filter(|name| !reads_result && !option_names.contains(name));
            let guards = masking_options.map(|name| format!(", not {}", format_masked_atom(name)));
            let requirement = Requirement { text: text.clone(), span: origin.span.clone() };
            let rule = format!("{} :- {atom}{}.", requirement.to_entity(), guards.format(""));
            program.statements.extend(parse_statements(&rule, Some(origin.clone()))?);
            program.requirements.push(requirement);
        }
        program.criteria.push(Criterion {
            name: REQUIREMENT_CRITERION.to_owned(),
            tag: vec![Term::constant(REQUIREMENT_CRITERION)],
            entities: EntitySource::Ground,
            origin: Some(first.origin.clone()),
        });
        Ok(())
    }
}

/// Returns the error for `value`, which `other` adds to the option `name` that `origin` closed.
pub(super) fn build_closed_option_error(
    name: &Term,
    value: &Term,
    other: Option<&Origin>,
    origin: &Origin,
) -> Error {
    let error = Error::new(format!("cannot add the value `{}` to `{}`", value.text(), name.text()))
        .help("a result or a loaded option has only the values of its own declaration");
    let error = other.into_iter().fold(error, |error, other| {
        error.with_label(&other.narrow_to_word(&value.text()).span, "added here")
    });
    error.with_label(&origin.span, "declared here")
}
