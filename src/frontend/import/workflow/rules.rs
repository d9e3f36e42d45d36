//! Translates a matrix into options and ASP constraints whose tests are exactly its jobs.
//!
//! Every key is an option, which is absent from the jobs that lack it. The atom `added` holds in a
//! job that `include` adds, and exempts it from the rules for combinations of the axes.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matrix::{ID_KEY, JobMatrix, MatrixEntry, STORED_VALUE_STEPS};
use crate::base::error::Result;
use crate::base::source::Span;
use crate::base::term::Term;
use crate::base::typed_value::{TypedValue, format_distinct_names};
use crate::frontend::expand::{ProgramBuilder, add_typed_values};
use crate::frontend::program::{MandatoryTest, SeedRow};

/// Adds the options and constraints of `matrix`.
pub fn add_matrix(builder: &mut ProgramBuilder, matrix: &JobMatrix) -> Result<()> {
    let (extensions, added_jobs) = matrix.partition_inclusions()?;
    matrix.count_steps(added_jobs.len() * matrix.keys.len() * STORED_VALUE_STEPS)?;
    let mut translator = MatrixTranslator {
        prefix: builder.create_fresh_name("matrix"),
        options: collect_options(matrix, &extensions, &added_jobs),
        has_added_jobs: !added_jobs.is_empty(),
        builder,
        matrix,
    };
    translator.declare_options()?;
    translator.add_jobs(&added_jobs)?;
    translator.add_exclusions()?;
    translator.add_extensions(&extensions)?;
    translator.restrict_tuples()
}

struct MatrixOption<'a> {
    name: Term,
    /// The term of each value, and the `include` entry that introduces it if it is not in an axis.
    values: IndexMap<&'a TypedValue, (Term, Option<&'a Span>)>,
    can_be_absent: bool,
}

/// Returns the option for each key index. The ids in a matrix that ucit wrote are not an option.
fn collect_options<'a>(
    matrix: &'a JobMatrix,
    extensions: &[&'a MatrixEntry],
    added_jobs: &[&'a MatrixEntry],
) -> IndexMap<usize, MatrixOption<'a>> {
    let list_axis_values = |values: &'a [TypedValue]| values.iter().map(|value| (value, None));
    let mut domains: Vec<IndexMap<_, _>> =
        matrix.keys.values().map(|key| list_axis_values(&key.axis_values).collect()).collect();
    for entry in extensions {
        for (key_index, value) in matrix.iter_extra_values(entry) {
            domains[key_index].entry(value).or_insert(Some(&entry.span));
        }
    }
    let mut job_counts = vec![0; domains.len()];
    for entry in added_jobs {
        for (key_index, value) in &entry.values {
            domains[*key_index].entry(value).or_insert(Some(&entry.span));
            job_counts[*key_index] += 1;
        }
    }
    let build_option = |(key_index, domain): (usize, IndexMap<&'a TypedValue, _>)| {
        let names = format_distinct_names(&domain.keys().copied().collect_vec());
        let values = domain.into_iter().zip(names);
        let option = MatrixOption {
            name: Term::from_text(matrix.get_key_name(key_index)),
            values: values
                .map(|((value, span), name)| (value, (Term::from_text(&name), span)))
                .collect(),
            can_be_absent: job_counts[key_index] < added_jobs.len()
                || (1..=key_index).contains(&matrix.axis_count),
        };
        (key_index, option)
    };
    let is_id =
        |key_index| key_index >= matrix.axis_count && matrix.get_key_name(key_index) == ID_KEY;
    domains
        .into_iter()
        .enumerate()
        .filter(|(key_index, _)| !is_id(*key_index))
        .map(build_option)
        .collect()
}

struct MatrixTranslator<'a> {
    builder: &'a mut ProgramBuilder,
    matrix: &'a JobMatrix,
    options: IndexMap<usize, MatrixOption<'a>>,
    /// The unique prefix of this matrix's predicate names.
    prefix: String,
    has_added_jobs: bool,
}

impl MatrixTranslator<'_> {
    fn declare_options(&mut self) -> Result<()> {
        let not_added = self.format_not_added();
        for (&key_index, MatrixOption { name, values, can_be_absent }) in &self.options {
            let span = &self.matrix.keys[key_index].span;
            let terms = values.values().map(|(term, _)| term).format("; ");
            // The double negation lets a test have any value of the option, or none.
            let body = if *can_be_absent {
                format!(" :- not not option({name}, _)")
            } else {
                String::new()
            };
            self.builder
                .add_asp(&format!("option({name}, ({terms})){body}."), span.clone().into())?;
            let typed_values =
                values.iter().map(|(&value, (term, _))| (term.clone(), value.clone()));
            add_typed_values(self.builder, name, typed_values, span.clone().into())?;
            if key_index >= self.matrix.axis_count {
                continue;
            }
            if *can_be_absent {
                let rule = format!(":- not option({name}, _){not_added}.");
                self.builder.add_asp(&rule, span.clone().into())?;
            }
            for (term, entry_span) in
                values.values().filter_map(|(term, span)| Some((term, (*span)?)))
            {
                let rule = format!(":- option({name}, {term}){not_added}.");
                self.builder.add_asp(&rule, entry_span.clone().into())?;
            }
        }
        Ok(())
    }

    /// Defines `added`, and requires each of `added_jobs` in every suite.
    fn add_jobs(&mut self, added_jobs: &[&MatrixEntry]) -> Result<()> {
        let mut seen_rules = FxHashSet::default();
        for entry in added_jobs {
            let values: FxHashMap<_, _> =
                entry.values.iter().map(|(key, value)| (key, value)).collect();
            let mut row = SeedRow { cells: Vec::new(), span: entry.span.clone() };
            let mut absent_options = Vec::new();
            for (key_index, option) in &self.options {
                match values.get(key_index) {
                    Some(value) => {
                        row.cells.push((option.name.clone(), option.values[*value].0.clone()))
                    }
                    None => absent_options.push(option.name.clone()),
                }
            }
            let present = row.cells.iter().map(|(name, value)| format!("option({name}, {value})"));
            let absent = absent_options.iter().map(|name| format!("not option({name}, _)"));
            let rule = format!("{}_added :- {}.", self.prefix, present.chain(absent).format(", "));
            if seen_rules.insert(rule.clone()) {
                self.add_rule(&rule, &entry.span)?;
                self.builder
                    .program
                    .hints
                    .mandatory_tests
                    .push(MandatoryTest { row, absent_options });
            }
        }
        if self.matrix.axis_count == 0 {
            self.add_rule(&format!(":- not {}_added.", self.prefix), &self.matrix.span)?;
        }
        Ok(())
    }

    fn add_exclusions(&mut self) -> Result<()> {
        for entry in &self.matrix.exclusions {
            // GitHub accepts an entry with a value that its axis does not have.
            if entry.conditions.iter().all(|condition| condition.matches.contains(&true)) {
                let body = self.format_match(entry)?;
                self.add_rule(&format!(":- {body}."), &entry.span)?;
            }
        }
        Ok(())
    }

    /// Gives each key that is not an axis the value of the last matching entry of `extensions`, and
    /// makes it absent if none matches.
    fn add_extensions(&mut self, extensions: &[&MatrixEntry]) -> Result<()> {
        let (prefix, not_added) = (self.prefix.clone(), self.format_not_added());
        // For each key index, the atom that holds if one of the entries so far sets the key.
        let mut set_atoms = FxHashMap::<usize, String>::default();
        for (entry_index, entry) in extensions.iter().enumerate().rev() {
            let match_atom = format!("{prefix}_match({entry_index})");
            let mut rules = vec![format!("{match_atom} :- {}.", self.format_match(entry)?)];
            for (key_index, value) in self.matrix.iter_extra_values(entry) {
                let Some(MatrixOption { name, values, .. }) = self.options.get(&key_index) else {
                    continue;
                };
                let set_atom = format!("{prefix}_set({entry_index}, {name})");
                let mut body = format!("{match_atom}, not option({name}, {})", values[value].0);
                rules.push(format!("{set_atom} :- {match_atom}."));
                if let Some(later_atom) = set_atoms.insert(key_index, set_atom.clone()) {
                    rules.push(format!("{set_atom} :- {later_atom}."));
                    body += &format!(", not {later_atom}");
                }
                rules.push(format!(":- {body}."));
            }
            self.add_rule(&rules.join("\n"), &entry.span)?;
        }
        let is_extra = |key_index| (1..=key_index).contains(&self.matrix.axis_count);
        for (&key_index, option) in
            self.options.iter().filter(|(key_index, _)| is_extra(**key_index))
        {
            let not_set =
                set_atoms.get(&key_index).map(|atom| format!(", not {atom}")).unwrap_or_default();
            let rule = format!(":- option({}, _){not_set}{not_added}.", option.name);
            self.builder.add_asp(&rule, self.matrix.keys[key_index].span.clone().into())?;
        }
        Ok(())
    }

    /// Excludes the keys that are not axes from all tuples, and the added jobs from the default
    /// criterion. If the axes give no job, the tuples are those of the added jobs.
    fn restrict_tuples(&mut self) -> Result<()> {
        if !self.matrix.has_combination(&[])? {
            return Ok(());
        }
        let (prefix, annotations) = (&self.prefix, &mut self.builder.annotations);
        let extra_options = self.options.values().skip(self.matrix.axis_count);
        annotations.excluded_options.extend(extra_options.map(|option| option.name.clone()));
        if !self.has_added_jobs {
            return Ok(());
        }
        let member = annotations.get_default_member();
        let mut rules = vec![
            format!("#defined {prefix}_ignored/2."),
            format!(
                "{prefix}_member(O, V) :- {member}(O, V), not {prefix}_ignored(O, V), not {prefix}_added."
            ),
        ];
        annotations.default_member = Some(format!("{prefix}_member"));
        for MatrixOption { name, values, .. } in self.options.values().take(self.matrix.axis_count)
        {
            let added_values = values.values().filter(|(_, entry_span)| entry_span.is_some());
            rules
                .extend(added_values.map(|(term, _)| format!("{prefix}_ignored({name}, {term}).")));
        }
        self.add_rule(&rules.join("\n"), &self.matrix.span)
    }

    /// Returns a rule body that holds in the combinations that `entry` matches.
    fn format_match(&mut self, entry: &MatrixEntry) -> Result<String> {
        let mut literals = Vec::new();
        for condition in &entry.conditions {
            let option = &self.options[&condition.axis_index];
            let axis_values = self.matrix.keys[condition.axis_index].axis_values.iter();
            let matching = axis_values.zip(&condition.matches).filter(|(_, is_match)| **is_match);
            let terms = matching.map(|(value, _)| &option.values[value].0).unique().collect_vec();
            let mut literal = format!("option({}, ({}))", option.name, terms.iter().format("; "));
            // Several pools in one body would be ground as their product.
            if terms.len() > 1 {
                let atom = self.builder.create_fresh_name("matrix_condition");
                self.add_rule(&format!("{atom} :- {literal}."), &entry.span)?;
                literal = atom;
            }
            literals.push(literal);
        }
        let body = if literals.is_empty() { "#true".to_owned() } else { literals.join(", ") };
        Ok(body + &self.format_not_added())
    }

    /// Returns the text that restricts a rule body to the jobs that `include` does not add.
    fn format_not_added(&self) -> String {
        if self.has_added_jobs { format!(", not {}_added", self.prefix) } else { String::new() }
    }

    fn add_rule(&mut self, asp: &str, span: &Span) -> Result<()> {
        self.builder.add_asp(asp, span.clone().into())
    }
}
