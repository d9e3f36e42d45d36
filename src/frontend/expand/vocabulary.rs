//! Translates `option`, `test`, the forbidden tuples and `testcase` to plain ASP.
//!
//! A plain head `option(O, V)` or `test(T)` becomes `__ucit_offer(N, ...)`, where N is the index of
//! the declaration. Rules that are added at the end derive `option` and `test` from those atoms.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::empty_options::build_expectation_rule;
use super::names::{
    BLOCKED_TEST, FORBIDDEN_TUPLE, TEST_FORBIDDEN_TUPLE, is_restriction, is_selection,
};
use super::plain::parse_statements;
use super::source_context::SourceContext;
use crate::base::error::Result;
use crate::frontend::program::{Origin, Program, ProgramStatement, Signature};
use crate::frontend::syntax::{self, AspAtom, LiteralNode, RuleElement};

/// The vocabulary predicates that the model's statements have used so far.
#[derive(Clone, Default)]
pub struct VocabularyRewriter {
    /// The declarations by arity: 1 for test cases, 2 for options and 3 for the inputs of states.
    declarations: BTreeMap<usize, DeclarationGroup>,
    /// The arities at which the user's choice rules define `option` or `test`.
    choice_arities: BTreeSet<usize>,
    restrictions: BTreeSet<Signature>,
    testcases: BTreeMap<usize, Option<Origin>>,
}

#[derive(Clone, Default)]
struct DeclarationGroup {
    /// The indices of the declarations that depend on selected values. Each has an unconditional
    /// copy.
    conditional: Vec<usize>,
    /// Whether some declaration reads other predicates, which may or may not be facts.
    reads_others: bool,
}

impl VocabularyRewriter {
    /// Rewrites the head of a declaration to `__ucit_offer`, and returns its auxiliary rules.
    pub fn rewrite_declaration(
        &mut self,
        parsed: &syntax::AspStatement,
        context: &SourceContext,
        statement: &mut ProgramStatement,
        program: &mut Program,
    ) -> Result<Vec<ProgramStatement>> {
        for atom in parsed.iter_defined_atoms().filter(|atom| !atom.is_negative) {
            if is_restriction(atom.name) {
                self.restrictions.insert(Signature::new(atom.name, atom.arguments.len()));
            } else if atom.name == "testcase" {
                self.testcases.entry(atom.arguments.len()).or_insert(statement.origin.clone());
            } else if is_selection(atom) && parsed.get_plain_head().is_none() {
                self.choice_arities.insert(atom.arguments.len());
            }
        }
        let Some(head) = parsed.get_plain_head().filter(|head| head.iter_atoms().any(is_selection))
        else {
            return Ok(Vec::new());
        };
        let declaration_index = program.declaration_origins.len();
        program.declaration_origins.extend(statement.origin.clone());
        let heads = head
            .iter_atoms()
            .map(|atom| format!("{declaration_index}, {}", get_argument_text(atom, context)));
        let body = context.get_text(&(head.range.end..parsed.range.end));
        statement.text = format!("__ucit_offer({}){body}", heads.format("; "));
        let arities = head.iter_atoms().map(|atom| atom.arguments.len()).unique().collect_vec();
        statement.defines =
            arities.iter().map(|arity| Signature::new("__ucit_offer", arity + 1)).collect();

        let (selections, others): (Vec<_>, Vec<_>) =
            parsed.body.iter().partition(|part| as_selection(part).is_some());
        let is_comparison =
            |part: &&RuleElement| part.as_plain().is_some_and(|literal| literal.terms.len() > 1);
        for arity in arities {
            let group = self.declarations.entry(arity).or_default();
            group.conditional.extend((!selections.is_empty()).then_some(declaration_index));
            group.reads_others |= !others.iter().all(is_comparison);
        }
        let mut rules = head
            .iter_atoms()
            .filter_map(|atom| {
                build_expectation_rule(atom, declaration_index, &parsed.body, context)
            })
            .collect_vec();
        if !selections.is_empty() {
            rules.push(format_unconditional_copy(head, &parsed.body, context));
        }
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        parse_statements(&rules.join("\n"), statement.origin.clone())
    }

    pub fn finish(self, program: &mut Program) -> Result<()> {
        let mut rules = Vec::new();
        for (&arity, group) in &self.declarations {
            rules.extend(build_declaration_rules(arity, group));
            if arity > 1 {
                rules.extend(build_selection_rules(arity, group));
            }
        }
        for &arity in &self.choice_arities {
            let (name, arguments) = SELECTION_PREDICATES[arity - 1];
            rules.push(format!(
                "#external __ucit_chosen({arguments}) : {name}({arguments}). [true]"
            ));
            rules.push(format!("declared_{name}({arguments}) :- __ucit_chosen({arguments})."));
        }
        rules.extend(self.restrictions.iter().filter_map(format_restriction_rule));
        if self.declarations.contains_key(&1) {
            let can_block =
                self.restrictions.iter().any(|signature| signature.name != FORBIDDEN_TUPLE);
            let negated_block = if can_block { ", not blocked_test(T)" } else { "" };
            rules.push(format!("test(T) :- __ucit_offer(N, T){negated_block}."));
        }
        for &arity in self.testcases.keys() {
            let arguments = (1..=arity).map(|index| format!("A{index}")).join(", ");
            rules.push(format!("__ucit_testcase :- testcase({arguments})."));
        }
        let mut added = parse_statements(&rules.join("\n"), None)?;
        added.iter_mut().for_each(|statement| statement.restriction = None);
        program.statements.extend(added);
        if let Some(origin) = self.testcases.into_values().next() {
            program.statements.extend(parse_statements(":- not __ucit_testcase.", origin)?);
        }
        Ok(())
    }
}

/// The name and argument list of `test/1`, `option/2` and `option/3`, indexed by arity - 1.
const SELECTION_PREDICATES: [(&str, &str); 3] =
    [("test", "T"), ("option", "O, V"), ("option", "S, O, V")];

fn as_selection(part: &RuleElement) -> Option<&LiteralNode> {
    part.as_plain().filter(|literal| {
        literal.iter_atoms().next().is_some() && literal.iter_atoms().all(is_selection)
    })
}

fn get_argument_text<'a>(atom: AspAtom, context: &SourceContext<'a>) -> &'a str {
    match (atom.arguments.first(), atom.arguments.last()) {
        (Some(first), Some(last)) => context.get_text(&(first.range.start..last.range.end)),
        _ => "",
    }
}

/// Formats the declaration with each positive `option` or `test` literal replaced by its
/// `declared_` form, and each negated one removed.
fn format_unconditional_copy(
    head: &LiteralNode,
    body: &[RuleElement],
    context: &SourceContext,
) -> String {
    let parts = body.iter().filter_map(|part| match as_selection(part) {
        Some(selection) => (!selection.is_negated)
            .then(|| format!("declared_{}", context.get_text(&selection.range))),
        None => Some(context.get_text(&part.range).to_owned()),
    });
    let heads = head.iter_atoms().map(|atom| get_argument_text(atom, context));
    format!("__ucit_declared({}) :- {}.", heads.format("; "), parts.format("; "))
}

/// Returns the rules that make `declared_option` or `declared_test` hold in every answer set.
fn build_declaration_rules(arity: usize, group: &DeclarationGroup) -> Vec<String> {
    let (name, arguments) = SELECTION_PREDICATES[arity - 1];
    let (offer, declared) =
        (format!("__ucit_offer(N, {arguments})"), format!("__ucit_declared({arguments})"));
    let mut rules = vec![format!("declared_{name}({arguments}) :- {declared}.")];
    if group.conditional.is_empty() {
        rules.push(format!("{declared} :- {offer}."));
    } else {
        rules.push(format!("__ucit_conditional({}).", group.conditional.iter().format("; ")));
        rules.push(format!("{declared} :- {offer}, not __ucit_conditional(N)."));
    }
    if group.reads_others {
        // The condition of an external only affects grounding, so the atom is true for every value
        // that can be declared.
        rules.push(format!(
            "#external __ucit_possible({arguments}) : {offer}, not {declared}. [true]"
        ));
        rules.push(format!("declared_{name}({arguments}) :- __ucit_possible({arguments})."));
    }
    rules
}

/// Returns the rules that select exactly one value for each option that has a value available.
fn build_selection_rules(arity: usize, group: &DeclarationGroup) -> Vec<String> {
    let (column, visited) = if arity == 2 { ("O", "") } else { ("S, O", ", visited(S)") };
    let available = format!("__ucit_offer(N, {column}, V){visited}");
    let option = format!("option({column}, V)");
    let mut rules = vec![
        format!("{{ {option} }} :- {available}."),
        format!("__ucit_column({column}) :- __ucit_declared({column}, V)."),
        format!(":- 2 {{ {option} : declared_{option} }}, __ucit_column({column})."),
        format!("__ucit_offered({column}) :- {available}."),
        format!("__ucit_picked({column}) :- {option}."),
        format!(":- __ucit_offered({column}), not __ucit_picked({column})."),
    ];
    if group.reads_others {
        rules.push(format!("__ucit_column({column}) :- __ucit_possible({column}, V)."));
    }
    rules
}

fn format_restriction_rule(Signature { name, arity }: &Signature) -> Option<String> {
    let pairs = (1..=arity / 2).map(|index| format!("O{index}, V{index}")).collect_vec();
    let selected = pairs.iter().map(|pair| format!(", option({pair})")).join("");
    match name.as_str() {
        FORBIDDEN_TUPLE => Some(format!(":- {name}({}){selected}.", pairs.join(", "))),
        TEST_FORBIDDEN_TUPLE => {
            Some(format!("{BLOCKED_TEST}(T) :- {name}(T, {}){selected}.", pairs.join(", ")))
        }
        _ => None,
    }
}
