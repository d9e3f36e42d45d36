//! Compares the run time of a criterion written in plain ASP with the equivalent directive.

use anyhow::Result;

use crate::case::BenchmarkCase;
use crate::formatting::{format_count, format_ratio, format_seconds};
use crate::generators::{GraphTopology, RandomGraph, RandomSystem, SEED};
use crate::runner::BenchmarkRunner;
use crate::section::{BenchmarkSection, CONSTRUCT_FAST};

pub const CRITERIA: BenchmarkSection = BenchmarkSection {
    name: "criteria",
    title: "Hand-written criteria against directives",
    needs_data: false,
    run: compare_criteria,
};

fn compare_criteria(runner: &mut BenchmarkRunner) -> Result<()> {
    const PAIR: &str = "option(A, X), option(B, Y), A < B";
    let criteria = [
        ("t_tuple", RandomSystem::new(100).to_asp(), format!("entity(A, X, B, Y) :- {PAIR}.")),
        (
            "test_tuple",
            RandomSystem::new(40).to_asp_with_test_cases(),
            format!("entity(T, A, X, B, Y) :- test(T), {PAIR}."),
        ),
        (
            "graph_theory.any_order",
            RandomGraph::new(100, GraphTopology::Acyclic, SEED).to_asp(),
            "## walks ##\nentity(A, B) :- reaches(A, B).".to_owned(),
        ),
    ];
    runner.report.start_table(format!("`{CONSTRUCT_FAST}`"));
    for (name, model, rules) in criteria {
        if !runner.is_selected(name) {
            continue;
        }
        let path = runner.write_file("directive.ucit", &format!("{model}## {name} ##"))?;
        let directive = runner.measure_case(CONSTRUCT_FAST, &BenchmarkCase::from_file(name, &path));
        let path = runner.write_file("plain.ucit", &(model + &rules))?;
        let case = BenchmarkCase::from_file(name, &path).with_entity_count(directive.entity_count);
        let plain = runner.measure_case(CONSTRUCT_FAST, &case);
        runner.report.add_row(vec![
            ("Criterion", name.to_owned()),
            ("Entities", format_count(plain.entity_count)),
            ("Directive", format_seconds(directive.seconds)),
            ("Plain ASP", format_seconds(plain.seconds)),
            ("Plain ASP loading", format_seconds(plain.load_seconds)),
        ]);
        let label = format!("Time of plain ASP over `{name}`, grounding included");
        runner.report.add_summary(&label, &format_ratio(plain.seconds / directive.seconds));
    }
    Ok(())
}
