//! Builds a program from statements, for models and for imported files.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::constants::{ConstantValues, evaluate_term};
use super::criteria::CriteriaBuilder;
use super::lints;
use super::masking::{MaskingWriter, exclude_options};
use super::name_references::NameReferences;
use super::names::RESERVED_PREFIX;
use super::option_annotations::{OptionAnnotations, SubModel, build_closed_option_error};
use super::ownership::PredicateOwnership;
use super::plain::{
    GENERATED_SOURCE_NAME, convert_statement, get_signature, parse_plain_asp, parse_statements,
};
use super::source_context::SourceContext;
use super::vocabulary::VocabularyRewriter;
use crate::base::circuit::Circuit;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::term::Term;
use crate::frontend::expr::{Expr, ExprLowering, is_dotted_number};
use crate::frontend::program::{Origin, Program, ProgramStatement, Signature, TupleProduct};
use crate::frontend::syntax::{self, StatementKind};
use crate::grounding::asp::Grounding;
use crate::grounding::ground::{DeclaredOptions, ground_program_unchecked};

/// Converts files that refer to each other into statements.
type FileGroupReader = fn(&[Arc<Source>]) -> Result<Vec<ProgramStatement>>;

#[derive(Default)]
pub struct ProgramBuilder {
    pub program: Program,
    /// The lowering that all expressions of the program share, so that common subexpressions are
    /// lowered once.
    pub lowering: ExprLowering,
    pub annotations: OptionAnnotations,
    pub(super) constants: ConstantValues,
    pub(super) criteria: CriteriaBuilder,
    pub(super) ownership: PredicateOwnership,
    vocabulary: VocabularyRewriter,
    references: NameReferences,
    strength: Option<usize>,
    is_strength_used: bool,
    fresh_name_count: usize,
    seen_keys: FxHashSet<String>,
    deferred_files: Option<(FileGroupReader, Vec<Arc<Source>>)>,
}

impl ProgramBuilder {
    /// Creates an empty builder. `strength` is the value of the `-t` option.
    pub fn new(strength: Option<usize>) -> Self {
        Self { strength, ..Self::default() }
    }

    /// Declares `option` with `values`. The columns of a suite follow the order of these calls.
    pub fn declare_option(&mut self, option: &Term, values: &[Term], origin: Origin) -> Result<()> {
        if values.is_empty() {
            let error = Error::new(format!("the option `{}` has no value", option.text()));
            return Err(origin.locate_error(error, "declared here"));
        }
        self.add_asp(&format!("option({option}, ({})).", values.iter().format("; ")), origin)
    }

    /// Like [`Self::declare_option`], for an option to which no other declaration may add a value.
    pub fn declare_closed_option(
        &mut self,
        option: &Term,
        values: &[Term],
        origin: Origin,
    ) -> Result<()> {
        let value_set: IndexSet<Term> = values.iter().cloned().collect();
        let Some((earlier_values, earlier)) = self.annotations.closed_options.get(option) else {
            self.annotations.closed_options.insert(option.clone(), (value_set, origin.clone()));
            return self.declare_option(option, values, origin);
        };
        match (
            value_set.difference(earlier_values).next(),
            earlier_values.difference(&value_set).next(),
        ) {
            (Some(value), _) => {
                Err(build_closed_option_error(option, value, Some(&origin), earlier))
            }
            (_, Some(value)) => {
                Err(build_closed_option_error(option, value, Some(earlier), &origin))
            }
            (None, None) => Ok(()),
        }
    }

    /// Adds the statements in `asp`, which may use the model vocabulary and reserved names, but no
    /// directive.
    pub fn add_asp(&mut self, asp: &str, origin: Origin) -> Result<()> {
        let source = Source::new(GENERATED_SOURCE_NAME, asp);
        let context = SourceContext::Internal(&source, Some(&origin));
        parse_plain_asp(&context)?
            .iter()
            .try_for_each(|statement| self.add_statement(statement, &context))
    }

    /// Adds the rules for `expr`, and returns an atom that holds when it does.
    pub fn add_expression(&mut self, expr: Expr, origin: &Origin) -> Result<String> {
        let atom = self.lowering.lower_expr(&expr)?;
        let rules = self.lowering.take_rules().join("\n");
        self.add_asp(&rules, origin.clone())?;
        self.program.expressions.push(expr);
        Ok(atom)
    }

    /// Adds a criterion over every combination of the values of `strength` options, from `options`
    /// or else from all.
    pub fn add_tuple_criterion(
        &mut self,
        options: Option<&[Term]>,
        strength: Option<usize>,
        origin: Option<Origin>,
    ) -> Result<()> {
        let mut member = "option".to_owned();
        if let Some(options) = options {
            member = self.create_fresh_name("member");
            let rule =
                format!("{member}(O, V) :- O = ({}), option(O, V).", options.iter().format("; "));
            self.program.statements.extend(parse_statements(&rule, origin.clone())?);
        }
        self.add_member_criterion(member, strength, origin)
    }

    /// Like [`Self::add_tuple_criterion`], over the values for which `member(Option, Value)` holds.
    fn add_member_criterion(
        &mut self,
        member: String,
        strength: Option<usize>,
        origin: Option<Origin>,
    ) -> Result<()> {
        let strength = strength.unwrap_or_else(|| self.use_default_strength());
        self.criteria.register_product(
            "t_tuple",
            "t_tuple",
            TupleProduct { member, strength, lead: None },
            origin,
        )
    }

    /// Returns the strength for a criterion that sets none, and records that `-t` is used.
    pub fn use_default_strength(&mut self) -> usize {
        self.is_strength_used = true;
        self.strength.unwrap_or(2)
    }

    /// Returns a unique predicate name. `hint` must consist of letters, digits and underscores.
    pub fn create_fresh_name(&mut self, hint: &str) -> String {
        self.fresh_name_count += 1;
        format!("{RESERVED_PREFIX}{hint}_{}", self.fresh_name_count)
    }

    /// Returns true on the first call with `key`, and false afterwards.
    pub fn is_first_use(&mut self, key: String) -> bool {
        self.seen_keys.insert(key)
    }

    /// Adds `source` to the files that `reader` receives together, after the last directive.
    pub fn defer_file(&mut self, source: &Arc<Source>, reader: FileGroupReader) {
        self.deferred_files.get_or_insert((reader, Vec::new())).1.push(Arc::clone(source));
    }

    /// Adds the vocabulary rules and the default criterion, and returns the program.
    pub fn finish(mut self) -> Result<Program> {
        if let Some((reader, sources)) = self.deferred_files.take() {
            self.program.statements.extend(reader(&sources)?);
        }
        self.ownership.check_conflicts()?;
        if self.criteria.is_empty() && self.program.criteria.is_empty() {
            let strength = self.annotations.default_strength.filter(|_| self.strength.is_none());
            let member = self.annotations.get_default_member().to_owned();
            self.add_member_criterion(member, strength, None)?;
        }
        self.resolve_annotations()?;
        let Self { mut program, strength, .. } = self;
        if !self.is_strength_used {
            reject_unused_strength(strength)?;
        }
        self.vocabulary.finish(&mut program)?;
        self.criteria.finish(&mut program)?;
        self.annotations.add_requirements(&mut program)?;
        self.references.finish(&mut program)?;
        Ok(program)
    }

    /// Adds the rules and criteria that depend on all declarations of the model.
    fn resolve_annotations(&mut self) -> Result<()> {
        for SubModel { options, strength, origin } in
            std::mem::take(&mut self.annotations.sub_models)
        {
            self.add_tuple_criterion(Some(&options), strength, Some(origin))?;
        }
        exclude_options(&self.annotations.excluded_options, &mut self.criteria, &mut self.program)?;
        let has_dotted_ordering = self.may_order_dotted_numbers();
        if !has_dotted_ordering && !self.annotations.needs_declarations(&self.program) {
            return Ok(());
        }
        let grounding = self.ground_declarations(has_dotted_ordering)?;
        let mut options = DeclaredOptions::collect(&grounding);
        for (rule, origin) in self.annotations.declare_invalid_values(&mut options)? {
            self.add_asp(&rule, origin)?;
        }
        let Self { program, annotations, criteria, lowering, .. } = self;
        annotations.check_closed_options(&options, program)?;
        annotations.check_aliases(&options, program)?;
        let invalid_values = &annotations.invalid_values;
        for (option, values) in invalid_values {
            program
                .invalid_values
                .extend(values.keys().map(|value| (option.clone(), value.clone())));
        }
        if has_dotted_ordering {
            let domains = options.to_domains(program, &grounding, &mut Circuit::default());
            let rules = lowering.lower_dotted_orderings(&domains)?;
            program.statements.extend(parse_statements(&rules, None)?);
        }
        if invalid_values.is_empty() {
            return Ok(());
        }
        MaskingWriter { invalid_values, options: &options, grounding: &grounding, program }
            .apply_masking(criteria)
    }

    /// Returns false if no ordering comparison can have a dotted operand. ASP cannot compute
    /// strings, so every dotted value is quoted in some statement.
    fn may_order_dotted_numbers(&self) -> bool {
        let has_dotted_string =
            |statement: &ProgramStatement| statement.text.split('"').any(is_dotted_number);
        let mut expressions = self.lowering.iter_ordering_expressions().peekable();
        expressions.peek().is_some()
            && (expressions.any(Expr::has_dotted_literal)
                || self.program.statements.iter().any(has_dotted_string))
    }

    /// Grounds the statements so far without their constraints, to find the options' values.
    fn ground_declarations(&self, has_dotted_ordering: bool) -> Result<Grounding> {
        let mut program =
            Program { statements: self.program.statements.clone(), ..Program::default() };
        self.vocabulary.clone().finish(&mut program)?;
        program.statements.retain(|statement| statement.restriction.is_none());
        if has_dotted_ordering {
            // The rules for these comparisons do not exist yet, and a declaration may read them.
            let choices = self.lowering.format_ordering_choices();
            program.statements.extend(parse_statements(&choices, None)?);
        }
        ground_program_unchecked(&program)
    }

    pub(super) fn add_statement(
        &mut self,
        parsed: &syntax::AspStatement,
        context: &SourceContext,
    ) -> Result<()> {
        if let StatementKind::Const(name, value) = &parsed.kind {
            let value = evaluate_term(value, &self.constants);
            self.constants.entry(name.clone()).or_insert(value);
        }
        let mut statement = convert_statement(parsed, context);
        if !matches!(context, SourceContext::Internal(..)) {
            lints::lint_statement(parsed, context, &self.constants)?;
            super::ranges::check_fact_size(parsed, context, &self.constants)?;
            super::recursion::check_recursion(parsed, context)?;
            self.references.record_statement(parsed, context, &self.constants);
        }
        self.ownership.record_statement(parsed, context);
        let auxiliary_rules = self.vocabulary.rewrite_declaration(
            parsed,
            context,
            &mut statement,
            &mut self.program,
        )?;
        self.criteria.record_statement(
            parsed,
            context,
            self.program.statements.len(),
            &self.constants,
        );
        self.program.statements.push(statement);
        self.program.statements.extend(auxiliary_rules);
        for predicate in
            parsed.iter_defined_atoms().filter(|_| parsed.is_disjunctive()).map(get_signature)
        {
            if self.is_first_use(format!("grounder workaround {predicate}")) {
                self.program.statements.push(build_grounder_workaround(predicate));
            }
        }
        Ok(())
    }
}

/// Returns a rule for `predicate` that has no ground instance. It works around a clingo bug: in a
/// recursive component, the grounder marks a predicate's atoms as seen only after a rule for it has
/// run, and a disjunction with conditions or pools may never run, so other rules lose instances.
fn build_grounder_workaround(predicate: Signature) -> ProgramStatement {
    let variables = (0..predicate.arity).map(|index| format!("X{index}"));
    let atom = format!("{}({})", predicate.name, variables.format(", "));
    let text = format!("#defined __ucit_none/0. {atom} :- {atom}, __ucit_none.");
    ProgramStatement { text, defines: vec![predicate], ..ProgramStatement::default() }
}

/// Fails if `strength` is set. Called for a model in which nothing uses `-t`.
pub(super) fn reject_unused_strength(strength: Option<usize>) -> Result<()> {
    match strength {
        None => Ok(()),
        Some(strength) => Err(Error::new(format!("nothing in this model uses `-t {strength}`"))
            .help("its criteria set their own strength; remove `-t`, or the `t` of a directive")),
    }
}
