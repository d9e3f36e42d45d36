//! Registers native directives, and runs the calls of a program.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::native_criteria::{PathAwareDirective, PathFactDirective, build_equivalent_rule};
use super::native_directive::{Context, NativeDirective};
use crate::base::error::{Error, Result};
use crate::frontend::program::{
    Criterion, EntitySource, NativeCall, Program, ProgramStatement, Proposal, ReferenceTarget,
    Relabelling, Signature,
};
use crate::grounding::paths::rules::{add_facts, add_statements};
use crate::solver::walks::analysis::SharedGraphAnalysis;

/// The native directives by name. The default contains those of `graphs.graph_theory`.
#[derive(Clone)]
pub struct Natives(IndexMap<String, Arc<dyn NativeDirective>>);

impl Natives {
    /// Registers `directive` under `name`, which templates pass to `native`.
    pub fn register(&mut self, name: &str, directive: impl NativeDirective + 'static) {
        self.0.insert(name.to_owned(), Arc::new(directive));
    }
}

impl Default for Natives {
    fn default() -> Self {
        let mut natives = Self(IndexMap::new());
        natives.register(PathFactDirective::NAME, PathFactDirective);
        natives.register("path_aware", PathAwareDirective);
        natives
    }
}

/// Returns whether `call` names a built-in directive. Any other directive may propose `visited/1`
/// and `taken/3`, so those atoms must then exist.
pub fn is_built_in(call: &NativeCall) -> bool {
    Natives::default().0.contains_key(&call.name)
}

/// Runs the native calls of `program`. With `plain_asp`, each proposal is added as ASP rules.
pub fn run_native_calls(
    program: &mut Program,
    paths: Option<&SharedGraphAnalysis>,
    natives: &Natives,
    plain_asp: bool,
) -> Result<()> {
    let calls = std::mem::take(&mut program.native_calls);
    let get_predicate =
        |call: &NativeCall| ["predicate", "arity"].map(|key| call.arguments.get(key).cloned());
    for (call_index, call) in calls.iter().enumerate() {
        let context = Context { program, call, paths };
        let locate = |error| call.origin.locate_error(error, "in this directive");
        if let Some(rule) = build_equivalent_rule(&context).map_err(locate)? {
            add_statements(program, &rule)?;
            continue;
        }
        let (predicate, proposal) = build_proposal(&context, natives).map_err(locate)?;
        let is_shared =
            program.statements.iter().any(|statement| statement.defines.contains(&predicate))
                || calls[call_index + 1..]
                    .iter()
                    .any(|later| get_predicate(later) == get_predicate(call));
        let relabelling_index =
            program.relabellings.iter().position(|relabelling| relabelling.predicate == predicate);
        let Some(relabelling_index) = relabelling_index.filter(|_| !is_shared && !plain_asp) else {
            add_proposal_rules(
                program,
                &format!("__ucit_native{call_index}"),
                &predicate,
                &proposal,
            )?;
            continue;
        };
        let Relabelling { criterion, statement, .. } =
            program.relabellings.remove(relabelling_index);
        program.statements[statement] = ProgramStatement::default();
        program
            .name_references
            .retain(|mention| mention.target != ReferenceTarget::Predicate(predicate.clone()));
        let proposed = Criterion {
            entities: EntitySource::Proposed(proposal),
            ..program.criteria[criterion].clone()
        };
        // Calls of one directive at two strengths share a criterion until they are separated here.
        match program.relabellings.iter().any(|other| other.criterion == criterion) {
            true => program.criteria.push(proposed),
            false => program.criteria[criterion] = proposed,
        }
    }
    Ok(())
}

fn build_proposal(context: &Context<'_>, natives: &Natives) -> Result<(Signature, Proposal)> {
    let name = &context.call.name;
    let build_unknown_error = || {
        Error::new(format!("no native directive is called `{name}`"))
            .with_suggestion(name, natives.0.keys())
    };
    let directive = natives.0.get(name).ok_or_else(build_unknown_error)?;
    let predicate = Signature::new(
        &context.argument("predicate")?.text(),
        context.get_positive_argument("arity")?,
    );
    let proposal = directive.propose(context)?;
    let widths = proposal.axes.iter().map(|axis| match axis.named {
        true => axis.atoms.iter().map(|atom| atom.arguments().len()).dedup().collect_vec(),
        false => vec![0],
    });
    let widths = widths.collect_vec();
    let has_predicate_arity = |block: &Vec<u32>| {
        let axes: Option<Vec<&Vec<usize>>> =
            block.iter().map(|&axis| widths.get(axis as usize)).collect();
        axes.is_some_and(|axes| {
            axes.iter().any(|widths| widths.is_empty())
                || (axes.iter().all(|widths| widths.len() == 1)
                    && axes.iter().map(|widths| widths[0]).sum::<usize>() == predicate.arity)
        })
    };
    if !proposal.blocks.iter().all(has_predicate_arity) {
        return Err(Error::new(format!(
            "`{name}` proposed an entity that does not have {} arguments",
            predicate.arity
        )));
    }
    Ok((predicate, proposal))
}

/// Defines `predicate` in ASP, for rules that read it and for plain clingo.
fn add_proposal_rules(
    program: &mut Program,
    prefix: &str,
    predicate: &Signature,
    proposal: &Proposal,
) -> Result<()> {
    let list_variables =
        |axis: usize, count: usize| (0..count).map(move |index| format!("X{axis}_{index}"));
    let width = |axis: u32| {
        let axis = &proposal.axes[axis as usize];
        axis.atoms.first().map(|atom| if axis.named { atom.arguments().len() } else { 0 })
    };
    let mut text = format!("#defined {}/{}.\n", predicate.name, predicate.arity);
    let mut members: IndexMap<(&str, usize, bool), Vec<String>> = IndexMap::new();
    for (index, axis) in proposal.axes.iter().enumerate() {
        for atom in &axis.atoms {
            let kind = (atom.name().unwrap_or_default(), atom.arguments().len(), axis.named);
            members.entry(kind).or_default().push(format!("{index},{atom}"));
        }
    }
    for (group_index, ((name, arity, named), rows)) in members.into_iter().enumerate() {
        add_facts(
            program,
            Signature::new(&format!("{prefix}_member{group_index}"), 2),
            rows.into_iter(),
        );
        let atom = format!("{name}({})", list_variables(0, arity).join(","));
        let head = std::iter::once("A".to_owned())
            .chain(list_variables(0, if named { arity } else { 0 }))
            .join(",");
        text +=
            &format!("{prefix}_axis({head}) :- {prefix}_member{group_index}(A,{atom}), {atom}.\n");
    }
    let mut shapes: IndexMap<Vec<usize>, Vec<String>> = IndexMap::new();
    for block in &proposal.blocks {
        if let Some(shape) = block.iter().map(|&axis| width(axis)).collect() {
            shapes.entry(shape).or_default().push(block.iter().join(","));
        }
    }
    for (group_index, (shape, rows)) in shapes.into_iter().enumerate() {
        add_facts(
            program,
            Signature::new(&format!("{prefix}_block{group_index}"), shape.len()),
            rows.into_iter(),
        );
        let axes = shape.iter().enumerate().map(|(axis, &width)| {
            format!(
                "{prefix}_axis({})",
                std::iter::once(format!("A{axis}")).chain(list_variables(axis, width)).join(",")
            )
        });
        let head = shape
            .iter()
            .enumerate()
            .flat_map(|(axis, &width)| list_variables(axis, width))
            .join(",");
        let block = (0..shape.len()).map(|axis| format!("A{axis}")).join(",");
        text += &format!(
            "{}({head}) :- {prefix}_block{group_index}({block}), {}.\n",
            predicate.name,
            axes.format(", ")
        );
    }
    add_statements(program, &text)
}
