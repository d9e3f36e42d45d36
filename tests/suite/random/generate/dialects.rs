//! Formats a table model in ucit's language or in another tool's format.

use fastrand::Rng;
use itertools::Itertools;

use super::formulas;
use super::table_model::{
    Assignment, ComparisonOperand, Dialect, TableColumn, TableCondition, TableModel, TableNames,
    ValueType,
};
use crate::random::case::{ModelInput, format_term};
use crate::random::sampling::SamplingExt;

/// Returns the files of the model, and the command-line input that refers to them.
pub fn format_model(
    table: &TableModel,
    names: &TableNames,
    dialect: Dialect,
    style_rng: &mut Rng,
) -> (Vec<(&'static str, String)>, ModelInput) {
    let mut formatter = TableFormatter { table, names, dialect, style_rng };
    let files = match dialect {
        Dialect::Ucit => vec![("m.ucit", formatter.format_ucit())],
        Dialect::Pict => vec![("m.pict", formatter.format_pict())],
        Dialect::Acts => vec![("m.acts", formatter.format_acts())],
        Dialect::Ctwedge => vec![("m.ctw", formatter.format_ctwedge())],
        Dialect::Casa => formatter.format_casa(),
        Dialect::Dimacs => vec![("m.cnf", formatter.format_dimacs())],
    };
    let needs_strength = !matches!(dialect, Dialect::Ucit | Dialect::Casa);
    let input = ModelInput::File(files[0].0, needs_strength.then_some(table.strength));
    (files, input)
}

struct TableFormatter<'a> {
    table: &'a TableModel,
    names: &'a TableNames,
    dialect: Dialect,
    style_rng: &'a mut Rng,
}

impl TableFormatter<'_> {
    fn format_ucit(&mut self) -> String {
        let Self { table, names, .. } = *self;
        let mut lines = Vec::new();
        for ((column, option), values) in
            table.columns.iter().zip(&names.options).zip(&names.values)
        {
            let body = column
                .parent
                .map(|assignment| format!(" :- option({})", self.format_assignments([assignment])));
            let values = self.style_rng.permute(values).into_iter().map(|value| format_term(value));
            let (option, values) = (format_term(option), values.collect_vec());
            lines.push(match body {
                None if !names.has_special_names && self.style_rng.bool() => {
                    format!("## configs.options $<{option}: [{}]>$ ##", values.join(", "))
                }
                _ => format!(
                    "option({option}, ({})){}.",
                    values.join("; "),
                    body.unwrap_or_default()
                ),
            });
        }
        for clause in &table.clauses {
            let literals = clause.iter().map(|&(assignment, expected)| {
                format!(
                    "{}option({})",
                    if expected { "not " } else { "" },
                    self.format_assignments([assignment])
                )
            });
            lines.push(match clause.iter().any(|literal| literal.1) {
                true => format!(":- {}.", literals.format(", ")),
                false => format!(
                    "minimal_forbidden_tuple({}).",
                    self.format_assignments(clause.iter().map(|literal| literal.0))
                ),
            });
        }
        for rule in &table.rules {
            let text = rule.format_text(self.style_rng.choose(&formulas::UCIT), &mut |leaf| {
                self.format_condition(leaf)
            });
            lines.push(format!("## configs.constraint $<'{text}'>$ ##"));
        }
        for (case, picks) in names.cases.iter().map(|case| format_term(case)).zip(&table.cases) {
            lines.push(format!("test({case})."));
            if !picks.is_empty() {
                let pairs = self.format_assignments(picks.iter().copied());
                lines.push(format!("test_specific_minimal_forbidden_tuple({case}, {pairs})."));
            }
        }
        lines.extend(self.format_criteria());
        self.style_rng.permute(lines).join("\n")
    }

    fn format_criteria(&mut self) -> Vec<String> {
        let TableModel { cases, groups, strength: t, .. } = self.table;
        let name = if cases.is_empty() { "t_tuple" } else { "test_tuple" };
        // A user-defined `entity` rule generates no short tuples.
        let is_conditional = self.table.columns.iter().any(|column| column.parent.is_some());
        if groups.is_empty() && self.style_rng.is_one_in(4) && !is_conditional {
            let (case, runs) = if cases.is_empty() { ("", "") } else { ("T, ", "test(T), ") };
            let arguments = (0..*t).map(|index| format!("O{index}, V{index}")).collect_vec();
            let option_atoms = arguments.iter().map(|pair| format!("option({pair})"));
            let body = option_atoms
                .chain((1..*t).map(|index| format!("O{} < O{index}", index - 1)))
                .join(", ");
            return vec![format!(
                "entity({name}, {case}{}) :- {runs}{body}.",
                arguments.join(", ")
            )];
        }
        let group = |(members, t): &(Vec<usize>, usize)| {
            let options =
                members.iter().map(|&index| format_term(&self.names.options[index])).join(", ");
            format!("## configs.{name} $<t: {t}, options: [{options}]>$ ##")
        };
        groups.iter().map(group).chain([format!("## configs.{name} $<t: {t}>$ ##")]).collect()
    }

    fn format_pict(&mut self) -> String {
        let Self { table, names, .. } = *self;
        let mut lines = Vec::new();
        for (option, values) in names.options.iter().zip(&names.values) {
            let add_weight =
                |value: &String| value.clone() + self.style_rng.choose(&["", "", "", "", " (3)"]);
            lines.push(format!("{option}: {}", values.iter().map(add_weight).join(", ")));
        }
        lines = self.style_rng.permute(lines);
        let groups = table.groups.iter();
        lines.extend(
            groups.map(|(members, t)| format!("{{ {} }} @ {t}", self.format_options(members))),
        );
        lines.extend(self.format_constraints().into_iter().map(|text| text + ";"));
        lines.join("\n")
    }

    fn format_acts(&mut self) -> String {
        let parameters = self.format_declarations(|column, option, values| {
            let value_type = match column.value_type {
                ValueType::Boolean => "boolean",
                ValueType::Integer(_) => "int",
                ValueType::Symbol => "enum",
            };
            let (valid, invalid) =
                values.split_at(column.value_count - usize::from(column.has_invalid_value));
            let invalid = invalid.iter().map(|value| format!(" ; {value}")).join("");
            format!("{option} ({value_type}) : {}{invalid}", valid.join(", "))
        });
        let groups = self.table.groups.iter().zip(1..);
        let relations = groups.map(|((members, t), number)| {
            format!("R{number} : ({}, {t})", self.format_options(members))
        });
        let (relations, constraints) =
            (relations.collect_vec().join("\n"), self.format_constraints().join("\n"));
        format!("[Parameter]\n{parameters}\n[Relation]\n{relations}\n[Constraint]\n{constraints}")
    }

    fn format_ctwedge(&mut self) -> String {
        let parameters =
            self.format_declarations(|column, option, values| match column.value_type {
                ValueType::Boolean => format!("{option} : Boolean"),
                ValueType::Integer(step) => {
                    format!("{option} : [0 .. {}] step {step}", values[column.value_count - 1])
                }
                ValueType::Symbol => format!("{option} : {{ {} }}", values.join(", ")),
            });
        let constraints =
            self.format_constraints().iter().map(|text| format!("# {text} #")).join("\n");
        format!("Model M\nParameters:\n{parameters}\nConstraints:\n{constraints}")
    }

    fn format_casa(&mut self) -> Vec<(&'static str, String)> {
        let TableModel { columns, clauses, strength, .. } = self.table;
        let levels = columns.iter().map(|column| column.value_count).collect_vec();
        let literal = |&((column, value), expected): &(Assignment, bool)| {
            let symbol = levels[..column].iter().sum::<usize>() + value;
            format!("{} {symbol}", if expected { '+' } else { '-' })
        };
        let clauses = self.style_rng.permute(clauses);
        let texts = clauses.iter().map(|literals| {
            format!("{}\n{}\n", literals.len(), literals.iter().map(literal).join(" "))
        });
        vec![
            ("m.model", format!("{strength}\n{}\n{}\n", levels.len(), levels.iter().join(" "))),
            ("m.constraints", format!("{}\n{}", clauses.len(), texts.format(""))),
        ]
    }

    fn format_dimacs(&mut self) -> String {
        let TableModel { columns, clauses, .. } = self.table;
        let names =
            self.names.options.iter().zip(1..).map(|(name, number)| format!("c {number} {name}\n"));
        let literal = |&((column, value), expected): &(Assignment, bool)| {
            format!("{}{} ", if (value == 0) == expected { "" } else { "-" }, column + 1)
        };
        let texts = self.style_rng.permute(clauses).into_iter();
        let texts = texts.map(|clause| clause.iter().map(literal).join("") + "0\n").join("");
        format!("{}p cnf {} {}\n{texts}", names.format(""), columns.len(), clauses.len())
    }

    fn format_declarations(
        &mut self,
        line: impl Fn(&TableColumn, &str, &[String]) -> String,
    ) -> String {
        let Self { table, names, .. } = *self;
        let order = self.style_rng.permute(0..table.columns.len()).into_iter();
        order
            .map(|index| line(&table.columns[index], &names.options[index], &names.values[index]))
            .join("\n")
    }

    fn format_constraints(&mut self) -> Vec<String> {
        let syntax = self.dialect.get_syntax().unwrap();
        let mut texts = Vec::new();
        for clause in &self.table.clauses {
            let format_literal = |&(assignment, expected): &(Assignment, bool)| {
                self.format_condition(&TableCondition::Equals(assignment, expected))
            };
            let literals = clause.iter().map(format_literal).collect_vec();
            let format_disjunction =
                |literals: &[String]| literals.join(&format!(" {} ", syntax[3]));
            texts.push(match &literals[..] {
                [first, rest @ ..] if self.dialect == Dialect::Pict && !rest.is_empty() => {
                    match self.style_rng.bool() {
                        true => format!("IF NOT {first} THEN {}", format_disjunction(rest)),
                        false => {
                            format!("IF {first} THEN {first} ELSE {}", format_disjunction(rest))
                        }
                    }
                }
                _ => format_disjunction(&literals),
            });
        }
        let rules = self.table.rules.iter();
        texts.extend(
            rules.map(|rule| rule.format_text(syntax, &mut |leaf| self.format_condition(leaf))),
        );
        self.style_rng.permute(texts)
    }

    fn format_condition(&self, condition: &TableCondition) -> String {
        let is_pict = self.dialect == Dialect::Pict;
        let option = |column: usize| match &self.names.options[column] {
            name if is_pict => format!("[{name}]"),
            name => name.clone(),
        };
        let value = |column: usize, value: usize| {
            let name = self.names.values[column][value].trim_start_matches('~');
            match (self.dialect, self.table.columns[column].value_type) {
                (_, ValueType::Integer(_))
                | (Dialect::Ctwedge, _)
                | (Dialect::Acts, ValueType::Boolean) => name.to_owned(),
                _ => format!("\"{name}\""),
            }
        };
        let compare = |left: String, relation, right: String| match (self.dialect, relation) {
            (Dialect::Pict, "!=") => format!("{left} <> {right}"),
            (Dialect::Ctwedge, "=") => format!("{left} == {right}"),
            _ => format!("{left} {relation} {right}"),
        };
        match *condition {
            TableCondition::Equals((column, index), expected) => {
                compare(option(column), if expected { "=" } else { "!=" }, value(column, index))
            }
            TableCondition::In(column, ref values) => {
                let values = values.iter().map(|&index| value(column, index)).join(", ");
                format!("{} {} {{{values}}}", option(column), if is_pict { "IN" } else { "in" })
            }
            TableCondition::Compare(column, relation, ComparisonOperand::Value(index)) => {
                compare(option(column), relation, value(column, index))
            }
            TableCondition::Compare(left, relation, ComparisonOperand::Column(right)) => {
                compare(option(left), relation, option(right))
            }
            TableCondition::Arithmetic([left, right], operator, relation, bound) => {
                let result = format!("{} {operator} {}", option(left), option(right));
                compare(result, relation, bound.to_string())
            }
        }
    }

    fn format_options(&self, columns: &[usize]) -> String {
        columns.iter().map(|&column| &self.names.options[column]).join(", ")
    }

    /// Formats `assignments` as the ASP arguments `O1, V1, O2, V2`.
    fn format_assignments(&self, picks: impl IntoIterator<Item = Assignment>) -> String {
        let TableNames { options, values, .. } = self.names;
        let pair = |(column, value): Assignment| {
            [format_term(&options[column]), format_term(&values[column][value])]
        };
        picks.into_iter().flat_map(pair).join(", ")
    }
}
