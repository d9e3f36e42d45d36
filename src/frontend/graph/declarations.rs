//! Reads and validates the facts that declare the graph, its bounds, its scripts and its path
//! facts.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::{Program, Signature};
use crate::grounding::asp::Grounding;
use crate::grounding::paths::program_slice::{
    contains_any, find_atom_origin, ground_dependencies, locate_error, mark_dependencies,
};
use crate::grounding::paths::rules::{PATH_PREDICATES, get_fact_signature};
use crate::problem::GraphEdge;
use crate::problem::graph::definition::{DataFlowObject, GraphStructure};
use crate::problem::graph::path_fact::{PathFact, PathFactKind};
use crate::problem::graph::script::GraphScripts;

pub struct GraphDeclarations {
    pub graph: GraphStructure,
    /// True if there is no `start_state` fact, and the start is the only state without an incoming
    /// edge.
    pub is_start_implied: bool,
    pub facts: Vec<PathFact>,
    /// Each criterion whose entities are exactly the atoms of one path fact.
    pub criteria: Vec<(String, PathFact)>,
    /// The `path_bound` atoms.
    pub bounds: Vec<Term>,
    /// The `edge_script` atom of each edge that has one.
    pub scripts: FxHashMap<u32, Term>,
}

const DECLARATION_PREDICATES: [(&str, usize); 13] = [
    ("state", 1),
    ("start_state", 1),
    ("end_state", 1),
    ("edge", 2),
    ("edge", 3),
    ("def", 2),
    ("use", 2),
    ("edge_script", 4),
    ("start_script", 2),
    ("path_bound", 2),
    ("path_fact", 2),
    ("path_criterion", 3),
    ("path_guard", 1),
];

struct DeclarationReader<'a> {
    program: &'a Program,
    grounding: Grounding,
    graph: GraphStructure,
}

pub fn read_declarations(program: &Program) -> Result<GraphDeclarations> {
    let roots = DECLARATION_PREDICATES.map(|(name, arity)| Signature::new(name, arity));
    let needed = program.statements.iter().zip(mark_dependencies(program, &roots));
    let mut needed = needed.filter_map(|(statement, needed)| needed.then_some(statement));
    if let Some(statement) =
        needed.find(|statement| contains_any(&statement.reads, &PATH_PREDICATES))
    {
        return Err(locate_error(
            statement.origin.as_ref(),
            build_variable_graph_error(),
            "this depends on the path",
        ));
    }
    let mut reader = DeclarationReader {
        program,
        grounding: ground_dependencies(program, &roots)?,
        graph: GraphStructure::default(),
    };
    reader.read_states_and_edges()?;
    reader.read_data_flow()?;
    reader.check_guards()?;
    let facts = reader.read_path_facts()?;
    let criterion = |atom: &Term| {
        let [name, predicate, Term::Number(arity)] = atom.arguments() else { return None };
        let signature = Signature::new(&predicate.text(), *arity as usize);
        Some((
            name.text(),
            facts.iter().find(|fact| get_fact_signature(fact) == signature)?.clone(),
        ))
    };
    Ok(GraphDeclarations {
        is_start_implied: reader.read_starts_and_ends()?,
        criteria: reader.get_facts("path_criterion", 3)?.iter().filter_map(criterion).collect(),
        bounds: reader.read_bounds()?,
        scripts: reader.read_scripts()?,
        facts,
        graph: reader.graph,
    })
}

pub fn build_undeclared_state_error(graph: &GraphStructure, state: &Term) -> Error {
    Error::new(format!("`{state}` is not a declared state"))
        .help(format!("declare it in `graphs.graph`, or with `state({state}).`"))
        .with_suggestion(&state.to_string(), graph.states.iter().map(Term::to_string))
}

fn build_variable_graph_error() -> Error {
    Error::new("the graph must be the same in every test")
        .help("declare it with facts, and use `graphs.guard` to make an edge depend on inputs")
}

impl DeclarationReader<'_> {
    fn get_facts(&self, name: &str, arity: usize) -> Result<Vec<Term>> {
        let fact = |atom: crate::grounding::asp::NamedAtom| {
            let term = atom.symbol.to_term();
            if atom.is_fact {
                Ok(term)
            } else {
                Err(self.locate_at_atom(
                    &term,
                    build_variable_graph_error(),
                    &format!("`{term}` may or may not hold"),
                ))
            }
        };
        self.grounding.get_atoms(name, arity).into_iter().map(fact).collect()
    }

    fn locate_at_atom(&self, atom: &Term, error: Error, label: &str) -> Error {
        locate_error(find_atom_origin(self.program, atom), error, label)
    }

    fn locate_at_directive(&self, error: Error) -> Error {
        let origin = find_atom_origin(self.program, &Term::constant("path_model"));
        locate_error(origin, error, "this needs a path through the graph")
    }

    /// Returns the index of the state that is the argument of `atom` at `argument_index`.
    fn find_state(&self, atom: &Term, argument_index: usize) -> Result<u32> {
        let state = &atom.arguments()[argument_index];
        self.graph.find_state_index(state).ok_or_else(|| {
            let mut error = build_undeclared_state_error(&self.graph, state);
            if matches!(atom.name(), Some("def" | "use"))
                && self.graph.find_state_index(&atom.arguments()[1]).is_some()
            {
                error = error.help("`def` and `use` take the state first, then the object");
            }
            let origin = find_atom_origin(self.program, atom)
                .map(|origin| origin.narrow_to_word(&state.text()));
            locate_error(origin.as_ref(), error, &format!("in `{atom}`"))
        })
    }

    /// Rejects two `atoms` whose arguments print identically, since a printed path could not
    /// distinguish them.
    fn check_distinct_texts(&self, atoms: &[Term]) -> Result<()> {
        let mut atoms_by_text = FxHashMap::default();
        for atom in atoms {
            let texts = atom.arguments().iter().map(Term::text).collect_vec();
            if let Some(other) = atoms_by_text.insert(texts, atom) {
                let error =
                    Error::new(format!("`{other}` and `{atom}` differ in ASP, but print alike"));
                return Err(self.locate_at_atom(
                    atom,
                    error.help("spell it one way throughout"),
                    "declared here",
                ));
            }
        }
        Ok(())
    }

    fn read_states_and_edges(&mut self) -> Result<()> {
        self.graph.states =
            self.get_facts("state", 1)?.iter().map(|atom| atom.arguments()[0].clone()).collect();
        self.check_distinct_texts(&self.get_facts("state", 1)?)?;
        self.check_distinct_texts(&self.get_facts("edge", 3)?)?;
        let mut edges = Vec::new();
        for atom in [self.get_facts("edge", 2)?, self.get_facts("edge", 3)?].concat() {
            let label = atom.arguments().get(2).filter(|label| !label.text().is_empty()).cloned();
            edges.push((self.find_state(&atom, 0)?, self.find_state(&atom, 1)?, label));
        }
        if self.graph.states.is_empty() {
            let error = Error::new("the model has no graph").help(
                "declare one with `graphs.graph`, `graphs.load`, or `state` and `edge` facts",
            );
            return Err(self.locate_at_directive(error));
        }
        let graph = &mut self.graph;
        graph.outgoing_edges = vec![Vec::new(); graph.states.len()];
        graph.has_inputs = vec![false; graph.states.len()];
        for (from, to, label) in edges.into_iter().unique() {
            graph.outgoing_edges[from as usize].push(graph.edges.len() as u32);
            graph.edges.push(GraphEdge { from, to, label });
        }
        Ok(())
    }

    /// Returns true if the start state is implied rather than declared.
    fn read_starts_and_ends(&mut self) -> Result<bool> {
        let states = |name| {
            self.get_facts(name, 1)?
                .iter()
                .map(|atom| self.find_state(atom, 0))
                .collect::<Result<Vec<_>>>()
        };
        let (mut starts, ends) = (states("start_state")?, states("end_state")?);
        let is_implied = starts.is_empty();
        if is_implied {
            let targets_of_edges: rustc_hash::FxHashSet<u32> =
                self.graph.edges.iter().map(|edge| edge.to).collect();
            starts.extend(
                (0..self.graph.states.len() as u32)
                    .filter(|state| !targets_of_edges.contains(state)),
            );
        }
        if is_implied && starts.len() != 1 {
            let names = starts
                .iter()
                .take(3)
                .map(|&state| format!("`{}`", self.graph.get_state(state)))
                .join(", ");
            let cause = match starts.len() {
                0 => "every state has an incoming edge".to_owned(),
                count => format!("{count} states have no incoming edge, among them {names}"),
            };
            let error = Error::new(format!("the graph has no start state, and {cause}"))
                .help("name one: `start_state(S).` in a model, `entry=true` in DOT, `startElementId` in GraphWalker JSON");
            return Err(self.locate_at_directive(error));
        }
        (self.graph.starts, self.graph.ends) = (starts, ends);
        Ok(is_implied)
    }

    fn read_data_flow(&mut self) -> Result<()> {
        let mut objects: indexmap::IndexMap<Term, DataFlowObject> = indexmap::IndexMap::new();
        for atom in [self.get_facts("def", 2)?, self.get_facts("use", 2)?].concat() {
            let name = atom.arguments()[1].clone();
            let object = objects.entry(name.clone()).or_insert(DataFlowObject {
                name,
                definitions: Vec::new(),
                uses: Vec::new(),
            });
            let states =
                if atom.name() == Some("def") { &mut object.definitions } else { &mut object.uses };
            states.push(self.find_state(&atom, 0)?);
        }
        self.graph.objects = objects.into_values().collect();
        Ok(())
    }

    /// Checks that each `graphs.guard` names an existing edge.
    fn check_guards(&self) -> Result<()> {
        for atom in self.get_facts("path_guard", 1)? {
            let guarded_edge = atom.arguments()[0].arguments();
            let edges =
                (0..self.graph.edges.len() as u32).map(|edge| self.graph.get_edge_terms(edge));
            if !edges.clone().any(|edge| edge.starts_with(guarded_edge)) {
                let format_edge = |edge: &[Term]| edge.iter().map(Term::text).join(", ");
                let error =
                    Error::new(format!("the graph has no edge `{}`", format_edge(guarded_edge)))
                        .with_suggestion(
                            &format_edge(guarded_edge),
                            edges.map(|edge| format_edge(&edge[..guarded_edge.len().min(3)])),
                        );
                return Err(self.locate_at_atom(&atom, error, "in this guard"));
            }
        }
        Ok(())
    }

    fn read_path_facts(&self) -> Result<Vec<PathFact>> {
        let fact = |atom: &Term| match (
            &atom.arguments()[0],
            PathFactKind::from_term(&atom.arguments()[1]),
        ) {
            (Term::String(predicate), Some(semantics))
                if Term::from_text(predicate).name().is_some() =>
            {
                Ok(PathFact { predicate: predicate.clone(), semantics })
            }
            _ => Err(self.locate_at_atom(
                atom,
                Error::new(format!("`{atom}` is not a valid path fact declaration")),
                "declared here",
            )),
        };
        self.get_facts("path_fact", 2)?.iter().map(fact).collect()
    }

    fn read_bounds(&mut self) -> Result<Vec<Term>> {
        let atoms = self.get_facts("path_bound", 2)?;
        for atom in &atoms {
            let (bound, value) = match (atom.arguments()[0].text().as_str(), &atom.arguments()[1]) {
                ("max_length", Term::Number(value @ 0..)) => {
                    (&mut self.graph.bounds.max_length, *value as usize)
                }
                ("max_visits", Term::Number(value @ 1..)) => {
                    (&mut self.graph.bounds.max_visits, *value as usize)
                }
                _ => {
                    let error =
                        Error::new("`max_length` must be at least 0, and `max_visits` at least 1");
                    return Err(self.locate_at_atom(atom, error, "this bound allows no walk"));
                }
            };
            *bound = Some(bound.map_or(value, |other| other.min(value)));
        }
        Ok(atoms)
    }

    fn read_scripts(&mut self) -> Result<FxHashMap<u32, Term>> {
        let mut scripts = GraphScripts::new(self.graph.states.len(), self.graph.edges.len());
        let mut atoms = FxHashMap::default();
        for atom in [self.get_facts("start_script", 2)?, self.get_facts("edge_script", 4)?].concat()
        {
            let (script, owner) =
                atom.arguments().split_last().expect("both predicates have arguments");
            let edge = self.graph.find_edge(owner);
            match (scripts.compile_script(script), edge) {
                (Some(script), Some(edge)) => scripts.edge_scripts[edge as usize].extend(script),
                (Some(script), None) if owner.len() == 1 => {
                    scripts.start_scripts[self.find_state(&atom, 0)? as usize].extend(script)
                }
                _ => {
                    return Err(self.locate_at_atom(
                        &atom,
                        Error::new("this script is malformed or its edge is not declared"),
                        "declared here",
                    ));
                }
            }
            atoms.extend(edge.map(|edge| (edge, atom)));
        }
        scripts.abstract_values();
        self.graph.scripts = scripts;
        Ok(atoms)
    }
}
