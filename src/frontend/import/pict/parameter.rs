//! A PICT parameter and its values, as constraints refer to them.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::base::circuit::Lit;

/// The parameters in declaration order, keyed by upper-case name because PICT ignores case.
pub type PictParameters = IndexMap<String, PictParameter>;

pub struct PictParameter {
    pub name: String,
    pub values: Vec<PictValue>,
    /// `wires[i]` is true when the parameter has the value `values[i]`.
    pub wires: Vec<Lit>,
    /// Whether every primary name is a number.
    pub is_numeric: bool,
    /// Indices into `values`, keyed by upper-case name. Primary names take precedence over aliases.
    value_indices: HashMap<String, Vec<usize>>,
}

#[derive(Clone)]
pub struct PictValue {
    /// The primary name followed by the aliases, without the `~` prefix.
    pub names: Vec<String>,
    pub is_negative: bool,
    pub weight: Option<u32>,
}

pub fn is_result_name(name: &str) -> bool {
    name.starts_with('$')
}

pub fn parse_number(text: &str) -> Option<f64> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|number| number as f64),
        None => text.parse().ok().filter(|number: &f64| !number.is_nan()),
    }
}

impl PictParameter {
    pub fn new(name: String, values: Vec<PictValue>, wires: Vec<Lit>) -> Self {
        let mut primary_indices = HashMap::<_, Vec<_>>::new();
        let mut value_indices = HashMap::<_, Vec<_>>::new();
        for (index, value) in values.iter().enumerate() {
            primary_indices.entry(value.names[0].to_uppercase()).or_default().push(index);
            for alias in &value.names[1..] {
                value_indices.entry(alias.to_uppercase()).or_default().push(index);
            }
        }
        value_indices.extend(primary_indices);
        let is_numeric = values.iter().all(|value| parse_number(&value.names[0]).is_some());
        Self { name, values, wires, is_numeric, value_indices }
    }

    pub fn is_result(&self) -> bool {
        is_result_name(&self.name)
    }

    pub fn iter_primary_names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.values.iter().map(|value| value.names[0].as_str())
    }

    /// Returns the wires of the values that have the primary name or alias `name`, ignoring case.
    pub fn find_wires(&self, name: &str) -> Vec<Lit> {
        let indices = self.value_indices.get(&name.to_uppercase()).into_iter().flatten();
        indices.map(|&index| self.wires[index]).collect()
    }

    pub fn filter_wires(&self, predicate: impl Fn(&PictValue) -> bool) -> Vec<Lit> {
        let pairs = self.values.iter().zip(&self.wires);
        pairs.filter(|(value, _)| predicate(value)).map(|(_, &wire)| wire).collect()
    }
}
