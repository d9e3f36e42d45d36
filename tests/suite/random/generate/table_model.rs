//! The data types of a table model, which its generator and its formatters share.

use fastrand::Rng;

use super::formulas::{self, Formula, OperatorSyntax};
use crate::random::sampling::{SPECIAL_NAMES, SamplingExt};

pub struct TableModel {
    pub columns: Vec<TableColumn>,
    /// Disjunctions of literals. A literal is an assignment and its expected truth value.
    pub clauses: Vec<Vec<(Assignment, bool)>>,
    pub rules: Vec<Formula<TableCondition>>,
    /// The forbidden tuple of each test case. If there are any, the criterion is test-case-aware.
    pub cases: Vec<Vec<Assignment>>,
    pub strength: usize,
    /// Groups of columns, each with its own strength.
    pub groups: Vec<(Vec<usize>, usize)>,
}

pub struct TableColumn {
    pub value_count: usize,
    pub value_type: ValueType,
    /// The assignment to an earlier column without which this column is absent.
    pub parent: Option<Assignment>,
    /// Whether the last value is an invalid value, for negative testing.
    pub has_invalid_value: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueType {
    /// The values `true` and `false`, in that order.
    Boolean,
    /// Multiples of a step, from 0.
    Integer(usize),
    Symbol,
}

/// A column and the index of one of its values.
pub type Assignment = (usize, usize);

pub enum TableCondition {
    Equals(Assignment, bool),
    In(usize, Vec<usize>),
    Compare(usize, &'static str, ComparisonOperand),
    /// Two columns, an arithmetic operator between them, a relation and a number.
    Arithmetic([usize; 2], &'static str, &'static str, usize),
}

pub enum ComparisonOperand {
    Value(usize),
    Column(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Ucit,
    Pict,
    Acts,
    Ctwedge,
    Casa,
    Dimacs,
}

/// The names of options, values and test cases, as suites print them.
pub struct TableNames {
    pub options: Vec<String>,
    pub values: Vec<Vec<String>>,
    pub cases: Vec<String>,
    pub has_special_names: bool,
}

const OPTIONS: [&str; 9] = ["os", "Disk", "mode_2", "zone", "B", "cache", "k9", "Net_IO", "ui"];
const VALUES: [&str; 8] = ["red", "Green", "v1", "x_y", "BLUE", "none", "left", "w2k"];
const PICT_VALUES: [&str; 8] = ["Win 11", "café", "a-b", "v1.2", "C++", "x/y", "BLUE", "24h"];

impl Dialect {
    /// Returns `None` if the dialect supports only clauses.
    pub fn get_syntax(self) -> Option<OperatorSyntax> {
        match self {
            Self::Ucit => Some(formulas::UCIT[0]),
            Self::Pict => Some(["NOT", "AND", "", "OR", "", ""]),
            Self::Acts => Some(["!", "&&", "", "||", "=>", ""]),
            Self::Ctwedge => Some(["!", "&&", "", "||", "=>", "<=>"]),
            Self::Casa | Self::Dimacs => None,
        }
    }
}

impl TableNames {
    pub fn generate(table: &TableModel, dialect: Dialect, style_rng: &mut Rng) -> Self {
        let has_special_names =
            dialect == Dialect::Ucit && table.rules.is_empty() && style_rng.bool();
        let (options, words): (&[&str], &[&str]) = match dialect {
            _ if has_special_names => (&SPECIAL_NAMES, &SPECIAL_NAMES),
            Dialect::Pict => (&OPTIONS, &PICT_VALUES),
            _ => (&OPTIONS, &VALUES),
        };
        let width = table.columns.len();
        let options = match dialect {
            Dialect::Casa => (0..width).map(|column| format!("p{column}")).collect(),
            _ => style_rng.sample_names(options, width),
        };
        let cases = style_rng.sample_names(words, table.cases.len());
        let values =
            |&TableColumn { value_count, value_type, has_invalid_value, .. }: &TableColumn| {
                let mut values = match value_type {
                    ValueType::Boolean => vec!["true".to_owned(), "false".to_owned()],
                    ValueType::Integer(step) => {
                        (0..value_count).map(|value| (value * step).to_string()).collect()
                    }
                    ValueType::Symbol => style_rng.sample_names(words, value_count),
                };
                if has_invalid_value && dialect == Dialect::Pict {
                    values[value_count - 1].insert(0, '~');
                }
                values
            };
        Self {
            options,
            values: table.columns.iter().map(values).collect(),
            cases,
            has_special_names,
        }
    }
}
