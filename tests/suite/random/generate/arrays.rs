//! Generates arrays with more than 64 tests or features. Only the first few columns are
//! constrained, so enumerating their rows determines the testable tuples.

use fastrand::Rng;
use itertools::Itertools;
use ucit::Engine;

use super::table_model::Assignment;
use crate::random::case::{JsonRow, ModelInput, RandomCase, build_tuples};
use crate::random::sampling::SamplingExt;

const CONSTRAINED_COLUMN_COUNT: usize = 4;

pub fn generate_case(model_rng: &mut Rng, style_rng: &mut Rng) -> RandomCase {
    let (strength, widths, max_level) = model_rng
        .choose(
            &[(2, 28..40, 2), (2, 9..18, 5), (2, 6..7, 10), (3, 7..10, 4), (4, 8..9, 2)].each_ref(),
        )
        .clone();
    let (width, is_uniform) = (model_rng.usize(widths), model_rng.is_one_in(3));
    let level = |_| if is_uniform { max_level } else { model_rng.usize(2..=max_level) };
    let levels = (0..width).map(level).collect_vec();
    let constraint_count = if model_rng.bool() { 0 } else { model_rng.usize(1..5) };
    let tuple = |_| {
        let length = model_rng.usize(2..4);
        let columns = model_rng.sample(0..CONSTRAINED_COLUMN_COUNT, length).into_iter();
        columns.map(|column| (column, model_rng.usize(..levels[column]))).collect_vec()
    };
    let forbidden: Vec<Vec<Assignment>> = (0..constraint_count).map(tuple).collect();

    let order = style_rng.permute(0..width);
    let names = (0..width).map(|column| {
        format!("p{}", order.iter().position(|&candidate| candidate == column).unwrap())
    });
    let names = names.collect_vec();
    let (files, input) = if forbidden.is_empty() {
        (
            Vec::new(),
            ModelInput::Levels(order.iter().map(|&column| levels[column]).collect(), strength),
        )
    } else {
        let options = order
            .iter()
            .map(|&column| format!("option({}, 0..{}).", names[column], levels[column] - 1));
        let rules = forbidden.iter().map(|tuple| {
            let pairs = tuple.iter().map(|&(column, value)| format!("{}, {value}", names[column]));
            format!("minimal_forbidden_tuple({}).", pairs.format(", "))
        });
        let text = options.chain(rules).join("\n");
        (vec![("m.ucit", text)], ModelInput::File("m.ucit", Some(strength)))
    };
    let engines = if forbidden.is_empty() {
        vec![Engine::Mfipog, Engine::Cphf]
    } else {
        vec![Engine::Mfipog]
    };

    let is_allowed = move |row: &[usize]| {
        !forbidden.iter().any(|tuple| tuple.iter().all(|&(column, value)| row[column] == value))
    };
    let valid_prefixes =
        levels[..CONSTRAINED_COLUMN_COUNT].iter().map(|&level| 0..level).multi_cartesian_product();
    let valid_prefixes = valid_prefixes.filter(|prefix| is_allowed(prefix)).collect_vec();
    let digits = (0..max_level).map(|value| value.to_string()).collect_vec();
    let mut testable = Vec::new();
    for columns in (0..width).combinations(strength) {
        for values in columns.iter().map(|&column| 0..levels[column]).multi_cartesian_product() {
            let assignments = || columns.iter().zip(&values);
            let is_consistent = |prefix: &Vec<usize>| {
                assignments().all(|(&column, candidate)| {
                    prefix.get(column).is_none_or(|actual| actual == candidate)
                })
            };
            if valid_prefixes.iter().any(is_consistent) {
                let assignments =
                    assignments().map(|(&column, &value)| [&names[column][..], &digits[value]]);
                testable.extend(build_tuples(&["t_tuple"], &assignments.collect_vec(), strength));
            }
        }
    }
    let values =
        names.iter().zip(&levels).map(|(name, &level)| (name.clone(), digits[..level].to_vec()));
    let values = values.collect();
    let compute_coverage = move |row: &JsonRow, _: &_| {
        let parse_cell = |column: usize| {
            row.options
                .get(&names[column])?
                .parse()
                .ok()
                .filter(|&candidate| candidate < levels[column])
        };
        let cells: Vec<usize> = (0..width).map(parse_cell).collect::<Option<_>>()?;
        let assignments =
            row.options.iter().map(|(option, value)| [&option[..], value]).collect_vec();
        is_allowed(&cells).then(|| build_tuples(&["t_tuple"], &assignments, strength))
    };
    RandomCase {
        files,
        input,
        engines,
        values,
        tests: vec![testable],
        compute_coverage: Box::new(compute_coverage),
    }
}
