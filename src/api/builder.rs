//! Builds a model of options and constraints from values, without model text.

use std::fmt::Display;

use itertools::Itertools;

use crate::api::model::{Expansion, Model, Options};
use crate::base::budget::run_api_call;
use crate::base::call_context::check_interrupt;
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result, require_positive};
use crate::base::file;
use crate::base::limits::IMPORTED_VALUES;
use crate::base::source::{Source, Span};
use crate::base::term::Term;
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::expr::{self, Expr, OptionDomains};
use crate::frontend::import::{ImportedValue, ParameterGroup, ParameterModel};
use crate::frontend::program::SeedRow;

/// The maximum number of value combinations on which one predicate is evaluated.
const MAX_PREDICATE_ROWS: usize = 1_000_000;

/// Builds a [`Model`] of options and constraints in code. The criterion is t-wise coverage.
///
/// Names and values are arbitrary strings, and need no quoting. Declare an option before any call
/// that refers to it. Diagnostics refer to the N-th call as `<declaration N>`.
///
/// ```
/// use ucit::{ModelBuilder, Monitor, Settings};
///
/// let mut builder = ModelBuilder::new();
/// builder.add_option("os", ["linux", "mac", "Windows 11"])?;
/// builder.add_option("browser", ["firefox", "safari"])?;
/// builder.add_option("workers", 1..=4)?;
/// builder.add_constraint("browser = safari -> os = mac")?;
/// builder.forbid_values([("os", "mac"), ("workers", "4")])?;
/// builder.add_predicate(&["os", "workers"], |row| !row[0].starts_with("Windows") || row[1] == "1")?;
///
/// let suite = builder.build()?.construct(&Settings::default(), &Monitor::default())?;
/// assert!(suite.coverage().is_complete());
/// # Ok::<(), ucit::Error>(())
/// ```
#[derive(Default)]
pub struct ModelBuilder {
    parameters: ParameterModel,
    expressions: Vec<(Expr, Span)>,
    strength: Option<usize>,
    declaration_count: usize,
}

impl ModelBuilder {
    /// Returns a builder with no options, and strength 2.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of options whose value combinations are covered.
    pub fn set_strength(&mut self, strength: usize) -> Result<&mut Self> {
        require_positive("`strength`", Some(strength))?;
        self.strength = Some(strength);
        Ok(self)
    }

    /// Declares an option. Columns follow the order of these calls. A value that prints as a 32-bit
    /// integer is a number in expressions.
    pub fn add_option(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = impl Display>,
    ) -> Result<&mut Self> {
        let values = values.into_iter().take(IMPORTED_VALUES.get().saturating_add(1));
        let values = values.map(|value| value.to_string()).collect_vec();
        if values.len() > IMPORTED_VALUES.get() {
            let message =
                format!("the option `{name}` has more values than the limit of {IMPORTED_VALUES}");
            return Err(IMPORTED_VALUES.build_error(message));
        }
        let span = self.record_declaration(format!("option {name}: {}", values.join(", ")))?;
        if values.is_empty() {
            return Err(
                Error::new(format!("the option `{name}` has no value")).with_label(&span, "here")
            );
        }
        self.parameters.declare_parameter(
            name,
            values.iter().map(|text| ImportedValue::new(text)).collect(),
            span,
        )?;
        Ok(self)
    }

    /// Allows only the tests that satisfy `expression`, in the language of `configs.constraint`.
    /// Its names are resolved by [`Self::build`].
    pub fn add_constraint(&mut self, expression: &str) -> Result<&mut Self> {
        let span = self.record_declaration(expression.to_owned())?;
        self.expressions.push((run_api_call(|| expr::parse_expr(span.text(), &span))?, span));
        Ok(self)
    }

    /// Forbids the tests that contain all of these `(option, value)` pairs.
    pub fn forbid_values<'a>(
        &mut self,
        assignment: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<&mut Self> {
        let (indices, span) = self.resolve_assignment("forbid", assignment)?;
        let clause = self.build_exclusion_clause(indices);
        self.parameters.add_constraint(clause, span);
        Ok(self)
    }

    /// Allows only the tests for which `predicate` returns true. It is called now, once for each
    /// combination of the values of `options`, in that order. More than 1,000,000 is an error.
    pub fn add_predicate(
        &mut self,
        options: &[&str],
        mut predicate: impl FnMut(&[&str]) -> bool,
    ) -> Result<&mut Self> {
        let span = self.record_declaration(format!("predicate over {}", options.join(", ")))?;
        let option_indices = self.resolve_options(options.iter().copied(), &span)?;
        let list_values = |&option: &usize| {
            self.parameters
                .get_parameter(option)
                .values
                .iter()
                .map(|value| value.term.text())
                .collect_vec()
        };
        let domains = option_indices.iter().map(list_values).collect_vec();
        if domains.iter().map(Vec::len).fold(1, usize::saturating_mul) > MAX_PREDICATE_ROWS {
            let message = format!(
                "the options of this predicate have more than {MAX_PREDICATE_ROWS} value combinations"
            );
            return Err(Error::new(message)
                .with_label(&span, "here")
                .help("split the predicate, or write it as an expression"));
        }
        let mut clauses = Vec::new();
        for row in domains.iter().map(|domain| 0..domain.len()).multi_cartesian_product() {
            check_interrupt();
            let values = domains.iter().zip(&row).map(|(domain, &value)| domain[value].as_str());
            if !predicate(&values.collect_vec()) {
                clauses.push(self.build_exclusion_clause(option_indices.iter().copied().zip(row)));
            }
        }
        let conjunction = self.parameters.circuit.add_and(clauses);
        self.parameters.add_constraint(conjunction, span);
        Ok(self)
    }

    /// Additionally covers every value combination of `strength` of the given `options`.
    pub fn add_subset(&mut self, options: &[&str], strength: usize) -> Result<&mut Self> {
        require_positive("`strength`", Some(strength))?;
        let span =
            self.record_declaration(format!("strength {strength}: {}", options.join(", ")))?;
        let parameter_indices = self.resolve_options(options.iter().copied(), &span)?;
        self.parameters.groups.push(ParameterGroup {
            parameter_indices,
            strength: Some(strength),
            span,
        });
        Ok(self)
    }

    /// Starts every suite with a test that contains these `(option, value)` pairs. Construction
    /// chooses the other values, and returns an error if no valid test matches.
    pub fn require_test<'a>(
        &mut self,
        assignment: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<&mut Self> {
        let (indices, span) = self.resolve_assignment("require", assignment)?;
        let cells = indices.into_iter().map(|(option, value)| {
            let parameter = self.parameters.get_parameter(option);
            (parameter.name.clone(), parameter.values[value].term.clone())
        });
        let row = SeedRow { cells: cells.collect(), span };
        self.parameters.hints.seed_rows.push(row);
        Ok(self)
    }

    /// Returns the model before grounding, for [`Expansion::into_asp`] or [`Expansion::explain`].
    pub fn into_expansion(mut self) -> Result<Expansion> {
        run_api_call(|| {
            let options = (0..self.parameters.count_parameters()).map(|index| {
                let parameter = self.parameters.get_parameter(index);
                let values = parameter.values.iter().map(|value| value.term.clone());
                (
                    vec![parameter.name.clone()],
                    values.zip(parameter.wires.iter().copied()).collect(),
                )
            });
            // Unlike in an imported file, an integer that is not a declared value is an error.
            let domains = OptionDomains { options: options.collect(), ..OptionDomains::default() };
            for (expression, span) in self.expressions {
                let wire = domains.translate_expr(&expression, &mut self.parameters.circuit)?;
                self.parameters.add_constraint(wire, span);
            }
            let mut builder = ProgramBuilder::new(self.strength);
            self.parameters.add_to(&mut builder, &Source::new("the model", ""))?;
            let program = builder.finish()?;
            Ok(Expansion::new(program, &Options::default()))
        })
    }

    /// Grounds the model. Returns an error if it has no valid test or no testable entity.
    pub fn build(self) -> Result<Model> {
        self.into_expansion()?.into_model()
    }

    /// Returns a span over `text`, which diagnostics show in place of a source line.
    fn record_declaration(&mut self, text: String) -> Result<Span> {
        self.declaration_count += 1;
        let source = Source::new(format!("<declaration {}>", self.declaration_count), text);
        file::reject_nul(&source)?;
        Ok(source.create_span(0..source.text.len()))
    }

    /// Returns the index of each option in `names`, which must be non-empty and distinct.
    fn resolve_options<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
        span: &Span,
    ) -> Result<Vec<usize>> {
        if names.clone().next().is_none() {
            return Err(Error::new("expected at least one option").with_label(span, "here"));
        } else if let Some(name) = names.clone().duplicates().next() {
            return Err(
                Error::new(format!("the option `{name}` is listed twice")).with_label(span, "here")
            );
        }
        let find_option = |name| {
            self.parameters.find_parameter_index(name).ok_or_else(|| {
                let indices = 0..self.parameters.count_parameters();
                let declared =
                    indices.map(|index| self.parameters.get_parameter(index).name.text());
                Error::new(format!("unknown option `{name}`"))
                    .with_label(span, "here")
                    .with_suggestion(name, declared)
            })
        };
        names.map(find_option).collect()
    }

    /// Records a declaration, and returns the option index and value index of each pair.
    fn resolve_assignment<'a>(
        &mut self,
        keyword: &str,
        assignment: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<(Vec<(usize, usize)>, Span)> {
        let pairs = assignment.into_iter().collect_vec();
        let text = pairs.iter().map(|(name, value)| format!("{name}={value}")).join(", ");
        let span = self.record_declaration(format!("{keyword} {text}"))?;
        let option_indices = self.resolve_options(pairs.iter().map(|&(name, _)| name), &span)?;
        let indices = option_indices.into_iter().zip(pairs).map(|(option, (name, text))| {
            let (values, term) =
                (&self.parameters.get_parameter(option).values, Term::from_text(text));
            let value = values.iter().position(|value| value.term == term).ok_or_else(|| {
                Error::new(format!("`{text}` is not a value of `{name}`"))
                    .with_label(&span, "here")
                    .with_suggestion(text, values.iter().map(|value| value.term.text()))
            })?;
            Ok((option, value))
        });
        Ok((indices.collect::<Result<_>>()?, span))
    }

    /// Returns a wire that is false exactly when each option index has its value index.
    fn build_exclusion_clause(&mut self, indices: impl IntoIterator<Item = (usize, usize)>) -> Lit {
        let literals = indices
            .into_iter()
            .map(|(option, value)| !self.parameters.get_parameter(option).wires[value]);
        let literals = literals.collect_vec();
        self.parameters.circuit.add_or(literals)
    }
}
