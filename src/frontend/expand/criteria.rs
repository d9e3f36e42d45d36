//! Decides which predicates yield entities, and which of them need not be ground.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::constants::{ConstantValues, evaluate_term};
use super::plain::parse_statements;
use super::source_context::{SourceContext, is_built_in};
use crate::base::error::{Error, Result};
use crate::base::limits::CRITERION_ARITY;
use crate::base::term::Term;
use crate::frontend::program::{
    Criterion, EntitySource, NameReference, Origin, Program, ProgramStatement, ReferenceTarget,
    Relabelling, Signature, TupleProduct,
};
use crate::frontend::syntax::{self, TermKind, TermNode};

/// The name and tag of the criterion under which each test case must run.
const TEST_CASE: &str = "test_case";

#[derive(Default)]
pub struct CriteriaBuilder {
    pub registrations: Vec<CriterionRegistration>,
    /// The statements that define `entity`, by index. A rule that only relabels a predicate maps to
    /// its tag.
    entity_rules: BTreeMap<usize, Option<Vec<Term>>>,
}

/// A predicate that a directive registers as a criterion.
pub struct CriterionRegistration {
    name: String,
    predicate: Signature,
    /// The product that defines the predicate, if no rule does.
    product: Option<TupleProduct>,
    origin: Option<Origin>,
    /// Whether a product also covers its short tuples.
    pub has_short_tuples: bool,
}

impl CriteriaBuilder {
    pub fn is_empty(&self) -> bool {
        self.registrations.is_empty() && self.entity_rules.is_empty()
    }

    pub fn register_predicate(
        &mut self,
        name: &str,
        predicate: Signature,
        origin: Origin,
    ) -> Result<()> {
        self.add_registration(CriterionRegistration {
            name: name.to_owned(),
            predicate,
            product: None,
            origin: Some(origin),
            has_short_tuples: false,
        })
    }

    pub fn register_product(
        &mut self,
        name: &str,
        predicate: &str,
        mut product: TupleProduct,
        origin: Option<Origin>,
    ) -> Result<()> {
        if product.strength == 0 {
            return Err(locate_in_criterion(
                origin.as_ref(),
                Error::new("a strength must be at least 1"),
            ));
        }
        // A strength above the number of groups is equivalent to that number, so it can be clamped.
        product.strength = product.strength.min(CRITERION_ARITY / 4);
        self.add_registration(CriterionRegistration::from_product(name, predicate, product, origin))
    }

    /// Records `parsed` if it defines `entity`. `index` is its future index in the program.
    pub fn record_statement(
        &mut self,
        parsed: &syntax::AspStatement,
        context: &SourceContext,
        index: usize,
        constants: &ConstantValues,
    ) {
        if parsed.iter_defined_atoms().any(|atom| atom.name == "entity" && !atom.is_negative) {
            self.entity_rules.insert(index, find_relabelling_tag(parsed, context, constants));
        }
    }

    pub fn finish(self, program: &mut Program) -> Result<()> {
        let Self { registrations, mut entity_rules } = self;
        let usages = registrations
            .iter()
            .map(|registration| {
                PredicateUsage::new(registration, &program.statements, &entity_rules)
            })
            .collect_vec();
        // Only the default criterion has no origin.
        let is_default = registrations.iter().any(|registration| registration.origin.is_none());
        let mut dropped = Vec::new();
        for (registration, usage) in registrations.into_iter().zip(usages) {
            let CriterionRegistration { name, predicate, product, origin, has_short_tuples } =
                registration;
            let relabel = usage.relabel.as_ref().map(|(index, _)| *index);
            let tag = usage.relabel.map_or_else(|| vec![Term::from_text(&name)], |(_, tag)| tag);
            let contributes = relabel.is_some() || !usage.is_consumed;
            let is_implicit = contributes && product.is_some() && !usage.must_ground;
            if let Some(product) = &product {
                let is_needed = !is_implicit || (usage.is_read && relabel.is_none());
                let text = match is_needed {
                    true => product.format_rule(&predicate.name, &[]),
                    false => format!("#defined {predicate}."),
                };
                program.statements.extend(parse_statements(&text, origin.clone())?);
                if let Some(origin) = usage.arity_origin.filter(|_| !is_implicit) {
                    let subject =
                        ReferenceTarget::Strength(product.member.clone(), product.strength);
                    program.name_references.push(NameReference { target: subject, origin });
                }
            }
            if !contributes {
                continue;
            }
            if let Some(index) = relabel {
                entity_rules.remove(&index);
            }
            // A relabelling rule reads tuples of one arity, so it gets no short tuples.
            let tuple_product = product.clone().filter(|_| has_short_tuples && relabel.is_none());
            if let Some(product) = product.filter(|_| is_implicit) {
                dropped.extend(relabel);
                let criterion = program.criteria.len();
                program.tuple_criteria.extend(tuple_product.map(|product| (criterion, product)));
                program.criteria.push(Criterion {
                    name,
                    tag,
                    entities: EntitySource::Product(product),
                    origin,
                });
                continue;
            }
            let statement = relabel.unwrap_or(program.statements.len());
            if relabel.is_none() {
                program.statements.extend(parse_statements(
                    &format_entity_rule(&predicate, &tag),
                    origin.clone(),
                )?);
            }
            let criterion = intern_ground_criterion(program, name, tag, origin);
            program.tuple_criteria.extend(tuple_product.map(|product| (criterion, product)));
            if !usage.is_entity_read && (relabel.is_some() || !usage.is_read) {
                program.relabellings.push(Relabelling { criterion, predicate, statement });
            }
        }
        if let Some(&first) = entity_rules.keys().next() {
            let origin = program.statements[first].origin.clone();
            intern_ground_criterion(program, "entity".to_owned(), Vec::new(), origin);
        }
        if is_default {
            add_test_case_criterion(program);
        }
        for index in dropped.into_iter().sorted().rev().dedup() {
            program.statements.remove(index);
            for relabelling in &mut program.relabellings {
                relabelling.statement -= usize::from(relabelling.statement > index);
            }
        }
        Ok(())
    }

    fn add_registration(&mut self, registration: CriterionRegistration) -> Result<()> {
        if registration.predicate.arity > CRITERION_ARITY {
            let message =
                format!("a criterion has more arguments than the limit of {CRITERION_ARITY}");
            return Err(locate_in_criterion(registration.origin.as_ref(), Error::new(message)));
        }
        if !self
            .registrations
            .iter()
            .any(|other| other.get_identity() == registration.get_identity())
        {
            self.registrations.push(registration);
        }
        Ok(())
    }
}

impl CriterionRegistration {
    pub fn from_product(
        name: &str,
        predicate: &str,
        product: TupleProduct,
        origin: Option<Origin>,
    ) -> Self {
        let lead_arity = product.lead.as_ref().map_or(0, |lead| lead.arity);
        let predicate = Signature::new(predicate, lead_arity.saturating_add(2 * product.strength));
        let (name, product) = (name.to_owned(), Some(product));
        Self { name, predicate, product, origin, has_short_tuples: true }
    }

    /// Returns the product if its members are option values: those of `option/2` itself, or the
    /// subset that a built-in criterion selects.
    pub fn find_option_product(&mut self) -> Option<&mut TupleProduct> {
        let is_predefined = |origin: &Origin| origin.definitions.is_empty() || is_built_in(origin);
        let is_option_criterion = matches!(&*self.predicate.name, "t_tuple" | "test_tuple")
            && self.origin.as_ref().is_none_or(is_predefined);
        self.product.as_mut().filter(|product| {
            is_option_criterion || matches!(&*product.member, "option" | "__ucit_included_option")
        })
    }

    fn get_identity(&self) -> impl PartialEq {
        (
            &self.name,
            &self.predicate,
            self.product.as_ref().map(|product| (&product.member, &product.lead)),
        )
    }

    /// Returns whether `reader`, which reads the predicate, consumes the criterion, so that it
    /// yields no entities itself.
    fn is_consumed_by(&self, reader: &ProgramStatement) -> bool {
        let (Some(own_origin), Some(other)) = (&self.origin, &reader.origin) else { return false };
        let is_caller =
            other.span == own_origin.span && other.definitions.len() < own_origin.definitions.len();
        let is_user_written =
            !is_built_in(other) && other.definitions.last() != own_origin.definitions.last();
        // A `#show` or a hint changes no entity.
        (is_user_written || is_caller)
            && !["#show", "#heuristic", "#project"].iter().any(|word| reader.text.starts_with(word))
    }
}

/// How the rest of the program uses a criterion's predicate.
struct PredicateUsage {
    is_read: bool,
    is_consumed: bool,
    /// The index and tag of the only reader, if it only relabels the predicate.
    relabel: Option<(usize, Vec<Term>)>,
    is_entity_read: bool,
    /// Whether other rules read these entities, add to them or could repeat them.
    must_ground: bool,
    /// The origin of a user's statement that uses the predicate or its entities, and so fixes their
    /// arity.
    arity_origin: Option<Origin>,
}

impl PredicateUsage {
    fn new(
        registration: &CriterionRegistration,
        statements: &[ProgramStatement],
        entity_rules: &BTreeMap<usize, Option<Vec<Term>>>,
    ) -> Self {
        let predicate = &registration.predicate;
        let readers = statements
            .iter()
            .positions(|statement| {
                statement.reads.contains(predicate) && !statement.defines.contains(predicate)
            })
            .collect_vec();
        let only_reader = readers.iter().exactly_one().ok();
        let mut relabel =
            only_reader.and_then(|&index| Some((index, entity_rules.get(&index)?.clone()?)));
        let entity = Signature::new(
            "entity",
            predicate.arity + relabel.as_ref().map_or(1, |(_, tag)| tag.len()),
        );
        // Another rule could derive the same atoms, unless its tag differs at some index.
        relabel.take_if(|(index, tag)| {
            entity_rules.iter().any(|(other, other_tag)| {
                let differs = other_tag.as_ref().is_some_and(|other| {
                    other.iter().zip(&*tag).any(|(left, right)| left != right)
                });
                let shares = statements[*other].defines.contains(&entity)
                    || (tag.is_empty() && registration.product.is_none());
                other != index && shares && !differs
            })
        });
        let is_entity_read = statements.iter().any(|statement| statement.reads.contains(&entity));
        let users = statements.iter().filter(|statement| {
            statement.reads.contains(predicate)
                || statement.reads.contains(&entity)
                || statement.defines.contains(predicate)
        });
        Self {
            arity_origin: users
                .filter_map(|statement| statement.origin.clone())
                .find(|origin| !is_built_in(origin)),
            is_read: !readers.is_empty(),
            is_consumed: readers
                .iter()
                .any(|&index| registration.is_consumed_by(&statements[index])),
            relabel,
            is_entity_read,
            must_ground: is_entity_read
                || statements.iter().any(|statement| statement.defines.contains(predicate)),
        }
    }
}

/// Returns the tag if `parsed` has the form `entity(tag..., X, Y) :- predicate(X, Y).`
fn find_relabelling_tag(
    parsed: &syntax::AspStatement,
    context: &SourceContext,
    constants: &ConstantValues,
) -> Option<Vec<Term>> {
    let head = parsed.get_plain_head()?.iter_atoms().exactly_one().ok()?;
    let body = parsed.body.iter().exactly_one().ok()?.as_plain().filter(|body| !body.is_negated)?;
    let body = body.iter_atoms().exactly_one().ok()?;
    let (tag, copied) =
        head.arguments.split_at(head.arguments.len().checked_sub(body.arguments.len())?);
    let list_variable_names = |nodes: &[TermNode]| -> Option<Vec<&str>> {
        nodes
            .iter()
            .map(|node| {
                matches!(node.kind, TermKind::Variable).then(|| context.get_text(&node.range))
            })
            .collect()
    };
    let read = list_variable_names(body.arguments)?;
    if read != list_variable_names(copied)? || !read.iter().all_unique() || read.contains(&"_") {
        return None;
    }
    tag.iter().map(|node| evaluate_term(node, constants)).collect()
}

/// Requires each test case to run in some test, if the model has test cases.
fn add_test_case_criterion(program: &mut Program) {
    let test = Signature::new("test", 1);
    if program.statements.iter().any(|statement| statement.defines.contains(&test)) {
        let (name, tag) = (TEST_CASE.to_owned(), vec![Term::constant(TEST_CASE)]);
        program.criteria.push(Criterion {
            name,
            tag,
            entities: EntitySource::TestCases,
            origin: None,
        });
    }
}

fn format_entity_rule(predicate: &Signature, tag: &[Term]) -> String {
    let variables = (1..=predicate.arity).map(|index| format!("X{index}")).collect_vec();
    let arguments = tag.iter().map(Term::to_string).chain(variables.iter().cloned()).join(", ");
    format!("entity({arguments}) :- {}({}).", predicate.name, variables.join(", "))
}

/// Returns the index of the ground criterion with `tag`, adding it if it is new.
fn intern_ground_criterion(
    program: &mut Program,
    name: String,
    tag: Vec<Term>,
    origin: Option<Origin>,
) -> usize {
    let is_same =
        |other: &Criterion| other.tag == tag && matches!(other.entities, EntitySource::Ground);
    program.criteria.iter().position(is_same).unwrap_or_else(|| {
        program.criteria.push(Criterion { name, tag, entities: EntitySource::Ground, origin });
        program.criteria.len() - 1
    })
}

fn locate_in_criterion(origin: Option<&Origin>, error: Error) -> Error {
    origin.into_iter().fold(error, |error, origin| origin.locate_error(error, "in this criterion"))
}
